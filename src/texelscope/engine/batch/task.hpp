#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "engine/batch/batch.hpp"
#include "engine/batch/schedule.hpp"
#include "io/image/image_writer.hpp"

namespace txs::engine {

/// What a batch does with its frames. Every task gets the one schedule: the job's inputs in order,
/// from its start and for its shard, on all of the device's threads, in bounded memory.
///
/// Workers `open` the inputs, and each works on frames through its own Hand. The thread that calls
/// `run` is the sink: it writes the images of stacks, gives the rows, and calls `take`, in order.
class BatchTask {
public:
    /// It keeps one thread's buffers from one frame to the next.
    class Hand {
    public:
        virtual ~Hand() = default;
        /// An exception fails the input. While `alone`, other threads have frames of their own, or
        /// this one is too small to share.
        virtual void work(Piece& piece, Source& source, std::size_t frame, bool alone) = 0;
        /// Does up to `most` frames in a cheaper way, and returns how many. It is tried first.
        virtual std::size_t workInBulk(Piece& /*piece*/, Source& /*source*/, std::size_t /*first*/,
                                       std::size_t /*most*/) {
            return 0;
        }
        /// Ends any work that has been put off.
        virtual void flush(Piece& /*piece*/) {}
    };

    virtual ~BatchTask() = default;
    BatchTask(const BatchTask&) = delete;
    BatchTask& operator=(const BatchTask&) = delete;

    /// Only once. Throws Error, before any work, if an image would overwrite an input or another
    /// output.
    BatchProgress run();

protected:
    struct Needs {
        /// The memory that work on a frame takes, as a multiple of the frame's.
        std::size_t copies = 2;
        /// What comes of a stack depends on all its frames, so no run can start inside one.
        bool wholeStacks = false;
    };
    BatchTask(const Job& job, device::Device& device, const BatchObserver& observer, Needs needs);

    // On the workers' threads.
    /// The input or, if the job has one, its projection. An exception fails the input.
    virtual Source open(Input& input);
    virtual std::unique_ptr<Hand> makeHand() = 0;
    /// Whether the source's nodata value cannot mark the missing samples of this frame of its
    /// image.
    [[nodiscard]] virtual bool clashes(const Source& /*source*/, ImageView /*pixels*/,
                                       const MissingSamples& /*missing*/) const {
        return false;
    }
    /// For `writeImage`, on any thread.
    virtual std::unique_ptr<io::ImageWriter> createImage(const Source& source,
                                                         const std::string& path,
                                                         const ImageFormat& format, bool clash);
    /// The source's file among the job's images, for a hand that writes all of it.
    std::unique_ptr<io::ImageWriter> startImage(const Source& source, const ImageFormat& format,
                                                bool clash = false);
    /// Adds a frame to the source's file among the job's images.
    void writeImage(Piece& piece, const Source& source, ImageView pixels,
                    const MissingSamples& missing = {});
    /// Once the batch has been cancelled or has failed, what a hand makes is not used.
    [[nodiscard]] bool stopped() const { return schedule_.stopped(); }

    // On the thread that runs it.
    /// Gives a table's header, unless the job starts part of the way through.
    void giveHeader(std::string_view header) const;
    /// It may add failures. One in a stack's piece ends that stack.
    virtual void take(Piece& /*piece*/) {}
    /// After the last piece, unless the batch was cancelled.
    virtual void finish(BatchProgress& /*progress*/) {}

    const Job& job_;
    device::Device& device_;
    const BatchObserver& observer_;
    Timeline* timeline_;
    /// The job's, completed for a batch.
    io::ReadOptions read_;
    /// A hand sets it, and the sink passes it on while it waits.
    std::atomic<double> writtenShare_{0};

private:
    class Worker;
    class Crew;

    void publish(Piece& piece);
    void writeFrames(Piece& piece);
    void advance(const Piece& piece);

    Needs needs_;
    std::size_t workers_;
    Schedule schedule_;
    BatchProgress progress_;
    /// Of the stack that is being published.
    std::unique_ptr<io::ImageWriter> writer_;
    bool firstFrameClashed_ = false;
};

} // namespace txs::engine
