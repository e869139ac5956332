#pragma once

#include <cstddef>

#include <texelscope/types.hpp>

namespace texelscope {

/// Frames of one size. A frame has at most 2^30 pixels.
struct ArrayShape {
    std::size_t frames = 1;
    int height = 0;
    int width = 0;
    /// Grey, grey and alpha, RGB or RGBA. More than four are always data.
    int channels = 1;
    SampleType type = SampleType::U8;
    /// As in a hyperstack: no channel is a colour or alpha.
    bool dataChannels = false;
};

/// Bytes from one sample to the next along each axis. Any may be negative, and 0 repeats a sample.
struct Strides {
    std::ptrdiff_t frame = 0;
    std::ptrdiff_t row = 0;
    std::ptrdiff_t pixel = 0;
    std::ptrdiff_t channel = 0;
};

/// Those of a packed (N, H, W, C) array.
TEXELSCOPE_API Strides packedStrides(const ArrayShape& shape);

/// The caller's frames in any layout, to be read. It owns nothing. `data` is the first sample.
///
/// Interleaved, reversed and planar channels are measured and filled where they lie, with rows in
/// either order and with any gaps between rows, planes and frames. Anything else, and a planar
/// frame that is filtered, goes through a copy of one frame at a time.
struct ArrayView {
    ArrayShape shape{};
    const void* data = nullptr;
    Strides strides{};
};

/// The same, to be written. No two of its samples share an address.
struct MutableArrayView {
    ArrayShape shape{};
    void* data = nullptr;
    Strides strides{};

    operator ArrayView() const { return {shape, data, strides}; }
};

/// Of the result of a chain. Throws Error for a step that is unknown or out of range.
TEXELSCOPE_API ArrayShape filteredShape(const ArrayShape& source, const FilterChain& chain);

} // namespace texelscope
