#include "io/image/png_chunks.hpp"

#include <array>
#include <cstring>

#include <fmt/core.h>
#include <libdeflate.h>

#include "io/image/decoder.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

struct PngChunk {
    /// Length, type and checksum.
    static constexpr std::size_t framingBytes = 12;
    std::string_view type;
    std::string_view data;
    bool intact;

    [[nodiscard]] bool critical() const { return (type[0] & 0x20) == 0; }
};

PngChunk pngChunkAt(std::string_view file, std::size_t offset) {
    const std::size_t length = headerField(file, offset, 4, std::endian::big);
    const std::uint64_t checksum = headerField(file, offset + 8 + length, 4, std::endian::big);
    const PngChunk chunk{file.substr(offset + 4, 4), file.substr(offset + 8, length),
                         checksum == libdeflate_crc32(0, file.data() + offset + 4, 4 + length)};
    if (!chunk.intact &&
        (chunk.critical() || isAnyOf(chunk.type, {"tRNS", "eXIf", "fcTL", "fdAT"}))) {
        failDamaged(
            fmt::format("the checksum of PNG chunk {} is wrong", printableExcerpt(chunk.type)));
    }
    return chunk;
}

} // namespace

PngHeader readPngHeader(std::string_view head, std::uint64_t maxPixels) {
    if (headerField(head, 0, 8) != headerField(pngSignature, 0, 8)) {
        failDamaged("the PNG signature is wrong, as after a transfer in text mode");
    }
    const PngChunk chunk = pngChunkAt(head, pngSignature.size());
    if (chunk.type != "IHDR" || chunk.data.size() != 13) {
        failDamaged("the PNG header is missing");
    }
    const auto field = [&](std::size_t offset, std::size_t size = 1) {
        return static_cast<unsigned>(headerField(chunk.data, offset, size, std::endian::big));
    };
    constexpr std::array<unsigned, 7> channelsOfColorType{1, 0, 3, 1, 2, 0, 4};
    const unsigned depth = field(8);
    const unsigned colorType = field(9);
    const unsigned channels = colorType < 7 ? channelsOfColorType[colorType] : 0;
    const bool indexed = colorType == 3;
    if (channels == 0 || !std::has_single_bit(depth) || depth > (indexed ? 8 : 16) ||
        (depth < 8 && channels > 1)) {
        failDamaged(fmt::format("PNG has no colour type {} of {} bits", colorType, depth));
    }
    if (field(10, 2) != 0 || field(12) > 1) {
        failDamaged("the PNG header names an unknown method");
    }
    const SampleType type = depth == 16 ? SampleType::U16 : SampleType::U8;
    return {checkedFormat(field(0, 4), field(4, 4), channels, type, maxPixels), depth, indexed,
            field(12) == 1};
}

PngChunks readPngChunks(Buffer& file) {
    constexpr std::size_t afterHeader = pngSignature.size() + PngChunk::framingBytes + 13;
    PngChunks found;
    std::size_t dataStart = 0;
    std::size_t dataSize = 0;
    bool dataEnded = false;
    std::uint64_t statedFrames = 0;
    for (std::size_t offset = afterHeader;;) {
        const PngChunk chunk = pngChunkAt(file.view(), offset);
        const bool isData = chunk.type == "IDAT";
        if (chunk.type == "IEND") {
            break;
        }
        if (isData && !dataEnded) {
            dataStart = dataStart == 0 ? offset + 8 : dataStart;
            std::memmove(file.data() + dataStart + dataSize, chunk.data.data(), chunk.data.size());
            dataSize += chunk.data.size();
        } else if (chunk.type == "PLTE" && dataStart == 0) {
            found.palette = chunk.data;
        } else if (chunk.type == "tRNS" && dataStart == 0) {
            found.transparency = chunk.data;
        } else if (chunk.type == "eXIf") {
            found.exif = chunk.data;
        } else if (chunk.type == "pHYs" && dataStart == 0 && chunk.intact) {
            found.resolution = chunk.data;
        } else if (isAnyOf(chunk.type,
                           {"iCCP", "sRGB", "gAMA", "cHRM", "cICP", "mDCV", "cLLI", "pCAL"})) {
            constexpr std::size_t oneOfEach = 8;
            if (chunk.intact && dataStart == 0 && found.colorTags.size() < oneOfEach) {
                found.colorTags.push_back(
                    {"png:" + std::string(chunk.type), std::string(chunk.data)});
            }
        } else if (chunk.type == "acTL" && dataStart == 0) {
            found.frames.resize(1);
            statedFrames = headerField(chunk.data, 0, 4, std::endian::big);
        } else if (chunk.type == "fcTL" && !found.frames.empty()) {
            (dataStart == 0 ? found.frames[0] : found.frames.emplace_back()).control = chunk.data;
        } else if (chunk.type == "fdAT" && found.frames.size() > 1 && chunk.data.size() >= 4) {
            found.frames.back().parts.push_back(chunk.data.substr(4));
        } else if (chunk.critical()) {
            failDamaged(fmt::format("PNG chunk {} is out of place", printableExcerpt(chunk.type)));
        }
        dataEnded = dataStart != 0 && !isData;
        found.damagedMetadata |= !chunk.intact;
        offset += PngChunk::framingBytes + chunk.data.size();
    }
    if (dataStart == 0) {
        failDamaged("the PNG has no pixel data");
    }
    if (found.frames.size() > 1 &&
        found.frames.size() - (found.frames[0].control.empty() ? 1 : 0) < statedFrames) {
        failDamaged("the animated PNG lacks some of its frames");
    }
    found.compressed = file.view().substr(dataStart, dataSize);
    return found;
}

} // namespace txs::io
