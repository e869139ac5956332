#include "gl/user/surface.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

using NumberKind = ShaderValue::Kind;

const char* prefixOf(NumberKind kind) {
    return kind == NumberKind::Float ? "" : kind == NumberKind::Signed ? "i" : "u";
}

} // namespace

SurfaceFormat SurfaceFormat::of(TexelLayout layout, SampleType samples) {
    struct Row {
        std::string_view suffix;
        std::array<GLenum, 3> names;
    };
    static constexpr auto rows = std::to_array<Row>({{"8", {GL_R8, GL_RG8, GL_RGBA8}},
                                                     {"16", {GL_R16, GL_RG16, GL_RGBA16}},
                                                     {"16f", {GL_R16F, GL_RG16F, GL_RGBA16F}},
                                                     {"32f", {GL_R32F, GL_RG32F, GL_RGBA32F}},
                                                     {"8ui", {GL_R8UI, GL_RG8UI, GL_RGBA8UI}},
                                                     {"16ui", {GL_R16UI, GL_RG16UI, GL_RGBA16UI}},
                                                     {"32ui", {GL_R32UI, GL_RG32UI, GL_RGBA32UI}},
                                                     {"32i", {GL_R32I, GL_RG32I, GL_RGBA32I}}});
    const auto bits = static_cast<int>(8 * bytesPerSample(samples));
    layout.channels = layout.channels > 2 ? 4 : layout.channels;
    // A half holds every u8 sample, but not every u16.
    layout.bits = layout.kind == NumberKind::Signed
                      ? 32
                      : std::max(layout.bits, layout.floating ? std::min(2 * bits, 32) : bits);
    layout.floating = layout.kind == NumberKind::Float && (layout.floating || layout.bits == 32);
    const std::string suffix =
        fmt::format("{}{}{}", layout.bits, layout.kind == NumberKind::Unsigned ? "u" : "",
                    layout.kind != NumberKind::Float ? "i"
                    : layout.floating                ? "f"
                                                     : "");
    const auto channels = static_cast<std::size_t>(layout.channels);
    return {std::ranges::find(rows, suffix, &Row::suffix)->names.at(channels / 2),
            std::string("rgba", channels) + suffix, layout};
}

std::uint64_t SurfaceFormat::bytes() const {
    return static_cast<std::uint64_t>(layout.channels * layout.bits / 8);
}

Surface Surface::of(const ImageTile& tile, const ImageFormat& image) {
    Surface surface{tile.texture, SurfaceFormat::of({.channels = tile.channels}, image.type)};
    if (tile.channels == 1 || (tile.channels == 2 && image.hasAlpha())) {
        surface.swizzle = {GL_RED, GL_RED, GL_RED, image.hasAlpha() ? GL_GREEN : GL_ONE};
    } else if (tile.channels == 3) {
        surface.swizzle[3] = GL_ONE;
    }
    return surface;
}

Surface Surface::make(Resources& resources, Size size, TexelLayout layout, SampleType samples,
                      bool mipmaps) {
    Surface surface{.format = SurfaceFormat::of(layout, samples)};
    if (mipmaps) {
        surface.levels = static_cast<int>(
            std::bit_width(static_cast<unsigned>(std::max(size.width, size.height))));
    }
    surface.texture = resources.texture(size, surface.format.name, surface.levels);
    surface.fullScale = layout.kind == NumberKind::Float ? 1 : txs::fullScale(samples);
    if (layout.channels == 1) {
        surface.swizzle = {GL_RED, GL_RED, GL_RED, GL_ONE};
    } else if (layout.channels == 3) {
        surface.swizzle[3] = GL_ONE;
    }
    return surface;
}

Texture Surface::plainView() const {
    return createView(*texture, size(), format.name);
}

Texture Surface::sampledView(ShaderTexture::Filter filter, ShaderTexture::Wrap wrap) const {
    constexpr std::array<GLint, 3> wraps{GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT};
    Texture view = createView(*texture, size(), format.name, levels);
    const bool linear =
        filter != ShaderTexture::Filter::Nearest && format.layout.kind == NumberKind::Float;
    const GLint within = linear ? GL_LINEAR : GL_NEAREST;
    glTextureParameteriv(view.name(), GL_TEXTURE_SWIZZLE_RGBA, swizzle.data());
    glTextureParameteri(view.name(), GL_TEXTURE_MAG_FILTER, within);
    glTextureParameteri(view.name(), GL_TEXTURE_MIN_FILTER,
                        linear && levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : within);
    glTextureParameteri(view.name(), GL_TEXTURE_WRAP_S, wraps.at(static_cast<std::size_t>(wrap)));
    glTextureParameteri(view.name(), GL_TEXTURE_WRAP_T, wraps.at(static_cast<std::size_t>(wrap)));
    return view;
}

void Surface::clear(Resources& resources, float value) const {
    const Texture view = plainView();
    const RenderTarget target(resources.passes, size(), {view});
    if (format.layout.kind == NumberKind::Float) {
        glClearBufferfv(GL_COLOR, 0, std::array{value, value, value, value}.data());
        return;
    }
    const auto whole =
        static_cast<GLint>(std::isfinite(value) ? std::clamp(value * fullScale, 0.0, 1e9) : 0);
    const std::array wholes{whole, whole, whole, whole};
    if (format.layout.kind == NumberKind::Signed) {
        glClearBufferiv(GL_COLOR, 0, wholes.data());
    } else {
        glClearBufferuiv(GL_COLOR, 0, std::bit_cast<std::array<GLuint, 4>>(wholes).data());
    }
}

void convert(Resources& resources, const Surface& from, const Surface& to, const Conversion& how) {
    const Size whole = how.whole.area() > 0 ? how.whole : to.size();
    const bool resample = from.size() != whole;
    const GLuint program = resources.program(
        {.defines =
             fmt::format("#define FromSampler {}sampler2D\n#define ToTexel {}vec4\n",
                         prefixOf(from.format.layout.kind), prefixOf(to.format.layout.kind)) +
             define("RESAMPLE", resample) + define("OTHER_ALPHA", how.alpha != nullptr) +
             define("TO_INTEGERS", to.format.layout.kind != NumberKind::Float) +
             define("GREY_AND_ALPHA", to.swizzle[3] == GL_GREEN),
         .vertex = {"common/cover.vert"},
         .fragment = {"user/convert.frag"}});
    const Texture source =
        from.sampledView(resample ? ShaderTexture::Filter::Linear : ShaderTexture::Filter::Nearest);
    const Texture alpha = how.alpha != nullptr ? how.alpha->sampledView() : Texture();
    const Texture view = to.plainView();
    const auto draw = [&] {
        const RenderTarget target(resources.passes, to.size(), {view});
        glUseProgram(program);
        glUniform4i(0, how.place.x, how.place.y, whole.width, whole.height);
        glUniform1f(1, static_cast<float>(to.fullScale / from.fullScale));
        target.cover({fetching(0, source), fetching(1, how.alpha != nullptr ? alpha : source)},
                     Rect::of(to.size()));
    };
    if (how.name.empty()) {
        draw();
        return;
    }
    const auto texels = static_cast<std::uint64_t>(to.size().area());
    resources.timer.time(StageKind::Filter, how.name,
                         texels * (from.format.bytes() + to.format.bytes()), draw);
}

} // namespace txs::gl
