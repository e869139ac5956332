#include "finders/catalogue.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"
#include "filters/catalogue.hpp"
#include "filters/parameters.hpp"

// Declares and calls the function that a finder's file defines, so that listing it takes one line.
#define FINDER(function)                                                                           \
    [] {                                                                                           \
        extern Definition function();                                                              \
        return withSharedKeys(function());                                                         \
    }()

namespace txs::finders {
namespace {

using filters::Parameter;
using filters::parameterNamed;

Definition withSharedKeys(Definition definition) {
    for (const Parameter& key : sharedKeys()) {
        if (parameterNamed(definition.parameters, key.name) == nullptr) {
            definition.parameters.push_back(key);
        }
    }
    return definition;
}

void checkSettings(const Definition& definition, const FilterStep& step) {
    const filters::Definition declared{.name = definition.name,
                                       .parameters = definition.parameters,
                                       .example = definition.example};
    filters::validate(declared, step);
    for (const Parameter& parameter : filters::parametersOf({.name = "gaussian"})) {
        const auto given = step.values.find("sigma");
        if (parameter.name == "sigma" && given != step.values.end() && given->second != 0 &&
            given->second < parameter.min) {
            throw UsageError(fmt::format("sigma cannot be {}; give 0 for no blur, or at least {}",
                                         given->second, parameter.min));
        }
    }
    if (step.sets("min") && step.sets("max") && step.values.at("max") < step.values.at("min")) {
        throw UsageError(fmt::format("min is {} and max only {}; change one", step.values.at("min"),
                                     step.values.at("max")));
    }
    // A number in sample units has no default that would suit every image.
    for (const Parameter& parameter : definition.parameters) {
        if (!parameter.optional && !filters::hasFixedDefault(parameter) &&
            !step.sets(parameter.name)) {
            throw UsageError(fmt::format("{} needs a {}; {}", step.name, parameter.name,
                                         filters::howToWrite(declared)));
        }
    }
}

} // namespace

std::span<const Definition> catalogue() {
    // clang-format off
    static const std::vector<Definition> definitions{
        FINDER(otsuFinder),
        FINDER(triangleFinder),
        FINDER(liFinder),
        FINDER(levelFinder),
        FINDER(localFinder),
        FINDER(spotsFinder),
        FINDER(nucleiFinder),
    };
    // clang-format on
    return definitions;
}

std::span<const Parameter> sharedKeys() {
    constexpr double mostPixels = 0x1p53;
    static const std::vector<Parameter> keys{
        {.name = "sigma",
         .help = "of a blur beforehand, in pixels, or 0 for none",
         .defaultValue = 0,
         .max = 200,
         .sliderMax = 10},
        {.name = "dark",
         .help = "1 for objects that are darker than their background",
         .defaultValue = 0,
         .whole = true},
        {.name = "split",
         .help = "part them at each neck that is this many pixels deep, or 0 for none",
         .defaultValue = 0,
         .max = 10'000,
         .sliderMax = 10},
        {.name = "min",
         .help = "the fewest pixels in an object",
         .defaultValue = 0,
         .max = mostPixels,
         .sliderMax = 1000,
         .whole = true},
        {.name = "max",
         .help = "the most pixels in an object; any, if it is left out",
         .defaultValue = mostPixels,
         .max = mostPixels,
         .sliderMax = 100'000,
         .whole = true,
         .optional = true},
        {.name = "holes", .help = "0 fills them", .whole = true},
        {.name = "edges", .help = "0 drops the objects that touch the border", .whole = true}};
    return keys;
}

const Definition& find(std::string_view name) {
    const auto found = std::ranges::find(catalogue(), name, &Definition::name);
    if (found != catalogue().end()) {
        return *found;
    }
    std::string names;
    for (const Definition& definition : catalogue()) {
        names += (names.empty() ? "" : ", ") + definition.name;
    }
    throw UsageError(
        fmt::format("objects: there is no method \"{}\"; choose from {}", name, names));
}

Settings::Settings(const FilterStep& step) : definition_(find(step.name)), step_(step) {
    try {
        checkSettings(definition_, step);
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("objects: {}", error.what()));
    }
}

double Settings::number(const std::string& key) const {
    if (const auto given = step_.values.find(key); given != step_.values.end()) {
        return given->second;
    }
    const Parameter* declared = parameterNamed(definition_.parameters, key);
    return declared != nullptr
               ? declared->defaultValue
               : throw Error(fmt::format("{} does not declare {}", definition_.name, key));
}

void validate(const ObjectSpec& spec) {
    static_cast<void>(Settings(spec.finder));
}

ObjectSpec parse(std::string_view text) {
    ObjectSpec spec = parseObjectSpec(text);
    validate(spec);
    return spec;
}

std::string canonical(const ObjectSpec& spec) {
    std::string text;
    for (const Parameter& parameter : find(spec.finder.name).parameters) {
        // Stored summaries and resumed runs know a spec by this order.
        if (parameter.name == "sigma" && !spec.channel.empty()) {
            text += ",channel=" + spec.channel;
        }
        const auto given = spec.finder.values.find(parameter.name);
        if (given != spec.finder.values.end() &&
            !(filters::hasFixedDefault(parameter) && given->second == parameter.defaultValue)) {
            text += fmt::format(",{}={}", parameter.name, given->second);
        }
    }
    return text.empty() ? spec.finder.name : spec.finder.name + ":" + text.substr(1);
}

ObjectSpec withFinder(const ObjectSpec& spec, const Definition& finder) {
    if (spec.finder.name == finder.name) {
        return spec;
    }
    ObjectSpec other = parseObjectSpec(finder.name + ":" + finder.example);
    other.channel = spec.channel;
    const bool sameSigma = !finder.ownSigma && !find(spec.finder.name).ownSigma;
    for (const auto& [key, value] : spec.finder.values) {
        if (parameterNamed(sharedKeys(), key) != nullptr && (key != "sigma" || sameSigma)) {
            other.finder.values[key] = value;
        }
    }
    return other;
}

} // namespace txs::finders
