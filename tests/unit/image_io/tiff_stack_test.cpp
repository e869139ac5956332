#include <atomic>
#include <fstream>
#include <map>
#include <thread>

#include "io/image/tiff.hpp"
#include "tiff_files.hpp"

namespace txs::test {
namespace {

using Frames = std::vector<Values>;

Frames framesIn(const std::string& bytes) {
    const auto file = opened(bytes);
    Frames frames;
    for (std::size_t frame = 0; frame < file->info().frames; ++frame) {
        frames.push_back(valuesOf(frameOf(*file, frame)));
    }
    return frames;
}

std::string omeTiff(int pages, const std::string& attributes,
                    const std::string& content = "<TiffData/>") {
    return tiffFile(numberedPages(pages, "<?xml version='1.0'?><OME UUID='here'><Image><Pixels " +
                                             attributes + ">" + content +
                                             "</Pixels></Image></OME>"));
}

TEST(TiffStack, PagesAreFrames) {
    EXPECT_EQ(framesIn(tiffFile(numberedPages(3), "8")), (Frames{{0}, {1}, {2}}));
    const auto mixed =
        opened(tiffFile({{.width = 8, .height = 8}, {.width = 4, .height = 4, .bits = 16}}));
    EXPECT_FALSE(mixed->info().uniform);
    EXPECT_EQ(describe(frameOf(*mixed, 1).format()), "4x4 grey u16");
}

TEST(TiffStack, ThumbnailsAndPyramidLevelsAreNotFrames) {
    std::vector<TiffPageSpec> pages = numberedPages(4);
    pages[0].moreTags = pages[2].moreTags = [](TIFF* tiff) {
        TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    };
    EXPECT_EQ(framesIn(tiffFile(pages)), (Frames{{1}, {3}}));
    EXPECT_THAT(warningsOf(tiffFile({pages[0]})), ElementsAre(HasSubstr("thumbnail")));
    const auto level = [](int width, int height) {
        return TiffPageSpec{.width = width, .height = height, .tiled = true};
    };
    EXPECT_EQ(opened(tiffFile({level(41, 31), level(21, 16), level(10, 8)}))->info().frames, 1);
    EXPECT_EQ(opened(tiffFile({level(41, 31), level(41, 31)}))->info().frames, 2);
}

TEST(TiffStack, ReadsAnImageJStackWithOneDirectory) {
    const auto stack = [](const std::string& description, bool big) {
        std::string data;
        for (int i = 0; i < 6; ++i) {
            data += (big ? bigEndian : littleEndian)(1000 + i, 2);
        }
        return bareTiff({{256, 1}, {257, 1}, {258, 16}, {262, 1}, {273, 512}, {279, 2}}, data,
                        "ImageJ=1.53t\n" + description, big);
    };
    EXPECT_EQ(framesIn(stack("images=6\nslices=6\n", true)),
              (Frames{{1000}, {1001}, {1002}, {1003}, {1004}, {1005}}));
    EXPECT_EQ(framesIn(stack("images=6\nchannels=3\nframes=2\n", false)),
              (Frames{{1000, 1001, 1002}, {1003, 1004, 1005}}));
    EXPECT_THAT(refusalOf(stack("images=7\n", true)), HasSubstr("truncated"));
    EXPECT_THAT(refusalOf(stack("images=18446744073709551615\n", true)), HasSubstr("truncated"));
}

TEST(TiffStack, HyperstackChannelsAreDataAndNotTime) {
    // libtiff puts a directory after each plane, as happens when another program saves the file.
    const std::string two =
        tiffFile(numberedPages(6, "ImageJ=1.53t\nimages=6\nchannels=2\nslices=3\n"));
    EXPECT_EQ(framesIn(two), (Frames{{0, 1}, {2, 3}, {4, 5}}));
    EXPECT_FALSE(opened(two)->info().format.hasAlpha());
    EXPECT_THAT(warningsOf(two), IsEmpty());
    EXPECT_EQ(framesIn(tiffFile(numberedPages(6, "ImageJ=1.53t\nimages=6\nchannels=6\n"))),
              (Frames{{0, 1, 2, 3, 4, 5}}));
}

TEST(TiffStack, WarnsOfADescriptionLeftFromALargerStack) {
    const std::string slice = tiffFile(numberedPages(1, "ImageJ=1.53t\nimages=30\nchannels=2\n"));
    EXPECT_EQ(framesIn(slice), (Frames{{0}}));
    EXPECT_THAT(warningsOf(slice), ElementsAre(HasSubstr("30 planes")));
}

TEST(TiffStack, OmeFramesRunZThenTInEveryDimensionOrder) {
    for (const std::string order : {"CZT", "CTZ", "ZCT", "ZTC", "TCZ", "TZC"}) {
        std::map<char, int> size{{'C', 2}, {'Z', 3}, {'T', 4}};
        std::map<char, int> step{
            {order[0], 1}, {order[1], size[order[0]]}, {order[2], 24 / size[order[2]]}};
        Frames expected;
        for (int frame = 0; frame < 12; ++frame) {
            const int first = frame % 3 * step['Z'] + frame / 3 * step['T'];
            expected.push_back({1.0 * first, 1.0 * first + step['C']});
        }
        EXPECT_EQ(
            framesIn(omeTiff(24, "SizeC='2' SizeZ='3' SizeT='4' DimensionOrder='XY" + order + "'")),
            expected)
            << order;
    }
}

TEST(TiffStack, OmeSaysWhereEachPlaneIs) {
    const std::string sizes = "SizeC='2' SizeZ='1' SizeT='2' DimensionOrder='XYCZT'";
    EXPECT_EQ(framesIn(omeTiff(4, sizes,
                               "<TiffData IFD='3'/><TiffData IFD='2' FirstC='1'/><TiffData IFD='0' "
                               "FirstT='1' PlaneCount='2'/>")),
              (Frames{{3, 2}, {0, 1}}));
    const std::string split =
        omeTiff(2, sizes,
                "<TiffData IFD='0'><UUID>elsewhere</UUID></TiffData><TiffData IFD='1' "
                "FirstT='1'><UUID>elsewhere</UUID></TiffData>"
                "<TiffData IFD='0' FirstC='1'><UUID>here</UUID></TiffData><TiffData IFD='1' "
                "FirstC='1' FirstT='1'><UUID>here</UUID></TiffData>");
    EXPECT_EQ(framesIn(split), (Frames{{0}, {1}}));
    EXPECT_THAT(warningsOf(split), ElementsAre(HasSubstr("other files")));
    EXPECT_EQ(framesIn(omeTiff(3, sizes)), (Frames{{0, 1}}));
    EXPECT_THAT(warningsOf(omeTiff(3, sizes)), ElementsAre(HasSubstr("missing")));
    EXPECT_THAT(warningsOf(omeTiff(4, sizes)), IsEmpty());
}

TEST(TiffStack, NamesThatAreNotUnicodeGetANotice) {
    const std::string sizes =
        "SizeC='1' SizeZ='1' SizeT='1' PhysicalSizeX='2' PhysicalSizeXUnit='\xB5m'";
    EXPECT_THAT(warningsOf(omeTiff(1, sizes)), IsEmpty());
    const std::string named = omeTiff(1, sizes,
                                      "<Channel Name='n\xFA"
                                      "cleo'/>");
    EXPECT_THAT(warningsOf(named), ElementsAre(HasSubstr("Windows-1252, which gives 'núcleo'")));
    const Metadata metadata = io::openImageBytes(named, "a.tif")->info().metadata;
    EXPECT_EQ(metadata.channels.at(0).name, "núcleo");
    EXPECT_EQ(metadata.pixelSize->unit, tidyUnit("µm"));
}

TEST(TiffStack, OmeColourPlanesSeriesAndPrefixes) {
    const std::string series = "<o:Image><o:Pixels SizeC='3' SizeT='2'><o:Channel "
                               "SamplesPerPixel='3'/></o:Pixels></o:Image>";
    std::vector<TiffPageSpec> pages =
        numberedPages(4, "<o:OME xmlns:o='x'>" + series + series + "</o:OME>");
    for (TiffPageSpec& page : pages) {
        page.samples = 3;
        page.photometric = PHOTOMETRIC_RGB;
    }
    EXPECT_EQ(framesIn(tiffFile(pages)), (Frames{{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 3, 3}}));
}

TEST(TiffStack, SurvivesHostileStructure) {
    EXPECT_EQ(framesIn(omeTiff(2, "SizeC='1' SizeZ='4000000000' SizeT='4000000000'",
                               "<TiffData PlaneCount='99999999999'/>")),
              (Frames{{0}, {1}}));
    EXPECT_THAT(warningsOf(omeTiff(1, "DimensionOrder='XYCCC'")),
                ElementsAre(HasSubstr("dimension order")));
    EXPECT_THAT(warningsOf(omeTiff(1, "<")), ElementsAre(HasSubstr("XML")));
    std::vector<TiffPageSpec> unequal = numberedPages(2, "ImageJ=1\nimages=2\nchannels=2\n");
    unequal[1].width = 9;
    EXPECT_THAT(refusalOf(tiffFile(unequal)), HasSubstr("channels of a frame differ"));
    std::string loop = bareTiff({{256, 1}, {257, 1}});
    EXPECT_THAT(refusalOf(loop.replace(34, 4, littleEndian(8, 4))), HasSubstr("loop"));
}

TEST(TiffStack, ThreadsReadPagesAtOnce) {
    const auto file = opened(tiffFile(numberedPages(200)));
    std::atomic<int> right{0};
    const auto readAll = [&] {
        for (int frame = 199; frame >= 0; --frame) {
            right += valuesOf(frameOf(*file, frame)).at(0) == frame;
        }
    };
    std::thread other(readAll);
    readAll();
    other.join();
    EXPECT_EQ(right, 400);
}

std::vector<std::string> pagesByLibtiff(const std::string& path) {
    std::vector<std::string> pages;
    TIFF* tiff = TIFFOpen(path.c_str(), "rc");
    do {
        std::string& page = pages.emplace_back(TIFFStripSize(tiff), '\0');
        EXPECT_EQ(TIFFReadEncodedStrip(tiff, 0, page.data(), -1), page.size());
    } while (TIFFReadDirectory(tiff) != 0);
    TIFFClose(tiff);
    return pages;
}

TEST(TiffWriter, WritesStacksAndHyperstacksThatLibtiffReads) {
    const TempFolder folder;
    for (const bool data : {false, true}) {
        const ImageFormat format{3, 1, 3, U8, data};
        const auto writer = io::createImage(folder / "a.tif", format, 2);
        writer->append(imageOf(format, {1, 2, 3, 1, 2, 3, 1, 2, 3}).view());
        writer->append(imageOf(format, {4, 5, 6, 4, 5, 6, 4, 5, 6}).view());
        writer->finish();
        using Pages = std::vector<std::string>;
        EXPECT_EQ(pagesByLibtiff(folder / "a.tif"),
                  data ? (Pages{"\1\1\1", "\2\2\2", "\3\3\3", "\4\4\4", "\5\5\5", "\6\6\6"})
                       : (Pages{"\1\2\3\1\2\3\1\2\3", "\4\5\6\4\5\6\4\5\6"}));
    }
}

TEST(TiffWriter, ChangesToBigTiffPastFourGigabytes) {
    constexpr std::size_t frames = 4100;
    const Image blank = Image::zeros({1024, 1024});
    const Image last = randomImage(blank.format(), 1);
    const TempFolder folder;
    std::ofstream file(folder / "big.tif", std::ios::binary);
    // Blank frames become holes, so the file takes little time or space.
    io::ByteSink sink([&](std::string_view bytes) {
        const auto size = static_cast<std::streamsize>(bytes.size());
        bytes.data() == blank.samples<char>().data() ? file.seekp(size, std::ios::cur)
                                                     : file.write(bytes.data(), size);
    });
    for (std::size_t frame = 0; frame < frames; ++frame) {
        io::encodeTiffFrame((frame + 1 < frames ? blank : last).view(), {frame, frames}, sink);
    }
    sink.flush();
    file.close();
    const auto stack = io::openImage(folder / "big.tif");
    ASSERT_EQ(stack->info().frames, frames);
    EXPECT_TRUE(bytesOf(frameOf(*stack, frames - 1)) == bytesOf(last));
    TIFF* tiff = TIFFOpen((folder / "big.tif").c_str(), "rm");
    EXPECT_NE(TIFFIsBigTIFF(tiff), 0);
    EXPECT_EQ(TIFFNumberOfDirectories(tiff), frames);
    TIFFClose(tiff);
}

} // namespace
} // namespace txs::test
