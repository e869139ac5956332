#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace txs::engine {

/// Options as text, by their flags, such as "--nodata". A switch that is on has any one value.
/// A value that does not suit its option is a UsageError.
struct OptionTexts {
    std::map<std::string, std::vector<std::string>, std::less<>> options{};

    [[nodiscard]] bool has(std::string_view option) const { return options.contains(option); }
    /// Empty if the option was not given.
    [[nodiscard]] std::string text(std::string_view option) const;
    [[nodiscard]] std::vector<std::string> all(std::string_view option) const;
    [[nodiscard]] std::uint64_t whole(std::string_view option, std::uint64_t fallback,
                                      std::uint64_t least, std::uint64_t most) const;
    [[nodiscard]] int integer(std::string_view option, int fallback, int least, int most) const;
    /// The value's position among two or more names, in any letter case.
    [[nodiscard]] std::optional<std::size_t> choice(std::string_view option,
                                                    const std::vector<std::string>& names) const;

    /// Throws, saying what the option takes.
    [[noreturn]] void reject(std::string_view option, std::string_view expected) const;
    void forbidTogether(std::string_view one, std::string_view other) const;

    void set(std::string_view option, std::string value = {});
    /// These, and those of the others that are not among them.
    [[nodiscard]] OptionTexts over(const OptionTexts& others) const;
    bool operator==(const OptionTexts&) const = default;
};

/// Digits only.
std::optional<std::uint64_t> parseWhole(std::string_view text);
/// Empty ones included, so there is at least one.
std::vector<std::string> partsBetween(char separator, const std::string& text);

} // namespace txs::engine
