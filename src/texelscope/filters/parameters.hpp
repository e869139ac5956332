#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "filters/definition.hpp"

namespace txs::filters {

/// Null if there is none.
inline const Parameter* parameterNamed(std::span<const Parameter> parameters,
                                       std::string_view name) {
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    return found != parameters.end() ? &*found : nullptr;
}

/// Whether leaving it out is the same as giving its default. A share of full scale is another
/// number for each sample type.
inline bool hasFixedDefault(const Parameter& parameter) {
    return !parameter.optional && !(parameter.sampleUnits && parameter.defaultValue != 0);
}

} // namespace txs::filters
