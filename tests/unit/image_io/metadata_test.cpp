#include <cmath>
#include <random>

#include "tiff_files.hpp"

namespace txs::test {
namespace {

const std::string microns = "\u00B5m";

Metadata metadataOf(const std::string& bytes) {
    return opened(bytes)->info().metadata;
}

std::string withResolution(double x, double y, int unit, const std::string& description = "",
                           int orientation = 1) {
    return tiffFile({{.description = description, .moreTags = [&](TIFF* tiff) {
                          TIFFSetField(tiff, TIFFTAG_XRESOLUTION, x);
                          TIFFSetField(tiff, TIFFTAG_YRESOLUTION, y);
                          TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, unit);
                          TIFFSetField(tiff, TIFFTAG_ORIENTATION, orientation);
                      }}});
}

TEST(Metadata, ImageJAndOmeSayTheSameInTheirOwnUnits) {
    Metadata expected{.depth = 3,
                      .timePoints = 2,
                      .pixelSize = PixelSize{0.25, 0.5, microns, 1.5},
                      .interval = 120,
                      .channels = {{"DAPI", 0x0000FF}, {"GFP", 0x00FF00}}};
    EXPECT_EQ(metadataOf(sampleFile("made_imagej.tif")), expected);
    EXPECT_EQ(expected.secondsAt(4), 120);
    expected.frameTimes = {0, 1, 2, 120, 121, 123};
    EXPECT_EQ(metadataOf(sampleFile("made_ome.tif")), expected);
    EXPECT_EQ(expected.secondsAt(4), 121);
}

TEST(Metadata, PlainTagsGiveAPixelSizeIfItIsFineOrAskedFor) {
    const auto asked = [](const std::string& file) {
        return opened(file, {.pixelSize = parsePixelSize("file")})->info().metadata.pixelSize;
    };
    EXPECT_EQ(asked(withResolution(200, 100, RESUNIT_INCH)), (PixelSize{0.005, 0.01, "inch"}));
    EXPECT_EQ(metadataOf(withResolution(4000, 4000, RESUNIT_INCH)).pixelSize,
              (PixelSize{0.00025, 0.00025, "inch"}));
    for (const double coarse : {72, 96, 300, 2540}) {
        EXPECT_FALSE(metadataOf(withResolution(coarse, coarse, RESUNIT_INCH)).pixelSize);
    }
    for (const double junk : {0.0, 0.001, 4294967295.0}) {
        EXPECT_FALSE(asked(withResolution(junk, junk, RESUNIT_CENTIMETER))) << junk;
        EXPECT_FALSE(metadataOf(withResolution(junk, junk, RESUNIT_CENTIMETER)).pixelSize) << junk;
    }
    EXPECT_EQ(metadataOf(withResolution(40000, 20000, RESUNIT_CENTIMETER, "", 6)).pixelSize,
              (PixelSize{0.5, 0.25, microns}));
    EXPECT_EQ(metadataOf(withResolution(5, 5, RESUNIT_NONE)), Metadata{});
    EXPECT_EQ(metadataOf(withResolution(5, 5, RESUNIT_NONE, "ImageJ=1\nunit=pixels")), Metadata{});
    EXPECT_EQ(metadataOf(withResolution(4, 4, RESUNIT_NONE, "ImageJ=1\nunit=Microns")).pixelSize,
              (PixelSize{0.25, 0.25, microns}));
}

TEST(Metadata, MetaMorphGivesItsCalibrationAndTimes) {
    const auto longs = [](std::initializer_list<int> values) {
        std::string bytes;
        for (const int value : values) {
            bytes += littleEndian(value, 4);
        }
        return bytes;
    };
    // Two planes, each with no Z step, made half a second before midnight and a second after.
    const std::string data = "abcd" + longs({0, 1, 9, 86399500, 0, 0, 0, 1, 10, 1000, 0, 0}) +
                             longs({3, 1, 4, 596, 5, 604, 6, 612}) + longs({1, 4, 1, 2, 3}) +
                             "um\0"s;
    std::string bytes = bareTiff(
        {{256, 2}, {257, 1}, {258, 8}, {262, 1}, {273, 512}, {279, 2}, {33628, 564}, {33629, 516}},
        data);
    bytes.replace(10 + 6 * 12 + 4, 4, littleEndian(4, 4));
    bytes.replace(10 + 7 * 12 + 2, 6, littleEndian(TIFF_RATIONAL, 2) + littleEndian(2, 4));
    EXPECT_EQ(metadataOf(bytes), (Metadata{.depth = 1,
                                           .timePoints = 2,
                                           .pixelSize = PixelSize{0.25, 0.5, microns},
                                           .frameTimes = {0, 1.5}}));
    const std::string xml =
        "<MetaData><PlaneInfo><prop id='spatial-calibration-state' value='on'/>"
        "<prop id='spatial-calibration-x' value='0.25'/>"
        "<prop id='spatial-calibration-y' value='0.5'/>"
        "<prop id='spatial-calibration-units' value='um'/></PlaneInfo></MetaData>";
    EXPECT_EQ(metadataOf(tiffFile({{.description = xml}})).pixelSize,
              (PixelSize{0.25, 0.5, microns}));
}

TEST(Metadata, NonsenseGetsANoticeAndThePixelsStillOpen) {
    const auto ome = [](const std::string& attributes, const std::string& content = "") {
        return "<OME><Image><Pixels " + attributes + ">" + content + "</Pixels></Image></OME>";
    };
    for (const std::string& description :
         {ome("PhysicalSizeX='-1'"), ome("PhysicalSizeX='NaN'"), ome("PhysicalSizeX='wide'"),
          ome("TimeIncrement='1' TimeIncrementUnit='ages'"), ome("", "<Plane DeltaT='soon'/>"),
          ome("DimensionOrder='XYCCC'"), ome("<"), "ImageJ=1\nfinterval=-3"s,
          "ImageJ=1\nunit=um\nyunit=cubit"s, "ImageJ=1\nslices=-2"s, "ImageJ=1\ntimes=0,x"s,
          R"({"shape": [3, 5], "PhysicalSizeX": "inf"})"s}) {
        const std::string bytes = tiffFile({{.description = description}});
        EXPECT_EQ(valuesOf(decoded(bytes)).at(4), 4) << description;
        EXPECT_EQ(metadataOf(bytes), Metadata{}) << description;
        EXPECT_EQ(warningsOf(bytes).size(), 1) << description;
    }
}

Metadata randomMetadata(std::mt19937& random, const ImageFormat& format, std::size_t depth,
                        std::size_t timePoints) {
    const auto sometimes = [&] { return random() % 3 != 0; };
    const auto size = [&] { return static_cast<double>(1 + random() % 99999) / 10000; };
    const std::array<std::string, 5> words{microns, "inch", "cm", "a\\b=c", "\u6838 \U0001F52C"};
    Metadata metadata;
    if (depth * timePoints > 1) {
        metadata = {.depth = depth, .timePoints = timePoints, .interval = size()};
        for (std::size_t frame = 0; frame < depth * timePoints && depth != 2; ++frame) {
            metadata.frameTimes.push_back(frame == 0 ? 0 : metadata.frameTimes.back() + size());
        }
    }
    if (sometimes()) {
        metadata.pixelSize = {size(), size(), words.at(random() % words.size()),
                              sometimes() ? std::optional(size()) : std::nullopt};
    }
    const bool named = sometimes();
    const bool colored = !named || sometimes();
    for (int c = 0; c < format.channels && (format.dataChannels || format.channels == 1); ++c) {
        metadata.channels.push_back(
            {named ? words.at(random() % words.size()) : "",
             colored ? std::optional<std::uint32_t>(random() % 0x1000000) : std::nullopt});
    }
    return metadata;
}

TEST(Metadata, SurvivesBeingWrittenAndReadWithThePixels) {
    std::mt19937 random(11);
    const TempFolder folder;
    for (std::uint32_t round = 0; round < 150; ++round) {
        const auto upTo = [&](int most) { return 1 + static_cast<int>(random() % most); };
        ImageFormat format{upTo(7), upTo(5), upTo(6), static_cast<SampleType>(random() % 3)};
        format.dataChannels = format.channels > 4 || (format.channels > 1 && upTo(2) == 1);
        const std::size_t depth = upTo(3);
        const std::size_t frames = depth * upTo(3);
        Metadata metadata = randomMetadata(random, format, depth, frames / depth);
        const auto writer = io::createImage(folder / "a.tif", format, frames, metadata);
        for (std::uint32_t frame = 0; frame < frames; ++frame) {
            writer->append(randomImage(format, round + frame).view());
        }
        writer->finish();

        SCOPED_TRACE(describe(format) + " in round " + std::to_string(round));
        const std::string bytes = slurp(folder / "a.tif");
        const auto file = opened(bytes);
        ASSERT_EQ(file->info().frames, frames);
        for (std::uint32_t frame = 0; frame < frames; ++frame) {
            ASSERT_TRUE(samePixels(frameOf(*file, frame).view(),
                                   randomImage(format, round + frame).view()));
        }
        const Metadata& read = file->info().metadata;
        if (metadata.pixelSize && read.pixelSize) {
            // The file holds their reciprocals.
            EXPECT_DOUBLE_EQ(std::exchange(metadata.pixelSize->x, read.pixelSize->x),
                             read.pixelSize->x);
            EXPECT_DOUBLE_EQ(std::exchange(metadata.pixelSize->y, read.pixelSize->y),
                             read.pixelSize->y);
        }
        ASSERT_EQ(read, metadata);
        ASSERT_THAT(warningsOf(bytes), IsEmpty());
    }
}

TEST(Metadata, WhatNoLongerFitsIsNotWritten) {
    const TempFolder folder;
    const Metadata whole = metadataOf(sampleFile("made_ome.tif"));
    io::writeImage(folder / "a.tif", Image::zeros({2, 2}).view(), whole);
    EXPECT_EQ(metadataOf(slurp(folder / "a.tif")), Metadata{.pixelSize = whole.pixelSize});
}

} // namespace
} // namespace txs::test
