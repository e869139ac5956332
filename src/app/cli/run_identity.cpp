#include "cli/run_identity.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/job/identity.hpp"
#include "filters/step_text.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

using io::checksum;

/// The fill, and where the images go.
std::string describeOutputs(const engine::Job& job) {
    std::string text;
    if (job.recipe.fill) {
        text += job.recipe.fill->outside ? "outside" : "inside";
        for (const double value : job.recipe.fill->values) {
            text += fmt::format(" {}", value);
        }
    }
    // Without a table the record lies among the images, however their folder is spelt.
    return job.images ? text + fmt::format("\n{} {}", job.table ? job.images->path : "",
                                           job.images->extension)
                      : text;
}

// These two give what release 0.2.0 and those before it summed up in a record.

/// Every option counts as it was typed, but for those that change no result or are described
/// by what they made of the job.
std::string describeOtherOptions(const Arguments& arguments) {
    std::string text;
    for (const auto& [name, values] : arguments.options) {
        if (io::isAnyOf(name,
                        {"--output",  "--resume",     "--device",  "--threads", "--texture-limit",
                         "--timings", "--trace",      "--list",    "--shard",   "--format",
                         "--ddof",    "--method",     "--samples", "--seed",    "--no-orient",
                         "--axes",    "--max-pixels", "--regions", "--mask",    "--rule",
                         "--rescale", "--stage",      "--filter",  "--value",   "--outside",
                         "--images",  "--ext"})) {
            continue;
        }
        for (const std::string& value : values) {
            text += fmt::format("{} {}\n", name, value);
        }
    }
    return text;
}

std::string describeAsTyped(const engine::Job& job, const Arguments& arguments) {
    const engine::TableSpec table = job.table.value_or(engine::TableSpec{});
    std::string text = describeOtherOptions(arguments);
    text += fmt::format("{} {} {} {} {} {}\n", static_cast<int>(table.detail),
                        static_cast<int>(table.format), table.ddof, toString(table.sum.method),
                        table.sum.samples, table.sum.seed);
    text += fmt::format("{} {} {}\n", job.read.orient, job.read.axes, job.read.maxPixels);
    text += job.read.pixelSize ? toString(*job.read.pixelSize) : "";
    text += fmt::format("{} {} {}\n", arguments.text("--mask"), arguments.text("--rule"),
                        arguments.has("--rescale"));
    text += fmt::format("{} {}\n", toString(job.recipe.stage), job.recipe.limitToRegions);
    for (const FilterStep& step : job.recipe.chain) {
        text += fmt::format("{} {} {}\n", filters::toString(step), step.enabled, step.source);
    }
    return text + describeOutputs(job);
}

std::string describeRun(const Arguments& arguments, const engine::JobOptions& options,
                        const engine::Job& job) {
    std::string text;
    for (const std::string& line : engine::settingsOf(options, job, engine::OptionEffect::Rows)) {
        text += line + '\n';
    }
    // The command's own, but for those that change no result or are described below.
    for (const auto& [name, values] : arguments.options) {
        if (engine::findOption(name) == nullptr &&
            !io::isAnyOf(name,
                         {"--output", "--resume", "--timings", "--trace", "--list", "--shard",
                          "--include", "--exclude", "--format", "--method", "--samples", "--seed",
                          "--value", "--outside", "--images", "--ext", "--table"})) {
            text += fmt::format("{} {}\n", name, fmt::join(values, "\n"));
        }
    }
    if (const std::optional<engine::TableSpec>& table = job.table) {
        text += fmt::format("table {} {} {} {} {}\n", static_cast<int>(table->detail),
                            static_cast<int>(table->format), toString(table->sum.method),
                            table->sum.samples, table->sum.seed);
    }
    // They pick the members of archives, which the list of inputs does not hold.
    for (std::vector<std::string> globs :
         {job.inputs->selection().include, job.inputs->selection().exclude}) {
        std::ranges::sort(globs);
        text += fmt::format("{}\n", fmt::join(globs, " "));
    }
    return text + fmt::format("{} {}\n", options.maskFile.empty(), job.recipe.limitToRegions) +
           describeOutputs(job);
}

} // namespace

std::uint64_t checksumOfInputs(const engine::InputList& inputs) {
    std::uint64_t total = 0;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        const std::string path = inputs.path(input);
        total = checksum(total, {path.c_str(), path.size() + 1});
    }
    return total;
}

io::RunIdentity identifyRun(const Arguments& arguments, const engine::JobOptions& options,
                            const engine::Job& job) {
    return {.options = checksum(0, describeRun(arguments, options, job)),
            .regions = engine::checksumOfRegions(options.regionFile + options.maskFile, job),
            .inputs = checksumOfInputs(*job.inputs),
            .typedOptions = checksum(0, describeAsTyped(job, arguments))};
}

} // namespace txs::cli
