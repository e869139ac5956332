#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/image.hpp"
#include "core/metadata.hpp"
#include "io/file.hpp"

namespace txs::io {

inline constexpr std::string_view pngSignature = "\x89PNG\r\n\x1A\n";

struct PngHeader {
    /// Of the stored samples: one channel for palette indices, and no alpha from a colour key.
    ImageFormat format;
    unsigned depth = 8;
    bool indexed = false;
    bool interlaced = false;
};

/// Views into the file's bytes. One that is absent is empty.
struct PngChunks {
    std::string_view palette;
    std::string_view transparency;
    std::string_view exif;
    /// Those that say how the samples are to be shown.
    std::vector<ColorTag> colorTags;
    std::string_view resolution;
    /// Every IDAT chunk's data, end to end.
    std::string_view compressed;
    /// A chunk that does not affect the pixels failed its checksum.
    bool damagedMetadata = false;

    struct Frame {
        /// Its fcTL chunk. The first image may have none.
        std::string_view control{};
        /// The compressed pixels of any but the first.
        std::vector<std::string_view> parts{};
    };
    /// Of an animation. Otherwise empty.
    std::vector<Frame> frames;
};

PngHeader readPngHeader(std::string_view head, std::uint64_t maxPixels);

/// Verifies every checksum. Joins the IDAT chunks in place, which spoils `file` as a PNG.
PngChunks readPngChunks(Buffer& file);

} // namespace txs::io
