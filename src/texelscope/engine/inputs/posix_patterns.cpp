#include <algorithm>
#include <memory>
#include <optional>

#include <fmt/core.h>
#include <glob.h>

#include "core/error.hpp"
#include "engine/inputs/natural_order.hpp"
#include "engine/inputs/patterns.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

constexpr std::size_t mostNamedByRanges = 10'000'000;

/// Its first range, "{A..B}", as the text around it and between.
struct NumberRange {
    std::string before{};
    std::string first{};
    std::string last{};
    std::string after{};
};

std::optional<NumberRange> firstRangeOf(const std::string& pattern) {
    const auto isNumber = [](const std::string& text) {
        return !text.empty() && text.size() < 19 && std::ranges::all_of(text, io::isDigit);
    };
    for (std::size_t dots = 0; (dots = pattern.find("..", dots + 1)) != std::string::npos;) {
        const std::size_t open = pattern.rfind('{', dots);
        const std::size_t close = pattern.find('}', dots);
        if (open == std::string::npos || close == std::string::npos) {
            continue;
        }
        NumberRange range{pattern.substr(0, open), pattern.substr(open + 1, dots - open - 1),
                          pattern.substr(dots + 2, close - dots - 2), pattern.substr(close + 1)};
        if (isNumber(range.first) && isNumber(range.last)) {
            return range;
        }
    }
    return std::nullopt;
}

/// `copies` is how many times the earlier ranges repeat it.
void expandInto(const std::string& pattern, std::uint64_t copies, std::vector<std::string>& paths) {
    if (const std::optional<NumberRange> range = firstRangeOf(pattern)) {
        const std::uint64_t first = std::stoull(range->first);
        const std::uint64_t last = std::stoull(range->last);
        const std::uint64_t count = first <= last ? last - first + 1 : 0;
        if (count > mostNamedByRanges / copies) {
            throw FileError(pattern, fmt::format("a pattern's ranges name at most {} files; use "
                                                 "* or a folder",
                                                 mostNamedByRanges));
        }
        for (std::uint64_t number = first; number <= last; ++number) {
            expandInto(
                fmt::format("{}{:0{}}{}", range->before, number, range->first.size(), range->after),
                copies * count, paths);
        }
        return;
    }
    if (!isPattern(pattern)) {
        paths.push_back(pattern);
        return;
    }
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> freeing(&found, ::globfree);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only its expansion of ~ is not.
    ::glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, nullptr, &found);
    const auto added = paths.insert(paths.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    std::sort(added, paths.end(), naturalLess);
}

} // namespace

bool isPattern(std::string_view path) {
    return path.find_first_of("*?[{") != std::string_view::npos;
}

std::vector<std::string> expandPattern(const std::string& pattern) {
    std::vector<std::string> paths;
    expandInto(pattern, 1, paths);
    if (paths.empty()) {
        throw FileError(pattern, "no file has this name, or matches it; check the path");
    }
    return paths;
}

} // namespace txs::engine
