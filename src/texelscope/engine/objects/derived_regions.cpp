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

class RegionDeriver {
public:
    RegionDeriver(const Picture& frame, const RegionRecipe& recipe, device::Device& device,
                  Notices& notices, const TableSamples& samples)
        : frame_(frame), recipe_(recipe), device_(device), notices_(notices), samples_(samples),
          size_(frame.pixels.format.size()) {}

    std::vector<Region> of(std::vector<Region> given) {
        if (!recipe_.objects) {
            grow(given, recipe_, size_, device_.pool());
            keep(given, recipe_.where);
            return given;
        }
        noticeFirstChannel(recipe_.within, frame_, notices_);
        Parents parents = parentsOf(frame_, given, recipe_, device_);
        std::vector<Region> objects = find(parents);
        if (followsRegions(recipe_) && !given.empty()) {
            numberAfter(given, objects);
            std::ranges::move(objects, std::back_inserter(given));
            grow(given, recipe_, size_, device_.pool());
            keep(given, recipe_.where);
            return given;
        }
        settleObjects(objects, parents, given, recipe_, frame_, device_);
        const std::size_t found = objects.size();
        keep(objects, conditionsOn(false));
        if (!recipe_.perRegion) {
            return objects;
        }
        if (objects.size() < found) {
            relate(parents.regions, objects, size_, device_.pool());
        }
        keep(parents.regions, conditionsOn(true));
        return std::move(parents.regions);
    }

    /// Those for the parents that count their objects, or else all the others.
    [[nodiscard]] std::vector<Condition> conditionsOn(bool parents) const {
        std::vector<Condition> some = recipe_.where;
        std::erase_if(some, [&](const Condition& condition) {
            return (recipe_.perRegion && condition.column == "objects") != parents;
        });
        return some;
    }

    void keep(std::vector<Region>& regions, std::span<const Condition> conditions);

private:
    std::vector<Region> find(Parents& parents) {
        const std::shared_ptr<const Picture> searched = prepared(frame_, recipe_.prepare, device_);
        noticeFirstChannel(recipe_.objects, *searched, notices_);
        std::vector<Region> found =
            ObjectFinder(*searched, *recipe_.objects, device_, std::move(parents.inside))
                .find(*recipe_.objects);
        if (found.empty() && !recipe_.perRegion) {
            notices_.once(frame_.path,
                          "no object is found in it, or in one of its frames; such a frame has no "
                          "rows, and any others are not named");
        }
        return found;
    }

    [[nodiscard]] measures::Findings figuresFor(std::span<const Region> regions,
                                                const measures::Columns& columns) const {
        // The chain runs only if the columns can tell.
        const bool told = columns.needsTotals() || columns.needsTally() ||
                          filters::firstThatMoves(samples_.chain) != nullptr;
        Recipe recipe{told ? samples_.chain : FilterChain()};
        loadStepImages(recipe.chain, {});
        device::Device& worker = hasShader(recipe.chain) ? device_ : device_.host();
        if (frame_.windows) {
            return figuresInTiles({frame_, recipe, regions, false, worker}, true, columns);
        }
        const Processed processed = process(worker, frame_, {}, planFor(recipe, frame_));
        const PlacedRegions placed = place(worker, regions, nullptr, processed.ground());
        return figuresOf(worker, processed, &placed, columns).get();
    }

    const Picture& frame_;
    const RegionRecipe& recipe_;
    device::Device& device_;
    Notices& notices_;
    const TableSamples& samples_;
    Size size_;
};

void RegionDeriver::keep(std::vector<Region>& regions, std::span<const Condition> conditions) {
    if (conditions.empty() || regions.empty()) {
        return;
    }
    const measures::Columns columns = columnsOf(conditions);
    const measures::Findings found = figuresFor(regions, columns);
    const bool sameChannels = found.format.channels == frame_.pixels.format.channels;
    const std::size_t channel = sameChannels ? channelOfConditions(recipe_, frame_) : 0;
    for (const measures::Column& column : columns.each()) {
        if (column.scope() == measures::Scope::Channel && column.name != "count" &&
            found.format.colorChannels() > 1) {
            notices_.once(frame_.path,
                          fmt::format("--where tests {0} in channel {1}; to choose one, write "
                                      "it as in c{1}_{0}",
                                      column.name, channel));
        }
    }
    std::vector<Region> kept;
    for (const std::size_t index : meeting(conditions, found, columns, channel, samples_.ddof)) {
        kept.push_back(std::move(regions[index]));
    }
    if (kept.empty() && !recipe_.perRegion) {
        notices_.once(frame_.path, "no region meets --where in it, or in one of its frames; "
                                   "any others like it are not named");
    }
    regions = std::move(kept);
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

void settleObjects(std::span<Region> objects, Parents& parents, std::span<const Region> given,
                   const RegionRecipe& recipe, const Picture& frame, device::Device& device) {
    const Size size = frame.pixels.format.size();
    numberAfter(followsRegions(recipe) ? given : std::span<const Region>(), objects);
    if (!parents.regions.empty()) {
        relate(parents.regions, objects, size, device.pool());
    }
    if (!recipe.perRegion) {
        grow(objects, recipe, size, device.pool());
    }
}

std::size_t channelOfConditions(const RegionRecipe& recipe, const Picture& frame) {
    try {
        return recipe.objects ? static_cast<std::size_t>(channelOf(*recipe.objects, frame)) : 0;
    } catch (const Error&) {
        // Only the prepared picture has it.
        return 0;
    }
}

void keepMeeting(std::vector<Region>& regions, const RegionRecipe& recipe, const Picture& frame,
                 device::Device& device, Notices& notices, const TableSamples& samples) {
    RegionDeriver deriver(frame, recipe, device, notices, samples);
    deriver.keep(regions, deriver.conditionsOn(false));
}

std::vector<Region> derivedRegions(const Picture& frame, std::vector<Region> given,
                                   const RegionRecipe& recipe, device::Device& device,
                                   Notices& notices, const TableSamples& samples) {
    return RegionDeriver(frame, recipe, device, notices, samples).of(std::move(given));
}

} // namespace txs::engine
