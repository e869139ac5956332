#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "engine/job/job.hpp"
#include "engine/picture/feedback.hpp"
#include "engine/picture/stages.hpp"
#include "filters/unwritten.hpp"
#include "io/image/image_writer.hpp"

namespace txs::engine {

/// What a job wants of one frame.
struct FrameOutput {
    /// Null for the whole frame.
    std::shared_ptr<const io::RegionSet> regions{};
    /// For a table.
    measures::Findings findings{};
    /// For a table of sums by another method than Reduce, with their bounds.
    std::vector<ChannelSum> sums{};
    /// For images. They are valid while this is, and until the scratch image is used again.
    ImageView pixels{};
    device::Frame result{};
    MissingSamples missing{};
};

/// Does a job's work on its frames. Threads share it, and with it the masks of their regions.
class FrameWork {
public:
    struct KeptMasks {
        /// Holding the set keeps its address from being reused.
        std::shared_ptr<const io::RegionSet> regions;
        Ground ground;
        PlacedRegions placed;
    };

    /// What one thread keeps from one frame to the next.
    struct Scratch {
        std::shared_ptr<const KeptMasks> masks{};
        Image pixels{};
    };

    /// Reads any images that the chain names and lacks. Throws FileError.
    FrameWork(const Job& job, device::Device& device);

    /// What is found for the table.
    [[nodiscard]] const measures::Columns& columns() const { return columns_; }

    [[nodiscard]] Notices& notices() { return notices_; }

    /// The job's, with its images read.
    [[nodiscard]] const Recipe& recipe() const { return recipe_; }
    /// The job's own or, with a notice, the host for samples that a GPU lacks.
    device::Device& deviceFor(const Picture& frame);

    /// `image` names the file that the pixels are for, in a job that has images.
    FrameOutput run(const Picture& frame, const std::string& image, Scratch& scratch);
    /// Whether that file would take some of these results for missing, by its nodata value. A fill
    /// with that value means them to be.
    [[nodiscard]] bool clashes(ImageView result, const MissingSamples& missing,
                               const io::ImageInfo& info, const std::string& image) const;
    /// That file. After a `clash`, mask pages mark its missing pixels, and no value does.
    std::unique_ptr<io::ImageWriter>
    createImage(const std::string& input, const io::ImageInfo& info, const std::string& image,
                const ImageFormat& format, io::FrameSource from, bool clash);

private:
    [[nodiscard]] bool lacksSamples(const Picture& frame) const;
    void updateMasks(const std::shared_ptr<const io::RegionSet>& regions, const Ground& ground,
                     std::shared_ptr<const KeptMasks>& own);

    const Job& job_;
    Recipe recipe_;
    device::Device& device_;
    measures::Columns columns_;
    Notices notices_;
    std::mutex mutex_;
    std::weak_ptr<const KeptMasks> latest_;
    /// A batch that needs it has one worker.
    Feedback feedback_;
    filters::UnwrittenWatch unwritten_;
};

} // namespace txs::engine
