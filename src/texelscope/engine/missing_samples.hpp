#pragma once

#include <span>
#include <vector>

#include "core/missing.hpp"
#include "device/device.hpp"
#include "io/image/image_file.hpp"
#include "measures/findings.hpp"

// Devices know nothing of missing samples. They are taken out of the masks, here, for every face.

namespace txs::engine {

/// What is missing once the frame, as it was read, has been through the recipe. Where a chain
/// could turn an f32 frame's marked NaN into numbers, the result lists those too.
MissingSamples missingAfter(const RecipePlan& recipe, std::span<const Region> regions,
                            const io::ImageInfo& info, ImageView read, MissingSamples missing);

/// Each region's pixels or, with no regions, the frame's, that are not among the `gaps`.
device::Masks presentMasks(device::Device& device, std::span<const Region> regions, Size frame,
                           const SpanMask& gaps);

/// One result for each region or, with none, one for the whole frame. `missing` is not empty.
std::vector<Statistics> measurePresent(device::Device& device, const device::Frame& frame,
                                       std::span<const Region> regions,
                                       const MissingSamples& missing);

/// The same for any columns, given what they `found` with nothing left out. A region's shape stays
/// that of all its pixels, as it does where some are NaN.
measures::Findings withoutMissing(measures::Findings found, device::Device& device,
                                  const device::Frame& frame, std::span<const Region> regions,
                                  const measures::Columns& columns, const MissingSamples& missing);

/// By any method. `missing` may be empty.
std::vector<ChannelSum> sumPresent(device::Device& device, const device::Frame& frame,
                                   const SumOptions& options, const MissingSamples& missing);

/// An f32 copy with NaN in their place, which every device leaves out and the viewer marks.
device::Frame withNanForMissing(device::Device& device, const device::Frame& frame,
                                const MissingSamples& missing);

} // namespace txs::engine
