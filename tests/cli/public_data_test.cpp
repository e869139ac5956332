#include <algorithm>

#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

class PublicData : public Shell {
protected:
    void SetUp() override {
        REQUIRE_TEST_DATA();
        const std::string root = dataPath("");
        ok("ln -s '" + (root.starts_with('/') ? root : ok("printf %s \"$OLDPWD/\"") + root) +
           "' data");
    }
};

TEST_F(PublicData, TracedCellsMatchImageJOnBothDevices) {
    const std::string expected = text("data/imagej/blobs/imagej_results.csv");
    const std::string command = "texelscope measure data/imagej/blobs/blobs.tif --regions "
                                "data/imagej/blobs/RoiSet.zip --device ";
    const std::string table = ok(command + "cpu");
    for (const char* heading : {"region", "count", "sum", "min", "max"}) {
        EXPECT_EQ(column(table, heading), column(expected, heading)) << heading;
    }
    EXPECT_EQ(ok(command + "gl"), table);
}

TEST_F(PublicData, EachKindOfAreaRoiMatchesImageJ) {
    const std::string expected = text("data/imagej/rois/imagej_on_camera.csv");
    const Row files = column(expected, "regions_file");
    ASSERT_GT(files.size(), 10U);
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::string command =
            "texelscope measure data/photos/camera.png --regions data/imagej/rois/" + files[i];
        if (column(expected, "kind")[i] == "no area") {
            EXPECT_THAT(fails(0, command), testing::HasSubstr("1 shape with no area"));
            continue;
        }
        const std::string table = ok(command);
        const double count = std::stod(column(expected, "count")[i]);
        if (files[i].starts_with("ellipse")) {
            EXPECT_NEAR(std::stod(column(table, "count").at(0)), count, std::max(2.0, count / 100));
        } else {
            EXPECT_EQ(column(table, "count"), Row{column(expected, "count")[i]}) << files[i];
            EXPECT_EQ(column(table, "sum"), Row{column(expected, "sum")[i]}) << files[i];
        }
    }
}

TEST_F(PublicData, RegionsLandOnTheUprightPhoto) {
    folder.write("sky.json", "[[1300,50],[1700,50],[1700,250],[1300,250]]");
    const std::string command = "texelscope measure data/exif -f gray --regions sky.json";
    const Row means = column(ok(command), "mean");
    ASSERT_EQ(means.size(), 4U);
    for (const std::string& mean : means) {
        EXPECT_NEAR(std::stod(mean), std::stod(means[0]), 1.0);
    }
    EXPECT_EQ(column(ok(command + " --no-orient"), "count"), (Row{"80601", "80601", "0", "0"}));
}

TEST_F(PublicData, ExactlyTheInvalidPngSuiteFilesFail) {
    const Outcome outcome = run("texelscope sum data/pngsuite");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(linesOf(outcome.err).back(), testing::HasSubstr(" 14 of "));
    EXPECT_THAT(outcome.out, testing::Not(testing::HasSubstr("pngsuite/x")));
}

TEST_F(PublicData, AnOmeTiffHasItsPublishedFigures) {
    const std::string table = ok("texelscope measure data/tiff/prairie_ome_u16.tif");
    EXPECT_EQ(column(table, "sum"), Row{"31768525"});
    EXPECT_EQ(column(table, "max"), Row{"2191"});
}

TEST_F(PublicData, YoloAndCocoAreMatchedToEachImageByName) {
    const std::string command = "texelscope measure data/yolo/images -f gray --rule center ";
    const std::string yolo = ok(command + "--regions data/yolo/labels");
    const std::string coco = ok(command + "--regions data/yolo/same_polygons_coco.json");
    ASSERT_GT(column(yolo, "file").size(), 2U);
    ASSERT_EQ(column(yolo, "file"), column(coco, "file"));
    EXPECT_EQ(column(yolo, "region"), column(coco, "region"));
    for (std::size_t i = 0; i < column(yolo, "count").size(); ++i) {
        const double count = std::stod(column(coco, "count")[i]);
        EXPECT_NEAR(std::stod(column(yolo, "count")[i]), count, count / 100 + 2);
    }
}

} // namespace
} // namespace txs::test
