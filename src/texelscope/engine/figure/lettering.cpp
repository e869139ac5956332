#include "engine/figure/lettering.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>
#include <numbers>
#include <sstream>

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
     {"A", 7.4, "p 0 0 p 3.7 10 p 7.4 0 | p 1.2 3 p 6.2 3"},
     {"B", 6, "p 0 0 p 0 10 a 3.2 7.7 2.3 2.3 90 -90 p 0 5.4 | a 3.3 2.7 2.7 2.7 90 -90 p 0 0"},
     {"C", 7.2, "a 4.2 5 4.2 5 45 315"},
     {"D", 7, "p 0 0 p 0 10 a 2.6 5 4.4 5 90 -90 p 0 0"},
     {"E", 5.6, "p 5.6 10 p 0 10 p 0 0 p 5.6 0 | p 0 5.2 p 5 5.2"},
     {"F", 5.4, "p 5.4 10 p 0 10 p 0 0 | p 0 5.2 p 4.8 5.2"},
     {"G", 8, "a 4.2 5 4.2 5 45 335 p 8 4.6 p 4.8 4.6"},
     {"H", 6.6, "p 0 0 p 0 10 | p 6.6 0 p 6.6 10 | p 0 5.2 p 6.6 5.2"},
     {"I", 0, "p 0 0 p 0 10"},
     {"J", 4.6, "p 4.6 10 a 2.3 2.5 2.3 2.5 0 -170"},
     {"K", 6.4, "p 0 0 p 0 10 | p 6 10 p 0 3.8 | p 2.1 5.8 p 6.4 0"},
     {"L", 5.2, "p 0 10 p 0 0 p 5.2 0"},
     {"M", 8.6, "p 0 0 p 0 10 p 4.3 1 p 8.6 10 p 8.6 0"},
     {"N", 6.8, "p 0 0 p 0 10 p 6.8 0 p 6.8 10"},
     {"O", 8.4, "a 4.2 5 4.2 5 0 360"},
     {"P", 6, "p 0 0 p 0 10 a 3.2 7.1 2.8 2.9 90 -90 p 0 4.2"},
     {"Q", 8.4, "a 4.2 5 4.2 5 0 360 | p 5 2.4 p 8.4 -1"},
     {"R", 6.2, "p 0 0 p 0 10 a 3.2 7.3 2.7 2.7 90 -90 p 0 4.6 | p 3.2 4.6 p 6.2 0"},
     {"S", 6, "a 3 7.6 2.8 2.4 25 270 a 3 2.6 3 2.6 90 -160"},
     {"T", 7, "p 0 10 p 7 10 | p 3.5 10 p 3.5 0"},
     {"U", 6.6, "p 0 10 a 3.3 3.3 3.3 3.3 180 360 p 6.6 10"},
     {"V", 7.4, "p 0 10 p 3.7 0 p 7.4 10"},
     {"W", 10.6, "p 0 10 p 2.5 0 p 5.3 10 p 8.1 0 p 10.6 10"},
     {"X", 6.8, "p 0 10 p 6.8 0 | p 0 0 p 6.8 10"},
     {"Y", 7, "p 0 10 p 3.5 4.4 p 7 10 | p 3.5 4.4 p 3.5 0"},
     {"Z", 6.4, "p 0 10 p 6.4 10 p 0 0 p 6.4 0"},
     {"_", 5, "p 0 -1 p 5 -1"},
     {"/", 3.6, "p 0 -1 p 3.6 10"},
     {"(", 2, "a 4 4.2 4 7.4 122 238"},
     {")", 2, "a -2 4.2 4 7.4 58 -58"},
     {",", 0.8, "p .8 .6 p 0 -2"},
     {":", 0.4, "a .2 .2 .2 .2 0 360 | a .2 6.4 .2 .2 0 360"},
     {"α", 6.4, "a 2.7 3.5 2.7 3.5 0 360 | p 6 7 p 5.4 3.5 p 6.4 0"},
     {"β", 5.4, "p 0 -3 a 2.3 7.8 2.3 2.2 180 -90 | a 2.4 2.8 3 2.8 90 -140"},
     {"γ", 5.6, "p 0 7 p 2.8 0 p 2.8 -3 | p 5.6 7 p 2.8 0"},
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

} // namespace

std::optional<Lettering> letter(std::string_view text, double height) {
    constexpr double gap = 2.5;
    const double unit = height / 10;
    Lettering lettering;
    for (std::string_view rest = text; !rest.empty();) {
        const auto* glyph = std::ranges::find_if(
            glyphs, [&](const Glyph& it) { return rest.starts_with(it.character); });
        if (glyph == glyphs.end()) {
            return std::nullopt;
        }
        addGlyph(*glyph, unit, lettering);
        rest.remove_prefix(glyph->character.size());
        lettering.width += rest.empty() ? 0 : gap * unit;
    }
    lettering.height = height;
    return lettering;
}

void Lettering::draw(MutableImageView picture, Point start, std::uint32_t color) const {
    std::vector<Stroke> placed = strokes;
    for (Stroke& stroke : placed) {
        for (Point& at : stroke) {
            at = {at.x + start.x, at.y + start.y};
        }
    }
    drawStrokes(picture, placed, std::max(1.2, 0.125 * height), color);
}

} // namespace txs::engine
