#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/inputs/input.hpp"
#include "engine/tables/trace.hpp"

namespace txs::document {

/// What the plot makes of the means. The command's options of those names do the same.
struct TraceChoice {
    /// The region whose mean is taken from the others', or empty.
    std::string background{};
    std::optional<engine::BaselineFrames> baseline{};
    /// Seconds between time points, in place of the files' own.
    std::optional<double> interval{};
    bool operator==(const TraceChoice&) const = default;
};

/// Where one of the measured frames lies.
struct TracePlace {
    engine::Position position{};
    /// The number of slices in its stack. Only the first frame's is read.
    std::size_t depth = 1;
    /// As the file has it.
    std::optional<double> seconds{};
};

/// The frames of a trace: a stack, or a run of single images.
struct TraceRun {
    std::size_t first = 0;
    std::size_t count = 0;
};
std::vector<TraceRun> runsOf(std::span<const TracePlace> places);

/// Less the `background` unless that is empty, and against each run's own baseline.
std::vector<double> derivedTrace(std::span<const TracePlace> places, std::span<const float> means,
                                 std::span<const float> background,
                                 const std::optional<engine::BaselineFrames>& baseline);

/// Of each frame. Empty unless they make one run, and all are known.
std::vector<double> secondsOf(std::span<const TracePlace> places, std::optional<double> interval);

/// Where a time lies among `seconds`, in frames. They do not fall, and are not empty.
double frameAtTime(std::span<const double> seconds, double time);

} // namespace txs::document
