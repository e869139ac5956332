#include "filters/built_in.hpp"

namespace txs::filters {

FilterPlan onePass(const Planning& step, cpu::Step kernel, std::vector<float> parameters) {
    if (kernel.parameters.empty() && kernel.point != nullptr) {
        kernel.parameters = parameters;
    }
    const char* entry = kernel.point != nullptr ? "filterPoint" : "filterPixel";
    FilterPlan plan{.output = step.input(), .cpu = std::make_shared<cpu::Step>(std::move(kernel))};
    plan.passes.push_back({.file = "filter/" + step.step().name + ".glsl",
                           .entry = entry,
                           .parameters = std::move(parameters)});
    return plan;
}

FilterPlan windowPlan(const Planning& step, int radius, cpu::AreaKernel kernel) {
    FilterPlan plan = onePass(step, {.area = std::move(kernel)});
    plan.reach = radius;
    plan.passes.front().constants = {radius};
    return plan;
}

} // namespace txs::filters
