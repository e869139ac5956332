#include <bit>
#include <cmath>

#include "tiff_files.hpp"

namespace txs::test {
namespace {

std::uint64_t scrambled(int x, int y, int c, int bits) {
    return (x + 100ULL * y + 10000ULL * c + 1) * 0x9E3779B97F4A7C15ULL >> (64 - bits);
}

void expectTiff(const TiffPageSpec& page, const ImageFormat& format,
                const std::function<double(int, int, int)>& expected, const std::string& mode = "",
                double tolerance = 0) {
    EXPECT_TRUE(samePixels(decoded(tiffFile({page}, mode)).view(),
                           imageFrom(format, expected).view(), tolerance))
        << page.bits << " bits, compression " << page.compression << ", planar " << page.planar
        << ", tiled " << page.tiled << ", mode " << mode;
}

TEST(TiffPage, ReadsOneToThirtyTwoBitsSignedOrNot) {
    for (int bits = 1; bits <= 32; ++bits) {
        for (const char* mode : {"l", "b"}) {
            TiffPageSpec page{.width = 19, .bits = bits, .sample = [=](int x, int y, int c) {
                                  return scrambled(x, y, c, bits);
                              }};
            const double range = std::ldexp(1, bits);
            const auto stored = [&](int x, int y, int c) {
                return static_cast<double>(page.sample(x, y, c));
            };
            expectTiff(
                page,
                {19, 3, 1,
                 bits <= 8    ? U8
                 : bits <= 16 ? U16
                              : U32},
                [&](int x, int y, int c) {
                    return bits < 8 ? std::round(stored(x, y, c) * 255 / (range - 1))
                                    : stored(x, y, c);
                },
                mode);
            page.sampleFormat = SAMPLEFORMAT_INT;
            expectTiff(
                page,
                {19, 3, 1,
                 bits <= 8    ? I8
                 : bits <= 16 ? I16
                              : I32},
                [&](int x, int y, int c) {
                    return stored(x, y, c) - (stored(x, y, c) >= range / 2 ? range : 0);
                },
                mode);
        }
    }
}

TEST(TiffPage, ReadsFloatsOfEachWidth) {
    const auto floats = [](int bits, std::uint64_t value) {
        return tiffFile({{.width = 1,
                          .height = 1,
                          .bits = bits,
                          .sampleFormat = SAMPLEFORMAT_IEEEFP,
                          .sample = [=](int, int, int) { return value; }}},
                        "b");
    };
    EXPECT_THAT(valuesOf(decoded(floats(16, 0xC100))), ElementsAre(-2.5));
    EXPECT_THAT(valuesOf(decoded(floats(32, std::bit_cast<std::uint32_t>(-2.5F)))),
                ElementsAre(-2.5));
    EXPECT_THAT(valuesOf(decoded(floats(64, std::bit_cast<std::uint64_t>(-2.5)))),
                ElementsAre(-2.5));
    EXPECT_THAT(valuesOf(decoded(floats(64, std::bit_cast<std::uint64_t>(0.1)))), ElementsAre(0.1));
}

TEST(TiffPage, ReadsEveryArrangementAndCompression) {
    for (const int compression : {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE,
                                  COMPRESSION_PACKBITS, COMPRESSION_ZSTD}) {
        for (int arrangement = 0; arrangement < 8; ++arrangement) {
            const TiffPageSpec page{
                .width = 19,
                .height = 18,
                .samples = 3,
                .bits = 16,
                .photometric = PHOTOMETRIC_RGB,
                .compression = compression,
                .planar = (arrangement & 1) != 0,
                .tiled = (arrangement & 2) != 0,
                .sample = [](int x, int y, int c) { return 300 * x + y + 20000 * c; },
                .moreTags =
                    [=](TIFF* tiff) {
                        if (compression == COMPRESSION_LZW) {
                            TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
                        }
                    }};
            expectTiff(page, {19, 18, 3, U16}, page.sample, arrangement < 4 ? "l" : "b8");
        }
    }
}

TEST(TiffPage, KeepsMinIsWhiteValuesAndFlagsThem) {
    const std::string fax = tiffFile({{.width = 2,
                                       .height = 1,
                                       .bits = 1,
                                       .photometric = PHOTOMETRIC_MINISWHITE,
                                       .compression = COMPRESSION_CCITTFAX4}});
    EXPECT_THAT(valuesOf(decoded(fax)), ElementsAre(0, 255));
    EXPECT_TRUE(opened(fax)->info().metadata.inverted);
    EXPECT_FALSE(opened(tiffFile({{}}))->info().metadata.inverted);
}

TEST(TiffPage, ExpandsAPaletteUnlessImageJWroteIt) {
    for (const int bits : {4, 8}) {
        std::vector<std::uint16_t> red(256, 0xFFFF), green(256), blue(256);
        for (int i = 0; i < 256; ++i) {
            green[i] = static_cast<std::uint16_t>(257 * (10 * i % 256));
        }
        TiffPageSpec page{
            .bits = bits, .photometric = PHOTOMETRIC_PALETTE, .moreTags = [&](TIFF* tiff) {
                TIFFSetField(tiff, TIFFTAG_COLORMAP, red.data(), green.data(), blue.data());
            }};
        expectTiff(page, {5, 3, 3}, [](int x, int, int c) {
            return c == 0 ? 255 : c == 1 ? 10 * x : 0;
        });
        page.description = "ImageJ=1.53t\n";
        expectTiff(page, {5, 3}, [=](int x, int, int) { return bits == 4 ? 17 * x : x; });
    }
}

TEST(TiffPage, TurnsOtherColourModelsIntoRgb) {
    const Values inks{255, 0, 102, 51};
    const Values rgb{0, 204, 122};
    const auto color = [&](int, int, int c) { return rgb[c]; };
    expectTiff({.samples = 4,
                .photometric = PHOTOMETRIC_SEPARATED,
                .sample = [&](int, int, int c) { return inks[c]; }},
               {5, 3, 3}, color);
    expectTiff(
        {.width = 20,
         .height = 20,
         .samples = 3,
         .photometric = PHOTOMETRIC_YCBCR,
         .compression = COMPRESSION_JPEG,
         .sample = color,
         .moreTags =
             [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB); }},
        {20, 20, 3}, color, "", 2);
    // With no colour difference, each of R, G and B is the luma.
    expectTiff({.samples = 3,
                .photometric = PHOTOMETRIC_YCBCR,
                .sample = [](int x, int y, int c) { return c == 0 ? x + 50 * y : 128; },
                .moreTags = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, 1, 1); }},
               {5, 3, 3}, [](int x, int y, int) { return x + 50 * y; });
    const std::array whiteXyz{0.9505F, 1.0F, 1.089F};
    expectTiff(
        {.samples = 3,
         .bits = 32,
         .photometric = PHOTOMETRIC_LOGLUV,
         .compression = COMPRESSION_SGILOG,
         .sample = [&](int, int, int c) { return std::bit_cast<std::uint32_t>(whiteXyz[c]); },
         .moreTags =
             [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT); }},
        {5, 3, 3, F32}, [](int, int, int) { return 1; }, "", 0.03);
}

TEST(TiffPage, TellsAlphaFromData) {
    const auto withExtras = [](int samples, std::uint16_t meaning) {
        const std::vector<std::uint16_t> extras(samples - 1, meaning);
        return describe(decoded(tiffFile({{.samples = samples,
                                           .moreTags =
                                               [&](TIFF* tiff) {
                                                   TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES,
                                                                samples - 1, extras.data());
                                               }}}))
                            .format());
    };
    EXPECT_EQ(withExtras(2, EXTRASAMPLE_UNASSALPHA), "5x3 grey+alpha u8");
    EXPECT_EQ(withExtras(2, EXTRASAMPLE_UNSPECIFIED), "5x3 2-channel u8");
    EXPECT_EQ(withExtras(7, EXTRASAMPLE_UNSPECIFIED), "5x3 7-channel u8");
}

TEST(TiffPage, AppliesEachPagesOrientation) {
    const TiffPageSpec turned{
        .moreTags = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_ORIENTATION, 8); }};
    expectTiff(turned, {3, 5}, [](int, int y, int) { return 4 - y; });
    const std::string mixed = tiffFile({{}, turned});
    EXPECT_FALSE(opened(mixed)->info().uniform);
    EXPECT_EQ(frameOf(*opened(mixed), 1).format().width, 3);
    EXPECT_TRUE(opened(mixed, {.orient = false})->info().uniform);
}

TEST(TiffPage, RefusesCutAndSpoiltPixels) {
    for (const int compression : {COMPRESSION_NONE, COMPRESSION_LZW}) {
        expectEveryCutRefused(
            tiffFile({{.compression = compression}, {.compression = compression}}));
    }
    expectEveryCutRefused(bareTiff({{256, 4}, {257, 4}, {258, 8}, {262, 1}, {273, 512}, {279, 16}},
                                   std::string(16, 1)));
    const auto noise = [](int x, int y, int c) { return scrambled(x, y, c, 8); };
    for (const int compression : {COMPRESSION_ADOBE_DEFLATE, COMPRESSION_JPEG}) {
        std::string file =
            tiffFile({{.width = 16, .height = 16, .compression = compression, .sample = noise}});
        EXPECT_THAT(refusalOf(file.replace(80, 2, "\xFF\xD9")), HasSubstr("damaged"))
            << compression;
    }
    EXPECT_THAT(
        refusalOf(bareTiff(
            {{256, 1}, {257, 1}, {258, 8}, {259, 22610}, {262, 1}, {273, 512}, {279, 1}}, "x")),
        HasSubstr("compression 22610 is not supported"));
}

TEST(TiffVolume, IsRefusedAndNotCutToItsFirstPlane) {
    const std::string volume = bareTiff({{TIFFTAG_IMAGEWIDTH, 2},
                                         {TIFFTAG_IMAGELENGTH, 1},
                                         {TIFFTAG_BITSPERSAMPLE, 8},
                                         {TIFFTAG_STRIPOFFSETS, 512},
                                         {TIFFTAG_STRIPBYTECOUNTS, 4},
                                         {TIFFTAG_IMAGEDEPTH, 2}},
                                        "abcd");
    EXPECT_THAT([&] { io::decodeImage(volume, "v.tif"); },
                testing::ThrowsMessage<FileError>(testing::HasSubstr("ImageDepth")));
}

} // namespace
} // namespace txs::test
