#include <gmock/gmock.h>

#include "io/image/image_writer.hpp"
#include "io/regions/format.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class ProfileCommand : public Shell {
protected:
    /// Each pixel holds x + 10 y.
    void SetUp() override {
        Image ramp({8, 6});
        for (int y = 0; y < 6; ++y) {
            for (int x = 0; x < 8; ++x) {
                ramp.view().row<std::uint8_t>(y)[x] = static_cast<std::uint8_t>(x + 10 * y);
            }
        }
        save("in/a.png", ramp);
        io::writeImage(folder / "in/b.tif", ramp.view(), {.pixelSize = PixelSize{0.5, 2, "µm"}});
        folder.write(
            "lines.json",
            R"({"shapes": [{"label": "edge", "shape_type": "linestrip", "points": [[1, 1], [2, 1], [2, 2]]}]})");
    }
};

TEST_F(ProfileCommand, PrintsEachFileInItsOwnUnits) {
    EXPECT_EQ(
        ok("texelscope profile in --regions lines.json"),
        "file,frame,line,channel,distance,unit,value\n"
        "in/a.png,0,edge,0,0,pixel,11\nin/a.png,0,edge,0,1,pixel,12\nin/a.png,0,edge,0,2,pixel,22\n"
        "in/b.tif,0,edge,0,0,µm,11\nin/b.tif,0,edge,0,0.5,µm,12\nin/b.tif,0,edge,0,2.5,µm,22\n");
}

TEST_F(ProfileCommand, ALineKeepsItsWidthThroughImageJAndAProject) {
    folder.write(
        "p.json",
        R"({"format": "texelscope-project", "version": 2, "marks": [{"name": "top", "width": 3, "line": [[1, 0], [2, 0]]}]})");
    ok("texelscope regions p.json -o set.zip && texelscope regions set.zip -o back.json");
    const Outcome wide = run("texelscope profile in/a.png --regions back.json");
    EXPECT_THAT(wide.out, HasSubstr("top,0,1,pixel,7\n"));
    EXPECT_THAT(wide.err, HasSubstr("leaves the image"));
    EXPECT_THAT(ok("texelscope profile in/a.png --regions set.zip --width 1"),
                HasSubstr("top,0,1,pixel,2\n"));
    ok("texelscope regions p.json -o l.json --to labelme");
    EXPECT_EQ(run("texelscope profile in/a.png --regions l.json").out, wide.out);
    EXPECT_THAT(fails(0, "texelscope measure in/a.png --regions back.json"),
                HasSubstr("1 shape with no area"));
}

TEST_F(ProfileCommand, FollowsSlicesProjectionsPlanesAndMissingSamples) {
    const auto writer = io::createImage(folder / "z.tif", {4, 4}, 3, {.depth = 3, .timePoints = 1});
    for (const int value : {10, 50, 30}) {
        writer->append(filled({4, 4}, value).view());
    }
    writer->finish();
    const auto firstSteps = [&](const std::string& options) {
        return run("texelscope profile z.tif " + options + " | grep ,0,pixel | cut -d, -f2,7").out;
    };
    EXPECT_EQ(firstSteps("--line 0,0,2,0 --frames 1:"), "1,50\n2,30\n");
    EXPECT_EQ(firstSteps("--line 0,0,2,0 --projection max --along z"), "0,50\n");
    EXPECT_EQ(firstSteps("--line 0,0,2,0 --nodata 50"), "0,10\n1,\n2,30\n");
    io::writeRegions(
        folder / "tied.zip", *io::parseRegionFormat("imagej"),
        {.marks = {{.name = "a", .points = {{0, 0}, {2, 0}}, .position = {.plane = 3}}}});
    EXPECT_EQ(firstSteps("--regions tied.zip --positions"), "2,30\n");
    EXPECT_THAT(fails(0, "texelscope profile z.tif --regions tied.zip"), HasSubstr("--positions"));
}

TEST_F(ProfileCommand, ABadInputFailsAloneAndNothingIsWrittenOver) {
    EXPECT_THAT(
        run("texelscope profile typo.png in/a.png --line 0,0,1,0 --line 3,3,3,4 -o t.csv").err,
        testing::AllOf(HasSubstr("typo.png"), HasSubstr("1 of 2 inputs failed")));
    EXPECT_EQ(linesOf(text("t.csv")).size(), 5);
    fails(1, "texelscope profile typo.png --line 0,0,1,0 -o t.csv");
    EXPECT_EQ(linesOf(text("t.csv")).size(), 5);
    fails(1, "texelscope profile in/a.png --regions lines.json -o lines.json");
    fails(1, "texelscope profile in/a.png --line 0,0,1,0 -o in/b.tif");
    folder.write("area.json", "[[1, 1], [4, 1], [4, 4]]");
    EXPECT_THAT(fails(1, "texelscope profile in/a.png --regions area.json"), HasSubstr("no line"));
    for (const std::string options :
         {"", "--line 1,2", "--line 1,2,3", "--line 1,2,x,4", "--line 0,0,1,1 --width 0"}) {
        fails(2, "texelscope profile in/a.png " + options);
    }
}

} // namespace
} // namespace txs::test
