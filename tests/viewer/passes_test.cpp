#include "offscreen.hpp"
#include "support/images.hpp"
#include "viewer/background/pipeline.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const ImageFormat smallFrame{64, 48, 3, SampleType::U8};

std::vector<std::string> namesOf(const viewer::PassFindings& passes) {
    std::vector<std::string> names;
    names.reserve(passes.rows.size());
    for (const engine::PassRow& row : passes.rows) {
        names.push_back(row.name);
    }
    return names;
}

FilterStep ownShader(const std::string& file, const std::string& value) {
    return {.name = "shader",
            .file = file,
            .source = "vec4 shade(ivec2 p) { return " + value + "; }\n"};
}

/// A pipeline whose idle time begins and ends when the test says so.
class IdlePipeline : public Offscreen {
protected:
    const viewer::PassFindings& evaluate() {
        pipeline_.evaluate(request, ++serial_);
        EXPECT_EQ(latest_.chainError + latest_.failure, "");
        return latest_.passes;
    }
    const viewer::PassFindings& idle() {
        evaluate();
        pipeline_.studyWhileIdle(request);
        EXPECT_EQ(latest_.passes.problem, "");
        return latest_.passes;
    }
    void nextFrame() {
        request.frame =
            std::make_shared<const viewer::Frame>(viewer::Frame{filled(smallFrame, 40), {}});
    }
    void SetUp() override { nextFrame(); }

    viewer::Request request{.passes = {.timed = true}};
    /// An edit arrives when the pipeline has asked this many times more.
    int asksUntilEdit = -1;

private:
    viewer::Results latest_;
    std::uint64_t serial_ = 0;
    viewer::Pipeline pipeline_{
        {.publish = [this](const viewer::Results& results) { latest_ = results; },
         .superseded =
             [this] { return asksUntilEdit == 0 || (asksUntilEdit > 0 && --asksUntilEdit == 0); },
         .edited = [] { return false; },
         .cancelled = [] { return false; }},
        0,
        1,
        nullptr};
};

TEST_F(IdlePipeline, GivesEachShaderARowAndLeavesOutItsOwnWork) {
    EXPECT_THAT(idle().rows, testing::IsEmpty()) << "nobody asked for the histogram";
    request.recipe.chain = {ownShader("a.glsl", "vec4(0.25)"), ownShader("x/b.glsl", "vec4(0.5)"),
                            ownShader("y/b.glsl", "vec4(1.0)")};
    EXPECT_THAT(namesOf(evaluate()), ElementsAre("a.glsl", "b.glsl (1)", "b.glsl (2)"));
    request.recipe.fill = Fill{.outside = true};
    EXPECT_THAT(namesOf(idle()), testing::Contains(HasSubstr("fill")));
    request.recipe.fill.reset();
    EXPECT_EQ(evaluate().rows.size(), 3U);
}

TEST_F(IdlePipeline, StartsItsHistoryAgainWhenTheSourceOrTheStageChanges) {
    request.recipe.chain = {ownShader("a.glsl", "vec4(0.2)")};
    EXPECT_TRUE(evaluate().cold());
    EXPECT_FALSE(idle().cold());
    EXPECT_FALSE(idle().edit) << "there was no filter before";
    const std::vector<double> warm = idle().rows.at(0).times.warm.each;
    EXPECT_EQ(idle().rows.at(0).times.warm.each, warm) << "the repeats have ended";

    request.recipe.stage = Stage::Fragment;
    EXPECT_TRUE(evaluate().cold());
    ASSERT_TRUE(idle().edit);
    EXPECT_EQ(idle().edit->pixels.describe(), "the same pixels");

    request.recipe.chain = {ownShader("a.glsl", "vec4(p.y == 0 ? 0.4 : 0.2)")};
    EXPECT_TRUE(evaluate().cold());
    EXPECT_FALSE(evaluate().edit);
    ASSERT_TRUE(idle().edit);
    EXPECT_EQ(idle().edit->pixels.describe(), "64 pixels changed, by up to 51");

    nextFrame();
    EXPECT_FALSE(evaluate().cold());
    EXPECT_FALSE(idle().edit) << "a new frame is no edit";
}

TEST_F(IdlePipeline, GivesWayToAnEditAndCarriesOnLater) {
    request.recipe.chain = {{.name = "sobel"}};
    request.passes.sideBySide = true;
    evaluate();
    asksUntilEdit = 12;
    EXPECT_FALSE(idle().sideBySide);
    EXPECT_EQ(asksUntilEdit, 0);
    asksUntilEdit = -1;
    ASSERT_TRUE(idle().sideBySide);
    EXPECT_THAT(idle().sideBySide->routes, ElementsAre("fragment", "compute", "cpu"));
}

TEST_F(IdlePipeline, TimesJoinedStepsOnTheirOwnToo) {
    request.recipe.chain = {
        {.name = "gray"}, {.name = "sobel", .enabled = false}, {.name = "invert"}};
    request.passes.detailed = true;
    const viewer::PassFindings& passes = idle();
    ASSERT_THAT(namesOf(passes), ElementsAre("gray+invert"));
    EXPECT_THAT(passes.rows[0].steps, ElementsAre(0, 2));
    ASSERT_TRUE(passes.alone);
    EXPECT_EQ(passes.alone->rows.at(1).name, "invert");
    EXPECT_EQ(passes.secondsOf(2), passes.alone->rows[1].runs.at(0)->seconds());
    EXPECT_FALSE(passes.secondsOf(1));
    EXPECT_GT(passes.copyBandwidth, 0);
}

class Passes : public Offscreen {
protected:
    void startWith(const FilterChain& chain) {
        start({.inputs = {save("a.png", filled(smallFrame, 200))}});
        session().work.editor.setRecipe({chain});
        ASSERT_TRUE(runUntil([&] { return passes().hasChain(); }));
    }
    [[nodiscard]] const viewer::PassFindings& passes() const {
        return session().live.results->passes;
    }
};

TEST_F(Passes, AClickOnTheTimingBarOpensThemAndOneKeyComparesTheDevices) {
    startWith({{.name = "median"}});
    session().settings.timings = true;
    settle();
    click({1150, 705});
    EXPECT_TRUE(session().showsPanel("Profile"));
    press("Time fragment, compute and the CPU");
    ASSERT_TRUE(runUntil([&] { return passes().sideBySide != nullptr; }));
    EXPECT_EQ(passes().sideBySide->rows.at(0).name, "median");
}

TEST_F(Passes, EachHasAPicture) {
    startWith({{.name = "invert"}, {.name = "sobel"}});
    EXPECT_EQ(shownAt({30, 10}), 0U);
    press("Next pass's picture");
    EXPECT_EQ(shownAt({30, 10}), 0x373737U);
    key(GLFW_KEY_ESCAPE);
    EXPECT_EQ(shownAt({30, 10}), 0U);
}

TEST_F(Passes, OneKeyGoesToTheFirstNan) {
    const std::string file = folder.write(
        "bad.glsl",
        "vec4 shade(ivec2 p) { return vec4(sqrt(p == ivec2(50, 7) ? float(-p.x) : 1.0)); }");
    start({.inputs = {save("a.png", filled(smallFrame, 40))}});
    session().work.shaders.trust(file);
    session().work.editor.setRecipe({{{.name = "shader", .file = file}}});
    ASSERT_TRUE(runUntil([&] { return passes().faults != nullptr; }));
    EXPECT_EQ(shownAt({50, 7}), 0U) << "rounding hides it";
    press("Go to the next fault");
    EXPECT_THAT(shownAt({49.6, 6.55}), testing::AnyOf(0xff00ffU, 0x990099U)) << "striped magenta";
    const document::View& view = session().look.view;
    const Point centre = view.toImage(view.canvasCentre());
    EXPECT_NEAR(centre.x, 50.5, 0.05);
    EXPECT_NEAR(centre.y, 7.5, 0.05);
}

} // namespace
} // namespace txs::test
