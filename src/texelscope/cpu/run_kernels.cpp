#include "cpu/run_kernels.hpp"

#include <bit>

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/run_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// A BitRange, moved so that it starts at the least signed value and needs one comparison.
template <typename T> struct LaneRange {
    explicit LaneRange(const device::BitRange& range)
        : offset(all(static_cast<T>(sign - range.first))),
          last(all(static_cast<T>(sign + range.more))) {}

    [[nodiscard]] HWY_INLINE Mask<T> misses(Vec<T> samples) const {
        return samples + offset > last;
    }

    static constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
    Vec<T> offset;
    Vec<T> last;
};

/// A bit for each of 64 samples.
template <typename T>
HWY_INLINE std::uint64_t bitsInside(const T* samples, const LaneRange<T>& one,
                                    const LaneRange<T>& other) {
    std::uint64_t outside = 0;
#pragma GCC unroll 8
    for (std::size_t at = 0; at < 64; at += lanes<T>) {
        const Vec<T> some = load(samples + at);
        // No float is one byte wide.
        const Mask<T> missed =
            sizeof(T) == 1 ? one.misses(some) : hn::And(one.misses(some), other.misses(some));
        std::uint64_t bits = 0;
        hn::StoreMaskBits(Tag<T>(), missed, reinterpret_cast<std::uint8_t*>(&bits));
        outside |= bits << at;
    }
    return ~outside;
}

/// Adds the columns at which 64 pixels from `x` differ from the one before.
HWY_INLINE int* addBoundaries(std::uint64_t inside, std::uint64_t before, int x, int* boundaries) {
    for (std::uint64_t bits = inside ^ (inside << 1 | before); bits != 0; bits &= bits - 1) {
        *boundaries++ = x + std::countr_zero(bits);
    }
    return boundaries;
}

template <typename T>
std::size_t scanRunVectors(ImageView image, const std::array<device::BitRange, 2>& ranges,
                           std::vector<Span>* spans) {
    const LaneRange<T> one(ranges[0]);
    const LaneRange<T> other(ranges[1]);
    const int width = image.format.width;
    const int rest = width % 64;
    // The usual lead is a fifth slower here, where so little is done with each line.
    const std::size_t lead = streamLead() == cpu::jumpLead ? 1024 : streamLead();
    std::vector<int> boundaries(static_cast<std::size_t>(width) + 1);
    T narrow[64] = {};
    std::size_t count = 0;
    for (int y = 0; y < image.format.height; ++y) {
        const T* row = image.row<T>(y);
        int* end = boundaries.data();
        std::uint64_t before = 0;
        for (int x = 0; x < width - rest; x += 64) {
            for (std::size_t line = 0; line < sizeof(T); ++line) {
                prefetch(row + x, lead + 64 * line);
            }
            const std::uint64_t inside = bitsInside(row + x, one, other);
            if (HWY_UNLIKELY(inside + before != 0)) {
                end = addBoundaries(inside, before, x, end);
                before = inside >> 63;
            }
        }
        std::uint64_t last = 0;
        if (rest > 0) {
            if (width < 64) {
                std::copy_n(row, rest, narrow + 64 - rest);
            }
            last = bitsInside(width < 64 ? narrow : row + width - 64, one, other) >> (64 - rest);
        }
        end = addBoundaries(last, before, width - rest, end);
        count += static_cast<std::size_t>(end - boundaries.data()) / 2;
        for (const int* pair = boundaries.data(); spans != nullptr && pair != end; pair += 2) {
            spans->push_back({y, pair[0], pair[1]});
        }
    }
    return count;
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

std::size_t scanRuns(ImageView image, const std::array<device::BitRange, 2>& ranges,
                     std::vector<Span>* spans) {
    return withSampleBits(image.format.type, []<typename Bits>(Bits) {
        return TXS_DISPATCH(scanRunVectors<std::make_signed_t<Bits>>);
    })(image, ranges, spans);
}

} // namespace txs::cpu
#endif
