#include <algorithm>
#include <cmath>
#include <mutex>

#include <fmt/core.h>

#include "io/paths.hpp"
#include "io/regions/image_drafts.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/set_cache.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

/// A box's centre and size may put its corners a little outside.
bool looksLikeFractions(std::span<const Draft> drafts) {
    bool between = false;
    for (const Draft& draft : drafts) {
        for (const Region& region : draft.regions) {
            for (const Part& part : region.parts) {
                const Shape box = shapeAround(part, Shape::Kind::Rectangle);
                const auto [low, high] =
                    std::minmax({box.low.x, box.low.y, box.high.x, box.high.y});
                if (draft.normalized || part.bitmap || low < -0.1 || high > 1.1) {
                    return false;
                }
                between = between || low != std::floor(low) || high != std::floor(high);
            }
        }
    }
    return between;
}

/// Applies --fractions, and gives the notices.
void settleDrafts(std::span<Draft> drafts, const std::string& path, const RegionOptions& options) {
    const auto notice = [&](const std::string& line) {
        if (options.notice && !line.empty()) {
            options.notice(path + ": " + line);
        }
    };
    std::size_t withoutArea = 0;
    for (Draft& draft : drafts) {
        draft.from.file = path;
        draft.normalized = draft.normalized || options.fractions;
        withoutArea += draft.withoutArea -
                       (options.usesMarks ? std::min(draft.marks.size(), draft.withoutArea) : 0);
    }
    noticeWithoutArea(path, withoutArea, options);
    for (const Draft& draft : drafts) {
        // The planes matter only where the regions are measured.
        const bool heeded = options.positions || options.usesMarks;
        notice(heeded && draft.tiedToPlanes ? "" : draft.doubt);
        if (options.usesMarks && draft.curvedLines) {
            notice("a line that is fitted with a spline is read as straight steps between its "
                   "knots; to follow the curve, use ImageJ's Edit > Selection > Interpolate first");
        }
    }
    if (looksLikeFractions(drafts)) {
        notice("every vertex lies within 0..1, and is read as pixels; if they are fractions of "
               "the image's size, scale them with --fractions");
    }
}

/// One image's regions, which serve every input.
class SingleSource final : public RegionSource {
public:
    SingleSource(Draft draft, std::string path, RegionOptions options)
        : path_(std::move(path)), draft_(std::move(draft)), options_(std::move(options)) {
        settleDrafts({&draft_, 1}, path_, options_);
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        const auto named = draft_.otherNames.find(stemOf(target.imagePath));
        if (named != draft_.otherNames.end() && options_.notice) {
            std::call_once(noticed_, options_.notice,
                           fmt::format("{}: every region applies to every input, though column {} "
                                       "names {}; if it gives each row's image, call it image",
                                       path_, named->second, excerpt(named->first)));
        }
        return blaming(path_, [&] {
            return cache_.get({}, target.size, [&] { return fit(draft_, target, options_); });
        });
    }

    [[nodiscard]] bool isPerFrame() const override { return draft_.objects.has_value(); }

private:
    std::string path_;
    Draft draft_;
    RegionOptions options_;
    std::once_flag noticed_;
    SetCache cache_;
};

std::vector<std::string> imageNamesOf(const ImageDrafts& drafts) {
    std::vector<std::string> names;
    names.reserve(drafts.images.size());
    for (const Draft& draft : drafts.images) {
        names.push_back(draft.imagePath);
    }
    return names;
}

class ManyImageSource final : public RegionSource {
public:
    ManyImageSource(ImageDrafts drafts, std::string path, RegionOptions options)
        : path_(std::move(path)), drafts_(std::move(drafts)), options_(std::move(options)),
          index_(imageNamesOf(drafts_)), check_(path_, folderOf(path_), options_) {
        settleDrafts(drafts_.images, path_, options_);
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        return blaming(path_, [&] {
            const Draft& found = draftFor(target);
            return cache_.get(found.imagePath, target.size, [&] {
                Draft draft = found;
                draft.imagePath = resolvedPath(draft.imagePath, folderOf(path_));
                return fit(std::move(draft), target, options_);
            });
        });
    }

    [[nodiscard]] bool isPerImage() const override { return true; }

    [[nodiscard]] std::vector<RegionTarget> images() const override {
        std::vector<RegionTarget> listed;
        listed.reserve(drafts_.images.size());
        for (const Draft& draft : drafts_.images) {
            listed.push_back({draft.imagePath, draft.imageSize});
        }
        return listed;
    }

private:
    const Draft& draftFor(const RegionTarget& target) {
        const std::string& image = target.imagePath;
        const std::vector<Draft>& all = drafts_.images;
        if (image.empty()) {
            if (all.size() != 1) {
                throw Error(fmt::format("it holds the regions of {}; name one with --like",
                                        counted(all.size(), "image")));
            }
            return all[0];
        }
        if (const std::optional<std::size_t> found = index_.find(absolutePath(image), check_)) {
            return all[*found];
        }
        if (drafts_.emptyFrame && target.frames > 1) {
            return drafts_.ofFrame(target.frame);
        }
        const std::string_view stem = stemOf(image);
        if (drafts_.emptyFrame && stem.starts_with("frame_") && stem.size() >= 12 &&
            std::all_of(stem.begin() + 6, stem.end(), isDigit)) {
            return *drafts_.emptyFrame;
        }
        if (drafts_.oneServesAll && all.size() == 1) {
            if (options_.notice) {
                std::call_once(noticed_, options_.notice,
                               fmt::format("{}: its regions are for {}, but are used for {} too; "
                                           "if that is meant, remove the image's name from it",
                                           path_, excerpt(all[0].imagePath), image));
            }
            return all[0];
        }
        throw Unlabelled(
            path_,
            fmt::format(
                "it has no entry for {}; {}", image,
                drafts_.emptyFrame
                    ? "its tracks are for a video, or its frames as images named from frame_000000"
                    : "an input's name must be among its images"));
    }

    std::string path_;
    ImageDrafts drafts_;
    RegionOptions options_;
    NameIndex index_;
    FolderCheck check_;
    std::once_flag noticed_;
    SetCache cache_;
};

} // namespace

std::unique_ptr<RegionSource> openDraft(Draft draft, std::string path, RegionOptions options) {
    return std::make_unique<SingleSource>(std::move(draft), std::move(path), std::move(options));
}

std::unique_ptr<RegionSource> openDrafts(ImageDrafts drafts, std::string path,
                                         RegionOptions options) {
    const auto isUnnamed = [](const Draft& draft) { return draft.imagePath.empty(); };
    if (std::none_of(drafts.images.begin(), drafts.images.end(), isUnnamed)) {
        return std::make_unique<ManyImageSource>(std::move(drafts), std::move(path),
                                                 std::move(options));
    }
    if (drafts.images.size() > 1) {
        throw Error("some of its regions name their image and some do not; name it for each");
    }
    return openDraft(std::move(drafts.images[0]), std::move(path), std::move(options));
}

} // namespace txs::io::region_io
