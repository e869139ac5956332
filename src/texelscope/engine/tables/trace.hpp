#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The arithmetic of a trace, for the viewer's plot and the command's table. NaN is no value.

namespace txs::engine {

/// The frames first <= frame < end.
struct BaselineFrames {
    std::size_t first = 0;
    std::size_t end = std::numeric_limits<std::size_t>::max();

    [[nodiscard]] bool holds(std::size_t frame) const { return frame >= first && frame < end; }
    bool operator==(const BaselineFrames&) const = default;
};

struct TraceOptions {
    /// The region whose mean is taken from the others', or empty.
    std::string background{};
    /// With these, a trace is ΔF/F.
    std::optional<BaselineFrames> baseline{};

    [[nodiscard]] bool any() const { return !background.empty() || baseline; }
};

/// F0: the mean of a trace over its baseline frames.
class Baseline {
public:
    void add(double value);
    [[nodiscard]] double level() const;
    /// (F - F0) / F0. NaN if F0 is zero or unknown.
    [[nodiscard]] double relative(double value) const;

private:
    double sum_ = 0;
    std::size_t count_ = 0;
};

/// A value for each frame: less the `background` unless that is empty, and then as ΔF/F if there is
/// a baseline. Where frames run through `depth` slices, each slice has its own F0.
std::vector<double> traceOf(std::span<const double> values, std::span<const double> background,
                            const std::optional<BaselineFrames>& baseline, std::size_t depth = 1);

} // namespace txs::engine
