#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "document/series.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"
#include "viewer/ui/plot_box.hpp"

namespace txs::viewer {
namespace {

using document::Interval;
using ui::px;

struct Curve {
    const std::vector<double>* values = nullptr;
    ImU32 color = 0;
    std::string name{};
};

/// The channels that the canvas shows.
std::vector<Curve> curvesOf(const Results& results, const document::Display& display) {
    const ImageFormat& format = results.processed->format;
    const std::vector<std::vector<double>>& channels = results.line->profile.channels;
    std::vector<Curve> curves;
    for (const engine::Shading& shading : display.shadings(format)) {
        if (shading.channel < std::ssize(channels)) {
            curves.push_back({&channels[static_cast<std::size_t>(shading.channel)],
                              ui::rgb(legibleColor(display, format, shading.channel)),
                              channelName(format, shading.channel, results.frame->labels())});
        }
    }
    return curves;
}

Interval valuesOf(const std::vector<Curve>& curves) {
    Interval all{INFINITY, -INFINITY};
    for (const Curve& curve : curves) {
        for (const double value : *curve.values) {
            all = std::isfinite(value)
                      ? Interval{std::min(all.low, value), std::max(all.high, value)}
                      : all;
        }
    }
    const double margin = all.width() > 0 ? 0.05 * all.width() : 0.5 + 1e-3 * std::abs(all.low);
    return all.width() >= 0 ? Interval{all.low - margin, all.high + margin} : Interval{};
}

/// Steps that share a column of pixels are drawn as their extent, so that no peak is lost.
void drawCurve(ImDrawList& list, const ui::PlotBox& box, const std::vector<double>& distances,
               const Curve& curve) {
    std::optional<ImVec2> last;
    for (std::size_t step = 0; step < distances.size();) {
        const double value = (*curve.values)[step];
        if (!std::isfinite(value)) {
            last.reset();
            ++step;
            continue;
        }
        const ImVec2 first = box.place(distances[step], value);
        list.AddLine(last.value_or(first), first, curve.color, 1.3F * px(1));
        ImVec2 top = first;
        ImVec2 bottom = first;
        for (; step < distances.size() && std::isfinite((*curve.values)[step]); ++step) {
            const ImVec2 at = box.place(distances[step], (*curve.values)[step]);
            if (at.x >= first.x + 1) {
                break;
            }
            top.y = std::min(top.y, at.y);
            bottom.y = std::max(bottom.y, at.y);
            last = at;
        }
        if (top.y < bottom.y) {
            list.AddLine(top, bottom, curve.color, 1.3F * px(1));
        }
    }
}

/// The values at the step under the pointer.
void readOut(const ui::PlotBox& box, const LineProfile& line, const std::vector<Curve>& curves) {
    const std::vector<double>& distances = line.profile.distances;
    const double wanted =
        box.along.high * (ImGui::GetIO().MousePos.x - box.from.x) / (box.to.x - box.from.x);
    const auto step = static_cast<std::size_t>(
        std::ranges::min_element(distances, {}, [&](double at) { return std::abs(at - wanted); }) -
        distances.begin());
    ImDrawList& list = *ImGui::GetWindowDrawList();
    box.mark(distances[step], ui::rgb(0xffffff, 90));
    const bool left = box.column(distances[step]) > (box.from.x + box.to.x) / 2;
    ImVec2 at(left ? box.from.x + px(4) : box.to.x - px(4), box.from.y + px(4));
    const auto tag = [&](const std::string& words, ImU32 color) {
        ui::drawTag(list, at, {left ? 0.0F : 1.0F, 0}, words, color);
        at.y += ui::measure(words, ui::Font::Small).y + px(4);
    };
    tag(fmt::format("{} {}", ui::brief(distances[step], 4), line.unit.empty() ? "px" : line.unit),
        ui::color::text);
    for (const Curve& curve : curves) {
        tag(fmt::format("{}: {}", curve.name, ui::brief((*curve.values)[step])), curve.color);
    }
}

void drawLinePlot(const Results& results, const document::Display& display) {
    const float width = ImGui::GetContentRegionAvail().x;
    // A height that followed `width` would bring the scroll bar, which narrows it, on and off.
    const float height = std::round(std::min(0.7F * ImGui::GetWindowWidth(), px(300)));
    ImGui::InvisibleButton("profile", {width, height});
    if (!results.line || !results.processed || results.line->profile.distances.size() < 2) {
        return;
    }
    const LineProfile& line = *results.line;
    const std::vector<Curve> curves = curvesOf(results, display);
    const ui::PlotBox box{ImGui::GetItemRectMin() + ImVec2(px(40), px(6)),
                          ImGui::GetItemRectMax() - ImVec2(0, px(34)),
                          {0, line.profile.distances.back()},
                          valuesOf(curves)};
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(box.from, box.to, ui::color::well);
    std::vector<ui::Tick> ticks;
    for (const double distance : document::axisTicks(box.along, 5)) {
        ticks.push_back({distance, ui::brief(distance)});
    }
    box.drawAxes(ticks, 4);
    ui::drawText(list, {std::round((box.from.x + box.to.x) / 2), ImGui::GetItemRectMax().y},
                 {0.5F, 1}, "Distance in " + (line.unit.empty() ? "pixels" : line.unit),
                 ui::color::dim);
    for (const Curve& curve : curves) {
        drawCurve(list, box, line.profile.distances, curve);
    }
    if (ImGui::IsItemHovered()) {
        readOut(box, line, curves);
    }
}

void chooseLine(document::Editor& editor, const Mark& shown, float width) {
    const std::vector<Mark>& marks = editor.document().marks;
    ImGui::SetNextItemWidth(width);
    if (ImGui::BeginCombo(
            "##line", ui::fitted("Line " + shown.name, width - px(36), ui::Font::Body).c_str())) {
        for (std::size_t index = 0; index < marks.size(); ++index) {
            if (marks[index].kind == Mark::Kind::Line) {
                ImGui::PushID(static_cast<int>(index));
                if (ui::listRow(&marks[index] == &shown)) {
                    editor.selectMark(index);
                    ImGui::CloseCurrentPopup();
                }
                ui::text("Line " + marks[index].name);
                ImGui::PopID();
            }
        }
        ImGui::EndCombo();
    }
}

} // namespace

void drawLinePanel(Work& work, const Evaluation& live, const document::Display& display,
                   Actions& actions) {
    const Mark* line = work.line();
    if (line == nullptr) {
        ui::paragraph("Drag across a structure with the Line tool (Shift+L) to plot its profile.");
        return;
    }
    const float full = ImGui::GetContentRegionAvail().x;
    const float half = ui::share(2);
    chooseLine(work.editor, *line, half);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(half);
    if (int width = std::max(1, static_cast<int>(std::lround(std::min(line->width, 1e6))));
        ImGui::DragInt("##width", &width, 0.1F, 1, 999, "Width %d px",
                       ImGuiSliderFlags_AlwaysClamp)) {
        work.tools.lineWidth = width;
        work.editor.changeMark(static_cast<std::size_t>(line - work.document().marks.data()),
                               [&](Mark& it) { it.width = width; });
    }
    ui::tooltip("Each value is the mean across this width. Drag, or double-click to type.");

    const Results& results = *live.results;
    drawLinePlot(results, display);
    if (results.line && !results.line->error.empty()) {
        ui::paragraph(results.line->error, ui::color::error);
    } else if (results.line && results.line->profile.stepsOff > 0) {
        ui::paragraph("What lies off the image is left out.", ui::color::warning, ui::Font::Small);
    }
    const std::optional<PixelSize> pixel = work.pixelSize();
    ImGui::AlignTextToFramePadding();
    ui::text(fmt::format("{} {} long",
                         ui::brief(document::lengthOf(*line, pixel.value_or(PixelSize{})), 4),
                         pixel ? pixel->unit : "pixels"),
             ui::color::dim);
    ImGui::SameLine(full - half);
    commandButton(actions, "Line profiles…", "Export…", half);
}

} // namespace txs::viewer
