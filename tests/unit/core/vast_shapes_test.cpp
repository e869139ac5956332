#include <random>

#include <gtest/gtest.h>

#include "core/rasterize.hpp"

namespace txs::test {
namespace {

TEST(VastShapes, TheLargestSquareHasItsSideSquared) {
    constexpr double far = 262143;
    for (const auto& [rule, side] :
         {std::pair{FillRule::OpenCv, 524287}, {FillRule::Center, 524286}}) {
        const Region square = Region::polygon(rectangleRing({-far, -far}, {far, far}), rule);
        const PixelExtent extent = extentOf(square, pixelBounds(square));
        EXPECT_EQ(extent.bounds, (Rect{-262143, -262143, side, side}));
        EXPECT_EQ(extent.count, (Size{side, side}.area()));
    }
}

/// A narrow window takes the planes of bits, which the conformance suite holds to the rules.
TEST(VastShapes, HaveThePixelsThatNarrowWindowsShow) {
    std::mt19937 random(11);
    std::uniform_real_distribution<double> across(-120000, 120000);
    std::uniform_real_distribution<double> down(-20, 60);
    const Rect area{-100000, 0, 200000, 40};
    for (int round = 0; round < 40; ++round) {
        Ring ring(3 + random() % 6);
        for (Point& vertex : ring) {
            vertex = {across(random), down(random)};
        }
        const Region region = Region::polygon(ring, everyFillRule[round % 3]);
        std::vector<SpanMask> windows;
        for (int x = area.x; x < area.right(); x += 4000) {
            windows.push_back(rasterize(region, {x, 0, 4000, area.height}));
        }
        ASSERT_EQ(rasterize(region, area), unite(windows)) << "round " << round;
    }
}

} // namespace
} // namespace txs::test
