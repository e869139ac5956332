#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/image.hpp"
#include "core/missing.hpp"
#include "core/recipe.hpp"
#include "core/transform.hpp"

namespace txs {

namespace cpu {
struct Step;
}
namespace device {
class Device;
class Frame;
} // namespace device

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

/// The pixels of an Operand, in ordinary memory.
struct StepImage {
    ImageView pixels{};
    MissingSamples missing{};
    /// It keeps the pixels.
    std::shared_ptr<const void> owner{};
    /// Of a file's samples, for the identity of a run.
    std::uint64_t checksum = 0;
    /// For pixels of no kernel type. It saves converting them for each frame.
    std::shared_ptr<const StepImage> asFloats{};
};

/// Its `asFloats`, or else a new copy as f32.
std::shared_ptr<const StepImage> inFloats(const StepImage& image);

/// What a step reads: an image or, with none, a result of its chain. Result 0 is the chain's input,
/// and result n that of its nth plan.
struct StepInput {
    ImageFormat format{};
    std::size_t result = 0;
    std::shared_ptr<const StepImage> image{};
};

inline constexpr std::size_t mostStepInputs = 3;

/// One step, resolved for the formats of its inputs: all that a device needs to run it. A filter
/// may be several.
struct FilterPlan {
    std::string name{};
    ImageFormat output{};
    /// How many pixels of its first input the step reads around a place, over all of its passes.
    int reach = 0;
    /// Every pass but the last writes unrounded floats for the next to read.
    std::vector<ShaderPass> passes{};
    /// Null for a filter that runs on GL only.
    std::shared_ptr<const cpu::Step> cpu{};
    /// It treats all colours alike, and up like down, so BGR or a flipped image needs no copy.
    bool symmetric = false;
    /// The passes are two, along the rows and then across them. With RADIUS defined as the reach,
    /// they read at offsets that are known when they compile.
    bool separable = false;
    /// Alpha passes through. A step that blurs, ranks or moves pixels treats it as any channel.
    bool keepsAlpha = true;
    /// Those after the first have the output's size, and are read at each pixel's own place.
    std::vector<StepInput> inputs{};
    /// Where a point of the first input goes, if the step moves pixels.
    std::optional<Transform> moves{};
    /// For a step that depends on figures of all of its first input, such as percentiles: it gives
    /// the plan whose `passes` and `cpu` are run.
    std::function<FilterPlan(device::Device&, const device::Frame& input)> fit{};

    /// The rectangle of an input that a rectangle of the output is made from.
    [[nodiscard]] Rect needs(std::size_t input, const Rect& area) const;
    /// Widens the rectangles of the results that it reads by those.
    void addNeeds(const Rect& area, std::span<Rect> results) const;
};

/// The number of the last plan that reads a result, from 1, or the result's own if none does.
std::size_t lastReader(std::span<const FilterPlan> steps, std::size_t result);
/// Whether a result is the first input of the next plan, and no other input at all.
bool feedsOnlyNext(std::span<const FilterPlan> steps, std::size_t result);
/// Where a point of the chain's input goes. Nothing if no step moves pixels.
std::optional<Transform> movementOf(std::span<const FilterPlan> steps);

/// A recipe, resolved likewise.
struct RecipePlan {
    std::vector<FilterPlan> steps{};
    Stage stage = Stage::Compute;
    bool limitToRegions = false;
    std::optional<Fill> fill{};
};

} // namespace txs
