#pragma once

#include <span>
#include <vector>

#include "core/region.hpp"
#include "cuda/kernels/jobs.hpp"
#include "cuda/pools.hpp"

namespace txs::cuda {

/// Regions on their way to the kernels, with their vertices as they were given. Begin a region,
/// begin each of its parts, and add to that.
struct Outlines {
    void beginRegion();
    void beginPart(FillRule rule);
    /// A vector of pairs of doubles. Throws Error for a vertex past the limit.
    template <typename Points> void addRing(const Points& ring) {
        static_assert(sizeof(ring[0]) == sizeof(SentVertex) &&
                      std::is_same_v<decltype(ring[0].x), double>);
        addPoints({reinterpret_cast<const SentVertex*>(ring.data()), ring.size()});
    }
    /// Only the card reads it, in the turn that makes the scene. The caller has checked its bounds
    /// and alignment.
    void addRingOnDevice(std::size_t vertices, DeviceRing where);
    /// The whole part, in device memory that `owner` keeps.
    void setBits(const Word* bits, Size frame, const Loan& owner);

    void add(const Region& region, Size frame);
    void add(std::span<const Region> all, Size frame);
    /// One of another's regions. Its vertices in device memory may have changed since, so such
    /// rings need the edges that were made of them: see `addRegionOf`.
    void add(const Outlines& other, std::size_t region, const Edge* snapped = nullptr);

    /// Their boxes leave out the rings that are on the device.
    std::vector<RegionRecord> regions;
    std::vector<PartRecord> parts;
    std::vector<RingRecord> rings;
    std::vector<SentVertex> sent;
    std::vector<Loan> owners;
    unsigned edgeCount = 0;

private:
    void addPoints(std::span<const SentVertex> points);
    void addSpans(const SpanMask& bitmap);
    /// Its vertices are the next to be sent, unless it is on the device.
    void addEdges(std::size_t count, RingSource source, DeviceRing onDevice = {});
    void enclose(Box box);
};

} // namespace txs::cuda
