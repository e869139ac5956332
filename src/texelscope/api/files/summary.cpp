#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "arrays.hpp"
#include "batch_job.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/job/identity.hpp"
#include "engine/summary/summary_state.hpp"

namespace texelscope {

using namespace txs::api;
using txs::engine::SummaryState;

struct Summary::State : SummaryState {
    explicit State(SummaryState state) : SummaryState(std::move(state)) {}

    [[nodiscard]] bool blank() const { return summary.groups.empty() && inputsFailed() == 0; }
};

namespace {

SummaryState stateOfOneRun() {
    SummaryState state;
    state.parts.emplace_back();
    return state;
}

/// The runs that were not sharded become one part, or a long sum would grow with each of them.
void joinWholeRuns(std::vector<SummaryState::Part>& parts) {
    SummaryState::Part joined;
    std::erase_if(parts, [&](const SummaryState::Part& part) {
        joined.inputsFailed += part.shards == 1 ? part.inputsFailed : 0;
        return part.shards == 1;
    });
    parts.push_back(joined);
}

std::vector<txs::engine::SummaryRow> rowsWithValues(const SummaryState& state) {
    std::vector<txs::engine::SummaryRow> rows = state.summary.rows();
    txs::engine::requireValues(rows);
    return rows;
}

} // namespace

Summary::Summary() : state_(std::make_shared<State>(stateOfOneRun())) {}

Summary Summary::fromText(const std::string& text) {
    return callingFiles(
        [&] { return Summary(std::make_shared<State>(txs::engine::parseSummaryState(text))); });
}

Summary Summary::load(const std::string& path) {
    return callingFiles(
        [&] { return Summary(std::make_shared<State>(txs::engine::readSummaryState(path))); });
}

Summary Summary::operator+(const Summary& other) const {
    return callingFiles([&] {
        if (state_->settings != other.state_->settings &&
            (state_->blank() || other.state_->blank())) {
            return state_->blank() ? other : *this;
        }
        const auto both = std::make_shared<State>(*state_);
        both->add(*other.state_);
        joinWholeRuns(both->parts);
        return Summary(both);
    });
}

bool Summary::operator==(const Summary& other) const {
    return state_->summary.groups == other.state_->summary.groups;
}

std::vector<SummaryRow> Summary::rows(int ddof) const {
    return callingFiles([&] {
        checkDdof(ddof);
        std::vector<SummaryRow> all;
        for (const txs::engine::SummaryRow& row : state_->summary.rows()) {
            all.push_back({toInstalled(row.totals), row.region, toInstalled(row.type), row.channel,
                           row.frames, static_cast<std::uint64_t>(row.totals.integerSum >> 64)});
            all.back().stddev = row.totals.stddev(ddof);
        }
        return all;
    });
}

std::vector<std::vector<ValueCount>> Summary::histograms() const {
    return callingFiles([&] {
        std::vector<std::vector<ValueCount>> all;
        for (const txs::engine::SummaryRow& row : rowsWithValues(*state_)) {
            std::vector<ValueCount>& own = all.emplace_back();
            for (const auto& [value, count] : row.tally.values.entries) {
                own.push_back({value, count});
            }
        }
        return all;
    });
}

std::vector<double> Summary::percentiles(double percent) const {
    return callingFiles([&] {
        if (!(percent >= 0 && percent <= 100)) {
            throw txs::UsageError(fmt::format("a percentile is from 0 to 100, not {}", percent));
        }
        std::vector<double> all;
        for (const txs::engine::SummaryRow& row : rowsWithValues(*state_)) {
            all.push_back(row.tally.values.quantiles(std::array{percent / 100}).front());
        }
        return all;
    });
}

std::uint64_t Summary::inputsFailed() const {
    return state_->inputsFailed();
}

std::vector<std::string> Summary::notices() const {
    std::vector<std::string> lines = state_->summary.notices();
    std::ranges::move(state_->missingShards(), std::back_inserter(lines));
    return lines;
}

std::string Summary::toText() const {
    return callingFiles([&] { return txs::engine::toText(*state_); });
}

void Summary::save(const std::string& path) const {
    callingFiles([&] {
        txs::engine::refuseTextOverImage(path);
        txs::io::writeFile(path, toText());
    });
}

Summary summarize(const Inputs& inputs, const BatchOptions& options) {
    return callingFiles([&] {
        const PlannedBatch batch =
            planBatch(inputs, options,
                      {.shape = txs::engine::TableShape::Summary, .histogram = options.histogram});
        if (const txs::engine::TableSpec& table = batch.options.table;
            table.ordered() || !table.columns.empty()) {
            throw txs::UsageError(
                "a summary has no --columns, --background, --baseline or --interval");
        }
        SummaryState state = stateOfOneRun();
        state.settings = txs::engine::summarySettings(batch.options, batch.job);
        state.parts.front().inputsFailed = runPlanned(
            batch, options,
            {.summary = [&](const txs::engine::Summary& summary) { state.summary = summary; }});
        return Summary(std::make_shared<Summary::State>(std::move(state)));
    });
}

Summary Device::summarize(const View& image, const RegionSet* regions, bool histogram) {
    return state_->call([&] {
        SummaryState state = stateOfOneRun();
        if (regions != nullptr) {
            state.settings.emplace_back(txs::engine::regionsByName);
        }
        state.summary = poolFrames(*state_, image, regions, histogram);
        return Summary(std::make_shared<Summary::State>(std::move(state)));
    });
}

} // namespace texelscope
