#pragma once

#include <cstddef>
#include <initializer_list>

#include "gl/plumbing/objects.hpp"

namespace txs::gl {

// Passes use the current program. Each ends with the barrier that lets any later command see
// what it stored.

void dispatch(Size groups);

/// For any count, however large. shaders/common/groups.glsl gives each group its index.
void dispatch(std::size_t groups);

void storeBarrier();

/// Binds a framebuffer for its lifetime, with a viewport of the whole size.
class RenderTarget {
public:
    /// With no textures, fragments run for their side effects only.
    RenderTarget(Size size, std::initializer_list<GLuint> colors, GLuint stencil = 0);
    ~RenderTarget();
    RenderTarget(const RenderTarget&) = delete;
    RenderTarget& operator=(const RenderTarget&) = delete;

    /// One fragment for each pixel of the area. The vertex shader is shaders/common/cover.vert.
    void cover(const Rect& area) const;

private:
    Framebuffer framebuffer_;
    VertexArray noAttributes_;
};

} // namespace txs::gl
