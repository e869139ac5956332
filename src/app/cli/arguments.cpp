#include "cli/arguments.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::cli {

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

std::string Arguments::text(std::string_view option) const {
    const auto found = options.find(option);
    return found == options.end() ? std::string() : found->second.back();
}

std::vector<std::string> Arguments::all(std::string_view option) const {
    const auto found = options.find(option);
    return found == options.end() ? std::vector<std::string>() : found->second;
}

std::string Arguments::required(std::string_view option) const {
    if (!has(option)) {
        throw UsageError(fmt::format("{} is missing", option == "--output" ? "-o" : option));
    }
    return text(option);
}

std::uint64_t Arguments::whole(std::string_view option, std::uint64_t fallback, std::uint64_t least,
                               std::uint64_t most) const {
    if (!has(option)) {
        return fallback;
    }
    const std::optional<std::uint64_t> value = parseWhole(text(option));
    if (!value || *value < least || *value > most) {
        reject(option, fmt::format("a whole number from {} to {}", least, most));
    }
    return *value;
}

int Arguments::integer(std::string_view option, int fallback, int least, int most) const {
    return static_cast<int>(whole(option, static_cast<std::uint64_t>(fallback),
                                  static_cast<std::uint64_t>(least),
                                  static_cast<std::uint64_t>(most)));
}

std::optional<Size> Arguments::size(std::string_view option) const {
    if (!has(option)) {
        return std::nullopt;
    }
    const std::string value = text(option);
    const std::size_t cross = value.find_first_of("xX");
    const std::uint64_t width = parseWhole(value.substr(0, cross)).value_or(0);
    const std::uint64_t height = parseWhole(value.substr(cross + 1)).value_or(0);
    if (cross == std::string::npos || std::min(width, height) == 0 ||
        std::max(width, height) > std::numeric_limits<int>::max()) {
        reject(option, "a width and a height, such as 1920x1080");
    }
    return Size{static_cast<int>(width), static_cast<int>(height)};
}

std::optional<std::size_t> Arguments::choice(std::string_view option,
                                             std::initializer_list<std::string_view> names) const {
    if (!has(option)) {
        return std::nullopt;
    }
    const auto* found = std::find(names.begin(), names.end(), text(option));
    if (found == names.end()) {
        std::string expected;
        for (const std::string_view& name : names) {
            expected += &name == names.begin() ? "" : &name == names.end() - 1 ? " or " : ", ";
            expected += name;
        }
        reject(option, expected);
    }
    return static_cast<std::size_t>(found - names.begin());
}

void Arguments::reject(std::string_view option, std::string_view expected) const {
    throw UsageError(fmt::format("{} takes {}, not '{}'", option, expected, text(option)));
}

void Arguments::forbidTogether(std::string_view one, std::string_view other) const {
    if (has(one) && has(other)) {
        throw UsageError(fmt::format("give {} or {}, not both", one, other));
    }
}

} // namespace txs::cli
