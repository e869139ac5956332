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

FilterPlan windowPlan(const Planning& step, cpu::WindowKernel kernel) {
    const int radius = kernel.radius;
    const bool keepsAlpha = kernel.keepsAlpha;
    std::vector<float> parameters = kernel.parameters;
    FilterPlan plan =
        onePass(step, {.area = cpu::windowFilter(std::move(kernel))}, std::move(parameters));
    plan.reach = radius;
    plan.keepsAlpha = keepsAlpha;
    plan.passes.front().defines = "#define RADIUS " + std::to_string(radius) + "\n";
    return plan;
}

} // namespace txs::filters
