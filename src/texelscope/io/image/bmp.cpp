#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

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

constexpr std::array<std::uint64_t, 4> bmpByteMasks{0xFF0000, 0xFF00, 0xFF, 0xFF000000};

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
    if (!header.hasMasks()) {
        header.masks =
            header.bits == 16 ? decltype(header.masks){0x7C00, 0x3E0, 0x1F, 0} : bmpByteMasks;
    }
    if (header.masks[0] == 0 || header.masks[1] == 0 || header.masks[2] == 0) {
        failDamaged("a colour of the BMP has no bits");
    }
    return header;
}

/// 256 entries of red, green, blue and a spare byte. Those that the file leaves out are black.
std::string fullBmpPalette(std::string_view beforePixels, const BmpHeader& header) {
    const std::size_t entryBytes = header.size == bmpCoreHeaderBytes ? 3 : 4;
    const std::string_view stored = beforePixels.substr(bmpFileHeaderBytes + header.size);
    if (stored.size() < entryBytes) {
        failDamaged("the BMP's palette is missing");
    }
    std::string palette(std::size_t{4} * 256, '\0');
    for (std::size_t i = 0; i < 256 && (i + 1) * entryBytes <= stored.size(); ++i) {
        std::reverse_copy(&stored[i * entryBytes], &stored[i * entryBytes] + 3, &palette[4 * i]);
    }
    return palette;
}

/// Into rows of 8-bit indices.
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

using ByteLanes [[gnu::vector_size(16)]] = std::uint8_t;

/// Each byte is taken from its own place, or from two before or after it, which needs no shuffle.
/// It reads that far around the pixels.
template <std::size_t Channels>
void copySwappingRedAndBlue(const std::uint8_t* from, std::size_t bytes, std::uint8_t* to) {
    constexpr std::size_t width = sizeof(ByteLanes);
    constexpr std::size_t period = 3 * width;
    static constexpr auto firsts = [] {
        std::array<std::uint8_t, period + Channels> marks{};
        for (std::size_t at = 0; at < marks.size(); at += Channels) {
            marks[at] = 0xFF;
        }
        return marks;
    }();
    const auto load = [](const std::uint8_t* at) {
        ByteLanes lanes;
        std::memcpy(&lanes, at, width);
        return lanes;
    };
    std::size_t done = 0;
    for (; done + period <= bytes; done += period) {
        for (std::size_t lane = 0; lane < period; lane += width) {
            const std::uint8_t* at = from + done + lane;
            const ByteLanes red = load(&firsts[lane]);
            const ByteLanes blue = load(&firsts[lane + Channels - 2]);
            const ByteLanes swapped =
                (load(at + 2) & red) | (load(at - 2) & blue) | (load(at) & ~(red | blue));
            std::memcpy(to + done + lane, &swapped, width);
        }
    }
    for (; done < bytes; done += Channels) {
        std::memcpy(to + done, from + done, Channels);
        to[done] = from[done + 2];
        to[done + 2] = from[done];
    }
}

/// The bits under a mask, repeated until they fill a byte.
class BmpField {
public:
    explicit BmpField(std::uint64_t mask)
        : mask_(mask), shift_(mask == 0 ? 0
                                        : std::max(static_cast<int>(std::bit_width(mask)) - 8,
                                                   std::countr_zero(mask))) {
        const auto bits = static_cast<unsigned>(std::bit_width(mask >> shift_));
        for (unsigned value = 0; bits > 0 && value < 1U << bits; ++value) {
            for (unsigned part = value << (8 - bits); part != 0; part >>= bits) {
                levels_[value] |= static_cast<std::uint8_t>(part);
            }
        }
    }
    [[nodiscard]] std::uint8_t of(std::uint32_t pixel) const {
        return levels_[(pixel & mask_) >> shift_];
    }

private:
    std::uint64_t mask_;
    int shift_;
    std::array<std::uint8_t, 256> levels_{};
};

class BmpFile final : public Decoder {
public:
    BmpFile(InputFile&& input, const ReadOptions& options)
        : Decoder(std::move(input), options), header_(readBmpHeader(file().head())),
          offset_(headerField(file().head(), 10, 4)) {
        ImageInfo info{.format = checkedFormat(header_.columns(), header_.rows(),
                                               header_.hasAlpha() ? 4 : 3, SampleType::U8,
                                               options.maxPixels),
                       .extension = ".bmp"};
        if (offset_ < bmpFileHeaderBytes + header_.size) {
            failDamaged("the BMP's pixels overlap its header");
        }
        if (offset_ > file().size()) {
            failTruncated();
        }
        if (header_.bits <= 8) {
            palette_ = fullBmpPalette(file().head().substr(0, offset_), header_);
            info.firstPaletteColor = paletteColor(palette_, std::endian::big);
        }
        if (header_.hasRuns()) {
            expandRuns();
        } else {
            // Some writers leave out the last row's padding.
            requireBytes(bytesOfRows(header_.rows()), file().size() - offset_);
        }
        publish(info);
    }

private:
    [[nodiscard]] std::uint64_t bytesOfRows(std::uint64_t rows) const {
        return header_.stride() * (rows - 1) +
               divideRoundingUp(header_.columns() * header_.bits, 8);
    }

    void expandRuns() {
        constexpr std::uint64_t bestRunRatio = 128;
        const Buffer bytes = file().takeAll();
        const std::string_view runs = bytes.view().substr(offset_);
        requirePlausible(header_.columns() * header_.rows(), runs.size(), bestRunRatio);
        const BmpHeader stored = header_;
        header_.bits = 8;
        expanded_ = expandBmpRuns(runs, stored, header_.stride());
    }

    void decode(std::size_t, Image& into) override {
        // A block stays in the cache from its read to its conversion.
        constexpr std::size_t blockBytes = std::size_t{128} << 10;
        constexpr std::size_t margin = 64;
        into.reset(storedFormat());
        const std::size_t stride = header_.stride();
        const std::size_t perBlock =
            std::clamp<std::size_t>(blockBytes / stride, 1, header_.rows());
        Buffer block(perBlock * stride + 2 * margin);
        for (std::size_t first = 0; first < header_.rows(); first += perBlock) {
            const std::size_t rows = std::min(perBlock, header_.rows() - first);
            if (header_.hasRuns()) {
                std::memcpy(block.data() + margin, &expanded_[first * stride], rows * stride);
            } else {
                file().read(offset_ + first * stride, bytesOfRows(rows), block.data() + margin);
            }
            for (std::size_t row = 0; row < rows; ++row) {
                const std::size_t y =
                    header_.height < 0 ? first + row : header_.rows() - 1 - first - row;
                convertRow(block.data() + margin + row * stride,
                           into.view().row<std::uint8_t>(static_cast<int>(y)));
            }
        }
        if (header_.bits == 32 && !header_.hasMasks()) {
            makeUnusedAlphaOpaque(into.samples<std::uint32_t>());
        }
    }

    void convertRow(const std::uint8_t* from, std::uint8_t* to) const {
        const std::size_t width = header_.columns();
        if (header_.bits <= 8) {
            lookUpRow(from, to);
        } else if (header_.bits == 24) {
            copySwappingRedAndBlue<3>(from, 3 * width, to);
        } else if (header_.bits == 32 && header_.masks == bmpByteMasks) {
            copySwappingRedAndBlue<4>(from, 4 * width, to);
        } else {
            const bool alpha = header_.hasAlpha();
            const std::size_t step = header_.bits / 8;
            for (std::size_t x = 0; x < width; ++x, from += step, to += alpha ? 4 : 3) {
                std::uint32_t pixel = 0;
                std::memcpy(&pixel, from, sizeof pixel);
                pixel &= step == 2 ? 0xFFFFU : ~0U;
                const std::array samples{fields_[0].of(pixel), fields_[1].of(pixel),
                                         fields_[2].of(pixel)};
                std::copy(samples.begin(), samples.end(), to);
                if (alpha) {
                    to[3] = fields_[3].of(pixel);
                }
            }
        }
    }

    /// The next pixel is written over an entry's spare byte.
    void lookUpRow(const std::uint8_t* from, std::uint8_t* to) const {
        const char* entries = palette_.data();
        const std::size_t last = header_.columns() - 1;
        const auto bits = static_cast<unsigned>(header_.bits);
        if (bits == 8) {
#pragma GCC unroll 8
            for (std::size_t x = 0; x < last; ++x) {
                std::memcpy(to + 3 * x, entries + 4 * from[x], 4);
            }
        }
        for (std::size_t x = bits == 8 ? last : 0; x <= last; ++x) {
            const unsigned index =
                from[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
            std::memcpy(to + 3 * x, entries + 4 * index, 3);
        }
    }

    /// Most writers of 32 bits leave the fourth byte 0.
    static void makeUnusedAlphaOpaque(std::span<std::uint32_t> pixels) {
        if (std::ranges::none_of(pixels, [](std::uint32_t pixel) { return pixel >> 24 != 0; })) {
            for (std::uint32_t& pixel : pixels) {
                pixel |= 0xFF000000U;
            }
        }
    }

    BmpHeader header_;
    std::uint64_t offset_;
    std::array<BmpField, 4> fields_{BmpField(header_.masks[0]), BmpField(header_.masks[1]),
                                    BmpField(header_.masks[2]), BmpField(header_.masks[3])};
    std::string palette_;
    std::string expanded_;
};

std::unique_ptr<ImageFile> openBmp(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<BmpFile>(std::move(file), options);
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
