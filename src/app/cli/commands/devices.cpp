#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "engine/devices.hpp"

namespace txs::cli {
namespace {

int runDevices(const Arguments&) {
    for (const device::Kind& kind : engine::deviceKinds()) {
        try {
            int number = 0;
            for (const device::Listing& listing : kind.list()) {
                const std::string name =
                    kind.numbered ? fmt::format("{}:{}", kind.name, number++) : kind.name;
                print(fmt::format("{:<5} {}\n", name, listing.description));
            }
        } catch (const Error& error) {
            report(error.what());
        }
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
