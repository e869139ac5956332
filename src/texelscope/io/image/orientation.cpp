#include "io/image/orientation.hpp"

#include <algorithm>
#include <cstring>

#include "io/bytes.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/samples.hpp"

namespace txs::io {
namespace {

/// Where the upright image's first pixel is stored, and the bytes to its neighbours.
struct StoredWalk {
    const std::byte* origin;
    std::ptrdiff_t right;
    std::ptrdiff_t down;
};

/// In blocks, so that a quarter turn stays in the cache.
template <typename Size> void copyTurned(StoredWalk walk, Size bytes, MutableImageView to) {
    constexpr int block = 64;

    for (std::ptrdiff_t top = 0; top < to.format.height; top += block) {
        const auto bottom = std::min<std::ptrdiff_t>(top + block, to.format.height);
        for (std::ptrdiff_t left = 0; left < to.format.width; left += block) {
            const auto right = std::min<std::ptrdiff_t>(left + block, to.format.width);
            for (std::ptrdiff_t y = top; y < bottom; ++y) {
                std::byte* row = to.row(static_cast<int>(y));
                for (std::ptrdiff_t x = left; x < right; ++x) {
                    std::memcpy(row + static_cast<std::size_t>(x) * bytes,
                                walk.origin + (y * walk.down + x * walk.right), bytes);
                }
            }
        }
    }
}

bool startsAtRight(int orientation) {
    return orientation == 2 || orientation == 3 || orientation >= 7;
}

bool startsAtBottom(int orientation) {
    return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

} // namespace

int exifOrientation(std::string_view exif) {
    constexpr std::string_view prefix("Exif\0\0", 6);
    constexpr std::uint64_t orientationTag = 0x112;
    constexpr std::uint64_t longType = 4;
    constexpr std::uint64_t entryBytes = 12;
    if (exif.starts_with(prefix)) {
        exif.remove_prefix(prefix.size());
    }
    if (!exif.starts_with("II") && !exif.starts_with("MM")) {
        return 1;
    }
    const std::endian order = exif[0] == 'M' ? std::endian::big : std::endian::little;
    const auto field = [&](std::uint64_t at, std::size_t size) {
        return at + size <= exif.size() ? loadUnsigned(exif.data() + at, size, order) : 0;
    };
    const std::uint64_t directory = field(4, 4);
    for (std::uint64_t i = 0, entries = field(directory, 2); i < entries; ++i) {
        const std::uint64_t entry = directory + 2 + i * entryBytes;
        if (field(entry, 2) == orientationTag) {
            const std::uint64_t value = field(entry + 8, field(entry + 2, 2) == longType ? 4 : 2);
            return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
        }
    }
    return 1;
}

ImageFormat uprightFormat(const ImageFormat& stored, int orientation) {
    return orientation >= 5 ? stored.resized({stored.height, stored.width}) : stored;
}

void turnUpright(ImageView stored, int orientation, Image& into) {
    into.reset(uprightFormat(stored.format, orientation));
    copyUpright(stored, orientation, into.view());
}

void copyUpright(ImageView stored, int orientation, MutableImageView into) {
    if (orientation == 1) {
        copyPixels(stored, into);
        return;
    }
    const ImageFormat& format = stored.format;
    const bool fromRight = startsAtRight(orientation);
    const bool fromBottom = startsAtBottom(orientation);
    StoredWalk walk{stored.row(fromBottom ? format.height - 1 : 0) +
                        (fromRight ? format.rowBytes() - format.pixelBytes() : 0),
                    static_cast<std::ptrdiff_t>(format.pixelBytes()) * (fromRight ? -1 : 1),
                    static_cast<std::ptrdiff_t>(stored.stride) * (fromBottom ? -1 : 1)};
    if (orientation >= 5) {
        std::swap(walk.right, walk.down);
    }
    withConstantSize(format.pixelBytes(), [&](auto bytes) { copyTurned(walk, bytes, into); });
}

Rect storedArea(Rect upright, Size stored, int orientation) {
    Rect area =
        orientation >= 5 ? Rect{upright.y, upright.x, upright.height, upright.width} : upright;
    area.x = startsAtRight(orientation) ? stored.width - area.right() : area.x;
    area.y = startsAtBottom(orientation) ? stored.height - area.bottom() : area.y;
    return area;
}

void turnMetadata(Metadata& metadata, Size stored, int orientation) {
    const bool turned = orientation >= 5;
    if (metadata.georeference) {
        const double x = startsAtRight(orientation) ? -1 : 1;
        const double y = startsAtBottom(orientation) ? -1 : 1;
        metadata.georeference = metadata.georeference->moved(
            {turned ? 0 : x, turned ? x : 0, x < 0 ? stored.width : 0.0, turned ? y : 0,
             turned ? 0 : y, y < 0 ? stored.height : 0.0});
    }
    if (const std::optional<Point> dots = dotsPerInch(metadata); dots && turned) {
        setDotsPerInch(metadata, {dots->y, dots->x});
    }
}

} // namespace txs::io
