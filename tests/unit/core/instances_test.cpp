#include <cmath>
#include <functional>
#include <random>

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/outline.hpp"
#include "core/overlaps.hpp"
#include "core/rasterize.hpp"
#include "core/region_motion.hpp"
#include "core/run_lengths.hpp"
#include "core/shape.hpp"
#include "core/span_algebra.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;

SpanMask pixelsWhere(const Rect& area, const std::function<bool(int, int)>& inside) {
    std::vector<Span> spans;
    for (int y = area.y; y < area.bottom(); ++y) {
        for (int x = area.x; x < area.right(); ++x) {
            spans.push_back({y, x, x + (inside(x, y) ? 1 : 0)});
        }
    }
    return SpanMask::fromSpans(spans);
}

bool hasPixel(const SpanMask& mask, int x, int y) {
    return !mask.clipped({x, y, 1, 1}).spans.empty();
}

SpanMask boxOfPixels(const Rect& area) {
    return SpanMask{}.complement(area.size()).moved(area.x, area.y);
}

/// A disc in the area, with or without speckles.
SpanMask someBlob(std::mt19937& random, const Rect& area) {
    const int x = area.x + static_cast<int>(random() % area.width);
    const int y = area.y + static_cast<int>(random() % area.height);
    const auto radius = static_cast<double>(random() % area.height) / 2;
    const auto noise = random() % 3;
    return pixelsWhere(area, [&](int i, int j) {
        return (std::hypot(i - x, j - y) < radius) != (noise > 0 && random() % (9 / noise) == 0);
    });
}

TEST(Instances, UnionDifferenceAndTransposingAgreeWithALoop) {
    std::mt19937 random(1);
    const Rect area{-5, -4, 19, 19};
    for (int round = 0; round < 60; ++round) {
        const SpanMask a = someBlob(random, area);
        const SpanMask b = someBlob(random, area);
        ASSERT_EQ(unite(a, b), pixelsWhere(area, [&](int x, int y) {
                      return hasPixel(a, x, y) || hasPixel(b, x, y);
                  }));
        const SpanMask far = a.moved(0, round * 1000);
        ASSERT_EQ(unite(std::array<const SpanMask*, 3>{&far, &b, &a}), unite(unite(a, b), far));
        ASSERT_EQ(differing(a, b), pixelsWhere(area, [&](int x, int y) {
                      return hasPixel(a, x, y) != hasPixel(b, x, y);
                  }));
        ASSERT_EQ(transposed(a),
                  pixelsWhere(area.grown(1), [&](int x, int y) { return hasPixel(a, y, x); }));
    }
}

TEST(Instances, RunLengthsAgreeWithAWalkDownEachColumn) {
    std::mt19937 random(2);
    const Size size{13, 9};
    for (int round = 0; round < 80; ++round) {
        const SpanMask mask = round == 0   ? SpanMask{}
                              : round == 1 ? boxOfPixels(Rect::of(size))
                                           : someBlob(random, Rect::of(size));
        RunLengths expected{0};
        for (int at = 0; at < size.area(); ++at) {
            if (hasPixel(mask, at / size.height, at % size.height) == (expected.size() % 2 == 1)) {
                expected.push_back(0);
            }
            ++expected.back();
        }
        ASSERT_EQ(runsFromMask(mask, size), expected);
        ASSERT_EQ(maskFromRuns(runsFromString(runsToString(expected)), size), mask);
    }
}

TEST(Instances, RunLengthsThatWouldMakeTooManySpansAreRefused) {
    const Size size{200'000, 200'000};
    EXPECT_THAT([&] { maskFromRuns(RunLengths(200'000, 200'000), size); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("100 million runs")));
}

TEST(Instances, AMovedPixelTakesTheOneUnderItsCentre) {
    std::mt19937 random(3);
    std::uniform_real_distribution<double> any(-1, 1);
    const Size frame{37, 29};
    std::vector<Transform> movements{
        {{0.25, 0, 0, 0, 0.25, 0, 0, 0, 1}}, {{0.5, 0, 0, 0, 0.5, 0, 0, 0, 1}},
        {{3, 0, -7, 0, 2, 1, 0, 0, 1}},      {{0, -1, 20, 1, 0, 0, 0, 0, 1}},
        {{1, 1, 0, -1, 1, 14, 0, 0, 1}},     {{1, 0, 0, 0, 1, 0, 0.2, 0, -2}},
        Transform::shift(0.5, -0.5),         Transform::shift(3, -2)};
    while (movements.size() < 120) {
        const double tilt = movements.size() % 2 == 0 ? 0 : 0.04;
        movements.push_back(
            {{2 * any(random), any(random), 15 + 9 * any(random), any(random), 2 * any(random),
              12 + 9 * any(random), tilt * any(random), tilt * any(random), 1}});
    }
    for (const Transform& movement : movements) {
        const SpanMask mask = someBlob(random, {0, 0, 24, 20});
        const Transform back = movement.inverse();
        ASSERT_EQ(moved(mask, movement, frame),
                  pixelsWhere(Rect::of(frame),
                              [&](int x, int y) {
                                  const Point old = back({x + 0.5, y + 0.5});
                                  return std::hypot(old.x, old.y) < 99 &&
                                         hasPixel(mask, static_cast<int>(std::floor(old.x + 1e-10)),
                                                  static_cast<int>(std::floor(old.y + 1e-10)));
                              }))
            << testing::PrintToString(movement.matrix);
    }
}

TEST(Instances, AFlipKeepsThePixelsToMeasureAndTheVerticesToSave) {
    const Transform mirror{{-1, 0, 30, 0, 1, 0, 0, 0, 1}};
    const Rect frame{0, 0, 30, 20};
    for (const FillRule rule : everyFillRule) {
        const Region triangle = Region::polygon({{2, 3}, {17, 5}, {6, 16}}, rule);
        const SpanMask before = rasterize(triangle, frame);
        EXPECT_EQ(rasterize(moved(triangle, mirror, frame.size()), frame),
                  pixelsWhere(frame, [&](int x, int y) { return hasPixel(before, 29 - x, y); }));
        EXPECT_THAT(movedShapes(triangle, mirror, frame.size()).parts.at(0).rings.at(0),
                    ElementsAre(Point{28, 3}, Point{13, 5}, Point{24, 16}));
    }
    const Region box{
        .parts = {shapePart({Shape::Kind::Rectangle, {1, 2}, {5, 9}}, FillRule::Center)}};
    EXPECT_EQ(shapeOf(movedShapes(box, mirror, frame.size())),
              (Shape{Shape::Kind::Rectangle, {25, 2}, {29, 9}}));
}

TEST(Instances, APolygonThatWouldPassTheLimitBecomesPixels) {
    const Region square = Region::polygon(rectangleRing({0, 0}, {9, 9}), FillRule::Center);
    const Region vast = movedShapes(square, {{1e5, 0, 3, 0, 1e5, 0, 0, 0, 1}}, {10, 4});
    EXPECT_EQ(rasterize(vast, {0, 0, 10, 4}), boxOfPixels({3, 0, 7, 4}));
}

TEST(Instances, ASimplifiedRingStaysWithinItsTolerance) {
    const SpanMask disc =
        pixelsWhere({0, 0, 101, 101}, [](int x, int y) { return std::hypot(x - 50, y - 50) < 45; });
    const Ring exact = traceForCenter(disc).at(0).rings.at(0);
    for (const double tolerance : {1.0, 3.0}) {
        const Ring ring = simplified(exact, tolerance);
        EXPECT_LT(ring.size(), exact.size() / 4);
        for (const Point& vertex : exact) {
            double nearest = HUGE_VAL;
            for (std::size_t edge = 0; edge < ring.size(); ++edge) {
                const Point from = ring[edge];
                const Point to = ring[(edge + 1) % ring.size()];
                for (int step = 0; step <= 200; ++step) {
                    nearest = std::min(
                        nearest, std::hypot(std::lerp(from.x, to.x, step / 200.0) - vertex.x,
                                            std::lerp(from.y, to.y, step / 200.0) - vertex.y));
                }
            }
            ASSERT_LE(nearest, tolerance + 0.01);
        }
    }
    EXPECT_EQ(simplified(exact, 0), exact);
    EXPECT_EQ(simplified(rectangleRing({4, 4}, {5, 5}), 10), rectangleRing({4, 4}, {5, 5}));
}

TEST(Instances, OverlapsAreThoseOfEveryPair) {
    std::mt19937 random(4);
    std::array<std::vector<SpanMask>, 2> sides;
    for (int index = 0; index < 50; ++index) {
        const Rect area{static_cast<int>(random() % 90) - 20, static_cast<int>(random() % 150) - 70,
                        40, 70};
        sides[index % 2].push_back(index == 7 ? SpanMask{} : someBlob(random, area));
    }
    std::vector<Overlap> expected;
    for (std::uint32_t a = 0; a < 25; ++a) {
        for (std::uint32_t b = 0; b < 25; ++b) {
            const std::uint64_t shared =
                sides[0][a].count() + sides[1][b].count() - unite(sides[0][a], sides[1][b]).count();
            if (shared > 0) {
                expected.push_back({a, b, shared});
            }
        }
    }
    const Overlaps found = overlaps(sides[0], sides[1]);
    EXPECT_GT(expected.size(), 50);
    EXPECT_EQ(found.pairs, expected);
    EXPECT_EQ(found.secondAreas[5], sides[1][5].count());
}

TEST(Instances, TooManyPairsAreRefusedBeforeAnyIsMade) {
    const std::vector<SpanMask> same(100'000, boxOfPixels({0, 0, 2, 1}));
    EXPECT_THAT([&] { overlaps(same, same); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("50 million pairs")));
}

TEST(Instances, TheBestPairIsMadeFirst) {
    const auto strip = [](int begin, int end) { return SpanMask{{{0, begin, end}}}; };
    const Overlaps all = overlaps(std::array{strip(0, 10), strip(1, 12), strip(20, 24)},
                                  std::array{strip(1, 11), strip(0, 6), strip(20, 22)});
    // The last pair's IoU is 0.5, which is not over it.
    EXPECT_THAT(matchOneToOne(all, 0.5), ElementsAre(Overlap{1, 0, 10}, Overlap{0, 1, 6}));
    EXPECT_THAT(matchOneToOne(all, 0.5, [](const Overlap& pair) { return pair.first != 1; }),
                ElementsAre(Overlap{0, 0, 9}));
}

TEST(Instances, AMaskThatWasDroppedDropsNoOther) {
    const std::array masks{boxOfPixels({4, 0, 10, 1}), boxOfPixels({2, 0, 10, 1}),
                           boxOfPixels({0, 0, 10, 1})};
    EXPECT_THAT(suppress(overlaps(masks, masks), std::array{0.7, 0.8, 0.9}, 0.5),
                ElementsAre(2, 0));
}

} // namespace
} // namespace txs::test
