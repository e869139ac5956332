// What the editor shows: the regions of one plane and frame, and what a new one starts with.

#include "document/editor.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/track.hpp"
#include "document/numbering.hpp"
#include "document/shapes.hpp"

namespace txs::document {

Item Editor::itemOf(RegionId id, Region region) const {
    const Rect bounds = pixelBounds(region);
    // A class has another colour in each file, which tells a result from the truth.
    const std::size_t shade =
        fresh.className ? shades->of(region.name, region.origin >> fileShift) : id - 1;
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

bool Editor::holdsLabels() const {
    return fresh.bitmap || std::ranges::any_of(present_.items, [](const Item& item) {
               return item.region->identity.number != 0;
           });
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
