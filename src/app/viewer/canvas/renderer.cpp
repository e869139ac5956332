#include "viewer/canvas/renderer.hpp"

#include <cmath>

#include "core/timeline.hpp"
#include "gl/plumbing/context.hpp"
#include "viewer/ui/theme.hpp"

namespace txs::viewer {
namespace {

constexpr double restSeconds = 0.2;

void clearTo(ImU32 color) {
    const ImVec4 parts = ImGui::ColorConvertU32ToFloat4(color);
    glClearColor(parts.x, parts.y, parts.z, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

void copyLayer(const Layer& layer, GLuint to, int x, int y) {
    const Size size = layer.texture.size;
    glBlitNamedFramebuffer(layer.framebuffer.name(), to, 0, 0, size.width, size.height, x, y,
                           x + size.width, y + size.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

} // namespace

void Layer::bind(Size size) {
    if (texture.size != size) {
        texture = gl::createTexture(size, GL_RGBA8);
        framebuffer = gl::createFramebuffer();
        glNamedFramebufferTexture(framebuffer.name(), GL_COLOR_ATTACHMENT0, texture.name(), 0);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
    glViewport(0, 0, size.width, size.height);
}

Renderer::Renderer() : software_(gl::driverInfo().software) {}

bool Renderer::updatePicture(const Scene& scene) {
    const bool changed = scene.view != drawn_.view || scene.pictures != drawn_.pictures;
    if (!changed && !(refineTime_ && nowSeconds() >= *refineTime_)) {
        return false;
    }
    const double zoom = (scene.pictures.empty() ? scene.view : scene.pictures.back().view).zoom();
    const double shrink = 1 / zoom;
    // Enlarged a little, whole texels would be of visibly uneven widths.
    const bool uneven = shrink > 0.25 && zoom != std::floor(zoom);
    const int full = shrink > 2 ? 4 : uneven ? 2 : 1;
    const int taps = software_ && changed ? (shrink > 2 ? 2 : 1) : full;
    refineTime_ = taps < full && !scene.pictures.empty() ? std::optional(nowSeconds() + restSeconds)
                                                         : std::nullopt;
    picture_.bind(scene.view.canvas().size());
    clearTo(ui::color::canvas);
    for (const Picture& picture : scene.pictures) {
        painter_.drawPicture(picture, taps);
    }
    return true;
}

void Renderer::draw(Scene scene, GLuint framebuffer, Size size) {
    const Rect canvas = scene.view.canvas();
    const bool repainted = updatePicture(scene);
    if (!scene.still.empty() && (repainted || scene.still != drawn_.still)) {
        overlaid_.bind(canvas.size());
        copyLayer(picture_, overlaid_.framebuffer.name(), 0, 0);
        painter_.drawOverlays(scene.still, scene.view);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    clearTo(ui::color::panel);
    const int bottom = size.height - canvas.bottom();
    copyLayer(scene.still.empty() ? picture_ : overlaid_, framebuffer, canvas.x, bottom);
    glViewport(canvas.x, bottom, canvas.width, canvas.height);
    painter_.drawOverlays(scene.live, scene.view);

    // The fence lies after this frame, and so after the frame that drew the scene before it.
    inFlight_.emplace_back(std::make_unique<gl::Fence>(), std::exchange(drawn_, std::move(scene)));
    while (!inFlight_.empty() && inFlight_.front().first->reached()) {
        inFlight_.pop_front();
    }
}

} // namespace txs::viewer
