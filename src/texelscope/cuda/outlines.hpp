#pragma once

#include <vector>

#include "core/region.hpp"
#include "cuda/kernels/jobs.hpp"
#include "cuda/pools.hpp"

namespace txs::cuda {

/// Regions in the form that the kernels read, on the host. Begin a region, begin each of its parts,
/// and add to that.
struct Outlines {
    void beginRegion();
    void beginPart(FillRule rule);
    /// Of anything with an x and a y. Throws Error for a vertex past the limit.
    template <typename Points> void addRing(const Points& ring);
    /// Its edges are made on the card. No ring or bitmap is on the host then.
    void addRingOnDevice(std::size_t vertices);
    /// The whole part, in device memory that `owner` keeps.
    void setBits(const Word* bits, Size frame, const Loan& owner);

    void add(const Region& region, Size frame);
    /// One of another's regions, whose vertices are on the host.
    void add(const Outlines& other, std::size_t region);

    std::vector<RegionRecord> regions;
    std::vector<PartRecord> parts;
    std::vector<RingRecord> ringsOnDevice;
    std::vector<EdgeBin> bins;
    std::vector<Edge> edges;
    std::vector<Loan> owners;
    unsigned edgeCount = 0;

private:
    void addEdges(std::size_t count);
    /// Takes the edges that have been appended into the last part.
    void takeEdges();
    void enclose(Box box);
};

template <typename Points> void Outlines::addRing(const Points& ring) {
    if (ring.empty()) {
        return;
    }
    const FillRule rule = parts.back().rule;
    const auto snapped = [rule](const auto& point) {
        checkVertex({point.x, point.y});
        return std::pair{static_cast<int>(edges::snap(point.x, rule)),
                         static_cast<int>(edges::snap(point.y, rule))};
    };
    auto from = snapped(ring.back());
    for (const auto& point : ring) {
        const auto to = snapped(point);
        edges.push_back({from.first, from.second, to.first, to.second});
        from = to;
    }
    takeEdges();
}

} // namespace txs::cuda
