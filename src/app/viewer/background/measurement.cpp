#include "viewer/background/measurement.hpp"

#include <cerrno>
#include <cmath>
#include <system_error>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/file.hpp"

namespace txs::viewer {
namespace {

Error spoolError() {
    return Error("cannot keep the table in the temporary folder: " +
                 std::generic_category().message(errno) + "; free some space there");
}

double shareDone(const engine::Job& job, const engine::BatchProgress& progress) {
    const double ofStack =
        progress.stackFrames == 0
            ? 0
            : static_cast<double>(progress.next.frame) / static_cast<double>(progress.stackFrames);
    return (static_cast<double>(progress.next.input) + ofStack) /
           static_cast<double>(job.inputs->size());
}

} // namespace

Measurement::Measurement(document::Document subject, bool byClass)
    : subject_(std::move(subject)), byClass_(byClass), table_(std::tmpfile(), std::fclose) {
    if (!table_) {
        throw spoolError();
    }
    if (byClass_) {
        return;
    }
    for (const document::Item& item : subject_.items) {
        traces_.traces.push_back({item.id, item.region->name, item.color()});
    }
    if (subject_.items.empty()) {
        traces_.traces.push_back({0, "Whole frame", 0x5c9dff});
    }
}

std::vector<Statistics> Measurement::poolByClass(const engine::FrameResult& frame) {
    std::vector<Statistics> pooled(traces_.traces.size());
    for (std::size_t index = 0; index < frame.statistics.size(); ++index) {
        const std::string& name = frame.regions->regions.at(index).name;
        const auto [place, added] = classTraces_.emplace(name, pooled.size());
        if (added) {
            traces_.traces.push_back({0, name, document::paletteColor(document::classShade(name))});
            pooled.emplace_back();
        }
        Statistics& total = pooled[place->second];
        const Statistics& own = frame.statistics[index];
        for (std::size_t channel = 0; channel < total.size(); ++channel) {
            total[channel].merge(own.at(channel));
        }
        if (total.empty()) {
            total = own;
        }
    }
    return pooled;
}

void Measurement::add(const engine::FrameResult& frame) {
    const std::lock_guard lock(mutex_);
    const std::vector<Statistics> figures = byClass_ ? poolByClass(frame) : frame.statistics;
    for (std::size_t index = 0; index < traces_.traces.size(); ++index) {
        const Statistics& statistics = figures.at(index);
        std::vector<document::Series>& channels = traces_.traces[index].channels;
        // The files of a folder may differ in their number of channels.
        channels.resize(std::max(channels.size(), statistics.size()));
        for (std::size_t channel = 0; channel < channels.size(); ++channel) {
            while (channels[channel].values().size() < traces_.positions.size()) {
                channels[channel].append(NAN);
            }
            channels[channel].append(
                channel < statistics.size() ? static_cast<float>(statistics[channel].mean()) : NAN);
        }
    }
    traces_.positions.push_back({frame.input, frame.frame});
}

std::string Measurement::run(const engine::Job& job, device::Device& device, Task& task) {
    std::string firstFailure;
    const auto expect = [&](double share) {
        const std::lock_guard lock(mutex_);
        const auto frames = static_cast<double>(traces_.positions.size());
        traces_.expectedFrames =
            static_cast<std::size_t>(std::round(share > 0 ? frames / share : 0));
    };
    const engine::BatchObserver observer{
        .table =
            [&](std::string_view rows) {
                if (std::fwrite(rows.data(), 1, rows.size(), table_.get()) != rows.size()) {
                    throw spoolError();
                }
            },
        .frame = [&](const engine::FrameResult& frame) { add(frame); },
        .failed =
            [&](const std::string& why) {
                firstFailure = firstFailure.empty() ? why : firstFailure;
            },
        .progress =
            [&](const engine::BatchProgress& progress) {
                task.progress = shareDone(job, progress);
                expect(task.progress);
            },
        .cancelled = [&] { return task.cancelled.load(); }};
    const engine::BatchProgress end = engine::runBatch(job, device, observer);
    expect(1);
    if (std::fflush(table_.get()) != 0) {
        throw spoolError();
    }
    return end.inputsFailed <= 1
               ? firstFailure
               : fmt::format("{} inputs failed. The first was {}", end.inputsFailed, firstFailure);
}

void Measurement::writeTable(const std::string& path) const {
    const std::lock_guard lock(tableMutex_);
    io::AtomicFile file(path);
    std::rewind(table_.get());
    std::vector<std::byte> block(std::size_t{1} << 20);
    while (const std::size_t length = std::fread(block.data(), 1, block.size(), table_.get())) {
        file.write({block.data(), length});
    }
    if (std::ferror(table_.get()) != 0) {
        throw spoolError();
    }
    file.commit();
}

} // namespace txs::viewer
