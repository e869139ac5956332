#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/sample_type.hpp"

namespace txs {

/// How often each value occurs among samples of 8 or 16 bits, which a float holds exactly.
struct ValueCounts {
    struct Entry {
        float value = 0;
        std::uint64_t count = 0;
        bool operator==(const Entry&) const = default;
    };

    /// In rising order of value. No count is 0.
    std::vector<Entry> entries{};

    static constexpr bool suits(SampleType type) { return bytesPerSample(type) <= 2; }

    /// Its cost follows the other's size, unless that brings new values.
    ValueCounts& operator+=(const ValueCounts& other);
    [[nodiscard]] std::uint64_t total() const;
    /// One for each fraction, from 0 to 1. NaN if there are no samples.
    [[nodiscard]] std::vector<Number> quantiles(std::span<const double> fractions) const;
    bool operator==(const ValueCounts&) const = default;
};

/// What counting the samples of one channel gives. NaN samples are left out.
struct Tally {
    std::uint64_t count = 0;
    std::uint64_t nonzero = 0;
    /// One for each fraction that was asked for. NaN when count is 0.
    std::vector<Number> quantiles{};
    /// Only from Device::countValues.
    ValueCounts values{};
    bool operator==(const Tally&) const = default;
};

/// One entry for each channel.
using Tallies = std::vector<Tally>;

/// Where a quantile lies among some sorted samples, as numpy.percentile has it by default.
struct QuantilePlace {
    /// There is at least one sample, and the fraction is from 0 to 1.
    QuantilePlace(std::uint64_t count, double fraction);

    /// The quantile, given the samples of those two ranks. Between integers that no double holds,
    /// it is rounded to an integer.
    [[nodiscard]] Number between(Number lowerSample, Number upperSample) const;

    /// From 0.
    std::uint64_t lower;
    std::uint64_t upper;
    double weight;
};

template <typename Sample>
inline constexpr auto signBitOf = static_cast<SampleBits<Sample>>(1ULL << (8 * sizeof(Sample) - 1));

/// The bits of a sample, so that they sort as its value does. Both zeros have one key.
template <typename Sample> SampleBits<Sample> sortKey(Sample value) {
    using Key = SampleBits<Sample>;
    constexpr Key sign = signBitOf<Sample>;
    const auto bits = std::bit_cast<Key>(value);
    if constexpr (isFloatSample<Sample>) {
        return static_cast<Key>(bits > sign ? ~bits : bits | sign);
    } else {
        return static_cast<Key>(std::is_signed_v<Sample> ? bits ^ sign : bits);
    }
}

template <typename Sample = float> Sample fromSortKey(SampleBits<Sample> key) {
    using Key = SampleBits<Sample>;
    constexpr Key sign = signBitOf<Sample>;
    if constexpr (isFloatSample<Sample>) {
        return std::bit_cast<Sample>(static_cast<Key>(key >= sign ? key ^ sign : ~key));
    } else {
        return static_cast<Sample>(std::is_signed_v<Sample> ? key ^ sign : key);
    }
}

} // namespace txs
