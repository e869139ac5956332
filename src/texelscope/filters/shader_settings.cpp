#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "dialects/description.hpp"
#include "dialects/files.hpp"
#include "dialects/tokens.hpp"
#include "filters/catalogue.hpp"
#include "filters/user_shader.hpp"

namespace txs::filters {
namespace {

using dialects::Input;

Parameter parameterOf(const Input& input, std::size_t component) {
    const double value = input.defaults[component];
    const bool whole = input.kind != ShaderValue::Kind::Float;
    const bool natural = input.kind == ShaderValue::Kind::Unsigned;
    const double most = whole ? double{std::numeric_limits<std::int32_t>::max()}
                              : double{std::numeric_limits<float>::max()};
    Parameter parameter{.name = input.key(component),
                        .help = input.help,
                        .defaultValue = value,
                        .min = natural ? 0 : -most,
                        .max = natural ? 2 * most + 1 : most,
                        .sliderMin = std::min(0.0, 2 * value),
                        .sliderMax = std::max(whole ? 10.0 : 1.0, 2 * value),
                        .whole = whole};
    if (!input.high.empty() && input.low[component] < input.high[component]) {
        parameter.sliderMin = input.low[component];
        parameter.sliderMax = input.high[component];
    }
    if (input.control == Input::Control::Switch) {
        parameter.min = parameter.sliderMin = 0;
        parameter.max = parameter.sliderMax = 1;
    } else if (input.uniform.empty() && input.name == dialects::groupsInput) {
        // The least that GL allows along an axis.
        parameter.max = 65535;
    }
    return parameter;
}

/// Of a switch or a menu.
double valueOfWord(const FilterStep& step, const Input& input, const std::string& word) {
    std::vector<Input::Choice> choices = input.choices;
    if (input.control == Input::Control::Switch) {
        choices = {{"true", 1}, {"false", 0}};
    }
    std::vector<std::string> labels;
    for (const Input::Choice& choice : choices) {
        if (dialects::lowerCase(choice.label) == dialects::lowerCase(word)) {
            return choice.value;
        }
        labels.push_back(choice.label);
    }
    throw UsageError(
        fmt::format("{}: {} cannot be \"{}\"; give {}", step.name, input.name, word,
                    !labels.empty() ? fmt::format("a number, or one of {}", fmt::join(labels, ", "))
                    : input.defaults.size() == 1
                        ? "a number, such as 0.5"
                        : fmt::format("{} numbers, with slashes", input.defaults.size())));
}

void settleInput(FilterStep& step, const Input& input) {
    std::vector<double> given;
    if (const auto word = step.images.extract(input.name)) {
        given = {valueOfWord(step, input, word.mapped().text())};
    } else if (auto list = step.lists.extract(input.name)) {
        given = std::move(list.mapped());
    } else if (const auto number = step.values.extract(input.name)) {
        given = {number.mapped()};
    }
    const std::size_t size = input.defaults.size();
    // One number is for every component but a colour's alpha.
    if (given.size() == 1) {
        given.assign(input.control == Input::Control::Color ? 3 : size, double{given.front()});
    }
    if (given.size() > size) {
        throw UsageError(fmt::format("{}: {} cannot be a list of {}; it has {}", step.name,
                                     input.name, given.size(), size));
    }
    for (std::size_t component = 0; component < given.size(); ++component) {
        step.values.emplace(input.key(component), given[component]);
    }
}

} // namespace

std::vector<Parameter> shaderParameters(const std::string& source) {
    const auto shader = dialects::describe(source);
    std::vector<Parameter> parameters;
    for (const Input& input : shader->inputs) {
        for (std::size_t component = 0; component < input.defaults.size(); ++component) {
            parameters.push_back(parameterOf(input, component));
        }
    }
    for (const dialects::Sampler& sampler : shader->samplers) {
        parameters.push_back({.name = sampler.name,
                              .help = "an image file, the chain's input, or the previous frame",
                              .kind = Parameter::Kind::Image,
                              .optional = sampler.readsFrame || !sampler.imported.empty()});
        if (!sampler.texture.image) {
            parameters.push_back({.name = sampler.name + ".filter",
                                  .help = "how it is read between pixels",
                                  .kind = Parameter::Kind::Choice,
                                  .optional = true,
                                  .choices = {"auto", "linear", "nearest", "mipmap"}});
            parameters.push_back({.name = sampler.name + ".wrap",
                                  .help = "what lies past its border",
                                  .kind = Parameter::Kind::Choice,
                                  .optional = true,
                                  .choices = {"auto", "clamp", "repeat", "mirror"}});
        }
    }
    return parameters;
}

bool knowsParameters(const FilterStep& shader) {
    return !shader.source.empty() && !dialects::describe(shader.source)->fault;
}

void settleValues(FilterStep& shader) {
    const auto described = dialects::describe(shader.source);
    for (const Input& input : described->inputs) {
        settleInput(shader, input);
    }
}

void settleShader(FilterStep& shader) {
    const auto described = dialects::describe(shader.source);
    const ShaderCode& code = described->code;
    if (described->fault) {
        throw code.errorAt(shader.file, described->fault->first, described->fault->second);
    }
    settleValues(shader);
    validate(shader);
    for (const dialects::Sampler& sampler : described->samplers) {
        if (sampler.readsFrame || shader.images.contains(sampler.name)) {
            continue;
        }
        if (sampler.imported.empty()) {
            throw code.errorAt(
                shader.file, sampler.line,
                fmt::format("{0} has no image; give it one, as in {0}=FILE", sampler.name));
        }
        try {
            shader.images[sampler.name] = {
                .path = dialects::besideShader(shader.file, sampler.imported)};
        } catch (const Error& error) {
            throw code.errorAt(shader.file, sampler.line, error.what());
        }
    }
}

bool remembersFrames(std::span<const FilterStep> chain) {
    return std::ranges::any_of(chain, [](const FilterStep& step) {
        return step.enabled && isUserShader(step) && dialects::describe(step.source)->remembers();
    });
}

} // namespace txs::filters
