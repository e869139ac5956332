#pragma once

#include <functional>
#include <vector>

#include "core/statistics.hpp"
#include "gl/gpu_image.hpp"
#include "gl/resources.hpp"

namespace txs::gl {

/// Each method issues its passes, and returns what reads the result once a fence has passed.
using CollectSums = std::function<std::vector<ChannelSum>()>;

CollectSums sumByAtomics(Resources& resources, const GpuImage& image);
CollectSums sumByPyramid(Resources& resources, const GpuImage& image);
CollectSums sumByMipmap(Resources& resources, const GpuImage& image);
CollectSums sumBySample(Resources& resources, const GpuImage& image, const SumOptions& options);

/// A square of one tile, small enough for a method's scratch textures to stay modest.
struct SumBlock {
    int firstChannel;
    int channels;
    GLuint texture;
    /// Within the texture.
    Rect area;
};

std::vector<SumBlock> sumBlocks(const GpuImage& image, int side);

/// Queues a copy of the first texel of a level, as four 32-bit components, to `index` in `into`.
void readFirstTexel(const Texture& texture, int level, GLenum component, const MappedBuffer& into,
                    std::size_t index);
inline constexpr std::size_t readTexelBytes = 16;

} // namespace txs::gl
