#pragma once

#include "cuda/kernels/jobs.hpp"

// What the host tells the kernels of filters, as in jobs.hpp.

namespace txs::cuda {

/// Divides numbers under 2^31 by a multiplication.
struct Divisor {
    unsigned value, multiplier, shift;

    static constexpr Divisor of(unsigned value) {
        unsigned shift = 31;
        while (std::uint64_t{1} << (shift - 31) < value) {
            ++shift;
        }
        return {value, static_cast<unsigned>(((std::uint64_t{1} << shift) + value - 1) / value),
                shift};
    }
    [[nodiscard]] constexpr unsigned into(unsigned number) const {
        return static_cast<unsigned>(std::uint64_t{number} * multiplier >> shift);
    }
};

/// Up to four channels of part of some frames.
struct Surface {
    /// Where pixel (0, 0) would be. Only those from (left, top) to (lastX, lastY) are touched.
    Byte* origin;
    std::int64_t rowStride, frameStride, channelStride;
    int pixelBytes;
    int left, top, lastX, lastY;
    unsigned channels, sampleShift;
    /// The first and the third channel change places.
    unsigned blueFirst;
    /// Its first channel is read in every component.
    unsigned spread;
    /// A pixel is four aligned floats.
    unsigned wide;
    /// Four pixels from a multiple of four are aligned vectors, in one run or one for each plane.
    unsigned quads;
};

/// One step of a pass, as shaders/filter/common.glsl shows it.
struct StepJob {
    /// Its place among TXS_JOINING_POINTS and then TXS_TABLE_POINTS.
    unsigned point;
    unsigned firstParameter, lastParameter;
    unsigned firstFurther, furtherInputs;
    int constants[4];
    int channels, colorChannels, outputChannels;
    float fullScale, outputScale;
    /// What its result is clamped to. 0 for floats, which are not rounded either.
    float white;
    /// The components that alpha comes from and goes to, or 0.
    int alphaFrom, alphaTo;
    float alphaGain;
};

/// The calls that a launch makes, in each frame. A block makes a tile of them.
struct CallGrid {
    Box calls;
    /// A row of the block has 2^laneShift threads.
    unsigned laneShift;
    Divisor across, tiles;
};

/// A thread of the kernel of Points takes four pixels of a row, in this many rows of a grey frame.
inline constexpr int greyQuads = 4;
/// A thread of a Count takes this many rows.
inline constexpr int countedRows = 64;

struct FilterJob {
    static constexpr unsigned mostSteps = 12;

    CallGrid grid;
    /// The step's input, the pass before, and those that `earlier` reads.
    Surface reads[6];
    Surface further[4];
    Surface target;
    int inputWidth, inputHeight, sourceWidth, sourceHeight, resultWidth, resultHeight;
    int runWidth, runHeight;
    int reach, firstChannel;
    /// Each frame has its own, this many apart. 0 if they share them.
    unsigned parameterStride;
    const float* parameters;
    /// Each frame has its own.
    Word* table;
    unsigned tableWords;
    /// The pass's own, and then those that have joined it. With none, Points copy.
    unsigned stepCount;
    StepJob steps[mostSteps];
};

} // namespace txs::cuda
