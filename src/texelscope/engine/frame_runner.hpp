#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/job.hpp"
#include "engine/processor.hpp"

namespace txs::engine {

/// What a job wants of one frame.
struct FrameOutput {
    /// For a table: one for each region, or one for the whole frame.
    std::vector<Statistics> statistics{};
    /// For a table of sums, with their bounds.
    std::vector<ChannelSum> sums{};
    /// For images. Valid until the runner's next frame.
    ImageView pixels{};
};

/// Does a job's work on one frame after another, and keeps the masks while it can.
class FrameRunner {
public:
    FrameRunner(const Job& job, std::unique_ptr<Processor> processor)
        : job_(job), processor_(std::move(processor)) {}

    FrameOutput run(ImageView frame, const std::shared_ptr<const io::RegionSet>& regions);

private:
    const Job& job_;
    std::unique_ptr<Processor> processor_;
    /// What the processor's masks show. Holding the set keeps its address from being reused.
    std::shared_ptr<const io::RegionSet> masked_;
    std::optional<Size> maskedSize_;
};

} // namespace txs::engine
