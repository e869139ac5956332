#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <utility>

#include "viewer/ui/widgets.hpp"

namespace txs::viewer::ui {

/// Scrolls an even list of any length. ImGui's positions are floats, which cannot place a million
/// rows, so it gets fewer slots, and an offset says which rows they hold.
class LongList {
public:
    /// Before `draw`, as `revealRow`.
    void reveal(std::size_t row, std::size_t count, float rowHeight, float headerHeight) {
        const auto wanted = static_cast<std::ptrdiff_t>(row);
        if (std::abs(wanted - offset_ - top_) > leap) {
            const std::ptrdiff_t extra = extraIn(count);
            offset_ = std::clamp((wanted - margin) * extra / (middle + extra), {}, extra);
        }
        offset_ = std::clamp(offset_, std::max(wanted - slots + 1, {}), wanted);
        top_ = wanted - offset_;
        revealing_ = true;
        revealRow(static_cast<std::size_t>(top_), rowHeight, headerHeight);
    }

    /// As `visibleRows`.
    template <typename Draw> void draw(std::size_t count, float rowHeight, const Draw& drawRow) {
        const std::ptrdiff_t extra = extraIn(count);
        // The scroll that `reveal` has asked for comes with the next frame.
        if (!std::exchange(revealing_, false)) {
            const auto top = static_cast<std::ptrdiff_t>(ImGui::GetScrollY() / rowHeight);
            // The wheel passes every row, and the scroll bar leaps over some.
            if (std::abs(top - std::exchange(top_, top)) > leap || top == 0 || top > slots - leap) {
                offset_ = (top - margin) * extra / middle;
            }
        }
        offset_ = std::clamp(offset_, {}, extra);
        visibleRows(count - static_cast<std::size_t>(extra),
                    [&](std::size_t slot) { drawRow(slot + static_cast<std::size_t>(offset_)); });
    }

private:
    static constexpr std::ptrdiff_t slots = 100'000;
    /// At each end, where the offset stands still.
    static constexpr std::ptrdiff_t margin = 10'000;
    static constexpr std::ptrdiff_t middle = slots - 2 * margin;
    /// More slots than a window shows or a wheel passes in one frame.
    static constexpr std::ptrdiff_t leap = 200;

    static std::ptrdiff_t extraIn(std::size_t count) {
        return std::max(static_cast<std::ptrdiff_t>(count) - slots, {});
    }

    std::ptrdiff_t offset_ = 0;
    std::ptrdiff_t top_ = 0;
    bool revealing_ = false;
};

} // namespace txs::viewer::ui
