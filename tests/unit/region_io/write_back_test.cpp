#include <cmath>
#include <random>
#include <set>

#include "editing.hpp"
#include "io/regions/imagej/zip_archive.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;
using Regions = std::vector<Region>;

constexpr Size photoSize{200, 100};
const io::RegionTarget photoA{"a.png", photoSize};
const io::RegionTarget photoB{"b.png", photoSize};

const std::string cocoSet =
    R"({"info": {"year": 2017.0}, "licenses": [{"id": 1, "name": "caf\u00e9"}],
 "images": [{"id": 7, "file_name": "a.png", "width": 200, "height": 100, "license": 1},
            {"id": 9, "file_name": "b.png", "width": 200, "height": 100}],
 "annotations": [
  {"id": 50, "image_id": 9, "category_id": 3, "segmentation": [[1.50, 1, 9, 1, 9, 9]], "area": 3e1},
  {"id": 12, "image_id": 7, "category_id": 3, "segmentation": [[10, 10, 20, 10, 20, 20, 10, 20]], "area": 99.5, "bbox": [10, 10, 10, 10], "keypoints": [12, 12, 2], "attributes": {"x": null}},
  {"id": 900100000013, "image_id": 7, "category_id": 5, "iscrowd": 1, "segmentation": {"counts": [0, 5, 19995], "size": [100, 200]}}],
 "categories": [{"id": 3, "name": "cat", "supercategory": "pet"}, {"id": 5, "name": "dog"}]})";

void widenFirst(Regions& regions) {
    regions.at(0).parts = {{.rings = {box(10, 10, 30, 20)}}};
}

TEST(CocoSave, ChangesOnlyTheEditedAnnotation) {
    const TempFolder folder;
    const std::string path = folder.write("set.json", cocoSet);
    const io::SavedLabels saved = editAndSave(path, photoA, widenFirst);
    EXPECT_EQ(
        slurp(path),
        replaced(cocoSet,
                 R"([[10, 10, 20, 10, 20, 20, 10, 20]], "area": 99.5, "bbox": [10, 10, 10, 10])",
                 R"([[10,10,30,10,30,20,10,20]], "area": 200, "bbox": [10,10,20,10])"));
    EXPECT_THAT(saved.notices, IsEmpty());
    EXPECT_THAT(saved.backups, ElementsAre(path + ".bak"));
    EXPECT_EQ(slurp(path + ".bak"), cocoSet);
}

TEST(CocoSave, UndoAfterSavingRestoresEveryByteAndKeepsOneBackup) {
    const TempFolder folder;
    const std::string path = folder.write("set.json", cocoSet);
    io::LabelSet set(path);
    edit(set, photoA, widenFirst);
    EXPECT_TRUE(set.isUnsaved("a.png"));
    EXPECT_FALSE(set.isUnsaved("b.png"));
    set.save();
    edit(set, photoA, [&](Regions& regions) { regions = set.read(photoA)->set->regions; });
    EXPECT_THAT(set.changedOnDisk(), IsEmpty());
    EXPECT_THAT(set.save().backups, IsEmpty());
    EXPECT_EQ(slurp(path), cocoSet);
}

TEST(CocoSave, AddsClassesImagesAndIdsThatAreNew) {
    const TempFolder folder;
    const std::string path = folder.write("set.json", cocoSet);
    io::LabelSet set(path);
    const io::RegionTarget photoC{"c.png", photoSize};
    edit(set, photoC, [&](Regions& regions) {
        regions.push_back(Region::polygon(box(0, 0, 4, 4), set.rule(), "eel"));
    });
    edit(set, photoB, [](Regions& regions) { regions.clear(); });
    EXPECT_THAT(set.classes(), ElementsAre("cat", "dog", "eel"));
    set.save();
    EXPECT_THAT(namesOf(readFileRegions(path, photoC)), ElementsAre("eel"));
    EXPECT_THAT(countsOf(readFileRegions(path, photoC)), ElementsAre(16));
    EXPECT_THAT(readFileRegions(path, photoB).regions, IsEmpty());
    EXPECT_THAT(slurp(path), HasSubstr(R"({"id":900100000014,"image_id":10,"category_id":6)"));
}

TEST(CocoSave, AChangeOnDiskIsNoticedAndOtherImagesKeepIt) {
    const TempFolder folder;
    const std::string path = folder.write("set.json", cocoSet);
    io::LabelSet set(path);
    edit(set, photoA, widenFirst);
    const std::string theirs = replaced(cocoSet, "[[1.50, 1,", "[[2.125, 1,");
    io::writeFile(path, theirs);
    EXPECT_THAT(set.changedOnDisk(), ElementsAre(path));
    EXPECT_EQ(slurp(set.save().backups.at(0)), theirs);
    EXPECT_EQ(firstRing(readFileRegions(path, photoB))[0].x, 2.125);
    EXPECT_EQ(countsOf(readFileRegions(path, photoA))[0], 200);
}

TEST(CocoSave, RecoveredEditsSaveAsTheFirstWould) {
    const TempFolder folder;
    const std::string direct = folder.write("direct.json", cocoSet);
    editAndSave(direct, photoA, widenFirst);
    io::LabelSet crashed(folder.write("crashed.json", cocoSet));
    edit(crashed, photoA, widenFirst);
    const auto recovered = io::LabelSet::recover(crashed.unsavedText());
    EXPECT_THAT(recovered->changedOnDisk(), IsEmpty());
    recovered->save();
    EXPECT_EQ(slurp(crashed.path()), slurp(direct));
}

TEST(CocoSave, ABoxStaysABox) {
    const TempFolder folder;
    const std::string before =
        R"({"images": [{"id": 0, "file_name": "a.png", "width": 200, "height": 100}],
        "annotations": [{"id": 0, "image_id": 0, "category_id": 1, "bbox": [20, 10, 30, 40], "area": 1200, "segmentation": []}]})";
    const std::string path = folder.write("set.json", before);
    EXPECT_THAT(countsOf(readFileRegions(path, photoA)), ElementsAre(1200));
    editAndSave(path, photoA,
                [](Regions& regions) { regions[0].parts = {rectangle(5, 6, 15, 8)}; });
    EXPECT_EQ(slurp(path),
              replaced(before, R"([20, 10, 30, 40], "area": 1200)", R"([5,6,10,2], "area": 20)"));
}

const std::string labelMeFile = R"({"version": "5.2", "flags": {"blurred": true}, "shapes": [
  {"label": "edge", "points": [[1, 1], [5.0, 5]], "shape_type": "line"},
  {"label": "door", "points": [[10, 10], [20, 20]], "shape_type": "rectangle", "description": "oak"},
  {"label": "hole", "points": [[50, 50], [53, 54]], "shape_type": "circle"}],
 "imagePath": "a.png", "imageData": "AAAA", "imageHeight": 100, "imageWidth": 200})";

TEST(FolderSave, LabelMeKeepsAllElseAndLeavesOtherFilesAlone) {
    const TempFolder folder;
    const std::string path = folder.write("labels/a.json", labelMeFile);
    const std::string other = folder.write("labels/b.json", labelMeFile);
    const std::uint64_t stamp = io::fileStamp(other);
    io::LabelSet set(folder / "labels");
    edit(set, photoB, [](Regions& regions) { regions[0].visible = false; });
    edit(set, photoA, [](Regions& regions) { regions[0].parts = {rectangle(10, 10, 25, 20)}; });
    EXPECT_THAT(set.save().files, ElementsAre(path));
    EXPECT_EQ(slurp(path), replaced(labelMeFile, "[[10, 10], [20, 20]]", "[[10,10],[25,20]]"));
    EXPECT_EQ(io::fileStamp(other), stamp);
}

TEST(FolderSave, GeoJsonKeepsPropertiesAndPoints) {
    const std::string before = R"({"type": "FeatureCollection", "features": [
  {"type": "Feature", "geometry": {"type": "Point", "coordinates": [3, 4]}},
  {"type": "Feature", "id": "u-1", "geometry": {"type": "Polygon", "coordinates": [[[10, 10], [20, 10], [20, 20], [10, 10]]], "plane": {"c": -1, "z": 2, "t": 0}},
   "properties": {"name": "x", "measurements": {"Area": NaN}}}]})";
    const TempFolder folder;
    const std::string path = folder.write("labels/a.geojson", before);
    editAndSave(folder / "labels", photoA,
                [](Regions& regions) { regions[0].parts[0].rings[0][2].y = 40; });
    EXPECT_EQ(slurp(path), replaced(before, "[[10, 10], [20, 10], [20, 20], [10, 10]]",
                                    "[[10,10],[20,10],[20,40],[10,10]]"));
}

TEST(FolderSave, YoloKeepsKeypointsAndAddsAClassToTheSetsOwnList) {
    const TempFolder folder;
    const std::string yaml =
        "# pets\r\nkpt_shape: [1, 3]\r\nnc: 1\r\nnames:\r\n  0: cat\r\nval: images\r\n";
    folder.write("data.yaml", yaml);
    const std::string path = folder.write(
        "labels/train/a.txt", "0 0.5 0.5 0.4 0.6 0.50 0.25 2\r\n0 0.10 0.1 0.1 0.1 0.1 0.1 1\r\n");
    editAndSave(folder / "labels", {folder / "images/train/a.png", photoSize},
                [](Regions& regions) {
                    regions[0].parts = {rectangle(50, 25, 150, 75)};
                    regions[1].name = "dog";
                });
    EXPECT_EQ(slurp(path), "0 0.5 0.5 0.5 0.5 0.50 0.25 2\r\n1 0.10 0.1 0.1 0.1 0.1 0.1 1\r\n");
    EXPECT_EQ(slurp(folder / "data.yaml"),
              replaced(replaced(yaml, "nc: 1", "nc: 2"), "cat\r\n", "cat\r\n  1: \"dog\"\r\n"));
}

TEST(FolderSave, ANewYoloLineHasTheFormOfTheOthers) {
    const TempFolder folder;
    const auto withBox = [&](const std::string& line) {
        const std::string path = folder.write("x/y/labels/a.txt", line);
        editAndSave(folder / "x/y/labels", photoA, [](Regions& regions) {
            regions.push_back({.name = regions[0].name,
                               .rule = FillRule::Center,
                               .parts = {rectangle(50, 25, 150, 75)}});
        });
        return slurp(path).substr(line.size());
    };
    const std::string polygon = withBox("0 0.1 0.1 0.2 0.1 0.2 0.2\n");
    EXPECT_EQ(std::ranges::count(polygon, ' '), 8) << polygon;
    folder.write("x/y/data.yaml", "kpt_shape: [1, 3]\nnames: [cat]\n");
    EXPECT_EQ(withBox("0 0.1 0.1 0.1 0.1 0.1 0.1 1\n"), "0 0.5 0.5 0.5 0.5 0 0 0\n");
}

TEST(FolderSave, ARefusalChangesNoFile) {
    const TempFolder folder;
    const std::string line = "0 0.5 0.5 0.4 0.6\n";
    folder.write("x/y/labels/a.txt", line);
    folder.write("x/y/labels/b.txt", line);
    io::LabelSet set(folder / "x/y/labels");
    edit(set, photoA, [](Regions& regions) { regions.clear(); });
    edit(set, photoB, [](Regions& regions) { regions[0].name = "dog"; });
    EXPECT_THAT(messageOf([&] { set.save(); }), Says("b.txt", "classes.txt", "dog"));
    EXPECT_EQ(slurp(folder / "x/y/labels/a.txt"), line);
    EXPECT_EQ(set.unsavedImages().size(), 2);
}

TEST(FolderSave, NumbersThatAnOptionExplainsAreNotWrittenBack) {
    const TempFolder folder;
    const std::string path = folder.write("a.txt", "0 0.1 0.1 0.4 0.6\n");
    EXPECT_THAT(io::LabelSet(path).whyReadOnly(), IsEmpty());
    EXPECT_THAT(io::LabelSet(path, {.numbers = io::NumberLayout::Corners}).whyReadOnly(),
                Says("export"));
}

TEST(ImageJSave, KeepsTheOtherRoisAndTheEditedOnesPlane) {
    const TempFolder folder;
    const std::string path = folder / "RoiSet.zip";
    const auto oval = [](double right) {
        return shapePart({Shape::Kind::Ellipse, {10, 10}, {right, 30}}, FillRule::Center);
    };
    const Mark axon{"axon", Mark::Kind::Line, {{1, 2}, {30, 2}, {30, 9.5}}, 2.5, {1, 2, 3}};
    io::writeRegions(path, formatNamed("imagej"),
                     {.regions = {{"cell", FillRule::Center, {oval(40)}, {}, true, {1, 4, 2}},
                                  Region::polygon(box(1, 1, 5, 5), FillRule::Center, "square")},
                      .marks = {axon}});
    const auto before = io::region_io::unzip(slurp(path), ".roi");
    editAndSave(path, photoA, [&](Regions& regions) { regions[0].parts = {oval(60)}; });
    const auto after = io::region_io::unzip(slurp(path), ".roi");
    ASSERT_EQ(after.size(), 3);
    // Only the right side differs, at byte 15.
    EXPECT_EQ(after[0].bytes, std::string(before[0].bytes).replace(15, 1, 1, 60));
    EXPECT_EQ(after[1].bytes, before[1].bytes);
    EXPECT_EQ(after[2].bytes, before[2].bytes);
    EXPECT_THAT(readFileRegions(path).marks, ElementsAre(axon));
}

/// In an order that does not depend on where a file puts a region that comes back.
auto namedPixels(const Regions& regions) {
    std::multiset<std::pair<std::string, std::vector<int>>> all;
    for (const Region& region : regions) {
        std::vector<int> numbers;
        for (const Span& span : rasterize(region, Rect::of(photoSize)).spans) {
            numbers.insert(numbers.end(), {span.y, span.begin, span.end});
        }
        all.emplace(region.name, numbers);
    }
    return all;
}

TEST(WriteBack, RandomEditsReadBackThroughManySaves) {
    std::mt19937 random(11);
    const auto number = [&](unsigned end) { return static_cast<double>(random() % (4 * end)) / 4; };
    const auto shape = [&]() -> Part {
        const Point at{number(150), number(60)};
        return random() % 2 == 0 ? rectangle(std::floor(at.x), std::floor(at.y), 160, 70)
                                 : Part{.rings = {{at,
                                                   {at.x + 9 + number(30), at.y + number(4)},
                                                   {at.x + number(4), at.y + 9 + number(20)}}}};
    };
    for (const auto& [format, name] : {std::pair{"coco", "a.json"},
                                       {"labelme", "a.json"},
                                       {"yolo", "a.txt"},
                                       {"geojson", "a.geojson"},
                                       {"imagej", "a.zip"}}) {
        const TempFolder folder;
        io::writeRegions(folder / name, formatNamed(format),
                         {{{"cat", FillRule::Center, {rectangle(1, 1, 9, 9)}},
                           {"dog", FillRule::Center, {rectangle(5, 5, 19, 9)}}},
                          photoSize,
                          "a.png"});
        const std::string path = std::string_view(format) == "coco" ? folder / name : folder.path();
        for (int session = 0; session < 6; ++session) {
            io::LabelSet set(path);
            for (int round = 0; round < 5; ++round) {
                Regions wanted;
                edit(set, photoA, [&](Regions& regions) {
                    std::erase_if(regions, [&](const Region&) { return random() % 5 == 0; });
                    regions.push_back({"cat", set.rule(), {shape()}});
                    Region& reshaped = regions[random() % regions.size()];
                    reshaped.rule = set.rule();
                    reshaped.parts = {shape()};
                    regions[random() % regions.size()].name =
                        "kind " + std::to_string(random() % 4);
                    wanted = regions;
                });
                set.save();
                ASSERT_EQ(namedPixels(readFileRegions(path, photoA).regions), namedPixels(wanted))
                    << set.formatName() << ", session " << session << ", round " << round;
            }
        }
        keepAsSeed(slurp(folder / name));
    }
}

} // namespace
} // namespace txs::test
