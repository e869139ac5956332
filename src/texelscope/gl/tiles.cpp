#include "gl/tiles.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::gl {

TexelFormat texelFormat(SampleType type, int channels) {
    static constexpr std::array<TexelFormat, 9> formats{{
        {GL_R8UI, GL_R8, GL_RED_INTEGER, GL_UNSIGNED_BYTE, "r8ui", 1, 1},
        {GL_RG8UI, GL_RG8, GL_RG_INTEGER, GL_UNSIGNED_BYTE, "rg8ui", 2, 2},
        {GL_RGBA8UI, GL_RGBA8, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, "rgba8ui", 4, 4},
        {GL_R16UI, GL_R16, GL_RED_INTEGER, GL_UNSIGNED_SHORT, "r16ui", 1, 2},
        {GL_RG16UI, GL_RG16, GL_RG_INTEGER, GL_UNSIGNED_SHORT, "rg16ui", 2, 4},
        {GL_RGBA16UI, GL_RGBA16, GL_RGBA_INTEGER, GL_UNSIGNED_SHORT, "rgba16ui", 4, 8},
        {GL_R32F, GL_R32F, GL_RED, GL_FLOAT, "r32f", 1, 4},
        {GL_RG32F, GL_RG32F, GL_RG, GL_FLOAT, "rg32f", 2, 8},
        {GL_RGBA32F, GL_RGBA32F, GL_RGBA, GL_FLOAT, "rgba32f", 4, 16},
    }};
    // No three-channel format can be the target of an image store.
    return formats.at(static_cast<std::size_t>(type) * 3 +
                      static_cast<std::size_t>(std::min(channels, 3) - 1));
}

std::vector<Rect> split(const Rect& area, Size piece) {
    std::vector<Rect> pieces;
    for (int y = area.y; y < area.bottom(); y += piece.height) {
        for (int x = area.x; x < area.right(); x += piece.width) {
            pieces.push_back(intersect({x, y, piece.width, piece.height}, area));
        }
    }
    return pieces;
}

std::vector<Rect> tileAreas(const Resources& resources, Size frame) {
    // A filter's float intermediate takes 16 bytes a pixel, and drivers refuse textures of 2 GiB.
    constexpr std::int64_t mostUntiledPixels = std::int64_t{8192} * 8192;
    // Well under the least limit that GL allows, which leaves room for a filter's margins.
    constexpr int tileSide = 4096;
    int limit = resources.driver.maxTextureSize;
    if (resources.options.textureLimit > 0) {
        limit = std::min(limit, resources.options.textureLimit);
    }
    if (std::max(frame.width, frame.height) > limit || frame.area() > mostUntiledPixels) {
        limit = std::min(limit, tileSide);
    }
    return split(Rect::of(frame), {limit, limit});
}

GpuImage allocateImage(Resources& resources, const ImageFormat& format, Written written) {
    GpuImage image{format, {}};
    const std::vector<Rect> areas = tileAreas(resources, format.size());
    for (int first = 0; first < format.channels; first += 4) {
        const int channels = std::min(4, format.channels - first);
        const TexelFormat texel = texelFormat(format.type, channels);
        for (const Rect& area : areas) {
            image.tiles.push_back(
                {area, first, channels,
                 written == Written::ByPasses
                     ? resources.texture(area.size(), texel.internalFormat)
                     : resources.textureToUpdate(area.size(), texel.internalFormat, texel.bytes)});
        }
    }
    return image;
}

const ImageTile& matchingTile(const GpuImage& image, const ImageTile& tile) {
    const int first = tile.firstChannel < image.format.channels ? tile.firstChannel : 0;
    return *std::find_if(image.tiles.begin(), image.tiles.end(), [&](const ImageTile& other) {
        return other.area == tile.area && other.firstChannel == first;
    });
}

void copyOverlap(Resources& resources, const Texture& from, const Rect& fromArea, const Texture& to,
                 const Rect& toArea) {
    const Rect both = intersect(fromArea, toArea);
    if (!both.empty()) {
        resources.passes.prepare({copying(from), copying(to)});
        glCopyImageSubData(from.name(), GL_TEXTURE_2D, 0, both.x - fromArea.x, both.y - fromArea.y,
                           0, to.name(), GL_TEXTURE_2D, 0, both.x - toArea.x, both.y - toArea.y, 0,
                           both.width, both.height, 1);
    }
}

ImageTile tileOver(Resources& resources, const GpuImage& image, int firstChannel, const Rect& area,
                   const std::string& reader) {
    ImageTile joined{area, firstChannel < image.format.channels ? firstChannel : 0, 0, {}};
    for (const ImageTile& tile : image.tiles) {
        if (tile.firstChannel == joined.firstChannel &&
            (area.empty() || intersect(tile.area, area) == area)) {
            return tile;
        }
    }
    if (std::max(area.width, area.height) > resources.driver.maxTextureSize) {
        throw Error(fmt::format("{} reads an image that is past the GPU's texture size of {}; crop "
                                "it, or write `shade` with `#pragma reach N`",
                                reader, resources.driver.maxTextureSize));
    }
    joined.channels = std::min(4, image.format.channels - joined.firstChannel);
    const TexelFormat texel = texelFormat(image.format.type, joined.channels);
    joined.texture = resources.textureToUpdate(area.size(), texel.internalFormat, texel.bytes);
    resources.timer.time(StageKind::Filter, "margins", 0, [&] {
        for (const ImageTile& tile : image.tiles) {
            if (tile.firstChannel == joined.firstChannel) {
                copyOverlap(resources, *tile.texture, tile.area, *joined.texture, area);
            }
        }
    });
    return joined;
}

std::uint64_t storedBytes(const GpuImage& image) {
    std::uint64_t bytes = 0;
    for (const ImageTile& tile : image.tiles) {
        bytes += static_cast<std::uint64_t>(tile.area.area()) *
                 texelFormat(image.format.type, tile.channels).bytes;
    }
    return bytes;
}

} // namespace txs::gl
