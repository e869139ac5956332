// What is exported is what is on screen, however the files are read and the objects chosen.
#include "filters/step_text.hpp"
#include "io/image/image_writer.hpp"
#include "offscreen.hpp"
#include "support/csv.hpp"
#include "support/images.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/options.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;

class AsShown : public Offscreen {
protected:
    static constexpr ImageFormat format{60, 40};

    /// A box of 25 pixels that is 100, and one of 100 pixels that is 200.
    static Image twoBoxes() {
        Image image = filled(format, 0);
        for (int y = 0; y < 10; ++y) {
            std::fill_n(image.view().row<std::uint8_t>(5 + y / 2) + 5, 5, 100);
            std::fill_n(image.view().row<std::uint8_t>(20 + y) + 30, 10, 200);
        }
        return image;
    }
    std::string saveFrames(const std::vector<Image>& frames) {
        const auto writer = io::createImage(folder / "stack.tif", format, frames.size());
        for (const Image& frame : frames) {
            writer->append(frame.view());
        }
        writer->finish();
        return folder / "stack.tif";
    }
    void addBox(Point low, Point high) {
        session().work.editor.add({Region::polygon(rectangleRing(low, high), FillRule::Center)});
    }
    std::size_t objectsShown() {
        settle();
        return session().live.results->objects->found->regions.size();
    }
    /// The column of that name, less its heading.
    static Row columnOf(const std::string& table, const std::string& name) {
        const std::vector<Row> rows = csvRows(table);
        const auto place = std::ranges::find(rows.at(0), name) - rows[0].begin();
        Row cells;
        for (const Row& row : std::span(rows).subspan(1)) {
            cells.push_back(row.at(static_cast<std::size_t>(place)));
        }
        return cells;
    }
};

TEST_F(AsShown, AStepsImageHasAFileForEachChannelToo) {
    for (const auto& [channel, dark] : {std::pair{"DAPI", 10}, {"GFP", 90}}) {
        save(std::string("plate/a_") + channel + ".png", filled(format, 100));
        save(std::string("dark_") + channel + ".png", filled(format, dark));
    }
    start({.inputs = {folder / "plate"}, .read = {.channelFiles = {"DAPI", "GFP"}}});
    viewer::addStep(session().work.editor,
                    filters::parse("subtract:with=" + folder / "dark_DAPI.png"));
    settle();
    EXPECT_EQ(session().live.results->whole->at(0).mean(), 90);
    EXPECT_EQ(session().live.results->whole->at(1).mean(), 10);
}

TEST_F(AsShown, NewReadingOptionsHoldForBothSidesThoughAnotherFileHasFailed) {
    start({.inputs = {save("a.png", filled(format, 100))}, .compare = save("b.png", twoBoxes())});
    viewer::open(session(), {{folder.write("broken.png", "")}});
    settle();
    viewer::changeReadingOptions(session(), {{{"--nodata", {"0"}}}});
    settle();
    EXPECT_EQ(session().work.frame()->metadata().nodata, 0);
    EXPECT_EQ(session().live.results->comparison.partner.frame->metadata().nodata, 0);
}

TEST_F(AsShown, RegionsThatOpenedBesideAFailureAreNotAddedAgain) {
    folder.write("set/a.png", "");
    save("set/b.png", twoBoxes());
    start({.inputs = {folder / "set"}, .regions = folder.write("z.json", "[[1,1],[9,1],[5,8]]")});
    viewer::changeReadingOptions(session(), {{{"--nodata", {"0"}}}});
    settle();
    EXPECT_EQ(session().work.document().items.size(), 1U);
}

TEST_F(AsShown, AConditionTestsTheFilteredSamplesInEveryExport) {
    start({.inputs = {save("a.png", twoBoxes())},
           .regionRecipe = {.objects = parseObjectSpec("level:value=50"),
                            .anywhere = true,
                            .where = parseConditions("mean>120")}});
    // The boxes become 155 and 55.
    viewer::addStep(session().work.editor, {.name = "invert"});
    ASSERT_EQ(objectsShown(), 1U);
    for (const auto& [label, name] :
         {std::pair{"Labels…", "labels.png"}, {"Regions as GeoJSON…", "objects.geojson"}}) {
        const std::string table =
            printed("texelscope measure a.png --regions " + exported(label, name));
        EXPECT_THAT(columnOf(table, "count"), ElementsAre("25")) << name;
    }
    run("Make regions of the objects");
    ASSERT_EQ(session().work.document().items.size(), 1U);
    EXPECT_EQ(meanOf(0), 155);
}

TEST_F(AsShown, ObjectsAreOneClassOfATrainingSet) {
    start({.inputs = {save("a.png", twoBoxes())},
           .regionRecipe = {.objects = parseObjectSpec("level:value=50"), .anywhere = true}});
    const auto classesIn = [&](const std::string& name) {
        return columnOf(
            printed("texelscope measure a.png --regions " + exported("Regions as COCO…", name)),
            "region");
    };
    EXPECT_THAT(classesIn("found.json"), ElementsAre("object", "object"));
    run("Make regions of the objects");
    EXPECT_THAT(classesIn("made.json"), ElementsAre("object", "object"));
}

TEST_F(AsShown, AFrameThatItsZoneHasLeftHasNoObjects) {
    std::vector<Image> frames;
    frames.push_back(twoBoxes());
    frames.push_back(twoBoxes());
    start({.inputs = {saveFrames(frames)},
           .regionRecipe = {.objects = parseObjectSpec("level:value=50")}});
    Region zone = Region::polygon(rectangleRing({0, 0}, {20, 20}), FillRule::Center);
    zone.frames = FrameScope{.only = 0};
    session().work.editor.add({zone});
    EXPECT_EQ(objectsShown(), 1U);
    run("Next frame");
    EXPECT_EQ(objectsShown(), 0U);
    EXPECT_THAT(columnOf(slurp(exported("Table…", "table.csv")), "frame"), ElementsAre("0"));
}

TEST_F(AsShown, ASliceOfFramesLimitsTablesAndProjectionsButKeepsTheirNumbers) {
    std::vector<Image> frames;
    frames.reserve(8);
    for (int frame = 0; frame < 8; ++frame) {
        frames.push_back(filled(format, 10 * frame));
    }
    start({.inputs = {saveFrames(frames)},
           .project = folder / "p.json",
           .read = {.frames = io::FrameSlice{2, 7, 2}}});
    addBox({0, 0}, {5, 5});
    run("Next frame");
    EXPECT_EQ(meanOf(0), 10);

    run("Measure all");
    session().measuring.latest->withTraces([](const auto& plot) {
        EXPECT_EQ(plot.measuredFrames, 3U);
        EXPECT_EQ(plot.places.at(4).position.frame, 4U);
        EXPECT_EQ(plot.traces.at(0).channels.at(0).values().at(4), 40);
    });
    const std::string table = slurp(exported("Table…", "table.csv"));
    EXPECT_THAT(columnOf(table, "frame"), ElementsAre("2", "4", "6"));
    run("Save");
    EXPECT_THAT(columnOf(printed("texelscope run p.json"), "mean"), ElementsAre("20", "40", "60"));

    run("Maximum projection");
    EXPECT_EQ(meanOf(0), 60);
    run("Project along T");
    EXPECT_EQ(meanOf(0), 40);
}

} // namespace
} // namespace txs::test
