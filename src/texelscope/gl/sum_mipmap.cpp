#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "gl/sum_blocks.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

/// Of the mean magnitude. Each of at most 11 levels rounds a few times, by 6e-8.
constexpr double mipmapError = 1e-5;

/// How many samples of a channel were set aside. shaders/reduce/mipmap.frag has the same layout.
struct Exceptions {
    std::uint32_t notANumber;
    std::uint32_t positiveInfinity;
    std::uint32_t negativeInfinity;
};

/// The last level is the mean only if every level halves exactly.
Size padded(Size size) {
    const auto side = [](int from) {
        return static_cast<int>(std::bit_ceil(static_cast<unsigned>(from)));
    };
    return {side(size.width), side(size.height)};
}

GLuint mipmapProgram(Resources& resources, SampleType type, int channels) {
    return resources.program({.defines = sampleDefines(type, channels),
                              .vertex = {"common/cover.vert"},
                              .fragment = {"common/samples.glsl", "reduce/mipmap.frag"}});
}

/// Queues the block's mean, and for floats its mean magnitude, at `index` and the one after.
void averageBlock(Resources& resources, SampleType type, const SumBlock& block, GLuint exceptions,
                  const MappedBuffer& into, std::size_t index) {
    const Size size = padded(block.area.size());
    const int levels =
        1 + std::countr_zero(static_cast<unsigned>(std::max(size.width, size.height)));
    const GLenum format = texelFormat(SampleType::F32, block.channels).internalFormat;
    std::vector<TextureLoan> textures{resources.texture(size, format, levels)};
    glUseProgram(mipmapProgram(resources, type, block.channels));
    glUniform4i(0, block.area.x, block.area.y, block.area.width, block.area.height);
    if (type == SampleType::F32) {
        textures.push_back(resources.texture(size, format, levels));
        glUniform1i(1, block.firstChannel);
    }
    RenderTarget(resources.passes, size,
                 {*textures[0], textures.size() > 1 ? *textures[1] : TextureName{}})
        .cover({fetching(0, block.texture), buffer(Access::Write, exceptions)}, Rect::of(size));
    for (const TextureLoan& texture : textures) {
        glGenerateTextureMipmap(texture->name());
        readFirstTexel(*texture, levels - 1, GL_FLOAT, into, index++);
    }
}

ChannelSum boundedSum(double sum, double magnitude, std::uint64_t pixels, Exceptions exceptions) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    sum += (exceptions.positiveInfinity > 0 ? infinity : 0) -
           (exceptions.negativeInfinity > 0 ? infinity : 0);
    const ChannelStatistics total{
        .integral = false, .count = pixels - exceptions.notANumber, .floatSum = sum};
    const double error = mipmapError * magnitude / static_cast<double>(total.count);
    return {total, total.mean() - error, total.mean() + error};
}

} // namespace

CollectSums sumByMipmap(Resources& resources, const GpuImage& image) {
    const ImageFormat format = image.format;
    const auto channels = static_cast<std::size_t>(format.channels);
    const std::vector<SumBlock> blocks = sumBlocks(image, 2048);
    for (const SumBlock& block : blocks) {
        mipmapProgram(resources, format.type, block.channels);
    }
    const BufferLoan means =
        resources.buffers.borrow(Buffers::Place::Readback, blocks.size() * 2 * readTexelBytes);
    const Buffer counters = Buffers::zeros(channels * sizeof(Exceptions));
    resources.timer.time(StageKind::Reduce, "mipmap", storedBytes(image), [&] {
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            averageBlock(resources, format.type, blocks[index], counters.name(), *means, 2 * index);
        }
    });
    return [=, counted = resources.readbackOf(counters.name(), channels * sizeof(Exceptions))] {
        std::vector<double> sums(channels);
        std::vector<double> magnitudes(channels);
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            std::array<std::array<float, 4>, 2> top{};
            std::memcpy(&top, means->memory + index * sizeof top, sizeof top);
            const SumBlock& block = blocks[index];
            const auto texels = static_cast<double>(padded(block.area.size()).area());
            for (std::size_t c = 0; c < static_cast<std::size_t>(block.channels); ++c) {
                const std::size_t channel = static_cast<std::size_t>(block.firstChannel) + c;
                sums[channel] += top[0].at(c) * texels;
                magnitudes[channel] += top[format.type == SampleType::F32 ? 1 : 0].at(c) * texels;
            }
        }
        std::vector<ChannelSum> results;
        for (std::size_t channel = 0; channel < channels; ++channel) {
            Exceptions exceptions{};
            std::memcpy(&exceptions, counted->memory + channel * sizeof exceptions,
                        sizeof exceptions);
            results.push_back(boundedSum(sums[channel], magnitudes[channel],
                                         static_cast<std::uint64_t>(format.size().area()),
                                         exceptions));
        }
        return results;
    };
}

} // namespace txs::gl
