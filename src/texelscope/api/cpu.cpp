#include "cpu_state.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

template <typename View> txs::device::Frame wrapView(const View& view) {
    return txs::cpu::Device::wrap(toEngine(view), orderOf(view.format));
}

} // namespace

Cpu::Cpu(const CpuOptions& options) : state_(std::make_shared<State>(options)) {}

CpuMask Cpu::rasterize(const std::vector<Region>& regions, int width, int height) {
    return state_->call([&](Device& device) {
        return CpuMask(
            std::make_shared<CpuMask::State>(rasterizeOn(device, regions, width, height)));
    });
}

CpuMask Cpu::maskFrom(ImageView image) {
    return state_->call([&](Device& device) {
        return CpuMask(std::make_shared<CpuMask::State>(device.maskFrom(wrapView(image))));
    });
}

void Cpu::fill(MutableImageView image, const CpuMask& mask, const std::vector<double>& values,
               Side side) {
    state_->call(
        [&](Device& device) { fillOn(device, wrapView(image), *mask.state_, values, side); });
}

Image Cpu::filter(ImageView source, const FilterChain& chain) {
    return state_->call([&](Device& device) {
        const txs::device::Frame frame = wrapView(source);
        const Steps steps(chain, frame);
        Image image(toInstalled(steps.output, frame.order()));
        steps.run(device, frame, wrapView(image.view()));
        return image;
    });
}

void Cpu::filter(ImageView source, const FilterChain& chain, MutableImageView target) {
    state_->call([&](Device& device) {
        const txs::device::Frame frame = wrapView(source);
        Steps(chain, frame).run(device, frame, wrapView(target));
    });
}

void Cpu::filterInside(MutableImageView image, const FilterChain& chain, const CpuMask& mask) {
    state_->call(
        [&](Device& device) { filterInsideOn(device, wrapView(image), chain, *mask.state_); });
}

Sums Cpu::sum(ImageView image) {
    return state_->call([&](Device& device) { return sumOn(device, wrapView(image)).get(); });
}

Statistics Cpu::measure(ImageView image) {
    return state_->call([&](Device& device) { return measureOn(device, wrapView(image)).get(); });
}

std::vector<Statistics> Cpu::measure(ImageView image, const CpuMask& mask) {
    return state_->call(
        [&](Device& device) { return measureOn(device, wrapView(image), *mask.state_).get(); });
}

Figures Cpu::figures(ImageView image, const FigureRequest& request) {
    return state_->call(
        [&](Device& device) { return figuresOn(device, wrapView(image), nullptr, request).get(); });
}

Figures Cpu::figures(ImageView image, const CpuMask& mask, const FigureRequest& request) {
    return state_->call([&](Device& device) {
        return figuresOn(device, wrapView(image), mask.state_.get(), request).get();
    });
}

std::vector<StageTiming> Cpu::takeTimings() {
    return toInstalled(state_->stages.takeEvents());
}

} // namespace texelscope
