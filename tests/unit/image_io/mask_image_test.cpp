#include <cmath>

#include "helpers.hpp"
#include "io/regions/region_file.hpp"

namespace txs::test {
namespace {

class MaskFile : public testing::Test {
protected:
    SpanMask read(const std::string& path) {
        notices.clear();
        const auto keep = [&](const std::string& line) { notices.push_back(line); };
        return *io::openMask(path, {.notice = keep})
                    ->regionsFor({})
                    ->regions.at(0)
                    .parts.at(0)
                    .bitmap;
    }
    /// One row of pixels.
    std::vector<Span> read(int channels, const Values& samples, SampleType type = U8) {
        const int width = static_cast<int>(samples.size()) / channels;
        io::writeImage(folder / "a.tif", imageOf({width, 1, channels, type}, samples).view());
        return read(folder / "a.tif").spans;
    }

    TempFolder folder;
    std::vector<std::string> notices;
};

using Row = std::vector<Span>;

TEST_F(MaskFile, ADiscIsTheSameHoweverItIsStored) {
    const SpanMask disc = read(samplePath("palette.png"));
    EXPECT_EQ(disc.count(), 2821);
    for (const char* name : {"alpha.png", "alpha_black.png", "nan.tif"}) {
        EXPECT_EQ(read(samplePath(name)), disc) << name;
        EXPECT_THAT(notices, IsEmpty());
    }
    EXPECT_EQ(read(samplePath("lossy.jpg")), disc);
    EXPECT_THAT(notices, ElementsAre(HasSubstr("half scale")));
}

TEST_F(MaskFile, IndexZeroIsOutsideInEveryFormatWithAPalette) {
    for (const std::string extension : {"png", "gif", "bmp", "tga", "tif"}) {
        const std::string path = samplePath("made_palette." + extension);
        EXPECT_EQ(read(path).bounds(), (Rect{2, 0, 4, 5})) << extension;
        EXPECT_EQ(io::openRegions(path)->regionsFor({})->regions.size(), 2) << extension;
    }
}

TEST_F(MaskFile, TransparentAndMissingPixelsAreOutside) {
    EXPECT_EQ(read(2, {9, 0, 9, 1, 0, 255}), (Row{{0, 1, 2}}));
    EXPECT_EQ(read(2, {1, NAN, NAN, 1, -1, 1}, F32), (Row{{0, 2, 3}}));
    EXPECT_EQ(read(samplePath("nodata.tif")).count(), 90);
    EXPECT_EQ(read(samplePath("made_sparse.tif")).count(), 30);
}

TEST_F(MaskFile, AllOrNothingGetsANotice) {
    EXPECT_EQ(read(1, {3, 4}), (Row{{0, 0, 2}}));
    EXPECT_THAT(notices, ElementsAre(HasSubstr("every pixel")));
    EXPECT_THAT(read(4, {0, 0, 0, 255, 0, 0, 0, 255}), IsEmpty());
    EXPECT_THAT(notices, ElementsAre(HasSubstr("no pixel")));
}

using Counted = std::vector<std::pair<std::string, std::uint64_t>>;

/// Each label, with a figure of its pixels.
template <typename Figure> Counted labelsIn(const std::string& name, Figure figure) {
    const auto set = io::openRegions(samplePath(name))->regionsFor({});
    Counted labels;
    for (const Region& region : set->regions) {
        labels.emplace_back(region.name, figure(*region.parts.at(0).bitmap));
    }
    return labels;
}

TEST(LabelFile, KeepsEveryDigit) {
    EXPECT_EQ(labelsIn("labels_u32.tif", [](const SpanMask& pixels) { return pixels.count(); }),
              (Counted{{"672", 10000}, {"500000001", 4000}, {"500000006", 6000}}));
    const auto column = [](const SpanMask& pixels) { return pixels.bounds().x; };
    for (const std::string extension : {".tif", ".npy"}) {
        EXPECT_EQ(labelsIn("made_labels_u8" + extension, column),
                  (Counted{{"5", 4},
                           {"9007199254740992", 3},
                           {"9007199254740993", 2},
                           {"18446744073709551615", 1}}));
        EXPECT_EQ(labelsIn("made_labels_i8" + extension, column),
                  (Counted{{"-9223372036854775808", 1},
                           {"-1", 2},
                           {"9223372036854775806", 4},
                           {"9223372036854775807", 3}}));
        EXPECT_EQ(labelsIn("made_labels_f8" + extension, column),
                  (Counted{{"-1099511627776", 3}, {"5", 4}, {"16777216", 2}, {"16777217", 1}}));
    }
}

} // namespace
} // namespace txs::test
