#pragma once

#include <span>
#include <string>
#include <vector>

#include "gl/resources.hpp"

namespace txs::gl {

/// One step of a chain, or several that run as one, in the passes that this driver will run.
struct FusedStep {
    struct Pass {
        /// The filters' own text, with whatever joins it up.
        std::string text{};
        std::vector<float> parameters{};
        /// The first of the passes that it stands for.
        const ShaderPass* origin = nullptr;
    };

    std::string name{};
    /// Those that it stands for. It has the inputs of the first, and the output of the last.
    std::span<const FilterPlan> plans{};
    std::vector<Pass> passes{};
    /// If not empty, shaders/filter/separable.glsl runs both axes, on tiles of this size.
    Size separableTile{};
};

/// As many steps from `first` on as can run as one: a row of those that read only their own pixel,
/// or else that one.
FusedStep fuseFrom(const Resources& resources, std::span<const FilterPlan> steps, std::size_t first,
                   Stage stage);

/// `from` and `to` are tiles that the step reads and writes. Throws ShaderError.
GLuint filterProgram(Resources& resources, const FusedStep& step, std::size_t pass, Stage stage,
                     const ImageTile& from, const ImageTile& to);

} // namespace txs::gl
