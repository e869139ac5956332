#include "engine/objects/finder.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/outline.hpp"
#include "core/rasterize.hpp"
#include "engine/job/job.hpp"
#include "engine/job/step_files.hpp"
#include "engine/picture/channels.hpp"
#include "engine/picture/stages.hpp"
#include "filters/catalogue.hpp"
#include "finders/search.hpp"

namespace txs::engine {
namespace {

finders::Plane planeToSearch(const Picture& picture, const ObjectSpec& spec, device::Device& host,
                             std::optional<SpanMask> inside) {
    const int channel = channelOf(spec, picture);
    finders::Plane plane(host, picture.pixels, channel,
                         picture.missing.empty()
                             ? SpanMask{}
                             : picture.missing.channels.at(static_cast<std::size_t>(channel)),
                         std::move(inside));
    const double sigma = finders::Settings(spec.finder).blur();
    return sigma > 0 ? plane.filtered({{"gaussian", {{"sigma", sigma}}}}) : std::move(plane);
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
        Processed result;
        Image scratch{};
        Picture picture{};
    };
    if (std::ranges::none_of(chain, &FilterStep::enabled)) {
        return std::make_shared<const Picture>(frame);
    }
    checkPreparation(chain);
    if (readsPrevious(chain) && !frame.previous && frame.index > 0) {
        throw Error("with=previous cannot reach the frame before this one here; use --difference");
    }
    loadStepImages(chain, {});
    const RecipePlan plan = planFor({std::move(chain)}, frame);
    const auto kept = std::make_shared<Prepared>(Prepared{process(device.host(), frame, {}, plan)});
    kept->picture = pictureOf(device.host(), kept->result, frame, kept->scratch);
    if (kept->picture.pixels.format.channels != frame.pixels.format.channels) {
        // The names of the channels no longer hold.
        kept->picture.fileInfo = Picture::of(kept->picture.pixels, frame.path).fileInfo;
        kept->picture.index = 0;
    }
    return {kept, &kept->picture};
}

int channelOf(const ObjectSpec& spec, const Picture& frame) {
    return channelNamed(spec.channel, frame.pixels.format.channels, frame.metadata().channels,
                        "to find objects in");
}

ObjectFinder::ObjectFinder(const Picture& picture, const ObjectSpec& spec, device::Device& device,
                           std::optional<SpanMask> inside)
    : channel_(spec.channel), blur_(finders::Settings(spec.finder).blur()),
      plane_(planeToSearch(picture, spec, device.host(), std::move(inside))) {}

bool ObjectFinder::suits(const ObjectSpec& spec) const {
    return spec.channel == channel_ && finders::Settings(spec.finder).blur() == blur_;
}

std::optional<double> ObjectFinder::level(const ObjectSpec& spec) {
    const finders::Settings settings(spec.finder);
    const auto levelOf = settings.definition().level;
    return levelOf != nullptr ? std::optional(levelOf(plane_, settings)) : std::nullopt;
}

std::vector<Region> ObjectFinder::find(const ObjectSpec& spec) {
    std::vector<SpanMask> masks = finders::findObjects(plane_, finders::Settings(spec.finder));
    std::vector<Region> found;
    found.reserve(masks.size());
    for (SpanMask& mask : masks) {
        found.push_back(Region::ofPixels(std::move(mask), std::to_string(found.size() + 1)));
    }
    return found;
}

std::optional<Region> ObjectFinder::pick(const ObjectSpec& spec, int x, int y) {
    std::optional<SpanMask> mask = finders::objectAt(plane_, finders::Settings(spec.finder), x, y);
    return mask ? std::optional(Region::ofPixels(std::move(*mask))) : std::nullopt;
}

Region outlined(const Region& object) {
    Region result = object;
    result.rule = FillRule::Center;
    result.parts = traceForCenter(rasterize(object, pixelBounds(object)));
    return result;
}

} // namespace txs::engine
