#include "filters/built_in.hpp"

namespace txs::filters {

FilterPlan onePass(const Planning& step, cpu::Step kernel, std::vector<float> parameters) {
    if (kernel.parameters.empty() && kernel.point != nullptr) {
        kernel.parameters = parameters;
    }
    FilterPlan plan{.output = step.input(), .cpu = std::make_shared<cpu::Step>(std::move(kernel))};
    plan.passes.push_back(
        {.file = "filter/" + step.step().name + ".glsl", .parameters = std::move(parameters)});
    return plan;
}

FilterPlan windowPlan(const Planning& step, int radius, cpu::AreaKernel kernel) {
    FilterPlan plan = onePass(step, {.area = std::move(kernel)});
    plan.reach = radius;
    plan.passes.front().defines = "#define RADIUS " + std::to_string(radius) + "\n";
    return plan;
}

} // namespace txs::filters
