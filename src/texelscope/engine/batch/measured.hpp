#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/batch/batch.hpp"
#include "engine/batch/piece.hpp"

namespace txs::engine {

/// The figures of a piece's frames, in the forms that are not yet rows.
struct Measured : Harvest {
    std::vector<FrameResult> results;
    Summary summary;
    std::vector<std::uint64_t> marks;
};

/// Puts one thread's figures into its pieces, in each form that the job or its observer wants.
class FigureKeeper {
public:
    /// The job has a table.
    FigureKeeper(const Job& job, const BatchObserver& observer);

    /// An inexact method gives `sums`.
    void add(Piece& piece, const Input& input, FrameResult result,
             std::span<const ChannelSum> sums);
    /// A whole frame's totals alone, at less cost.
    void add(Piece& piece, const Input& input, std::size_t frame, const ImageFormat& format,
             std::span<const ChannelStatistics> channels);
    /// Moves the rows so far into the piece.
    void flush(Piece& piece);

private:
    void name(const Input& input);
    void keep(Piece& piece, const Input& input, FrameResult result) const;

    std::optional<ResultTable> table_;
    /// The input that the table has been told of.
    const Input* named_ = nullptr;
    bool summarizes_;
    bool keepsResults_;
    bool keepsMarks_;
};

} // namespace txs::engine
