#include "viewer/ui/plot_box.hpp"

#include <cmath>

#include "viewer/ui/figures.hpp"

namespace txs::viewer::ui {

ImVec2 PlotBox::place(double at, double value) const {
    return {std::lerp(from.x, to.x, static_cast<float>((at - along.low) / along.width())),
            std::lerp(to.y, from.y, static_cast<float>((value - values.low) / values.width()))};
}

float PlotBox::column(double at) const {
    return std::round(place(at, values.low).x);
}

void PlotBox::drawAxes(std::span<const Tick> ticks, int digits) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 grid = rgb(0xffffff, 16);
    for (const Tick& tick : ticks) {
        const float x = column(tick.at);
        list.AddRectFilled({x, from.y}, {x + 1, to.y + px(3)}, grid);
        drawText(list, {x, to.y + px(3)}, {x > to.x - px(12) ? 1 : 0.5F, 0}, tick.label,
                 color::dim);
    }
    for (const double value :
         document::axisTicks(values, static_cast<int>((to.y - from.y) / px(22)))) {
        const float y = std::round(place(along.low, value).y);
        list.AddRectFilled({from.x - px(3), y}, {to.x, y + 1}, grid);
        drawText(list, {from.x - px(6), y}, {1, 0.5F}, brief(value, digits), color::dim);
    }
}

void PlotBox::mark(double at, ImU32 color) const {
    if (at >= along.low && at <= along.high) {
        const float x = column(at);
        ImGui::GetWindowDrawList()->AddRectFilled({x, from.y}, {x + px(1), to.y}, color);
    }
}

} // namespace txs::viewer::ui
