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

/// What the columns find once the missing samples are left out, given what they `found` with all.
/// A region's shape stays that of all its pixels, as it does where some are NaN.
measures::Findings withoutMissing(measures::Findings found, device::Device& device,
                                  const device::Frame& frame, std::span<const Region> regions,
                                  const measures::Columns& columns, const MissingSamples& missing);

/// By any method. `missing` may be empty.
std::vector<ChannelSum> sumPresent(device::Device& device, const device::Frame& frame,
                                   const SumOptions& options, const MissingSamples& missing);

} // namespace txs::engine
