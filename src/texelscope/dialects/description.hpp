#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/user_shader.hpp"

namespace txs::dialects {

/// Numbers that the user may set.
struct Input {
    enum class Control : std::uint8_t { Slider, Switch, Color, Point, Menu, Time };
    struct Choice {
        std::string label{};
        double value = 0;
    };

    std::string name{};
    std::string help{};
    Control control = Control::Slider;
    ShaderValue::Kind kind = ShaderValue::Kind::Float;
    /// One for each component.
    std::vector<double> defaults{0.0};
    /// Likewise, or none. A point's span the frame, and with none it is in pixels.
    std::vector<double> low{};
    std::vector<double> high{};
    std::vector<Choice> choices{};
    /// Empty if it is for us, and not for the shader.
    std::string uniform{};

    /// The key of a component, such as "tint.x".
    [[nodiscard]] std::string key(std::size_t component) const;
};

// The inputs that are for us.
inline constexpr const char* groupsInput = "groups";
inline constexpr const char* alphaInput = "addAlpha";

/// A sampler or an image that the user may give a picture.
struct Sampler {
    std::string name{};
    /// All but what it reads.
    ShaderTexture texture{};
    /// With no picture it reads the frame or, failing that, the file that an ISF shader imports.
    bool readsFrame = false;
    std::string imported{};
    /// In the gathered text.
    std::size_t line = 0;
};

/// One of ISF's passes. A size is an expression, or empty for the frame's.
struct PassEntry {
    std::string target{};
    std::string width{};
    std::string height{};
    bool floats = false;
    bool persistent = false;
    std::size_t line = 0;
};

/// All that a shader's text says.
struct Description {
    ShaderCode code{};
    std::vector<Input> inputs{};
    /// The uniforms that are not the user's to set.
    std::vector<ShaderValue> provided{};
    std::vector<Sampler> samplers{};
    /// Those that read the plan's first input, the chain's input, or a target.
    std::vector<ShaderTexture> hidden{};
    std::vector<PassEntry> passes{};
    std::string resultName{};
    TexelLayout result{};
    /// In our own dialect.
    std::optional<int> reach{};
    bool callsPixel = false;
    /// Why it cannot run. The rest may then be incomplete.
    std::optional<std::pair<std::size_t, std::string>> fault{};

    /// Its y runs from the bottom up.
    [[nodiscard]] bool upright() const;
    /// It has buffers that persist from frame to frame.
    [[nodiscard]] bool remembers() const;
    [[nodiscard]] const Input* time() const;
};

/// The sampler of our own dialect's `inputPixel`.
inline constexpr const char* chainInputSampler = "txsChainInput";

/// Of a text that `gather` gave, or of one file's. It reads no file, and keeps the latest few.
std::shared_ptr<const Description> describe(const std::string& source);

} // namespace txs::dialects
