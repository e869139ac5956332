#include <algorithm>

#include "viewer/panels/timings.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using engine::formatSeconds;
using engine::SpeedChange;
using ui::px;

ImU32 verdictColor(const SpeedChange& change) {
    return change.verdict == SpeedChange::Verdict::Faster   ? ui::color::good
           : change.verdict == SpeedChange::Verdict::Slower ? ui::color::warning
                                                            : ui::color::dim;
}

std::string briefVerdict(const SpeedChange& change) {
    return change.verdict == SpeedChange::Verdict::WithinNoise ? "within the noise"
                                                               : change.describe();
}

std::string spreadText(const engine::Times& times) {
    return times.each.size() < 4 ? "–" : fmt::format("{:.0f}%", 100 * times.spread());
}

void drawSegments(const PassFindings& passes, ImVec2 from, ImVec2 to, std::string& tip) {
    const double total = passes.seconds() + 1e-12;
    float left = from.x;
    double before = 0;
    for (const engine::PassRow& row : passes.rows) {
        before += row.times.seconds();
        const float right =
            from.x + std::round(static_cast<float>(before / total) * (to.x - from.x));
        // A gap parts two stages of one colour.
        ImGui::GetWindowDrawList()->AddRectFilled(
            {left, from.y + px(5)}, {right - (right - left > 2 ? 1.0F : 0.0F), to.y - px(5)},
            stageColor(row.times.kind));
        if (ImGui::IsMouseHoveringRect({left, from.y}, {right, to.y})) {
            tip = fmt::format("{}: {}, {:.0f}%.", row.name, formatSeconds(row.times.seconds()),
                              100 * row.times.seconds() / total);
        }
        left = right;
    }
}

ui::Figures::Row passRow(const engine::PassRow& row, const PassFindings& passes) {
    const engine::StageTimes& times = row.times;
    const bool warm = !times.warm.each.empty();
    const double rate = times.bytesPerSecond();
    const bool rated = warm && rate > 0 && passes.copyBandwidth > 0;
    std::string tip = row.joined() ? "These steps were joined into one pass. " : "";
    tip += row.hasPicture ? "Click for its picture (F7)." : "";
    return {.name = row.name + (row.joined() ? ", joined" : ""),
            .cells = {{formatSeconds(times.seconds()), warm ? ui::color::text : ui::color::dim,
                       warm ? fmt::format("The median of {} warm runs. The first took {}.",
                                          times.warm.each.size(), formatSeconds(times.first))
                            : "One cold run"},
                      {spreadText(times.warm), ui::color::dim,
                       "The distance between the quartiles, as a share of the median"},
                      {rated ? fmt::format("{:.0f}%", 100 * rate / passes.copyBandwidth) : "–",
                       ui::color::dim,
                       rated ? fmt::format("It reads and writes {:.2f} GB/s, and a plain copy "
                                           "{:.1f}. Near 100%, it is bound by memory.",
                                           rate / 1e9, passes.copyBandwidth / 1e9)
                             : ""}},
            .tip = tip,
            .swatch = stageColor(times.kind),
            .selected = passes.picture && passes.picture->name == row.name};
}

void drawPassRows(const PassFindings& passes, Profiling& profiling) {
    ui::Figures table{"pass", {passes.cold() ? "first run" : "time", "spread", "of copy"}};
    std::vector<const engine::PassRow*> owners;
    for (const engine::PassRow& row : passes.rows) {
        table.rows.push_back(passRow(row, passes));
        owners.push_back(&row);
        for (std::size_t i = 0; row.joined() && passes.alone && i < passes.alone->rows.size();
             ++i) {
            const engine::StepTable::Row& step = passes.alone->rows[i];
            if (step.runs.front() && std::ranges::count(row.steps, step.step) > 0) {
                table.rows.push_back(
                    {"     " + step.name + " alone",
                     {{formatSeconds(step.runs.front()->seconds()), ui::color::dim},
                      {spreadText(step.runs.front()->totals()), ui::color::dim}},
                     "What the step takes when it is run on its own"});
                owners.push_back(nullptr);
            }
        }
    }
    if (passes.rows.size() > 1) {
        table.rows.push_back({"all",
                              {{formatSeconds(passes.seconds()),
                                passes.cold() ? ui::color::dim : ui::color::text}}});
        owners.push_back(nullptr);
    }
    if (const std::optional<std::size_t> clicked = ui::drawFigures(table);
        clicked && owners[*clicked] != nullptr && owners[*clicked]->hasPicture) {
        profiling.picture = table.rows[*clicked].selected ? "" : owners[*clicked]->name;
    }
}

void drawSideBySide(const engine::StepTable& steps) {
    ui::Figures table{"step", steps.routes};
    for (const engine::StepTable::Row& step : steps.rows) {
        ui::Figures::Row& row = table.rows.emplace_back(ui::Figures::Row{step.name});
        const std::optional<std::size_t> fastest = step.fastest();
        for (const std::optional<engine::Runs>& runs : step.runs) {
            const bool wins = fastest == row.cells.size();
            row.cells.push_back(
                !runs ? ui::Figures::Cell{"–", ui::color::dim, "The shader does not run there"}
                      : ui::Figures::Cell{formatSeconds(runs->seconds()),
                                          wins ? ui::color::good : ui::color::text,
                                          fmt::format("{}Spread {}, with its input already there.",
                                                      wins ? "The fastest, beyond the noise. " : "",
                                                      spreadText(runs->totals()))});
        }
    }
    ui::drawFigures(table);
    ui::paragraph(steps.note, ui::color::dim, ui::Font::Small);
}

void drawSweep(const engine::GroupSweep& sweep) {
    ui::Figures table{"group", {"time", "spread", "pixels"}};
    for (const engine::GroupSweep::Row& size : sweep.rows) {
        if (!size.outcome) {
            table.rows.push_back({size.name(), {{"refused", ui::color::dim}}, size.error});
            continue;
        }
        const engine::Outcome& outcome = *size.outcome;
        const bool written = &size == sweep.rows.data();
        const bool faster = outcome.speed.verdict == SpeedChange::Verdict::Faster;
        table.rows.push_back(
            {size.name(),
             {{formatSeconds(outcome.after.seconds()),
               faster && !outcome.pixels.any() ? ui::color::good : ui::color::text},
              {spreadText(outcome.after.totals()), ui::color::dim},
              {written                ? ""
               : outcome.pixels.any() ? "differ"
                                      : "same",
               outcome.pixels.any() ? ui::color::warning : ui::color::dim}},
             written ? "" : outcome.describe()});
    }
    ui::paragraph(sweep.conclusion(), ui::color::text, ui::Font::Small);
    if (!table.rows.empty()) {
        ui::drawFigures(table);
    }
}

} // namespace

void drawTimingBar(const Results& results, Actions& actions) {
    const PassFindings& passes = results.passes;
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size(ImGui::GetContentRegionAvail().x, ImGui::GetTextLineHeight());
    const Command& panel = command("Profile panel");
    if (ImGui::InvisibleButton("timings", size)) {
        actions.request(panel);
    }
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const bool hovered = ImGui::IsItemHovered();
    const std::string where = results.worker.software ? "software GL" : results.worker.kind;
    ui::drawText(list, at + ImVec2(0, px(1)), {0, 0}, where, ui::color::dim);
    ui::drawText(list, at + ImVec2(size.x, px(1)), {1, 0}, formatSeconds(passes.seconds()),
                 passes.cold() ? ui::color::faint
                 : hovered     ? ui::color::text
                               : ui::color::dim,
                 ui::Font::Mono);
    ImVec2 end = at + size - ImVec2(ui::measure(" 00.0 ms", ui::Font::Mono).x, 0);
    const std::string news =
        passes.cold() ? "first run"
        : passes.edit ? briefVerdict(passes.edit->speed) +
                            (passes.edit->pixels.any() ? ", pixels changed" : ", same pixels")
                      : "";
    if (!news.empty()) {
        ui::drawText(list, {end.x, at.y + px(1)}, {1, 0}, news,
                     passes.edit ? verdictColor(passes.edit->speed) : ui::color::faint);
        end.x -= ui::measure(news, ui::Font::Small).x + px(8);
    }
    const ImVec2 start = at + ImVec2(ui::measure(where, ui::Font::Small).x + px(8), 0);
    std::string tip = passes.edit ? "Since the last edit: " + passes.edit->describe() + "."
                                  : "The filters, the fill and the regions' figures.";
    if (end.x > start.x) {
        drawSegments(passes, start, end, tip);
    }
    ui::tooltip(fmt::format("{} Click for each pass ({}).", tip, panel.firstKey()));
}

void drawPasses(const PassFindings& passes, Profiling& profiling, Actions& actions) {
    if (passes.rows.empty()) {
        ui::paragraph("Each pass of the filters is timed here, with the fill and the regions' "
                      "figures.");
        return;
    }
    const float half = ui::share(2);
    commandButton(actions, "Time fragment, compute and the CPU", "Side by side", half);
    ImGui::SameLine();
    commandButton(actions, "Sweep the work-group size", "Work groups", half);
    const bool sweeping = profiling.sweep && passes.canSweep;
    const bool comparing = profiling.sideBySide && passes.hasChain();
    if (sweeping && passes.sweeps) {
        std::ranges::for_each(*passes.sweeps, drawSweep);
    }
    if (comparing && passes.sideBySide) {
        drawSideBySide(*passes.sideBySide);
    }
    if (passes.problem.empty() &&
        ((comparing && !passes.sideBySide) || (sweeping && !passes.sweeps))) {
        ui::paragraph("Timing…");
    }
    drawPassRows(passes, profiling);
    if (passes.edit) {
        ui::paragraph("Since the last edit: " + passes.edit->describe() + ".",
                      verdictColor(passes.edit->speed), ui::Font::Small);
    }
    if (passes.faults && passes.faults->empty()) {
        ui::paragraph("No fault was found in any pass.", ui::color::dim, ui::Font::Small);
    }
    for (std::size_t i = 0; passes.faults && i < passes.faults->size(); ++i) {
        ui::paragraph(passes.faults->at(i).describe(), ui::color::warning, ui::Font::Small);
    }
    if (!passes.problem.empty()) {
        ui::paragraph(passes.problem, ui::color::error, ui::Font::Small);
    }
    if (!comparing || !passes.sideBySide) {
        ui::paragraph(passes.timer, ui::color::dim, ui::Font::Small);
    }
}

} // namespace txs::viewer
