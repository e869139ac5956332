// Each edge marks its crossings and its outline in two planes of bits, and a running parity along
// each row turns those into spans. Nothing is sorted, so a jagged outline costs only its length.

#include "core/rasterize.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace txs {
namespace {

using Wide = std::int64_t;

struct Vertex {
    Wide x = 0;
    Wide y = 0;
};

/// floor((start + n * step) / divisor) for n = 0, 1, ..., with no division after the first.
class Quotient {
public:
    Quotient(Wide start, Wide step, Wide divisor)
        : divisor_(divisor), value_(floorDivide(start, divisor)),
          remainder_(start - value_ * divisor), valueStep_(floorDivide(step, divisor)),
          remainderStep_(step - valueStep_ * divisor) {}

    [[nodiscard]] Wide value() const { return value_; }
    void advance() {
        remainder_ += remainderStep_;
        const Wide carry = remainder_ >= divisor_ ? 1 : 0;
        remainder_ -= divisor_ & -carry;
        value_ += valueStep_ + carry;
    }

private:
    static Wide floorDivide(Wide value, Wide divisor) {
        return value / divisor - (value % divisor < 0 ? 1 : 0);
    }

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
        x = std::clamp<Wide>(x, 0, width);
        at(x, y).crossings ^= std::uint64_t{1} << (x & 63);
    }
    void set(Wide x, Wide y) const {
        if (x >= 0 && x < width) {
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

/// The 8-connected line, walked from its left end.
void markLine(Band band, Vertex from, Vertex to) {
    if (to.x < from.x) {
        std::swap(from, to);
    }
    const Wide dx = to.x - from.x;
    const Wide dy = std::abs(to.y - from.y);
    const Wide direction = to.y < from.y ? -1 : 1;
    // The rows within the band, counted from the start of the line.
    const Wide first = std::max<Wide>(0, direction > 0 ? -from.y : from.y - (band.height - 1));
    const Wide last = std::min(dy, direction > 0 ? band.height - 1 - from.y : from.y);
    if (dy == 0) {
        band.set(from.x, to.x + 1, from.y);
    } else if (dy >= dx) {
        Quotient moved(2 * dx * first + dy - 1, 2 * dx, 2 * dy);
        for (Wide row = first; row <= last; ++row, moved.advance()) {
            band.set(from.x + moved.value(), from.y + direction * row);
        }
    } else {
        // The first step that lands in each row.
        Quotient step(2 * dx * first - dx + 2 * dy, 2 * dx, 2 * dy);
        for (Wide row = first; row <= last; ++row) {
            const Wide begin = std::max<Wide>(step.value(), 0);
            step.advance();
            band.set(from.x + begin, from.x + std::min(step.value(), dx + 1),
                     from.y + direction * row);
        }
    }
}

/// Vertices in whole pixels.
void markOpenCvEdge(Band band, Vertex top, Vertex bottom) {
    if (bottom.y < 0 || top.y >= band.height) {
        return;
    }
    markLine(band, top, bottom);
    if (top.y == bottom.y) {
        return;
    }
    constexpr Wide one = 65536;
    const Wide slope = (bottom.x - top.x) * one / (bottom.y - top.y);
    const Wide first = std::max<Wide>(top.y, 0);
    const Wide end = std::min(bottom.y, band.height);
    Wide x = top.x * one + (first - top.y) * slope;
    for (Wide y = first; y < end; ++y, x += slope) {
        band.flipFrom((x >> 16) + 1, y);
        if ((x & (one - 1)) == 0) {
            band.set(x >> 16, y);
        }
    }
}

/// Vertices in subpixels, from the centre of the band's first pixel.
void markCenterEdge(Band band, Vertex top, Vertex bottom) {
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

template <typename Mark>
void markEdges(Band band, const std::vector<std::vector<Vertex>>& rings, Vertex origin, Mark mark) {
    const auto local = [&](Vertex vertex) {
        return Vertex{vertex.x - origin.x, vertex.y - origin.y};
    };
    for (const std::vector<Vertex>& ring : rings) {
        Vertex previous = local(ring.back());
        for (const Vertex& next : ring) {
            const Vertex vertex = local(next);
            const bool down = previous.y <= vertex.y;
            mark(band, down ? previous : vertex, down ? vertex : previous);
            previous = vertex;
        }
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
    for (Word& word : row) {
        if ((word.crossings | word.outline | (previous ^ (parity & 1))) != 0) {
            const std::uint64_t filled = runningParity(word.crossings) ^ parity;
            const std::uint64_t inside = filled | word.outline;
            for (auto bits = inside ^ (inside << 1 | previous); bits != 0; bits &= bits - 1) {
                *boundaries++ = left + std::countr_zero(bits);
            }
            parity = 0 - (filled >> 63);
            previous = inside >> 63;
            word = {};
        }
        left += 64;
    }
    return boundaries;
}

std::vector<std::vector<Vertex>> snap(const std::vector<Ring>& rings, FillRule rule) {
    const auto snapped = [rule](double value) {
        return rule == FillRule::OpenCv ? static_cast<Wide>(std::floor(value))
                                        : toSubpixels(value) - subpixelsPerPixel / 2;
    };
    std::vector<std::vector<Vertex>> result;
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

/// A band should stay in the cache, but each one looks at every edge, so there are few.
int rowsPerBand(int height, int wordsPerRow) {
    constexpr int cachedWords = 6000;
    constexpr int mostBands = 16;
    return std::min(height, std::max(cachedWords / wordsPerRow, height / mostBands + 1));
}

SpanMask rasterizePart(const Part& part, FillRule rule, const Rect& area) {
    if (part.bitmap) {
        return part.bitmap->clipped(area);
    }
    const Rect box = intersect(pixelBounds(part), area);
    if (box.empty()) {
        return {};
    }
    const auto rings = snap(part.rings, rule);
    const int wordsPerRow = box.width / 64 + 1;
    const int rows = rowsPerBand(box.height, wordsPerRow);
    std::vector<Word> words(static_cast<std::size_t>(rows) * static_cast<std::size_t>(wordsPerRow));
    std::vector<int> boundaries(static_cast<std::size_t>(box.width) + 1);
    SpanMask mask;
    mask.spans.reserve(static_cast<std::size_t>(box.height));
    for (int top = box.y; top < box.bottom(); top += rows) {
        const Band band{words.data(), wordsPerRow, box.width, std::min(rows, box.bottom() - top)};
        if (rule == FillRule::OpenCv) {
            markEdges(band, rings, {box.x, top}, markOpenCvEdge);
        } else {
            markEdges(band, rings, {box.x * subpixelsPerPixel, top * subpixelsPerPixel},
                      markCenterEdge);
        }
        for (int y = 0; y < band.height; ++y) {
            const int* end = takeBoundaries({&band.at(0, y), static_cast<std::size_t>(wordsPerRow)},
                                            box.x, boundaries.data());
            for (const int* pair = boundaries.data(); pair != end; pair += 2) {
                mask.spans.push_back({top + y, pair[0], pair[1]});
            }
        }
    }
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

} // namespace txs
