#include "calls.hpp"

#include "device/trip.hpp"
#include "filters/catalogue.hpp"

namespace txs::api {

device::Masks rasterizeOn(Device& device, const std::vector<texelscope::Region>& regions, int width,
                          int height) {
    const Size size = toEngine(texelscope::Format{width, height}).size();
    return device.rasterize(toEngine(regions), size);
}

void fillOn(Device& device, const device::Frame& frame, const device::Masks& masks,
            const std::vector<double>& values, texelscope::Side side) {
    checkMaskSize(masks.frame(), frame.format().size());
    device::apply(
        device, frame, masks,
        {.fill = Fill{{values.begin(), values.end()}, side == texelscope::Side::Outside}});
}

void filterInsideOn(Device& device, const device::Frame& frame,
                    const texelscope::FilterChain& chain, const device::Masks& masks) {
    checkMaskSize(masks.frame(), frame.format().size());
    device::apply(device, frame, masks,
                  {.steps = Steps(chain, frame).plans, .limitToRegions = true});
}

Steps::Steps(const texelscope::FilterChain& chain, const ImageFormat& input)
    : plans(filters::plan(toEngine(chain), input)),
      output(plans.empty() ? input : plans.back().output) {}

device::Frame Steps::run(Device& device, const device::Frame& frame,
                         const device::Frame& into) const {
    if (into) {
        checkTarget(output, into.format());
    }
    return device.filter(frame, plans, Stage::Compute, into);
}

device::Pending<texelscope::Sums> sumOn(Device& device, const device::Frame& frame) {
    return device.measure(frame, Detail::SumOnly).then(toSums);
}

device::Pending<texelscope::Statistics> measureOn(Device& device, const device::Frame& frame) {
    return device.measure(frame, Detail::Full).then([](const auto& found) {
        return toInstalled(found);
    });
}

device::Pending<std::vector<texelscope::Statistics>>
measureOn(Device& device, const device::Frame& frame, const device::Masks& masks) {
    checkMaskSize(masks.frame(), frame.format().size());
    return device.measure(frame, masks).then([](const auto& found) { return toInstalled(found); });
}

} // namespace txs::api
