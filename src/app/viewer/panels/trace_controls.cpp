#include <algorithm>

#include <fmt/core.h>

#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// The command pools regions that share a name, which their means alone cannot.
bool canBeBackground(const Measurement::Traces& traces, const std::string& name) {
    return traces.traces.size() > 1 && std::ranges::count(traces.traces, name, &Trace::name) == 1;
}

void chooseBackground(std::string& background, const Measurement::Traces& traces) {
    if (!canBeBackground(traces, background)) {
        background.clear();
    }
    if (traces.traces.size() < 2) {
        return;
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(px(160));
    const std::string shown =
        ui::fitted(background.empty() ? "No background" : "Background: " + background, px(128),
                   ui::Font::Body);
    if (ImGui::BeginCombo("##background", shown.c_str())) {
        ui::visibleRows(traces.traces.size() + 1, [&](std::size_t row) {
            const std::string name = row == 0 ? "" : traces.traces[row - 1].name;
            ImGui::BeginDisabled(row > 0 && !canBeBackground(traces, name));
            if (ui::listRow(name == background)) {
                background = name;
                ImGui::CloseCurrentPopup();
            }
            ui::text(row == 0 ? "None" : name);
            ImGui::EndDisabled();
        });
        ImGui::EndCombo();
    }
    ui::tooltip("Subtract this region's mean from the others', frame by frame");
}

void chooseBaseline(std::optional<engine::BaselineFrames>& baseline, const Plotted& plotted) {
    const std::size_t stride = plotted.stride();
    const std::uint64_t least = 0;
    const std::uint64_t most = std::max<std::size_t>(plotted.points(), 1) - 1;
    ImGui::SameLine();
    const std::string name = ui::fitted("ΔF/F", px(100), ui::Font::Body);
    if (ui::litButton(name.c_str(), baseline.has_value())) {
        const engine::BaselineFrames start{0, stride *
                                                  std::max<std::size_t>(plotted.points() / 10, 1)};
        baseline = baseline ? std::nullopt : std::optional(start);
    }
    ui::tooltip(
        "Plot (F - F0) / F0, where F0 is the mean over the shaded frames. Shift+drag across "
        "the plot chooses them.");
    if (!baseline) {
        return;
    }
    std::uint64_t first = baseline->first / stride;
    std::uint64_t last = (baseline->end - 1) / stride;
    const auto drag = [&](const char* id, std::uint64_t& value, const char* format, float width) {
        ImGui::SameLine(0, px(2));
        ImGui::SetNextItemWidth(px(width));
        const bool moved = ImGui::DragScalar(id, ImGuiDataType_U64, &value, 0.25F, &least, &most,
                                             format, ImGuiSliderFlags_AlwaysClamp);
        ui::tooltip("F0 is the mean over these frames. Drag, or double-click to type.");
        return moved;
    };
    if (drag("##first", first, "from %llu", 68)) {
        baseline = {first * stride, (std::max(first, last) + 1) * stride};
    }
    if (drag("##last", last, "to %llu", 56)) {
        baseline = {std::min(first, last) * stride, (last + 1) * stride};
    }
}

void chooseTimeAxis(Measuring& measuring) {
    std::optional<double>& interval = measuring.choice.interval;
    const bool known = !measuring.plotted.seconds().empty();
    ImGui::SameLine();
    ImGui::SetNextItemWidth(px(92));
    if (ImGui::BeginCombo("##axis", measuring.plotsSeconds() ? "Seconds" : "Frames")) {
        if (ImGui::Selectable("Frames", !measuring.plotsSeconds())) {
            measuring.inSeconds = false;
        }
        if (ImGui::Selectable("Seconds", measuring.plotsSeconds(),
                              known ? 0 : ImGuiSelectableFlags_Disabled)) {
            measuring.inSeconds = true;
        }
        ImGui::Separator();
        ui::text("Seconds between frames, or 0 for the file's", ui::color::dim, ui::Font::Small);
        ImGui::SetNextItemWidth(px(120));
        if (double typed = interval.value_or(0); ImGui::InputDouble(
                "##interval", &typed, 0, 0, "%.8g", ImGuiInputTextFlags_AutoSelectAll)) {
            interval = typed > 0 && typed < 1e12 ? std::optional(typed) : std::nullopt;
            measuring.inSeconds = true;
        }
        ImGui::EndCombo();
    }
    ui::tooltip("What the plot runs along");
}

} // namespace

void drawTraceControls(Measuring& measuring, const Measurement::Traces& traces) {
    document::TraceChoice& choice = measuring.choice;
    if (measuring.latest->followsRegions()) {
        chooseBackground(choice.background, traces);
        chooseBaseline(choice.baseline, measuring.plotted);
    } else {
        choice = {.interval = choice.interval};
    }
    chooseTimeAxis(measuring);
}

} // namespace txs::viewer
