// Regions from a batch of masks or logits.

#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include "core/span_algebra.hpp"
#include "device/runs.hpp"
#include "frames.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

using MaskRuns = std::vector<txs::SpanMask>;

/// In ordinary memory, with each column's samples side by side, as pycocotools keeps masks.
bool liesByColumns(const Strided& view) {
    const Strides& strides = view.view().strides;
    return view.onHost() && view.layout() == Strided::Layout::Scattered &&
           std::abs(strides.row) < std::abs(strides.pixel);
}

View withAxesSwapped(View view) {
    std::swap(view.shape.width, view.shape.height);
    std::swap(view.strides.pixel, view.strides.row);
    return view;
}

txs::device::Pending<MaskRuns> runsOfView(Backend& backend, const Strided& view,
                                          const txs::device::RunQuery& query) {
    txs::device::Device& device =
        backend.worker({&view}, backend.memory() == Memory::Cuda ? Needs{.anyType = true}
                                                                 : Needs{.onlyOnHost = "runs"});
    const Frames frames(backend, device, view);
    const bool copied =
        frames.view().onHost() &&
        (!frames.workerIsHost() || frames.view().layout() == Strided::Layout::Scattered);
    const std::size_t step = frames.view().onHost() ? 1 : view.count();
    txs::Image scratch;
    std::vector<txs::device::Frame> lent;
    MaskRuns done;
    std::uint64_t count = 0;
    for (std::size_t first = 0; first < view.count(); first += step) {
        frames.inAnyOrder({first, step}, scratch, [&](txs::device::Frame frame, ChannelMap) {
            lent.push_back(std::move(frame));
        });
        // The next copy takes this one's place.
        if (copied) {
            done.push_back(std::move(device.runs(std::exchange(lent, {}), query).get().front()));
            txs::checkRunCount(count += done.back().spans.size());
        }
    }
    return lent.empty() ? txs::device::Pending(std::move(done)) : device.runs(lent, query);
}

RegionSet regionsOfRuns(MaskRuns masks, txs::Size size) {
    RegionSet set{.width = size.width, .height = size.height};
    set.regions.reserve(masks.size());
    for (txs::SpanMask& mask : masks) {
        set.regions.push_back({.name = std::to_string(set.regions.size() + 1),
                               .runs = toInstalled(std::exchange(mask, {}))});
    }
    return set;
}

} // namespace

Pending<RegionSet> Device::regionsFromMasks(const View& masks, double level, int width,
                                            int height) {
    return state_->call([&] {
        const Strided view = state_->check(masks);
        if (view.format().channels != 1) {
            throw txs::Error(fmt::format("a mask has one channel, and this is {}; give each "
                                         "instance a frame",
                                         describe(view.format())));
        }
        if (std::isnan(level)) {
            throw txs::Error("the level is NaN; give a number");
        }
        const txs::Size size = statedSize(width, height).value_or(view.format().size());
        if (size == view.format().size() && liesByColumns(view)) {
            MaskRuns columns = runsOfView(*state_, Strided(withAxesSwapped(masks)),
                                          {level, {size.height, size.width}})
                                   .get();
            std::uint64_t count = 0;
            for (txs::SpanMask& mask : columns) {
                mask = transposed(mask,
                                  [&](std::uint64_t more) { txs::checkRunCount(count += more); });
            }
            return Pending(regionsOfRuns(std::move(columns), size));
        }
        txs::device::Pending<MaskRuns> runs = runsOfView(*state_, view, {level, size});
        if (runs.immediate()) {
            return Pending(regionsOfRuns(std::move(runs).get(), size));
        }
        const auto backend = state_;
        return Pending<RegionSet>(
            [backend, runs] { return backend->call([&] { return runs.ready(); }, false); },
            [backend, runs, size] {
                return backend->call([&] { return regionsOfRuns(runs.get(), size); }, false);
            });
    });
}

} // namespace texelscope
