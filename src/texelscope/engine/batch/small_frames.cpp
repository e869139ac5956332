#include "engine/batch/small_frames.hpp"

#include <algorithm>
#include <cstring>

namespace txs::engine {

SmallFrames::Limits::Limits(const Job& job, const device::Device& device,
                            const measures::Columns& columns)
    : onHost_(device.info().onHost),
      // A GPU's meter rounds floats in another order, which would let a summary's shards show.
      takesFloats_(!job.table || job.table->shape != TableShape::Summary),
      takesFiles_(job.inputs->several()), detail_(columns.detail()) {
    if (job.table && job.table->sum.method == SumMethod::Reduce && !job.images && !job.regions &&
        job.recipe.chain.empty() && !job.recipe.fill && columns.needsOnlyTotals()) {
        bytes_ = device.info().batchBytes;
    }
}

std::size_t SmallFrames::Limits::capacity(const io::ImageInfo& info) const {
    const ImageFormat& format = info.format;
    const std::size_t frames = bytes_ / std::max<std::size_t>(format.bytes(), 1);
    const bool suits =
        info.uniform && !info.marksMissing && !info.metadata.calibration && format.channels <= 4 &&
        (onHost_ || (isKernelType(format.type) && (takesFloats_ || !isFloating(format.type))));
    return suits && frames >= 4 ? std::min(frames, mostFrames) : 0;
}

std::size_t SmallFrames::take(Piece& piece, Source& source, std::size_t first, std::size_t most) {
    const std::size_t capacity = limits_.capacity(source.file->info());
    if (!piece.stack && capacity > 0 && limits_.takesFiles_) {
        queue(piece, source, capacity);
        return 1;
    }
    if (!piece.stack) {
        flush(piece);
        return 0;
    }
    for (std::size_t run = std::min(first < singlyUntil_ ? 1 : most, capacity); run > 0;
         run = run > 1 ? 1 : 0) {
        try {
            measureRun(piece, source, first, run);
            return run;
        } catch (const std::exception&) {
            singlyUntil_ = std::max(singlyUntil_, first + run);
        }
    }
    return 0;
}

std::byte* SmallFrames::memory() {
    if (!meter_) {
        meter_ = device_.makeBatch();
    }
    return meter_->memory();
}

void SmallFrames::decode(io::ImageFile& file, std::size_t frame) {
    const CpuStage stage(device_.options().timeline, StageKind::Decode, file.info().format.bytes());
    file.read(frame, frame_);
}

void SmallFrames::queue(Piece& piece, Source& source, std::size_t capacity) {
    decode(*source.file, 0);
    const ImageFormat& format = frame_.format();
    if (format != queuedFormat_ || queued_.size() == capacity) {
        flush(piece);
        queuedFormat_ = format;
    }
    std::memcpy(memory() + queued_.size() * format.bytes(), frame_.view().data, format.bytes());
    queued_.push_back(&source.input);
}

void SmallFrames::flush(Piece& piece) {
    singlyUntil_ = 0;
    if (queued_.empty()) {
        return;
    }
    std::span<const ChannelStatistics> results;
    try {
        results = meter_->measure(queuedFormat_, queued_.size(), limits_.detail_);
    } catch (const std::exception&) {
        for (const Input* input : queued_) {
            piece.fail(*input);
        }
        piece.framesDone -= queued_.size();
        queued_.clear();
    }
    const auto channels = static_cast<std::size_t>(queuedFormat_.channels);
    for (std::size_t i = 0; i < queued_.size(); ++i) {
        figures_.add(piece, *queued_[i], 0, queuedFormat_, results.subspan(i * channels, channels));
    }
    queued_.clear();
}

void SmallFrames::measureRun(Piece& piece, Source& source, std::size_t first, std::size_t count) {
    io::ImageFile& file = *source.file;
    const ImageFormat& format = file.info().format;
    std::byte* into = memory();
    // Other decoders read back what they have written, which is slow in mapped GPU memory.
    if (file.info().extension == ".npy" || limits_.onHost_) {
        const CpuStage stage(device_.options().timeline, StageKind::Decode, count * format.bytes());
        file.readFrames(first, count, into);
    } else {
        for (std::size_t i = 0; i < count; ++i) {
            decode(file, first + i);
            std::memcpy(into + i * format.bytes(), frame_.view().data, format.bytes());
        }
    }
    const auto results = meter_->measure(format, count, limits_.detail_);
    const auto channels = static_cast<std::size_t>(format.channels);
    for (std::size_t i = 0; i < count; ++i) {
        figures_.add(piece, source.input, file.originOf(first + i).frame, format,
                     results.subspan(i * channels, channels));
    }
}

} // namespace txs::engine
