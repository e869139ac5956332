#include "viewer/panels/panels.hpp"
#include "viewer/session/keyframes.hpp"

namespace txs::viewer {
namespace {

using ui::px;

constexpr float choiceWidth = 74;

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

/// The frames along that axis, or one of their projections. With no axis, of all the frames.
void chooseProjection(const Frame& frame, std::optional<engine::StackAxis> along,
                      Actions& actions) {
    // After the first, in the order of ProjectionKind.
    constexpr std::array choices{"Single", "Mean", "Max", "Min", "SD", "Sum"};
    const bool projected = frame.projection && frame.projection->along == along;
    int chosen = projected ? 1 + static_cast<int>(frame.projection->kind) : 0;
    ImGui::SameLine(0, px(2));
    ImGui::SetNextItemWidth(px(choiceWidth - 2));
    if (ImGui::Combo(!along                          ? "##all"
                     : along == engine::StackAxis::Z ? "##alongZ"
                                                     : "##alongT",
                     &chosen, choices.data(), static_cast<int>(choices.size()))) {
        actions.requestProjection(
            chosen == 0 ? std::nullopt
                        : std::optional(engine::ProjectionSpec{
                              static_cast<engine::ProjectionKind>(chosen - 1), along}));
    }
    ui::tooltip("Show and measure each frame along this axis, or their projection");
}

/// One that the frames can be moved or projected along.
struct FrameAxis {
    const char* name = "";
    std::optional<engine::StackAxis> along{};
    std::size_t index = 0;
    std::size_t count = 1;
    /// In frames, from one place to the next.
    std::size_t stride = 1;
    std::string note{};
    bool projected = false;
};

std::vector<FrameAxis> frameAxes(const Stack& stack, const std::optional<PixelSize>& pixel) {
    const Frame& frame = stack.stored();
    const std::size_t index = std::min(stack.position().frame, frame.info().frames - 1);
    const io::ImageInfo::SeriesPlace series = frame.info().seriesOf(index);
    const std::optional<double> seconds = series.metadata.secondsAt(series.frame);
    const std::string time = seconds ? fmt::format("   {:.3f} s", *seconds) : "";
    const std::optional<document::Axes> place = document::Axes::of(frame.info(), index);
    std::vector<FrameAxis> axes;
    if (!place || !frame.info().series.empty() || (frame.projection && !frame.projection->along)) {
        axes.push_back({"frame", {}, index, frame.info().frames, 1, place ? "" : time});
    }
    const document::Axes at = place.value_or(document::Axes{});
    // The note is part of a format, and the unit is the file's text.
    const bool stepped = pixel && pixel->z && pixel->unit.find('%') == std::string::npos;
    axes.push_back(
        {"Z", engine::StackAxis::Z, at.z, at.depth, 1,
         stepped ? fmt::format("   {} {}", ui::brief(static_cast<double>(at.z) * *pixel->z, 4),
                               pixel->unit)
                 : ""});
    axes.push_back({"T", engine::StackAxis::T, at.t, at.timePoints, at.depth, time});
    for (FrameAxis& axis : axes) {
        axis.projected = frame.projection && frame.projection->along == axis.along;
    }
    std::erase_if(axes, [](const FrameAxis& axis) { return axis.count < 2 && !axis.projected; });
    return axes;
}

/// Along the top of the slider that was drawn last, where its grab would be.
void markKeyframes(const std::vector<std::size_t>& frames, const FrameAxis& axis) {
    const ImVec2 corner = ImGui::GetItemRectMin();
    // ImGui keeps the grab this far from each end, at any scale.
    constexpr float inset = 2;
    const float length = ImGui::GetItemRectSize().x - 2 * inset;
    const float grab =
        std::max(length / static_cast<float>(axis.count), ImGui::GetStyle().GrabMinSize);
    const float half = px(4);
    for (const std::size_t frame : frames) {
        if (const std::size_t index = frame / axis.stride; index < axis.count) {
            const float share = static_cast<float>(index) / static_cast<float>(axis.count - 1);
            const ImVec2 at = corner + ImVec2(inset + grab / 2 + share * (length - grab), 0);
            ImGui::GetWindowDrawList()->AddQuadFilled(at - ImVec2(0, half), at + ImVec2(half, 0),
                                                      at + ImVec2(0, half), at - ImVec2(half, 0),
                                                      ui::color::text);
        }
    }
}

} // namespace

void drawTransport(const Work& work, Actions& actions) {
    Stack& stack = *work.stack;
    ImGui::SetCursorPosY(std::round((ImGui::GetWindowHeight() - ImGui::GetFrameHeight()) / 2));
    commandIcon(actions, "Previous frame", ui::Icon::Previous);
    ImGui::SameLine(0, px(2));
    commandIcon(actions, "Play", stack.playing ? ui::Icon::Pause : ui::Icon::Play);
    ImGui::SameLine(0, px(2));
    commandIcon(actions, "Next frame", ui::Icon::Next);
    if (takesKeyframes(work)) {
        ImGui::SameLine(0, px(2));
        commandIcon(actions, "Keyframe", ui::Icon::Keyframe);
    }
    ImGui::SameLine();

    const bool files = stack.inputs()->size() > 1;
    const std::vector<FrameAxis> axes = frameAxes(stack, work.pixelSize());
    const auto sliders = static_cast<float>(axes.size() + (files || axes.empty() ? 1 : 0));
    const float room = ImGui::GetContentRegionAvail().x - px(76) -
                       px(choiceWidth) * static_cast<float>(axes.size());
    const float width = std::floor(room / sliders) - ImGui::GetStyle().ItemSpacing.x;
    engine::Position position = stack.position();
    if (files && indexSlider("file", position.input, stack.inputs()->size(), width)) {
        stack.go({position.input, 0});
    }
    for (const FrameAxis& axis : axes) {
        if (axis.projected) {
            ImGui::SameLine();
            ImGui::BeginDisabled();
            ImGui::Button(fmt::format("{}: all {}", axis.along ? axis.name : "frames",
                                      stack.stored().projectedFrames)
                              .c_str(),
                          {width, 0});
            ImGui::EndDisabled();
        } else if (std::size_t index = axis.index;
                   indexSlider(axis.name, index, axis.count, width, axis.note)) {
            const std::size_t frame = std::min(position.frame, stack.stored().info().frames - 1);
            stack.go({position.input, frame - axis.index * axis.stride + index * axis.stride});
        }
        if (&axis == &axes.back() && takesKeyframes(work)) {
            markKeyframes(selectedKeyframes(work), axis);
        }
        chooseProjection(stack.stored(), axis.along, actions);
    }
    // Photos in a folder have no frame rate, though a slide show of them has a pace.
    if (axes.empty() && !stack.playing) {
        return;
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(px(76));
    ImGui::DragFloat("##rate", &stack.framesPerSecond, 0.25F, 1, 240,
                     axes.empty() ? "%.3g files/s" : "%.4g fps", ImGuiSliderFlags_AlwaysClamp);
    ui::tooltip("The playback rate. Drag it, or double-click to type.");
}

} // namespace txs::viewer
