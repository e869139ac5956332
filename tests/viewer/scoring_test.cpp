// A second set of regions as side B: its colours, its figures and the order of the frames.

#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"
#include "viewer/background/scores.hpp"
#include "viewer/session/editing.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Scores : public Offscreen {
protected:
    /// In a.png one box is found 2 px to the right, one is missed, and one is invented with a low
    /// score. b.png is right, and c.png has the wrong class. No id is in an image's name.
    void startSet() {
        std::string images;
        int id = 0;
        for (const char* name : {"a.png", "b.png", "c.png"}) {
            save(std::string("set/") + name, filled({100, 80, 1}, 0));
            images +=
                fmt::format(R"({}{{"id": {}, "file_name": "{}", "width": 100, "height": 80}})",
                            id > 0 ? "," : "", 70 + id, name);
            ++id;
        }
        const std::string truth = folder.write("truth.json", R"({"images": [)" + images + R"(],
"categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}], "annotations": [
{"id": 1, "image_id": 70, "category_id": 1, "bbox": [10, 10, 20, 20]},
{"id": 2, "image_id": 70, "category_id": 1, "bbox": [10, 50, 20, 20]},
{"id": 3, "image_id": 71, "category_id": 2, "bbox": [10, 10, 20, 20]},
{"id": 4, "image_id": 72, "category_id": 2, "bbox": [10, 10, 20, 20]}]})");
        const std::string found = folder.write("results.json", R"([
{"image_id": 70, "category_id": 1, "bbox": [12, 10, 20, 20], "score": 0.9},
{"image_id": 70, "category_id": 2, "bbox": [60, 50, 20, 20], "score": 0.2},
{"image_id": 71, "category_id": 2, "bbox": [10, 10, 20, 20], "score": 0.9},
{"image_id": 72, "category_id": 1, "bbox": [10, 10, 20, 20], "score": 0.9}])");
        start({.inputs = {folder / "set"},
               .regions = truth,
               .project = folder / "p.json",
               .found = found});
    }
    void rest() {
        for (int round = 0; round < 3; ++round) {
            app->advance(none_);
            settle();
        }
    }
    /// The true regions, the found ones, and their pairs.
    std::array<std::uint64_t, 3> counts() {
        rest();
        const MatchCounts& all = session().live.results->score->matched.matching.counts;
        return {all.truth, all.found, all.matched};
    }
    std::vector<std::string> rows() {
        rest();
        std::vector<std::string> all;
        for (const std::uint32_t row : session().browsing.list().rows()) {
            all.push_back(fmt::format("{} {:.2f}", session().browsing.nameOf(row),
                                      session().browsing.figureOf(row)));
        }
        return all;
    }
    void changeSide(const std::function<void(SideB&)>& edit) {
        SideB side = session().work.document().sideB.value();
        edit(side);
        session().work.editor.setSideB(side);
    }
    /// Whether that pixel of the black image has that colour, at any strength.
    bool isTinted(Point pixel, std::uint32_t color) {
        const std::uint32_t shown = shownAt(pixel);
        const auto share = [](std::uint32_t of, unsigned shift) {
            return (of >> shift & 255U) / (0.01 + (of >> 16U) + (of >> 8U & 255U) + (of & 255U));
        };
        return std::abs(share(shown, 16) - share(color, 16)) +
                   std::abs(share(shown, 0) - share(color, 0)) <
               0.03;
    }

private:
    std::deque<viewer::InputEvent> none_;
};

TEST_F(Scores, WhatWasMissedInventedOrDiffersHasTheLegendsColour) {
    using viewer::FrameScore;
    startSet();
    EXPECT_THAT(counts(), ElementsAre(2, 2, 1));
    EXPECT_TRUE(session().showsPanel("Compare"));
    EXPECT_EQ(session().look.layout, viewer::Layout::Single);
    EXPECT_TRUE(isTinted({20, 60}, FrameScore::missedColor));
    EXPECT_TRUE(isTinted({70, 60}, FrameScore::inventedColor));
    EXPECT_TRUE(isTinted({11, 20}, FrameScore::differingColor));
    EXPECT_TRUE(isTinted({31, 20}, FrameScore::differingColor));
    EXPECT_EQ(shownAt({20, 20}), 0U);
    viewer::command("Remove side B").run(session());
    rest();
    EXPECT_EQ(shownAt({70, 60}), 0U);
}

TEST_F(Scores, TheListHasTheWorstFirstAndFollowsEditsAndSettings) {
    startSet();
    viewer::command("List the worst first").run(session());
    EXPECT_THAT(rows(), ElementsAre("c.png 0.00", "a.png 0.50", "b.png 1.00"));
    EXPECT_EQ(session().browsing.scores()->total().f1(), 0.5);
    EXPECT_THAT(session().work.frame()->path, HasSubstr("c.png"));
    press("Next in the list");
    rest();

    click(session().look.view.toWindow({20, 60}));
    press("Delete");
    EXPECT_THAT(counts(), ElementsAre(1, 2, 1));
    EXPECT_THAT(rows(), ElementsAre("c.png 0.00", "a.png 0.67", "b.png 1.00"));
    changeSide([](SideB& side) { side.ignoreClasses = true; });
    EXPECT_THAT(rows(), ElementsAre("a.png 0.67", "b.png 1.00", "c.png 1.00"));
    // 360 of 440 pixels.
    changeSide([](SideB& side) { side.iou = 0.82; });
    EXPECT_THAT(counts(), ElementsAre(1, 2, 0));
}

TEST_F(Scores, AnEditCountsThoughItsImageIsLeftAtOnce) {
    startSet();
    run("List the worst first");
    rest();
    ASSERT_THAT(session().work.frame()->path, HasSubstr("c.png"));
    session().work.editor.selectAll();
    viewer::setClass(session().work, "cat");
    session().work.editor.commit();
    viewer::command("Next in the list").run(session());
    EXPECT_THAT(rows(), ElementsAre("c.png 1.00", "a.png 0.50", "b.png 1.00"));
}

TEST_F(Scores, AProjectKeepsSideBAndItsSettings) {
    startSet();
    changeSide([](SideB& side) { side.minScore = 0.5; });
    press("Save");
    start({.inputs = {folder / "p.json"}});
    EXPECT_THAT(counts(), ElementsAre(2, 1, 1));
}

TEST_F(Scores, DrawnRegionsAreScoredAgainstALabelImageAndABadFileSaysWhy) {
    const std::string image = save("a.png", filled({100, 80, 1}, 0));
    start({.inputs = {image}, .found = save("labels.png", filled({100, 80, 1}, 4))});
    EXPECT_THAT(counts(), ElementsAre(0, 1, 0));
    press("Rectangle");
    drag({5, 5}, {95, 75});
    EXPECT_THAT(counts(), ElementsAre(1, 1, 1));

    start({.inputs = {image}, .found = save("small.png", filled({10, 8, 1}, 4))});
    EXPECT_THAT(session().live.results->score->error, HasSubstr("10x8"));
    EXPECT_THAT(session().notices.current().at(0).text, HasSubstr("small.png"));
}

} // namespace
} // namespace txs::test
