// Each edge marks its crossings and its outline in two planes of bits, and a running parity along
// each row turns those into spans. Nothing is sorted, so a jagged outline costs only its length.
// A vast shape with few edges would leave the planes almost empty, so its marks are listed instead.

#include "core/rasterize.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"

namespace txs {
namespace {

using Wide = std::int64_t;

struct Vertex {
    Wide x = 0;
    Wide y = 0;
};

using SnappedRings = std::vector<std::vector<Vertex>>;

/// floor((start + n * step) / divisor) for n = 0, 1, ..., with no division after the first.
class Quotient {
public:
    Quotient(Wide start, Wide step, Wide divisor)
        : divisor_(divisor), value_(divideRoundingDown(start, divisor)),
          remainder_(start - value_ * divisor), valueStep_(divideRoundingDown(step, divisor)),
          remainderStep_(step - valueStep_ * divisor) {}

    [[nodiscard]] Wide value() const { return value_; }
    void advance() {
        remainder_ += remainderStep_;
        const Wide carry = remainder_ >= divisor_ ? 1 : 0;
        remainder_ -= divisor_ & -carry;
        value_ += valueStep_ + carry;
    }

private:
    Wide divisor_, value_, remainder_, valueStep_, remainderStep_;
};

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

/// A Quotient in fixed point, which is cheaper. It is exact for the lines of the `opencv` rule:
/// their divisors are at most 2^20, and its error stays under the 2^-21 that is added at the start.
class LineQuotient {
public:
    LineQuotient(Wide start, Wide step, Wide divisor) {
        const double scale = 0x1p41 / static_cast<double>(divisor);
        value_ = static_cast<Wide>(static_cast<double>(start) * scale) + (Wide{1} << 20);
        step_ = static_cast<Wide>(static_cast<double>(step) * scale);
    }

    [[nodiscard]] Wide value() const { return value_ >> 41; }
    [[nodiscard]] Wide next() const { return (value_ + step_) >> 41; }
    void advance(Wide direction) { value_ += direction * step_; }

private:
    Wide value_, step_;
};

/// Vertices in whole pixels. It marks the crossings and the 8-connected line in one walk down.
template <typename Rows> void markOpenCvEdge(Rows band, Vertex top, Vertex bottom) {
    const Wide left = std::min(top.x, bottom.x);
    const Wide dx = std::abs(bottom.x - top.x);
    const Wide dy = bottom.y - top.y;
    if (dy == 0) {
        band.set(left, left + dx + 1, top.y);
        return;
    }
    constexpr Wide one = 65536;
    const Wide slope = (bottom.x - top.x) * one / dy;
    const Wide first = std::max<Wide>(top.y, 0);
    // The line is defined from its left end, and this many rows of it lie before row `first`.
    const Wide rows = top.x == left ? first - top.y : bottom.y - first;
    const Wide direction = top.x == left ? 1 : -1;
    const auto walk = [&](LineQuotient line, auto markLine) {
        Wide x = top.x * one + (first - top.y) * slope;
        Wide y = first;
        for (const Wide end = std::min(bottom.y, band.height); y < end; ++y, x += slope) {
            markLine(line, y);
            line.advance(direction);
            band.flipFrom((x >> 16) + 1, y);
            if ((x & (one - 1)) == 0) [[unlikely]] {
                band.set(x >> 16, y);
            }
        }
        if (y < band.height) {
            markLine(line, y);
        }
    };
    if (dy >= dx) {
        walk({2 * dx * rows + dy - 1, 2 * dx, 2 * dy},
             [&](const LineQuotient& moved, Wide y) { band.set(left + moved.value(), y); });
    } else {
        // The first step that lands in each row.
        walk({2 * dx * rows - dx + 2 * dy, 2 * dx, 2 * dy}, [&](const LineQuotient& step, Wide y) {
            band.set(left + std::max<Wide>(step.value(), 0), left + std::min(step.next(), dx + 1),
                     y);
        });
    }
}

/// Vertices in subpixels, from the centre of the band's first pixel.
template <typename Rows> void markCenterEdge(Rows band, Vertex top, Vertex bottom) {
    constexpr int shift = std::countr_zero(std::uint64_t{subpixelsPerPixel});
    const Wide first = std::max<Wide>((top.y >> shift) + 1, 0);
    const Wide end = std::min((bottom.y >> shift) + 1, band.height);
    if (first >= end) {
        return;
    }
    const Wide dx = bottom.x - top.x;
    const Wide dy = bottom.y - top.y;
    // Whole pixels stay out of the products, which then fit 63 bits at any coordinate.
    const Wide whole = top.x >> shift;
    Quotient crossing((top.x & (subpixelsPerPixel - 1)) * dy +
                          (first * subpixelsPerPixel - top.y) * dx,
                      subpixelsPerPixel * dx, subpixelsPerPixel * dy);
    for (Wide y = first; y < end; ++y, crossing.advance()) {
        band.flipFrom(whole + crossing.value() + 1, y);
    }
}

/// `unit` is the size of a pixel in the vertices' coordinates.
template <typename Rows, typename Mark>
void markEdges(Rows band, const SnappedRings& rings, Vertex corner, Wide unit, Mark mark) {
    const Wide left = corner.x * unit;
    const Wide above = corner.y * unit;
    const Wide below = above + band.height * unit;
    for (const std::vector<Vertex>& ring : rings) {
        const Vertex* previous = &ring.back();
        for (const Vertex& vertex : ring) {
            if (std::max(previous->y, vertex.y) >= above &&
                std::min(previous->y, vertex.y) < below) {
                const Vertex* top = previous->y <= vertex.y ? previous : &vertex;
                const Vertex* bottom = previous->y <= vertex.y ? &vertex : previous;
                mark(band, {top->x - left, top->y - above}, {bottom->x - left, bottom->y - above});
            }
            previous = &vertex;
        }
    }
}

template <typename Rows>
void markRings(Rows band, const SnappedRings& rings, FillRule rule, Vertex corner) {
    if (rule == FillRule::OpenCv) {
        markEdges(band, rings, corner, 1, markOpenCvEdge<Rows>);
    } else {
        markEdges(band, rings, corner, subpixelsPerPixel, markCenterEdge<Rows>);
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
    const auto snapped = [rule](double value) {
        return rule == FillRule::OpenCv ? static_cast<Wide>(std::floor(value))
                                        : toSubpixels(value) - subpixelsPerPixel / 2;
    };
    SnappedRings result;
    for (const Ring& ring : rings) {
        if (!ring.empty()) {
            std::vector<Vertex>& vertices = result.emplace_back(ring.size());
            std::transform(ring.begin(), ring.end(), vertices.begin(), [&](Point point) {
                return Vertex{snapped(point.x), snapped(point.y)};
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
