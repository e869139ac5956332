#include <algorithm>
#include <cstring>
#include <utility>

#include "core/region_motion.hpp"
#include "core/user_shader.hpp"
#include "engine/picture/gaps.hpp"
#include "engine/picture/stages.hpp"
#include "filters/catalogue.hpp"
#include "filters/user_shader.hpp"

namespace txs::engine {
namespace {

void copyOneChannel(ImageView from, MutableImageView to, std::size_t channel) {
    const std::size_t bytes = bytesPerSample(to.format.type);
    for (int y = 0; y < to.format.height; ++y) {
        for (std::size_t at = channel * bytes; at < to.format.rowBytes();
             at += to.format.pixelBytes()) {
            std::memcpy(to.row(y) + at, from.row(y) + at, bytes);
        }
    }
}

/// Whether the recipe would change a channel under a region that keeps to another.
bool differsByChannel(const RecipePlan& recipe, const PlacedRegions& regions,
                      const ImageFormat& input) {
    const bool keepsChannels =
        recipe.steps.empty() || recipe.steps.back().output.channels == input.channels;
    if (!recipe.limitToRegions && !(recipe.fill && keepsChannels)) {
        return false;
    }
    for (std::size_t region = 0; regions.byPosition && region < regions.each.size(); ++region) {
        if (regions.channelOf(region)) {
            return true;
        }
    }
    return false;
}

device::Zones zonesOfChannel(const PlacedRegions& regions, std::size_t channel) {
    std::vector<device::Mask> masks;
    std::vector<bool> isProcessed;
    for (std::size_t region = 0; region < regions.each.size(); ++region) {
        if (regions.channelOf(region).value_or(channel) == channel) {
            masks.push_back(regions.zones.all.each()[region]);
            isProcessed.push_back(regions.each[region]->processed);
        }
    }
    return {{regions.zones.all.frame(), std::move(masks)}, isProcessed};
}

/// As device::apply, but each channel has its own regions.
device::Frame applyInRegions(device::Device& device, device::Frame frame,
                             const PlacedRegions& regions, const RecipePlan& recipe,
                             device::Frame filtered) {
    if (!differsByChannel(recipe, regions, frame.format())) {
        return device::apply(device, std::move(frame), regions.zones, recipe, std::move(filtered));
    }
    if (!filtered && !recipe.steps.empty()) {
        filtered = device::apply(device, frame, {}, {recipe.steps, recipe.stage});
    }
    const auto joined = std::make_shared<Image>();
    Image scratch;
    for (std::size_t channel = 0; std::cmp_less(channel, frame.format().channels); ++channel) {
        const device::Frame result =
            device::apply(device, frame, zonesOfChannel(regions, channel), recipe, filtered);
        if (channel == 0) {
            joined->reset(result.format());
        }
        copyOneChannel(device.pixels(result, scratch), joined->view(), channel);
    }
    return device.import(joined->view(), joined);
}

constexpr std::uint8_t presentMark = 255;

/// A u8 frame that is 0 where a sample is missing, and full elsewhere.
device::Frame presenceFrame(device::Device& device, const MissingSamples& missing,
                            ImageFormat format) {
    format.type = SampleType::U8;
    const auto marks = std::make_shared<Image>(format);
    std::ranges::fill(marks->samples<std::uint8_t>(), presentMark);
    missing.paint(marks->view(), 0);
    return device.import(marks->view(), marks);
}

MissingSamples missingAfter(device::Device& device, const Picture& picture,
                            const PlacedRegions& regions, const RecipePlan& recipe) {
    const MissingSamples before = gapsBefore(picture, recipe);
    MissingSamples filtered = gapsAfter(recipe.steps, before);
    if (before.empty() && filtered.empty()) {
        return filtered;
    }
    const bool partly =
        !recipe.steps.empty() && (recipe.limitToRegions || !regions.zones.spared.each().empty());
    if (!partly && !recipe.fill) {
        return filtered;
    }
    // The marks go the way of the pixels, so the limit and the fill are interpreted once.
    RecipePlan marking = recipe;
    if (marking.fill) {
        std::ranges::fill(marking.fill->values, presentMark);
    }
    const device::Frame marks = applyInRegions(
        device, presenceFrame(device, before, picture.pixels.format), regions, marking,
        recipe.steps.empty() ? device::Frame()
                             : presenceFrame(device, filtered, recipe.steps.back().output));
    Image scratch;
    return MissingSamples::equalTo(device.pixels(marks, scratch), 0);
}

/// `back` frames before the picture, or else the first.
Moment momentOf(const Picture& picture, std::size_t back) {
    const io::ImageInfo::SeriesPlace place = picture.info().seriesOf(picture.index);
    Moment moment = Moment::steady(place.frame - std::min(back, place.frame));
    const std::size_t later = std::max<std::size_t>(moment.frame, 1);
    const std::optional<double> from = place.metadata.secondsAt(later - 1);
    const std::optional<double> to = place.metadata.secondsAt(later);
    moment.seconds = place.metadata.secondsAt(moment.frame).value_or(moment.seconds);
    moment.step = from && to && *to > *from ? *to - *from : moment.step;
    return moment;
}

RecipePlan planWithPrevious(const Recipe& recipe, const Picture& picture) {
    if (!readsPrevious(recipe.chain)) {
        return filters::planRecipe(recipe, picture.pixels.format, picture.info().boolean);
    }
    Recipe supplied = recipe;
    std::shared_ptr<const StepImage> previous = picture.previous ? picture.previous() : nullptr;
    // The picture itself has become f32 for a GPU.
    if (previous && !isKernelType(previous->pixels.format.type) &&
        isKernelType(picture.pixels.format.type)) {
        previous = inFloats(*previous);
    }
    supplied.chain = filters::withPrevious(std::move(supplied.chain), previous);
    return filters::planRecipe(supplied, picture.pixels.format, picture.info().boolean);
}

} // namespace

RecipePlan planFor(const Recipe& recipe, const Picture& picture) {
    RecipePlan plan = planWithPrevious(recipe, picture);
    if (std::ranges::any_of(recipe.chain, filters::isUserShader)) {
        filters::setMoment(plan.steps, momentOf(picture, 0), momentOf(picture, 1));
    }
    if (picture.windows) {
        return plan; // Its missing samples are known only a tile at a time.
    }
    return leavingOut(std::move(plan), picture.missing);
}

Ground::Ground(const Picture& picture, const RecipePlan& recipe)
    : frame((recipe.steps.empty() ? picture.pixels.format : recipe.steps.back().output).size()),
      movement(movementOf(recipe.steps)) {}

Region Ground::follow(const Region& region) const {
    return movement ? moved(region, *movement, frame) : region;
}

Mark Ground::follow(const Mark& mark) const {
    return movement ? moved(mark, *movement) : mark;
}

Rect Ground::follow(const Rect& area) const {
    return movement.value_or(Transform()).boxAround(area, 0, Rect::of(frame));
}

PlacedRegions::PlacedRegions(std::vector<std::shared_ptr<const Region>> regions,
                             const device::Masks& masks, bool keepToChannels)
    : each(std::move(regions)), byPosition(keepToChannels) {
    std::vector<bool> isProcessed(each.size());
    std::transform(each.begin(), each.end(), isProcessed.begin(),
                   [](const auto& region) { return region->processed; });
    zones = {masks, isProcessed};
}

std::optional<std::size_t> PlacedRegions::channelOf(std::size_t region) const {
    const int channel = byPosition ? each[region]->position.c : 0;
    return channel > 0 ? std::optional(static_cast<std::size_t>(channel - 1)) : std::nullopt;
}

PlacedRegions place(device::Device& device, std::span<const Region> regions,
                    const std::shared_ptr<const void>& owner, const Ground& ground) {
    if (ground.movement) {
        const auto followed = std::make_shared<std::vector<Region>>(regions.size());
        device.pool().forEach(regions.size(), [&](std::size_t index) {
            (*followed)[index] = ground.follow(regions[index]);
        });
        return place(device, *followed, followed, ground.frame);
    }
    std::vector<std::shared_ptr<const Region>> each;
    each.reserve(regions.size());
    for (const Region& region : regions) {
        each.emplace_back(owner, &region);
    }
    return {std::move(each), device.rasterize(regions, ground.frame), false};
}

PlacedRegions place(device::Device& device, const std::shared_ptr<const io::RegionSet>& set,
                    const Ground& ground) {
    PlacedRegions placed =
        place(device, set ? set->regions : std::span<const Region>(), set, ground);
    placed.byPosition = set && set->byPosition;
    return placed;
}

measures::Place placeAfter(const Picture& picture, const RecipePlan& recipe) {
    measures::Place place = picture.place();
    if (const std::optional<Movement> movement = movementOf(recipe.steps)) {
        place.pixel = moved(place.pixel, *movement);
    }
    if (!recipe.steps.empty() && recipe.steps.back().output.type != picture.pixels.format.type) {
        place.calibration.reset();
    }
    return place;
}

Processed process(device::Device& device, const Picture& picture, const PlacedRegions& regions,
                  const RecipePlan& recipe, const KeptWork& kept) {
    const Ground ground(picture, recipe);
    const std::optional<Movement>& movement = ground.movement;
    if (movement && !regions.each.empty() && regions.zones.all.frame() != ground.frame) {
        throw Error("these regions have not followed the chain's move");
    }
    return {applyInRegions(device, kept.imported ? kept.imported : device.import(picture.pixels),
                           regions, recipe, kept.filtered),
            missingAfter(device, picture, regions, recipe), placeAfter(picture, recipe), movement};
}

Metadata metadataAfter(Metadata metadata, const ImageFormat& input, const RecipePlan& recipe) {
    if (recipe.steps.empty() || recipe.limitToRegions) {
        return metadata;
    }
    const ImageFormat& output = recipe.steps.back().output;
    if (output.type != input.type) {
        metadata.calibration.reset();
    }
    for (const FilterPlan& step : recipe.steps) {
        if (step.sources.empty() && step.output.channels == step.inputs.front().format.channels) {
            continue;
        }
        if (metadata.georeference) {
            metadata.georeference->bands.clear();
        }
        const auto before = std::exchange(metadata.channels, {});
        if (std::ranges::all_of(step.sources, [&](int source) {
                return source >= 0 && source < std::ssize(before);
            })) {
            for (const int source : step.sources) {
                metadata.channels.push_back(before[static_cast<std::size_t>(source)]);
            }
        }
    }
    const std::optional<Movement> movement = movementOf(recipe.steps);
    return movement ? moved(std::move(metadata), *movement) : metadata;
}

Picture pictureOf(device::Device& device, const Processed& processed, const Picture& source,
                  Image& scratch) {
    std::shared_ptr<const io::ImageInfo> info = source.fileInfo;
    if (processed.movement) {
        io::ImageInfo followed = *info;
        followed.metadata = moved(std::move(followed.metadata), *processed.movement);
        for (Series& series : followed.series) {
            series.metadata = moved(std::move(series.metadata), *processed.movement);
        }
        info = std::make_shared<io::ImageInfo>(std::move(followed));
    }
    return {source.path, std::move(info), source.index, device.pixels(processed.frame, scratch),
            processed.missing};
}

} // namespace txs::engine
