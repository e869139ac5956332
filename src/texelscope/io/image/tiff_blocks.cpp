#include "io/image/tiff_blocks.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/jpeg2000.hpp"

namespace txs::io {
namespace {

/// Each running sum stays in a register.
template <typename Bits>
void addUpDifferences(Bits* row, std::size_t pixels, std::size_t channels) {
    withConstantSize(channels, [&](auto step) {
        if constexpr (std::is_integral_v<decltype(step)>) {
            for (std::size_t at = step; at < pixels * step; ++at) {
                row[at] = static_cast<Bits>(row[at] + row[at - step]);
            }
        } else {
            std::array<Bits, decltype(step)::value> sums{};
            for (Bits* pixel = row; pixel != row + pixels * step; pixel += step) {
                for (std::size_t c = 0; c < sums.size(); ++c) {
                    sums[c] = static_cast<Bits>(sums[c] + pixel[c]);
                    pixel[c] = sums[c];
                }
            }
        }
    });
}

class TiffBlockReader {
public:
    TiffBlockReader(const TiffHandle& tiff, const TiffPage& page, MutableImageView into)
        : tiff_(tiff), page_(page), into_(into), tiled_(TIFFIsTiled(tiff.get()) != 0),
          bits_(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
          planes_(tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE
                      ? page.directory.samples
                      : 1),
          samples_(page.directory.samples / planes_),
          width_(tiled_ ? tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.directory.width),
          height_(tiled_ ? tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                         : std::min(tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                    page.directory.height)),
          rowBytes_(divideRoundingUp(width_ * samples_ * bits_, 8)) {
        const auto expected =
            tiled_ ? TIFFTileRowSize64(tiff.get()) : TIFFScanlineSize64(tiff.get());
        if (width_ == 0 || height_ == 0 || rowBytes_ != expected ||
            std::bit_ceil(divideRoundingUp<std::size_t>(bits_, 8)) != page.type.bytes) {
            failDamaged("the TIFF's strips or tiles do not fit its samples");
        }
    }

    bool read(const Rect& area, std::uint64_t fileSize) {
        const TiffDirectory& page = page_.directory;
        const std::uint64_t blockBytes = saturatingProduct(rowBytes_, height_);
        const bool direct = !tiled_ && planes_ == 1 && page_.type.native() && !packed();
        if (!direct) {
            const std::size_t rowSamples = std::min<std::size_t>(width_, page.width) * samples_;
            widened_ = Buffer(rowSamples * page_.type.bytes);
            converted_ = Buffer(rowSamples * bytesPerSample(into_.format.type));
        }
        left_ = static_cast<std::size_t>(area.x);
        const auto first = static_cast<std::size_t>(area.y);
        const auto right = static_cast<std::size_t>(area.right());
        const auto bottom = static_cast<std::size_t>(area.bottom());
        if (left_ % width_ != 0 || first % height_ != 0 ||
            (right % width_ != 0 && right != page.width) ||
            (bottom % height_ != 0 && bottom != page.height)) {
            failDamaged("the TIFF's tags contradict each other");
        }
        const std::size_t across = divideRoundingUp<std::size_t>(page.width, width_);
        const std::size_t down = divideRoundingUp<std::size_t>(page.height, height_);
        for (std::size_t plane = 0; plane < planes_; ++plane) {
            for (std::size_t top = first; top < bottom; top += height_) {
                const std::size_t rows = std::min(height_, page.height - top);
                for (std::size_t left = left_; left < right; left += width_) {
                    const auto index = static_cast<std::uint32_t>(
                        (plane * down + top / height_) * across + left / width_);
                    auto* row = into_.row<std::uint8_t>(static_cast<int>(top - first));
                    if (isLeftOut(index)) {
                        fillBlock(row, left, plane, rows);
                        continue;
                    }
                    if (!direct && block_.size() == 0) {
                        requireTiffRoom(page.compression, tiled_ ? blockBytes : 0, fileSize);
                        block_ = Buffer(blockBytes);
                    }
                    try {
                        readBlock(index, direct ? row : block_.data(), tiled_ ? height_ : rows,
                                  fileSize);
                    } catch (const BadImage& bad) {
                        throw page.blocks < 2 ? bad
                                              : BadImage(fmt::format("{} {}, at x {} and y {}: {}",
                                                                     tiled_ ? "tile" : "strip",
                                                                     index, left, top, bad.what()));
                    }
                    if (!direct) {
                        placeBlock(row, left, plane, rows);
                    }
                }
            }
        }
        return unchanged_;
    }

private:
    [[nodiscard]] bool packed() const { return bits_ != page_.type.bytes * 8; }

    [[nodiscard]] bool isLeftOut(std::uint32_t index) const {
        // libtiff pads a list that is too short with zeros, so a file that was cut must not pass.
        return index < page_.directory.blocks && TIFFGetStrileOffset(tiff_.get(), index) == 0 &&
               TIFFGetStrileByteCount(tiff_.get(), index) == 0;
    }

    /// A block that is left out holds the nodata value, or else zeros.
    void fillBlock(std::uint8_t* firstRow, std::size_t left, std::size_t plane, std::size_t rows) {
        const Number nodata = page_.directory.nodata.value_or(0);
        const Number value = holdsValue(into_.format.type, nodata) && !packed() ? nodata : Number();
        const std::size_t count = std::min(width_, page_.directory.width - left) * samples_;
        withAnySampleType(into_.format.type, [&]<typename Sample>(Sample) {
            const auto ink = toSample<Sample>(value);
            for (std::size_t y = 0; y < rows; ++y) {
                Sample* to = reinterpret_cast<Sample*>(firstRow + y * into_.stride) +
                             (left - left_) * page_.directory.samples + plane;
                for (std::size_t i = 0; i < count; ++i) {
                    to[i * planes_] = ink;
                }
            }
        });
    }

    void readBlock(std::uint32_t index, std::uint8_t* to, std::size_t rows,
                   std::uint64_t fileSize) const {
        const std::size_t bytes = rows * rowBytes_;
        const auto size = static_cast<tmsize_t>(bytes);
        // Some codecs succeed without filling the block, and leave unused bits as they were.
        if (page_.directory.compression != COMPRESSION_NONE) {
            std::memset(to, 0, bytes);
        }
        const std::uint64_t stored = TIFFGetStrileByteCount(tiff_.get(), index);
        tiff_.check(stored > 0);
        if (!isJpeg2000(page_.directory.compression)) {
            const auto decode = tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
            const bool differences = tiff_.keepDifferences();
            tiff_.check(decode(tiff_.get(), index, to, size) == size);
            for (std::size_t y = 0; differences && y < rows; ++y) {
                addUpRow(to + y * rowBytes_);
            }
            return;
        }
        if (packed()) {
            failUnsupported("JPEG 2000 in a TIFF whose samples are not whole bytes");
        }
        requireBytes(stored, fileSize);
        Buffer coded(stored);
        const auto copy = tiled_ ? TIFFReadRawTile : TIFFReadRawStrip;
        tiff_.check(std::cmp_equal(
            copy(tiff_.get(), index, coded.data(), static_cast<tmsize_t>(stored)), stored));
        decodeJpeg2000(coded.view(),
                       isYCbCrJpeg2000(page_.directory.compression) ||
                           page_.directory.photometric == PHOTOMETRIC_YCBCR,
                       {{static_cast<int>(width_), static_cast<int>(rows),
                         static_cast<int>(samples_), page_.type.readAs()},
                        reinterpret_cast<std::byte*>(to),
                        rowBytes_});
    }

    void addUpRow(std::uint8_t* row) const {
        if (bits_ == 8) {
            addUpDifferences(row, width_, samples_);
        } else if (bits_ == 16) {
            addUpDifferences(reinterpret_cast<std::uint16_t*>(row), width_, samples_);
        } else {
            addUpDifferences(reinterpret_cast<std::uint32_t*>(row), width_, samples_);
        }
    }

    void placeBlock(std::uint8_t* firstRow, std::size_t left, std::size_t plane, std::size_t rows) {
        const std::size_t sampleBytes = bytesPerSample(into_.format.type);
        const std::size_t pixelBytes = into_.format.pixelBytes();
        const std::size_t count = std::min(width_, page_.directory.width - left) * samples_;
        for (std::size_t y = 0; y < rows; ++y) {
            const std::uint8_t* from = block_.data() + y * rowBytes_;
            std::uint8_t* to =
                firstRow + y * into_.stride + (left - left_) * pixelBytes + plane * sampleBytes;
            std::uint8_t* run = planes_ == 1 ? to : converted_.data();
            unchanged_ &= decodeSamples(packed() ? widen(from, count) : from, page_.type, count,
                                        reinterpret_cast<std::byte*>(run));
            if (planes_ > 1) {
                copyStrided(run, sampleBytes, to, pixelBytes, sampleBytes, count);
            }
        }
    }

    const std::uint8_t* widen(const std::uint8_t* row, std::size_t count) {
        const bool isSigned = page_.type.kind == StoredType::Kind::Signed;
        const bool scaled = bits_ < 8 && !isSigned && page_.color != TiffPage::Color::Palette;
        const std::uint32_t signBit = isSigned ? 1U << (bits_ - 1) : 0;
        for (std::size_t i = 0; i < count; ++i) {
            // libtiff puts 24-bit samples in this machine's byte order, and leaves the rest packed.
            const auto stored =
                bits_ == 24
                    ? static_cast<std::uint32_t>(loadUnsigned(row + 3 * i, 3, std::endian::native))
                    : packedSample(row, i, bits_);
            const std::uint32_t value =
                scaled ? scaledToByte(stored, bits_) : (stored ^ signBit) - signBit;
            std::memcpy(widened_.data() + i * page_.type.bytes, &value, page_.type.bytes);
        }
        return widened_.data();
    }

    const TiffHandle& tiff_;
    const TiffPage& page_;
    MutableImageView into_;
    bool tiled_;
    unsigned bits_;
    std::size_t planes_;
    /// These describe one block.
    std::size_t samples_, width_, height_, rowBytes_;
    /// The page's column at which `into_` starts.
    std::size_t left_ = 0;
    Buffer block_, widened_, converted_;
    bool unchanged_ = true;
};

} // namespace

void requireTiffRoom(std::uint16_t compression, std::uint64_t bytes, std::uint64_t fileSize) {
    constexpr std::uint64_t bestPackBitsRatio = 64;
    switch (compression) {
    case COMPRESSION_NONE:
        return requireBytes(bytes, fileSize);
    case COMPRESSION_PACKBITS:
        return requirePlausible(bytes, fileSize, bestPackBitsRatio);
    case COMPRESSION_LZW:
        return requirePlausible(bytes, fileSize, bestLzwRatio);
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_JPEG:
        return requirePlausible(bytes, fileSize, bestDeflateRatio);
    default:
        return requirePlausible(bytes, fileSize);
    }
}

bool readTiffBlocks(const TiffHandle& tiff, const TiffPage& page, std::uint64_t fileSize,
                    const Rect& area, MutableImageView into) {
    return TiffBlockReader(tiff, page, into).read(area, fileSize);
}

} // namespace txs::io
