// What --objects, --grow, --ring and --where make of regions, through projects and label images.

#include <gmock/gmock.h>

#include "io/regions/project_file.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class RegionRecipes : public Shell {
protected:
    /// Squares of sides 2, 3 and 4 in the left zone, and of 5 in the right.
    void SetUp() override {
        Image image = Image::zeros({60, 30});
        for (const Rect& square :
             {Rect{3, 3, 2, 2}, Rect{12, 4, 3, 3}, Rect{5, 15, 4, 4}, Rect{40, 20, 5, 5}}) {
            for (int y = square.y; y < square.bottom(); ++y) {
                std::fill_n(image.view().row<std::uint8_t>(y) + square.x, square.width, 200);
            }
        }
        save("a.png", image);
        save("blank.png", Image::zeros({60, 30}));
        folder.write("zones.json",
                     "[[[0,0],[29,0],[29,29],[0,29]], [[30,0],[59,0],[59,29],[30,29]]]");
    }

    const std::string inZones = "texelscope measure a.png --regions zones.json --objects otsu";
};

TEST_F(RegionRecipes, ObjectsInZonesHaveParentsAndAreCounted) {
    EXPECT_THAT(column(ok(inZones), "parent"), ElementsAre("1", "1", "1", "2"));
    EXPECT_THAT(column(ok(inZones + " --select 2"), "region"), ElementsAre("4"));
    EXPECT_THAT(column(ok(inZones + " --per-region"), "objects"), ElementsAre("3", "1"));
    EXPECT_EQ(ok(inZones + " --per-region --where 'area>4' --columns objects --wide"),
              "file,frame,1_objects,2_objects\na.png,0,2,1\n");
    EXPECT_THAT(
        column(ok("texelscope measure a.png blank.png --objects otsu --per-region"), "objects"),
        ElementsAre("4", "0"));
}

TEST_F(RegionRecipes, ThoseThatStayKeepTheirNumbersInLabelsAndOutlines) {
    const std::string chosen = " --objects otsu --where 'inner_area!=9' --grow 1";
    const std::string table = ok("texelscope measure a.png" + chosen);
    EXPECT_THAT(column(table, "region"), ElementsAre("1", "3", "4"));
    EXPECT_THAT(column(table, "count"), ElementsAre("12", "32", "45"));
    ok("texelscope mask a.png --labels -o labels.tif" + chosen +
       "; texelscope regions a.png -o p.json" + chosen);
    EXPECT_EQ(ok("texelscope measure a.png --regions labels.tif"), table);
    ok("texelscope mask --regions p.json --like a.png --labels -o again.tif");
    EXPECT_EQ(ok("texelscope measure a.png --regions again.tif"), table);
}

TEST_F(RegionRecipes, AFilesOwnRegionsGrowToo) {
    ok("texelscope mask a.png --objects otsu --labels -o labels.tif");
    const Row rings{"8", "12", "16", "20"};
    EXPECT_EQ(column(ok("texelscope regions labels.tif --like a.png --ring 1"), "count"), rings);
    ok("texelscope mask --regions labels.tif --like a.png --ring 1 --labels -o rings.tif");
    EXPECT_EQ(column(ok("texelscope measure a.png --regions rings.tif"), "count"), rings);
    EXPECT_THAT(fails(2, "texelscope regions labels.tif --ring 1"), HasSubstr("--like"));
}

TEST_F(RegionRecipes, GiveOneTableOnEveryDevice) {
    const std::string command = inZones + " --ring 2 -f invert --where 'inner_mean<60' --columns "
                                          "parent,perimeter,inner_feret,solidity,ratio --device ";
    const std::string table = ok(command + "cpu");
    EXPECT_EQ(column(table, "ratio"), Row(4, "0.21568627450980393"));
    EXPECT_EQ(ok(command + "gl"), table);
}

TEST_F(RegionRecipes, AProjectHoldsThemAll) {
    const std::string path = sourcePath("tests/fixtures/project-v3-objects.json");
    const Project stored = io::readProject(path);
    EXPECT_EQ(io::projectFromText(io::projectToText(stored, "/"), "/"), stored);
    const std::string table = ok("texelscope run '" + path + "' a.png");
    EXPECT_EQ(table, ok("texelscope measure a.png --regions '" + path +
                        "' --within level:value=1 --prepare invert --objects otsu:dark=1,split=1 "
                        "--per-region --grow 1 --ring 2 --where 'objects>0' --columns area"));
    EXPECT_THAT(column(table, "region"), ElementsAre("1", "2", "3"));
}

TEST_F(RegionRecipes, AnOlderProjectsObjectsStillFollowItsRegions) {
    folder.write("p.json", R"({"format": "texelscope-project", "version": 2, "objects": "otsu",
        "regions": [{"name": "door", "parts": [{"rings": [[[0,0],[9,0],[9,9]]]}]}]})");
    EXPECT_THAT(column(ok("texelscope run p.json a.png"), "region"),
                ElementsAre("door", "1", "2", "3", "4"));
    ok(R"(sed -i 's/"otsu"/"otsu", "where": ["size>3"]/' p.json)");
    EXPECT_THAT(fails(1, "texelscope run p.json a.png"),
                AllOf(HasSubstr("p.json"), HasSubstr("size")));
}

TEST_F(RegionRecipes, EachProjectOfAFolderHasItsOwn) {
    ok("mkdir projects; cp a.png b.png");
    const std::string start = R"({"format": "texelscope-project", "version": 2, "objects": )";
    folder.write("projects/a.json", start + R"("otsu:min=10"})");
    folder.write("projects/b.json", start + R"("otsu:max=4"})");
    EXPECT_THAT(column(ok("texelscope measure a.png b.png --regions projects"), "count"),
                ElementsAre("16", "25", "4"));
    ok("texelscope mask a.png b.png --regions projects --labels -o labels --ext tif");
    EXPECT_THAT(column(ok("texelscope sum labels"), "sum"), ElementsAre("66", "4"));
}

TEST_F(RegionRecipes, PreparingMayReadTheFrameBeforeOrAFile) {
    const std::string moving = " --prepare difference:with=previous --objects level:value=9";
    ok("mkdir clip; cp blank.png clip/1.png; cp a.png clip/2.png; cp a.png clip/3.png");
    EXPECT_THAT(column(ok("texelscope measure clip --per-region" + moving), "objects"),
                ElementsAre("0", "4", "0"));
    EXPECT_THAT(
        column(ok("texelscope measure blank.png --prepare add:with=a.png --objects otsu"), "sum"),
        ElementsAre("0", "0", "0", "0"));
    saveStack("s.tif", {8, 8}, 3);
    EXPECT_EQ(column(ok("texelscope regions s.tif --frames 1:" + moving), "count"),
              column(ok("texelscope measure s.tif --frames 1:" + moving), "count"));
}

TEST_F(RegionRecipes, ASummaryKnowsTheOrderOfItsSteps) {
    const std::string summary = "texelscope summary --objects level:value=9 ";
    ok(summary + "a.png --prepare gaussian --prepare threshold --save 1.json; cp a.png b.png; " +
       summary + "b.png --prepare threshold --prepare gaussian --save 2.json");
    EXPECT_THAT(fails(1, "texelscope summary --merge 1.json 2.json"), HasSubstr("2.json"));
}

} // namespace
} // namespace txs::test
