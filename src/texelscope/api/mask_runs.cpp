// Regions from a batch of masks or logits.

#include "mask_runs.hpp"

#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include "core/span_algebra.hpp"
#include "frames.hpp"

txs::device::RunQuery txs::api::queryForMasks(const Strided& masks, double level, int width,
                                              int height) {
    if (masks.format().channels != 1) {
        throw Error(
            fmt::format("a mask has one channel, and this is {}; give each instance a frame",
                        describe(masks.format())));
    }
    if (std::isnan(level)) {
        throw Error("the level is NaN; give a number");
    }
    // Between false and true, so that enlarging does not grow them.
    return {masks.view().shape.boolean && level == 0 ? 0.5 : level,
            statedSize(width, height).value_or(masks.format().size())};
}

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

MaskRuns runsByRows(Backend& backend, const Strided& view, const txs::device::RunQuery& query) {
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
    return lent.empty() ? std::move(done) : device.runs(lent, query).get();
}

/// Turning the runs costs far less than turning the samples.
MaskRuns runsByColumns(Backend& backend, const Strided& view, txs::device::RunQuery query) {
    View turned = view.view();
    std::swap(turned.shape.width, turned.shape.height);
    std::swap(turned.strides.pixel, turned.strides.row);
    std::swap(query.size.width, query.size.height);
    MaskRuns masks = runsByRows(backend, Strided(turned), query);
    std::uint64_t count = 0;
    for (txs::SpanMask& mask : masks) {
        mask = transposed(mask, [&](std::uint64_t more) { txs::checkRunCount(count += more); });
    }
    return masks;
}

} // namespace

RegionSet Device::regionsFromMasks(const View& masks, double level, int width, int height) {
    return state_->call([&] {
        const Strided view = state_->check(masks);
        const txs::device::RunQuery query = queryForMasks(view, level, width, height);
        MaskRuns found = query.size == view.format().size() && liesByColumns(view)
                             ? runsByColumns(*state_, view, query)
                             : runsByRows(*state_, view, query);
        RegionSet set{.width = query.size.width, .height = query.size.height};
        set.regions.reserve(found.size());
        for (txs::SpanMask& mask : found) {
            set.regions.push_back({.name = std::to_string(set.regions.size() + 1),
                                   .runs = toInstalled(std::exchange(mask, {}))});
        }
        return set;
    });
}

} // namespace texelscope
