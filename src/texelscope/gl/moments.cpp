#include <array>
#include <cstring>
#include <utility>

#include "gl/jobs.hpp"
#include "gl/operations.hpp"

namespace txs::gl {
namespace {

/// As shaders/reduce/moments.comp writes it.
using MomentsRecord = std::array<std::uint64_t, 6>;

/// Keeps each buffer within the least storage block that GL allows.
constexpr std::size_t mostMomentsJobs = 200'000;

/// The records of one pass, and the mask and the corner that each is of.
struct MomentsPass {
    BufferLoan records{};
    std::vector<std::pair<std::size_t, Rect>> patches{};
};

} // namespace

Collect<std::vector<Moments>> moments(Resources& resources, const GpuMasks& masks) {
    // Each patch is moved to the corner of one tile, so that patches that share a texture share a
    // dispatch. No texel of the tile is read.
    const ImageTile corner{{0, 0, 1 << 16, 1 << 16}, 0, 1, nullptr};
    std::vector<MomentsPass> passes;
    for (std::size_t next = 0; next < masks.size();) {
        MomentsPass pass;
        JobList jobs(resources);
        for (; next < masks.size() && jobs.size() < mostMomentsJobs; ++next) {
            for (const MaskPatch& patch : masks[next]->patches) {
                RegionMask moved{{patch}};
                moved.patches[0].area = Rect::of(patch.area.size());
                jobs.add(corner, &moved,
                         [&] { return static_cast<std::uint32_t>(pass.patches.size()); });
                pass.patches.emplace_back(next, patch.area);
            }
        }
        if (pass.patches.empty()) {
            continue;
        }
        jobs.prepare([](const ImageTile&) {
            return ProgramSource{.defines = sampleDefines(SampleType::U8, 1),
                                 .compute = {"reduce/counters.glsl", "reduce/moments.comp"}};
        });
        const std::size_t bytes = pass.patches.size() * sizeof(MomentsRecord);
        const Buffer sums = Buffers::zeros(bytes);
        resources.timer.time(StageKind::Reduce, "moments", 0, [&] {
            jobs.run([&](const ImageTile&) { return Uses{buffer(Access::Write, sums.name())}; });
        });
        pass.records = resources.readbackOf(sums.name(), bytes);
        passes.push_back(std::move(pass));
    }
    return [passes = std::move(passes), count = masks.size()] {
        std::vector<Moments> results(count);
        for (const MomentsPass& pass : passes) {
            const std::byte* memory = pass.records->memory;
            for (const auto& [mask, area] : pass.patches) {
                MomentsRecord sums{};
                std::memcpy(sums.data(), memory, sizeof sums);
                memory += sizeof sums;
                results[mask].add({sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]}, area.x,
                                  area.y);
            }
        }
        return results;
    };
}

} // namespace txs::gl
