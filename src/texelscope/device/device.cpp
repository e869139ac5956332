#include "device/device.hpp"

#include <fmt/core.h>

namespace txs::device {

void Device::refuse(std::string_view what) const {
    throw UsageError(
        fmt::format("the {} device has no {}; choose another with --device", info().kind, what));
}

ImageView Device::pixels(const Frame& frame, Image& scratch) {
    scratch.reset(frame.format());
    download(frame, scratch.view());
    return scratch.view();
}

Frame Device::filter(const Frame&, std::span<const FilterPlan>, Stage, const Frame&) {
    refuse("filters");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): those that override it keep the frame.
Frame Device::replaceInside(Frame, const Frame&, const Masks&) {
    refuse("filters");
}

Pending<Histogram> Device::histogram(const Frame&, const HistogramQuery&) {
    refuse("histogram");
}

Pending<std::vector<Tallies>> Device::tally(const Frame&, const Masks*, std::span<const double>) {
    refuse("percentiles or counts of non-zero samples");
}

Pending<std::vector<Moments>> Device::moments(const Masks&) {
    refuse("areas, centroids or axes");
}

Pending<std::vector<ChannelSum>> Device::sum(const Frame& frame, const SumOptions& options) {
    if (options.method != SumMethod::Reduce) {
        refuse(fmt::format("{} method", toString(options.method)));
    }
    return measure(frame, Detail::SumOnly).then(exactSums);
}

double coreSeconds(const Workload& workload) {
    constexpr double secondsPerSample = 0.2e-9;
    constexpr double secondsPerTap = 0.06e-9;
    const double samples =
        static_cast<double>(workload.format.size().area()) * workload.format.channels;
    double seconds = 0;
    for (const FilterPlan& step : workload.steps) {
        seconds += samples * (secondsPerSample + 4.0 * step.reach * secondsPerTap);
    }
    return seconds;
}

} // namespace txs::device
