#include "viewer/background/survey.hpp"

#include <cmath>

#include "viewer/background/batch_task.hpp"

namespace txs::viewer {

Survey::Survey(const std::string& figure, bool countValues)
    : columns_(withDefaultColumns({figure})) {
    if (countValues) {
        columns_.require(measures::Need::Values);
    }
}

void Survey::add(const engine::FrameResult& frame) {
    const std::lock_guard lock(mutex_);
    const ImageFormat& format = frame.format;
    summary_.add(frame, nullptr);
    entries_.push_back(
        {{frame.input, frame.frame}, values_.size(), format.channels, format.colorChannels()});
    for (std::size_t channel = 0; channel < frame.channelCount(); ++channel) {
        for (const measures::Column& column : columns_.each()) {
            values_.push_back(measures::toNumber(column.cell(frame.reading(0, channel))));
        }
    }
}

std::string Survey::run(engine::Job job, device::Device& device, Task& task) {
    job.table = engine::TableSpec{.columns = columns_};
    return runAsTask(job, task, {.frame = [&](const engine::FrameResult& frame) { add(frame); }},
                     [&](auto& observer) { return engine::runBatch(job, device, observer); });
}

engine::Summary Survey::summary() const {
    const std::lock_guard lock(mutex_);
    return summary_;
}

std::size_t Survey::frames() const {
    const std::lock_guard lock(mutex_);
    return entries_.size();
}

std::vector<double> Survey::figures(std::string_view figure, int channel,
                                    std::vector<engine::Position>& positions) const {
    const auto column = static_cast<std::size_t>(columns_.find(figure) - columns_.each().data());
    const std::lock_guard lock(mutex_);
    std::vector<double> found;
    found.reserve(entries_.size());
    for (const Entry& entry : entries_) {
        const auto valueOf = [&](int of) {
            return values_[entry.first + static_cast<std::size_t>(of) * columns_.each().size() +
                           column];
        };
        double value = channel < 0 || (entry.colors == 1 && channel < 3) ? valueOf(0)
                       : channel < entry.channels                        ? valueOf(channel)
                                                                         : std::nan("");
        for (int other = 1; channel < 0 && other < entry.colors; ++other) {
            value = channel == highestChannel ? std::fmax(value, valueOf(other))
                                              : std::fmin(value, valueOf(other));
        }
        if (found.size() == positions.size()) {
            positions.push_back(entry.position);
        }
        found.push_back(value);
    }
    return found;
}

} // namespace txs::viewer
