#pragma once

#include <algorithm>
#include <vector>

#include "viewer/ui/widgets.hpp"

namespace txs::viewer::ui {

/// Draws tags, but none that would lie on one that it has drawn.
class TagRoom {
public:
    void draw(ImDrawList& list, ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 color) {
        const ImVec2 size = measure(words, Font::Small) + ImVec2(px(10), px(4));
        const ImVec2 corner = at - ImVec2(size.x * anchor.x, size.y * anchor.y);
        const Plate plate{corner, corner + size};
        if (std::ranges::none_of(taken_, [&](const Plate& other) {
                return plate.low.x < other.high.x && other.low.x < plate.high.x &&
                       plate.low.y < other.high.y && other.low.y < plate.high.y;
            })) {
            taken_.push_back(plate);
            drawTag(list, at, anchor, words, color);
        }
    }

private:
    struct Plate {
        ImVec2 low;
        ImVec2 high;
    };
    std::vector<Plate> taken_;
};

} // namespace txs::viewer::ui
