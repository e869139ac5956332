// Axes, units, objects, lines, traces and figures, in whole frames with no window.
#include <gmock/gmock.h>

#include "filters/step_text.hpp"
#include "finders/catalogue.hpp"
#include "io/image/image_writer.hpp"
#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/session/opening.hpp"

namespace txs::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

class Microscopy : public Offscreen {
protected:
    static constexpr ImageFormat format{200, 120, 2, SampleType::U16, true};
    static constexpr Rect bright{20, 20, 10, 10};
    static constexpr Rect faint{100, 60, 20, 10};

    /// Three slices at four times, 2 s apart, with pixels of 0.5 by 0.25 µm. The first channel is
    /// 100, but for two cells: one of 1000 (t + 1) + 10 z, and one of 800. The second is 10 x.
    Microscopy() {
        const auto writer = io::createImage(
            stack, format, 12,
            {.depth = 3, .timePoints = 4, .pixelSize = PixelSize{0.5, 0.25, "µm"}, .interval = 2});
        for (int frame = 0; frame < 12; ++frame) {
            Image image(format);
            for (int at = 0; at < format.width * format.height; ++at) {
                const Rect pixel{at % format.width, at / format.width, 1, 1};
                const int value = !intersect(pixel, bright).empty()
                                      ? 1000 * (frame / 3 + 1) + 10 * (frame % 3)
                                  : !intersect(pixel, faint).empty() ? 800
                                                                     : 100;
                std::uint16_t* samples = image.view().row<std::uint16_t>(pixel.y);
                samples[std::ptrdiff_t{2} * pixel.x] = static_cast<std::uint16_t>(value);
                samples[std::ptrdiff_t{2} * pixel.x + 1] = static_cast<std::uint16_t>(10 * pixel.x);
            }
            writer->append(image.view());
        }
        writer->finish();
    }

    void open(viewer::ViewerOptions options = {}) {
        options.inputs = {stack};
        options.project = project;
        start(options);
        EXPECT_TRUE(runUntil([&] { return !session().look.contrastPending; }));
    }
    void addBox(const std::string& name, const Rect& box, StackPosition position = {}) {
        Region region = Region::polygon(
            rectangleRing({1.0 * box.x, 1.0 * box.y}, {1.0 * box.right(), 1.0 * box.bottom()}),
            FillRule::Center, name);
        region.position = position;
        session().work.editor.add({region});
    }
    /// Of each object.
    std::vector<double> figures(std::string_view column, std::size_t channel = 0) {
        settle();
        settle();
        const viewer::ObjectFigures& objects = *session().live.results->objects;
        std::vector<double> all;
        for (std::size_t index = 0; index < objects.findings.regionCount; ++index) {
            all.push_back(measures::toNumber(
                objects.columns.find(column)->cell(objects.findings.reading(index, channel))));
        }
        return all;
    }
    std::vector<float> plotted(std::size_t trace) {
        app->screenshot();
        std::vector<float> values;
        session().measuring.latest->withTraces([&](const auto& traces) {
            values = session().measuring.plotted.series(traces, trace)->values();
        });
        return values;
    }

    std::string stack = folder / "cells.tif";
    std::string project = folder / "cells.json";
};

TEST_F(Microscopy, EachAxisMovesAlone) {
    open();
    addBox("cell", bright);
    type("]]]");
    EXPECT_EQ(meanOf(0), 1020) << "it stops at the last slice";
    press("Next frame");
    EXPECT_EQ(meanOf(0), 2020);
    type("[,,");
    EXPECT_EQ(meanOf(0), 4010) << "time goes round the end, in the same slice";
}

TEST_F(Microscopy, ObjectsFollowTheLevelAndBecomeRegions) {
    open();
    press("Find objects");
    EXPECT_THAT(figures("area"), ElementsAre(12.5, 25));
    EXPECT_THAT(figures("mean", 1), ElementsAre(245, 1095));
    EXPECT_NE(shownAt({105, 65}), shownAt({105, 90}));

    run("Save");
    EXPECT_EQ(slurp(exported("Table…", "objects.csv")),
              printed("texelscope run " + project + " " + stack +
                      " --columns count,sum,mean,min,max,stddev,area,unit"));

    // The histogram runs from 100 to just over 1000.
    click({1240, 120});
    EXPECT_THAT(figures("area"), ElementsAre(12.5));
    EXPECT_TRUE(session().work.unsaved());
    run("Save");
    const ObjectSpec stored = io::readProject(project).regionRecipe.objects.value();
    EXPECT_EQ(stored.finder.name, "level");
    EXPECT_THAT(stored.finder.values.at("value"), DoubleNear(900, 99));

    run("Make regions of the objects");
    EXPECT_EQ(session().live.results->objects, nullptr);
    ASSERT_EQ(session().work.document().items.size(), 1U);
    EXPECT_EQ(session().work.document().items[0].region->parts[0].rings[0].size(), 4U);
    EXPECT_EQ(meanOf(0), 1000);
    press("Undo");
    EXPECT_TRUE(session().work.document().items.empty());
    EXPECT_THAT(figures("area"), ElementsAre(12.5));
}

TEST_F(Microscopy, ARecipeOfObjectsGivesTheTableOfItsProject) {
    open();
    addBox("left", {0, 0, 80, 120});
    addBox("right", {80, 0, 120, 120});
    document::Setup setup = session().work.document().setup;
    setup.objects = finders::parse("level:value=300");
    setup.prepare = {filters::parse("tophat:radius=12")};
    setup.anywhere = false;
    setup.where = parseConditions("area>20");
    session().work.editor.setSetup(setup);
    EXPECT_THAT(figures("mean"), ElementsAre(800)) << "the figures are of the stored samples";

    setup.perRegion = true;
    session().work.editor.setSetup(setup);
    EXPECT_THAT(figures("objects"), ElementsAre(0, 1));
    run("Save");
    const std::string table = slurp(exported("Table…", "counts.csv"));
    const std::size_t first = table.find("count");
    EXPECT_THAT(table, HasSubstr(",objects"));
    EXPECT_EQ(table, printed("texelscope run " + project + " " + stack + " --columns " +
                             table.substr(first, table.find('\n') - first)));

    run("Measure all");
    session().measuring.latest->withTraces([](const viewer::Measurement::Traces& plotted) {
        ASSERT_EQ(plotted.traces.size(), 2U);
        EXPECT_THAT(plotted.traces[1].channels.at(0).values(), testing::Each(1));
    });
}

TEST_F(Microscopy, TheWandOutlinesOneObjectOnce) {
    open();
    press("Wand");
    for (const Point at : {Point{105, 65}, {110, 62}, {60, 100}}) {
        drag(at, at);
        settle();
    }
    ASSERT_EQ(session().work.document().items.size(), 1U);
    EXPECT_EQ(meanOf(0), 800);
    EXPECT_EQ(session().live.results->regions[0].statistics->front().count, 200U);
}

TEST_F(Microscopy, ATypedPixelSizeCountsAndIsSaved) {
    open({.regionRecipe = {.objects = ObjectSpec{.channel = "0"}, .anywhere = true}});
    press("Pixel size…");
    type("2");
    key(GLFW_KEY_TAB);
    type("3");
    key(GLFW_KEY_ENTER);
    EXPECT_THAT(figures("area"), ElementsAre(600, 1200));
    run("Save");
    open();
    EXPECT_THAT(figures("area"), ElementsAre(600, 1200));
    EXPECT_FALSE(session().work.unsaved());
}

TEST_F(Microscopy, AProjectionIsMeasuredAndSavedAtEachTime) {
    open();
    addBox("cell", bright);
    press("Next frame");
    settle();
    run("Project along Z");
    EXPECT_EQ(meanOf(0), 2020);
    run("Measure all");
    EXPECT_THAT(plotted(0), ElementsAre(1020, 2020, 3020, 4020));

    const auto saved = io::openImage(exported("Stack or projection…", "projected.tif"));
    EXPECT_EQ(saved->info().format, format);
    EXPECT_EQ(saved->info().metadata.timePoints, 4U);
    EXPECT_EQ(saved->info().metadata.interval, 2);
    EXPECT_EQ(saved->info().metadata.pixelSize.value().y, 0.25);
    Image last;
    saved->read(3, last);
    EXPECT_EQ(sampleAt(last.view(), 25, 25, 0), 4020);

    run("Project along Z");
    EXPECT_EQ(meanOf(0), 2010) << "the middle slice, at the same time";
}

TEST_F(Microscopy, SideBIsProjectedAsSideAIsUnlessItHasBeenAlready) {
    open({.compare = stack});
    run("Project along Z");
    run("Next frame");
    const auto largest = [&] {
        return session().live.results->comparison.errors->of(-1).largest();
    };
    EXPECT_EQ(largest(), 0);
    viewer::compareWith(session(), exported("Stack or projection…", "projected.tif"));
    run("Next frame");
    EXPECT_EQ(largest(), 0);
    EXPECT_FALSE(session().live.results->comparison.partner.frame->projection);
}

TEST_F(Microscopy, ARegionKeepsToItsPlane) {
    open();
    addBox("late", bright, {.z = 1, .t = 2});
    addBox("always", faint);
    run("Keep regions to their planes");
    EXPECT_EQ(meanOf(0), 800) << "the first is not on this plane";
    press("Next frame");
    EXPECT_EQ(meanOf(0), 2000);
    run("Measure all");
    const auto none = testing::IsNan();
    EXPECT_THAT(plotted(0), ElementsAre(none, 2000, none, none));
    EXPECT_THAT(plotted(1), ElementsAre(800, 800, 800, 800));
}

TEST_F(Microscopy, ALabelStackGivesEachFrameItsRegions) {
    const auto labels = io::createImage(folder / "labels.tif", {200, 120}, 12);
    for (int frame = 0; frame < 12; ++frame) {
        Image image = Image::zeros({200, 120});
        image.view().row<std::uint8_t>(frame == 0 ? 25 : 65)[frame == 0 ? 25 : 105] = 1;
        labels->append(image.view());
    }
    labels->finish();
    open({.regions = folder / "labels.tif"});
    EXPECT_EQ(meanOf(0), 1000);
    press("Next frame");
    EXPECT_EQ(meanOf(0), 800);
}

TEST_F(Microscopy, ThePlotAndItsTableAreLessABackgroundAndOverABaseline) {
    open();
    addBox("cell", bright);
    addBox("empty", {150, 90, 10, 10});
    run("Measure all");
    session().measuring.choice = {"empty", engine::BaselineFrames{0, 6}};
    // F is 900, 1900, 2900 and 3900, and F0 is the mean of the first two.
    const auto near = [](float net) { return FloatNear(net / 1400 - 1, 1e-6F); };
    EXPECT_THAT(plotted(0), ElementsAre(near(900), near(1900), near(2900), near(3900)));
    EXPECT_THAT(session().measuring.plotted.seconds(), ElementsAre(0, 2, 4, 6));

    run("Save");
    const std::string table = slurp(exported("Table…", "traces.csv"));
    EXPECT_THAT(table, HasSubstr(",9,cell,0,100,400000,4000,4000,4000,0,6,3900,1.78571428571428"));
    EXPECT_EQ(table, printed("texelscope run " + project + " " + stack +
                             " --columns count,sum,mean,min,max,stddev,time --background empty "
                             "--baseline 0:6"));
    EXPECT_THAT(plotted(0).back(), near(3900)) << "the export leaves the plot as it was";
}

TEST_F(Microscopy, ALineIsPlottedInMicronsAndExported) {
    open();
    press("Line");
    drag({10.5, 25.5}, {50.5, 25.5});
    session().work.editor.changeMark(0, [](Mark& line) { line.width = 3; });
    run("Save");
    const engine::Profile& profile = session().live.results->line->profile;
    ASSERT_EQ(profile.distances.size(), 41U);
    EXPECT_EQ(profile.distances.back(), 20);
    EXPECT_EQ(profile.channels[0][9], 100);
    EXPECT_EQ(profile.channels[0][10], 1000);
    EXPECT_EQ(profile.channels[1][40], 500);
    EXPECT_EQ(slurp(exported("Line profiles…", "line.csv")),
              printed("texelscope profile " + stack + " --regions " + project + " --frames 0:1"));
    press("Delete");
    EXPECT_EQ(session().work.line(), nullptr);
}

TEST_F(Microscopy, ALabelMeLineOpensAsALine) {
    open({.regions = folder.write("lines.json", R"({"imagePath": "cells.tif", "imageWidth": 200,
        "imageHeight": 120, "shapes": [{"label": "axon", "shape_type": "line",
        "points": [[5, 10], [5, 50]]}]})")});
    settle();
    EXPECT_EQ(session().work.line()->name, "axon");
    EXPECT_EQ(session().live.results->line->profile.distances.back(), 10);
    EXPECT_FALSE(session().work.unsaved());
}

TEST_F(Microscopy, EditsToAFileThatHasLinesComeBackAfterACrash) {
    const std::string labels = folder.write("cells.json", R"({"shapes": [
        {"label": "cell", "shape_type": "rectangle", "points": [[20, 20], [29, 29]]},
        {"label": "axon", "shape_type": "line", "points": [[0, 5], [50, 5]]}]})");
    start({.inputs = {stack}, .regions = labels});
    viewer::Work& work = session().work;
    work.editor.selectAll();
    work.editor.nudge({80, 40});
    work.editor.changeMark(0, [](Mark& line) { line.width = 7; });
    work.editor.commit();
    document::UnsavedWork left{.project = work.toProject(),
                               .labels = {work.labels->files.first()->unsavedText()}};
    left.project.regions.clear();

    start({});
    viewer::open(session(), {.recovered = left});
    EXPECT_EQ(meanOf(0), 800);
    EXPECT_TRUE(session().work.labelsUnsaved());
    EXPECT_EQ(session().work.document().marks, left.project.marks);
}

TEST_F(Microscopy, AFigureIsTheViewAtTheImagesResolution) {
    open();
    session().look.display.channels = {{{100, 1000}, 0x00ff00}, {{0, 1}, 0xff0000, false}};
    addBox("cell", faint);
    session().work.editor.change(session().work.document().items[0].id,
                                 [](Region& it) { it.color = 0x0000ff; });
    const Image figure = io::readImage(exported("Figure…", "figure.png"));
    ASSERT_EQ(figure.format(), (ImageFormat{200, 120, 3}));
    const auto colorAt = [&](int x, int y) {
        const std::uint8_t* at = figure.view().row<std::uint8_t>(y) + std::ptrdiff_t{3} * x;
        return at[0] << 16 | at[1] << 8 | at[2];
    };
    EXPECT_EQ(colorAt(25, 25), 0x00ff00);
    EXPECT_EQ(colorAt(60, 25), 0);
    EXPECT_EQ(colorAt(100, 65), 0x0000ff);
    int bar = 0;
    for (int x = 0; x < 200; ++x) {
        bar += colorAt(x, 111) == 0xffffff ? 1 : 0;
    }
    EXPECT_EQ(bar, 40) << "20 µm";
}

TEST_F(Offscreen, MillionsOfObjectsAreRefusedInTheirPanel) {
    Image specks = Image::zeros({2002, 2002});
    for (int at = 0; at < 1001 * 1001; ++at) {
        specks.view().row<std::uint8_t>(at / 1001 * 2)[std::ptrdiff_t{2} * (at % 1001)] = 200;
    }
    start({.inputs = {save("specks.npy", specks)}, .regionRecipe = {.objects = ObjectSpec{}}});
    EXPECT_THAT(session().live.results->objects->found->error,
                testing::AllOf(HasSubstr("1000000"), HasSubstr("min")));
    EXPECT_EQ(session().live.results->failure, "");
}

} // namespace
} // namespace txs::test
