// What is said of a large frame's figures while they are lacking, and of the level that is shown.

#include "engine/job/options.hpp"
#include "viewer/background/object_stages.hpp"
#include "viewer/panels/panels.hpp"

namespace txs::viewer {

void drawStanding(const Standing& standing, ExactWork::Part part, const Evaluation& live,
                  Actions& actions) {
    const char* label = part == ExactWork::Part::Whole     ? "Measure the whole frame"
                        : part == ExactWork::Part::Objects ? "Search at full resolution"
                                                           : "Resume what was cancelled";
    const float width = ImGui::GetContentRegionAvail().x;
    if (standing.kind == Standing::Kind::Running) {
        ImGui::ProgressBar(static_cast<float>(standing.progress), {width, 0},
                           "Reading at full resolution…");
    } else if (standing.kind == Standing::Kind::Waiting) {
        commandButton(actions, label, nullptr, width);
    } else if (standing.kind == Standing::Kind::Failed && live.results->chainError.empty()) {
        ui::paragraph(engine::inWordsOf(engine::Face::Viewer, standing.error), ui::color::error);
    }
}

void drawLevelTag(const Look& look, const Results& results) {
    const Sharpened* shown =
        results.sharpenedOf(results.prepared ? results.prepared->textures : results.processed);
    if (shown == nullptr) {
        return;
    }
    const LevelImage& level = shown->over(look.view.ofResult().visiblePixels()).front();
    if (level.sourceScale == 1) {
        return;
    }
    const bool filtered = shown->levels.front().image != results.source;
    std::string text = fmt::format("{} {}", filtered ? "Preview on level" : "Level",
                                   document::scaleName(level.sourceScale));
    for (const std::string& step : shown->leftOut) {
        text += ", without " + step;
    }
    const bool rough = shown->rough && &level == shown->levels.data();
    const bool blurred = !document::Sight::of(look.view).isSharpAt(level.sourceScale);
    text += rough             ? ", still rough"
            : shown->heldBack ? ". No finer one can be shown here."
            : blurred && !results.complete && !shown->surveying.empty()
                ? ", while " + shown->surveying + " reads all of a finer one…"
            : filtered ? ". Zoom in for the exact result."
                       : "";
    const Rect& canvas = look.view.canvas();
    ui::drawTag(*ImGui::GetBackgroundDrawList(),
                ImVec2(bottomRight(canvas).x - ui::px(10), topLeft(canvas).y + ui::px(10)), {1, 0},
                text, filtered || rough ? ui::color::warning : ui::color::text);
}

} // namespace txs::viewer
