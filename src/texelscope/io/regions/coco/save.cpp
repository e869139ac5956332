#include "io/regions/coco/save.hpp"

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "io/paths.hpp"
#include "io/regions/coco/annotation.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/coco/geometry.hpp"
#include "io/regions/json_scan.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

std::string memberText(const std::string& object, std::string_view key) {
    const JsonDocument json(object);
    return JsonObject(json.root())[key].identifier();
}

/// "images" or "categories": objects with an id and a name, which may be added to.
class IdList {
public:
    IdList(const Content& file, const JsonOutline& outline, const std::string& member,
           std::string_view nameKey, std::set<std::string>& added)
        : added_(added) {
        const auto found = outline.members.find(member);
        if (found == outline.members.end()) {
            return;
        }
        range_ = found->second;
        const JsonEdit& list = list_.emplace(file.read(range_));
        for (std::size_t index = 0; index < list.size(); ++index) {
            const JsonDocument json(file.unicode(list[index]));
            const JsonObject item(json.root());
            const JsonValue id = item["id"];
            highest_ = std::max(highest_, idNumber(id.identifier()));
            const Json written = id.isString() ? Json(id.text()) : Json::raw(id.text());
            byId_.try_emplace(id.identifier(), written);
            idByName_.try_emplace(item[nameKey].text(), id.identifier());
            placeByName_.try_emplace(item[nameKey].text(), index);
            firstName_ = index == 0 ? item[nameKey].text() : firstName_;
        }
    }

    [[nodiscard]] bool exists() const { return list_.has_value(); }
    [[nodiscard]] const std::string& firstName() const { return firstName_; }
    /// As the file spells it.
    [[nodiscard]] std::optional<Json> spelling(const std::string& id) const {
        const auto found = byId_.find(id);
        return found == byId_.end() ? std::nullopt : std::optional(found->second);
    }

    /// If the name is new, `make` gets a new id, and gives the object to add.
    template <typename Make> std::string idOf(const std::string& name, Make&& make) {
        const auto [found, isNew] = idByName_.try_emplace(name, std::to_string(highest_ + 1));
        if (isNew && list_) {
            byId_[found->second] = ++highest_;
            list_->append(make(highest_));
            added_.insert(name);
            changed_ = true;
        }
        return found->second;
    }

    /// Removes it if an earlier save added it.
    void takeBack(const std::string& name) {
        const auto place = placeByName_.find(name);
        if (place != placeByName_.end() && added_.erase(name) > 0) {
            list_->remove(place->second);
            changed_ = true;
        }
    }

    void addTo(TextPatch& patch) const {
        if (changed_ && list_) {
            patch.add({{range_, list_->result().text()}});
        }
    }

private:
    ByteRange range_;
    std::optional<JsonEdit> list_;
    std::unordered_map<std::string, Json> byId_;
    std::unordered_map<std::string, std::string> idByName_;
    std::string firstName_;
    std::uint64_t highest_ = 0;
    std::unordered_map<std::string, std::size_t> placeByName_;
    std::set<std::string>& added_;
    bool changed_ = false;
};

class CocoPatcher {
public:
    CocoPatcher(const Content& file, CocoSaves& saves, Writing& writing)
        : file_(file), outline_(scanJson(file)),
          images_(file, outline_, "images", "file_name", saves.images),
          categories_(file, outline_, "categories", "name", saves.categories), saves_(saves),
          writing_(writing) {
        saves_.highestId = std::max(saves_.highestId, outline_.highestId);
    }

    void revise(const Revision& revision) {
        noteUnheld(revision, cocoFormat(), writing_.losses);
        const std::string image = imageIdOf(revision);
        if (!revised_.insert(image).second) {
            throw Error(fmt::format(
                "two images that share the image_id {} were edited; undo the edits of one",
                excerpt(image)));
        }
        const std::vector<std::string>& records = revision.set.from.records;
        std::vector<std::optional<std::string>> wanted(records.begin(), records.end());
        for (const Change& change : revision.changes) {
            wanted.at(change.index()) =
                change.after ? std::optional(edited(records[change.index()], change.before,
                                                    *change.after, revision.set))
                             : std::nullopt;
        }

        // What is there now may be the records, an earlier save, or someone else's work. Each
        // annotation takes the place of the one with its id.
        std::map<std::string, std::deque<std::size_t>> recordsById;
        for (std::size_t index = 0; index < records.size(); ++index) {
            const std::string id = memberText(records[index], "id");
            saves_.highestId = std::max(saves_.highestId, idNumber(id));
            if (wanted[index] || !id.empty()) {
                recordsById[id].push_back(index);
            }
        }
        std::deque<ByteRange> spare;
        for (const ByteRange& range : outline_.annotations[image]) {
            owners_[range.offset] = image;
            std::deque<std::size_t>& matches = recordsById[memberText(file_.read(range), "id")];
            if (matches.empty()) {
                spare.push_back(range);
                continue;
            }
            fates_[range.offset] = std::exchange(wanted[matches.front()], std::nullopt);
            matches.pop_front();
        }
        for (std::optional<std::string>& text : wanted) {
            if (text) {
                bringBack(image, std::move(*text));
            }
        }
        addNew(revision, image, spare);
    }

    void finish(const std::set<std::string>& inUse, TextPatch& patch) {
        for (const std::string& name : std::set(saves_.categories)) {
            if (!inUse.contains(name)) {
                categories_.takeBack(name);
            }
        }
        images_.addTo(patch);
        categories_.addTo(patch);
        std::vector<ByteRange> items;
        std::size_t count = 0;
        for (const auto& [image, ranges] : outline_.annotations) {
            count += ranges.size();
        }
        items.reserve(count);
        for (const auto& [image, ranges] : outline_.annotations) {
            items.insert(items.end(), ranges.begin(), ranges.end());
        }
        const auto earlier = [](const ByteRange& a, const ByteRange& b) {
            return a.offset < b.offset;
        };
        std::sort(items.begin(), items.end(), earlier);
        ListChanges changes{.appended = std::move(appended_)};
        for (auto& [offset, text] : fates_) {
            const auto item =
                std::lower_bound(items.begin(), items.end(), ByteRange{offset}, earlier);
            changes.replaced[static_cast<std::size_t>(item - items.begin())] = std::move(text);
        }
        fillGaps(items, changes);
        if (isResults()) {
            patch.add(spliceList(file_, outline_.root, items, changes));
        } else if (outline_.members.contains("annotations")) {
            patch.add(spliceList(file_, outline_.members["annotations"], items, changes));
        } else if (!changes.appended.empty()) {
            const Json list = Json::listOf(changes.appended, Json::raw);
            patch.add({{{outline_.root.offset + 1, 0},
                        fmt::format("\"annotations\": {},", list.text())}});
        }
    }

private:
    [[nodiscard]] bool isResults() const { return file_.read({outline_.root.offset, 1}) == "["; }

    /// To the place that it had, if that is known.
    void bringBack(const std::string& image, std::string text) {
        const std::string id = memberText(text, "id");
        for (std::size_t index = 0; index < saves_.gaps.size(); ++index) {
            const CocoSaves::Gap& gap = saves_.gaps[index];
            if (gap.image == image && gap.id == id && !returning_.contains(index)) {
                returning_[index] = std::move(text);
                return;
            }
        }
        appended_.push_back(std::move(text));
    }

    /// Puts in the annotations that come back, and notes the gaps that this save leaves.
    void fillGaps(const std::vector<ByteRange>& items, ListChanges& changes) {
        struct Event {
            CocoSaves::Gap gap;
            /// What it does to the places after it.
            int shift = 0;
        };
        std::vector<Event> events;
        for (std::size_t index = 0; index < saves_.gaps.size(); ++index) {
            events.push_back({saves_.gaps[index], returning_.contains(index) ? 1 : 0});
        }
        for (const auto& [place, text] : changes.replaced) {
            if (!text) {
                const ByteRange range = items[place];
                events.push_back(
                    {{owners_.at(range.offset), memberText(file_.read(range), "id"), place}, -1});
            }
        }
        const std::uint64_t firstEnd = items.empty() ? 0 : items[0].offset + items[0].size;
        const std::string comma =
            items.size() > 1 ? file_.read({firstEnd, items[1].offset - firstEnd}) : ", ";
        for (auto back = returning_.rbegin(); back != returning_.rend(); ++back) {
            const std::size_t place = saves_.gaps[back->first].place;
            if (place >= items.size()) {
                changes.appended.insert(changes.appended.begin(), back->second);
                continue;
            }
            std::optional<std::string>& next =
                changes.replaced.try_emplace(place, file_.read(items[place])).first->second;
            next = next ? back->second + comma + *next : back->second;
        }
        std::ranges::stable_sort(events, {}, [](const Event& event) { return event.gap.place; });
        saves_.gaps.clear();
        std::ptrdiff_t moved = 0;
        for (Event& event : events) {
            event.gap.place += static_cast<std::size_t>(moved);
            moved += event.shift;
            if (event.shift <= 0) {
                saves_.gaps.push_back(std::move(event.gap));
            }
        }
    }

    std::string imageIdOf(const Revision& revision) {
        const RegionSet& set = revision.set;
        if (!set.from.entry.empty()) {
            return set.from.entry;
        }
        if (!images_.exists()) {
            throw Error(fmt::format("it lists no images, so {} cannot be added to it; export that "
                                    "image's regions instead",
                                    set.imagePath));
        }
        // With as many of its folders as the file's other names have.
        const std::string whole = absolutePath(set.imagePath);
        std::size_t start = whole.rfind('/');
        for (const char letter : withForwardSlashes(images_.firstName())) {
            start = letter == '/' && start > 0 ? whole.rfind('/', start - 1) : start;
        }
        const std::string name =
            images_.firstName().starts_with('/') ? whole : whole.substr(start + 1);
        if (revision.added.empty()) {
            images_.takeBack(name);
        }
        return images_.idOf(name, [&](std::uint64_t id) {
            return newCocoImage(id, name, neededSize(set, "COCO"));
        });
    }

    Json categoryIdOf(const std::string& name) {
        // With no list, a region is named by its category's id.
        if (!categories_.exists()) {
            if (std::to_string(idNumber(name)) != name) {
                throw Error(fmt::format("it lists no categories, so {} cannot be one; name the "
                                        "region by its category_id",
                                        excerpt(name)));
            }
            return Json::raw(name);
        }
        return categories_
            .spelling(categories_.idOf(name,
                                       [&](std::uint64_t id) {
                                           return Json::object({{"id", id}, {"name", name}});
                                       }))
            .value_or(Json());
    }

    std::string edited(const std::string& text, const Region& before, const Region& after,
                       const RegionSet& set) {
        JsonEdit annotation(text);
        if (after.name != before.name) {
            annotation.set("category_id", categoryIdOf(after.name));
        }
        const std::string renamed = annotation.result().text();
        return isReshaped(before, after) ? withCocoGeometry(renamed, after, set, writing_)
                                         : renamed;
    }

    /// `spare` holds the annotations that earlier saves added, whose places and ids are kept.
    void addNew(const Revision& revision, const std::string& image, std::deque<ByteRange>& spare) {
        const std::vector<std::string>& records = revision.set.from.records;
        const Json imageId = images_.spelling(image).value_or(
            !records.empty()                           ? Json::raw(JsonEdit(records[0])["image_id"])
            : std::to_string(idNumber(image)) == image ? Json::raw(image)
                                                       : Json(image));
        const bool boxes = !outline_.segmented && outline_.highestId > 0;
        const CocoStyle style = isResults() && !records.empty() ? cocoStyleOf(records[0])
                                : boxes                         ? CocoStyle::BoxAlone
                                                                : CocoStyle::Polygons;
        std::vector<CocoGeometry> geometries;
        // One that is as it was saved finds its own place, whatever has happened to the others.
        std::multimap<std::string, std::size_t> byBox;
        for (const Region& region : revision.added) {
            geometries.push_back(cocoGeometry(region, style, revision.set, writing_));
            byBox.emplace(geometries.back().box.text(), geometries.size() - 1);
        }
        std::vector<std::optional<ByteRange>> places(geometries.size());
        std::erase_if(spare, [&](const ByteRange& range) {
            const auto same = byBox.find(JsonEdit(file_.read(range))["bbox"]);
            if (same == byBox.end()) {
                return false;
            }
            places[same->second] = range;
            byBox.erase(same);
            return true;
        });
        for (std::size_t index = 0; index < geometries.size(); ++index) {
            std::optional<ByteRange>& place = places[index];
            if (!place && !spare.empty()) {
                place = spare.front();
                spare.pop_front();
            }
            std::uint64_t id = place ? idNumber(memberText(file_.read(*place), "id")) : 0;
            id = id == 0 && !isResults() ? ++saves_.highestId : id;
            const Region& region = revision.added[index];
            Json::Members members{{"image_id", imageId},
                                  {"category_id", categoryIdOf(region.name)}};
            // A results file has a score in place of an id.
            if (id > 0) {
                members.insert(members.begin(), {"id", id});
            }
            std::ranges::move(cocoMembers(region.identity, geometries[index], id == 0),
                              std::back_inserter(members));
            members.emplace_back("segmentation",
                                 geometries[index].segmentation.value_or(Json::list({})));
            const Json text = Json::object(members);
            place ? void(fates_[place->offset] = text.text()) : appended_.push_back(text.text());
        }
        for (const ByteRange& range : spare) {
            fates_[range.offset] = std::nullopt;
        }
    }

    const Content& file_;
    JsonOutline outline_;
    IdList images_;
    IdList categories_;
    CocoSaves& saves_;
    Writing& writing_;
    std::set<std::string> revised_;
    /// By where an annotation starts: its new text, or nothing to remove it.
    std::map<std::uint64_t, std::optional<std::string>> fates_;
    /// Likewise its image's id.
    std::map<std::uint64_t, std::string> owners_;
    /// By the gap that they fill.
    std::map<std::size_t, std::string> returning_;
    std::vector<std::string> appended_;
};

} // namespace

TextPatch patchCoco(const std::string& path, const std::vector<Revision>& revisions,
                    const std::set<std::string>& inUse, CocoSaves& saves, Writing& writing) {
    TextPatch patch{Content(InputFile(path))};
    CocoPatcher patcher(patch.text(), saves, writing);
    for (const Revision& revision : revisions) {
        patcher.revise(revision);
    }
    patcher.finish(inUse, patch);
    return patch;
}

} // namespace txs::io::region_io
