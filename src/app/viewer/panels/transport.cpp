#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

using ui::px;

bool indexSlider(const char* what, std::size_t& index, std::size_t count, float width,
                 const std::string& note = {}) {
    const std::uint64_t first = 0;
    const std::uint64_t last = count - 1;
    std::uint64_t value = index;
    ImGui::SameLine();
    ImGui::SetNextItemWidth(width);
    const bool moved =
        ImGui::SliderScalar(fmt::format("##{}", what).c_str(), ImGuiDataType_U64, &value, &first,
                            &last, fmt::format("{} %llu   (0 to {}){}", what, last, note).c_str(),
                            ImGuiSliderFlags_AlwaysClamp);
    ui::tooltip("Counted from 0, as in the table. Ctrl+click to type a number.");
    index = static_cast<std::size_t>(value);
    return moved;
}

} // namespace

void drawTransport(Stack& stack, Actions& actions) {
    ImGui::SetCursorPosY(std::round((ImGui::GetWindowHeight() - ImGui::GetFrameHeight()) / 2));
    commandIcon(actions, "Previous frame", ui::Icon::Previous);
    ImGui::SameLine(0, px(2));
    commandIcon(actions, "Play", stack.playing ? ui::Icon::Pause : ui::Icon::Play);
    ImGui::SameLine(0, px(2));
    commandIcon(actions, "Next frame", ui::Icon::Next);
    ImGui::SameLine();

    const bool files = stack.inputs()->size() > 1;
    const bool frames = stack.frame()->info.frames > 1;
    const float spacing = ImGui::GetStyle().ItemSpacing.x;
    const float width =
        (ImGui::GetContentRegionAvail().x - px(76)) / (files && frames ? 2.0F : 1.0F) - spacing;
    engine::Position position = stack.position();
    if (files && indexSlider("file", position.input, stack.inputs()->size(), width)) {
        stack.go({position.input, 0});
    }
    const std::optional<double> seconds = stack.frame()->info.metadata.secondsAt(position.frame);
    if (frames && indexSlider("frame", position.frame, stack.frame()->info.frames, width,
                              seconds ? fmt::format("   {:.3f} s", *seconds) : "")) {
        stack.go(position);
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(px(76));
    ImGui::DragFloat("##rate", &stack.framesPerSecond, 0.25F, 1, 240, "%.4g fps",
                     ImGuiSliderFlags_AlwaysClamp);
    ui::tooltip("The playback rate. Drag it, or double-click to type.");
}

} // namespace txs::viewer
