#pragma once

#include "core/recipe.hpp"

// Jobs that start from no image.

namespace txs::engine {

/// Whether the first step that is switched on is a shader that reads no frame. It has its source.
bool needsNoInput(const FilterChain& chain);

} // namespace txs::engine
