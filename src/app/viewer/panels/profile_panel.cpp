#include <algorithm>

#include "viewer/panels/timings.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using engine::StageTimes;
using ui::px;

using TimeOf = double (*)(const StageTimes&);

double firstTime(const StageTimes& stage) {
    return stage.first;
}

double warmTime(const StageTimes& stage) {
    return stage.seconds();
}

double tripSeconds(const engine::Runs& runs, TimeOf time) {
    double total = 0;
    for (const StageTimes& stage : runs.stages) {
        total += time(stage);
    }
    return total;
}

/// The stages end to end, on a scale on which `longest` fills the width.
void drawTrip(const char* name, const engine::Runs& runs, TimeOf time, double longest) {
    ui::text(name, ui::color::dim, ui::Font::Small);
    ImGui::SameLine();
    ui::figure(engine::formatSeconds(tripSeconds(runs, time)));
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(4));
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, px(10)});
    ImVec2 from = ImGui::GetItemRectMin();
    for (const StageTimes& stage : runs.stages) {
        const ImVec2 to(from.x +
                            static_cast<float>(time(stage) / longest) * ImGui::GetItemRectSize().x,
                        ImGui::GetItemRectMax().y);
        ImGui::GetWindowDrawList()->AddRectFilled(from, to, stageColor(stage.kind));
        if (ImGui::IsMouseHoveringRect(from, to)) {
            ui::tooltip(stage.name + ": " + engine::formatSeconds(time(stage)));
        }
        from.x = to.x;
    }
}

void drawStages(const char* title, const engine::Runs& runs) {
    const auto milliseconds = [](double seconds) {
        return ui::Figures::Cell{seconds > 0 ? fmt::format("{:.2f}", seconds * 1e3) : "–"};
    };
    ui::Figures table{title, {"first", "median", "p95"}};
    for (const StageTimes& stage : runs.stages) {
        const double rate = stage.bytesPerSecond();
        table.rows.push_back(
            {stage.name,
             {milliseconds(stage.first), milliseconds(stage.seconds()),
              milliseconds(stage.warm.quantile(0.95))},
             rate > 0 ? fmt::format("{}: {:.2f} GB/s", stage.name, rate / 1e9) : "",
             stageColor(stage.kind)});
    }
    ui::drawFigures(table);
}

void drawTables(const document::Profile& profile) {
    drawStages("GL, ms", profile.gl);
    if (!profile.cpu.stages.empty()) {
        drawStages("CPU, ms", profile.cpu);
    }
    ui::paragraph(fmt::format("{} runs on {}, which copies {:.1f} GB/s.", profile.gl.count,
                              profile.renderer, profile.copyBytesPerSecond / 1e9),
                  ui::color::dim, ui::Font::Small);
}

} // namespace

void drawProfile(const PassFindings& passes, Profiling& profiling, Actions& actions) {
    drawPasses(passes, profiling, actions);
    commandButton(actions, "Profile the whole trip",
                  profiling.task.expired() ? "Whole trip" : "Profiling…", ui::share(2));
    if (!profiling.latest) {
        return;
    }
    ImGui::SameLine();
    commandButton(actions, "Trace of the profile…", "Trace…", ui::share(2));
    ImGui::SameLine();
    commandButton(actions, "Copy the profile", "Copy", ImGui::GetContentRegionAvail().x);
    const document::Profile& profile = *profiling.latest;
    const std::vector<std::string> lines = document::verdict(profile);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        ui::paragraph(lines[i], i < 3 ? ui::color::text : ui::color::dim,
                      i < 3 ? ui::Font::Body : ui::Font::Small);
    }
    ImGui::Separator();
    const double longest =
        std::max({tripSeconds(profile.gl, firstTime), tripSeconds(profile.gl, warmTime),
                  tripSeconds(profile.cpu, warmTime), 1e-9});
    drawTrip("GL, first run", profile.gl, firstTime, longest);
    drawTrip("GL, warm", profile.gl, warmTime, longest);
    if (!profile.cpu.stages.empty()) {
        drawTrip("CPU, warm", profile.cpu, warmTime, longest);
    }
    ImGui::Dummy({0, px(2)});
    drawTables(profile);
}

} // namespace txs::viewer
