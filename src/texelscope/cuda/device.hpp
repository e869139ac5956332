#pragma once

#include "cuda/operations.hpp"
#include "device/device.hpp"
#include "device/trials.hpp"

namespace txs::cuda {

/// Some bytes of each result's record, and the packed array in device memory that gets them.
struct Field {
    std::size_t offset = 0;
    std::size_t bytes = 0;
    void* to = nullptr;
};

/// An NVIDIA card. It rasterizes, fills and measures.
class Device final : public device::Device, public device::HasTrials {
public:
    /// On a stream of its own, or else the caller's.
    Device(device::Options options, std::shared_ptr<const Context> context,
           std::optional<CUstream> stream = std::nullopt);

    [[nodiscard]] device::Info info() const override;

    device::Frame import(ImageView pixels, std::shared_ptr<const void> owner = {}) override;
    void download(const device::Frame& frame, MutableImageView into, Reorder order = {}) override;

    device::Masks rasterize(std::span<const Region> regions, Size frame) override;
    device::Masks maskFrom(const device::Frame& frame) override;
    device::Frame draw(const device::Masks& masks, bool labels) override;
    device::Frame drawInto(device::Frame target, const device::Masks& masks,
                           const device::Drawing& drawing) override;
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

    // For the library.
    [[nodiscard]] Queue& queue() { return queue_; }
    /// A caller's frames of that format, which are changed where they lie. Of a batch, each call
    /// gives the results of every frame in turn, and `maskFrom` a mask for each.
    static device::Frame wrap(const View& view, const ImageFormat& format, bool swapRedAndBlue);
    /// Into one wrapped frame, from pixels that are stored in that order.
    void upload(ImageView pixels, Reorder order, const device::Frame& into);
    /// Of outlines whose rings may be in device memory.
    device::Masks keep(Outlines outlines, Size frame);
    /// Waits until their vertices have been read, and throws Error if one is past the limit.
    void check(const device::Masks& masks);
    /// Leaves fields of each SumRecord or StatisticsRecord, by the detail, in device memory. With
    /// no masks, of whole frames. If `reversed`, the last channel's come first.
    void measureInto(const device::Frame& frame, const device::Masks* masks, Detail detail,
                     std::span<const Field> fields, bool reversed);

private:
    device::Frame allocate(const ImageFormat& format);
    device::Frame writable(device::Frame frame);
    const Scene& sceneOf(const device::Masks& masks);

    Queue queue_;
};

} // namespace txs::cuda
