#include "filters/planning.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "filters/catalogue.hpp"
#include "filters/parameters.hpp"
#include "filters/wide_samples.hpp"

namespace txs::filters {

void Planning::Chain::add(std::span<const FilterStep> steps) {
    for (std::size_t index = 0; index < steps.size(); ++index) {
        if (steps[index].enabled) {
            earlier = steps.first(index);
            const Definition& definition = find(steps[index].name);
            Planning planning(*this, definition, steps[index]);
            const std::size_t first = plans.size();
            definition.plan(planning);
            for (FilterPlan& plan : std::span(plans).subspan(first)) {
                plan.step = index;
            }
        }
    }
}

Planning::Planning(Chain& chain, const Definition& definition, const FilterStep& step)
    : chain_(chain), definition_(definition), step_(step) {
    validate(definition, step);
    if (!definition.anyType) {
        takeKernelType();
    }
}

void Planning::takeKernelType() {
    if (!isKernelType(input().type)) {
        FilterPlan floats = planInDoubles({latest()});
        floats.name = "f32";
        add(std::move(floats));
    }
}

const Parameter& Planning::parameter(const std::string& key) const {
    const Parameter* found = parameterNamed(definition_.parameters, key);
    return found != nullptr
               ? *found
               : throw Error(fmt::format("{} does not declare {}", definition_.name, key));
}

bool Planning::has(const std::string& key) const {
    return step_.sets(key);
}

double Planning::number(const std::string& key) const {
    if (const auto given = step_.values.find(key); given != step_.values.end()) {
        return given->second;
    }
    const Parameter& declared = parameter(key);
    const double unit = chain_.boolean ? 1 : fullScale(input().type);
    return declared.defaultValue * (declared.sampleUnits ? unit : 1);
}

std::vector<double> Planning::list(const std::string& key) const {
    const auto given = step_.lists.find(key);
    return given != step_.lists.end() ? given->second : std::vector{number(key)};
}

const std::string& Planning::choice(const std::string& key) const {
    const auto given = step_.choices.find(key);
    return given != step_.choices.end() ? given->second : parameter(key).choices.front();
}

StepInput Planning::image(const std::string& key) {
    const Operand& operand = step_.images.at(key);
    if (operand.kind == Operand::Kind::Input) {
        return chain_.input;
    }
    if (operand.kind == Operand::Kind::File) {
        if (!operand.image) {
            throw FileError(operand.path, fmt::format("{} needs it read first", step_.name));
        }
        return {.format = operand.image->pixels.format, .image = operand.image};
    }
    if (readsPrevious(chain_.earlier)) {
        throw UsageError(fmt::format("{}: only one step of a chain can read the previous frame; "
                                     "run the others on its output",
                                     step_.name));
    }
    // The first frame stands for the one before it.
    if (!operand.image) {
        return latest();
    }
    Chain before{chain_.plans, {.format = operand.image->pixels.format, .image = operand.image}};
    before.boolean = before.booleanInput = chain_.booleanInput;
    before.add(chain_.earlier);
    return before.latest;
}

StepInput Planning::matchingImage(const std::string& key, ImageFormat own) {
    StepInput other = image(key);
    const int colors = other.format.colorChannels();
    if (other.format.size() != own.size() || (colors != 1 && colors != own.colorChannels())) {
        const Operand& operand = step_.images.at(key);
        throw Error(fmt::format("{}: {}={} is {}, and the frame at that step is {}; they need one "
                                "size, and the same channels unless {} is grey",
                                step_.name, key, operand.text(), describe(other.format),
                                describe(own), operand.text()));
    }
    if (other.image && isKernelType(own.type) && !isKernelType(other.format.type)) {
        other.image = inFloats(*other.image);
        other.format = other.image->pixels.format;
    }
    return other;
}

void Planning::add(FilterPlan plan) {
    if (plan.inputs.empty()) {
        plan.inputs.push_back(latest());
    }
    plan.name = plan.name.empty() ? step_.name : plan.name;
    plan.symmetric = definition_.symmetric;
    // Only steps that blur, rank or move pixels keep samples within their range.
    chain_.boolean = chain_.boolean && !plan.keepsAlpha;
    chain_.latest = {.format = plan.output, .result = chain_.plans.size() + 1};
    chain_.plans.push_back(std::move(plan));
}

void Planning::add(const FilterStep& other) {
    const Definition& definition = find(other.name);
    Planning planning(chain_, definition, other);
    definition.plan(planning);
}

} // namespace txs::filters
