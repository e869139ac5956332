#include "io/regions/label_image/stored_pixels.hpp"

#include <algorithm>

#include <libdeflate.h>

#include "io/bytes.hpp"
#include "io/image/image_writer.hpp"
#include "io/image/npy_header.hpp"
#include "io/image/png_chunks.hpp"

namespace txs::io::region_io {
namespace {

/// Places in a PNG's IHDR chunk.
constexpr std::size_t depthAt = 8;
constexpr std::size_t colorTypeAt = 9;
constexpr std::size_t interlaceAt = 12;
constexpr char indexedColor = 3;

template <typename Visit> void forEachChunk(std::string_view file, Visit&& visit) {
    constexpr std::size_t framing = 12;
    for (file.remove_prefix(pngSignature.size()); file.size() >= framing;) {
        const std::size_t size = loadUnsigned(file.data(), 4, std::endian::big);
        const std::string_view type = file.substr(4, 4);
        visit(type, file.substr(8, size));
        file.remove_prefix(type == "IEND" ? file.size() : std::min(size + framing, file.size()));
    }
}

void appendChunk(std::string& file, std::string_view type, std::string_view data) {
    appendUnsigned(file, data.size(), 4, std::endian::big);
    const std::size_t start = file.size();
    file.append(type).append(data);
    appendUnsigned(file, libdeflate_crc32(0, &file[start], file.size() - start), 4,
                   std::endian::big);
}

/// Calls `visit` with the place of each sample of a frame, in the order of StoredPixels.
template <typename Visit>
void forEachNpySample(const NpyLayout& layout, std::size_t frame, Visit&& visit) {
    std::uint64_t start = 0;
    for (auto axis = layout.frameAxes.rbegin(); axis != layout.frameAxes.rend(); ++axis) {
        start += frame % axis->length * axis->stride;
        frame /= axis->length;
    }
    for (std::uint64_t y = 0; y < layout.rows.length; ++y) {
        for (std::uint64_t x = 0; x < layout.columns.length; ++x) {
            for (std::uint64_t channel = 0; channel < layout.channels.length; ++channel) {
                visit(layout.dataOffset +
                      (start + y * layout.rows.stride + x * layout.columns.stride +
                       channel * layout.channels.stride) *
                          layout.type.bytes);
            }
        }
    }
}

void copyNpySample(const char* from, char* to, const StoredType& type) {
    type.bigEndian ? std::reverse_copy(from, from + type.bytes, to)
                   : std::copy_n(from, type.bytes, to);
}

StoredPixels loadNpy(std::string_view file, std::size_t frame) {
    const NpyLayout layout = readNpyLayout(file, file.size(), {});
    StoredPixels pixels{layout.format.size(), layout.type.kind, 8 * layout.type.bytes,
                        layout.channels.length};
    pixels.bytes.resize(pixels.offsetOf(0, pixels.size.height));
    char* to = pixels.bytes.data();
    forEachNpySample(layout, frame, [&](std::uint64_t at) {
        copyNpySample(&file[at], to, layout.type);
        to += layout.type.bytes;
    });
    return pixels;
}

std::string storeNpy(std::string_view file, const StoredPixels& pixels, std::size_t frame) {
    const NpyLayout layout = readNpyLayout(file, file.size(), {});
    std::string bytes(file);
    const char* from = pixels.bytes.data();
    forEachNpySample(layout, frame, [&](std::uint64_t at) {
        copyNpySample(from, &bytes[at], layout.type);
        from += layout.type.bytes;
    });
    return bytes;
}

/// Rows of packed samples are filtered and compressed just as rows of grey bytes are.
Image pngRows(const StoredPixels& pixels) {
    const auto width = static_cast<std::size_t>(pixels.size.width);
    if (pixels.bits >= 8) {
        Image image({pixels.size.width, pixels.size.height, static_cast<int>(pixels.channels),
                     pixels.bits == 8 ? SampleType::U8 : SampleType::U16});
        std::copy(pixels.bytes.begin(), pixels.bytes.end(), image.samples<char>().begin());
        return image;
    }
    Image image =
        Image::zeros({static_cast<int>((width * pixels.bits + 7) / 8), pixels.size.height});
    for (int y = 0; y < pixels.size.height; ++y) {
        for (std::size_t x = 0; x < width; ++x) {
            putPackedSample(image.view().row<std::uint8_t>(y), x, pixels.bits,
                            pixels.bytes[pixels.offsetOf(0, y) + x]);
        }
    }
    return image;
}

} // namespace

void putPackedSample(std::uint8_t* row, std::size_t index, std::size_t bits, char value) {
    const std::size_t shift = 8 - bits - index * bits % 8;
    const unsigned mask = ((1U << bits) - 1) << shift;
    const std::size_t at = index * bits / 8;
    row[at] = static_cast<std::uint8_t>(
        (row[at] & ~mask) | (unsigned{static_cast<std::uint8_t>(value)} << shift & mask));
}

StoredPixels loadPng(std::string_view file) {
    const PngHeader header = readPngHeader(file, limits::defaultMaxPixels);
    StoredPixels pixels{.size = header.format.size(),
                        .bits = header.depth,
                        .channels = static_cast<std::size_t>(header.format.channels)};
    // Through a palette of its own indices, and with no other chunk, a sample decodes as it is.
    const bool byIndex = header.indexed || header.depth < 8;
    std::string plain(pngSignature);
    forEachChunk(file, [&](std::string_view type, std::string_view data) {
        if (type == "IHDR" && byIndex) {
            appendChunk(plain, type, std::string(data).replace(colorTypeAt, 1, 1, indexedColor));
            std::string indices;
            for (unsigned index = 0; index < 1U << header.depth; ++index) {
                indices.append(3, static_cast<char>(index));
            }
            appendChunk(plain, "PLTE", indices);
        } else if (type == "IHDR" || type == "IDAT" || type == "IEND") {
            appendChunk(plain, type, data);
        }
        for (; type == "PLTE" && header.indexed && data.size() >= 3; data.remove_prefix(3)) {
            pixels.palette.push_back(
                static_cast<std::uint32_t>(loadUnsigned(data.data(), 3, std::endian::big)));
        }
    });
    const Image image = decodeImage(plain, "its pixels");
    pixels.bytes.resize(pixels.offsetOf(0, pixels.size.height));
    copyStrided(image.view().data, image.format().pixelBytes(), pixels.bytes.data(),
                pixels.pixelBytes(), pixels.pixelBytes(),
                static_cast<std::size_t>(pixels.size.area()));
    return pixels;
}

std::string storePng(std::string_view file, const StoredPixels& pixels) {
    std::string bytes(pngSignature);
    bool written = false;
    forEachChunk(file, [&](std::string_view type, std::string_view old) {
        std::string data;
        if (type == "IHDR") {
            for (const int side : {pixels.size.width, pixels.size.height}) {
                appendUnsigned(data, static_cast<std::uint64_t>(side), 4, std::endian::big);
            }
            appendChunk(bytes, type,
                        data.append(old.substr(depthAt, interlaceAt - depthAt)) + '\0');
        } else if (type == "PLTE" && !pixels.palette.empty()) {
            for (const std::uint32_t color : pixels.palette) {
                appendUnsigned(data, color, 3, std::endian::big);
            }
            appendChunk(bytes, type, data);
        } else if (type == "IDAT" && !written) {
            written = true;
            forEachChunk(encodePng(pngRows(pixels).view()),
                         [&](std::string_view kind, std::string_view compressed) {
                             if (kind == "IDAT") {
                                 appendChunk(bytes, kind, compressed);
                             }
                         });
        } else if (type != "IDAT" && type != "hIST") {
            // A histogram would be of the old pixels.
            appendChunk(bytes, type, old);
        }
    });
    return bytes;
}

const Storage* storageOf(std::string_view file) {
    static constexpr Storage png{[](std::string_view bytes, std::size_t) { return loadPng(bytes); },
                                 [](std::string_view bytes, const StoredPixels& pixels,
                                    std::size_t) { return storePng(bytes, pixels); }};
    static constexpr Storage tiff{loadTiff, storeTiff};
    static constexpr Storage npy{loadNpy, storeNpy};
    return file.starts_with(pngSignature)                     ? &png
           : file.starts_with("II") || file.starts_with("MM") ? &tiff
           : file.starts_with(npySignature)                   ? &npy
                                                              : nullptr;
}

} // namespace txs::io::region_io
