#include <gmock/gmock.h>

#include "document/coarse_chain.hpp"
#include "document/levels.hpp"
#include "filters/catalogue.hpp"

namespace txs::document {
namespace {

CoarseChain coarsened(const FilterChain& chain, Size full, double scale) {
    return chainAtScale(chain, filters::plan(chain, ImageFormat{full.width, full.height}), scale,
                        sizeAtScale(full, scale));
}

TEST(Levels, AScaleIsWholeWhereRoundingExplainsTheSides) {
    EXPECT_EQ(scaleOfLevel({40001, 30003}, {626, 469}), 64) << "each halving rounded up";
    EXPECT_EQ(scaleOfLevel({46000, 32914}, {2875, 2057}), 16) << "rounded down";
    EXPECT_EQ(scaleOfLevel({9000, 6000}, {3000, 2000}), 3);
    EXPECT_EQ(scaleOfLevel({9000, 6000}, {3600, 2400}), 2.5);
}

TEST(Levels, ASinglePixelIsNotLostOnACoarseLevel) {
    const SpanMask pixels{{{65, 127, 128}, {66, 127, 129}}};
    EXPECT_EQ(pixelsAtScale(pixels, 64), (SpanMask{{{1, 1, 3}}}));
}

TEST(Levels, TheSightHoldsTheViewAndIgnoresASmallPan) {
    View view;
    view.setBounds({0, 0, 1000, 700}, {40000, 30000});
    view.setZoom(0.25, view.canvasCentre());
    const Sight sight = Sight::of(view);
    EXPECT_EQ(intersect(sight.ofImage, view.visiblePixels()), view.visiblePixels());
    EXPECT_LT(sight.ofImage.area(), 2 * view.visiblePixels().area());
    EXPECT_TRUE(sight.isSharpAt(4));
    EXPECT_FALSE(sight.isSharpAt(8));
    view.pan({3, -2});
    EXPECT_EQ(Sight::of(view), sight);
}

TEST(Levels, ALevelsViewPutsItsPixelsOverTheImages) {
    View view;
    view.setBounds({10, 30, 1000, 700}, {40000, 30000});
    view.setZoom(0.3, {200, 100});
    for (const bool turned : {false, true}) {
        if (turned) {
            view.follow(Transform{{0, -1, 30000, 1, 0, 0, 0, 0, 1}}, {30000, 40000});
        }
        const Point own = view.ofLevel(16).toWindow({500, 300});
        const Point full = view.toWindow({8000, 4800});
        EXPECT_NEAR(own.x, full.x, 1e-6);
        EXPECT_NEAR(own.y, full.y, 1e-6);
    }
}

TEST(CoarseChain, LengthsShrinkAndOtherValuesStay) {
    const FilterChain chain{
        {"gaussian", {{"sigma", 12}}}, {"erode", {{"radius", 3}}}, {"threshold", {{"level", 90}}}};
    EXPECT_EQ(coarsened(chain, {8000, 8000}, 8).chain,
              (FilterChain{{"gaussian", {{"sigma", 1.5}}}, {"erode", {{"radius", 1}}}, chain[2]}));
    EXPECT_EQ(coarsened(chain, {8000, 8000}, 1).chain, chain);
}

TEST(CoarseChain, MovesTakeAPointToTheSamePlace) {
    const FilterChain chain{{"crop", {{"x", 800}, {"y", 1600}, {"width", 4000}, {"height", 2400}}},
                            {"rotate", {{"turns", 1}}},
                            {"resize", {{"factor", 0.5}}}};
    const CoarseChain coarse = coarsened(chain, {8000, 8000}, 8);
    EXPECT_EQ(coarse.scale, 4) << "the resize has done one halving";
    const std::vector<FilterPlan> plans = filters::plan(coarse.chain, {1000, 1000});
    EXPECT_EQ(plans.back().output.size(), (Size{300, 500}));
    const Point full = (*movementOf(filters::plan(chain, {8000, 8000})))({2000, 2400});
    const Point own = (*movementOf(plans))({250, 300});
    EXPECT_NEAR(4 * own.x, full.x, 1e-6);
    EXPECT_NEAR(4 * own.y, full.y, 1e-6);
}

} // namespace
} // namespace txs::document
