// The Device's calls on a model's masks or logits.

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "core/enlarging.hpp"
#include "core/limits.hpp"
#include "core/span_algebra.hpp"
#include "cuda/device.hpp"
#include "cuda/frames.hpp"
#include "cuda/kernels/mask_jobs.hpp"
#include "device/runs.hpp"

namespace txs::cuda {
namespace {

using device::Frame;

Encoding encodingOf(SampleType type) {
    Encoding encoding = Encoding::BrainFloat;
    withAnySampleType(type, [&]<typename Sample>(Sample) {
        if constexpr (!std::is_same_v<Sample, BFloat16>) {
            encoding = isFloatSample<Sample>      ? Encoding::Float
                       : std::is_signed_v<Sample> ? Encoding::Signed
                                                  : Encoding::Unsigned;
        }
    });
    return encoding;
}

/// All but its view and its results. Nothing if no sample can be above the level.
std::optional<MaskJob> maskJobFor(const ImageFormat& format, const device::RunQuery& query) {
    if (static_cast<std::uint64_t>(query.size.area()) > limits::defaultMaxPixels) {
        throw DeviceError(
            fmt::format("a mask of {}x{} is past CUDA's limit of 2^30 pixels; use the CPU",
                        query.size.width, query.size.height));
    }
    MaskJob job{};
    job.resizes = query.size != format.size();
    const auto ranges =
        device::bitsAbove(job.resizes != 0 ? SampleType::F32 : format.type, query.level);
    if (!ranges) {
        return std::nullopt;
    }
    for (std::size_t range = 0; range < ranges->size(); ++range) {
        job.first[range] = (*ranges)[range].first;
        job.more[range] = (*ranges)[range].more;
    }
    job.width = query.size.width;
    job.height = query.size.height;
    job.encoding = encodingOf(format.type);
    job.level = toSample<float>(query.level);
    job.scaleAcross = enlarging::scaleOf(format.width, job.width);
    job.scaleDown = enlarging::scaleOf(format.height, job.height);
    job.tileWidth = std::min(job.width, static_cast<int>(32 * (maskTileWords - 1)));
    job.wordsPerRow = static_cast<unsigned>(job.tileWidth) / 32 + 1;
    job.tileHeight = static_cast<int>(maskTileWords / job.wordsPerRow);
    job.across = Divisor::of(static_cast<unsigned>(divideRoundingUp(job.width, job.tileWidth)));
    job.tiles = Divisor::of(job.across.value *
                            static_cast<unsigned>(divideRoundingUp(job.height, job.tileHeight)));
    return job;
}

std::uint64_t bytesOf(const View& view) {
    return static_cast<std::uint64_t>(view.pixelBytes() * view.width * view.height) * view.frames;
}

/// The edges of a batch, in the host's memory: their count, each tile's place, and the list.
class EdgeList {
public:
    EdgeList(Queue& queue, std::span<const Frame> masks, const MaskJob& job, std::size_t frames)
        : queue_(queue), masks_(masks), job_(job),
          headerBytes_(divideRoundingUp(frames * job.tiles.value * sizeof(TileEdges), 16) * 16 +
                       16) {}

    /// Waits, and gives their count. If that is past the capacity, nothing else has come.
    std::uint64_t fetch(std::uint64_t capacity) {
        const CUfunction find = queue_.load("masks", "findEdges");
        const CUfunction deliver = queue_.load("masks", "deliverEdges");
        const std::size_t bytes = headerBytes_ + divideRoundingUp(2 * capacity, 16) * 16;
        const Loan found = queue_.borrow(bytes);
        delivered_ = queue_.borrowPinned(bytes);
        MaskJob job = job_;
        job.edgeCount = reinterpret_cast<std::uint64_t*>(found.get());
        job.tileEdges = reinterpret_cast<TileEdges*>(found.get() + 16);
        job.edges = reinterpret_cast<std::uint16_t*>(found.get() + headerBytes_);
        job.capacity = capacity;
        const DeliveryJob delivery{found.get(), delivered_.get(), headerBytes_, capacity, 16};
        queue_
            .run({StageKind::Mask, "runs", bytesOf(viewOf(masks_.front())) * masks_.size()},
                 [&](Queue::Turn& turn) {
                     turn.hold(delivered_, 0);
                     turn.set(found.get(), 0, 16);
                     for (const Frame& mask : masks_) {
                         job.view = viewOf(mask);
                         const std::uint64_t blocks =
                             std::uint64_t{job.tiles.value} * job.view.frames;
                         turn.launch(find, blocks, job);
                         job.tileEdges += blocks;
                     }
                     turn.launch(deliver, delivery.blocks, delivery);
                 })
            .wait();
        return *reinterpret_cast<const std::uint64_t*>(delivered_.get());
    }

    [[nodiscard]] SpanMask runsOf(std::size_t frame) const {
        const std::span tiles(reinterpret_cast<const TileEdges*>(delivered_.get() + 16) +
                                  frame * job_.tiles.value,
                              job_.tiles.value);
        const auto* edges = reinterpret_cast<const std::uint16_t*>(delivered_.get() + headerBytes_);
        const Divisor bitsInRow = Divisor::of(32 * job_.wordsPerRow);
        std::size_t count = 0;
        for (const TileEdges& tile : tiles) {
            count += tile.count / 2;
        }
        std::vector<Span> spans;
        spans.reserve(count);
        for (unsigned index = 0; index < tiles.size(); ++index) {
            const int left = static_cast<int>(index % job_.across.value) * job_.tileWidth;
            const int top = static_cast<int>(index / job_.across.value) * job_.tileHeight;
            const std::span own(edges + tiles[index].first, tiles[index].count);
            for (std::size_t edge = 0; edge < own.size(); edge += 2) {
                const unsigned row = bitsInRow.into(own[edge]);
                const int begin = left + static_cast<int>(own[edge] - row * bitsInRow.value);
                const Span span{top + static_cast<int>(row), begin,
                                begin + own[edge + 1] - own[edge]};
                // A tile's side may have cut it.
                if (!spans.empty() && spans.back().y == span.y && spans.back().end == begin) {
                    spans.back().end = span.end;
                } else {
                    spans.push_back(span);
                }
            }
        }
        return {std::move(spans)};
    }

private:
    Queue& queue_;
    std::span<const Frame> masks_;
    MaskJob job_;
    std::size_t headerBytes_;
    Loan delivered_;
};

/// Each mask's area and box, and perhaps its bits.
struct MeasuredMasks {
    MeasuredMasks(Queue& queue, const Frame& masks, const device::RunQuery& query, bool withBits) {
        std::optional<MaskJob> job = maskJobFor(masks.format(), query);
        const View& view = viewOf(masks);
        const CUfunction pack = queue.load("masks", "packMasks");
        const auto words = static_cast<std::size_t>(divideRoundingUp(query.size.width, 32)) *
                           static_cast<std::size_t>(query.size.height);
        totals = queue.borrow(view.frames * sizeof(MaskTotals));
        bits = withBits ? queue.borrow(view.frames * words * sizeof(Word)) : Loan();
        packed = {reinterpret_cast<MaskTotals*>(totals.get()), reinterpret_cast<Word*>(bits.get()),
                  view.frames};
        queue.run({StageKind::Mask, "extents", bytesOf(view)}, [&](Queue::Turn& turn) {
            turn.set(totals.get(), 0, view.frames * sizeof(MaskTotals));
            if (job) {
                job->view = view;
                job->totals = reinterpret_cast<MaskTotals*>(totals.get());
                job->bits = reinterpret_cast<Word*>(bits.get());
                turn.launch(pack, std::uint64_t{job->tiles.value} * view.frames, *job);
            }
        });
    }

    Loan totals;
    Loan bits;
    PackedMasks packed{};
};

} // namespace

// It waits before it returns, since masks of noise must be read again.
device::Pending<std::vector<SpanMask>> Device::runs(std::span<const Frame> masks,
                                                    const device::RunQuery& query) {
    std::size_t frames = 0;
    for (const Frame& mask : masks) {
        frames += viewOf(mask).frames;
    }
    std::vector<SpanMask> results(frames);
    const std::optional<MaskJob> job =
        frames > 0 ? maskJobFor(masks.front().format(), query) : std::nullopt;
    if (!job) {
        return results;
    }
    // Room for four runs in each row, which costs nothing on the bus unless it is used.
    const std::uint64_t usual = std::clamp<std::uint64_t>(
        8 * frames * static_cast<unsigned>(job->height), 1 << 20, 1 << 24);
    EdgeList list(queue_, masks, *job, frames);
    // Another stream may be changing them, and so their count.
    for (std::uint64_t capacity = usual, count = 0; (count = list.fetch(capacity)) > capacity;
         capacity = count) {
        checkRunCount(count / 2);
    }
    for (std::size_t frame = 0; frame < frames; ++frame) {
        results[frame] = list.runsOf(frame);
    }
    return results;
}

void Device::extentsInto(const Frame& masks, const device::RunQuery& query, void* records) {
    const MeasuredMasks measured(queue_, masks, query, false);
    const CUfunction write = queue_.load("masks", "writeExtents");
    queue_.run({StageKind::Reduce, "extents"}, [&](Queue::Turn& turn) {
        turn.launch(write, divideRoundingUp(measured.packed.count, blockThreads),
                    PairsJob{measured.packed, {}, 0, 0, records});
    });
}

void Device::iouInto(const Frame& first, const device::RunQuery& ofFirst, const Frame& second,
                     const device::RunQuery& ofSecond, double* matrix) {
    const std::uint64_t pairs = std::uint64_t{viewOf(first).frames} * viewOf(second).frames;
    if (pairs > INT32_MAX) {
        throw Error("a matrix on the card holds under 2^31 pairs; compare their regions instead");
    }
    const MeasuredMasks ours(queue_, first, ofFirst, true);
    const MeasuredMasks theirs(queue_, second, ofSecond, true);
    const CUfunction pair = queue_.load("masks", "pairMasks");
    queue_.run({StageKind::Reduce, "iou"}, [&](Queue::Turn& turn) {
        turn.launch(
            pair, divideRoundingUp(pairs, blockWarps),
            PairsJob{ours.packed, theirs.packed, ofFirst.size.width, ofFirst.size.height, matrix});
    });
}

} // namespace txs::cuda
