// The counts are rasterio's.
#include <cmath>

#include "tiff_files.hpp"

namespace txs::test {
namespace {

using ChannelSpans = std::vector<std::vector<Span>>;

ChannelSpans missingIn(const std::string& bytes, const io::ReadOptions& options = {}) {
    const auto file = opened(bytes, options);
    ChannelSpans spans;
    for (const SpanMask& channel : file->findMissing(0, frameOf(*file, 0).view()).channels) {
        spans.push_back(channel.spans);
    }
    return spans;
}

std::ptrdiff_t nansIn(const Image& image) {
    const Values values = valuesOf(image);
    return std::count_if(values.begin(), values.end(), [](double v) { return std::isnan(v); });
}

TEST(Missing, FloatsBecomeNan) {
    const std::string bytes = sampleFile("nodata.tif");
    EXPECT_EQ(nansIn(decoded(bytes)), 10);
    EXPECT_THAT(warningsOf(bytes),
                ElementsAre(AllOf(HasSubstr("-9999"), HasSubstr("--nodata none"))));
    EXPECT_EQ(nansIn(decoded(bytes, {.nodata = {.fromFile = false}})), 0);
    EXPECT_EQ(nansIn(decoded(bytes, {.nodata = {.value = 50}})), 90);
}

TEST(Missing, AValueIsFoundInEachChannel) {
    const std::string bytes = sampleFile("made_nodata.tif");
    EXPECT_EQ(decoded(bytes).format().type, U16);
    EXPECT_EQ(missingIn(bytes), (ChannelSpans{{{1, 1, 2}}, {{1, 0, 1}}}));
    EXPECT_EQ(missingIn(bytes, {.nodata = {.value = 0}}), (ChannelSpans{{{0, 0, 1}}, {}}));
    for (const double absent : {9.0, 11.5, -1.0, 65547.0}) {
        EXPECT_THAT(missingIn(bytes, {.nodata = {.value = absent}}), IsEmpty()) << absent;
    }
}

TEST(Missing, InAPaletteTheValueIsAnIndex) {
    EXPECT_EQ(missingIn(sampleFile("made_nodata_palette.tif")), ChannelSpans(3, {{1, 1, 2}}));
}

TEST(Missing, AMaskPageMarksItsImageAndTurnsWithIt) {
    const ChannelSpans marked = missingIn(sampleFile("mask_page.tif"));
    EXPECT_EQ(SpanMask{marked.at(0)}.count(), 10);
    const auto tagged = [](int tag, int value) {
        return [=](TIFF* tiff) { TIFFSetField(tiff, tag, value); };
    };
    const std::string turned = tiffFile(
        {{.samples = 3, .photometric = PHOTOMETRIC_RGB, .moreTags = tagged(TIFFTAG_ORIENTATION, 6)},
         {.bits = 1,
          .photometric = PHOTOMETRIC_MASK,
          .sample = [](int x, int, int) { return x > 0; },
          .moreTags = tagged(TIFFTAG_SUBFILETYPE, FILETYPE_MASK)}});
    EXPECT_EQ(missingIn(turned), ChannelSpans(3, {{0, 0, 3}}));
    EXPECT_THAT(missingIn(turned, {.nodata = {.fromFile = false}}), IsEmpty());
}

TEST(Missing, EmptyTilesHoldTheNodataValue) {
    const std::string bytes = sampleFile("made_sparse.tif");
    const SpanMask present = SpanMask{missingIn(bytes).at(0)}.complement({2048, 1024});
    EXPECT_EQ(present.count(), 30);
    EXPECT_EQ(present.bounds(), (Rect{128, 64, 6, 5}));
    EXPECT_THAT(warningsOf(bytes), ElementsAre(HasSubstr("scale and offset are not applied")));
}

TEST(Missing, ANamedValueHoldsForAnyFormatAndEveryWayOfReading) {
    const TempFolder folder;
    io::writeImage(folder / "a.npy", imageOf({3, 1, 1, F32}, {0.1, 2, 0.1}).view());
    Image image({3, 1, 1, F32});
    io::openImage(folder / "a.npy", {.nodata = {.value = 0.1}})
        ->readFrames(0, 1, image.view().data);
    EXPECT_EQ(nansIn(image), 2);
}

TEST(Missing, SideFilesMarkSamples) {
    const TempFolder folder;
    io::writeImage(folder / "a.tif", imageOf({4, 1}, {1, 7, 7, 2}).view());
    const auto present = [&](io::Nodata nodata = {}) {
        const auto file = io::openImage(folder / "a.tif", {.nodata = nodata});
        Image image = frameOf(*file, 0);
        file->findMissing(0, image.view()).paint(image.view(), 0);
        return valuesOf(image);
    };
    folder.write("a.tif.aux.xml", "<PAMDataset><PAMRasterBand band=\"1\"/></PAMDataset>");
    EXPECT_THAT(present(), ElementsAre(1, 7, 7, 2));
    folder.write("a.tif.aux.xml", "<PAMDataset><PAMRasterBand band=\"1\"><NoDataValue>7.00E+00"
                                  "</NoDataValue></PAMRasterBand></PAMDataset>");
    EXPECT_THAT(present(), ElementsAre(1, 0, 0, 2));
    io::writeImage(folder / "m.tif", imageOf({4, 1}, {255, 255, 255, 0}).view());
    folder.write("a.tif.msk", slurp(folder / "m.tif"));
    EXPECT_THAT(present(), ElementsAre(1, 0, 0, 0));
    EXPECT_THAT(present({.value = 1}), ElementsAre(0, 7, 7, 0));
    EXPECT_THAT(present({.fromFile = false}), ElementsAre(1, 7, 7, 2));
}

TEST(Missing, ATiffKeepsTheValue) {
    const TempFolder folder;
    io::writeImage(folder / "a.tif", imageOf({3, 1}, {1, 7, 7}).view(), {.nodata = 7});
    EXPECT_EQ(missingIn(slurp(folder / "a.tif")), (ChannelSpans{{{0, 1, 3}}}));
}

} // namespace
} // namespace txs::test
