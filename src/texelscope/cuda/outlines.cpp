#include "cuda/outlines.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace txs::cuda {
namespace {

/// An x and a y. Compilers do not vectorise the least of doubles themselves, because of NaN.
using Pair = double __attribute__((vector_size(16)));

struct Extent {
    Pair low{limits::coordinate, limits::coordinate};
    Pair high = -low;
    /// NaN if any coordinate is.
    Pair sum{};

    void add(const SentVertex& vertex) {
        Pair point;
        std::memcpy(&point, &vertex, sizeof(point));
        add({point, point, point});
    }
    void add(const Extent& other) {
        low = low < other.low ? low : other.low;
        high = high > other.high ? high : other.high;
        sum += other.sum;
    }
    [[nodiscard]] bool isWithinLimit() const {
        return !__builtin_isnan(sum[0] + sum[1]) &&
               std::min(low[0], low[1]) > -limits::coordinate &&
               std::max(high[0], high[1]) < limits::coordinate;
    }
};

Extent extentOf(std::span<const SentVertex> points) {
    // Two, so that neither waits for its own last step.
    Extent even;
    Extent odd;
    for (std::size_t index = 0; index + 1 < points.size(); index += 2) {
        even.add(points[index]);
        odd.add(points[index + 1]);
    }
    even.add(points.back());
    even.add(odd);
    return even;
}

} // namespace

void Outlines::beginRegion() {
    const auto first = static_cast<unsigned>(parts.size());
    regions.push_back({Box::none(), first, first});
}

void Outlines::beginPart(FillRule rule) {
    parts.push_back({Box::none(), nullptr, edgeCount, edgeCount,
                     static_cast<unsigned>(regions.size() - 1), 0, rule});
    ++regions.back().endPart;
}

void Outlines::addEdges(std::size_t count, RingSource source, DeviceRing onDevice) {
    if (constexpr unsigned mostEdges = 1U << 30; count > mostEdges - edgeCount) {
        throw Error("a CUDA mask holds at most 2^30 vertices; split the regions");
    }
    if (count > 0) {
        rings.push_back({onDevice, static_cast<unsigned>(sent.size()), edgeCount,
                         edgeCount + static_cast<unsigned>(count),
                         static_cast<unsigned>(parts.size() - 1), source, parts.back().rule});
        parts.back().endEdge = edgeCount = rings.back().endEdge;
    }
}

void Outlines::enclose(Box box) {
    parts.back().box = parts.back().box.around(box);
    regions.back().box = regions.back().box.around(box);
}

void Outlines::addPoints(std::span<const SentVertex> points) {
    if (points.empty()) {
        return;
    }
    const Extent extent = extentOf(points);
    if (!extent.isWithinLimit()) {
        for (const SentVertex& vertex : points) {
            checkVertex(std::bit_cast<Point>(vertex));
        }
    }
    addEdges(points.size(), RingSource::SentPoints);
    sent.insert(sent.end(), points.begin(), points.end());
    // Snapping keeps the order of coordinates, so this is the box of the ring's edges.
    const FillRule rule = parts.back().rule;
    const auto snapped = [rule](double value) {
        return static_cast<int>(edges::snap(value, rule));
    };
    enclose(Edge{snapped(extent.low[0]), snapped(extent.low[1]), snapped(extent.high[0]),
                 snapped(extent.high[1])}
                .box(rule));
}

void Outlines::addSpans(const SpanMask& bitmap) {
    addEdges(bitmap.spans.size(), RingSource::SentSpans);
    Box box = Box::none();
    for (const Span& span : bitmap.spans) {
        sent.push_back({.span = {span.begin, span.end - 1, span.y}});
        box = box.around({span.begin, span.y, span.end, span.y + 1});
    }
    enclose(box);
}

void Outlines::addRingOnDevice(std::size_t vertices, DeviceRing where) {
    addEdges(vertices, RingSource::OnDevice, where);
}

void Outlines::setBits(const Word* bits, Size frame, const Loan& owner) {
    parts.back().bits = bits;
    enclose({0, 0, frame.width, frame.height});
    owners.push_back(owner);
}

void Outlines::add(const Region& region, Size frame) {
    beginRegion();
    for (const Part& part : region.parts) {
        beginPart(part.bitmap ? FillRule::OpenCv : region.rule);
        if (part.bitmap) {
            addSpans(part.bitmap->clipped(Rect::of(frame)));
            continue;
        }
        for (const Ring& ring : part.rings) {
            addRing(ring);
        }
    }
}

void Outlines::add(std::span<const Region> all, Size frame) {
    // Growing would copy the vertices again, into fresh pages.
    std::size_t vertices = sent.size();
    for (const Region& region : all) {
        for (const Part& part : region.parts) {
            for (const Ring& ring : part.rings) {
                vertices += ring.size();
            }
        }
    }
    sent.reserve(vertices);
    regions.reserve(regions.size() + all.size());
    parts.reserve(parts.size() + all.size());
    rings.reserve(rings.size() + all.size());
    for (const Region& region : all) {
        add(region, frame);
    }
}

void Outlines::add(const Outlines& other, std::size_t region, const Edge* snapped) {
    beginRegion();
    const RegionRecord& record = other.regions[region];
    for (unsigned index = record.firstPart; index < record.endPart; ++index) {
        const PartRecord& part = other.parts[index];
        beginPart(part.rule);
        for (auto next = std::ranges::lower_bound(other.rings, index, {}, &RingRecord::part);
             next != other.rings.end() && next->part == index; ++next) {
            const RingRecord& ring = *next;
            const unsigned count = ring.endEdge - ring.firstEdge;
            if (ring.source >= RingSource::OnDevice) {
                if (snapped == nullptr) {
                    throw std::logic_error("a ring on the device is copied without its edges");
                }
                addEdges(count, RingSource::Snapped, {snapped + ring.firstEdge, 0, 0, {}});
                continue;
            }
            const auto vertices = std::span(other.sent).subspan(ring.firstSent, count);
            addEdges(vertices.size(), ring.source);
            sent.insert(sent.end(), vertices.begin(), vertices.end());
        }
        enclose(part.box);
        if (part.bits != nullptr) {
            parts.back().bits = part.bits;
            owners.insert(owners.end(), other.owners.begin(), other.owners.end());
        }
    }
}

} // namespace txs::cuda
