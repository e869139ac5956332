#include <new>

#include <webp/demux.h>
#include <webp/encode.h>

#include "io/bytes.hpp"
#include "io/image/animation.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/format.hpp"
#include "io/image/orientation.hpp"

namespace txs::io {
namespace {

[[noreturn]] void failWebp() {
    failDamaged("the WebP data cannot be decoded");
}

struct WebpContent {
    Buffer bytes;
    ImageInfo info{};
    int orientation = 1;
    bool animated = false;

    [[nodiscard]] WebPData data() const { return {bytes.data(), bytes.size()}; }
};

WebpContent inspectWebp(InputFile& file, std::uint64_t maxPixels) {
    constexpr int lossyFormat = 1;
    if (headerField(file.head(), 4, 4) + 8 > file.size()) {
        failTruncated();
    }
    WebpContent content{file.takeAll()};
    const WebPData data = content.data();
    const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks(WebPDemux(&data),
                                                                      WebPDemuxDelete);
    WebPBitstreamFeatures features;
    if (!chunks || WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK) {
        failWebp();
    }
    const auto width = static_cast<std::uint64_t>(features.width);
    const auto height = static_cast<std::uint64_t>(features.height);
    content.info = {.format = checkedFormat(width, height, features.has_alpha != 0 ? 4 : 3,
                                            SampleType::U8, maxPixels),
                    .frames = WebPDemuxGetI(chunks.get(), WEBP_FF_FRAME_COUNT),
                    .extension = ".webp",
                    .lossy = features.format == lossyFormat};
    content.animated = features.has_animation != 0;
    // A lossless still of one colour takes a few bytes at any size, up to the format's own limit.
    if (content.animated) {
        requirePlausible(width * height, data.size);
    }
    const auto chunkNamed = [&](const char* name) -> std::string_view {
        WebPChunkIterator found;
        if (WebPDemuxGetChunk(chunks.get(), name, 1, &found) == 0) {
            return {};
        }
        const WebPData chunk = found.chunk;
        WebPDemuxReleaseChunkIterator(&found);
        return {reinterpret_cast<const char*>(chunk.bytes), chunk.size};
    };
    content.orientation = exifOrientation(chunkNamed("EXIF"));
    if (const std::string_view profile = chunkNamed("ICCP"); !profile.empty()) {
        content.info.metadata.colorTags.push_back({"icc", std::string(profile)});
    }
    return content;
}

class WebpStill final : public Decoder {
public:
    WebpStill(InputFile&& input, const ReadOptions& options, WebpContent content)
        : Decoder(std::move(input), options), bytes_(std::move(content.bytes)) {
        publish(content.info, content.orientation);
    }

private:
    void decode(std::size_t, Image& into) override {
        const ImageFormat& format = storedFormat();
        into.reset(format);
        const auto decodeInto = format.channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
        if (decodeInto(bytes_.data(), bytes_.size(), into.samples<std::uint8_t>().data(),
                       format.bytes(), static_cast<int>(format.rowBytes())) == nullptr) {
            failWebp();
        }
    }

    Buffer bytes_;
};

class WebpAnimation final : public Animation {
public:
    WebpAnimation(InputFile&& input, const ReadOptions& options, WebpContent content)
        : Animation(std::move(input), options), content_(std::move(content)) {
        publish(content_.info, content_.orientation);
    }

private:
    void rewind() override {
        const WebPData data = content_.data();
        player_.reset();
        player_.reset(WebPAnimDecoderNew(&data, nullptr));
    }

    ImageView drawNext() override {
        std::uint8_t* canvas = nullptr;
        int time = 0;
        if (!player_ || WebPAnimDecoderGetNext(player_.get(), &canvas, &time) == 0) {
            failWebp();
        }
        return rgbaCanvas(canvas);
    }

    WebpContent content_;
    std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> player_{nullptr,
                                                                         WebPAnimDecoderDelete};
};

void fillWebpPicture(ImageView frame, WebPPicture& picture) {
    const int channels = frame.format.channels;
    const int toGreen = frame.format.colorChannels() == 3 ? 1 : 0;
    for (int y = 0; y < frame.format.height; ++y) {
        const std::uint8_t* pixel = frame.row<std::uint8_t>(y);
        std::uint32_t* argb = picture.argb + std::ptrdiff_t{y} * picture.argb_stride;
        for (int x = 0; x < frame.format.width; ++x, pixel += channels) {
            const std::uint32_t alpha = frame.format.hasAlpha() ? pixel[channels - 1] : 255;
            argb[x] = alpha << 24 | std::uint32_t{pixel[0]} << 16 |
                      std::uint32_t{pixel[toGreen]} << 8 | pixel[2 * toGreen];
        }
    }
}

std::unique_ptr<ImageFile> openWebp(InputFile&& file, const ReadOptions& options) {
    WebpContent content = inspectWebp(file, options.maxPixels);
    if (content.animated) {
        return std::make_unique<WebpAnimation>(std::move(file), options, std::move(content));
    }
    return std::make_unique<WebpStill>(std::move(file), options, std::move(content));
}

/// A profile needs the extended header, which goes before the chunk of a plain file's pixels.
void putWithProfile(std::string_view plain, const WebPPicture& picture, std::string_view profile,
                    ByteSink& out) {
    const std::string_view pixels = plain.substr(12);
    std::string chunks = "WEBPVP8X";
    const auto add = [](std::string& to, std::uint64_t value, std::size_t size) {
        appendUnsigned(to, value, size, std::endian::little);
    };
    add(chunks, 10, 4);
    add(chunks, ICCP_FLAG | (WebPPictureHasTransparency(&picture) != 0 ? unsigned{ALPHA_FLAG} : 0U),
        4);
    add(chunks, static_cast<std::uint64_t>(picture.width - 1), 3);
    add(chunks, static_cast<std::uint64_t>(picture.height - 1), 3);
    add(chunks += "ICCP", profile.size(), 4);
    chunks.append(profile).append(profile.size() % 2, '\0');
    std::string start = "RIFF";
    add(start, chunks.size() + pixels.size(), 4);
    out.put(start + chunks);
    out.put(pixels);
}

void encodeWebpFrame(ImageView frame, FramePlace place, ByteSink& out) {
    constexpr int quickEffort = 1;
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter memory;
    if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0 ||
        WebPConfigLosslessPreset(&config, quickEffort) == 0) {
        throw BadImage("the installed libwebp is not the one this was built for; build again");
    }
    WebPMemoryWriterInit(&memory);
    const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> freePicture(&picture,
                                                                           WebPPictureFree);
    const std::unique_ptr<WebPMemoryWriter, void (*)(WebPMemoryWriter*)> freeMemory(
        &memory, WebPMemoryWriterClear);
    // Keeps the colour of transparent pixels.
    config.exact = 1;
    picture.use_argb = 1;
    picture.width = frame.format.width;
    picture.height = frame.format.height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &memory;
    if (WebPPictureAlloc(&picture) == 0) {
        throw std::bad_alloc();
    }
    fillWebpPicture(frame, picture);
    if (WebPEncode(&config, &picture) == 0) {
        throw std::bad_alloc();
    }
    const std::string_view plain(reinterpret_cast<const char*>(memory.mem), memory.size);
    // Grey is stored as RGB.
    const std::string profile = colorProfileFor({.channels = 3}, place.described());
    profile.empty() ? out.put(plain) : putWithProfile(plain, picture, profile, out);
}

} // namespace

FileFormat webpFormat() {
    return {
        .name = "WebP",
        .extensions = ".webp",
        .signature = "RIFF",
        .recognises =
            [](std::string_view head) { return head.size() >= 12 && head.substr(8, 4) == "WEBP"; },
        .open = openWebp,
        .encodings = {{.encode = encodeWebpFrame,
                       .sampleTypes = "u8",
                       .channels = "1234",
                       .longestSide = 16383}}};
}

} // namespace txs::io
