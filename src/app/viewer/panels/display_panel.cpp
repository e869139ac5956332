#include <array>
#include <cmath>

#include "viewer/panels/panels.hpp"
#include "viewer/ui/bars.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// Where a value lies across the last item.
float placeOf(double value, document::Interval axis) {
    const double share = std::clamp((value - axis.low) / axis.width(), 0.0, 1.0);
    return std::round(ImGui::GetItemRectMin().x +
                      static_cast<float>(share) * ImGui::GetItemRectSize().x);
}

void drawBins(const HistogramResult& histogram, const ImageFormat& format,
              const document::Display& display, bool logarithmic) {
    const int shown = display.activeChannel();
    const int first = std::max(shown, 0);
    const int last = shown >= 0 ? first : std::min(format.colorChannels(), 3) - 1;
    std::vector<ui::Bars> all;
    for (int channel = first; channel <= last; ++channel) {
        const auto& counts = histogram.counts.at(static_cast<std::size_t>(channel));
        all.push_back({{counts.begin(), counts.end()},
                       ui::rgb(legibleColor(display, format, channel), first == last ? 190 : 120)});
    }
    ui::drawBars(all, logarithmic);
}

/// Shades what lies outside the window, and shows the colours of what lies inside.
void drawWindow(const Look& look, const Results& results, document::Interval axis) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 from = ImGui::GetItemRectMin();
    const ImVec2 to = ImGui::GetItemRectMax();
    const float low = placeOf(look.display.activeWindow().low, axis);
    const float high = placeOf(look.display.activeWindow().high, axis);
    list.AddRectFilled(from, {low, to.y}, ui::rgb(0, 130));
    list.AddRectFilled({high, from.y}, to, ui::rgb(0, 130));
    for (const float x : {low, high}) {
        list.AddRectFilled({x - px(1), from.y}, {x + px(1), to.y + px(8)}, ui::color::accent);
    }
    document::Display ramp = look.display;
    ramp.map = ramp.mapped(results.processed->format) ? ramp.map : document::ColorMap::Grey;
    const ImVec2 start(low + px(1), to.y + px(2));
    const ImVec2 end(std::max(high - px(1), low + px(1)), to.y + px(8));
    const engine::ColorTable own =
        engine::rampTo(ramp.composite() ? ramp.channels[ramp.active].color : 0);
    constexpr int steps = 32;
    const auto colorAt = [&](int step) {
        const double value =
            std::lerp(axis.low, axis.high,
                      (std::lerp(low, high, 1.0 * step / steps) - from.x) / (to.x - from.x));
        const double position = ramp.positionOf(value);
        return ui::rgb(ramp.composite()
                           ? own.at(static_cast<std::size_t>(std::lround(255 * position)))
                           : ramp.colorAt(position));
    };
    for (int step = 0; step < steps; ++step) {
        const auto x = [&](int at) {
            return std::lerp(start.x, end.x, static_cast<float>(at) / steps);
        };
        const ImU32 left = colorAt(step);
        const ImU32 right = colorAt(step + 1);
        list.AddRectFilledMultiColor({x(step), start.y}, {x(step + 1), end.y}, left, right, right,
                                     left);
    }
    ui::drawText(list, {from.x, to.y + px(10)}, {0, 0}, ui::brief(axis.low, 4), ui::color::faint);
    // The last bin of integers ends one past its last value.
    const double last = axis.high - (isFloating(results.processed->format.type) ? 0 : 1);
    ui::drawText(list, {to.x, to.y + px(10)}, {1, 0}, ui::brief(last, 4), ui::color::faint);
}

/// `before` is the window as it was when a field was last entered.
void editWindow(document::Interval& window, document::Interval& before, float width) {
    const auto drag = [&](const char* name, double value, const char* tip) {
        ImGui::SetNextItemWidth(width);
        const bool changed =
            ImGui::DragScalar(fmt::format("##{}", name).c_str(), ImGuiDataType_Double, &value,
                              static_cast<float>(window.width() / 200), nullptr, nullptr,
                              fmt::format("{}  %.5g", name).c_str());
        before = ImGui::IsItemActivated() ? window : before;
        ui::tooltip(tip);
        return changed && std::isfinite(value) ? std::optional(value) : std::nullopt;
    };
    // An end that is put past the other takes it along, so they can be typed in either order.
    // It comes back, as the first digits of a number may be past it.
    if (const auto to =
            drag("Min", window.low, "The value shown as black. Drag, or double-click to type.")) {
        window = {*to, *to < before.high ? before.high : *to + before.width()};
    }
    ImGui::SameLine();
    if (const auto to =
            drag("Max", window.high, "The value shown as white. Drag, or double-click to type.")) {
        window = {*to > before.low ? before.low : *to - before.width(), *to};
    }
    const double level = window.low + window.width() / 2;
    if (const auto to =
            drag("Level", level, "The value shown as mid grey. Drag, or double-click to type.")) {
        window = {*to - window.width() / 2, *to + window.width() / 2};
    }
    ImGui::SameLine();
    if (const auto to = drag("Window", window.width(),
                             "The span from black to white. Drag, or double-click to type.");
        to > 0) {
        window = {level - *to / 2, level + *to / 2};
    }
}

void editColors(Look& look, const Results& results, float width) {
    const ImageFormat& format = results.processed->format;
    const auto nameOf = [&](int channel) {
        return channel < 0 ? "All channels"
                           : channelName(format, channel, results.frame->labels()) + " only";
    };
    ImGui::SetNextItemWidth(width);
    ImGui::BeginDisabled(format.channels == 1);
    if (ImGui::BeginCombo("##channel", nameOf(look.display.channel).c_str())) {
        for (int channel = -1; channel < format.channels; ++channel) {
            ImGui::PushID(channel);
            if (ui::listRow(channel == look.display.channel)) {
                look.display.show(channel);
            }
            ui::text(nameOf(channel));
            ImGui::PopID();
        }
        ImGui::EndCombo();
    }
    ImGui::EndDisabled();
    ui::tooltip("Show one channel (K)");
    ImGui::SameLine();
    ImGui::SetNextItemWidth(width);
    ImGui::BeginDisabled(!look.display.mapped(format) && format.colorChannels() > 1);
    int map = static_cast<int>(look.display.map);
    ImGui::Combo("##map", &map, document::colorMapNames.data(),
                 static_cast<int>(document::colorMapNames.size()));
    look.display.map = static_cast<document::ColorMap>(map);
    ImGui::EndDisabled();
    ui::tooltip("The colour map, while one channel is shown (Shift+K)");
}

void switchButton(const char* name, bool& flag, const char* tip, float width) {
    flag ^= ui::litButton(name, flag, width);
    ui::tooltip(tip);
}

struct DisplayPanel {
    Look& look;
    const Evaluation& live;
    document::Settings& settings;
    Actions& actions;

    void draw();
    void dragWindow(document::Interval& window, document::Interval axis);

    /// The end of the window that a drag leaves where it is.
    double fixedEnd_ = 0;
    document::Interval beforeEdit_{};
};

void DisplayPanel::dragWindow(document::Interval& window, document::Interval axis) {
    const float x = ImGui::GetIO().MousePos.x;
    const double share =
        std::clamp((x - ImGui::GetItemRectMin().x) / ImGui::GetItemRectSize().x, 0.0F, 1.0F);
    const double value = axis.low + share * axis.width();
    const bool onLow = std::abs(x - placeOf(window.low, axis)) < px(7);
    const bool onHigh = std::abs(x - placeOf(window.high, axis)) < px(7);
    if (ImGui::IsItemHovered() && (onLow || onHigh)) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    }
    if (ImGui::IsItemActivated()) {
        fixedEnd_ = onLow ? window.high : onHigh ? window.low : value;
    } else if (ImGui::IsItemActive() && ImGui::IsMouseDragging(0, px(2)) && value != fixedEnd_) {
        window = {std::min(value, fixedEnd_), std::max(value, fixedEnd_)};
    }
}

void DisplayPanel::draw() {
    const float full = ImGui::GetContentRegionAvail().x;
    const float half = ui::share(2);
    const float quarter = std::floor((half - px(2)) / 2);
    ImGui::AlignTextToFramePadding();
    const Results& results = *live.results;
    const HistogramResult* histogram = results.histogram.get();
    const bool coarse = histogram != nullptr && histogram->scale > 1;
    ui::text(coarse ? "Histogram of " + document::scaleName(histogram->scale) : "Histogram",
             ui::color::dim);
    if (coarse) {
        ui::tooltip("It counts the pixels of a coarser level, which may lack the extremes.");
    }
    if (histogram == nullptr || !results.processed) {
        return;
    }
    ImGui::SameLine(full - half);
    switchButton("Region", look.histogramOfSelection, "Count only the selected region's pixels",
                 quarter);
    ImGui::SameLine(0, px(2));
    switchButton("Log", settings.logHistogram, "Show the counts on a logarithmic scale", quarter);

    ui::beginBars("histogram", {full, px(68)});
    dragWindow(look.display.activeWindow(), histogram->range);
    drawBins(*histogram, results.processed->format, look.display, settings.logHistogram);
    drawWindow(look, results, histogram->range);
    ui::tooltip(fmt::format(
        "Black is {} and white is {}. Drag across the values to show, or drag either end.",
        ui::brief(look.display.valueAt(0)), ui::brief(look.display.valueAt(1))));
    ImGui::Dummy({0, px(16)});

    editWindow(look.display.activeWindow(), beforeEdit_, half);
    editExposure("Exposure", look.display.exposure, "In stops (Shift+E, Alt+E).", quarter + px(2));
    ImGui::SameLine(0, px(2));
    commandButton(actions, "Linear light as sRGB", "sRGB", quarter);
    commandButton(actions, "Auto contrast", nullptr, half);
    ImGui::SameLine();
    commandButton(actions, "Full range", nullptr, half);
    editColors(look, results, half);
    drawChannels(look.display, results);
}

} // namespace

void editExposure(const char* label, double& stops, const char* tip, float spare) {
    constexpr float stopsPerPixel = 0.04F;
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - spare);
    double value = stops;
    if (ImGui::DragScalar(fmt::format("##{}", label).c_str(), ImGuiDataType_Double, &value,
                          stopsPerPixel, nullptr, nullptr,
                          fmt::format("{}  %.1f", label).c_str()) &&
        std::isfinite(value)) {
        stops = std::clamp(value, -document::mostStops, document::mostStops);
    }
    stops = ImGui::IsItemClicked(ImGuiMouseButton_Right) ? 0 : stops;
    ui::tooltip(std::string(tip) + " Drag, or double-click to type. A right click resets it.");
}

Panel displayPanel(Look& look, const Evaluation& live, document::Settings& settings,
                   Actions& actions) {
    return panelOf(DisplayPanel{look, live, settings, actions});
}

} // namespace txs::viewer
