#include "engine/overlap/frame_scorer.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "io/regions/format.hpp"

namespace txs::engine {
namespace {

/// A source that is told the id by which another knows the image. A results file has no other name
/// for it.
class KnownById final : public io::RegionSource {
public:
    KnownById(io::RegionSource& source, std::string id) : source_(source), id_(std::move(id)) {}

    std::shared_ptr<const io::RegionSet> regionsFor(const io::RegionTarget& target) override {
        io::RegionTarget known = target;
        known.imageId = id_;
        std::shared_ptr<const io::RegionSet> set = source_.regionsFor(known);
        namesAreClasses_ =
            classedRegions(*set).namesAreClasses && !recipe().objects && !set->recipe.objects;
        entry_ = set->from.entry;
        return set;
    }
    [[nodiscard]] const RegionRecipe& recipe() const override { return source_.recipe(); }
    [[nodiscard]] bool isPerImage() const override { return source_.isPerImage(); }

    // Of the latest set as it was read, which a recipe does not pass on.
    [[nodiscard]] bool namesAreClasses() const { return namesAreClasses_; }
    [[nodiscard]] const std::string& entry() const { return entry_; }

private:
    io::RegionSource& source_;
    std::string id_;
    bool namesAreClasses_ = false;
    std::string entry_;
};

/// Results refer to the ids of the true regions' file, unless most are not among those. Some tools
/// number an image by its name instead.
bool sharesImageIds(const io::RegionSource& truth, const io::RegionSource& found) {
    std::unordered_set<std::string> ids;
    for (io::RegionTarget& image : truth.images()) {
        ids.insert(std::move(image.imageId));
    }
    const std::vector<io::RegionTarget> images = found.images();
    return 2 * std::ranges::count_if(
                   images,
                   [&](const io::RegionTarget& image) { return ids.contains(image.imageId); }) >=
           std::ssize(images);
}

std::shared_ptr<const io::RegionSet> keptForScoring(const std::shared_ptr<const io::RegionSet>& set,
                                                    bool namesAreClasses, const OverlapSpec& spec,
                                                    const ClassNames& names, bool isFound) {
    if (!spec.minScore && spec.select.empty()) {
        return set;
    }
    const auto wanted = [&](const Region& region) {
        if (isFound && region.identity.score && region.identity.score < spec.minScore) {
            return false;
        }
        const std::string name = classOf(region, namesAreClasses, names);
        return spec.select.empty() || (isFound && name.empty()) ||
               std::ranges::any_of(spec.select, [&](const std::string& chosen) {
                   return classKey(chosen) == classKey(name.empty() ? region.name : name);
               });
    };
    auto kept = std::make_shared<io::RegionSet>(
        io::RegionSet{.imageSize = set->imageSize, .imagePath = set->imagePath});
    std::ranges::copy_if(set->regions, std::back_inserter(kept->regions), wanted);
    return kept;
}

} // namespace

ClassedRegions classedRegions(const io::RegionSet& set) {
    return {set.regions, set.from.format != nullptr && set.from.format->holds.classes};
}

FrameScorer::FrameScorer(const OverlapSpec& spec, io::RegionSource& found)
    : spec_(spec), found_(found), sharesIds_(sharesImageIds(*spec.truth, found)) {
    for (const io::RegionSource* source : {spec.truth.get(), &found}) {
        const std::vector<std::string> names = source->classes();
        const std::vector<std::string> ids = source->classIds();
        for (std::size_t index = 0; index < std::min(names.size(), ids.size()); ++index) {
            listed_.try_emplace(ids[index], names[index]);
        }
    }
}

bool FrameScorer::needsPixels() const {
    return !spec_.truth->recipe().empty() || !found_.recipe().empty();
}

MatchedFrame FrameScorer::match(Size size, const Ask& ask, const std::string& imageId) const {
    KnownById truth(*spec_.truth, imageId);
    MatchedFrame frame{ask(truth), std::make_shared<const io::RegionSet>()};
    KnownById found(found_, sharesIds_ ? truth.entry() : "");
    try {
        frame.found = ask(found);
    } catch (const io::Unlabelled& error) {
        // A model that finds nothing in an image often writes nothing for it.
        frame.lacking = error.what();
    }
    learnClasses({frame.truth->regions, truth.namesAreClasses()}, frame.names);
    learnClasses({frame.found->regions, found.namesAreClasses()}, frame.names);
    ClassNames names = listed_;
    names.insert(frame.names.begin(), frame.names.end());
    frame.truth = keptForScoring(frame.truth, truth.namesAreClasses(), spec_, names, false);
    frame.found = keptForScoring(frame.found, found.namesAreClasses(), spec_, names, true);
    frame.matching = matchRegions({frame.truth->regions, truth.namesAreClasses()},
                                  {frame.found->regions, found.namesAreClasses()}, Rect::of(size),
                                  {spec_.iou, spec_.ignoreClasses, &names});
    return frame;
}

} // namespace txs::engine
