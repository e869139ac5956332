#include "io/image/tiff_page.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_blocks.hpp"
#include "io/image/tiff_handle.hpp"
#include "io/image/tiff_series.hpp"

namespace txs::io {
namespace {

StoredType tiffSampleType(const TiffDirectory& page) {
    using enum StoredType::Kind;
    if (page.photometric == PHOTOMETRIC_LOGLUV || page.photometric == PHOTOMETRIC_LOGL) {
        return {Float, 4};
    }
    const StoredType::Kind kind = page.sampleFormat == SAMPLEFORMAT_INT             ? Signed
                                  : page.sampleFormat == SAMPLEFORMAT_IEEEFP        ? Float
                                  : page.sampleFormat == SAMPLEFORMAT_COMPLEXIEEEFP ? Complex
                                                                                    : Unsigned;
    const StoredType type{kind, std::bit_ceil(divideRoundingUp<std::size_t>(page.bits, 8))};
    const bool widened = type.bytes * 8 != page.bits;
    if (page.bits == 0 || page.bits > 64 || page.sampleFormat == SAMPLEFORMAT_COMPLEXINT ||
        (widened && (page.bits > 32 || kind >= Float)) || !type.supported()) {
        failUnsupported(
            fmt::format("TIFF sample format {} of {} bits", page.sampleFormat, page.bits));
    }
    return type;
}

TiffPage::Color tiffColor(const TiffDirectory& page, SampleType type, bool storedPalette) {
    using enum TiffPage::Color;
    const bool integers = type == SampleType::U8 || type == SampleType::U16;
    switch (page.photometric) {
    case PHOTOMETRIC_PALETTE:
        if (storedPalette ||
            (integers && (page.samples == 1 || (page.samples == 2 && page.bits == 8)))) {
            return storedPalette ? Stored : Palette;
        }
        break;
    case PHOTOMETRIC_SEPARATED:
        if (page.samples != 4 && page.samples != 5) {
            return Stored;
        }
        if (integers && (page.bits <= 8 || page.bits == 16)) {
            return Cmyk;
        }
        break;
    case PHOTOMETRIC_LOGLUV:
        if (page.samples == 3) {
            return LogLuv;
        }
        break;
    case PHOTOMETRIC_YCBCR:
        return page.samples == 1 ||
                       ((page.compression == COMPRESSION_JPEG || isJpeg2000(page.compression)) &&
                        !page.planar)
                   ? Stored
                   : Rendered;
    case PHOTOMETRIC_CIELAB:
        return Rendered;
    default:
        return page.compression == COMPRESSION_OJPEG && page.samples == 3 ? Rendered : Stored;
    }
    failUnsupported(fmt::format("TIFF colour model {} with {} samples of {} bits", page.photometric,
                                page.samples, page.bits));
}

using TiffColors = std::vector<std::array<std::uint8_t, 3>>;

TiffColors tiffPalette(const TiffHandle& tiff, unsigned bits) {
    std::array<std::uint16_t*, 3> maps{};
    if (TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]) == 0) {
        failDamaged("the TIFF's palette is missing");
    }
    // Entries have 16 bits, but some old writers put 8-bit values in them.
    const bool wide = std::any_of(maps.begin(), maps.end(), [&](const std::uint16_t* map) {
        return *std::max_element(map, map + (std::size_t{1} << bits)) > 255;
    });
    TiffColors colors(std::size_t{1} << bits);
    for (std::size_t i = 0; i < colors.size(); ++i) {
        for (std::size_t c = 0; c < 3; ++c) {
            colors[i][c] = static_cast<std::uint8_t>(maps[c][i] >> (wide ? 8 : 0));
        }
    }
    return colors;
}

void expandTiffPalette(const TiffColors& colors, const Image& indices, Image& into) {
    const auto step = static_cast<std::size_t>(indices.format().channels);
    std::uint8_t* to = into.samples<std::uint8_t>().data();
    withSampleType(indices.format().type, [&]<typename Sample>(Sample) {
        const auto from = indices.samples<Sample>();
        for (std::size_t i = 0; i < from.size(); i += step) {
            to = std::copy_n(colors[static_cast<std::size_t>(from[i])].begin(), 3, to);
            if (step == 2) {
                *to++ = static_cast<std::uint8_t>(from[i + 1]);
            }
        }
    });
}

template <typename Sample> void tiffInksToRgb(const Image& inks, Image& into) {
    const auto full = static_cast<std::uint32_t>(fullScale(inks.format().type));
    const auto step = static_cast<std::size_t>(inks.format().channels);
    const auto from = inks.samples<Sample>();
    Sample* to = into.samples<Sample>().data();
    for (std::size_t i = 0; i < from.size(); i += step) {
        for (std::size_t c = 0; c < 3; ++c) {
            *to++ = static_cast<Sample>(lightThrough(from[i + c], from[i + 3], full));
        }
        if (step == 5) {
            *to++ = from[i + 4];
        }
    }
}

/// With the primaries of sRGB.
void xyzToRgb(const Image& xyz, Image& into) {
    const auto from = xyz.samples<float>();
    const auto to = into.samples<float>();
    for (std::size_t i = 0; i < from.size(); i += 3) {
        to[i] = 3.240479F * from[i] - 1.53715F * from[i + 1] - 0.498535F * from[i + 2];
        to[i + 1] = -0.969256F * from[i] + 1.875991F * from[i + 1] + 0.041556F * from[i + 2];
        to[i + 2] = 0.055648F * from[i] - 0.204043F * from[i + 1] + 1.057311F * from[i + 2];
    }
}

void renderTiffArea(const TiffHandle& tiff, const Rect& area, Image& into) {
    Image rgba({area.width, area.height, 4});
    const auto packed = rgba.samples<std::uint32_t>();
    TIFFRGBAImage render{};
    std::array<char, 1024> refusal{};
    if (TIFFRGBAImageBegin(&render, tiff.get(), 1, refusal.data()) == 0) {
        failDamaged(printableExcerpt(refusal.data()));
    }
    const std::unique_ptr<TIFFRGBAImage, void (*)(TIFFRGBAImage*)> ending(&render,
                                                                          TIFFRGBAImageEnd);
    // Asking for the page's own orientation leaves the rows as they are stored.
    render.req_orientation = render.orientation;
    render.col_offset = area.x;
    render.row_offset = area.y;
    tiff.check(TIFFRGBAImageGet(&render, packed.data(), static_cast<std::uint32_t>(area.width),
                                static_cast<std::uint32_t>(area.height)) != 0);
    for (std::size_t i = 0; i < packed.size(); ++i) {
        std::memcpy(into.view().data + 3 * i, &packed[i], 3);
    }
}

/// Asks libtiff's codecs for plain samples, and checks that it sees the page that was measured.
void prepareTiffPage(const TiffHandle& tiff, const TiffDirectory& page) {
    if (TIFFIsCODECConfigured(page.compression) == 0 && !isJpeg2000(page.compression)) {
        failUnsupported(fmt::format("TIFF compression {}", page.compression));
    }
    const auto compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH) != page.width ||
        tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH) != page.height ||
        (compression != COMPRESSION_OJPEG &&
         (tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) != page.bits ||
          tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) != page.samples)) ||
        compression != page.compression) {
        failDamaged("the TIFF's tags contradict each other");
    }
    if (compression == COMPRESSION_JPEG) {
        TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    } else if (compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24) {
        TIFFSetField(tiff.get(), TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
    }
}

/// Whether some of its strips or tiles are left out of the file, as GDAL and tifffile do for empty
/// ones.
bool isSparse(const InputFile& file, const TiffDirectory& page) {
    FileWindow window(file, 1024);
    const std::vector<std::uint64_t> offsets =
        TiffTags(file, window, page.offset)
            .wholes(page.tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS);
    return std::find(offsets.begin(), offsets.end(), 0) != offsets.end();
}

} // namespace

TiffPage::TiffPage(const TiffDirectory& page, bool storedPalette, std::uint64_t maxPixels)
    : directory(page), type(tiffSampleType(page)),
      sampleFormat(checkedFormat(page.width, page.height, page.samples, type.readAs(), maxPixels)),
      format(sampleFormat), maxPixels_(maxPixels) {
    if (page.depth > 1) {
        failUnsupported("a volume within one TIFF page (ImageDepth)");
    }
    color = tiffColor(page, format.type, storedPalette);
    if (color == Color::Stored) {
        const bool rgb =
            page.photometric == PHOTOMETRIC_RGB || page.photometric == PHOTOMETRIC_YCBCR;
        // Such as the infrared band beside an aerial photograph's three.
        format.dataChannels |=
            rgb ? page.samples == 4 && page.extraIsData : page.samples > (page.extraIsData ? 1 : 2);
        return;
    }
    const int channels = color == Color::Palette ? page.samples + 2
                         : color == Color::Cmyk  ? page.samples - 1
                                                 : 3;
    const bool bytes = color == Color::Palette || color == Color::Rendered;
    format = checkedFormat(page.width, page.height, static_cast<std::uint64_t>(channels),
                           bytes ? SampleType::U8 : format.type, maxPixels);
}

void TiffPage::requireRoom(std::size_t count, const InputFile& file) const {
    // Subsampled colour can take as little as one sample a pixel.
    const std::uint64_t samples =
        directory.photometric == PHOTOMETRIC_YCBCR ? 1 : directory.samples;
    const std::uint64_t pageBytes =
        divideRoundingUp(directory.width * samples * directory.bits, 8) * directory.height;
    try {
        requireTiffRoom(directory.compression, saturatingProduct(pageBytes, count), file.size());
    } catch (const BadImage&) {
        // A sparse file can be of any size, so only the limit on a frame holds it.
        if (saturatingProduct(sampleFormat.bytes(), count) / 16 > maxPixels_ ||
            !isSparse(file, directory)) {
            throw;
        }
    }
}

std::optional<std::uint32_t> TiffPage::firstPaletteColor(const InputFile& file) const {
    if (color != Color::Palette) {
        return std::nullopt;
    }
    const TiffHandle tiff(file, directory.offset);
    prepareTiffPage(tiff, directory);
    const auto [red, green, blue] = tiffPalette(tiff, directory.bits)[0];
    return red << 16 | green << 8 | blue;
}

bool TiffPage::isBare(const InputFile& file) const {
    return color == Color::Stored && directory.blocks == 1 && directory.dataOffset != 0 &&
           !directory.lowBitFirst && directory.dataBytes > 0 &&
           directory.dataBytes == barePlaneBytes(directory) && directory.bits == 8 * type.bytes &&
           directory.dataBytes <= file.size() - std::min(directory.dataOffset, file.size());
}

Size TiffPage::block(const InputFile& file) const {
    const auto side = [](std::uint32_t stated, int whole) {
        return stated == 0 || std::cmp_greater(stated, whole) ? whole : static_cast<int>(stated);
    };
    return directory.file == 0 && isBare(file) ? Size{1, 1}
           : directory.compression == COMPRESSION_OJPEG
               ? format.size()
               : Size{side(directory.blockWidth, format.width),
                      side(directory.blockHeight, format.height)};
}

bool TiffPage::decodeBare(const InputFile& file, std::uint64_t offset, const Rect& area,
                          Image& into) const {
    into.reset(format.resized(area.size()));
    const std::size_t size = bytesPerSample(format.type);
    StoredType stored = type;
    stored.bigEndian = TiffHeader(file).order == std::endian::big;
    const std::size_t planes = directory.planar ? directory.samples : 1;
    const std::size_t samples = directory.samples / planes;
    const int rowsAtOnce = area.width == format.width ? area.height : 1;
    const auto pixels = static_cast<std::size_t>(area.width) * static_cast<std::size_t>(rowsAtOnce);
    Buffer plane(planes > 1 ? pixels * size : 0);
    bool unchanged = true;
    for (std::size_t c = 0; c < planes; ++c) {
        for (int y = 0; y < area.height; y += rowsAtOnce) {
            const std::uint64_t first =
                (c * directory.height + static_cast<std::size_t>(area.y + y)) * directory.width +
                static_cast<std::size_t>(area.x);
            std::byte* row = into.view().row(y);
            unchanged &=
                readSamples(file, offset + first * samples * type.bytes, stored, pixels * samples,
                            planes > 1 ? reinterpret_cast<std::byte*>(plane.data()) : row);
            if (planes > 1) {
                copyStrided(plane.data(), size, row + c * size, format.pixelBytes(), size, pixels);
            }
        }
    }
    return unchanged;
}

bool TiffPage::decode(const InputFile& file, const Rect& area, Image& into,
                      IdleTiffHandles* idle) const {
    // libtiff takes longer to read a directory again than a small page takes to copy.
    if (isBare(file)) {
        return decodeBare(file, directory.dataOffset, area, into);
    }
    const bool whole = area.size() == format.size();
    if (whole || idle == nullptr) {
        return decodeWith(TiffHandle(file, directory.offset, !whole), file.size(), area, into);
    }
    std::unique_ptr<TiffHandle> tiff = idle->take(file, directory.offset);
    const bool unchanged = decodeWith(*tiff, file.size(), area, into);
    idle->keep(directory.offset, std::move(tiff));
    return unchanged;
}

bool TiffPage::decodeWith(const TiffHandle& tiff, std::uint64_t fileSize, const Rect& area,
                          Image& into) const {
    prepareTiffPage(tiff, directory);
    into.reset(format.resized(area.size()));
    if (color == Color::Rendered) {
        renderTiffArea(tiff, area, into);
        return true;
    }
    if (color == Color::Stored) {
        return readTiffBlocks(tiff, *this, fileSize, area, into.view());
    }
    Image samples(sampleFormat.resized(area.size()));
    readTiffBlocks(tiff, *this, fileSize, area, samples.view());
    if (color == Color::Palette) {
        expandTiffPalette(tiffPalette(tiff, directory.bits), samples, into);
    } else if (color == Color::LogLuv) {
        xyzToRgb(samples, into);
    } else if (format.type == SampleType::U8) {
        tiffInksToRgb<std::uint8_t>(samples, into);
    } else {
        tiffInksToRgb<std::uint16_t>(samples, into);
    }
    return true;
}

} // namespace txs::io
