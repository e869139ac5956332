#include <optional>

#include <stb_image_write.h>

#include "core/arithmetic.hpp"
#include "io/bytes.hpp"
#include "io/image/format.hpp"
#include "io/image/stb_codec.hpp"

namespace txs::io {
namespace {

constexpr std::size_t tgaHeaderBytes = 18;

struct TgaHeader {
    std::uint64_t width, height, channels, pixelBytes;
    /// Of the image's name and the palette, which come before the pixels.
    std::uint64_t nameBytes, paletteBytes;
    bool indexed, runs, mirrored;
};

std::uint64_t tgaColorChannels(std::uint64_t bits) {
    return bits == 15 || bits == 16 || bits == 24 ? 3 : bits == 32 ? 4 : 0;
}

/// TGA has no signature, so only a header that makes sense throughout is taken for one.
std::optional<TgaHeader> readTgaHeader(std::string_view head) {
    if (head.size() < tgaHeaderBytes) {
        return std::nullopt;
    }
    const auto field = [&](std::size_t at, std::size_t size = 1) {
        return headerField(head, at, size);
    };
    const std::uint64_t kind = field(2) & ~8U;
    const std::uint64_t bits = field(16);
    const bool oneOrTwoBytes = bits == 8 || bits == 16;
    const bool indexed = kind == 1 && oneOrTwoBytes && field(1) == 1;
    const std::uint64_t channels = indexed                      ? tgaColorChannels(field(7))
                                   : kind == 2                  ? tgaColorChannels(bits)
                                   : kind == 3 && oneOrTwoBytes ? bits / 8
                                                                : 0;
    if (channels == 0 || field(1) > 1 || field(12, 2) == 0 || field(14, 2) == 0 ||
        field(17) >= 64) {
        return std::nullopt;
    }
    return TgaHeader{field(12, 2),
                     field(14, 2),
                     channels,
                     divideRoundingUp(bits, 8),
                     field(0),
                     field(1) * field(5, 2) * divideRoundingUp(field(7), 8),
                     indexed,
                     (field(2) & 8) != 0,
                     (field(17) & 16) != 0};
}

std::uint64_t tgaPixelDataBytes(std::string_view data, const TgaHeader& header) {
    const std::uint64_t pixels = header.width * header.height;
    if (!header.runs) {
        return pixels * header.pixelBytes;
    }
    std::uint64_t at = 0;
    for (std::uint64_t done = 0; done < pixels;) {
        const std::uint64_t packet = headerField(data, at, 1);
        const std::uint64_t count = packet % 128 + 1;
        at += 1 + (packet >= 128 ? 1 : count) * header.pixelBytes;
        done += count;
    }
    return at;
}

bool looksLikeTga(std::string_view head) {
    return readTgaHeader(head).has_value();
}

std::unique_ptr<ImageFile> openTga(InputFile&& file, const ReadOptions& options) {
    const TgaHeader header = readTgaHeader(file.head()).value();
    const ImageFormat format = checkedFormat(header.width, header.height, header.channels,
                                             SampleType::U8, options.maxPixels);
    if (header.indexed && headerField(file.head(), 3, 2) != 0) {
        failUnsupported("a TGA palette that does not start at index 0");
    }
    const std::uint64_t palette = tgaHeaderBytes + header.nameBytes;
    const std::uint64_t start = palette + header.paletteBytes;
    if (start > file.size()) {
        failTruncated();
    }
    const Buffer bytes = file.takeAll();
    const std::string_view pixels = bytes.view().substr(start);
    requireBytes(tgaPixelDataBytes(pixels, header), pixels.size());
    std::string plain(bytes.view().substr(0, tgaHeaderBytes));
    plain[0] = 0;
    plain[1] = header.indexed ? 1 : 0;
    plain += bytes.view().substr(palette, header.indexed ? header.paletteBytes : 0);
    const bool byteColors = header.indexed && headerField(plain, 7, 1) >= 24;
    return openWithStb(std::move(file), options, ".tga",
                       {format, plain, pixels, header.mirrored,
                        std::string_view(plain).substr(tgaHeaderBytes, byteColors ? 3 : 0)});
}

void encodeTgaFrame(ImageView frame, FramePlace, ByteSink& out) {
    encodeWithStb(frame, out, [](StbOutput put, void* context, Image& packed) {
        const ImageFormat& format = packed.format();
        stbi_write_tga_to_func(put, context, format.width, format.height, format.channels,
                               packed.view().data);
    });
}

} // namespace

FileFormat tgaFormat() {
    return {.name = "TGA",
            .extensions = ".tga",
            .recognises = looksLikeTga,
            .open = openTga,
            .encodings = {{.encode = encodeTgaFrame,
                           .sampleTypes = "u8",
                           .channels = "1234",
                           .longestSide = 65535}}};
}

} // namespace txs::io
