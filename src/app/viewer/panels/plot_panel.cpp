#include <algorithm>
#include <cmath>
#include <tuple>

#include "document/plot.hpp"
#include "viewer/canvas/painter.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/bridge.hpp"
#include "viewer/ui/legends.hpp"
#include "viewer/ui/plot_box.hpp"

namespace txs::viewer {
namespace {

using document::Interval;
using ui::px;

/// With a selection, the axis fits the selected traces.
Interval fittedValues(std::span<const document::PlotLine> lines, Interval frames) {
    document::Extent all;
    for (const document::PlotLine& line : lines) {
        if (line.opacity == 1) {
            all.include(
                line.series->extent(static_cast<std::size_t>(std::max(frames.low, 0.0)),
                                    static_cast<std::size_t>(std::max(frames.high + 2, 0.0))));
        }
    }
    if (all.empty()) {
        return {};
    }
    const double margin = all.high > all.low ? 0.08 * (1.0 * all.high - all.low)
                                             : std::max(0.5, std::abs(all.low) * 1e-3);
    return {all.low - margin, all.high + margin};
}

Interval zoomed(Interval axis, double share, double factor) {
    const double anchor = axis.low + share * axis.width();
    return {anchor + (axis.low - anchor) * factor, anchor + (axis.high - anchor) * factor};
}

/// With `seconds`, they are round times.
std::vector<ui::Tick> ticksAlong(Interval points, int wanted, std::span<const double> seconds) {
    std::vector<ui::Tick> ticks;
    if (seconds.size() < 2 || seconds.back() <= seconds.front()) {
        for (const double point : document::axisTicks(points, wanted, 1)) {
            ticks.push_back({point, ui::brief(point)});
        }
        return ticks;
    }
    // Frames that have yet to be measured are taken to go on at the same rate.
    const auto last = static_cast<double>(seconds.size() - 1);
    const double interval = (seconds.back() - seconds.front()) / last;
    const auto timeAt = [&](double point) {
        return point > last ? seconds.back() + (point - last) * interval
                            : seconds[static_cast<std::size_t>(std::max(point, 0.0))];
    };
    for (const double time :
         document::axisTicks({timeAt(points.low), timeAt(points.high + 1)}, wanted)) {
        if (const double point = time > seconds.back() ? last + (time - seconds.back()) / interval
                                                       : document::frameAtTime(seconds, time);
            point >= points.low && point <= points.high) {
            ticks.push_back({point, ui::brief(time, 7) + " s"});
        }
    }
    return ticks;
}

/// Of the last item.
ui::PlotBox boxOf(const document::PlotAxes& axes) {
    return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), axes.frames, axes.values};
}

int channelsIn(const Measurement::Traces& traces) {
    std::size_t most = 0;
    for (const Trace& trace : traces.traces) {
        most = std::max(most, trace.channels.size());
    }
    return static_cast<int>(most);
}

struct PlotPanel {
    Measuring& measuring;
    Work& work;
    const Evaluation& live;
    Actions& actions;

    void draw();
    using Lines = std::vector<document::PlotLine>;

    void drawHeader(const Measurement::Traces& traces);
    void drawPlot(const Measurement::Traces& traces, ImVec2 size);
    [[nodiscard]] Lines linesOf(const Measurement::Traces& traces) const;
    void navigate(const document::PlotAxes& axes, document::Interval all);
    void dragBaseline(const document::PlotAxes& axes);
    void followPointer(const Measurement::Traces& traces, const Lines& lines,
                       const document::PlotAxes& axes, bool clicked);
    void repaint(const Lines& lines, const document::PlotAxes& axes, std::size_t frames);

    std::weak_ptr<const Measurement> shown_{};
    document::TraceChoice shownChoice_{};
    int channel_ = 0;
    /// Set once the user zooms. Until then the axes follow the data.
    std::optional<document::Interval> frames_{};
    std::optional<document::Interval> values_{};

    gl::Texture picture_{};
    Lines paintedLines_{};
    document::PlotAxes paintedAxes_{};
    std::size_t paintedFrames_ = 0;
};

PlotPanel::Lines PlotPanel::linesOf(const Measurement::Traces& traces) const {
    const bool anySelected =
        std::any_of(traces.traces.begin(), traces.traces.end(),
                    [&](const Trace& trace) { return isTraceSelected(work.editor, trace); });
    Lines lines;
    for (const Trace& trace : traces.traces) {
        const document::Item* item = work.document().find(trace.region);
        const document::Series* series = measuring.plotted.series(
            traces, static_cast<std::size_t>(&trace - traces.traces.data()));
        if (series != nullptr && (item == nullptr || item->region->visible)) {
            const bool dimmed = anySelected && !isTraceSelected(work.editor, trace);
            lines.push_back({series, trace.color,
                             !dimmed                     ? 1
                             : traces.traces.size() > 20 ? 0.05F
                                                         : 0.3F});
        }
    }
    std::stable_partition(lines.begin(), lines.end(), [](auto& line) { return line.opacity < 1; });
    return lines;
}

void PlotPanel::dragBaseline(const document::PlotAxes& axes) {
    const Plotted& plotted = measuring.plotted;
    const auto pointAt = [&](float x) {
        const double share = 1.0 * (x - ImGui::GetItemRectMin().x) / axes.size.width;
        return static_cast<std::size_t>(
            std::clamp(std::round(axes.frames.low + share * axes.frames.width()), 0.0,
                       std::max(static_cast<double>(plotted.points()) - 1, 0.0)));
    };
    const auto [first, last] = std::minmax(
        {pointAt(ImGui::GetIO().MouseClickedPos[0].x), pointAt(ImGui::GetIO().MousePos.x)});
    measuring.choice.baseline = {first * plotted.stride(), (last + 1) * plotted.stride()};
}

void PlotPanel::navigate(const document::PlotAxes& axes, Interval all) {
    const ImGuiIO& io = ImGui::GetIO();
    const ImVec2 at = io.MousePos - ImGui::GetItemRectMin();
    const double factor = std::pow(2.0, -io.MouseWheel / 2);
    if (ImGui::IsItemHovered() && io.MouseWheel != 0 && io.KeyShift) {
        values_ = zoomed(axes.values, 1 - 1.0 * at.y / axes.size.height, factor);
    } else if (ImGui::IsItemHovered() && io.MouseWheel != 0 && axes.frames.width() * factor >= 2) {
        frames_ = zoomed(axes.frames, 1.0 * at.x / axes.size.width, factor);
    } else if (ImGui::IsItemActive() && ImGui::IsMouseDragging(0, px(3)) && io.KeyShift) {
        dragBaseline(axes);
    } else if (ImGui::IsItemActive() && ImGui::IsMouseDragging(0, px(3))) {
        const double by = -io.MouseDelta.x * axes.frames.width() / axes.size.width;
        const double up = io.MouseDelta.y * axes.values.width() / axes.size.height;
        frames_ = Interval{axes.frames.low + by, axes.frames.high + by};
        values_ =
            values_ ? std::optional(Interval{values_->low + up, values_->high + up}) : std::nullopt;
    }
    if (frames_ && frames_->width() >= all.width()) {
        frames_.reset();
    } else if (frames_) {
        const double low = std::clamp(frames_->low, all.low, all.high - frames_->width());
        frames_ = Interval{low, low + frames_->width()};
    }
}

void PlotPanel::repaint(const Lines& lines, const document::PlotAxes& axes, std::size_t frames) {
    if (std::tie(lines, axes, frames) == std::tie(paintedLines_, paintedAxes_, paintedFrames_)) {
        return;
    }
    std::tie(paintedLines_, paintedAxes_, paintedFrames_) = std::tie(lines, axes, frames);
    picture_ = colorTexture(
        axes.size,
        document::paintPlot(lines, axes, 1.2F * ui::Bridge::current().scale(), 0x16181c).data());
}

void PlotPanel::followPointer(const Measurement::Traces& traces, const Lines& lines,
                              const document::PlotAxes& axes, bool clicked) {
    const Plotted& plotted = measuring.plotted;
    const ImVec2 at = ImGui::GetIO().MousePos - ImGui::GetItemRectMin();
    const auto bright =
        std::find_if(lines.begin(), lines.end(), [](auto& line) { return line.opacity == 1; });
    const std::size_t point =
        std::min(document::frameNear({bright, lines.end()}, axes, {at.x, at.y}, px(4)),
                 plotted.points() - 1);
    boxOf(axes).mark(static_cast<double>(point), ui::rgb(0xffffff, 70));
    const std::string time = plotted.seconds().empty()
                                 ? ""
                                 : fmt::format(", {} s", ui::brief(plotted.seconds()[point], 6));
    const std::string value = lines.end() - bright == 1
                                  ? ": " + ui::brief(bright->series->values().at(point),
                                                     measuring.choice.baseline ? 4 : 7)
                                  : "";
    ui::drawTag(*ImGui::GetWindowDrawList(),
                {ImGui::GetItemRectMax().x - px(4), ImGui::GetItemRectMin().y + px(4)}, {1, 0},
                fmt::format("{} {}{}{}", plotted.stride() > 1 ? "T" : "frame", point, time, value),
                ui::color::text);
    if (clicked) {
        work.stack->playing = false;
        work.stack->go(traces.places[plotted.frameOf(point)].position);
    }
}

void PlotPanel::drawPlot(const Measurement::Traces& traces, ImVec2 size) {
    const Plotted& plotted = measuring.plotted;
    const Lines lines = linesOf(traces);
    const auto count = static_cast<double>(
        std::max({traces.expectedFrames / plotted.stride(), plotted.points(), std::size_t{2}}));
    // The margin keeps a spike in the first or last frame off the plot's edge.
    const Interval all{-0.004 * count, count - 1 + 0.004 * count};
    const auto currentAxes = [&] {
        const Interval frames = frames_.value_or(all);
        return document::PlotAxes{frames,
                                  values_ ? *values_ : fittedValues(lines, frames),
                                  {static_cast<int>(size.x), static_cast<int>(size.y)}};
    };
    const bool clicked = ImGui::InvisibleButton("plot", size) &&
                         ImGui::GetIO().MouseDragMaxDistanceSqr[0] < px(3) * px(3);
    navigate(currentAxes(), all);
    const document::PlotAxes axes = currentAxes();
    repaint(lines, axes, plotted.revision());
    ImGui::GetWindowDrawList()->AddImage(ui::Bridge::textureId(picture_.name()),
                                         ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
    const ui::PlotBox box = boxOf(axes);
    box.drawAxes(ticksAlong(axes.frames, static_cast<int>(size.x / px(64)),
                            measuring.plotsSeconds() ? std::span(plotted.seconds())
                                                     : std::span<const double>()),
                 6);
    if (plotted.points() == 0) {
        return;
    }
    const auto pointOf = [&](std::size_t frame) {
        const std::size_t point = frame / plotted.stride();
        return static_cast<double>(point);
    };
    if (const std::optional<engine::BaselineFrames>& baseline = measuring.choice.baseline) {
        const auto edge = [&](std::size_t frame) {
            return box.column(std::clamp(pointOf(frame) - 0.5, axes.frames.low, axes.frames.high));
        };
        ImGui::GetWindowDrawList()->AddRectFilled(
            {edge(baseline->first), ImGui::GetItemRectMin().y},
            {edge(baseline->end), ImGui::GetItemRectMax().y}, ui::rgb(0x5c9dff, 40));
    }
    const auto here = std::ranges::lower_bound(
        traces.places, work.stack->position(),
        [](auto a, auto b) { return std::tie(a.input, a.frame) < std::tie(b.input, b.frame); },
        &document::TracePlace::position);
    if (here != traces.places.end()) {
        box.mark(pointOf(static_cast<std::size_t>(here - traces.places.begin())),
                 ui::rgb(0xffffff, 200));
    }
    if (ImGui::IsItemHovered() || clicked) {
        followPointer(traces, lines, axes, clicked);
    }
}

void PlotPanel::drawHeader(const Measurement::Traces& traces) {
    const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
    ImGui::AlignTextToFramePadding();
    ui::text(measuring.latest->countsObjects() ? "Objects"
             : measuring.latest->byClass()     ? "Mean of each class"
                                               : "Mean",
             ui::color::text, ui::Font::Strong);
    ui::tooltip("Click to go to a frame. The wheel zooms, with Shift the values. Drag to pan.");
    const int channels = channelsIn(traces);
    if (channels > 1 && live.results->processed) {
        ImGui::SameLine();
        const auto nameOf = [&](int channel) {
            return ui::fitted(channelName(live.results->processed->format, channel,
                                          live.results->frame->labels()),
                              px(58), ui::Font::Body);
        };
        ImGui::SetNextItemWidth(px(90));
        if (ImGui::BeginCombo("##channel", nameOf(channel_).c_str())) {
            for (int channel = 0; channel < channels; ++channel) {
                ImGui::PushID(channel);
                channel_ = ImGui::Selectable(nameOf(channel).c_str()) ? channel : channel_;
                ImGui::PopID();
            }
            ImGui::EndCombo();
        }
    }
    drawTraceControls(measuring, traces);
    const bool running = !measuring.task.expired();
    ImGui::SameLine();
    if (!running && !measuring.isCurrent(work)) {
        ui::text("Out of date: press M", ui::color::warning);
    } else {
        ui::text(fmt::format("{} frames{}", traces.measuredFrames,
                             running           ? "…"
                             : measuring.whole ? ""
                                               : ", stopped"),
                 ui::color::dim);
    }
    // In a narrow window they go on a line of their own.
    if (const float buttons = right - px(48) - px(72) - 2 * px(4) - ImGui::GetFrameHeight();
        ImGui::GetItemRectMax().x - ImGui::GetWindowPos().x < buttons) {
        ImGui::SameLine(buttons);
    }
    ImGui::BeginDisabled(!frames_ && !values_);
    if (ImGui::Button("Fit", {px(48), 0})) {
        frames_ = values_ = std::nullopt;
    }
    ImGui::EndDisabled();
    ImGui::SameLine(0, px(4));
    if (!running) {
        commandButton(actions, "Table…", "Export…", px(72));
    } else if (ImGui::Button("Cancel", {px(72), 0})) {
        cancel(measuring.task);
    }
    ImGui::SameLine(0, px(4));
    measuring.showPlot = !ui::iconButton("close", ui::Icon::Close);
    ui::tooltip("Hide the plot (Shift+M)");
}

void PlotPanel::draw() {
    if (shown_.lock() != measuring.latest) {
        shown_ = measuring.latest;
        frames_ = values_ = std::nullopt;
        paintedAxes_ = {};
    }
    measuring.latest->withTraces([&](const Measurement::Traces& traces) {
        channel_ = channel_ < channelsIn(traces) ? channel_ : 0;
        const auto update = [&] {
            measuring.plotted.update(traces, measuring.choice, static_cast<std::size_t>(channel_),
                                     work.stack->position().frame);
        };
        update();
        drawHeader(traces);
        update();
        if (std::exchange(shownChoice_, measuring.choice) != measuring.choice) {
            values_.reset();
        }
        const ImVec2 room = ImGui::GetContentRegionAvail();
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(46));
        drawPlot(traces, {std::max(px(40), std::floor(room.x - px(46) - traceLegendWidth(traces))),
                          std::max(px(20), std::floor(room.y - px(12)))});
        ImGui::SameLine(0, px(16));
        ImGui::BeginChild("legend");
        drawTraceLegend(work.editor, traces);
        ImGui::EndChild();
    });
}

} // namespace

Panel plotPanel(Measuring& measuring, Work& work, const Evaluation& live, Actions& actions) {
    return panelOf(PlotPanel{measuring, work, live, actions});
}

} // namespace txs::viewer
