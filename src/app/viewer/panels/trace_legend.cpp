#include <algorithm>
#include <set>

#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// The regions on screen that a trace is of.
std::set<document::RegionId> regionsOfTrace(const document::Editor& editor, const Trace& trace) {
    if (trace.region != 0) {
        return editor.document().find(trace.region) != nullptr ? std::set{trace.region}
                                                               : std::set<document::RegionId>();
    }
    std::set<document::RegionId> ids;
    for (const document::Item& item : editor.document().items) {
        if (item.region->name == trace.name) {
            ids.insert(item.id);
        }
    }
    return ids;
}

} // namespace

float traceLegendWidth(const Measurement::Traces& traces) {
    if (traces.traces.empty()) {
        return px(60);
    }
    const Trace& longest =
        *std::max_element(traces.traces.begin(), traces.traces.end(),
                          [](auto& a, auto& b) { return a.name.size() < b.name.size(); });
    return std::clamp(ui::measure(longest.name, ui::Font::Small).x + px(44), px(60), px(150));
}

bool isTraceSelected(const document::Editor& editor, const Trace& trace) {
    if (trace.region != 0) {
        return editor.isSelected(trace.region);
    }
    return std::ranges::any_of(editor.selection(), [&](document::RegionId id) {
        return editor.document().find(id)->region->name == trace.name;
    });
}

void drawTraceLegend(document::Editor& editor, const Measurement::Traces& traces) {
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(2)});
    ui::visibleRows(traces.traces.size(), [&](std::size_t row) {
        const Trace& trace = traces.traces[row];
        const bool selected = isTraceSelected(editor, trace);
        if (ui::listRow(selected)) {
            if (!ImGui::GetIO().KeyCtrl && !selected) {
                editor.select({});
            }
            for (const document::RegionId id : regionsOfTrace(editor, trace)) {
                editor.toggleSelected(id);
            }
        }
        ui::swatch(ui::rgb(trace.color));
        ImGui::SameLine();
        ui::text(ui::fitted(trace.name, ImGui::GetContentRegionAvail().x, ui::Font::Small),
                 ui::color::text, ui::Font::Small);
    });
    ImGui::PopStyleVar();
}

} // namespace txs::viewer
