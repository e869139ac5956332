#pragma once

#include <map>

#include "gl/plumbing/program.hpp"
#include "viewer/canvas/scene.hpp"

namespace txs::viewer {

/// Of 0xAARRGGBB. It is a new one each time, as the last frame may still be reading its own
/// (nv-update-overtakes-read).
gl::Texture colorTexture(Size size, const std::uint32_t* colors);

/// Draws the parts of a scene into the bound framebuffer, whose viewport is the canvas.
class Painter {
public:
    Painter();

    /// Averages `taps` x `taps` samples for each pixel. The viewport starts at the origin.
    void drawPicture(const Picture& picture, int taps);
    void drawOverlays(const Overlays& overlays, const document::View& view);

private:
    void use(const char* vertex, const char* fragment, const std::string& defines);
    void drawTints(const std::vector<Tint>& tints, const document::View& view);
    void drawCrowd(const document::Crowd& crowd, const document::View& view);
    void drawOutlines(const std::vector<Outline>& outlines, const document::View& view);

    std::map<std::string, gl::Program> programs_;
    gl::VertexArray noVertices_;
    std::vector<std::uint32_t> crowdPixels_;
};

} // namespace txs::viewer
