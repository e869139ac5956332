// PNM, PFM, BMP, TGA and HDR, from bytes laid out as each specification says.
#include <bit>

#include "helpers.hpp"

namespace txs::test {
namespace {

TEST(Pnm, SixteenBitSamplesAreBigEndian) {
    const Image image = decoded("P5 1 1 65535\n\1\2");
    EXPECT_EQ(image.format().type, U16);
    EXPECT_THAT(valuesOf(image), ElementsAre(258));
}

TEST(Pnm, ReadsEveryKind) {
    const std::vector<std::pair<std::string, Values>> cases{
        {"P1\n3 1\n10 1", {0, 255, 0}},
        {"P2\n2 1\n1023\n7 1000\n", {7, 1000}},
        {"P3\n1 1\n255\n1 2 3", {1, 2, 3}},
        {"P4\n3 2\n\xA0\x40", {0, 255, 0, 255, 0, 255}},
        {"P5\n2 1\n15\n\1\17", {17, 255}},
        {"P5\n2 1\n100\n\1\144", {1, 100}},
        {"P6\n1 1\n255\n\n\n ", {10, 10, 32}},
        {"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\5\6",
         {5, 6}},
        {"Pf\n1 2\n-1.0\n" + littleEndian(0x3F800000, 4) + littleEndian(0xC0000000, 4), {-2, 1}},
        {"PF\n1 1\n4\n" + bigEndian(0x3F800000, 4) + bigEndian(0x40000000, 4) + bigEndian(0, 4),
         {1, 2, 0}}};
    for (const auto& [file, values] : cases) {
        EXPECT_EQ(valuesOf(decoded(file)), values) << file;
        expectEveryCutRefused(file, file.starts_with("P2") ? 4 : 0);
    }
}

TEST(Pnm, ReadsHeadersAsPeopleWriteThem) {
    for (const char* file :
         {"P5# made by hand\n\t2 #width\r1\n\n255#last\n\7\10", "P5\r\n2 1\r\n255\r\n\7\10",
          "P2\r\n2 1\r\n255\r\n# row 0\r\n007\t8\r\n"}) {
        EXPECT_THAT(valuesOf(decoded(file)), ElementsAre(7, 8)) << file;
    }
    EXPECT_THAT(valuesOf(decoded("P5 2 1 255\r\n\7")), ElementsAre(10, 7));
    EXPECT_THAT(valuesOf(frameOf(*opened("P5 1 1 255\n\1P5 1 1 255\n\2"), 1)), ElementsAre(2));
    EXPECT_THAT(refusalOf("P5 1 1 255\n\1P5 2 1 255\n\2"), HasSubstr("truncated"));
}

TEST(Pnm, RefusesImpossibleValues) {
    for (const char* file : {"P5 1 1 0\n\1", "P5 1 1 65536\n\1\1", "P5 -1 1 255\n\1",
                             "P2 1 1 255\n256", "P2 1 1 255\n1.5", "P1 1 1\n2"}) {
        EXPECT_THAT(refusalOf(file), HasSubstr("damaged")) << file;
    }
}

std::string bmpFile(int width, int height, int bits, int coding, const std::string& tables,
                    const std::string& pixels, int headerBytes = 40) {
    const int side = headerBytes == 12 ? 2 : 4;
    std::string info = littleEndian(headerBytes, 4) + littleEndian(width, side) +
                       littleEndian(height, side) + littleEndian(1, 2) + littleEndian(bits, 2) +
                       littleEndian(coding, 4);
    info.resize(std::min(headerBytes, 40));
    return "BM" + littleEndian(0, 8) + littleEndian(14 + info.size() + tables.size(), 4) + info +
           tables + pixels;
}

/// Entry i is the colour (10 i, 0, 0).
std::string redBmpPalette(int entries, int entryBytes = 4) {
    std::string palette;
    for (int i = 0; i < entries; ++i) {
        palette += littleEndian(10 * i << 16, entryBytes);
    }
    return palette;
}

Values redsOf(const std::string& file) {
    const Image image = decoded(file);
    return valuesOf(imageFrom({image.format().width, image.format().height},
                              [&](int x, int y, int) { return sampleAt(image.view(), x, y, 0); }));
}

TEST(Bmp, ReadsRowsInEitherOrderAfterAnyGap) {
    const std::string rows = "\3\2\1\0\6\5\4"s;
    EXPECT_THAT(valuesOf(decoded(bmpFile(1, 2, 24, 0, "", rows))), ElementsAre(4, 5, 6, 1, 2, 3));
    EXPECT_THAT(valuesOf(decoded(bmpFile(1, -2, 24, 0, "gap", rows))),
                ElementsAre(1, 2, 3, 4, 5, 6));
    expectEveryCutRefused(bmpFile(1, 2, 24, 0, "", rows));
}

TEST(Bmp, ReadsPalettesAndMasks) {
    EXPECT_THAT(redsOf(bmpFile(3, 1, 1, 0, redBmpPalette(2), "\xA0")), ElementsAre(10, 0, 10));
    EXPECT_THAT(redsOf(bmpFile(2, 1, 4, 0, redBmpPalette(16, 3), "\xF2", 12)),
                ElementsAre(150, 20));
    EXPECT_THAT(redsOf(bmpFile(2, 1, 8, 0, redBmpPalette(3), "\2\77")), ElementsAre(20, 0));
    const std::string rgb565 =
        littleEndian(0xF800, 4) + littleEndian(0x7E0, 4) + littleEndian(0x1F, 4);
    EXPECT_THAT(valuesOf(decoded(bmpFile(1, 1, 16, 3, rgb565, "\x1F\xF8"))),
                ElementsAre(255, 0, 255));
    const std::string rgba = littleEndian(0xFF, 4) + littleEndian(0xFF00, 4) +
                             littleEndian(0xFF0000, 4) + littleEndian(0xFF000000, 4);
    EXPECT_THAT(valuesOf(decoded(bmpFile(1, 1, 32, 3, rgba, "\1\2\3\4", 56))),
                ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(refusalOf(bmpFile(1, 1, 24, 4, "", "\1\2\3\4")), HasSubstr("not supported"));
}

TEST(Bmp, ReadsRuns) {
    // A run and the end of the row; a move right, three literal pixels and the end of the image.
    const std::string runs8 =
        bmpFile(4, 2, 8, 1, redBmpPalette(8), "\4\7\0\0\0\2\1\0\0\3\1\2\3\0\0\1"s);
    EXPECT_THAT(redsOf(runs8), ElementsAre(0, 10, 20, 30, 70, 70, 70, 70));
    expectEveryCutRefused(runs8);
    EXPECT_THAT(redsOf(bmpFile(6, 1, 4, 2, redBmpPalette(8), "\3\x12\0\3\x34\x50\0\1"s)),
                ElementsAre(10, 20, 10, 30, 40, 50));
}

std::string tgaFile(int kind, int width, int height, int bits, int flags, const std::string& data,
                    int paletteEntries = 0) {
    return "\4" + littleEndian(paletteEntries > 0, 1) + littleEndian(kind, 3) +
           littleEndian(paletteEntries, 2) + littleEndian(paletteEntries > 0 ? 24 : 0, 5) +
           littleEndian(width, 2) + littleEndian(height, 2) + littleEndian(bits, 1) +
           littleEndian(flags, 1) + "name" + data;
}

TEST(Tga, ReadsEveryKindFromAnyCorner) {
    const std::vector<std::pair<std::string, Values>> cases{
        {tgaFile(3, 2, 2, 8, 0, "\1\2\3\4"), {3, 4, 1, 2}},
        {tgaFile(3, 2, 2, 8, 32, "\1\2\3\4"), {1, 2, 3, 4}},
        {tgaFile(3, 2, 2, 8, 48, "\1\2\3\4"), {2, 1, 4, 3}},
        {tgaFile(2, 1, 1, 32, 8, "\1\2\3\4"), {3, 2, 1, 4}},
        {tgaFile(2, 1, 1, 16, 0, "\x1F\x7C"), {255, 0, 255}},
        {tgaFile(2, 1, 1, 24, 0, "RGB\1\2\3", 1), {3, 2, 1}},
        {tgaFile(1, 1, 1, 8, 0, "\1\2\3\4\5\6\1", 2), {6, 5, 4}},
        {tgaFile(11, 5, 1, 8, 0, "\x82\7\1\10\11"), {7, 7, 7, 8, 9}}};
    for (const auto& [file, values] : cases) {
        EXPECT_EQ(valuesOf(decoded(file)), values);
        expectEveryCutRefused(file);
    }
}

TEST(Hdr, ReadsFlatAndRunLengthRows) {
    const std::string header = "#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=2\n\n";
    const std::string flat = header + "-Y 1 +X 1\n\x80\x40\x20\x82";
    EXPECT_THAT(valuesOf(decoded(flat)), ElementsAre(2, 1, 0.5));
    expectEveryCutRefused(flat);
    const std::string start = header + "-Y 1 +X 8\n\2\2\0\10"s;
    const std::string runs = start + "\10\1\2\3\4\5\6\7\10\x88\x40\x88\x20\x88\x88";
    EXPECT_THAT(redsOf(runs), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
    expectEveryCutRefused(runs);
    EXPECT_THAT(refusalOf(start + std::string(50, '\0')), HasSubstr("does not fit"));
    EXPECT_THAT(refusalOf(header + "+Y 1 +X 1\n\1\1\1\1"), HasSubstr("not supported"));
}

} // namespace
} // namespace txs::test
