#include "gl/foreign_texture.hpp"

#include <array>

#include <fmt/core.h>

#include "gl/jobs.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

GLint levelParameter(GLuint texture, GLenum name) {
    GLint value = 0;
    glGetTextureLevelParameteriv(texture, 0, name, &value);
    return value;
}

GLint textureParameter(GLuint texture, GLenum name) {
    GLint value = 0;
    glGetTextureParameteriv(texture, name, &value);
    return value;
}

/// By binding it, for mesa-texture-target.
bool isTexture2d(GLuint texture) {
    if (glIsTexture(texture) == GL_FALSE) {
        return false;
    }
    glBindTexture(GL_TEXTURE_2D, texture);
    GLint bound = 0;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    return static_cast<GLuint>(bound) == texture;
}

/// For its lifetime, a fetch from the texture gives the stored values of level 0.
class PlainSampling {
public:
    explicit PlainSampling(GLuint texture) : texture_(texture) {
        override(GL_TEXTURE_BASE_LEVEL, 0);
        override(GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        override(GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        override(GL_TEXTURE_SWIZZLE_R, GL_RED);
        override(GL_TEXTURE_SWIZZLE_G, GL_GREEN);
        override(GL_TEXTURE_SWIZZLE_B, GL_BLUE);
        override(GL_TEXTURE_SWIZZLE_A, GL_ALPHA);
    }
    ~PlainSampling() {
        for (const auto& [name, value] : saved_) {
            glTextureParameteri(texture_, name, value);
        }
    }
    PlainSampling(const PlainSampling&) = delete;
    PlainSampling& operator=(const PlainSampling&) = delete;

private:
    void override(GLenum name, GLint value) {
        if (const GLint old = textureParameter(texture_, name); old != value) {
            saved_.emplace_back(name, old);
            glTextureParameteri(texture_, name, value);
        }
    }

    GLuint texture_;
    std::vector<std::pair<GLenum, GLint>> saved_;
};

/// A format that a compute pass can store to.
struct Storable {
    int components = 0;
    std::string qualifier{};
};

Storable storable(GLenum internalFormat) {
    constexpr std::array suffixes{"8",    "16",   "16f", "32f", "8ui",
                                  "16ui", "32ui", "8i",  "16i", "32i"};
    constexpr std::array<std::array<GLenum, suffixes.size()>, 3> formats{
        {{GL_R8, GL_R16, GL_R16F, GL_R32F, GL_R8UI, GL_R16UI, GL_R32UI, GL_R8I, GL_R16I, GL_R32I},
         {GL_RG8, GL_RG16, GL_RG16F, GL_RG32F, GL_RG8UI, GL_RG16UI, GL_RG32UI, GL_RG8I, GL_RG16I,
          GL_RG32I},
         {GL_RGBA8, GL_RGBA16, GL_RGBA16F, GL_RGBA32F, GL_RGBA8UI, GL_RGBA16UI, GL_RGBA32UI,
          GL_RGBA8I, GL_RGBA16I, GL_RGBA32I}}};
    for (std::size_t row = 0; row < formats.size(); ++row) {
        for (std::size_t column = 0; column < suffixes.size(); ++column) {
            if (formats.at(row).at(column) == internalFormat) {
                return {1 << row, std::string("rgba", 1U << row) + suffixes.at(column)};
            }
        }
    }
    return {};
}

} // namespace

ForeignTexture::ForeignTexture(GLuint name, int channels) : name_(name) {
    if (!isTexture2d(name)) {
        throw Error(fmt::format("{} is not the name of a GL_TEXTURE_2D in this context", name));
    }
    format_ = {levelParameter(name, GL_TEXTURE_WIDTH), levelParameter(name, GL_TEXTURE_HEIGHT),
               channels, SampleType::F32};
    internalFormat_ = static_cast<GLenum>(levelParameter(name, GL_TEXTURE_INTERNAL_FORMAT));
    // A fetch gives legacy luminance as red.
    const bool luminance =
        channels == 1 && (internalFormat_ == GL_LUMINANCE || internalFormat_ == GL_LUMINANCE8 ||
                          internalFormat_ == GL_LUMINANCE16);
    const std::array<GLenum, 4> sizes{
        luminance ? GLenum{GL_TEXTURE_LUMINANCE_SIZE} : GLenum{GL_TEXTURE_RED_SIZE},
        GL_TEXTURE_GREEN_SIZE, GL_TEXTURE_BLUE_SIZE, GL_TEXTURE_ALPHA_SIZE};
    if (format_.width == 0 ||
        levelParameter(name, sizes.at(static_cast<std::size_t>(channels - 1))) == 0) {
        throw Error(fmt::format("level 0 of texture {} does not hold {} colour components", name,
                                channels));
    }
    if (internalFormat_ == GL_SRGB || internalFormat_ == GL_SRGB_ALPHA) {
        throw Error(
            fmt::format("texture {} has an unsized sRGB format; use GL_SRGB8_ALPHA8", name));
    }
    const GLint bits = levelParameter(name, sizes[0]);
    const GLint type =
        luminance ? GL_UNSIGNED_NORMALIZED : levelParameter(name, GL_TEXTURE_RED_TYPE);
    const bool native =
        (bits == 8 || bits == 16) && (type == GL_UNSIGNED_INT || type == GL_UNSIGNED_NORMALIZED);
    if (native) {
        format_.type = bits == 8 ? SampleType::U8 : SampleType::U16;
    }
    kind_ = type == GL_UNSIGNED_INT ? Kind::Unsigned
            : type == GL_INT        ? Kind::Signed
            : native                ? Kind::Normalised
                                    : Kind::Float;
}

std::string ForeignTexture::defines(Reorder order) const {
    return sampleDefines(format_.type, format_.channels) + define("KIND", static_cast<int>(kind_)) +
           define("SWAP_RED_AND_BLUE", order.swapRedAndBlue && format_.channels >= 3) +
           define("FLIP_ROWS", order.flipRows);
}

bool ForeignTexture::sharesLayoutWithTiles() const {
    const TexelFormat texel = texelFormat(format_.type, format_.channels);
    return internalFormat_ == texel.internalFormat || internalFormat_ == texel.normalisedFormat;
}

GpuImage ForeignTexture::read(Resources& resources, Reorder order, StageKind stage,
                              const GpuMasks* masks) const {
    if (order.any() || !sharesLayoutWithTiles() ||
        textureParameter(name_, GL_TEXTURE_IMMUTABLE_FORMAT) == GL_FALSE ||
        tileAreas(resources, format_.size()).size() > 1) {
        return copy(resources, order, stage, masks);
    }
    auto view = std::make_shared<Texture>(createView(
        named(), format_.size(), texelFormat(format_.type, format_.channels).internalFormat));
    return {format_, {{Rect::of(format_.size()), 0, format_.channels, std::move(view)}}};
}

GpuImage ForeignTexture::copy(Resources& resources, Reorder order, StageKind stage,
                              const GpuMasks* masks) const {
    const PlainSampling sampling(name_);
    // A fetch may decode sRGB whatever it is told, so the bits go through a linear texture.
    TextureLoan linear;
    if (internalFormat_ == GL_SRGB8 || internalFormat_ == GL_SRGB8_ALPHA8) {
        linear = resources.textureToUpdate(format_.size(),
                                           internalFormat_ == GL_SRGB8 ? GL_RGB8 : GL_RGBA8, 4);
        resources.passes.prepare({copying(named()), copying(*linear)});
        glCopyImageSubData(name_, GL_TEXTURE_2D, 0, 0, 0, 0, linear->name(), GL_TEXTURE_2D, 0, 0, 0,
                           0, format_.width, format_.height, 1);
    }
    GpuImage image = allocateImage(resources, format_);
    JobList jobs = jobsUnder(resources, image, masks != nullptr ? *masks : GpuMasks{nullptr});
    jobs.prepare([&](const ImageTile&) {
        return ProgramSource{.defines = defines(order),
                             .compute = {"foreign/convert.glsl", "foreign/read.comp"}};
    });
    resources.timer.time(stage, "input", 2 * jobs.bytes(format_.type), [&] {
        jobs.run([&](const ImageTile& tile) {
            glUniform2i(1, tile.area.x, tile.area.y);
            return Uses{fetching(0, linear ? *linear : named()), storing(*tile.texture)};
        });
    });
    checkErrors("reading a texture");
    return image;
}

void ForeignTexture::write(Resources& resources, const GpuImage& image, Reorder order,
                           const GpuMasks* masks) const {
    paint(resources,
          {image, masks != nullptr ? *masks : GpuMasks{nullptr}, order, format_.channels});
}

void ForeignTexture::fill(Resources& resources, const GpuMasks& masks, const Fill& fill,
                          bool flipRows) const {
    const GpuImage whole{format_, {{Rect::of(format_.size()), 0, format_.channels, nullptr}}};
    Paint value{whole, masks, {.flipRows = flipRows}, 0, fill.outside};
    for (const Number sample : fillValues(fill, format_)) {
        value.value.at(static_cast<std::size_t>(value.written++)) = static_cast<float>(sample);
    }
    paint(resources, value);
}

void ForeignTexture::paint(Resources& resources, const Paint& paint) const {
    const bool oneValue = !paint.image.tiles.front().texture;
    const std::string common =
        defines(paint.order) + define("IMAGE_CHANNELS", oneValue ? 0 : paint.image.format.channels);
    const auto enter = [&](const ImageTile& tile) {
        glUniform1i(1, format_.height - 1);
        glUniform2i(2, tile.area.x, tile.area.y);
        if (oneValue) {
            glUniform4fv(3, 1, paint.value.data());
        }
        return oneValue ? Uses{} : Uses{fetching(0, *tile.texture)};
    };
    const PlainSampling levelZero(name_);
    JobList jobs = jobsUnder(resources, paint.image, paint.masks);
    const auto timed = [&](const auto& work) {
        resources.timer.time(StageKind::Fill, oneValue ? "" : "from an image",
                             (oneValue ? 1 : 2) * jobs.bytes(format_.type), work);
        checkErrors("writing a texture");
    };
    // On a data-centre card a compute pass is ten times as fast as a draw.
    if (const Storable stored = storable(internalFormat_); stored.components > 0) {
        const ProgramSource source{.defines = common + "#define TARGET_FORMAT " + stored.qualifier +
                                              "\n" + define("WRITTEN", paint.written) +
                                              define("COMPONENTS", stored.components),
                                   .compute = {"foreign/convert.glsl", "foreign/write.glsl"}};
        jobs.prepare([&](const ImageTile&) { return ProgramSource(source); }, paint.outside);
        timed([&] {
            jobs.run([&](const ImageTile& tile) {
                Uses uses = enter(tile);
                uses.push_back(storing(named()));
                return uses;
            });
        });
        return;
    }
    const bool masked = paint.masks != GpuMasks{nullptr};
    const GLuint program = resources.program(
        {.defines = common + define("MASKED", masked) + define("OUTSIDE", paint.outside),
         .vertex = {"common/cover.vert"},
         .fragment = {"common/samples.glsl", "foreign/convert.glsl", "foreign/write.glsl"}});
    timed([&] {
        const RenderTarget target(resources.passes, format_.size(), {named()});
        glColorMaski(0, GL_TRUE, paint.written > 1, paint.written > 2, paint.written > 3);
        glUseProgram(program);
        const auto draw = [&](const ImageTile& tile, const MaskPatch& patch) {
            Uses uses = enter(tile);
            Rect area = patch.area;
            if (masked) {
                uses.push_back(fetching(1, *patch.texture));
                glUniform2i(4, patch.textureX - area.x, patch.textureY - area.y);
            }
            area.y = paint.order.flipRows ? format_.height - area.bottom() : area.y;
            target.cover(uses, area);
        };
        for (const ImageTile& tile : paint.image.tiles) {
            for (const RegionMask* mask : paint.masks) {
                forEachPatch(tile, mask, [&](const MaskPatch& patch) { draw(tile, patch); });
            }
        }
        glColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    });
}

PublishedTexture publish(Resources& resources, const GpuImage& image, Reorder order, bool integer) {
    const Size size = image.format.size();
    const TexelFormat texel = texelFormat(image.format.type, image.format.channels);
    if (const int limit = resources.driver.maxTextureSize;
        std::max(size.width, size.height) > limit) {
        throw Error(fmt::format("{} is past the driver's texture size of {}",
                                describe(image.format), limit));
    }
    TextureLoan storage = image.tiles.front().texture;
    if (order.any() || image.tiles.size() > 1) {
        storage = resources.texture(size, texel.internalFormat);
        ForeignTexture(storage->name(), image.format.channels).write(resources, image, order);
    }
    // Always a view, so that the caller's changes to its parameters never reach the pool.
    Texture view =
        createView(*storage, size, integer ? texel.internalFormat : texel.normalisedFormat);
    if (image.format.channels == 3) {
        glTextureParameteri(view.name(), GL_TEXTURE_SWIZZLE_A, GL_ONE);
    }
    checkErrors("making a texture");
    return {std::move(storage), std::move(view)};
}

} // namespace txs::gl
