#include "gl/foreign_texture.hpp"

#include <array>

#include <fmt/core.h>

#include "gl/jobs.hpp"
#include "gl/paint.hpp"
#include "gl/plumbing/pass.hpp"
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

/// By binding it, since Mesa 22 refuses to tell GL_TEXTURE_TARGET in a compatibility context.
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

/// Draws with shaders/foreign/write.frag into the first `channels` components of a texture.
class ForeignCanvas {
public:
    ForeignCanvas(GLuint texture, Size size, int channels, bool flipRows)
        : target_(size, {texture}), height_(size.height), flipRows_(flipRows) {
        glColorMaski(0, GL_TRUE, channels > 1, channels > 2, channels > 3);
    }
    ~ForeignCanvas() { glColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE); }
    ForeignCanvas(const ForeignCanvas&) = delete;
    ForeignCanvas& operator=(const ForeignCanvas&) = delete;

    void draw(const Rect& area) const {
        glUniform1i(0, height_ - 1);
        target_.cover(
            {area.x, flipRows_ ? height_ - area.bottom() : area.y, area.width, area.height});
    }

    void drawUnder(const GpuMasks& masks, const Rect& within) const {
        for (const auto& mask : masks) {
            for (const MaskPatch& patch : mask->patches) {
                if (const Rect area = intersect(patch.area, within); !area.empty()) {
                    glBindTextureUnit(1, patch.texture->name());
                    glUniform2i(1, patch.textureX - patch.area.x, patch.textureY - patch.area.y);
                    draw(area);
                }
            }
        }
    }

private:
    RenderTarget target_;
    int height_;
    bool flipRows_;
};

GLuint writeProgram(Resources& resources, const std::string& defines) {
    return resources.program(
        {.defines = defines,
         .vertex = {"common/cover.vert"},
         .fragment = {"common/samples.glsl", "foreign/convert.glsl", "foreign/write.frag"}});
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

GpuImage ForeignTexture::read(Device& device, Reorder order, const std::string& stage,
                              const GpuMasks* masks) const {
    if (order.any() || !sharesLayoutWithTiles() ||
        textureParameter(name_, GL_TEXTURE_IMMUTABLE_FORMAT) == GL_FALSE ||
        tileAreas(device.resources(), format_.size()).size() > 1) {
        return copy(device, order, stage, masks);
    }
    auto view = std::make_shared<Texture>(createView(
        name_, format_.size(), texelFormat(format_.type, format_.channels).internalFormat));
    return {format_, {{Rect::of(format_.size()), 0, format_.channels, std::move(view)}}};
}

GpuImage ForeignTexture::copy(Device& device, Reorder order, const std::string& stage,
                              const GpuMasks* masks) const {
    Resources& resources = device.resources();
    const PlainSampling sampling(name_);
    // A fetch may decode sRGB whatever it is told, so the bits go through a linear texture.
    TextureLoan linear;
    if (internalFormat_ == GL_SRGB8 || internalFormat_ == GL_SRGB8_ALPHA8) {
        linear =
            resources.texture(format_.size(), internalFormat_ == GL_SRGB8 ? GL_RGB8 : GL_RGBA8);
        glCopyImageSubData(name_, GL_TEXTURE_2D, 0, 0, 0, 0, linear->name(), GL_TEXTURE_2D, 0, 0, 0,
                           0, format_.width, format_.height, 1);
    }
    GpuImage image = allocateImage(resources, format_);
    JobList jobs = jobsUnder(resources, image, masks != nullptr ? *masks : GpuMasks{nullptr});
    jobs.prepare([&](const ImageTile&) {
        return ProgramSource{.defines = defines(order),
                             .compute = {"foreign/convert.glsl", "foreign/read.comp"}};
    });
    resources.timer.time(stage, 2 * jobs.bytes(format_.type), [&] {
        glBindTextureUnit(0, linear ? linear->name() : name_);
        jobs.run([](const ImageTile& tile) {
            glUniform2i(1, tile.area.x, tile.area.y);
            glBindImageTexture(0, tile.texture->name(), 0, GL_FALSE, 0, GL_WRITE_ONLY,
                               tile.texture->internalFormat);
        });
    });
    checkErrors("reading a texture");
    return image;
}

void ForeignTexture::write(Device& device, const GpuImage& image, Reorder order,
                           const GpuMasks* masks) const {
    Resources& resources = device.resources();
    const GLuint program =
        writeProgram(resources, defines(order) + define("MASKED", masks != nullptr) +
                                    define("IMAGE_CHANNELS", image.format.channels));
    const PlainSampling levelZero(name_);
    resources.timer.time("fill from an image", 2 * storedBytes(image), [&] {
        const ForeignCanvas canvas(name_, format_.size(), format_.channels, order.flipRows);
        glUseProgram(program);
        for (const ImageTile& tile : image.tiles) {
            glBindTextureUnit(0, tile.texture->name());
            glUniform2i(2, tile.area.x, tile.area.y);
            masks != nullptr ? canvas.drawUnder(*masks, tile.area) : canvas.draw(tile.area);
        }
    });
    checkErrors("writing a texture");
}

void ForeignTexture::fill(Device& device, const GpuMasks& masks, const Fill& fill,
                          bool flipRows) const {
    Resources& resources = device.resources();
    std::array<float, 4> value{};
    int channels = 0;
    for (const std::optional<float>& sample : fillSamples(fill, format_)) {
        if (sample) {
            value.at(static_cast<std::size_t>(channels++)) = *sample;
        }
    }
    const GpuMasks where =
        fill.outside ? GpuMasks{uniteMasks(device, masks, format_.size())} : masks;
    const GLuint program = writeProgram(
        resources, defines({.flipRows = flipRows}) + define("MASKED", 1) +
                       define("IMAGE_CHANNELS", 0) + (fill.outside ? "#define OUTSIDE\n" : ""));
    const PlainSampling levelZero(name_);
    resources.timer.time("fill", 0, [&] {
        const ForeignCanvas canvas(name_, format_.size(), channels, flipRows);
        glUseProgram(program);
        glUniform4fv(2, 1, value.data());
        canvas.drawUnder(where, Rect::of(format_.size()));
    });
    checkErrors("filling a texture");
}

PublishedTexture publish(Device& device, const GpuImage& image, Reorder order, bool integer) {
    const Size size = image.format.size();
    const TexelFormat texel = texelFormat(image.format.type, image.format.channels);
    if (const int limit = device.driver().maxTextureSize;
        std::max(size.width, size.height) > limit) {
        throw Error(fmt::format("{} is past the driver's texture size of {}",
                                describe(image.format), limit));
    }
    TextureLoan storage = image.tiles.front().texture;
    if (order.any() || image.tiles.size() > 1) {
        storage = device.resources().texture(size, texel.internalFormat);
        ForeignTexture(storage->name(), image.format.channels).write(device, image, order);
    }
    // Always a view, so that the caller's changes to its parameters never reach the pool.
    Texture view =
        createView(storage->name(), size, integer ? texel.internalFormat : texel.normalisedFormat);
    if (image.format.channels == 3) {
        glTextureParameteri(view.name(), GL_TEXTURE_SWIZZLE_A, GL_ONE);
    }
    checkErrors("making a texture");
    return {std::move(storage), std::move(view)};
}

} // namespace txs::gl
