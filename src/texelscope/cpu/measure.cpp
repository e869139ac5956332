// Work is cut into pieces by the image and the masks alone, and the pieces are merged in order.
// That keeps float results the same on any number of threads.

#include "cpu/measure.hpp"

#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "cpu/measure_kernels.hpp"
#include "cpu/prefetch.hpp"

namespace txs::cpu {
namespace {

/// Floats are read twice, so a piece should stay in the second cache.
constexpr std::size_t bytesPerPiece = std::size_t{256} << 10;
constexpr std::size_t spansPerPiece = 64;
/// Less than this is done before another thread has woken.
constexpr std::size_t bytesWorthSharing = std::size_t{1} << 20;
/// Bands are equal, and a thread with few runs tends to get the rows that its cache still holds.
constexpr std::size_t runsOfBands = 2;
/// Pieces of regions differ in size, so it takes more runs for the threads to end together.
constexpr std::size_t runsOfRegions = 16;

std::size_t channelsOf(ImageView image) {
    return static_cast<std::size_t>(image.format.channels);
}

/// A frame as bands of rows.
class Bands {
public:
    /// Integers add up the same however they are cut, so they need only `enough` bands.
    Bands(ImageView image, std::size_t enough) : image_(image) {
        constexpr std::size_t mostBytes = std::size_t{64} << 20;
        const std::size_t rowBytes = std::max<std::size_t>(image.format.rowBytes(), 1);
        const std::size_t rows =
            isFloating(image.format.type)
                ? bytesPerPiece / rowBytes
                : std::min(divideRoundingUp(height(), enough), mostBytes / rowBytes);
        rows_ = std::max<std::size_t>(rows, 1);
    }

    [[nodiscard]] std::size_t count() const {
        return std::max<std::size_t>((height() + rows_ - 1) / rows_, 1);
    }

    void measure(std::size_t band, Detail detail, std::span<ChannelStatistics> into) const {
        const int width = image_.format.width;
        const auto top = static_cast<int>(band * rows_);
        const auto rows = static_cast<int>(std::min(rows_, height() - band * rows_));
        if (image_.contiguous()) {
            const int head = pixelsToAlign(top, rows * width);
            const std::array<Span, 2> parts{{{top, 0, head}, {top, head, rows * width}}};
            measureSpans(image_, std::span(parts).subspan(head > 0 ? 0 : 1), detail, into);
            return;
        }
        if (isFloating(image_.format.type)) {
            // Packed, so that they are added in the same order whatever the stride.
            thread_local Image packed;
            const ImageView part = image_.crop({0, top, width, rows});
            packed.reset(part.format);
            copyPixels(part, packed.view());
            const Span whole{0, 0, rows * width};
            measureSpans(packed.view(), {&whole, 1}, detail, into);
            return;
        }
        thread_local std::vector<Span> spans;
        spans.clear();
        for (int y = top; y < top + rows; ++y) {
            spans.push_back({y, 0, width});
        }
        measureSpans(image_, spans, detail, into);
    }

private:
    /// Vectors that straddle cache lines load slower. A sum of floats must not depend on an
    /// address.
    [[nodiscard]] int pixelsToAlign(int top, int pixels) const {
        constexpr int line = 64;
        auto address = reinterpret_cast<std::uintptr_t>(image_.row(top));
        for (int head = 0; head < line && pixels > 4096 && !isFloating(image_.format.type);
             ++head) {
            if (address % line == 0) {
                return head;
            }
            address += image_.format.pixelBytes();
        }
        return 0;
    }

    [[nodiscard]] std::size_t height() const {
        return static_cast<std::size_t>(image_.format.height);
    }

    ImageView image_;
    std::size_t rows_ = 1;
};

void mergeInto(std::span<ChannelStatistics> total, const ChannelStatistics* piece) {
    for (ChannelStatistics& channel : total) {
        channel.merge(*piece++);
    }
}

/// Gives each thread a few runs of neighbouring pieces, which it can read as one stream.
template <typename Work>
void inRuns(std::size_t pieces, std::size_t bytes, std::size_t runsPerThread, ThreadPool& pool,
            const Work& work) {
    const std::size_t runs =
        bytes < bytesWorthSharing
            ? 1
            : std::min(pieces, runsPerThread * static_cast<std::size_t>(pool.threads()));
    pool.forEach(runs, [&](std::size_t run) {
        for (std::size_t piece = run * pieces / runs; piece < (run + 1) * pieces / runs; ++piece) {
            work(piece);
        }
    });
}

/// Regions that cover most of a small frame are read faster if it comes into the cache in order.
void warmIfDense(ImageView image, std::size_t coveredBytes) {
    const std::size_t bytes = image.format.bytes();
    if (bytes <= 2 * bytesWorthSharing && coveredBytes >= bytes && image.contiguous()) {
        for (std::size_t line = 0; line < bytes; line += 64) {
            prefetch(image.data, line);
            // GCC drops a function that does nothing but prefetch.
            asm volatile("");
        }
    }
}

/// Some spans of one mask.
struct Piece {
    std::size_t mask = 0;
    std::span<const Span> spans;
};

} // namespace

Statistics measure(ImageView image, Detail detail, ThreadPool& pool) {
    const std::size_t channels = channelsOf(image);
    Statistics total(channels);
    if (image.format.bytes() < bytesWorthSharing) {
        measureInto(image, detail, total);
        return total;
    }
    const Bands bands(image, runsOfBands * static_cast<std::size_t>(pool.threads()));
    Statistics pieces(bands.count() * channels);
    inRuns(bands.count(), image.format.bytes(), runsOfBands, pool, [&](std::size_t band) {
        bands.measure(band, detail, std::span(pieces).subspan(band * channels, channels));
    });
    for (std::size_t band = 0; band < bands.count(); ++band) {
        mergeInto(total, &pieces[band * channels]);
    }
    return total;
}

void measureInto(ImageView image, Detail detail, std::span<ChannelStatistics> into) {
    const Bands bands(image, 1);
    bands.measure(0, detail, into);
    for (std::size_t band = 1; band < bands.count(); ++band) {
        thread_local Statistics piece;
        piece.resize(into.size());
        bands.measure(band, detail, piece);
        mergeInto(into, piece.data());
    }
}

std::vector<Statistics> measure(ImageView image, std::span<const SpanMask* const> masks,
                                ThreadPool& pool) {
    std::vector<Piece> pieces;
    pieces.reserve(masks.size());
    std::size_t roughBytes = 0;
    for (std::size_t mask = 0; mask < masks.size(); ++mask) {
        for (std::span<const Span> rest = masks[mask]->spans; !rest.empty();) {
            const Span& typical = rest[std::min(rest.size(), spansPerPiece) / 2];
            const std::size_t spanBytes =
                static_cast<std::size_t>(typical.end - typical.begin) * image.format.pixelBytes();
            const std::size_t taken =
                std::min(rest.size(), spansPerPiece * (spanBytes < 1024 ? 4 : 1));
            pieces.push_back({mask, rest.first(taken)});
            rest = rest.subspan(taken);
            roughBytes += taken * (spanBytes + 64);
        }
    }

    warmIfDense(image, roughBytes);
    const std::size_t channels = channelsOf(image);
    Statistics partial(pieces.size() * channels);
    inRuns(pieces.size(), roughBytes, runsOfRegions, pool, [&](std::size_t piece) {
        measureSpans(image, pieces[piece].spans, Detail::Full,
                     std::span(partial).subspan(piece * channels, channels));
    });

    const ChannelStatistics none{.integral = !isFloating(image.format.type)};
    std::vector<Statistics> results(masks.size(), Statistics(channels, none));
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        mergeInto(results[pieces[piece].mask], &partial[piece * channels]);
    }
    return results;
}

} // namespace txs::cpu
