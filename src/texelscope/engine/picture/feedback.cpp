#include "engine/picture/feedback.hpp"

#include <algorithm>
#include <utility>

#include "core/user_shader.hpp"

namespace txs::engine {

RecipePlan Feedback::plan(device::Device& device, const Recipe& recipe, const Picture& picture) {
    RecipePlan planned = planFor(recipe, picture);
    if (!filters::remembersFrames(recipe.chain)) {
        return planned;
    }
    const std::size_t first = picture.index - picture.info().seriesOf(picture.index).frame;
    if (device_ != &device || path_ != picture.path || chain_ != recipe.chain ||
        index_ > picture.index || index_ < first) {
        *this = {};
        device_ = &device;
        path_ = picture.path;
        chain_ = recipe.chain;
        index_ = first;
    }
    const auto filled = [](const auto& kept) { return !kept.second->targets.empty(); };
    for (; index_ < picture.index; ++index_) {
        if (after_.empty() || !std::ranges::all_of(after_, filled)) {
            if (!picture.earlier) {
                throw Error("a shader that keeps buffers cannot reach the frames before this one");
            }
            runEarlier(device, recipe, picture, first);
        }
        before_ = std::exchange(after_, {});
    }
    after_ = filters::carryMemory(planned.steps, before_);
    return planned;
}

void Feedback::runEarlier(device::Device& device, const Recipe& recipe, const Picture& picture,
                          std::size_t first) {
    if (device.options().cancelled && device.options().cancelled()) {
        throw Cancelled();
    }
    std::shared_ptr<const StepImage> image = picture.earlier(index_);
    if (!isKernelType(image->pixels.format.type)) {
        const auto floats = std::make_shared<Image>(image->missing.asFloats(image->pixels));
        image = std::make_shared<StepImage>(StepImage{.pixels = floats->view(), .owner = floats});
    }
    Picture frame{picture.path, picture.fileInfo, index_, image->pixels};
    if (index_ > first) {
        frame.previous = [&] { return picture.earlier(index_ - 1); };
    }
    RecipePlan planned = planFor(recipe, frame);
    after_ = filters::carryMemory(planned.steps, before_);
    device.filter(device.import(image->pixels, image), planned.steps, planned.stage);
}

} // namespace txs::engine
