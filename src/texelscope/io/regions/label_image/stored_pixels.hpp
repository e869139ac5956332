#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/image/samples.hpp"

/// A label image's own samples, which an Image would widen, round or expand through a palette.
/// The files have been read as images already. Every failure is an Error.
namespace txs::io::region_io {

struct StoredPixels {
    Size size{};
    StoredType::Kind kind = StoredType::Kind::Unsigned;
    /// Of a sample. One of under 8 bits has a byte to itself here.
    std::size_t bits = 8;
    std::size_t channels = 1;
    /// 0xRRGGBB by index. A PNG's may grow.
    std::vector<std::uint32_t> palette{};
    /// Interleaved and little-endian.
    std::string bytes{};

    [[nodiscard]] std::size_t sampleBytes() const { return (bits + 7) / 8; }
    [[nodiscard]] std::size_t pixelBytes() const { return channels * sampleBytes(); }
    [[nodiscard]] std::size_t offsetOf(int x, int y) const {
        return static_cast<std::size_t>(std::int64_t{y} * size.width + x) * pixelBytes();
    }
};

struct Storage {
    StoredPixels (*load)(std::string_view file, std::size_t frame);
    /// The file with those pixels in that frame, and with all else that it holds.
    std::string (*store)(std::string_view file, const StoredPixels& pixels, std::size_t frame);
};

/// Null unless it is a PNG, a TIFF or a .npy file.
const Storage* storageOf(std::string_view file);

StoredPixels loadPng(std::string_view file);
std::string storePng(std::string_view file, const StoredPixels& pixels);
StoredPixels loadTiff(std::string_view file, std::size_t page);
std::string storeTiff(std::string_view file, const StoredPixels& pixels, std::size_t page);

/// Sets a sample of 1, 2 or 4 bits, in a row that is packed from the high bit down.
void putPackedSample(std::uint8_t* row, std::size_t index, std::size_t bits, char value);

} // namespace txs::io::region_io
