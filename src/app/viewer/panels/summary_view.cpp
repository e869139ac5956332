#include <array>
#include <cfloat>
#include <cmath>

#include "io/strings.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/bars.hpp"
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

/// The colour channels' histograms, and their pooled percentiles.
void drawPooledValues(SummaryRows pool, const ImageFormat& format, const Frame& shown,
                      const document::Display& display) {
    const auto colors = pool.first(static_cast<std::size_t>(format.colorChannels()));
    document::Interval range{HUGE_VAL, -HUGE_VAL};
    for (const engine::SummaryRow& row : colors) {
        if (!row.hasValues() || !std::isfinite(row.totals.max - row.totals.min)) {
            return;
        }
        range = {std::min<double>(range.low, row.totals.min),
                 std::max<double>(range.high, row.totals.max)};
    }
    // Whole values fill whole bins, or some bins would hold more of them than others.
    const double step = isFloating(format.type) ? std::max(range.width(), 1e-9) / 127
                                                : std::ceil((range.width() + 1) / 128);
    std::vector<ui::Bars> all;
    ui::Figures table{.headers = {"p1", "median", "p99"}};
    for (const engine::SummaryRow& row : colors) {
        const auto channel = static_cast<int>(row.channel);
        all.push_back(
            {std::vector<double>(static_cast<std::size_t>(range.width() / step) + 1),
             ui::rgb(legibleColor(display, format, channel), colors.size() == 1 ? 190 : 120)});
        for (const auto& [value, count] : row.tally.values.entries) {
            all.back().counts[static_cast<std::size_t>((value - range.low) / step)] +=
                static_cast<double>(count);
        }
        table.rows.push_back({channelName(format, channel, shown.labels())});
        for (const double value : row.tally.values.quantiles(std::array{0.01, 0.5, 0.99})) {
            table.rows.back().cells.push_back({ui::brief(value, 6), ui::color::text});
        }
    }
    ui::beginBars("pooled", {ImGui::GetContentRegionAvail().x, ui::px(56)});
    ui::drawBars(all, true);
    ui::tooltip(
        "Every pixel of the set, on a logarithmic scale, as summary --histogram counts them");
    ui::labelEnds(range.low, range.high);
    ui::drawFigures(table);
}

void drawWholeFrames(const engine::Summary& summary, const Frame& shown,
                     const document::Display& display, bool whole) {
    drawPoolHeading("Whole frames, as stored", summary, whole);
    forEachPool(summary.rows(), [&](SummaryRows pool) {
        Statistics totals;
        for (const engine::SummaryRow& row : pool) {
            totals.push_back(row.totals);
        }
        ui::text(fmt::format("{} of {}{}", io::counted(pool.front().frames, "frame"),
                             toString(pool.front().type), whole ? "" : " so far"),
                 ui::color::dim, ui::Font::Small);
        const ImageFormat format = pooledFormat(pool, shown.format());
        ImGui::PushID(static_cast<int>(format.type));
        drawStatistics(format, shown.labels(), totals, whole ? ui::color::text : ui::color::faint,
                       !isFloating(pool.front().type));
        drawPooledValues(pool, format, shown, display);
        ImGui::PopID();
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
            channelName(pooledFormat(widest, shown.format()), channel, shown.labels()));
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

void drawSummary(const Browsing& browsing, const Measuring& measuring, const Work& work,
                 const document::Display& display) {
    const Frame& shown = *work.frame();
    if (const Survey* survey = browsing.survey()) {
        drawWholeFrames(survey->summary(), shown, display,
                        !browsing.reading() && !browsing.stopped());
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
