#include "engine/processor.hpp"

#include <array>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "cpu/measure.hpp"
#include "cpu/paint.hpp"
#include "filters/catalogue.hpp"

namespace txs::engine {
namespace {

class CpuProcessor final : public Processor {
public:
    CpuProcessor(ThreadPool& pool, Timeline* timeline) : pool_(pool), timeline_(timeline) {}

    void setRegions(std::span<const Region> regions, Size frame) override {
        const CpuStage stage(regions.empty() ? nullptr : timeline_, "mask");
        maskSize_ = frame;
        masks_.resize(regions.size());
        pool_.forEach(regions.size(), [&](std::size_t index) {
            masks_[index] = rasterize(regions[index], Rect::of(frame));
        });
        union_.reset();
    }

    void load(ImageView frame) override { frame_ = frame; }

    void apply(const Recipe& recipe) override {
        const std::vector<FilterPlan> plans = filters::plan(recipe.chain, frame_.format);
        ImageView filtered = frame_;
        for (const FilterPlan& plan : plans) {
            const MutableImageView output =
                spareImage(plan.output, filtered, recipe.limitToRegions ? frame_ : filtered);
            filters::runOnCpu(plan, filtered, output, pool_, timeline_);
            filtered = output;
        }
        if (!recipe.limitToRegions) {
            frame_ = filtered;
        } else if (!plans.empty()) {
            const CpuStage stage(timeline_, "fill with the filtered image");
            cpu::replaceInside(writableFrame(filtered), filtered, unitedMask(), pool_);
        }
        if (recipe.fill) {
            const CpuStage stage(timeline_, "fill");
            cpu::fill(writableFrame(frame_), unitedMask(), *recipe.fill, pool_);
        }
    }

    Statistics measureFrame(Detail detail) override {
        const CpuStage stage(timeline_, "reduce", frame_.format.bytes());
        return cpu::measure(frame_, detail, pool_);
    }

    std::vector<Statistics> measureRegions() override {
        const CpuStage stage(timeline_, "reduce regions");
        return cpu::measure(frame_, masks_, pool_);
    }

    std::vector<ChannelSum> sum(const SumOptions& options) override {
        if (options.method != SumMethod::Reduce) {
            throw UsageError(
                fmt::format("the {} method runs on GL only", toString(options.method)));
        }
        return exactSums(measureFrame(Detail::SumOnly));
    }

    ImageView pixels() override { return frame_; }

    ImageView mask(bool labels) override {
        const CpuStage stage(timeline_, labels ? "mask labels" : "mask union");
        cpu::drawMasks(masks_, maskSize_, labels, maskImage_);
        return maskImage_.view();
    }

private:
    /// One of the scratch images that neither view shows.
    MutableImageView spareImage(const ImageFormat& format, ImageView inUse, ImageView alsoInUse) {
        Image* spare = scratch_.data();
        while (spare->view().data == inUse.data || spare->view().data == alsoInUse.data) {
            ++spare;
        }
        spare->reset(format);
        return spare->view();
    }

    /// The current frame, copied first if it is still the caller's.
    MutableImageView writableFrame(ImageView kept) {
        for (Image& image : scratch_) {
            if (image.view().data == frame_.data) {
                return image.view();
            }
        }
        const MutableImageView copy = spareImage(frame_.format, frame_, kept);
        copyPixels(frame_, copy);
        frame_ = copy;
        return copy;
    }

    const SpanMask& unitedMask() {
        if (masks_.size() == 1) {
            return masks_.front();
        }
        if (!union_) {
            union_ = unite(masks_);
        }
        return *union_;
    }

    ThreadPool& pool_;
    Timeline* timeline_;
    std::vector<SpanMask> masks_;
    std::optional<SpanMask> union_;
    Size maskSize_;
    ImageView frame_;
    std::array<Image, 3> scratch_;
    Image maskImage_;
};

} // namespace

std::unique_ptr<Processor> makeCpuProcessor(ThreadPool& pool, Timeline* timeline) {
    return std::make_unique<CpuProcessor>(pool, timeline);
}

} // namespace txs::engine
