#include <algorithm>
#include <numeric>

#include "backend.hpp"
#include "core/region_numbers.hpp"
#include "core/track.hpp"
#include "device/trip.hpp"

namespace txs::api {
namespace {

std::shared_ptr<texelscope::Mask::State> startMask(Backend& backend, Size size) {
    auto state = std::make_shared<texelscope::Mask::State>();
    state->size = size;
    if (backend.memory() != texelscope::Memory::Host) {
        state->owner = backend.shared_from_this();
    }
    return state;
}

} // namespace

texelscope::Mask rasterizeOn(Backend& backend, std::vector<Region> regions, Size size) {
    const auto state = startMask(backend, size);
    state->moves = std::ranges::any_of(
        regions, [](const Region& region) { return !region.frames->isEvery(); });
    if (!state->moves) {
        state->masks = backend.device().rasterize(regions, size);
    }
    state->regions = std::move(regions);
    return {state, state->regions->size()};
}

texelscope::Mask keepMasks(Backend& backend, device::Masks masks) {
    const auto state = startMask(backend, masks.frame());
    state->masks = std::move(masks);
    return {state, state->masks.each().size()};
}

PlacedMask::PlacedMask(Backend& backend, const texelscope::Mask& mask, device::Device& worker,
                       Size frame)
    : mask_(mask.state()), worker_(worker), count_(mask.regions()) {
    if (mask_.owner.get() != (backend.memory() == texelscope::Memory::Host ? nullptr : &backend)) {
        throw Error("the mask was made by another device; rasterize it on this one");
    }
    checkMaskSize(mask_.size, frame);
    if (!mask_.moves) {
        fixed_ = &worker == &backend.device() ? mask_.masks
                 : mask_.regions              ? worker.rasterize(*mask_.regions, frame)
                                              : transfer(backend.device(), mask_.masks, worker);
    }
}

device::Masks PlacedMask::on(std::size_t frame) const {
    if (!mask_.moves) {
        return fixed_;
    }
    // Most regions of a long video are on few of its frames, so those that are absent share a mask.
    std::vector<Region> present(1);
    std::vector<std::size_t> places(count_);
    for (std::size_t index = 0; index < count_; ++index) {
        if (std::optional<Region> region = onFrame((*mask_.regions)[index], frame)) {
            places[index] = present.size();
            present.push_back(std::move(*region));
        }
    }
    const device::Masks made = worker_.rasterize(present, mask_.size);
    std::vector<device::Mask> each;
    each.reserve(count_);
    for (const std::size_t place : places) {
        each.push_back(made.each()[place]);
    }
    return {mask_.size, std::move(each)};
}

} // namespace txs::api

namespace texelscope {

using namespace txs::api;

std::vector<std::uint64_t> Mask::labels() const {
    if (state_->regions) {
        return txs::labelNumbers(*state_->regions);
    }
    std::vector<std::uint64_t> places(regions_);
    std::iota(places.begin(), places.end(), 1);
    return places;
}

Mask Device::rasterize(const std::vector<Region>& regions, int width, int height) {
    return state_->call(
        [&] { return rasterizeOn(*state_, toEngine(regions), frameSize(width, height)); });
}

Mask Device::rasterize(const RegionSet& regions, int width, int height) {
    return state_->call([&] {
        const txs::Size size = frameSize(width, height);
        return rasterizeOn(*state_, regionsForFrame(regions, size), size);
    });
}

} // namespace texelscope
