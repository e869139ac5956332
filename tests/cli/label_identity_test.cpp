#include <algorithm>
#include <filesystem>
#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/json.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class KeepingIdentity : public Shell {
protected:
    void SetUp() override {
        folder.write("coco.json", R"({"info": {"note": "ours"},
          "images": [{"id": 100, "file_name": "0.png", "width": 50, "height": 40, "license": 2},
                     {"id": 101, "file_name": "1.png", "width": 50, "height": 40},
                     {"id": 102, "file_name": "2.png", "width": 50, "height": 40}],
          "categories": [{"id": 3, "name": "zebra", "supercategory": "animal"}, {"id": 7, "name": "ant"},
                         {"id": 9, "name": "unused"}, {"id": 11, "name": "cat"}],
          "annotations": [
            {"id": 51, "image_id": 100, "category_id": 3, "segmentation": [[2, 2, 12, 2, 12, 12]], "iscrowd": 0,
             "bbox": [2, 2, 10, 10], "area": 50, "keypoints": [3, 4, 2]},
            {"id": 52, "image_id": 101, "category_id": 7, "segmentation": {"size": [40, 50], "counts": [100, 300, 1600]},
             "iscrowd": 1, "bbox": [2, 0, 8, 40], "area": 300},
            {"id": 53, "image_id": 102, "category_id": 11, "iscrowd": 0, "bbox": [5, 5, 23, 23], "area": 128,
             "segmentation": [[5, 5, 13, 5, 13, 13, 5, 13], [20, 20, 28, 20, 28, 28, 20, 28]]}]})");
    }

    /// For each item of a file's list, those members with commas between, and spaces in a list.
    std::vector<std::string> listed(const std::string& file, std::string_view list,
                                    const std::vector<std::string_view>& keys) const {
        const io::JsonDocument json(text(file));
        std::vector<std::string> rows;
        for (const io::JsonValue item :
             list.empty() ? json.root() : io::JsonObject(json.root())[list]) {
            std::string& row = rows.emplace_back();
            for (const std::string_view key : keys) {
                const io::JsonValue value = io::JsonObject(item)[key];
                row += key == keys[0] ? "" : ",";
                for (std::size_t at = 0; at < (value.isArray() ? value.size() : 1); ++at) {
                    row += (at > 0 ? " " : "") + (value.isArray() ? value[at] : value).text();
                }
            }
        }
        return rows;
    }

    std::vector<std::string> annotations(const std::string& file) const {
        return listed(file, "annotations", {"id", "image_id", "category_id", "iscrowd"});
    }

    void saveImages(const std::string& name, Size size) const {
        for (int number = 0; number < 3; ++number) {
            save(fmt::format("{}/{}.png", name, number), Image::zeros({size.width, size.height}));
        }
    }
};

TEST_F(KeepingIdentity, CocoToCocoChangesOnlyWhatIsAsked) {
    ok("texelscope regions coco.json --select ant --select cat -o some.json --to coco");
    EXPECT_THAT(annotations("some.json"), ElementsAre("52,101,7,1", "53,102,11,0"));
    EXPECT_THAT(listed("some.json", "images", {"id", "license"}),
                ElementsAre("100,2", "101,", "102,"));
    EXPECT_THAT(listed("some.json", "categories", {"id", "supercategory"}),
                ElementsAre("3,animal", "7,", "9,", "11,"));
    EXPECT_THAT(text("some.json"), HasSubstr(R"("info": {"note": "ours"})"));

    saveImages("double", {100, 80});
    ok("texelscope regions coco.json --like double --rescale -o big.json --to coco");
    EXPECT_THAT(annotations("big.json"), ElementsAre("51,100,3,0", "52,101,7,1", "53,102,11,0"));
    EXPECT_THAT(listed("big.json", "annotations", {"area", "bbox", "keypoints"}),
                ElementsAre("200,4 4 20 20,6 8 2", "1200,4 0 16 80,", "512,10 10 46 46,"));
    EXPECT_THAT(column(ok("texelscope measure double/[12].png --regions big.json"), "count"),
                ElementsAre("1200", "512"));
}

TEST_F(KeepingIdentity, ResultsStayAListWithTheirScores) {
    folder.write("found.json",
                 R"([{"image_id": 2, "category_id": 16, "bbox": [1, 1, 4, 4], "score": 0.25},
                                   {"image_id": 1, "category_id": 56, "bbox": [2, 2, 5, 5], "score": 0.5}])");
    saveImages("images", {50, 40});
    ok("texelscope regions found.json --select 56 -o some.json --to coco");
    EXPECT_THAT(listed("some.json", "", {"image_id", "category_id", "score"}),
                ElementsAre("1,56,0.5"));
    EXPECT_THAT(column(ok("texelscope measure images --regions found.json"), "count"),
                ElementsAre("25", "16"));
    ok("texelscope regions found.json --like images -o yolo --to yolo");
    EXPECT_EQ(text("yolo/0.txt") + text("yolo/1.txt") + text("yolo/2.txt"),
              "56 0.09 0.1125 0.1 0.125 0.5\n16 0.06 0.075 0.08 0.1 0.25\n");
}

TEST_F(KeepingIdentity, ItGoesThroughEachFormatThatHasAPlaceAndBack) {
    saveImages("images", {50, 40});
    for (const std::string format : {"labelme", "geojson", "imagej", "project"}) {
        SCOPED_TRACE(format);
        EXPECT_EQ(
            run(fmt::format("texelscope regions coco.json -o {0} --to {0} && texelscope regions "
                            "{0} --like images -o back.json --to coco",
                            format))
                .status,
            0);
        EXPECT_THAT(annotations("back.json"),
                    ElementsAre("51,100,3,0", "52,101,7,1", "53,102,11,0"));
    }
}

TEST_F(KeepingIdentity, AThousandYoloBoxesGoToCocoAndBack) {
    std::mt19937 random(20);
    save("images/a.png", Image::zeros({640, 480}));
    std::string lines;
    std::vector<std::string> boxes;
    for (int index = 0; index < 1000; ++index) {
        const auto below = [&](int end) {
            return std::uniform_int_distribution(0, end - 1)(random);
        };
        const Point corner{1.0 * below(639), 1.0 * below(479)};
        const Point sides{1.0 + below(640 - int(corner.x)), 1.0 + below(480 - int(corner.y))};
        const int kind = std::array{0, 16, 56}[random() % 3];
        lines +=
            fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", kind, (corner.x + sides.x / 2) / 640,
                        (corner.y + sides.y / 2) / 480, sides.x / 640, sides.y / 480);
        boxes.push_back(fmt::format("{},{} {} {} {}", kind, corner.x, corner.y, sides.x, sides.y));
    }
    folder.write("labels/a.txt", lines);
    ok("texelscope regions labels --like images -o there.json --to coco");
    EXPECT_EQ(listed("there.json", "annotations", {"category_id", "bbox"}), boxes);
    EXPECT_THAT(fails(0, "texelscope regions there.json -o back --to yolo"),
                HasSubstr("the id of 1000"));
    EXPECT_EQ(ok("texelscope regions back/a.txt --like images/a.png"),
              ok("texelscope regions labels/a.txt --like images/a.png"));
    EXPECT_EQ(ok("cut -d' ' -f1 back/a.txt"), ok("cut -d' ' -f1 labels/a.txt"));
    EXPECT_EQ(ok("awk 'NF != 5' back/a.txt"), "");
}

TEST_F(KeepingIdentity, AFolderGainsClassesKeepsBackupsAndIsNeverLeftHalfDone) {
    folder.write("out/classes.txt", "cat\r\n");
    folder.write("out/0.txt", "0 0.5 0.5 0.1 0.1\n");
    std::filesystem::create_directory(folder / "out/2.txt");
    EXPECT_THAT(fails(1, "texelscope regions coco.json -o out --to yolo"), HasSubstr("2.txt"));
    EXPECT_EQ(ok("ls -A out; cat out/classes.txt out/0.txt"),
              "0.txt\n2.txt\nclasses.txt\ncat\r\n0 0.5 0.5 0.1 0.1\n");

    const Outcome done = run("rmdir out/2.txt; texelscope regions coco.json -o out --to yolo");
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.err, HasSubstr("out/0.txt.bak"));
    EXPECT_EQ(text("out/classes.txt"), "cat\r\nzebra\r\nant\r\nunused\r\n");
    EXPECT_EQ(text("out/0.txt.bak"), "0 0.5 0.5 0.1 0.1\n");
    // One line for each instance.
    EXPECT_EQ(ok("cut -d' ' -f1 out/[012].txt"), "1\n2\n0\n");
    EXPECT_THAT(run("texelscope regions coco.json -o out --to yolo").err, Not(HasSubstr(".bak")));
    EXPECT_THAT(fails(1, "texelscope regions coco.json -o coco.json/in --to labelme"),
                HasSubstr("cannot make the folder"));
}

TEST_F(KeepingIdentity, SelectingInOneFormatKeepsWhatElseTheFileHolds) {
    folder.write(
        "a.json",
        R"({"imageData": "AAAA", "shapes": [{"label": "a", "points": [[1, 1], [5, 1], [5, 5]]},
        {"label": "b", "flags": {"hard": true}, "points": [[1, 1], [5, 1], [5, 5]]}]})");
    ok("texelscope regions a.json --select b -o b.json --to labelme");
    EXPECT_EQ(
        text("b.json"),
        R"({"imageData": "AAAA", "shapes": [{"label": "b", "flags": {"hard": true}, "points": [[1, 1], [5, 1], [5, 5]]}]})");
}

TEST_F(KeepingIdentity, LabelsKeepTheirNumbersAndObjectsShareNone) {
    Image labels = Image::zeros({8, 1, 1, SampleType::U16});
    std::ranges::copy(std::array<std::uint16_t, 8>{0, 5, 0, 900, 0, 83, 0, 0},
                      labels.samples<std::uint16_t>().begin());
    save("labels.png", labels);
    const auto drawn = [&](const std::string& how) {
        ok("texelscope mask --like labels.png --labels -o out.png --regions " + how);
        const Image image = load("out.png");
        return std::vector(image.samples<std::uint16_t>().begin(),
                           image.samples<std::uint16_t>().end());
    };
    EXPECT_THAT(drawn("labels.png --select 83 --select 900"),
                ElementsAre(0, 0, 0, 900, 0, 83, 0, 0));
    ok("texelscope regions labels.png -o rois.zip");
    EXPECT_THAT(drawn("rois.zip"), ElementsAre(0, 5, 0, 900, 0, 83, 0, 0));
    folder.write("both.json",
                 R"({"format": "texelscope-project", "version": 2, "objects": "level:value=1",
        "regions": [{"name": "1", "parts": [{"spans": [[0, 7, 8]]}]}]})");
    EXPECT_THAT(column(ok("texelscope run both.json labels.png"), "region"),
                ElementsAre("1", "2", "3", "4"));
    EXPECT_THAT(drawn("both.json"), ElementsAre(0, 2, 0, 3, 0, 4, 0, 1));
}

TEST_F(KeepingIdentity, ATrackIsFilledOnEveryFrameAndConvertsFrameByFrame) {
    saveStack("clip.tif", {32, 24}, 5);
    folder.write("track.xml", R"(<annotations><track id="0" label="face">
        <box frame="0" xtl="2" ytl="2" xbr="12" ybr="12" outside="0"/>
        <box frame="4" xtl="10" ytl="2" xbr="20" ybr="12" outside="0"/></track></annotations>)");
    folder.write(
        "boxes.csv",
        "frame,x,y,w,h\n0,2,2,10,10\n1,4,2,10,10\n2,6,2,10,10\n3,8,2,10,10\n4,10,2,10,10\n");
    ok("texelscope fill clip.tif --regions track.xml --value 0 -o filled.tif");
    EXPECT_THAT(column(ok("texelscope measure filled.tif --regions boxes.csv"), "sum"),
                ElementsAre("0", "0", "0", "0", "0"));
    EXPECT_THAT(column(ok("texelscope regions track.xml"), "x"),
                ElementsAre("2", "4", "6", "8", "10"));
    const std::string figures = ok("texelscope measure clip.tif --regions track.xml");
    ok("texelscope regions track.xml -o track.json; texelscope regions track.xml --like clip.tif "
       "-o rois.zip");
    EXPECT_EQ(ok("texelscope run track.json clip.tif"), figures);
    EXPECT_EQ(ok("texelscope measure clip.tif --regions rois.zip --positions"), figures);
    EXPECT_EQ(run("texelscope regions track.xml --like clip.tif -o yolo --to yolo").status, 0);
    EXPECT_EQ(text("yolo/frame_000003.txt"), "0 0.40625 0.291666667 0.3125 0.416666667\n");
    EXPECT_THAT(fails(1, "texelscope regions track.xml --like clip.tif -o one.txt"),
                HasSubstr("several frames"));
}

TEST_F(KeepingIdentity, MasksAndProfilesFollowFramesToo) {
    saveStack("clip.tif", {32, 24}, 4);
    folder.write("tracks/clip.txt", "1,1,2,2,4,4,0.5,-1,-1,-1\n3,1,2,2,5,5,0.5,-1,-1,-1\n");
    ok("texelscope mask --regions tracks --like clip.tif -o masks.tif");
    EXPECT_THAT(column(ok("texelscope measure masks.tif --columns nonzero"), "nonzero"),
                ElementsAre("16", "0", "25", "0"));
    EXPECT_THAT(fails(1, "texelscope mask --regions tracks/clip.txt --size 32x24 -o one.png"),
                HasSubstr("--like"));
    folder.write("line.xml", R"(<annotations><track label="edge">
        <polyline frame="1" points="0,0;1,0" outside="0"/>
        <polyline frame="3" points="0,0;3,0" outside="1"/></track></annotations>)");
    EXPECT_THAT(column(ok("texelscope profile clip.tif --regions line.xml"), "frame"),
                ElementsAre("1", "1", "2", "2", "2"));
}

TEST_F(KeepingIdentity, AFillNeverLeavesARegionInSilence) {
    save("photo.png", randomImage({48, 32}, 1));
    folder.write("faces.json", R"({"format": "texelscope-project", "version": 2, "regions": [
        {"name": "face", "processed": false, "parts": [{"rings": [[[1, 1], [20, 1], [20, 20]]]}]}]})");
    ok("texelscope fill photo.png --regions faces.json --select face --value 0 -o out.png");
    EXPECT_THAT(column(ok("texelscope measure out.png --regions faces.json"), "sum"),
                ElementsAre("0"));
    EXPECT_THAT(fails(0, "texelscope fill photo.png --regions faces.json --value 0 -o out.png"),
                HasSubstr("'face' is left as it is"));
    folder.write("off.json", R"({"face": [[40, -20], [90, -20], [90, 30]]})");
    EXPECT_THAT(fails(0, "texelscope fill photo.png --regions off.json --value 0 -o out.png"),
                HasSubstr("no region touches the image"));
}

} // namespace
} // namespace txs::test
