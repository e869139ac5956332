#include "filters/catalogue.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/error.hpp"
#include "filters/planning.hpp"
#include "filters/step_names.hpp"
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
        BUILT_IN(convertFilter),
        BUILT_IN(normalizeFilter),
        BUILT_IN(channelsFilter),
        BUILT_IN(stainsFilter),
        BUILT_IN(addFilter),
        BUILT_IN(subtractFilter),
        BUILT_IN(differenceFilter),
        BUILT_IN(multiplyFilter),
        BUILT_IN(divideFilter),
        BUILT_IN(flatfieldFilter),
        BUILT_IN(flipFilter),
        BUILT_IN(rotateFilter),
        BUILT_IN(resizeFilter),
        BUILT_IN(warpFilter),
        BUILT_IN(cropFilter),
        BUILT_IN(stretchFilter),
        BUILT_IN(claheFilter),
        BUILT_IN(boxFilter),
        BUILT_IN(bilateralFilter),
        BUILT_IN(pixelateFilter),
        BUILT_IN(laplaceFilter),
        BUILT_IN(convolveFilter),
        BUILT_IN(erodeFilter),
        BUILT_IN(dilateFilter),
        BUILT_IN(openFilter),
        BUILT_IN(closeFilter),
        BUILT_IN(tophatFilter),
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

/// Holds a step's settings to some parameters.
struct SettingsCheck {
    const FilterStep& step;
    std::span<const Parameter> parameters;

    [[noreturn]] void reject(const Parameter& parameter, std::string_view given) const {
        const std::string numbers =
            fmt::format("a {}number from {} to {}", parameter.whole ? "whole " : "", parameter.min,
                        parameter.max);
        throw UsageError(fmt::format(
            "{}: {} cannot be {}; give {}", step.name, parameter.name, given,
            parameter.kind == Parameter::Kind::Number ? numbers
            : parameter.kind == Parameter::Kind::List ? numbers + ", or several with slashes"
            : parameter.kind == Parameter::Kind::Choice
                ? fmt::format("one of {}", fmt::join(parameter.choices, ", "))
                : parameter.help));
    }

    [[nodiscard]] const Parameter& named(const std::string& key) const {
        const auto found = std::ranges::find(parameters, key, &Parameter::name);
        if (found == parameters.end()) {
            throw UsageError(fmt::format("{} has no parameter \"{}\"; it takes {}",
                                         isUserShader(step) ? step.file : step.name, key,
                                         parameters.empty() ? "none" : listNames(parameters)));
        }
        return *found;
    }

    void number(const Parameter& parameter, double value) const {
        if (!parameter.isNumeric() || !(value >= parameter.min && value <= parameter.max) ||
            (parameter.whole && value != std::floor(value))) {
            reject(parameter, fmt::format("{}", value));
        }
    }

    void all() const {
        for (const auto& [key, value] : step.values) {
            number(named(key), value);
        }
        for (const auto& [key, list] : step.lists) {
            const Parameter& parameter = named(key);
            if (parameter.kind != Parameter::Kind::List || list.empty()) {
                reject(parameter, fmt::format("a list of {}", list.size()));
            }
            std::ranges::for_each(list, [&](double value) { number(parameter, value); });
        }
        for (const auto& [key, choice] : step.choices) {
            if (std::ranges::count(named(key).choices, choice) == 0) {
                reject(named(key), fmt::format("\"{}\"", choice));
            }
        }
        for (const auto& [key, operand] : step.images) {
            if (named(key).kind != Parameter::Kind::Image ||
                (operand.kind == Operand::Kind::File && operand.path.empty())) {
                reject(named(key), fmt::format("\"{}\"", operand.text()));
            }
        }
    }
};

void checkLimit(const Recipe& recipe) {
    if (const FilterStep* moving = recipe.limitToRegions ? firstThatMoves(recipe.chain) : nullptr) {
        throw UsageError(fmt::format("{} moves pixels, so its chain cannot be limited to regions; "
                                     "run it before or after that, on its own",
                                     moving->name));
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

std::string howToWrite(const Definition& definition) {
    if (definition.parameters.empty()) {
        return "this filter takes no parameters";
    }
    return fmt::format("write, say, {}:{}", definition.name,
                       definition.example.empty() ? definition.parameters.front().name + "=1"
                                                  : definition.example);
}

void validate(const Definition& definition, const FilterStep& step) {
    for (const Parameter& parameter : definition.parameters) {
        if (!parameter.optional &&
            (parameter.kind == Parameter::Kind::File
                 ? step.file.empty() && step.source.empty()
                 : parameter.kind == Parameter::Kind::Image && !step.sets(parameter.name))) {
            throw UsageError(fmt::format("{} needs {}: {}; {}", step.name, parameter.name,
                                         parameter.help, howToWrite(definition)));
        }
    }
    if (!isUserShader(step)) {
        SettingsCheck{step, definition.parameters}.all();
    } else if (!step.source.empty()) {
        // Its uniforms are not known until the file is read.
        SettingsCheck{step, shaderParameters(step.source)}.all();
    }
    if (definition.check != nullptr) {
        definition.check(step);
    }
}

void validate(const FilterStep& step) {
    validate(find(step.name), step);
}

void validate(const Recipe& recipe) {
    for (const FilterStep& step : recipe.chain) {
        if (step.enabled) {
            validate(step);
        }
    }
    checkLimit(recipe);
}

const FilterStep* firstThatMoves(const FilterChain& chain) {
    const auto found = std::ranges::find_if(
        chain, [](const FilterStep& step) { return step.enabled && find(step.name).movesPixels; });
    return found != chain.end() ? &*found : nullptr;
}

FilterChain withPrevious(FilterChain chain, const std::shared_ptr<const StepImage>& previous) {
    for (FilterStep& step : chain) {
        for (auto& [key, operand] : step.images) {
            if (operand.kind == Operand::Kind::Previous) {
                operand.image = previous;
            }
        }
    }
    return chain;
}

std::vector<FilterPlan> plan(const FilterChain& chain, const ImageFormat& input, bool boolean) {
    std::vector<FilterPlan> plans;
    plans.reserve(chain.size());
    Planning::Chain{plans, {input}, boolean}.add(chain);
    nameApart(chain, plans);
    return plans;
}

RecipePlan planRecipe(const Recipe& recipe, const ImageFormat& input, bool boolean) {
    checkLimit(recipe);
    return {plan(recipe.chain, input, boolean), recipe.stage, recipe.limitToRegions, recipe.fill};
}

} // namespace txs::filters
