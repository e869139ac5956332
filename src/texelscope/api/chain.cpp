#include "chain.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "shader_runs.hpp"

namespace txs::api {

FilterChain parseChain(const texelscope::FilterChain& chain) {
    FilterChain steps;
    for (const std::string& text : chain) {
        steps.push_back(filters::parse(text));
    }
    return steps;
}

bool plansFromFormats(std::string_view filter) {
    return filter == "add" || filter == "subtract" || filter == "difference" ||
           filter == "multiply" || filter == "divide";
}

std::shared_ptr<const StepImage> copyForStep(const Strided& view, std::size_t frame) {
    const auto copy = std::make_shared<Image>();
    return std::make_shared<StepImage>(
        StepImage{view.gather(frame, *copy, view.view().blueFirst), {}, copy});
}

std::shared_ptr<const StepImage> formatOnly(const ImageFormat& format) {
    return std::make_shared<StepImage>(StepImage{{format}});
}

std::shared_ptr<const Steps> Steps::of(const texelscope::Filters& chain,
                                       const texelscope::ArrayShape& shape) {
    thread_local std::pair<texelscope::FilterChain, std::shared_ptr<const Steps>> latest;
    const ImageFormat input = toEngine(shape);
    const bool boolean = shape.boolean && input.type == SampleType::U8;
    if (const auto& [text, known] = latest; known && known->input == input &&
                                            known->boolean == boolean && text == chain.steps() &&
                                            chain.data().empty()) {
        return known;
    }
    const FilterChain typed = parseChain(chain.steps());
    const auto steps = std::make_shared<Steps>(Steps{typed, input, boolean});
    for (const auto& data : chain.data()) {
        if (data->frames != 0U) {
            data->setIn(steps->chain, 0);
        }
        if (data->frames) {
            steps->ownValues.push_back(data);
        }
        if (data->onCard) {
            steps->cardImages.push_back(data);
        }
    }
    readStepFiles(steps->chain);
    steps->plans = filters::plan(steps->chain, input, boolean);
    steps->output = steps->plans.empty() ? input : steps->plans.back().output;
    steps->inTurn = readsPrevious(typed) || std::ranges::any_of(typed, filters::isUserShader);
    // A file may have changed by the next call.
    if (steps->chain == typed && chain.data().empty()) {
        latest = {chain.steps(), steps};
    }
    return steps;
}

std::vector<FilterPlan> Steps::plansOf(std::size_t frame,
                                       const std::shared_ptr<const StepImage>& previous) const {
    FilterChain own = filters::withPrevious(chain, previous);
    for (const auto& data : ownValues) {
        data->setIn(own, frame);
    }
    std::vector<FilterPlan> made = filters::plan(own, input, boolean);
    if (made.back().output != output) {
        throw Error(
            fmt::format("frame {} would be {}, and the first {}; give all one size and type", frame,
                        describe(made.back().output), describe(output)));
    }
    return made;
}

const std::vector<FilterPlan>& FramePlans::next(device::Device& device,
                                                const device::Frame& frame) {
    if (!steps_.inTurn && !steps_.varies()) {
        return steps_.plans;
    }
    plans_ = steps_.plansOf(frame_, previous_);
    if (shaders_ != nullptr) {
        shaders_->prepare(plans_, steps_.chain, frame_, previous_ != nullptr);
    }
    if (++frame_ == end_ || !readsPrevious(steps_.chain)) {
        return plans_;
    }
    const auto pixels = std::make_shared<Image>(frame.format());
    device.download(frame, pixels->view());
    previous_ = std::make_shared<StepImage>(StepImage{.pixels = pixels->view(), .owner = pixels});
    return plans_;
}

} // namespace txs::api
