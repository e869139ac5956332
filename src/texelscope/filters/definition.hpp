#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace txs {
struct FilterStep;
}

namespace txs::filters {

class Planning;

/// Declared once. The text, the help, the checks, the editor and the conformance cases come from
/// it.
struct Parameter {
    enum class Kind : std::uint8_t {
        Number,
        /// One or more numbers, written with slashes.
        List,
        /// One of `choices`, whose first is the default.
        Choice,
        /// The path of the step's own text, in FilterStep::file.
        File,
        /// An image's path, `input` or `previous`.
        Image
    };

    std::string name{};
    std::string help{};
    Kind kind = Kind::Number;
    double defaultValue = 1;
    /// A value outside these is wrong usage.
    double min = 0;
    double max = 1;
    /// The part of the range that a slider shows.
    double sliderMin = 0;
    double sliderMax = 1;
    bool whole = false;
    /// The value is in sample units. Its default and slider range are shares of full scale.
    bool sampleUnits = false;
    /// The value is in pixels, and its slider spans the frame.
    bool pixelUnits = false;
    /// It has no default, and may be left out. The help says what happens then.
    bool optional = false;
    std::vector<std::string> choices{};

    [[nodiscard]] bool isNumeric() const { return kind == Kind::Number || kind == Kind::List; }
};

/// Filters are listed under these, in this order.
enum class Group : std::uint8_t { Tone, Color, Smooth, Detail, Shape, Combine, Geometry, Own };

struct Definition {
    std::string name{};
    std::string summary{};
    Group group = Group::Own;
    /// What else people call it, in lower case, such as "blur smooth denoise".
    std::string words{};
    std::vector<Parameter> parameters{};
    /// Usual settings, for messages, `check` and `bench`, where the defaults would not do.
    std::string example{};
    /// How many levels the CPU and GL may differ by on integer images.
    int tolerance = 0;
    /// It treats all colours alike, and up like down, so BGR or a flipped image needs no copy.
    bool symmetric = false;
    /// It takes samples of every type. Otherwise those of no kernel type reach it as f32.
    bool anyType = false;
    /// Its plans have `moves`.
    bool movesPixels = false;
    /// Throws UsageError for settings that are each in range, but wrong together on any image.
    void (*check)(const FilterStep& step) = nullptr;
    /// Adds the step's plans. The step has passed `validate`.
    void (*plan)(Planning& step) = nullptr;
};

} // namespace txs::filters
