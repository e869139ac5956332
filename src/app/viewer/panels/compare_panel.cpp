#include "viewer/panels/chain_editor.hpp"

namespace txs::viewer {
namespace {

void drawFigures(const Evaluation& live, const Rival& rival) {
    const Comparison& comparison = *live.results->comparison;
    if (!comparison.error.empty()) {
        ui::paragraph(comparison.error, ui::color::error);
        return;
    }
    const document::DifferenceFigures& figures = comparison.figures;
    const ImU32 color = live.slow() ? ui::color::faint : ui::color::text;
    const auto row = [&](std::string_view name, const std::string& value) {
        ui::text(name, ui::color::dim);
        ImGui::SameLine();
        ui::figure(value, color);
    };
    row("Largest error", ui::brief(figures.largest));
    row("PSNR",
        figures.differingSamples == 0 ? "identical" : fmt::format("{:.2f} dB", figures.psnr));
    row("Samples that differ", std::to_string(figures.differingSamples));
    row(fmt::format("Time of A ({})", toString(live.request.recipe.stage)),
        document::formatSeconds(comparison.seconds));
    row(fmt::format("Time of B ({})", rival.onCpu ? "CPU" : toString(rival.stage)),
        document::formatSeconds(comparison.rivalSeconds));
}

} // namespace

void drawCompare(Look& look, const Evaluation& live, ChainEditor& steps, Actions& actions) {
    int shown = look.layout == Layout::Wipe ? 1 : look.layout == Layout::Difference ? 2 : 0;
    if (ui::segmented("shown", {"Off", "Wipe", "Difference"}, shown)) {
        look.layout = shown == 1 ? Layout::Wipe : shown == 2 ? Layout::Difference : Layout::Single;
    }
    if (look.comparing() && live.results->comparison) {
        drawFigures(live, look.rival);
    } else {
        ui::paragraph("A is the chain under Filters. Pin it as B, then change either side's "
                      "steps, stage or device.");
    }
    ui::heading("Side B");
    Rival& rival = look.rival;
    int runsOn = rival.onCpu ? 2 : static_cast<int>(rival.stage);
    if (ui::segmented("runs on", {"Fragment", "Compute", "CPU"}, runsOn)) {
        rival.onCpu = runsOn == 2;
        rival.stage = rival.onCpu ? rival.stage : static_cast<Stage>(runsOn);
    }
    commandButton(actions, "Pin the chain as B", nullptr, ImGui::GetContentRegionAvail().x);
    steps.draw(rival.chain, "Add a step to side B",
               [&rival](const FilterStep& step) { rival.chain.push_back(step); });
}

} // namespace txs::viewer
