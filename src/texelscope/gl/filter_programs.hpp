#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/pass_chain.hpp"
#include "gl/resources.hpp"

namespace txs::gl {

/// What shaders/filter/main.glsl reads: the step's input, the pass before, and the earlier ones.
/// The further inputs follow.
inline constexpr std::size_t passReads = 2 + ShaderPass::mostReads;
/// More than these go in a storage buffer.
inline constexpr std::size_t mostUniformParameters = 4000;

/// One pass of joined steps, on the channels from `firstChannel` on.
struct PassOnTile {
    const JoinedSteps& steps;
    std::size_t index = 0;
    Stage stage = Stage::Compute;
    int firstChannel = 0;
    /// The type of each of the `passReads` that it has.
    std::array<std::optional<SampleType>, passReads> reads{};
    /// If not empty, shaders/filter/separable.glsl runs both axes, on tiles of this size.
    Size separableTile{};

    [[nodiscard]] const ShaderPass& own() const { return steps.head().passes[index]; }
    /// Its own, and then those of each step that has joined it.
    [[nodiscard]] std::vector<float> parameters() const;
    /// The invocations of a work group, and the rows of calls that each makes.
    [[nodiscard]] Size group(const Tuning& tuning) const;
    [[nodiscard]] int rows(const Tuning& tuning) const;
};

/// Empty unless both passes should share a dispatch.
Size separableTileFor(const Resources& resources, const FilterPlan& plan, Stage stage);

/// Throws ShaderError.
GLuint filterProgram(Resources& resources, const PassOnTile& pass);

} // namespace txs::gl
