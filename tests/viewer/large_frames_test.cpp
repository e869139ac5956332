// Frames that are read in windows. A low limit of pixels makes a moderate one large.
#include <filesystem>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <imgui.h>

#include "filters/step_text.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"
#include "offscreen.hpp"
#include "process.hpp"
#include "viewer/canvas/pixel_probe.hpp"
#include "viewer/canvas/scene.hpp"
#include "viewer/session/opening.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;
using Kind = viewer::Standing::Kind;
using LargePart = viewer::ExactWork::Part;

class LargeFrames : public Offscreen {
protected:
    static constexpr ImageFormat format{2100, 1500};
    static constexpr std::uint64_t limit = 1'200'000;

    /// A checker of single pixels, which any mean hides, on steps of 20 that show where one is.
    /// Every 300 pixels there is a bright square of 12.
    static int valueAt(int x, int y, int frame = 0) {
        return x % 300 >= 200 && x % 300 < 212 && y % 300 >= 206 && y % 300 < 218
                   ? 250
                   : 20 * (x / 700 + y / 750) + 80 * ((x + y) % 2) + frame;
    }
    static Image drawn(int frame = 0) {
        Image image(format);
        for (int y = 0; y < format.height; ++y) {
            for (int x = 0; x < format.width; ++x) {
                image.view().row<std::uint8_t>(y)[x] =
                    static_cast<std::uint8_t>(valueAt(x, y, frame));
            }
        }
        return image;
    }
    static double sumIn(const Rect& box, int frame = 0) {
        double sum = 0;
        for (int at = 0; at < box.area(); ++at) {
            sum += valueAt(box.x + at % box.width, box.y + at / box.width, frame);
        }
        return sum;
    }
    static std::uint32_t grey(int value) { return 0x010101U * static_cast<std::uint32_t>(value); }

    std::string pyramid(const std::string& name = "slide.tif", int frames = 1,
                        const Metadata& metadata = {}) {
        io::PyramidWriter writer(folder / name, format, static_cast<std::size_t>(frames), metadata);
        for (int frame = 0; frame < frames; ++frame) {
            writer.append(drawn(frame).view());
        }
        writer.finish();
        return folder / name;
    }
    void open(const std::string& path, viewer::ViewerOptions options = {}) {
        options.inputs = {path};
        options.read.maxPixels = std::min(options.read.maxPixels, limit);
        start(options);
        settle();
        ASSERT_TRUE(session().work.frame()->pyramid);
    }
    void lookAt(Point pixel, double zoom) {
        document::View& view = session().look.view;
        view.setZoom(zoom, view.canvasCentre());
        view.closeIn(pixel, zoom, view.canvasCentre());
        settle();
    }
    document::RegionId addBox(const Rect& box) {
        session().work.editor.add({Region::polygon(
            rectangleRing({1.0 * box.x, 1.0 * box.y}, {1.0 * box.right(), 1.0 * box.bottom()}),
            FillRule::Center)});
        session().work.editor.commit();
        const auto& items = session().work.document().items;
        return items[items.size() - 1].id;
    }
    void use(const Recipe& recipe) {
        session().work.editor.setRecipe(recipe);
        settle();
    }
    const viewer::Results& results() { return *session().live.results; }
    std::shared_ptr<const Statistics> figuresOf(document::RegionId id) {
        settle();
        return results().find(id)->statistics;
    }
    /// Of the result. Nothing where the probe has no value.
    std::optional<double> probed(int x, int y) {
        viewer::PixelProbe probe;
        const ImageView pixel = probe.read(results(), results().processed, {x, y, 1, 1});
        return pixel.data != nullptr ? std::optional(sampleAt(pixel, 0, 0, 0)) : std::nullopt;
    }
};

TEST_F(LargeFrames, WhatIsInSightIsSharpenedAndOnlyThatIsProbed) {
    open(pyramid());
    lookAt({1000, 700}, 0.25);
    EXPECT_EQ(shownAt({1000, 400}), grey(60)) << "the mean of 20 and 100";
    EXPECT_EQ(probed(1000, 400), std::nullopt);
    EXPECT_EQ(results().histogram->scale, 4);

    lookAt({1024, 512}, 4);
    for (const auto& [x, y] : {std::pair{1023, 511}, {1024, 511}, {1023, 512}, {1024, 512}}) {
        EXPECT_EQ(shownAt({1.0 * x, 1.0 * y}), grey(valueAt(x, y)));
        EXPECT_EQ(probed(x, y), valueAt(x, y));
    }
    EXPECT_EQ(probed(10, 10), std::nullopt);
}

TEST_F(LargeFrames, FiguresAreOfFullResolutionAndAnEditKeepsTheOthers) {
    open(pyramid());
    const Rect wide{101, 33, 1901, 1401};
    const document::RegionId first = addBox(wide);
    const document::RegionId second = addBox({5, 5, 1, 1});
    const std::shared_ptr<const Statistics> before = figuresOf(first);
    EXPECT_EQ(before->front().sum(), sumIn(wide));
    EXPECT_EQ(before->front().min, 0);
    EXPECT_EQ(figuresOf(second)->front().sum(), 0);
    EXPECT_EQ(results().whole->front().sum(), sumIn(Rect::of(format.size())));

    session().work.editor.change(second, [](Region& it) {
        it.parts = {{{rectangleRing({6, 5}, {7, 6})}}};
    });
    EXPECT_EQ(figuresOf(second)->front().sum(), 80);
    EXPECT_EQ(figuresOf(first), before);
}

TEST_F(LargeFrames, CancelledFiguresStayAwayUntilTheyAreAskedFor) {
    open(pyramid());
    const document::RegionId id = addBox({0, 0, 2000, 1400});
    session().update();
    ASSERT_FALSE(session().tasks.running().empty());
    for (const auto& task : session().tasks.running()) {
        task->cancelled = true;
    }
    EXPECT_EQ(figuresOf(id), nullptr);
    EXPECT_EQ(session().live.exact.standingOf(*session().work.document().find(id)).kind,
              Kind::Waiting);

    viewer::command("Resume what was cancelled").run(session());
    EXPECT_EQ(figuresOf(id)->front().sum(), sumIn({0, 0, 2000, 1400}));
}

TEST_F(LargeFrames, FiltersHaveNoSeamAndMovesAreFollowed) {
    open(pyramid());
    const Rect square{500, 506, 12, 12};
    const document::RegionId id = addBox(square.grown(4));
    use({{filters::parse("dilate:radius=1,shape=square"),
          filters::parse("dilate:radius=2,shape=square")}});
    lookAt({512, 512}, 4);
    // The square ends at the edge of a tile.
    EXPECT_EQ(probed(514, 520), 250);
    EXPECT_EQ(probed(515, 520), 80);
    EXPECT_EQ(figuresOf(id)->front().sum(), 18 * 18 * 250 + (20 * 20 - 18 * 18) * 80);

    use({{filters::parse("crop:x=401,y=400,width=1600,height=1000")}});
    EXPECT_EQ(results().chainError, "");
    lookAt({100, 110}, 4);
    EXPECT_EQ(probed(99, 106), 250);
    EXPECT_EQ(probed(98, 106), valueAt(499, 506));
    EXPECT_EQ(figuresOf(id)->front().sum(), sumIn(square.grown(4)));
}

TEST_F(LargeFrames, AStretchGoesByAllOfFullResolution) {
    open(pyramid());
    use({{filters::parse("flip:axis=x"), filters::parse("stretch:low=0,high=100")}});
    EXPECT_EQ(results().chainError, "");
    lookAt({1000, 700}, 4);
    EXPECT_NEAR(probed(1000, 700).value_or(-1), valueAt(1099, 700) * 255.0 / 250, 0.5);
}

TEST_F(LargeFrames, AResultOfAnotherTypeGetsItsOwnWindow) {
    open(pyramid());
    use({{filters::parse("normalize")}});
    EXPECT_EQ(results().processed->format.type, SampleType::F32);
    EXPECT_LT(session().look.display.window.width(), 10);
    use({});
    EXPECT_EQ(session().look.display.window, (document::Interval{0, 255}));
}

TEST_F(LargeFrames, ASparedRegionIsMeasuredWithItsNeighboursFill) {
    open(pyramid());
    const document::RegionId filled = addBox({0, 0, 600, 100});
    const document::RegionId spared = addBox({500, 0, 200, 100});
    session().work.editor.change(spared, [](Region& it) { it.processed = false; });
    use({.fill = Fill{{7}}});
    const std::array<double, 2> inTiles{figuresOf(filled)->front().sum(),
                                        figuresOf(spared)->front().sum()};
    const document::Document subject = session().work.document();

    start({.inputs = {folder / "slide.tif"}});
    ASSERT_FALSE(session().work.frame()->pyramid);
    session().work.editor.add(subject.regions());
    use(subject.recipe);
    EXPECT_EQ(results().regions.at(0).statistics->front().sum(), inTiles[0]);
    EXPECT_EQ(results().regions.at(1).statistics->front().sum(), inTiles[1]);
    EXPECT_NE(inTiles[0], sumIn({0, 0, 600, 100}));
}

TEST_F(LargeFrames, AFileWithNoPyramidGetsOneThatLeavesNothingBehind) {
    const std::string path = save("own/scan.npy", drawn());
    open(path, {.read = {.maxPixels = 60'000}});
    const std::vector<viewer::Level> levels = session().work.frame()->pyramid->levels();
    ASSERT_EQ(levels.size(), 4U);
    for (const viewer::Level& level : std::span(levels).subspan(1)) {
        const int x = 1600 / static_cast<int>(level.scale);
        const int y = 1280 / static_cast<int>(level.scale);
        Image pixel;
        level.picture.windows->read({x, y, 1, 1}, pixel);
        EXPECT_EQ(sampleAt(pixel.view(), 0, 0, 0), 100) << level.scale;
        EXPECT_FALSE(level.rough);
    }
    lookAt({1000, 700}, 0.25);
    EXPECT_EQ(shownAt({1000, 400}), grey(60));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "own"), {}), 1);
}

TEST_F(LargeFrames, MissingSamplesAreLeftOutAndMarkedOnMadeLevels) {
    open(save("scan.npy", drawn()), {.read = {.maxPixels = 60'000, .nodata = {.value = 250}}});
    EXPECT_EQ(figuresOf(addBox({190, 200, 40, 40}))->front().count, 40U * 40 - 12 * 12);
    Image pixels;
    const MissingSamples gaps =
        session().work.frame()->pyramid->levels().at(1).picture.windows->read({48, 50, 8, 8},
                                                                              pixels);
    EXPECT_EQ(gaps.channels.at(0).bounds(), (Rect{2, 2, 3, 3}));
}

TEST_F(LargeFrames, AStackIsSteppedThroughAndOneFrameIsExported) {
    open(pyramid("stack.tif", 2));
    const document::RegionId id = addBox({500, 500, 40, 40});
    press("Next frame");
    EXPECT_EQ(figuresOf(id)->front().sum(), sumIn({500, 500, 40, 40}, 1));
    lookAt({1024, 512}, 4);
    EXPECT_EQ(probed(1024, 512), valueAt(1024, 512, 1));

    const auto file = io::openImage(exported("Processed frame…", "second.tif"));
    EXPECT_EQ(file->info().frames, 1U);
    EXPECT_EQ(sampleAt(io::readImage(folder / "second.tif").view(), 2099, 1499, 0),
              valueAt(2099, 1499, 1));
}

TEST_F(LargeFrames, ObjectsInARegionAreCountedAndExported) {
    const std::string slide = pyramid();
    open(slide, {.project = folder / "slide.json"});
    addBox({400, 400, 1000, 500});
    session().work.lastObjects = ObjectSpec{{"level", {{"value", 200}}}};
    press("Find objects");
    settle();
    ASSERT_EQ(results().objects->findings.regionCount, 6U);
    EXPECT_EQ(results().objects->findings.statistics[5][0].sum(), 12 * 12 * 250);
    lookAt({506, 512}, 1);
    EXPECT_NE(shownAt({500, 511}), shownAt({505, 511})) << "its edge is outlined";

    viewer::command("Save").run(session());
    settle();
    EXPECT_EQ(slurp(exported("Table…", "objects.csv")),
              printed("texelscope run " + folder / "slide.json" + " " + slide +
                      " --columns count,sum,mean,min,max,stddev,area,unit"));
    press("Make regions of the objects");
    settle();
    const std::string table = printed("texelscope measure " + slide + " --regions " +
                                      exported("Regions as GeoJSON…", "cells.geojson"));
    std::size_t rows = 0;
    for (std::size_t at = 0; (at = table.find(",144,36000", at + 1)) != std::string::npos;) {
        ++rows;
    }
    EXPECT_EQ(rows, 6U) << table;
}

TEST_F(LargeFrames, LinesMasksAndFiguresAreThoseOfTheWholeFrame) {
    const std::string slide = pyramid();
    std::vector<std::string> lines;
    std::vector<Image> figures;
    for (const bool large : {true, false}) {
        large ? open(slide) : start({.inputs = {slide}});
        addBox({480, 490, 50, 40});
        session().work.editor.setMarks(
            {{.name = "a", .points = {{3, 9}, {2050, 1300}}, .width = 5}});
        settle();
        lookAt({512, 512}, 4);
        lines.push_back(slurp(exported("Line profiles…", fmt::format("{}.csv", large))));
        figures.push_back(io::readImage(exported("Figure…", fmt::format("{}.png", large))));
        const Image mask = io::readImage(exported("Mask…", fmt::format("{}.tif", large)));
        EXPECT_EQ(SpanMask::fromImage(mask.view()).bounds(), (Rect{480, 490, 50, 40}));
    }
    EXPECT_GT(lines[0].size(), 20'000U);
    EXPECT_TRUE(lines[0] == lines[1]);
    EXPECT_TRUE(std::ranges::equal(figures[0].samples(), figures[1].samples()));
}

TEST_F(LargeFrames, ALevelSetsTheZoomAndNoFigure) {
    open(pyramid(), {.read = {.level = 1}});
    EXPECT_EQ(session().look.view.zoom(), 0.5);
    EXPECT_EQ(results().whole->front().count, 2100U * 1500);
    viewer::command("Copy the command line").run(session());
    EXPECT_THAT(ImGui::GetClipboardText(),
                testing::AllOf(HasSubstr("measure"), testing::Not(HasSubstr("--level"))));
}

TEST_F(LargeFrames, ComparingSaysWhyItCannotBeDone) {
    const std::string slide = pyramid();
    open(slide, {.compare = slide});
    EXPECT_THAT(results().comparison.error, HasSubstr("comparing needs the whole frame"));
    EXPECT_TRUE(results().processed);
}

TEST_F(LargeFrames, ADamagedTileIsNamedAndGivesNoFigure) {
    const std::string store = pyramid("slide.zarr");
    folder.write("slide.zarr/0/0/0/0/1/1", "damaged");
    open(store);
    const document::RegionId sound = addBox({0, 0, 100, 100});
    EXPECT_EQ(figuresOf(sound)->front().sum(), sumIn({0, 0, 100, 100}));
    EXPECT_EQ(results().whole, nullptr);
    EXPECT_THAT(session().live.exact.standingOf(LargePart::Whole).error, HasSubstr("1/1"));
    lookAt({512, 512}, 4);
    EXPECT_EQ(probed(511, 511), 250);
    EXPECT_EQ(probed(512, 512), std::nullopt);
    EXPECT_THAT(results().sharpenedOf(results().processed)->error, HasSubstr("1/1"));
}

} // namespace
} // namespace txs::test
