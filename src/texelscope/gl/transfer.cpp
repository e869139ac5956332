#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>
#include <vector>

#include "core/arithmetic.hpp"
#include "gl/operations.hpp"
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

GLuint repackProgram(Resources& resources, SampleType type, bool widen) {
    return resources.program({.defines = sampleDefines(type, 3) + define("WIDEN", widen),
                              .compute = {"common/samples.glsl", "common/rgb.comp"}});
}

/// How one tile crosses between a view and its texture, in bands. Drivers repack far too slowly,
/// so a software driver gets texels, made while the band is in the cache. A card gets the tile's
/// channels as they are, through mapped buffers, and widens RGB itself.
class Crossing {
public:
    Crossing(Resources& resources, const ImageFormat& format, std::size_t stride,
             const ImageTile& tile)
        : resources_(resources), tile_(tile), format_(format), card_(resources.tuning.card),
          texel_(texelFormat(format.type, tile.channels)),
          width_(static_cast<std::size_t>(tile.area.width)),
          offset_(static_cast<std::size_t>(tile.firstChannel) * bytesPerSample(format.type)),
          bytes_(static_cast<std::size_t>(tile.channels) * bytesPerSample(format.type)),
          step_(card_ ? bytes_ : texel_.bytes),
          inPlace_(!card_ && step_ == format.pixelBytes() && stride == width_ * step_),
          rowBytes_(inPlace_ ? stride : divideRoundingUp(width_ * step_, 4) * 4) {
        const auto rows = static_cast<int>((card_ ? 8U << 20U : 256U << 10U) / rowBytes_);
        bands_ = split(Rect::of(tile.area.size()),
                       {tile.area.width, inPlace_ ? tile.area.height : std::max(1, rows)});
        staging_.resize(card_ || inPlace_ ? 0 : bandBytes());
    }

    void upload(ImageView view) {
        glPixelStorei(GL_UNPACK_ALIGNMENT, inPlace_ ? 1 : 4);
        for (const Rect& band : bands_) {
            const auto pack = [&](std::byte* packed) {
                forEachRow(band, [&](int y, std::size_t at) {
                    repackRow<3, 4>(view.row(y) + offset_, format_.pixelBytes(), packed + at,
                                    step_);
                });
            };
            if (card_) {
                BufferLoan mapped = resources_.buffers.borrow(Buffers::Place::Upload, bandBytes());
                pack(mapped->memory);
                sendMapped(band, mapped->name());
                mapped.reset();
                // The card takes this band while the CPU packs the next.
                resources_.buffers.fence();
            } else if (inPlace_) {
                send(band, view.data);
            } else {
                pack(staging_.data());
                send(band, staging_.data());
            }
        }
    }

    void download(MutableImageView view) {
        glPixelStorei(GL_PACK_ALIGNMENT, inPlace_ ? 1 : 4);
        const auto unpack = [&](const Rect& band, const std::byte* packed) {
            forEachRow(band, [&](int y, std::size_t at) {
                repackRow<4, 3>(packed + at, step_, view.row(y) + offset_, format_.pixelBytes());
            });
        };
        std::deque<std::tuple<Rect, BufferLoan, std::shared_ptr<const Fence>>> arriving;
        for (const Rect& band : bands_) {
            if (card_) {
                BufferLoan mapped = fetchMapped(band);
                arriving.emplace_back(band, std::move(mapped), resources_.buffers.fence());
            } else if (inPlace_) {
                fetch(band, view.data);
            } else {
                fetch(band, staging_.data());
                unpack(band, staging_.data());
            }
            // The card sends the next bands while the CPU unpacks one.
            for (; arriving.size() > (band == bands_.back() ? 0 : 2); arriving.pop_front()) {
                const auto& [oldest, mapped, fence] = arriving.front();
                fence->wait();
                unpack(oldest, mapped->memory);
            }
        }
    }

private:
    [[nodiscard]] std::size_t bandBytes() const { return bytesOf(bands_.front()); }
    [[nodiscard]] std::size_t bytesOf(const Rect& band) const {
        return static_cast<std::size_t>(band.height) * rowBytes_;
    }

    /// One thread cannot fill the bus, so a large band is shared out.
    template <typename Row> void forEachRow(const Rect& band, const Row& row) const {
        const auto rows = static_cast<std::size_t>(band.height);
        const std::size_t parts = divideRoundingUp(bytesOf(band), std::size_t{1} << 20U);
        resources_.pool.forEach(parts, [&](std::size_t part) {
            for (std::size_t y = rows * part / parts; y < rows * (part + 1) / parts; ++y) {
                row(band.y + static_cast<int>(y), y * rowBytes_);
            }
        });
    }

    template <std::size_t From, std::size_t To>
    void repackRow(const std::byte* from, std::size_t fromStep, std::byte* to,
                   std::size_t toStep) const {
        if (fromStep == bytes_ && toStep == bytes_) {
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

    void send(const Rect& band, const void* texels) const {
        resources_.passes.prepare({copying(*tile_.texture)});
        glTextureSubImage2D(tile_.texture->name(), 0, 0, band.y, band.width, band.height,
                            texel_.layout, texel_.component, texels);
    }

    void fetch(const Rect& band, void* texels) const {
        resources_.passes.prepare({copying(*tile_.texture)});
        glGetTextureSubImage(tile_.texture->name(), 0, 0, band.y, 0, band.width, band.height, 1,
                             texel_.layout, texel_.component, std::numeric_limits<GLsizei>::max(),
                             texels);
    }

    void sendMapped(const Rect& band, GLuint mapped) const {
        if (tile_.channels != 3) {
            glBindBuffer(GL_PIXEL_UNPACK_BUFFER, mapped);
            send(band, nullptr);
            glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
            return;
        }
        const BufferLoan rows = resources_.buffers.borrow(Buffers::Place::Resident, bandBytes());
        resources_.copyBuffer(mapped, rows->name(), bytesOf(band));
        repackOnCard(true, band, {buffer(Access::Read, rows->name()), storing(*tile_.texture)});
    }

    [[nodiscard]] BufferLoan fetchMapped(const Rect& band) const {
        BufferLoan mapped = resources_.buffers.borrow(Buffers::Place::Readback, bandBytes());
        if (tile_.channels != 3) {
            glBindBuffer(GL_PIXEL_PACK_BUFFER, mapped->name());
            fetch(band, nullptr);
            glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
            return mapped;
        }
        const BufferLoan rows = resources_.buffers.borrow(Buffers::Place::Resident, bandBytes());
        repackOnCard(false, band,
                     {buffer(Access::Write, rows->name()), fetching(0, *tile_.texture)});
        resources_.copyBuffer(rows->name(), mapped->name(), bytesOf(band));
        return mapped;
    }

    void repackOnCard(bool widen, const Rect& band, const Uses& uses) const {
        const auto rowWords = static_cast<int>(rowBytes_ / 4);
        glUseProgram(repackProgram(resources_, format_.type, widen));
        glUniform4i(0, band.y, band.width, band.height, rowWords);
        resources_.passes.dispatch(uses, Size{divideRoundingUp(widen ? band.width : rowWords, 64),
                                              divideRoundingUp(band.height, 4)});
    }

    Resources& resources_;
    const ImageTile& tile_;
    ImageFormat format_;
    bool card_;
    TexelFormat texel_;
    std::size_t width_;
    /// Where the tile's channels lie within a pixel of the view.
    std::size_t offset_;
    std::size_t bytes_;
    /// From one pixel to the next, on the way.
    std::size_t step_;
    /// The driver can use the view's own memory.
    bool inPlace_;
    std::size_t rowBytes_;
    std::vector<Rect> bands_;
    std::vector<std::byte> staging_;
};

/// As one stage, with any compiling before it.
template <typename View>
void crossTiles(Resources& resources, StageKind stage, const GpuImage& image, View view,
                void (Crossing::*cross)(View)) {
    if (resources.tuning.card && image.tiles.back().channels == 3) {
        repackProgram(resources, image.format.type, stage == StageKind::Upload);
    }
    resources.timer.timeFenced(stage, image.format.bytes(), [&] {
        for (const ImageTile& tile : image.tiles) {
            (Crossing(resources, image.format, view.stride, tile).*cross)(view.crop(tile.area));
        }
    });
}

} // namespace

GpuImage upload(Resources& resources, ImageView image) {
    GpuImage uploaded = allocateImage(resources, image.format, Written::ByUpdates);
    crossTiles(resources, StageKind::Upload, uploaded, image, &Crossing::upload);
    checkErrors("uploading an image");
    return uploaded;
}

void download(Resources& resources, const GpuImage& image, MutableImageView into) {
    crossTiles(resources, StageKind::Download, image, into, &Crossing::download);
    checkErrors("downloading an image");
    checkForReset();
}

} // namespace txs::gl
