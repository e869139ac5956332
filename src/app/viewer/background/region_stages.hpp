#pragma once

#include "gl/device.hpp"
#include "viewer/background/results.hpp"

namespace txs::viewer {

// The pipeline's stages for the regions. Each fills in only what a region's result lacks.

/// The same pixels where they are worked on, and where they are shown.
struct ProcessedFrame {
    device::Device& worker;
    const device::Frame& working;
    gl::Device& screen;
    const device::Frame& shown;
};

/// Makes the results' regions those of `items`. One whose shape is unchanged keeps its masks.
void rasterizeRegions(const std::vector<document::Item>& items, Size size, device::Device& worker,
                      gl::Device& screen, Results& results);
void measureRegions(const ProcessedFrame& on, Results& results);
void measureColumns(const Request& request, const ProcessedFrame& on, Results& results);
void findDisagreements(const ProcessedFrame& on, Results& results);

} // namespace txs::viewer
