#pragma once

#include "engine/picture/stages.hpp"
#include "gl/device.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

// The pipeline's stages for the regions. Each fills in only what a region's result lacks.

/// The processed picture on the device that measures it.
struct Measured {
    device::Device& device;
    const engine::Processed& picture;
    /// That device's mask of each region.
    device::Mask RegionResult::*mask;
};

/// Makes the results' regions those of `items`. One whose shape is unchanged keeps its masks.
void rasterizeRegions(const document::ItemList& items, device::Device& worker, gl::Device& screen,
                      Results& results);
void measureRegions(const Request& request, const Measured& on, Results& results);
void findDisagreements(const Measured& on, gl::Device& screen, Results& results);

} // namespace txs::viewer
