#pragma once

#include <cstdint>

#include <imgui.h>

namespace txs::viewer::ui {

constexpr ImU32 rgb(std::uint32_t color, unsigned alpha = 255) {
    return IM_COL32((color >> 16U) & 255U, (color >> 8U) & 255U, color & 255U, alpha);
}

/// Near-neutral greys, so that the surround does not tint the picture, and one accent.
namespace color {
inline constexpr ImU32 canvas = rgb(0x121316);
inline constexpr ImU32 panel = rgb(0x1e2025);
inline constexpr ImU32 well = rgb(0x16181c);
inline constexpr ImU32 raised = rgb(0x272a31);
inline constexpr ImU32 control = rgb(0x2f333b);
inline constexpr ImU32 hovered = rgb(0x3c414b);
inline constexpr ImU32 line = rgb(0x32363e);
inline constexpr ImU32 text = rgb(0xe4e6ea);
inline constexpr ImU32 dim = rgb(0x969ca8);
inline constexpr ImU32 faint = rgb(0x5d636e);
inline constexpr ImU32 accent = rgb(0x5c9dff);
inline constexpr ImU32 accentFill = rgb(0x2f62b5);
inline constexpr ImU32 good = rgb(0x6ee7a0);
inline constexpr ImU32 warning = rgb(0xffc233);
inline constexpr ImU32 error = rgb(0xff7b7b);
/// Behind text on the canvas.
inline constexpr ImU32 scrim = rgb(0x0d0e10, 232);
} // namespace color

void applyTheme(float scale);

} // namespace txs::viewer::ui
