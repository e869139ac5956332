#include <array>
#include <bit>
#include <cstring>

#include "gl/sum_blocks.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

/// The low words of the sums, their high words and, for floats, the counts.
constexpr std::size_t pyramidPlanes = 3;
using PyramidLevel = std::array<TextureLoan, pyramidPlanes>;

Size halved(Size size) {
    return {(size.width + 1) / 2, (size.height + 1) / 2};
}

TextureName nameOrNone(const TextureLoan& texture) {
    return texture ? *texture : TextureName{};
}

PyramidLevel borrowLevel(Resources& resources, Size size, int channels, bool counted) {
    const GLenum format = channels == 1 ? GL_R32UI : channels == 2 ? GL_RG32UI : GL_RGBA32UI;
    return {resources.texture(size, format), resources.texture(size, format),
            counted ? resources.texture(size, format) : nullptr};
}

GLuint pyramidProgram(Resources& resources, SampleType type, int channels, bool first) {
    return resources.program(
        {.defines = sampleDefines(type, channels) + define("FIRST_LEVEL", first),
         .vertex = {"common/cover.vert"},
         .fragment = {"common/samples.glsl", "reduce/pyramid.frag"}});
}

/// Returns the level whose first texel holds the block's sum.
PyramidLevel climb(Resources& resources, SampleType type, const SumBlock& block) {
    const bool counted = type == SampleType::F32;
    Rect area = block.area;
    PyramidLevel written = borrowLevel(resources, halved(area.size()), block.channels, counted);
    PyramidLevel read =
        borrowLevel(resources, halved(halved(area.size())), block.channels, counted);
    glUseProgram(pyramidProgram(resources, type, block.channels, true));
    Uses inputs{fetching(0, block.texture)};
    while (true) {
        glUniform4i(0, area.x, area.y, area.width, area.height);
        area = Rect::of(halved(area.size()));
        RenderTarget(resources.passes, area.size(),
                     {*written[0], *written[1], nameOrNone(written[2])})
            .cover(inputs, area);
        if (area.area() == 1) {
            return written;
        }
        std::swap(read, written);
        glUseProgram(pyramidProgram(resources, type, block.channels, false));
        inputs.clear();
        for (GLuint plane = 0; plane < pyramidPlanes && read.at(plane); ++plane) {
            inputs.push_back(fetching(plane, *read.at(plane)));
        }
    }
}

} // namespace

CollectSums sumByPyramid(Resources& resources, const GpuImage& image) {
    const SampleType type = image.format.type;
    const std::vector<SumBlock> blocks = sumBlocks(image, 4096);
    for (const SumBlock& block : blocks) {
        pyramidProgram(resources, type, block.channels, true);
        pyramidProgram(resources, type, block.channels, false);
    }
    const BufferLoan readback = resources.buffers.borrow(
        Buffers::Place::Readback, blocks.size() * pyramidPlanes * readTexelBytes);
    resources.timer.time(StageKind::Reduce, "pyramid", storedBytes(image), [&] {
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            const PyramidLevel top = climb(resources, type, blocks[index]);
            for (std::size_t plane = 0; plane < pyramidPlanes && top.at(plane); ++plane) {
                readFirstTexel(*top.at(plane), 0, GL_UNSIGNED_INT, *readback,
                               index * pyramidPlanes + plane);
            }
        }
    });
    return [readback, blocks, type, channels = static_cast<std::size_t>(image.format.channels)] {
        Statistics totals(channels, {.integral = type != SampleType::F32});
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            std::array<std::array<std::uint32_t, 4>, pyramidPlanes> top{};
            std::memcpy(&top, readback->memory + index * sizeof top, sizeof top);
            const SumBlock& block = blocks[index];
            for (std::size_t c = 0; c < static_cast<std::size_t>(block.channels); ++c) {
                ChannelStatistics& total = totals[static_cast<std::size_t>(block.firstChannel) + c];
                const std::uint64_t bits = std::uint64_t{top[1].at(c)} << 32U | top[0].at(c);
                if (total.integral) {
                    total.integerSum += bits;
                    total.count += static_cast<std::uint64_t>(block.area.area());
                } else {
                    total.floatSum += std::bit_cast<double>(bits);
                    total.count += top[2].at(c);
                }
            }
        }
        return exactSums(totals);
    };
}

} // namespace txs::gl
