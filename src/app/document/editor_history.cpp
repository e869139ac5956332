// The steps of undo, and the sheets of the images that they run through.

#include "document/editor.hpp"

#include <algorithm>
#include <utility>

#include "document/numbering.hpp"

namespace txs::document {
namespace {

/// Steps share their regions, and the parts of their lists that are alike.
constexpr std::size_t undoSteps = 1000;

} // namespace

void Editor::reset(Recipe recipe, std::vector<Region> regions, std::vector<Mark> marks,
                   Setup setup) {
    present_.marks = std::move(marks);
    present_.setup = committedSetup_ = std::move(setup);
    present_.recipe = committedRecipe_ = std::move(recipe);
    committedSideB_ = present_.sideB;
    replace(shareRegions(std::move(regions)));
    image_.clear();
    sheets_ = {{image_, {present_.items, present_.marks}}};
    past_.clear();
    future_.clear();
}

void Editor::replace(const SharedRegions& regions) {
    present_.items = {};
    for (const std::shared_ptr<const Region>& region : regions) {
        present_.items.append(itemOf(nextId_++, region));
    }
    changed();
}

void Editor::show(const std::string& image, const SharedRegions& regions, std::vector<Mark> marks) {
    commit();
    if (!edited()) {
        sheets_.erase(image_);
    }
    image_ = image;
    if (!sheets_.contains(image)) {
        replace(regions);
        sheets_[image] = {present_.items, std::move(marks)};
    }
    revert();
}

void Editor::refresh(const SharedRegions& regions, std::vector<Mark> marks) {
    commit();
    Sheet& sheet = sheets_.at(image_);
    std::multimap<std::pair<std::uint64_t, std::string_view>, const Item*> known;
    for (const Item& item : sheet.items) {
        known.insert({{item.region->origin, item.region->name}, &item});
    }
    std::vector<Item> items;
    for (const std::shared_ptr<const Region>& region : regions) {
        const std::pair<std::uint64_t, std::string_view> key(region->origin, region->name);
        const auto same = known.lower_bound(key);
        if (same == known.end() || same->first != key) {
            items.push_back(itemOf(nextId_++, region));
            continue;
        }
        const Item& old = *same->second;
        items.push_back(*old.whole() == *region ? old : itemOf(old.id, region));
        known.erase(same);
    }
    std::ranges::sort(items, {}, &Item::id);
    sheet.items = items;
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
        std::uint64_t highest = sheet.highestNumber;
        sheet.items.compareWith(present_.items, [&](const Item* gone, const Item*) {
            highest = std::max(highest, gone != nullptr ? highestNumber(*gone->whole()) : 0);
            return true;
        });
        step.sheet = std::exchange(sheet, {present_.items, present_.marks, true, highest});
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

} // namespace txs::document
