#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gl/plumbing/barriers.hpp"

namespace txs::gl {

using Uses = std::vector<Use>;

/// Runs the current program. Each pass says what it reads and writes, and from that its bindings
/// and barriers follow.
class Passes {
public:
    /// Before a draw, or any command that is not a pass.
    void prepare(const Uses& uses);
    void dispatch(const Uses& uses, Size groups);
    /// For any count, however large. shaders/common/groups.glsl gives each group its index.
    void dispatch(const Uses& uses, std::size_t groups, std::int64_t pixelsInGroup);
    /// Lets commands that do not come through here see all results.
    void settle();

private:
    void releaseImages(const Uses& uses);

    Barriers barriers_;
    Program noImage_;
};

/// Binds a framebuffer for its lifetime, with a viewport of the whole size.
class RenderTarget {
public:
    /// With no textures, fragments run for their side effects only. A name may be 0.
    RenderTarget(Passes& passes, Size size, const std::vector<TextureName>& colors,
                 GLuint stencil = 0);
    ~RenderTarget();
    RenderTarget(const RenderTarget&) = delete;
    RenderTarget& operator=(const RenderTarget&) = delete;

    /// One fragment for each pixel of the area. The vertex shader is shaders/common/cover.vert.
    void cover(const Uses& uses, const Rect& area) const;

private:
    Passes& passes_;
    Framebuffer framebuffer_;
    VertexArray noAttributes_;
};

} // namespace txs::gl
