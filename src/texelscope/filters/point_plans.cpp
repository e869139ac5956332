#include "filters/point_plans.hpp"

#include "cpu/step.hpp"

namespace txs::filters {

StepInput inKernelType(Planning& step, const StepInput& input) {
    if (isKernelType(input.format.type)) {
        return input;
    }
    step.add(convertPlan(input, SampleType::F32, true));
    return step.latest();
}

FilterPlan pointPlan(std::vector<StepInput> inputs, cpu::Step kernel, ShaderPass pass) {
    FilterPlan plan{.output = inputs.front().format,
                    .cpu = std::make_shared<cpu::Step>(std::move(kernel))};
    plan.passes.push_back(std::move(pass));
    plan.inputs = std::move(inputs);
    return plan;
}

} // namespace txs::filters
