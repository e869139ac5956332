#pragma once

#include "viewer/canvas/renderer.hpp"
#include "viewer/ui/bridge.hpp"
#include "viewer/workspace.hpp"

namespace txs::viewer {

/// The whole interface, from input events to a drawn frame. It needs a GL context, and no window.
class App {
public:
    App(const ViewerOptions& options, const document::Settings& settings, const Host& host);

    void resize(Size framebuffer, float desktopScale) {
        size_ = framebuffer;
        desktopScale_ = desktopScale;
    }
    /// Takes in queued input and finished work, and lays the interface out, without drawing.
    /// True if there is something new to draw. The first call must `force` a layout.
    bool advance(std::deque<InputEvent>& events, bool force = false);
    /// Draws the last layout.
    void render(GLuint framebuffer);
    Image screenshot();

    /// How long nothing is due, unless there is new input or a thread finishes.
    double idleSeconds(const std::deque<InputEvent>& events);
    /// The user has quit and their files are written, or the screenshot can be taken.
    [[nodiscard]] bool finished() const;
    [[nodiscard]] std::string title() const;
    /// One of GLFW's standard cursors.
    [[nodiscard]] int cursor() const;
    [[nodiscard]] Session& session() { return session_; }

private:
    void layOut();
    /// Returns the number of layouts that the event needs before the next may follow.
    int dispatch(const InputEvent& event);
    int dispatchKey(const InputEvent& event);
    [[nodiscard]] bool mustWait(const InputEvent& event);
    [[nodiscard]] double nextDrawTime() const;

    ui::Bridge bridge_;
    Session session_;
    Actions actions_{session_};
    // After the session, since they hold textures that die with its evaluator.
    Canvas canvas_{session_.work, session_.look};
    Workspace workspace_{session_, canvas_, actions_};
    Renderer renderer_;

    Size size_;
    float desktopScale_ = 1;
    /// The pointer has moved since the last layout, so ImGui does not know what it is over.
    bool pointerMoved_ = true;
    /// The key that has just run a command. GLFW numbers a letter as its capital.
    int spentKey_ = 0;
    std::optional<double> waitingSince_;
    double lastLayout_ = 0;
    double lastDraw_ = 0;
};

} // namespace txs::viewer
