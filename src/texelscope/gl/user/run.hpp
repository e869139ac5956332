#pragma once

#include <span>

#include "core/user_shader.hpp"
#include "gl/resources.hpp"

namespace txs::gl {

/// One run of a plan that has a `shader`.
struct ShaderJob {
    Resources& resources;
    const FilterPlan& plan;
    /// One for each of the plan's.
    std::span<const GpuImage> inputs;
    Stage stage;
    /// Outside it, the result is undefined.
    Rect wanted;

    [[nodiscard]] const UserShader& shader() const { return *plan.shader; }
    [[nodiscard]] const ShaderCode& code() const { return *plan.shader->code; }
};

// Both throw ShaderError.
/// Our own dialect, a tile at a time.
GpuImage runOwnShader(const ShaderJob& job);
/// Any dialect. The others see the frame as one texture.
GpuImage runUserShader(const ShaderJob& job);

} // namespace txs::gl
