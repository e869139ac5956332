#include "viewer/canvas/painter.hpp"

#include <cmath>
#include <tuple>

#include <fmt/core.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat4x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace txs::viewer {
namespace {

constexpr double gridZoom = 12;
constexpr int mapEntries = 256;

struct TintInstance {
    glm::vec4 onCanvas, topLeft, topRight, bottomLeft, patch, region, tint;
};

struct SegmentInstance {
    glm::vec4 ends, style;
};

glm::vec4 withColor(std::uint32_t color, float fourth) {
    return {glm::vec3((color >> 16U) & 255U, (color >> 8U) & 255U, color & 255U) / 255.0F, fourth};
}

glm::vec4 cornersOf(const Rect& rect) {
    return {rect.x, rect.y, rect.right(), rect.bottom()};
}

/// The window's pixels whose centres lie in this part of the image. Neighbours leave no seam.
Rect pixelsShowing(const Rect& area, const document::View& view) {
    const auto pixel = [](double at) {
        return static_cast<int>(std::ceil(std::clamp(at, -1e6, 1e6) - 0.5));
    };
    const Point low = view.toWindow({1.0 * area.x, 1.0 * area.y});
    const Point high = view.toWindow({1.0 * area.right(), 1.0 * area.bottom()});
    return intersect(Rect::between(pixel(low.x), pixel(low.y), pixel(high.x), pixel(high.y)),
                     view.canvas());
}

/// Cuts a segment down to the box from the origin to `size`, as floats cannot place a far end.
bool clipSegment(glm::dvec2& from, glm::dvec2& to, glm::dvec2 size) {
    constexpr double margin = 8;
    const glm::dvec2 along = to - from;
    double enter = 0;
    double leave = 1;
    for (int axis = 0; axis < 2; ++axis) {
        const double low = -margin - from[axis];
        const double high = size[axis] + margin - from[axis];
        if (along[axis] == 0) {
            leave = low <= 0 && high >= 0 ? leave : -1;
        } else {
            enter = std::max(enter, std::min(low / along[axis], high / along[axis]));
            leave = std::min(leave, std::max(low / along[axis], high / along[axis]));
        }
    }
    to = from + along * leave;
    from += along * enter;
    return enter < leave && glm::distance(from, to) > 0.01;
}

void addSegments(const Ring& ring, glm::vec4 style, const document::View& view,
                 std::vector<SegmentInstance>& segments) {
    const Transform toCanvas =
        view.windowTransform().then(Transform::shift(-view.canvas().x, -view.canvas().y));
    const glm::dvec2 size(view.canvas().width, view.canvas().height);
    const auto place = [&](Point vertex) {
        const Point at = toCanvas(vertex);
        return glm::dvec2(at.x, at.y);
    };
    glm::dvec2 last = place(ring.back());
    for (const Point& vertex : ring) {
        glm::dvec2 to = place(vertex);
        // Detail finer than the screen's pixels costs time and shows nothing.
        if (&vertex == &ring.back() || glm::distance(last, to) >= 2) {
            glm::dvec2 from = last;
            last = to;
            if (clipSegment(from, to, size)) {
                segments.push_back({glm::vec4(from, to), style});
            }
        }
    }
}

void setTileUniforms(const gl::ImageTile& tile, const document::View& view) {
    const Point corner = view.toImage({1.0 * view.canvas().x, 1.0 * view.canvas().bottom()});
    const glm::dvec2 texel(corner.x - tile.area.x, corner.y - tile.area.y);
    const glm::ivec2 whole(glm::floor(texel));
    const glm::vec2 part(glm::fract(texel));
    glUniform2i(0, whole.x, whole.y);
    glUniform2f(1, part.x, part.y);
    glUniform1f(2, static_cast<float>(1 / view.zoom()));
    glUniform2i(3, tile.area.width - 1, tile.area.height - 1);
    glBindTextureUnit(0, tile.texture->name());
}

/// For the shadings of the four channels that share a texture.
void setPlaneUniforms(const std::vector<engine::Shading>& plane, const ImageFormat& format,
                      bool mapped, bool alpha) {
    glm::vec4 black(0);
    glm::vec4 gain(0);
    glm::vec4 used(0);
    glm::mat4x3 colors(0);
    for (const engine::Shading& shading : plane) {
        const int at = shading.channel % 4;
        black[at] = static_cast<float>(shading.window.low);
        gain[at] =
            static_cast<float>(1 / std::max(shading.window.high - shading.window.low, 1e-30));
        used[at] = 1;
        colors[at] = withColor(shading.colors.back(), 0);
    }
    if (alpha) {
        gain[format.channels - 1] = static_cast<float>(1 / fullScale(format.type));
    }
    glUniform4fv(4, 1, &black.x);
    glUniform4fv(5, 1, &gain.x);
    // A uniform that the program does not use may not be set.
    if (mapped || alpha) {
        glUniform2i(6, plane.front().channel % 4, format.channels - 1);
    }
    if (format.type == SampleType::F32) {
        glUniform4fv(7, 1, &used.x);
    }
    if (!mapped) {
        glUniformMatrix4x3fv(8, 1, GL_FALSE, &colors[0].x);
    }
}

/// One quad for each instance of `vectors` four-float attributes.
void drawQuads(const void* data, std::size_t count, GLuint vectors) {
    constexpr GLuint vectorBytes = sizeof(glm::vec4);
    const gl::Buffer buffer = gl::createBuffer(count * vectors * vectorBytes, data, 0);
    const gl::VertexArray array = gl::createVertexArray();
    glVertexArrayVertexBuffer(array.name(), 0, buffer.name(), 0,
                              static_cast<GLsizei>(vectors * vectorBytes));
    glVertexArrayBindingDivisor(array.name(), 0, 1);
    for (GLuint attribute = 0; attribute < vectors; ++attribute) {
        glEnableVertexArrayAttrib(array.name(), attribute);
        glVertexArrayAttribFormat(array.name(), attribute, 4, GL_FLOAT, GL_FALSE,
                                  attribute * vectorBytes);
        glVertexArrayAttribBinding(array.name(), attribute, 0);
    }
    glBindVertexArray(array.name());
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(count));
    glBindVertexArray(0);
}

} // namespace

gl::Texture colorTexture(Size size, const std::uint32_t* colors) {
    gl::Texture texture = gl::createTexture(size, GL_RGBA8);
    glTextureSubImage2D(texture.name(), 0, 0, 0, size.width, size.height, GL_BGRA,
                        GL_UNSIGNED_INT_8_8_8_8_REV, colors);
    return texture;
}

Painter::Painter() : noVertices_(gl::createVertexArray()) {}

void Painter::use(const char* vertex, const char* fragment, const std::string& defines) {
    gl::Program& program = programs_[fragment + defines];
    if (program.name() == 0) {
        program = gl::buildProgram({defines, {vertex}, {fragment}});
    }
    glUseProgram(program.name());
}

void Painter::drawPicture(const Picture& picture, int taps) {
    const document::View& view = picture.view;
    const ImageFormat& format = picture.image->format;
    const bool mapped = picture.display.mapped(format);
    const bool alpha = picture.display.showsAlpha(format);
    const std::vector<engine::Shading> shadings = picture.display.shadings(format);
    std::map<int, std::vector<engine::Shading>> planes;
    for (const engine::Shading& shading : shadings) {
        planes[shading.channel / 4 * 4].push_back(shading);
    }
    if (planes.empty()) {
        planes[0] = {};
    }
    const gl::Texture colorMap =
        mapped ? colorTexture({mapEntries, 1}, shadings.front().colors.data()) : gl::Texture();
    glBindTextureUnit(1, colorMap.name());
    const Rect& canvas = view.canvas();
    const Rect columns = Rect::between(picture.left, canvas.y, picture.right, canvas.bottom());
    glBindVertexArray(noVertices_.name());
    glEnable(GL_SCISSOR_TEST);
    glBlendFunc(GL_ONE, GL_ONE);
    for (const auto& [firstChannel, plane] : planes) {
        const bool grid =
            !picture.coarse && view.zoom() >= gridZoom && firstChannel == planes.begin()->first;
        use("common/cover.vert", "view/picture.frag",
            fmt::format("#define INTEGER {:d}\n#define MAPPED {:d}\n#define ALPHA {:d}\n"
                        "#define GRID {:d}\n#define TAPS {}\n#define SRGB {:d}\n"
                        "#define PREMULTIPLIED {:d}\n",
                        format.type != SampleType::F32, mapped, alpha, grid, taps,
                        picture.display.srgb, alpha && picture.display.premultiplied));
        setPlaneUniforms(plane, format, mapped, alpha);
        for (const gl::ImageTile& tile : picture.image->tiles) {
            const Rect shown = intersect(pixelsShowing(tile.area, view), columns);
            if (!shown.empty() && tile.firstChannel == firstChannel) {
                setTileUniforms(tile, view);
                glScissor(shown.x - canvas.x, canvas.bottom() - shown.bottom(), shown.width,
                          shown.height);
                glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
            }
        }
        // Each further four channels add their light.
        glEnable(GL_BLEND);
    }
    glDisable(GL_BLEND);
    glDisable(GL_SCISSOR_TEST);
}

void Painter::drawOverlays(const Overlays& overlays, const document::View& view) {
    glEnable(GL_BLEND);
    if (overlays.crowd) {
        drawCrowd(*overlays.crowd, view);
    }
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    drawTints(overlays.tints, view);
    drawOutlines(overlays.outlines, view);
    drawTints(overlays.marks, view);
    glDisable(GL_BLEND);
}

void Painter::drawTints(const std::vector<Tint>& tints, const document::View& imageView) {
    const Rect& canvas = imageView.canvas();
    const document::View resultView = imageView.ofResult();
    const Rect picture = intersect(resultView.boxInWindow(Rect::of(imageView.shownSize())), canvas);
    // One draw for each page of the atlas, with and without edges, and moved or not.
    std::map<std::tuple<bool, bool, GLuint, double>, std::vector<TintInstance>> batches;
    for (const Tint& tint : tints) {
        const document::View view = (tint.onResult ? resultView : imageView).ofLevel(tint.scale);
        const Transform toImage = view.windowTransform().inverse();
        Rect whole;
        for (const gl::MaskPatch& patch : tint.mask->patches) {
            whole = enclose(whole, patch.area);
        }
        for (const gl::MaskPatch& patch : tint.mask->patches) {
            const Rect shown = view.moves() ? intersect(view.boxInWindow(patch.area), picture)
                                            : pixelsShowing(patch.area, view);
            if (shown.empty() || (tint.alpha == 0 && !tint.edged)) {
                continue;
            }
            const int dx = patch.textureX - patch.area.x;
            const int dy = patch.textureY - patch.area.y;
            const auto texelAt = [m = toImage.then(Transform::shift(dx, dy)).matrix](int x, int y) {
                return glm::vec4(m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5],
                                 m[6] * x + m[7] * y + m[8], 0);
            };
            batches[{tint.edged, view.moves(), patch.texture->name(), tint.scale}].push_back(
                {cornersOf(shown.moved(-canvas.x, -canvas.y)), texelAt(shown.x, shown.y),
                 texelAt(shown.right(), shown.y), texelAt(shown.x, shown.bottom()),
                 cornersOf(patch.area.moved(dx, dy)), cornersOf(whole.moved(dx, dy)),
                 withColor(tint.color, tint.alpha)});
        }
    }
    for (const auto& [key, instances] : batches) {
        const auto [edged, moved, texture, scale] = key;
        use("view/tint.vert", "view/tint.frag",
            fmt::format("#define EDGED {:d}\n#define MOVED {:d}\n", edged, moved));
        glUniform2f(0, static_cast<float>(canvas.width), static_cast<float>(canvas.height));
        if (edged) {
            glUniform1f(1, static_cast<float>(1.2 / scale /
                                              (moved ? imageView.imageZoom() : imageView.zoom())));
        }
        glBindTextureUnit(0, texture);
        drawQuads(instances.data(), instances.size(), sizeof(TintInstance) / sizeof(glm::vec4));
    }
}

void Painter::drawCrowd(const document::Crowd& crowd, const document::View& view) {
    paintCrowd(crowd, view, crowdPixels_);
    const gl::Texture texture = colorTexture(view.canvas().size(), crowdPixels_.data());
    use("common/cover.vert", "view/crowd.frag", "");
    glBindTextureUnit(0, texture.name());
    glBlendFuncSeparate(GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glBindVertexArray(noVertices_.name());
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void Painter::drawOutlines(const std::vector<Outline>& outlines, const document::View& view) {
    std::vector<SegmentInstance> segments;
    for (const Outline& outline : outlines) {
        for (const Part& part : outline.region->parts) {
            for (const Ring& ring : part.rings) {
                if (!ring.empty()) {
                    addSegments(ring, withColor(outline.color, outline.width), view, segments);
                }
            }
        }
    }
    if (!segments.empty()) {
        use("view/outline.vert", "view/outline.frag", "");
        glUniform2f(0, static_cast<float>(view.canvas().width),
                    static_cast<float>(view.canvas().height));
        drawQuads(segments.data(), segments.size(), sizeof(SegmentInstance) / sizeof(glm::vec4));
    }
}

} // namespace txs::viewer
