#include "cli/batch_command.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "cli/mask_output.hpp"
#include "cli/output_options.hpp"
#include "cli/posix_claim.hpp"
#include "cli/progress.hpp"
#include "cli/protect.hpp"
#include "cli/region_options.hpp"
#include "cli/resumption.hpp"
#include "cli/run_identity.hpp"
#include "cli/stage_log.hpp"
#include "cli/summary_saver.hpp"
#include "cli/table_file.hpp"
#include "core/error.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/inputs/blank.hpp"
#include "engine/inputs/posix_files.hpp"
#include "engine/inputs/shared_sets.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"
#include "io/video/video_writer.hpp"

namespace txs::cli {
namespace {

/// Whether `path` is one image or a folder of them. Throws Error if it cannot be what they need.
engine::ImageOutput imageOutput(const std::string& path, const std::string& extension,
                                const engine::InputList& inputs, bool alwaysFolder) {
    const engine::FileKind kind = engine::fileStatus(path).kind;
    const bool store = io::isZarrPath(path);
    const bool namesImage =
        store || io::hasImageExtension(path) || io::isRawMaskPath(path) || io::writesVideo(path);
    const bool folder = alwaysFolder || inputs.several() || path.ends_with('/') ||
                        (kind == engine::FileKind::Folder && !store) ||
                        (!namesImage && (inputs.expanded() || !extension.empty()));
    if (folder && kind != engine::FileKind::Folder && kind != engine::FileKind::Missing) {
        throw FileError(path, "these images need a folder, and this is a file; name a folder");
    }
    if (folder && kind == engine::FileKind::Missing && io::writesVideo(path)) {
        throw UsageError(path + ": each input makes a video of its own, so -o is a folder; name "
                                "one, or give one stack");
    }
    if (!folder && !io::lowerCase(path).ends_with(io::lowerCase(extension))) {
        throw UsageError(
            fmt::format("{}: --ext {} contradicts this name; drop one", path, extension));
    }
    return {.path = path, .folder = folder, .extension = extension, .checked = true};
}

engine::JobOptions optionsOfRequest(const Arguments& arguments, const BatchRequest& request) {
    engine::JobOptions options = jobOptions(arguments, request.base);
    options.recipe = request.recipe;
    options.regions.usesMarks = options.regions.usesMarks || request.figure != nullptr;
    if (request.projection) {
        options.setProjection(request.projection);
    }
    engine::checkRegionSource(options);
    const std::optional<engine::ProjectionSpec> projection = options.projectionSpec();
    for (const std::string_view option : {"--resume", "--shard"}) {
        if (projection && projection->ofAllInputs && arguments.has(option)) {
            throw UsageError(
                fmt::format("all inputs make one picture, so {} needs --along z or t", option));
        }
    }
    return options;
}

/// Everything that can be wrong usage is looked at before any file is. The regions come later.
engine::Job planJob(const Arguments& arguments, const BatchRequest& request,
                    const engine::JobOptions& options,
                    const std::shared_ptr<engine::InputList>& inputs) {
    const std::string extension = extensionOf(arguments);
    const bool named = !request.inputs.empty() || arguments.has("--list");
    if (named && arguments.has("--size")) {
        throw UsageError("an input has a size of its own; drop --size, or use the resize filter");
    }
    const std::optional<Size> size =
        arguments.has("--size") ? arguments.size("--size") : request.size;
    if (!named && size) {
        *inputs = blankInput(*size, options.read);
    } else if (!request.task.inputs) {
        *inputs = listInputs(request.inputs, arguments);
        inputs->keepOneOfEachSet(options.read.channelFiles);
    }
    engine::Job job = engine::startJob(options);
    if (inputs->isBlank() && !engine::needsNoInput(job.recipe.chain)) {
        throw UsageError("no input is given, and only a shader that reads no frame runs at --size; "
                         "name a file or a folder");
    }
    job.inputs = inputs;
    job.table = request.table;
    job.figure = request.figure;
    if (request.masks) {
        job.masks = engine::MaskSpec{*request.masks};
    }
    if (!request.images.empty()) {
        const bool besideTable = job.table && request.task.tableOption == "--output";
        const engine::InputList none;
        job.images =
            imageOutput(request.images, extension, engine::makesOnePicture(job) ? none : *inputs,
                        besideTable || (job.masks && io::extensionOf(request.images).empty()));
        job.images->exact = request.task.exactImages;
        if (job.images->folder && std::ranges::count(request.inputs, "-") > 0) {
            throw UsageError("standard input has no name for a folder of images; give it alone, "
                             "and name the image with -o");
        }
    }
    return job;
}

/// Beside the table or, hidden, among the images. Shards and other runs may share their folder.
std::string recordPathFor(const Arguments& arguments, const engine::Job& job,
                          const TableFile* table, const std::string& tablePath) {
    if (job.table) {
        // Rows that depend on other frames are made again, and checked against those there.
        return table && table->resumable() && job.table->plain() ? tablePath + ".resume" : "";
    }
    if (!job.images || !job.images->folder) {
        return {};
    }
    std::uint64_t run = io::checksum(0, arguments.text("--shard") + arguments.text("--list"));
    for (const std::string& operand : arguments.operands) {
        run = io::checksum(run, operand);
    }
    return fmt::format("{}/.texelscope-{:08x}.resume", job.images->path, run);
}

/// A reader that leaves early, as `head` does, ends the run only if the table was all there was to
/// give. Otherwise the rest of the rows are dropped.
std::function<void(std::string_view)> rowsTo(TableFile* table, bool onlyOutput) {
    return [table, onlyOutput, closed = false](std::string_view rows) mutable {
        try {
            if (!closed) {
                table ? table->write(rows) : print(rows);
            }
        } catch (const ClosedPipe&) {
            if (onlyOutput) {
                throw;
            }
            closed = true;
        }
    };
}

/// Runs the batch from a checkpoint, and keeps the table and the record up with it.
engine::BatchProgress runAndShow(const engine::BatchCall& run, engine::Job& job,
                                 device::Device& device, engine::BatchObserver observer,
                                 TableFile* table, Resumption& resumption,
                                 const io::Checkpoint& from) {
    job.start = {from.input, from.frame, from.member, from.surplus};
    const auto save = [&](io::Checkpoint checkpoint, bool resumable) {
        if (table) {
            table->describe(checkpoint);
        }
        if (resumable && (!table || table->current())) {
            resumption.save(checkpoint);
        }
    };
    ProgressLine line(*job.inputs, job.start);
    observer.failed = [](const std::string& message) { report(message); };
    observer.progress = [&](const engine::BatchProgress& progress) {
        save({.input = progress.next.input,
              .frame = progress.next.frame,
              .member = progress.next.member,
              .surplus = progress.next.surplus,
              .inputsDone = from.inputsDone + progress.inputsDone,
              .inputsFailed = from.inputsFailed + progress.inputsFailed},
             progress.resumable);
        line.update(progress);
    };
    observer.cancelled = interrupted;
    try {
        save(from, true);
        catchInterrupts();
        return run(job, device, observer);
    } catch (const io::OverwriteError&) {
        if (table) {
            table->withdraw();
        }
        resumption.finish();
        throw;
    }
}

} // namespace

int runBatchCommand(const Arguments& arguments, const BatchRequest& request) {
    StageLog log(arguments);
    const engine::JobOptions options = optionsOfRequest(arguments, request);
    engine::DeviceRequest device =
        engine::deviceRequestOf(options, arguments.has("--method") ? "--method" : "");
    device.options.timeline = log.timeline();
    if (request.figure) {
        device.kind = engine::findDeviceKind("cpu");
    }
    const engine::Shard shard = shardOf(arguments);
    const OwnTask& task = request.task;
    const auto inputs = task.inputs ? task.inputs : std::make_shared<engine::InputList>();
    engine::Job job = planJob(arguments, request, options, inputs);

    const bool resume = arguments.has("--resume");
    const std::string output = arguments.text(task.tableOption);
    std::optional<TableFile> tableFile;
    TableFile* table = job.table && !output.empty() && output != "-"
                           ? &tableFile.emplace(output, resume)
                           : nullptr;
    const std::string regions = options.regionFile + options.maskFile;
    const std::string recordPath = recordPathFor(arguments, job, table, output);
    Resumption resumption(output, recordPath, regions);
    job.regions = engine::openRegionSource(options);
    // Before sharding, since one shard could spoil another's files.
    for (std::size_t entry = 0;
         task.partners && (job.images || table) && entry < task.partners->size(); ++entry) {
        io::markAsRead(io::fileStatus(task.partners->path(entry)));
    }
    protectInputs(arguments, job, task.tableOption);
    job.selection = engine::selectRegions(options, job.regions.get());
    SummarySaver saver(arguments, options, job);
    const OutputClaim claim(job, shard);
    prepareMasks(job);
    if (shard.count > 1) {
        job.read.isInput = engine::isAmong(std::make_shared<engine::InputList>(*inputs));
        inputs->keepShard(shard.index, shard.count);
    }

    io::RunIdentity identity =
        recordPath.empty() ? io::RunIdentity{} : identifyRun(arguments, options, job);
    identity.options = io::checksum(identity.options, task.name);
    identity.typedOptions = io::checksum(identity.typedOptions, task.name);
    identity.inputs +=
        task.partners && !recordPath.empty() ? checksumOfInputs(*task.partners) << 32 : 0;
    io::filePolicy().keepIdentical = resume;
    if (table ? table->resuming() : resume) {
        resumption.load(identity, job);
    }
    const std::optional<io::ResumeRecord>& earlier = resumption.earlier();
    if (earlier && device.kind == nullptr && earlier->device < engine::deviceKinds().size()) {
        device.kind = &engine::deviceKinds()[earlier->device];
        device.reason = "auto: the device that began the run";
    }
    const engine::ChosenDevice chosen = engine::openDevice(device, job);
    if (earlier && earlier->device != chosen.position) {
        refuseToResume(output, "on another device");
    }
    const io::Checkpoint from = table     ? table->begin(earlier)
                                : earlier ? earlier->checkpoint
                                          : io::Checkpoint{};
    resumption.begin(identity, chosen.position, from);

    engine::BatchObserver observer{.table = rowsTo(table, !job.images && !task.judges &&
                                                              !saver.wanted() &&
                                                              !arguments.has("--trace"))};
    saver.listen(observer);
    const engine::BatchProgress progress =
        runAndShow(task.run, job, *chosen.device, observer, table, resumption, from);
    if (progress.cancelled) {
        if (!recordPath.empty() && (!table || table->current())) {
            report(output + ": interrupted; repeat the command with --resume to finish it");
        }
        return exitFailed;
    }
    const std::size_t all = from.inputsDone + progress.inputsDone;
    const std::size_t failed = from.inputsFailed + progress.inputsFailed;
    // Only now are the members of archives known.
    if (all == 0 && shard.count == 1 && arguments.has("--exclude")) {
        resumption.finish();
        refuseAllExcluded();
    }
    if (table) {
        table->finish(failed > 0);
    }
    // The record says where the first of those that are missing was.
    if (!progress.imagesUnwritten) {
        resumption.finish();
    }
    saver.save(failed);
    reportUnseen(job.selection.get());
    log.publish(chosen.describe());
    if (failed > 0 && all > 1) {
        const bool mendable = progress.imagesUnwritten && !recordPath.empty();
        report(fmt::format(
            "{} of {} inputs failed{}", failed, all,
            mendable ? "; once their images can be written, repeat the command with --resume"
                     : ""));
    }
    return failed > 0 ? exitFailed : exitDone;
}

} // namespace txs::cli
