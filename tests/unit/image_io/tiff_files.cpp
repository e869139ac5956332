#include "tiff_files.hpp"

#include <algorithm>

namespace txs::test {
namespace {

std::string tiffRow(const TiffPageSpec& page, int left, int y, int width, int plane) {
    const int samples = page.planar ? 1 : page.samples;
    std::string row((width * samples * page.bits + 7) / 8, '\0');
    for (int i = 0; i < width * samples && left + i / samples < page.width && y < page.height;
         ++i) {
        const std::uint64_t value = page.sample(left + i / samples, y, plane + i % samples);
        if (page.bits % 8 == 0) {
            row.replace(i * page.bits / 8, page.bits / 8, littleEndian(value, page.bits / 8));
            continue;
        }
        for (int bit = 0; bit < page.bits; ++bit) {
            const int at = i * page.bits + bit;
            row[at / 8] = static_cast<char>(row[at / 8] | (value >> (page.bits - 1 - bit) & 1)
                                                              << (7 - at % 8));
        }
    }
    return row;
}

void writeTiffPage(TIFF* tiff, const TiffPageSpec& page) {
    constexpr int side = 16;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, page.samples);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, page.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, page.sampleFormat);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, page.photometric);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, page.compression);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 page.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, page.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, side);
    if (page.tiled) {
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, side);
    }
    if (!page.description.empty()) {
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, page.description.c_str());
    }
    if (page.moreTags) {
        page.moreTags(tiff);
    }
    const int width = page.tiled ? side : page.width;
    for (int plane = 0, index = 0; plane < (page.planar ? page.samples : 1); ++plane) {
        for (int top = 0; top < page.height; top += side) {
            for (int left = 0; left < page.width; left += width) {
                std::string block;
                for (int y = top; y < top + side && (page.tiled || y < page.height); ++y) {
                    block += tiffRow(page, left, y, width, plane);
                }
                const auto write = page.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
                ASSERT_GT(write(tiff, index++, block.data(), static_cast<tmsize_t>(block.size())),
                          0);
            }
        }
    }
    TIFFWriteDirectory(tiff);
}

} // namespace

std::vector<TiffPageSpec> numberedPages(int count, const std::string& description) {
    std::vector<TiffPageSpec> pages;
    pages.reserve(count);
    for (int i = 0; i < count; ++i) {
        pages.push_back({.width = 1,
                         .height = 1,
                         .description = i == 0 ? description : "",
                         .sample = [=](int, int, int) { return i; }});
    }
    return pages;
}

std::string tiffFile(const std::vector<TiffPageSpec>& pages, const std::string& mode) {
    const TempFolder folder;
    TIFF* tiff = TIFFOpen((folder / "a.tif").c_str(), ("w" + mode).c_str());
    for (const TiffPageSpec& page : pages) {
        writeTiffPage(tiff, page);
    }
    TIFFClose(tiff);
    return slurp(folder / "a.tif");
}

std::string bareTiff(std::vector<std::pair<int, std::uint32_t>> tags, const std::string& data,
                     const std::string& description, bool big) {
    const auto number = big ? bigEndian : littleEndian;
    if (!description.empty()) {
        tags.emplace_back(TIFFTAG_IMAGEDESCRIPTION, 256);
    }
    std::sort(tags.begin(), tags.end());
    std::string file = (big ? "MM" : "II") + number(42, 2) + number(8, 4) + number(tags.size(), 2);
    for (const auto& [tag, value] : tags) {
        const bool text = tag == TIFFTAG_IMAGEDESCRIPTION;
        file += number(tag, 2) + number(text ? TIFF_ASCII : TIFF_LONG, 2) +
                number(text ? description.size() + 1 : 1, 4) + number(value, 4);
    }
    file.resize(256);
    file += description;
    file.resize(512);
    return file + data;
}

} // namespace txs::test
