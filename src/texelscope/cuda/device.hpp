#pragma once

#include <map>

#include "cuda/filter.hpp"
#include "device/device.hpp"
#include "device/trials.hpp"

namespace txs::cuda {

/// Some 8-byte words of each result's record, and the packed array in device memory that gets them.
struct Field {
    std::size_t offset = 0;
    std::size_t bytes = 0;
    void* to = nullptr;
};

/// An NVIDIA card. It rasterizes, filters, fills and measures.
class Device final : public device::Device, public device::HasTrials {
public:
    static constexpr device::Abilities abilities{.filters = true};

    /// On a stream of its own, or else the caller's.
    Device(device::Options options, std::shared_ptr<const Context> context,
           std::optional<CUstream> stream = std::nullopt);

    [[nodiscard]] device::Info info() const override;

    device::Frame import(ImageView pixels, std::shared_ptr<const void> owner = {}) override;
    void download(const device::Frame& frame, MutableImageView into, Reorder order = {}) override;

    device::Masks rasterize(std::span<const Region> regions, Size frame) override;
    device::Masks maskFrom(const device::Frame& frame) override;
    device::Pending<std::vector<SpanMask>> runs(std::span<const device::Frame> masks,
                                                const device::RunQuery& query) override;
    device::Frame draw(const device::Masks& masks, bool labels) override;
    device::Frame drawInto(device::Frame target, const device::Masks& masks,
                           const device::Drawing& drawing) override;
    device::Frame filter(const device::Frame& frame, std::span<const FilterPlan> steps, Stage stage,
                         const device::Frame& into = {}) override;
    device::Frame replaceInside(device::Frame frame, const device::Frame& filtered,
                                const device::Masks& masks) override;
    device::Frame filterInside(device::Frame frame, std::span<const FilterPlan> steps, Stage stage,
                               const device::Masks& masks) override;
    device::Frame fill(device::Frame frame, const device::Masks& masks, const Fill& fill) override;

    device::Pending<Statistics> measure(const device::Frame& frame, Detail detail) override;
    device::Pending<std::vector<Statistics>> measure(const device::Frame& frame,
                                                     const device::Masks& masks) override;
    device::Pending<device::Histogram> histogram(const device::Frame& frame,
                                                 const device::HistogramQuery& query) override;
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
    /// With one chain, or one for each frame of a batch. Their results have the format of `into`.
    void filterEach(const device::Frame& frames, std::span<const Chain> chains,
                    const device::Frame& into);
    /// From now on a step that reads that image, which need have no pixels, gets this one frame.
    void standIn(const std::shared_ptr<const StepImage>& image, device::Frame frame);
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
    // Of batches of masks or logits, as `runs` would find them. These do not wait.
    /// Leaves an ExtentRecord for each in device memory.
    void extentsInto(const device::Frame& masks, const device::RunQuery& query, void* records);
    /// Likewise a row for each of the first. The queries have one size.
    void iouInto(const device::Frame& first, const device::RunQuery& ofFirst,
                 const device::Frame& second, const device::RunQuery& ofSecond, double* matrix);

private:
    device::Frame allocate(const ImageFormat& format, std::size_t frames = 1);
    device::Frame writable(device::Frame frame);
    const Scene& sceneOf(const device::Masks& masks);
    void runChains(const device::Frame& frames, std::span<const Chain> chains, const Pixels& into);
    Pixels imageOnCard(const std::shared_ptr<const StepImage>& image);

    Queue queue_;
    std::mutex imagesMutex_;
    std::map<std::weak_ptr<const StepImage>, device::Frame, std::owner_less<>> stepImages_;
};

} // namespace txs::cuda
