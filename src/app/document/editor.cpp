#include "document/editor.hpp"

#include <charconv>
#include <utility>

#include "document/shapes.hpp"

namespace txs::document {
namespace {

/// Steps share their regions, so a step costs a few words for each region.
constexpr std::size_t undoSteps = 1000;

template <typename List> auto iteratorAt(List& list, std::size_t index) {
    return list.begin() + static_cast<std::ptrdiff_t>(index);
}

std::string nextFreeName(const Document& document) {
    std::size_t highest = document.items.size();
    for (const Item& item : document.items) {
        const std::string& name = item.region->name;
        std::uint32_t number = 0;
        if (std::from_chars(name.data(), name.data() + name.size(), number).ptr ==
            name.data() + name.size()) {
            highest = std::max<std::size_t>(highest, number);
        }
    }
    return std::to_string(highest + 1);
}

} // namespace

void Editor::reset(Recipe recipe, std::vector<Region> regions) {
    present_ = {std::move(recipe), {}};
    append(std::move(regions));
    committed_ = present_;
    past_.clear();
    future_.clear();
}

void Editor::commit() {
    if (std::exchange(committedRevision_, revision_) == revision_ || present_ == committed_) {
        return;
    }
    past_.push_back(std::exchange(committed_, present_));
    if (past_.size() > undoSteps) {
        past_.pop_front();
    }
    future_.clear();
}

void Editor::revert() {
    restore(committed_);
}

void Editor::undo() {
    commit();
    if (canUndo()) {
        future_.push_back(present_);
        restore(std::move(past_.back()));
        past_.pop_back();
    }
}

void Editor::redo() {
    commit();
    if (canRedo()) {
        past_.push_back(present_);
        restore(std::move(future_.back()));
        future_.pop_back();
    }
}

void Editor::restore(Document document) {
    committed_ = std::move(document);
    present_ = committed_;
    changed();
}

void Editor::changed() {
    ++revision_;
    std::erase_if(selection_, [&](RegionId id) { return present_.find(id) == nullptr; });
    if (vertex_ && findVertex(present_, *vertex_) == nullptr) {
        vertex_.reset();
    }
}

const Item* Editor::selected() const {
    return selection_.size() == 1 ? present_.find(*selection_.begin()) : nullptr;
}

void Editor::select(std::set<RegionId> regions) {
    selection_ = std::move(regions);
    vertex_.reset();
}

void Editor::selectVertex(const VertexRef& vertex) {
    select({vertex.region});
    vertex_ = vertex;
}

void Editor::toggleSelected(RegionId id) {
    if (selection_.erase(id) == 0) {
        selection_.insert(id);
    }
    vertex_.reset();
}

void Editor::selectAll() {
    select({});
    for (const Item& item : present_.items) {
        selection_.insert(item.id);
    }
}

void Editor::selectNext(int step) {
    const auto count = std::ssize(present_.items);
    if (count > 0) {
        const Item* from = selected();
        const auto index =
            from != nullptr ? from - present_.items.data() + step : std::min(step, 0);
        select({present_.items[static_cast<std::size_t>((index % count + count) % count)].id});
    }
}

void Editor::setRecipe(Recipe recipe) {
    if (recipe != present_.recipe) {
        present_.recipe = std::move(recipe);
        changed();
    }
}

RegionId Editor::add(Region region) {
    const RegionId id = nextId_++;
    if (region.name.empty()) {
        region.name = nextFreeName(present_);
    }
    present_.items.push_back(Item::of(id, std::move(region)));
    change(id, [&](Region& added) { added.color = present_.items.back().color(); });
    select({id});
    return id;
}

void Editor::append(std::vector<Region> regions) {
    for (Region& region : regions) {
        present_.items.push_back(Item::of(nextId_++, std::move(region)));
    }
    changed();
}

void Editor::change(RegionId id, const std::function<void(Region&)>& edit) {
    if (const Item* item = present_.find(id)) {
        Region region = *item->region;
        edit(region);
        present_.items[static_cast<std::size_t>(item - present_.items.data())] =
            Item::of(id, std::move(region));
        ++revision_;
    }
}

void Editor::moveVertex(const VertexRef& vertex, Point to) {
    const Point* from = findVertex(present_, vertex);
    if (from != nullptr && *from != to) {
        change(vertex.region, [&](Region& region) {
            region.parts[vertex.part].rings[vertex.ring][vertex.index] = withinLimits(to);
        });
    }
}

void Editor::insertVertex(const VertexRef& place, Point at) {
    change(place.region, [&](Region& region) {
        Ring& ring = region.parts.at(place.part).rings.at(place.ring);
        ring.insert(iteratorAt(ring, std::min(place.index, ring.size())), withinLimits(at));
    });
    selectVertex(place);
}

void Editor::nudge(Point by) {
    if (vertex_) {
        const Point from = *findVertex(present_, *vertex_);
        moveVertex(*vertex_, {from.x + by.x, from.y + by.y});
        return;
    }
    for (const RegionId id : selection_) {
        change(id, [&](Region& region) { translate(region, by); });
    }
}

void Editor::deleteSelected() {
    if (vertex_) {
        deleteVertex(*std::exchange(vertex_, std::nullopt));
    } else {
        std::erase_if(present_.items, [&](const Item& item) { return isSelected(item.id); });
    }
    changed();
}

void Editor::deleteVertex(VertexRef vertex) {
    change(vertex.region, [&](Region& region) {
        std::vector<Ring>& rings = region.parts[vertex.part].rings;
        Ring& ring = rings[vertex.ring];
        ring.erase(iteratorAt(ring, vertex.index));
        if (ring.size() >= 3) {
            // A second press then takes the next vertex, and not the whole region.
            vertex.index %= ring.size();
            vertex_ = vertex;
            return;
        }
        rings.erase(iteratorAt(rings, vertex.ring));
        if (rings.empty()) {
            region.parts.erase(iteratorAt(region.parts, vertex.part));
        }
    });
    std::erase_if(present_.items, [&](const Item& item) {
        return item.id == vertex.region && item.region->parts.empty();
    });
}

void Editor::duplicateSelected(Point offset) {
    std::set<RegionId> copies;
    for (const RegionId id : std::exchange(selection_, {})) {
        Region copy = *present_.find(id)->region;
        const bool numbered = copy.name.find_first_not_of("0123456789") == std::string::npos;
        copy.name = numbered ? "" : copy.name + " copy";
        copy.color.reset();
        translate(copy, offset);
        copies.insert(add(std::move(copy)));
    }
    select(std::move(copies));
}

} // namespace txs::document
