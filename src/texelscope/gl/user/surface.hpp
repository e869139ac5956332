#pragma once

#include <array>
#include <string>

#include "core/user_shader.hpp"
#include "gl/resources.hpp"

namespace txs::gl {

/// A format that a shader may draw or store to.
struct SurfaceFormat {
    GLenum name = 0;
    /// As GLSL spells it.
    std::string qualifier{};
    TexelLayout layout{};

    /// The layout itself, but wide enough to lose nothing of such samples.
    static SurfaceFormat of(TexelLayout layout, SampleType samples);
    [[nodiscard]] std::uint64_t bytes() const;
};

/// A texture as a user's shader sees it: RGBA, with 1 as full scale unless it asks for integers.
struct Surface {
    TextureLoan texture{};
    SurfaceFormat format{};
    std::array<GLint, 4> swizzle{GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA};
    /// What stands for 1 among integers.
    double fullScale = 1;
    int levels = 1;

    /// The same texels, with no copy.
    static Surface of(const ImageTile& tile, const ImageFormat& image);
    /// They start undefined.
    static Surface make(Resources& resources, Size size, TexelLayout layout, SampleType samples,
                        bool mipmaps = false);

    [[nodiscard]] Size size() const { return texture->size; }
    /// To draw or store to, or to load from.
    [[nodiscard]] Texture plainView() const;
    [[nodiscard]] Texture sampledView(ShaderTexture::Filter filter = ShaderTexture::Filter::Nearest,
                                      ShaderTexture::Wrap wrap = ShaderTexture::Wrap::Clamp) const;
    void clear(Resources& resources, float value) const;
};

struct Conversion {
    /// Where the target lies in the whole picture, and that picture's size. By default it is the
    /// whole.
    Rect place{};
    Size whole{};
    /// In place of the source's own alpha.
    const Surface* alpha = nullptr;
    /// The name of its stage. With none it is not timed.
    std::string name{};
};

/// A source of another size is stretched.
void convert(Resources& resources, const Surface& from, const Surface& to, const Conversion& how);

} // namespace txs::gl
