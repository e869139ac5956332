#include "engine/figure/strokes.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_map>

namespace txs::engine {
namespace {

/// By a pixel's place in the picture, how much of it is inked.
using Inking = std::unordered_map<std::int64_t, double>;

void inkSegment(Point from, Point to, double radius, Size size, Inking& inking) {
    const Point along{to.x - from.x, to.y - from.y};
    const double squared = std::max(along.x * along.x + along.y * along.y, 1e-12);
    const double reach = radius + 1;
    const auto within = [](double at, int most) {
        return static_cast<int>(std::clamp(at, 0.0, 1.0 * most));
    };
    const int bottom = within(std::max(from.y, to.y) + reach, size.height);
    for (int y = within(std::min(from.y, to.y) - reach, size.height); y < bottom; ++y) {
        // Only the part of the segment that passes this row, so that a long slope stays cheap.
        const auto columnAt = [&](double row, double ifLevel) {
            return from.x +
                   along.x *
                       (along.y == 0 ? ifLevel : std::clamp((row - from.y) / along.y, 0.0, 1.0));
        };
        const double one = columnAt(y - reach, 0);
        const double other = columnAt(y + reach + 1, 1);
        const int right = within(std::max(one, other) + reach, size.width);
        for (int x = within(std::min(one, other) - reach, size.width); x < right; ++x) {
            const Point off{x + 0.5 - from.x, y + 0.5 - from.y};
            const double share =
                std::clamp((off.x * along.x + off.y * along.y) / squared, 0.0, 1.0);
            const double ink =
                radius + 0.5 - std::hypot(off.x - share * along.x, off.y - share * along.y);
            if (ink > 0) {
                double& held = inking[std::int64_t{y} * size.width + x];
                held = std::max(held, std::min(ink, 1.0));
            }
        }
    }
}

} // namespace

void drawStrokes(MutableImageView picture, std::span<const Stroke> strokes, double width,
                 std::uint32_t color, double opacity) {
    const Size size = picture.format.size();
    Inking inking;
    for (const Stroke& stroke : strokes) {
        for (std::size_t end = 1; end < stroke.size(); ++end) {
            inkSegment(stroke[end - 1], stroke[end], width / 2, size, inking);
        }
    }
    for (const auto& [at, ink] : inking) {
        std::uint8_t* part =
            picture.row<std::uint8_t>(static_cast<int>(at / size.width)) + at % size.width * 3;
        for (const unsigned shift : {16U, 8U, 0U}) {
            *part = static_cast<std::uint8_t>(
                std::lround(std::lerp(*part, (color >> shift) & 255U, ink * opacity)));
            ++part;
        }
    }
}

} // namespace txs::engine
