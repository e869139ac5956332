#include <cstring>

#include "gl/jobs.hpp"
#include "gl/operations.hpp"

namespace txs::gl {

Collect<device::Histogram> histogram(Resources& resources, const GpuImage& image,
                                     const RegionMask* mask, const device::HistogramQuery& query) {
    using device::histogramBins;
    JobList jobs(resources);
    for (const ImageTile& tile : image.tiles) {
        RegionMask inRows;
        forEachPatch(tile, mask, [&](MaskPatch patch) {
            const Rect all = patch.area;
            patch.area = Rect::between(all.x, std::max(all.y, query.top), all.right(),
                                       std::min(all.bottom(), query.bottom));
            patch.textureY += patch.area.y - all.y;
            inRows.patches.push_back(std::move(patch));
        });
        jobs.add(tile, &inRows, [&] { return static_cast<std::uint32_t>(tile.firstChannel); });
    }
    jobs.prepare([&](const ImageTile& tile) {
        return ProgramSource{.defines = sampleDefines(image.format.type, tile.channels) +
                                        define("BINS", histogramBins),
                             .compute = {"reduce/histogram.comp"}};
    });
    constexpr std::size_t channelBytes = histogramBins * sizeof(std::uint32_t);
    const auto channels = static_cast<std::size_t>(image.format.channels);
    const Buffer counts = Buffers::zeros(channels * channelBytes);
    const double binsPerUnit =
        query.high > query.low ? histogramBins / (query.high - query.low) : 0;
    resources.timer.time(StageKind::Reduce, "histogram", jobs.bytes(image.format.type), [&] {
        jobs.run([&](const ImageTile& tile) {
            glUniform2f(1, static_cast<float>(query.low), static_cast<float>(binsPerUnit));
            return Uses{fetching(0, *tile.texture), buffer(Access::Write, counts.name())};
        });
    });
    return [readback = resources.readbackOf(counts.name(), channels * channelBytes), channels] {
        device::Histogram result(channels, std::vector<std::uint32_t>(histogramBins));
        for (std::size_t channel = 0; channel < channels; ++channel) {
            std::memcpy(result[channel].data(), readback->memory + channel * channelBytes,
                        channelBytes);
        }
        return result;
    };
}

} // namespace txs::gl
