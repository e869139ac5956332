#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/recipe.hpp"
#include "filters/definition.hpp"

namespace txs {
struct FilterPlan;
struct Moment;
struct ShaderMemory;
} // namespace txs

namespace txs::filters {

/// The `shader` filter, which runs a user's GLSL. docs/shaders.md describes the file.
Definition shaderFilter();

inline bool isUserShader(const FilterStep& step) {
    return step.name == "shader";
}

/// One for each scalar input, one for each component of a vector, as `tint.x`, and one for each
/// sampler, with its `.filter` and `.wrap`.
std::vector<Parameter> shaderParameters(const std::string& source);

/// Whether its text can be read far enough to know its parameters.
bool knowsParameters(const FilterStep& shader);

/// A shader's keys are not known when its settings are parsed. Now that its source is, this turns
/// lists and words into the values that they stand for. Throws UsageError.
void settleValues(FilterStep& shader);
/// It also names the images that the shader imports. Throws ShaderError if it could not run.
void settleShader(FilterStep& shader);

/// Whether a shader that is switched on keeps buffers from one frame to the next.
bool remembersFrames(std::span<const FilterStep> chain);

/// Gives each shader the frame's place. Those that work on the previous frame get `before`.
void setMoment(std::span<FilterPlan> plans, const Moment& now, const Moment& before);

/// The buffers of a chain's shaders: by whether it works on the previous frame, and its place.
using ChainMemory = std::map<std::pair<bool, std::size_t>, std::shared_ptr<const ShaderMemory>>;
/// Lets the shaders start from `before`. A run of the plans fills what it returns.
ChainMemory carryMemory(std::span<FilterPlan> plans, const ChainMemory& before);

} // namespace txs::filters
