#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace txs::dialects {

/// The value of a name, or nothing if it is unknown.
using Names = std::function<std::optional<double>(std::string_view name)>;

/// Arithmetic, comparisons, logic and a few functions, such as `max(floor($WIDTH / 3.0), 1)`.
/// Nothing if it is not understood.
std::optional<double> evaluate(std::string_view text, const Names& names);

} // namespace txs::dialects
