#include <array>

#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using document::StageSummary;
using ui::px;

double tripSeconds(const std::vector<StageSummary>& stages, double StageSummary::*time) {
    double total = 0;
    for (const StageSummary& stage : stages) {
        total += stage.*time;
    }
    return total;
}

/// The stages end to end, on a scale on which `longest` fills the width.
void drawTrip(const char* name, const std::vector<StageSummary>& stages, double StageSummary::*time,
              double longest) {
    ui::text(name, ui::color::dim, ui::Font::Small);
    ImGui::SameLine();
    ui::figure(document::formatSeconds(tripSeconds(stages, time)));
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(4));
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(10)});
    ImVec2 from = ImGui::GetItemRectMin();
    for (const StageSummary& stage : stages) {
        const ImVec2 to(from.x +
                            static_cast<float>(stage.*time / longest) * ImGui::GetItemRectSize().x,
                        ImGui::GetItemRectMax().y);
        ImGui::GetWindowDrawList()->AddRectFilled(from, to, stageColor(stage.kind));
        if (ImGui::IsMouseHoveringRect(from, to)) {
            ui::tooltip(stage.name + ": " + document::formatSeconds(stage.*time));
        }
        from.x = to.x;
    }
}

template <typename Cells>
void drawStages(std::span<const std::string> headers, const std::vector<StageSummary>& stages,
                const Cells& cellsOf) {
    ui::Figures table{headers.front(), {headers.begin() + 1, headers.end()}};
    for (const StageSummary& stage : stages) {
        table.rows.push_back({stage.name,
                              {},
                              fmt::format("{}, by the {} clock", stage.name, toString(stage.clock)),
                              stageColor(stage.kind)});
        for (const std::string& cell : cellsOf(stage)) {
            table.rows.back().cells.push_back({cell});
        }
    }
    ui::drawFigures(table);
}

void drawTables(const document::Profile& profile) {
    const auto milliseconds = [](double seconds) {
        return seconds > 0 ? fmt::format("{:.2f}", seconds * 1e3) : "–";
    };
    const auto times = [&](const StageSummary& stage) {
        return std::array{milliseconds(stage.first), milliseconds(stage.median),
                          milliseconds(stage.p95)};
    };
    drawStages(std::array<std::string, 4>{"GL, ms", "first", "median", "p95"}, profile.gl, times);
    std::vector<StageSummary> moving = profile.gl;
    std::erase_if(moving, [](const StageSummary& stage) { return stage.bytesPerSecond() == 0; });
    drawStages(std::array<std::string, 3>{"GL, speed", "GB/s", "of copy"}, moving,
               [&](const StageSummary& stage) {
                   const double share = stage.bytesPerSecond() / profile.copyBytesPerSecond;
                   const bool crosses =
                       stage.kind == StageKind::Upload || stage.kind == StageKind::Download;
                   return std::array{fmt::format("{:.2f}", stage.bytesPerSecond() / 1e9),
                                     stage.clock == Clock::Cpu && !crosses
                                         ? "–"
                                         : fmt::format("{:.0f}%", 100 * share)};
               });
    if (!profile.cpu.empty()) {
        drawStages(std::array<std::string, 4>{"CPU, ms", "first", "median", "p95"}, profile.cpu,
                   times);
    }
    ui::paragraph(fmt::format("{} runs on {}, which copies {:.1f} GB/s.", profile.runs,
                              profile.renderer, profile.copyBytesPerSecond / 1e9),
                  ui::color::dim, ui::Font::Small);
}

} // namespace

void drawProfile(const Profiling& profiling, Actions& actions) {
    const float quarter =
        std::floor((ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 4);
    commandButton(actions, "Profile the whole trip",
                  profiling.task.expired() ? "Profile" : "Profiling…", 2 * quarter, true);
    ImGui::SameLine();
    commandButton(actions, "Trace of the profile…", "Trace…", quarter);
    ImGui::SameLine();
    commandButton(actions, "Copy the profile", "Copy", quarter);
    if (!profiling.latest) {
        ui::paragraph("Times this frame's whole trip, from decoding to encoding, on the GPU and on "
                      "the CPU, and says whether the GPU was worth it.");
        return;
    }
    const document::Profile& profile = *profiling.latest;
    const std::vector<std::string> lines = document::verdict(profile);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        ui::paragraph(lines[i], i < 3 ? ui::color::text : ui::color::dim,
                      i < 3 ? ui::Font::Body : ui::Font::Small);
    }
    ImGui::Separator();
    const double longest = std::max({tripSeconds(profile.gl, &StageSummary::first),
                                     tripSeconds(profile.gl, &StageSummary::median),
                                     tripSeconds(profile.cpu, &StageSummary::median), 1e-9});
    drawTrip("GL, first run", profile.gl, &StageSummary::first, longest);
    drawTrip("GL, warm", profile.gl, &StageSummary::median, longest);
    if (!profile.cpu.empty()) {
        drawTrip("CPU, warm", profile.cpu, &StageSummary::median, longest);
    }
    ImGui::Dummy({0, px(2)});
    drawTables(profile);
}

} // namespace txs::viewer
