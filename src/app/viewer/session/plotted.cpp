#include "viewer/session/plotted.hpp"

#include <algorithm>

namespace txs::viewer {

void Plotted::update(const Measurement::Traces& traces, const document::TraceChoice& choice,
                     std::size_t channel, std::size_t frame) {
    const std::vector<document::TracePlace>& places = traces.places;
    const bool oneStack =
        !places.empty() && places.front().position.input == places.back().position.input;
    // A stack of one time point is plotted through its slices.
    stride_ = oneStack && places.size() > places.front().depth ? places.front().depth : 1;
    slice_ = frame % stride_;
    channel_ = channel;
    const std::tuple key{places.size(), choice, channel, slice_};
    if (std::exchange(madeOf_, key) == key) {
        return;
    }
    ++revision_;
    points_ = (places.size() + stride_ - 1 - slice_) / stride_;

    const std::vector<double> all = document::secondsOf(places, choice.interval);
    seconds_.clear();
    for (std::size_t point = 0; !all.empty() && point < points_; ++point) {
        seconds_.push_back(all[frameOf(point)]);
    }
    derive(traces, choice);
}

void Plotted::derive(const Measurement::Traces& traces, const document::TraceChoice& choice) {
    const auto meansOf = [&](const Trace& trace) {
        return channel_ < trace.channels.size() ? std::span(trace.channels[channel_].values())
                                                : std::span<const float>();
    };
    const auto named = std::ranges::find(traces.traces, choice.background, &Trace::name);
    background_.reset();
    if (!choice.background.empty() && named != traces.traces.end()) {
        background_ = static_cast<std::size_t>(named - traces.traces.begin());
    }
    derived_.clear();
    if (!background_ && !choice.baseline && stride_ == 1) {
        return;
    }
    for (const Trace& trace : traces.traces) {
        const std::vector<double> values = document::derivedTrace(
            traces.places, meansOf(trace), background_ ? meansOf(*named) : std::span<const float>(),
            choice.baseline);
        document::Series& series = derived_.emplace_back();
        for (std::size_t point = 0; point < points_; ++point) {
            series.append(static_cast<float>(values[frameOf(point)]));
        }
    }
}

const document::Series* Plotted::series(const Measurement::Traces& traces,
                                        std::size_t trace) const {
    const std::vector<document::Series>& channels = traces.traces[trace].channels;
    if (trace == background_ || channel_ >= channels.size()) {
        return nullptr;
    }
    return trace < derived_.size() ? &derived_[trace] : &channels[channel_];
}

} // namespace txs::viewer
