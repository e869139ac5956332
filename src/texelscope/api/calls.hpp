#pragma once

#include "convert.hpp"
#include "device/device.hpp"
#include "measures/findings.hpp"

// What the installed classes have in common, once a caller's memory or texture is a Frame.

namespace txs::api {

using device::Device;

device::Masks rasterizeOn(Device& device, const std::vector<texelscope::Region>& regions, int width,
                          int height);
void fillOn(Device& device, const device::Frame& frame, const device::Masks& masks,
            const std::vector<double>& values, texelscope::Side side);
void filterInsideOn(Device& device, const device::Frame& frame,
                    const texelscope::FilterChain& chain, const device::Masks& masks);

/// A caller's chain, planned for a frame.
struct Steps {
    Steps(const texelscope::FilterChain& chain, const ImageFormat& input);
    Steps(const texelscope::FilterChain& chain, const device::Frame& frame)
        : Steps(chain, frame.format()) {}
    /// As Device::filter, once `into` is known to suit the result.
    device::Frame run(Device& device, const device::Frame& frame,
                      const device::Frame& into = {}) const;

    std::vector<FilterPlan> plans;
    ImageFormat output;
};

device::Pending<texelscope::Sums> sumOn(Device& device, const device::Frame& frame);
device::Pending<texelscope::Statistics> measureOn(Device& device, const device::Frame& frame);
device::Pending<std::vector<texelscope::Statistics>>
measureOn(Device& device, const device::Frame& frame, const device::Masks& masks);

void checkDdof(int ddof);
measures::Columns checkedColumns(const texelscope::FigureRequest& request);
// Each returns the end of what it wrote.
double* writeCells(const measures::Columns& columns, const measures::Reading& reading,
                   double* into);
double* writeFigures(measures::Findings found, const measures::Columns& columns,
                     const texelscope::FigureRequest& request, double* into);
/// With no masks, of the whole frame.
device::Pending<texelscope::Figures> figuresOn(Device& device, const device::Frame& frame,
                                               const device::Masks* masks,
                                               const texelscope::FigureRequest& request);

} // namespace txs::api
