#include <cstring>

#include "gl/plumbing/pass.hpp"
#include "gl/sum_methods.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {

CollectSums sumByAtomics(Resources& resources, const GpuImage& image) {
    if (image.format.type == SampleType::F32) {
        throw Error(
            "the atomic method adds integers, and this image is f32; use the reduce method");
    }
    std::vector<GLuint> programs;
    for (const ImageTile& tile : image.tiles) {
        programs.push_back(
            resources.program({.defines = define("CHANNELS", tile.channels),
                               .vertex = {"common/cover.vert"},
                               .fragment = {"reduce/counters.glsl", "reduce/atomic.frag"}}));
    }
    const auto channels = static_cast<std::size_t>(image.format.channels);
    const BufferLoan counters = resources.buffer(channels * sizeof(std::uint64_t));
    resources.timer.time("reduce atomic", storedBytes(image), [&] {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, counters->name());
        for (std::size_t index = 0; index < image.tiles.size(); ++index) {
            const ImageTile& tile = image.tiles[index];
            glUseProgram(programs[index]);
            glUniform1ui(0, static_cast<GLuint>(tile.firstChannel));
            glBindTextureUnit(0, tile.texture->name());
            RenderTarget(tile.area.size(), {}).cover(Rect::of(tile.area.size()));
        }
        storeBarrier();
    });
    return [readback = resources.readbackOf(*counters, channels * sizeof(std::uint64_t)), channels,
            pixels = static_cast<std::uint64_t>(image.format.size().area())] {
        Statistics totals(channels, {.count = pixels});
        for (std::size_t channel = 0; channel < channels; ++channel) {
            std::memcpy(&totals[channel].integerSum,
                        readback->memory + channel * sizeof(std::uint64_t), sizeof(std::uint64_t));
        }
        return exactSums(totals);
    };
}

} // namespace txs::gl
