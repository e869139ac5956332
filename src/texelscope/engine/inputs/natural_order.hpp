#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace txs::engine {

/// Runs of digits compare as numbers and ASCII letters without case, so "a2" precedes "A10".
/// Names that are equal by those rules compare as bytes.
bool naturalLess(std::string_view a, std::string_view b);

/// The positions of the names, sorted by `naturalLess`.
std::vector<std::uint32_t> naturalOrder(std::span<const std::string_view> names);

} // namespace txs::engine
