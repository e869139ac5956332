#include "core/number.hpp"

#include <cmath>
#include <cstdint>

#include <fmt/format.h>

#include "core/parse_number.hpp"

namespace txs {

Number Number::ofWhole(__int128_t value) {
    constexpr std::int64_t mostInDouble = std::int64_t{1} << 53;
    if (value >= -mostInDouble && value <= mostInDouble) {
        return static_cast<double>(static_cast<std::int64_t>(value));
    }
    Number number(static_cast<double>(value));
    number.rest_ = static_cast<double>(value - static_cast<__int128_t>(number.nearest_));
    return number;
}

std::optional<Number> Number::parse(std::string_view text) {
    const std::optional<double> nearest = parseNumber(text);
    if (!nearest || *nearest == 0) {
        return nearest;
    }
    const char* end = text.data() + text.size();
    std::uint64_t magnitude = 0;
    const auto read =
        std::from_chars(text.data() + (text[0] == '-' || text[0] == '+' ? 1 : 0), end, magnitude);
    if (read.ec != std::errc{} || read.ptr != end) {
        return nearest;
    }
    return ofWhole(*nearest < 0 ? -__int128_t{magnitude} : __int128_t{magnitude});
}

__int128_t Number::whole() const {
    return static_cast<__int128_t>(std::nearbyint(nearest_)) + static_cast<std::int64_t>(rest_);
}

std::string toString(Number number) {
    const double nearest = number;
    const bool inFull = std::abs(nearest) >= 1e16 && std::abs(nearest) < 0x1p64;
    return inFull || !number.fitsDouble() ? fmt::format("{}", number.whole())
                                          : fmt::format("{}", nearest);
}

} // namespace txs
