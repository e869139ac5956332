#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "core/rasterize.hpp"
#include "document/clipping.hpp"
#include "document/sculpting.hpp"
#include "document/shapes.hpp"

namespace txs::document {
namespace {

using testing::Contains;

SpanMask coveredBy(const Region& region) {
    return rasterize(region, {0, 0, 200, 200});
}

Region centredBox(Point low, Point high) {
    return {.rule = FillRule::Center,
            .parts = {shapePart({Shape::Kind::Rectangle, low, high}, FillRule::Center)}};
}

TEST(Clipping, ACutAcrossAnEdgeAddsNoBackground) {
    Region box = centredBox({10, 10}, {50, 50});
    ASSERT_TRUE(subtract(box, rectangleRing({40, 20}, {70, 30})));
    EXPECT_EQ(coveredBy(box).count(), 1600U - 100);
    ASSERT_EQ(box.parts.size(), 1U);
    EXPECT_EQ(
        box.parts[0].rings,
        (std::vector<Ring>{
            {{10, 10}, {50, 10}, {50, 20}, {40, 20}, {40, 30}, {50, 30}, {50, 50}, {10, 50}}}));
    EXPECT_FALSE(box.parts[0].shape);
}

TEST(Clipping, AStripRightAcrossLeavesTwoPartsOfOneRegion) {
    Region box = centredBox({10, 10}, {50, 50});
    Region bitmap{.rule = FillRule::OpenCv,
                  .parts = {{.bitmap = std::make_shared<SpanMask>(coveredBy(box))}}};
    for (Region* region : {&box, &bitmap}) {
        ASSERT_TRUE(subtract(*region, rectangleRing({0, 20}, {70, 30})));
        EXPECT_EQ(coveredBy(*region).count(), 1600U - 400);
    }
    EXPECT_EQ(box.parts.size(), 2U);
}

TEST(Clipping, HolesThatOverlapStayHoles) {
    Region box = centredBox({10, 10}, {50, 50});
    subtract(box, rectangleRing({20, 20}, {30, 30}));
    subtract(box, rectangleRing({25, 25}, {35, 35}));
    EXPECT_EQ(coveredBy(box).count(), 1600U - 175);
    EXPECT_FALSE(subtract(box, rectangleRing({21, 21}, {24, 24})));
}

TEST(Clipping, WhatIsNotCutIsAsItWas) {
    // The second vertex is on a straight line, and the ring runs the other way round.
    const Ring ring{{10, 10}, {10, 30}, {10, 50}, {50 + 1.0 / 3, 50.1}, {std::sqrt(2500.5), 10}};
    Region region = centredBox({100, 100}, {120, 120});
    const Part missed = region.parts[0];
    region.parts.push_back({{ring}});
    ASSERT_TRUE(subtract(region, rectangleRing({20, 20}, {30, 30})));
    EXPECT_EQ(region.parts.at(0), missed);
    EXPECT_EQ(region.parts.at(1).rings.at(0), ring);
    ASSERT_TRUE(subtract(region, rectangleRing({40, 35}, {60, 40})));
    const Ring& notched = region.parts.at(1).rings.at(0);
    EXPECT_EQ(Ring(notched.begin(), notched.begin() + 4), Ring(ring.begin(), ring.begin() + 4));
    EXPECT_EQ(notched.back(), ring.back());
}

TEST(Clipping, ASpurKeepsThePixelsThatOpenCvGivesIt) {
    Region kite = Region::polygon(
        {{10, 10}, {30, 10}, {30, 20}, {60, 20}, {30, 20}, {30, 30}, {10, 30}}, FillRule::OpenCv);
    ASSERT_TRUE(subtract(kite, rectangleRing({0, 0}, {14, 14})));
    EXPECT_EQ(coveredBy(kite).count(), 21U * 21 + 30 - 25);
}

TEST(Clipping, EachOperationAgreesWithTheRingsAtRandomPoints) {
    std::mt19937 random(5);
    std::uniform_real_distribution<double> place(0, 100);
    const auto anyRing = [&] {
        Ring ring(3 + random() % 8);
        std::ranges::generate(ring, [&] { return Point{place(random), place(random)}; });
        return Part{{ring}};
    };
    for (int round = 0; round < 100; ++round) {
        const Part a = anyRing();
        const Part b = anyRing();
        const auto of = [&](SetOperation operation) {
            return Region{.parts = combined(operation, a.rings, b.rings)};
        };
        const Region either = of(SetOperation::Union);
        const Region both = of(SetOperation::Intersection);
        const Region rest = of(SetOperation::Difference);
        for (int probe = 0; probe < 200; ++probe) {
            const Point at{place(random), place(random)};
            ASSERT_EQ(contains(either, at), contains(a, at) || contains(b, at)) << round;
            ASSERT_EQ(contains(both, at), contains(a, at) && contains(b, at)) << round;
            ASSERT_EQ(contains(rest, at), contains(a, at) && !contains(b, at)) << round;
        }
        Ring kept;
        for (const Part& part : rest.parts) {
            for (const Ring& ring : part.rings) {
                kept.insert(kept.end(), ring.begin(), ring.end());
            }
        }
        for (const Point vertex : a.rings[0]) {
            if (!contains(b, vertex)) {
                ASSERT_THAT(kept, Contains(vertex)) << round;
            }
        }
    }
}

} // namespace
} // namespace txs::document
