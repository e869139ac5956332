#include <csignal>
#include <iterator>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "core/shape.hpp"
#include "desktop.hpp"
#include "io/json.hpp"
#include "io/regions/format.hpp"

namespace txs::test {
namespace {

using Leaves = std::map<std::string, std::string>;
using testing::ElementsAre;

constexpr ImageFormat labelled{400, 300, 1, SampleType::U8};

void addLeaves(io::JsonValue value, const std::string& place, Leaves& leaves) {
    if (value.isObject()) {
        for (const auto& [key, member] : io::JsonObject(value).members()) {
            addLeaves(member, fmt::format("{}/{}", place, key), leaves);
        }
    } else if (value.isArray()) {
        for (std::size_t index = 0; index < value.size(); ++index) {
            addLeaves(value[index], place + '/' + std::to_string(index), leaves);
        }
    } else {
        leaves[place] = value.identifier();
    }
}

/// Every value of a JSON file, by a path such as /annotations/3/area.
Leaves leavesOf(const std::string& path) {
    const io::JsonDocument json(slurp(path));
    Leaves leaves;
    addLeaves(json.root(), "", leaves);
    return leaves;
}

/// The values that are new or differ. One that has gone is "gone".
Leaves changesFrom(const Leaves& before, Leaves after) {
    for (const auto& [place, value] : before) {
        if (const auto [kept, added] = after.emplace(place, "gone");
            !added && kept->second == value) {
            after.erase(kept);
        }
    }
    return after;
}

class DataSet : public Desktop {
protected:
    /// a.png has a cat, b.png a dog and a cat, and c.png is in no list.
    DataSet() {
        for (const int index : {0, 1, 2}) {
            save(fmt::format("images/{:c}.png", 'a' + index), filled(labelled, 10 * (index + 1)));
        }
        folder.write("set.json", R"({"info": {"year": 2020},
"images": [{"id": 1, "file_name": "a.png", "width": 400, "height": 300},
           {"id": 2, "file_name": "b.png", "width": 400, "height": 300}],
"categories": [{"id": 4, "name": "cat"}, {"id": 6, "name": "dog"}, {"id": 9, "name": "traffic light"}],
"annotations": [
{"id": 11, "image_id": 1, "category_id": 4, "area": 1600, "bbox": [200, 200, 40, 40], "mood": "calm",
 "segmentation": [[200, 200, 240, 200, 240, 240, 200, 240]]},
{"id": 12, "image_id": 2, "category_id": 6, "area": 2500, "bbox": [100, 200, 50, 50],
 "segmentation": [[100, 200, 150, 200, 150, 250, 100, 250]]},
{"id": 13, "image_id": 2, "category_id": 4, "area": 900, "bbox": [300, 200, 30, 30],
 "segmentation": [[300, 200, 330, 200, 330, 230, 300, 230]]}]})");
        original = leavesOf(folder / "set.json");
    }

    void open(const std::string& regions = "set.json") {
        start("images --regions " + regions);
        showActualPixels(labelled.size(), true, true);
    }
    void stepTo(const std::string& key, const std::string& title) {
        keys(key);
        ASSERT_TRUE(titleBecomes(title));
    }
    /// Waits until the title has lost its star.
    void expectSaved() {
        EXPECT_TRUE(eventually([&] { return !title().starts_with('*'); }))
            << slurp(folder / ".errors");
    }
    Leaves changes() { return changesFrom(original, leavesOf(folder / "set.json")); }

    Leaves original;
};

TEST_F(Desktop, MovingOneVertexOfCocoChangesOneAnnotation) {
    REQUIRE_TEST_DATA();
    shell(fmt::format("cp -r '{}' coco && chmod -R u+w coco", dataPath("coco")));
    const std::string file = folder / "coco/instances_val2017.json";
    const std::string text = slurp(file);
    const Leaves before = leavesOf(file);
    const auto set = io::openRegions(file)->regionsFor({"000000252219.jpg"});
    const Point vertex = set->regions.at(0).parts.at(0).rings.at(0).at(0);

    start("coco/val2017 --regions coco/instances_val2017.json");
    showActualPixels(*set->imageSize, true, true);
    keys("Tab");
    drag({{std::floor(vertex.x), std::floor(vertex.y)}, {300, 20}});
    ASSERT_TRUE(titleBecomes("*000000252219.jpg"));
    keys("ctrl+s Return ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);

    const Leaves changed = changesFrom(before, leavesOf(file));
    ASSERT_FALSE(changed.empty());
    const std::string first = changed.begin()->first;
    const std::string annotation = first.substr(0, first.rfind('/'));
    EXPECT_EQ(before.at(annotation + "/image_id"), "252219");
    for (const auto& [place, value] : changed) {
        EXPECT_THAT(place,
                    testing::MatchesRegex(annotation + "/(area|bbox/.|segmentation/0/[01])"));
    }
    EXPECT_EQ(changed.at(annotation + "/segmentation/0/0"), "300");
    EXPECT_EQ(changed.at(annotation + "/bbox/1"), "20");
    EXPECT_EQ(slurp(file + ".bak"), text);
}

TEST_F(DataSet, EditsStayWithTheirImageAndUndoGoesThere) {
    open();
    keys("Tab alt+Right");
    stepTo("Next", "*b.png");
    EXPECT_THAT(copied("ctrl+c", "[100, 200]"), testing::Not(HasSubstr("[201")));
    keys("Tab Delete");
    stepTo("Prior", "*a.png");
    copied("ctrl+c", "[[201, 200]");

    keys("ctrl+s Return");
    expectSaved();
    EXPECT_EQ(leavesOf(folder / "set.json").at("/annotations/1/id"), "13");
    stepTo("ctrl+z", "*b.png");
    keys("ctrl+s");
    expectSaved();
    stepTo("ctrl+z", "*a.png");
    keys("ctrl+s ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    EXPECT_EQ(shell("texelscope measure images/[ab].png --regions set.json | sort"),
              shell("texelscope measure images/[ab].png --regions set.json.bak | sort"));
    EXPECT_THAT(slurp(folder / "set.json"), testing::ContainsRegex(R"("id": ?12,)"));
}

TEST_F(DataSet, ANewRegionTakesItsClassAndEachImageIsMeasuredWithItsOwn) {
    open();
    stepTo("End", "c.png");
    keys("r");
    drag({{20, 200}, {60, 220}});
    shell("xdotool type LIG && xdotool key Return");
    drag({{120, 200}, {130, 210}});
    keys("Escape");
    drag({{220, 200}, {230, 220}});
    keys("Escape q");
    shell("xdotool type ca && xdotool key Down Return");
    answer("ctrl+t", "table.csv");
    keys("m");
    std::vector<std::string> rows;
    for (const Row& row : csvRows(slurp(written("table.csv")))) {
        rows.push_back(fmt::format("{} {} {} {}", row.at(0), row.at(2), row.at(4), row.at(6)));
    }
    EXPECT_THAT(rows, ElementsAre("file region count mean", "images/a.png cat 1600 10",
                                  "images/b.png dog 2500 20", "images/b.png cat 900 20",
                                  "images/c.png traffic light 800 30",
                                  "images/c.png traffic light 100 30", "images/c.png ca 200 30"));

    keys("ctrl+shift+c Return");
    const std::string command = copied("Escape", "measure --regions");
    EXPECT_EQ(csvRows(shell(command)).size(), rows.size());
    const Leaves changed = changes();
    EXPECT_EQ(changed.at("/annotations/3/category_id"), "9");
    EXPECT_EQ(changed.at("/categories/3/name"), "ca");
    EXPECT_EQ(changed.at("/images/2/file_name"), "c.png");
    EXPECT_THAT(changed, testing::Each(testing::Key(testing::MatchesRegex(
                             "/(annotations/[345]|categories/3|images/2)/.*"))));
}

TEST_F(DataSet, EveryImagesEditsComeBackAfterACrash) {
    open();
    keys("Tab alt+Right");
    stepTo("Next", "*b.png");
    keys("Tab alt+Down");
    ASSERT_TRUE(eventually(
        [&] { return !shell("grep -rs '\"changed_images\": 2' state || true").empty(); }));
    ASSERT_TRUE(eventually([&] { return !shell("find . -name work.json").empty(); }));
    viewer->signal(SIGKILL);
    viewer->wait();

    start("");
    stepTo("ctrl+r", "*a.png");
    keys("ctrl+q Return Return");
    ASSERT_EQ(viewer->wait(), 0);
    const Leaves changed = changes();
    EXPECT_EQ(changed.at("/annotations/0/bbox/0"), "201");
    EXPECT_EQ(changed.at("/annotations/1/bbox/1"), "201");
    EXPECT_THAT(changed, testing::Each(testing::Key(
                             testing::MatchesRegex("/annotations/[01]/(bbox|segmentation)/.*"))));
    EXPECT_EQ(shell("ls state/texelscope/autosave"), "");
}

TEST_F(DataSet, AFileThatHasChangedOnDiskIsAskedAbout) {
    open();
    keys("Tab alt+Right ctrl+s Return");
    EXPECT_TRUE(eventually([&] { return !changes().empty(); }));
    expectSaved();
    shell("sed -i s/2020/2021/ set.json");
    keys("alt+Right ctrl+s Escape");
    stepTo("Next", "*b.png");
    EXPECT_EQ(changes().at("/annotations/0/bbox/0"), "201");
    keys("ctrl+s Return ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    EXPECT_EQ(changes().at("/annotations/0/bbox/0"), "202");
    EXPECT_EQ(changes().at("/info/year"), "2021");

    start("images --project project.json");
    saved();
    folder.write("project.json", "theirs");
    stepTo("ctrl+s Escape Next", "b.png");
    EXPECT_EQ(slurp(folder / "project.json"), "theirs");
    keys("ctrl+s r ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    EXPECT_EQ(io::readProject(folder / "project.json").image, folder / "images");
}

TEST_F(DataSet, ExportingOverASetKeepsItsOtherImages) {
    shell("cp set.json other.json");
    open();
    keys("Tab alt+Right");
    for (const char* name : {"other.json", "set.json"}) {
        answer("ctrl+2", name);
        keys("Return");
    }
    ASSERT_EQ(quit(), 0) << slurp(folder / ".errors");
    EXPECT_THAT(changes(), testing::Each(testing::Key(testing::StartsWith("/annotations/0/"))));
    for (const std::string name : {"other.json", "set.json"}) {
        EXPECT_THAT(shell("texelscope regions " + name + " --like images/a.png"),
                    HasSubstr(",201,200,"));
        EXPECT_EQ(shell("texelscope regions " + name + " --like images/b.png"),
                  shell("texelscope regions set.json.bak --like images/b.png"));
    }
}

TEST_F(DataSet, ALabelMeRectangleStaysOneAndOtherFilesAreLeftAlone) {
    const std::string shapes = R"({"shapes": [
{"label": "box", "shape_type": "rectangle", "points": [[200, 180], [300, 260]], "group_id": 3},
{"label": "tip", "shape_type": "point", "points": [[5, 6]]}], "imageWidth": 400, "imageHeight": 300})";
    const Leaves before = leavesOf(folder.write("labels/a.json", shapes));
    folder.write("labels/b.json", shapes);
    open("labels");
    keys("Tab");
    drag({{300, 220}, {340, 280}});
    keys("ctrl+s Return ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    EXPECT_EQ(changesFrom(before, leavesOf(folder / "labels/a.json")),
              (Leaves{{"/shapes/0/points/1/0", "340"}}));
    EXPECT_EQ(slurp(folder / "labels/b.json"), shapes);
}

TEST_F(DataSet, AYoloFolderKeepsItsOtherLinesAndGainsAFile) {
    folder.write("labels/classes.txt", "cat\ndog\n");
    folder.write("labels/a.txt", "1 0.5 0.5 0.25 0.2\n0 0.1000 0.8 0.2 0.8 0.15 0.9\n");
    open("labels");
    keys("Tab alt+shift+Right");
    stepTo("Next", "*b.png");
    keys("r");
    drag({{100, 150}, {200, 225}});
    shell("xdotool type dog && xdotool key Return ctrl+s Return ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    const auto numbers = [&](const char* name) {
        std::istringstream text(slurp(folder / name));
        return std::vector<double>(std::istream_iterator<double>(text), {});
    };
    EXPECT_THAT(numbers("labels/a.txt"),
                testing::Pointwise(testing::DoubleNear(1e-6), {1.0, 0.525, 0.5, 0.25, 0.2, 0.0, 0.1,
                                                               0.8, 0.2, 0.8, 0.15, 0.9}));
    EXPECT_THAT(slurp(folder / "labels/a.txt"), HasSubstr("\n0 0.1000 0.8 "));
    EXPECT_THAT(numbers("labels/b.txt"),
                testing::Pointwise(testing::DoubleNear(1e-6), {1.0, 0.375, 0.625, 0.25, 0.25}));
    EXPECT_EQ(shell("ls labels | grep -v bak"), "a.txt\nb.txt\nclasses.txt\n");
}

TEST_F(DataSet, AGeoJsonFolderKeepsItsPropertiesAndPoints) {
    const std::string features = R"({"type": "FeatureCollection", "features": [
{"type": "Feature", "id": "f1", "properties": {"name": "cell", "score": 0.5},
 "geometry": {"type": "Polygon", "coordinates": [[[200, 200], [260, 210], [230, 250], [200, 200]]]}},
{"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [5, 6]}}]})";
    const Leaves before = leavesOf(folder.write("labels/a.geojson", features));
    folder.write("labels/b.geojson", features);
    open("labels");
    keys("Tab");
    drag({{260, 210}, {280, 210}});
    keys("ctrl+s Return ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    EXPECT_EQ(changesFrom(before, leavesOf(folder / "labels/a.geojson")),
              (Leaves{{"/features/0/geometry/coordinates/0/1/0", "280"}}));
    EXPECT_EQ(slurp(folder / "labels/b.geojson"), features);
}

TEST_F(DataSet, AnImageJSetKeepsItsOvalAndItsOtherEntries) {
    const auto oval = [](Point high) {
        return Region{"oval",
                      FillRule::Center,
                      {shapePart({Shape::Kind::Ellipse, {200, 180}, high}, FillRule::Center)}};
    };
    Region placed = Region::polygon({{20, 200}, {60, 210}, {30, 250}}, FillRule::Center, "placed");
    placed.position.plane = 3;
    io::writeRegions(folder / "rois.zip", *io::parseRegionFormat("imagej"),
                     {{oval({300, 260}), placed}, labelled.size()});
    start("images/a.png --regions rois.zip");
    showActualPixels(labelled.size(), false, true);
    keys("Tab");
    drag({{300, 260}, {340, 280}});
    keys("ctrl+s Return ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    // Bytes 6 to 15 of a ROI are its type, 2 for an oval, then its top, left, bottom and right.
    folder.write("compare.py", R"(import struct, zipfile
new, old = zipfile.ZipFile('rois.zip'), zipfile.ZipFile('rois.zip.bak')
first, second = old.namelist()
print(new.namelist() == old.namelist(), new.read(second) == old.read(second),
      *struct.unpack('>bx4h', new.read(first)[6:16]))
)");
    EXPECT_EQ(shell("python3 compare.py"), "True True 2 180 200 280 340\n");
}

TEST_F(DataSet, ALabelImageKeepsItsValues) {
    Image labels = filled({400, 300, 1, SampleType::U16}, 0);
    labels.view().row<std::uint16_t>(250)[10] = 700;
    labels.view().row<std::uint16_t>(250)[20] = 9000;
    save("labels.png", std::move(labels));
    start("images/a.png --regions labels.png");
    keys("Tab Right ctrl+s Return ctrl+q");
    ASSERT_EQ(viewer->wait(), 0);
    const Image after = io::readImage(folder / "labels.png");
    EXPECT_EQ(sampleAt(after.view(), 10, 250, 0), 0);
    EXPECT_EQ(sampleAt(after.view(), 11, 250, 0), 700);
    EXPECT_EQ(sampleAt(after.view(), 20, 250, 0), 9000);
}

} // namespace
} // namespace txs::test
