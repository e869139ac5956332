#include <array>
#include <cmath>
#include <new>
#include <vector>

#include <libdeflate.h>

#include "io/bytes.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/deflated.hpp"
#include "io/image/png.hpp"
#include "io/image/png_chunks.hpp"
#include "io/image/png_filters.hpp"
#include "io/image/samples.hpp"

namespace txs::io {
namespace {

void putPngChunk(std::string_view type, std::string_view data, ByteSink& out) {
    std::string number;
    appendUnsigned(number, data.size(), 4, std::endian::big);
    out.put(number);
    out.put(type);
    out.put(data);
    number.clear();
    const std::uint32_t ofType = libdeflate_crc32(0, type.data(), type.size());
    appendUnsigned(number, libdeflate_crc32(ofType, data.data(), data.size()), 4, std::endian::big);
    out.put(number);
}

std::string pngHeaderData(const ImageFormat& format) {
    constexpr std::array<char, 4> colorTypes{0, 4, 2, 6};
    std::string data;
    appendUnsigned(data, static_cast<std::uint64_t>(format.width), 4, std::endian::big);
    appendUnsigned(data, static_cast<std::uint64_t>(format.height), 4, std::endian::big);
    data += static_cast<char>(8 * bytesPerSample(format.type));
    data += colorTypes.at(static_cast<std::size_t>(format.channels - 1));
    return data.append(3, '\0');
}

Buffer filteredPngRows(ImageView image) {
    const std::size_t size = image.format.rowBytes();
    const std::size_t pixelBytes = image.format.pixelBytes();
    const std::size_t sampleBytes = bytesPerSample(image.format.type);
    Buffer filtered((1 + size) * static_cast<std::size_t>(image.format.height));
    std::vector<std::uint8_t> row(pixelBytes + size);
    std::vector<std::uint8_t> above(row);
    for (int y = 0; y < image.format.height; ++y) {
        swapSampleBytes(image.row(y), sampleBytes, size / sampleBytes, &row[pixelBytes]);
        filterPngRow(&row[pixelBytes], &above[pixelBytes], size, pixelBytes,
                     filtered.data() + static_cast<std::size_t>(y) * (1 + size));
        row.swap(above);
    }
    return filtered;
}

void putPngColorChunks(const ImageFormat& format, const Metadata& metadata, ByteSink& out) {
    const std::string profile = colorProfileFor(format, metadata);
    for (const ColorTag& tag : metadata.colorTags) {
        if (tag.name.starts_with("png:") && (tag.name != "png:iCCP" || !profile.empty())) {
            putPngChunk(std::string_view(tag.name).substr(4), tag.bytes, out);
        }
    }
    if (!profile.empty() && findColorTag(metadata, "png:iCCP").empty()) {
        Buffer packed;
        putPngChunk("iCCP", std::string("ICC\0\0", 5).append(deflated(profile, packed)), out);
    }
    if (const std::optional<Point> dots = dotsPerInch(metadata)) {
        std::string data;
        for (const double inInch : {dots->x, dots->y}) {
            appendUnsigned(data, static_cast<std::uint64_t>(std::llround(inInch / metresInInch)), 4,
                           std::endian::big);
        }
        putPngChunk("pHYs", data + '\1', out);
    }
}

} // namespace

void encodePngFrame(ImageView frame, FramePlace place, ByteSink& out) {
    constexpr std::size_t chunkBytes = std::size_t{1} << 20;
    const Buffer rows = filteredPngRows(frame);
    Buffer packed;
    const std::string_view data = deflated(rows.view(), packed);
    out.put(pngSignature);
    putPngChunk("IHDR", pngHeaderData(frame.format), out);
    putPngColorChunks(frame.format, place.described(), out);
    for (std::size_t offset = 0; offset < data.size(); offset += chunkBytes) {
        putPngChunk("IDAT", data.substr(offset, chunkBytes), out);
    }
    putPngChunk("IEND", "", out);
}

} // namespace txs::io
