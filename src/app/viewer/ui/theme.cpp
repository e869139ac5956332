#include "viewer/ui/theme.hpp"

#include <initializer_list>

namespace txs::viewer::ui {
namespace {

void applyColors(ImGuiStyle& style) {
    const auto paint = [&](ImU32 color, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) {
            style.Colors[part] = ImGui::ColorConvertU32ToFloat4(color);
        }
    };
    paint(color::text, {ImGuiCol_Text});
    paint(color::dim, {ImGuiCol_TextDisabled});
    paint(color::raised, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_TableHeaderBg});
    paint(0, {ImGuiCol_ChildBg, ImGuiCol_MenuBarBg, ImGuiCol_ScrollbarBg, ImGuiCol_BorderShadow,
              ImGuiCol_TableRowBg, ImGuiCol_NavHighlight});
    paint(color::line, {ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
    paint(color::well, {ImGuiCol_FrameBg});
    paint(color::control, {ImGuiCol_Button, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive});
    paint(color::hovered, {ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab,
                           ImGuiCol_Border});
    paint(color::faint, {ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
    paint(color::accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive});
    paint(color::accentFill, {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_SliderGrab,
                              ImGuiCol_PlotHistogram, ImGuiCol_TextSelectedBg});
    paint(rgb(0x2b4470), {ImGuiCol_Header});
    paint(rgb(0xffffff, 6), {ImGuiCol_TableRowBgAlt});
    paint(rgb(0, 130), {ImGuiCol_ModalWindowDimBg});
}

} // namespace

void applyTheme(float scale) {
    ImGuiStyle style;
    style.WindowPadding = {12, 10};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {8, 6};
    style.ItemInnerSpacing = {6, 4};
    style.CellPadding = {4, 2};
    style.WindowMinSize = {4, 4};
    style.ScrollbarSize = 10;
    style.GrabMinSize = 10;
    style.WindowRounding = 8;
    style.PopupRounding = 6;
    style.FrameRounding = 4;
    style.GrabRounding = 3;
    style.DisabledAlpha = 0.4F;
    style.ScaleAllSizes(scale);
    applyColors(style);
    ImGui::GetStyle() = style;
}

} // namespace txs::viewer::ui
