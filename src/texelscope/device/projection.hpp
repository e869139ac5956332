#pragma once

#include <cstdint>
#include <span>

#include "core/image.hpp"
#include "core/missing.hpp"

namespace txs::device {

/// The narrower of f32 and f64 that holds the type's values, or else comes nearest.
constexpr SampleType floatsFor(SampleType type) {
    return bytesPerSample(type) < 4 || type == SampleType::F32 ? SampleType::F32 : SampleType::F64;
}

enum class ProjectionKind : std::uint8_t { Mean, Maximum, Minimum, Deviation, Sum };

struct ProjectionQuery {
    ProjectionKind kind = ProjectionKind::Mean;
    /// A deviation divides by the number of samples less this.
    int ddof = 0;
    /// Of every frame.
    ImageFormat format{};
    /// Some integer samples may be missing, so the result needs NaN.
    bool gaps = false;

    /// An extreme keeps the sample type. All else is of floats, in the frames' own units. A sum
    /// of integers is f64, since f32 would round it from 2^24 on.
    [[nodiscard]] ImageFormat resultFormat() const {
        if (kind == ProjectionKind::Sum && !isFloating(format.type)) {
            return format.retyped(SampleType::F64);
        }
        const bool extreme = kind == ProjectionKind::Maximum || kind == ProjectionKind::Minimum;
        return extreme && (!gaps || isFloating(format.type))
                   ? format
                   : format.retyped(floatsFor(format.type));
    }
};

/// One figure for each sample, over any number of frames. NaN and missing samples are left out.
/// Its memory follows the size of a frame, and no result depends on the threads, or on how the
/// frames are grouped. One thread uses it, while its device lives.
class Projection {
public:
    /// A frame in ordinary memory.
    struct Layer {
        ImageView pixels;
        /// Null unless its file marks missing samples. If it does, the result has `gaps`.
        const MissingSamples* missing = nullptr;
    };

    virtual ~Projection() = default;
    /// Several at once cost less.
    virtual void add(std::span<const Layer> layers) = 0;
    /// There is at least one frame.
    [[nodiscard]] virtual Image result() const = 0;
};

} // namespace txs::device
