#include <cstring>
#include <filesystem>
#include <random>

#include <png.h>
#include <zlib.h>

#include "helpers.hpp"

namespace txs::test {
namespace {

Image readWithLibpng(std::string_view bytes) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr,
                                             [](png_structp, const char*) {});
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &bytes, [](png_structp self, png_bytep to, std::size_t size) {
        auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(self));
        unread.remove_prefix(unread.copy(reinterpret_cast<char*>(to), size));
    });
    png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
    Image image({static_cast<int>(png_get_image_width(png, info)),
                 static_cast<int>(png_get_image_height(png, info)), png_get_channels(png, info),
                 png_get_bit_depth(png, info) == 16 ? U16 : U8});
    for (int y = 0; y < image.format().height; ++y) {
        std::memcpy(image.view().row(y), png_get_rows(png, info)[y], image.format().rowBytes());
    }
    png_destroy_read_struct(&png, &info, nullptr);
    return image;
}

std::string pngChunk(const std::string& type, const std::string& data) {
    const std::string body = type + data;
    return bigEndian(data.size(), 4) + body +
           bigEndian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()), 4);
}

std::string deflated(const std::string& data) {
    uLongf size = compressBound(data.size());
    std::string stream(size, '\0');
    compress(reinterpret_cast<Bytef*>(stream.data()), &size,
             reinterpret_cast<const Bytef*>(data.data()), data.size());
    return stream.substr(0, size);
}

struct PngShape {
    int width, height, depth = 8, colorType = 0;
    bool interlaced = false;

    std::string start() const {
        return "\x89PNG\r\n\x1A\n" +
               pngChunk("IHDR", bigEndian(width, 4) + bigEndian(height, 4) + bigEndian(depth, 1) +
                                    bigEndian(colorType, 1) + bigEndian(interlaced, 3));
    }
    std::string file(const std::string& rows, const std::string& chunks = "") const {
        // The fuzz target compresses the rows of such a draft itself.
        keepSeed("png", start() + chunks + pngChunk("IDAT", rows) + pngChunk("IEND", ""));
        return start() + chunks + pngChunk("IDAT", deflated(rows)) + pngChunk("IEND", "");
    }
};

/// Any bytes are valid filtered rows, so noise with a random filter on each row tries every case.
std::string randomPngRows(const PngShape& shape, int channels, std::mt19937& random) {
    // Half of the files hold small differences, which make the ties that Paeth must break.
    const unsigned range = random() % 2 == 0 ? 256 : 3;
    std::string rows;
    for (int pass = 0; pass < (shape.interlaced ? 7 : 1); ++pass) {
        const int columns = shape.interlaced ? PNG_PASS_COLS(shape.width, pass) : shape.width;
        const int height = shape.interlaced ? PNG_PASS_ROWS(shape.height, pass) : shape.height;
        for (int y = 0; y < height && columns > 0; ++y) {
            rows += static_cast<char>(random() % 5);
            for (int i = 0; i < (columns * channels * shape.depth + 7) / 8; ++i) {
                rows += static_cast<char>(random() % range - 1);
            }
        }
    }
    return rows;
}

TEST(Png, MatchesLibpngForEveryTypeFilterAndWidth) {
    const std::vector<std::array<int, 3>> kinds{
        {0, 1, 1}, {0, 1, 2}, {0, 1, 4}, {0, 1, 8}, {0, 1, 16}, {2, 3, 8}, {2, 3, 16}, {3, 1, 1},
        {3, 1, 2}, {3, 1, 4}, {3, 1, 8}, {4, 2, 8}, {4, 2, 16}, {6, 4, 8}, {6, 4, 16}};
    std::mt19937 random(1);
    for (const auto& [colorType, channels, depth] : kinds) {
        for (int width = 1; width <= 36; ++width) {
            const PngShape shape{width, 1 + static_cast<int>(random() % 12), depth, colorType,
                                 random() % 3 == 0};
            std::string chunks;
            if (colorType == 3) {
                chunks = pngChunk("PLTE", bytesOf(randomImage({1 << depth, 1, 3}, width)));
            }
            if (colorType < 4 && width % 4 == 0) {
                chunks +=
                    pngChunk("tRNS", colorType == 3 ? "\x40\x80" : std::string(2 * channels, '\0'));
            }
            const std::string file = shape.file(randomPngRows(shape, channels, random), chunks);
            ASSERT_TRUE(samePixels(decoded(file).view(), readWithLibpng(file).view()))
                << "colour type " << colorType << ", depth " << depth << ", width " << width;
        }
    }
}

TEST(Png, MatchesLibpngOnPngSuiteAndRefusesItsInvalidFiles) {
    REQUIRE_TEST_DATA();
    int valid = 0;
    int invalid = 0;
    for (const auto& entry : std::filesystem::directory_iterator(dataPath("pngsuite"))) {
        const std::string path = entry.path();
        if (!path.ends_with(".png")) {
            continue;
        }
        if (entry.path().filename().string().starts_with('x')) {
            EXPECT_THAT(failureOf([&] { io::readImage(path); }), HasSubstr(path));
            ++invalid;
        } else {
            EXPECT_TRUE(samePixels(io::readImage(path).view(), readWithLibpng(slurp(path)).view()))
                << path;
            ++valid;
        }
    }
    EXPECT_EQ(invalid, 14);
    EXPECT_GE(valid, 160);
}

TEST(Png, JoinsDataChunksOfAnySize) {
    const std::string stream = deflated("\0\1\2\3"s);
    std::string file = PngShape{3, 1}.start();
    for (const char byte : stream) {
        file += pngChunk("IDAT", {byte}) + pngChunk("IDAT", "");
    }
    EXPECT_THAT(valuesOf(decoded(file + pngChunk("IEND", ""))), ElementsAre(1, 2, 3));
}

TEST(Png, RefusesEveryCutAndEveryFlippedBit) {
    const std::string file = PngShape{3, 2}.file("\0\1\2\3\0\4\5\6"s);
    expectEveryCutRefused(file);
    for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
        std::string flipped = file;
        flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
        EXPECT_NE(failureOf([&] { io::decodeImage(flipped, "flipped"); }), "no error") << bit;
    }
}

TEST(Png, RefusesBadPixelDataUnderAGoodChunkChecksum) {
    const PngShape shape{2, 1};
    std::string stream = deflated("\0\1\2"s);
    stream.back() ^= 1;
    EXPECT_THAT(refusalOf(shape.start() + pngChunk("IDAT", stream) + pngChunk("IEND", "")),
                HasSubstr("checksum"));
    EXPECT_THAT(refusalOf(shape.file("\0\1"s)), HasSubstr("wrong length"));
    EXPECT_THAT(refusalOf(shape.file("\5\1\2")), HasSubstr("unknown filter"));
    EXPECT_THAT(refusalOf(PngShape{2, 1, 8, 3}.file("\0\1\2"s)), HasSubstr("palette"));
}

TEST(Png, WarnsOfDamagedMetadata) {
    std::string comment = pngChunk("tEXt", "Title\0x"s);
    comment.back() ^= 1;
    const PngShape shape{1, 1};
    EXPECT_THAT(warningsOf(shape.file("\0\1"s, comment)), ElementsAre(HasSubstr("checksum")));
}

TEST(Png, AnAnimationIsDrawnFrameByFrame) {
    const auto control = [](int x, int width, int disposal, int blend) {
        return pngChunk("fcTL", bigEndian(0, 4) + bigEndian(width, 4) + bigEndian(1, 4) +
                                    bigEndian(x, 4) + bigEndian(0, 8) + bigEndian(disposal, 1) +
                                    bigEndian(blend, 1));
    };
    const auto later = [&](int x, int disposal, int blend, const std::string& pixel) {
        return control(x, 1, disposal, blend) +
               pngChunk("fdAT", bigEndian(0, 4) + deflated('\0' + pixel));
    };
    const auto animation = [&](int stated, int lastX) {
        return "\x89PNG\r\n\x1A\n" +
               pngChunk("IHDR", bigEndian(2, 4) + bigEndian(1, 4) + "\x08\4\0\0\0"s) +
               pngChunk("acTL", bigEndian(stated, 4) + bigEndian(0, 4)) + control(0, 2, 0, 0) +
               pngChunk("IDAT", deflated("\0\x64\xFF\x0A\xFF"s)) + later(0, 2, 1, "\xC8\x33") +
               later(1, 1, 0, "\7\x33") + later(lastX, 0, 1, "\x09\0"s) + pngChunk("IEND", "");
    };
    const auto file = opened(animation(4, 0));
    ASSERT_EQ(file->info().frames, 4);
    EXPECT_THAT(valuesOf(frameOf(*file, 3)), ElementsAre(100, 255, 0, 0));
    EXPECT_THAT(valuesOf(frameOf(*file, 0)), ElementsAre(100, 255, 10, 255));
    // A fifth of 200 over 100.
    EXPECT_THAT(valuesOf(frameOf(*file, 1)), ElementsAre(120, 255, 10, 255));
    EXPECT_THAT(valuesOf(frameOf(*file, 2)), ElementsAre(100, 255, 7, 51));
    EXPECT_THAT(refusalOf(animation(5, 0)), HasSubstr("lacks"));
    EXPECT_THAT(refusalOf(animation(4, 2)), HasSubstr("canvas"));
}

TEST(Png, AppliesEveryExifOrientation) {
    // The stored rows are 1 2 3 and 4 5 6.
    const std::vector<Values> upright{{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                      {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                      {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
    for (int orientation = 1; orientation <= 8; ++orientation) {
        const std::string file = PngShape{3, 2}.file(
            "\0\1\2\3\0\4\5\6"s, pngChunk("eXIf", exifBlock(orientation, true)));
        EXPECT_EQ(valuesOf(decoded(file)), upright[orientation - 1]) << orientation;
        EXPECT_EQ(decoded(file).format().width, orientation < 5 ? 3 : 2);
        EXPECT_EQ(valuesOf(decoded(file, {.orient = false})), upright[0]);
    }
}

TEST(Png, WritesWhatLibpngReads) {
    for (const SampleType type : {U8, U16}) {
        for (int channels = 1; channels <= 4; ++channels) {
            const ImageFormat format{37, 21, channels, type};
            for (const Image& image :
                 {randomImage(format, 3), Image::zeros(format),
                  imageFrom(format, [](int x, int y, int c) { return x * y / 4 + 9 * c; })}) {
                EXPECT_TRUE(
                    samePixels(readWithLibpng(io::encodePng(image.view())).view(), image.view()));
            }
        }
    }
    const Image manyChunks = randomImage({1100, 1000}, 4);
    EXPECT_TRUE(bytesOf(readWithLibpng(io::encodePng(manyChunks.view()))) == bytesOf(manyChunks));
}

TEST(Png, LoadsTwentyThousandPixelsSquare) {
    constexpr int side = 20000;
    // One bit a pixel keeps the file quick to make. Each row repeats the first: white, then black.
    constexpr std::size_t rowBytes = 1 + side / 8;
    std::string rows(rowBytes * side, '\0');
    rows.replace(1, side / 16, side / 16, '\xFF');
    for (std::size_t y = 1; y < side; ++y) {
        rows[y * rowBytes] = 2;
    }
    const Image image = decoded(PngShape{side, side, 1}.file(rows));
    ASSERT_EQ(describe(image.format()), "20000x20000 grey u8");
    const std::string expected = std::string(side / 2, '\xFF') + std::string(side / 2, '\0');
    for (int y = 0; y < side; ++y) {
        ASSERT_EQ(std::memcmp(image.view().row(y), expected.data(), side), 0) << y;
    }
}

} // namespace
} // namespace txs::test
