#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/span_mask.hpp"

namespace txs::finders {

/// Where two hills touch: the lower of two neighbouring pixels.
struct Pass {
    std::uint32_t one = 0;
    std::uint32_t other = 0;
    float height = 0;
};

/// A height and a link for each pixel of a mask, packed in the order of its spans. The kernels
/// spread out three rows at a time to reach a pixel's neighbours.
struct Relief {
    /// A vector may start at the last value of an array.
    static constexpr std::size_t slack = 16;

    std::span<const Span> spans{};
    Rect box{};
    /// Of each span's first pixel in the arrays, and then their count.
    std::vector<std::uint32_t> starts{};
    /// Of each row's first span, from the top of the box, and then their count.
    std::vector<std::uint32_t> rows{};
    std::vector<float> heights{};
    std::vector<std::uint32_t> links{};
    std::vector<Pass> passes{};
    /// For the kernels.
    std::vector<float> heightRows{};
    std::vector<std::uint32_t> linkRows{};

    /// Makes room for a mask that has some pixels, and outlives its use.
    void layOut(const SpanMask& mask);
    [[nodiscard]] std::uint32_t count() const { return starts.back(); }

    /// Sets the heights as Watershed::distances has them.
    void measureDistances(Size frame);
    /// Links each pixel to its highest neighbour or, if none is higher, to itself.
    void linkUphill();
    /// Lists the neighbours whose links differ. A pair of links may come many times.
    void findPasses();
};

} // namespace txs::finders
