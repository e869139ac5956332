#include "gl/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>
#include <vector>

#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

/// Between RGB and RGBA, in whole RGBA words. The extra sample lands in padding, or is written
/// over by the next pixel. Only the last pixel may not overrun.
template <std::size_t Sample, std::size_t From, std::size_t To>
void repackRgb(const std::byte* from, std::byte* to, std::size_t pixels) {
#pragma GCC unroll 8
    for (std::size_t x = 1; x < pixels; ++x, from += From * Sample, to += To * Sample) {
        std::memcpy(to, from, 4 * Sample);
    }
    std::memcpy(to, from, 3 * Sample);
}

/// How one tile crosses between a view and its texture: in bands, which are repacked while they
/// are in the cache. Drivers repack far more slowly.
class Crossing {
public:
    Crossing(const Resources& resources, const ImageFormat& format, std::size_t stride,
             const ImageTile& tile)
        : texel(texelFormat(format.type, tile.channels)), format_(format),
          width_(static_cast<std::size_t>(tile.area.width)),
          offset_(static_cast<std::size_t>(tile.firstChannel) * bytesPerSample(format.type)),
          bytes_(static_cast<std::size_t>(tile.channels) * bytesPerSample(format.type)) {
        const bool card = resources.tuning.separateMemory;
        inPlace = !card && sameLayout() && stride == width_ * texel.bytes;
        const std::size_t rows =
            (card ? UploadRing::slotBytes : 256U << 10U) / (width_ * texel.bytes);
        bands = split(
            Rect::of(tile.area.size()),
            {tile.area.width, inPlace ? tile.area.height : std::max(1, static_cast<int>(rows))});
    }

    [[nodiscard]] std::size_t bandBytes() const {
        return static_cast<std::size_t>(bands.front().area()) * texel.bytes;
    }

    void toTexels(ImageView band, std::byte* texels) const {
        for (int y = 0; y < band.format.height; ++y, texels += width_ * texel.bytes) {
            repackRow<3, 4>(band.row(y) + offset_, format_.pixelBytes(), texels, texel.bytes);
        }
    }

    void fromTexels(const std::byte* texels, MutableImageView band) const {
        for (int y = 0; y < band.format.height; ++y, texels += width_ * texel.bytes) {
            repackRow<4, 3>(texels, texel.bytes, band.row(y) + offset_, format_.pixelBytes());
        }
    }

    TexelFormat texel;
    /// The driver can use the view's own memory.
    bool inPlace = false;
    std::vector<Rect> bands;

private:
    [[nodiscard]] bool sameLayout() const {
        return bytes_ == texel.bytes && bytes_ == format_.pixelBytes();
    }

    template <std::size_t From, std::size_t To>
    void repackRow(const std::byte* from, std::size_t fromStep, std::byte* to,
                   std::size_t toStep) const {
        if (sameLayout()) {
            std::memcpy(to, from, width_ * bytes_);
        } else if (format_.channels == 3) {
            withSampleType(format_.type, [&](auto sample) {
                repackRgb<sizeof sample, From, To>(from, to, width_);
            });
        } else {
            for (std::size_t x = 0; x < width_; ++x) {
                std::memcpy(to + x * toStep, from + x * fromStep, bytes_);
            }
        }
    }

    ImageFormat format_;
    std::size_t width_;
    /// Where the tile's channels lie within a pixel of the view.
    std::size_t offset_;
    std::size_t bytes_;
};

void uploadTile(Resources& resources, ImageView image, const ImageTile& tile) {
    const ImageView view = image.crop(tile.area);
    const Crossing crossing(resources, image.format, image.stride, tile);
    const auto send = [&](const Rect& band, const void* texels) {
        glTextureSubImage2D(tile.texture->name(), 0, 0, band.y, band.width, band.height,
                            crossing.texel.layout, crossing.texel.component, texels);
    };
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    std::vector<std::byte> staging;
    for (const Rect& band : crossing.bands) {
        if (crossing.inPlace) {
            send(band, view.data);
        } else if (resources.tuning.separateMemory) {
            resources.uploads.use([&](std::byte* memory) {
                crossing.toTexels(view.crop(band), memory);
                send(band, nullptr);
            });
        } else {
            staging.resize(crossing.bandBytes());
            crossing.toTexels(view.crop(band), staging.data());
            send(band, staging.data());
        }
    }
}

void downloadTile(Resources& resources, const ImageTile& tile, MutableImageView image) {
    const MutableImageView view = image.crop(tile.area);
    const Crossing crossing(resources, image.format, image.stride, tile);
    const auto fetch = [&](const Rect& band, void* texels) {
        glGetTextureSubImage(tile.texture->name(), 0, 0, band.y, 0, band.width, band.height, 1,
                             crossing.texel.layout, crossing.texel.component,
                             std::numeric_limits<GLsizei>::max(), texels);
    };
    struct Arriving {
        Arriving(Rect area, ReadbackLoan loan) : band(area), buffer(std::move(loan)) {}
        Rect band;
        ReadbackLoan buffer;
        Fence fence;
    };
    std::deque<Arriving> arriving;
    const auto takeOldest = [&] {
        arriving.front().fence.wait();
        crossing.fromTexels(arriving.front().buffer->memory, view.crop(arriving.front().band));
        arriving.pop_front();
    };
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    std::vector<std::byte> staging;
    for (const Rect& band : crossing.bands) {
        if (crossing.inPlace) {
            fetch(band, view.data);
        } else if (resources.tuning.separateMemory) {
            // The card copies the next bands while this thread repacks one.
            ReadbackLoan buffer = resources.readback(crossing.bandBytes());
            glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer->name());
            fetch(band, nullptr);
            glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
            arriving.emplace_back(band, std::move(buffer));
            if (arriving.size() > 2) {
                takeOldest();
            }
        } else {
            staging.resize(crossing.bandBytes());
            fetch(band, staging.data());
            crossing.fromTexels(staging.data(), view.crop(band));
        }
    }
    while (!arriving.empty()) {
        takeOldest();
    }
}

} // namespace

GpuImage upload(Device& device, ImageView image) {
    Resources& resources = device.resources();
    GpuImage uploaded = allocateImage(resources, image.format);
    resources.timer.timeFenced("upload", image.format.bytes(), [&] {
        for (const ImageTile& tile : uploaded.tiles) {
            uploadTile(resources, image, tile);
        }
    });
    checkErrors("uploading an image");
    return uploaded;
}

void download(Device& device, const GpuImage& image, MutableImageView into) {
    Resources& resources = device.resources();
    resources.timer.timeFenced("download", image.format.bytes(), [&] {
        for (const ImageTile& tile : image.tiles) {
            downloadTile(resources, tile, into);
        }
    });
    checkErrors("downloading an image");
}

void download(Device& device, const GpuImage& image, Image& into) {
    into.reset(image.format);
    download(device, image, into.view());
}

} // namespace txs::gl
