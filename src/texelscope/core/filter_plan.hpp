#pragma once

#include <array>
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

class Survey;
struct UserShader;
struct Windows;

/// One pass of a filter on GL or CUDA. shaders/filter/common.glsl says what its file may use.
struct ShaderPass {
    /// The ending of its function's name.
    enum class Kind : std::uint8_t { Point, Pixel, Run, Count, Table };
    static constexpr std::size_t mostReads = 4;

    /// A file under shaders/, such as "filter/scale.glsl", and the function in it that is run.
    std::string file{};
    std::string entry = "filterPixel";
    /// Read by `parameter(i)`. There may be any number, and changing them compiles nothing.
    std::vector<float> parameters{};
    /// Read by `constant(i)`. On GL, each set is another program to compile.
    std::array<int, 4> constants{};
    /// The block of pixels that one call of a Run makes.
    Size run{1, 1};
    /// Roughly, the reads for each pixel, by which a long pass is sliced. 0 is a row of the reach.
    int taps = 0;
    /// How many times a Table is called.
    int invocations = 0;

    // The result of any pass but the last.
    /// F32 is unrounded. U32 keeps the bits of the floats, and so holds any word.
    SampleType type = SampleType::F32;
    /// 0 and empty stand for the input's.
    int channels = 0;
    Size size{};
    /// The part of it that a rectangle of the plan's output is made from. By default that is all of
    /// a `size` of its own, or else the part of the input that the plan needs.
    std::function<Rect(const Rect& output)> area{};

    /// The numbers, from 0, of the passes that `earlier` reads.
    std::vector<std::size_t> reads{};
    /// For `picked`, in a pass with no `reads`: the input's channel for each of the output's.
    std::vector<int> picks{};

    [[nodiscard]] Kind kind() const;
};

/// The pixels of an Operand, in ordinary memory.
struct StepImage {
    ImageView pixels{};
    MissingSamples missing{};
    /// It keeps the pixels.
    std::shared_ptr<const void> owner{};
    /// For pixels of no kernel type. It saves converting them for each frame.
    std::shared_ptr<const StepImage> asFloats{};
    /// For an image that is too large to hold. `pixels` then has only its format.
    std::shared_ptr<const Windows> windows{};
    /// With those: reads all of it the first time, for a frame that is worked on in one piece.
    std::function<const StepImage&()> readWhole{};

    /// With all its pixels.
    [[nodiscard]] const StepImage& held() const { return windows ? readWhole() : *this; }
};

std::shared_ptr<const StepImage> inWindows(const ImageFormat& format, Windows windows);
/// In its own positions, with its pixels.
std::shared_ptr<const StepImage> partOf(const std::shared_ptr<const StepImage>& image,
                                        const Rect& area);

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
    /// A result depends on its place only modulo this.
    int period = 1;
    /// Any that are Counts or Tables come first.
    std::vector<ShaderPass> passes{};
    /// For a step that must know where a pixel lies: its passes, if its first input and its output
    /// are only those windows of the frames. The input's holds what the output's `needs`.
    std::function<std::vector<ShaderPass>(const Rect& input, const Rect& output)> passesOn{};
    /// Null for a filter that runs on GL only.
    std::shared_ptr<const cpu::Step> cpu{};
    /// It treats all colours alike, and up like down, so BGR or a flipped image needs no copy.
    bool symmetric = false;
    /// The passes are two Pixels with one file and one list of parameters, along the rows and then
    /// across them. With `reach()` a constant, they read at offsets that are known when they
    /// compile.
    bool separable = false;
    /// Alpha passes through. A step that blurs, ranks or moves pixels treats it as any channel.
    bool keepsAlpha = true;
    /// Those after the first have the output's size, and are read at each pixel's own place.
    std::vector<StepInput> inputs{};
    /// Where a point of the first input goes, if the step moves pixels.
    std::optional<Transform> moves{};
    /// The pixels of the output that read any of these of the first input, where `reach` and
    /// `moves` would give too many.
    std::function<SpanMask(const SpanMask&)> readers{};
    /// For each channel of the output, the channel of the first input that it is, or -1 if it is
    /// made of all colours. Empty where each is made of its own.
    std::vector<int> sources{};
    /// For a step that depends on figures of all of its first input, such as percentiles: it gives
    /// the plan whose `cpu`, and `passes` or `passesOn`, are run.
    std::function<FilterPlan(device::Device&, const device::Frame& input)> fit{};
    /// The same, for an input that is too large to hold.
    std::function<FilterPlan(const Survey& input)> fitInTiles{};
    /// The size of the table in which its passes gather such figures for themselves. With one, only
    /// the CPU calls `fit`.
    std::size_t tableWords = 0;
    /// Samples of its first input that are missing. `fit` then gets f32, with NaN in their place.
    std::shared_ptr<const MissingSamples> leftOut{};
    /// A user's shader has this in place of `passes`. It may read anywhere in its further inputs.
    std::shared_ptr<const UserShader> shader{};
    /// The place in its chain of the step that it is part of.
    std::size_t step = 0;

    /// Only the host knows which samples are missing, so the passes gather no figures then.
    void leaveOut(std::shared_ptr<const MissingSamples> missing) {
        leftOut = std::move(missing);
        tableWords = 0;
    }

    /// Takes what one of those two gave.
    void adopt(FilterPlan fitted);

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
std::optional<Movement> movementOf(std::span<const FilterPlan> steps);

/// A recipe, resolved likewise.
struct RecipePlan {
    std::vector<FilterPlan> steps{};
    Stage stage = Stage::Compute;
    bool limitToRegions = false;
    std::optional<Fill> fill{};
};

} // namespace txs
