#include <cmath>

#include "document/paths.hpp"
#include "io/strings.hpp"
#include "viewer/background/scores.hpp"
#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

bool shareSlider(const char* format, double& value, double most, float width) {
    const double least = 0;
    ImGui::PushID(format);
    ImGui::SetNextItemWidth(width);
    const bool moved = ImGui::SliderScalar("##share", ImGuiDataType_Double, &value, &least, &most,
                                           format, ImGuiSliderFlags_AlwaysClamp);
    ImGui::PopID();
    return moved;
}

void editMatching(SideB& side, const FrameScore* score) {
    const float half = ui::share(2);
    shareSlider("IoU over %.2f", side.iou, 0.99, half);
    ui::tooltip("A pair overlaps by more than this");
    ImGui::SameLine();
    if (double least = side.minScore.value_or(0); shareSlider("Score from %.2f", least, 1, half)) {
        side.minScore = least > 0 ? std::optional(least) : std::nullopt;
    }
    ui::tooltip("Found regions that have a lower score are left out");
    const std::uint64_t parted = score != nullptr ? score->matched.matching.partedByClass : 0;
    if (side.ignoreClasses || parted > 0) {
        const std::string gain = parted > 0 ? ": " + io::counted(parted, "more pair") : "";
        ImGui::Checkbox(fmt::format("Ignore the classes{}###classes", gain).c_str(),
                        &side.ignoreClasses);
    }
}

ui::Figures::Row scoreRow(std::string name, const MatchCounts& counts, ImU32 color) {
    const auto ratio = [&](double value, const char* tip) -> ui::Figures::Cell {
        return {std::isnan(value) ? "–" : fmt::format("{:.3f}", value), color,
                fmt::format("{}\n{}", value, tip)};
    };
    return {std::move(name),
            {{std::to_string(counts.truth), color},
             {std::to_string(counts.found), color},
             ratio(counts.f1(), "Twice the pairs, over the true and the found regions"),
             ratio(counts.pixelIou(), "The IoU of all true and all found pixels")}};
}

} // namespace

void drawScores(document::Editor& editor, const Evaluation& live, const Browsing& browsing,
                Actions& actions) {
    SideB side = *editor.document().sideB;
    const FrameScore* score = live.results->score.get();
    drawSideBName(document::fileName(side.regions), side.regions, actions);
    editMatching(side, score);
    editor.setSideB(side);
    if (score == nullptr) {
        return;
    }
    if (!score->error.empty()) {
        ui::paragraph(score->error, ui::color::error);
        return;
    }
    ui::Figures table{.headers = {"True", "Found", "F1", "Pixel IoU"}};
    table.rows.push_back(scoreRow("Frame", score->matched.matching.counts,
                                  live.slow() ? ui::color::faint : ui::color::text));
    const SetScores* all = browsing.scores();
    if (all != nullptr) {
        table.rows.push_back(
            scoreRow(browsing.scoredAll() ? "All" : "So far", all->total(), ui::color::text));
    }
    ui::drawFigures(table);
    if (!score->matched.lacking.empty()) {
        ui::paragraph("Side B has nothing for this image.", ui::color::warning, ui::Font::Small);
        ui::tooltip(score->matched.lacking);
    }
    if (browsing.query.figure != scoreFigure && actions.enabled(command("List the worst first"))) {
        commandButton(actions, "List the worst first", nullptr, ImGui::GetContentRegionAvail().x);
    }
}

} // namespace txs::viewer
