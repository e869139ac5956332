#include "filters/built_in.hpp"

namespace txs::filters {

float floatValue(const FilterStep& step, const std::string& key) {
    return static_cast<float>(step.values.at(key));
}

FilterPlan pointPlan(const FilterStep& step, const ImageFormat& output,
                     void (*kernel)(const cpu::Run&), std::vector<float> parameters) {
    FilterPlan plan{.name = step.name, .output = output};
    plan.passes.push_back({.file = "filter/" + step.name + ".glsl", .parameters = parameters});
    plan.cpu = cpu::pointFilter(kernel, std::move(parameters));
    return plan;
}

FilterPlan windowPlan(const FilterStep& step, const ImageFormat& output, cpu::WindowKernel kernel) {
    FilterPlan plan{.name = step.name, .output = output, .reach = kernel.radius};
    plan.passes.push_back({.file = "filter/" + step.name + ".glsl",
                           .defines = "#define RADIUS " + std::to_string(kernel.radius) + "\n",
                           .parameters = kernel.parameters});
    plan.cpu = cpu::windowFilter(std::move(kernel));
    return plan;
}

} // namespace txs::filters
