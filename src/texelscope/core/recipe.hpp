#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/image.hpp"

namespace txs {

/// The kind of GL pass that runs a filter.
enum class Stage : std::uint8_t { Fragment, Compute };

std::string_view toString(Stage stage);
std::optional<Stage> parseStage(std::string_view text);

struct StepImage;

/// A further image that a step reads.
struct Operand {
    enum class Kind : std::uint8_t { File, Input, Previous };

    Kind kind = Kind::File;
    std::string path{};
    /// The file's or the previous frame's pixels, once they are read. Never stored.
    std::shared_ptr<const StepImage> image{};

    /// "input", "previous", or a path.
    static Operand named(std::string_view text);
    [[nodiscard]] std::string text() const;
    bool operator==(const Operand&) const = default;
};

/// One filter as the user asked for it. A parameter that is left out has its default.
struct FilterStep {
    std::string name{};
    /// Numbers, and lists of one.
    std::map<std::string, double> values{};
    /// `shader` only: the GLSL file.
    std::string file{};
    /// `shader` only: the file's text, once the user has agreed to run it. Never stored.
    std::string source{};
    /// A step that is switched off is kept in the chain and passed over.
    bool enabled = true;
    std::map<std::string, std::vector<double>> lists{};
    std::map<std::string, std::string> choices{};
    std::map<std::string, Operand> images{};

    [[nodiscard]] bool sets(const std::string& key) const;
    bool operator==(const FilterStep&) const = default;
};

using FilterChain = std::vector<FilterStep>;

/// Whether a step that is switched on reads the previous frame.
bool readsPrevious(std::span<const FilterStep> chain);

struct Fill {
    /// In sample units: one for every colour channel, one for each, or one for each and alpha.
    std::vector<Number> values{0.0};
    bool outside = false;
    bool operator==(const Fill&) const = default;
};

/// The value that a fill stores in each channel. Alpha that has none becomes opaque.
/// Throws Error if the number of values or their range does not suit the format.
std::vector<Number> fillValues(const Fill& fill, const ImageFormat& format);
/// The same as an image of one pixel.
Image fillPixel(const Fill& fill, const ImageFormat& format);

/// What is done to a frame before it is measured or written: the chain, then the fill.
struct Recipe {
    FilterChain chain{};
    Stage stage = Stage::Compute;
    /// The chain's result replaces the input only inside the regions.
    bool limitToRegions = false;
    std::optional<Fill> fill{};
    bool operator==(const Recipe&) const = default;
};

} // namespace txs
