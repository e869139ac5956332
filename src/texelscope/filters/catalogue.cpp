#include "filters/catalogue.hpp"

#include <algorithm>
#include <charconv>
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

bool isUserShader(const FilterStep& step) {
    return step.name == "shader";
}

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

double parseValue(const FilterStep& step, std::string_view key, std::string_view text) {
    const std::string_view digits =
        text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    double value = 0;
    const char* last = digits.data() + digits.size();
    const auto [end, problem] = std::from_chars(digits.data(), last, value);
    if (problem != std::errc{} || end != last || !std::isfinite(value)) {
        throw UsageError(fmt::format("{}: {} cannot be \"{}\"; give a number, such as 0.5",
                                     step.name, key, text));
    }
    return value;
}

/// Where the first `key=value` ends. A path may hold commas, so it runs up to the next key.
std::size_t endOfSetting(std::string_view text) {
    std::size_t comma = text.find(',');
    if (text.starts_with("file=")) {
        for (; comma != std::string_view::npos; comma = text.find(',', comma + 1)) {
            const std::size_t next = text.find_first_of("=,/ ", comma + 1);
            if (next != std::string_view::npos && text[next] == '=') {
                break;
            }
        }
    }
    return std::min(comma, text.size());
}

void applySetting(FilterStep& step, std::string_view setting) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
        const std::vector<Parameter>& parameters = find(step.name).parameters;
        throw UsageError(fmt::format(
            "{}: \"{}\" is not key=value; {}", step.name, setting,
            isUserShader(step) ? "write shader:file=PATH"
            : parameters.empty()
                ? "this filter takes no parameters"
                : fmt::format("write, say, {}:{}=1", step.name, parameters.front().name)));
    }
    const std::string key(setting.substr(0, equals));
    const std::string_view text = setting.substr(equals + 1);
    const bool isFile = isUserShader(step) && key == "file";
    if (isFile ? !step.file.empty() : step.values.contains(key)) {
        throw UsageError(fmt::format("{}: {} is given twice; keep one", step.name, key));
    }
    if (isFile) {
        step.file = text;
    } else {
        step.values[key] = parseValue(step, key, text);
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

FilterStep parse(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    FilterStep step{.name = find(text.substr(0, colon)).name};
    for (text.remove_prefix(colon); text.size() > 1;) {
        text.remove_prefix(1);
        const std::size_t end = endOfSetting(text);
        applySetting(step, text.substr(0, end));
        text.remove_prefix(end);
    }
    validate(step);
    return step;
}

std::string toString(const FilterStep& step) {
    std::string settings = step.file.empty() ? "" : ",file=" + step.file;
    for (const auto& [key, value] : step.values) {
        settings += fmt::format(",{}={}", key, value);
    }
    return settings.empty() ? step.name : step.name + ":" + settings.substr(1);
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
        plans.push_back(find(step.name).plan(step, format));
        format = plans.back().output;
    }
    return plans;
}

void runOnCpu(const FilterPlan& plan, ImageView input, MutableImageView output, ThreadPool& pool,
              Timeline* timeline) {
    if (!plan.cpu) {
        throw UsageError(fmt::format("the {} filter runs on GL only", plan.name));
    }
    const CpuStage stage(timeline, "filter " + plan.name,
                         input.format.bytes() + plan.output.bytes());
    plan.cpu(input, output, pool);
}

} // namespace txs::filters
