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
    ImageFormat output{};
    int reach = 0;
    std::vector<Pass> passes{};
    /// If not empty, shaders/filter/separable.glsl runs both axes, on tiles of this size.
    Size separableTile{};
};

/// Takes as many steps from the front of `steps` as can run as one: a row of those that read only
/// their own pixel, or else the first.
FusedStep takeFusedStep(const Resources& resources, std::span<const FilterPlan>& steps,
                        const ImageFormat& input, Stage stage);

/// `from` and `to` are the tiles that the step reads and writes. Throws ShaderError.
GLuint filterProgram(Resources& resources, const FusedStep& step, std::size_t pass, Stage stage,
                     const ImageFormat& input, const ImageTile& from, const ImageTile& to);

} // namespace txs::gl
