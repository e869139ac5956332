#pragma once

#include <optional>

#include "core/geometry.hpp"
#include "core/recipe.hpp"

namespace txs::document {

/// The rectangle that a `crop` step cuts from a frame of that size.
Rect cropOf(const FilterStep& step, Size frame);
void setCrop(FilterStep& step, const Rect& area);

/// A drag that takes the nearest sides of a crop along or, away from them, draws a new one.
class CropDrag {
public:
    /// `reach` is how far from a side still counts as on it.
    CropDrag(const Rect& crop, Size frame, Point pressed, double reach);

    /// With the pointer there. It keeps within the frame, and may be empty.
    [[nodiscard]] Rect at(Point pointer) const;

private:
    /// One axis: the end that stays, and the other, unless that follows the pointer.
    struct Ends {
        int fixed = 0;
        std::optional<int> other{};
    };

    Size frame_;
    Ends across_;
    Ends down_;
};

} // namespace txs::document
