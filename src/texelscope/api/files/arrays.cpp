// The calls on a caller's frames that need the engine.

#include "arrays.hpp"

#include <mutex>

#include "../chain.hpp"
#include "../measuring.hpp"
#include "core/track.hpp"
#include "engine/job/job.hpp"
#include "engine/job/step_files.hpp"
#include "options.hpp"

namespace txs::api {
namespace {

/// Adds one frame's rows: of the regions that are on that frame of the stack or, with no mask, of
/// the whole. `tallies` may be empty.
void addFrame(engine::Summary& summary, const ImageFormat& format,
              std::span<const ChannelStatistics> rows, std::span<const Tally> tallies,
              const texelscope::Mask* mask, std::size_t frame) {
    if (mask == nullptr && tallies.empty()) {
        summary.add(format, rows);
        return;
    }
    const std::vector<Region>* all = mask != nullptr ? &*mask->state().regions : nullptr;
    const bool moves = mask != nullptr && mask->state().moves;
    const auto channels = static_cast<std::size_t>(format.channels);
    measures::Findings found{.format = format};
    std::vector<Region> present;
    for (std::size_t index = 0; index < rows.size() / channels; ++index) {
        if (moves) {
            std::optional<Region> there = onFrame((*all)[index], frame);
            if (!there) {
                continue;
            }
            present.push_back(std::move(*there));
        }
        const auto own = rows.subspan(index * channels, channels);
        found.statistics.emplace_back(own.begin(), own.end());
        if (!tallies.empty()) {
            const auto counted = tallies.subspan(index * channels, channels);
            found.tallies.emplace_back(counted.begin(), counted.end());
        }
    }
    found.regionCount = found.statistics.size();
    summary.add(found, moves ? &present : all);
}

} // namespace

void readStepFiles(FilterChain& chain) {
    engine::loadShaderSources(chain);
    engine::loadStepImages(chain, {});
}

engine::Summary poolFrames(Backend& backend, const texelscope::View& image,
                           const texelscope::RegionSet* regions, bool histogram) {
    const Strided given = backend.check(image);
    const ImageFormat& format = given.format();
    std::optional<texelscope::Mask> mask;
    if (regions != nullptr) {
        io::RegionSet set = toStored(*regions);
        checkStatedSize(set.imageSize, format.size());
        mask = rasterizeOn(backend, std::move(set.regions), format.size());
    }
    // Summaries compare to the bit, and the last bits of a sum of floats follow the layout.
    const bool repack = isFloating(format.type) && image.memory != texelscope::Memory::Texture &&
                        (given.layout() != Strided::Layout::Interleaved ||
                         std::cmp_not_equal(given.view().strides.row, format.rowBytes()));
    device::Device& device = backend.worker(
        {&given}, {.onlyOnHost = repack && !given.onHost() ? "summaries of strided floats" : ""});
    const Frames frames(backend, device, given);
    const std::size_t rowsInFrame =
        (mask ? mask->regions() : 1) * static_cast<std::size_t>(format.channels);
    const std::size_t atOnce = repack || histogram ? 1 : 1 + 4096 / (rowsInFrame + 1);
    const measures::Columns columns =
        engine::TableSpec{.shape = engine::TableShape::Summary, .histogram = histogram}.work();

    engine::Summary all;
    std::mutex adding;
    frames.inShares([&](std::size_t first, std::size_t end) {
        engine::Summary share;
        Image scratch;
        Statistics rows;
        Tallies tallies(histogram ? rowsInFrame : 0);
        for (std::size_t next = first; next < end; next += atOnce) {
            texelscope::View some = frames.view().view().slice(next, std::min(atOnce, end - next));
            if (repack) {
                some.data = frames.view().gather(next, scratch, false).data;
                some.strides = packedStrides(some.shape);
            }
            rows.resize(some.shape.frames * rowsInFrame);
            Measuring(backend, device, Strided(some), mask ? &*mask : nullptr, columns)
                .finish([&](std::size_t row, const measures::Reading& reading) {
                    rows[row] = *reading.totals;
                    if (histogram) {
                        tallies[row] = *reading.tally;
                    }
                });
            for (std::size_t frame = 0; frame < some.shape.frames; ++frame) {
                const auto own = std::span(rows).subspan(frame * rowsInFrame, rowsInFrame);
                addFrame(share, format, own, tallies, mask ? &*mask : nullptr,
                         some.firstFrame + frame);
            }
        }
        const std::lock_guard lock(adding);
        all += share;
    });
    return all;
}

} // namespace txs::api
