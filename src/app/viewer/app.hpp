#pragma once

#include "viewer/canvas/renderer.hpp"
#include "viewer/ui/bridge.hpp"
#include "viewer/workspace.hpp"

namespace txs::viewer {

/// The window and its loop. It draws on change only, and sleeps in between.
class App {
public:
    explicit App(const ViewerOptions& options);

    /// Until the user quits, or the screenshot is written. Returns the exit status.
    int run();

    /// Takes in queued input and finished work, and lays the interface out, without drawing.
    /// True if there is something new to draw.
    bool advance(bool force = false);
    /// Draws and shows the last layout.
    void present();

    [[nodiscard]] Window& window() { return window_; }
    [[nodiscard]] Session& session() { return session_; }

private:
    App(const ViewerOptions& options, const document::Settings& settings);

    void layOut();
    /// Returns the number of layouts that the event needs before the next may follow.
    int dispatch(const InputEvent& event);
    int dispatchKey(const InputEvent& event);
    [[nodiscard]] bool mustWaitForOpening(const InputEvent& event);
    [[nodiscard]] double nextDrawTime() const;
    [[nodiscard]] bool finished() const;
    void render(GLuint framebuffer);
    void writeScreenshot();
    void shutDown();

    Window window_;
    ui::Bridge bridge_;
    Session session_;
    // After the session, since they hold textures that die with its evaluator.
    Canvas canvas_;
    Workspace workspace_;
    Renderer renderer_;

    /// The pointer has moved since the last layout, so ImGui does not know what it is over.
    bool pointerMoved_ = true;
    std::optional<double> waitingSince_;
    double lastLayout_ = 0;
    double lastDraw_ = 0;
};

} // namespace txs::viewer
