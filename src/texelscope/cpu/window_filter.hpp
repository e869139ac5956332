#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cpu/step.hpp"

namespace txs::cpu {

/// One row's worth of a strip of columns.
struct Strip {
    /// A multiple of 64, so that a kernel needs no tail.
    std::size_t samples = 0;
    std::size_t channels = 0;
    std::size_t radius = 0;
    std::span<const float> parameters{};
    /// Room for the floats of a padded row, and 64 more.
    void* scratch = nullptr;
    /// The same columns a few rows on. The hardware does not foresee a walk down a strip, so the
    /// kernels prefetch these as they go.
    const void* laterInput = nullptr;
    const void* laterOutput = nullptr;
};

/// A filter over a square window, in two halves: along each row once, and then across the rows.
/// Between them each row is kept as some planes of `Strip::samples` values, one after another.
struct WindowKernel {
    int radius = 1;
    /// Over all of the planes.
    std::size_t keptBytesPerSample = 0;
    /// `padded` starts `radius` pixels left of the strip. 64 samples past its end may be read.
    void (*alongRow)(const Strip& strip, const void* padded, void* kept) = nullptr;
    /// `kept` holds the 2 * radius + 1 rows around the output, and `original` the input under it.
    void (*acrossRows)(const Strip& strip, const void* const* kept, const void* original,
                       void* output) = nullptr;
    std::vector<float> parameters{};
    bool keepsAlpha = true;
};

/// The CPU side of such a filter. It reflects the borders.
AreaKernel windowFilter(WindowKernel kernel);

} // namespace txs::cpu
