#include "viewer/canvas/score_marks.hpp"

#include <array>

#include "viewer/ui/tag_room.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// More than this many would hide the picture.
constexpr std::size_t mostScoredNames = 40;

struct ScoredName {
    const Region* region = nullptr;
    const MatchedRegion* match = nullptr;
    Rect bounds{};
    bool found = false;
    bool hovered = false;

    /// The lowest are drawn first.
    [[nodiscard]] int rank() const { return hovered ? 0 : !match->partner ? 1 : 2; }

    [[nodiscard]] std::string words() const {
        std::string text = match->className.empty() ? region->name : match->className;
        text.resize(std::min(text.size(), text.find('\n')));
        if (const std::optional<double> score = region->identity.score) {
            text += fmt::format(" {:.2f}", *score);
        }
        return hovered ? fmt::format("{}, IoU {:.2f}", text, match->iou) : text;
    }
};

std::vector<ScoredName> namesInSight(const FrameScore& score, const Rect& visible,
                                     const Rect& under) {
    std::vector<ScoredName> names;
    for (const bool found : {false, true}) {
        const engine::MatchedFrame& frame = score.matched;
        const std::vector<Rect>& bounds = found ? score.foundBounds : score.trueBounds;
        for (std::size_t index = 0; index < bounds.size(); ++index) {
            const MatchedRegion& match =
                (found ? frame.matching.found : frame.matching.truth)[index];
            if (!intersect(bounds[index], visible).empty()) {
                names.push_back({&(found ? frame.found : frame.truth)->regions[index], &match,
                                 intersect(bounds[index], visible), found,
                                 !intersect(bounds[index], under).empty() &&
                                     !match.pixels->clipped(under).spans.empty()});
            }
        }
    }
    return names;
}

} // namespace

void colorErrors(Scene& scene, const FrameScore& score) {
    for (const auto& mask : score.differing) {
        scene.still.tints.push_back({mask, FrameScore::differingColor, 0.8F});
    }
    for (const auto& mask : score.invented) {
        scene.still.tints.push_back({mask, FrameScore::inventedColor, 0.35F, true});
    }
    for (const auto& mask : score.missed) {
        scene.still.marks.push_back({mask, FrameScore::missedColor, 0.35F, true});
    }
}

void drawScoredNames(ImDrawList& list, const document::View& view, const FrameScore& score,
                     bool all, const Rect& under) {
    std::vector<ScoredName> names = namesInSight(score, view.visiblePixels(), under);
    // Of too many, the pairs go first, and then the errors.
    for (int rank = 2; rank > 0 && (!all || names.size() > mostScoredNames); --rank) {
        std::erase_if(names, [&](const ScoredName& name) { return name.rank() == rank; });
    }
    std::ranges::stable_sort(names, {}, &ScoredName::rank);
    ui::TagRoom room;
    for (const ScoredName& name : names) {
        // Its partner's name stands for both.
        if (!name.found && name.match->partner) {
            continue;
        }
        const Rect& box = name.bounds;
        const ImVec2 at = toVec(
            view.toWindow({box.x + box.width / 2.0, 1.0 * (name.found ? box.bottom() : box.y)}));
        const float y = std::clamp(
            at.y + px(name.found ? 13 : -13), topLeft(view.canvas()).y + px(12),
            std::max(bottomRight(view.canvas()).y - px(12), topLeft(view.canvas()).y + px(12)));
        room.draw(list, {at.x, y}, {0.5F, 0.5F}, name.words(),
                  ui::rgb(name.match->partner ? FrameScore::matchedColor
                          : name.found        ? FrameScore::inventedColor
                                              : FrameScore::missedColor));
    }
}

void drawScoreLegend(ImDrawList& list, const document::View& view, const FrameScore& score) {
    const MatchCounts& counts = score.matched.matching.counts;
    const std::array<std::pair<std::string, std::uint32_t>, 4> rows{
        {{fmt::format("{} matched", counts.matched), FrameScore::matchedColor},
         {fmt::format("{} missed", counts.truth - counts.matched), FrameScore::missedColor},
         {fmt::format("{} invented", counts.found - counts.matched), FrameScore::inventedColor},
         {"A pair differs", FrameScore::differingColor}}};
    ImVec2 size;
    for (const auto& row : rows) {
        const ImVec2 own = ui::measure(row.first, ui::Font::Small);
        size = {std::max(size.x, own.x + px(16)), own.y + px(3)};
    }
    // The channels' switches have the other corner.
    ImVec2 at(bottomRight(view.canvas()).x - px(18) - size.x, topLeft(view.canvas()).y + px(16));
    list.AddRectFilled(at - ImVec2(px(8), px(6)), at + ImVec2(size.x + px(8), 4 * size.y + px(4)),
                       ui::color::scrim, px(6));
    for (const auto& [words, color] : rows) {
        const ImVec2 corner = at + ImVec2(0, std::round((size.y - px(12)) / 2));
        if (color == FrameScore::matchedColor) {
            list.AddRect(corner, corner + ImVec2(px(10), px(10)), ui::rgb(color), px(2));
        } else {
            list.AddRectFilled(corner, corner + ImVec2(px(10), px(10)), ui::rgb(color), px(2));
        }
        ui::drawText(list, at + ImVec2(px(16), 0), {0, 0}, words, ui::color::text);
        at.y += size.y;
    }
}

} // namespace txs::viewer
