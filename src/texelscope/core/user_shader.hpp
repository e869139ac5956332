#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/filter_plan.hpp"

// A user's shader of any dialect, as a list of passes. dialects/ makes it, and gl/user runs it.

namespace txs {

enum class Dialect : std::uint8_t { Own, Shadertoy, Isf, Fragment, Compute };

/// One stage, as GLSL 4.50.
struct ShaderStage {
    /// Our declarations.
    std::string prelude{};
    /// Line for line the author's, with the includes in place.
    std::string text{};
};

/// From this line of a stage's text on, the lines are a file's, from `fileLine` on.
struct ShaderLines {
    std::size_t line = 1;
    /// From the shader's folder. Empty for the shader itself.
    std::string file{};
    std::size_t fileLine = 1;
};

/// What the source allows in place of its own work-group size.
enum class GroupFreedom : std::uint8_t { Fixed, Square, Any };

/// What follows from the text alone.
struct ShaderCode {
    Dialect dialect = Dialect::Own;
    /// They stand before all else, in each stage.
    std::string directives{};
    /// The fragment or compute stage.
    ShaderStage main{};
    /// Empty for a compute shader, and in our own dialect.
    ShaderStage vertex{};
    std::vector<ShaderLines> lines{};
    /// Nothing if it runs at either.
    std::optional<Stage> stage{};
    /// A compute shader's own, if it is not Fixed. The text has txsGroupX and txsGroupY for it.
    Size group{};
    GroupFreedom freedom = GroupFreedom::Fixed;
    /// A compute shader loads from the image that it stores to. If it reads nothing else, that
    /// starts as the frame.
    bool readsResult = false;
    /// It may leave pixels unwritten, so its targets are cleared first.
    bool leavesPixels = false;
    /// It may ask for the size of a target that no pass has written yet.
    bool asksSizes = false;

    /// For a line of a stage's text, or 0. It names the author's own file and line.
    [[nodiscard]] ShaderError errorAt(const std::string& shader, std::size_t line,
                                      const std::string& cause) const;
};

struct ShaderValue {
    enum class Kind : std::uint8_t { Float, Signed, Unsigned };
    /// What the runner puts in its place or, for Time, adds to its last component.
    enum class Source : std::uint8_t {
        Given,
        Time,
        TimeStep,
        FrameRate,
        FrameNumber,
        PassNumber,
        TargetSize,
        TexelSize
    };

    std::string name{};
    Kind kind = Kind::Float;
    std::vector<double> values{};
    Source source = Source::Given;
};

/// How a compute shader declares an image, or a fragment shader its output.
struct TexelLayout {
    ShaderValue::Kind kind = ShaderValue::Kind::Float;
    int channels = 4;
    /// Of a channel. 0 if the author leaves it open.
    int bits = 0;
    /// Otherwise a Float is a fraction, from 0 to 1.
    bool floating = false;
};

/// A sampler or an image uniform, and what it reads.
struct ShaderTexture {
    enum class From : std::uint8_t { Input, File, Target };
    enum class Filter : std::uint8_t { Linear, Nearest, Mipmap };
    enum class Wrap : std::uint8_t { Clamp, Repeat, Mirror };

    std::string name{};
    From from = From::Input;
    /// Among the plan's inputs, or the shader's targets.
    std::size_t index = 0;
    std::shared_ptr<const StepImage> file{};
    /// It is read by imageLoad. The text has txsFormat_NAME for its format.
    bool image = false;
    TexelLayout layout{};
    Filter filter = Filter::Linear;
    Wrap wrap = Wrap::Clamp;
};

/// A named picture that one pass writes and others read. It starts as zeros.
struct ShaderTarget {
    std::string name{};
    Size size{};
    /// RGBA of the frame's type, unless the author asked for floats.
    SampleType type = SampleType::U8;
    bool persistent = false;
};

struct UserPass {
    /// It follows the plan's name in a timing, as " 2/4 halo" does. Empty for the only pass.
    std::string name{};
    /// With none it writes the result. So does the last pass, by way of its target.
    std::optional<std::size_t> target{};
    Size size{};
};

/// A frame's place in its stack.
struct Moment {
    std::size_t frame = 0;
    /// From the first frame, and from the one before.
    double seconds = 0;
    double step = 1.0 / 60;

    /// Frames that have no times of their own come 60 to the second.
    static Moment steady(std::size_t frame) { return {frame, static_cast<double>(frame) / 60}; }
};

/// The persistent targets, as a frame left them. Only the device that made them can read them.
struct ShaderMemory {
    std::vector<std::shared_ptr<const void>> targets{};
};

/// For those who study a shader. Whatever is set costs time.
struct ShaderWatch {
    /// Each pass is run once more, untimed, into floats, and this is given them, on the device's
    /// thread. 1 is full scale. They are RGBA, but in our own dialect the frame's channels.
    std::function<void(std::size_t pass, Image unrounded)> look{};
    /// What those floats hold, in each channel, where the pass does not write.
    float unwritten = 0;
    /// If not empty, the work-group size of a compute pass.
    Size group{};
};

/// A run changes only `after`, so it may be repeated.
struct UserShader {
    std::string file{};
    std::shared_ptr<const ShaderCode> code{};
    std::vector<ShaderValue> values{};
    std::vector<ShaderTexture> textures{};
    std::vector<ShaderTarget> targets{};
    std::vector<UserPass> passes{};
    /// A compute shader's image of the result, with txsFormat_NAME as above.
    std::string resultName{};
    TexelLayout result{};
    /// How many work groups it is given. 0 along an axis is as many as cover the frame.
    Size groups{};

    Moment moment{};
    /// Null before the first frame.
    std::shared_ptr<const ShaderMemory> before{};
    /// A run fills it, unless it is null.
    std::shared_ptr<ShaderMemory> after{};
    ShaderWatch watch{};
};

} // namespace txs
