#pragma once

#include "cuda/kernels/counters.hpp"
#include "cuda/kernels/cover.hpp"

// Sums and statistics, of whole frames and of regions.

namespace txs::cuda {

template <typename Number> struct RegionMemory {
    CoverMemory cover;
    TeamMemory<Number> team;
    /// Of the tiles so far. In registers they would halve the blocks that run at once.
    Totals<Number> channels[4];
    /// Likewise what is needed only once for each tile, which would spill.
    Tiling tiling;
    RegionRecord region;
    Byte* plane;
};
using IntegerRegionMemory = RegionMemory<std::uint64_t>;
using FloatRegionMemory = RegionMemory<double>;

/// The slices of a record lie together.
inline std::uint64_t recordOf(unsigned team, unsigned slices, unsigned channel, unsigned channels) {
    return (std::uint64_t{team / slices} * channels + channel) * slices + team % slices;
}

/// Calls `write(thread, channel, totals)` on the first thread of each team.
template <typename Sample, bool Full, typename Number, typename Write>
void mergeChannels(PerThread<ChannelCounters<Sample, Full>>& counters, unsigned channels,
                   unsigned teamThreads, TeamMemory<Number>& memory, const Write& write) {
    TXS_ROLLED
    for (unsigned channel = 0; channel < channels; ++channel) {
        PerThread<Totals<Number>> totals;
        eachThreadApart([&](unsigned thread) { totals[thread] = counters[thread].takeTotals(); });
        mergeTeams<Full>(
            totals, teamThreads, memory,
            [&](unsigned thread, const Totals<Number>& merged) { write(thread, channel, merged); });
    }
}

template <typename Sample, bool Full, typename Number>
void measureFrames(const FramesJob& job, unsigned block, TeamMemory<Number>& memory) {
    const View& view = job.view;
    PerThread<ChannelCounters<Sample, Full>> counters;
    eachThreadApart([&](unsigned thread) {
        const unsigned team = teamOf(block, thread, job.teamThreads);
        const unsigned item = team / job.slices;
        if (item < job.items) {
            counters[thread].add(
                {view.at(item / view.planes, item % view.planes, 0, 0), view.rowStride,
                 static_cast<unsigned>(view.width), static_cast<unsigned>(view.height),
                 view.interleaved,
                 team % job.slices * job.teamThreads + (thread & (job.teamThreads - 1)),
                 job.slices * job.teamThreads},
                [](unsigned, unsigned) { return ~0U; });
        }
    });
    mergeChannels(counters, view.interleaved, job.teamThreads, memory,
                  [&](unsigned thread, unsigned channel, const Totals<Number>& totals) {
                      const unsigned team = teamOf(block, thread, job.teamThreads);
                      if (team / job.slices < job.items) {
                          publish<Full>(job.output,
                                        recordOf(team, job.slices, channel, view.interleaved),
                                        totals);
                      }
                  });
}

/// The slices of a region take turns at the tiles of its box.
template <typename Sample, typename Number>
void measureRegions(const RegionsJob& job, unsigned block, RegionMemory<Number>& memory) {
    const View& view = job.view;
    Cover cover(job.scene, view.width, memory.cover);
    eachThread([&](unsigned thread) {
        if (thread < view.interleaved) {
            memory.channels[thread] = noTotals<Number>();
        }
        if (thread == 0) {
            const unsigned item = block / job.slices;
            const RegionRecord region = regionOf(job.scene, item / view.planes % job.scene.regions);
            memory.tiling = Tiling::of(region.box.within(view.box()));
            memory.region = region;
            memory.plane =
                view.at(item / view.planes / job.scene.regions, item % view.planes, 0, 0);
        }
    });
    TXS_ROLLED
    for (unsigned index = block % job.slices; index < memory.tiling.count; index += job.slices) {
        const Tile tile = memory.tiling.at(index);
        cover.clear(tile);
        cover.forParts(memory.region.firstPart, memory.region.endPart,
                       [&](const PartRecord& part) { cover.add(part); });
        PerThread<ChannelCounters<Sample, true>> counters;
        eachThreadApart([&](unsigned thread) {
            counters[thread].add(
                {memory.plane + (tile.top * view.rowStride + tile.left * view.pixelBytes()),
                 view.rowStride, static_cast<unsigned>(tile.width),
                 static_cast<unsigned>(tile.height), view.interleaved, thread, blockThreads},
                [&](unsigned x, unsigned y) { return cover.bitsFrom(x, y); });
        });
        mergeChannels(counters, view.interleaved, blockThreads, memory.team,
                      [&](unsigned, unsigned channel, const Totals<Number>& totals) {
                          merge<true>(memory.channels[channel], totals);
                      });
    }
    eachThread([&](unsigned thread) {
        if (thread < view.interleaved) {
            publish<true>(job.output, recordOf(block, job.slices, thread, view.interleaved),
                          memory.channels[thread]);
        }
    });
}

inline constexpr auto& sumU8 = measureFrames<std::uint8_t, false, std::uint64_t>;
inline constexpr auto& sumU16 = measureFrames<std::uint16_t, false, std::uint64_t>;
inline constexpr auto& sumF32 = measureFrames<float, false, double>;
inline constexpr auto& measureU8 = measureFrames<std::uint8_t, true, std::uint64_t>;
inline constexpr auto& measureU16 = measureFrames<std::uint16_t, true, std::uint64_t>;
inline constexpr auto& measureF32 = measureFrames<float, true, double>;
inline constexpr auto& regionsU8 = measureRegions<std::uint8_t, std::uint64_t>;
inline constexpr auto& regionsU16 = measureRegions<std::uint16_t, std::uint64_t>;
inline constexpr auto& regionsF32 = measureRegions<float, double>;

} // namespace txs::cuda
