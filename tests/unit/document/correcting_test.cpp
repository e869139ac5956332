// The brush, the eraser, the knife and the edits of a selection, held to plain loops over pixels.

#include <cmath>
#include <numbers>
#include <random>

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "core/region_numbers.hpp"
#include "document/corrections.hpp"
#include "document/sculpting.hpp"
#include "document/shapes.hpp"
#include "document/tools.hpp"

namespace txs::document {
namespace {

using testing::Contains;
using testing::ElementsAre;
using Pixels = std::set<std::pair<int, int>>;

constexpr Size field{120, 100};

Pixels pixelSet(const Region& region) {
    Pixels pixels;
    for (const Span& span : rasterize(region, Rect::of(field).grown(50)).spans) {
        for (int x = span.begin; x < span.end; ++x) {
            pixels.emplace(x, span.y);
        }
    }
    return pixels;
}

/// Of the field's pixels, by their centres.
Pixels pixelsWhere(const std::function<bool(Point)>& holds) {
    Pixels pixels;
    for (int y = 0; y < field.height; ++y) {
        for (int x = 0; x < field.width; ++x) {
            if (holds({x + 0.5, y + 0.5})) {
                pixels.emplace(x, y);
            }
        }
    }
    return pixels;
}

Pixels operator+(Pixels a, const Pixels& b) {
    a.insert(b.begin(), b.end());
    return a;
}

Pixels operator-(Pixels a, const Pixels& b) {
    std::erase_if(a, [&](auto& pixel) { return b.contains(pixel); });
    return a;
}

Pixels sharedBy(const Pixels& a, const Pixels& b) {
    return a - (a - b);
}

Pixels nearSegment(Point from, Point to, double radius) {
    return pixelsWhere(
        [&](Point at) { return distance(at, nearestOnSegment(from, to, at)) <= radius; });
}

Region labelOf(const Pixels& pixels, std::uint64_t number) {
    std::vector<Span> spans;
    for (const auto& [x, y] : pixels) {
        spans.push_back({y, x, x + 1});
    }
    return {.name = std::to_string(number),
            .parts = {{.bitmap = std::make_shared<SpanMask>(SpanMask::fromSpans(spans))}},
            .origin = number,
            .identity = {.number = number}};
}

Region boxOf(Point low, Point high, FillRule rule = FillRule::Center) {
    return {.rule = rule, .parts = {shapePart({Shape::Kind::Rectangle, low, high}, rule)}};
}

Region starAt(Point centre, double radius, FillRule rule, std::mt19937& random) {
    std::uniform_real_distribution<double> share(0.7, 1);
    Ring ring;
    for (int corner = 0; corner < 14; ++corner) {
        const double angle = corner * std::numbers::pi / 7;
        const double out = radius * share(random);
        ring.push_back({centre.x + out * std::cos(angle), centre.y + out * std::sin(angle)});
    }
    return Region::polygon(ring, rule);
}

Ring verticesOf(const Region& region) {
    Ring all;
    for (const Part& part : region.parts) {
        for (const Ring& ring : part.rings) {
            all.insert(all.end(), ring.begin(), ring.end());
        }
    }
    return all;
}

Pixels onEdgesOf(const Region& region) {
    Pixels pixels;
    for (const Ring& ring : region.parts.at(0).rings) {
        for (std::size_t index = 0; index < ring.size(); ++index) {
            pixels.merge(nearSegment(ring[index], ring[(index + 1) % ring.size()], 1.0 / 2048));
        }
    }
    return pixels;
}

class Correcting : public testing::Test {
protected:
    Correcting() { tools.frame = field; }

    void begin(std::vector<Region> regions) {
        editor.fresh.bitmap = !regions.empty() && regions.front().parts.front().bitmap;
        editor.reset({}, std::move(regions));
    }
    void stroke(Tool tool, const Ring& path, bool shift = false) {
        tools.pick(tool);
        tools.press({path.front(), 0.1, shift});
        for (const Point at : path) {
            tools.move({at, 0.1, shift});
        }
        tools.release({path.back(), 0.1, shift});
    }
    /// In that order.
    void choose(std::initializer_list<std::size_t> places) {
        editor.select({});
        for (const std::size_t place : places) {
            editor.toggleSelected(items().at(place).id);
        }
    }
    const ItemList& items() { return editor.document().items; }
    const Region& region(std::size_t index) { return *items().at(index).region; }
    Pixels pixels(std::size_t index) { return pixelSet(region(index)); }

    Editor editor;
    Tools tools{editor};
    std::mt19937 random{23};
    const Pixels left = nearSegment({30, 50}, {30, 50}, 15);
    const Pixels right = nearSegment({58, 50}, {58, 50}, 15) - left;
};

TEST_F(Correcting, ABrushPaintsTheDiscsThatItSweepsWithinTheFrame) {
    for (const int size : {1, 2, 3, 8, 21}) {
        begin({labelOf(left, 7)});
        tools.brush.size = size;
        const double middle = size % 2 / 2.0;
        const Point from{80 + middle, 20 + middle};
        const Point turn{100 + middle, 20 + middle};
        const Point to{100 + middle, -10 + middle};
        stroke(Tool::Brush, {from, turn, to});
        ASSERT_EQ(items().size(), 2U);
        EXPECT_EQ(pixels(1),
                  nearSegment(from, turn, size / 2.0) + nearSegment(turn, to, size / 2.0))
            << size;
        EXPECT_TRUE(region(1).parts.at(0).bitmap);
        EXPECT_EQ(region(1).name, "8");
        editor.undo();
        EXPECT_EQ(items().size(), 1U);
        EXPECT_FALSE(editor.canUndo());
    }
}

TEST_F(Correcting, ABrushKeepsOutOfOtherLabelsOrTakesTheirPixels) {
    const Pixels swept = nearSegment({30.5, 50.5}, {80.5, 50.5}, 4.5);
    tools.brush.size = 9;
    begin({labelOf(left, 1), labelOf(right, 2)});
    stroke(Tool::Brush, {{30.5, 50.5}, {50.5, 50.5}, {80.5, 50.5}});
    EXPECT_EQ(pixels(0), left + (swept - right));
    EXPECT_EQ(pixels(1), right);

    editor.undo();
    tools.brush.keepsOut = false;
    stroke(Tool::Brush, {{30.5, 50.5}, {50.5, 50.5}, {80.5, 50.5}});
    EXPECT_EQ(pixels(0), left + swept);
    EXPECT_EQ(pixels(1), right - swept);
    EXPECT_EQ(region(1).identity.number, 2U);
    editor.undo();
    EXPECT_EQ(pixels(1), right);
}

TEST_F(Correcting, APaintedPolygonKeepsItsVerticesAndNoPixelOfItsNeighbour) {
    for (int round = 0; round < 30; ++round) {
        const FillRule rule = everyFillRule[round % 3];
        const Region own = starAt({30, 50}, 20, rule, random);
        const Region other = starAt({75, 50}, 20, rule, random);
        begin({own, other});
        const Point to{75, 35.0 + round};
        tools.brush.size = 10;
        stroke(Tool::Brush, {{30, 50}, {(30 + to.x) / 2, (50 + to.y) / 2}, to});
        ASSERT_EQ(items().size(), 2U);
        EXPECT_EQ(region(1), other);
        EXPECT_EQ(sharedBy(pixels(0), pixels(1)), Pixels()) << round;
        EXPECT_GT(pixels(0).size(), pixelSet(own).size() + 10);
        EXPECT_FALSE(region(0).parts.at(0).bitmap);
        for (const Point at : verticesOf(own)) {
            if (distance(at, nearestOnSegment({30, 50}, to, at)) > 5.2) {
                EXPECT_THAT(verticesOf(region(0)), Contains(at));
            }
        }
        if (rule == FillRule::Center) {
            EXPECT_EQ(nearSegment({30, 50}, to, 4.7) - pixels(0) - pixels(1), Pixels());
            EXPECT_EQ(pixels(0) - pixelSet(own) - nearSegment({30, 50}, to, 5.2), Pixels());
        }
    }
}

TEST_F(Correcting, AZoneRoundACellDoesNotStopTheBrush) {
    begin({boxOf({5, 5}, {110, 95}), boxOf({20, 20}, {30, 30})});
    stroke(Tool::Brush, {{25, 25}, {60, 25}});
    EXPECT_TRUE(pixels(1).contains({60, 25}));
    EXPECT_EQ(region(0), boxOf({5, 5}, {110, 95}));
}

TEST_F(Correcting, AStrokeOnEmptyGroundIsNewUnlessShiftIsHeldAndCanBeCancelled) {
    begin({boxOf({10, 10}, {20, 20})});
    choose({0});
    stroke(Tool::Brush, {{60, 60}}, true);
    EXPECT_EQ(region(0).parts.at(0), boxOf({10, 10}, {20, 20}).parts[0]);
    EXPECT_EQ(region(0).parts.size(), 2U);
    stroke(Tool::Brush, {{100, 20}});
    ASSERT_EQ(items().size(), 2U);
    EXPECT_NEAR(static_cast<double>(pixels(1).size()), std::numbers::pi * 64, 8);
    tools.press({{30, 80}});
    ASSERT_EQ(items().size(), 3U);
    tools.cancel();
    EXPECT_EQ(items().size(), 2U);
}

TEST_F(Correcting, TheEraserKeepsToTheSelectedRegionOrElseToTheFirst) {
    const Ring path{{80.5, 50.5}, {60.5, 50.5}, {30.5, 50.5}};
    const Pixels swept = nearSegment(path[0], path[2], 2.5);
    tools.brush.size = 5;
    begin({labelOf(left, 1), labelOf(right, 2)});
    stroke(Tool::Eraser, path);
    EXPECT_EQ(pixels(0), left);
    EXPECT_EQ(pixels(1), right - swept);
    EXPECT_TRUE(editor.selection().empty());

    editor.undo();
    choose({0});
    stroke(Tool::Eraser, path);
    EXPECT_EQ(pixels(0), left - swept);
    EXPECT_EQ(pixels(1), right);

    editor.undo();
    tools.brush = {.size = 200, .keepsOut = false};
    stroke(Tool::Eraser, path);
    EXPECT_TRUE(items().empty());
    editor.undo();
    EXPECT_EQ(items().size(), 2U);
}

TEST_F(Correcting, TheEraserLeavesAHoleInAPolygonAndItsRingAsItWas) {
    const Region star = starAt({50, 50}, 30, FillRule::Coco, random);
    begin({star});
    stroke(Tool::Eraser, {{50, 50}, {52, 51}});
    ASSERT_EQ(region(0).parts.at(0).rings.size(), 2U);
    EXPECT_EQ(region(0).parts[0].rings[0], star.parts[0].rings[0]);
    EXPECT_FALSE(pixels(0).contains({50, 50}));
}

TEST_F(Correcting, AKnifeGivesTheSmallerPieceANewIdentity) {
    Region car =
        Region::polygon({{10, 10}, {50, 10}, {50, 40.25}, {10, 40.25}}, FillRule::Coco, "car");
    car.identity = {.id = "17", .classId = "3", .score = 0.5};
    car.origin = 4;
    editor.fresh.className = "bus";
    begin({car});
    stroke(Tool::Knife, {{20, 0}, {33, 9}, {20, 60}}, true);
    ASSERT_EQ(items().size(), 2U);
    EXPECT_EQ(region(0).identity, car.identity);
    EXPECT_EQ(region(0).origin, 4U);
    EXPECT_THAT(verticesOf(region(0)),
                testing::UnorderedElementsAre(Point{20, 10}, Point{50, 10}, Point{50, 40.25},
                                              Point{20, 40.25}));
    EXPECT_THAT(verticesOf(region(1)),
                ElementsAre(Point{10, 10}, Point{20, 10}, Point{20, 40.25}, Point{10, 40.25}));
    EXPECT_EQ(region(1).name, "car");
    EXPECT_EQ(region(1).identity, (Identity{.classId = "3", .score = 0.5}));
    EXPECT_EQ(region(1).origin, 0U);
    editor.undo();
    EXPECT_THAT(editor.document().regions(), ElementsAre(car));
}

TEST_F(Correcting, AKnifeThatStopsInsideChangesNothing) {
    begin({boxOf({10, 10}, {50, 50}), labelOf(left, 3)});
    EXPECT_THROW(stroke(Tool::Knife, {{30, 0}, {30, 45}}), Error);
    EXPECT_FALSE(tools.dragging());
    editor.commit();
    EXPECT_FALSE(editor.canUndo());
}

TEST_F(Correcting, NoCutLosesAPixelOrGivesOneTwiceAndAMergeUndoesIt) {
    std::uniform_real_distribution<double> across(42, 58);
    for (int round = 0; round < 60; ++round) {
        Region whole = starAt({50, 50}, 30, FillRule::Center, random);
        subtract(whole, starAt({50, 50}, 8, FillRule::Center, random));
        const Pixels all = pixelSet(whole);
        // The rule rounds a new vertex to 1/4096, which may take an edge past these.
        const Pixels onEdge = round % 3 == 0 ? onEdgesOf(whole) : Pixels();
        whole.parts = round % 3 == 0   ? whole.parts
                      : round % 3 == 1 ? labelOf(all, 1).parts
                                       : partsLike(whole, allPixelsOf(whole));
        begin({whole});
        stroke(Tool::Knife, {{across(random), 5}, {across(random), 30}, {across(random), 95}});
        ASSERT_EQ(items().size(), 2U) << round;
        EXPECT_EQ(pixels(0) + pixels(1) - onEdge, all - onEdge) << round;
        EXPECT_EQ(sharedBy(pixels(0), pixels(1)), Pixels()) << round;
        EXPECT_GE(pixels(0).size(), pixels(1).size());
        EXPECT_EQ(followsPixels(region(1)), round % 3 != 0);
        choose({0, 1});
        mergeSelected(editor);
        EXPECT_EQ(pixels(0) - onEdge, all - onEdge) << round;
        EXPECT_EQ(region(0).parts.size(), 1U) << round;
        for (const Point at : verticesOf(whole)) {
            EXPECT_THAT(verticesOf(region(0)), Contains(at));
        }
    }
}

TEST_F(Correcting, TheFirstSelectedIsMergedSubtractedFromOrIntersected) {
    for (int round = 0; round < 27; ++round) {
        std::array pair{starAt({40, 50}, 25, FillRule::Center, random),
                        starAt({60, 45}, 25, FillRule::Center, random)};
        for (const int side : {0, 1}) {
            Region& it = pair.at(static_cast<std::size_t>(side));
            const int form = (side == 0 ? round : round / 3) % 3;
            it.parts = form == 0   ? it.parts
                       : form == 1 ? labelOf(pixelSet(it), 1).parts
                                   : partsLike(it, allPixelsOf(it));
            it.identity.id = std::to_string(side);
        }
        const Pixels first = pixelSet(pair[1]);
        const Pixels second = pixelSet(pair[0]);
        const auto after = [&](void (*edit)(Editor&)) {
            begin({pair[0], pair[1]});
            choose({1, 0});
            edit(editor);
            const Region& result = *editor.selected()->region;
            EXPECT_EQ(result.identity.id, "1");
            EXPECT_EQ(!result.parts.at(0).bitmap, !pair[1].parts[0].bitmap);
            return pixelSet(result);
        };
        EXPECT_EQ(after(subtractSelected), first - second) << round;
        EXPECT_EQ(after(intersectSelected), sharedBy(first, second)) << round;
        EXPECT_EQ(region(0), pair[0]);
        EXPECT_EQ(after(mergeSelected), first + second) << round;
        EXPECT_EQ(items().size(), 1U);
    }
}

TEST_F(Correcting, AnEditThatWouldDoNothingOrLeaveNothingIsRefused) {
    begin({boxOf({10, 10}, {20, 20}), boxOf({5, 5}, {30, 30}), boxOf({50, 50}, {60, 60})});
    choose({0, 1});
    EXPECT_THROW(subtractSelected(editor), Error);
    EXPECT_THROW(intersectSelected(editor), Error);
    choose({0, 2});
    EXPECT_THROW(subtractSelected(editor), Error);
    EXPECT_THROW(intersectSelected(editor), Error);
    EXPECT_THROW(separateSelected(editor), Error);
    editor.commit();
    EXPECT_FALSE(editor.canUndo());
}

TEST_F(Correcting, NoNumberComesBackAfterAMerge) {
    const Pixels far = nearSegment({100, 20}, {100, 20}, 5);
    begin({labelOf(left, 2), labelOf(far, 9)});
    choose({0, 1});
    mergeSelected(editor);
    editor.commit();
    separateSelected(editor);
    EXPECT_EQ(pixels(0), left);
    EXPECT_EQ(pixels(1), far);
    EXPECT_EQ(region(1).name, "10");
    EXPECT_THAT(labelNumbers(editor.document().regions()), ElementsAre(2, 10));
}

TEST_F(Correcting, ALineWithNoAreaKeepsItsPixelsUnderOpenCv) {
    const Region tailed =
        Region::polygon({{10, 10}, {40, 10}, {40, 25}, {70, 25}, {40, 25}, {40, 40}, {10, 40}});
    begin({tailed});
    tools.brush.size = 6;
    stroke(Tool::Brush, {{20, 20}, {20, 60}});
    EXPECT_EQ(pixelSet(tailed) - pixels(0), Pixels());
    editor.undo();
    stroke(Tool::Knife, {{20, 0}, {20, 60}});
    EXPECT_EQ(pixels(0) + pixels(1), pixelSet(tailed));
}

TEST(Brush, TheWheelReachesEverySmallSizeAndStopsAtTheLimits) {
    Brush brush{.size = 4};
    std::vector<int> sizes;
    for (const double step : {-1, -1, -1, -1, 1, 1, 100}) {
        brush.resize(step);
        sizes.push_back(brush.size);
    }
    EXPECT_THAT(sizes, ElementsAre(3, 2, 1, 1, 2, 3, Brush::largest));
}

TEST(Palette, NoTwoClassesShareAColourAndNeighboursAreFarApart) {
    ClassShades shades;
    std::set<std::uint32_t> seen;
    std::uint32_t before = 0;
    const auto gap = [](std::uint32_t a, std::uint32_t b) {
        int sum = 0;
        for (const unsigned shift : {0U, 8U, 16U}) {
            sum +=
                std::abs(static_cast<int>(a >> shift & 255U) - static_cast<int>(b >> shift & 255U));
        }
        return sum;
    };
    for (int index = 0; index < 300; ++index) {
        const std::uint32_t color = paletteColor(shades.of("class " + std::to_string(index)));
        EXPECT_TRUE(seen.insert(color).second) << index;
        EXPECT_GT(gap(color, before), 80) << index;
        EXPECT_GT(gap(color, 0xffc233), 60) << index << " is like an object";
        before = color;
    }
    EXPECT_EQ(shades.of("class 5"), 5U);
    EXPECT_NE(shades.of("class 5", 1), 5U);
}

} // namespace
} // namespace txs::document
