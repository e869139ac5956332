#include "document/editor.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/track.hpp"
#include "document/numbering.hpp"
#include "document/shapes.hpp"
#include "document/track_edits.hpp"

namespace txs::document {
namespace {

/// Steps share their regions, so a step costs a few words for each region.
constexpr std::size_t undoSteps = 1000;

template <typename List> auto iteratorAt(List& list, std::size_t index) {
    return list.begin() + static_cast<std::ptrdiff_t>(index);
}

} // namespace

Item Editor::itemOf(RegionId id, Region region) const {
    const Rect bounds = pixelBounds(region);
    // A class has another colour in each file, which tells a result from the truth.
    const std::size_t shade =
        fresh.className ? classShade(region.name) + (region.origin >> fileShift) : id - 1;
    Item item{id, std::make_shared<const Region>(std::move(region)), bounds, shade};
    place(item);
    return item;
}

void Editor::place(Item& item) const {
    const std::shared_ptr<const Region> whole = item.whole();
    item.away = isHere_ && !isHere_(whole->position);
    if (whole->frames.tracks.empty()) {
        item.away = item.away || (whole->frames.only && whole->frames.only != frame_);
        return;
    }
    std::optional<Region> now = frame_ ? onFrame(*whole, *frame_) : std::nullopt;
    item.away = item.away || !now;
    item.track = now ? whole : nullptr;
    item.region = now ? std::make_shared<const Region>(std::move(*now)) : whole;
    item.bounds = pixelBounds(*item.region);
}

std::optional<Mark> Editor::placed(const Mark& mark) const {
    return mark.frames.isEvery() ? mark : frame_ ? onFrame(mark, *frame_) : std::nullopt;
}

FillRule Editor::ruleForNew(bool box) const {
    std::array<std::size_t, std::size(everyFillRule)> uses{};
    for (const Item& item : present_.items) {
        const Region& region = *item.region;
        const std::optional<Shape> shape = shapeOf(region);
        const bool isBox = shape && shape->kind == Shape::Kind::Rectangle;
        // A bitmap has the same pixels under every rule.
        const bool hasRings =
            std::ranges::any_of(region.parts, [](const Part& part) { return !part.bitmap; });
        if (hasRings && (!fresh.boxRule || isBox == box)) {
            ++uses.at(static_cast<std::size_t>(region.rule));
        }
    }
    FillRule most = givenRule.value_or(box ? fresh.boxRule.value_or(fresh.rule) : fresh.rule);
    for (const FillRule rule : everyFillRule) {
        if (uses.at(static_cast<std::size_t>(rule)) > uses.at(static_cast<std::size_t>(most))) {
            most = rule;
        }
    }
    return most;
}

void Editor::reset(Recipe recipe, std::vector<Region> regions, std::vector<Mark> marks,
                   Setup setup) {
    present_.marks = std::move(marks);
    present_.setup = committedSetup_ = std::move(setup);
    present_.recipe = committedRecipe_ = std::move(recipe);
    committedSideB_ = present_.sideB;
    replace(std::move(regions));
    image_.clear();
    sheets_ = {{image_, {present_.items, present_.marks}}};
    past_.clear();
    future_.clear();
}

void Editor::show(const std::string& image, std::vector<Region> regions, std::vector<Mark> marks) {
    commit();
    if (!edited()) {
        sheets_.erase(image_);
    }
    image_ = image;
    if (!sheets_.contains(image)) {
        replace(std::move(regions));
        sheets_[image] = {present_.items, std::move(marks)};
    }
    revert();
}

void Editor::refresh(std::vector<Region> regions, std::vector<Mark> marks) {
    commit();
    Sheet& sheet = sheets_.at(image_);
    std::multimap<std::pair<std::uint64_t, std::string_view>, const Item*> known;
    for (const Item& item : sheet.items) {
        known.insert({{item.region->origin, item.region->name}, &item});
    }
    std::vector<Item> items;
    for (Region& region : regions) {
        const std::pair<std::uint64_t, std::string_view> key(region.origin, region.name);
        const auto same = known.lower_bound(key);
        if (same == known.end() || same->first != key) {
            items.push_back(itemOf(nextId_++, std::move(region)));
            continue;
        }
        const Item& old = *same->second;
        items.push_back(*old.whole() == region ? old : itemOf(old.id, std::move(region)));
        known.erase(same);
    }
    std::ranges::sort(items, {}, &Item::id);
    sheet.items = std::move(items);
    if (!std::ranges::is_permutation(marks, sheet.marks)) {
        sheet.marks = std::move(marks);
    }
    revert();
}

void Editor::commit() {
    if (std::exchange(committedRevision_, revision_) == revision_) {
        return;
    }
    Step step{std::exchange(committedRecipe_, present_.recipe),
              std::exchange(committedSetup_, present_.setup), image_};
    step.sideB = std::exchange(committedSideB_, present_.sideB);
    if (Sheet& sheet = sheets_.at(image_);
        sheet.items != present_.items || sheet.marks != present_.marks) {
        step.sheet =
            std::exchange(sheet, {present_.items, present_.marks, true,
                                  std::max(sheet.highestNumber, highestNumber(sheet.items))});
        step.sheet->edited = true;
        watcher(image_, sheet.items, sheet.marks);
    } else if (step.recipe == present_.recipe && step.setup == present_.setup &&
               step.sideB == present_.sideB) {
        return;
    }
    past_.push_back(std::move(step));
    if (past_.size() > undoSteps) {
        past_.pop_front();
    }
    future_.clear();
    committedRevision_ = ++revision_;
}

void Editor::revert() {
    present_ = {committedRecipe_, sheets_.at(image_).items, sheets_.at(image_).marks,
                committedSetup_, committedSideB_};
    keepToPlane(isHere_);
    changed();
}

std::optional<std::string> Editor::travel(std::deque<Step>& from, std::deque<Step>& to) {
    commit();
    if (from.empty()) {
        return std::nullopt;
    }
    Step& step = to.emplace_back(std::move(from.back()));
    from.pop_back();
    std::swap(step.recipe, committedRecipe_);
    std::swap(step.setup, committedSetup_);
    std::swap(step.sideB, committedSideB_);
    if (step.sheet) {
        std::swap(*step.sheet, sheets_.at(step.image));
        watcher(step.image, sheets_.at(step.image).items, sheets_.at(step.image).marks);
    }
    revert();
    return step.sheet && step.image != image_ ? std::optional(step.image) : std::nullopt;
}

void Editor::changed() {
    ++revision_;
    std::erase_if(selection_, [&](RegionId id) { return present_.find(id) == nullptr; });
    if (vertex_ && !findVertex(present_, *vertex_)) {
        vertex_.reset();
    }
    if (mark_ >= present_.marks.size()) {
        mark_.reset();
    }
}

void Editor::keepToPlane(std::function<bool(const StackPosition&)> isHere) {
    isHere_ = std::move(isHere);
    for (Item& item : present_.items) {
        place(item);
    }
}

void Editor::keepToFrame(std::optional<std::size_t> frame) {
    if (std::exchange(frame_, frame) != frame) {
        keepToPlane(isHere_);
        vertex_ = vertex_ && findVertex(present_, *vertex_) ? vertex_ : std::nullopt;
    }
}

void Editor::selectMark(std::size_t index) {
    select({});
    mark_ = index;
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

const Item* Editor::selected() const {
    return selection_.size() == 1 ? present_.find(*selection_.begin()) : nullptr;
}

void Editor::select(std::set<RegionId> regions) {
    selection_ = std::move(regions);
    mark_.reset();
    vertex_.reset();
}

void Editor::selectVertex(const VertexRef& vertex) {
    select({vertex.region});
    vertex_ = vertex;
}

void Editor::toggleSelected(RegionId id) {
    mark_.reset();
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

void Editor::add(std::vector<Region> regions) {
    giveWay(regions, present_.items, fresh.className.has_value());
    // A region with no number goes by its place in a label image.
    std::uint64_t number =
        std::max({sheets_.at(image_).highestNumber, highestNumber(present_.items),
                  std::uint64_t{present_.items.size()}});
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
        present_.items.push_back(itemOf(nextId_++, std::move(region)));
    }
    changed();
}

void Editor::replace(std::vector<Region> regions) {
    present_.items.clear();
    for (Region& region : regions) {
        present_.items.push_back(itemOf(nextId_++, std::move(region)));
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
        if (item->track && region.frames.tracks.empty()) {
            region = withFrameEdited(*item->track, std::move(region));
        }
        present_.items[static_cast<std::size_t>(item - present_.items.data())] =
            itemOf(id, std::move(region));
        ++revision_;
    }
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
        std::erase_if(present_.items, [&](const Item& item) { return isSelected(item.id); });
    }
    changed();
}

void Editor::deleteVertex(VertexRef vertex) {
    change(vertex.region, [&](Region& region) {
        std::vector<Ring>& rings = region.parts[vertex.part].rings;
        Ring& ring = rings[vertex.ring];
        if (ring.size() > 3 && !shapeOf(region.parts[vertex.part])) {
            ring.erase(iteratorAt(ring, vertex.index));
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
        return item.id == vertex.region && item.whole()->parts.empty();
    });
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
