#pragma once

#include "device/device.hpp"

namespace txs::cpu {

class ImagePool;

/// SIMD kernels on the calling thread and the pool's. Masks are row spans.
class Device final : public device::Device {
public:
    using Frame = device::Frame;
    using Masks = device::Masks;

    explicit Device(device::Options options = {});

    /// A library caller's pixels, to be read.
    static Frame wrap(ImageView pixels, Reorder order);
    /// Likewise, to be changed where they lie.
    static Frame wrap(MutableImageView pixels, Reorder order);
    /// Of one of its own masks. They are valid while that is.
    static const SpanMask& pixelsOf(const device::Mask& mask);

    [[nodiscard]] device::Info info() const override;
    Frame import(ImageView pixels, std::shared_ptr<const void> owner = {}) override;
    void download(const Frame& frame, MutableImageView into, Reorder order = {}) override;
    ImageView pixels(const Frame& frame, Image& scratch) override;
    Masks rasterize(std::span<const Region> regions, Size frame) override;
    Masks maskFrom(const Frame& frame) override;
    device::Pending<std::vector<SpanMask>> runs(std::span<const Frame> masks,
                                                const device::RunQuery& query) override;
    Frame draw(const Masks& masks, bool labels) override;
    Frame filter(const Frame& frame, std::span<const FilterPlan> steps, Stage stage,
                 const Frame& into = {}) override;
    /// Likewise with one or more steps, into a view of one channel for each of the result's, in its
    /// true order. None overlaps the frame.
    void filterToPlanes(const Frame& frame, std::span<const FilterPlan> steps,
                        std::span<const MutableImageView> planes);
    Frame replaceInside(Frame frame, const Frame& filtered, const Masks& masks) override;
    Frame filterInside(Frame frame, std::span<const FilterPlan> steps, Stage stage,
                       const Masks& masks) override;
    Frame fill(Frame frame, const Masks& masks, const Fill& fill) override;
    device::Pending<Statistics> measure(const Frame& frame, Detail detail) override;
    device::Pending<std::vector<Statistics>> measure(const Frame& frame,
                                                     const Masks& masks) override;
    device::Pending<Statistics> measureUnder(const Frame& frame, const Frame& mask,
                                             Detail detail) override;
    device::LabelTotals measureByLabels(const Frame& frame, const Frame& labels,
                                        Detail detail) override;
    device::Pending<std::vector<Tallies>> tally(const Frame& frame, const Masks* masks,
                                                std::span<const double> fractions) override;
    std::vector<Tallies> countValues(const Frame& frame, const Masks* masks,
                                     std::span<const double> fractions) override;
    device::Pending<std::vector<Moments>> moments(const Masks& masks) override;
    device::Pending<device::Histogram> histogram(const Frame& frame,
                                                 const device::HistogramQuery& query) override;
    std::vector<device::ErrorTotals> compare(const Frame& a, const Frame& b,
                                             const device::ComparisonQuery& query) override;
    std::unique_ptr<device::Projection>
    makeProjection(const device::ProjectionQuery& query) override;
    std::unique_ptr<device::Batch> makeBatch() override;
    double copyBandwidth() override;

private:
    std::vector<Tallies> tallyOf(const Frame& frame, const Masks* masks,
                                 std::span<const double> fractions, bool withValues);
    Frame allocate(const ImageFormat& format, Reorder order);
    Frame copy(const Frame& frame, Reorder order);
    Frame writable(Frame frame);
    /// With its rows stored in the order of those of `like`.
    Frame inRowsOf(const Frame& frame, const Frame& like);

    std::shared_ptr<ImagePool> spare_;
};

device::Kind kind();

} // namespace txs::cpu
