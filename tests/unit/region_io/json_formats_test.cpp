#include <numbers>
#include <sstream>

#include "helpers.hpp"
#include "io/regions/base64.hpp"

namespace txs::test {
namespace {

const Ring triangle{{1, 2}, {9, 2}, {5, 8.5}};

TEST(PointList, ReadsEachWayToWriteOnePolygon) {
    for (const char* text : {
             "[[1, 2], [9, 2], [5, 8.5]]",
             "[[[1, 2], [9, 2], [5, 8.5]]]",
             "[[[1, 2]], [[9, 2]], [[5, 8.5]]]",
             "[[[[1, 2]], [[9, 2]], [[5, 8.5]]]]",
             R"([{"x": 1, "y": 2}, {"Y": 2, "X": 9}, {"x": "5", "y": 85e-1}])",
             "\xEF\xBB\xBF// a zone\r\n[[1, 2], /* ] */ [9, 2], [5, 8.5],]\r\n",
         }) {
        EXPECT_THAT(readText(text).regions,
                    ElementsAre(Region::polygon(triangle, FillRule::OpenCv, "1")))
            << text;
    }
}

TEST(PointList, KeepsNamesAndHoles) {
    EXPECT_THAT(
        namesOf(readText(R"({"door": [[0, 0], [1, 1]], "g\u00e4te \ud83d\ude00": [[2, 2]]})")),
        ElementsAre("door", "gäte 😀"));
    EXPECT_THAT(namesOf(readText(R"([{"name": "a", "points": [[0, 0]]}, [[1, 1]]])")),
                ElementsAre("a", "2"));
    EXPECT_THAT(countsOf(readText("[[[[0,0],[9,0],[9,9],[0,9]], [[2,2],[7,2],[7,7],[2,7]]]]")),
                ElementsAre(100 - 16));
}

TEST(PointList, DegenerateRingsAreLinesUnderOpenCvAndNothingUnderCenter) {
    const std::string text = "[[[3, 3]], [[0, 0], [4, 0]], [[1, 1], [1, 1], [3, 3], [5, 5]]]";
    EXPECT_THAT(countsOf(readText(text)), ElementsAre(1, 5, 5));
    EXPECT_THAT(countsOf(readText(text, {}, {.rule = FillRule::Center})), ElementsAre(0, 0, 0));
}

TEST(PointList, VerticesOffTheImageAreKept) {
    const std::string text = "[[-0.5, -0.5], [100000, -0.5], [100000, 2], [-0.5, 2]]";
    EXPECT_THAT(countsOf(readText(text, {.size = Size{10, 10}})), ElementsAre(30));
}

TEST(PointList, RefusesWhatIsNotVertices) {
    EXPECT_THAT(refusalOf("[[10, 10, 20, 20]]"), Says("memory", "box", "--shapes"));
    EXPECT_THAT(refusalOf("[1, 2, 3]"), Says("expected"));
    EXPECT_THAT(refusalOf("[[[0, 0]], [[1, 1], [2, null]]]"), Says("polygon 2", "a number"));
    EXPECT_THAT(refusalOf(R"({"name": "my-package"})"), Says("not a format"));
    EXPECT_THAT(refusalOf("[[1, 2],\n [3 4]]"), Says("line 2, column 5", "not valid JSON"));
}

std::string labelMe(const std::string& shapes, const std::string& more = "") {
    return R"({"shapes": [)" + shapes + "]" + more + "}";
}

TEST(LabelMe, ReadsOldFilesAndRectanglesFromAnyCorner) {
    const auto set = readText(labelMe(
        R"({"label": "old", "line_color": null, "points": [[1, 2], [9, 2], [5, 8.5]]},
           {"label": "r", "shape_type": "rectangle", "points": [[20, 10], [10, 20]]})",
        R"(, "imagePath": "..\\photos\\a.jpg", "imageData": "AAAA", "score": NaN)"));
    EXPECT_EQ(firstRing(set, 0), triangle);
    EXPECT_EQ(firstRing(set, 1), box(10, 10, 20, 20));
    EXPECT_EQ(countsOf(set)[1], 121);
    EXPECT_EQ(set.imagePath, "../photos/a.jpg");
    EXPECT_FALSE(set.imageSize);
}

TEST(LabelMe, JoinsShapesOfOneLabelAndGroup) {
    const auto shape = [](const std::string& label, const std::string& group, int x) {
        return R"({"label": ")" + label + R"(", "group_id": )" + group +
               R"(, "shape_type": "rectangle", "points": [[)" + std::to_string(x) + ", 0], [" +
               std::to_string(x + 9) + ", 0]]}";
    };
    const auto set = readText(labelMe(shape("a", "0", 0) + "," + shape("a", "null", 0) + "," +
                                      shape("b", "0", 0) + "," + shape("a", "0", 5) + "," +
                                      shape("a", "null", 0)));
    EXPECT_THAT(namesOf(set), ElementsAre("a", "a", "b", "a"));
    EXPECT_THAT(countsOf(set), ElementsAre(15, 10, 10, 10));
}

TEST(LabelMe, ACircleIsACentreAndAPointOnItsRim) {
    const auto set =
        readText(labelMe(R"({"shape_type": "circle", "points": [[200, 200], [260, 280]]})"), {},
                 {.rule = FillRule::Center});
    EXPECT_NEAR(countsOf(set).at(0), std::numbers::pi * 100 * 100, 20);
}

TEST(LabelMe, RefusesShapesThatItCannotPlace) {
    EXPECT_THAT(refusalOf(labelMe(R"({"shape_type": "cuboid", "points": [[1, 1]]})")),
                Says("shape 1", "cuboid"));
    EXPECT_THAT(refusalOf(labelMe(R"({"shape_type": "circle", "points": [[1, 1]]})")),
                Says("two points"));
    EXPECT_THAT(
        refusalOf(labelMe(R"({"shape_type": "mask", "points": [[1, 1], [2, 2]], "mask": "AA"})")),
        Says("memory: shape 1: its mask"));
}

TEST(LabelMe, ReadsThePublicFileOfEveryShape) {
    REQUIRE_TEST_DATA();
    std::vector<std::string> notices;
    const auto set = readFileRegions(dataPath("labelme/primitives.json"), {}, collecting(notices));
    EXPECT_THAT(namesOf(set),
                ElementsAre("rectangle", "circle", "rectangle", "polygon", "octagon"));
    EXPECT_EQ(countsOf(set)[0], 101 * 101);
    EXPECT_EQ(pixelsOf(set, 4).bounds(), (Rect{417, 305, 100, 100}));
    EXPECT_THAT(notices, ElementsAre(Says("primitives.json", "3 shapes")));
}

TEST(Base64, MatchesTheStandardsExamples) {
    for (const auto& [bytes, text] :
         {std::pair{"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}}) {
        EXPECT_EQ(io::region_io::toBase64(bytes), text);
        EXPECT_EQ(io::region_io::fromBase64(text), bytes);
    }
}

std::string coco(const std::string& segmentation) {
    return R"({"annotations": [{"segmentation": )" + segmentation +
           R"(, "image_id": 1, "category_id": 7, "bbox": [0, 0, 2, 2]}],
               "images": [{"id": 1, "file_name": "1.png", "width": 4, "height": 3}],
               "categories": [{"id": 7, "name": "cat"}]})";
}

TEST(Coco, PartsAreUnitedUnderTheCenterRule) {
    const auto set = readText(coco("[[0,0, 3,0, 3,2, 0,2], [1,1, 4,1, 4,3, 1,3]]"));
    EXPECT_THAT(namesOf(set), ElementsAre("cat"));
    EXPECT_THAT(countsOf(set), ElementsAre(6 + 6 - 2));
}

TEST(Coco, FourNumbersAreTwoPointsAndNotABox) {
    EXPECT_THAT(countsOf(readText(coco("[[0, 0, 2, 2]]"))), ElementsAre(0));
    EXPECT_THAT(countsOf(readText(coco("[[0, 0, 2, 2]]"), {}, {.rule = FillRule::OpenCv})),
                ElementsAre(3));
}

TEST(Coco, WithNoSegmentationTheBoxIsTheRegion) {
    std::vector<std::string> notices;
    for (const char* none : {"null", "[]", "[[]]", "{}", "\"\""}) {
        EXPECT_THAT(countsOf(readText(coco(none), {}, collecting(notices))), ElementsAre(4));
    }
    EXPECT_THAT(notices, IsEmpty());
    readText(
        R"([{"image_id": 1, "segmentation": [], "bbox": []}, {"image_id": 1, "bbox": [1, 1, 2, 2]}])",
        {}, collecting(notices));
    EXPECT_THAT(notices, ElementsAre(Says("1 shape with no area")));
}

TEST(Coco, RunsGoDownTheColumnsInBothForms) {
    // Down the columns: . X X | X . . | . . . | X X X
    const SpanMask expected{{{0, 1, 2}, {0, 3, 4}, {1, 0, 1}, {1, 3, 4}, {2, 0, 1}, {2, 3, 4}}};
    for (const std::string counts : {"[1, 3, 5, 3]", "\"1350\"", "[1, 1, 0, 2, 5, 3, 0]"}) {
        EXPECT_EQ(pixelsOf(readText(coco(R"({"size": [3, 4], "counts": )" + counts + "}")), 0),
                  expected);
    }
    EXPECT_THAT(refusalOf(coco(R"({"size": [3, 4], "counts": [1, 30]})")), Says("add up"));
    EXPECT_THAT(refusalOf(coco(R"({"size": [3, 4], "counts": "1~"})")), Says("damaged"));
    EXPECT_THAT(refusalOf(coco(R"({"size": [4, 3], "counts": [12]})")), Says("3x4", "4x3"));
    EXPECT_THAT(refusalOf(coco("[[1, 2, 3]]")), Says("annotation 1", "a y for every x"));
}

TEST(Coco, MatchesByNameAndFolderWithIdsOf64Bits) {
    const std::string text = R"({"images": [
        {"id": 9007199254740992, "file_name": "day\\a.jpg"},
        {"id": 9007199254740993, "file_name": "night/a.jpg"},
        {"id": 18446744073709551615, "file_name": "B.JPG"}, {"id": "none", "file_name": "c.jpg"}],
      "annotations": [
        {"image_id": 9007199254740993, "category_id": 2, "segmentation": [[0, 0, 1, 0, 1, 1]]},
        {"category_id": 3, "segmentation": [[0, 0, 1, 0, 1, 1]], "image_id": "18446744073709551615"},
        {"image_id": 9007199254740992, "category_id": 1, "segmentation": [[0, 0, 1, 0, 1, 1]]}]})";
    EXPECT_THAT(namesOf(readText(text, {"set/day/a.jpg"})), ElementsAre("1"));
    EXPECT_THAT(namesOf(readText(text, {"/set/night/a.jpg"})), ElementsAre("2"));
    EXPECT_THAT(namesOf(readText(text, {"b.png"})), ElementsAre("3"));
    EXPECT_THAT(readText(text, {"c.jpg"}).regions, IsEmpty());
    EXPECT_THAT(refusalOf(text, {"/a.jpg"}), Says("day/a.jpg", "night/a.jpg"));
    EXPECT_THAT(refusalOf(text, {"d.jpg"}), Says("no entry for d.jpg"));
    EXPECT_THAT(refusalOf(text), Says("4 images", "--like"));
}

TEST(Coco, AFileOfManyChunksIsReadFromDisk) {
    std::ostringstream annotations;
    std::ostringstream images;
    for (int id = 0; id < 3000; ++id) {
        images << (id == 0 ? "" : ",") << R"({"id":)" << id << R"(,"file_name":")" << id
               << R"(.png"})";
        annotations << (id == 0 ? "" : ",") << R"({"image_id":)" << id << R"(,"bbox":[0,0,1,)" << id
                    << "]}";
    }
    const TempFolder folder;
    const auto source = io::openRegions(
        folder.write("big.json", "\xEF\xBB\xBF{\"annotations\":[" + annotations.str() +
                                     "],\"images\":[" + images.str() + "]}"));
    for (int id = 0; id < 3000; ++id) {
        ASSERT_EQ(firstRing(*source->regionsFor({std::to_string(id) + ".png"})), box(0, 0, 1, id));
    }
}

TEST(Coco, ReadsThePublicFiles) {
    REQUIRE_TEST_DATA();
    const auto set = readFileRegions(dataPath("coco/instances_val2017.json"),
                                     {dataPath("coco/val2017/000000397133.jpg"), Size{640, 427}});
    EXPECT_EQ(set.regions.size(), 19);
    EXPECT_EQ(set.regions[0].name, "bottle");

    // The count and box are pycocotools' for this run-length string.
    const auto results =
        readFileRegions(dataPath("coco/instances_val2014_fakesegm100_results.json"),
                        {"COCO_val2014_000000000042.jpg"});
    EXPECT_THAT(namesOf(results), ElementsAre("18"));
    EXPECT_EQ(results.imageSize, (Size{640, 478}));
    EXPECT_THAT(countsOf(results), ElementsAre(53487));
    EXPECT_EQ(pixelsOf(results, 0).bounds(), (Rect{259, 41, 347, 244}));
}

TEST(GeoJson, TheRootIsACollectionAListAFeatureOrAGeometry) {
    const std::string geometry =
        R"({"type": "Polygon", "coordinates": [[[1, 2], [9, 2, 77], [5, 8.5], [1, 2]]]})";
    const std::string feature =
        R"({"type": "Feature", "properties": null, "geometry": )" + geometry + "}";
    for (const std::string& text :
         {geometry, feature, "[" + feature + "]",
          R"({"features": [)" + feature + R"(], "type": "FeatureCollection"})",
          R"({"type": "GeometryCollection", "geometries": [)" + geometry + "]}"}) {
        EXPECT_THAT(readText(text).regions,
                    ElementsAre(Region::polygon(triangle, FillRule::Center, "1")));
    }
}

TEST(GeoJson, ARegionInsideAHoleIsWholeAndPointsAreCounted) {
    std::vector<std::string> notices;
    const auto set = readText(R"([
        {"geometry": {"type": "MultiPolygon", "coordinates": [
            [[[0,0],[10,0],[10,10],[0,10],[0,0]], [[2,2],[8,2],[8,8],[2,8],[2,2]]],
            [[[9,0],[9,1],[12,1],[12,0],[9,0]]]]},
         "properties": {"classification": {"name": "Tumor", "colorRGB": -3670016}}},
        {"geometry": {"type": "Point", "coordinates": [1, 1]}},
        {"geometry": {"type": "LineString", "coordinates": [[1, 1], [2, 2]]}},
        {"geometry": {"type": "Polygon", "coordinates": [[[4,4],[6,4],[6,6],[4,6],[4,4]]]},
         "properties": {"name": "=1+1,\"\n", "color": [0, 128, 255], "classification": {"name": "x"},
                        "measurements": {"mean": NaN, "most": -Infinity}}}])",
                              {}, collecting(notices));
    EXPECT_THAT(namesOf(set), ElementsAre("Tumor", "=1+1,\"\n"));
    EXPECT_THAT(countsOf(set), ElementsAre(100 - 36 + 2, 4));
    EXPECT_EQ(set.regions[0].color, 0xC80000);
    EXPECT_EQ(set.regions[1].color, 0x0080FF);
    EXPECT_THAT(notices, ElementsAre(Says("2 shapes")));
}

TEST(GeoJson, ReadsThePublicQuPathFiles) {
    REQUIRE_TEST_DATA();
    std::vector<std::string> notices;
    const auto set = readFileRegions(dataPath("geojson/annotated_regions_Qupath.geojson"), {},
                                     collecting(notices));
    EXPECT_THAT(namesOf(set), ElementsAre("region2", "Region1"));
    EXPECT_NEAR(countsOf(set)[0], std::numbers::pi * 204.5 * 239, 200);
    EXPECT_THAT(notices, ElementsAre(Says("3 shapes")));
    EXPECT_EQ(readFileRegions(dataPath("geojson/qupath05.geojson")).regions.at(0).color, 0xFF0000);
}

TEST(Json, KeysOfAnyLengthAreKept) {
    const std::string name = "annotations" + std::string(100, 's');
    EXPECT_THAT(namesOf(readText(R"({"": [[0, 0]], ")" + name + R"(": [{"x": 1, "y": 1}]})")),
                ElementsAre("1", name));
}

TEST(Limits, DeepNestingIsRefused) {
    const auto nested = [](std::size_t depth) {
        return R"({"shapes": [], "x": )" + std::string(depth - 1, '[') +
               std::string(depth - 1, ']') + "}";
    };
    EXPECT_THAT(readText(nested(64)).regions, IsEmpty());
    EXPECT_THAT(refusalOf(nested(65)), Says("limit of 64"));
    EXPECT_THAT(refusalOf(std::string(100'000, '[')), Says("limit of 64"));
}

TEST(Limits, AVertexMustBeFiniteAndInRange) {
    EXPECT_EQ(firstRing(readText("[[262143.5, -262143.5]]")).size(), 1);
    for (const std::string x : {"NaN", "Infinity", "-Infinity", "262144", "-1e300"}) {
        for (const std::string& text :
             {"[[" + x + ", 0]]", coco("[[" + x + ", 0]]"), "x,y\n" + x + ",0",
              labelMe(R"({"points": [[)" + x + ", 0]]}"),
              R"({"type": "Polygon", "coordinates": [[[)" + x + ", 0]]]}"}) {
            EXPECT_THAT(refusalOf(text), Says("finite", "262144")) << text;
        }
    }
}

TEST(Limits, AFewRunsCannotAskForBillionsOfSpans) {
    std::string counts = "200000";
    for (int column = 1; column < 1000; ++column) {
        counts += ",200000";
    }
    EXPECT_THAT(
        refusalOf(R"([{"image_id": 1, "segmentation": {"size": [200000, 1000], "counts": [)" +
                  counts + "]}}]"),
        Says("50 million"));
}

} // namespace
} // namespace txs::test
