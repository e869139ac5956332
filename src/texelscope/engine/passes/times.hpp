#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/timeline.hpp"

// What is made of durations, once they have been measured. Nothing here reads a clock.

namespace txs::engine {

/// Such as "1.25 ms".
std::string formatSeconds(double seconds);

/// The seconds of one piece of work, in the order of its runs. With none, each figure is 0.
struct Times {
    std::vector<double> each{};

    /// Interpolated, as numpy.quantile does.
    [[nodiscard]] double quantile(double share) const;
    [[nodiscard]] double median() const { return quantile(0.5); }
    /// The distance between the quartiles, as a share of the median.
    [[nodiscard]] double spread() const;
};

struct StageTimes {
    StageKind kind{};
    std::string name{};
    Clock clock = Clock::Cpu;
    /// Read plus written, in the latest run.
    std::uint64_t bytes = 0;
    double first = 0;
    /// 0 for a run that did without it.
    Times warm{};

    /// The warm median or, until there is one, the first run's.
    [[nodiscard]] double seconds() const { return warm.each.empty() ? first : warm.median(); }
    [[nodiscard]] double bytesPerSecond() const;
};

/// The same work, done again and again. Its first run is the cold one.
struct Runs {
    /// In the order of the trip. A stage's tiles and slices are added up, and so is every compile.
    std::vector<StageTimes> stages{};
    std::size_t count = 0;

    /// Past `most` warm runs, the oldest is forgotten.
    void add(std::span<const StageEvent> run, std::size_t most = SIZE_MAX);
    /// The sum of the `seconds` of those stages, without compiling.
    [[nodiscard]] double seconds(StageKind from = StageKind::Decode,
                                 StageKind to = StageKind::Encode) const;
    /// Of each warm run.
    [[nodiscard]] Times totals() const;
};

/// When repeating ends.
struct Budget {
    /// Warm runs.
    std::size_t fewest = 6;
    std::size_t most = 31;
    /// It ends after these seconds, once it has the fewest runs.
    double seconds = 1;
    /// It ends after these with any warm run at all.
    double longest = 20;

    static Budget exactly(std::size_t runs);
    /// From 0, and 1 or more when it is spent.
    [[nodiscard]] double used(std::size_t warmRuns, double elapsed) const;
};

/// How the time of some work changed.
struct SpeedChange {
    enum class Verdict : std::uint8_t { TooFewRuns, WithinNoise, Faster, Slower };

    Verdict verdict = Verdict::TooFewRuns;
    /// The median of after over before, and the ends of its confidence interval.
    double ratio = 1;
    double low = 1;
    double high = 1;

    /// Such as "1.52× faster", "8% slower" or "within the noise (-3% to +2%)".
    [[nodiscard]] std::string describe() const;
};

/// The two were run in turns, so that whatever else slows the machine slows both of a pair. The
/// interval is the sign test's, which assumes no distribution: 99%, or 97% from six pairs, which is
/// the fewest. A change counts if the interval leaves out 1, and the ratio is 2% or more from it.
SpeedChange speedChange(const Times& before, const Times& after);

} // namespace txs::engine
