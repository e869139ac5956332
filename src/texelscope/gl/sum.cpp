#include "gl/sum.hpp"

#include "gl/measure.hpp"
#include "gl/sum_methods.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

CollectSums startSum(Device& device, const GpuImage& image, const SumOptions& options) {
    switch (options.method) {
    case SumMethod::Atomic:
        return sumByAtomics(device.resources(), image);
    case SumMethod::Pyramid:
        return sumByPyramid(device.resources(), image);
    case SumMethod::Mipmap:
        return sumByMipmap(device.resources(), image);
    case SumMethod::Sample:
        return sumBySample(device.resources(), image, options);
    case SumMethod::Reduce:
        break;
    }
    auto pending = std::make_shared<Pending<Statistics>>(measure(device, image, Detail::SumOnly));
    return [pending] { return exactSums(pending->get()); };
}

} // namespace

std::vector<SumBlock> sumBlocks(const GpuImage& image, int side) {
    std::vector<SumBlock> blocks;
    for (const ImageTile& tile : image.tiles) {
        for (const Rect& area : split(Rect::of(tile.area.size()), {side, side})) {
            blocks.push_back({tile.firstChannel, tile.channels, tile.texture->name(), area});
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

Pending<std::vector<ChannelSum>> sum(Device& device, const GpuImage& image,
                                     const SumOptions& options) {
    CollectSums collect = startSum(device, image, options);
    checkErrors("summing an image");
    return Pending<std::vector<ChannelSum>>(std::move(collect));
}

} // namespace txs::gl
