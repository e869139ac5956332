#include "engine/batch/worker.hpp"

#include <algorithm>
#include <system_error>

#include "io/file_ledger.hpp"

namespace txs::engine {
namespace {

/// Long enough that handing a piece over costs nothing, short enough that cancelling is prompt.
constexpr double pieceSeconds = 0.008;
/// Of the rows and pixels that wait for the sink.
constexpr double pieceBytes = 1 << 20;
constexpr std::size_t mostInPiece = 4096;
/// Smaller frames are not worth a place in the memory budget.
constexpr std::size_t largeFrameBytes = std::size_t{1} << 20;

/// 1 for a piece of the right size.
double loadOf(const Piece& piece, double start) {
    return std::max({(nowSeconds() - start) / pieceSeconds,
                     static_cast<double>(piece.rows.size() + piece.pixelBytes) / pieceBytes, 1e-6});
}

void tune(std::atomic<std::size_t>& grain, std::size_t items, double load) {
    // The last piece of an archive may be empty, and a grain of 0 would take nothing for ever.
    const auto most = static_cast<double>(std::clamp<std::size_t>(4 * items, 1, mostInPiece));
    grain = static_cast<std::size_t>(std::clamp(static_cast<double>(items) / load, 1.0, most));
}

} // namespace

/// One thread's part in a batch: it takes whole pieces through a hand.
class BatchTask::Worker {
public:
    /// It ends the piece, so it is not of the kind that fails one input.
    struct Stopped {};

    explicit Worker(BatchTask& task)
        : task_(task), schedule_(task.schedule_), hand_(task.makeHand()) {}

    void process(Piece& piece) {
        const double start = nowSeconds();
        std::size_t at = piece.first;
        while (at < piece.last) {
            at += piece.stack ? processFrames(piece, at) : processInput(piece, at);
            dropLargeBuffers(piece);
            if (at < piece.last && loadOf(piece, start) > 4) {
                schedule_.cut(piece, at);
            }
        }
        if (!piece.stack) {
            tune(schedule_.fileGrain(), at - piece.first, loadOf(piece, start));
        } else if (piece.stack->framesAtOnce == 0) {
            tune(piece.stack->grain, at - piece.first, loadOf(piece, start));
        }
        hand_->flush(piece);
    }

private:
    // These two return how many inputs or frames they dealt with.
    std::size_t processInput(Piece& piece, std::size_t index) {
        Input& input = (*piece.inputs)[index];
        try {
            Source source = task_.open(input);
            if (source.file->info().frames == 0) {
                return 1;
            }
            // A slice of one frame is still of a stack.
            if (source.file->originOf(0).file.info().frames > 1) {
                share(piece, index, std::move(source));
            } else {
                work(piece, source, 0, 1);
            }
        } catch (const std::exception&) {
            piece.fail(input);
            // A resumed run then sees if a file that could not be opened has been put right.
            io::noteOpened(input.path, io::fileStatus(input.path));
        }
        return 1;
    }

    std::size_t processFrames(Piece& piece, std::size_t first) {
        const std::size_t rest = piece.last - first;
        try {
            return piece.stack->abandoned ? rest : work(piece, *piece.stack, first, rest);
        } catch (const std::exception&) {
            piece.fail(piece.stack->input);
            return rest;
        }
    }

    void share(Piece& piece, std::size_t index, Source source) {
        const Position& start = task_.job_.start;
        const Position& place = source.input.place;
        const std::size_t first =
            place.input == start.input && place.member == start.member ? start.frame : 0;
        for (io::ImageFile* file : {source.file.get(), source.partner.get()}) {
            if (file != nullptr) {
                file->expect([first, back = source.looksBack](std::size_t frame) {
                    return (frame >= first ? 1 : 0) + (back && frame + 1 >= first ? 1 : 0);
                });
            }
        }
        schedule_.cut(piece, index, std::make_shared<Stack>(std::move(source)), first);
    }

    std::size_t work(Piece& piece, Source& source, std::size_t first, std::size_t most) {
        if (const std::size_t done = hand_->workInBulk(piece, source, first, most)) {
            piece.framesDone += done;
            return done;
        }
        const std::size_t bytes = source.file->info().format.bytes();
        const std::uint64_t cost = bytes * task_.needs_.copies;
        oversized_ = cost > schedule_.workerShare();
        if (bytes >= largeFrameBytes && !schedule_.lease(piece, cost)) {
            throw Stopped{};
        }
        // While there are frames for every worker, each keeps to its own core.
        const auto threads = static_cast<std::size_t>(task_.device_.pool().threads());
        hand_->work(piece, source, first,
                    bytes < largeFrameBytes / 4 ||
                        (!oversized_ && 2 * schedule_.unfinished() > threads));
        ++piece.framesDone;
        return 1;
    }

    void dropLargeBuffers(Piece& piece) {
        if (std::exchange(oversized_, false)) {
            hand_->flush(piece);
            hand_ = task_.makeHand();
        }
        if (piece.leased > 0 && piece.pixelBytes == 0) {
            schedule_.release(piece);
        }
    }

    BatchTask& task_;
    Schedule& schedule_;
    std::unique_ptr<Hand> hand_;
    /// The frame in hand is too large for every worker to keep one.
    bool oversized_ = false;
};

BatchTask::Crew::~Crew() {
    task_.schedule_.stop();
    for (std::thread& thread : threads_) {
        thread.join();
    }
}

void BatchTask::Crew::tend() {
    if (task_.schedule_.stopped()) {
        const std::lock_guard lock(mutex_);
        std::rethrow_exception(failure_);
    }
    try {
        while (threads_.size() < size_ && threads_.size() < task_.schedule_.unfinished()) {
            threads_.emplace_back([this] { work(); });
        }
    } catch (const std::system_error&) {
        if (threads_.empty()) {
            throw;
        }
        size_ = threads_.size();
    }
}

void BatchTask::Crew::work() {
    try {
        Worker worker(task_);
        while (Piece* piece = task_.schedule_.take()) {
            worker.process(*piece);
            task_.schedule_.finish(*piece);
        }
    } catch (const Worker::Stopped&) {
        return;
    } catch (...) {
        const std::lock_guard lock(mutex_);
        failure_ = std::current_exception();
        task_.schedule_.stop();
    }
}

} // namespace txs::engine
