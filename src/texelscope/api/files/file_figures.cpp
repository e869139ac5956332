#include <functional>
#include <unordered_map>

#include "../measuring.hpp"
#include "batch_job.hpp"
#include "engine/tables/ordered_table.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

class FigureCollector {
public:
    explicit FigureCollector(const txs::engine::TableSpec& table) : table_(table) {
        for (const txs::measures::Column& column : table.figures().each()) {
            figures_.columns.push_back(column.name);
        }
    }

    void addColumns(const std::vector<std::string>& names) {
        figures_.columns.insert(figures_.columns.end(), names.begin(), names.end());
    }

    void add(const txs::engine::FrameResult& frame) {
        for (std::size_t region = 0; region < frame.regionCount; ++region) {
            for (std::size_t channel = 0; channel < frame.channelCount(); ++channel) {
                if (frame.has(region, channel)) {
                    addRow(frame, region, channel, {});
                }
            }
        }
    }

    void addRow(const txs::engine::FrameResult& frame, std::size_t region, std::size_t channel,
                std::span<const txs::measures::Cell> trace) {
        // Paths seldom come twice, and are too many to look up.
        if (figures_.rows.empty() || figures_.texts[file_] != frame.path) {
            file_ = figures_.texts.size();
            figures_.texts.push_back(frame.path);
        }
        figures_.integers = figures_.integers && !txs::isFloating(frame.format.type);
        figures_.rows.push_back(
            {file_, frame.frame,
             placeOf(frame.regions ? frame.regions->regions[region].name : std::string()), channel,
             placeOf(unitOf(frame)),
             placeOf(frame.kin.empty() ? std::string() : frame.kin[region].parent)});
        const txs::measures::Reading reading = frame.reading(region, channel, table_.ddof);
        for (const txs::measures::Column& column : table_.figures().each()) {
            addCell(column.cell(reading));
        }
        for (const txs::measures::Cell& cell : trace) {
            addCell(cell);
        }
    }

    FileFigures take() { return std::move(figures_); }

private:
    [[nodiscard]] std::string unitOf(const txs::engine::FrameResult& frame) const {
        const txs::measures::Column* column = table_.figures().find("unit");
        const txs::measures::Cell cell =
            column != nullptr ? column->cell({.place = &frame.place}) : txs::measures::Cell();
        const auto* text = std::get_if<std::string_view>(&cell);
        return std::string(text != nullptr ? *text : "");
    }

    void addCell(const txs::measures::Cell& cell) {
        figures_.values.push_back(txs::measures::toNumber(cell));
        if (const std::int64_t rest = remainderOf(cell);
            rest != 0 || !figures_.remainders.empty()) {
            figures_.remainders.resize(figures_.values.size());
            figures_.remainders.back() = rest;
        }
    }

    std::size_t placeOf(const std::string& text) {
        const auto [entry, added] = places_.try_emplace(text, figures_.texts.size());
        if (added) {
            figures_.texts.push_back(text);
        }
        return entry->second;
    }

    const txs::engine::TableSpec& table_;
    FileFigures figures_;
    std::unordered_map<std::string, std::size_t> places_;
    std::size_t file_ = 0;
};

} // namespace

FileFigures measureFiles(const Inputs& inputs, const std::vector<std::string>& columns,
                         const BatchOptions& options, int ddof) {
    return callingFiles([&] {
        checkDdof(ddof);
        PlannedBatch batch =
            planBatch(inputs, options, {.ddof = ddof, .columns = txs::measures::Columns(columns)});
        return collectFigures(batch, options, [&](const txs::engine::BatchObserver& observer) {
            runPlanned(batch, options, observer);
        });
    });
}

} // namespace texelscope

texelscope::FileFigures
txs::api::collectFigures(PlannedBatch& batch, const texelscope::BatchOptions& given,
                         const std::function<void(const engine::BatchObserver&)>& run) {
    const engine::TableSpec table = *batch.job.table;
    texelscope::FigureCollector collector(table);
    // The rows are made here as numbers, so the batch only has to measure what they need.
    batch.job.table = {.ddof = table.ddof, .columns = table.work()};
    engine::OrderedTable ordered(table, false, failureListener(given), batch.job.read.warn);
    ordered.takeRow = std::bind_front(&texelscope::FigureCollector::addRow, &collector);
    collector.addColumns(ordered.traceColumns());
    run({.frame = [&](const engine::FrameResult& frame) {
        table.ordered() ? ordered.add(frame) : collector.add(frame);
    }});
    ordered.finish();
    return collector.take();
}
