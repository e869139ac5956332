#include "gpu/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "gl/pass.hpp"
#include "gpu/tiles.hpp"

namespace txs::gpu {
namespace {

/// Copies `Bytes` of each pixel between rows whose pixels are spaced differently.
template <std::size_t Bytes>
void copySpaced(const std::byte* from, std::size_t fromStep, std::byte* to, std::size_t toStep,
                std::size_t pixels) {
    for (std::size_t x = 0; x < pixels; ++x) {
        std::memcpy(to + x * toStep, from + x * fromStep, Bytes);
    }
}

void repackRow(const std::byte* from, std::size_t fromStep, std::byte* to, std::size_t toStep,
               std::size_t pixels, std::size_t bytes) {
    // RGB moves as whole RGBA words. The extra sample lands in padding, or is written over by
    // the next pixel. Only the last pixel may not overrun.
    std::size_t done = 0;
    if (std::min(fromStep, toStep) == bytes && (bytes == 3 || bytes == 6 || bytes == 12)) {
        done = pixels - 1;
        (bytes == 3   ? copySpaced<4>
         : bytes == 6 ? copySpaced<8>
                      : copySpaced<16>)(from, fromStep, to, toStep, done);
    }
    for (std::size_t x = done; x < pixels; ++x) {
        std::memcpy(to + x * toStep, from + x * fromStep, bytes);
    }
}

/// How one tile crosses between a view and its texture: whole where their layouts agree, and else
/// in bands that are repacked while they are in the cache. Drivers repack far more slowly.
struct Crossing {
    Crossing(const Resources& resources, const ImageFormat& format, std::size_t stride,
             const ImageTile& tile)
        : texel(texelFormat(format.type, tile.channels)),
          direct(texel.bytes == format.pixelBytes() && stride % texel.bytes == 0 &&
                 tile.channels == format.channels),
          width(static_cast<std::size_t>(tile.area.width)),
          offset(static_cast<std::size_t>(tile.firstChannel) * bytesPerSample(format.type)),
          bytes(static_cast<std::size_t>(tile.channels) * bytesPerSample(format.type)),
          rowLength(direct ? static_cast<GLint>(stride / texel.bytes) : 0) {
        // Each band is a round trip to a card, so there they are larger.
        const std::size_t bandBytes = resources.tuning.separateMemory ? 4U << 20U : 256U << 10U;
        const std::size_t rows = std::max<std::size_t>(1, bandBytes / (width * texel.bytes));
        const int height = direct ? tile.area.height : static_cast<int>(rows);
        bands = split(Rect::of(tile.area.size()), {tile.area.width, height});
        if (!direct) {
            staging.resize(static_cast<std::size_t>(bands.front().area()) * texel.bytes);
        }
    }

    std::byte* stagedRow(int y) {
        return staging.data() + static_cast<std::size_t>(y) * width * texel.bytes;
    }

    TexelFormat texel;
    bool direct;
    std::size_t width;
    /// Where the tile's channels lie within a pixel of the view.
    std::size_t offset;
    std::size_t bytes;
    GLint rowLength;
    std::vector<Rect> bands;
    std::vector<std::byte> staging;
};

void uploadTile(const Resources& resources, ImageView image, const ImageTile& tile) {
    const ImageView view = image.crop(tile.area);
    Crossing crossing(resources, image.format, image.stride, tile);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, crossing.rowLength);
    for (const Rect& band : crossing.bands) {
        for (int y = 0; y < band.height && !crossing.direct; ++y) {
            repackRow(view.row(band.y + y) + crossing.offset, view.format.pixelBytes(),
                      crossing.stagedRow(y), crossing.texel.bytes, crossing.width, crossing.bytes);
        }
        glTextureSubImage2D(tile.texture->name(), 0, 0, band.y, band.width, band.height,
                            crossing.texel.layout, crossing.texel.component,
                            crossing.direct ? view.data : crossing.staging.data());
    }
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void downloadTile(const Resources& resources, const ImageTile& tile, MutableImageView image) {
    const MutableImageView view = image.crop(tile.area);
    Crossing crossing(resources, image.format, image.stride, tile);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ROW_LENGTH, crossing.rowLength);
    for (const Rect& band : crossing.bands) {
        glGetTextureSubImage(tile.texture->name(), 0, 0, band.y, 0, band.width, band.height, 1,
                             crossing.texel.layout, crossing.texel.component,
                             std::numeric_limits<GLsizei>::max(),
                             crossing.direct ? view.data : crossing.staging.data());
        for (int y = 0; y < band.height && !crossing.direct; ++y) {
            repackRow(crossing.stagedRow(y), crossing.texel.bytes,
                      view.row(band.y + y) + crossing.offset, view.format.pixelBytes(),
                      crossing.width, crossing.bytes);
        }
    }
    glPixelStorei(GL_PACK_ROW_LENGTH, 0);
}

/// The best of a few runs, each long enough to hide the wait for the GPU.
template <typename Copy> double bestRate(std::size_t bytes, int repeats, Copy&& copy) {
    double best = 0;
    for (int run = 0; run < 4; ++run) {
        glFinish();
        const double start = nowSeconds();
        for (int repeat = 0; repeat < repeats; ++repeat) {
            copy();
        }
        glFinish();
        best = std::max(best, 2.0 * static_cast<double>(bytes) * repeats / (nowSeconds() - start));
    }
    return best;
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
    gl::checkErrors("uploading an image");
    return uploaded;
}

void download(Device& device, const GpuImage& image, MutableImageView into) {
    Resources& resources = device.resources();
    resources.timer.timeFenced("download", image.format.bytes(), [&] {
        for (const ImageTile& tile : image.tiles) {
            downloadTile(resources, tile, into);
        }
    });
    gl::checkErrors("downloading an image");
}

void download(Device& device, const GpuImage& image, Image& into) {
    into.reset(image.format);
    download(device, image, into.view());
}

double measureCopyBandwidth(Device& device) {
    Resources& resources = device.resources();
    // Larger than the caches, and no larger than the least storage block that GL allows.
    constexpr std::size_t bytes = std::size_t{128} << 20U;
    const gl::Buffer from = gl::createBuffer(bytes, nullptr, 0);
    const gl::Buffer to = gl::createBuffer(bytes, nullptr, 0);
    const GLuint pattern = 0x9E3779B9;
    glClearNamedBufferData(from.name(), GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, &pattern);
    const int repeats = resources.tuning.separateMemory ? 32 : 1;
    double rate = bestRate(bytes, repeats,
                           [&] { glCopyNamedBufferSubData(from.name(), to.name(), 0, 0, bytes); });
    // A card's copy engine can be far slower than its shader cores.
    if (resources.tuning.separateMemory) {
        glUseProgram(resources.program({.compute = {"common/copy.comp"}}));
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, from.name());
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, to.name());
        constexpr int bytesInGroup = 256 * 16;
        rate = std::max(rate, bestRate(bytes, repeats, [] {
                            gl::dispatch(Size{bytes / bytesInGroup, 1});
                        }));
    }
    gl::checkErrors("measuring the copy bandwidth");
    return rate;
}

} // namespace txs::gpu
