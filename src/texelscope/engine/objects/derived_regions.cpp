#include "engine/objects/derived_regions.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/region_numbers.hpp"
#include "engine/job/job.hpp"
#include "engine/job/step_files.hpp"
#include "engine/objects/conditions.hpp"
#include "engine/objects/kinship.hpp"
#include "engine/picture/stages.hpp"
#include "engine/tiles/tiled_figures.hpp"
#include "filters/catalogue.hpp"
#include "finders/catalogue.hpp"

namespace txs::engine {
namespace {

/// Objects that are sought anywhere have rows after those of the frame's regions.
bool followsRegions(const RegionRecipe& recipe) {
    return recipe.anywhere && !recipe.within && !recipe.perRegion;
}

void noticeFirstChannel(const std::optional<ObjectSpec>& spec, const Picture& searched,
                        Notices& notices) {
    if (spec && spec->channel.empty() && searched.pixels.format.colorChannels() > 1) {
        notices.once(searched.path, "objects are found in its first channel; name one with "
                                    "channel=N, counting from 0");
    }
}

struct Parents {
    std::vector<Region> regions{};
    /// Their pixels. Nothing for the whole frame.
    std::optional<SpanMask> inside{};
};

/// The given regions, or those that `within` finds. To count `perRegion` they have grown, and if
/// there are none the whole frame is one.
Parents parentsOf(const Picture& frame, std::vector<Region> given, const RegionRecipe& recipe,
                  device::Device& device) {
    if (followsRegions(recipe)) {
        return {};
    }
    const Size size = frame.pixels.format.size();
    const bool wholeFrame = recipe.anywhere && (given.empty() || !recipe.perRegion);
    if (recipe.within) {
        given = ObjectFinder(frame, *recipe.within, device,
                             wholeFrame ? std::nullopt
                                        : std::optional(pixelsOfAll(given, size, device.pool())))
                    .find(*recipe.within);
        numberAfter({}, given);
    } else if (wholeFrame) {
        return {{Region::ofPixels(SpanMask().complement(size))}};
    }
    if (recipe.perRegion) {
        grow(given, recipe, size, device.pool());
    }
    SpanMask inside = pixelsOfAll(given, size, device.pool());
    return {std::move(given), std::move(inside)};
}

measures::Findings figuresAfter(const FilterChain& chain, std::span<const Region> regions,
                                const measures::Columns& columns, const Picture& frame,
                                device::Device& device) {
    // The chain runs only if the columns can tell.
    const bool told =
        columns.needsTotals() || columns.needsTally() || filters::firstThatMoves(chain) != nullptr;
    Recipe recipe{told ? chain : FilterChain()};
    loadStepImages(recipe.chain, {});
    device::Device& worker = hasShader(recipe.chain) ? device : device.host();
    if (frame.windows) {
        return figuresInTiles({frame, recipe, regions, false, worker}, true, columns);
    }
    const Processed processed = process(worker, frame, {}, planFor(recipe, frame));
    const PlacedRegions placed = place(worker, regions, nullptr, processed.ground());
    return figuresOf(worker, processed, &placed, columns).get();
}

void keepMeeting(std::vector<Region>& regions, std::span<const Condition> conditions,
                 const RegionRecipe& recipe, const Picture& frame, device::Device& device,
                 Notices& notices, const TableSamples& samples) {
    if (conditions.empty() || regions.empty()) {
        return;
    }
    const measures::Columns columns = columnsOf(conditions);
    const auto [found, channel] = figuresToTest(regions, columns, recipe, frame, device, samples);
    for (const measures::Column& column : columns.each()) {
        if (column.scope() == measures::Scope::Channel && column.name != "count" &&
            found.format.colorChannels() > 1) {
            notices.once(frame.path,
                         fmt::format("--where tests {0} in channel {1}; to choose one, write "
                                     "it as in c{1}_{0}",
                                     column.name, channel));
        }
    }
    std::size_t kept = 0;
    for (const std::size_t index : meeting(conditions, found, columns, channel, samples.ddof)) {
        std::swap(regions[kept++], regions[index]);
    }
    regions.resize(kept);
    if (kept == 0 && !recipe.perRegion) {
        notices.once(frame.path, "no region meets --where in it, or in one of its frames; "
                                 "any others like it are not named");
    }
}

} // namespace

void checkRegionRecipe(const RegionRecipe& recipe) {
    for (const std::optional<ObjectSpec>& spec : {recipe.objects, recipe.within}) {
        if (spec) {
            finders::validate(*spec);
        }
    }
    checkPreparation(recipe.prepare);
    columnsOf(recipe.where);
}

Candidates candidatesOf(const Picture& frame, std::vector<Region> given, const RegionRecipe& recipe,
                        device::Device& device, const FindInside& find) {
    const Size size = frame.pixels.format.size();
    Parents parents;
    if (recipe.objects) {
        parents = parentsOf(frame, given, recipe, device);
        std::vector<Region> objects = find(std::move(parents.inside));
        given.resize(followsRegions(recipe) ? given.size() : 0);
        numberAfter(given, objects);
        // There may be millions, which are not to be held twice.
        objects.insert(objects.begin(), std::make_move_iterator(given.begin()),
                       std::make_move_iterator(given.end()));
        given = std::move(objects);
    }
    if (!parents.regions.empty()) {
        relate(parents.regions, given, size, device.pool());
    }
    if (!(recipe.objects && recipe.perRegion)) {
        grow(given, recipe, size, device.pool());
    }
    return {std::move(given), std::move(parents.regions)};
}

std::vector<Condition> conditionsOn(const RegionRecipe& recipe, bool parents) {
    std::vector<Condition> some = recipe.where;
    std::erase_if(some, [&](const Condition& condition) {
        return (recipe.objects && recipe.perRegion && condition.column == "objects") != parents;
    });
    return some;
}

std::size_t channelOfConditions(const RegionRecipe& recipe, const Picture& frame) {
    try {
        return recipe.objects ? static_cast<std::size_t>(channelOf(*recipe.objects, frame)) : 0;
    } catch (const Error&) {
        // Only the prepared picture has it.
        return 0;
    }
}

TestedFigures figuresToTest(std::span<const Region> regions, const measures::Columns& columns,
                            const RegionRecipe& recipe, const Picture& frame,
                            device::Device& device, const TableSamples& samples) {
    measures::Findings found = figuresAfter(samples.chain, regions, columns, frame, device);
    const bool sameChannels = found.format.channels == frame.pixels.format.channels;
    return {std::move(found), sameChannels ? channelOfConditions(recipe, frame) : 0};
}

std::vector<Region> countedParents(std::vector<Region> parents, std::span<Region> kept,
                                   const RegionRecipe& recipe, const Picture& frame,
                                   device::Device& device) {
    if (!conditionsOn(recipe, false).empty()) {
        relate(parents, kept, frame.pixels.format.size(), device.pool());
    }
    Notices unsaid({});
    keepMeeting(parents, conditionsOn(recipe, true), recipe, frame, device, unsaid, {});
    return parents;
}

std::vector<Region> derivedRegions(const Picture& frame, std::vector<Region> given,
                                   const RegionRecipe& recipe, device::Device& device,
                                   Notices& notices, const TableSamples& samples) {
    Candidates all =
        candidatesOf(frame, std::move(given), recipe, device, [&](std::optional<SpanMask> inside) {
            noticeFirstChannel(recipe.within, frame, notices);
            const std::shared_ptr<const Picture> searched = prepared(frame, recipe.prepare, device);
            noticeFirstChannel(recipe.objects, *searched, notices);
            std::vector<Region> found =
                ObjectFinder(*searched, *recipe.objects, device, std::move(inside))
                    .find(*recipe.objects);
            if (found.empty() && !recipe.perRegion) {
                notices.once(frame.path,
                             "no object is found in it, or in one of its frames; any other such "
                             "frames are not named");
            }
            return found;
        });
    keepMeeting(all.regions, conditionsOn(recipe, false), recipe, frame, device, notices, samples);
    return recipe.objects && recipe.perRegion
               ? countedParents(std::move(all.parents), all.regions, recipe, frame, device)
               : std::move(all.regions);
}

} // namespace txs::engine
