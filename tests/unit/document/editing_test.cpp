#include <cmath>
#include <numbers>
#include <random>

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "core/rescale.hpp"
#include "document/clipping.hpp"
#include "document/sculpting.hpp"
#include "document/shapes.hpp"
#include "document/tools.hpp"

namespace txs::document {
namespace {

class Drawing : public testing::Test {
protected:
    static Pointer pointer(Point at, bool shift = false) { return {at, 3, shift}; }

    void click(Point at, bool shift = false) {
        tools.press(pointer(at, shift));
        tools.release(pointer(at, shift));
    }
    void drag(Point from, Point to, bool shift = false) {
        tools.press(pointer(from, shift));
        tools.move(pointer({(from.x + to.x) / 2, (from.y + to.y) / 2}, shift));
        tools.release(pointer(to, shift));
    }
    void drawBox(Point from, Point to) {
        tools.pick(Tool::Rectangle);
        drag(from, to);
    }
    /// The same corners, as a polygon.
    void drawCorners(Point from, Point to) {
        tools.pick(Tool::Polygon);
        for (const Point corner : rectangleRing(from, to)) {
            click(corner);
        }
        tools.finish();
    }
    const Region& region(std::size_t index) { return *editor.document().items.at(index).region; }
    const Ring& outline(std::size_t index) { return region(index).parts.at(0).rings.at(0); }
    std::size_t count() { return editor.document().items.size(); }
    std::uint64_t pixels(std::size_t index) {
        Region copy = region(index);
        copy.rule = FillRule::Center;
        return rasterize(copy, {0, 0, 1000, 1000}).count();
    }

    Editor editor;
    Tools tools{editor};
};

TEST_F(Drawing, APolygonClosesThreeWaysAndIsOneStep) {
    tools.pick(Tool::Polygon);
    for (const double y : {0.0, 100.0, 200.0}) {
        for (const Point at : {Point{10.2, y + 9.8}, {50, y + 10}, {30, y + 40}}) {
            click(at);
        }
        y == 0 ? tools.finish() : click(y == 100 ? Point{11, 111} : Point{30, 240});
    }
    ASSERT_EQ(count(), 3U);
    EXPECT_EQ(outline(0), (Ring{{10, 10}, {50, 10}, {30, 40}}));
    EXPECT_EQ(outline(1).size(), 3U);
    EXPECT_EQ(outline(2).size(), 3U);
    EXPECT_EQ(region(2).name, "3");
    editor.undo();
    EXPECT_EQ(count(), 2U);
}

TEST_F(Drawing, ADraftCanBeTakenBackOrCancelled) {
    tools.pick(Tool::Polygon);
    click({0, 0});
    click({20, 0});
    tools.finish();
    EXPECT_TRUE(tools.retract());
    EXPECT_EQ(tools.draft(), (Ring{{0, 0}}));
    EXPECT_TRUE(tools.cancel());
    EXPECT_FALSE(tools.cancel());
    EXPECT_EQ(count(), 0U);
    EXPECT_FALSE(editor.canUndo());
}

TEST_F(Drawing, ThePolygonToolDragsAVertexOrStartsOnIt) {
    drawCorners({10, 10}, {50, 50});
    tools.pick(Tool::Polygon);
    drag({51, 49}, {70, 80});
    EXPECT_EQ(outline(0)[2], (Point{70, 80}));
    EXPECT_TRUE(tools.draft().empty());
    click({69, 81});
    EXPECT_EQ(tools.draft(), (Ring{{70, 80}}));
    editor.undo();
    EXPECT_EQ(outline(0)[2], (Point{50, 50}));
}

TEST_F(Drawing, EscapeInMidDragPutsTheRegionBack) {
    drawBox({10, 10}, {50, 50});
    const Document before = editor.document();
    tools.pick(Tool::Select);
    tools.press(pointer({30, 30}));
    tools.move(pointer({60.4, 35}));
    EXPECT_EQ(outline(0)[0], (Point{40, 15}));
    tools.cancel();
    EXPECT_EQ(editor.document(), before);
}

TEST_F(Drawing, AnEditLeavesTheOtherRegionsPointersAlone) {
    drawBox({10, 10}, {50, 50});
    drawBox({110, 10}, {150, 50});
    const Document before = editor.document();
    tools.pick(Tool::Select);
    drag({110, 10}, {100, 0});
    EXPECT_EQ(editor.document().items[0].region, before.items[0].region);
    EXPECT_NE(editor.document().items[1], before.items[1]);
}

TEST_F(Drawing, VerticesAreInsertedNudgedAndDeleted) {
    drawCorners({10, 10}, {50, 50});
    tools.pick(Tool::Select);
    drag({30, 10}, {30, 2});
    editor.nudge({1, 0});
    EXPECT_EQ(outline(0), (Ring{{10, 10}, {31, 2}, {50, 10}, {50, 50}, {10, 50}}));
    editor.deleteSelected();
    editor.deleteSelected();
    EXPECT_EQ(outline(0), (Ring{{10, 10}, {50, 50}, {10, 50}}));
    editor.deleteSelected();
    EXPECT_EQ(count(), 0U);
    EXPECT_TRUE(editor.selection().empty());
}

TEST_F(Drawing, ARectangleStaysOneWhateverIsDragged) {
    drawBox({10, 10}, {50, 50});
    tools.pick(Tool::Select);
    drag({50, 10}, {70, 4});
    drag({10, 27}, {20, 90});
    EXPECT_EQ(outline(0), rectangleRing({20, 4}, {70, 50})) << "a corner, then a side";
    drag({30, 50}, {33, 56});
    EXPECT_EQ(outline(0), rectangleRing({23, 10}, {73, 56})) << "an edge takes no vertex";
    tools.press(pointer({73, 56}));
    tools.release(pointer({53, 20}, true));
    EXPECT_EQ(outline(0), rectangleRing({23, 10}, {53, 40})) << "Shift makes a square";
    drag({53, 40}, {0, 0});
    EXPECT_EQ(shapeOf(region(0)), (Shape{Shape::Kind::Rectangle, {23, 10}, {24, 11}}));
    editor.deleteSelected();
    EXPECT_EQ(count(), 0U);
}

TEST_F(Drawing, AnEllipseIsResizedByItsBox) {
    tools.pick(Tool::Ellipse);
    drag({100, 100}, {300, 200});
    tools.pick(Tool::Select);
    drag({300, 200}, {400, 300});
    EXPECT_EQ(shapeOf(region(0)), (Shape{Shape::Kind::Ellipse, {100, 100}, {400, 300}}));
    EXPECT_NEAR(pixels(0), std::numbers::pi * 150 * 100, 30);
    editor.select({});
    EXPECT_FALSE(tools.press(pointer({400, 300})))
        << "its corner is there only while it is selected";
}

TEST_F(Drawing, EachImageKeepsItsEditsAndUndoSaysWhichItChanged) {
    const auto triangleAt = [](double x) {
        return std::vector{Region::polygon({{x, 0}, {x + 9, 0}, {x, 9}})};
    };
    const auto moveAll = [&] {
        editor.selectAll();
        editor.nudge({1, 0});
        editor.commit();
    };
    std::map<std::string, std::vector<Region>> told;
    editor.watcher = [&](const std::string& image, const ItemList& items, auto&) {
        told[image] = regionsOf(items);
    };
    editor.show("a", shareRegions(triangleAt(10)));
    moveAll();
    editor.show("b", shareRegions(triangleAt(20)));
    editor.setRecipe({.chain = {{"invert"}}});
    editor.show("c", shareRegions(triangleAt(30)));
    moveAll();
    EXPECT_EQ(told, (decltype(told){{"a", triangleAt(11)}, {"c", triangleAt(31)}}));
    editor.show("a", shareRegions(triangleAt(10)));
    EXPECT_EQ(editor.document().regions(), triangleAt(11));

    EXPECT_EQ(editor.undo(), "c");
    EXPECT_EQ(editor.document().regions(), triangleAt(11));
    EXPECT_EQ(editor.undo(), std::nullopt) << "the filter belongs to no image";
    EXPECT_TRUE(editor.document().recipe.chain.empty());

    EXPECT_EQ(editor.undo(), std::nullopt);
    EXPECT_EQ(editor.document().regions(), triangleAt(10));
    EXPECT_EQ(told, (decltype(told){{"a", triangleAt(10)}, {"c", triangleAt(30)}}));
    EXPECT_FALSE(editor.canUndo());
    editor.redo();
    editor.redo();
    EXPECT_EQ(editor.redo(), "c");
    editor.show("c", shareRegions(triangleAt(30)));
    EXPECT_EQ(editor.document().regions(), triangleAt(31));
}

TEST_F(Drawing, ACopyKeepsItsClassButIsANewRecord) {
    editor.fresh = {FillRule::Center, "dog"};
    Region cat = Region::polygon({{0, 0}, {9, 0}, {0, 9}}, FillRule::Center, "cat");
    cat.origin = 7;
    editor.show("a", shareRegions({cat}));
    editor.selectAll();
    editor.duplicateSelected({20, 0});
    drawBox({100, 100}, {150, 150});
    EXPECT_EQ(region(0).origin, 7U);
    EXPECT_EQ(region(1).origin, 0U);
    EXPECT_EQ(region(1).name, "cat");
    EXPECT_EQ(region(2).name, "dog");
    EXPECT_EQ(region(2).rule, FillRule::Center);
}

TEST_F(Drawing, TheFirstClickSelectsARegionAlone) {
    drawCorners({10, 10}, {22, 22});
    drawCorners({22, 10}, {34, 22});
    const Document before = editor.document();
    tools.pick(Tool::Select);
    // With nothing selected, with its neighbour's vertex or edge in reach, and with both selected.
    for (const auto& [others, at] : std::vector<std::pair<std::set<RegionId>, Point>>{
             {{}, {11, 11}}, {{2}, {20, 11}}, {{2}, {20.7, 16}}, {{1, 2}, {11, 11}}}) {
        editor.select(others);
        click(at);
        EXPECT_EQ(editor.selection(), std::set<RegionId>{1}) << at.x;
        EXPECT_FALSE(editor.selectedVertex()) << at.x;
        EXPECT_EQ(editor.document(), before) << at.x;
    }
    click({11, 11});
    EXPECT_EQ(editor.selectedVertex(), (VertexRef{1, 0, 0, 0}));
}

TEST_F(Drawing, ANewRegionTakesTheRuleOfTheOthersOrElseOfTheirFile) {
    const Ring ring{{0, 0}, {9, 0}, {0, 9}};
    const Region mask{.parts = {{.bitmap = std::make_shared<SpanMask>(SpanMask{{{0, 0, 5}}})}}};
    const auto ruleAmong = [&](std::vector<Region> regions) {
        editor.reset({}, std::move(regions));
        drawBox({100, 100}, {150, 150});
        return region(count() - 1).rule;
    };
    EXPECT_EQ(ruleAmong({}), FillRule::Center);
    EXPECT_EQ(ruleAmong({mask}), FillRule::Center);
    EXPECT_EQ(ruleAmong({Region::polygon(ring, FillRule::OpenCv)}), FillRule::OpenCv);
    editor.fresh.rule = FillRule::Coco;
    EXPECT_EQ(ruleAmong({}), FillRule::Coco);
    EXPECT_EQ(ruleAmong({Region::polygon(ring, FillRule::Center)}), FillRule::Center);
    editor.fresh = {.rule = FillRule::OpenCv, .boxRule = FillRule::Center};
    EXPECT_EQ(ruleAmong({Region::polygon(ring, FillRule::OpenCv)}), FillRule::Center);
}

TEST_F(Drawing, AnEditKeepsARegionsIdentityAndACopyHasItsOwn) {
    Region cat = Region::polygon(rectangleRing({10, 10}, {50, 50}), FillRule::Center, "cat");
    cat.identity = {.id = "71", .classId = "4", .imageId = "9", .score = 0.5, .number = 3};
    editor.fresh.className = "cat";
    editor.reset({}, {cat});
    drag({30, 30}, {35, 30});
    drag({15, 10}, {12, 8});
    tools.pick(Tool::Rectangle);
    tools.role = ShapeRole::Hole;
    drag({0, 20}, {90, 30});
    ASSERT_EQ(region(0).parts.size(), 2U);
    EXPECT_EQ(region(0).identity, cat.identity);

    const Identity another{.classId = "4", .imageId = "9", .score = 0.5};
    editor.duplicateSelected({5, 5});
    editor.add({cat});
    EXPECT_EQ(region(1).identity, another);
    EXPECT_EQ(region(2).identity, another);
    editor.change(editor.document().items[0].id, [](Region& it) { it.name = "dog"; });
    EXPECT_EQ(region(0).identity.id, "71");
    EXPECT_EQ(region(0).identity.classId, "");
}

TEST_F(Drawing, NoNumberIsGivenTwice) {
    const auto numbered = [](std::uint64_t number) {
        Region label = Region::polygon({{0, 0}, {9, 0}, {0, 9}}, {}, std::to_string(number));
        label.identity.number = number;
        return label;
    };
    editor.reset({}, {numbered(2), numbered(7)});
    editor.selectNext(-1);
    editor.deleteSelected();
    drawBox({100, 100}, {150, 150});
    EXPECT_EQ(region(1).name, "8") << "7 named another in the tables so far";
    editor.add({numbered(2), numbered(20)});
    EXPECT_EQ(region(2).name, "21");
    EXPECT_EQ(region(2).identity.number, 0U);
    EXPECT_EQ(region(3), [&] {
        Region same = numbered(20);
        same.color = region(3).color;
        return same;
    }());
}

TEST_F(Drawing, ATrackIsShownAndEditedOnTheFrameOnScreen) {
    const auto boxAt = [](double x) {
        return shapePart({Shape::Kind::Rectangle, {x, 10}, {x + 30, 40}}, FillRule::Center);
    };
    const Region car{.name = "car",
                     .rule = FillRule::Center,
                     .parts = {boxAt(0)},
                     .frames = FrameScope{.tracks = {{{2, boxAt(0)}, {10, boxAt(80)}}}}};
    editor.reset({}, {car, {.parts = {boxAt(500)}, .frames = FrameScope{.only = 3}}});
    const Document read = editor.document();
    const auto leftOn = [&](std::size_t frame) {
        editor.keepToFrame(frame);
        return editor.document().items[0].away ? -1 : outline(0)[0].x;
    };
    EXPECT_EQ(leftOn(1), -1);
    EXPECT_EQ(leftOn(3), 10);
    EXPECT_FALSE(editor.document().items[1].away);
    EXPECT_EQ(leftOn(6), 40);
    EXPECT_TRUE(editor.document().items[1].away);
    EXPECT_EQ(editor.document(), read) << "looking is no edit";

    drag({55, 25}, {75, 25});
    EXPECT_EQ(leftOn(4), 30);
    EXPECT_EQ(leftOn(10), 80);
    EXPECT_EQ(leftOn(8), 70);
    tools.pick(Tool::Rectangle);
    tools.role = ShapeRole::Hole;
    drag({0, 20}, {200, 30});
    for (const std::size_t frame : {7U, 8U, 9U}) {
        editor.keepToFrame(frame);
        EXPECT_EQ(pixels(0), frame == 8 ? 600U : 900U);
    }
    EXPECT_EQ(leftOn(9), 75);
    editor.undo();
    editor.undo();
    EXPECT_EQ(editor.document().regions().at(0), car);
    EXPECT_EQ(leftOn(9), 70);
}

TEST_F(Drawing, HolesAndPartsChangeTheArea) {
    drawBox({10, 10}, {50, 50});
    tools.role = ShapeRole::Hole;
    drag({20, 20}, {30, 30});
    tools.role = ShapeRole::Part;
    drag({100, 100}, {105, 110});
    ASSERT_EQ(count(), 1U);
    EXPECT_EQ(pixels(0), 1600U - 100 + 50);
    tools.role = ShapeRole::Hole;
    EXPECT_THROW(drag({300, 300}, {320, 320}), Error);
    EXPECT_THROW(drag({0, 0}, {320, 320}), Error);
    EXPECT_EQ(pixels(0), 1550U);
    EXPECT_FALSE(tools.dragging());
}

TEST_F(Drawing, ABitmapTakesAHoleMovesAndScales) {
    Region box = Region::polygon(rectangleRing({10, 10}, {50, 50}), FillRule::Center);
    box.parts = {{.bitmap = std::make_shared<SpanMask>(rasterize(box, {0, 0, 99, 99}))}};
    EXPECT_TRUE(subtract(box, rectangleRing({20, 20}, {30, 30})));
    translate(box, {5, 0});
    rescale(box, {100, 100}, {200, 300});
    EXPECT_EQ(box.parts[0].bitmap->count(), 1500U * 6);
    EXPECT_EQ(pixelBounds(box), (Rect{30, 30, 80, 120}));
}

TEST(Rescale, KeepsAVertexWholeWhereTheRatioIsNoExactDouble) {
    Region region = Region::polygon({{49, 98}});
    rescale(region, {490, 490}, {10, 10});
    EXPECT_EQ(region.parts[0].rings[0], (Ring{{1, 2}}));
}

TEST_F(Drawing, EllipseAndFreehandCoverWhatWasDrawn) {
    tools.pick(Tool::Ellipse);
    drag({100, 100}, {300, 200});
    EXPECT_NEAR(pixels(0), std::numbers::pi * 100 * 50, 30);
    drag({400, 400}, {420, 500}, true);
    EXPECT_NEAR(pixels(1), std::numbers::pi * 50 * 50, 30);
    tools.pick(Tool::Freehand);
    tools.press(pointer({600, 600}));
    tools.move(pointer({640, 600}));
    tools.release(pointer({600, 640}));
    EXPECT_EQ(outline(2), (Ring{{600, 600}, {640, 600}, {600, 640}}));
}

TEST_F(Drawing, TheRulesDisagreeOnASquaresLastRowAndColumn) {
    drawBox({10, 10}, {20, 20});
    const SpanMask pixels = ruleDisagreement(region(0), {64, 64});
    EXPECT_EQ(pixels.count(), 121U - 100);
    EXPECT_EQ(pixels.spans.front(), (Span{10, 20, 21}));
    EXPECT_EQ(pixels.spans.back(), (Span{20, 10, 21}));
}

TEST(RuleDisagreement, IsWhatSomeRulesCoverAndOthersDoNot) {
    constexpr Size frame{64, 64};
    Region region = Region::polygon({{3.3, 4.45}, {58.6, 11.42}, {40.48, 59.9}, {30.1, 20.55}});
    std::map<std::pair<int, int>, std::set<FillRule>> covering;
    for (const FillRule rule : everyFillRule) {
        region.rule = rule;
        for (const Span& span : rasterize(region, Rect::of(frame)).spans) {
            for (int x = span.begin; x < span.end; ++x) {
                covering[{span.y, x}].insert(rule);
            }
        }
    }
    std::vector<Span> disputed;
    int byCocoAlone = 0;
    for (const auto& [pixel, rules] : covering) {
        if (rules.size() < 3) {
            disputed.push_back({pixel.first, pixel.second, pixel.second + 1});
            byCocoAlone += rules.contains(FillRule::OpenCv) == rules.contains(FillRule::Center);
        }
    }
    EXPECT_GT(byCocoAlone, 0);
    EXPECT_EQ(ruleDisagreement(region, frame).spans, SpanMask::fromSpans(disputed).spans);
}

TEST_F(Drawing, SnapsToAVertexBeforeAPixel) {
    editor.add({Region::polygon({{10.25, 10.5}, {50, 10}, {30, 40}})});
    const std::vector<Item> items = editor.near({11, 11}, 3);
    EXPECT_EQ(snap(items, {11, 11}, 3, {}), (Point{10.25, 10.5}));
    EXPECT_EQ(snap(items, {11.2, 11}, 3, {}, items[0].id), (Point{11, 11}));
    EXPECT_EQ(snap(items, {11.254, 11}, 3, {false, false}), (Point{11.25, 11}));
    EXPECT_NO_THROW(checkVertex(snap(items, {1e9, -1e9}, 3, {})));
}

TEST_F(Drawing, SelectsTheInnerRegionAndByBox) {
    drawBox({40, 40}, {60, 60});
    drawBox({0, 0}, {100, 100});
    drawBox({200, 0}, {300, 100});
    tools.pick(Tool::Select);
    click({50, 50});
    EXPECT_EQ(editor.selected()->region->name, "1");
    drag({190, 120}, {220, 80}, true);
    EXPECT_EQ(editor.selection().size(), 2U);
    editor.duplicateSelected({5, 5});
    EXPECT_EQ(region(4).name, "5");
    EXPECT_EQ(outline(4)[0], (Point{205, 5}));
    EXPECT_FALSE(tools.press(pointer({500, 500})));
}

TEST_F(Drawing, UndoingRandomEditsGivesTheFirstDocumentBack) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        const auto anywhere = [&] { return Point{random() % 1200 / 10.0, random() % 1200 / 10.0}; };
        editor.reset({}, {Region::polygon({{5, 5}, {90, 20}, {40, 100}}, FillRule::Center, "a")});
        // Deep copies, so that an edit which wrote through a shared pointer would show.
        using State = std::pair<Recipe, std::vector<Region>>;
        const auto state = [&] {
            return State{editor.document().recipe, editor.document().regions()};
        };
        std::vector<State> steps{state()};
        for (int i = 0; i < 120; ++i) {
            const std::function<void()> edits[] = {
                [&] { tools.pick(static_cast<Tool>(random() % 5)); },
                [&] { tools.role = static_cast<ShapeRole>(random() % 3); },
                [&] { click(anywhere()); },
                [&] { click(anywhere()); },
                [&] { drag(anywhere(), anywhere(), random() % 4 == 0); },
                [&] { drag(anywhere(), anywhere()); },
                [&] { tools.finish(); },
                [&] { editor.selectNext(1); },
                [&] {
                    editor.nudge({1, -2});
                },
                [&] { editor.deleteSelected(); },
                [&] {
                    editor.duplicateSelected({3, 3});
                },
                [&] {
                    editor.setRecipe({.chain = {{"gamma", {{"value", anywhere().x}}}}});
                }};
            try {
                edits[random() % std::size(edits)]();
            } catch (const Error&) {
                tools.cancel();
            }
            editor.commit();
            if (state() != steps.back()) {
                steps.push_back(state());
            }
        }
        tools.cancel();
        ASSERT_GT(steps.size(), 10U);
        for (std::size_t step = steps.size() - 1; step > 0; --step) {
            editor.undo();
            ASSERT_TRUE(state() == steps[step - 1]) << "seed " << seed << ", step " << step;
        }
        EXPECT_FALSE(editor.canUndo());
        while (editor.canRedo()) {
            editor.redo();
        }
        ASSERT_TRUE(state() == steps.back()) << "seed " << seed;
    }
}

} // namespace
} // namespace txs::document
