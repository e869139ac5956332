#include "io/image/png_pixels.hpp"

#include <array>
#include <cstring>
#include <span>

#include "core/arithmetic.hpp"
#include "io/image/decoder.hpp"
#include "io/image/deflated.hpp"
#include "io/image/png_filters.hpp"
#include "io/image/samples.hpp"

namespace txs::io {
namespace {

/// The pixels that one pass of a PNG holds.
struct PngPass {
    std::size_t left, top, xStep, yStep;

    [[nodiscard]] std::size_t columns(const ImageFormat& format) const {
        return (static_cast<std::size_t>(format.width) + xStep - 1 - left) / xStep;
    }
    [[nodiscard]] std::size_t rows(const ImageFormat& format) const {
        const auto height = static_cast<std::size_t>(format.height);
        return columns(format) == 0 ? 0 : (height + yStep - 1 - top) / yStep;
    }
};

constexpr std::array<PngPass, 1> onePass{{{0, 0, 1, 1}}};
constexpr std::array<PngPass, 7> adam7Passes{{{0, 0, 8, 8},
                                              {4, 0, 8, 8},
                                              {0, 4, 4, 8},
                                              {2, 0, 4, 4},
                                              {0, 2, 2, 4},
                                              {1, 0, 2, 2},
                                              {0, 1, 1, 2}}};

class PngPixels {
public:
    explicit PngPixels(const PngData& data) : header_(data.header), data_(data) {
        for (const PngPass& pass : passes()) {
            filteredBytes_ += pass.rows(header_.format) * (1 + rowBytes(pass));
        }
        requireBytes(filteredBytes_ / bestDeflateRatio, data_.compressed.size());
        format_ = checkedFormat(static_cast<std::uint64_t>(header_.format.width),
                                static_cast<std::uint64_t>(header_.format.height),
                                static_cast<std::uint64_t>(checkedChannels()), header_.format.type,
                                UINT64_MAX);
    }

    [[nodiscard]] const ImageFormat& format() const { return format_; }

    void decode(Image& into) const {
        if (header_.interlaced || header_.depth < 8 || format_ != header_.format) {
            decodeExpanding(into);
        } else {
            decodeInPlace(into);
        }
        if (header_.depth == 16) {
            std::byte* samples = into.view().data;
            swapSampleBytes(samples, 2, format_.bytes() / 2, samples);
        }
    }

private:
    [[nodiscard]] std::span<const PngPass> passes() const {
        return header_.interlaced ? std::span<const PngPass>(adam7Passes) : onePass;
    }
    [[nodiscard]] std::size_t pixelBits() const {
        return static_cast<std::size_t>(header_.format.channels) * header_.depth;
    }
    [[nodiscard]] std::size_t rowBytes(const PngPass& pass) const {
        return divideRoundingUp(pass.columns(header_.format) * pixelBits(), 8);
    }

    /// After expanding the palette or the colour key. Like libpng, drops a tRNS that does not fit.
    int checkedChannels() {
        const std::size_t palette = data_.palette.size();
        if (header_.indexed && (palette == 0 || palette % 3 != 0 || palette > 3 * 256)) {
            failDamaged("the PNG's palette is missing or of the wrong size");
        }
        const std::size_t size = data_.transparency.size();
        const int channels = header_.indexed ? 3 : header_.format.channels;
        if (header_.indexed ? size > palette / 3
                            : channels % 2 == 0 || size != 2 * static_cast<std::size_t>(channels)) {
            data_.transparency = {};
        }
        return channels + (data_.transparency.empty() ? 0 : 1);
    }

    [[nodiscard]] std::size_t workingBytes() const { return filteredBytes_ + 2 * pngRowSlack; }

    /// Inflates into `work`, and moves each unfiltered row down so that they end up packed.
    template <typename Visitor> void forEachRow(std::uint8_t* work, Visitor visit) const {
        const std::uint8_t* from = work + pngRowSlack;
        if (inflateInto(data_.compressed, work + pngRowSlack, filteredBytes_) != filteredBytes_) {
            failDamaged("the PNG's pixel data fails its checksum, or has the wrong length");
        }
        const std::size_t pixelBytes = divideRoundingUp(pixelBits(), 8);
        for (const PngPass& pass : passes()) {
            const std::size_t size = rowBytes(pass);
            for (std::size_t y = 0, rows = pass.rows(header_.format); y < rows; ++y) {
                if (!unfilterPngRow(from, y > 0 ? work - size : nullptr, size, pixelBytes, work)) {
                    failDamaged("a PNG row names an unknown filter");
                }
                visit(pass, y, work);
                from += 1 + size;
                work += size;
            }
        }
    }

    /// The usual case needs no second buffer, only a little room after the image.
    void decodeInPlace(Image& into) const {
        constexpr int unit = 1 << 10;
        into.reset({unit, static_cast<int>(divideRoundingUp(workingBytes(), unit))});
        into.reset(format_);
        forEachRow(into.view().row<std::uint8_t>(0),
                   [](const PngPass&, std::size_t, const void*) {});
    }

    void decodeExpanding(Image& into) const {
        Buffer work(workingBytes());
        into.reset(format_);
        const std::size_t pixelBytes = format_.pixelBytes();
        const Lookup lookup = header_.indexed ? paletteLookup() : greyLookup();
        forEachRow(work.data(), [&](const PngPass& pass, std::size_t y, const std::uint8_t* row) {
            std::uint8_t* to =
                into.view().row<std::uint8_t>(static_cast<int>(pass.top + y * pass.yStep)) +
                pass.left * pixelBytes;
            const std::size_t count = pass.columns(header_.format);
            const std::size_t step = pass.xStep * pixelBytes;
            if (pixelBits() > 8) {
                copyKeyedRow(row, count, to, step);
            } else {
                lookUpRow(lookup, row, count, to, step);
            }
        });
    }

    /// The finished pixel for each value of 8 bits or fewer.
    using Lookup = std::array<std::array<std::uint8_t, 4>, 256>;

    [[nodiscard]] Lookup paletteLookup() const {
        Lookup lookup;
        lookup.fill({0, 0, 0, 255});
        for (std::size_t i = 0; i < data_.palette.size(); ++i) {
            lookup[i / 3][i % 3] = static_cast<std::uint8_t>(data_.palette[i]);
        }
        for (std::size_t i = 0; i < data_.transparency.size(); ++i) {
            lookup[i][3] = static_cast<std::uint8_t>(data_.transparency[i]);
        }
        return lookup;
    }

    [[nodiscard]] Lookup greyLookup() const {
        Lookup lookup{};
        const unsigned levels = 1U << std::min(header_.depth, 8U);
        for (unsigned value = 0; value < levels; ++value) {
            lookup[value] = {scaledToByte(value, header_.depth), 255};
        }
        if (!data_.transparency.empty()) {
            lookup[static_cast<std::uint8_t>(data_.transparency[1]) % levels][1] = 0;
        }
        return lookup;
    }

    void lookUpRow(const Lookup& lookup, const std::uint8_t* row, std::size_t count,
                   std::uint8_t* to, std::size_t step) const {
        const unsigned depth = header_.depth;
        withConstantSize(format_.pixelBytes(), [&](auto channels) {
            for (std::size_t x = 0; x < count; ++x) {
                const std::size_t bit = x * depth;
                const unsigned value = row[bit / 8] >> (8 - depth - bit % 8);
                std::memcpy(to + x * step, lookup[value & ((1U << depth) - 1)].data(), channels);
            }
        });
    }

    /// Adds alpha where there is a colour key.
    void copyKeyedRow(const std::uint8_t* row, std::size_t count, std::uint8_t* to,
                      std::size_t step) const {
        const std::size_t pixelBytes = pixelBits() / 8;
        const std::size_t sampleBytes = header_.depth / 8;
        const std::string_view stored = data_.transparency;
        std::array<char, 8> key{};
        for (std::size_t i = 0; i < pixelBytes && !stored.empty(); ++i) {
            key[i] = stored[sampleBytes == 2 ? i : 2 * i + 1];
        }
        for (std::size_t x = 0; x < count; ++x, row += pixelBytes) {
            std::memcpy(to + x * step, row, pixelBytes);
            if (!stored.empty()) {
                const bool clear = std::memcmp(row, key.data(), pixelBytes) == 0;
                std::memset(to + x * step + pixelBytes, clear ? 0 : 255, sampleBytes);
            }
        }
    }

    PngHeader header_;
    PngData data_;
    ImageFormat format_;
    std::size_t filteredBytes_ = 0;
};

} // namespace

ImageFormat pngPixelFormat(const PngData& data) {
    return PngPixels(data).format();
}

void decodePngPixels(const PngData& data, Image& into) {
    PngPixels(data).decode(into);
}

} // namespace txs::io
