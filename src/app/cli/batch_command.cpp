#include "cli/batch_command.hpp"

#include <optional>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "cli/protect.hpp"
#include "cli/shared_options.hpp"
#include "cli/stage_log.hpp"
#include "cli/table_file.hpp"
#include "core/error.hpp"
#include "engine/batch.hpp"
#include "engine/posix_files.hpp"
#include "filters/catalogue.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

engine::ImageOutput imageOutput(const std::string& path, const std::string& extension,
                                const engine::InputList& inputs, bool alwaysFolder) {
    const engine::FileKind kind = engine::fileStatus(path).kind;
    const bool namesImage = io::hasImageExtension(path) || io::isRawMaskPath(path);
    const bool folder = alwaysFolder || inputs.size() != 1 || path.ends_with('/') ||
                        kind == engine::FileKind::Folder ||
                        (!namesImage && (inputs.expanded() || !extension.empty()));
    if (folder && kind != engine::FileKind::Folder && kind != engine::FileKind::Missing) {
        throw FileError(path, "these images need a folder, and this is a file; name a folder");
    }
    if (!folder && !io::lowerCase(path).ends_with(io::lowerCase(extension))) {
        throw UsageError(
            fmt::format("{}: --ext {} contradicts this name; drop one", path, extension));
    }
    return {.path = path, .folder = folder, .extension = extension, .checked = true};
}

/// Everything that can be wrong usage is looked at before any file is.
engine::Job completeJob(const Arguments& arguments, const BatchRequest& request) {
    engine::Job job;
    job.recipe = request.recipe;
    job.table = request.table;
    job.read = readOptions(arguments);
    const Shard shard = shardOf(arguments);
    const std::string extension = extensionOf(arguments);
    const io::RegionOptions forRegions = regionOptions(arguments);
    arguments.forbidTogether("--regions", "--mask");

    const auto inputs = std::make_shared<engine::InputList>(listInputs(request.inputs, arguments));
    job.inputs = inputs;
    engine::loadShaderSources(job.recipe.chain);
    for (const FilterStep& step : job.recipe.chain) {
        if (step.enabled) {
            filters::validate(step);
        }
    }
    job.regions = request.project.empty() ? regionSource(arguments)
                                          : io::openRegions(request.project, forRegions);
    if (!request.images.empty()) {
        job.images = imageOutput(request.images, extension, *inputs, job.table.has_value());
    }
    // Before sharding, since one shard could spoil another's files.
    protectInputs(arguments, job);
    if (shard.count > 1) {
        inputs->keepShard(shard.index, shard.count);
    }
    return job;
}

engine::BatchProgress runAndShow(const engine::Job& job, engine::Backend& backend,
                                 TableFile* table) {
    ProgressLine line(job.inputs->size(), job.start);
    const engine::BatchObserver observer{
        .table = [&](std::string_view rows) { table ? table->write(rows) : print(rows); },
        .failed = [](const std::string& message) { report(message); },
        .progress =
            [&](const engine::BatchProgress& progress) {
                // Half a stack's image file cannot be carried on.
                if (table && !(job.images && progress.next.frame > 0)) {
                    table->checkpoint(progress);
                }
                line.update(progress);
            },
        .cancelled = interrupted};
    catchInterrupts();
    return engine::runBatch(job, backend, observer);
}

} // namespace

int runBatchCommand(const Arguments& arguments, const BatchRequest& request) {
    StageLog log(arguments);
    engine::DeviceRequest device = deviceRequest(arguments, request.recipe.chain);
    device.timeline = log.timeline();
    engine::Job job = completeJob(arguments, request);

    std::optional<TableFile> table;
    if (const std::string path = arguments.text("--output");
        job.table && !path.empty() && path != "-") {
        const std::string regions =
            request.project + arguments.text("--regions") + arguments.text("--mask");
        table.emplace(path, RunIdentity::of(job, arguments, regions), arguments.has("--resume"));
    }
    if (table && table->earlier() && device.kind == engine::DeviceKind::Auto) {
        device.kind = table->earlier()->onGl ? engine::DeviceKind::Gl : engine::DeviceKind::Cpu;
        device.reason = "auto: the device that began the table";
    }
    engine::Backend backend(device, job);
    if (table) {
        job.start = table->begin(backend.gl() != nullptr);
    }

    const engine::BatchProgress progress = runAndShow(job, backend, table ? &*table : nullptr);
    if (progress.cancelled) {
        if (table && table->resumable()) {
            report(arguments.text("--output") +
                   ": interrupted; repeat the command with --resume to finish the table");
        }
        return exitFailed;
    }
    if (table) {
        table->finish();
    }
    log.publish(backend.describe());
    const std::size_t failed = progress.inputsFailed + (table ? table->inputsFailedEarlier() : 0);
    if (failed > 0 && job.inputs->size() > 1) {
        report(fmt::format("{} of {} inputs failed", failed, job.inputs->size()));
    }
    return failed > 0 ? exitFailed : exitDone;
}

} // namespace txs::cli
