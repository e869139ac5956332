#include <filesystem>

#include "helpers.hpp"

namespace txs::test {
namespace {

struct WritableCase {
    std::string extension;
    std::vector<SampleType> types;
    std::vector<int> channels;
};

Image writtenAndRead(const std::string& extension, ImageView image) {
    const TempFolder folder;
    io::writeImage(folder / ("a" + extension), image);
    return decoded(slurp(folder / ("a" + extension)));
}

TEST(ImageWriter, LosslessFormatsKeepEverySample) {
    const std::vector every{U8, I8, U16, I16, U32, I32, U64, I64, F16, F32, F64};
    const std::vector<WritableCase> cases{{".png", {U8, U16}, {1, 2, 3, 4}},
                                          {".TIF", every, {1, 2, 3, 4}},
                                          {".npy", every, {1, 3}},
                                          {".npy", {U8, U16}, {4}},
                                          {".webp", {U8}, {3, 4}},
                                          {".bmp", {U8}, {3, 4}},
                                          {".tga", {U8}, {1, 2, 3, 4}},
                                          {".pgm", {U8, U16}, {1}},
                                          {".ppm", {U8, U16}, {1, 3}},
                                          {".pam", {U8, U16}, {1, 2, 3, 4}},
                                          {".pfm", {F32}, {1, 3}}};
    for (const auto& [extension, types, channelCounts] : cases) {
        for (const SampleType type : types) {
            for (const int channels : channelCounts) {
                const Image whole = randomImage({40, 20, channels, type}, 1);
                for (const Rect area : {Rect{3, 2, 33, 17}, Rect{5, 5, 1, 1}}) {
                    const ImageView part = whole.view().crop(area);
                    EXPECT_TRUE(samePixels(writtenAndRead(extension, part).view(), part))
                        << extension;
                }
            }
        }
    }
}

TEST(ImageWriter, FormatsWithNoGreyRepeatIt) {
    for (const char* extension : {".bmp", ".webp"}) {
        EXPECT_THAT(valuesOf(writtenAndRead(extension, imageOf({2, 1}, {7, 9}).view())),
                    ElementsAre(7, 7, 7, 9, 9, 9));
    }
}

TEST(ImageWriter, HdrKeepsEightBitsAndNoSign) {
    const Image noise = randomImage({33, 4, 3, F32}, 2);
    EXPECT_TRUE(samePixels(writtenAndRead(".hdr", noise.view()).view(), noise.view(), 1.0 / 256));
    EXPECT_THAT(valuesOf(writtenAndRead(".hdr", imageOf({1, 1, 3, F32}, {-1, NAN, 4}).view())),
                ElementsAre(0, 0, 4));
}

TEST(ImageWriter, PbmHoldsOnlyAMask) {
    const Image mask =
        imageFrom({11, 3}, [](int x, int y, int) { return (x + y) % 3 == 0 ? 255 : 0; });
    EXPECT_TRUE(samePixels(writtenAndRead(".pbm", mask.view()).view(), mask.view()));
    EXPECT_THAT(failureOf([] {
                    writtenAndRead(".pbm", imageOf({1, 1}, {128}).view());
                }),
                HasSubstr("--ext"));
}

void expectStackSurvives(const std::string& extension, const ImageFormat& format) {
    const TempFolder folder;
    const auto writer = io::createImage(folder / ("a" + extension), format, 3);
    std::string expected;
    for (std::uint32_t frame = 0; frame < 3; ++frame) {
        writer->append(randomImage(format, frame).view());
        expected += bytesOf(randomImage(format, frame));
    }
    writer->finish();
    const auto file = opened(slurp(folder / ("a" + extension)));
    ASSERT_EQ(file->info().frames, 3);
    ImageFormat found = file->info().format;
    // An array does not say whether it has alpha.
    found.dataChannels = extension == ".npy" ? format.dataChannels : found.dataChannels;
    ASSERT_EQ(describe(found), describe(format));
    EXPECT_EQ(file->info().extension, extension);
    std::string frames(expected.size(), '\0');
    file->readFrames(0, 3, reinterpret_cast<std::byte*>(frames.data()));
    EXPECT_TRUE(frames == expected) << describe(format);
}

TEST(ImageWriter, StacksKeepTheirFramesAndChannels) {
    for (const SampleType type : {U8, U16, F32}) {
        for (const char* extension : {".tif", ".npy"}) {
            // So narrow that its width could be taken for channels.
            expectStackSurvives(extension, {3, 5, 1, type});
            expectStackSurvives(extension, {7, 5, 4, type});
        }
        for (const int channels : {2, 3, 4, 7}) {
            expectStackSurvives(".tif", {7, 5, channels, type, true});
        }
    }
}

TEST(ImageWriter, RefusesBeforeWritingAndNamesAFormatThatFits) {
    const TempFolder folder;
    const auto refusal = [&](const std::string& name, const ImageFormat& format,
                             std::size_t frames = 1) {
        return failureOf([&] { io::createImage(folder / name, format, frames); });
    };
    EXPECT_THAT(refusal("a.jpg", {2, 2, 3, U16}),
                HasSubstr(".jpg cannot hold 2x2 RGB u16; use .png, .tif or .npy"));
    EXPECT_THAT(refusal("a.jpg", {2, 2, 4}), HasSubstr("RGBA"));
    EXPECT_THAT(refusal("a.png", {2, 2, 1, F32}), HasSubstr("use .exr, .tif or .npy"));
    EXPECT_THAT(refusal("a.png", {2, 2}, 5), HasSubstr("5 frames"));
    EXPECT_THAT(refusal("a.png", {2, 2, 2, U8, true}), HasSubstr("2-channel"));
    EXPECT_THAT(refusal("a.webp", {16384, 2, 3}), HasSubstr("16384x2"));
    EXPECT_THAT(refusal("a.dat", {2, 2, 1, U16}), HasSubstr("u16"));
    EXPECT_THAT(refusal("a.gif", {2, 2, 3}), HasSubstr("--ext"));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(ImageWriter, LeavesNoFileForAnUnfinishedStack) {
    const TempFolder folder;
    auto writer = io::createImage(folder / "a.tif", {2, 2}, 2);
    writer->append(Image::zeros({2, 2}).view());
    EXPECT_THAT(failureOf([&] { writer->append(Image::zeros({3, 2}).view()); }), HasSubstr("3x2"));
    EXPECT_THAT(failureOf([&] { writer->finish(); }), HasSubstr("1 of 2 frames"));
    writer.reset();
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(RawMask, IsBareBytesOfAKnownSize) {
    const TempFolder folder;
    io::writeImage(folder / "m.dat", imageOf({3, 1}, {255, 0, 255}).view());
    EXPECT_EQ(slurp(folder / "m.dat"), "\xFF\0\xFF"s);
    EXPECT_THAT(valuesOf(io::readRawMask(folder / "m.dat", {1, 3})), ElementsAre(255, 0, 255));
    EXPECT_THAT(failureOf([&] {
                    io::readRawMask(folder / "m.dat", {2, 2});
                }),
                AllOf(HasSubstr("3 bytes"), HasSubstr("2x2")));
}

TEST(Extensions, MatchInAnyLetterCase) {
    for (const char* path : {"a.PNG", "b/c.Jpeg", "d.ome.tiff", "e.npy", "снимок 1,2.pfm"}) {
        EXPECT_TRUE(io::hasImageExtension(path)) << path;
    }
    for (const char* path : {"", "png", "a.png.json", "a.png/b", "mask.dat"}) {
        EXPECT_FALSE(io::hasImageExtension(path)) << path;
    }
    EXPECT_TRUE(io::isRawMaskPath("mask.RAW"));
}

} // namespace
} // namespace txs::test
