// Each edge marks its crossings and its outline in two planes of bits, and a running parity along
// each row turns those into spans. Nothing is sorted, so a jagged outline costs only its length.
// A vast shape with few edges would leave the planes almost empty, so its marks are listed instead.

#include "core/rasterize.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/edge_marks.hpp"

namespace txs {
namespace {

using edges::Vertex;
using edges::Wide;
using SnappedRings = std::vector<std::vector<Vertex>>;

/// 64 pixels of a row.
struct Word {
    /// The parity changes at these pixels.
    std::uint64_t crossings = 0;
    /// These are set whatever the parity.
    std::uint64_t outline = 0;
};

/// Some rows of the area. Coordinates are relative to its corner.
struct Band {
    Word* words = nullptr;
    /// One column more than the width, where every row's parity closes.
    Wide wordsPerRow = 0;
    Wide width = 0;
    Wide height = 0;

    [[nodiscard]] Word& at(Wide x, Wide y) const { return words[y * wordsPerRow + (x >> 6)]; }

    void flipFrom(Wide x, Wide y) const {
        if (static_cast<std::uint64_t>(x) > static_cast<std::uint64_t>(width)) [[unlikely]] {
            x = x < 0 ? 0 : width;
        }
        at(x, y).crossings ^= std::uint64_t{1} << (x & 63);
    }
    void set(Wide x, Wide y) const {
        if (static_cast<std::uint64_t>(x) < static_cast<std::uint64_t>(width)) {
            at(x, y).outline |= std::uint64_t{1} << (x & 63);
        }
    }
    void set(Wide begin, Wide end, Wide y) const {
        end = std::min(end, width);
        for (Wide x = std::max<Wide>(begin, 0); x < end; x = (x | 63) + 1) {
            const Wide run = std::min<Wide>(end - x, 64);
            at(x, y).outline |= (~std::uint64_t{0} >> (64 - run)) << (x & 63);
        }
    }
};

/// A Band that lists its marks, so that its cost does not follow its width.
struct SparseBand {
    /// The row in the high half, and the column in the low one.
    std::vector<Wide>* crossings = nullptr;
    std::vector<Span>* outline = nullptr;
    Wide width = 0;
    Wide height = 0;

    void flipFrom(Wide x, Wide y) const {
        crossings->push_back(y << 32 | std::clamp<Wide>(x, 0, width));
    }
    void set(Wide x, Wide y) const { set(x, x + 1, y); }
    void set(Wide begin, Wide end, Wide y) const {
        outline->push_back({static_cast<int>(y), static_cast<int>(std::max<Wide>(begin, 0)),
                            static_cast<int>(std::min(end, width))});
    }
};

template <FillRule Rule, typename Rows>
void markEdges(Rows band, const SnappedRings& rings, Vertex corner) {
    for (const std::vector<Vertex>& ring : rings) {
        Vertex previous = ring.back();
        for (const Vertex& vertex : ring) {
            edges::markEdge<Rule>(band, previous, vertex, corner);
            previous = vertex;
        }
    }
}

template <typename Rows>
void markRings(Rows band, const SnappedRings& rings, FillRule rule, Vertex corner) {
    switch (rule) {
    case FillRule::OpenCv:
        return markEdges<FillRule::OpenCv>(band, rings, corner);
    case FillRule::Center:
        return markEdges<FillRule::Center>(band, rings, corner);
    case FillRule::Coco:
        return markEdges<FillRule::Coco>(band, rings, corner);
    }
}

std::uint64_t runningParity(std::uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) {
        bits ^= bits << shift;
    }
    return bits;
}

/// Writes the columns at which the row's spans begin and end, and clears the row.
int* takeBoundaries(std::span<Word> row, int left, int* boundaries) {
    std::uint64_t parity = 0;
    std::uint64_t previous = 0;
    const auto marked = [](const Word& word) { return (word.crossings | word.outline) != 0; };
    for (auto word = row.begin();; ++word) {
        // An unmarked word has a boundary only where an outline ends just before it.
        word = previous == (parity & 1) ? std::find_if(word, row.end(), marked) : word;
        if (word == row.end()) {
            break;
        }
        const std::uint64_t filled = runningParity(word->crossings) ^ parity;
        const std::uint64_t inside = filled | word->outline;
        const int x = left + 64 * static_cast<int>(word - row.begin());
        for (auto bits = inside ^ (inside << 1 | previous); bits != 0; bits &= bits - 1) {
            *boundaries++ = x + std::countr_zero(bits);
        }
        parity = 0 - (filled >> 63);
        previous = inside >> 63;
        *word = {};
    }
    return boundaries;
}

SnappedRings snap(const std::vector<Ring>& rings, FillRule rule) {
    SnappedRings result;
    for (const Ring& ring : rings) {
        if (!ring.empty()) {
            std::vector<Vertex>& vertices = result.emplace_back(ring.size());
            std::transform(ring.begin(), ring.end(), vertices.begin(), [&](Point point) {
                return Vertex{edges::snap(point.x, rule), edges::snap(point.y, rule)};
            });
        }
    }
    return result;
}

/// Each band looks at every edge, so there are few.
constexpr int usualBands = 16;

/// A band should stay in the cache, and must not grow with the square of a vast shape's side.
int rowsPerBand(int height, int wordsPerRow) {
    constexpr int cachedWords = 12000;
    constexpr int mostWords = 1 << 21;
    return std::min({height, mostWords / wordsPerRow + 1,
                     std::max(cachedWords / wordsPerRow, height / usualBands + 1)});
}

/// About how often the part's edges cross the rows of `box`.
double likelyCrossings(const Part& part, const Rect& box) {
    const auto row = [&](Point vertex) {
        return std::clamp<double>(vertex.y, box.y, box.bottom());
    };
    double crossings = 0;
    for (const Ring& ring : part.rings) {
        double previous = ring.empty() ? 0 : row(ring.back());
        for (const Point& vertex : ring) {
            crossings += std::abs(row(vertex) - std::exchange(previous, row(vertex)));
        }
    }
    return crossings;
}

void fillSparse(const SnappedRings& rings, FillRule rule, const Rect& box, SpanMask& mask) {
    const int rows = box.height / usualBands + 1;
    for (int top = box.y; top < box.bottom(); top += rows) {
        std::vector<Wide> crossings;
        std::vector<Span> spans;
        markRings(SparseBand{&crossings, &spans, box.width, std::min(rows, box.bottom() - top)},
                  rings, rule, {box.x, top});
        // A merge sort, since each edge's marks are in order. Every row has an even number.
        std::stable_sort(crossings.begin(), crossings.end());
        for (std::size_t at = 0; at + 1 < crossings.size(); at += 2) {
            spans.push_back({static_cast<int>(crossings[at] >> 32), static_cast<int>(crossings[at]),
                             static_cast<int>(crossings[at + 1])});
        }
        const SpanMask band = SpanMask::fromSpans(std::move(spans)).moved(box.x, top);
        mask.spans.insert(mask.spans.end(), band.spans.begin(), band.spans.end());
    }
}

void fillDense(const SnappedRings& rings, FillRule rule, const Rect& box, SpanMask& mask) {
    const int wordsPerRow = box.width / 64 + 1;
    const int rows = rowsPerBand(box.height, wordsPerRow);
    std::vector<Word> words(static_cast<std::size_t>(rows) * static_cast<std::size_t>(wordsPerRow));
    std::vector<int> boundaries(static_cast<std::size_t>(box.width) + 1);
    for (int top = box.y; top < box.bottom(); top += rows) {
        const Band band{words.data(), wordsPerRow, box.width, std::min(rows, box.bottom() - top)};
        markRings(band, rings, rule, {box.x, top});
        for (int y = 0; y < band.height; ++y) {
            const int* end = takeBoundaries({&band.at(0, y), static_cast<std::size_t>(wordsPerRow)},
                                            box.x, boundaries.data());
            const std::size_t known = mask.spans.size();
            mask.spans.resize(known + static_cast<std::size_t>(end - boundaries.data()) / 2);
            Span* span = mask.spans.data() + known;
            for (const int* pair = boundaries.data(); pair != end; pair += 2) {
                *span++ = {top + y, pair[0], pair[1]};
            }
        }
    }
}

SpanMask rasterizePart(const Part& part, FillRule rule, const Rect& area) {
    if (part.bitmap) {
        return part.bitmap->clipped(area);
    }
    const Rect box = intersect(pixelBounds(part), area);
    if (box.empty()) {
        return {};
    }
    const double crossings = likelyCrossings(part, box);
    SpanMask mask;
    // A span takes two crossings. Guessing spares the copies of a growing list.
    mask.spans.reserve(static_cast<std::size_t>(std::min(crossings / 2 + 2, 0x1p18)));
    // Sorting a crossing costs about as much as passing over this many unmarked pixels.
    constexpr double pixelsPerCrossing = 8192;
    const bool sparse = (crossings + 2) * pixelsPerCrossing < static_cast<double>(box.area());
    (sparse ? fillSparse : fillDense)(snap(part.rings, rule), rule, box, mask);
    return mask;
}

} // namespace

SpanMask rasterize(const Region& region, const Rect& area) {
    std::vector<SpanMask> parts;
    parts.reserve(region.parts.size());
    for (const Part& part : region.parts) {
        parts.push_back(rasterizePart(part, region.rule, area));
    }
    return parts.size() == 1 ? std::move(parts.front()) : unite(parts);
}

PixelExtent extentOf(const Region& region, const Rect& area) {
    const Rect box = intersect(pixelBounds(region), area);
    double crossings = 0;
    for (const Part& part : region.parts) {
        crossings += likelyCrossings(part, box);
    }
    // Strips keep the spans of a vast, jagged shape from all being held at once.
    constexpr double crossingsPerStrip = 1 << 20;
    const int rows = static_cast<int>(box.height / (crossings / crossingsPerStrip + 1)) + 1;
    PixelExtent extent;
    for (int top = box.y; top < box.bottom(); top += rows) {
        const SpanMask strip = rasterize(region, intersect({box.x, top, box.width, rows}, box));
        extent = {extent.count + strip.count(), enclose(extent.bounds, strip.bounds())};
    }
    return extent;
}

} // namespace txs
