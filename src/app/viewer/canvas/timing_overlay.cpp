#include <array>

#include "viewer/canvas/annotations.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

void drawHistory(ImDrawList& list, const document::StageHistory& stage, ImVec2 corner,
                 float height) {
    const double longest = *std::max_element(stage.seconds.begin(), stage.seconds.end());
    for (const double seconds : stage.seconds) {
        const float bar =
            std::max(1.0F, static_cast<float>(seconds / std::max(longest, 1e-9)) * height);
        list.AddRectFilled(corner + ImVec2(0, height - bar), corner + ImVec2(px(2), height),
                           stageColor(stage.kind));
        corner.x += px(2);
    }
}

} // namespace

void drawTimings(ImDrawList& list, const Rect& canvas, const Evaluation& live, bool drawing) {
    const Results& results = *live.results;
    if (results.timings.empty()) {
        return;
    }
    const bool fenced = results.clock == Clock::Fence;
    const float line = px(16);
    const float column = px(54);
    const float barWidth = px(112);
    const float figuresEnd = barWidth + (fenced ? 3.0F : 2.0F) * column;
    const ImVec2 size(figuresEnd + px(8) + 16 * px(2),
                      line * static_cast<float>(results.timings.size() + 3) + px(4));
    ImVec2 at = topLeft(canvas) + ImVec2(px(16), px(14));
    if (drawing && ImGui::IsMouseHoveringRect(at, at + size, false)) {
        return;
    }
    list.AddRectFilled(at - ImVec2(px(8), px(6)), at + size + ImVec2(px(8), px(4)),
                       ui::color::scrim, px(6));
    list.PushClipRect(at, at + size, true);
    const auto figures = [&](std::array<std::string, 3> texts, ImU32 first) {
        for (std::size_t i = 0; i < (fenced ? 3U : 2U); ++i) {
            ui::drawText(list, at + ImVec2(barWidth + column * static_cast<float>(i + 1), 0),
                         {1, 0}, texts.at(i), i == 0 ? first : ui::color::dim);
        }
    };
    figures({"last", "median", "query"}, ui::color::dim);
    ui::drawText(list, at, {0, 0}, "stage", ui::color::dim);

    double longest = 1e-9;
    for (const document::StageHistory& stage : results.timings) {
        longest = std::max(longest, stage.seconds.back());
    }
    for (const document::StageHistory& stage : results.timings) {
        at.y += line;
        const float bar =
            std::max(px(2), static_cast<float>(stage.seconds.back() / longest) * barWidth);
        list.AddRectFilled(at, at + ImVec2(bar, line - px(2)),
                           (stageColor(stage.kind) & ~IM_COL32_A_MASK) | ui::rgb(0, 95));
        ui::drawText(list, at + ImVec2(px(3), 0), {0, 0}, stage.name, ui::color::text);
        figures({document::formatSeconds(stage.seconds.back()),
                 document::formatSeconds(stage.median()),
                 stage.querySeconds ? document::formatSeconds(*stage.querySeconds) : ""},
                ui::color::text);
        drawHistory(list, stage, at + ImVec2(figuresEnd + px(8), px(2)), line - px(5));
    }
    at.y += line + px(4);
    ui::drawText(list, at, {0, 0},
                 fenced ? "Fence clock: this driver's timer queries are false"
                 : results.clock == Clock::Gpu ? "GPU clock: timer queries"
                                               : "CPU clock",
                 fenced ? ui::color::warning : ui::color::good);
    ui::drawText(list, at + ImVec2(0, line), {0, 0}, results.worker.name(), ui::color::dim);
    list.PopClipRect();
}

} // namespace txs::viewer
