// The files were written by tifffile, GDAL and ImageJ, which also gave the figures.
#include <numeric>

#include "tiff_files.hpp"

namespace txs::test {
namespace {

using Means = std::vector<Values>;

/// Of each channel of each frame.
Means meansOf(io::ImageFile& file) {
    Means means;
    for (std::size_t frame = 0; frame < file.info().frames; ++frame) {
        const Image image = frameOf(file, frame);
        const Values values = valuesOf(image);
        Values& sums = means.emplace_back(image.format().channels);
        for (std::size_t i = 0; i < values.size(); ++i) {
            sums[i % sums.size()] += values[i];
        }
        for (double& sum : sums) {
            sum /= image.format().width * image.format().height;
        }
    }
    return means;
}

Means meansOf(const std::string& bytes) {
    return meansOf(*opened(bytes));
}

/// In make.py's array, each digit of a sample is its place along one axis.
Image digitsAt(int t, int z) {
    return imageFrom({6, 5, 2, U16, true}, [&](int x, int y, int c) {
        return 10000 * c + 1000 * t + 100 * z + 10 * y + x;
    });
}

TEST(TiffDialect, EveryOrderOfNamedAxesGivesTheSameFrames) {
    for (const std::string name :
         {"CZTYX", "TZYXC", "YXCZT", "TCXYZ", "planar", "block", "imagej", "ome"}) {
        const std::string bytes = sampleFile("made_" + name + ".tif");
        const auto file = opened(bytes);
        ASSERT_EQ(file->info().frames, 6) << name;
        EXPECT_EQ(file->info().metadata.depth, 3) << name;
        EXPECT_EQ(file->info().metadata.timePoints, 2) << name;
        for (const int frame : {4, 0, 5, 1, 2, 3}) {
            EXPECT_TRUE(
                samePixels(frameOf(*file, frame).view(), digitsAt(frame / 3, frame % 3).view()))
                << name << " " << frame;
        }
        EXPECT_THAT(warningsOf(bytes), IsEmpty()) << name;
    }
    EXPECT_EQ(meansOf(sampleFile("yxc.tif")), (Means{{10, 200}}));
    EXPECT_EQ(opened(sampleFile("yxc.tif"))->info().format.size(), (Size{40, 20}));
}

TEST(TiffDialect, TifffileArraysFollowOneAnother) {
    const auto file = opened(sampleFile("made_arrays.tif"));
    EXPECT_EQ(meansOf(*file),
              (Means{{22.5}, {122.5}, {1022.5, 11022.5}, {1122.5, 11122.5}, {1222.5, 11222.5}}));
    ASSERT_EQ(file->info().series.size(), 2);
    EXPECT_EQ(file->info().series[1].firstFrame, 2);
    EXPECT_EQ(file->info().series[1].metadata.depth, 3);
}

TEST(TiffDialect, UnnamedAxesThatLookLikeChannelsGetANoticeThatAxesSettles) {
    const std::string bytes = sampleFile("made_unnamed.tif");
    EXPECT_EQ(opened(bytes)->info().frames, 5);
    EXPECT_THAT(warningsOf(bytes), ElementsAre(HasSubstr("--axes HWC")));
    EXPECT_TRUE(samePixels(decoded(bytes, {.axes = "HWC"}).view(), digitsAt(0, 0).view()));
}

TEST(TiffDialect, AShapeLeftFromAnotherArrayGetsANotice) {
    for (const char* stale : {R"({"shape": [4, 3, 5]})", R"({"shape": [7, 7]})", R"({"shape": )",
                              R"({"shape": [2, 3, 5], "axes": "YX"})"}) {
        const std::string bytes = tiffFile({{.description = stale}, {}});
        EXPECT_EQ(meansOf(bytes), (Means{{2}, {2}})) << stale;
        EXPECT_THAT(warningsOf(bytes), ElementsAre(HasSubstr("tifffile description"))) << stale;
    }
}

TEST(TiffDialect, ManyPlanesBehindOneDirectory) {
    for (const char* name : {"metamorph.stk", "one_directory.tif"}) {
        const std::string bytes = sampleFile(name);
        EXPECT_EQ(meansOf(bytes), (Means{{100}, {200}, {300}, {400}, {500}, {600}})) << name;
        EXPECT_THAT(warningsOf(bytes), IsEmpty()) << name;
        EXPECT_THAT(refusalOf(bytes.substr(0, bytes.size() - 1)), HasSubstr("truncated")) << name;
    }
    EXPECT_EQ(opened(sampleFile("metamorph.stk"))->info().metadata.depth, 6);
    EXPECT_TRUE(io::hasImageExtension("a.STK"));
}

TEST(TiffDialect, ImageJsSignedImagesKeepTheirSign) {
    const Values values = valuesOf(decoded(sampleFile("imagej_signed.tif")));
    EXPECT_EQ(std::accumulate(values.begin(), values.end(), 0.0) / 80, -5);
    EXPECT_EQ(*std::min_element(values.begin(), values.end()), -400);
    EXPECT_EQ(*std::max_element(values.begin(), values.end()), 390);
    EXPECT_THAT(warningsOf(sampleFile("imagej_signed.tif")), IsEmpty());

    const auto stack = [](const std::string& calibration) {
        return bareTiff({{256, 1}, {257, 1}, {258, 16}, {262, 1}, {273, 512}, {279, 2}},
                        bigEndian(0x00007FFF8000FFFF, 8),
                        "ImageJ=1.53t\nimages=4\nchannels=2\nframes=2\n" + calibration, true);
    };
    EXPECT_EQ(meansOf(stack("cf=0\nc0=-32768.0\nc1=1.0\n")), (Means{{-32768, -1}, {0, 32767}}));
    const std::string other = stack("cf=0\nc0=-1024.0\nc1=1.0\n");
    EXPECT_EQ(meansOf(other), (Means{{0, 32767}, {32768, 65535}}));
    EXPECT_EQ(opened(other)->info().metadata.calibration, (Calibration{0, {-1024, 1}}));
    EXPECT_THAT(warningsOf(stack("cf=7\nc0=1\n")), ElementsAre(HasSubstr("calibration")));
}

TEST(TiffDialect, ThePagesDecideWhetherRgbCountsAsThreeChannels) {
    EXPECT_EQ(meansOf(sampleFile("bioformats_rgb_1.tif")), (Means{{1, 2, 3}}));
    EXPECT_EQ(meansOf(sampleFile("bioformats_rgb_3.tif")),
              (Means{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}));
    EXPECT_THAT(warningsOf(sampleFile("bioformats_rgb_3.tif")), IsEmpty());
    std::vector pages(3, TiffPageSpec{.samples = 3, .photometric = PHOTOMETRIC_RGB});
    pages[0].description = "ImageJ=1.53t\nimages=3\nchannels=3\n";
    EXPECT_EQ(opened(tiffFile(pages))->info().format.channels, 9);
}

TEST(TiffDialect, ImageJsDescriptionMayGiveAnotherOrder) {
    EXPECT_EQ(meansOf(tiffFile(numberedPages(4, "SCIFIO=1\nchannels=2\nframes=2\norder=tzc\n"))),
              (Means{{0, 2}, {1, 3}}));
}

TEST(TiffDialect, ScanImageInterleavesItsSavedChannels) {
    EXPECT_EQ(meansOf(sampleFile("scanimage.tif")), Means(3, {100, 900}));
    for (const char* old : {"state.configPath=''\rstate.acq.numberOfChannelsSave=2\r",
                            "Frame Number = 1\nscanimage.SI.hChannels.channelSave = [1 3]\n",
                            "scanimage.SI4.channelsSave = [1;2]\n"}) {
        const std::string bytes = tiffFile(numberedPages(5, old));
        EXPECT_EQ(meansOf(bytes), (Means{{0, 1}, {2, 3}})) << old;
        EXPECT_THAT(warningsOf(bytes), ElementsAre(HasSubstr("last frame"))) << old;
    }
}

TEST(TiffDialect, ScanImageStacksRunZThenT) {
    std::vector<TiffPageSpec> pages = numberedPages(6);
    for (std::size_t i = 0; i < pages.size(); ++i) {
        pages[i].description = "frameNumbers = 1\nframeTimestamps_sec = " + std::to_string(7 + i);
    }
    const auto withSettings = [&](const std::string& more) {
        const std::string settings = "SI.hChannels.channelSave = 2\nSI.hChannels.channelName = "
                                     "{'one' 'two'}\nSI.hChannels.channelMergeColor = {'green' "
                                     "'red'}\nSI.hStackManager.numSlices = 3\n" +
                                     more;
        pages[0].moreTags = [&](TIFF* tiff) {
            TIFFSetField(tiff, TIFFTAG_SOFTWARE, settings.c_str());
        };
        return opened(tiffFile(pages));
    };
    const auto slow = withSettings("SI.hStackManager.framesPerSlice = 2");
    EXPECT_EQ(meansOf(*slow), (Means{{0}, {2}, {4}, {1}, {3}, {5}}));
    EXPECT_EQ(slow->info().metadata, (Metadata{.depth = 3,
                                               .timePoints = 2,
                                               .frameTimes = {0, 2, 4, 1, 3, 5},
                                               .channels = {{"two", 0xFF0000}}}));
    EXPECT_EQ(withSettings("SI.hFastZ.enable = true")->info().metadata.depth, 3);
    EXPECT_EQ(withSettings("SI.hStackManager.enable = false")->info().metadata.timePoints, 6);
}

TEST(TiffDialect, EmptyTilesAreZeros) {
    EXPECT_EQ(meansOf(sampleFile("sparse.tif")), (Means{{4165374.0 / (64 * 64)}}));
}

TEST(OmeSet, SeriesMayDifferInTheirChannels) {
    const auto file = opened(sampleFile("series.ome.tif"));
    ASSERT_EQ(file->info().frames, 6);
    EXPECT_EQ(frameOf(*file, 0).format(), (ImageFormat{8, 8, 1, U16}));
    EXPECT_EQ(frameOf(*file, 5).format(), (ImageFormat{16, 16, 3, U16, true}));
    EXPECT_THAT(warningsOf(sampleFile("series.ome.tif")), IsEmpty());
}

/// Some of the sample files in a folder of their own.
class OmeFolder : public testing::Test {
protected:
    void copy(const std::string& name, const std::string& as = "") const {
        folder.write(as.empty() ? name : as, sampleFile(name));
    }
    Means read(const std::string& name) {
        notices.clear();
        return meansOf(*io::openImage(folder / name, options));
    }
    static Means timePoints(int first, int last) {
        Means means;
        for (int t = first; t <= last; ++t) {
            means.push_back({100.0 + t, 200.0 + t});
        }
        return means;
    }

    TempFolder folder;
    std::vector<std::string> notices;
    io::ReadOptions options{.warn = [this](const std::string& line) { notices.push_back(line); }};
};

TEST_F(OmeFolder, EitherFileOfASetGivesAllOfIt) {
    for (const std::string set : {"mm", "bf"}) {
        copy(set + "_1.ome.tif");
        EXPECT_EQ(read(set + "_1.ome.tif"), timePoints(3, 5));
        EXPECT_THAT(notices, ElementsAre(HasSubstr(set + ".ome.tif")));
        copy(set + ".ome.tif");
        for (const std::string& name : {set + ".ome.tif", set + "_1.ome.tif"}) {
            EXPECT_EQ(read(name), timePoints(0, 5)) << name;
            EXPECT_THAT(notices, IsEmpty());
        }
    }
}

TEST_F(OmeFolder, ABatchReadsASetOnce) {
    copy("bf.ome.tif");
    copy("bf_1.ome.tif");
    options.isInput = [](const std::string&) { return true; };
    EXPECT_THAT(read("bf_1.ome.tif"), IsEmpty());
    EXPECT_EQ(read("bf.ome.tif"), timePoints(0, 5));
    EXPECT_THAT(notices, ElementsAre(HasSubstr("1 other input")));
}

TEST_F(OmeFolder, ARenamedFileIsKnownByItsUuidOrNotAtAll) {
    copy("bf_1.ome.tif", "a.tif");
    EXPECT_EQ(read("a.tif"), timePoints(3, 5));
    copy("mm_1.ome.tif", "b.tif");
    EXPECT_EQ(read("b.tif").size(), 7);
    EXPECT_THAT(notices, ElementsAre(HasSubstr("channels may be read as frames")));
}

TEST_F(OmeFolder, OnlyItsOwnFolderAndItsOwnSetAreRead) {
    const auto first = [](const std::string& other) {
        return tiffFile(numberedPages(
            1, "<OME UUID='a'><Image><Pixels SizeT='2'><TiffData IFD='0'/><TiffData FirstT='1'>"
               "<UUID FileName='" +
                   other + "'>b</UUID></TiffData></Pixels></Image></OME>"));
    };
    folder.write("b.tif", tiffFile(numberedPages(1, "<OME UUID='b'/>")));
    folder.write("stranger.tif", tiffFile(numberedPages(1, "<OME UUID='c'/>")));
    folder.write("a.tif", first("b.tif"));
    EXPECT_EQ(read("a.tif").size(), 2);
    EXPECT_EQ(io::openImageBytes(first("b.tif"), folder / "a.tif")->info().frames, 1);
    for (const auto& [name, other] : {std::pair{"in/a.tif", "../b.tif"s},
                                      {"in/a.tif", folder / "b.tif"},
                                      {"a.tif", "stranger.tif"}}) {
        folder.write(name, first(other));
        EXPECT_EQ(read(name).size(), 1) << other;
        EXPECT_THAT(notices, ElementsAre(HasSubstr("other files")));
    }
}

TEST_F(OmeFolder, ADescriptionMayBeKeptInAnotherFile) {
    copy("pos1.ome.tif");
    const Means pages = read("pos1.ome.tif");
    ASSERT_EQ(pages.size(), 6);
    EXPECT_THAT(notices, ElementsAre(HasSubstr("pos0.ome.tif")));

    const auto position = [](const std::string& name) {
        return "<Image><Pixels SizeC='2' SizeT='3' DimensionOrder='XYTZC'><TiffData><UUID "
               "FileName='" +
               name + ".ome.tif'>" + name + "</UUID></TiffData></Pixels></Image>";
    };
    const std::string xml =
        "<OME UUID='urn:uuid:0'>" + position("pos0") + position("pos1") + "</OME>";
    for (const std::string& holder : {xml, tiffFile(numberedPages(6, xml))}) {
        folder.write("pos0.ome.tif", holder);
        const Means frames = read("pos1.ome.tif");
        ASSERT_EQ(frames.size(), 3);
        EXPECT_EQ(frames[1], (Values{pages[1][0], pages[4][0]}));
        EXPECT_THAT(notices, IsEmpty());
    }
    EXPECT_EQ(read("pos0.ome.tif"), (Means{{0, 3}, {1, 4}, {2, 5}}));
}

TEST(OmeSet, ASecondDescriptionStandsInForAnAbsentOne) {
    const std::string imageJ = "ImageJ=1.51\nchannels=2\n";
    std::string bytes =
        bareTiff({{256, 1}, {257, 1}, {258, 8}, {262, 1}, {271, 512 + 2}, {273, 512}, {279, 1}},
                 "\7\11" + imageJ, "<OME><BinaryOnly MetadataFile='gone.ome.tif'/></OME>");
    // Tag 271 follows the description, and becomes a second one.
    bytes.replace(10 + 5 * 12, 8,
                  littleEndian(270, 2) + littleEndian(TIFF_ASCII, 2) +
                      littleEndian(imageJ.size(), 4));
    EXPECT_EQ(meansOf(bytes), (Means{{7, 9}}));
    EXPECT_THAT(warningsOf(bytes), IsEmpty());
}

} // namespace
} // namespace txs::test
