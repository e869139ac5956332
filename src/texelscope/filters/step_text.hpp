#pragma once

#include <string>
#include <string_view>

#include "core/recipe.hpp"

namespace txs::filters {

/// From `NAME[:key=value,...]`, validated. It reads no file: the caller sets a shader's `source`.
FilterStep parse(std::string_view text);

/// The text that `parse` reads back.
std::string toString(const FilterStep& step);

} // namespace txs::filters
