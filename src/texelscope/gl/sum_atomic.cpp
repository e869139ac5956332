#include <algorithm>
#include <cstring>

#include "gl/sum_blocks.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {

CollectSums sumByAtomics(Resources& resources, const GpuImage& image) {
    if (image.format.type == SampleType::F32) {
        throw Error(
            "the atomic method adds integers, and this image is f32; use the reduce method");
    }
    const auto programFor = [&](const SumBlock& block) {
        return resources.program({.defines = define("CHANNELS", block.channels),
                                  .vertex = {"common/cover.vert"},
                                  .fragment = {"reduce/counters.glsl", "reduce/atomic.frag"}});
    };
    const std::vector<SumBlock> blocks = sumBlocks(image, 2048);
    std::ranges::for_each(blocks, programFor);
    const auto channels = static_cast<std::size_t>(image.format.channels);
    const Buffer counters = Buffers::zeros(channels * sizeof(std::uint64_t));
    resources.timer.time(StageKind::Reduce, "atomic", storedBytes(image), [&] {
        for (const SumBlock& block : blocks) {
            glUseProgram(programFor(block));
            glUniform1ui(0, static_cast<GLuint>(block.firstChannel));
            RenderTarget(resources.passes, {block.area.right(), block.area.bottom()}, {})
                .cover({fetching(0, block.texture), buffer(Access::Write, counters.name())},
                       block.area);
            glFlush();
        }
    });
    return [readback = resources.readbackOf(counters.name(), channels * sizeof(std::uint64_t)),
            channels, pixels = static_cast<std::uint64_t>(image.format.size().area())] {
        Statistics totals(channels, {.count = pixels});
        for (std::size_t channel = 0; channel < channels; ++channel) {
            std::uint64_t sum = 0;
            std::memcpy(&sum, readback->memory + channel * sizeof sum, sizeof sum);
            totals[channel].integerSum = sum;
        }
        return exactSums(totals);
    };
}

} // namespace txs::gl
