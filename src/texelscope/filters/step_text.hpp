#pragma once

#include <string>
#include <string_view>

#include "core/recipe.hpp"
#include "filters/definition.hpp"

namespace txs::filters {

/// From `NAME[:key=value,...]`, validated. It reads no file: the caller sets a shader's `source`,
/// and each operand's `image`.
FilterStep parse(std::string_view text);
/// The same from what follows the colon.
FilterStep parse(const Definition& definition, std::string_view settings);

/// The text that `parse` reads back, with the keys in one order.
std::string toString(const FilterStep& step);

/// The same less the settings that equal their defaults, so that equal steps have one text.
std::string canonical(const FilterStep& step);

/// With its definition's `example`.
FilterStep exampleOf(const Definition& definition);
/// With defaults, and the chain's input for an image that must be named.
FilterStep newStep(const Definition& definition);

} // namespace txs::filters
