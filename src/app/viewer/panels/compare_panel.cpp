#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

void drawFigures(const Session& session, const Comparison& comparison) {
    if (!comparison.error.empty()) {
        ui::paragraph(comparison.error, ui::color::error);
        return;
    }
    const document::DifferenceFigures& figures = comparison.figures;
    const ImU32 color = session.slow() ? ui::color::faint : ui::color::text;
    const auto row = [&](std::string_view name, const std::string& value) {
        ui::text(name, ui::color::dim);
        ImGui::SameLine();
        ui::figure(value, color);
    };
    row("Largest error", ui::brief(figures.largest));
    row("PSNR",
        figures.differingSamples == 0 ? "identical" : fmt::format("{:.2f} dB", figures.psnr));
    row("Samples that differ", std::to_string(figures.differingSamples));
    row(fmt::format("Time of A ({})", toString(session.document().recipe.stage)),
        document::formatSeconds(comparison.seconds));
    row(fmt::format("Time of B ({})", session.rival.onCpu ? "CPU" : toString(session.rival.stage)),
        document::formatSeconds(comparison.rivalSeconds));
}

} // namespace

void drawCompare(Session& session) {
    int shown = session.layout == Layout::Wipe ? 1 : session.layout == Layout::Difference ? 2 : 0;
    if (ui::segmented("shown", {"Off", "Wipe", "Difference"}, shown)) {
        session.layout = shown == 1   ? Layout::Wipe
                         : shown == 2 ? Layout::Difference
                                      : Layout::Single;
    }
    if (session.comparing() && session.results->comparison) {
        drawFigures(session, *session.results->comparison);
    } else {
        ui::paragraph("A is the chain under Filters. Pin it as B, then change either side's "
                      "steps, stage or device.");
    }
    ui::heading("Side B");
    Rival& rival = session.rival;
    int runsOn = rival.onCpu ? 2 : static_cast<int>(rival.stage);
    if (ui::segmented("runs on", {"Fragment", "Compute", "CPU"}, runsOn)) {
        rival.onCpu = runsOn == 2;
        rival.stage = rival.onCpu ? rival.stage : static_cast<Stage>(runsOn);
    }
    commandButton(session, "Pin the chain as B", nullptr, ImGui::GetContentRegionAvail().x);
    editChain(session, rival.chain, true);
}

} // namespace txs::viewer
