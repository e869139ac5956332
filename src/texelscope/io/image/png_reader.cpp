#include <cmath>
#include <limits>

#include "io/image/animation.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/format.hpp"
#include "io/image/orientation.hpp"
#include "io/image/png.hpp"
#include "io/image/png_pixels.hpp"

namespace txs::io {
namespace {

std::uint64_t pngField(std::string_view data, std::size_t at, std::size_t size = 4) {
    return headerField(data, at, size, std::endian::big);
}

struct PngContent {
    PngHeader header;
    Buffer bytes;
    PngChunks chunks = readPngChunks(bytes);

    [[nodiscard]] PngData firstImage() const {
        return {header, chunks.palette, chunks.transparency, chunks.compressed};
    }

    [[nodiscard]] ImageInfo info() const {
        ImageInfo info{.format = pngPixelFormat(firstImage()),
                       .extension = ".png",
                       .metadata = {.colorTags = chunks.colorTags}};
        if (header.indexed) {
            info.firstPaletteColor = paletteColor(chunks.palette, std::endian::big);
        }
        if (chunks.resolution.size() == 9 && chunks.resolution[8] == 1) {
            setDotsPerInch(info.metadata,
                           {static_cast<double>(pngField(chunks.resolution, 0)) * metresInInch,
                            static_cast<double>(pngField(chunks.resolution, 4)) * metresInInch});
        }
        return info;
    }
};

constexpr std::string_view damagedPngMetadata =
    "some metadata fails its checksum; the pixels are not affected";

class PngStill final : public Decoder {
public:
    PngStill(InputFile&& input, const ReadOptions& options, PngContent content)
        : Decoder(std::move(input), options), content_(std::move(content)) {
        publish(content_.info(), exifOrientation(content_.chunks.exif));
        if (content_.chunks.damagedMetadata) {
            warnOnce(damagedPngMetadata);
        }
    }

private:
    void decode(std::size_t, Image& into) override { decodePngPixels(content_.firstImage(), into); }

    PngContent content_;
};

/// Both have alpha, which is not premultiplied.
template <typename Sample> void drawOver(ImageView above, MutableImageView below) {
    constexpr double full = std::numeric_limits<Sample>::max();
    const int alpha = above.format.channels - 1;
    for (int y = 0; y < above.format.height; ++y) {
        const Sample* from = above.row<Sample>(y);
        Sample* to = below.row<Sample>(y);
        for (int x = 0; x < above.format.width; ++x, from += alpha + 1, to += alpha + 1) {
            const double own = from[alpha];
            const double through = to[alpha] * (full - own) / full;
            for (int color = 0; own > 0 && color < alpha; ++color) {
                to[color] = static_cast<Sample>(
                    std::lround((from[color] * own + to[color] * through) / (own + through)));
            }
            to[alpha] = static_cast<Sample>(std::lround(own + through));
        }
    }
}

/// A first image that is no part of the animation is a frame all the same, as in Pillow.
class PngAnimation final : public Animation {
public:
    PngAnimation(InputFile&& input, const ReadOptions& options, PngContent content)
        : Animation(std::move(input), options), content_(std::move(content)) {
        ImageInfo info = content_.info();
        info.frames = content_.chunks.frames.size();
        publish(info, exifOrientation(content_.chunks.exif));
        if (content_.chunks.damagedMetadata) {
            warnOnce(damagedPngMetadata);
        }
    }

private:
    enum class Disposal : std::uint8_t { Stay, Clear, Restore };
    struct Control {
        Rect area{};
        Disposal disposal = Disposal::Clear;
        bool blends = false;
    };

    [[nodiscard]] Control controlOf(std::string_view chunk) const {
        const Size size = storedFormat().size();
        if (chunk.empty()) {
            return {Rect::of(size)};
        }
        const auto within = [&](std::size_t lengthAt, int most) {
            const std::uint64_t length = pngField(chunk, lengthAt);
            return length > 0 &&
                   length + pngField(chunk, lengthAt + 8) <= static_cast<unsigned>(most);
        };
        const auto side = [&](std::size_t at) { return static_cast<int>(pngField(chunk, at)); };
        if (!within(4, size.width) || !within(8, size.height) || pngField(chunk, 24, 1) > 2) {
            failDamaged("a frame of the PNG does not fit its canvas");
        }
        return {{side(12), side(16), side(4), side(8)},
                static_cast<Disposal>(pngField(chunk, 24, 1)),
                pngField(chunk, 25, 1) != 0};
    }

    void rewind() override {
        canvas_ = Image::zeros(storedFormat());
        covered_ = {};
        next_ = 0;
    }

    ImageView drawNext() override {
        if (!covered_.empty()) {
            copyPixels(covered_.view(), canvas_.view().crop(lastArea_));
        }
        const PngChunks::Frame& frame = content_.chunks.frames.at(next_);
        const Control control = controlOf(frame.control);
        PngData data = content_.firstImage();
        std::string joined;
        if (next_++ > 0) {
            for (const std::string_view part : frame.parts) {
                joined += part;
            }
            data.compressed = joined;
        }
        data.header.format = data.header.format.resized(control.area.size());
        decodePngPixels(data, patch_);
        lastArea_ = control.area;
        const MutableImageView under = canvas_.view().crop(control.area);
        covered_ = control.disposal == Disposal::Stay    ? Image()
                   : control.disposal == Disposal::Clear ? Image::zeros(under.format)
                                                         : Image::copyOf(under);
        if (control.blends && under.format.hasAlpha()) {
            (under.format.type == SampleType::U8 ? drawOver<std::uint8_t>
                                                 : drawOver<std::uint16_t>)(patch_.view(), under);
        } else {
            copyPixels(patch_.view(), under);
        }
        return canvas_.view();
    }

    PngContent content_;
    Image canvas_, patch_;
    /// What the last frame's area goes back to.
    Image covered_;
    Rect lastArea_;
    std::size_t next_ = 0;
};

std::unique_ptr<ImageFile> openPng(InputFile&& file, const ReadOptions& options) {
    PngContent content{readPngHeader(file.head(), options.maxPixels), file.takeAll()};
    if (content.chunks.frames.size() > 1) {
        return std::make_unique<PngAnimation>(std::move(file), options, std::move(content));
    }
    return std::make_unique<PngStill>(std::move(file), options, std::move(content));
}

} // namespace

FileFormat pngFormat() {
    return {.name = "PNG",
            .extensions = ".png",
            .signature = "\x89PNG",
            .open = openPng,
            .encodings = {{.encode = encodePngFrame, .sampleTypes = "u8 u16", .channels = "1234"}}};
}

} // namespace txs::io
