// Side B, reloading and the display of linear light, in whole frames with no window.

#include <cmath>
#include <cstdio>

#include "io/image/image_writer.hpp"
#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Sides : public Offscreen {
protected:
    static constexpr ImageFormat plain{60, 40, 1};

    /// 100 all over, but for 130 at (50, 30) and 110 at (10, 10).
    static Image spotted() {
        Image image = filled(plain, 100);
        image.view().row<std::uint8_t>(30)[50] = 130;
        image.view().row<std::uint8_t>(10)[10] = 110;
        return image;
    }

    void saveStack(const std::string& name, std::initializer_list<double> levels) {
        const auto writer = io::createImage(folder / name, plain, levels.size());
        for (const double level : levels) {
            writer->append(filled(plain, level).view());
        }
        writer->finish();
    }

    const viewer::Comparison& comparison() {
        app->advance(none_);
        settle();
        return session().live.results->comparison;
    }
    /// -1 with no figures.
    double largest() {
        const auto errors = comparison().errors;
        return errors ? errors->of(-1).largest().value_or(-1) : -1;
    }
    testing::AssertionResult largestBecomes(double wanted) {
        return runUntil([&] { return largest() == wanted; });
    }

private:
    std::deque<viewer::InputEvent> none_;
};

TEST_F(Sides, AFileIsWipedFlippedAndSubtracted) {
    start({.inputs = {save("a.png", filled(plain, 100))},
           .compare = save("b.png", filled(plain, 140))});
    EXPECT_EQ(shownAt({5, 5}), 0x646464);
    EXPECT_EQ(shownAt({55, 5}), 0x8c8c8c);
    const engine::ErrorFigures figures = comparison().errors->of(-1);
    EXPECT_EQ(figures.largest(), 40);
    EXPECT_NEAR(figures.psnr().value(), 20 * std::log10(255.0 / 40), 1e-9);
    // Of two flat images, only Wang's term for the means is left.
    const double c1 = 2.55 * 2.55;
    EXPECT_NEAR(figures.ssim().value(), (2 * 100 * 140 + c1) / (100 * 100 + 140 * 140 + c1), 1e-9);
    press("Flip between A and B");
    EXPECT_EQ(shownAt({5, 5}), 0x8c8c8c);
    press("Flip between A and B");
    EXPECT_EQ(shownAt({55, 5}), 0x646464);
    press("Difference of A and B");
    EXPECT_EQ(shownAt({5, 5}), 0xfcfdbf) << "the top of magma";
    press("More exposure");
    EXPECT_EQ(largest(), 40);
    EXPECT_EQ(session().look.display.exposure, 0) << "the difference has its own";
    EXPECT_FALSE(session().work.unsaved());
}

TEST_F(Sides, TheWorstPixelIsOfTheSelectedRegionOrElseOfTheFrame) {
    start({.inputs = {save("a.png", filled(plain, 100))}, .compare = save("b.png", spotted())});
    press("Flip between A and B");
    press("Rectangle");
    drag({5, 5}, {20, 20});
    const auto centred = [&](int x, int y) {
        return runUntil([&] {
            const document::View& view = session().look.view;
            const Point at = view.toImage(view.canvasCentre());
            return !view.fitted() && std::floor(at.x) == x && std::floor(at.y) == y;
        });
    };
    EXPECT_EQ(largest(), 10);
    press("Go to the worst pixel");
    EXPECT_TRUE(centred(10, 10));
    session().work.editor.select({});
    press("Go to the worst pixel");
    EXPECT_TRUE(centred(50, 30));
    EXPECT_EQ(largest(), 30);
}

TEST_F(Sides, AFolderIsMatchedByNameAndAMissingPartnerMayArrive) {
    save("a/one.png", filled(plain, 100));
    save("a/two.png", filled(plain, 110));
    save("a/zed.png", filled(plain, 120));
    save("b/extra.png", filled(plain, 0));
    save("b/one.png", filled(plain, 101));
    save("b/two.tif", filled(plain, 112));
    start({.inputs = {folder / "a"}, .compare = folder / "b"});
    EXPECT_EQ(largest(), 1);
    press("Next frame");
    EXPECT_EQ(largest(), 2);
    press("Next frame");
    EXPECT_EQ(largest(), -1);
    EXPECT_THAT(comparison().error, HasSubstr("no file called zed.png"));
    save("b/zed.png", filled(plain, 123));
    EXPECT_TRUE(largestBecomes(3));
}

TEST_F(Sides, StacksGoFrameByFrame) {
    saveStack("a.tif", {100, 110, 120});
    saveStack("b.tif", {101, 112});
    start({.inputs = {folder / "a.tif"}, .compare = folder / "b.tif"});
    EXPECT_EQ(largest(), 1);
    press("Next frame");
    EXPECT_EQ(largest(), 2);
    press("Next frame");
    EXPECT_EQ(largest(), -1);
    EXPECT_THAT(comparison().error, HasSubstr("b.tif: it has 2 frames"));
}

TEST_F(Sides, OtherSizesAreNamedAndOtherTypesAreSharesOfFullScale) {
    start({.inputs = {save("a.png", filled(plain, 102))},
           .compare = save("b.png", filled({30, 20, 1}, 0))});
    EXPECT_THAT(comparison().error, AllOf(HasSubstr("a.png"), HasSubstr("60x40"),
                                          HasSubstr("b.png"), HasSubstr("30x20")));
    EXPECT_EQ(shownAt({55, 5}), 0x666666);
    viewer::compareWith(session(), save("c.png", filled({60, 40, 1, SampleType::U16}, 39321)));
    EXPECT_NEAR(largest(), 0.2, 1e-6);
    EXPECT_EQ(shownAt({55, 5}), 0x999999);
}

TEST_F(Sides, SideBIsUndoneAndSavedBesideTheProject) {
    start({.inputs = {save("in/a.png", filled(plain, 100))},
           .project = folder / "in/p.json",
           .compare = save("in/ref/b.png", spotted())});
    press("Pin the chain as B");
    EXPECT_EQ(largest(), 0);
    press("Undo");
    EXPECT_EQ(largest(), 30);
    press("Undo");
    EXPECT_EQ(largest(), -1);
    press("Redo");
    EXPECT_TRUE(session().work.unsaved());
    press("Save");
    EXPECT_THAT(slurp(folder / "in/p.json"), HasSubstr(R"("compare": {"image":"ref/b.png"})"));
    ASSERT_EQ(std::rename((folder / "in").c_str(), (folder / "moved").c_str()), 0);
    start({.inputs = {folder / "moved/p.json"}});
    EXPECT_EQ(largest(), 30);
    EXPECT_FALSE(session().work.unsaved());
}

TEST_F(Sides, AProjectsChainRunsButItsShaderWaitsForConsent) {
    const std::string shader = folder.write("s.glsl", "vec4 shade(ivec2 p) { return vec4(0); }");
    io::writeProject(folder / "p.json",
                     {.image = save("a.png", filled(plain, 100)),
                      .sideB = SideB{.chain = {{.name = "shader", .file = shader}, {"invert"}}}});
    start({.inputs = {folder / "p.json"}});
    EXPECT_EQ(largest(), 55);
    key(GLFW_KEY_ENTER);
    EXPECT_EQ(largest(), 155);
}

TEST_F(Sides, BothReloadAndAHalfWrittenFileDoesNoHarm) {
    start({.inputs = {save("a.png", filled(plain, 100))}, .compare = save("b.png", spotted())});
    press("Rectangle");
    drag({5, 5}, {20, 20});
    press("Actual pixels");
    session().look.display.window = {0, 200};
    const document::View view = session().look.view;

    const std::string whole = slurp(save("next.png", filled(plain, 90)));
    folder.write("a.png", whole.substr(0, whole.size() / 2));
    folder.write("b.png", "");
    EXPECT_TRUE(runUntil([&] { return session().live.outdated.size() == 2; }));
    EXPECT_EQ(largest(), 10);
    EXPECT_EQ(meanOf(0), 100);

    folder.write("a.png", whole);
    EXPECT_TRUE(largestBecomes(20));
    save("b.png", filled(plain, 95));
    EXPECT_TRUE(largestBecomes(5));
    EXPECT_EQ(meanOf(0), 90);
    EXPECT_EQ(session().look.view, view);
    EXPECT_EQ(session().look.display.window.high, 200);
    EXPECT_THAT(session().live.outdated, testing::IsEmpty());
    EXPECT_FALSE(session().notices.anyFailed());
}

TEST_F(Sides, AStackThatShrinksEndsOnItsLastFrameAndDropsItsPlot) {
    saveStack("a.tif", {100, 110, 120});
    start({.inputs = {folder / "a.tif"}});
    press("Last frame");
    press("Measure all");
    settle();
    saveStack("a.tif", {70, 80});
    EXPECT_TRUE(runUntil([&] { return session().work.frame()->info().frames == 2; }));
    EXPECT_EQ(session().work.frame()->position.frame, 1U);
    EXPECT_EQ(shownAt({5, 5}), 0x505050);
    EXPECT_EQ(session().measuring.latest, nullptr);
    press("Previous frame");
    EXPECT_EQ(shownAt({5, 5}), 0x464646) << "and not the frame that was cached";
}

TEST_F(Sides, LinearLightIsShownAsSrgbAndExposureChangesNoFigure) {
    start({.inputs = {save("a.exr", filled({60, 40, 3, SampleType::F32}, 0.25))}});
    press("Rectangle");
    drag({30, 5}, {50, 20});
    // IEC 61966-2-1 encodes 0.25 as 0.537, and 0.5 as 0.735.
    EXPECT_EQ(shownAt({5, 30}), 0x898989);
    press("More exposure");
    press("More exposure");
    EXPECT_EQ(shownAt({5, 30}), 0xbcbcbc);
    press("Reset the exposure");
    press("Linear light as sRGB");
    EXPECT_EQ(shownAt({5, 30}), 0x404040);
    EXPECT_EQ(meanOf(0), 0.25);
}

TEST_F(Sides, ARenderWithDepthOpensOnItsColours) {
    Image render = filled({60, 40, 4, SampleType::F32, true}, 0.25);
    render.samples<float>()[3] = 0;
    io::writeImage(folder / "a.exr", render.view(), {.channels = {{"R"}, {"G"}, {"B"}, {"Z"}}});
    start({.inputs = {folder / "a.exr"}});
    EXPECT_TRUE(runUntil([&] { return !session().look.contrastPending; }));
    EXPECT_EQ(shownAt({5, 30}), 0x898989);
}

TEST_F(Sides, ADepthMapOpensOnItsRange) {
    io::writeImage(folder / "z.exr", filled({60, 40, 1, SampleType::F32}, 500).view(),
                   {.channels = {{"Z"}}});
    start({.inputs = {folder / "z.exr"}});
    EXPECT_FALSE(session().look.display.srgb);
    EXPECT_GT(session().look.display.window.high, 500);
}

} // namespace
} // namespace txs::test
