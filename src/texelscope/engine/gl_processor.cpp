#include "engine/processor.hpp"

#include "filters/catalogue.hpp"
#include "gl/filter.hpp"
#include "gl/measure.hpp"
#include "gl/paint.hpp"
#include "gl/rasterize.hpp"
#include "gl/sum.hpp"
#include "gl/transfer.hpp"

namespace txs::engine {
namespace {

class GlProcessor final : public Processor {
public:
    explicit GlProcessor(gl::Device& device) : device_(device) {}

    void setRegions(std::span<const Region> regions, Size frame) override {
        if (frame != maskSize_) {
            masks_.clear();
        }
        maskSize_ = frame;
        masks_ = gl::rasterize(device_, regions, frame, masks_);
    }

    void load(ImageView frame) override {
        // Dropped first, so that the upload can reuse its textures.
        frame_ = {};
        frame_ = gl::upload(device_, frame);
    }

    void apply(const Recipe& recipe) override {
        const std::vector<FilterPlan> plans = filters::plan(recipe.chain, frame_.format);
        if (!plans.empty()) {
            gl::GpuImage filtered = gl::filter(device_, frame_, plans, recipe.stage);
            if (recipe.limitToRegions) {
                gl::replaceInside(device_, frame_, filtered, masks_);
            } else {
                frame_ = std::move(filtered);
            }
        }
        if (recipe.fill) {
            gl::fill(device_, frame_, masks_, *recipe.fill);
        }
    }

    Statistics measureFrame(Detail detail) override {
        return gl::measure(device_, frame_, detail).get();
    }

    std::vector<Statistics> measureRegions() override {
        return gl::measure(device_, frame_, masks_).get();
    }

    std::vector<ChannelSum> sum(const SumOptions& options) override {
        return gl::sum(device_, frame_, options).get();
    }

    ImageView pixels() override { return downloaded(frame_); }

    ImageView mask(bool labels) override {
        return downloaded(gl::drawMasks(device_, masks_, maskSize_, labels));
    }

private:
    ImageView downloaded(const gl::GpuImage& image) {
        gl::download(device_, image, downloaded_);
        return downloaded_.view();
    }

    gl::Device& device_;
    gl::GpuMasks masks_;
    Size maskSize_;
    gl::GpuImage frame_;
    Image downloaded_;
};

} // namespace

std::unique_ptr<Processor> makeGlProcessor(gl::Device& device) {
    return std::make_unique<GlProcessor>(device);
}

} // namespace txs::engine
