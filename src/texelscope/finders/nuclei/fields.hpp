#pragma once

#include <vector>

#include "finders/plane.hpp"

// A frame that is too large to study whole is judged by a few of its fields. They follow from its
// size and its samples, and never from its tiles.

namespace txs::finders {

/// As much as a camera takes at once.
inline bool isOneField(Size frame) {
    return frame.area() <= 6 << 20;
}

struct Field {
    Rect area{};
    /// How many of the frame's fields it stands for.
    double weight = 0;
};

/// From the field with most contrast among the searched floats to those with least, ever further
/// apart. So a little tissue on much blank glass is not missed. Flat ones are left out.
std::vector<Field> fieldsToStudy(const Plane& samples);

/// Whole blocks of the frame, out to at least 256 pixels around the mask.
SpanMask surroundingsOf(const SpanMask& mask, Size frame);

} // namespace txs::finders
