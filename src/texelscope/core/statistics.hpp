#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "core/number.hpp"
#include "core/wide256.hpp"

namespace txs {

/// A sum needs less arithmetic than the full set, and so runs at the speed of memory.
enum class Detail : std::uint8_t { SumOnly, Full };

/// Mergeable statistics of one channel. NaN samples are left out of every field.
struct ChannelStatistics {
    /// True for the integer types, which use the integer fields. Floats use the float ones.
    bool integral = true;
    std::uint64_t count = 0;
    __int128_t integerSum = 0;
    Wide256 integerSquares{};
    double floatSum = 0;
    /// Squared distances from the mean. Plain squares would cancel when the mean is large.
    double floatDeviations = 0;
    Number min = std::numeric_limits<double>::infinity();
    Number max = -std::numeric_limits<double>::infinity();

    void merge(const ChannelStatistics& other);
    [[nodiscard]] double sum() const;
    /// NaN when count is 0.
    [[nodiscard]] double mean() const;
    /// Divides by count - ddof. NaN when that is not positive.
    [[nodiscard]] double stddev(int ddof = 0) const;
    bool operator==(const ChannelStatistics&) const = default;
};

/// One entry for each channel.
using Statistics = std::vector<ChannelStatistics>;

enum class SumMethod : std::uint8_t { Reduce, Atomic, Pyramid, Mipmap, Sample };
inline constexpr int sumMethodCount = 5;

std::string_view toString(SumMethod method);
std::optional<SumMethod> parseSumMethod(std::string_view text);
constexpr bool isExact(SumMethod method) {
    return method != SumMethod::Mipmap && method != SumMethod::Sample;
}

struct SumOptions {
    SumMethod method = SumMethod::Reduce;
    std::uint32_t samples = 65536;
    std::uint64_t seed = 0;
};

struct ChannelSum {
    /// Count and sum only. The inexact methods are never `integral`.
    ChannelStatistics total;
    /// Bounds on the mean. The exact methods give the mean itself.
    double low = 0;
    double high = 0;
};

std::vector<ChannelSum> exactSums(const Statistics& totals);

} // namespace txs
