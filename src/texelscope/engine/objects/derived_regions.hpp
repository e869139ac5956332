#pragma once

#include <optional>
#include <vector>

#include "core/region_recipe.hpp"
#include "engine/objects/finder.hpp"

// Takes a frame's regions through a RegionRecipe. `derivedRegions` does it all. The viewer runs its
// stages one by one, and caches each:
//
//     parentsOf -> prepared -> ObjectFinder -> settleObjects -> figuresOf -> meeting -> relate

namespace txs::engine {

/// Throws UsageError for a wrong finder, step or column.
void checkRegionRecipe(const RegionRecipe& recipe);

struct Parents {
    /// None where objects are sought anywhere, and are not counted.
    std::vector<Region> regions{};
    /// Their pixels, to give to the ObjectFinder. Nothing for the whole frame.
    std::optional<SpanMask> inside{};
};

/// The regions that the recipe's objects lie in: the given ones, or those that `within` finds. To
/// count `perRegion` they have grown, and if there are none the whole frame is one.
Parents parentsOf(const Picture& frame, std::vector<Region> given, const RegionRecipe& recipe,
                  device::Device& device);

/// Gives newly found objects their numbers and their parents, and grows them unless they are only
/// counted. `given` are the frame's own regions.
void settleObjects(std::span<Region> objects, Parents& parents, std::span<const Region> given,
                   const RegionRecipe& recipe, const Picture& frame, device::Device& device);

/// The channel in which a condition reads a column that names none: the objects' own, or the first.
std::size_t channelOfConditions(const RegionRecipe& recipe, const Picture& frame);

/// How the job's table takes its figures, so that a condition tests what the table shows.
struct TableSamples {
    FilterChain chain{};
    int ddof = 0;
};

/// Measures what the recipe's conditions need, and drops the regions that fail one. For objects
/// that are counted `perRegion`, a condition on that count is left to their parents.
void keepMeeting(std::vector<Region>& regions, const RegionRecipe& recipe, const Picture& frame,
                 device::Device& device, Notices& notices, const TableSamples& samples = {});

/// The regions that get rows.
std::vector<Region> derivedRegions(const Picture& frame, std::vector<Region> given,
                                   const RegionRecipe& recipe, device::Device& device,
                                   Notices& notices, const TableSamples& samples = {});

} // namespace txs::engine
