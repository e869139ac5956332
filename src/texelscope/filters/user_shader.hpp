#pragma once

#include <string_view>
#include <vector>

#include "core/recipe.hpp"
#include "filters/definition.hpp"

namespace txs::filters {

/// The `shader` filter, which runs a user's GLSL. docs/shaders.md describes the file.
Definition shaderFilter();

inline bool isUserShader(const FilterStep& step) {
    return step.name == "shader";
}

/// One parameter for each scalar uniform, and one for each component of a vector, as `tint.x`.
std::vector<Parameter> shaderParameters(std::string_view source);

} // namespace txs::filters
