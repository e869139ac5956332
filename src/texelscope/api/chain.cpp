#include "chain.hpp"

#include <algorithm>

#include "core/user_shader.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"

namespace txs::api {

FilterChain parseChain(const texelscope::FilterChain& chain) {
    FilterChain steps;
    for (const std::string& text : chain) {
        steps.push_back(filters::parse(text));
    }
    return steps;
}

std::shared_ptr<const Steps> Steps::of(const texelscope::FilterChain& chain,
                                       const texelscope::ArrayShape& shape) {
    thread_local std::pair<texelscope::FilterChain, std::shared_ptr<const Steps>> latest;
    const ImageFormat input = toEngine(shape);
    const bool boolean = shape.boolean && input.type == SampleType::U8;
    if (const auto& [text, known] = latest;
        known && known->input == input && known->boolean == boolean && text == chain) {
        return known;
    }
    const FilterChain typed = parseChain(chain);
    const auto steps = std::make_shared<Steps>(Steps{typed, input, boolean});
    readStepFiles(steps->chain);
    steps->plans = filters::plan(steps->chain, input, boolean);
    steps->output = steps->plans.empty() ? input : steps->plans.back().output;
    steps->inTurn = readsPrevious(typed) || std::ranges::any_of(typed, filters::isUserShader);
    // A file may have changed by the next call.
    if (steps->chain == typed) {
        latest = {chain, steps};
    }
    return steps;
}

const std::vector<FilterPlan>& FramePlans::next(device::Device& device,
                                                const device::Frame& frame) {
    if (!steps_.inTurn) {
        return steps_.plans;
    }
    plans_ =
        filters::plan(filters::withPrevious(steps_.chain, previous_), steps_.input, steps_.boolean);
    filters::setMoment(plans_, Moment::steady(done_), Moment::steady(done_ - (done_ > 0 ? 1 : 0)));
    memory_ = filters::carryMemory(plans_, memory_);
    ++done_;
    if (!readsPrevious(steps_.chain)) {
        return plans_;
    }
    const auto pixels = std::make_shared<Image>(frame.format());
    device.download(frame, pixels->view());
    previous_ = std::make_shared<StepImage>(StepImage{.pixels = pixels->view(), .owner = pixels});
    return plans_;
}

} // namespace txs::api

texelscope::ArrayShape texelscope::filteredShape(const ArrayShape& source,
                                                 const FilterChain& chain) {
    using namespace txs::api;
    return translatingErrors(
        [&] { return toShape(Steps::of(chain, source)->output, source.frames); });
}
