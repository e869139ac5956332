#include "engine/batch/batch.hpp"

#include <algorithm>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>

#include "core/error.hpp"
#include "engine/batch/batch_worker.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/inputs/posix_files.hpp"
#include "engine/inputs/shared_sets.hpp"
#include "engine/picture/saved_frame.hpp"
#include "engine/tables/table_outlet.hpp"
#include "io/image/image_writer.hpp"

namespace txs::engine {
namespace {

/// The worker threads. They start as work turns up, so one small file starts one.
class Crew {
public:
    Crew(BatchContext& context, int size)
        : context_(context), size_(static_cast<std::size_t>(size)) {}
    ~Crew() {
        context_.schedule.stop();
        for (std::thread& thread : threads_) {
            thread.join();
        }
    }
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    /// Starts the threads that the known work can use, and rethrows what ended any of them.
    void tend() {
        if (context_.schedule.stopped()) {
            const std::lock_guard lock(mutex_);
            std::rethrow_exception(failure_);
        }
        try {
            while (threads_.size() < size_ && threads_.size() < context_.schedule.unfinished()) {
                threads_.emplace_back([this] { work(); });
            }
        } catch (const std::system_error&) {
            if (threads_.empty()) {
                throw;
            }
            size_ = threads_.size();
        }
    }

private:
    void work() {
        try {
            BatchWorker worker(context_);
            while (Piece* piece = context_.schedule.take()) {
                if (worker.process(*piece)) {
                    context_.schedule.finish(*piece);
                }
            }
        } catch (...) {
            const std::lock_guard lock(mutex_);
            failure_ = std::current_exception();
            context_.schedule.stop();
        }
    }

    BatchContext& context_;
    std::size_t size_;
    std::vector<std::thread> threads_;
    std::mutex mutex_;
    std::exception_ptr failure_;
};

/// Takes finished pieces in order: tells the observer, and writes the frames of stacks.
class Publisher {
public:
    Publisher(const Job& job, const BatchObserver& observer, Timeline* timeline, FrameWork& work)
        : job_(job), observer_(observer), timeline_(timeline),
          work_(work), progress_{.next = job.start}, table_(job, observer) {}

    void publish(Piece& piece) {
        if (piece.stack && piece.stack->abandoned) {
            return;
        }
        if (piece.stack && job_.images) {
            writeFrames(piece);
        }
        table_.add(piece);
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

    BatchProgress finish(bool cancelled) {
        if (!cancelled) {
            table_.finish();
        }
        progress_.cancelled = cancelled;
        progress_.inputsFailed += table_.inputsFailed();
        return progress_;
    }

private:
    /// A stack's file is written whole or not at all.
    void writeFrames(Piece& piece) {
        const Stack& stack = *piece.stack;
        const std::size_t frames = stack.file->info().frames;
        try {
            for (const Image& image : piece.images) {
                const CpuStage stage(timeline_, StageKind::Encode, image.format().bytes());
                if (!writer_) {
                    const std::string path = outputPath(job_, stack.input);
                    if (job_.images->folder) {
                        makeFoldersFor(path);
                    }
                    writer_ = io::createImage(
                        path, image.format(), frames,
                        work_.metadataFor(stack.input.path, stack.file->info(), path),
                        frameSourceOf(*stack.file, job_.read));
                }
                writer_->append(image.view());
            }
            if (piece.last == frames && piece.failures.empty()) {
                writer_->finish();
            }
        } catch (const std::exception&) {
            piece.failures = {describeFailure(stack.input.path)};
            piece.rows.clear();
            piece.results.clear();
        }
        if (piece.last == frames || !piece.failures.empty()) {
            writer_.reset();
        }
    }

    void pass(const Input& last, std::size_t count) {
        progress_.next = last.after;
        progress_.archiveShare = last.share;
        progress_.inputsDone += count;
    }

    void advance(const Piece& piece) {
        progress_.framesDone += piece.framesDone;
        progress_.inputsFailed += piece.failures.size();
        progress_.stackFrames = 0;
        if (!piece.stack) {
            // An empty piece precedes a stack, which a resumed job may be part of the way through.
            if (piece.last > piece.first) {
                pass((*piece.inputs)[piece.last - 1], piece.last - piece.first);
            }
            return;
        }
        Stack& stack = *piece.stack;
        stack.abandoned = !piece.failures.empty();
        if (stack.abandoned || piece.last == stack.file->info().frames) {
            pass(stack.input, 1);
        } else {
            progress_.next = stack.input.place;
            progress_.next.frame = piece.last;
            progress_.stackFrames = stack.file->info().frames;
        }
    }

    const Job& job_;
    const BatchObserver& observer_;
    Timeline* timeline_;
    FrameWork& work_;
    BatchProgress progress_;
    TableOutlet table_;
    std::unique_ptr<io::ImageWriter> writer_;
};

} // namespace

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

BatchProgress runBatch(const Job& job, device::Device& device, const BatchObserver& observer) {
    if (job.images && !job.images->checked) {
        checkOutputs(job);
    }

    // A worker that waits for the GPU uses no core, so one more keeps them all busy.
    const int workers = device.pool().threads() + (device.info().onHost ? 0 : 1);
    Schedule schedule(job, workers);
    BatchContext context{job, device, schedule,
                         observer.frame || (job.table && job.table->ordered()),
                         static_cast<bool>(observer.marks)};
    context.read.threads = device.pool().threads();
    if (!context.read.isInput) {
        context.read.isInput = isAmong(job.inputs);
    }
    Publisher publisher(job, observer, device.options().timeline, context.work);
    Crew crew(context, workers);
    while (!schedule.empty() && !(observer.cancelled && observer.cancelled())) {
        crew.tend();
        if (Piece* piece = schedule.front()) {
            publisher.publish(*piece);
            schedule.popFront();
        }
    }
    const BatchProgress progress = publisher.finish(!schedule.empty());
    device.finish();
    return progress;
}

} // namespace txs::engine
