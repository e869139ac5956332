#pragma once

#include "engine/picture/stages.hpp"

// The two halves of `figuresOf`, which a frame in tiles puts together in its own way.

namespace txs::engine {

/// What the device finds, of the stored samples.
device::Pending<measures::Findings> measureRegions(device::Device& device,
                                                   const Processed& processed,
                                                   const PlacedRegions* regions,
                                                   const measures::Columns& columns);

/// What is known without any sample: the place, each region's channel and its kin. Throws Error for
/// a column of a channel that the frame lacks.
measures::Findings knownFigures(const Processed& processed, const PlacedRegions* regions,
                                const measures::Columns& columns);
measures::Findings withKnown(measures::Findings found, const measures::Findings& known);

/// The regions as they were before they grew.
std::vector<Region> innerRegions(const PlacedRegions& regions, const Ground& ground);

} // namespace txs::engine
