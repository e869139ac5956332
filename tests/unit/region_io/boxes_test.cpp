// Tables of boxes, tables of many images, YOLO's extra numbers, VIA and CVAT.

#include <cmath>
#include <random>
#include <sstream>

#include "helpers.hpp"

namespace txs::test {
namespace {

const io::RegionTarget ramp{"ramp.png", Size{200, 100}};

struct Reading {
    io::RegionSet set;
    std::vector<std::string> notices;
};

Reading reading(const std::string& text, const io::RegionTarget& target = ramp) {
    Reading result;
    result.set = readText(text, target, collecting(result.notices));
    return result;
}

TEST(BoxTable, EachWayToGiveABoxHasItsArea) {
    for (
        const char* text :
        {"name,x,y,width,height\ncar,10,20,30,40\n", "label;XMin;YMin;XMax;YMax\ncar;10;20;40;60\n",
         "filename,width,height,class,xmin,ymin,xmax,ymax\nramp.png,200,100,car,10,20,40,60\n",
         "class,cx,cy,w,h\ncar,25,40,30,40\n",
         " ,Label,Area,BX,BY,Width,Height\n1,car,9,10,20,30,40\n",
         "label,bbox-0,bbox-1,bbox-2,bbox-3\ncar,20,10,60,40\n",
         R"([{"name": "car", "x": 10, "y": 20, "width": 30, "height": 40}])",
         R"([{"name": "car", "box": {"x1": 10, "y1": 20, "x2": 40, "y2": 60}}])",
         R"({"predictions": [{"class": "car", "x": 25, "y": 40, "width": 30, "height": 40, "confidence": 0.9}]})"}) {
        SCOPED_TRACE(text);
        const auto [set, notices] = reading(text);
        EXPECT_THAT(namesOf(set), ElementsAre("car"));
        EXPECT_THAT(countsOf(set), ElementsAre(1200));
        EXPECT_EQ(pixelsOf(set, 0).bounds(), (Rect{10, 20, 30, 40}));
        EXPECT_THAT(notices, IsEmpty());
    }
}

TEST(BoxTable, ARowOfTotalsIsNoBox) {
    const auto [set, notices] =
        reading("name,x,y,w,h\na,1,2,3,4\ntotal,5,6,7,8\nTotal,6,8,10,12\n");
    EXPECT_THAT(namesOf(set), ElementsAre("a", "total"));
    EXPECT_THAT(notices, ElementsAre(Says("line 4", "total")));
}

TEST(BoxTable, AnAngleTurnsABoxClockwiseAboutItsCentre) {
    for (const char* text :
         {"cx,cy,w,h,angle\n50,50,40,20,30\n", "cx;cy;w;h;Angle (rad)\n50;50;40;20;0,5235988\n",
          R"([{"cx": 50, "cy": 50, "w": 40, "h": 20, "degrees": 30}])"}) {
        SCOPED_TRACE(text);
        const auto [set, notices] = reading(text);
        // (-20, -10) from the centre, turned by 30 degrees with y down, as by cv::RotatedRect.
        EXPECT_NEAR(firstRing(set)[0].x, 50 - 10 * std::sqrt(3.0) + 5, 1e-5);
        EXPECT_NEAR(firstRing(set)[0].y, 50 - 10 - 5 * std::sqrt(3.0), 1e-5);
        EXPECT_THAT(notices, IsEmpty());
    }
    EXPECT_THAT(refusalOf("cx,cy,w,h,theta\n50,50,40,20,0.5\n"), Says("line 2", "radians"));
    EXPECT_THAT(refusalOf("x,y,w,h,rotation\n50,50,40,20,30\n"), Says("line 2", "cx,cy,w,h"));
    EXPECT_EQ(pixelsOf(reading("cx,cy,w,h,degrees\n50,50,40,20,−90\n").set, 0).bounds(),
              (Rect{40, 30, 20, 40}));
    EXPECT_THAT(refusalOf("cx,cy,w,h,degrees\n50,50,40,20,(12)\n"), Says("not a number"));
    for (const char* upright :
         {"x,y,w,h,angle\n10,20,30,40,0\n", "BX,BY,Width,Height,Angle\n10,20,30,40,71.2\n"}) {
        EXPECT_EQ(pixelsOf(reading(upright).set, 0).bounds(), (Rect{10, 20, 30, 40}));
    }
}

TEST(BoxTable, IdsInAColumnOfFloatsAreWhole) {
    const Region region = readText("cls,track_id,x,y,w,h\n16.0,7.0,1,2,3,4\n").regions.at(0);
    EXPECT_EQ(region.name, "16");
    EXPECT_EQ(region.identity, (Identity{.id = "7", .classId = "16"}));
}

TEST(BoxTable, FourBareNumbersNeedTheOption) {
    EXPECT_THAT(refusalOf("10,20,30,40\n"), Says("--shapes"));
    EXPECT_THAT(countsOf(readText("10,20,30,40\n", ramp, {.numbers = io::NumberLayout::Corners})),
                ElementsAre(400));
    EXPECT_THAT(
        countsOf(readText("0.9,10,20,30,40\n", ramp, {.columns = {"-", "x", "y", "w", "h"}})),
        ElementsAre(1200));
}

TEST(VertexTable, NothingIsGuessedInSilence) {
    const auto blank = reading("x,y\n10,10\n20,10\n20,20\n10,20\n\n50,50\n60,50\n60,60\n50,60\n");
    EXPECT_THAT(countsOf(blank.set), ElementsAre(121, 121));
    EXPECT_THAT(blank.notices, ElementsAre(Says("line 7", "blank row")));

    const std::string hexagon = "a,10,10,1\na,30,5,1\na,50,10,1\na,50,40,0\na,30,45,0\na,10,40,0\n";
    EXPECT_THAT(countsOf(reading("name,x,y,visible\n" + hexagon).set), ElementsAre(1471));
    const auto unknown = reading("name,x,y,side\n" + hexagon);
    EXPECT_THAT(countsOf(unknown.set), ElementsAre(1471));
    EXPECT_THAT(unknown.notices, ElementsAre(Says("side", "--region-columns")));

    EXPECT_THAT(namesOf(reading("name,x,y\na,1,1\na,9,1\na,9,9\n# 2,1,1\n# 2,9,1\n# 2,9,9\n").set),
                ElementsAre("a", "# 2"));
    EXPECT_THAT(countsOf(reading("20,20,180,20,160,90,40,90\n").set), ElementsAre(10011));

    const std::string fractions = R"({"drive": [[0.1, 0.2], [0.9, 0.2], [0.8, 0.9], [0.2, 0.9]]})";
    EXPECT_THAT(reading(fractions).notices, ElementsAre(Says("0..1", "--fractions")));
    EXPECT_THAT(countsOf(readText(fractions, ramp, {.fractions = true})), ElementsAre(10011));
    EXPECT_THAT(refusalOf(R"({"type": "Polygon", "coordinates": [[[5, 42], [15, 42], [15, 48]]],
                              "crs": {"properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}})"),
                Says("not pixels"));
}

TEST(VertexTable, NapariFillsByPixelCentresAndKeepsPaths) {
    const auto [set, notices] =
        reading("index,shape-type,vertex-index,axis-0,axis-1\n"
                "0,polygon,0,0.6,0.6\n0,polygon,1,0.6,4.4\n0,polygon,2,3.4,4.4\n"
                "0,polygon,3,3.4,0.6\n1,path,0,5,6\n1,path,1,7,8\n");
    EXPECT_EQ(pixelsOf(set, 0).bounds(), (Rect{1, 1, 4, 3}));
    EXPECT_EQ(set.marks.at(0).points, (Ring{{6, 5}, {8, 7}}));
    EXPECT_EQ(reading("axis-1,axis-0,shape-type\n6,5,line\n8,7,line\n").set.marks.at(0).points,
              set.marks.at(0).points);
    EXPECT_THAT(notices, ElementsAre(Says("1 shape with no area")));
}

TEST(YoloExtras, KeypointsAndTrackIdsFollowTheBox) {
    const TempFolder folder;
    folder.write("data.yaml", "kpt_shape: [2, 2]\nnames: [figure]\n");
    EXPECT_THAT(
        countsOf(readFileRegions(
            folder.write("labels/ramp.txt", "0 0.5 0.5 0.4 0.6 0.5 0.25 0.4 0.45\n"), ramp)),
        ElementsAre(4800));
    EXPECT_THAT(countsOf(reading("0 0.5 0.5 0.4 0.6 0.5 0.25 2 0.4 0.45 2 0.6 0.45 2\n").set),
                ElementsAre(4800));
    EXPECT_THAT(countsOf(reading("0 0.5 0.5 0.4 0.6 1\n0 0.5 0.5 0.4 0.6 2\n").set),
                ElementsAre(4800, 4800));
    EXPECT_THAT(countsOf(reading("0 0.5 0.5 0.4 0.6 0.91 17\n").set), ElementsAre(4800));
    const auto doubtful = reading("0 0.5 0.5 0.4 0.6 0.91 1\n");
    EXPECT_THAT(countsOf(doubtful.set), ElementsAre(4800));
    EXPECT_THAT(doubtful.notices, ElementsAre(Says("track id", "--shapes")));
}

TEST(Via, ReadsEachVersionAndShape) {
    const auto [set, notices] =
        reading(R"({"_via_img_metadata": {"ramp.png1": {"filename": "ramp.png", "regions": [
      {"shape_attributes": {"name": "polygon", "all_points_x": [20, 180, 160], "all_points_y": [20, 20, 90]}, "region_attributes": {"kind": "zone"}},
      {"shape_attributes": {"name": "rect", "x": 1, "y": 2, "width": 9, "height": 4}, "region_attributes": {"kind": {"a": true, "b": false}}},
      {"shape_attributes": {"name": "ellipse", "cx": 50, "cy": 50, "rx": 20, "ry": 5, "theta": 0}, "region_attributes": {}},
      {"shape_attributes": {"name": "polyline", "all_points_x": [1, 2], "all_points_y": [3, 4]}, "region_attributes": {}}]}}})");
    EXPECT_THAT(namesOf(set), ElementsAre("zone", "a", "3"));
    EXPECT_THAT(countsOf(set), ElementsAre(5751, 36, testing::_));
    EXPECT_EQ(pixelsOf(set, 2).bounds(), (Rect{30, 45, 41, 11}));
    EXPECT_EQ(set.marks.at(0).points, (Ring{{1, 3}, {2, 4}}));
    EXPECT_THAT(
        countsOf(
            reading(R"({"file": {"1": {"fname": "ramp.png"}}, "view": {"1": {"fid_list": ["1"]}},
        "metadata": {"x": {"vid": "1", "z": [], "xy": [7, 20, 20, 180, 20, 160, 90], "av": {}}}})")
                .set),
        ElementsAre(5751));
    EXPECT_THAT(
        countsOf(
            reading("filename,region_shape_attributes,region_attributes\n"
                    R"(ramp.png,"{""name"":""rect"",""x"":1,""y"":2,""width"":9,""height"":4}",{})")
                .set),
        ElementsAre(36));
}

TEST(Cvat, ReadsShapesMasksAndTracks) {
    const auto [set, notices] =
        reading(R"(<annotations><image name="ramp.png" width="200" height="100">
      <polygon label="a &amp; b" points="20.00,20.00;180.00,20.00;160.00,90.00"/>
      <box label="turned" xtl="10" ytl="20" xbr="30" ybr="24" rotation="90"/>
      <mask label="mask" left="5" top="6" width="3" height="2" rle="1, 3, 2"/>
      <polyline label="edge" points="1,2;3,4"/><tag label="day"/></image></annotations>)");
    EXPECT_THAT(namesOf(set), ElementsAre("a & b", "turned", "mask"));
    EXPECT_EQ(countsOf(set)[0], 5751);
    EXPECT_EQ(pixelsOf(set, 1).bounds(), (Rect{18, 12, 4, 20}));
    EXPECT_EQ(pixelsOf(set, 2), (SpanMask{{{6, 6, 8}, {7, 5, 6}}}));
    EXPECT_THAT(set.marks, ElementsAre(Mark{"edge", Mark::Kind::Line, {{1, 2}, {3, 4}}}));

    const std::string video = R"(<annotations><track label="car">
      <box frame="3" outside="0" xtl="1" ytl="1" xbr="2" ybr="2"/>
      <box frame="4" outside="1" xtl="1" ytl="1" xbr="2" ybr="2"/></track></annotations>)";
    EXPECT_THAT(countsOf(readText(video, {"frame_000003.png"})), ElementsAre(1));
    EXPECT_THAT(readText(video, {"frame_000004.png"}).regions, IsEmpty());
    EXPECT_THAT(refusalOf("<annotations>\n<image></annotations>"), Says("line 2", "XML"));
}

TEST(ManyImages, RandomPolygonsReadBackFromEachFormat) {
    std::mt19937 random(3);
    for (int round = 0; round < 20; ++round) {
        std::vector<std::vector<Region>> images(2 + random() % 3);
        std::ostringstream table;
        std::ostringstream via;
        std::ostringstream cvat;
        std::ostringstream boxes;
        for (std::size_t image = 0; image < images.size(); ++image) {
            const std::string file = "p" + std::to_string(image) + ".png";
            via << '"' << file << R"(": {"filename": ")" << file << R"(", "regions": [)";
            cvat << "<image name=\"" << file << "\">";
            for (std::size_t count = 1 + random() % 4; count > 0; --count) {
                const std::string name = "r" + std::to_string(count);
                Ring ring(3 + random() % 5);
                std::ostringstream xs;
                std::ostringstream ys;
                cvat << "<polygon label=\"" << name << "\" points=\"";
                for (Point& at : ring) {
                    at = {static_cast<double>(random() % 800) / 4,
                          static_cast<double>(random() % 400) / 4};
                    table << file << ',' << name << ',' << at.x << ',' << at.y << '\n';
                    xs << at.x << ',';
                    ys << at.y << ',';
                    cvat << at.x << ',' << at.y << ';';
                }
                cvat << "\"/>";
                via << R"({"region_attributes": {"name": ")" << name
                    << R"("}, "shape_attributes": {"name": "polygon", "all_points_x": [)"
                    << xs.str() << R"(], "all_points_y": [)" << ys.str() << "]}},";
                boxes << file << ',' << ring[0].x << ',' << ring[0].y << ",7,2.5\n";
                images[image].push_back(Region::polygon(ring, FillRule::OpenCv, name));
            }
            via << "]},";
            cvat << "</image>";
        }
        for (std::size_t image = 0; image < images.size(); ++image) {
            const io::RegionTarget target{"p" + std::to_string(image) + ".png"};
            for (const std::string& text : {"image,name,x,y\n" + table.str(), '{' + via.str() + '}',
                                            "<annotations>" + cvat.str() + "</annotations>"}) {
                ASSERT_EQ(readText(text, target).regions, images[image]) << text;
            }
            const io::RegionSet read = readText("image,x,y,w,h\n" + boxes.str(), target);
            ASSERT_EQ(read.regions.size(), images[image].size());
            const Point at = images[image][0].parts[0].rings[0][0];
            EXPECT_EQ(firstRing(read), box(at.x, at.y, at.x + 7, at.y + 2.5));
        }
    }
}

TEST(ManyImages, AnotherFoldersLabelsAreNotTakenByStem) {
    const TempFolder folder;
    folder.write("labels/day/1.txt", "0 0.5 0.5 0.4 0.6\n");
    folder.write("coco.json", R"({"images": [{"id": 1, "file_name": "day/1.png"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 8, 8]}]})");
    folder.write("boxes.csv", "image,x,y,w,h\nday/1.png,1,1,8,8\nday/2.png,1,1,8,8\n");
    const io::RegionTarget night{folder / "frames/night/1.png", ramp.size};
    for (const char* name : {"labels", "coco.json", "boxes.csv"}) {
        SCOPED_TRACE(name);
        EXPECT_EQ(
            readFileRegions(folder / name, {folder / "frames/day/1.png", ramp.size}).regions.size(),
            1);
        EXPECT_THAT(messageOf([&] { readFileRegions(folder / name, night); }),
                    Says("night/1.png", "another folder", "--ignore-folders"));
        EXPECT_EQ(readFileRegions(folder / name, night, {.ignoreFolders = true}).regions.size(), 1);
    }
}

TEST(GeoJsonWriter, CrossingEdgesBecomeValidPolygonsWithTheSamePixels) {
    const TempFolder folder;
    const Region overlapping{"a",
                             FillRule::Center,
                             {{.rings = {box(10, 10, 50, 50)}}, {.rings = {box(30, 30, 70, 70)}}}};
    const io::RegionSet set{{overlapping, Region::polygon({{10, 10}, {60, 60}, {60, 10}, {10, 60}},
                                                          FillRule::Center, "b")}};
    io::writeRegions(folder / "a.geojson", formatNamed("geojson"), set);
    const io::RegionSet read = readFileRegions(folder / "a.geojson");
    EXPECT_EQ(pixelsOf(read, 0), pixelsOf(set, 0));
    EXPECT_EQ(pixelsOf(read, 1), pixelsOf(set, 1));
    EXPECT_EQ(read.regions[0].parts.size(), 1);
    EXPECT_EQ(firstRing(read).size(), 8);
    EXPECT_GT(firstRing(read, 1).size(), 4);
}

TEST(BoxTable, AStatedImageSizeIsChecked) {
    for (const std::string text :
         {"filename,width,height,class,xmin,ymin,xmax,ymax\nramp.png,400,200,car,20,20,60,40\n",
          "label,bbox_x,bbox_y,bbox_width,bbox_height,image_width,image_height\ncar,20,20,40,20,"
          "400,200\n"}) {
        EXPECT_THAT(refusalOf(text, ramp), Says("400x200", "200x100"));
        EXPECT_THAT(countsOf(readText(text, ramp, {.rescale = true})), ElementsAre(20 * 10));
    }
    EXPECT_THAT(countsOf(readText(
                    "file,width,height,xmin,ymin,xmax,ymax\nramp.png,40,20,20,20,60,40\n", ramp)),
                ElementsAre(40 * 20));
}

TEST(BoxTable, OtherToolsRowsDoNotPassForShapesInSilence) {
    const std::vector<std::pair<std::string, std::string>> doubted{
        {" ,Area,X,Y\n1,200,20,15\n2,200,50,15\n3,210,50,45\n", "Area"},
        {",x,y\n0,10,10\n1,30,10\n2,30,30\n0,50,10\n1,70,10\n2,70,30\n", "line 5"},
        {"scan,xmin,ymin,xmax,ymax\nramp,10,10,30,20\nother,10,10,40,20\n", "scan"},
        {"Car 0.00 0 -1.58 10.0 10.0 30.0 20.0 1.65 1.67 3.64 -0.65 1.71 46.70 -1.59\n",
         "--region-columns"}};
    for (const auto& [text, word] : doubted) {
        EXPECT_THAT(reading(text).notices, ElementsAre(Says(word))) << text;
    }
    EXPECT_THAT(reading(",x,y\n0,10,10\n1,30,10\n2,30,30\n").notices, IsEmpty());
}

TEST(YoloExtras, ClassListsAreFoundAsOtherSystemsSaveThem) {
    const std::vector<std::pair<std::string, std::string>> lists{
        {"Classes.TXT", "car\n"}, {"data.yaml", "names:\r  0: car\r  1: ''\r"}};
    for (const auto& [name, text] : lists) {
        const TempFolder set;
        set.write(name, text);
        const std::string labels = set.write("a.txt", "0 .5 .5 .2 .2\n1 .5 .5 .2 .2\n");
        EXPECT_THAT(namesOf(readFileRegions(labels, ramp)), ElementsAre("car", "1")) << name;
    }
}

} // namespace
} // namespace txs::test
