#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "io/paths.hpp"
#include "io/regions/coco/annotation.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/set_cache.hpp"
#include "io/regions/table/table.hpp"
#include "io/regions/text_patch.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

bool meansBackground(const std::string& name) {
    const std::string word = lowerCase(name);
    return word.find("background") != std::string::npos ||
           isAnyOf(word, {"bg", "unlabeled", "unlabelled", "void", "none", "ignore"});
}

class CocoSource final : public RegionSource {
public:
    CocoSource(Content content, JsonOutline outline, std::string path, RegionOptions options)
        : content_(std::move(content)), annotations_(std::move(outline.annotations)),
          path_(std::move(path)), options_(std::move(options)),
          check_(path_, folderOf(path_), options_) {
        if (annotations_.contains("")) {
            throw Error("an annotation has no \"image_id\"; add it, or export the file again");
        }
        std::size_t count = 0;
        for (const auto& [image, ranges] : annotations_) {
            count += ranges.size();
        }
        if (count > 0 && outline.emptyAnnotations == count) {
            throw Error("none of its annotations has a \"segmentation\" or a \"bbox\", so it holds "
                        "no region; give the file of instances");
        }
        if (options_.forWriting) {
            keepTexts(outline);
        }
        readCategories(content_.text(outline.members["categories"]));
        readImages(content_.text(outline.members["images"]));
        noticeWithoutArea(path_, outline.emptyAnnotations, options_);
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        return blaming(path_, [&] {
            const Entry image =
                goesById(target) ? imageOfId(target.imageId) : imageFor(target.imagePath);
            return cache_.get(image.id, target.size,
                              [&] { return fit(draftOf(image), target, options_); });
        });
    }

    [[nodiscard]] const RegionFormat* setFormat() const override { return &cocoFormat(); }
    [[nodiscard]] bool isPerImage() const override { return true; }
    [[nodiscard]] std::vector<RegionTarget> images() const override { return listed_; }
    [[nodiscard]] std::vector<std::string> classes() const override { return classes_; }
    [[nodiscard]] std::vector<std::string> classIds() const override { return classIds_; }
    [[nodiscard]] bool countsClassesFromZero() const override { return fromZero_; }

private:
    struct Entry {
        std::string id;
        std::string fileName{};
        std::optional<Size> size{};
        /// Among the file's images.
        std::size_t place = SIZE_MAX;
    };

    void keepTexts(const JsonOutline& outline) {
        std::map<std::uint64_t, ByteRange> lists;
        for (const auto& [key, range] : outline.members) {
            if (key == "images" || key == "annotations") {
                lists[range.offset] = range;
            }
            if (key == "images") {
                imageRecords_.emplace(content_.read(range));
            }
        }
        std::string shell;
        std::uint64_t at = outline.root.offset;
        for (const auto& [offset, range] : lists) {
            shell += content_.read({at, offset - at}) + "[]";
            at = offset + range.size;
        }
        shell_ = std::make_shared<const std::string>(
            lists.empty()
                ? "[]"
                : shell + content_.read({at, outline.root.offset + outline.root.size - at}));
    }

    void readCategories(const std::string& text) {
        const JsonDocument list(text.empty() ? "[]" : text);
        std::unordered_set<std::string> others;
        for (const JsonValue item : list.root()) {
            const JsonObject category(item);
            if (category["id"].identifier() != "0") {
                others.insert({category["name"].text(), idFrom(category["supercategory"])});
            }
            categories_[category["id"].identifier()] = category["name"].text();
            classes_.push_back(category["name"].text());
            classIds_.push_back(category["id"].identifier());
        }
        const auto zero = categories_.find("0");
        fromZero_ = zero != categories_.end() && !others.contains(zero->second) &&
                    !meansBackground(zero->second);
    }

    void readImages(const std::string& text) {
        const JsonDocument list(text.empty() ? "[]" : text);
        std::unordered_set<std::string> seen;
        std::vector<std::string> names;
        std::size_t place = 0;
        for (const JsonValue item : list.root()) {
            within("image", ++place, [&] {
                const JsonObject image(item);
                Entry entry{image.required("id").identifier(),
                            withForwardSlashes(
                                image[image.has("file_name") ? "file_name" : "coco_url"].text()),
                            sizeFrom(image["width"], image["height"]), place - 1};
                if (seen.insert(entry.id + '/' + entry.fileName).second) {
                    listed_.push_back(
                        {.imagePath = entry.fileName, .size = entry.size, .imageId = entry.id});
                    byId_.emplace(lowerCase(entry.id), images_.size());
                    names.push_back(entry.fileName);
                    images_.push_back(std::move(entry));
                }
            });
        }
        index_ = NameIndex(std::move(names));
        isResults_ = images_.empty();
        if (isResults_) {
            for (const auto& [id, ranges] : annotations_) {
                byId_.emplace(lowerCase(id), images_.size());
                images_.push_back({id});
                listed_.push_back({.imagePath = id, .imageId = id});
                numbered_ = numbered_ && wholeId(id);
            }
            std::ranges::sort(listed_, {}, [&](const RegionTarget& image) {
                return annotations_.at(image.imagePath).at(0).offset;
            });
        }
    }

    [[nodiscard]] bool goesById(const RegionTarget& target) const {
        return !target.imageId.empty() && (isResults_ || target.imagePath.empty());
    }

    [[nodiscard]] Entry imageOfId(const std::string& id) const {
        if (const auto found = byId_.find(lowerCase(id)); found != byId_.end()) {
            return images_[found->second];
        }
        return isResults_ ? Entry{id}
                          : throw Unlabelled(
                                path_, fmt::format("it has no image with the id {}; check the id",
                                                   excerpt(id)));
    }

    [[nodiscard]] Entry imageFor(const std::string& image) {
        if (images_.size() == 1) {
            const Entry& only = images_[0];
            if (image.empty() || (only.fileName.empty() && !isResults_)) {
                return only;
            }
        }
        if (image.empty()) {
            throw Error(fmt::format("it holds the regions of {}; name one with --like",
                                    counted(images_.size(), "image")));
        }
        const Entry* found = isResults_ ? byNumber(image) : byName(image);
        // A model that finds nothing in an image writes nothing for it.
        if (!found && isResults_ && (!numbered_ || !numberEnding(image).empty())) {
            return {std::string(numbered_ ? numberEnding(image) : stemOf(image))};
        }
        if (!found) {
            throw Unlabelled(
                path_, fmt::format("it has no entry for {}; {}", image,
                                   isResults_ ? "a results file needs the image_id at the end of "
                                                "each image's name"
                                              : "an input's name must be a file_name in it"));
        }
        return *found;
    }

    /// A results file has only ids. COCO's own images end in theirs: COCO_val2014_000000000042.
    static std::string_view numberEnding(const std::string& image) {
        const std::string_view stem = stemOf(image);
        std::string_view digits = stem.substr(stem.find_last_not_of("0123456789") + 1);
        while (digits.size() > 1 && digits[0] == '0') {
            digits.remove_prefix(1);
        }
        return digits;
    }

    [[nodiscard]] const Entry* byNumber(const std::string& image) const {
        for (const std::string_view id : {nameOf(image), stemOf(image), numberEnding(image)}) {
            if (const auto found = byId_.find(lowerCase(id)); found != byId_.end()) {
                return &images_[found->second];
            }
        }
        return nullptr;
    }

    [[nodiscard]] const Entry* byName(const std::string& image) {
        const std::optional<std::size_t> found = index_.find(absolutePath(image), check_);
        return found ? &images_[*found] : nullptr;
    }

    [[nodiscard]] Draft draftOf(const Entry& image) const {
        Draft draft{.imageSize = image.size,
                    .imagePath = resolvedPath(image.fileName, folderOf(path_)),
                    .normalized = options_.fractions,
                    .from = {.file = path_,
                             .format = &cocoFormat(),
                             .entry = image.id,
                             .imageRecord = imageRecords_ ? (*imageRecords_)[image.place] : "",
                             .shell = shell_}};
        const auto found = annotations_.find(image.id);
        if (found == annotations_.end()) {
            return draft;
        }
        std::size_t number = 0;
        for (const ByteRange& range : found->second) {
            within(fmt::format("image {}, annotation", excerpt(image.id)), ++number, [&] {
                std::string bytes = content_.read(range);
                addAnnotation(content_.unicode(bytes), number, categories_, options_, draft);
                if (options_.forWriting) {
                    draft.from.records.push_back(std::move(bytes));
                }
            });
        }
        return draft;
    }

    Content content_;
    std::unordered_map<std::string, std::vector<ByteRange>> annotations_;
    std::string path_;
    RegionOptions options_;
    CategoryNames categories_;
    FolderCheck check_;
    std::vector<Entry> images_;
    NameIndex index_{std::vector<std::string>()};
    /// Each image's place, by its id in lower case.
    std::unordered_map<std::string, std::size_t> byId_;
    bool isResults_ = false;
    /// All its ids are numbers.
    bool numbered_ = true;
    /// For writing.
    std::optional<JsonEdit> imageRecords_;
    std::shared_ptr<const std::string> shell_;
    std::vector<RegionTarget> listed_;
    std::vector<std::string> classes_;
    std::vector<std::string> classIds_;
    bool fromZero_ = false;
    SetCache cache_;
};

bool isCoco(RegionFile& file) {
    const JsonOutline& outline = file.outline();
    // A table's rows may have an image_id too.
    const bool isTable = outline.emptyAnnotations > 0 && !outline.segmented && file.isList() &&
                         !file.has("segmentation") && isJsonTable(file.json());
    const bool named = outline.annotations.size() > outline.annotations.count("");
    return (named && !isTable) ||
           (outline.members.contains("images") && !outline.members.contains("shapes")) ||
           (!outline.annotations.empty() && file.has("categories"));
}

std::unique_ptr<RegionSource> openCoco(RegionFile& file) {
    return std::make_unique<CocoSource>(std::move(file.content), std::move(file.outline()),
                                        file.path, file.options);
}

} // namespace

const RegionFormat& cocoFormat() {
    static const RegionFormat format{.name = "coco",
                                     .title = "COCO",
                                     .extensions = {".json"},
                                     .rule = FillRule::Coco,
                                     .recognises = isCoco,
                                     .open = openCoco,
                                     .writeSet = newCocoWriter,
                                     .converts = true,
                                     .savesEdits = true,
                                     .holds = {.identity = true, .classes = true}};
    return format;
}

} // namespace txs::io::region_io
