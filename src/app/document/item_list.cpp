#include "document/item_list.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/shape.hpp"

namespace txs::document {
namespace {

constexpr std::size_t itemsInChunk = 512;

/// The value, for an edit that no other list may see.
template <typename Value> Value& unshared(std::shared_ptr<Value>& value) {
    // Taking a share, unlike reading the count, is ordered after another thread's last use.
    if (!value || std::shared_ptr(value).use_count() > 2) {
        value = value ? std::make_shared<Value>(*value) : std::make_shared<Value>();
    }
    return *value;
}

void enterInCensus(Census& census, const Item& item, bool joins) {
    const auto note = [joins](std::size_t& count, bool holds) {
        count = !holds ? count : joins ? count + 1 : count - 1;
    };
    const Region& region = *item.region;
    note(census.away, item.away);
    note(census.framed, !item.whole()->frames->isEvery());
    note(census.positioned, region.position != StackPosition{});
    note(census.spared, !region.processed);
    note(census.numbered, region.identity.number != 0);
    const std::optional<Shape> shape = shapeOf(region);
    auto& byRule = shape && shape->kind == Shape::Kind::Rectangle ? census.boxes : census.others;
    note(byRule.at(static_cast<std::size_t>(region.rule)),
         std::ranges::any_of(region.parts, [](const Part& part) { return !part.bitmap; }));
}

} // namespace

ItemList::ItemList(const std::vector<Item>& items) {
    for (const Item& item : items) {
        append(item);
    }
}

const ItemList::Root& ItemList::root() const {
    static const Root none;
    return root_ ? *root_ : none;
}

const Item& ItemList::operator[](std::size_t place) const {
    const std::vector<std::size_t>& ends = root_->ends;
    const auto end = std::ranges::upper_bound(ends, place);
    const Chunk& chunk = *root_->chunks[static_cast<std::size_t>(end - ends.begin())];
    return chunk[chunk.size() - (*end - place)];
}

const Item& ItemList::at(std::size_t place) const {
    if (place >= size()) {
        throw std::out_of_range("there is no region in that place");
    }
    return (*this)[place];
}

std::pair<std::size_t, std::size_t> ItemList::locate(RegionId id) const {
    const auto& chunks = root().chunks;
    const auto chunk = std::ranges::partition_point(
        chunks, [id](const std::shared_ptr<Chunk>& each) { return each->back().id < id; });
    if (chunk == chunks.end()) {
        return {chunks.size(), 0};
    }
    return {static_cast<std::size_t>(chunk - chunks.begin()),
            static_cast<std::size_t>(std::ranges::lower_bound(**chunk, id, {}, &Item::id) -
                                     (*chunk)->begin())};
}

const Item* ItemList::find(RegionId id) const {
    const auto [chunk, place] = locate(id);
    const Item* item = chunk < root().chunks.size() ? &(*root_->chunks[chunk])[place] : nullptr;
    return item != nullptr && item->id == id ? item : nullptr;
}

std::size_t ItemList::placeOf(RegionId id) const {
    const auto [chunk, place] = locate(id);
    return (chunk > 0 ? root_->ends[chunk - 1] : 0) + place;
}

void ItemList::append(Item item) {
    const std::size_t count = size();
    Root& own = unshared(root_);
    if (own.chunks.empty() || own.chunks.back()->size() >= itemsInChunk) {
        own.chunks.emplace_back();
        own.ends.push_back(count);
    }
    enterInCensus(own.census, item, true);
    unshared(own.chunks.back()).push_back(std::move(item));
    ++own.ends.back();
}

void ItemList::replace(Item item) {
    const auto [chunk, place] = locate(item.id);
    Root& own = unshared(root_);
    Item& slot = unshared(own.chunks.at(chunk))[place];
    enterInCensus(own.census, slot, false);
    enterInCensus(own.census, item, true);
    slot = std::move(item);
}

void ItemList::erase(RegionId id) {
    if (find(id) != nullptr) {
        const auto [chunk, place] = locate(id);
        Root& own = unshared(root_);
        Chunk& items = unshared(own.chunks[chunk]);
        enterInCensus(own.census, items[place], false);
        items.erase(items.begin() + static_cast<std::ptrdiff_t>(place));
        recount();
    }
}

void ItemList::eraseIf(const std::function<bool(const Item&)>& unwanted) {
    Root& own = unshared(root_);
    for (std::shared_ptr<Chunk>& chunk : own.chunks) {
        if (std::ranges::any_of(*chunk, std::cref(unwanted))) {
            std::erase_if(unshared(chunk), [&](const Item& item) {
                const bool goes = unwanted(item);
                if (goes) {
                    enterInCensus(own.census, item, false);
                }
                return goes;
            });
        }
    }
    recount();
}

void ItemList::recount() {
    std::erase_if(root_->chunks, [](const std::shared_ptr<Chunk>& each) { return each->empty(); });
    root_->ends.clear();
    std::size_t end = 0;
    for (const std::shared_ptr<Chunk>& chunk : root_->chunks) {
        root_->ends.push_back(end += chunk->size());
    }
}

bool ItemList::compareWith(const ItemList& other,
                           const std::function<bool(const Item*, const Item*)>& differ) const {
    if (isCopyOf(other)) {
        return true;
    }
    const Iterator ownEnd = end();
    const Iterator otherEnd = other.end();
    for (Iterator a = begin(), b = other.begin(); a != ownEnd || b != otherEnd;) {
        bool more = true;
        if (b == otherEnd || (a != ownEnd && a->id < b->id)) {
            more = differ(&*a++, nullptr);
        } else if (a == ownEnd || b->id < a->id) {
            more = differ(nullptr, &*b++);
        } else if (*a.chunk_ == *b.chunk_) {
            a = Iterator(a.chunk_ + 1);
            b = Iterator(b.chunk_ + 1);
        } else {
            more = (a->region == b->region && a->away == b->away) || differ(&*a, &*b);
            ++a;
            ++b;
        }
        if (!more) {
            return false;
        }
    }
    return true;
}

bool ItemList::operator==(const ItemList& other) const {
    return size() == other.size() && compareWith(other, [](const Item* a, const Item* b) {
               return a != nullptr && b != nullptr && *a == *b;
           });
}

} // namespace txs::document
