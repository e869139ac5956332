#include "gl/sum_blocks.hpp"

#include "gl/tiles.hpp"

namespace txs::gl {

std::vector<SumBlock> sumBlocks(const GpuImage& image, int side) {
    std::vector<SumBlock> blocks;
    for (const ImageTile& tile : image.tiles) {
        for (const Rect& area : split(Rect::of(tile.area.size()), {side, side})) {
            blocks.push_back({tile.firstChannel, tile.channels, *tile.texture, area});
        }
    }
    return blocks;
}

void readFirstTexel(const Texture& texture, int level, GLenum component, const MappedBuffer& into,
                    std::size_t index) {
    glBindBuffer(GL_PIXEL_PACK_BUFFER, into.name());
    // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset into the buffer as a pointer.
    void* offset = reinterpret_cast<void*>(index * readTexelBytes);
    glGetTextureSubImage(texture.name(), level, 0, 0, 0, 1, 1, 1,
                         component == GL_FLOAT ? GL_RGBA : GL_RGBA_INTEGER, component,
                         readTexelBytes, offset);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

} // namespace txs::gl
