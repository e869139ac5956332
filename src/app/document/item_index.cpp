#include "document/item_index.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace txs::document {
namespace {

constexpr std::size_t entriesInLeaf = 8;
/// Past this many edits, a new tree costs less than going round the old one.
constexpr std::size_t mostStrays = 4096;

bool borders(const Rect& a, const Rect& b) {
    return a.x <= b.right() && b.x <= a.right() && a.y <= b.bottom() && b.y <= a.bottom();
}

int sideOf(const Rect& box) {
    return std::max(box.width, box.height);
}

Clump clumpOf(const Rect& box, std::uint32_t color) {
    return {box, color, static_cast<float>(box.area())};
}

} // namespace

/// Each node halves its entries, across the longer side of their box.
struct ItemIndex::Tree {
    struct Entry {
        Rect box{};
        std::uint32_t color : 24 = 0;
        std::uint32_t shown : 1 = 0;
        std::uint32_t place = 0;
    };
    struct Node {
        /// Its box holds the hidden ones too.
        Clump clump{};
        /// The longest of those that are shown, or -1.
        int side = -1;
    };
    /// The entries of the node at `index`, whose halves are at twice that, and the next.
    struct Branch {
        std::size_t index = 1;
        std::size_t first = 0;
        std::size_t end = 0;

        [[nodiscard]] bool isLeaf() const { return end - first <= entriesInLeaf; }
        [[nodiscard]] Branch low() const { return {2 * index, first, (first + end) / 2}; }
        [[nodiscard]] Branch high() const { return {2 * index + 1, (first + end) / 2, end}; }
    };

    explicit Tree(ItemList list) : items(std::move(list)), positions(items.size()) {
        entries.reserve(items.size());
        Rect all;
        for (const Item& item : items) {
            entries.push_back({item.bounds, item.color() & 0xFFFFFFU, item.shown() ? 1U : 0U,
                               static_cast<std::uint32_t>(entries.size())});
            all = enclose(all, item.bounds);
        }
        nodes.resize(2 * std::bit_ceil((entries.size() + entriesInLeaf - 1) / entriesInLeaf));
        build(trunk(), all);
        for (std::uint32_t position = 0; position < entries.size(); ++position) {
            positions[entries[position].place] = position;
        }
    }

    [[nodiscard]] Branch trunk() const { return {1, 0, entries.size()}; }

    /// The corners of its entries lie about in `room`.
    void build(const Branch& branch, const Rect& room) {
        const std::span own = std::span(entries).subspan(branch.first, branch.end - branch.first);
        if (branch.isLeaf()) {
            std::array<Node, entriesInLeaf> leaves;
            std::ranges::transform(own, leaves.begin(), [](const Entry& entry) {
                return entry.shown != 0 ? Node{clumpOf(entry.box, entry.color), sideOf(entry.box)}
                                        : Node{{entry.box}};
            });
            nodes[branch.index] =
                own.empty() ? Node() : joined(std::span(leaves).first(own.size()));
            return;
        }
        const auto middle = own.begin() + std::ssize(own) / 2;
        const bool wide = room.width > room.height;
        const auto start = wide ? &Rect::x : &Rect::y;
        const auto length = wide ? &Rect::width : &Rect::height;
        std::nth_element(own.begin(), middle, own.end(), [start](const Entry& a, const Entry& b) {
            return a.box.*start < b.box.*start;
        });
        Rect low = room;
        Rect high = room;
        low.*length = middle->box.*start - room.*start;
        high.*start += low.*length;
        high.*length -= low.*length;
        build(branch.low(), low);
        build(branch.high(), high);
        nodes[branch.index] = joined(std::span(nodes).subspan(branch.low().index, 2));
    }

    static Node joined(std::span<const Node> parts) {
        Node whole{{parts.front().clump.box}};
        float largest = 0;
        for (const auto& [clump, side] : parts) {
            // Unlike `enclose`, this keeps the place of an empty box.
            Rect& box = whole.clump.box;
            const int left = std::min(box.x, clump.box.x);
            const int top = std::min(box.y, clump.box.y);
            box = {left, top, std::max(box.right(), clump.box.right()) - left,
                   std::max(box.bottom(), clump.box.bottom()) - top};
            whole.clump.area += clump.area;
            whole.side = std::max(whole.side, side);
            if (clump.area > largest) {
                largest = clump.area;
                whole.clump.color = clump.color;
            }
        }
        return whole;
    }

    /// Gives `take` the entries in the area that are not `outdated`, under the nodes that `enters`
    /// agrees to. That is told whether none of the node's own is outdated.
    template <typename Enters, typename Take>
    void walk(const Branch& branch, std::span<const std::uint32_t> outdated, const Rect& area,
              const Enters& enters, const Take& take) const {
        const Node& node = nodes[branch.index];
        if (!borders(node.clump.box, area) || !enters(node, outdated.empty())) {
            return;
        }
        if (!branch.isLeaf()) {
            const auto low = static_cast<std::size_t>(
                std::lower_bound(outdated.begin(), outdated.end(), branch.low().end) -
                outdated.begin());
            walk(branch.low(), outdated.first(low), area, enters, take);
            walk(branch.high(), outdated.subspan(low), area, enters, take);
            return;
        }
        for (std::size_t position = branch.first; position < branch.end; ++position) {
            if (borders(entries[position].box, area) &&
                !std::binary_search(outdated.begin(), outdated.end(), position)) {
                take(entries[position]);
            }
        }
    }

    ItemList items;
    std::vector<Entry> entries;
    /// Among the entries, for each place in the list.
    std::vector<std::uint32_t> positions;
    std::vector<Node> nodes;
};

ItemIndex::ItemIndex(ItemList items, const ItemIndex* earlier) : items_(std::move(items)) {
    const auto note = [this](const Item* before, const Item* now) {
        if (before != nullptr) {
            outdated_.push_back(tree_->positions[tree_->items.placeOf(before->id)]);
        }
        if (now != nullptr) {
            strays_.push_back(now);
        }
        return std::max(outdated_.size(), strays_.size()) <= mostStrays;
    };
    tree_ = earlier != nullptr ? earlier->tree_ : nullptr;
    if (tree_ && tree_->items.compareWith(items_, note)) {
        std::ranges::sort(outdated_);
    } else {
        outdated_.clear();
        strays_.clear();
        tree_ = std::make_shared<const Tree>(items_);
    }
}

std::vector<Item> ItemIndex::near(const Rect& area) const {
    std::vector<Item> found;
    tree_->walk(
        tree_->trunk(), outdated_, area, [](const Tree::Node&, bool) { return true; },
        [&](const Tree::Entry& entry) { found.push_back(tree_->items[entry.place]); });
    for (const Item* item : strays_) {
        if (borders(item->bounds, area)) {
            found.push_back(*item);
        }
    }
    std::ranges::sort(found, {}, &Item::id);
    return found;
}

std::vector<const Item*> ItemIndex::shownIn(const Rect& area, int leastSide,
                                            std::size_t most) const {
    std::vector<const Item*> found;
    tree_->walk(
        tree_->trunk(), outdated_, area,
        [&](const Tree::Node& node, bool) {
            return node.side >= leastSide && found.size() <= most;
        },
        [&](const Tree::Entry& entry) {
            if (entry.shown != 0 && sideOf(entry.box) >= leastSide) {
                found.push_back(&tree_->items[entry.place]);
            }
        });
    for (const Item* item : strays_) {
        if (borders(item->bounds, area) && item->shown() && sideOf(item->bounds) >= leastSide) {
            found.push_back(item);
        }
    }
    std::ranges::sort(found, {}, &Item::id);
    return found;
}

void ItemIndex::forEachClump(const Rect& area, int leastSide, int grain,
                             const std::function<void(const Clump&)>& take) const {
    tree_->walk(
        tree_->trunk(), outdated_, area,
        [&](const Tree::Node& node, bool current) {
            const bool whole = current && node.side < leastSide && sideOf(node.clump.box) <= grain;
            if (whole && node.side >= 0) {
                take(node.clump);
            }
            return !whole && node.side >= 0;
        },
        [&](const Tree::Entry& entry) {
            if (entry.shown != 0 && sideOf(entry.box) < leastSide) {
                take(clumpOf(entry.box, entry.color));
            }
        });
    for (const Item* item : strays_) {
        if (borders(item->bounds, area) && item->shown() && sideOf(item->bounds) < leastSide) {
            take(clumpOf(item->bounds, item->color()));
        }
    }
}

} // namespace txs::document
