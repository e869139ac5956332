// Edits go back to the files that they were made to, in whole frames with no window.

#include <filesystem>

#include <fmt/core.h>

#include "core/rasterize.hpp"
#include "core/shape.hpp"
#include "io/image/image_writer.hpp"
#include "io/regions/format.hpp"
#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/session/opening.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class WriteBack : public Offscreen {
protected:
    static constexpr ImageFormat field{100, 80, 1};
    using Counts = std::vector<std::pair<std::string, std::uint64_t>>;

    /// images/a.png and b.png, with a box on each in gt.json.
    WriteBack() {
        save("images/a.png", filled(field, 100));
        save("images/b.png", filled(field, 200));
        folder.write("gt.json", R"({"images": [
{"id": 1, "file_name": "a.png", "width": 100, "height": 80},
{"id": 2, "file_name": "b.png", "width": 100, "height": 80}],
"categories": [{"id": 4, "name": "cat"}], "annotations": [
{"id": 11, "image_id": 1, "category_id": 4, "bbox": [10, 10, 10, 10]},
{"id": 12, "image_id": 2, "category_id": 4, "bbox": [10, 10, 20, 20]}]})");
    }

    viewer::Work& work() { return session().work; }
    const std::vector<Mark>& lines() { return work().document().marks; }
    /// The names and pixel counts in the table.
    Counts table() {
        settle();
        Counts rows;
        for (const viewer::RegionResult& row : session().live.results->regions) {
            rows.emplace_back(row.item.region->name, row.statistics->front().count);
        }
        return rows;
    }
    void run(std::string_view command) {
        press(command);
        settle();
    }
    /// Takes the first choice of the question whose title has these words.
    void agreeTo(const std::string& title) {
        ASSERT_FALSE(session().dialogs.prompts.empty()) << title;
        EXPECT_THAT(session().dialogs.prompts.front().title, HasSubstr(title));
        key(GLFW_KEY_ENTER);
        settle();
    }
    void draw(std::string_view tool, Point from, Point to) {
        press(tool);
        drag(from, to);
        settle();
    }
    /// Of labels 1, 2 and 3, in squares of 100 pixels at x = 10, 30 and 50.
    static Image threeLabels() {
        Image image = Image::zeros(field);
        for (int y = 10; y < 20; ++y) {
            for (int label = 1; label <= 3; ++label) {
                std::fill_n(image.view().row<std::uint8_t>(y) + 20 * label - 10, 10, label);
            }
        }
        return image;
    }
    static Counts labelsIn(const Image& image) {
        std::map<int, std::uint64_t> counts;
        for (int y = 0; y < field.height; ++y) {
            for (int x = 0; x < field.width; ++x) {
                ++counts[static_cast<int>(sampleAt(image.view(), x, y, 0))];
            }
        }
        counts.erase(0);
        Counts rows;
        for (const auto& [label, count] : counts) {
            rows.emplace_back(std::to_string(label), count);
        }
        return rows;
    }
    std::string saveStack(const std::string& name, const Image& frame) {
        const auto writer = io::createImage(folder / name, field, 3);
        for (int index = 0; index < 3; ++index) {
            writer->append(frame.view());
        }
        writer->finish();
        return folder / name;
    }
    Image exportedLabels() {
        std::filesystem::remove(folder / "out.png");
        press("Labels…");
        std::exchange(session().dialogs.fileRequest, std::nullopt)->chosen(folder / "out.png");
        settle();
        return io::readImage(folder / "out.png");
    }
};

TEST_F(WriteBack, TwoDataSetsFollowTheImageAndEachTakesItsOwnEdits) {
    save("val/7.png", filled(field, 70));
    save("val/8.png", filled(field, 80));
    folder.write("results.json", R"([
{"image_id": 7, "category_id": 4, "bbox": [50, 10, 3, 3], "score": 0.5},
{"image_id": 8, "category_id": 4, "bbox": [50, 10, 4, 4], "score": 0.5}])");
    const std::string truth = folder.write("truth.json", R"({"images": [
{"id": 7, "file_name": "7.png", "width": 100, "height": 80},
{"id": 8, "file_name": "8.png", "width": 100, "height": 80}],
"categories": [{"id": 4, "name": "cat"}], "annotations": [
{"id": 11, "image_id": 7, "category_id": 4, "bbox": [10, 10, 10, 10]},
{"id": 12, "image_id": 8, "category_id": 4, "bbox": [10, 10, 20, 20]}]})");
    const viewer::ViewerOptions both{.inputs = {folder / "val", folder / "results.json"},
                                     .regions = truth};
    start(both);
    EXPECT_EQ(table(), (Counts{{"cat", 100}, {"4", 9}}));
    run("Next frame");
    EXPECT_EQ(table(), (Counts{{"cat", 400}, {"4", 16}}));
    run("Measure all");
    session().measuring.latest->withTraces([](const auto& plot) {
        EXPECT_EQ(plot.traces.at(1).name, "4");
        EXPECT_EQ(plot.traces.at(1).channels.at(0).values().at(1), 80);
    });

    run("Previous region");
    run("Delete");
    draw("Rectangle", {60, 50}, {65, 55});
    key(GLFW_KEY_ESCAPE);
    const document::UnsavedWork left{.project = work().toProject(true),
                                     .labels = {work().labels->files.sets()[0]->unsavedText(),
                                                work().labels->files.sets()[1]->unsavedText()}};
    start({});
    viewer::open(session(), {.recovered = left});
    settle();
    EXPECT_EQ(table(), (Counts{{"cat", 400}, {"cat", 25}}));
    run("Save");
    agreeTo("Save to truth.json and results.json");
    EXPECT_EQ(io::openRegions(truth)->regionsFor({"8.png"})->regions.size(), 2U);
    EXPECT_THAT(slurp(folder / "results.json"), testing::Not(HasSubstr("\"image_id\": 8")));
}

TEST_F(WriteBack, TheProjectOfADataSetNamesItAndHoldsNoImagesRegions) {
    start({.inputs = {folder / "images"},
           .regions = folder / "gt.json",
           .project = folder / "p.json"});
    run("Save");
    start({.inputs = {folder / "p.json"}});
    run("Last frame");
    EXPECT_EQ(table(), (Counts{{"cat", 400}}));
    EXPECT_FALSE(work().unsaved());
    EXPECT_THROW(io::openRegions(folder / "p.json"), FileError) << "a fill would hide nothing";
}

TEST_F(WriteBack, ALabelMeLineIsSavedAfterMovingOn) {
    const std::string file = folder.write("me/a.json", R"({"shapes": [
 {"label": "axon", "shape_type": "line", "points": [[5, 10], [5, 50]], "flags": {"thin": true}}]})");
    start({.inputs = {folder / "images/a.png", folder / "images/b.png"}, .regions = folder / "me"});
    drag({5.5, 50.5}, {40.5, 60.5});
    run("Next frame");
    draw("Line", {20.5, 20.5}, {70.5, 20.5});
    run("Previous frame");
    run("Save");
    agreeTo("Save to me");
    EXPECT_FALSE(work().unsaved());
    EXPECT_EQ(slurp(file), R"({"shapes": [
 {"label": "axon", "shape_type": "line", "points": [[5,10],[40,60]], "flags": {"thin": true}}]})");
    EXPECT_EQ(io::openRegions(folder / "me/b.json")->regionsFor({})->marks.at(0).points,
              (Ring{{20, 20}, {70, 20}}));
}

TEST_F(WriteBack, LinesThatCocoCannotHoldAreAskedAboutAndComeBack) {
    const viewer::ViewerOptions set{.inputs = {folder / "images/a.png", folder / "images/b.png"},
                                    .regions = folder / "gt.json"};
    const std::string before = slurp(folder / "gt.json");
    start(set);
    draw("Line", {20.5, 50.5}, {70.5, 50.5});
    run("Next frame");
    EXPECT_TRUE(work().unsaved());
    run("Save");
    key(GLFW_KEY_D);
    EXPECT_FALSE(work().unsaved());
    EXPECT_FALSE(std::filesystem::exists(folder / "gt-lines"));

    draw("Line", {20.5, 60.5}, {70.5, 60.5});
    run("Save");
    agreeTo("gt.json has no place for lines");
    EXPECT_FALSE(work().unsaved());
    EXPECT_EQ(lines().size(), 1U);
    EXPECT_EQ(slurp(folder / "gt.json"), before);

    start(set);
    EXPECT_TRUE(lines().empty());
    run("Next frame");
    EXPECT_EQ(lines().at(0).points, (Ring{{20, 60}, {70, 60}}));
}

TEST_F(WriteBack, ASavedLabelImageAndTheTableAgree) {
    const std::string labels = save("labels.png", threeLabels());
    start({.inputs = {folder / "images/a.png"}, .regions = labels});
    draw("Rectangle", {15, 5}, {45, 25});
    EXPECT_EQ(table(), (Counts{{"1", 100}, {"2", 100}, {"3", 100}, {"4", 600}}));
    run("Save");
    agreeTo("Save to labels.png");
    EXPECT_EQ(table(), (Counts{{"1", 50}, {"3", 100}, {"4", 600}}));
    EXPECT_EQ(labelsIn(io::readImage(labels)), table());
    EXPECT_FALSE(work().unsaved());

    run("Undo");
    run("Save");
    EXPECT_TRUE(samePixels(io::readImage(labels).view(), threeLabels().view()));
}

TEST_F(WriteBack, ALabelStackIsSavedFrameByFrameAndItsLinesServeEveryFrame) {
    const std::string labels = saveStack("labels.tif", threeLabels());
    start({.inputs = {saveStack("stack.tif", filled(field, 100))}, .regions = labels});
    run("Next region");
    run("Delete");
    run("Last frame");
    draw("Rectangle", {55, 5}, {75, 25});
    run("Save");
    agreeTo("Save to labels.tif");
    const auto frame = [&](std::size_t index) {
        Image image;
        io::openImage(labels)->read(index, image);
        return labelsIn(image);
    };
    EXPECT_EQ(frame(0), (Counts{{"2", 100}, {"3", 100}}));
    EXPECT_EQ(frame(1), labelsIn(threeLabels()));
    EXPECT_EQ(frame(2), (Counts{{"1", 100}, {"2", 100}, {"3", 50}, {"4", 400}}));
    EXPECT_EQ(frame(2), table());

    run("Undo");
    run("Undo");
    EXPECT_EQ(work().frame()->index, 0U);
    run("Save");
    EXPECT_EQ(frame(0), frame(1));
    EXPECT_EQ(frame(2), frame(1));

    draw("Line", {20.5, 60.5}, {70.5, 60.5});
    run("Next frame");
    EXPECT_EQ(lines().size(), 1U);
    press("Save");
    EXPECT_EQ(session().dialogs.fileRequest.value().title, "Save the project");
}

TEST_F(WriteBack, EditsToASetThatIsNotWrittenBackGoIntoACopy) {
    start({.inputs = {folder / "images"}, .regions = folder.write("cvat.xml", R"(<annotations>
<image id="0" name="a.png" width="100" height="80"><box label="car" xtl="0" ytl="0" xbr="9" ybr="9"/></image>
<image id="1" name="b.png" width="100" height="80"><box label="bus" xtl="0" ytl="0" xbr="5" ybr="5"/></image>
</annotations>)")});
    run("Next region");
    run("Delete");
    run("Save");
    agreeTo("cvat.xml is not written back");
    std::exchange(session().dialogs.fileRequest, std::nullopt)->chosen(folder / "copy.json");
    EXPECT_EQ(table(), Counts{});
    EXPECT_FALSE(work().unsaved());
    start({.inputs = {folder / "images"}, .regions = folder / "copy.json"});
    EXPECT_EQ(table(), Counts{});
    run("Last frame");
    EXPECT_EQ(table(), (Counts{{"bus", 25}}));
}

TEST_F(WriteBack, APastedRegionIsTheOneThatWasCopied) {
    start({.inputs = {folder / "images/a.png"}});
    draw("Rectangle", {10, 10}, {50, 50});
    run("Cut a hole");
    drag({20, 20}, {30, 30});
    run("Copy as JSON");
    run("Paste regions");
    EXPECT_EQ(table(), (Counts{{"1", 1500}, {"2", 1500}}));
}

TEST_F(WriteBack, AClassGoesWithTheUndoOfItsLastRegion) {
    const std::string before = slurp(folder / "gt.json");
    start({.inputs = {folder / "images/a.png"}, .regions = folder / "gt.json"});
    run("Next region");
    run("Choose the class…");
    type("newt");
    key(GLFW_KEY_ENTER);
    run("Save");
    agreeTo("Save to gt.json");
    EXPECT_THAT(slurp(folder / "gt.json"), HasSubstr("newt"));
    run("Undo");
    run("Save");
    EXPECT_EQ(slurp(folder / "gt.json"), before);
    EXPECT_THAT(work().labels->classes, ElementsAre("cat"));
    EXPECT_EQ(work().editor.fresh.className, "cat");
}

TEST_F(WriteBack, ExportedLabelsHaveTheNumbersOfTheTable) {
    Image spots = threeLabels();
    for (std::uint8_t& sample : spots.samples<std::uint8_t>()) {
        sample = sample > 0 ? 200 : 0;
    }
    start({.inputs = {save("spots.png", spots)}});
    draw("Rectangle", {10, 50}, {15, 55});
    run("Find objects");
    const Counts all{{"1", 25}, {"2", 100}, {"3", 100}, {"4", 100}};
    EXPECT_EQ(session().live.results->objects->found->regions.at(0).name, "2");
    EXPECT_EQ(labelsIn(exportedLabels()), all);
    run("Make regions of the objects");
    EXPECT_EQ(table(), all);

    for (const std::string_view step :
         {"Previous region", "Delete", "Next region", "Next region", "Delete"}) {
        run(step);
    }
    draw("Rectangle", {30, 50}, {36, 56});
    EXPECT_EQ(table(), (Counts{{"1", 25}, {"3", 100}, {"5", 36}}));
    const Image labels = exportedLabels();
    EXPECT_EQ(labelsIn(labels), table());
    EXPECT_EQ(sampleAt(labels.view(), 35, 15, 0), 3);
}

TEST_F(WriteBack, RegionsThatFollowFramesAreMeasuredOnTheirOwn) {
    const std::string stack = saveStack("stack.tif", filled(field, 100));
    const std::string track = folder.write("track.xml", R"(<annotations><version>1.1</version>
<track id="0" label="car">
<box frame="0" xtl="10" ytl="10" xbr="20" ybr="20" outside="0" keyframe="1"/>
<box frame="2" xtl="10" ytl="10" xbr="40" ybr="20" outside="0" keyframe="1"/>
</track></annotations>)");
    const std::string rows = folder.write(
        "rows.csv",
        "frame,name,x,y,width,height\n0,car,10,10,10,10\n1,car,10,10,20,10\n2,car,10,10,30,10\n");
    std::vector<viewer::ViewerOptions> ways;
    for (const std::string& file : {track, rows}) {
        const std::string project = file + ".json";
        io::writeProject(
            project, {.image = stack, .regions = io::openRegions(file)->regionsFor({})->regions});
        ways.push_back({.inputs = {stack, file}});
        ways.push_back({.inputs = {project}});
    }
    for (const viewer::ViewerOptions& way : ways) {
        start(way);
        for (const std::uint64_t count : {100U, 200U, 300U}) {
            EXPECT_EQ(table(), (Counts{{"car", count}})) << way.inputs.back();
            run("Next frame");
        }
        EXPECT_FALSE(work().unsaved());
    }

    start({.inputs = {stack, track}});
    run("Next frame");
    run("Next region");
    run("Delete");
    run("Save");
    agreeTo("track.xml is not written back");
    std::exchange(session().dialogs.fileRequest, std::nullopt)->chosen(folder / "p.json");
    start({.inputs = {folder / "p.json"}});
    for (const Counts& own : {Counts{{"car", 100}}, Counts{}, Counts{{"car", 300}}}) {
        EXPECT_EQ(table(), own);
        run("Next frame");
    }
}

} // namespace
} // namespace txs::test
