#include "filters/catalogue.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "filters/user_shader.hpp"

// Declares and calls the function that a filter's file defines, so that listing it takes one line.
#define BUILT_IN(function)                                                                         \
    [] {                                                                                           \
        extern Definition function();                                                              \
        return function();                                                                         \
    }()

namespace txs::filters {

std::span<const Definition> catalogue() {
    // clang-format off
    static const std::vector<Definition> definitions{
        BUILT_IN(scaleFilter),
        BUILT_IN(grayFilter),
        BUILT_IN(invertFilter),
        BUILT_IN(thresholdFilter),
        BUILT_IN(medianFilter),
        BUILT_IN(gammaFilter),
        BUILT_IN(gaussianFilter),
        BUILT_IN(sharpenFilter),
        BUILT_IN(sobelFilter),
        shaderFilter(),
    };
    // clang-format on
    return definitions;
}

namespace {

template <typename Items> std::string listNames(const Items& items) {
    std::string names;
    for (const auto& item : items) {
        names += (names.empty() ? "" : ", ") + item.name;
    }
    return names;
}

void checkValue(const FilterStep& step, const std::vector<Parameter>& parameters,
                const std::string& key, double value) {
    const auto parameter = std::find_if(parameters.begin(), parameters.end(),
                                        [&](const Parameter& known) { return known.name == key; });
    if (parameter == parameters.end()) {
        throw UsageError(fmt::format("{} has no parameter \"{}\"; it takes {}",
                                     isUserShader(step) ? step.file : step.name, key,
                                     parameters.empty() ? "none" : listNames(parameters)));
    }
    if (!(value >= parameter->min && value <= parameter->max) ||
        (parameter->whole && value != std::floor(value))) {
        throw UsageError(fmt::format("{}: {} cannot be {}; give a {}number from {} to {}",
                                     step.name, key, value, parameter->whole ? "whole " : "",
                                     parameter->min, parameter->max));
    }
}

} // namespace

const Definition& find(std::string_view name) {
    for (const Definition& definition : catalogue()) {
        if (definition.name == name) {
            return definition;
        }
    }
    throw UsageError(
        fmt::format("there is no filter \"{}\"; choose from {}", name, listNames(catalogue())));
}

std::vector<Parameter> parametersOf(const FilterStep& step) {
    return isUserShader(step) ? shaderParameters(step.source) : find(step.name).parameters;
}

void validate(const FilterStep& step) {
    if (isUserShader(step) && step.source.empty()) {
        if (step.file.empty()) {
            throw UsageError("shader: no file is named; write shader:file=PATH");
        }
        // Its uniforms are not known until the file is read.
        return;
    }
    const std::vector<Parameter> parameters = parametersOf(step);
    for (const auto& [key, value] : step.values) {
        checkValue(step, parameters, key, value);
    }
}

std::vector<FilterPlan> plan(const FilterChain& chain, const ImageFormat& input) {
    std::vector<FilterPlan> plans;
    ImageFormat format = input;
    for (FilterStep step : chain) {
        if (!step.enabled) {
            continue;
        }
        validate(step);
        for (const Parameter& parameter : parametersOf(step)) {
            const double unit = parameter.sampleUnits ? fullScale(format.type) : 1;
            step.values.try_emplace(parameter.name, parameter.defaultValue * unit);
        }
        const Definition& definition = find(step.name);
        plans.push_back(definition.plan(step, format));
        plans.back().symmetric = definition.symmetric;
        format = plans.back().output;
    }
    return plans;
}

RecipePlan planRecipe(const Recipe& recipe, const ImageFormat& input) {
    return {plan(recipe.chain, input), recipe.stage, recipe.limitToRegions, recipe.fill};
}

} // namespace txs::filters
