#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "core/thread_pool.hpp"

namespace txs::engine {

enum class ProjectionKind : std::uint8_t { Mean, Maximum, Minimum, Deviation };
enum class StackAxis : std::uint8_t { Z, T };

struct ProjectionSpec {
    ProjectionKind kind = ProjectionKind::Mean;
    /// With none, through all frames.
    std::optional<StackAxis> along{};
    /// A deviation divides by the number of frames less this.
    int ddof = 0;
    /// All frames of all inputs make one picture, which the first input names.
    bool ofAllInputs = false;
    bool operator==(const ProjectionSpec&) const = default;
};

/// One figure for each sample, over any number of frames. NaN samples are left out. Its memory
/// follows the size of a frame, and no result depends on the threads.
class Projection {
public:
    explicit Projection(ProjectionKind kind, int ddof = 0) : kind_(kind), ddof_(ddof) {}

    /// Throws Error if such a frame could not join those so far. The first settles the format.
    void accept(const ImageFormat& format);
    /// From now on, frames come as f32, which is how integer ones mark their missing samples.
    void widen();
    [[nodiscard]] bool widened() const { return held_.type != format_.type; }

    /// Frames of the accepted format.
    void add(std::span<const ImageView> frames, ThreadPool& pool);
    /// Accepts and adds it, on this thread.
    void add(ImageView frame);
    [[nodiscard]] std::uint64_t frames() const { return frames_; }

    /// A mean or a deviation is f32, in the frames' own units. The others keep the sample type.
    [[nodiscard]] ImageFormat resultFormat() const;
    /// There is at least one frame.
    [[nodiscard]] Image result() const;

private:
    [[nodiscard]] bool extreme() const {
        return kind_ == ProjectionKind::Maximum || kind_ == ProjectionKind::Minimum;
    }
    [[nodiscard]] std::size_t samples() const {
        return format_.bytes() / bytesPerSample(format_.type);
    }
    void allocate();
    template <typename Sample> void addRun(const Sample* run, std::size_t at, std::size_t length);
    /// The sum of an integer sample's squared distances from its mean.
    [[nodiscard]] double integerDeviations(std::size_t at) const;

    ProjectionKind kind_;
    int ddof_;
    ImageFormat format_;
    /// That of the frames as they come.
    ImageFormat held_;
    std::uint64_t frames_ = 0;
    Image extremes_;
    /// Of integers, exactly.
    std::vector<std::uint64_t> sums_;
    std::vector<std::uint64_t> squares_;
    /// Of floats.
    std::vector<std::uint32_t> counts_;
    std::vector<double> floatSums_;
    std::vector<double> deviations_;
};

} // namespace txs::engine
