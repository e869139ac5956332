#include "engine/device_estimate.hpp"

namespace txs::engine {

DeviceEstimate estimateDevices(const ImageFormat& format, double frames,
                               std::span<const FilterPlan> plans, bool download, int threads) {
    constexpr double glStartSeconds = 0.5;
    constexpr double glFrameSeconds = 300e-6;
    constexpr double transferBytesPerSecond = 4e9;
    constexpr double coreSecondsPerSample = 0.2e-9;
    constexpr double coreSecondsPerTap = 0.06e-9;
    constexpr double coresPerGpu = 50;

    const double samples = static_cast<double>(format.size().area()) * format.channels;
    double coreSeconds = 0;
    for (const FilterPlan& plan : plans) {
        const double taps = 4.0 * plan.reach;
        coreSeconds += samples * (coreSecondsPerSample + taps * coreSecondsPerTap);
    }
    const double transferred = static_cast<double>(format.bytes()) * (download ? 2 : 1);
    const double glFrame =
        glFrameSeconds + transferred / transferBytesPerSecond + coreSeconds / coresPerGpu;
    return {frames * coreSeconds / threads, glStartSeconds + frames * glFrame};
}

} // namespace txs::engine
