#include "cuda/outlines.hpp"

#include "core/error.hpp"

namespace txs::cuda {

void Outlines::beginRegion() {
    const auto first = static_cast<unsigned>(parts.size());
    regions.push_back({Box::none(), first, first});
}

void Outlines::beginPart(FillRule rule) {
    parts.push_back({Box::none(), nullptr, edgeCount, edgeCount,
                     static_cast<unsigned>(regions.size() - 1), 0, rule});
    ++regions.back().endPart;
}

void Outlines::addEdges(std::size_t count) {
    if (constexpr unsigned mostEdges = 1U << 30; count > mostEdges - edgeCount) {
        throw Error("a CUDA mask holds at most 2^30 vertices; split the regions");
    }
    edgeCount += static_cast<unsigned>(count);
    parts.back().endEdge = edgeCount;
}

void Outlines::enclose(Box box) {
    parts.back().box = parts.back().box.around(box);
    regions.back().box = regions.back().box.around(box);
}

void Outlines::takeEdges() {
    const unsigned first = edgeCount;
    addEdges(edges.size() - first);
    bins.resize(divideRoundingUp(edgeCount, warpThreads), {Box::none().top, Box::none().bottom});
    const FillRule rule = parts.back().rule;
    Box all = Box::none();
    for (unsigned index = first; index < edgeCount; ++index) {
        const Box box = edges[index].box(rule);
        EdgeBin& bin = bins[index / warpThreads];
        bin = {least(bin.top, box.top), most(bin.bottom, box.bottom)};
        all = all.around(box);
    }
    enclose(all);
}

void Outlines::addRingOnDevice(std::size_t vertices) {
    const unsigned first = edgeCount;
    addEdges(vertices);
    ringsOnDevice.push_back({first, edgeCount, static_cast<unsigned>(parts.size() - 1)});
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
            for (const Span& span : part.bitmap->clipped(Rect::of(frame)).spans) {
                edges.push_back({span.begin, span.y, span.end - 1, span.y});
            }
            takeEdges();
            continue;
        }
        for (const Ring& ring : part.rings) {
            addRing(ring);
        }
    }
}

void Outlines::add(const Outlines& other, std::size_t region) {
    beginRegion();
    const RegionRecord& record = other.regions[region];
    for (unsigned index = record.firstPart; index < record.endPart; ++index) {
        const PartRecord& part = other.parts[index];
        beginPart(part.rule);
        edges.insert(edges.end(), other.edges.begin() + part.firstEdge,
                     other.edges.begin() + part.endEdge);
        takeEdges();
        if (part.bits != nullptr) {
            parts.back().bits = part.bits;
            enclose(part.box);
            owners.insert(owners.end(), other.owners.begin(), other.owners.end());
        }
    }
}

} // namespace txs::cuda
