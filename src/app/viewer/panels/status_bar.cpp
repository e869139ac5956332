#include <array>

#include "viewer/canvas/pixel_probe.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

std::string_view toolHint(const document::Tools& tools) {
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
        "Drag a rectangle. Shift makes a square.", "Drag an ellipse. Shift makes a circle.",
        "Hold the button and trace the outline."};
    return hints.at(static_cast<std::size_t>(tools.tool()));
}

void drawValues(ImageView pixel) {
    constexpr int mostChannels = 6;
    const ImageFormat& format = pixel.format;
    for (int channel = 0; channel < std::min(format.channels, mostChannels); ++channel) {
        ImGui::SameLine();
        // As a float, it prints in the shortest form that is that sample.
        ui::text(fmt::format("{:>3}", static_cast<float>(sampleAt(pixel, 0, 0, channel))),
                 channelColor(format, channel), ui::Font::Mono);
    }
}

/// The first task that has a label, with its progress and a way to stop it.
bool drawTask(Tasks& tasks) {
    for (const std::shared_ptr<Task>& task : tasks.running()) {
        if (task->label.empty() || task->cancelled) {
            continue;
        }
        ui::text(task->label + "…");
        ImGui::SameLine();
        if (const double progress = task->progress; progress >= 0) {
            ImGui::ProgressBar(static_cast<float>(progress), {px(140), ImGui::GetTextLineHeight()},
                               "");
            ImGui::SameLine();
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
    const std::optional<Rect>& pixel;

    void draw();
    void drawPixel(const Rect& at);

    PixelProbe probe_{};
};

void StatusBar::drawPixel(const Rect& at) {
    ui::text(fmt::format("x {:<4} y {:<4}", at.x, at.y), ui::color::dim, ui::Font::Mono);
    drawValues(work.frame()->image.view().crop(at));
    const Results& results = *live.results;
    if (results.processed && results.processed != results.source &&
        results.frame.get() == work.frame()) {
        ImGui::SameLine();
        ui::text("→", ui::color::dim, ui::Font::Mono);
        drawValues(probe_.read(results.processed, at));
    }
}

void StatusBar::draw() {
    const float top = std::round((ImGui::GetWindowHeight() - ImGui::GetTextLineHeight()) / 2);
    float used = 0;
    if (pixel && work.stack) {
        ImGui::SetCursorPosY(top + px(1));
        drawPixel(*pixel);
        used = ImGui::GetItemRectMax().x + px(24);
    }
    ImGui::SetCursorPos(
        {std::max(used, std::max(px(332), static_cast<float>(view.canvas().x) + px(12))), top});
    if (!drawTask(tasks)) {
        ui::text(work.stack ? toolHint(work.tools) : "", ui::color::dim);
    }
    if (const Frame* frame = work.frame()) {
        const std::string facts =
            fmt::format("{}{}     {}%", live.slow() || work.stack->loading() ? "Working…     " : "",
                        describe(frame->image.format()), ui::brief(100 * view.zoom(), 3));
        const float left = ImGui::GetWindowWidth() - ui::measure(facts, ui::Font::Body).x - px(12);
        if (left > ImGui::GetItemRectMax().x + px(12)) {
            ui::drawText(*ImGui::GetWindowDrawList(), ImGui::GetWindowPos() + ImVec2(left, top),
                         {0, 0}, facts, ui::color::dim, ui::Font::Body);
        }
    }
}

} // namespace

Panel statusBar(const Work& work, const Evaluation& live, Tasks& tasks, const document::View& view,
                const std::optional<Rect>& pixel) {
    return panelOf(StatusBar{work, live, tasks, view, pixel});
}

} // namespace txs::viewer
