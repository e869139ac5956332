// The least, the greatest or the sum of a square window, from one kernel that folds rows together.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cpu/padded_rows.hpp"

namespace txs::cpu {

struct Fold {
    enum class Kind : std::uint8_t { Least, Greatest, Sum };

    /// The least or the greatest of integers with 1, 2 or 4 bytes. The last are signed.
    static Fold ofIntegers(Kind kind, std::size_t bytes);
    static Fold sumOfFloats();

    /// `output` may be one of the rows but, for a sum, only if `bytes` is in whole cache lines.
    void (*rows)(std::span<const std::byte* const> rows, std::size_t bytes,
                 std::byte* output) = nullptr;
    Kind kind = Kind::Least;
};

/// Folds each `window` pixels along a row. Each stage makes its windows from four of the last
/// one's.
class FoldAlong {
public:
    /// `bytes` is that of a row of the result.
    FoldAlong(Fold fold, std::size_t window, std::size_t pixelBytes, std::size_t bytes);
    /// `padded` has `window - 1` more pixels.
    void run(const std::byte* padded, std::byte* output) const;

private:
    void run(std::size_t window, const std::byte* padded, std::byte* output, bool odd) const;

    Fold fold_;
    std::size_t window_;
    std::size_t pixelBytes_;
    std::size_t bytes_;
    Lines stages_;
};

/// Folds the latest `window` rows, at a cost that does not depend on how many they are (van Herk's
/// method). Rows come in runs of `window`, so a window is the end of one run and the start of the
/// next. Nothing is subtracted, so a NaN or a vast value leaves no trace in later sums.
class FoldAcross {
public:
    /// Runs are counted from the frame's top, so that a sum's order does not depend on the tile.
    FoldAcross(Fold fold, std::size_t window, std::size_t bytes, int firstRow);
    /// Where the next row goes.
    [[nodiscard]] std::byte* next() const { return rows_.at(slot_); }
    /// Takes it and, unless `output` is null, writes the fold.
    void take(std::byte* output);

private:
    Fold fold_;
    std::size_t window_;
    std::size_t bytes_;
    std::size_t slot_;
    /// Those of this run, then the ends of the last, and then the start of this one.
    Lines rows_;
};

} // namespace txs::cpu
