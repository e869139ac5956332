#include "engine/batch/task.hpp"

#include <new>

#include "core/error.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/batch/worker.hpp"
#include "engine/inputs/posix_files.hpp"
#include "engine/inputs/shared_sets.hpp"
#include "engine/projection/projected_stack.hpp"
#include "filters/user_shader.hpp"
#include "io/write_error.hpp"

namespace txs::engine {

std::string describeFailure() {
    try {
        throw;
    } catch (const std::bad_alloc&) {
        return "out of memory; free some, or lower --threads";
    } catch (const DeviceError& error) {
        return std::string(error.what()) + ", or use --device cpu";
    } catch (const std::exception& error) {
        return error.what();
    }
}

std::string describeFailure(const std::string& path) {
    const std::string message = describeFailure();
    return message.starts_with(path + ": ") ? message : path + ": " + message;
}

void Piece::fail(const Input& input) {
    try {
        throw;
    } catch (const ShaderError&) {
        throw;
    } catch (const DeviceLost&) {
        throw;
    } catch (const std::exception& error) {
        failures.push_back(describeFailure(input.path));
        unwritten = unwritten || dynamic_cast<const io::WriteError*>(&error) != nullptr;
    }
}

BatchTask::BatchTask(const Job& job, device::Device& device, const BatchObserver& observer,
                     Needs needs)
    : job_(job), device_(device), observer_(observer), timeline_(device.options().timeline),
      read_(job.read), needs_(needs),
      // A worker that waits for the GPU uses no core, so one more keeps them all busy.
      // A shader's buffers go through the frames in order.
      workers_(filters::remembersFrames(job.recipe.chain)
                   ? 1
                   : static_cast<std::size_t>(device.pool().threads()) +
                         (device.info().onHost ? 0 : 1)),
      schedule_(job, workers_), progress_{.next = job.start} {
    if (job.images && !job.images->checked) {
        checkOutputs(job);
    }
    read_.threads = device.pool().threads();
    if (!read_.isInput) {
        read_.isInput = isAmong(job.inputs);
    }
}

BatchProgress BatchTask::run() {
    Crew crew(*this);
    while (!schedule_.empty() && !(observer_.cancelled && observer_.cancelled())) {
        crew.tend();
        if (Piece* piece = schedule_.front()) {
            if (!piece->stack || !piece->stack->abandoned) {
                publish(*piece);
            }
            schedule_.popFront();
        } else if (observer_.progress && !job_.inputs->several() &&
                   writtenShare_ > progress_.writtenShare) {
            progress_.writtenShare = writtenShare_;
            observer_.progress(progress_);
        }
    }
    progress_.cancelled = !schedule_.empty();
    if (!progress_.cancelled) {
        finish(progress_);
    }
    device_.finish();
    return progress_;
}

Source BatchTask::open(Input& input) {
    Source source{input};
    {
        const CpuStage stage(timeline_, StageKind::Decode, 0, "(open)");
        source.file = input.open(read_);
    }
    if (job_.projection && source.file->info().frames > 0) {
        // It is part of reading, which is the host's work whichever device does the rest.
        source.file = projectedStack(std::move(source.file), *job_.projection, device_.host(),
                                     input.path, read_.warn);
    }
    return source;
}

void BatchTask::giveHeader(std::string_view header) const {
    if (observer_.table && job_.start == Position{}) {
        observer_.table(header);
    }
}

std::unique_ptr<io::ImageWriter> BatchTask::createImage(const Source& source,
                                                        const std::string& path,
                                                        const ImageFormat& format, bool /*clash*/) {
    Metadata metadata = source.file->info().metadata;
    metadata.nodata.reset();
    // The frames are new, and not those that these describe.
    metadata.calibration.reset();
    metadata.inverted = false;
    return io::createImage(path, format, source.file->info().frames, metadata,
                           {.mostPixels = job_.read.maxPixels});
}

std::unique_ptr<io::ImageWriter> BatchTask::startImage(const Source& source,
                                                       const ImageFormat& format, bool clash) {
    const std::string path = outputPath(job_, source.input);
    if (job_.images->folder) {
        makeFoldersFor(path);
    }
    return createImage(source, path, format, clash);
}

void BatchTask::writeImage(Piece& piece, const Source& source, ImageView pixels,
                           const MissingSamples& missing) {
    if (piece.stack) {
        piece.images.emplace_back(Image::copyOf(pixels), missing);
        piece.pixelBytes += pixels.format.bytes();
        return;
    }
    const CpuStage stage(timeline_, StageKind::Encode, pixels.format.bytes());
    const std::unique_ptr<io::ImageWriter> writer =
        startImage(source, pixels.format, clashes(source, pixels, missing));
    writer->append(pixels, missing);
    writer->finish();
}

/// A stack's file is written whole or not at all.
void BatchTask::writeFrames(Piece& piece) {
    try {
        for (const auto& [image, missing] : piece.images) {
            const CpuStage stage(timeline_, StageKind::Encode, image.format().bytes());
            if (!writer_) {
                firstFrameClashed_ = clashes(*piece.stack, image.view(), missing);
                writer_ = startImage(*piece.stack, image.format(), firstFrameClashed_);
            } else if (!firstFrameClashed_ && clashes(*piece.stack, image.view(), missing)) {
                throw FileError(piece.stack->input.path,
                                "a result has its nodata value, and would be read as missing; end "
                                "the chain with -f convert:type=f32, or give --nodata none");
            }
            writer_->append(image.view(), missing);
        }
        // Frames that were worked through in tiles have been written already.
        if (piece.endsStack() && piece.failures.empty() && writer_) {
            writer_->finish();
        }
    } catch (const std::exception&) {
        piece.failures.clear();
        piece.fail(piece.stack->input);
        piece.rows.clear();
        piece.harvested.reset();
    }
    if (piece.endsStack() || !piece.failures.empty()) {
        writer_.reset();
    }
}

void BatchTask::publish(Piece& piece) {
    if (piece.stack && job_.images) {
        writeFrames(piece);
    }
    if (observer_.table && !piece.rows.empty()) {
        observer_.table(piece.rows);
    }
    take(piece);
    for (const std::string& message : piece.failures) {
        if (observer_.failed) {
            observer_.failed(message);
        }
    }
    advance(piece);
    if (observer_.progress) {
        observer_.progress(progress_);
    }
}

void BatchTask::advance(const Piece& piece) {
    const auto pass = [&](const Input& last, std::size_t count) {
        progress_.next = last.after;
        progress_.archiveShare = last.share;
        progress_.inputsDone += count;
    };
    progress_.framesDone += piece.framesDone;
    progress_.inputsFailed += piece.failures.size();
    progress_.imagesUnwritten = progress_.imagesUnwritten || piece.unwritten;
    progress_.stackFrames = 0;
    progress_.writtenShare = 0;
    if (!piece.stack) {
        // An empty piece precedes a stack, which a resumed job may be part of the way through.
        if (piece.last > piece.first) {
            pass((*piece.inputs)[piece.last - 1], piece.last - piece.first);
        }
    } else if (!piece.failures.empty() || piece.endsStack()) {
        piece.stack->abandoned = !piece.failures.empty();
        pass(piece.stack->input, 1);
    } else {
        progress_.next = piece.stack->input.place;
        progress_.next.frame = piece.last;
        progress_.stackFrames = piece.stack->file->info().frames;
    }
    // Half a stack's image file cannot be carried on.
    progress_.resumable = !progress_.imagesUnwritten &&
                          (progress_.next.frame == 0 || !(job_.images || needs_.wholeStacks));
}

} // namespace txs::engine
