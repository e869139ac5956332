#include "engine/picture/frame_regions.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/region_motion.hpp"
#include "core/rescale.hpp"
#include "core/shape.hpp"
#include "engine/job/step_files.hpp"
#include "io/regions/format.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

class FixedRegions final : public io::RegionSource {
public:
    explicit FixedRegions(io::RegionSet set)
        : set_(std::make_shared<io::RegionSet>(std::move(set))), framed_(io::openFramedSet(*set_)) {
    }

    std::shared_ptr<const io::RegionSet> regionsFor(const io::RegionTarget& target) override {
        if (set_->imageSize && target.size && *set_->imageSize != *target.size) {
            throw FileError(target.imagePath,
                            fmt::format("the image is {}x{}, but the regions are for {}x{}; scale "
                                        "them to fit, as --rescale does for a file of them",
                                        target.size->width, target.size->height,
                                        set_->imageSize->width, set_->imageSize->height));
        }
        return framed_ ? framed_->regionsFor(target) : set_;
    }
    [[nodiscard]] bool followsFrames() const override { return framed_ != nullptr; }

private:
    std::shared_ptr<const io::RegionSet> set_;
    std::unique_ptr<io::RegionSource> framed_;
};

class RecipeOverSource final : public io::RegionSource {
public:
    RecipeOverSource(std::shared_ptr<io::RegionSource> source, RegionRecipe recipe)
        : source_(std::move(source)), recipe_(std::move(recipe)) {}

    std::shared_ptr<const io::RegionSet> regionsFor(const io::RegionTarget& target) override {
        return source_->regionsFor(target);
    }
    [[nodiscard]] const RegionRecipe& recipe() const override { return recipe_; }
    [[nodiscard]] bool isPerImage() const override { return source_->isPerImage(); }
    [[nodiscard]] bool isPerFrame() const override { return true; }
    [[nodiscard]] bool followsFrames() const override { return source_->followsFrames(); }
    [[nodiscard]] std::vector<io::RegionTarget> images() const override {
        return source_->images();
    }
    [[nodiscard]] std::vector<std::string> classes() const override { return source_->classes(); }
    [[nodiscard]] std::vector<std::string> classIds() const override { return source_->classIds(); }

private:
    std::shared_ptr<io::RegionSource> source_;
    RegionRecipe recipe_;
};

/// A frame's series as ImageJ counts it, where the colours of an RGB frame are one plane.
class StackPlanes {
public:
    StackPlanes(const io::ImageInfo& info, std::size_t frame, const ImageFormat& format)
        : place_(info.seriesOf(frame)), channels_(format.dataChannels ? format.channels : 1),
          hasAxes_(place_.metadata.depth > 0),
          depth_(static_cast<std::int64_t>(hasAxes_ ? place_.metadata.depth : place_.frames)) {}

    [[nodiscard]] StackPosition own() const {
        return positionAt(static_cast<std::int64_t>(place_.frame), 0);
    }

    /// By c, z and t alone. Frames with no named axes run along z, and `c` is 0 unless it picks one
    /// channel of several. Nothing if the stack has no such plane.
    [[nodiscard]] std::optional<StackPosition> resolve(StackPosition at) const {
        if (at.c == 0 && at.z == 0 && at.t == 0 && at.plane > 0) {
            at = positionAt((at.plane - 1) / channels_, (at.plane - 1) % channels_ + 1);
        } else if (!hasAxes_ && at.z <= 1 && at.t > at.z) {
            std::swap(at.z, at.t);
        }
        if (at.c > channels_ || at.z > depth_ ||
            at.t > static_cast<std::int64_t>(place_.frames) / depth_) {
            return std::nullopt;
        }
        return StackPosition{channels_ > 1 ? at.c : 0, at.z, at.t};
    }

    [[nodiscard]] bool takesInFrame(const StackPosition& resolved) const {
        const StackPosition here = own();
        return (resolved.z == 0 || resolved.z == here.z) &&
               (resolved.t == 0 || resolved.t == here.t);
    }

private:
    [[nodiscard]] StackPosition positionAt(std::int64_t frame, int channel) const {
        return {channel, static_cast<int>(frame % depth_) + 1,
                static_cast<int>(frame / depth_) + 1};
    }

    io::ImageInfo::SeriesPlace place_;
    int channels_;
    bool hasAxes_;
    std::int64_t depth_;
};

void keepOwnPlane(const io::RegionSet& all, const Picture& frame, io::RegionSet& own,
                  Notices& notices) {
    const StackPlanes planes(frame.info(), frame.index, frame.pixels.format);
    const Region* astray = nullptr;
    for (const Region& region : all.regions) {
        const std::optional<StackPosition> at = planes.resolve(region.position);
        if (at && planes.takesInFrame(*at)) {
            own.regions.push_back(region);
            own.regions.back().position = *at;
        }
        astray = at || astray != nullptr ? astray : &region;
    }
    if (astray != nullptr) {
        notices.once(frame.path,
                     fmt::format("it lacks the plane that {} is tied to, and such regions are left "
                                 "out; without --positions each applies to every frame",
                                 io::excerpt(astray->name)));
    }
}

/// GeoJSON that names no system is in pixels from a pathologist, and in degrees from a geographer.
void checkAgainstMap(const io::RegionSet& set, const Picture& frame, Notices& notices) {
    const io::MapExtent& map = *frame.info().mapExtent;
    const double margin = std::max(map.right - map.left, map.top - map.bottom) / 10;
    bool onMap = !set.regions.empty();
    bool degrees = onMap;
    for (const Region& region : set.regions) {
        for (const Part& part : region.parts) {
            const Shape box = shapeAround(part, Shape::Kind::Rectangle);
            onMap = onMap && box.low.x >= map.left - margin && box.high.x <= map.right + margin &&
                    box.low.y >= map.bottom - margin && box.high.y <= map.top + margin;
            degrees = degrees && box.low.x >= -180 && box.high.x <= 180 && box.low.y >= -90 &&
                      box.high.y <= 90;
        }
    }
    if (onMap) {
        throw FileError(
            set.from.file,
            "its coordinates lie where the image does on the map, and so are not pixels; convert "
            "them with the image's geotransform or, if they are pixels, save them as a project");
    }
    if (degrees) {
        notices.once(frame.path, "it lies on a map, and its GeoJSON could be in degrees, but is "
                                 "read as pixels; if so, convert it with the image's geotransform");
    }
}

} // namespace

std::shared_ptr<io::RegionSource> fixedRegions(io::RegionSet set, RegionRecipe recipe) {
    recipe.anywhere = recipe.anywhere || set.regions.empty();
    return withRecipe(std::make_shared<FixedRegions>(std::move(set)), std::move(recipe));
}

RegionRecipe overStored(RegionRecipe given, const RegionRecipe& stored) {
    RegionRecipe both = given.objects ? given : stored;
    const RegionRecipe& growth = given.grows() || given.objects ? given : stored;
    both.grow = growth.grow;
    both.ring = growth.ring;
    both.where = given.where.empty() ? both.where : std::move(given.where);
    return both;
}

std::shared_ptr<io::RegionSource> withRecipe(std::shared_ptr<io::RegionSource> source,
                                             RegionRecipe recipe, const io::ReadOptions& read) {
    if (recipe.empty()) {
        return source;
    }
    checkRegionRecipe(recipe);
    loadStepImages(recipe.prepare, read);
    return std::make_shared<RecipeOverSource>(std::move(source), std::move(recipe));
}

std::shared_ptr<const io::RegionSet> regionsAsRead(const Picture& frame, io::RegionSource& source) {
    const io::ImageInfo& info = frame.info();
    const Size size = frame.pixels.format.size();
    if (info.levels.empty() || info.levels.front() == info.format.size()) {
        return source.regionsFor({frame.path, size, frame.index, info.frames});
    }
    const Size full = info.levels.front();
    const auto set = std::make_shared<io::RegionSet>(
        *source.regionsFor({frame.path, full, frame.index, info.frames}));
    if (size != info.format.size() && !(set->regions.empty() && set->marks.empty())) {
        throw FileError(frame.path, "its frames differ in size, so regions cannot be scaled to "
                                    "a level; drop --level");
    }
    set->imageSize = size;
    for (Region& region : set->regions) {
        rescale(region, full, size);
    }
    const Transform scale{
        {1.0 * size.width / full.width, 0, 0, 0, 1.0 * size.height / full.height, 0, 0, 0, 1}};
    for (Mark& mark : set->marks) {
        mark = moved(std::move(mark), scale);
    }
    return set;
}

std::shared_ptr<const io::RegionSet> regionsOn(const Picture& frame, io::RegionSource& source,
                                               device::Device& device, Notices& notices,
                                               const TableSamples& samples) {
    const Size size = frame.pixels.format.size();
    std::shared_ptr<const io::RegionSet> all = regionsAsRead(frame, source);
    if (frame.info().mapExtent && all->from.format != nullptr && all->from.format->geographic) {
        checkAgainstMap(*all, frame, notices);
    }
    const RegionRecipe recipe =
        source.isPerImage() ? overStored(source.recipe(), all->recipe) : source.recipe();
    if (recipe.empty() && !all->byPosition) {
        return all;
    }
    auto own = std::make_shared<io::RegionSet>(
        io::RegionSet{.imageSize = size, .imagePath = frame.path, .byPosition = all->byPosition});
    std::ranges::copy_if(all->marks, std::back_inserter(own->marks), [&](const Mark& mark) {
        return !all->byPosition || placeOnFrame(mark.position, frame.info(), frame.index);
    });
    if (all->byPosition) {
        keepOwnPlane(*all, frame, *own, notices);
    } else {
        own->regions = all->regions;
    }
    if (!recipe.empty()) {
        own->regions =
            derivedRegions(frame, std::move(own->regions), recipe, device, notices, samples);
    }
    return own;
}

std::optional<StackPosition> placeOnFrame(const StackPosition& position, const io::ImageInfo& info,
                                          std::size_t frame) {
    const StackPlanes planes(info, frame, info.format);
    const std::optional<StackPosition> at = planes.resolve(position);
    return at && planes.takesInFrame(*at) ? at : std::nullopt;
}

StackPosition positionOf(const io::ImageInfo& info, std::size_t frame) {
    const bool plain = info.seriesOf(frame).metadata.depth == 0 && !info.format.dataChannels;
    const StackPosition at = StackPlanes(info, frame, info.format).own();
    return plain ? StackPosition{.plane = at.z} : at;
}

} // namespace txs::engine
