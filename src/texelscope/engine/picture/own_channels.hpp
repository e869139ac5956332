#pragma once

#include "device/device.hpp"
#include "engine/picture/input_frame.hpp"
#include "io/regions/region_file.hpp"

namespace txs::engine {

/// A frame that has been through a recipe.
struct ProcessedFrame {
    device::Frame frame{};
    MissingSamples missing{};
};

/// Whether the recipe would change a channel under a region that keeps to another.
bool differsByChannel(const RecipePlan& recipe, const io::RegionSet& set, const ImageFormat& input);

/// Takes each channel through the recipe with its own regions.
ProcessedFrame applyByChannel(device::Device& device, const InputFrame& input,
                              const io::RegionSet& set, const RecipePlan& recipe);

} // namespace txs::engine
