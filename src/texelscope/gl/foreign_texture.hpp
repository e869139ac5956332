#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/recipe.hpp"
#include "core/reorder.hpp"
#include "gl/resources.hpp"

namespace txs::gl {

/// Level 0 of a 2D texture that someone else made, in any colour format. No pixel leaves the GPU.
class ForeignTexture {
public:
    /// Throws Error if it is not such a texture, or has fewer components than `channels`.
    ForeignTexture(GLuint name, int channels);

    [[nodiscard]] const ImageFormat& format() const { return format_; }
    [[nodiscard]] bool isInteger() const { return kind_ == Kind::Unsigned; }

    /// Its pixels, to be read only: a view of the same texels where that can be had, or else a
    /// copy. With masks, the pixels outside them are undefined.
    GpuImage read(Resources& resources, Reorder order, StageKind stage,
                  const GpuMasks* masks = nullptr) const;
    GpuImage copy(Resources& resources, Reorder order, StageKind stage,
                  const GpuMasks* masks = nullptr) const;

    /// Draws an image of its size over it, or over the masks. Grey is repeated across the colours.
    void write(Resources& resources, const GpuImage& image, Reorder order,
               const GpuMasks* masks = nullptr) const;

    /// The values are in the texture's own channel order. With `outside`, the one mask covers
    /// the whole frame.
    void fill(Resources& resources, const GpuMasks& masks, const Fill& fill, bool flipRows) const;

private:
    /// The values that a shader sees. shaders/foreign/convert.glsl has the same numbers.
    enum class Kind : std::uint8_t { Float, Normalised, Unsigned, Signed };

    [[nodiscard]] std::string defines(Reorder order) const;
    [[nodiscard]] bool sharesLayoutWithTiles() const;
    [[nodiscard]] TextureName named() const { return {name_, name_, internalFormat_}; }

    /// What is written into it: an image, or one value if the image's tile has no texture.
    struct Paint {
        const GpuImage& image;
        const GpuMasks& masks;
        Reorder order;
        /// The components that change.
        int written;
        bool outside = false;
        std::array<float, 4> value{};
    };
    void paint(Resources& resources, const Paint& paint) const;

    GLuint name_;
    ImageFormat format_;
    Kind kind_ = Kind::Float;
    GLenum internalFormat_ = 0;
};

/// Integer samples become a normalised texture, unless `integer`.
PublishedTexture publish(Resources& resources, const GpuImage& image, Reorder order, bool integer);

} // namespace txs::gl
