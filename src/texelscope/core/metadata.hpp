#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/calibration.hpp"
#include "core/georeference.hpp"
#include "core/number.hpp"

namespace txs {

struct PixelSize {
    double x = 1;
    double y = 1;
    /// Such as "µm", as `tidyUnit` spells it.
    std::string unit{};
    /// From one Z slice to the next, in the same unit.
    std::optional<double> z{};

    /// It was given as "file", which takes any resolution that a file states for its scale.
    [[nodiscard]] bool defersToFile() const { return unit == "file"; }
    bool operator==(const PixelSize&) const = default;
};

struct ChannelLabel {
    std::string name{};
    /// 0xRRGGBB.
    std::optional<std::uint32_t> color{};
    bool operator==(const ChannelLabel&) const = default;
};

/// Something that a file says of how its samples are to be shown, in that format's own bytes.
struct ColorTag {
    /// "icc" for a colour profile, or else the format and its name for it, as in "png:gAMA".
    std::string name{};
    std::string bytes{};
    bool operator==(const ColorTag&) const = default;
};

/// What a run of frames says of itself, besides its samples. Any part may be unknown.
struct Metadata {
    /// Frames run Z, then T, so frame f is slice f % depth of time point f / depth. Both are 0
    /// where the frames have no named axes.
    std::size_t depth = 0;
    std::size_t timePoints = 0;
    std::optional<PixelSize> pixelSize{};
    /// Seconds from one time point to the next.
    std::optional<double> interval{};
    /// Each frame's seconds from the first, where they were recorded.
    std::vector<double> frameTimes{};
    /// One for each channel, or none.
    std::vector<ChannelLabel> channels{};
    /// The value that stands for a missing sample.
    std::optional<Number> nodata{};
    /// Min-is-white: a viewer shows the stored values inverted.
    bool inverted = false;
    std::optional<Calibration> calibration{};
    std::optional<Georeference> georeference{};
    std::vector<ColorTag> colorTags{};

    /// From the first frame: as recorded, or else by the interval.
    [[nodiscard]] std::optional<double> secondsAt(std::size_t frame) const;
    /// The interval, or else what the frame times make it.
    [[nodiscard]] std::optional<double> meanInterval() const;
    /// Without the parts that cannot describe so many channels and frames.
    [[nodiscard]] Metadata fittedTo(std::size_t channelCount, std::size_t frames) const;
    /// Takes a size that the user gave, keeping the Z step if it has none. With no unit, it makes
    /// the size unknown.
    void correctPixelSize(const PixelSize& given);
    bool operator==(const Metadata&) const = default;
};

/// One of several acquisitions that follow one another in a file.
struct Series {
    std::size_t firstFrame = 0;
    Metadata metadata{};
};

/// What does not count frames, each part if every series has the same.
Metadata sharedMetadata(std::span<const Series> series);

/// From "0.65", "650 nm" or "0.2x0.2x1um": X, and Y and Z where they differ, in µm unless a unit
/// follows. "none" has no unit, and "file" has that for its unit. Throws UsageError.
PixelSize parsePixelSize(std::string_view text);
/// The reverse.
std::string toString(const PixelSize& size);

/// One spelling for each known unit of length: "µm" for "um" and "microns". Empty for "pixel".
std::string tidyUnit(std::string_view unit);
/// Nothing unless the units are the same, or both are known.
std::optional<double> convertLength(double length, std::string_view from, std::string_view to);
/// Nothing if the unit is not known.
std::optional<double> toSeconds(double time, std::string_view unit);

} // namespace txs
