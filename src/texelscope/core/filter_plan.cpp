#include "core/filter_plan.hpp"

#include <algorithm>

#include "core/user_shader.hpp"

namespace txs {

std::shared_ptr<const StepImage> inFloats(const StepImage& image) {
    if (image.asFloats) {
        return image.asFloats;
    }
    const auto floats = std::make_shared<Image>(Image::copyOf(image.pixels, SampleType::F32));
    return std::make_shared<StepImage>(StepImage{floats->view(), image.missing, floats});
}

ShaderPass::Kind ShaderPass::kind() const {
    return entry.ends_with("Point")   ? Kind::Point
           : entry.ends_with("Run")   ? Kind::Run
           : entry.ends_with("Count") ? Kind::Count
           : entry.ends_with("Table") ? Kind::Table
                                      : Kind::Pixel;
}

Rect FilterPlan::needs(std::size_t input, const Rect& area) const {
    // Persistent buffers are filled whole, however little of the result is wanted.
    if (shader && (input > 0 || !shader->targets.empty())) {
        return Rect::of(inputs[input].format.size());
    }
    if (input > 0 || area.empty()) {
        return area;
    }
    const Rect frame = Rect::of(inputs.front().format.size());
    return moves ? moves->inverse().boxAround(area, reach, frame)
                 : intersect(area.grown(reach), frame);
}

void FilterPlan::addNeeds(const Rect& area, std::span<Rect> results) const {
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (!inputs[input].image) {
            Rect& needed = results[inputs[input].result];
            needed = enclose(needed, needs(input, area));
        }
    }
}

std::size_t lastReader(std::span<const FilterPlan> steps, std::size_t result) {
    const auto isIt = [&](const StepInput& input) {
        return !input.image && input.result == result;
    };
    std::size_t step = steps.size();
    while (step > result && std::ranges::none_of(steps[step - 1].inputs, isIt)) {
        --step;
    }
    return step;
}

bool feedsOnlyNext(std::span<const FilterPlan> steps, std::size_t result) {
    if (result >= steps.size() || lastReader(steps, result) != result + 1) {
        return false;
    }
    const std::span<const StepInput> inputs = steps[result].inputs;
    return std::ranges::none_of(inputs.subspan(1), [&](const StepInput& input) {
        return !input.image && input.result == result;
    });
}

std::optional<Transform> movementOf(std::span<const FilterPlan> steps) {
    std::optional<Transform> whole;
    for (std::size_t result = steps.size(); result > 0;) {
        const FilterPlan& step = steps[result - 1];
        if (step.moves) {
            whole = whole ? step.moves->then(*whole) : step.moves;
        }
        result = step.inputs.front().result;
    }
    return whole;
}

} // namespace txs
