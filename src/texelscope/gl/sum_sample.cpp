#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "gl/totals.hpp"

namespace txs::gl {
namespace {

/// The 97.5th percentile of Student's t, by Fisher's expansion about the normal one.
/// Within 1% from 3 degrees of freedom up. Below that the exact values are used.
double intervalFactor(std::uint64_t freedom) {
    if (freedom < 3) {
        return freedom == 1 ? 12.7062 : 4.3027;
    }
    const auto n = static_cast<double>(freedom);
    return 1.959964 + (2.372272 + (2.822499 + 2.555850 / n) / n) / n;
}

ChannelSum estimate(const ChannelStatistics& sample, std::uint32_t drawn, Size frame) {
    // NaN is left out, so where there is any the count is an estimate too.
    const double pixels =
        std::round(static_cast<double>(frame.area()) * (static_cast<double>(sample.count) / drawn));
    const double mean = sample.mean();
    double margin = std::isfinite(mean) ? std::numeric_limits<double>::infinity() : 0;
    if (sample.count > 1 && std::isfinite(mean)) {
        margin = intervalFactor(sample.count - 1) * sample.stddev(1) /
                 std::sqrt(static_cast<double>(sample.count));
    }
    return {{.integral = false,
             .count = static_cast<std::uint64_t>(pixels),
             .floatSum = pixels > 0 ? mean * pixels : 0},
            mean - margin,
            mean + margin};
}

} // namespace

CollectSums sumBySample(Resources& resources, const GpuImage& image, const SumOptions& options) {
    if (options.samples == 0) {
        throw UsageError("a sample needs at least one pixel");
    }
    const Size frame = image.format.size();
    // Large samples take large jobs, which keeps the partial results few.
    const std::uint32_t jobSamples = options.samples > (1U << 24U) ? 65536 : 4096;
    const std::uint32_t groups = divideRoundingUp(options.samples, jobSamples);
    Totals totals(resources, image.format.type, Detail::Full);
    std::vector<std::pair<GLuint, std::uint32_t>> programsAndSlots;
    for (const ImageTile& tile : image.tiles) {
        totals.startTile(tile);
        programsAndSlots.emplace_back(
            totals.program(tile.channels, "reduce/sample.comp",
                           define("JOB_SAMPLES", static_cast<int>(jobSamples))),
            totals.addGroups(groups));
    }
    const Use results = totals.prepare();
    resources.timer.time(
        StageKind::Reduce, "sample", options.samples * image.format.pixelBytes(), [&] {
            for (std::size_t index = 0; index < image.tiles.size(); ++index) {
                const ImageTile& tile = image.tiles[index];
                glUseProgram(programsAndSlots[index].first);
                glUniform2ui(1, static_cast<GLuint>(options.seed),
                             static_cast<GLuint>(options.seed >> 32U));
                glUniform1ui(2, options.samples);
                glUniform2ui(3, static_cast<GLuint>(frame.width),
                             static_cast<GLuint>(frame.height));
                glUniform2ui(4, static_cast<GLuint>(tile.area.x), static_cast<GLuint>(tile.area.y));
                glUniform1ui(5, programsAndSlots[index].second);
                resources.passes.dispatch({fetching(0, *tile.texture), results}, groups,
                                          jobSamples);
            }
        });
    return [collect = totals.read(0), drawn = options.samples, frame] {
        std::vector<ChannelSum> sums;
        for (const ChannelStatistics& sample : collect()) {
            sums.push_back(estimate(sample, drawn, frame));
        }
        return sums;
    };
}

} // namespace txs::gl
