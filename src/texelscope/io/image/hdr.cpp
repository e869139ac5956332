#include <algorithm>

#include <fmt/core.h>
#include <stb_image_write.h>

#include "io/image/color_tags.hpp"
#include "io/image/format.hpp"
#include "io/image/header_words.hpp"
#include "io/image/stb_codec.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

/// Returns where the row ends.
std::uint64_t checkHdrRuns(std::string_view data, std::uint64_t at, std::uint64_t width) {
    if (headerField(data, at, 4, std::endian::big) != 0x02020000 + width) {
        failDamaged("an HDR row has the wrong length");
    }
    at += 4;
    for (int component = 0; component < 4; ++component) {
        for (std::uint64_t left = width; left > 0;) {
            const std::uint64_t code = headerField(data, at, 1);
            const std::uint64_t count = code > 128 ? code - 128 : code;
            if (count == 0 || count > left) {
                failDamaged("an HDR run does not fit its row");
            }
            at += 1 + (code > 128 ? 1 : count);
            left -= count;
        }
    }
    return at;
}

std::uint64_t hdrPixelDataBytes(std::string_view data, std::uint64_t width, std::uint64_t height) {
    const bool runs =
        width >= 8 && width < 32768 && data.starts_with("\2\2") && headerField(data, 2, 1) < 128;
    if (!runs) {
        return width * height * 4;
    }
    std::uint64_t at = 0;
    for (std::uint64_t y = 0; y < height; ++y) {
        at = checkHdrRuns(data, at, width);
    }
    return at;
}

Metadata hdrMetadata(std::string_view header) {
    std::string kept;
    while (!header.empty()) {
        const std::string_view line = takeLine(header);
        if (isAnyOf(line.substr(0, line.find('=')),
                    {"EXPOSURE", "COLORCORR", "PRIMARIES", "PIXASPECT"})) {
            kept.append(line) += '\n';
        }
    }
    return kept.empty() ? Metadata{} : Metadata{.colorTags = {{"hdr:lines", kept}}};
}

std::unique_ptr<ImageFile> openHdr(InputFile&& file, const ReadOptions& options) {
    const std::string_view head = file.head();
    const std::size_t blankLine = head.find("\n\n");
    HeaderWords words(head, blankLine);
    const std::string_view rowOrder = words.word();
    const std::uint64_t height = words.number();
    if (rowOrder != "-Y" || words.word() != "+X") {
        failUnsupported("an HDR image that does not start at the top left");
    }
    const std::uint64_t width = words.number();
    if (head.substr(0, blankLine).find("FORMAT=32-bit_rle_xyze") != std::string_view::npos) {
        failUnsupported("an HDR image in XYZ");
    }
    const ImageFormat format = checkedFormat(width, height, 3, SampleType::F32, options.maxPixels);
    const std::size_t lineEnd = head.find('\n', words.offset());
    if (lineEnd == std::string_view::npos) {
        failTruncated();
    }
    const Metadata metadata = hdrMetadata(head.substr(0, blankLine));
    const Buffer bytes = file.takeAll();
    const std::string_view pixels = bytes.view().substr(lineEnd + 1);
    requireBytes(hdrPixelDataBytes(pixels, width, height), pixels.size());
    const std::string header =
        fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", height, width);
    return openWithStb(
        std::move(file), options, ".hdr",
        {.format = format, .header = header, .pixels = pixels, .metadata = metadata});
}

void encodeHdrFrame(ImageView frame, FramePlace place, ByteSink& out) {
    std::string file;
    ByteSink whole([&](std::string_view part) { file += part; });
    encodeWithStb(frame, whole, [&](StbOutput put, void* context, Image& packed) {
        // The format has no sign, infinity or NaN.
        for (float& sample : packed.samples<float>()) {
            sample = sample > 0 ? std::min(sample, 0x1.FEp126F) : 0;
        }
        stbi_write_hdr_to_func(put, context, frame.format.width, frame.format.height,
                               frame.format.channels, packed.samples<float>().data());
    });
    whole.flush();
    out.put(fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n{}",
                        findColorTag(place.described(), "hdr:lines")));
    out.put(std::string_view(file).substr(file.find("\n\n") + 1));
}

} // namespace

FileFormat hdrFormat() {
    return {.name = "HDR",
            .extensions = ".hdr",
            .signature = "#?R",
            .open = openHdr,
            .encodings = {{.encode = encodeHdrFrame,
                           .sampleTypes = "f32",
                           .channels = "13",
                           .longestSide = 1 << 24}},
            .linear = true};
}

} // namespace txs::io
