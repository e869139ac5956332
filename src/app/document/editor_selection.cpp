#include "document/editor.hpp"

#include <algorithm>
#include <utility>

namespace txs::document {

const Item* Editor::selected() const {
    return selection_.size() == 1 ? present_.find(*selection_.begin()) : nullptr;
}

std::vector<Item> Editor::selectedItems() const {
    std::vector<Item> items;
    for (const RegionId id : selection_) {
        if (const Item& item = *present_.find(id); !item.away) {
            items.insert(id == first_ ? items.begin() : items.end(), item);
        }
    }
    return items;
}

void Editor::select(std::set<RegionId> regions) {
    first_ = selection_.size() == 1 ? *selection_.begin() : first_;
    first_ = regions.contains(first_) ? first_ : 0;
    selection_ = std::move(regions);
    mark_.reset();
    vertex_.reset();
}

void Editor::selectVertex(const VertexRef& vertex) {
    select({vertex.region});
    vertex_ = vertex;
}

void Editor::selectMark(std::size_t index) {
    select({});
    mark_ = index;
}

void Editor::toggleSelected(RegionId id) {
    std::set<RegionId> regions = selection_;
    if (regions.erase(id) == 0) {
        regions.insert(id);
    }
    select(std::move(regions));
}

void Editor::selectAll() {
    select({});
    for (const Item& item : present_.items) {
        selection_.insert(selection_.end(), item.id);
    }
}

void Editor::selectNext(int step) {
    const auto count = std::ssize(present_.items);
    if (count > 0) {
        const Item* from = selected();
        const auto index =
            from != nullptr ? static_cast<std::ptrdiff_t>(present_.items.placeOf(from->id)) + step
                            : std::min(step, 0);
        select({present_.items[static_cast<std::size_t>((index % count + count) % count)].id});
    }
}

} // namespace txs::document
