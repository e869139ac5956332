#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <vector>

#include "document/item.hpp"

namespace txs::document {

/// How many of a list's regions are of each kind that would otherwise take a search.
struct Census {
    std::size_t away = 0;
    /// They keep to some frames.
    std::size_t framed = 0;
    /// They are tied to a plane.
    std::size_t positioned = 0;
    /// They are only measured.
    std::size_t spared = 0;
    /// They have a label's value or an object's number.
    std::size_t numbered = 0;
    /// By rule, of those that have rings. A bitmap has the same pixels under every rule.
    std::array<std::size_t, std::size(everyFillRule)> boxes{};
    std::array<std::size_t, std::size(everyFillRule)> others{};
};

/// Regions in the order of their ids. Copies share all that neither has changed, so a copy, a step
/// of undo and a comparison cost what the edit did, and not what the list holds.
class ItemList {
    using Chunk = std::vector<Item>;

public:
    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = Item;
        using difference_type = std::ptrdiff_t;
        using pointer = const Item*;
        using reference = const Item&;

        Iterator() = default;
        const Item& operator*() const { return (**chunk_)[place_]; }
        const Item* operator->() const { return &**this; }
        Iterator& operator++() {
            if (++place_ == (*chunk_)->size()) {
                *this = Iterator(chunk_ + 1);
            }
            return *this;
        }
        Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }
        bool operator==(const Iterator&) const = default;

    private:
        friend class ItemList;
        explicit Iterator(const std::shared_ptr<Chunk>* chunk) : chunk_(chunk) {}

        const std::shared_ptr<Chunk>* chunk_ = nullptr;
        std::size_t place_ = 0;
    };

    ItemList() = default;
    ItemList(const std::vector<Item>& items);

    [[nodiscard]] Iterator begin() const { return Iterator(root().chunks.data()); }
    [[nodiscard]] Iterator end() const {
        return Iterator(root().chunks.data() + root().chunks.size());
    }
    [[nodiscard]] bool empty() const { return root().chunks.empty(); }
    [[nodiscard]] std::size_t size() const { return empty() ? 0 : root().ends.back(); }
    const Item& operator[](std::size_t place) const;
    /// Throws std::out_of_range.
    [[nodiscard]] const Item& at(std::size_t place) const;
    /// Null if it is not there. The pointer is good until the next edit.
    [[nodiscard]] const Item* find(RegionId id) const;
    /// That of the first whose id is no lower.
    [[nodiscard]] std::size_t placeOf(RegionId id) const;
    [[nodiscard]] const Census& census() const { return root().census; }

    /// Its id is higher than any here.
    void append(Item item);
    /// In place of the one that has its id.
    void replace(Item item);
    void erase(RegionId id);
    void eraseIf(const std::function<bool(const Item&)>& unwanted);

    /// One is a copy of the other, and neither has been edited since.
    [[nodiscard]] bool isCopyOf(const ItemList& other) const { return root_ == other.root_; }
    /// Calls `differ` for each id that is in one list alone, or that has another `region` or `away`
    /// in each, for as long as it returns true. Returns whether it always did.
    bool compareWith(const ItemList& other,
                     const std::function<bool(const Item* own, const Item* others)>& differ) const;
    bool operator==(const ItemList& other) const;

private:
    struct Root {
        /// None is empty.
        std::vector<std::shared_ptr<Chunk>> chunks{};
        /// The place after each one's last.
        std::vector<std::size_t> ends{};
        Census census{};
    };

    [[nodiscard]] const Root& root() const;
    /// The first that could hold it, and its place there.
    [[nodiscard]] std::pair<std::size_t, std::size_t> locate(RegionId id) const;
    void recount();

    /// Null stands for an empty list.
    std::shared_ptr<Root> root_;
};

} // namespace txs::document
