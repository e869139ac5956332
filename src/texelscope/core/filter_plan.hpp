#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/image.hpp"
#include "core/recipe.hpp"
#include "core/thread_pool.hpp"

namespace txs {

/// A value for a scalar or vector uniform of a user's shader.
struct ShaderUniform {
    enum class Kind : std::uint8_t { Float, Signed, Unsigned };
    std::string name{};
    Kind kind = Kind::Float;
    std::vector<double> values{};
};

/// One GL pass of a filter. shaders/filter/common.glsl says what its GLSL may use.
struct ShaderPass {
    /// A file under shaders/, such as "filter/scale.glsl". It defines `filterPixel`.
    std::string file{};
    /// GLSL placed before the file. Each distinct text is another program to compile.
    std::string defines{};
    /// Read by `parameter(i)`. Changing them compiles nothing.
    std::vector<float> parameters{};
    /// `shader` only: the user's GLSL, which follows the file, its path and its uniforms.
    std::string userText{};
    std::string userFile{};
    std::vector<ShaderUniform> uniforms{};
};

/// One filter step, resolved for one input format: all that a device needs to run it.
struct FilterPlan {
    std::string name{};
    ImageFormat output{};
    /// How many pixels away the step reads, over all of its passes.
    int reach = 0;
    /// Every pass but the last writes unrounded floats for the next to read.
    std::vector<ShaderPass> passes{};
    /// Empty for a filter that runs on GL only. The views never overlap.
    std::function<void(ImageView input, MutableImageView output, ThreadPool& pool)> cpu{};
    /// It treats all colours alike, and up like down, so BGR or a flipped image needs no copy.
    bool symmetric = false;
    /// The passes are two, along the rows and then across them. With RADIUS defined as the reach,
    /// they read at offsets that are known when they compile.
    bool separable = false;
};

/// A recipe, resolved likewise.
struct RecipePlan {
    std::vector<FilterPlan> steps{};
    Stage stage = Stage::Compute;
    bool limitToRegions = false;
    std::optional<Fill> fill{};
};

} // namespace txs
