#include "filters/small_morphology.hpp"

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "filters/small_morphology.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// They share what they read.
constexpr std::size_t rowsAtOnce = 4;

struct SmallWindow {
    /// The padded rows from the first result's top to the last one's bottom.
    const std::byte* const* rows;
    std::array<std::byte*, rowsAtOnce> results;
    std::size_t samples;
    std::size_t channels;
};

template <typename T, bool Least> struct Extremum {
    Vec<T> value;
    /// Of floats: all ones where one was NaN, which processors' own minimums treat in their own
    /// ways.
    Vec<T> nan;

    static HWY_INLINE Extremum at(const T* from) {
        const Vec<T> samples = load(from);
        if constexpr (isFloat<T>) {
            return {samples, hn::VecFromMask(Tag<T>(), hn::IsNaN(samples))};
        } else {
            return {samples, hn::Zero(Tag<T>())};
        }
    }
    HWY_INLINE Extremum operator&(const Extremum& other) const {
        return {Least ? hn::Min(value, other.value) : hn::Max(value, other.value), nan | other.nan};
    }
};

/// `Corner` is how far the top and bottom rows reach sideways.
template <typename T, bool Least, std::size_t Radius, std::size_t Corner>
HWY_FLATTEN void extremeOfSmall(const SmallWindow window) {
    using Own = Extremum<T, Least>;
    constexpr std::size_t count = rowsAtOnce + 2 * Radius;
    const T* rows[count];
    for (std::size_t y = 0; y < count; ++y) {
        rows[y] = reinterpret_cast<const T*>(window.rows[y]);
    }
    forEachBlock<lanes<T>>(window.samples, [&](std::size_t i) HWY_ATTR {
        Own results[rowsAtOnce];
        HWY_UNROLL(8)
        for (std::size_t y = 0; y < count; ++y) {
            const auto tap = [&](std::size_t x)
                                 HWY_ATTR { return Own::at(rows[y] + (i + x * window.channels)); };
            Own runs[Radius + 1] = {tap(Radius)};
            HWY_UNROLL(2)
            for (std::size_t x = 1; x <= Radius; ++x) {
                runs[x] = runs[x - 1] & tap(Radius - x) & tap(Radius + x);
            }
            HWY_UNROLL(4)
            for (std::size_t top = 0; top < rowsAtOnce; ++top) {
                if (y == top) {
                    results[top] = runs[Corner];
                } else if (y > top && y <= top + 2 * Radius) {
                    const std::size_t fromEnd = std::min(y - top, top + 2 * Radius - y);
                    results[top] = results[top] & runs[std::max(fromEnd, Corner)];
                }
            }
        }
        // Past a strip's last row, the results go where an earlier one then overwrites them.
        HWY_UNROLL(4)
        for (std::size_t nth = 1; nth <= rowsAtOnce; ++nth) {
            const std::size_t top = rowsAtOnce - nth;
            store(results[top].value | results[top].nan,
                  reinterpret_cast<T*>(window.results[top]) + i);
        }
    });
}

template <typename T, bool Least> auto smallKernel(int radius, bool disk) {
    return radius == 2 ? extremeOfSmall<T, Least, 2, 0>
           : disk      ? extremeOfSmall<T, Least, 1, 0>
                       : extremeOfSmall<T, Least, 1, 1>;
}

template <typename T>
void smallStrip(const cpu::Patch& input, const Rect& strip, MutableImageView output, bool least,
                int radius, bool disk) {
    const auto kernel =
        least ? smallKernel<T, true>(radius, disk) : smallKernel<T, false>(radius, disk);
    const std::size_t count = rowsAtOnce + 2 * static_cast<std::size_t>(radius);
    const cpu::PaddedRows rows(input, strip, radius);
    const cpu::Lines lines(count, rows.bytes());
    cpu::RowRing ring(count);
    int next = -radius;
    for (int y = 0; y < strip.height; y += int{rowsAtOnce}) {
        for (; next < y + int{rowsAtOnce} + radius; ++next) {
            ring.push(rows.row(strip.y + std::min(next, strip.height + radius - 1),
                               lines.at(ring.slot())));
        }
        const auto result = [&](int row) { return output.row(std::min(row, strip.height - 1)); };
        kernel({ring.rows(),
                {result(y), result(y + 1), result(y + 2), result(y + 3)},
                output.format.rowBytes() / sizeof(T),
                static_cast<std::size_t>(output.format.channels)});
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

cpu::AreaKernel smallMorphology(SampleType type, cpu::Fold::Kind kind, int radius, bool disk) {
    if (radius > (disk ? 2 : 1)) {
        return {};
    }
    return [=, run = TXS_DISPATCH_FOR(type, smallStrip)](
               std::span<const cpu::Patch> inputs, const Rect& area, MutableImageView output) {
        cpu::forEachStrip(area, output, 4096, [&](const Rect& strip, MutableImageView part) {
            run(inputs.front(), strip, part, kind == cpu::Fold::Kind::Least, radius, disk);
        });
    };
}

} // namespace txs::filters
#endif
