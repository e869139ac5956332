// What the editor shows: the regions of one plane and frame, and what a new one starts with.

#include "document/editor.hpp"

#include <algorithm>
#include <utility>

#include "core/track.hpp"
#include "document/numbering.hpp"
#include "document/shapes.hpp"

namespace txs::document {

Item Editor::itemOf(RegionId id, Region region) const {
    return itemOf(id, std::make_shared<const Region>(std::move(region)));
}

Item Editor::itemOf(RegionId id, std::shared_ptr<const Region> region) const {
    const Rect bounds = pixelBounds(*region);
    // A class has another colour in each file, which tells a result from the truth.
    const std::size_t shade =
        fresh.className ? shades->of(region->name, region->origin >> fileShift) : id - 1;
    Item item{id, std::move(region), bounds, static_cast<std::uint32_t>(shade)};
    place(item);
    return item;
}

void Editor::place(Item& item) const {
    const std::shared_ptr<const Region> whole = item.whole();
    item.away = isHere_ && !isHere_(whole->position);
    if (whole->frames->tracks.empty()) {
        item.away = item.away || (whole->frames->only && whole->frames->only != frame_);
        return;
    }
    std::optional<Region> now = frame_ ? onFrame(*whole, *frame_) : std::nullopt;
    item.away = item.away || !now;
    item.track = now ? whole : nullptr;
    item.region = now ? std::make_shared<const Region>(std::move(*now)) : whole;
    item.bounds = pixelBounds(*item.region);
}

const std::shared_ptr<const ItemIndex>& Editor::index() const {
    if (!index_ || !index_->items().isCopyOf(present_.items)) {
        index_ = std::make_shared<const ItemIndex>(present_.items, index_.get());
    }
    return index_;
}

std::vector<Item> Editor::near(Point at, double reach) const {
    const Part square{
        {{withinLimits({at.x - reach, at.y - reach}), withinLimits({at.x + reach, at.y + reach})}}};
    return index()->near(pixelBounds(square));
}

std::optional<Mark> Editor::placed(const Mark& mark) const {
    return mark.frames->isEvery() ? mark : frame_ ? onFrame(mark, *frame_) : std::nullopt;
}

void Editor::keepToPlane(std::function<bool(const StackPosition&)> isHere) {
    isHere_ = std::move(isHere);
    const ItemList before = present_.items;
    if (const Census& census = before.census();
        census.away + census.framed == 0 && (!isHere_ || (census.positioned == 0 && isHere_({})))) {
        return;
    }
    for (const Item& old : before) {
        Item item = old;
        place(item);
        if (item.away != old.away || item.region != old.region) {
            present_.items.replace(std::move(item));
        }
    }
}

void Editor::keepToFrame(std::optional<std::size_t> frame) {
    if (std::exchange(frame_, frame) != frame) {
        keepToPlane(isHere_);
        vertex_ = vertex_ && findVertex(present_, *vertex_) ? vertex_ : std::nullopt;
    }
}

FillRule Editor::ruleForNew(bool box) const {
    const Census& census = present_.items.census();
    const auto uses = [&](FillRule rule) {
        const auto place = static_cast<std::size_t>(rule);
        return (!fresh.boxRule || box ? census.boxes.at(place) : 0) +
               (!fresh.boxRule || !box ? census.others.at(place) : 0);
    };
    FillRule most = givenRule.value_or(box ? fresh.boxRule.value_or(fresh.rule) : fresh.rule);
    for (const FillRule rule : everyFillRule) {
        if (uses(rule) > uses(most)) {
            most = rule;
        }
    }
    return most;
}

bool Editor::holdsLabels() const {
    return fresh.bitmap || present_.items.census().numbered > 0;
}

std::uint64_t Editor::lastNumber() const {
    // A region with no number goes by its place in a label image.
    return std::max({sheets_.at(image_).highestNumber, highestNumber(present_.items),
                     std::uint64_t{present_.items.size()}});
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

} // namespace txs::document
