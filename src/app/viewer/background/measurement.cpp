#include "viewer/background/measurement.hpp"

#include <cerrno>
#include <cmath>
#include <system_error>

#include "core/error.hpp"
#include "io/file.hpp"
#include "viewer/background/batch_task.hpp"

namespace txs::viewer {
namespace {

Error spoolError() {
    return Error("cannot keep the table in the temporary folder: " +
                 std::generic_category().message(errno) + "; free some space there");
}

} // namespace

Measurement::Measurement(document::Document subject, std::shared_ptr<document::ClassShades> classes)
    : subject_(std::move(subject)), classes_(std::move(classes)), byClass_(classes_ != nullptr),
      table_(std::tmpfile(), std::fclose) {
    if (!table_) {
        throw spoolError();
    }
    if (byClass_) {
        return;
    }
    // Parents that are found anew in each frame have no traces.
    if (subject_.items.empty() || (countsObjects() && subject_.setup.within)) {
        traces_.traces.push_back({0, "Whole frame", 0x5c9dff});
        return;
    }
    for (const document::Item& item : subject_.items) {
        traces_.traces.push_back({item.id, item.region->name, item.color()});
    }
}

std::size_t Measurement::traceOfClass(const std::string& name) {
    const auto [place, added] = classTraces_.emplace(name, traces_.traces.size());
    if (added) {
        traces_.traces.push_back({0, name, document::paletteColor(classes_->of(name))});
    }
    return place->second;
}

std::vector<std::vector<float>> Measurement::objectsIn(const engine::FrameResult& frame) {
    if (!subject_.setup.perRegion) {
        return {{static_cast<float>(frame.regionCount)}};
    }
    const bool inAll = !byClass_ && traces_.traces.front().region == 0;
    std::vector<std::vector<float>> values(traces_.traces.size());
    if (inAll) {
        values.front() = {0};
    }
    for (std::size_t index = 0; frame.regions && index < frame.regions->regions.size(); ++index) {
        const Region& region = frame.regions->regions[index];
        const std::size_t number = byClass_ ? traceOfClass(region.name) + 1
                                   : inAll  ? 1
                                            : region.origin;
        values.resize(traces_.traces.size());
        if (number > 0) {
            values.at(number - 1).resize(1);
            values[number - 1][0] += static_cast<float>(region.kin->objects.value_or(0));
        }
    }
    return values;
}

std::vector<Statistics> Measurement::poolByClass(const engine::FrameResult& frame) {
    std::vector<Statistics> pooled(traces_.traces.size());
    for (std::size_t index = 0; index < frame.statistics.size(); ++index) {
        const std::size_t trace = traceOfClass(frame.regions->regions.at(index).name);
        pooled.resize(traces_.traces.size());
        Statistics& total = pooled[trace];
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

std::vector<std::vector<float>> Measurement::valuesIn(const engine::FrameResult& frame) {
    if (countsObjects()) {
        return objectsIn(frame);
    }
    const std::vector<Statistics> figures = byClass_ ? poolByClass(frame) : frame.statistics;
    std::vector<std::vector<float>> values(traces_.traces.size());
    for (std::size_t region = 0; region < figures.size(); ++region) {
        // A frame lacks the regions of other planes, and an object has no trace.
        const std::size_t number =
            byClass_ || !frame.regions ? region + 1 : frame.regions->regions[region].origin;
        for (std::size_t channel = 0; number > 0 && channel < figures[region].size(); ++channel) {
            values.at(number - 1)
                .push_back(byClass_ || frame.has(region, channel)
                               ? static_cast<float>(figures[region][channel].mean())
                               : NAN);
        }
    }
    return values;
}

void Measurement::add(const engine::FrameResult& frame) {
    const std::lock_guard lock(mutex_);
    const std::vector<std::vector<float>> values = valuesIn(frame);
    std::vector<document::TracePlace>& places = traces_.places;
    if (places.empty() || places.back().position.input != frame.input) {
        stackStart_ = places.size();
    }
    // Frames that a slice passes over are gaps, so that the others keep their numbers.
    while (places.size() - stackStart_ < frame.frame) {
        places.push_back({{frame.input, places.size() - stackStart_}});
    }
    ++traces_.measuredFrames;
    for (std::size_t index = 0; index < traces_.traces.size(); ++index) {
        const std::vector<float>& own = values.at(index);
        std::vector<document::Series>& channels = traces_.traces[index].channels;
        // The files of a folder may differ in their number of channels.
        channels.resize(std::max(channels.size(), own.size()));
        for (std::size_t channel = 0; channel < channels.size(); ++channel) {
            while (channels[channel].values().size() < places.size()) {
                channels[channel].append(NAN);
            }
            channels[channel].append(channel < own.size() ? own[channel] : NAN);
        }
    }
    summary_.add(frame, frame.regions ? &frame.regions->regions : nullptr);
    places.push_back({{frame.input, frame.frame}, 1, frame.place.seconds});
    const std::size_t z = frame.place.z.value_or(0);
    const std::size_t t = frame.place.t.value_or(0);
    // A slice may leave out the last plane of every time point.
    const std::size_t depth = sliced_ && t > 0 ? (frame.frame - z) / t : z + 1;
    places[stackStart_].depth = std::max(places[stackStart_].depth, depth);
}

std::string Measurement::run(const engine::Job& job, device::Device& device, Task& task) {
    sliced_ = job.read.frames && !job.projection;
    const auto expect = [&](double share) {
        const std::lock_guard lock(mutex_);
        const auto frames = static_cast<double>(traces_.places.size());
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
        .progress = [&](const engine::BatchProgress&) { expect(task.progress); }};
    std::string failures = runAsTask(job, task, observer, [&](const engine::BatchObserver& whole) {
        return engine::runBatch(job, device, whole);
    });
    expect(1);
    if (std::fflush(table_.get()) != 0) {
        throw spoolError();
    }
    return failures;
}

engine::Summary Measurement::summary() const {
    const std::lock_guard lock(mutex_);
    return summary_;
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
