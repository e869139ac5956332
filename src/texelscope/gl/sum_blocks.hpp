#pragma once

#include <vector>

#include "gl/operations.hpp"

// What the sum methods that draw have in common.

namespace txs::gl {

/// A square of one tile, small enough for a method's scratch textures to stay modest, and for the
/// hang-watchdog.
struct SumBlock {
    int firstChannel;
    int channels;
    TextureName texture;
    /// Within the texture.
    Rect area;
};

std::vector<SumBlock> sumBlocks(const GpuImage& image, int side);

/// Queues a copy of the first texel of a level, as four 32-bit components, to `index` in `into`.
void readFirstTexel(const Texture& texture, int level, GLenum component, const MappedBuffer& into,
                    std::size_t index);
inline constexpr std::size_t readTexelBytes = 16;

} // namespace txs::gl
