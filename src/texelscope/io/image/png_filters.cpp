// The compiler's own 128-bit vectors become SSE2 or NEON. A row is one long chain of dependent
// steps, so wider ones would gain nothing, and no run-time dispatch is needed.
#include "io/image/png_filters.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace txs::io {
namespace {

enum class RowFilter : std::uint8_t { None, Sub, Up, Average, Paeth };

using ByteLanes = std::uint8_t __attribute__((vector_size(16)));
using WordLanes = std::int16_t __attribute__((vector_size(16)));
using DoubleLanes = std::uint64_t __attribute__((vector_size(16)));
constexpr auto everyLane = std::make_index_sequence<16>();

ByteLanes loadLanes(const std::uint8_t* from) {
    ByteLanes lanes;
    std::memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

template <std::size_t Count, std::size_t... Lane>
ByteLanes shiftedUp(ByteLanes lanes, std::index_sequence<Lane...>) {
    return __builtin_shufflevector(ByteLanes{}, lanes, (16 - Count + Lane)...);
}

template <std::size_t Count, std::size_t... Lane>
ByteLanes shiftedDown(ByteLanes lanes, std::index_sequence<Lane...>) {
    return __builtin_shufflevector(lanes, ByteLanes{}, (Count + Lane)...);
}

template <std::size_t Step> ByteLanes runningSums(ByteLanes lanes) {
    if constexpr (Step < 16) {
        return runningSums<2 * Step>(lanes + shiftedUp<Step>(lanes, everyLane));
    } else {
        return lanes;
    }
}

/// Eight bytes, one in each lane.
WordLanes loadWidened(const std::uint8_t* from) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, from, sizeof bytes);
    const auto lanes = reinterpret_cast<ByteLanes>(DoubleLanes{bytes, 0});
    return reinterpret_cast<WordLanes>(__builtin_shufflevector(
        lanes, ByteLanes{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
}

void storeNarrowed(WordLanes words, std::uint8_t* to) {
    const auto lanes = reinterpret_cast<ByteLanes>(words);
    const ByteLanes low = __builtin_shufflevector(lanes, lanes, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18,
                                                  20, 22, 24, 26, 28, 30);
    std::memcpy(to, &low, 8);
}

/// Whichever neighbour is nearest to left + up - corner, arranged so that few steps wait on `left`.
template <typename Value> Value paethPrediction(Value left, Value up, Value corner) {
    const auto pivot = static_cast<Value>(3 * corner - up - left);
    const Value low = left < up ? left : up;
    const Value high = left < up ? up : left;
    const Value unlessHigh = pivot < high ? corner : low;
    return low < pivot ? unlessHigh : high;
}

template <std::size_t Pixel>
void undoSub(const std::uint8_t* from, std::size_t size, std::uint8_t* to) {
    ByteLanes before{};
    for (std::size_t i = 0; i < size; i += 16) {
        before =
            runningSums<Pixel>(loadLanes(from + i) + shiftedDown<16 - Pixel>(before, everyLane));
        std::memcpy(to + i, &before, 16);
    }
}

void undoUp(const std::uint8_t* from, const std::uint8_t* above, std::size_t size,
            std::uint8_t* to) {
    for (std::size_t i = 0; i < size; i += 16) {
        const ByteLanes sum = loadLanes(from + i) + loadLanes(above + i);
        std::memcpy(to + i, &sum, 16);
    }
}

/// One pixel at a time, its channels side by side.
template <std::size_t Pixel, typename Predict>
void undoPrediction(const std::uint8_t* from, const std::uint8_t* above, std::size_t size,
                    std::uint8_t* to, Predict predict) {
    WordLanes left{};
    WordLanes corner{};
    for (std::size_t i = 0; i < size; i += Pixel) {
        const WordLanes up = loadWidened(above + i);
        // Adding as bytes wraps each sum for free.
        left = reinterpret_cast<WordLanes>(reinterpret_cast<ByteLanes>(predict(left, up, corner)) +
                                           reinterpret_cast<ByteLanes>(loadWidened(from + i)));
        corner = up;
        storeNarrowed(left, to + i);
    }
}

template <std::size_t Pixel>
bool undoFilter(RowFilter filter, const std::uint8_t* from, const std::uint8_t* above,
                std::size_t size, std::uint8_t* to) {
    using enum RowFilter;
    const bool first = above == nullptr;
    if (filter == None || (filter == Up && first)) {
        std::memmove(to, from, size);
    } else if (filter == Sub || (filter == Paeth && first)) {
        undoSub<Pixel>(from, size, to);
    } else if (filter == Up) {
        undoUp(from, above, size, to);
    } else if (filter == Average && first) {
        undoPrediction<Pixel>(from, from, size, to,
                              [](auto left, auto, auto) { return left >> 1; });
    } else if (filter == Average) {
        undoPrediction<Pixel>(from, above, size, to,
                              [](auto left, auto up, auto) { return (left + up) >> 1; });
    } else if (filter == Paeth) {
        undoPrediction<Pixel>(from, above, size, to, [](auto left, auto up, auto corner) {
            return paethPrediction(left, up, corner);
        });
    } else {
        return false;
    }
    return true;
}

/// Returns the sum of the differences' sizes, which follows how well they will compress.
template <typename Predict>
std::uint32_t subtractPrediction(const std::uint8_t* __restrict row, std::size_t size,
                                 std::uint8_t* __restrict to, Predict predict) {
    std::uint32_t cost = 0;
    for (std::size_t i = 0; i < size; ++i) {
        to[i] = static_cast<std::uint8_t>(row[i] - predict(i));
        cost += std::min(to[i], static_cast<std::uint8_t>(-to[i]));
    }
    return cost;
}

} // namespace

bool unfilterPngRow(const std::uint8_t* from, const std::uint8_t* above, std::size_t size,
                    std::size_t pixelBytes, std::uint8_t* to) {
    using Undo = decltype(&undoFilter<1>);
    static constexpr std::array<Undo, 8> byPixelBytes{undoFilter<1>, undoFilter<2>, undoFilter<3>,
                                                      undoFilter<4>, nullptr,       undoFilter<6>,
                                                      nullptr,       undoFilter<8>};
    return byPixelBytes[pixelBytes - 1](RowFilter{from[0]}, from + 1, above, size, to);
}

void filterPngRow(const std::uint8_t* row, const std::uint8_t* above, std::size_t size,
                  std::size_t pixelBytes, std::uint8_t* to) {
    using enum RowFilter;
    const std::uint8_t* left = row - pixelBytes;
    const std::uint8_t* corner = above - pixelBytes;
    const auto apply = [&](RowFilter filter) {
        to[0] = static_cast<std::uint8_t>(filter);
        switch (filter) {
        case Sub:
            return subtractPrediction(row, size, to + 1, [=](std::size_t i) { return left[i]; });
        case Up:
            return subtractPrediction(row, size, to + 1, [=](std::size_t i) { return above[i]; });
        case Paeth:
            return subtractPrediction(row, size, to + 1, [=](std::size_t i) {
                return paethPrediction<std::int16_t>(left[i], above[i], corner[i]);
            });
        default:
            return subtractPrediction(row, size, to + 1, [](std::size_t) { return 0; });
        }
    };
    // Most rows of a mask repeat the one above, and nothing packs better.
    if (std::memcmp(row, above, size) == 0) {
        to[0] = static_cast<std::uint8_t>(Up);
        std::memset(to + 1, 0, size);
        return;
    }
    std::pair best(apply(None), None);
    for (const RowFilter filter : {Sub, Up, Paeth}) {
        if (best.first > 0) {
            best = std::min(best, std::pair(apply(filter), filter));
        }
    }
    if (RowFilter{to[0]} != best.second) {
        apply(best.second);
    }
}

} // namespace txs::io
