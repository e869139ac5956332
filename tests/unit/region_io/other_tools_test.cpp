#include <fmt/core.h>

#include "core/region_numbers.hpp"
#include "editing.hpp"
#include "io/regions/project_file.hpp"

namespace txs::test {
namespace {

const io::RegionTarget squarePng{"square.png", Size{400, 200}};
constexpr Rect theSquare{200, 50, 100, 100};

TEST(Boxes, HaveWidthTimesHeightPixels) {
    for (
        const char* text :
        {"0 0.625 0.5 0.25 0.5",
         R"(<annotations><image name="square.png"><box label="a" xtl="200" ytl="50" xbr="300" ybr="150"/></image></annotations>)",
         R"(<annotations><image name="square.png"><box label="a" group_id="1" xtl="200" ytl="50" xbr="300" ybr="150"/>
             <polygon label="a" group_id="1" points="210,60;220,60;220,70"/></image></annotations>)",
         R"({"a": {"filename": "square.png", "regions": [{"shape_attributes":
             {"name": "rect", "x": 200, "y": 50, "width": 100, "height": 100}}]}})",
         R"(<annotation><size><width>400</width><height>200</height></size><object><name>car</name>
             <bndbox><xmin>201</xmin><ymin>51</ymin><xmax>300</xmax><ymax>150</ymax></bndbox>
             <part><name>wheel</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></part>
             </object></annotation>)",
         R"(ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax
square,x,/m/0k4j,1,0.5,0.75,0.25,0.75
)"}) {
        SCOPED_TRACE(text);
        const io::RegionSet set = readText(text, squarePng);
        EXPECT_THAT(countsOf(set), ElementsAre(10000));
        EXPECT_EQ(pixelsOf(set, 0).bounds(), theSquare);
    }
    const io::RegionSet rounded =
        readText("0 0.029687 0.039583 0.015625 0.020833", {"", Size{640, 480}});
    EXPECT_EQ(shapeOf(rounded.regions.at(0)),
              Shape::over(Shape::Kind::Rectangle, {14, 14, 10, 10}));
}

TEST(OpenImages, AnIdIsOneImagesAlone) {
    const std::string text = "ImageID,Source,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\n"
                             "00ab,x,/m/0k4j,0.5,0.75,0.25,0.75,1\n";
    EXPECT_EQ(readText(text, {"00ab.jpg", Size{400, 200}}).regions.at(0).identity,
              (Identity{.imageId = "00ab", .crowd = true}));
    EXPECT_THAT(refusalOf(text, squarePng), Says("no entry for square.png"));
}

TEST(Via, ALineIsAnOutlineOnRequest) {
    const std::string text = R"({"a": {"filename": "square.png", "regions": [{"shape_attributes":
        {"name": "polyline", "all_points_x": [200, 299, 299, 200, 200], "all_points_y": [50, 50, 149, 149, 50]}}]}})";
    std::vector<std::string> notices;
    EXPECT_THAT(readText(text, squarePng, collecting(notices)).regions, IsEmpty());
    EXPECT_THAT(notices, ElementsAre(Says("--shapes polygon")));
    EXPECT_THAT(countsOf(readText(text, squarePng, {.numbers = io::NumberLayout::Polygon})),
                ElementsAre(10000));
}

std::string studioTask(std::string_view values,
                       std::string_view image = "/data/upload/1/0a1b2c3d-square.png",
                       Size size = {400, 200}) {
    return fmt::format(
        R"([{{"id": 12, "data": {{"photo": "{}"}}, "predictions": [3], "annotations": [
        {{"was_cancelled": true, "result": []}},
        {{"result": [{{"id": "x", "original_width": {}, "original_height": {}, "value": {}}}]}}]}}])",
        image, size.width, size.height, values);
}

TEST(LabelStudio, ReadsEachShapeInPercent) {
    const io::RegionSet polygon = readText(
        studioTask(
            R"({"points": [[50, 25], [75, 25], [75, 75], [50, 75]], "polygonlabels": ["car"]})"),
        squarePng);
    EXPECT_THAT(namesOf(polygon), ElementsAre("car"));
    EXPECT_THAT(countsOf(polygon), ElementsAre(10000));
    EXPECT_EQ(polygon.regions[0].identity, (Identity{.id = "x", .imageId = "12"}));
    const auto boundsOf = [](std::string_view value) {
        return pixelsOf(readText(studioTask(value), squarePng), 0).bounds();
    };
    EXPECT_EQ(boundsOf(R"({"x": 50, "y": 25, "width": 25, "height": 50, "rotation": 0})"),
              theSquare);
    // A quarter turn about its top left corner.
    EXPECT_EQ(boundsOf(R"({"x": 50, "y": 25, "width": 25, "height": 10, "rotation": 90})"),
              (Rect{180, 50, 20, 100}));
    EXPECT_EQ(boundsOf(R"({"x": 62.5, "y": 50, "radiusX": 12.5, "radiusY": 25})"), theSquare);
    EXPECT_EQ(readText(studioTask(R"({"x": 50, "y": 25, "width": 0.3})"), squarePng).marks.size(),
              1);
}

TEST(LabelStudio, ReadsABrushMask) {
    // 3x2 pixels: 4 zeros, 12 of 255, the samples 9, 9, 9, 0 in full, and 4 of 255.
    std::string bits = fmt::format("{:032b}{:05b}{:04b}{:04b}{:04b}{:04b}", 24, 7, 2, 3, 7, 15);
    bits += fmt::format("100{:03b}{:08b}101{:04b}{:08b}", 3, 0, 11, 255);
    bits +=
        fmt::format("000{0:03b}{1:08b}{1:08b}{1:08b}{2:08b}100{0:03b}{3:08b}0000000", 3, 9, 0, 255);
    std::string bytes;
    for (std::size_t at = 0; at + 8 <= bits.size(); at += 8) {
        bytes += (at > 0 ? "," : "") + std::to_string(std::stoi(bits.substr(at, 8), nullptr, 2));
    }
    const std::string value = R"({"format": "rle", "rle": [)" + bytes + "]}";
    EXPECT_THAT(pixelsOf(readText(studioTask(value, "a.png", {3, 2})), 0).spans,
                ElementsAre(Span{0, 1, 3}, Span{1, 0, 1}, Span{1, 2, 3}));
    EXPECT_THAT(refusalOf(studioTask(value, "a.png", {4, 2})), Says("task 1", "brush mask"));
}

TEST(LabelStudio, FindsAnImageByAnyNameThatItHas) {
    const std::string value = R"({"x": 50, "y": 25, "width": 25, "height": 50})";
    for (const auto& [url, input] : {std::pair{"/data/upload/1/0a1b2c3d-a.png", "0a1b2c3d-a.png"},
                                     {"/data/local-files/?d=set/a%20b.png", "set/a b.png"},
                                     {"https://host.example/set/a.png?token=1", "set/a.png"}}) {
        EXPECT_EQ(readText(studioTask(value, url), {input}).regions.size(), 1) << url;
    }
}

TEST(LabelStudio, ReadsTheShortExportSeparateLabelsAndVideo) {
    EXPECT_THAT(
        namesOf(readText(R"([{"image": "square.png", "id": 1, "annotator": 1, "annotation_id": 1,
        "label": [{"x": 50, "y": 25, "width": 25, "height": 50, "rectanglelabels": ["car"],
                   "original_width": 400, "original_height": 200}]}])",
                         squarePng)),
        ElementsAre("car"));
    EXPECT_THAT(namesOf(readText(R"({"data": {"image": "square.png"}, "predictions": [{"result": [
        {"id": "a", "value": {"x": 50, "y": 25, "width": 25, "height": 50}},
        {"id": "a", "value": {"x": 50, "y": 25, "width": 25, "height": 50, "labels": ["car"]}}]}]})",
                                 squarePng)),
                ElementsAre("car"));
    const std::string video =
        R"([{"data": {"video": "a.mp4"}, "annotations": [{"result": [{"value": {"sequence": [
        {"frame": 1, "enabled": true, "x": 25, "y": 25, "width": 25, "height": 50},
        {"frame": 3, "enabled": false, "x": 75, "y": 25, "width": 25, "height": 50}]}}]}]}])";
    EXPECT_EQ(pixelsOf(readText(video, {"a.mp4", squarePng.size, 1, 9}), 0).bounds(), theSquare);
    EXPECT_EQ(readText(video, {"a.mp4", squarePng.size, 2, 9}).regions.size(), 1);
    EXPECT_THAT(readText(video, {"a.mp4", squarePng.size, 3, 9}).regions, IsEmpty());
}

TEST(Recognition, WhatIsNotUnderstoodIsAnError) {
    EXPECT_THAT(refusalOf(R"({"item": {"slots": []}, "annotations": [{"polygon": {}}]})"),
                Says("Darwin", "not a format that texelscope reads"));
    EXPECT_THAT(
        refusalOf(R"({"size": {}, "tags": [], "objects": [{"classTitle": "a", "points": {}}]})"),
        Says("Supervisely", "not a format"));
    for (const char* text :
         {"<?xml version=\"1.0\"?><svg/>", R"({"annotations": [{"thing": 1}]})",
          R"([{"annotations": [], "tracks": [{"a": 1}]}])", R"({"version": 1})"}) {
        EXPECT_THAT(refusalOf(text), Says("not a format")) << text;
    }
    EXPECT_THAT(refusalOf(studioTask(R"({"choices": ["cat"]})")), Says("no shape"));
    EXPECT_THAT(
        refusalOf(R"({"images": [{"id": 1}], "annotations": [{"image_id": 1, "caption": "a"}]})"),
        Says("holds no region"));
}

TEST(Results, AnImageWithNoDetectionsHasNoRegions) {
    const std::string text =
        R"([{"image_id": 7, "category_id": 1, "bbox": [1, 1, 2, 2], "score": 0.5}])";
    EXPECT_EQ(readText(text, {"000007.jpg"}).regions.at(0).identity,
              (Identity{.classId = "1", .imageId = "7", .score = 0.5}));
    EXPECT_THAT(readText(text, {"000008.jpg"}).regions, IsEmpty());
    EXPECT_THAT(refusalOf(text, {"photo.jpg"}), Says("image_id"));
}

TEST(Yolo, ALineGivesItsClassConfidenceAndTrack) {
    const auto identityOf = [](const std::string& line) {
        return readText(line + '\n' + line, squarePng).regions.at(0).identity;
    };
    EXPECT_EQ(identityOf("16 0.5 0.5 0.2 0.2"), Identity{.classId = "16"});
    EXPECT_EQ(identityOf("16 0.5 0.5 0.2 0.2 0.75"), (Identity{.classId = "16", .score = 0.75}));
    EXPECT_EQ(identityOf("1 0.5 0.5 0.2 0.2 0.75 3"),
              (Identity{.id = "3", .classId = "1", .score = 0.75}));
    EXPECT_EQ(identityOf("1 0.5 0.5 0.2 0.2 0.5 0.5 2 0.4 0.4 2"), Identity{.classId = "1"});
}

TEST(Text, BytesThatAreNotUnicodeGetOneNotice) {
    // The name is Windows-1251.
    const std::string name = "\xEA\xEE\xF2";
    const std::vector<std::string> texts{
        fmt::format("name,x,y,w,h\n{0},1,1,2,2\n{0},1,1,2,2\n", name),
        "{\"" + name + "\": [[1, 1], [5, 1], [5, 5]]}",
        R"({"images": [{"id": 1}], "categories": [{"id": 1, "name": ")" + name +
            R"("}], "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 2, 2]}]})",
        "<annotation><object><name>" + name +
            "</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox>"
            "</object></annotation>"};
    for (const std::string& text : texts) {
        std::vector<std::string> notices;
        EXPECT_EQ(readText(text, {}, collecting(notices)).regions.at(0).name, "êîò");
        EXPECT_THAT(notices, ElementsAre(Says("memory", "Windows-1252", "'êîò'", "UTF-8")));
    }
    const TempFolder folder;
    folder.write("classes.txt", name + "\nпёс\n");
    std::vector<std::string> notices;
    EXPECT_THAT(namesOf(readFileRegions(folder.write("a.txt", "0 .5 .5 .2 .2\n1 .5 .5 .2 .2"),
                                        squarePng, collecting(notices))),
                ElementsAre("êîò", "пёс"));
    EXPECT_THAT(notices, ElementsAre(Says("classes.txt", "Windows-1252")));
}

TEST(Text, SoDoesAProjectThatIsOpened) {
    const TempFolder folder;
    const std::string path =
        folder.write("p.json", "{\"format\": \"texelscope-project\", \"version\": 2, \"regions\": "
                               "[{\"name\": \"ni\xF1o\", \"parts\": []}]}");
    std::vector<std::string> notices;
    EXPECT_EQ(io::readProject(path, collecting(notices).notice).regions.at(0).name, "niño");
    EXPECT_THAT(notices, ElementsAre(Says("p.json", "Windows-1252")));
}

TEST(Text, ASaveKeepsSuchBytes) {
    const TempFolder folder;
    const std::string before = "{\"images\": [{\"id\": 1, \"file_name\": \"square.png\"}], "
                               "\"categories\": [{\"id\": 1, \"name\": "
                               "\"ni\xF1o\"}, {\"id\": 2, \"name\": \"b\"}], \"annotations\": "
                               "[{\"id\": 1, \"note\": \"\xE9\x81\", "
                               "\"image_id\": 1, \"category_id\": 2, \"bbox\": [1, 1, 2, 2]}]}";
    editAndSave(folder.write("a.json", before), squarePng,
                [](std::vector<Region>& regions) { regions[0].name = "niño"; });
    EXPECT_EQ(slurp(folder / "a.json"),
              replaced(before, "\"category_id\": 2", "\"category_id\": 1"));
}

TEST(LabelNumbers, EachKeepsItsOwnAndNoneIsShared) {
    const auto named = [](const char* name, Identity identity = {}) {
        return Region{.name = name, .identity = std::move(identity)};
    };
    EXPECT_THAT(labelNumbers(std::vector{named("door"), named("wall")}), ElementsAre(1, 2));
    EXPECT_THAT(labelNumbers(std::vector{named("door"), named("1"), named("big", {.number = 9}),
                                         named("wall"), named("copy", {.number = 9})}),
                ElementsAre(10, 1, 9, 4, 5));
    // These are classes.
    EXPECT_THAT(labelNumbers(std::vector{named("7", {.classId = "7"}), named("5"), named("5")}),
                ElementsAre(1, 2, 3));
}

} // namespace
} // namespace txs::test
