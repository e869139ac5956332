#include <cfloat>

#include "io/strings.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using SummaryRows = std::span<const engine::SummaryRow>;

/// Calls `draw` with the channels of each name and sample type.
template <typename Draw> void forEachPool(SummaryRows rows, const Draw& draw) {
    while (!rows.empty()) {
        const auto end = std::find_if(rows.begin(), rows.end(), [&](const engine::SummaryRow& row) {
            return row.region != rows.front().region || row.type != rows.front().type;
        });
        draw(SummaryRows(rows.begin(), end));
        rows = SummaryRows(end, rows.end());
    }
}

ImageFormat pooledFormat(SummaryRows pool, const ImageFormat& shown) {
    return {1, 1, static_cast<int>(pool.size()), pool.front().type,
            shown.dataChannels || pool.size() > 4};
}

void drawPoolHeading(const std::string& words, const engine::Summary& summary, bool whole) {
    ImGui::PushID(words.c_str());
    ImGui::AlignTextToFramePadding();
    ui::text(words, ui::color::text, ui::Font::Strong);
    ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - ui::px(56));
    ImGui::BeginDisabled(!whole);
    if (ImGui::Button("Copy", {-FLT_MIN, 0})) {
        ImGui::SetClipboardText(engine::summaryTable(summary, {}).c_str());
    }
    ImGui::EndDisabled();
    ui::tooltip("The table that texelscope summary prints");
    ImGui::PopID();
    for (const std::string& line : summary.notices()) {
        ui::paragraph("Note: " + line + ".", ui::color::warning, ui::Font::Small);
    }
}

void drawWholeFrames(const engine::Summary& summary, const Frame& shown, bool whole) {
    drawPoolHeading("Whole frames, as stored", summary, whole);
    forEachPool(summary.rows(), [&](SummaryRows pool) {
        Statistics totals;
        for (const engine::SummaryRow& row : pool) {
            totals.push_back(row.totals);
        }
        ui::text(fmt::format("{} of {}{}", io::counted(pool.front().frames, "frame"),
                             toString(pool.front().type), whole ? "" : " so far"),
                 ui::color::dim, ui::Font::Small);
        drawStatistics(pooledFormat(pool, shown.image.format()), shown.labels(), totals,
                       whole ? ui::color::text : ui::color::faint, !isFloating(pool.front().type));
    });
}

void drawByName(const engine::Summary& summary, const Frame& shown, bool whole) {
    drawPoolHeading("Mean by name", summary, whole);
    const std::vector<engine::SummaryRow> rows = summary.rows();
    const bool mixed = std::any_of(rows.begin(), rows.end(),
                                   [&](auto& row) { return row.type != rows.front().type; });
    SummaryRows widest;
    forEachPool(rows,
                [&](SummaryRows pool) { widest = pool.size() > widest.size() ? pool : widest; });
    ui::Figures table{.headers = {"frames"}};
    for (int channel = 0; channel < std::ssize(widest); ++channel) {
        table.headers.push_back(
            channelName(pooledFormat(widest, shown.image.format()), channel, shown.labels()));
    }
    std::vector<ui::Decimals> means(widest.size());
    forEachPool(rows, [&](SummaryRows pool) {
        for (std::size_t channel = 0; channel < pool.size(); ++channel) {
            means[channel].note(pool[channel].totals.mean());
        }
    });
    const ImU32 color = whole ? ui::color::text : ui::color::faint;
    forEachPool(rows, [&](SummaryRows pool) {
        table.rows.push_back(
            {pool.front().region + (mixed ? fmt::format(" ({})", toString(pool.front().type)) : ""),
             {{std::to_string(pool.front().frames), color}}});
        for (std::size_t channel = 0; channel < pool.size(); ++channel) {
            const double mean = pool[channel].totals.mean();
            table.rows.back().cells.push_back(
                {means[channel].text(mean), color, ui::brief(mean, 17)});
        }
    });
    ui::drawFigures(table);
}

} // namespace

void drawSummary(const Browsing& browsing, const Measuring& measuring, const Work& work) {
    const Frame& shown = *work.frame();
    if (const Survey* survey = browsing.survey()) {
        drawWholeFrames(survey->summary(), shown, !browsing.reading() && !browsing.stopped());
    }
    if (work.document().items.empty() && !work.perImage()) {
        return;
    }
    ImGui::Dummy({0, ui::px(4)});
    if (measuring.isCurrent(work)) {
        drawByName(measuring.latest->summary(), shown, measuring.whole);
    } else {
        ui::paragraph("\"Measure all\" adds the regions' figures, pooled by name.");
    }
}

} // namespace txs::viewer
