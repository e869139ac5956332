#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "io/paths.hpp"
#include "io/regions/coco_annotation.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/set_cache.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

class CocoSource final : public RegionSource {
public:
    CocoSource(Content content, JsonOutline outline, std::string path, RegionOptions options)
        : content_(std::move(content)), annotations_(std::move(outline.annotations)),
          path_(std::move(path)), options_(std::move(options)),
          check_(path_, folderOf(path_), options_) {
        if (annotations_.contains("")) {
            throw Error("an annotation has no \"image_id\"; add it, or export the file again");
        }
        readCategories(content_.read(outline.members["categories"]));
        readImages(content_.read(outline.members["images"]));
        noticeWithoutArea(path_, outline.emptyAnnotations, options_);
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        return blaming(path_, [&] {
            const Entry& image = imageFor(target.imagePath);
            return cache_.get(image.id, target.size,
                              [&] { return fit(draftOf(image), target, options_); });
        });
    }

    [[nodiscard]] bool isCoco() const override { return true; }
    [[nodiscard]] bool isPerImage() const override { return true; }
    [[nodiscard]] std::vector<RegionTarget> images() const override { return listed_; }
    [[nodiscard]] std::vector<std::string> classes() const override { return classes_; }
    [[nodiscard]] std::vector<std::string> classIds() const override { return classIds_; }

private:
    struct Entry {
        std::string id;
        std::string fileName{};
        std::optional<Size> size{};
    };

    void readCategories(const std::string& text) {
        const JsonDocument list(text.empty() ? "[]" : text);
        for (const JsonValue item : list.root()) {
            const JsonObject category(item);
            categories_[category["id"].identifier()] = category["name"].text();
            classes_.push_back(category["name"].text());
            classIds_.push_back(category["id"].identifier());
        }
    }

    void readImages(const std::string& text) {
        const JsonDocument list(text.empty() ? "[]" : text);
        std::unordered_set<std::string> seen;
        std::vector<std::string> names;
        for (const JsonValue item : list.root()) {
            within("image", images_.size() + 1, [&] {
                const JsonObject image(item);
                Entry entry{image.required("id").identifier(),
                            withForwardSlashes(
                                image[image.has("file_name") ? "file_name" : "coco_url"].text()),
                            sizeFrom(image["width"], image["height"])};
                if (seen.insert(entry.id + '/' + entry.fileName).second) {
                    listed_.push_back({entry.fileName, entry.size});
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
                listed_.push_back({id});
            }
        }
    }

    [[nodiscard]] const Entry& imageFor(const std::string& image) {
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
    [[nodiscard]] const Entry* byNumber(const std::string& image) const {
        const std::string_view stem = stemOf(image);
        std::string_view digits = stem.substr(stem.find_last_not_of("0123456789") + 1);
        while (digits.size() > 1 && digits[0] == '0') {
            digits.remove_prefix(1);
        }
        for (const std::string_view id : {nameOf(image), stem, digits}) {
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
                    .from = {.file = path_, .format = RegionFormat::Coco, .entry = image.id}};
        const auto found = annotations_.find(image.id);
        if (found == annotations_.end()) {
            return draft;
        }
        std::size_t number = 0;
        for (const ByteRange& range : found->second) {
            within(fmt::format("image {}, annotation", excerpt(image.id)), ++number, [&] {
                addAnnotation(content_.read(range), number, categories_, options_, draft);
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
    /// For a results file: each image's place, by its id in lower case.
    std::unordered_map<std::string, std::size_t> byId_;
    bool isResults_ = false;
    std::vector<RegionTarget> listed_;
    std::vector<std::string> classes_;
    std::vector<std::string> classIds_;
    SetCache cache_;
};

} // namespace

std::unique_ptr<RegionSource> openCoco(Content content, JsonOutline outline, std::string path,
                                       RegionOptions options) {
    return std::make_unique<CocoSource>(std::move(content), std::move(outline), std::move(path),
                                        std::move(options));
}

} // namespace txs::io::region_io
