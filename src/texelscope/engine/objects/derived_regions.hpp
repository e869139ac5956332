#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/region_recipe.hpp"
#include "engine/objects/finder.hpp"
#include "measures/findings.hpp"

// Takes a frame's regions through a RegionRecipe. `derivedRegions` does it all. The viewer runs its
// stages one by one, and caches each:
//
//     prepared -> candidatesOf -> figuresToTest -> meeting -> countedParents

namespace txs::engine {

/// Throws UsageError for a wrong finder, step or column.
void checkRegionRecipe(const RegionRecipe& recipe);

/// A frame's regions once they have been found and have grown, before any is tested.
struct Candidates {
    std::vector<Region> regions{};
    /// What the objects lie in. None where they are sought anywhere, and are not counted.
    std::vector<Region> parents{};
};

/// Finds the recipe's objects among those pixels or, with none, in the whole frame.
using FindInside = std::function<std::vector<Region>(std::optional<SpanMask> inside)>;

/// `given` are the frame's own regions.
Candidates candidatesOf(const Picture& frame, std::vector<Region> given, const RegionRecipe& recipe,
                        device::Device& device, const FindInside& find);

/// The conditions for parents that count their objects, or else all the others.
std::vector<Condition> conditionsOn(const RegionRecipe& recipe, bool parents);

/// The channel in which a condition reads a column that names none: the objects' own, or the first.
std::size_t channelOfConditions(const RegionRecipe& recipe, const Picture& frame);

/// How the job's table takes its figures, so that a condition tests what the table shows.
struct TableSamples {
    FilterChain chain{};
    int ddof = 0;
};

struct TestedFigures {
    measures::Findings findings{};
    /// To give to `meeting`.
    std::size_t channel = 0;
};

/// There is at least one region.
TestedFigures figuresToTest(std::span<const Region> regions, const measures::Columns& columns,
                            const RegionRecipe& recipe, const Picture& frame,
                            device::Device& device, const TableSamples& samples);

/// For `perRegion`: the parents that get rows, counting only the objects that were kept.
std::vector<Region> countedParents(std::vector<Region> parents, std::span<Region> kept,
                                   const RegionRecipe& recipe, const Picture& frame,
                                   device::Device& device);

/// The regions that get rows.
std::vector<Region> derivedRegions(const Picture& frame, std::vector<Region> given,
                                   const RegionRecipe& recipe, device::Device& device,
                                   Notices& notices, const TableSamples& samples = {});

} // namespace txs::engine
