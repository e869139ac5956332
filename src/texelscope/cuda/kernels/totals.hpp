#pragma once

#include "cuda/kernels/block.hpp"

// Merges what threads have counted, and writes the records. The order is fixed, so the sums of
// floats are the same in every run.

namespace txs::cuda {

using IntegerTotals = Totals<std::uint64_t>;
using FloatTotals = Totals<double>;

template <typename Number> struct TeamMemory { Totals<Number> warps[blockWarps]; };
using IntegerMemory = TeamMemory<std::uint64_t>;
using FloatMemory = TeamMemory<double>;

template <typename Number> Totals<Number> noTotals() {
    return {0, 0, 0, __builtin_inff(), -__builtin_inff()};
}

inline std::uint64_t squaresBetween(const IntegerTotals&, const IntegerTotals&) {
    return 0;
}

/// What the distance between two means adds to the squared distances from their common one.
inline double squaresBetween(const FloatTotals& a, const FloatTotals& b) {
    if (a.count == 0 || b.count == 0) {
        return 0;
    }
    const auto countA = static_cast<double>(a.count);
    const auto countB = static_cast<double>(b.count);
    const double gap = b.sum * countA - a.sum * countB;
    return gap * gap / (countA * countB * (countA + countB));
}

template <bool Full, typename Number>
void merge(Totals<Number>& into, const Totals<Number>& other) {
    if constexpr (Full) {
        into.squares += other.squares + squaresBetween(into, other);
        into.min = least(into.min, other.min);
        into.max = most(into.max, other.max);
    }
    into.count += other.count;
    into.sum += other.sum;
}

/// It rounds once, as ChannelStatistics::stddev does.
inline double varianceOf(const IntegerTotals& totals) {
    const std::uint64_t whole = totals.sum / totals.count;
    const std::uint64_t rest = totals.sum - whole * totals.count;
    const __uint128_t spread =
        __uint128_t{totals.squares - whole * (totals.sum + rest)} * totals.count - rest * rest;
    // A card cannot convert 128 bits, so it takes the top 64, whose lowest stands for the rest.
    const auto high = static_cast<std::uint64_t>(spread >> 64);
    const auto low = static_cast<std::uint64_t>(spread);
    const unsigned shift = high == 0 ? 0 : 64 - static_cast<unsigned>(__builtin_clzll(high));
    const std::uint64_t top =
        shift == 0 ? low : high << (64 - shift) | low >> shift | (low << (64 - shift) != 0 ? 1 : 0);
    const auto count = static_cast<double>(totals.count);
    return static_cast<double>(top) * static_cast<double>(std::uint64_t{1} << shift) /
           (count * count);
}

inline double varianceOf(const FloatTotals& totals) {
    return __builtin_isfinite(totals.sum)
               ? most(0.0, totals.squares) / static_cast<double>(totals.count)
               : __builtin_nan("");
}

inline std::uint64_t integerSumOf(const IntegerTotals& totals) {
    return totals.sum;
}
inline std::uint64_t integerSumOf(const FloatTotals&) {
    return 0;
}

template <bool Full, typename Number>
void publish(const Output& output, std::uint64_t index, const Totals<Number>& totals) {
    if (output.form == Form::Totals) {
        static_cast<Totals<Number>*>(output.records)[index] = totals;
        return;
    }
    const double none = __builtin_nan("");
    const bool any = totals.count > 0;
    const auto sum = static_cast<double>(totals.sum);
    const SumRecord record{totals.count, integerSumOf(totals), sum,
                           any ? sum / static_cast<double>(totals.count) : none};
    if (!Full || output.form == Form::Sum) {
        static_cast<SumRecord*>(output.records)[index] = record;
    } else {
        static_cast<StatisticsRecord*>(output.records)[index] = {
            record, any ? totals.min : none, any ? totals.max : none,
            any ? __builtin_sqrt(varianceOf(totals)) : none};
    }
}

/// Calls `write(thread, totals)` on the first thread of each team.
template <bool Full, typename Number, typename Write>
void mergeTeams(PerThread<Totals<Number>>& totals, unsigned teamThreads, TeamMemory<Number>& memory,
                const Write& write) {
    mergeWarps(totals,
               [](Totals<Number>& into, const Totals<Number>& other) { merge<Full>(into, other); });
    if (teamThreads > warpThreads) {
        eachThread([&](unsigned thread) {
            if (thread % warpThreads == 0) {
                memory.warps[thread / warpThreads] = totals[thread];
            }
        });
    }
    eachThreadApart([&](unsigned thread) {
        if ((thread & (teamThreads - 1)) == 0) {
            TXS_ROLLED
            for (unsigned warp = 1; warp < teamThreads / warpThreads; ++warp) {
                merge<Full>(totals[thread], memory.warps[warp]);
            }
            write(thread, totals[thread]);
        }
    });
}

/// Counts through the grid.
inline unsigned teamOf(unsigned block, unsigned thread, unsigned teamThreads) {
    return teamThreads > warpThreads ? block : block * blockWarps + thread / warpThreads;
}

template <typename Number>
void mergeSlices(const MergeJob& job, unsigned block, TeamMemory<Number>& memory) {
    PerThread<Totals<Number>> totals;
    eachThreadApart([&](unsigned thread) {
        totals[thread] = noTotals<Number>();
        const std::uint64_t record = teamOf(block, thread, job.teamThreads);
        const unsigned slices = record < job.records ? job.slices : 0;
        for (unsigned slice = thread & (job.teamThreads - 1); slice < slices;
             slice += job.teamThreads) {
            merge<true>(totals[thread],
                        static_cast<const Totals<Number>*>(job.totals)[record * slices + slice]);
        }
    });
    mergeTeams<true>(totals, job.teamThreads, memory,
                     [&](unsigned thread, const Totals<Number>& merged) {
                         const unsigned record = teamOf(block, thread, job.teamThreads);
                         if (record < job.records) {
                             publish<true>(job.output, record, merged);
                         }
                     });
}

inline void mergeIntegers(const MergeJob& job, unsigned block, IntegerMemory& memory) {
    mergeSlices(job, block, memory);
}
inline void mergeFloats(const MergeJob& job, unsigned block, FloatMemory& memory) {
    mergeSlices(job, block, memory);
}

inline void pickField(const FieldJob& job, unsigned block, NoMemory&) {
    eachThreadApart([&](unsigned thread) {
        const unsigned record = block * blockThreads + thread;
        const std::uint64_t place = record - 2 * (record % job.group) + job.group - 1;
        TXS_ROLLED
        for (unsigned word = 0; record < job.records && word < job.fieldWords; ++word) {
            job.to[place * job.fieldWords + word] =
                job.from[std::uint64_t{record} * job.recordWords + word];
        }
    });
}

} // namespace txs::cuda
