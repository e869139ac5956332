// files/make_exr.py says what wrote each file, and what is in it.

#include <cmath>
#include <map>

#include "helpers.hpp"

namespace txs::test {
namespace {

double exrRamp(int x, int y, int channel) {
    return x + 16 * y + channel / 4.0;
}

std::vector<std::string> exrNames(const std::string& bytes) {
    const std::unique_ptr<io::ImageFile> file = opened(bytes);
    std::vector<std::string> names;
    for (const ChannelLabel& channel : file->info().metadata.channels) {
        names.push_back(channel.name);
    }
    return names;
}

/// With the start of an attribute's value replaced or, with `back` 4, its size.
std::string withExrAttribute(std::string bytes, const std::string& nameAndType,
                             const std::string& value, std::size_t back = 0) {
    return bytes.replace(bytes.find(nameAndType) + nameAndType.size() + 4 - back, value.size(),
                         value);
}

TEST(Exr, PicturesComeInRgbaOrderHoweverTheyAreStored) {
    for (const auto& [name, channels] : {std::pair{"ffmpeg_half.exr", 4},
                                         {"ffmpeg_float.exr", 4},
                                         {"piz.exr", 3},
                                         {"tiles.exr", 4},
                                         {"grey.exr", 2},
                                         {"layer.exr", 3}}) {
        const std::string bytes = sampleFile(name);
        EXPECT_TRUE(
            samePixels(decoded(bytes).view(), imageFrom({12, 9, channels, F32}, exrRamp).view()))
            << name;
        EXPECT_THAT(warningsOf(bytes), IsEmpty()) << name;
        EXPECT_FALSE(opened(bytes)->info().lossy) << name;
    }
    const std::string lossy = sampleFile("dwa.exr");
    EXPECT_TRUE(samePixels(decoded(lossy).view(), imageFrom({12, 9, 3, F32}, exrRamp).view(), 2));
    EXPECT_TRUE(opened(lossy)->info().lossy);
}

TEST(Exr, OtherChannelsAndPartsAreDataWithTheirNames) {
    const std::string layers = sampleFile("layers.exr");
    EXPECT_THAT(exrNames(layers), ElementsAre("R", "G", "B", "A", "Z", "N.X", "N.Y", "N.Z",
                                              "diffuse.R", "diffuse.G"));
    EXPECT_TRUE(
        samePixels(decoded(layers).view(), imageFrom({12, 9, 10, F32, true}, exrRamp).view()));
    const std::string parts = sampleFile("parts.exr");
    EXPECT_THAT(exrNames(parts), ElementsAre("left.R", "left.G", "left.B", "depth.Z"));
    EXPECT_TRUE(
        samePixels(decoded(parts).view(), imageFrom({12, 9, 4, F32, true}, exrRamp).view()));
}

TEST(Exr, TheFrameIsTheDisplayWindow) {
    const std::string cropped = sampleFile("cropped.exr");
    const Image padded = imageFrom({20, 14, 3, F32}, [](int x, int y, int channel) {
        return x >= 3 && x < 15 && y >= 2 && y < 11 ? exrRamp(x - 3, y - 2, channel) : 0;
    });
    EXPECT_TRUE(samePixels(decoded(cropped).view(), padded.view()));
    EXPECT_THAT(warningsOf(cropped),
                ElementsAre(AllOf(HasSubstr("12x9 at 3,2 of a 20x14"), HasSubstr("read as 0"))));

    const std::string overscan = sampleFile("overscan.exr");
    const Image inner = imageFrom(
        {7, 5, 3, F32}, [](int x, int y, int channel) { return exrRamp(x + 3, y + 2, channel); });
    EXPECT_TRUE(samePixels(decoded(overscan).view(), inner.view()));
    EXPECT_THAT(warningsOf(overscan), ElementsAre(HasSubstr("are left out")));
}

TEST(Exr, LuminanceAndChromaBecomeRgb) {
    // RY is (R - Y) / Y, BY likewise, and Y has the weights of Rec. 709.
    const Values color{0.75, (0.5 - 0.2126 * 0.75 - 0.0722 * 0.375) / 0.7152, 0.375};
    const Image expected = imageFrom({4, 4, 3, F32}, [&](int, int, int channel) {
        return color[static_cast<std::size_t>(channel)];
    });
    EXPECT_TRUE(samePixels(decoded(sampleFile("chroma.exr")).view(), expected.view(), 2e-3));
}

TEST(Exr, IntegersAreNeverRounded) {
    const std::string ids = sampleFile("ids.exr");
    EXPECT_EQ(decoded(ids).format().type, U32);
    EXPECT_EQ(sampleAt(decoded(ids).view(), 0, 0, 0), 7);
    EXPECT_EQ(sampleAt(decoded(ids).view(), 4, 3, 0), (1U << 24) + 1);
    EXPECT_THAT(warningsOf(ids), IsEmpty());

    const TempFolder folder;
    const Image mixed = imageOf({2, 1, 2, F64, true}, {0.5, 7, -0.25, 0x1p32 - 1});
    io::writeImage(folder / "a.exr", mixed.view());
    EXPECT_TRUE(samePixels(io::readImage(folder / "a.exr").view(), mixed.view()));
    EXPECT_THAT(failureOf([&] {
                    io::writeImage(folder / "b.exr", filled({1, 1, 1, F64}, 0.1).view());
                }),
                HasSubstr("32 bits"));
}

TEST(Exr, DeepAndBrokenFilesAreRefused) {
    EXPECT_THAT(refusalOf(sampleFile("deep.exr")), AllOf(HasSubstr("deep"), HasSubstr("flatten")));
    for (const char* name : {"ffmpeg_half.exr", "tiles.exr", "parts.exr", "chroma.exr"}) {
        expectEveryCutRefused(sampleFile(name));
    }
    // As a renderer leaves it until it closes the file: the table of chunks is still zeros.
    std::string unfinished = sampleFile("chroma.exr");
    unfinished.replace(unfinished.size() - 80 - 32, 32, 32, '\0');
    EXPECT_THAT(refusalOf(unfinished), HasSubstr("never written"));
}

TEST(Exr, ClaimsAreCheckedBeforeAnythingIsAllocated) {
    const std::string file = sampleFile("ffmpeg_half.exr");
    const auto box = [](std::uint64_t right, std::uint64_t bottom) {
        return littleEndian(0, 8) + littleEndian(right, 4) + littleEndian(bottom, 4);
    };
    EXPECT_THAT(refusalOf(file, {.maxPixels = 100}), HasSubstr("limit of 100 pixels"));
    EXPECT_THAT(refusalOf(withExrAttribute(file, "displayWindow\0box2i\0"s, box(99999, 99999))),
                HasSubstr("over the limit"));
    EXPECT_THAT(refusalOf(withExrAttribute(file, "displayWindow\0box2i\0"s, box(29999, 29999))),
                HasSubstr("promises at least"));
    EXPECT_THAT(refusalOf(withExrAttribute(file, "dataWindow\0box2i\0"s, box(99'999'999, 8))),
                HasSubstr("promises at least"));
    EXPECT_THAT(refusalOf(withExrAttribute(file, "dataWindow\0box2i\0"s, box(11, 999'999'999))),
                HasSubstr("truncated"));
    EXPECT_THAT(
        refusalOf(withExrAttribute(file, "writer\0string\0"s, littleEndian(2'000'000'000, 4), 4)),
        HasSubstr("truncated"));
}

TEST(Exr, AClaimCannotHideInAnAttributeOfTheWrongSize) {
    const std::string file = sampleFile("ffmpeg_half.exr");
    const std::string hidden = "note\0string\0"s + littleEndian(2'000'000'000, 4);
    const std::map<std::string, std::string> values{
        {"int", "1234"}, {"chlist", "\0"s}, {"box2i", std::string(16, '\1')}};
    for (const auto& [type, value] : values) {
        const std::string content = value + hidden;
        std::string attribute = "outer\0"s + type + '\0';
        attribute += littleEndian(content.size(), 4) + content;
        EXPECT_THAT(refusalOf(std::string(file).insert(8, attribute)),
                    HasSubstr("outer has the wrong size"))
            << type;
    }
}

TEST(Exr, WritingKeepsEverySampleAndTakesHalvesWhereTheyDo) {
    const TempFolder folder;
    Image image = randomImage({33, 21, 4, F32}, 5);
    for (std::size_t red = 0; red < image.samples<float>().size(); red += 4) {
        image.samples<float>()[red] = static_cast<float>(red % 1000);
    }
    image.samples<float>()[1] = NAN;
    image.samples<float>()[2] = -INFINITY;
    io::writeImage(folder / "a.exr", image.view());
    const std::string bytes = slurp(folder / "a.exr");
    EXPECT_TRUE(samePixels(decoded(bytes).view(), image.view()));
    // In the list of channels, each name is followed by 1 for half or 2 for float.
    EXPECT_THAT(bytes, AllOf(HasSubstr("R\0\1\0\0\0"s), HasSubstr("G\0\2\0\0\0"s)));
    EXPECT_THAT(failureOf([&] {
                    io::writeImage(folder / "b.exr", filled({2, 2}, 0).view());
                }),
                HasSubstr(".exr cannot hold 2x2 grey u8"));
}

TEST(Exr, DataChannelsKeepTheirNamesAndOrder) {
    const TempFolder folder;
    const Image image = randomImage({5, 4, 3, F32, true}, 6);
    io::writeImage(folder / "a.exr", image.view(), {.channels = {{"GFP"}, {"DAPI"}, {"Cy5"}}});
    EXPECT_THAT(exrNames(slurp(folder / "a.exr")), ElementsAre("GFP", "DAPI", "Cy5"));
    EXPECT_TRUE(samePixels(io::readImage(folder / "a.exr").view(), image.view()));

    const Image many = randomImage({5, 4, 12, F32, true}, 7);
    io::writeImage(folder / "b.exr", many.view());
    EXPECT_TRUE(samePixels(io::readImage(folder / "b.exr").view(), many.view()));
}

} // namespace
} // namespace txs::test
