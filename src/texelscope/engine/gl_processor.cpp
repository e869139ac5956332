#include "engine/processor.hpp"

#include "filters/catalogue.hpp"
#include "gpu/filter.hpp"
#include "gpu/measure.hpp"
#include "gpu/paint.hpp"
#include "gpu/rasterize.hpp"
#include "gpu/sum.hpp"
#include "gpu/transfer.hpp"

namespace txs::engine {
namespace {

class GlProcessor final : public Processor {
public:
    explicit GlProcessor(gpu::Device& device) : device_(device) {}

    void setRegions(std::span<const Region> regions, Size frame) override {
        if (frame != maskSize_) {
            masks_.clear();
        }
        maskSize_ = frame;
        masks_ = gpu::rasterize(device_, regions, frame, masks_);
    }

    void load(ImageView frame) override {
        // Dropped first, so that the upload can reuse its textures.
        frame_ = {};
        frame_ = gpu::upload(device_, frame);
    }

    void apply(const Recipe& recipe) override {
        const std::vector<FilterPlan> plans = filters::plan(recipe.chain, frame_.format);
        if (!plans.empty()) {
            gpu::GpuImage filtered = gpu::filter(device_, frame_, plans, recipe.stage);
            if (recipe.limitToRegions) {
                gpu::replaceInside(device_, frame_, filtered, masks_);
            } else {
                frame_ = std::move(filtered);
            }
        }
        if (recipe.fill) {
            gpu::fill(device_, frame_, masks_, *recipe.fill);
        }
    }

    Statistics measureFrame(Detail detail) override {
        return gpu::measure(device_, frame_, detail).get();
    }

    std::vector<Statistics> measureRegions() override {
        return gpu::measure(device_, frame_, masks_).get();
    }

    std::vector<ChannelSum> sum(const SumOptions& options) override {
        return gpu::sum(device_, frame_, options).get();
    }

    ImageView pixels() override { return downloaded(frame_); }

    ImageView mask(bool labels) override {
        return downloaded(gpu::drawMasks(device_, masks_, maskSize_, labels));
    }

private:
    ImageView downloaded(const gpu::GpuImage& image) {
        gpu::download(device_, image, downloaded_);
        return downloaded_.view();
    }

    gpu::Device& device_;
    gpu::GpuMasks masks_;
    Size maskSize_;
    gpu::GpuImage frame_;
    Image downloaded_;
};

} // namespace

std::unique_ptr<Processor> makeGlProcessor(gpu::Device& device) {
    return std::make_unique<GlProcessor>(device);
}

} // namespace txs::engine
