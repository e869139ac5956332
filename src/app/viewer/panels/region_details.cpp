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

/// The pixels and the means that each rule would give.
void drawDisagreement(const ImageFormat& format, std::span<const ChannelLabel> labels,
                      const RegionResult& result) {
    const Disagreement& disagreement = *result.disagreement;
    ui::heading(fmt::format("The rules differ on {} pixels", disagreement.count));
    ui::Figures table{.rows = {{"Pixels"}}};
    ui::Decimals means(6);
    for (const ChannelStatistics& channel : *result.statistics) {
        means.note(channel.mean());
        table.rows.push_back(
            {"Mean " + channelName(format, static_cast<int>(table.rows.size()) - 1, labels)});
    }
    for (const FillRule rule : everyFillRule) {
        const Statistics& under = disagreement.byRule.at(static_cast<std::size_t>(rule));
        const ImU32 color = rule == result.item.region->rule ? ui::color::text : ui::color::dim;
        table.headers.emplace_back(toString(rule));
        table.rows[0].cells.push_back({std::to_string(under.front().count), color});
        for (std::size_t channel = 0; channel < under.size(); ++channel) {
            const double mean = under[channel].mean();
            table.rows.at(channel + 1)
                .cells.push_back({means.text(mean), color,
                                  fmt::format("{:+.3g} from this region's rule",
                                              mean - result.statistics->at(channel).mean())});
        }
    }
    ui::drawFigures(table);
}

void editName(document::Editor& editor, Dialogs& dialogs, const document::Item& item) {
    ImVec4 color = ImGui::ColorConvertU32ToFloat4(ui::rgb(item.color()));
    if (ImGui::ColorEdit3("##colour", &color.x,
                          ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoTooltip)) {
        editor.change(item.id, [&](Region& it) { it.color = ui::packedColor(color); });
    }
    ImGui::SameLine(0, px(4));
    const bool classes = editor.fresh.className.has_value();
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x -
                            (classes ? ImGui::GetFrameHeight() : 0));
    if (dialogs.take(Ask::Rename)) {
        ui::Bridge::focusNextItem();
        ImGui::SetScrollHereY();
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
}

void editRule(document::Editor& editor, const document::Item& item) {
    ui::label("Rule");
    int rule = static_cast<int>(item.region->rule);
    if (ui::segmented("rule", {"opencv", "center", "coco"}, rule)) {
        editor.change(item.id,
                      [&](Region& it) { document::setRule(it, static_cast<FillRule>(rule)); });
    }
    ui::tooltip("opencv: the pixels of cv::fillPoly, edges included.\ncenter: those whose centres "
                "are inside, as in ImageJ.\ncoco: those of pycocotools.\nU switches. D marks where "
                "they differ.");
}

void editProcessed(document::Editor& editor, const document::Item& item) {
    if (bool processed = item.region->processed;
        ImGui::Checkbox("Filter and fill it", &processed)) {
        editor.change(item.id, [&](Region& it) { it.processed = processed; });
    }
    ui::tooltip("Off, it keeps the input's pixels and is only measured (Shift+I)");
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

void drawStatistics(const ImageFormat& format, std::span<const ChannelLabel> labels,
                    const Statistics& statistics, ImU32 color, bool scaled,
                    std::optional<std::size_t> onlyChannel) {
    constexpr std::array names{"Pixels", "Sum", "Mean",      "Std dev",
                               "Min",    "Max", "Mean, 0–1", "Std, 0–1"};
    const auto valueOf = [&](const ChannelStatistics& of, std::size_t row) {
        const std::array values{static_cast<double>(of.count),
                                of.sum(),
                                of.mean(),
                                of.stddev(),
                                double{of.min},
                                double{of.max},
                                of.mean() / fullScale(format.type),
                                of.stddev() / fullScale(format.type)};
        return of.count == 0 && row > 1 ? NAN : values.at(row);
    };
    const std::size_t first = onlyChannel.value_or(0);
    const auto shown = std::span(statistics).subspan(first, onlyChannel ? 1 : statistics.size());
    ui::Figures table;
    for (std::size_t channel = first; channel < first + shown.size(); ++channel) {
        table.headers.push_back(ui::fitted(channelName(format, static_cast<int>(channel), labels),
                                           px(90), ui::Font::Small));
    }
    for (std::size_t row = 0; row < names.size() - (scaled ? 0 : 2); ++row) {
        table.rows.push_back({names.at(row)});
        for (const ChannelStatistics& of : shown) {
            ui::Decimals decimals(row >= 6 ? 4 : shown.size() == 1 ? 8 : 6);
            // Colours share a scale, which other channels need not.
            for (const ChannelStatistics& peer :
                 format.dataChannels ? std::span(&of, 1) : std::span(statistics)) {
                decimals.note(valueOf(peer, row));
                // After the count and the sum, the rows go in pairs.
                decimals.note(valueOf(peer, row < 2 ? row : row ^ 1U));
            }
            const double value = valueOf(of, row);
            table.rows.back().cells.push_back({decimals.text(value), color, ui::brief(value, 17)});
        }
    }
    ui::drawFigures(table);
}

void drawDetails(document::Editor& editor, const Evaluation& live, Dialogs& dialogs,
                 Actions& actions) {
    const Results& results = *live.results;
    const ImU32 color = live.slow() ? ui::color::faint : ui::color::text;
    if (editor.selected() == nullptr) {
        if (results.whole && results.processed) {
            ui::heading("Whole frame");
            drawStatistics(
                results.processed->format, results.frame->labels(), *results.whole, color,
                !results.place.calibration &&
                    (!results.wideSamples || isFloating(results.wideSamples->format.type)));
        } else if (!results.sharpened.empty()) {
            ui::heading("Whole frame");
            drawStanding(live.exact.standingOf(ExactWork::Part::Whole), ExactWork::Part::Whole,
                         live, actions);
        }
        return;
    }
    // A copy, since the edits below replace the document's.
    const document::Item item = *editor.selected();
    ImGui::PushID(static_cast<int>(item.id));
    editName(editor, dialogs, item);
    const RegionResult* result = results.find(item.id);
    if (result != nullptr && result->statistics && results.processed) {
        if (live.request.disagreement && result->disagreement) {
            drawDisagreement(results.processed->format, results.frame->labels(), *result);
        } else {
            drawStatistics(results.processed->format, results.frame->labels(), *result->statistics,
                           color, false, result->further->onlyChannel);
        }
    } else {
        drawStanding(live.exact.standingOf(item), ExactWork::Part::Regions, live, actions);
    }
    // A bitmap has the same pixels under every rule.
    if (!std::ranges::all_of(item.region->parts,
                             [](const Part& part) { return bool(part.bitmap); })) {
        editRule(editor, item);
    }
    editProcessed(editor, item);
    editVertices(editor, item);
    ImGui::PopID();
}

} // namespace txs::viewer
