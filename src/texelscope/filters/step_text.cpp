#include "filters/step_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "filters/catalogue.hpp"
#include "filters/parameters.hpp"
#include "filters/user_shader.hpp"

namespace txs::filters {
namespace {

/// Null for a shader's uniform, and for a key that `validate` will refuse.
const Parameter* declared(const Definition& definition, std::string_view key) {
    return parameterNamed(definition.parameters, key);
}

/// Where the first `key=value` ends. A path may hold commas, so it runs up to the next key.
std::size_t endOfSetting(const Definition& definition, std::string_view text) {
    std::size_t comma = text.find(',');
    const Parameter* parameter = declared(definition, text.substr(0, text.find('=')));
    const bool isFile = parameter != nullptr && parameter->kind == Parameter::Kind::File;
    const std::string_view first = text.substr(0, comma);
    // A shader's keys are not known until its file is read.
    const bool anyKey = isFile || (parameter == nullptr && definition.name == "shader" &&
                                   !parseNumber(first.substr(first.find('=') + 1)));
    if (anyKey || (parameter != nullptr && parameter->kind == Parameter::Kind::Image)) {
        for (; comma != std::string_view::npos; comma = text.find(',', comma + 1)) {
            const std::size_t next = text.find_first_of("=,/ ", comma + 1);
            if (next != std::string_view::npos && text[next] == '=' &&
                (anyKey ||
                 declared(definition, text.substr(comma + 1, next - comma - 1)) != nullptr)) {
                break;
            }
        }
    }
    return std::min(comma, text.size());
}

/// Empty unless all between its slashes are finite numbers.
std::vector<double> numbersIn(std::string_view text) {
    std::vector<double> list;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find('/', start), text.size());
        const std::optional<double> value = parseNumber(text.substr(start, end - start));
        if (!value || !std::isfinite(*value)) {
            return {};
        }
        list.push_back(*value);
        start = end + 1;
    }
    return list;
}

/// By its look alone. `settleShader` has the last word.
Parameter::Kind kindInShader(std::string_view key, std::string_view text) {
    if (key.ends_with(".wrap") || key.ends_with(".filter")) {
        return Parameter::Kind::Choice;
    }
    const bool numbers = parseNumber(text.substr(0, text.find('/'))) &&
                         parseNumber(text.substr(text.rfind('/') + 1));
    return numbers || text.empty() ? Parameter::Kind::List : Parameter::Kind::Image;
}

void applySetting(const Definition& definition, FilterStep& step, const std::string& key,
                  std::string_view text) {
    const Parameter* parameter = declared(definition, key);
    const Parameter::Kind kind = parameter != nullptr ? parameter->kind
                                 : isUserShader(step) ? kindInShader(key, text)
                                                      : Parameter::Kind::Choice;
    if (kind == Parameter::Kind::File ? !step.file.empty() : step.sets(key)) {
        throw UsageError(fmt::format("{}: {} is given twice; keep one", step.name, key));
    }
    const std::vector<double> numbers = numbersIn(text);
    if (kind == Parameter::Kind::File) {
        step.file = text;
    } else if (kind == Parameter::Kind::Image) {
        step.images[key] = Operand::named(text);
    } else if (kind == Parameter::Kind::List && numbers.size() > 1) {
        step.lists[key] = numbers;
    } else if (kind != Parameter::Kind::Choice && numbers.size() == 1) {
        step.values[key] = numbers.front();
    } else if (kind == Parameter::Kind::Choice || parameter != nullptr) {
        // Where a number belongs, `validate` says which would do.
        step.choices[key] = text;
    } else {
        throw UsageError(fmt::format("{}: {} cannot be \"{}\"; give a number, such as 0.5",
                                     step.name, key, text));
    }
}

/// Each `key=text` that would do as a step's only setting.
std::vector<std::string> settingsTaking(const Definition& definition, std::string_view text) {
    std::vector<std::string> settings;
    for (const Parameter& parameter : definition.parameters) {
        if (!parameter.isNumeric() && !numbersIn(text).empty()) {
            continue;
        }
        try {
            FilterStep step{.name = definition.name};
            applySetting(definition, step, parameter.name, text);
            validate(definition, step);
            settings.push_back(fmt::format("{}:{}={}", definition.name, parameter.name, text));
        } catch (const UsageError&) {
            continue;
        }
    }
    return settings;
}

/// For a value with no key, which follows that of `before`, or is the `only` setting.
std::string remedyForBare(const Definition& definition, std::string_view text,
                          const Parameter* before, bool only) {
    if (before != nullptr && before->kind == Parameter::Kind::List && parseNumber(text)) {
        return fmt::format("put slashes between the numbers of {}", before->name);
    }
    std::vector<std::string> settings =
        only ? settingsTaking(definition, text) : std::vector<std::string>();
    if (settings.empty()) {
        return howToWrite(definition);
    }
    const std::string last = std::move(settings.back());
    settings.pop_back();
    return fmt::format("write {}{}{}", fmt::join(settings, ", "), settings.empty() ? "" : " or ",
                       last);
}

} // namespace

FilterStep parse(const Definition& definition, std::string_view settings) {
    FilterStep step{.name = definition.name};
    std::string key;
    for (std::string_view rest = settings; !rest.empty();) {
        const std::string_view setting = rest.substr(0, endOfSetting(definition, rest));
        const std::size_t equals = setting.find('=');
        if (equals == std::string_view::npos) {
            throw UsageError(
                fmt::format("{}: \"{}\" is not key=value; {}", step.name, setting,
                            remedyForBare(definition, setting, declared(definition, key),
                                          setting == settings)));
        }
        key = setting.substr(0, equals);
        applySetting(definition, step, key, setting.substr(equals + 1));
        rest.remove_prefix(std::min(setting.size() + 1, rest.size()));
    }
    validate(definition, step);
    return step;
}

FilterStep parse(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    return parse(find(text.substr(0, colon)), text.substr(std::min(colon + 1, text.size())));
}

std::string toString(const FilterStep& step) {
    std::map<std::string, std::string> texts = step.choices;
    for (const auto& [key, value] : step.values) {
        texts[key] = fmt::format("{}", value);
    }
    for (const auto& [key, list] : step.lists) {
        texts[key] = fmt::format("{}", fmt::join(list, "/"));
    }
    for (const auto& [key, operand] : step.images) {
        texts[key] = operand.text();
    }
    std::string settings = step.file.empty() ? "" : ",file=" + step.file;
    for (const auto& [key, text] : texts) {
        settings += fmt::format(",{}={}", key, text);
    }
    return settings.empty() ? step.name : step.name + ":" + settings.substr(1);
}

std::string canonical(const FilterStep& step) {
    FilterStep plain = step;
    // Adding zero turns -0 into 0.
    for (auto& [key, value] : plain.values) {
        value += 0.0;
    }
    for (auto& [key, list] : plain.lists) {
        std::ranges::for_each(list, [](double& value) { value += 0.0; });
    }
    for (const Parameter& parameter : parametersOf(step)) {
        const bool fixed = hasFixedDefault(parameter);
        if (const auto set = plain.values.find(parameter.name);
            fixed && set != plain.values.end() && set->second == parameter.defaultValue) {
            plain.values.erase(set);
        }
        if (const auto set = plain.choices.find(parameter.name);
            fixed && set != plain.choices.end() && !parameter.choices.empty() &&
            set->second == parameter.choices.front()) {
            plain.choices.erase(set);
        }
    }
    return toString(plain);
}

FilterStep exampleOf(const Definition& definition) {
    return parse(definition, definition.example);
}

FilterStep newStep(const Definition& definition) {
    FilterStep step{.name = definition.name};
    for (const Parameter& parameter : definition.parameters) {
        if (parameter.kind == Parameter::Kind::Image && !parameter.optional) {
            step.images[parameter.name] = {Operand::Kind::Input};
        }
    }
    return step;
}

} // namespace txs::filters
