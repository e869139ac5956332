#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/statistics.hpp"
#include "device/device.hpp"
#include "engine/job/job.hpp"
#include "engine/summary/summary.hpp"

namespace txs::engine {

/// What the columns of the job's table need, for each region or for the whole frame.
struct FrameResult : measures::Findings {
    std::size_t input = 0;
    std::size_t frame = 0;
    /// Null when the whole frame was measured.
    std::shared_ptr<const io::RegionSet> regions{};
    std::string path{};
    /// Tells the members of an archive apart.
    Position source{};
    bool ofStack = false;
};

struct BatchProgress {
    /// Every row before this has been handed over, and every image written.
    Position next{};
    /// The length of the stack that `next` is inside, or 0 between inputs.
    std::size_t stackFrames = 0;
    /// How far `next` is through its archive, from 0 to 1.
    double archiveShare = 0;
    /// How much of the image of a job's one input has been written in tiles, until that is done.
    double writtenShare = 0;
    /// Counted from the job's start. The inputs that are done include those that failed.
    std::size_t inputsDone = 0;
    std::size_t framesDone = 0;
    std::size_t inputsFailed = 0;
    /// An image has failed that a later run might write, as one does on a full disk.
    bool imagesUnwritten = false;
    /// A batch that started at `next` would leave nothing out.
    bool resumable = true;
    bool cancelled = false;
};

/// Each may be empty. All are called on the thread that runs the batch, in input order.
/// An exception from one ends the batch.
struct BatchObserver {
    /// Whole rows. The header comes first, unless the job starts part of the way through.
    std::function<void(std::string_view text)> table{};
    /// The same figures as numbers.
    std::function<void(const FrameResult&)> frame{};
    /// One line that names the file. A stack keeps the rows of the frames before the bad one.
    std::function<void(const std::string& message)> failed{};
    /// After each piece of work, up to thousands of times a second.
    std::function<void(const BatchProgress&)> progress{};
    /// Asked between pieces. Returning true ends the batch once the frames in hand are done.
    std::function<bool()> cancelled{};
    /// Of a table of that shape, after the last frame.
    std::function<void(const Summary&)> summary{};
    /// The `frameMark` of some of the frames that go into the summary.
    std::function<void(std::span<const std::uint64_t>)> marks{};
};

/// `runBatch`, or the like for another task.
using BatchCall = std::function<BatchProgress(const Job&, device::Device&, const BatchObserver&)>;

/// The exception being handled, as one line with what to do about it.
std::string describeFailure();
/// The same, starting with this path.
std::string describeFailure(const std::string& path);

/// Reads, computes and writes on all of the device's threads, in bounded memory. A bad input is
/// reported and passed over. Throws Error, before any work, if an image would overwrite an input
/// or another output.
///
///     Job job = projectJob(project, inputs);
///     runBatch(job, *openDevice({}, job).device, {.table = [&](std::string_view rows) { csv +=
///     rows; }});
BatchProgress runBatch(const Job& job, device::Device& device, const BatchObserver& observer);

} // namespace txs::engine
