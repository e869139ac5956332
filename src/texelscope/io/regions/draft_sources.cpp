#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "io/paths.hpp"
#include "io/regions/format.hpp"
#include "io/regions/framed_draft.hpp"
#include "io/regions/image_drafts.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/set_cache.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace region_io {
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

bool couldBeOutline(const Mark& mark) {
    return mark.kind == Mark::Kind::Line && mark.points.size() >= 3;
}

/// People draw outlines with the tool for lines, too.
void closeLines(Draft& draft) {
    const FillRule rule = draft.from.format != nullptr ? draft.from.format->rule : FillRule::OpenCv;
    for (const Mark& mark : draft.marks) {
        if (couldBeOutline(mark)) {
            Region& region =
                draft.regions.emplace_back(Region::polygon(mark.points, rule, mark.name));
            if (mark.points.front() == mark.points.back()) {
                region.parts[0].rings[0].pop_back();
            }
            region.position = mark.position;
            region.frames = mark.frames;
            draft.withoutArea -= draft.withoutArea > 0 ? 1 : 0;
            draft.from.readOnly = true;
        }
    }
    std::erase_if(draft.marks, couldBeOutline);
}

/// Applies --fractions and --shapes, and gives the notices.
void settleDrafts(std::span<Draft> drafts, const std::string& path, const RegionOptions& options) {
    const auto notice = [&](const std::string& line) {
        if (options.notice && !line.empty()) {
            options.notice(path + ": " + line);
        }
    };
    std::size_t withoutArea = 0;
    bool closed = false;
    for (Draft& draft : drafts) {
        draft.from.file = path;
        if (options.numbers == NumberLayout::Polygon) {
            closeLines(draft);
        }
        closed = closed || std::ranges::any_of(draft.marks, [](const Mark& mark) {
                     return couldBeOutline(mark) && mark.points.front() == mark.points.back();
                 });
        draft.normalized = draft.normalized || options.fractions;
        withoutArea += draft.withoutArea -
                       (options.usesMarks ? std::min(draft.marks.size(), draft.withoutArea) : 0);
    }
    noticeWithoutArea(path, withoutArea, options, closed);
    for (const Draft& draft : drafts) {
        // The planes matter only where the regions are measured.
        const bool heeded = options.positions || options.usesMarks;
        notice(heeded && draft.tiedToPlanes ? "" : draft.doubt);
    }
    if (looksLikeFractions(drafts)) {
        notice("every vertex lies within 0..1, and is read as pixels; if they are fractions of "
               "the image's size, scale them with --fractions");
    }
}

/// Fits some drafts to inputs, frame by frame where their regions keep to frames.
class DraftFitter {
public:
    /// All of these outlive it.
    DraftFitter(std::span<Draft> drafts, const std::string& path, const RegionOptions& options)
        : path_(path), options_(options) {
        settleDrafts(drafts, path, options);
        for (const Draft& draft : drafts) {
            if (draft.hasFrames()) {
                framed_.try_emplace(&draft, draft, options);
            }
        }
    }

    [[nodiscard]] bool hasFrames() const { return !framed_.empty(); }
    [[nodiscard]] std::vector<RegionTarget> framesOf(const Draft& draft) const {
        return framed_.contains(&draft) ? framed_.at(&draft).images() : std::vector<RegionTarget>();
    }

    /// `listed` says that the draft is one of a file's named images.
    std::shared_ptr<const RegionSet> regionsFor(const Draft& draft, const RegionTarget& target,
                                                bool listed) {
        const auto framed = framed_.find(&draft);
        const bool ownImage = listed || (!draft.imagePath.empty() &&
                                         nameOf(draft.imagePath) == nameOf(target.imagePath));
        std::optional<std::size_t> frame;
        if (framed != framed_.end()) {
            frame = framed->second.frameOf(target, ownImage);
        }
        const std::string key =
            (listed ? draft.imagePath : "") + (frame ? '\0' + frameName(*frame) : "");
        return cache_.get(key, target.size, [&] {
            Draft own = frame ? framed->second.on(*frame) : draft;
            if (listed) {
                own.imagePath = resolvedPath(own.imagePath, folderOf(path_));
            }
            return fit(std::move(own), target, options_);
        });
    }

private:
    const std::string& path_;
    const RegionOptions& options_;
    std::map<const Draft*, FramedDraft> framed_;
    SetCache cache_;
};

/// One image's or one video's regions, which serve every input.
class SingleSource final : public RegionSource {
public:
    SingleSource(Draft draft, std::string path, RegionOptions options)
        : path_(std::move(path)), draft_(std::move(draft)), options_(std::move(options)),
          fitter_({&draft_, 1}, path_, options_) {
        constexpr std::size_t mostCopied = 5000;
        // Those that are never scaled are the same for every image.
        if (draft_.regions.size() > mostCopied && !fitter_.hasFrames() && !draft_.normalized &&
            !draft_.imageSize) {
            std::vector<Region> regions = std::exchange(draft_.regions, {});
            Draft whole = draft_;
            whole.regions = std::move(regions);
            keptOnce_ = true;
            many_ = std::make_shared<RegionSet>(fit(std::move(whole), {}, options_));
        }
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        const auto named = draft_.otherNames.find(stemOf(target.imagePath));
        if (named != draft_.otherNames.end() && options_.notice) {
            std::call_once(noticed_, options_.notice,
                           fmt::format("{}: every region applies to every input, though column {} "
                                       "names {}; if it gives each row's image, call it image",
                                       path_, named->second, excerpt(named->first)));
        }
        if (!draft_.recipe.empty() && target.frames == 0 && options_.notice) {
            options_.notice(path_ + ": its objects, growth and conditions are passed over, as they "
                                    "need the frames of an image; name one with --like");
        }
        return blaming(path_, [&] {
            return keptOnce_ ? fitMany(target) : fitter_.regionsFor(draft_, target, false);
        });
    }

    [[nodiscard]] const RegionRecipe& recipe() const override { return draft_.recipe; }
    [[nodiscard]] bool followsFrames() const override { return fitter_.hasFrames(); }
    [[nodiscard]] std::vector<RegionTarget> images() const override {
        return fitter_.framesOf(draft_);
    }

private:
    /// The regions are copied only if the answer for another size is still in use.
    std::shared_ptr<const RegionSet> fitMany(const RegionTarget& target) {
        const auto aimed = [&](RegionSet set) {
            set.imageSize = target.size;
            set.imagePath = target.imagePath.empty() ? draft_.imagePath : target.imagePath;
            return set;
        };
        const std::lock_guard lock(mutex_);
        // Taking a share, unlike reading the count, is ordered after another thread's last use.
        const std::shared_ptr<RegionSet> last = many_;
        if (aimed_ && last->imageSize == target.size) {
            return last;
        }
        if (last.use_count() > 2) {
            return copies_.get("", target.size, [&] { return aimed(*last); });
        }
        aimed_ = true;
        many_ = std::make_shared<RegionSet>(aimed(std::move(*last)));
        return many_;
    }

    std::string path_;
    Draft draft_;
    RegionOptions options_;
    std::once_flag noticed_;
    DraftFitter fitter_;
    /// The regions are too many to keep twice, so `many_` has taken them from the draft.
    bool keptOnce_ = false;
    std::mutex mutex_;
    std::shared_ptr<RegionSet> many_;
    bool aimed_ = false;
    SetCache copies_;
};

std::vector<std::string> imageNamesOf(const ImageDrafts& drafts) {
    std::vector<std::string> names;
    names.reserve(drafts.images.size());
    for (const Draft& draft : drafts.images) {
        names.push_back(draft.imagePath);
    }
    for (const auto& [name, place] : drafts.aliases) {
        names.push_back(name);
    }
    return names;
}

class ManyImageSource final : public RegionSource {
public:
    ManyImageSource(ImageDrafts drafts, std::string path, RegionOptions options)
        : path_(std::move(path)), drafts_(std::move(drafts)), options_(std::move(options)),
          index_(imageNamesOf(drafts_)), check_(path_, folderOf(path_), options_),
          fitter_(drafts_.images, path_, options_) {
        for (const Draft& draft : drafts_.images) {
            if (const std::optional<std::size_t> frame = frameNamed(draft.imagePath)) {
                frames_.emplace(*frame, &draft);
            }
        }
        if (frames_.size() < drafts_.images.size()) {
            frames_.clear();
        }
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        return blaming(path_, [&] { return fitter_.regionsFor(draftFor(target), target, true); });
    }

    [[nodiscard]] bool isPerImage() const override { return true; }
    [[nodiscard]] bool followsFrames() const override {
        return fitter_.hasFrames() || !frames_.empty();
    }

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
        if (target.frames > 1 && !frames_.empty() && !frameNamed(image)) {
            const auto own = frames_.find(target.frame);
            return own == frames_.end() ? nothing_ : *own->second;
        }
        if (image.empty()) {
            if (all.size() != 1) {
                throw Error(fmt::format("it holds the regions of {}; name one with --like",
                                        counted(all.size(), "image")));
            }
            return all[0];
        }
        if (const std::optional<std::size_t> found = index_.find(absolutePath(image), check_)) {
            return all[*found < all.size() ? *found : drafts_.aliases[*found - all.size()].second];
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
            fmt::format("it has no entry for {}; an input's name must be among its images", image));
    }

    std::string path_;
    ImageDrafts drafts_;
    RegionOptions options_;
    NameIndex index_;
    FolderCheck check_;
    std::once_flag noticed_;
    DraftFitter fitter_;
    /// If all its images are named as the frames of a video.
    std::map<std::size_t, const Draft*> frames_;
    const Draft nothing_{.from = {path_}};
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

} // namespace region_io

std::unique_ptr<RegionSource> openFramedSet(const RegionSet& set) {
    const auto framed = [](const auto& shape) { return !shape.frames->isEvery(); };
    if (std::ranges::none_of(set.regions, framed) && std::ranges::none_of(set.marks, framed)) {
        return nullptr;
    }
    return region_io::openDraft(
        {.regions = set.regions, .imagePath = set.imagePath, .marks = set.marks}, "the regions",
        {.positions = set.byPosition});
}

} // namespace txs::io
