#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/span_mask.hpp"

namespace txs::engine {

/// Finds exact quantiles of samples of 32 or 64 bits that are never all at hand. Each pass over
/// them settles 16 more bits, or keeps the few samples that are still in question.
class QuantileSearch {
public:
    /// There are no more than `mostSamples`. The fractions outlive it.
    QuantileSearch(SampleType type, std::uint64_t mostSamples, std::span<const double> fractions);

    /// Those of one channel under a mask, in any order. NaN is left out.
    void add(ImageView pixels, std::size_t channel, const SpanMask& mask);
    /// The quantiles, unless every sample must be added again.
    std::optional<std::vector<Number>> endPass();

private:
    /// The samples whose sort keys start alike.
    struct Bracket {
        std::uint64_t prefix = 0;
        unsigned unknownBits = 0;
        bool keepsKeys = false;
        /// Their keys, or else how many have each next digit.
        std::vector<std::uint64_t> cells{};

        void add(std::uint64_t key);
    };
    struct Sought {
        std::size_t bracket = 0;
        /// Among the samples of that bracket.
        std::uint64_t rank = 0;
        std::optional<std::uint64_t> key{};
    };

    void narrow(Sought& sought, std::vector<Bracket>& next);

    SampleType type_;
    std::span<const double> fractions_;
    std::vector<Bracket> brackets_;
    std::uint64_t count_ = 0;
    /// Two for each fraction, once the samples have been counted.
    std::vector<Sought> sought_;
};

} // namespace txs::engine
