#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <imgui.h>

#include "core/geometry.hpp"
#include "viewer/ui/fonts.hpp"
#include "viewer/ui/icons.hpp"
#include "viewer/ui/theme.hpp"

namespace txs::viewer {

inline ImVec2 operator+(ImVec2 a, ImVec2 b) {
    return {a.x + b.x, a.y + b.y};
}
inline ImVec2 operator-(ImVec2 a, ImVec2 b) {
    return {a.x - b.x, a.y - b.y};
}
inline ImVec2 operator*(ImVec2 a, float factor) {
    return {a.x * factor, a.y * factor};
}
inline ImVec2 toVec(Point point) {
    return {static_cast<float>(point.x), static_cast<float>(point.y)};
}
inline ImVec2 topLeft(const Rect& rect) {
    return {static_cast<float>(rect.x), static_cast<float>(rect.y)};
}
inline ImVec2 bottomRight(const Rect& rect) {
    return {static_cast<float>(rect.right()), static_cast<float>(rect.bottom())};
}

} // namespace txs::viewer

/// Text given to these is shown as it is: `%` and `##` mean nothing, and any script is loaded.
namespace txs::viewer::ui {

/// A length at the present scale.
float px(float length);

/// Whether this GLFW key went down for this frame.
bool keyPressed(int key);

class WithFont {
public:
    explicit WithFont(Font font);
    ~WithFont() { ImGui::PopFont(); }
    WithFont(const WithFont&) = delete;
    WithFont& operator=(const WithFont&) = delete;
};

void text(std::string_view words, ImU32 color = color::text, Font font = Font::Body);
void paragraph(std::string_view words, ImU32 color = color::dim, Font font = Font::Body);
/// Against the right edge, in the mono font.
void figure(std::string_view digits, ImU32 color = color::text);
void heading(std::string_view words);
/// Starts a row with a label, and gives the next item the rest of the width.
void label(std::string_view words);
/// For the last item, once the pointer rests on it.
void tooltip(std::string_view words);

ImVec2 measure(std::string_view words, Font font);
/// As much of the first line as fits the width, and an ellipsis for the rest.
std::string fitted(std::string_view words, float width, Font font);
/// `anchor` is the share of the text's size that lies left of and above `at`.
void drawText(ImDrawList& list, ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 color,
              Font font = Font::Small);
/// Likewise, on a dark plate that is readable over any picture.
void drawTag(ImDrawList& list, ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 color,
             Font font = Font::Small);

/// The width of each of so many items that fill the rest of the line.
float share(int items, float gap = ImGui::GetStyle().ItemSpacing.x);

bool litButton(const char* name, bool lit, float width = 0);
inline bool primaryButton(const char* name, float width = 0) {
    return litButton(name, true, width);
}
bool iconButton(const char* id, Icon icon, bool active = false, float side = 0);
/// One choice among a few, across the available width. True if it changed.
bool segmented(const char* id, const std::vector<const char*>& choices, int& chosen);
bool textField(const char* id, std::string& value, const char* hint = "",
               ImGuiInputTextFlags flags = 0);
/// A row of a list, whose content the caller then draws over it. True if it was clicked.
bool listRow(bool selected, float height = 0);
/// As 0xRRGGBB.
std::uint32_t packedColor(const ImVec4& parts);
/// A square of colour, as tall as a line of text.
void swatch(ImU32 color, bool filled = true);

/// Calls `draw` for the rows of an even list that are in sight.
template <typename Draw> void visibleRows(std::size_t count, const Draw& draw) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count));
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            ImGui::PushID(row);
            draw(static_cast<std::size_t>(row));
            ImGui::PopID();
        }
    }
}

/// Scrolls the current window, if need be, to show that row of an even list.
void revealRow(std::size_t row, float rowHeight, float headerHeight = 0);

/// Whether what was typed is in the text, in any letter case.
bool matches(std::string_view text, std::string_view part);

/// A whole number in full, or else to that many significant digits. A dash for NaN.
std::string brief(double value, int digits = 5);

} // namespace txs::viewer::ui
