#pragma once

#include <imgui.h>

#include "viewer/input.hpp"
#include "viewer/ui/fonts.hpp"

namespace txs::viewer::ui {

/// Owns the ImGui context, and feeds and draws it. All that differs between ImGui 1.86 and 1.91
/// is in bridge.cpp.
class Bridge {
public:
    /// With no window, the clipboard is ImGui's own.
    explicit Bridge(const GLFWwindow* window);
    ~Bridge();
    Bridge(const Bridge&) = delete;
    Bridge& operator=(const Bridge&) = delete;

    /// The one in use, for widgets.
    static Bridge& current() { return *static_cast<Bridge*>(ImGui::GetIO().UserData); }

    /// ImGui 1.86 has no queue, so a button or a key needs a frame of its own after this.
    void feed(const InputEvent& event);

    void beginFrame(Size framebuffer, float scale);
    void endFrame();
    /// Draws the last frame. A frame need not be drawn.
    void draw();

    [[nodiscard]] float scale() const { return scale_; }
    [[nodiscard]] Fonts& fonts() { return fonts_; }
    /// The GLFW key that went down for this frame, or 0.
    [[nodiscard]] int key() const { return key_; }
    /// When the pointer will have rested long enough for a tooltip.
    [[nodiscard]] double tooltipTime() const { return tooltipTime_; }
    /// As of the last frame.
    [[nodiscard]] bool popupOpen() const { return popupOpen_; }

    /// Lets later items in a table's row take clicks from the row's Selectable.
    static ImGuiSelectableFlags wholeRowFlags();
    static ImTextureID textureId(unsigned name);
    /// Ends the editing of a text field.
    static void dropFocus();
    static void focusNextItem();

private:
    Fonts fonts_;
    float scale_ = 0;
    int key_ = 0;
    double lastFrame_ = 0;
    double tooltipTime_ = 0;
    bool popupOpen_ = false;
};

} // namespace txs::viewer::ui
