#pragma once

#include <cstdint>
#include <vector>

namespace txs {

/// What counting the samples of one channel gives. NaN samples are left out.
struct Tally {
    std::uint64_t count = 0;
    std::uint64_t nonzero = 0;
    /// One for each fraction that was asked for. NaN when count is 0.
    std::vector<double> quantiles{};
    bool operator==(const Tally&) const = default;
};

/// One entry for each channel.
using Tallies = std::vector<Tally>;

/// Where a quantile lies among some sorted samples, as numpy.percentile has it by default.
struct QuantilePlace {
    /// There is at least one sample, and the fraction is from 0 to 1.
    QuantilePlace(std::uint64_t count, double fraction);

    /// The quantile, given the samples of those two ranks.
    [[nodiscard]] double between(double lowerSample, double upperSample) const;

    /// From 0.
    std::uint64_t lower;
    std::uint64_t upper;
    double weight;
};

/// The bits of a float, so that they sort as its value does. Both zeros have one key.
std::uint32_t sortKey(float value);
float fromSortKey(std::uint32_t key);

} // namespace txs
