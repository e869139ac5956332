#include <algorithm>
#include <random>

#include <gtest/gtest.h>

#include "document/crowd.hpp"
#include "document/picking.hpp"

namespace txs::document {
namespace {

class ManyItems : public testing::Test {
protected:
    int upTo(int most) { return static_cast<int>(random() % static_cast<unsigned>(most + 1)); }

    /// Most are cells, and some are zones, hidden or tied to a plane.
    std::vector<Region> scattered(int count) {
        std::vector<Region> regions;
        for (int i = 0; i < count; ++i) {
            const Point corner{upTo(4000) - 100.5, upTo(3000) - 100.25};
            const int side = upTo(50) == 0 ? 600 : 12;
            Region& region = regions.emplace_back(Region::polygon(
                rectangleRing(corner, {corner.x + 1 + upTo(side), corner.y + 1 + upTo(side)})));
            region.visible = upTo(9) != 0;
            region.position.z = upTo(20) == 0 ? 2 : 0;
        }
        return regions;
    }

    void editAtRandom() {
        const ItemList& items = editor.document().items;
        std::set<RegionId> some;
        for (int left = upTo(5) == 0 ? 5000 : 3; left > 0; --left) {
            some.insert(items[random() % items.size()].id);
        }
        editor.select(some);
        const int kind = upTo(5);
        if (kind == 0 && some.size() < 10) {
            editor.deleteSelected();
        } else if (kind == 1) {
            editor.add(scattered(3));
        } else if (kind == 2) {
            editor.undo();
        } else if (kind == 3) {
            editor.change(*some.begin(), [](Region& it) { it.visible = !it.visible; });
        } else {
            editor.nudge({upTo(400) - 200.0, upTo(400) - 200.0});
        }
        editor.commit();
    }

    std::mt19937 random{7};
    Editor editor;
};

TEST_F(ManyItems, AListAndItsCopiesBehaveAsVectorsDo) {
    std::vector<Item> plain;
    ItemList list;
    const auto itemNamed = [&](RegionId id) {
        Region region{.name = std::to_string(random()), .processed = upTo(3) != 0};
        return Item{id, std::make_shared<const Region>(std::move(region))};
    };
    for (RegionId id = 1; id <= 3000; ++id) {
        list.append(plain.emplace_back(itemNamed(2 * id)));
    }
    for (RegionId round = 0; round < 60; ++round) {
        const std::vector<Item> plainBefore = plain;
        const ItemList before = list;
        const std::size_t place = random() % plain.size();
        const RegionId id = plain[place].id;
        const auto doomed = [&](const Item& it) {
            return it.id >= id && it.id <= id + (round == 3 ? 2400 : 20);
        };
        if (round % 4 == 0) {
            list.replace(plain[place] = itemNamed(id));
        } else if (round % 4 == 1) {
            list.append(plain.emplace_back(itemNamed(10'000 + 2 * round)));
        } else if (round % 4 == 2) {
            plain.erase(plain.begin() + static_cast<std::ptrdiff_t>(place));
            list.erase(id);
        } else {
            std::erase_if(plain, doomed);
            list.eraseIf(doomed);
        }
        ASSERT_TRUE(std::ranges::equal(list, plain));
        ASSERT_TRUE(std::ranges::equal(before, plainBefore));
        EXPECT_FALSE(list == before);
        EXPECT_TRUE(list == ItemList(plain));
        const std::size_t probe = random() % plain.size();
        EXPECT_EQ(list[probe], plain[probe]);
        EXPECT_EQ(list.placeOf(plain[probe].id), probe);
        EXPECT_EQ(list.find(plain[probe].id), &list[probe]);
        EXPECT_EQ(list.find(plain[probe].id + 1), nullptr);
        EXPECT_EQ(static_cast<std::ptrdiff_t>(list.census().spared),
                  std::ranges::count_if(plain, [](auto& it) { return !it.region->processed; }));
    }
}

TEST_F(ManyItems, TheIndexFindsWhatALoopDoesThroughEdits) {
    editor.reset({}, scattered(9000));
    editor.keepToPlane([](const StackPosition& at) { return at.z == 0; });
    for (int round = 0; round < 40; ++round) {
        const Rect area{upTo(4000) - 200, upTo(3000) - 200, 1 + upTo(900), 1 + upTo(900)};
        const int side = upTo(14);
        std::vector<Item> near;
        std::vector<RegionId> large;
        double smallArea = 0;
        for (const Item& item : editor.document().items) {
            const bool small = std::max(item.bounds.width, item.bounds.height) < side;
            smallArea += item.shown() && small ? static_cast<double>(item.bounds.area()) : 0;
            if (!intersect(item.bounds.grown(1), area).empty()) {
                near.push_back(item);
                if (item.shown() && !small) {
                    large.push_back(item.id);
                }
            }
        }
        const ItemIndex& index = *editor.index();
        EXPECT_EQ(index.near(area), near) << round;
        EXPECT_TRUE(std::ranges::equal(index.shownIn(area, side), large, {}, &Item::id)) << round;
        double clumped = 0;
        index.forEachClump({-50'000, -50'000, 100'000, 100'000}, side, 300,
                           [&](const Clump& clump) { clumped += clump.area; });
        EXPECT_EQ(clumped, smallArea) << round;

        const std::vector<Item> all(index.items().begin(), index.items().end());
        const Point at{area.x + 0.3, area.y + 0.6};
        EXPECT_EQ(pickRegion(editor.near(at, 9.5), at, 9.5), pickRegion(all, at, 9.5)) << round;
        EXPECT_EQ(snap(editor.near(at, 30), at, 30, {}), snap(all, at, 30, {})) << round;
        editAtRandom();
    }
}

TEST_F(ManyItems, AViewOutlinesAllThatItShowsUntilTheyAreACrowd) {
    editor.reset({}, scattered(9000));
    View view;
    view.setBounds({40, 30, 800, 600}, {4000, 3000});
    for (const auto& movement :
         {std::optional<Transform>(), {Transform{{0.6, -0.8, 1500, 0.8, 0.6, -900, 0, 0, 1}}}}) {
        view.follow(movement, {4000, 3000});
        view.fit();
        view.setZoom(1, {300, 200});
        const RegionsInView close = regionsInView(editor, view);
        EXPECT_FALSE(close.crowd);
        EXPECT_LT(close.outlined.size(), 2000U);
        for (const Item& item : editor.document().items) {
            const Point corner = view.toWindow(item.region->parts[0].rings[0][0]);
            if (item.shown() && corner.x > 40 && corner.x < 840 && corner.y > 30 &&
                corner.y < 630) {
                EXPECT_EQ(std::ranges::count(close.outlined, item.id, &Item::id), 1);
            }
        }
    }
    view.follow({}, {4000, 3000});
    view.fit();
    const RegionsInView far = regionsInView(editor, view);
    ASSERT_TRUE(far.crowd);
    EXPECT_GT(far.outlined.size(), 100U);
    EXPECT_LT(far.outlined.size(), 300U);
}

TEST_F(ManyItems, ACrowdIsPaintedWhereItsRegionsAreAndInTheirColours) {
    // A red block of cells, a gap, and a blue block.
    std::vector<Region> regions;
    for (int i = 0; i < 20'000; ++i) {
        const int row = i / 200;
        const bool blue = i % 200 >= 100;
        const Point corner{20.0 * (i % 200) + (blue ? 1000 : 0), 20.0 * row};
        regions.push_back(Region::polygon(rectangleRing(corner, {corner.x + 12, corner.y + 12})));
        regions.back().color = blue ? 0x0000FF : 0xFF0000;
    }
    editor.reset({}, std::move(regions));
    for (const int width : {100, 500, 2000}) {
        View view;
        view.setBounds({0, 0, width, width / 2}, {5000, 2000});
        std::vector<std::uint32_t> pixels;
        paintCrowd(regionsInView(editor, view).crowd.value(), view, pixels);
        const auto colorsOver = [&](const Rect& area) {
            const Rect box = view.boxInWindow(area);
            std::uint32_t all = 0;
            for (int y = box.y; y < box.bottom(); ++y) {
                for (int x = box.x; x < box.right(); ++x) {
                    const int at = y * width + x;
                    all |= pixels.at(static_cast<std::size_t>(at)) & 0xFFFFFF;
                }
            }
            return std::array{all >> 16 != 0, (all >> 8 & 255) != 0, (all & 255) != 0};
        };
        EXPECT_EQ(colorsOver({900, 900, 100, 100}), (std::array{true, false, false})) << width;
        EXPECT_EQ(colorsOver({2300, 300, 400, 1400}), (std::array{false, false, false})) << width;
        EXPECT_EQ(colorsOver({3900, 300, 100, 100}), (std::array{false, false, true})) << width;
    }
}

} // namespace
} // namespace txs::document
