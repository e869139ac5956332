#include "engine/objects/finder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/outline.hpp"
#include "core/rasterize.hpp"
#include "engine/job/job.hpp"
#include "engine/job/step_files.hpp"
#include "engine/picture/channels.hpp"
#include "engine/picture/stages.hpp"
#include "engine/tiles/tiled_recipe.hpp"
#include "filters/catalogue.hpp"
#include "finders/search.hpp"

namespace txs::engine {
namespace {

/// What lies further from the pixels that are searched does not change what is found. The area
/// starts on a coarse grid, for a finder that works at a smaller scale.
Rect areaToSearch(Size frame, const ObjectSpec& spec, const std::optional<SpanMask>& inside) {
    constexpr int reachOfFinders = 512;
    constexpr int grid = 256;
    if (!inside) {
        return Rect::of(frame);
    }
    const auto blur = static_cast<int>(std::ceil(3 * finders::Settings(spec.finder).blur()));
    const Rect near = intersect(inside->bounds().grown(reachOfFinders + blur), Rect::of(frame));
    return Rect::between(near.x - near.x % grid, near.y - near.y % grid, near.right(),
                         near.bottom());
}

/// One channel of that part of any picture, whose place in the plane is `area`.
finders::Patch patchOf(const Picture& picture, int channel, const Rect& part, const Rect& area) {
    const auto buffer = std::make_shared<Image>();
    const Picture window = windowOf(picture, part, *buffer);
    SpanMask gaps =
        window.missing.empty()
            ? SpanMask()
            : window.missing.channels.at(static_cast<std::size_t>(channel)).moved(area.x, area.y);
    return finders::Patch{area, window.pixels, std::move(gaps), buffer}.channel(channel);
}

finders::Plane channelPlane(const Picture& picture, int channel, const Rect& searched,
                            device::Device& host) {
    const Rect whole = Rect::of(searched.size());
    if (!picture.windows) {
        return {host, patchOf(picture, channel, searched, whole)};
    }
    const Windows& windows = *picture.windows;
    const finders::Plane plane(
        host, searched.size(), finders::searchedType(picture.pixels.format.type),
        {windows.block, windows.margin, windows.mostPixels},
        [picture, channel, searched](const Rect& area) {
            return patchOf(picture, channel, area.moved(searched.x, searched.y), area);
        });
    // As much as a few tiles is read once, however many passes follow.
    constexpr std::uint64_t worthHolding = 1 << 22;
    return std::cmp_greater(whole.area(), std::min(worthHolding, windows.mostPixels))
               ? plane
               : plane.part(whole);
}

finders::Plane planeToSearch(const Picture& picture, const ObjectSpec& spec, device::Device& host,
                             const Rect& area, const std::optional<SpanMask>& inside) {
    finders::Plane plane =
        channelPlane(picture, channelOf(spec, picture), area, host)
            .within(inside ? std::optional(inside->moved(-area.x, -area.y)) : std::nullopt);
    plane.setFaint(picture.faint);
    const double sigma = finders::Settings(spec.finder).blur();
    return sigma > 0 ? plane.filtered({"gaussian", {{"sigma", sigma}}}) : plane;
}

/// Compression leaves patterns on blank glass, which only their strength tells from nuclei.
double faintAfter(const FilterChain& chain) {
    // That much of a stain stops about a twentieth of the light.
    constexpr double faintStain = 0.004;
    constexpr std::array<std::string_view, 7> keepUnits{"channels",  "gaussian", "median", "box",
                                                        "bilateral", "open",     "tophat"};
    double faint = 0;
    for (const FilterStep& step : chain) {
        if (step.enabled && std::ranges::count(keepUnits, step.name) == 0) {
            faint = step.name == "stains" ? faintStain : 0;
        }
    }
    return faint;
}

} // namespace

void checkPreparation(const FilterChain& chain) {
    if (hasShader(chain)) {
        throw UsageError("--prepare runs on the CPU, so that every device finds the same objects, "
                         "and takes no shader; write its result with texelscope filter first");
    }
    filters::validate(Recipe{chain});
    if (const FilterStep* moving = filters::firstThatMoves(chain)) {
        throw UsageError(
            fmt::format("{} moves pixels, so it cannot be a step of --prepare; give it "
                        "as a filter, which the objects then follow",
                        moving->name));
    }
}

std::shared_ptr<const Picture> prepared(const Picture& frame, FilterChain chain,
                                        device::Device& device) {
    struct Prepared {
        Processed result{};
        std::unique_ptr<TiledRecipe> inTiles{};
        Image scratch{};
        Picture picture{};
    };
    if (std::ranges::none_of(chain, &FilterStep::enabled)) {
        return std::make_shared<const Picture>(frame);
    }
    checkPreparation(chain);
    if (readsPrevious(chain) && !frame.previous) {
        throw Error("with=previous cannot reach the frame before this one here; use --difference");
    }
    loadStepImages(chain, {});
    const Recipe recipe{std::move(chain)};
    const auto kept = std::make_shared<Prepared>();
    if (frame.windows) {
        kept->inTiles = std::make_unique<TiledRecipe>(frame, recipe, std::span<const Region>(),
                                                      false, device.host());
        kept->picture = kept->inTiles->result();
    } else {
        kept->result = process(device.host(), frame, {}, planFor(recipe, frame));
        kept->picture = pictureOf(device.host(), kept->result, frame, kept->scratch);
    }
    if (kept->picture.pixels.format.channels != frame.pixels.format.channels) {
        // The names of the channels no longer hold.
        kept->picture.fileInfo = Picture::of(kept->picture.pixels, frame.path).fileInfo;
        kept->picture.index = 0;
    }
    kept->picture.faint = faintAfter(recipe.chain);
    return {kept, &kept->picture};
}

int channelOf(const ObjectSpec& spec, const Picture& frame) {
    return channelNamed(spec.channel, frame.pixels.format.channels, frame.metadata().channels,
                        "to find objects in");
}

ObjectFinder::ObjectFinder(const Picture& picture, const ObjectSpec& spec, device::Device& device,
                           std::optional<SpanMask> inside)
    : channel_(spec.channel), blur_(finders::Settings(spec.finder).blur()),
      inside_(std::move(inside)), area_(areaToSearch(picture.pixels.format.size(), spec, inside_)),
      plane_(planeToSearch(picture, spec, device.host(), area_, inside_)) {}

bool ObjectFinder::suits(const ObjectSpec& spec) const {
    return spec.channel == channel_ && finders::Settings(spec.finder).blur() == blur_;
}

std::optional<double> ObjectFinder::level(const ObjectSpec& spec) {
    const finders::Settings settings(spec.finder);
    const finders::Definition& finder = settings.definition();
    return finder.level != nullptr && finder.compared == nullptr
               ? std::optional(finder.level(plane_, settings))
               : std::nullopt;
}

std::vector<Region> ObjectFinder::find(const ObjectSpec& spec) {
    std::vector<SpanMask> masks = finders::findObjects(plane_, finders::Settings(spec.finder));
    std::vector<Region> found;
    found.reserve(masks.size());
    for (SpanMask& mask : masks) {
        if (area_.x != 0 || area_.y != 0) {
            mask = mask.moved(area_.x, area_.y);
        }
        found.push_back(Region::ofPixels(std::move(mask), std::to_string(found.size() + 1)));
    }
    return found;
}

std::optional<Region> ObjectFinder::pick(const ObjectSpec& spec, int x, int y) {
    std::optional<SpanMask> mask =
        finders::objectAt(plane_, finders::Settings(spec.finder), x - area_.x, y - area_.y);
    return mask ? std::optional(Region::ofPixels(mask->moved(area_.x, area_.y))) : std::nullopt;
}

Region outlined(const Region& object) {
    Region result = object;
    result.rule = FillRule::Center;
    result.parts = traceForCenter(rasterize(object, pixelBounds(object)));
    return result;
}

} // namespace txs::engine
