#include <algorithm>
#include <array>

#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

constexpr int mostChannelRows = 4;

void pickColor(std::uint32_t& color, float side) {
    constexpr std::array<std::uint32_t, 8> usual{0xff0000, 0x00ff00, 0x0000ff, 0x00ffff,
                                                 0xff00ff, 0xffff00, 0xff8000, 0xffffff};
    const auto button = [](std::uint32_t shown, float length) {
        return ImGui::ColorButton("##color", ImGui::ColorConvertU32ToFloat4(ui::rgb(shown)),
                                  ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop,
                                  {length, length});
    };
    if (button(color, side)) {
        ImGui::OpenPopup("colors");
    }
    ui::tooltip("Its colour");
    if (!ImGui::BeginPopup("colors")) {
        return;
    }
    for (const std::uint32_t offered : usual) {
        ImGui::PushID(static_cast<int>(offered));
        if (button(offered, px(22))) {
            color = offered;
            ImGui::CloseCurrentPopup();
        }
        ImGui::PopID();
        ImGui::SameLine(0, px(2));
    }
    ImGui::NewLine();
    ImVec4 parts = ImGui::ColorConvertU32ToFloat4(ui::rgb(color));
    ImGui::SetNextItemWidth(px(190));
    if (ImGui::ColorPicker3("##any", &parts.x,
                            ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_DisplayHex)) {
        color = ui::packedColor(parts);
    }
    ImGui::EndPopup();
}

void drawChannelRow(document::Display& display, std::size_t index, const std::string& name) {
    document::ChannelDisplay& own = display.channels[index];
    const float side = ImGui::GetTextLineHeight();
    if (ui::listRow(index == display.active)) {
        display.active = index;
        display.channel = display.channel < 0 ? -1 : static_cast<int>(index);
    }
    if (ui::iconButton("shown", own.shown ? ui::Icon::Eye : ui::Icon::EyeShut, false, side)) {
        own.shown = !own.shown;
        display.channel = -1;
    }
    ui::tooltip("Show it in the composite");
    ImGui::SameLine();
    pickColor(own.color, side);
    ImGui::SameLine();
    ui::text(ui::fitted(name, ImGui::GetContentRegionAvail().x - px(110), ui::Font::Body),
             own.shown ? ui::color::text : ui::color::faint);
    ui::tooltip("Click to set its window");
    ImGui::SameLine();
    ui::figure(fmt::format("{} to {}", ui::brief(own.window.low, 4), ui::brief(own.window.high, 4)),
               ui::color::dim);
}

float channelsHeight(const document::Display& display) {
    const auto rows = std::min<std::size_t>(display.channels.size(), mostChannelRows);
    // Part of a further row shows that there are more.
    return (ImGui::GetTextLineHeight() + px(4)) *
           (static_cast<float>(rows) + (rows < display.channels.size() ? 0.5F : 0));
}

} // namespace

void drawChannels(document::Display& display, const Results& results) {
    if (display.channels.empty()) {
        return;
    }
    ImGui::BeginChild("channels", {0, channelsHeight(display)});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(6), px(4)});
    ui::visibleRows(display.channels.size(), [&](std::size_t row) {
        drawChannelRow(
            display, row,
            channelName(results.processed->format, static_cast<int>(row), results.frame->labels()));
    });
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

} // namespace txs::viewer
