#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/core.h>
#include <stb_image_write.h>

#include "core/arithmetic.hpp"
#include "io/bytes.hpp"
#include "io/image/format.hpp"
#include "io/image/samples.hpp"
#include "io/image/stb_codec.hpp"

namespace txs::io {
namespace {

constexpr std::size_t bmpFileHeaderBytes = 14;
constexpr std::size_t bmpCoreHeaderBytes = 12;

enum class BmpCoding : std::uint8_t { Plain, Runs8, Runs4, Masks, AlphaMasks = 6 };

struct BmpHeader {
    std::uint64_t size = 0;
    std::int64_t width = 0;
    /// Negative where the top row comes first.
    std::int64_t height = 0;
    std::uint64_t bits = 0;
    BmpCoding coding = BmpCoding::Plain;
    /// Red, green, blue and alpha.
    std::array<std::uint64_t, 4> masks{};

    [[nodiscard]] std::uint64_t columns() const { return static_cast<std::uint64_t>(width); }
    [[nodiscard]] std::uint64_t rows() const {
        return static_cast<std::uint64_t>(std::abs(height));
    }
    [[nodiscard]] std::uint64_t stride() const {
        return divideRoundingUp(columns() * bits, 32) * 4;
    }
    [[nodiscard]] bool hasRuns() const {
        return coding == BmpCoding::Runs8 || coding == BmpCoding::Runs4;
    }
    [[nodiscard]] bool hasMasks() const { return coding >= BmpCoding::Masks; }
    [[nodiscard]] bool hasAlpha() const { return hasMasks() ? masks[3] != 0 : bits == 32; }
};

bool bmpCodingFits(std::uint64_t coding, std::uint64_t bits) {
    const bool wholeWords = bits == 16 || bits == 32;
    return (coding == 0 && (bits == 1 || bits == 4 || bits == 8 || bits == 24 || wholeWords)) ||
           (coding == 1 && bits == 8) || (coding == 2 && bits == 4) ||
           ((coding == 3 || coding == 6) && wholeWords);
}

BmpHeader readBmpHeader(std::string_view file) {
    BmpHeader header;
    header.size = headerField(file, 14, 4);
    const bool core = header.size == bmpCoreHeaderBytes;
    header.width = static_cast<std::int32_t>(headerField(file, 18, core ? 2 : 4));
    header.height =
        static_cast<std::int32_t>(core ? headerField(file, 20, 2) : headerField(file, 22, 4));
    header.bits = headerField(file, core ? 24 : 28, 2);
    const std::uint64_t coding = header.size < 40 ? 0 : headerField(file, 30, 4);
    if (header.width < 0) {
        failDamaged("the BMP's width is negative");
    }
    if (!bmpCodingFits(coding, header.bits)) {
        failUnsupported(fmt::format("a BMP of {} bits with compression {}", header.bits, coding));
    }
    header.coding = static_cast<BmpCoding>(coding);
    const bool alphaMask = header.size >= 56 || header.coding == BmpCoding::AlphaMasks;
    for (std::size_t i = 0; header.hasMasks() && i < (alphaMask ? 4U : 3U); ++i) {
        header.masks[i] = headerField(file, 54 + 4 * i, 4);
        if (std::popcount(header.masks[i]) > 8) {
            failUnsupported("a BMP of more than 8 bits a channel");
        }
    }
    return header;
}

/// 256 entries of four bytes. Those that the file leaves out are black.
std::string fullBmpPalette(std::string_view beforePixels, const BmpHeader& header) {
    const std::size_t entryBytes = header.size == bmpCoreHeaderBytes ? 3 : 4;
    const std::string_view stored = beforePixels.substr(bmpFileHeaderBytes + header.size);
    if (stored.size() < entryBytes) {
        failDamaged("the BMP's palette is missing");
    }
    std::string palette(std::size_t{4} * 256, '\0');
    for (std::size_t i = 0; i < 256 && (i + 1) * entryBytes <= stored.size(); ++i) {
        stored.copy(&palette[4 * i], 3, i * entryBytes);
    }
    return palette;
}

/// A version 4 header, whichever the file had.
std::string plainBmpHeader(const BmpHeader& header, const std::string& palette) {
    constexpr std::size_t size = 108;
    std::string bytes = "BM";
    const auto add = [&](std::uint64_t value, std::size_t count) {
        appendUnsigned(bytes, value, count, std::endian::little);
    };
    add(0, 8);
    add(bmpFileHeaderBytes + size + palette.size(), 4);
    add(size, 4);
    add(header.columns(), 4);
    add(static_cast<std::uint64_t>(header.height), 4);
    add(1, 2);
    add(header.bits, 2);
    add(header.hasMasks() ? 3 : 0, 4);
    bytes.resize(54);
    for (const std::uint64_t mask : header.masks) {
        add(mask, 4);
    }
    bytes.resize(bmpFileHeaderBytes + size);
    return bytes + palette;
}

/// Into rows of 8-bit indices, since stb_image does not read runs.
std::string expandBmpRuns(std::string_view runs, const BmpHeader& header, std::size_t stride) {
    enum Escape : std::uint8_t { EndOfRow, EndOfImage, Move };
    const auto bits = static_cast<unsigned>(header.bits);
    std::string rows(stride * header.rows(), '\0');
    std::size_t x = 0;
    std::size_t y = 0;
    const auto put = [&](std::size_t from, std::size_t index) {
        if (x < header.columns()) {
            rows[y * stride + x] = static_cast<char>(
                packedSample(reinterpret_cast<const std::uint8_t*>(&runs[from]), index, bits));
        }
        ++x;
    };
    for (std::size_t at = 0; y < header.rows(); at += 2) {
        const std::size_t count = headerField(runs, at, 1);
        const std::size_t value = headerField(runs, at + 1, 1);
        if (count > 0) {
            for (std::size_t i = 0; i < count; ++i) {
                put(at + 1, i % (8 / bits));
            }
        } else if (value == EndOfRow) {
            x = 0;
            ++y;
        } else if (value == EndOfImage) {
            break;
        } else if (value == Move) {
            at += 2;
            x += headerField(runs, at, 1);
            y += headerField(runs, at + 1, 1);
        } else {
            const std::size_t padded = divideRoundingUp(value * bits, 16) * 2;
            requireBytes(at + 2 + padded, runs.size());
            for (std::size_t i = 0; i < value; ++i) {
                put(at + 2, i);
            }
            at += padded;
        }
    }
    return rows;
}

bool looksLikeBmp(std::string_view head) {
    if (!head.starts_with("BM") || head.size() < 18) {
        return false;
    }
    const std::uint64_t size = headerField(head, 14, 4);
    return size == bmpCoreHeaderBytes || (size >= 16 && size <= 124);
}

std::unique_ptr<ImageFile> openBmp(InputFile&& file, const ReadOptions& options) {
    BmpHeader header = readBmpHeader(file.head());
    const ImageFormat format =
        checkedFormat(header.columns(), header.rows(), header.hasAlpha() ? 4 : 3, SampleType::U8,
                      options.maxPixels);
    const std::uint64_t offset = headerField(file.head(), 10, 4);
    if (offset < bmpFileHeaderBytes + header.size) {
        failDamaged("the BMP's pixels overlap its header");
    }
    if (offset > file.size()) {
        failTruncated();
    }
    const Buffer bytes = file.takeAll();
    const std::string palette =
        header.bits <= 8 ? fullBmpPalette(bytes.view().substr(0, offset), header) : "";
    std::string_view pixels = bytes.view().substr(offset);
    std::string expanded;
    if (header.hasRuns()) {
        constexpr std::uint64_t bestRunRatio = 128;
        requirePlausible(header.columns() * header.rows(), pixels.size(), bestRunRatio);
        const BmpHeader stored = header;
        header.bits = 8;
        pixels = expanded = expandBmpRuns(pixels, stored, header.stride());
    }
    // Some writers leave out the last row's padding.
    requireBytes(header.stride() * (header.rows() - 1) +
                     divideRoundingUp(header.columns() * header.bits, 8),
                 pixels.size());
    return openWithStb(std::move(file), options, ".bmp",
                       {format, plainBmpHeader(header, palette), pixels, false, palette});
}

void encodeBmpFrame(ImageView frame, FramePlace, ByteSink& out) {
    const ImageFormat& format = frame.format;
    encodeWithStb(frame, out, [&](StbOutput put, void* context, Image& packed) {
        stbi_write_bmp_to_func(put, context, format.width, format.height, format.channels,
                               packed.view().data);
    });
}

} // namespace

FileFormat bmpFormat() {
    return {.name = "BMP",
            .extensions = ".bmp .dib",
            .recognises = looksLikeBmp,
            .open = openBmp,
            .encodings = {{.encode = encodeBmpFrame,
                           .sampleTypes = "u8",
                           .channels = "134",
                           .longestSide = 1 << 24}}};
}

} // namespace txs::io
