#pragma once

#include <cstdint>

#include "io/image/samples.hpp"
#include "io/image/tiff_directory.hpp"

namespace txs::io {

class IdleTiffHandles;
class TiffHandle;

/// How the samples of one TIFF page become pixels.
struct TiffPage {
    enum class Color : std::uint8_t {
        Stored,
        Palette,
        Cmyk,
        /// Floats that libtiff gives as XYZ. OpenCV writes float colour this way.
        LogLuv,
        /// YCbCr and Lab, which libtiff turns into 8-bit RGB.
        Rendered
    };

    /// Refuses what is unsupported or past the limits. `storedPalette` keeps a palette's indices.
    TiffPage(const TiffDirectory& page, bool storedPalette, std::uint64_t maxPixels);

    /// Refuses `count` such pages where the file could not hold them.
    void requireRoom(std::size_t count, const InputFile& file) const;
    /// The least that is decoded at once.
    [[nodiscard]] Size block(const InputFile& file) const;
    /// An area of whole blocks. Returns false if a value changed. `idle` is for `file`, or null.
    bool decode(const InputFile& file, const Rect& area, Image& into, IdleTiffHandles* idle) const;
    /// The same for bare pixels at `offset`, which libtiff cannot reach without a directory.
    bool decodeBare(const InputFile& file, std::uint64_t offset, const Rect& area,
                    Image& into) const;
    /// 0xRRGGBB, where the palette is expanded.
    [[nodiscard]] std::optional<std::uint32_t> firstPaletteColor(const InputFile& file) const;

    TiffDirectory directory;
    Color color = Color::Stored;
    /// Of a sample, once one of an odd number of bits is widened to whole bytes.
    StoredType type;
    /// Before any change of colour.
    ImageFormat sampleFormat;
    ImageFormat format;

private:
    [[nodiscard]] bool isBare(const InputFile& file) const;
    bool decodeWith(const TiffHandle& tiff, std::uint64_t fileSize, const Rect& area,
                    Image& into) const;

    std::uint64_t maxPixels_;
};

} // namespace txs::io
