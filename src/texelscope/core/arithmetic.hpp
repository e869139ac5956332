#pragma once

#include <cstdint>
#include <type_traits>

namespace txs {

/// Neither is negative. It cannot overflow.
template <typename Whole>
constexpr Whole divideRoundingUp(Whole value, std::type_identity_t<Whole> divisor) {
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

/// The divisor is positive.
constexpr std::int64_t divideRoundingDown(std::int64_t value, std::int64_t divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

} // namespace txs
