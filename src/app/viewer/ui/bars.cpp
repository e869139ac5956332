#include "viewer/ui/bars.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace txs::viewer::ui {

void beginBars(const char* id, ImVec2 size) {
    ImGui::InvisibleButton(id, size);
    ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                              color::well);
}

void drawBars(std::span<const Bars> all, bool logarithmic) {
    const auto height = [&](double count) { return logarithmic ? std::log1p(count) : count; };
    double tallest = 1e-6;
    for (const Bars& bars : all) {
        // A flat background fills one bin, which would flatten all the others.
        std::array<double, 2> top{};
        std::ranges::partial_sort_copy(bars.counts, top, std::greater());
        tallest = std::max(tallest, std::min(height(top[0]), 1.5 * height(std::max(top[1], 1.0))));
    }
    const ImVec2 from = ImGui::GetItemRectMin();
    const ImVec2 to = ImGui::GetItemRectMax();
    for (const Bars& bars : all) {
        const float width = (to.x - from.x) / static_cast<float>(bars.counts.size());
        for (std::size_t bin = 0; bin < bars.counts.size(); ++bin) {
            const float left = from.x + width * static_cast<float>(bin);
            const auto share =
                static_cast<float>(std::min(1.0, height(bars.counts[bin]) / tallest));
            if (share > 0) {
                ImGui::GetWindowDrawList()->AddRectFilled(
                    {left, to.y - std::ceil(share * (to.y - from.y - px(4)))}, {left + width, to.y},
                    bars.color);
            }
        }
    }
}

void labelEnds(double low, double high) {
    const float right = ImGui::GetItemRectMax().x;
    text(brief(low, 5), color::faint, Font::Small);
    drawText(*ImGui::GetWindowDrawList(), {right, ImGui::GetItemRectMin().y}, {1, 0},
             brief(high, 5), color::faint);
}

} // namespace txs::viewer::ui
