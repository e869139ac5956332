#include "engine/tiles/step_on_windows.hpp"

#include <array>

#include "cpu/step.hpp"

namespace txs::engine {

FilterPlan stepOnWindows(const FilterPlan& step, const Rect& input, const Rect& output,
                         bool onHost) {
    FilterPlan part = step;
    part.output = step.output.resized(output.size());
    for (StepInput& each : part.inputs) {
        each.format = each.format.resized(input.size());
    }
    if (!step.passesOn) {
        return part;
    }
    part.passesOn = nullptr;
    part.passes = onHost ? std::vector<ShaderPass>() : step.passesOn(input, output);
    // The kernel goes on working in the whole frames' positions, and so rounds as it would there.
    const auto kernel = [=, whole = step.cpu, frame = step.inputs.front().format.size()](
                            std::span<const cpu::Patch> inputs, const Rect& area,
                            MutableImageView pixels) {
        const cpu::Patch& own = inputs.front();
        whole->area(std::array{cpu::Patch{own.pixels, own.area.moved(input.x, input.y), frame}},
                    area.moved(output.x, output.y), pixels);
    };
    part.cpu = std::make_shared<cpu::Step>(cpu::Step{.area = kernel});
    if (step.moves) {
        part.moves = Transform::shift(input.x, input.y)
                         .then(*step.moves)
                         .then(Transform::shift(-output.x, -output.y));
    }
    if (step.readers) {
        part.readers = [=, readers = step.readers](const SpanMask& pixels) {
            return readers(pixels.moved(input.x, input.y))
                .clipped(output)
                .moved(-output.x, -output.y);
        };
    }
    return part;
}

} // namespace txs::engine
