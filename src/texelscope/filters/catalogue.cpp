#include "filters/catalogue.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/error.hpp"
#include "filters/parameters.hpp"
#include "filters/planning.hpp"
#include "filters/search.hpp"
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

constexpr double vastSetting = 1e12;

/// As "a number from 0.1 to 200". An end that only keeps out the absurd helps only one who passed
/// it.
std::string numbersOf(const Parameter& parameter, bool withVastEnds) {
    if (parameter.whole && parameter.min == 0 && parameter.max == 1) {
        return "0 or 1";
    }
    const std::string number = parameter.whole ? "a whole number" : "a number";
    return withVastEnds || parameter.max < vastSetting
               ? fmt::format("{} from {} to {}", number, parameter.min, parameter.max)
           : parameter.min > -vastSetting ? fmt::format("{} from {} up", number, parameter.min)
                                          : number;
}

/// For a name that is no filter's: a chain in one word, a shader's file, or an everyday word.
std::string remedyFor(std::string_view name) {
    const std::string_view word = name.substr(0, name.find_first_of(" ,;=(|+"));
    for (const std::string_view ending : {".glsl", ".frag", ".fs", ".comp"}) {
        if (name.ends_with(ending)) {
            return fmt::format("write shader:file={}", name);
        }
    }
    const std::vector<const Definition*> like = search(word);
    if (word.size() < 3 || like.empty()) {
        return "choose from " + listNames(catalogue());
    }
    if (like.front()->name == word) {
        if (name.find_first_of(",;|+") == word.size()) {
            return "give each filter on its own";
        }
        return like.front()->parameters.empty() ? fmt::format("write {}", word)
                                                : howToWrite(*like.front());
    }
    std::vector<std::string_view> names(like.size());
    std::ranges::transform(like, names.begin(), &Definition::name);
    return fmt::format("try {}", fmt::join(names, ", "));
}

/// Holds a step's settings to some parameters.
struct SettingsCheck {
    const FilterStep& step;
    std::span<const Parameter> parameters;

    [[noreturn]] void reject(const Parameter& parameter, std::string_view given,
                             bool tooFar = false) const {
        const std::string numbers = numbersOf(parameter, tooFar);
        throw UsageError(fmt::format(
            "{}: {} cannot be {}; give {}", step.name, parameter.name, given,
            parameter.kind == Parameter::Kind::Number ? numbers
            : parameter.kind == Parameter::Kind::List ? numbers + ", or several with slashes"
            : parameter.kind == Parameter::Kind::Choice
                ? fmt::format("one of {}", fmt::join(parameter.choices, ", "))
                : parameter.help));
    }

    [[nodiscard]] const Parameter& named(const std::string& key) const {
        const Parameter* found = parameterNamed(parameters, key);
        if (found == nullptr) {
            throw UsageError(fmt::format("{} has no parameter \"{}\"; it takes {}",
                                         isUserShader(step) ? step.file : step.name, key,
                                         parameters.empty() ? "none" : listNames(parameters)));
        }
        return *found;
    }

    void number(const Parameter& parameter, double value) const {
        if (!parameter.isNumeric() || !(value >= parameter.min && value <= parameter.max) ||
            (parameter.whole && value != std::floor(value))) {
            reject(parameter, fmt::format("{}", value), std::abs(value) >= vastSetting);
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
    throw UsageError(fmt::format("there is no filter \"{}\"; {}", name, remedyFor(name)));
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
