#include "core/wide256.hpp"

#include <algorithm>
#include <cstdint>

namespace txs {

Wide256 operator*(const Wide256& first, const Wide256& second) {
    const auto lower = [](__uint128_t value) { return value & UINT64_MAX; };
    Wide256 product(lower(first.low_) * lower(second.low_));
    product.high_ = (first.low_ >> 64) * (second.low_ >> 64) + first.high_ * second.low_ +
                    first.low_ * second.high_;
    for (const __uint128_t cross :
         {lower(first.low_) * (second.low_ >> 64), (first.low_ >> 64) * lower(second.low_)}) {
        product += cross << 64;
        product.high_ += cross >> 64;
    }
    return product;
}

Wide256 Wide256::square(__int128_t value) {
    const auto bits = static_cast<__uint128_t>(value);
    const Wide256 magnitude = value < 0 ? -bits : bits;
    return magnitude * magnitude;
}

std::optional<Wide256> Wide256::parse(std::string_view digits) {
    if (digits.empty() || digits.size() > 77 ||
        digits.find_first_not_of("0123456789") != std::string_view::npos) {
        return std::nullopt;
    }
    Wide256 value;
    for (const char digit : digits) {
        value = value * 10U + static_cast<unsigned>(digit - '0');
    }
    return value;
}

Wide256::operator double() const {
    const auto low = static_cast<double>(low_);
    return high_ == 0 ? low : static_cast<double>(high_) * 0x1p128 + low;
}

std::string toString(Wide256 value) {
    std::string digits;
    do {
        const __uint128_t upper = (value.high_ % 10) << 64 | value.low_ >> 64;
        const __uint128_t lower = (upper % 10) << 64 | (value.low_ & UINT64_MAX);
        value.high_ /= 10;
        value.low_ = (upper / 10) << 64 | lower / 10;
        digits += static_cast<char>('0' + static_cast<int>(lower % 10));
    } while (value != 0U);
    std::reverse(digits.begin(), digits.end());
    return digits;
}

} // namespace txs
