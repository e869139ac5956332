#pragma once

#include <deque>

#include "viewer/canvas/painter.hpp"

namespace txs::viewer {

/// A texture to draw into.
struct Layer {
    gl::Texture texture{};
    gl::Framebuffer framebuffer{};

    /// Binds it with its viewport, at this size.
    void bind(Size size);
};

/// Draws scenes, keeping the picture and the still overlays from one frame to the next.
class Renderer {
public:
    Renderer();

    /// Clears the framebuffer to the panels' colour and draws the canvas in it.
    void draw(Scene scene, GLuint framebuffer, Size size);

    /// When the last picture, drawn coarsely while the view moved, is due to be drawn in full.
    [[nodiscard]] std::optional<double> refineTime() const { return refineTime_; }

private:
    bool updatePicture(const Scene& scene);

    Painter painter_;
    /// A software driver cannot afford many samples for each pixel in every frame.
    bool software_;
    Layer picture_;
    Layer overlaid_;
    Scene drawn_;
    std::optional<double> refineTime_;
    /// Another context reuses a texture once it is released, so each scene outlives its frame.
    std::deque<std::pair<std::unique_ptr<gl::Fence>, Scene>> inFlight_;
};

} // namespace txs::viewer
