#include "engine/figure/strokes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>
#include <numbers>
#include <sstream>
#include <string>
#include <unordered_map>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::engine {
namespace {

/// Digits are 10 high, and y runs up. `p X Y` goes on to a point, `a X Y RX RY FROM TO` along an
/// arc in degrees, and `|` lifts the pen.
struct Glyph {
    std::string_view character;
    double width;
    const char* path;
};

constexpr auto glyphs = std::to_array<Glyph>(
    {{" ", 2, ""},
     {".", 0.4, "a .2 .2 .2 .2 0 360"},
     {"-", 3.5, "p 0 4 p 3.5 4"},
     {"+", 5, "p 0 4 p 5 4 | p 2.5 1.5 p 2.5 6.5"},
     {"0", 6, "a 3 5 3 5 0 360"},
     {"1", 4, "p .4 8 p 3.2 10 p 3.2 0"},
     {"2", 6, "a 3 7.2 2.8 2.8 165 -35 p .1 0 p 6 0"},
     {"3", 6, "a 2.9 7.6 2.6 2.4 155 -90 | a 2.9 2.6 3 2.6 90 -160"},
     {"4", 6.3, "p 4.6 0 p 4.6 10 p 0 2.8 p 6.3 2.8"},
     {"5", 6, "p 5.5 10 p 1.1 10 a 2.9 3.2 3.1 3.2 140 -150"},
     {"6", 6, "a 3 3.1 3 3.1 0 360 | a 3.9 4 3.9 6 68 190"},
     {"7", 6, "p 0 10 p 6 10 p 2 0"},
     {"8", 6, "a 3 7.7 2.6 2.3 0 360 | a 3 2.7 3 2.7 0 360"},
     {"9", 6, "a 3 6.9 3 3.1 0 360 | a 2.1 6 3.9 6 10 -112"},
     {"a", 5.6, "a 2.8 3.5 2.8 3.5 0 360 | p 5.6 7 p 5.6 0"},
     {"b", 5.6, "a 2.8 3.5 2.8 3.5 0 360 | p 0 10 p 0 0"},
     {"c", 5.2, "a 3 3.5 3 3.5 45 315"},
     {"d", 5.6, "a 2.8 3.5 2.8 3.5 0 360 | p 5.6 10 p 5.6 0"},
     {"e", 5.8, "p 0 3.6 a 2.9 3.5 2.9 3.5 2 320"},
     {"f", 4, "a 3.4 8 2 2 75 180 p 1.4 0 | p 0 7 p 3.8 7"},
     {"g", 5.6, "a 2.8 3.5 2.8 3.5 0 360 | p 5.6 7 a 2.9 -.5 2.7 2.5 0 -150"},
     {"h", 5.2, "p 0 0 p 0 10 | a 2.6 4.4 2.6 2.6 180 0 p 5.2 0"},
     {"i", 0, "p 0 0 p 0 7 | a 0 9.8 .1 .1 0 360"},
     {"j", 1.5, "p 1.5 7 a 0 -1.5 1.5 1.5 0 -90 | a 1.5 9.8 .1 .1 0 360"},
     {"k", 5, "p 0 0 p 0 10 | p 4.6 7 p 0 2.6 | p 1.6 4 p 5 0"},
     {"l", 0, "p 0 0 p 0 10"},
     {"m", 8.8, "p 0 0 p 0 7 | a 2.2 4.6 2.2 2.4 180 0 p 4.4 0 | a 6.6 4.6 2.2 2.4 180 0 p 8.8 0"},
     {"n", 5.2, "p 0 0 p 0 7 | a 2.6 4.4 2.6 2.6 180 0 p 5.2 0"},
     {"o", 6, "a 3 3.5 3 3.5 0 360"},
     {"p", 5.6, "a 2.8 3.5 2.8 3.5 0 360 | p 0 7 p 0 -3"},
     {"q", 5.6, "a 2.8 3.5 2.8 3.5 0 360 | p 5.6 7 p 5.6 -3"},
     {"r", 3.4, "p 0 0 p 0 7 | a 2.8 4.2 2.8 2.8 180 78"},
     {"s", 4.8, "a 2.4 5.3 2.2 1.7 30 270 a 2.4 1.8 2.4 1.8 90 -155"},
     {"t", 4, "p 1.4 9 a 3.2 1.8 1.8 1.8 180 290 | p 0 7 p 3.8 7"},
     {"u", 5.2, "p 0 7 a 2.6 2.6 2.6 2.6 180 360 | p 5.2 7 p 5.2 0"},
     {"v", 5.6, "p 0 7 p 2.8 0 p 5.6 7"},
     {"w", 8.4, "p 0 7 p 2 0 p 4.2 7 p 6.4 0 p 8.4 7"},
     {"x", 5.2, "p 0 7 p 5.2 0 | p 0 0 p 5.2 7"},
     {"y", 5.6, "p 0 7 p 2.8 0 | p 5.6 7 p 1.6 -3"},
     {"z", 5, "p 0 7 p 5 7 p 0 0 p 5 0"},
     {"µ", 5.2, "p 0 7 p 0 -3 | a 2.6 2.6 2.6 2.6 180 360 | p 5.2 7 p 5.2 0"},
     {"Å", 7.4, "p 0 0 p 3.7 9.6 p 7.4 0 | p 1.2 3 p 6.2 3 | a 3.7 11.3 1.3 1.3 0 360"}});

void addGlyph(const Glyph& glyph, double unit, Lettering& into) {
    const auto put = [&](double x, double y) {
        into.strokes.back().push_back({into.width + x * unit, -y * unit});
    };
    std::istringstream path(glyph.path);
    path.imbue(std::locale::classic());
    into.strokes.emplace_back();
    for (char verb = 0; path >> verb;) {
        Point at;
        if (verb == '|') {
            into.strokes.emplace_back();
        } else if (path >> at.x >> at.y; verb == 'p') {
            put(at.x, at.y);
        } else {
            constexpr int steps = 32;
            Point radius;
            double from = 0;
            double to = 0;
            path >> radius.x >> radius.y >> from >> to;
            for (int step = 0; step <= steps; ++step) {
                const double angle = (from + (to - from) * step / steps) * std::numbers::pi / 180;
                put(at.x + radius.x * std::cos(angle), at.y + radius.y * std::sin(angle));
            }
        }
    }
    into.width += glyph.width * unit;
}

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

Lettering letter(std::string_view text, double height) {
    constexpr double gap = 2.5;
    const double unit = height / 10;
    Lettering lettering;
    for (std::string_view rest = text; !rest.empty();) {
        const auto* glyph = std::ranges::find_if(
            glyphs, [&](const Glyph& it) { return rest.starts_with(it.character); });
        if (glyph == glyphs.end()) {
            throw Error(fmt::format("the scale bar cannot be lettered '{}'; give the pixel size in "
                                    "a unit such as um or mm, or leave the bar out",
                                    text));
        }
        addGlyph(*glyph, unit, lettering);
        rest.remove_prefix(glyph->character.size());
        lettering.width += rest.empty() ? 0 : gap * unit;
    }
    return lettering;
}

} // namespace txs::engine
