// The changes that `commit` gathers into a step.

#include "document/editor.hpp"

#include <algorithm>
#include <utility>

#include "document/numbering.hpp"
#include "document/shapes.hpp"
#include "document/track_edits.hpp"

namespace txs::document {
namespace {

template <typename List> auto iteratorAt(List& list, std::size_t index) {
    return list.begin() + static_cast<std::ptrdiff_t>(index);
}

} // namespace

void Editor::setRecipe(Recipe recipe) {
    if (recipe != present_.recipe) {
        present_.recipe = std::move(recipe);
        changed();
    }
}

void Editor::setSetup(Setup setup) {
    if (setup != present_.setup) {
        present_.setup = std::move(setup);
        ++revision_;
    }
}

void Editor::setSideB(std::optional<SideB> side) {
    if (side != present_.sideB) {
        present_.sideB = std::move(side);
        ++revision_;
    }
}

void Editor::setMarks(std::vector<Mark> marks) {
    present_.marks = std::move(marks);
    changed();
}

void Editor::addMark(Mark mark) {
    for (std::size_t number = present_.marks.size() + 1; mark.name.empty(); ++number) {
        const std::string name = std::to_string(number);
        mark.name = std::ranges::count(present_.marks, name, &Mark::name) == 0 ? name : "";
    }
    mark.origin = 0;
    present_.marks.push_back(std::move(mark));
    selectMark(present_.marks.size() - 1);
    ++revision_;
}

void Editor::changeMark(std::size_t index, const std::function<void(Mark&)>& edit) {
    if (index < present_.marks.size()) {
        edit(present_.marks[index]);
        ++revision_;
    }
}

void Editor::add(std::vector<Region> regions) {
    giveWay(regions, present_.items, fresh.className.has_value());
    std::uint64_t number = lastNumber();
    for (const Region& region : regions) {
        number = std::max(number, highestNumber(region));
    }
    select({});
    for (Region& region : regions) {
        region.origin = 0;
        if (region.name.empty()) {
            region.name = fresh.className.value_or(std::to_string(++number));
        }
        if (!fresh.className && fresh.colored) {
            // So that it keeps its colour once it has been saved, whatever is deleted before it.
            region.color = region.color.value_or(paletteColor(nextId_ - 1));
        }
        selection_.insert(nextId_);
        present_.items.append(itemOf(nextId_++, std::move(region)));
    }
    changed();
}

void Editor::change(RegionId id, const std::function<void(Region&)>& edit) {
    if (const Item* item = present_.find(id)) {
        Region region = *item->region;
        edit(region);
        if (region.name != item->region->name) {
            region.identity.classId.clear();
        }
        if (item->track && region.frames->tracks.empty() && region.frames->only) {
            region = withFrameEdited(*item->track, std::move(region));
        }
        present_.items.replace(itemOf(id, std::move(region)));
        ++revision_;
    }
}

void Editor::reshape(const Item& before, std::vector<Part> parts) {
    const RegionId id = before.id;
    if (present_.find(id) == nullptr) {
        return;
    }
    present_.items.replace(before);
    change(id, [&](Region& region) { region.parts = std::move(parts); });
    if (present_.find(id)->whole()->parts.empty()) {
        present_.items.erase(id);
    }
    changed();
}

void Editor::moveVertex(const VertexRef& vertex, Point to) {
    const std::optional<Point> from = findVertex(present_, vertex);
    if (from && *from != to) {
        change(vertex.region, [&](Region& region) {
            Part& part = region.parts[vertex.part];
            if (const std::optional<Shape> shape = shapeOf(part)) {
                part = shapePart(resized(*shape, vertex.index, withinLimits(to)), region.rule);
            } else {
                part.rings[vertex.ring][vertex.index] = withinLimits(to);
            }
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
    } else if (mark_) {
        present_.marks.erase(iteratorAt(present_.marks, *std::exchange(mark_, std::nullopt)));
    } else {
        present_.items.eraseIf([&](const Item& item) { return isSelected(item.id); });
    }
    changed();
}

void Editor::deleteVertex(VertexRef vertex) {
    const Item before = *present_.find(vertex.region);
    std::vector<Part> parts = before.region->parts;
    std::vector<Ring>& rings = parts[vertex.part].rings;
    if (Ring& ring = rings[vertex.ring]; ring.size() > 3 && !shapeOf(parts[vertex.part])) {
        ring.erase(iteratorAt(ring, vertex.index));
        // A second press then takes the next vertex, and not the whole region.
        vertex.index %= ring.size();
        vertex_ = vertex;
    } else {
        rings.erase(iteratorAt(rings, vertex.ring));
    }
    if (rings.empty()) {
        parts.erase(iteratorAt(parts, vertex.part));
    }
    reshape(before, std::move(parts));
}

void Editor::duplicateSelected(Point offset) {
    std::vector<Region> copies;
    for (const RegionId id : selection_) {
        Region& copy = copies.emplace_back(*present_.find(id)->region);
        copy.identity = copy.identity.ofCopy();
        if (!fresh.className) {
            const bool numbered = copy.name.find_first_not_of("0123456789") == std::string::npos;
            copy.name = numbered ? "" : copy.name + " copy";
            copy.color.reset();
        }
        translate(copy, offset);
    }
    add(std::move(copies));
}

} // namespace txs::document
