// The Frames panel, the table's columns and playback, in whole frames with no window.

#include <array>
#include <cmath>

#include "io/image/image_writer.hpp"
#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "support/csv.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;

class Browser : public Offscreen {
protected:
    /// Four colour images, of which b is black, and c is bright in blue alone. Only a and c have
    /// labels.
    Browser() {
        const auto put = [&](const std::string& name, std::array<std::uint8_t, 3> color) {
            Image image({40, 30, 3});
            for (std::size_t i = 0; i < image.samples<std::uint8_t>().size(); ++i) {
                image.samples<std::uint8_t>()[i] = color.at(i % 3);
            }
            save("images/" + name + ".png", image);
        };
        put("a", {100, 100, 100});
        put("b", {0, 0, 0});
        put("c", {20, 20, 240});
        put("d", {40, 40, 60});
        folder.write("labels/a.txt", "0 0.25 0.5 0.2 0.2\n1 0.75 0.5 0.2 0.2\n");
        folder.write("labels/c.txt", "0 0.25 0.5 0.2 0.2\n");
        start({.inputs = {folder / "images"}, .regions = folder / "labels"});
    }

    std::string listed(const viewer::FrameQuery& query) {
        session().browsing.query = query;
        settle();
        std::string letters;
        for (const std::uint32_t row : session().browsing.list().rows()) {
            letters += session().browsing.nameOf(row).front();
        }
        return letters;
    }
};

TEST_F(Browser, TheListIsSortedAndNarrowedByAnyFigure) {
    EXPECT_EQ(listed({}), "abcd");
    EXPECT_EQ(listed({.text = "C.P"}), "c");
    EXPECT_EQ(listed({.figure = "regions"}), "bdca");
    EXPECT_EQ(session().browsing.survey(), nullptr) << "counting regions reads no pixels";
    EXPECT_EQ(listed({.figure = "mean"}), "bdac");
    EXPECT_EQ(listed({.figure = "mean", .channel = 0, .order = {.descending = true}}), "adcb");
    EXPECT_EQ(
        listed({.figure = "max", .channel = viewer::Survey::lowestChannel, .order = {.most = 20}}),
        "bc");
    EXPECT_FALSE(session().browsing.survey()->has("p90"));
    EXPECT_EQ(listed({.figure = "p90", .order = {.least = 60, .most = 100}}), "da");
    EXPECT_FALSE(session().notices.anyFailed());
}

TEST_F(Browser, TheUnlabelledImagesAreGoneThroughAndLabelled) {
    EXPECT_EQ(listed({.figure = "regions", .order = {.most = 0}}), "bd");
    press("Next in the list");
    settle();
    EXPECT_EQ(app->title(), "b.png - texelscope");
    press("Rectangle");
    drag({5, 5}, {15, 15});
    key(GLFW_KEY_ENTER);
    press("Next in the list");
    settle();
    EXPECT_EQ(app->title(), "*d.png - texelscope");
    EXPECT_EQ(session().browsing.figureOf(1), 1);
    EXPECT_EQ(listed({.figure = "regions", .order = {.least = 0, .most = 0}}), "d");
}

TEST_F(Browser, TheSummaryPoolsWholeFramesAndEachClass) {
    session().browsing.showSummary = true;
    press("Measure all");
    settle();
    const std::vector<engine::SummaryRow> whole = session().browsing.survey()->summary().rows();
    ASSERT_EQ(whole.size(), 3U);
    EXPECT_EQ(whole[2].frames, 4U);
    EXPECT_EQ(whole[2].totals.mean(), (100 + 0 + 240 + 60) / 4);
    EXPECT_DOUBLE_EQ(whole[0].totals.stddev(), std::sqrt((3600 + 1600 + 400 + 0) / 4));

    const std::vector<engine::SummaryRow> classes = session().measuring.latest->summary().rows();
    ASSERT_EQ(classes.size(), 6U);
    EXPECT_EQ(classes[0].frames, 2U);
    EXPECT_EQ(classes[0].totals.mean(), (100 + 20) / 2);
    EXPECT_EQ(classes[3].totals.mean(), 100);
    EXPECT_FALSE(session().notices.anyFailed()) << "an unlabelled image is no failure";

    press("Next frame");
    settle();
    EXPECT_TRUE(session().measuring.isCurrent(session().work));
    press("Previous frame");
    settle();
    press("Next region");
    press("Delete");
    EXPECT_FALSE(session().measuring.isCurrent(session().work));
}

TEST_F(Offscreen, TheTablesColumnsFollowTheCatalogueAndNothingElseIsComputed) {
    // Each pixel holds its column's number.
    Image ramp({100, 20, 1});
    for (std::size_t i = 0; i < 2000; ++i) {
        ramp.samples<std::uint8_t>()[i] = static_cast<std::uint8_t>(i % 100);
    }
    io::writeProject(
        folder / "p.json",
        {.image = save("a.png", ramp),
         .regions = {Region::polygon(rectangleRing({10, 0}, {31, 10}), FillRule::Center)}});
    start({.inputs = {folder / "p.json"}});
    EXPECT_TRUE(session().live.results->regions.at(0).further->tallies.empty());
    const auto shown = [&] {
        settle();
        const viewer::Results& results = *session().live.results;
        std::vector<double> cells;
        for (const measures::Column& column : results.columns.each()) {
            cells.push_back(
                measures::toNumber(results.cell(results.regions.at(0).item.id, column, 0)));
        }
        return cells;
    };
    session().settings.columns = {"median", "count", "p100", "centroid_x"};
    EXPECT_THAT(shown(), ElementsAre(20, 210, 30, 20.5));
    press("Next region");
    key(GLFW_KEY_RIGHT, GLFW_MOD_SHIFT);
    EXPECT_THAT(shown(), ElementsAre(30, 210, 40, 30.5));

    press("Table…");
    type("table.csv");
    key(GLFW_KEY_ENTER);
    settle();
    const std::vector<Row> rows = csvRows(slurp(folder / "table.csv"));
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_THAT(Row(rows[0].begin() + 9, rows[0].end()),
                ElementsAre("stddev", "median", "p100", "centroid_x"));
    EXPECT_THAT(Row(rows[1].begin() + 10, rows[1].end()), ElementsAre("30", "40", "30.5"));
}

TEST(Playback, AVideoKeepsToItsOwnTimesAndPassesOverLateFrames) {
    const TempFolder folder;
    const ImageFormat format{4, 4, 1};
    const auto file = io::createImage(folder / "clip.npy", format, 6);
    for (int frame = 0; frame < 6; ++frame) {
        file->append(filled(format, frame).view());
    }
    file->finish();
    const auto inputs = std::make_shared<engine::InputList>();
    inputs->add(folder / "clip.npy");
    io::ImageInfo info = io::openImage(folder / "clip.npy")->info();
    info.metadata = {
        .depth = 1, .timePoints = 6, .frameTimes = {0, 0.125, 0.25, 0.75, 0.875, 1.25}};
    viewer::Frame first{filled(format, 0), info};
    viewer::Stack stack({}, inputs, {}, std::make_shared<const viewer::Frame>(std::move(first)));
    EXPECT_EQ(stack.framesPerSecond, 4);

    stack.advance(100);
    EXPECT_EQ(stack.nextFrameTime, 100.125);
    stack.advance(100.3);
    EXPECT_EQ(stack.position().frame, 2U);
    EXPECT_EQ(stack.nextFrameTime, 100.75);
    stack.framesPerSecond = 8;
    stack.advance(101);
    EXPECT_EQ(stack.position().frame, 2U);
    EXPECT_EQ(stack.nextFrameTime, 101.25);
}

} // namespace
} // namespace txs::test
