#include "filters/step_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "filters/catalogue.hpp"
#include "filters/user_shader.hpp"

namespace txs::filters {
namespace {

double parseValue(const FilterStep& step, std::string_view key, std::string_view text) {
    const std::optional<double> value = parseNumber(text);
    if (!value || !std::isfinite(*value)) {
        throw UsageError(fmt::format("{}: {} cannot be \"{}\"; give a number, such as 0.5",
                                     step.name, key, text));
    }
    return *value;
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

} // namespace txs::filters
