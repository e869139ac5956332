#include "viewer/panels/panels.hpp"

#include "viewer/ui/legends.hpp"

namespace txs::viewer {

void drawPictureLegend(const Rect& canvas, document::Display& display, const Results& results) {
    using ui::px;
    constexpr std::size_t mostChips = 8;
    if (display.channels.size() < 2 || !results.processed ||
        std::ssize(display.channels) > results.processed->format.channels) {
        return;
    }
    const Frame& frame = *results.frame;
    ImGui::SetNextWindowPos(topLeft(canvas) + ImVec2(px(10), px(10)));
    ImGui::PushStyleColor(ImGuiCol_WindowBg, ui::color::scrim);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(6));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(8), px(6)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {px(8), px(8)});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(6), px(3)});
    ImGui::Begin("legend", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoFocusOnAppearing);
    for (std::size_t index = 0; index < std::min(display.channels.size(), mostChips); ++index) {
        document::ChannelDisplay& own = display.channels[index];
        const auto channel = static_cast<int>(index);
        const bool shown = display.channel < 0 ? own.shown : display.channel == channel;
        const ImageFormat& format = results.processed->format;
        ImGui::BeginGroup();
        ui::swatch(ui::rgb(legibleColor(display, format, channel)), shown);
        ImGui::SameLine();
        ui::text(ui::fitted(channelName(format, channel, frame.labels()), px(130), ui::Font::Small),
                 shown ? ui::color::text : ui::color::faint, ui::Font::Small);
        ImGui::EndGroup();
        if (ImGui::IsItemClicked()) {
            own.shown = display.channel >= 0 || !own.shown;
            display.channel = -1;
        }
        ui::tooltip("Click to hide or show it. The Display panel has its window and colour.");
    }
    ImGui::End();
    ImGui::PopStyleVar(4);
    ImGui::PopStyleColor();
}

} // namespace txs::viewer
