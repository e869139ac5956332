// A new COCO file. What came from one is written as it was read, with only what the job changes.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/coco/geometry.hpp"
#include "io/regions/coco/ids.hpp"
#include "io/regions/coco/moved_records.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/spool.hpp"
#include "io/regions/text_patch.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

/// Sets only those that differ, so that the others keep their spelling.
std::string withMembers(const std::string& text, const Json::Members& members) {
    const JsonDocument json(asUnicode(text, {}));
    JsonEdit edit(text);
    for (const auto& [key, value] : members) {
        const JsonDocument wanted(value.text());
        if (idFrom(JsonObject(json.root())[key]) != idFrom(wanted.root())) {
            edit.set(key, value);
        }
    }
    return edit.result().text();
}

/// A moved image takes its original's place in the set, so it stays in that one's folders.
std::string fileNameOf(const RegionSet& set, const std::string& imageName) {
    if (!set.from.move) {
        return imageName;
    }
    const JsonDocument json(asUnicode(set.from.imageRecord, {}));
    const std::string own = JsonObject(json.root())["file_name"].text();
    const bool relative = !own.empty() && !own.starts_with('/') &&
                          own.find(':') == std::string::npos && own.find("..") == std::string::npos;
    return relative ? own.substr(0, own.find_last_of("/\\") + 1).append(nameOf(imageName))
                    : imageName;
}

class CocoWriter final : public SetWriter {
public:
    explicit CocoWriter(Writing& writing) : writing_(writing) {}

    void add(const std::string& imageName, const RegionSet& set) override {
        const Provenance& from = set.from;
        const bool recorded = from.format == &cocoFormat() && from.shell;
        const auto shell = images_.empty() && recorded ? from.shell : shell_;
        const bool results = shell && shell->starts_with('[');
        CocoImage image{.id = recorded || set.regions.empty() ? from.entry
                                                              : set.regions[0].identity.imageId,
                        .name = imageName};
        if (!results) {
            const Size size = neededSize(set, "COCO");
            image.text =
                from.imageRecord.empty()
                    ? newCocoImage(0, imageName, size).text()
                    : withMembers(from.imageRecord, {{"file_name", fileNameOf(set, imageName)},
                                                     {"width", size.width},
                                                     {"height", size.height}});
        }
        noteUnheld(set, cocoFormat(), writing_.losses);
        const Texts texts = recorded ? recordsOf(set) : newTextsOf(set);

        shell_ = shell;
        const bool firstUse = image.id.empty() || imageIds_.insert(image.id).second;
        image.id = firstUse ? image.id : "";
        for (const auto& [region, text] : texts) {
            Annotation& annotation = annotations_.emplace_back(
                Annotation{.text = spool_.add(text),
                           .image = images_.size(),
                           .recorded = recorded,
                           .whole = recorded && firstUse && from.shell == shell_});
            if (region != nullptr) {
                annotation.id = region->identity.id;
                annotation.category = categories_.use(region->name, region->identity.classId);
                if (!recorded && isBox(*region)) {
                    annotation.box = boxUnder(FillRule::Coco, *region, writing_);
                }
            }
            segmented_ = segmented_ || !annotation.box;
        }
        images_.push_back(std::move(image));
    }

    void finish(const Put& put) override {
        std::string text = shell_ ? *shell_
                                  : jsonFile({{"info", Json::object({})},
                                              {"licenses", Json::list({})},
                                              {"images", Json::list({})},
                                              {"categories", Json::list({})}});
        settleImageIds();
        std::size_t at = 0;
        if (text.starts_with('[')) {
            categories_.settle({});
        } else {
            JsonEdit root(text);
            setCategories(root);
            if (!shell_ || !root["images"].empty()) {
                root.set("images", imagesJson());
            }
            // No JSON has this byte.
            root.set("annotations", Json::raw("[\1]"));
            text = root.result().text();
            at = text.rfind('\1') - 1;
            text.erase(at + 1, 1);
        }
        put(text.substr(0, at + 1));
        putAnnotations(put);
        put(text.substr(at + 1) + (text.ends_with('\n') ? "" : "\n"));
    }

private:
    struct CocoImage {
        std::string id{};
        std::string name{};
        std::string text{};
    };

    struct Annotation {
        /// One that is not `recorded` lacks its ids, and a box's lacks its segmentation.
        ByteRange text{};
        std::size_t image = 0;
        std::optional<std::size_t> category{};
        std::string id{};
        std::optional<Shape> box{};
        bool recorded = false;
        /// It keeps its ids, whatever they are.
        bool whole = false;
    };

    using Texts = std::vector<std::pair<const Region*, std::string>>;

    Texts newTextsOf(const RegionSet& set) {
        Texts texts;
        for (const Region& region : set.regions) {
            const CocoStyle style = isBox(region) ? CocoStyle::BoxAlone : CocoStyle::Polygons;
            const CocoGeometry geometry = cocoGeometry(region, style, set, writing_);
            Json::Members members = cocoMembers(region.identity, geometry, false);
            if (geometry.segmentation) {
                members.emplace_back("segmentation", *geometry.segmentation);
            }
            texts.emplace_back(&region, Json::object(members).text());
        }
        return texts;
    }

    Texts recordsOf(const RegionSet& set) {
        const Provenance& from = set.from;
        std::vector<const Region*> regions(from.records.size());
        for (const Region& region : set.regions) {
            regions.at(region.origin - 1) = &region;
        }
        Texts texts;
        for (std::size_t index = 0; index < regions.size(); ++index) {
            const Region* region = regions[index];
            const std::string& text = from.records[index];
            if (region == nullptr &&
                (writing_.narrowed || (from.move && from.move->gone.contains(index + 1)))) {
                continue;
            }
            if (region != nullptr && (writing_.reinterpreted ||
                                      (writing_.keepPixels && region->rule != FillRule::Coco))) {
                texts.emplace_back(region, withCocoGeometry(text, *region, set, writing_));
            } else if (MovedRecords::differ(set)) {
                texts.emplace_back(region, moved_.text(text, region, set, writing_));
            } else {
                texts.emplace_back(region, text);
            }
        }
        return texts;
    }

    /// An image with no id takes the number that is its name, as a results file would know it by.
    void settleImageIds() {
        std::vector<std::string> ids;
        for (const CocoImage& image : images_) {
            const std::string number = image.id.empty() ? idInName(image.name) : "";
            ids.push_back(!number.empty() && imageIds_.insert(number).second ? number : image.id);
        }
        fillIds(ids);
        for (std::size_t index = 0; index < ids.size(); ++index) {
            images_[index].id = std::move(ids[index]);
        }
    }

    [[nodiscard]] Json imagesJson() const {
        return Json::listOf(
            images_,
            [](const CocoImage& image) {
                return Json::raw(withMembers(image.text, {{"id", idJson(image.id)}}));
            },
            Json::Layout::LineEach);
    }

    void setCategories(JsonEdit& root) {
        const std::string text = root["categories"];
        if (!text.starts_with('[')) {
            categories_.settle({});
            return;
        }
        std::vector<RegionClass> listed;
        const JsonDocument json(asUnicode(text, {}));
        for (const JsonValue item : json.root()) {
            listed.push_back({JsonObject(item)["name"].text(), idFrom(JsonObject(item)["id"])});
        }
        const std::size_t known = listed.size();
        categories_.settle(shell_ ? std::move(listed) : writing_.classes);
        JsonEdit list(text);
        for (const RegionClass& category : std::span(categories_.all()).subspan(known)) {
            list.append(Json::object({{"id", idJson(category.id)}, {"name", category.name}}));
        }
        root.set("categories", list.result());
    }

    /// COCO's tools need an id to be a number from 1, and unique. Any other becomes a "track_id".
    void putAnnotations(const Put& put) const {
        std::unordered_map<std::string_view, std::size_t> uses;
        for (const Annotation& annotation : annotations_) {
            ++uses[annotation.id];
        }
        std::vector<std::string> ids;
        for (const Annotation& each : annotations_) {
            ids.push_back(each.whole || (uses[each.id] == 1 && wholeId(each.id) > 0U) ? each.id
                                                                                      : "");
        }
        fillIds(ids);
        std::string text;
        for (std::size_t index = 0; index < ids.size(); ++index) {
            text.append(index == 0 ? "\n    " : ",\n    ")
                .append(textOf(annotations_[index], ids[index]));
            if (constexpr std::size_t block = 1 << 20; text.size() > block) {
                put(std::exchange(text, {}));
            }
        }
        put(text + "\n  ");
    }

    [[nodiscard]] std::string textOf(const Annotation& annotation, const std::string& id) const {
        std::string text = spool_.read(annotation.text);
        if (annotation.whole) {
            return text;
        }
        Json::Members members{{"id", idJson(id)},
                              {"image_id", idJson(images_[annotation.image].id)}};
        if (annotation.category) {
            members.emplace_back("category_id", idJson(categories_.idOf(*annotation.category)));
        }
        if (annotation.recorded) {
            return withMembers(text, members);
        }
        if (!annotation.id.empty() && (writing_.tracked || annotation.id != id)) {
            members.emplace_back("track_id", idJson(annotation.id));
        }
        // Among polygons, tools expect every annotation to have one.
        if (annotation.box) {
            members.emplace_back("segmentation",
                                 segmented_ ? cocoPolygonOf(*annotation.box) : Json::list({}));
        }
        std::string first = Json::object(members).text();
        first.back() = ',';
        return first.append(text, 1);
    }

    Writing& writing_;
    /// The source's text without its images and annotations, if it is a COCO file.
    std::shared_ptr<const std::string> shell_;
    std::vector<CocoImage> images_;
    std::unordered_set<std::string> imageIds_;
    std::vector<Annotation> annotations_;
    CocoCategories categories_;
    MovedRecords moved_;
    Spool spool_;
    bool segmented_ = false;
};

} // namespace

std::unique_ptr<SetWriter> newCocoWriter(Writing& writing) {
    return std::make_unique<CocoWriter>(writing);
}

} // namespace txs::io::region_io
