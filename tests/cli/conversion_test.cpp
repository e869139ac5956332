#include <fmt/core.h>
#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class Converting : public Shell {
protected:
    void SetUp() override {
        for (const char* name : {"images/day/1.png", "images/night/1.png"}) {
            save(name, randomImage({40, 20}, 1));
        }
        folder.write("set.json", R"({"info": {"note": "ours"},
          "images": [{"id": 4, "file_name": "day/1.png", "width": 40, "height": 20},
                     {"id": 5, "file_name": "night/1.png", "width": 40, "height": 20}],
          "categories": [{"id": 1, "name": "cat"}, {"id": 8, "name": "dog"}],
          "annotations": [{"id": 1, "image_id": 4, "category_id": 8, "bbox": [2, 2, 10, 5], "keypoints": [3, 3, 2]},
                          {"id": 2, "image_id": 5, "category_id": 1, "segmentation": [[1, 1, 30, 2, 9, 18]]}]})");
    }
};

TEST_F(Converting, AWholeSetKeepsItsFiguresThroughEachFormatAndBack) {
    const std::string figures = ok("texelscope measure images --regions set.json");
    for (const std::string format : {"yolo", "labelme", "geojson", "imagej", "project"}) {
        SCOPED_TRACE(format);
        const Outcome there =
            run(fmt::format("texelscope regions set.json -o {0} --to {0} --keep-pixels", format));
        EXPECT_EQ(there.status, 0);
        EXPECT_THAT(there.err, HasSubstr("keypoints"));
        EXPECT_EQ(ok("texelscope measure images --regions " + format), figures);
        EXPECT_EQ(run("texelscope regions " + format +
                      " --like images -o back.json --to coco --keep-pixels")
                      .status,
                  0);
        EXPECT_EQ(ok("texelscope measure images --regions back.json"), figures);
    }
    // The box is a polygon too, as the other image has one.
    EXPECT_EQ(ok("wc -w <yolo/day/1.txt"), "9\n");
    EXPECT_EQ(text("yolo/day/classes.txt"), "cat\ndog\n");
    EXPECT_EQ(text("yolo/night/classes.txt"), "cat\ndog\n");
}

TEST_F(Converting, TheSameFormatIsCopiedWhole) {
    ok("texelscope regions set.json -o copy.json --to coco");
    EXPECT_EQ(text("copy.json"), text("set.json"));
    folder.write(
        "in/a.json",
        R"({"imageData": "AAAA", "shapes": [{"shape_type": "point", "points": [[1, 1]]}]})");
    ok("texelscope regions in -o out --to labelme");
    EXPECT_EQ(text("out/a.json"), text("in/a.json"));
    EXPECT_THAT(
        fails(0,
              "texelscope regions in/a.json --like images/day/1.png -o a.txt 2>&1 | head -1 >&2"),
        HasSubstr("YOLO holds no lines or points"));
}

TEST_F(Converting, SelectKeepsOneClassEvenInTheSameFormat) {
    EXPECT_EQ(
        column(ok("texelscope regions set.json --like images/day/1.png --select dog"), "count"),
        std::vector<std::string>{"50"});
    EXPECT_EQ(run("texelscope regions set.json -o all --to yolo").status, 0);
    for (const std::string way : {"set.json --to coco", "all --like images --to yolo"}) {
        SCOPED_TRACE(way);
        EXPECT_EQ(run("rm -rf dogs; texelscope regions " + way + " --select dog -o dogs").status,
                  0);
        EXPECT_EQ(column(ok("texelscope measure images --regions dogs"), "region"),
                  std::vector<std::string>{"dog"});
    }
    EXPECT_THAT(fails(2, "texelscope regions set.json --select cow"), HasSubstr("'cat', 'dog'"));
}

TEST_F(Converting, ResultsKeepTheirBoxesUnlessOneIsAMask) {
    const std::string result =
        R"({"image_id":4,"category_id":8,"score":0.5,"bbox":[2.25,2.5,3.75,5]})";
    folder.write("found.json", "[" + result + "]");
    ok("texelscope regions found.json -o boxes.json --to results");
    EXPECT_EQ(text("boxes.json"), "[\n  " + result + "\n]\n");
    EXPECT_EQ(run("texelscope regions set.json -o masks.json --to results").status, 0);
    EXPECT_EQ(ok("grep -c segmentation masks.json"), "2\n");
    EXPECT_THAT(text("masks.json"), testing::Not(HasSubstr("bbox")));
}

TEST_F(Converting, YoloWithoutItsImagesWritesNothing) {
    folder.write("yolo/1.txt", "");
    folder.write("yolo/2.txt", "0 0.5 0.5 0.25 0.25\n");
    EXPECT_THAT(fails(1, "texelscope regions yolo -o out --to labelme"),
                HasSubstr("folder of images with --like"));
    EXPECT_FALSE(exists("out"));
}

TEST_F(Converting, SaysWhatItLeavesOutAndHarmsNothing) {
    EXPECT_THAT(fails(1, "tar cf set.tar set.json; texelscope regions set.tar"),
                HasSubstr("unpack"));
    EXPECT_THAT(fails(1, "texelscope regions set.json -o one.geojson"), HasSubstr("--like"));
    EXPECT_THAT(run("texelscope regions set.json --like images/day -o some --to geojson").err,
                HasSubstr("left out the regions of 1 image"));
    folder.write("up.csv", "image,x,y,w,h\n../../a.png,1,1,2,2\n/etc/b.png,1,1,2,2\n");
    ok("texelscope regions up.csv -o deep/out --to geojson");
    EXPECT_TRUE(exists("deep/out/a.geojson") && exists("deep/out/etc/b.geojson"));
    const std::string before = text("deep/out/a.geojson");
    EXPECT_EQ(run("texelscope regions deep/out --rule opencv -o deep/out --to geojson").status, 1);
    EXPECT_EQ(text("deep/out/a.geojson"), before);
}

} // namespace
} // namespace txs::test
