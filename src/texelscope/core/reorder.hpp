#pragma once

#include "core/image.hpp"

namespace txs {

/// The difference between two ways of storing one picture. It is its own inverse.
struct Reorder {
    bool swapRedAndBlue = false;
    bool flipRows = false;

    [[nodiscard]] bool any() const { return swapRedAndBlue || flipRows; }
    /// One after the other.
    [[nodiscard]] Reorder then(Reorder next) const {
        return {swapRedAndBlue != next.swapRedAndBlue, flipRows != next.flipRows};
    }
};

/// Both views have one format, and do not overlap. Grey has no red and blue to swap.
void copyReordered(ImageView from, MutableImageView to, Reorder order);

} // namespace txs
