#include <optional>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/posix_process.hpp"
#include "cli/probe/check_cases.hpp"
#include "cli/shared_options.hpp"
#include "core/error.hpp"

namespace txs::cli {
namespace {

std::string runCheckCase(const CheckCase& test, engine::Backend& device,
                         engine::Backend& reference) {
    const CheckOutcome expected = test.run(reference);
    try {
        return findMismatch(test.run(device), expected, test.tolerance);
    } catch (const Error& error) {
        return error.what();
    }
}

int runCheck(const Arguments& arguments) {
    engine::DeviceRequest request = deviceRequest(arguments);
    if (request.kind == engine::DeviceKind::Auto) {
        request.kind = engine::DeviceKind::Gl;
    }
    std::vector<CheckCase> cases = checkCases();
    std::erase_if(cases, [&](const CheckCase& test) {
        return test.name.find(arguments.text("--only")) == std::string::npos;
    });
    if (cases.empty()) {
        arguments.reject("--only", "part of a case's name, such as filter, sum or mask");
    }

    engine::Backend reference({.kind = engine::DeviceKind::Cpu, .threads = 1});
    engine::Backend device(request);
    std::optional<engine::Backend> tiled;
    request.textureLimit = checkTileSide;
    std::size_t failed = 0;
    for (const CheckCase& test : cases) {
        if (isTerminal(standardError)) {
            showStatus(
                fmt::format("{} of {}: {}", &test - cases.data() + 1, cases.size(), test.name));
        }
        if (test.tiled && !tiled) {
            tiled.emplace(request);
        }
        const std::string mismatch = runCheckCase(test, test.tiled ? *tiled : device, reference);
        if (!mismatch.empty()) {
            report(fmt::format("{}: {}", test.name, mismatch));
            ++failed;
        }
    }
    clearStatus();
    if (failed > 0) {
        report(fmt::format("{}: {} of {} cases differ from the CPU; use --device cpu, or another "
                           "driver",
                           device.name(), failed, cases.size()));
        return exitFailed;
    }
    print(fmt::format("{}: all {} cases agree with the CPU\n", device.name(), cases.size()));
    return exitDone;
}

} // namespace

Command checkCommand() {
    Options device = deviceOptions();
    device.front().help = "gl (default) or gl:N; cpu checks all threads against one";
    return {
        .name = "check",
        .summary = "Check a device's results against the CPU's",
        .usage = "[--device DEVICE] [--only TEXT]",
        .details = "It covers filters, sums, masks, fills, tiles and batches. A mismatch is "
                   "named, and the exit status is 1.",
        .example = "texelscope check --device gl",
        .options = {joined(device, {{"--only", "TEXT", "Run the cases whose names hold this"}})},
        .mostOperands = 0,
        .run = runCheck};
}

} // namespace txs::cli
