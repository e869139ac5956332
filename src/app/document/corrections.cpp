#include "document/corrections.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "document/numbering.hpp"
#include "document/sculpting.hpp"

namespace txs::document {
namespace {

std::vector<Item> severalSelected(const Editor& editor) {
    std::vector<Item> items = editor.selectedItems();
    if (items.size() < 2) {
        throw Error("that takes two regions of this frame; Shift+click selects another");
    }
    return items;
}

/// `trim` takes from the first what it has to for one of the others, and says if there was any.
void trimFirst(Editor& editor, bool (*trim)(Region&, const Region&), const char* unchanged) {
    const std::vector<Item> items = severalSelected(editor);
    Region region = *items.front().region;
    bool changed = false;
    for (const Item& other : std::span(items).subspan(1)) {
        changed = trim(region, *other.region) || changed;
    }
    if (!changed) {
        throw Error(unchanged);
    }
    if (region.parts.empty()) {
        throw Error("that would leave nothing of the region that was selected first");
    }
    editor.reshape(items.front(), std::move(region.parts));
    editor.select({items.front().id});
}

/// False if none of them falls apart.
bool divideItems(Editor& editor, const std::vector<Item>& items,
                 const std::function<Pieces(const Region&)>& divide) {
    const bool labels = editor.holdsLabels();
    std::uint64_t number = editor.lastNumber();
    std::vector<Region> added;
    for (const Item& item : items) {
        Pieces pieces = divide(*item.region);
        if (pieces.size() < 2) {
            continue;
        }
        for (std::vector<Part>& parts : std::span(pieces).subspan(1)) {
            Region& piece = added.emplace_back(*item.region);
            piece.parts = std::move(parts);
            piece.identity = piece.identity.ofCopy();
            piece.color.reset();
            // A word may be a class, which both pieces are of.
            const bool renamed = !editor.fresh.className && (labels || highestNumber(piece) != 0);
            number += renamed || labels ? 1 : 0;
            piece.name = renamed ? std::to_string(number) : piece.name;
            piece.identity.number = item.region->identity.number != 0 ? number : 0;
        }
        editor.reshape(item, std::move(pieces.front()));
    }
    if (added.empty()) {
        return false;
    }
    editor.add(std::move(added));
    return true;
}

} // namespace

void mergeSelected(Editor& editor) {
    const std::vector<Item> items = severalSelected(editor);
    Region region = *items.front().region;
    for (const Item& other : std::span(items).subspan(1)) {
        merge(region, *other.region);
    }
    editor.select({items.front().id});
    for (const Item& item : items) {
        editor.reshape(item, item.id == items.front().id ? region.parts : std::vector<Part>());
    }
}

void subtractSelected(Editor& editor) {
    trimFirst(editor, subtract, "the others do not overlap the region that was selected first");
}

void intersectSelected(Editor& editor) {
    trimFirst(editor, keepInside,
              "the region that was selected first is inside the others already");
}

void cutRegions(Editor& editor, const Ring& path) {
    const Rect reach = pixelBounds(Part{{path}});
    for (const bool selected : {true, false}) {
        std::vector<Item> near;
        std::ranges::copy_if(editor.index()->near(reach), std::back_inserter(near),
                             [&](const Item& item) {
                                 return item.shown() && editor.isSelected(item.id) == selected &&
                                        !intersect(item.bounds, reach).empty();
                             });
        if (divideItems(editor, near, [&](const Region& it) { return cutAlong(it, path); })) {
            return;
        }
    }
    throw Error("that cut parts no region; draw it right across one, from outside to outside");
}

void separateSelected(Editor& editor) {
    if (!divideItems(editor, editor.selectedItems(), separated)) {
        throw Error("no selected region is in pieces; the knife cuts one");
    }
}

} // namespace txs::document
