#include "core/object_spec.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"

namespace txs {
namespace {

constexpr std::array<std::string_view, 3> levelMethodNames{"otsu", "triangle", "level"};

std::string_view withoutSpaces(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string inLowerCase(std::string_view text) {
    std::string word(withoutSpaces(text));
    for (char& letter : word) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return word;
}

struct ObjectSetting {
    std::string key;
    std::string_view text;

    [[noreturn]] void reject(std::string_view expected) const {
        throw UsageError(fmt::format("objects: {} cannot be \"{}\"; give {}", key, text, expected));
    }
    [[nodiscard]] double number(std::string_view expected) const {
        const std::optional<double> value = parseNumber(text);
        if (!value || !std::isfinite(*value)) {
            reject(expected);
        }
        return *value;
    }
    [[nodiscard]] std::uint64_t whole(double most, std::string_view expected) const {
        const double value = number(expected);
        if (value < 0 || value > most || value != std::floor(value)) {
            reject(expected);
        }
        return static_cast<std::uint64_t>(value);
    }
    [[nodiscard]] bool flag() const { return whole(1, "0 or 1") == 1; }
    [[nodiscard]] std::uint64_t pixels() const { return whole(0x1p53, "a whole number of pixels"); }

    void applyTo(ObjectSpec& spec) const {
        if (key == "value") {
            spec.value = number("a number, in sample units");
        } else if (key == "channel") {
            constexpr std::string_view expected = "a channel's number, from 0, or its name";
            if (text.empty()) {
                reject(expected);
            }
            spec.channel =
                parseNumber(text) ? std::to_string(whole(1 << 30, expected)) : std::string(text);
        } else if (key == "sigma") {
            constexpr std::string_view expected = "0 for no blur, or from 0.1 to 200";
            spec.sigma = number(expected);
            if (spec.sigma != 0 && (spec.sigma < 0.1 || spec.sigma > 200)) {
                reject(expected);
            }
        } else if (key == "dark") {
            spec.dark = flag();
        } else if (key == "min") {
            spec.min = pixels();
        } else if (key == "max") {
            spec.max = pixels();
        } else if (key == "holes") {
            spec.keepHoles = flag();
        } else if (key == "edges") {
            spec.keepEdges = flag();
        } else {
            throw UsageError(fmt::format("objects: there is no key \"{}\"; use value, channel, "
                                         "sigma, dark, min, max, holes or edges",
                                         key));
        }
    }
};

} // namespace

ObjectSpec parseObjectSpec(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    const auto* method = std::find(levelMethodNames.begin(), levelMethodNames.end(),
                                   inLowerCase(text.substr(0, colon)));
    if (method == levelMethodNames.end()) {
        throw UsageError(
            fmt::format("objects: there is no method \"{}\"; use otsu, triangle or level:value=V",
                        text.substr(0, colon)));
    }
    ObjectSpec spec{.method = static_cast<LevelMethod>(method - levelMethodNames.begin())};
    std::set<std::string> given;
    for (text.remove_prefix(colon); text.size() > 1;) {
        text.remove_prefix(1);
        const std::string_view pair = text.substr(0, text.find(','));
        const std::size_t equals = pair.find('=');
        if (equals == std::string_view::npos) {
            throw UsageError(fmt::format(
                "objects: \"{}\" is not key=value; write, say, level:value=0.5,min=20", pair));
        }
        const ObjectSetting setting{inLowerCase(pair.substr(0, equals)),
                                    withoutSpaces(pair.substr(equals + 1))};
        if (!given.insert(setting.key).second) {
            throw UsageError(fmt::format("objects: {} is given twice; keep one", setting.key));
        }
        setting.applyTo(spec);
        text.remove_prefix(pair.size());
    }
    if (given.contains("value") != (spec.method == LevelMethod::Level)) {
        throw UsageError(spec.method == LevelMethod::Level
                             ? "objects: level needs a value; write, say, level:value=100"
                             : fmt::format("objects: {} finds its own level; drop value, or use "
                                           "the method level",
                                           *method));
    }
    if (spec.max && *spec.max < spec.min) {
        throw UsageError(
            fmt::format("objects: min is {} and max only {}; change one", spec.min, *spec.max));
    }
    return spec;
}

std::string toString(const ObjectSpec& spec) {
    std::string text(levelMethodNames.at(static_cast<std::size_t>(spec.method)));
    char separator = ':';
    const auto add = [&](bool wanted, std::string_view key, const auto& value) {
        if (wanted) {
            text += fmt::format("{}{}={}", separator, key, value);
            separator = ',';
        }
    };
    add(spec.method == LevelMethod::Level, "value", spec.value);
    add(!spec.channel.empty(), "channel", spec.channel);
    add(spec.sigma != 0, "sigma", spec.sigma);
    add(spec.dark, "dark", 1);
    add(spec.min > 0, "min", spec.min);
    add(spec.max.has_value(), "max", spec.max.value_or(0));
    add(!spec.keepHoles, "holes", 0);
    add(!spec.keepEdges, "edges", 0);
    return text;
}

} // namespace txs
