#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Axes : public Shell {
protected:
    const Metadata described{.depth = 2,
                             .timePoints = 3,
                             .pixelSize = PixelSize{0.5, 0.25, "µm", 2},
                             .interval = 1.5,
                             .channels = {{"DAPI", 0x0000FF}, {"GFP", 0x00FF00}}};

    void SetUp() override {
        const ImageFormat format{8, 8, 2, SampleType::U8, true};
        const auto writer = io::createImage(folder / "h.tif", format, 6, described);
        for (int frame = 0; frame < 6; ++frame) {
            writer->append(filled(format, 10 + frame).view());
        }
        writer->finish();
        folder.write("z.json", "[[2,2],[5,2],[5,5],[2,5]]");
    }

    Metadata metadataOf(const std::string& name) const {
        return io::openImage(folder / name)->info().metadata;
    }

    /// A project of squares, with these members.
    void saveTied(const std::string& name, const Row& members) const {
        std::string regions;
        for (const std::string& own : members) {
            regions += (regions.empty() ? "{" : ",{") + own +
                       R"(, "rule": "center", "parts": [{"rings": [[[0,0],[2,0],[2,2],[0,2]]]}]})";
        }
        folder.write(name, R"({"format": "texelscope-project", "version": 1, "regions": [)" +
                               regions + "]}");
    }

    /// Frame f has label f + 1 on its first f + 1 pixels.
    void saveLabels(const std::string& name, int frames) const {
        const auto writer =
            io::createImage(folder.write(name, ""), {8, 8}, static_cast<std::size_t>(frames));
        for (int frame = 0; frame < frames; ++frame) {
            Image labels = Image::zeros({8, 8});
            std::fill_n(labels.samples<std::uint8_t>().begin(), frame + 1, frame + 1);
            writer->append(labels.view());
        }
        writer->finish();
    }
};

TEST_F(Axes, TheyTravelIntoEveryTiff) {
    ok("texelscope filter h.tif -f median -o filtered.tif\n"
       "texelscope fill h.tif --regions z.json --value 1 -o filled.tif\n"
       "texelscope regions z.json -o p.json; texelscope run p.json h.tif --images ran\n"
       "texelscope mask --regions z.json --like h.tif -o mask.tif");
    for (const std::string name : {"filtered.tif", "filled.tif", "ran/h.tif"}) {
        EXPECT_EQ(metadataOf(name), described) << name;
    }
    EXPECT_EQ(metadataOf("mask.tif"), Metadata{.pixelSize = described.pixelSize});
    EXPECT_THAT(run("texelscope filter h.tif -f median -o lost.npy").err, HasSubstr("write .tif"));
}

TEST_F(Axes, APixelSizeSetsOrCorrectsTheScale) {
    save("plain.png", filled({4, 4}, 1));
    const auto sizeAfter = [&](const std::string& input, const std::string& size) {
        ok("texelscope filter " + input + " -f invert -o o.tif --pixel-size '" + size + "'");
        return metadataOf("o.tif").pixelSize;
    };
    EXPECT_EQ(sizeAfter("plain.png", "0.65"), (PixelSize{0.65, 0.65, "µm"}));
    EXPECT_EQ(sizeAfter("plain.png", "0.5 x 0.25 Microns"), (PixelSize{0.5, 0.25, "µm"}));
    EXPECT_EQ(sizeAfter("plain.png", "0.5,0.25,3mm"), (PixelSize{0.5, 0.25, "mm", 3}));
    EXPECT_EQ(sizeAfter("plain.png", "500nmx1e0µm"), (PixelSize{0.5, 1, "µm"}));
    EXPECT_EQ(sizeAfter("h.tif", "100nm"), (PixelSize{100, 100, "nm", 2000}));
    EXPECT_EQ(sizeAfter("h.tif", "none"), std::nullopt);
    for (const std::string size :
         {"0", "-1", "nan", "um", "1,5um", "2 furlongs", "1x2x3x4", "1px", "1umx2", "1 2"}) {
        EXPECT_THAT(fails(2, "texelscope measure h.tif --pixel-size='" + size + "'"),
                    HasSubstr(size));
    }
}

TEST_F(Axes, TheFilesOfOneOmeSetAreReadOnce) {
    ok("mkdir set; cp '" + sourcePath("tests/unit/image_io/files") + "'/mm*.ome.tif set");
    const Row alone = column(run("texelscope sum set/mm.ome.tif").out, "mean");
    ASSERT_EQ(alone.size(), 12U);
    EXPECT_EQ(column(run("texelscope sum set").out, "mean"), alone);
    EXPECT_EQ(
        column(run("texelscope sum set --shard 0/2; texelscope sum set --shard 1/2 | sed 1d").out,
               "mean"),
        alone);
}

TEST_F(Axes, PositionsMeasureEachRoiOnItsOwnPlane) {
    saveTied("p.json", {R"("name": "czt", "position": {"c": 2, "z": 1, "t": 3})",
                        R"("name": "plane", "position": {"plane": 3})",
                        R"("name": "time", "position": {"t": 1})"});
    ok("texelscope regions p.json -o rois.zip 2>/dev/null");
    for (const std::string file : {"rois.zip", "p.json"}) {
        const Outcome everywhere = run("texelscope measure h.tif --regions " + file);
        EXPECT_EQ(column(everywhere.out, "mean").size(), 6U * 3 * 2);
        EXPECT_THAT(linesOf(everywhere.err), ElementsAre(HasSubstr("--positions")));
        EXPECT_THAT(linesOf(ok("texelscope measure h.tif --positions --regions " + file +
                               " | cut -d, -f2-4,7 | sed 1d")),
                    ElementsAre("0,time,0,10", "0,time,1,10", "1,plane,0,11", "1,time,0,11",
                                "1,time,1,11", "4,czt,1,14"));
    }
}

TEST_F(Axes, FramesWithNoAxesGoByWhicheverARoiNames) {
    saveStack("s.npy", {8, 8}, 5);
    saveTied("p.json",
             {R"("name": "a", "position": {"c": 1, "z": 1, "t": 4})",
              R"("name": "b", "position": {"z": 2})", R"("name": "c", "position": {"plane": 5})",
              R"("name": "far", "position": {"plane": 6})"});
    const Outcome outcome = run("texelscope measure s.npy --regions p.json --positions");
    EXPECT_THAT(column(outcome.out, "region"), ElementsAre("b", "a", "c"));
    EXPECT_THAT(column(outcome.out, "frame"), ElementsAre("1", "3", "4"));
    EXPECT_THAT(linesOf(outcome.err), ElementsAre(AllOf(HasSubstr("far"), HasSubstr("left out"))));
}

TEST_F(Axes, AFillKeepsToEachRoisPlane) {
    saveTied("p.json", {R"("position": {"c": 2, "z": 2, "t": 1})"});
    EXPECT_THAT(column(ok("texelscope fill h.tif --regions p.json --positions --value 0 -o f.tif\n"
                          "texelscope measure f.tif"),
                       "min"),
                ElementsAre("10", "10", "11", "0", "12", "12", "13", "13", "14", "14", "15", "15"));
}

TEST_F(Axes, ALabelStackGivesEachFrameItsOwnRegions) {
    saveLabels("labels/h.tif", 6);
    const Row counts{"1", "2", "3", "4", "5", "6"};
    for (const std::string source : {"--regions labels/h.tif", "--regions labels"}) {
        const std::string table = ok("texelscope measure h.tif " + source + " | sed -n '1p;2~2p'");
        EXPECT_EQ(column(table, "region"), counts);
        EXPECT_EQ(column(table, "count"), counts);
    }
    EXPECT_EQ(
        column(ok("texelscope measure h.tif --mask labels/h.tif | sed -n '1p;2~2p'"), "count"),
        counts);
    EXPECT_EQ(column(ok("texelscope regions labels/h.tif"), "count"), counts);
    saveLabels("short.npy", 5);
    EXPECT_THAT(fails(1, "texelscope measure h.tif --regions short.npy"),
                AllOf(HasSubstr("5 frames"), HasSubstr("has 6")));
}

TEST_F(Axes, AProjectionOfASliceKeepsItsTimes) {
    const std::string start =
        "texelscope measure h.tif --wide --columns t,time,mean --projection mean ";
    EXPECT_EQ(ok(start + "--along z --frames 3:"),
              "file,frame,t,time,c0_mean,c1_mean\nh.tif,1,1,1.5,13,13\nh.tif,2,2,3,14.5,14.5\n");
    EXPECT_THAT(
        column(ok("texelscope measure h.tif --wide --projection mean --along t --frames 1:5"),
               "c0_mean"),
        ElementsAre("13", "12"));
    ok("texelscope projection h.tif --of max --along z --frames 2: -o p.tif");
    EXPECT_EQ(metadataOf("p.tif").timePoints, 2U);
    EXPECT_EQ(metadataOf("p.tif").interval, 1.5);
}

TEST_F(Axes, TheLettersOfAnArrayNameThem) {
    saveStack("a.npy", {5, 2, 3}, 4);
    const std::string table = ok("texelscope sum a.npy --axes TZHW --columns z,t --frames 2:5");
    EXPECT_THAT(column(table, "z"), ElementsAre("0", "1", "0"));
    EXPECT_THAT(column(table, "t"), ElementsAre("1", "1", "2"));
}

TEST_F(Axes, AWideTableHasColumnsForRegionsThatComeLater) {
    saveLabels("labels.tif", 6);
    EXPECT_EQ(ok("texelscope measure h.tif --regions labels.tif --frames :2 --wide --columns "
                 "unit,area,sum"),
              "file,frame,unit,1_area,1_c0_sum,1_c1_sum,2_area,2_c0_sum,2_c1_sum\n"
              "h.tif,0,µm,0.125,10,10,,,\nh.tif,1,µm,,,,0.25,22,22\n");
    saveTied("p.json", {R"("name": "a", "position": {"t": 1})",
                        R"("name": "b", "position": {"t": 2, "c": 2})"});
    EXPECT_EQ(
        ok("texelscope measure h.tif --regions p.json --positions --frames 1:3 --wide --columns "
           "mean"),
        "file,frame,a_c0_mean,a_c1_mean,b_c0_mean,b_c1_mean\nh.tif,1,11,11,,\nh.tif,2,,,,12\n");
}

TEST_F(Axes, ASliceOfALabelStackMakesClassImages) {
    saveLabels("labels.tif", 6);
    ok("texelscope mask h.tif --regions labels.tif --classes --frames 4:5 -o m.tif");
    EXPECT_EQ(totalOf(load("m.tif"), 0, {0, 0, 8, 8}), 5 * 5);
}

TEST_F(Axes, CvatTracksFollowTheFramesOfAStack) {
    folder.write("tracks.xml", R"(<annotations><track label="car">
        <box frame="1" xtl="0" ytl="0" xbr="1" ybr="1"/><box frame="2" xtl="0" ytl="0" xbr="2" ybr="2"/>
        <box frame="3" outside="1" xtl="0" ytl="0" xbr="2" ybr="2"/></track></annotations>)");
    EXPECT_THAT(column(ok("texelscope measure h.tif --regions tracks.xml --wide"), "car_c0_count"),
                ElementsAre("", "1", "4", "", "", ""));
}

TEST_F(Axes, ObjectsOfAProjectionOrASliceAreKept) {
    // Only frames 4 and 5 are above the level.
    const std::string objects = " --objects level:value=13,channel=0";
    EXPECT_THAT(column(ok("texelscope regions h.tif --frames 4:" + objects), "frame"),
                ElementsAre("4", "5"));
    ok("texelscope regions h.tif --projection max -o cells.zip" + objects);
    EXPECT_THAT(column(ok("texelscope measure h.tif --regions cells.zip --wide"), "1_c0_mean"),
                ElementsAre("10", "11", "12", "13", "14", "15"));
    ok("texelscope mask h.tif --projection max -o m.tif" + objects);
    EXPECT_EQ(io::openImage(folder / "m.tif")->info().frames, 1U);
    EXPECT_EQ(totalOf(load("m.tif"), 0, {0, 0, 8, 8}), 64 * 255);
}

TEST_F(Axes, AFoldersObjectsBecomeALabelledSet) {
    saveFrames("f", 3);
    const std::string objects = " --objects level:value=0";
    const std::string found = ok("texelscope measure f" + objects);
    ok("texelscope regions f -o geojson --to geojson" + objects);
    EXPECT_EQ(ok("texelscope measure f --regions geojson"), found);
    ok("texelscope regions f -o coco --to coco" + objects);
    const std::string classed = ok("texelscope measure f --regions coco");
    EXPECT_EQ(column(classed, "sum"), column(found, "sum"));
    EXPECT_THAT(column(classed, "region"), ElementsAre("object", "object", "object"));
    EXPECT_THAT(fails(2, "texelscope regions f" + objects), HasSubstr("add -o"));
}

TEST_F(Axes, GeoJsonOnAGeoTiffIsNotTakenForPixels) {
    // The image covers 0..20 east and 40..50 north.
    ok("cp " + sourcePath("tests/cli/files/geo.tif") + " .");
    const auto measuring = [&](const std::string& ring) {
        folder.write("g.geojson", R"({"type": "Polygon", "coordinates": [)" + ring + "]}");
        return run("texelscope measure geo.tif --regions g.geojson");
    };
    const Outcome inside = measuring("[[5,42],[15,42],[15,48]]");
    EXPECT_EQ(inside.status, 1);
    EXPECT_THAT(inside.err, HasSubstr("not pixels"));
    EXPECT_THAT(measuring("[[5,12],[45,12],[45,48]]").err, HasSubstr("could be in degrees"));
    EXPECT_EQ(measuring("[[5,12],[195,12],[195,98]]").err, "");
}

} // namespace
} // namespace txs::test
