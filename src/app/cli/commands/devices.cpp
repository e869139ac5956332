#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/error.hpp"
#include "core/thread_pool.hpp"
#include "gl/plumbing/context.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

std::string describeDevice(const gl::DeviceListing& device) {
    const gl::DriverInfo& driver = device.driver;
    if (!device.problem.empty()) {
        return fmt::format("{}{}not usable: {}", driver.renderer,
                           driver.renderer.empty() ? "" : "; ", device.problem);
    }
    return fmt::format("{}; {}; OpenGL {}; textures up to {}", driver.renderer,
                       driver.software ? "software" : "hardware", driver.version,
                       driver.maxTextureSize);
}

int runDevices(const Arguments&) {
    const int cores = ThreadPool::availableCores();
    print(fmt::format("cpu   {}\n", io::counted(static_cast<std::size_t>(cores), "thread")));
    std::vector<gl::DeviceListing> devices;
    try {
        devices = gl::listDevices();
        if (devices.empty()) {
            // Its failure says what was found and what to install.
            const gl::HeadlessContext context;
        }
    } catch (const Error& error) {
        report(error.what());
    }
    for (std::size_t index = 0; index < devices.size(); ++index) {
        print(fmt::format("gl:{:<2} {}\n", index, describeDevice(devices[index])));
    }
    return exitDone;
}

} // namespace

Command devicesCommand() {
    return {.name = "devices",
            .summary = "List the devices that --device can name",
            .details = "It needs no display.",
            .example = "texelscope devices",
            .mostOperands = 0,
            .run = runDevices};
}

} // namespace txs::cli
