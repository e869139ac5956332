#include "viewer/ui/icons.hpp"

#include <array>
#include <cstdlib>

namespace txs::viewer::ui {
namespace {

/// On a grid of 16, in the order of Icon. Points follow one another, and a letter ends the shape:
/// `o` open, `c` closed, `f` filled. Two points before `r` are a circle's centre and radius.
constexpr std::array iconShapes{
    "3.5 2 13 8.5 8.5 9.5 6 14 c",
    "2 6 8 1.5 14.5 5 12 14 4.5 13 c",
    "2 3.5 14 3.5 14 12.5 2 12.5 c",
    "8 8 6.2 0 r",
    "2 12 3 7 5 3.5 7 3 8 5 7.5 9 8.5 12 10.5 13 12.5 11 14 6 o",
    "4 12 12 4 o 3 13 1.4 0 r 13 3 1.4 0 r",
    "2 14 9.5 6.5 o 12 1 12 3 o 12 5.5 12 7.5 o 8.8 4.2 10.8 4.2 o 13.2 4.2 15.2 4.2 o",
    "14.5 1.5 9.3 9 7 6.7 c 5.8 8.2 7.8 10.2 7 13 4.5 14.3 1.3 14.3 3.2 12.3 3.7 9.6 f",
    "9.5 2 14.5 7 8 13.5 4.7 13.5 1.5 10.2 c 5.3 6.4 10.2 11.3 o 8 13.5 14.5 13.5 o",
    "3.8 12.3 2.2 0 r 12.2 12.3 2.2 0 r 5.2 10.5 12 1.5 o 10.8 10.5 4 1.5 o",
    "5 5 3 0 r 11.8 7.5 2.2 0 r 6.5 12.3 2 0 r",
    "1.5 2 1.5 14 14.5 14 o 3.5 11.5 6 10.5 8 3.5 10.5 10 14.5 11.5 o",
    "1.5 1.5 9 1.5 9 9 1.5 9 c 12 9 12 15 o 9 12 15 12 o",
    "2 2 14 2 14 14 2 14 c 8 8 2.8 0 r",
    "6 2.5 2.5 6 6 9.5 o 2.5 6 10 6 12.5 7.2 13.5 9.7 12.5 12.3 10 13.5 6 13.5 o",
    "10 2.5 13.5 6 10 9.5 o 13.5 6 6 6 3.5 7.2 2.5 9.7 3.5 12.3 6 13.5 10 13.5 o",
    "2 6 2 2 6 2 o 10 2 14 2 14 6 o 14 10 14 14 10 14 o 6 14 2 14 2 10 o",
    "2 3 14 3 14 13 2 13 c 8 3 14 3 14 13 8 13 f",
    "1.5 8 4.5 4.8 8 3.8 11.5 4.8 14.5 8 11.5 11.2 8 12.2 4.5 11.2 c 8 8 1.6 0 r",
    "2 7 5 9.7 8 10.5 11 9.7 14 7 o 4.5 9.5 3 12 o 8 10.5 8 13.2 o 11.5 9.5 13 12 o",
    "4 4 12 12 o 12 4 4 12 o",
    "4 10 8 6 12 10 o",
    "4 6 8 10 12 6 o",
    "4.5 2.5 13.5 8 4.5 13.5 f",
    "4 3 7 3 7 13 4 13 f 9 3 12 3 12 13 9 13 f",
    "10 3.5 5.5 8 10 12.5 o",
    "6 3.5 10.5 8 6 12.5 o",
    "8 2.8 13.2 8 8 13.2 2.8 8 c",
    "1.5 3 6 3 7.5 5 14.5 5 14.5 13 1.5 13 c",
    "3.5 2 9.5 2 12.5 5 12.5 14 3.5 14 c",
    "5 5.5 6 3.3 8 2.6 10.2 3.3 11 5.3 10 7.2 8 8.5 8 10.3 o 8 13.2 0.6 0 r",
    "7 7 4.6 0 r 10.5 10.5 14.5 14.5 o",
    "1.5 4.5 14.5 4.5 o 1.5 11.5 14.5 11.5 o 4 2 7 2 7 7 4 7 f 9 9 12 9 12 14 9 14 f",
    "5.8 8 4.4 0 r 10.2 8 4.4 0 r",
    "1.5 5.5 11.5 5.5 11.5 13.5 1.5 13.5 c 4.5 2.5 14.5 2.5 14.5 10.5 o",
    "1.5 2.5 14.5 2.5 14.5 13.5 1.5 13.5 c 1.5 6.2 14.5 6.2 o 1.5 9.8 14.5 9.8 o 6 2.5 6 13.5 o",
    "12.5 2.5 3.5 2.5 8.5 8 3.5 13.5 12.5 13.5 o",
    "8 9.2 5.3 0 r 8 9.2 10.4 6.6 o 6 1.5 10 1.5 o",
    "8 8 6 0 r 8 2 11 2.8 13.2 5 14 8 13.2 11 11 13.2 8 14 f"};

} // namespace

void drawIcon(ImDrawList& list, Icon icon, ImVec2 centre, float size, ImU32 color) {
    const float unit = size / 16;
    const ImVec2 corner(centre.x - 8 * unit, centre.y - 8 * unit);
    const float thickness = 1.4F * unit;
    for (const char* next = iconShapes.at(static_cast<std::size_t>(icon)); *next != 0;) {
        if (*next == ' ') {
            ++next;
        } else if (*next < 'a') {
            char* end = nullptr;
            const float x = std::strtof(next, &end);
            const float y = std::strtof(end, &end);
            list.PathLineTo({corner.x + x * unit, corner.y + y * unit});
            next = end;
        } else if (const char ending = *next++; ending == 'f') {
            list.PathFillConvex(color);
        } else if (ending == 'r') {
            const ImVec2 middle = list._Path[0];
            const float radius = list._Path[1].x - corner.x;
            list.PathClear();
            list.AddCircle(middle, radius, color, 24, thickness);
        } else {
            list.PathStroke(color, ending == 'c' ? ImDrawFlags_Closed : ImDrawFlags_None,
                            thickness);
        }
    }
}

} // namespace txs::viewer::ui
