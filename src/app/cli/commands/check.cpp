#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/job_options.hpp"
#include "cli/posix_process.hpp"
#include "cli/probe/check_cases.hpp"
#include "core/error.hpp"

namespace txs::cli {
namespace {

std::string runCheckCase(const CheckCase& test, device::Device& device, device::Device& reference) {
    const CheckOutcome expected = (test.reference ? test.reference : test.run)(reference);
    std::string mismatch;
    try {
        for (int run = 0; run < test.runs && mismatch.empty(); ++run) {
            mismatch = findMismatch(test, test.run(device), expected);
        }
    } catch (const Error& error) {
        mismatch = error.what();
    }
    return mismatch;
}

int runCheck(const Arguments& arguments) {
    engine::DeviceRequest request = deviceRequest(arguments);
    if (request.kind == nullptr) {
        request.kind = &engine::firstKindThatCan({.shaders = true});
    }
    std::vector<CheckCase> cases = checkCases();
    std::erase_if(cases, [&](const CheckCase& test) {
        return !request.kind->can.covers(test.needs) ||
               test.name.find(arguments.text("--only")) == std::string::npos;
    });
    if (cases.empty()) {
        arguments.reject("--only", "part of a case's name, such as filter, sum or mask");
    }

    const auto reference = engine::deviceKinds().front().open(std::nullopt, {.threads = 1});
    const auto device = engine::openDevice(request).device;
    std::unique_ptr<device::Device> tiled;
    request.options.textureLimit = checkTileSide;
    std::size_t failed = 0;
    for (const CheckCase& test : cases) {
        if (isTerminal(standardError)) {
            showStatus(
                fmt::format("{} of {}: {}", &test - cases.data() + 1, cases.size(), test.name));
        }
        if (test.tiled && !tiled) {
            tiled = engine::openDevice(request).device;
        }
        const std::string mismatch = runCheckCase(test, test.tiled ? *tiled : *device, *reference);
        if (!mismatch.empty()) {
            report(fmt::format("{}: {}", test.name, mismatch));
            ++failed;
        }
    }
    clearStatus();
    if (failed > 0) {
        report(fmt::format("{}: {} of {} cases differ from the CPU; use --device cpu, or another "
                           "driver",
                           device->info().name(), failed, cases.size()));
        return exitFailed;
    }
    print(
        fmt::format("{}: all {} cases agree with the CPU\n", device->info().name(), cases.size()));
    return exitDone;
}

} // namespace

Command checkCommand() {
    Options device = optionsOf(OptionGroup::Device);
    device.front().help =
        engine::listDeviceNames() + " (default gl); cpu checks all threads against one";
    return {
        .name = "check",
        .summary = "Check a device's results against the CPU's",
        .usage = "[--device DEVICE] [--only TEXT]",
        .details = "It covers filters, sums, masks, fills, tiles, batches and a stress of many "
                   "regions. A mismatch is named, and the exit status is 1.",
        .example = "texelscope check --device gl",
        .options = {joined(device, {{"--only", "TEXT", "Run the cases whose names hold this"}})},
        .mostOperands = 0,
        .run = runCheck};
}

} // namespace txs::cli
