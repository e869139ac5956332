#include "engine/job/option_texts.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/error.hpp"
#include "io/strings.hpp"

namespace txs::engine {

std::optional<std::uint64_t> parseWhole(std::string_view text) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) {
        return std::nullopt;
    }
    return value;
}

std::vector<std::string> partsBetween(char separator, const std::string& text) {
    std::vector<std::string> parts(1);
    for (const char character : text) {
        character == separator ? parts.push_back({}) : parts.back().push_back(character);
    }
    return parts;
}

std::string OptionTexts::text(std::string_view option) const {
    const auto found = options.find(option);
    return found == options.end() ? std::string() : found->second.back();
}

std::vector<std::string> OptionTexts::all(std::string_view option) const {
    const auto found = options.find(option);
    return found == options.end() ? std::vector<std::string>() : found->second;
}

std::uint64_t OptionTexts::whole(std::string_view option, std::uint64_t fallback,
                                 std::uint64_t least, std::uint64_t most) const {
    if (!has(option)) {
        return fallback;
    }
    const std::optional<std::uint64_t> value = parseWhole(text(option));
    if (!value || *value < least || *value > most) {
        reject(option, fmt::format("a whole number from {} to {}", least, most));
    }
    return *value;
}

int OptionTexts::integer(std::string_view option, int fallback, int least, int most) const {
    return static_cast<int>(whole(option, static_cast<std::uint64_t>(fallback),
                                  static_cast<std::uint64_t>(least),
                                  static_cast<std::uint64_t>(most)));
}

std::optional<std::size_t> OptionTexts::choice(std::string_view option,
                                               const std::vector<std::string>& names) const {
    if (!has(option)) {
        return std::nullopt;
    }
    const auto found = std::ranges::find(names, io::lowerCase(text(option)));
    if (found == names.end()) {
        reject(option, fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "),
                                   names.back()));
    }
    return static_cast<std::size_t>(found - names.begin());
}

void OptionTexts::reject(std::string_view option, std::string_view expected) const {
    throw UsageError(fmt::format("{} takes {}, not '{}'", option, expected, text(option)));
}

void OptionTexts::forbidTogether(std::string_view one, std::string_view other) const {
    if (has(one) && has(other)) {
        throw UsageError(fmt::format("give {} or {}, not both", one, other));
    }
}

void OptionTexts::set(std::string_view option, std::string value) {
    options[std::string(option)] = {std::move(value)};
}

OptionTexts OptionTexts::over(const OptionTexts& others) const {
    OptionTexts both = *this;
    both.options.insert(others.options.begin(), others.options.end());
    return both;
}

} // namespace txs::engine
