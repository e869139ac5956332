#pragma once

#include <span>
#include <vector>

#include "core/region_recipe.hpp"
#include "measures/findings.hpp"

namespace txs::engine {

/// Those that the conditions name, after `others`. Throws UsageError for one that is unknown, or
/// that holds numbers and is set against a name.
measures::Columns columnsOf(std::span<const Condition> conditions,
                            const measures::Columns& others = {});

/// The places of the regions that meet every condition. It only reads the findings, which were made
/// for `columns`. A column that differs by channel, and names none, is read in `channel`.
std::vector<std::size_t> meeting(std::span<const Condition> conditions,
                                 const measures::Findings& found, const measures::Columns& columns,
                                 std::size_t channel, int ddof = 0);

} // namespace txs::engine
