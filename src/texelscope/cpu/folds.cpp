#include "cpu/folds.hpp"

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/folds.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

using FoldKind = cpu::Fold::Kind;

template <typename T, FoldKind Kind, std::size_t Vectors>
HWY_INLINE void foldAt(std::span<const std::byte* const> rows, std::size_t at, std::byte* output) {
    Vec<T> folded[Vectors];
    HWY_UNROLL(8)
    for (std::size_t v = 0; v < Vectors; ++v) {
        folded[v] = load(reinterpret_cast<const T*>(rows[0] + at) + v * lanes<T>);
    }
    for (const std::byte* row : rows.subspan(1)) {
        HWY_UNROLL(8)
        for (std::size_t v = 0; v < Vectors; ++v) {
            const Vec<T> next = load(reinterpret_cast<const T*>(row + at) + v * lanes<T>);
            folded[v] = Kind == FoldKind::Least      ? hn::Min(folded[v], next)
                        : Kind == FoldKind::Greatest ? hn::Max(folded[v], next)
                                                     : folded[v] + next;
        }
    }
    HWY_UNROLL(8)
    for (std::size_t v = 0; v < Vectors; ++v) {
        store(folded[v], reinterpret_cast<T*>(output + at) + v * lanes<T>);
    }
}

template <typename T, FoldKind Kind>
void foldRows(std::span<const std::byte* const> rows, std::size_t bytes, std::byte* output) {
    constexpr std::size_t vector = sizeof(Vec<T>);
    bytes = std::max(bytes, vector);
    std::size_t at = 0;
    for (; at + 8 * vector <= bytes; at += 8 * vector) {
        foldAt<T, Kind, 8>(rows, at, output);
    }
    for (; at + 2 * vector <= bytes; at += 2 * vector) {
        foldAt<T, Kind, 2>(rows, at, output);
    }
    for (; at < bytes; at += vector) {
        foldAt<T, Kind, 1>(rows, std::min(at, bytes - vector), output);
    }
}

template <typename T> constexpr auto& leastOfRows = foldRows<T, FoldKind::Least>;
template <typename T> constexpr auto& greatestOfRows = foldRows<T, FoldKind::Greatest>;
template <typename T> constexpr auto& sumOfRows = foldRows<T, FoldKind::Sum>;

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {
namespace {

/// A window of up to this many is folded at once.
constexpr std::size_t mostAtOnce = 7;

template <typename T> Fold extremeOf(Fold::Kind kind) {
    return {kind == Fold::Kind::Least ? TXS_DISPATCH(leastOfRows<T>)
                                      : TXS_DISPATCH(greatestOfRows<T>),
            kind};
}

} // namespace

Fold Fold::ofIntegers(Kind kind, std::size_t bytes) {
    return bytes == 1   ? extremeOf<std::uint8_t>(kind)
           : bytes == 2 ? extremeOf<std::uint16_t>(kind)
                        : extremeOf<std::int32_t>(kind);
}

Fold Fold::sumOfFloats() {
    return {TXS_DISPATCH(sumOfRows<float>), Kind::Sum};
}

FoldAlong::FoldAlong(Fold fold, std::size_t window, std::size_t pixelBytes, std::size_t bytes)
    : fold_(fold), window_(window), pixelBytes_(pixelBytes), bytes_(bytes),
      stages_(2, bytes + window * pixelBytes) {}

void FoldAlong::run(const std::byte* padded, std::byte* output) const {
    run(window_, padded, output, false);
}

void FoldAlong::run(std::size_t window, const std::byte* padded, std::byte* output,
                    bool odd) const {
    std::array<const std::byte*, mostAtOnce> taps{};
    std::size_t count = 0;
    std::size_t covered = 0;
    if (window > mostAtOnce) {
        // The parts of a sum cannot overlap, so it takes the rest pixel by pixel.
        const std::size_t part =
            fold_.kind == Fold::Kind::Sum ? window / 4 : divideRoundingUp(window, 4);
        std::byte* parts = stages_.at(odd ? 1 : 0);
        run(part, padded, parts, !odd);
        for (; count < 4 && covered < window; covered += part) {
            taps[count++] = parts + std::min(covered, window - part) * pixelBytes_;
        }
    }
    for (; covered < window; ++covered) {
        taps[count++] = padded + covered * pixelBytes_;
    }
    fold_.rows({taps.data(), count}, bytes_ + (window_ - window) * pixelBytes_, output);
}

FoldAcross::FoldAcross(Fold fold, std::size_t window, std::size_t bytes, int firstRow)
    : fold_(fold), window_(window), bytes_(bytes),
      slot_(static_cast<std::size_t>(firstRow + static_cast<int>(window)) % window),
      rows_(window + 1, bytes) {}

void FoldAcross::take(std::byte* output) {
    const std::size_t slot = slot_;
    slot_ = slot + 1 == window_ ? 0 : slot + 1;
    if (window_ <= mostAtOnce) {
        std::array<const std::byte*, mostAtOnce> taps{};
        for (std::size_t row = 0, from = slot_; row < window_; ++row) {
            taps[row] = rows_.at(from);
            from = from + 1 == window_ ? 0 : from + 1;
        }
        if (output != nullptr) {
            fold_.rows({taps.data(), window_}, bytes_, output);
        }
        return;
    }
    const auto join = [&](const std::byte* first, const std::byte* second, std::size_t bytes,
                          std::byte* into) {
        fold_.rows(std::array{first, second}, bytes, into);
    };
    const std::size_t whole = wholeLines(bytes_);
    std::byte* start = rows_.at(window_);
    const std::byte* before = slot == 1 ? rows_.at(0) : start;
    if (slot_ == 0) {
        if (output != nullptr) {
            join(before, rows_.at(slot), bytes_, output);
        }
        for (std::size_t row = window_ - 2; row > 0; --row) {
            join(rows_.at(row), rows_.at(row + 1), whole, rows_.at(row));
        }
        return;
    }
    if (slot > 0) {
        join(before, rows_.at(slot), whole, start);
    }
    if (output != nullptr) {
        join(rows_.at(slot_), slot > 0 ? start : rows_.at(0), bytes_, output);
    }
}

} // namespace txs::cpu
#endif
