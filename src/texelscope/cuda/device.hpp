#pragma once

#include "cuda/operations.hpp"
#include "device/device.hpp"
#include "device/trials.hpp"

namespace txs::cuda {

/// An NVIDIA card, on a stream of its own. It rasterizes, fills and measures.
class Device final : public device::Device, public device::HasTrials {
public:
    Device(device::Options options, std::shared_ptr<const Context> context);

    [[nodiscard]] device::Info info() const override;

    device::Frame import(ImageView pixels, std::shared_ptr<const void> owner = {}) override;
    void download(const device::Frame& frame, MutableImageView into, Reorder order = {}) override;

    device::Masks rasterize(std::span<const Region> regions, Size frame) override;
    device::Masks maskFrom(const device::Frame& frame) override;
    device::Frame draw(const device::Masks& masks, bool labels) override;
    device::Frame fill(device::Frame frame, const device::Masks& masks, const Fill& fill) override;

    device::Pending<Statistics> measure(const device::Frame& frame, Detail detail) override;
    device::Pending<std::vector<Statistics>> measure(const device::Frame& frame,
                                                     const device::Masks& masks) override;
    std::unique_ptr<device::Batch> makeBatch() override;

    void finish() override { queue_.finish(); }
    Clock clock() override { return Clock::Gpu; }
    double copyBandwidth() override;
    double uploadBandwidth() override;
    std::vector<device::Trial> trials(ImageView image, const device::TrialShapes& shapes) override;

private:
    device::Frame allocate(const ImageFormat& format);
    device::Masks keep(Outlines outlines, Size frame);
    const Scene& sceneOf(const device::Masks& masks);

    Queue queue_;
};

} // namespace txs::cuda
