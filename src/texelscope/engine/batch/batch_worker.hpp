#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/batch/schedule.hpp"
#include "engine/picture/frame_work.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

/// What the workers of one batch share.
struct BatchContext {
    const Job& job;
    device::Device& device;
    Schedule& schedule;
    bool keepResults = false;
    bool keepMarks = false;
    device::Info info = device.info();
    FrameWork work{job, device};
    Notices& notices = work.notices();
    io::ReadOptions read = job.read;
    std::once_flag unitSeen{};
    /// Of the first frame that was measured.
    std::string unit{};
};

/// One thread's part in a batch: it decodes, computes, formats and encodes whole pieces, and keeps
/// its buffers from one to the next.
class BatchWorker {
public:
    explicit BatchWorker(BatchContext& context);

    /// False if the batch was stopped, which leaves the piece unfinished.
    bool process(Piece& piece);

private:
    /// It ends the piece, so it is not of the kind that fails one input.
    struct Stopped {};

    void processFile(Piece& piece, std::size_t index);
    /// Returns how many frames it dealt with.
    std::size_t processFrames(Piece& piece, std::size_t first);
    std::shared_ptr<Stack> makeStack(const Input& input, std::unique_ptr<io::ImageFile> file) const;

    /// How many such frames go through the meter at once. 0 if this job cannot use it.
    [[nodiscard]] std::size_t meterCapacity(const ImageFormat& format) const;
    [[nodiscard]] std::size_t meterCapacity(const io::ImageInfo& info) const {
        return info.marksMissing ? 0 : meterCapacity(info.format);
    }
    device::Batch& meter();
    void queueFile(Piece& piece, const Input& input, io::ImageFile& file);
    void measureQueue(Piece& piece);
    void measureRun(Piece& piece, std::size_t first, std::size_t count);
    void addMetered(Piece& piece, const Input& input, std::size_t frame, const ImageFormat& format,
                    std::span<const ChannelStatistics> channels);

    void processFrame(Piece& piece, const Input& input, std::size_t frame, io::ImageFile& file);
    void decode(io::ImageFile& file, std::size_t frame);
    void noticeUnknownPlace(const Input& input, const measures::Place& place);
    void noticeMixedUnits(const Input& input, const measures::Place& place);
    void addRows(Piece& piece, const Input& input, FrameResult result,
                 std::span<const ChannelSum> sums);
    void dropLargeBuffers(Piece& piece);

    BatchContext& context_;
    const Job& job_;
    Schedule& schedule_;
    Timeline* timeline_;
    std::optional<ResultTable> table_;
    Image frame_;
    FrameWork::Scratch scratch_;
    /// The frame in hand is too large for every worker to keep one.
    bool oversized_ = false;

    std::unique_ptr<device::Batch> meter_;
    /// The single-frame inputs that wait in the meter.
    std::vector<const Input*> queued_;
    ImageFormat queuedFormat_;
    /// Frames before this are read one at a time, to find the one that spoiled a run.
    std::size_t singlyUntil_ = 0;
};

} // namespace txs::engine
