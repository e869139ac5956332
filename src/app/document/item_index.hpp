#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "document/item_list.hpp"

namespace txs::document {

/// One region, or some that lie too close together to be told apart.
struct Clump {
    Rect box{};
    /// That of one of the larger, since the mean of many is grey.
    std::uint32_t color = 0;
    /// The sum of their boxes' areas.
    float area = 0;
};

/// Finds a list's regions by where they lie. A box that only borders an area counts as in it, and a
/// region's side is the longer one of its box.
class ItemIndex {
public:
    /// It shares the tree of an `earlier` one whose list differs little.
    explicit ItemIndex(ItemList items, const ItemIndex* earlier = nullptr);

    [[nodiscard]] const ItemList& items() const { return items_; }
    /// In the order of their ids, hidden ones too.
    [[nodiscard]] std::vector<Item> near(const Rect& area) const;
    /// Those that are shown and have at least that side, in the order of their ids. It stops once
    /// it has found more than `most`.
    [[nodiscard]] std::vector<const Item*> shownIn(const Rect& area, int leastSide = 0,
                                                   std::size_t most = SIZE_MAX) const;
    /// The rest of those that are shown, in clumps of no more than `grain` a side.
    void forEachClump(const Rect& area, int leastSide, int grain,
                      const std::function<void(const Clump&)>& take) const;

private:
    struct Tree;

    ItemList items_;
    std::shared_ptr<const Tree> tree_;
    /// The tree's entries that have since been edited or deleted, in rising order.
    std::vector<std::uint32_t> outdated_;
    /// What it lacks. They point into `items_`.
    std::vector<const Item*> strays_;
};

} // namespace txs::document
