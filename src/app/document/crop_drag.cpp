#include "document/crop_drag.hpp"

#include <algorithm>
#include <cmath>

namespace txs::document {
namespace {

int borderNearest(double place, int end) {
    return static_cast<int>(std::clamp(std::round(place), 0.0, 1.0 * end));
}

} // namespace

Rect cropOf(const FilterStep& step, Size frame) {
    const auto value = [&](const char* key, int usual) {
        const auto set = step.values.find(key);
        return set != step.values.end() ? static_cast<int>(set->second) : usual;
    };
    const int x = value("x", 0);
    const int y = value("y", 0);
    return {x, y, value("width", frame.width - x), value("height", frame.height - y)};
}

void setCrop(FilterStep& step, const Rect& area) {
    step.values["x"] = area.x;
    step.values["y"] = area.y;
    step.values["width"] = area.width;
    step.values["height"] = area.height;
}

CropDrag::CropDrag(const Rect& crop, Size frame, Point pressed, double reach) : frame_(frame) {
    const auto hold = [&](double place, int low, int high) -> Ends {
        return std::abs(place - high) <= reach  ? Ends{low}
               : std::abs(place - low) <= reach ? Ends{high}
                                                : Ends{low, high};
    };
    across_ = hold(pressed.x, crop.x, crop.right());
    down_ = hold(pressed.y, crop.y, crop.bottom());
    const bool beside = pressed.x < crop.x - reach || pressed.x > crop.right() + reach ||
                        pressed.y < crop.y - reach || pressed.y > crop.bottom() + reach;
    // The sides of the whole frame are where a new rectangle often starts.
    if (beside || (across_.other && down_.other) || crop == Rect::of(frame)) {
        across_ = {borderNearest(pressed.x, frame.width)};
        down_ = {borderNearest(pressed.y, frame.height)};
    }
}

Rect CropDrag::at(Point pointer) const {
    const int x = across_.other.value_or(borderNearest(pointer.x, frame_.width));
    const int y = down_.other.value_or(borderNearest(pointer.y, frame_.height));
    return Rect::between(std::min(x, across_.fixed), std::min(y, down_.fixed),
                         std::max(x, across_.fixed), std::max(y, down_.fixed));
}

} // namespace txs::document
