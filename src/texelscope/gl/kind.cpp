#include <fmt/core.h>

#include "gl/device.hpp"

namespace txs::gl {
namespace {

std::unique_ptr<device::Device> openHeadless(std::optional<int> number,
                                             const device::Options& options) {
    return std::make_unique<Device>(options, [&] {
        const CpuStage stage(options.timeline, StageKind::Compile, 0, "(GL start-up)");
        return std::make_shared<HeadlessContext>(number);
    });
}

/// Makes a short-lived context on each device.
std::vector<device::Listing> listHeadless() {
    std::vector<device::Listing> listings;
    for (int number = 0, count = HeadlessContext::countDevices(); number < count; ++number) {
        try {
            const HeadlessContext context(number);
            const DriverInfo driver = driverInfo();
            listings.push_back({fmt::format("{}; {}; OpenGL {}; textures up to {}", driver.renderer,
                                            driver.software ? "software" : "hardware",
                                            driver.version, driver.maxTextureSize)});
        } catch (const Error& error) {
            listings.push_back({fmt::format("not usable: {}", error.what()), false});
        }
    }
    return listings;
}

double estimateOnCard(const device::Workload& work) {
    constexpr double startSeconds = 0.5;
    constexpr double frameSeconds = 300e-6;
    constexpr double transferBytesPerSecond = 4e9;
    constexpr double coresPerGpu = 50;
    const double transferred = static_cast<double>(work.format.bytes()) * (work.downloads ? 2 : 1);
    return startSeconds + work.frames * (frameSeconds + transferred / transferBytesPerSecond +
                                         device::coreSeconds(work) / coresPerGpu);
}

} // namespace

device::Kind kind() {
    return {.name = "gl",
            .can = {.filters = true,
                    .shaders = true,
                    .sumMethods = true,
                    .tallies = true,
                    .moments = true},
            .numbered = true,
            .open = openHeadless,
            .list = listHeadless,
            .mayExist = hardwareMayExist,
            .estimate = estimateOnCard};
}

} // namespace txs::gl
