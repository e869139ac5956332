#include "cli/arguments.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::cli {

std::string Arguments::required(std::string_view option) const {
    if (!has(option)) {
        throw UsageError(fmt::format("{} is missing", option == "--output" ? "-o" : option));
    }
    return text(option);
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

} // namespace txs::cli
