#include "viewer/canvas/pixel_probe.hpp"

#include <bit>

namespace txs::viewer {

ImageView PixelProbe::read(const Results& results, const std::shared_ptr<const gl::GpuImage>& image,
                           const Rect& area) {
    if (const Sharpened* large = results.sharpenedOf(image)) {
        Patch exact = large->samplesIn(area).value_or(Patch{});
        image_.reset();
        pixels_ = std::move(exact.pixels);
        missing_ = std::move(exact.missing);
        return pixels_.view();
    }
    if (image == results.source) {
        return results.frame->pixels.crop(area);
    }
    if (image == results.processed && results.wideSamples) {
        return results.wideSamples->crop(area);
    }
    if (image_.lock() == image && area_ == area) {
        return pixels_.view();
    }
    image_ = image;
    area_ = area;
    const bool floats = image->format.type == SampleType::F32;
    ImageFormat format = image->format.resized(area.size());
    format.type = SampleType::F32;
    pixels_.reset(format);
    for (const gl::ImageTile& tile : image->tiles) {
        const Rect part = intersect(tile.area, area);
        if (part.empty()) {
            continue;
        }
        std::vector<std::uint32_t> words(static_cast<std::size_t>(4 * part.area()));
        glGetTextureSubImage(tile.texture->name(), 0, part.x - tile.area.x, part.y - tile.area.y, 0,
                             part.width, part.height, 1, floats ? GL_RGBA : GL_RGBA_INTEGER,
                             floats ? GL_FLOAT : GL_UNSIGNED_INT,
                             static_cast<GLsizei>(4 * words.size()), words.data());
        const MutableImageView into = pixels_.view().crop(part.moved(-area.x, -area.y));
        const std::uint32_t* texel = words.data();
        for (int y = 0; y < part.height; ++y) {
            for (int x = 0; x < part.width; ++x, texel += 4) {
                float* out = into.row<float>(y) + x * format.channels + tile.firstChannel;
                std::transform(texel, texel + tile.channels, out, [&](std::uint32_t word) {
                    return floats ? std::bit_cast<float>(word) : static_cast<float>(word);
                });
            }
        }
    }
    return pixels_.view();
}

} // namespace txs::viewer
