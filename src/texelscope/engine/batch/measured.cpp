#include "engine/batch/measured.hpp"

#include <utility>

#include "engine/summary/summary_state.hpp"

namespace txs::engine {

FigureKeeper::FigureKeeper(const Job& job, const BatchObserver& observer)
    : summarizes_(job.table->shape == TableShape::Summary),
      keepsResults_(observer.frame || job.table->ordered()),
      keepsMarks_(static_cast<bool>(observer.marks)) {
    if (job.table->plain()) {
        table_.emplace(*job.table);
    }
}

void FigureKeeper::name(const Input& input) {
    if (std::exchange(named_, &input) != &input) {
        table_->setFile(input.path);
    }
}

void FigureKeeper::add(Piece& piece, const Input& input, FrameResult result,
                       std::span<const ChannelSum> sums) {
    const std::vector<Region>* regions = result.regions ? &result.regions->regions : nullptr;
    if (table_) {
        name(input);
        for (std::size_t i = 0; i < result.regionCount; ++i) {
            table_->add(result.frame, regions ? (*regions)[i].name : std::string_view(), result, i,
                        sums);
        }
    } else if (summarizes_) {
        piece.harvest<Measured>().summary.add(result, regions);
    }
    if (keepsMarks_ && result.regionCount > 0) {
        piece.harvest<Measured>().marks.push_back(
            frameMark(input.path, result.frame, result.statistics.front()));
    }
    if (keepsResults_) {
        keep(piece, input, std::move(result));
    }
}

void FigureKeeper::add(Piece& piece, const Input& input, std::size_t frame,
                       const ImageFormat& format, std::span<const ChannelStatistics> channels) {
    if (table_) {
        name(input);
        table_->add(frame, {}, channels);
    } else if (summarizes_) {
        piece.harvest<Measured>().summary.add(format, channels);
    }
    if (keepsMarks_) {
        piece.harvest<Measured>().marks.push_back(frameMark(input.path, frame, channels));
    }
    if (keepsResults_) {
        FrameResult result;
        result.statistics.emplace_back(channels.begin(), channels.end());
        result.regionCount = 1;
        result.format = format;
        result.frame = frame;
        keep(piece, input, std::move(result));
    }
}

void FigureKeeper::keep(Piece& piece, const Input& input, FrameResult result) const {
    result.input = input.place.input;
    result.path = input.path;
    result.source = input.place;
    result.ofStack = piece.stack != nullptr;
    piece.harvest<Measured>().results.push_back(std::move(result));
}

void FigureKeeper::flush(Piece& piece) {
    // A later piece's input may have the same address.
    named_ = nullptr;
    if (table_ && table_->bytes() > 0) {
        piece.addRows(table_->take());
    }
}

} // namespace txs::engine
