#include "cli/protect.hpp"

#include <fstream>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/outputs.hpp"

namespace txs::cli {
namespace {

bool isResultTable(const std::string& path) {
    std::string start(11, '\0');
    std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
    return start == "file,frame," || start.starts_with(R"({"file":)") || start[0] == '\0';
}

/// A folder of region files may also hold a measure table from an earlier run.
void checkRegionPath(const engine::OverwriteGuard& guard, const std::string& path) {
    guard.checkInput(path);
    if (engine::fileStatus(path).kind != engine::FileKind::Folder) {
        return;
    }
    engine::readFolder(path, [&](std::string_view name, engine::FileKind) {
        const std::string file = fmt::format("{}/{}", path, name);
        if (!(name.ends_with(".csv") || name.ends_with(".jsonl")) || !isResultTable(file)) {
            guard.checkInput(file);
        }
    });
}

} // namespace

void protectInputs(const Arguments& arguments, const engine::Job& job,
                   const std::string& alsoRead) {
    engine::OverwriteGuard guard;
    guard.addOutputs(job);
    for (const std::string_view option : {"--output", "--trace", "--screenshot"}) {
        guard.addOutput(arguments.text(option));
    }
    const std::string trace = arguments.text("--trace");
    if (!trace.empty() &&
        (trace == arguments.text("--output") || trace == arguments.text("--screenshot"))) {
        throw FileError(trace, "two outputs have this name; give --trace another");
    }
    if (!guard.replacesFiles()) {
        return;
    }

    if (job.inputs) {
        guard.checkInputs(*job.inputs);
    }
    for (const std::string& operand : arguments.operands) {
        guard.checkInput(operand);
    }
    for (const std::string_view option : {"--list", "--mask", "--like", "--project"}) {
        for (const std::string& path : arguments.all(option)) {
            guard.checkInput(path);
        }
    }
    for (const FilterStep& step : job.recipe.chain) {
        guard.checkInput(step.file);
    }
    checkRegionPath(guard, arguments.text("--regions"));
    checkRegionPath(guard, alsoRead);
}

} // namespace txs::cli
