#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "finders/plane.hpp"
#include "finders/watershed.hpp"

namespace txs::finders {

/// The floats of two planes under one mask, in the order of its spans. Its memory follows the
/// mask's area, and not its box.
class MaskSamples {
public:
    using Patches = std::array<Patch, 2>;

    /// Makes room for a mask that has some pixels, and outlives its use.
    void layOut(const SpanMask& mask);
    /// Takes those of its pixels that lie in the area, which the patches cover.
    void fill(const Patches& patches, const Rect& area);

    [[nodiscard]] std::span<const float> all(std::size_t plane) const { return values_[plane]; }
    /// At one of the mask's pixels. The rest of its span follows.
    [[nodiscard]] const float* at(std::size_t plane, int x, int y) const;

private:
    std::span<const Span> spans_;
    /// Of each span's first pixel among the values.
    std::vector<std::size_t> starts_;
    /// Of each row's first span, from the mask's top, and then their count.
    std::vector<std::ptrdiff_t> rows_;
    std::array<std::vector<float>, 2> values_;
};

/// Calls `task(index, samples, watershed)` for each mask, on the pool. Masks are taken tile by tile
/// of the `plane`, and those of one tile share one call of `read`. A task may drop its own mask.
void forEachWithSamples(
    const Plane& plane, std::span<const SpanMask> masks,
    const std::function<MaskSamples::Patches(const Rect& area)>& read,
    const std::function<void(std::size_t, const MaskSamples&, Watershed&)>& task);

} // namespace txs::finders
