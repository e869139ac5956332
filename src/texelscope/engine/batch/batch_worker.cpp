#include "engine/batch/batch_worker.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/figure/figure_stack.hpp"
#include "engine/inputs/posix_files.hpp"
#include "engine/picture/saved_frame.hpp"
#include "engine/projection/projected_stack.hpp"
#include "engine/summary/summary_state.hpp"
#include "io/image/image_writer.hpp"

namespace txs::engine {
namespace {

/// Long enough that handing a piece over costs nothing, short enough that cancelling is prompt.
constexpr double pieceSeconds = 0.008;
constexpr std::size_t pieceRowBytes = std::size_t{1} << 20;
/// Smaller frames are not worth a place in the memory budget, or a second thread.
constexpr std::size_t largeFrameBytes = std::size_t{1} << 20;

void tune(Grain& grain, std::size_t items, double seconds) {
    const double fitting = static_cast<double>(items) * pieceSeconds / std::max(seconds, 1e-9);
    // The last piece of an archive may be empty, and a grain of 0 would take nothing for ever.
    const std::size_t most = std::clamp<std::size_t>(4 * items, 1, grain.most);
    grain.items = static_cast<std::size_t>(std::clamp(fitting, 1.0, static_cast<double>(most)));
}

/// The exception being handled, as one input's failure. One that every input would meet ends the
/// batch.
std::string failureOf(const std::string& path) {
    try {
        throw;
    } catch (const ShaderError&) {
        throw;
    } catch (const DeviceLost&) {
        throw;
    } catch (const std::exception&) {
        return describeFailure(path);
    }
}

} // namespace

BatchWorker::BatchWorker(BatchContext& context)
    : context_(context), job_(context.job), schedule_(context.schedule),
      timeline_(context.device.options().timeline) {
    if (job_.table && job_.table->plain()) {
        table_.emplace(*job_.table);
    }
}

bool BatchWorker::process(Piece& piece) {
    const double start = nowSeconds();
    singlyUntil_ = 0;
    std::size_t at = piece.first;
    try {
        while (at < piece.last) {
            if (piece.stack) {
                at += processFrames(piece, at);
            } else {
                processFile(piece, at++);
            }
            const bool full = nowSeconds() - start > 4 * pieceSeconds ||
                              (table_ && table_->bytes() > pieceRowBytes);
            if (full && at < piece.last) {
                schedule_.cut(piece, at);
            }
        }
    } catch (const Stopped&) {
        return false;
    }
    if (!piece.stack) {
        tune(schedule_.fileGrain(), at - piece.first, nowSeconds() - start);
    } else if (at > piece.first && meterCapacity(piece.stack->file->info()) == 0) {
        tune(piece.stack->grain, at - piece.first, nowSeconds() - start);
    }
    measureQueue(piece);
    if (table_) {
        piece.rows = table_->take();
    }
    return true;
}

void BatchWorker::processFile(Piece& piece, std::size_t index) {
    Input& input = (*piece.inputs)[index];
    try {
        std::unique_ptr<io::ImageFile> file;
        {
            const CpuStage stage(timeline_, StageKind::Decode, 0, "(open)");
            file = input.open(context_.read);
        }
        if (file->info().frames == 0) {
            return;
        }
        if (file->info().cutShort && !job_.table) {
            // No image is written of part of a stack, so it may as well fail now.
            decode(*file, file->info().frames - 1);
        }
        if (job_.projection) {
            file = projectedStack(std::move(file), *job_.projection, context_.device.pool(),
                                  input.path, job_.read.warn);
        }
        if (job_.figure) {
            file = figureStack(std::move(file), input.path, job_, context_.device.pool(),
                               context_.work.notices());
        }
        // A slice of one frame is still of a stack.
        if (file->originOf(0).file.info().frames > 1) {
            const bool begun =
                input.place.input == job_.start.input && input.place.member == job_.start.member;
            const std::size_t first = begun ? job_.start.frame : 0;
            file->expect([first](std::size_t frame) { return frame >= first ? 1 : 0; });
            schedule_.cut(piece, index, makeStack(input, std::move(file)), first);
        } else if (job_.inputs->several() && meterCapacity(file->info()) > 0) {
            queueFile(piece, input, *file);
        } else {
            measureQueue(piece);
            processFrame(piece, input, 0, *file);
        }
    } catch (const std::exception&) {
        piece.failures.push_back(failureOf(input.path));
    }
    dropLargeBuffers(piece);
}

std::size_t BatchWorker::processFrames(Piece& piece, std::size_t first) {
    Stack& stack = *piece.stack;
    const std::size_t rest = piece.last - first;
    if (stack.abandoned) {
        return rest;
    }
    const io::ImageInfo& info = stack.file->info();
    const std::size_t most = first < singlyUntil_ ? 1 : rest;
    if (const std::size_t run = info.uniform ? std::min(most, meterCapacity(info)) : 0) {
        try {
            measureRun(piece, first, run);
            return run;
        } catch (const std::exception&) {
            singlyUntil_ = std::max(singlyUntil_, first + run);
        }
        if (run > 1) {
            return 0;
        }
    }
    try {
        processFrame(piece, stack.input, first, *stack.file);
    } catch (const std::exception&) {
        piece.failures.push_back(failureOf(stack.input.path));
    }
    dropLargeBuffers(piece);
    return piece.failures.empty() ? 1 : rest;
}

std::shared_ptr<Stack> BatchWorker::makeStack(const Input& input,
                                              std::unique_ptr<io::ImageFile> file) const {
    auto stack = std::make_shared<Stack>(input);
    const ImageFormat& format = file->info().format;
    if (const std::size_t capacity = meterCapacity(file->info())) {
        constexpr std::size_t pieceBytes = std::size_t{16} << 20;
        stack->grain.items =
            std::max(capacity, std::min(stack->grain.most, pieceBytes / format.bytes()));
    } else if (job_.images) {
        stack->grain.most =
            std::clamp<std::size_t>(largeFrameBytes / format.bytes(), 1, stack->grain.most);
    }
    stack->file = std::move(file);
    return stack;
}

std::size_t BatchWorker::meterCapacity(const ImageFormat& format) const {
    const bool plain = job_.table && job_.table->sum.method == SumMethod::Reduce && !job_.images &&
                       !job_.regions && job_.recipe.chain.empty() && !job_.recipe.fill;
    // A GPU's meter rounds floats in another order, which would let a summary's shards show.
    const bool suits = plain && context_.work.columns().needsOnlyTotals() &&
                       (job_.table->shape != TableShape::Summary ||
                        format.type != SampleType::F32 || context_.info.onHost);
    constexpr std::size_t mostFrames = 4096;
    const std::size_t frames = context_.info.batchBytes / std::max<std::size_t>(format.bytes(), 1);
    return suits && format.channels <= 4 && frames >= 4 ? std::min(frames, mostFrames) : 0;
}

device::Batch& BatchWorker::meter() {
    if (!meter_) {
        meter_ = context_.device.makeBatch();
    }
    return *meter_;
}

void BatchWorker::queueFile(Piece& piece, const Input& input, io::ImageFile& file) {
    decode(file, 0);
    const ImageFormat& format = frame_.format();
    if (format != queuedFormat_ || queued_.size() == meterCapacity(format)) {
        measureQueue(piece);
        queuedFormat_ = format;
    }
    std::memcpy(meter().memory() + queued_.size() * format.bytes(), frame_.view().data,
                format.bytes());
    queued_.push_back(&input);
}

void BatchWorker::measureQueue(Piece& piece) {
    if (queued_.empty()) {
        return;
    }
    std::span<const ChannelStatistics> results;
    try {
        results = meter().measure(queuedFormat_, queued_.size(), context_.work.columns().detail());
    } catch (const std::exception&) {
        for (const Input* input : queued_) {
            piece.failures.push_back(failureOf(input->path));
        }
        queued_.clear();
    }
    const auto channels = static_cast<std::size_t>(queuedFormat_.channels);
    for (std::size_t i = 0; i < queued_.size(); ++i) {
        if (table_) {
            table_->setFile(queued_[i]->path);
        }
        addMetered(piece, *queued_[i], 0, queuedFormat_, results.subspan(i * channels, channels));
    }
    queued_.clear();
}

void BatchWorker::measureRun(Piece& piece, std::size_t first, std::size_t count) {
    Stack& stack = *piece.stack;
    const io::ImageInfo& info = stack.file->info();
    const std::size_t bytes = info.format.bytes();
    std::byte* memory = meter().memory();
    // Other decoders read back what they have written, which is slow in mapped GPU memory.
    if (info.extension == ".npy" || context_.info.onHost) {
        const CpuStage stage(timeline_, StageKind::Decode, count * bytes);
        stack.file->readFrames(first, count, memory);
    } else {
        for (std::size_t i = 0; i < count; ++i) {
            decode(*stack.file, first + i);
            std::memcpy(memory + i * bytes, frame_.view().data, bytes);
        }
    }
    const auto results = meter().measure(info.format, count, context_.work.columns().detail());
    const auto channels = static_cast<std::size_t>(info.format.channels);
    if (table_) {
        table_->setFile(stack.input.path);
    }
    for (std::size_t i = 0; i < count; ++i) {
        addMetered(piece, stack.input, stack.file->originOf(first + i).frame, info.format,
                   results.subspan(i * channels, channels));
    }
}

void BatchWorker::addMetered(Piece& piece, const Input& input, std::size_t frame,
                             const ImageFormat& format,
                             std::span<const ChannelStatistics> channels) {
    if (table_) {
        table_->add(frame, {}, channels);
    } else if (job_.table->shape == TableShape::Summary) {
        piece.summary.add(format, channels);
    }
    if (context_.keepMarks) {
        piece.marks.push_back(frameMark(input.path, frame, channels));
    }
    if (context_.keepResults) {
        FrameResult& result = piece.results.emplace_back();
        result.statistics.emplace_back(channels.begin(), channels.end());
        result.regionCount = 1;
        result.format = format;
        result.input = input.place.input;
        result.frame = frame;
        result.path = input.path;
        result.source = input.place;
        result.ofStack = piece.stack != nullptr;
    }
    ++piece.framesDone;
}

void BatchWorker::processFrame(Piece& piece, const Input& input, std::size_t frame,
                               io::ImageFile& file) {
    // The decoded frame, and with a recipe or an output its result and a scratch copy.
    const std::size_t bytes = file.info().format.bytes();
    const bool copies = job_.images || !job_.recipe.chain.empty() || job_.recipe.fill;
    const std::uint64_t cost = bytes * (copies ? 4 : 2);
    oversized_ = cost > schedule_.workerShare();
    if (bytes >= largeFrameBytes && !schedule_.lease(piece, cost)) {
        throw Stopped{};
    }

    const io::ImageInfo& info = file.info();
    const io::ImageFile::Origin origin = file.originOf(frame);
    const io::ImageInfo& whole = origin.file.info();
    // A mask needs only the size, which the header gives, unless it is of objects.
    const bool sizeIsEnough =
        job_.masks && info.uniform && !info.cutShort && !job_.regions->isPerFrame() &&
        !job_.regions->regionsFor({input.path, info.format.size(), origin.frame, whole.frames})
             ->objects;
    const Picture picture = sizeIsEnough ? unreadPicture(file, frame, input.path, frame_)
                                         : readPicture(file, frame, input.path, frame_, timeline_);
    // While there are frames for every worker, each keeps to its own core.
    const auto threads = static_cast<std::size_t>(context_.device.pool().threads());
    const ThreadPool::Alone alone(bytes < largeFrameBytes / 4 ||
                                  (!oversized_ && 2 * schedule_.unfinished() > threads));
    const std::string target = job_.images ? outputPath(job_, input) : std::string();
    FrameOutput output = context_.work.run(picture, target, scratch_);
    FrameResult result{{}, input.place.input, origin.frame};
    result.regions = output.regions;

    if (job_.images && piece.stack) {
        piece.images.push_back(Image::copyOf(output.pixels));
    } else if (job_.images) {
        const CpuStage stage(timeline_, StageKind::Encode, output.pixels.format.bytes());
        if (job_.images->folder) {
            makeFoldersFor(target);
        }
        io::writeImage(target, output.pixels, context_.work.metadataFor(input.path, info, target),
                       frameSourceOf(file, job_.read));
    }
    if (job_.table) {
        static_cast<measures::Findings&>(result) = std::move(output.findings);
        noticeUnknownPlace(input, result.place);
        noticeMixedUnits(input, result.place);
        addRows(piece, input, std::move(result), output.sums);
    }
    ++piece.framesDone;
}

void BatchWorker::decode(io::ImageFile& file, std::size_t frame) {
    const CpuStage stage(timeline_, StageKind::Decode, file.info().format.bytes());
    file.read(frame, frame_);
}

void BatchWorker::noticeUnknownPlace(const Input& input, const measures::Place& place) {
    const measures::Columns& columns = context_.work.columns();
    if (!columns.needs(measures::Need::Place) || job_.table->interval) {
        return;
    }
    if (!place.seconds && columns.find("time") != nullptr) {
        context_.notices.once(
            input.path,
            fmt::format(
                "it has no frame times, so the column time is empty; {}--interval gives them",
                job_.table->detail == Detail::SumOnly ? "measure " : ""));
    }
    if (!place.t && (columns.find("z") != nullptr || columns.find("t") != nullptr)) {
        context_.notices.once(input.path,
                              "its frames have no named axes, so the columns z and t are empty");
    }
}

void BatchWorker::noticeMixedUnits(const Input& input, const measures::Place& place) {
    const measures::Columns& columns = context_.work.columns();
    if (!columns.needs(measures::Need::Moments) || columns.find("unit") != nullptr) {
        return;
    }
    std::call_once(context_.unitSeen, [&] { context_.unit = place.pixel.unit; });
    if (place.pixel.unit != context_.unit) {
        context_.notices.once(input.path, "its lengths and areas are not in the unit of the other "
                                          "inputs; add the column unit, or give --pixel-size");
    }
}

void BatchWorker::addRows(Piece& piece, const Input& input, FrameResult result,
                          std::span<const ChannelSum> sums) {
    const std::vector<Region>* regions = result.regions ? &result.regions->regions : nullptr;
    if (table_) {
        table_->setFile(input.path);
        for (std::size_t i = 0; i < result.regionCount; ++i) {
            table_->add(result.frame, regions ? (*regions)[i].name : std::string_view(), result, i,
                        sums);
        }
    } else if (job_.table->shape == TableShape::Summary) {
        piece.summary.add(result, regions);
    }
    if (context_.keepMarks && result.regionCount > 0) {
        piece.marks.push_back(frameMark(input.path, result.frame, result.statistics.front()));
    }
    if (context_.keepResults) {
        result.path = input.path;
        result.source = input.place;
        result.ofStack = piece.stack != nullptr;
        piece.results.push_back(std::move(result));
    }
}

void BatchWorker::dropLargeBuffers(Piece& piece) {
    if (oversized_) {
        oversized_ = false;
        frame_ = {};
        scratch_ = {};
    }
    if (piece.leased > 0 && piece.images.empty()) {
        schedule_.release(piece);
    }
}

} // namespace txs::engine
