#include <array>
#include <cfloat>
#include <cmath>

#include "document/shapes.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/bridge.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

void drawDisagreement(const ImageFormat& format, const RegionResult& result) {
    const Disagreement& disagreement = *result.disagreement;
    const bool openCv = result.item.region->rule == FillRule::OpenCv;
    ui::heading(fmt::format("The rules differ on {} pixels", disagreement.count));
    const std::array<std::string, 4> headers{"Mean", "opencv", "center", "change"};
    if (!ui::beginFigures("rules", headers)) {
        return;
    }
    for (std::size_t channel = 0; channel < disagreement.other.size(); ++channel) {
        const double own = result.statistics->at(channel).mean();
        const double other = disagreement.other[channel].mean();
        ImGui::TableNextColumn();
        ui::text(channelName(format, static_cast<int>(channel)), ui::color::dim, ui::Font::Small);
        for (const std::string& cell :
             {ui::brief(openCv ? own : other, 6), ui::brief(openCv ? other : own, 6),
              fmt::format("{:+.3g}", openCv ? other - own : own - other)}) {
            ImGui::TableNextColumn();
            ui::figure(cell);
        }
    }
    ImGui::EndTable();
}

void editProperties(document::Editor& editor, Dialogs& dialogs, const document::Item& item) {
    ImVec4 color = ImGui::ColorConvertU32ToFloat4(ui::rgb(item.color()));
    if (ImGui::ColorEdit3("##colour", &color.x,
                          ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoTooltip)) {
        const auto level = [](float share) {
            return static_cast<std::uint32_t>(std::lround(255 * share));
        };
        editor.change(item.id, [&](Region& it) {
            it.color = level(color.x) << 16U | level(color.y) << 8U | level(color.z);
        });
    }
    ImGui::SameLine(0, px(4));
    const bool classes = editor.fresh.className.has_value();
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(136) -
                            (classes ? ImGui::GetFrameHeight() : 0));
    if (dialogs.take(Ask::Rename)) {
        ui::Bridge::focusNextItem();
    }
    std::string name = item.region->name;
    if (ui::textField("##name", name, "Name", ImGuiInputTextFlags_AutoSelectAll)) {
        editor.change(item.id, [&](Region& it) { it.name = name; });
    }
    if (classes) {
        ImGui::SameLine(0, 0);
        dialogs.ask = ui::iconButton("class", ui::Icon::Down) ? Ask::Class : dialogs.ask;
        ui::tooltip("Choose the class (Q)");
    }
    ImGui::SameLine();
    int rule = static_cast<int>(item.region->rule);
    if (ui::segmented("rule", {"opencv", "center"}, rule)) {
        editor.change(item.id,
                      [&](Region& it) { document::setRule(it, static_cast<FillRule>(rule)); });
    }
    ui::tooltip("opencv: the pixels of cv::fillPoly, edges included.\ncenter: those whose centres "
                "are inside, as in ImageJ.\nU switches. D marks where they differ.");
}

void editVertex(document::Editor& editor, const document::VertexRef& vertex, Point at) {
    const bool chosen = editor.selectedVertex() == vertex;
    ImGui::AlignTextToFramePadding();
    const bool simple = vertex.part == 0 && vertex.ring == 0;
    ui::text(simple ? std::to_string(vertex.index)
                    : fmt::format("{}.{}.{}", vertex.part, vertex.ring, vertex.index),
             chosen ? ui::color::accent : ui::color::dim, ui::Font::Small);
    ImGui::SameLine(px(56));
    const float width = (ImGui::GetContentRegionAvail().x - px(4)) / 2;
    bool changed = false;
    for (double* value : {&at.x, &at.y}) {
        ImGui::SetNextItemWidth(width);
        changed =
            ImGui::InputDouble(value == &at.x ? "##x" : "##y", value, 0, 0, "%.10g") || changed;
        if (ImGui::IsItemActivated()) {
            editor.selectVertex(vertex);
        }
        if (value == &at.x) {
            ImGui::SameLine(0, px(4));
        }
    }
    if (changed) {
        editor.moveVertex(vertex, at);
    }
}

void editVertices(document::Editor& editor, const document::Item& item) {
    // The first vertex of each ring, with its row.
    std::vector<std::pair<std::size_t, document::VertexRef>> starts;
    std::size_t rows = 0;
    const std::vector<Part>& parts = item.region->parts;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        for (std::size_t ring = 0; ring < parts[part].rings.size(); ++ring) {
            starts.push_back({rows, {item.id, part, ring, 0}});
            // A shape is listed by two corners.
            rows += shapeOf(parts[part]) ? 2 : parts[part].rings[ring].size();
        }
    }
    if (rows == 0) {
        return;
    }
    const std::optional<Shape> shape = shapeOf(*item.region);
    ui::heading(shape ? fmt::format("{}, {} × {}: corners (x, y)",
                                    shape->kind == Shape::Kind::Ellipse ? "Ellipse" : "Rectangle",
                                    ui::brief(shape->width()), ui::brief(shape->height()))
                      : fmt::format("{} vertices (x, y)", rows));
    ImGui::BeginChild("vertices", {0, std::max(ImGui::GetContentRegionAvail().y, px(84))});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(2)});
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(6), px(2)});
    const auto& chosen = editor.selectedVertex();
    for (const auto& [row, start] : starts) {
        if (chosen && chosen->part == start.part && chosen->ring == start.ring &&
            !ImGui::IsWindowHovered()) {
            ui::revealRow(row + chosen->index, ImGui::GetFrameHeightWithSpacing());
        }
    }
    ui::visibleRows(rows, [&](std::size_t row) {
        auto [first, vertex] = *std::find_if(starts.rbegin(), starts.rend(),
                                             [&](auto& start) { return start.first <= row; });
        vertex.index = row - first;
        editVertex(editor, vertex,
                   document::findVertex(editor.document(), vertex).value_or(Point{}));
    });
    ImGui::PopStyleVar(2);
    ImGui::EndChild();
}

} // namespace

// Three channels to a table, which is what the panel's width holds.
void drawStatistics(const ImageFormat& format, const Statistics& statistics, ImU32 color,
                    bool scaled) {
    constexpr std::array names{"Count", "Sum", "Mean",      "Std dev",
                               "Min",   "Max", "Mean, 0–1", "Std, 0–1"};
    const std::size_t step = statistics.size() == 4 ? 2 : 3;
    for (std::size_t first = 0; first < statistics.size(); first += step) {
        const std::size_t end = std::min(first + step, statistics.size());
        std::vector<std::string> headers{""};
        for (std::size_t channel = first; channel < end; ++channel) {
            headers.push_back(channelName(format, static_cast<int>(channel)));
        }
        if (!ui::beginFigures(headers[1].c_str(), headers)) {
            continue;
        }
        for (std::size_t row = 0; row < names.size() - (scaled ? 0 : 2); ++row) {
            ImGui::TableNextColumn();
            ui::text(names.at(row), ui::color::dim, ui::Font::Small);
            for (std::size_t channel = first; channel < end; ++channel) {
                const ChannelStatistics& of = statistics[channel];
                const std::array values{static_cast<double>(of.count),
                                        of.sum(),
                                        of.mean(),
                                        of.stddev(),
                                        of.min,
                                        of.max,
                                        of.mean() / fullScale(format.type),
                                        of.stddev() / fullScale(format.type)};
                const double value = of.count == 0 && row > 1 ? NAN : values.at(row);
                ImGui::TableNextColumn();
                ui::figure(ui::brief(value, statistics.size() == 1 ? 10 : row < 6 ? 7 : 4), color);
                ui::tooltip(ui::brief(value, 17));
            }
        }
        ImGui::EndTable();
    }
}

void drawDetails(document::Editor& editor, const Evaluation& live, Dialogs& dialogs) {
    const Results& results = *live.results;
    const ImU32 color = live.slow() ? ui::color::faint : ui::color::text;
    if (editor.selected() == nullptr) {
        if (results.whole && results.processed) {
            ui::heading("Whole frame");
            drawStatistics(results.processed->format, *results.whole, color);
        }
        return;
    }
    // A copy, since the edits below replace the document's.
    const document::Item item = *editor.selected();
    ImGui::PushID(static_cast<int>(item.id));
    editProperties(editor, dialogs, item);
    if (bool processed = item.region->processed;
        ImGui::Checkbox("Filter and fill it", &processed)) {
        editor.change(item.id, [&](Region& it) { it.processed = processed; });
    }
    ui::tooltip("Off, it keeps the input's pixels and is only measured (Shift+I)");
    const RegionResult* result = results.find(item.id);
    if (result != nullptr && result->statistics && results.processed) {
        drawStatistics(results.processed->format, *result->statistics, color);
        if (live.request.disagreement && result->disagreement) {
            drawDisagreement(results.processed->format, *result);
        }
    }
    editVertices(editor, item);
    ImGui::PopID();
}

} // namespace txs::viewer
