#include <array>
#include <cmath>

#include "viewer/canvas/pixel_probe.hpp"
#include "viewer/panels/timings.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

std::string brushHint(const document::Tools& tools) {
    const bool paints = tools.tool() == document::Tool::Brush;
    const bool keepsOut = tools.brush.keepsOut;
    return fmt::format("{} px (wheel; Ctrl+wheel zooms). {} (Alt+N).{}", tools.brush.size,
                       paints     ? (keepsOut ? "Keeps out of others" : "Paints over others")
                       : keepsOut ? "Keeps to one region"
                                  : "Erases all that it crosses",
                       paints ? " Shift adds to the selection." : "");
}

std::string toolHint(const Work& work) {
    const document::Tools& tools = work.tools;
    if (tools.tool() == document::Tool::Select && work.document().items.empty()) {
        return "P draws a polygon. Ctrl+F adds a filter. Ctrl+K finds any command.";
    }
    if (tools.brushing()) {
        return brushHint(tools);
    }
    if (tools.tool() == document::Tool::Knife) {
        return "Drag right across a region to cut it in two. Shift keeps the cut straight.";
    }
    if (tools.tool() == document::Tool::Polygon && !tools.draft().empty()) {
        return "Enter or the first vertex closes it. Backspace takes a vertex back. Esc cancels.";
    }
    if (tools.role != document::ShapeRole::NewRegion) {
        return tools.role == document::ShapeRole::Hole
                   ? "Draw the hole inside the selected region."
                   : "Draw another part of the selected region.";
    }
    // In the order of Tool.
    constexpr std::array hints{
        "Drag a region or a vertex. Press on an edge to add a vertex. P draws a polygon.",
        "Click to add vertices, or drag one. The right button pans. V selects.",
        "Drag a rectangle. Shift makes a square.",
        "Drag an ellipse. Shift makes a circle.",
        "Hold the button and trace the outline.",
        "Drag a line, or either of its ends. Shift keeps it level, upright or at 45 degrees.",
        "Click an object to outline it. Shift+O sets the level."};
    return hints.at(static_cast<std::size_t>(tools.tool()));
}

/// In the shortest form that is that sample, and then any calibrated value.
std::string sampleText(ImageView pixel, int channel,
                       const std::optional<Calibration>& calibration) {
    const SampleType type = pixel.format.type;
    const Number value = exactSampleAt(pixel, 0, 0, channel);
    const bool fitsFloat = isFloating(type) && type != SampleType::F64;
    std::string text = fitsFloat ? fmt::format("{:>3}", static_cast<float>(value))
                                 : fmt::format("{:>3}", toString(value));
    if (calibration && calibration->suits(type)) {
        text += fmt::format(" ({}{}{})", static_cast<float>(calibration->valueOf(value)),
                            calibration->unit.empty() ? "" : " ", calibration->unit);
    }
    return text;
}

/// `gaps` may be null.
void drawValues(ImageView pixel, const MissingSamples* gaps, const Rect& at,
                const std::optional<Calibration>& calibration = {}) {
    constexpr int mostChannels = 6;
    const ImageFormat& format = pixel.format;
    for (int channel = 0; channel < std::min(format.channels, mostChannels); ++channel) {
        ImGui::SameLine();
        ui::text(gaps != nullptr && lacksSample(*gaps, at.x, at.y, channel)
                     ? "missing"
                     : sampleText(pixel, channel, calibration),
                 channelColor(format, channel), ui::Font::Mono);
    }
    if (format.channels > mostChannels) {
        ImGui::SameLine();
        ui::text("…", ui::color::dim, ui::Font::Mono);
    }
}

/// The latest task that has a label, with its progress and a way to stop it.
bool drawTask(Tasks& tasks, float room) {
    for (auto at = tasks.running().rbegin(); at != tasks.running().rend(); ++at) {
        const std::shared_ptr<Task>& task = *at;
        if (task->label.empty() || task->cancelled) {
            continue;
        }
        const float top = ImGui::GetCursorPosY();
        ui::text(ui::fitted(task->label + "…", room - px(200), ui::Font::Body));
        ImGui::SameLine();
        if (const double progress = task->progress; progress >= 0) {
            ImGui::ProgressBar(static_cast<float>(progress), {px(120), ImGui::GetTextLineHeight()},
                               "");
            ImGui::SameLine();
            // On a line of its own, or it would take the bar's baseline.
            const float after = ImGui::GetCursorPosX();
            ImGui::NewLine();
            ImGui::SetCursorPos({after, top});
            if (ImGui::SmallButton("Cancel")) {
                task->cancelled = true;
            }
        }
        return true;
    }
    return false;
}

struct StatusBar {
    const Work& work;
    const Evaluation& live;
    Tasks& tasks;
    const document::View& view;
    const PixelUnder& pixel;
    const document::Settings& settings;
    Actions& actions;

    void draw();
    void drawPixel(const Rect& at);
    void drawLargePixel(const Rect& at);

    PixelProbe probe_{};
    PixelProbe probeOfB_{};
};

void StatusBar::drawLargePixel(const Rect& at) {
    const Results& results = *live.results;
    if (results.frame.get() != work.frame() || !results.source) {
        return;
    }
    if (const ImageView stored = probe_.read(results, results.source, at); stored.data != nullptr) {
        drawValues(stored, &probe_.missing(), {}, work.frame()->metadata().calibration);
    }
    if (const ImageView made = probe_.read(results, results.processed, pixel.inResult);
        results.processed != results.source && made.data != nullptr) {
        ImGui::SameLine();
        ui::text("→", ui::color::dim, ui::Font::Mono);
        drawValues(made, &probe_.missing(), {});
    }
}

void StatusBar::drawPixel(const Rect& at) {
    ui::text(fmt::format("x {:<4} y {:<4}", at.x, at.y), ui::color::dim, ui::Font::Mono);
    if (const std::optional<PixelSize> size = work.pixelSize()) {
        // Of the pixel's centre, to the digit that tells it from the next.
        const int decimals = static_cast<int>(
            std::clamp(1 - std::floor(std::log10(std::min(size->x, size->y))), 0.0, 9.0));
        ImGui::SameLine();
        ui::text(fmt::format("{:.{}f}, {:.{}f} {} ", (at.x + 0.5) * size->x, decimals,
                             (at.y + 0.5) * size->y, decimals, size->unit),
                 ui::color::dim, ui::Font::Mono);
    }
    if (work.frame()->pyramid) {
        drawLargePixel(at);
        return;
    }
    drawValues(work.frame()->image.view().crop(at), &work.frame()->missing, at,
               work.frame()->metadata().calibration);
    const Results& results = *live.results;
    const Rect& there = pixel.inResult;
    if (const auto& pass = results.passes.picture) {
        if (!intersect(there, Rect::of(pass->image->format.size())).empty()) {
            ImGui::SameLine();
            ui::text("→", ui::color::dim, ui::Font::Mono);
            drawValues(probe_.read(results, pass->image, there), nullptr, there);
        }
    } else if (results.processed && results.processed != results.source &&
               results.frame.get() == work.frame() &&
               !intersect(there, Rect::of(results.processed->format.size())).empty()) {
        ImGui::SameLine();
        ui::text("→", ui::color::dim, ui::Font::Mono);
        drawValues(probe_.read(results, results.processed, there),
                   results.missing ? &results.missing->samples : nullptr, there);
    }
    if (const auto& rival = results.comparison.rival;
        rival && !intersect(there, Rect::of(rival->format.size())).empty()) {
        ImGui::SameLine();
        ui::text(" B", ui::color::dim, ui::Font::Mono);
        drawValues(probeOfB_.read(results, rival, there), nullptr, there);
    }
}

void StatusBar::draw() {
    const float top = std::round((ImGui::GetWindowHeight() - ImGui::GetTextLineHeight()) / 2);
    float used = 0;
    if (!pixel.inImage.empty() && work.stack) {
        ImGui::SetCursorPosY(top + px(1));
        drawPixel(pixel.inImage);
        used = ImGui::GetItemRectMax().x + px(24);
    }
    // From the right, for as long as there is room.
    float end = ImGui::GetWindowWidth() - px(12);
    if (const float bar = px(live.results->passes.edit ? 390 : 260);
        settings.timings && work.stack && !live.results->passes.rows.empty() && end - bar > used) {
        ImGui::SetCursorPos({end - bar, top});
        drawTimingBar(*live.results, actions);
        end -= bar + px(20);
    }
    const float start = std::max(used, std::min(px(300), end - px(340)));
    if (const Frame* frame = work.frame()) {
        const std::string facts = fmt::format(
            "{}{}{}     {}%", live.slow() || work.stack->loading() ? "Working…     " : "",
            describe(frame->format()),
            view.moves() ? fmt::format(" → {}x{}", view.shownSize().width, view.shownSize().height)
                         : "",
            ui::brief(100 * view.zoom(), 3));
        if (const float left = end - ui::measure(facts, ui::Font::Small).x;
            left > start + px(tasks.running().empty() ? 0 : 320)) {
            ImGui::SetCursorPos({std::round(left), top + px(1)});
            ui::text(facts, ui::color::dim, ui::Font::Small);
            end = left - px(20);
        }
    }
    ImGui::SetCursorPos({start, top});
    if (!drawTask(tasks, end - start)) {
        ImGui::SetCursorPosY(top + px(1));
        ui::text(work.stack && end - start > px(120)
                     ? ui::fitted(toolHint(work), end - start, ui::Font::Small)
                     : "",
                 ui::color::dim, ui::Font::Small);
    }
}

} // namespace

Panel statusBar(const Work& work, const Evaluation& live, Tasks& tasks, const document::View& view,
                const PixelUnder& pixel, const document::Settings& settings, Actions& actions) {
    return panelOf(StatusBar{work, live, tasks, view, pixel, settings, actions});
}

} // namespace txs::viewer
