#include "io/image/image_writer.hpp"

#include <array>
#include <climits>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/decoder.hpp"
#include "io/image/encoder.hpp"
#include "io/image/extension.hpp"
#include "io/video/video_file.hpp"
#include "io/video/video_writer.hpp"

namespace txs::io {
namespace {

struct WritableFormat {
    /// The usual one first.
    std::string_view extensions;
    EncodeFrame* encode;
    std::string_view sampleTypes;
    /// The channel counts, as digits. Empty means any.
    std::string_view channels;
    bool stacks = false;
    int longestSide = INT_MAX;

    [[nodiscard]] std::string_view name() const {
        return extensions.substr(0, extensions.find(' '));
    }
    [[nodiscard]] bool holds(const ImageFormat& format, std::size_t frames) const {
        // In a picture format, the second or fourth of some data channels would turn into alpha.
        const bool picture =
            format.channels <= 4 && (!format.dataChannels || format.channels % 2 == 1);
        const auto digit = static_cast<char>('0' + format.channels);
        return sampleTypes.find(toString(format.type)) != std::string_view::npos &&
               (channels.empty() || (picture && channels.find(digit) != std::string_view::npos)) &&
               (stacks || frames == 1) && std::max(format.width, format.height) <= longestSide;
    }
};

void encodeRawFrame(ImageView frame, FramePlace, ByteSink& out) {
    out.putRows(frame);
}

constexpr WritableFormat pngFormat{".png", encodePngFrame, "u8 u16", "1234"};
constexpr std::array writableFormats{
    pngFormat,
    WritableFormat{".npy", encodeNpyFrame, "u8 u16 f32", "", true},
    WritableFormat{tiffExtensions, encodeTiffFrame, "u8 u16 f32", "", true},
    WritableFormat{jpegExtensions, encodeJpegFrame, "u8", "13", false, 65500},
    WritableFormat{".webp", encodeWebpFrame, "u8", "1234", false, 16383},
    WritableFormat{".bmp .dib", encodeBmpFrame, "u8", "134", false, 1 << 24},
    WritableFormat{".tga", encodeTgaFrame, "u8", "1234", false, 65535},
    WritableFormat{".pbm", encodePbmFrame, "u8", "1"},
    WritableFormat{".pgm", encodePnmFrame, "u8 u16", "1"},
    WritableFormat{".ppm .pnm", encodePnmFrame, "u8 u16", "13"},
    WritableFormat{".pam", encodePamFrame, "u8 u16", "1234"},
    WritableFormat{".pfm", encodePfmFrame, "f32", "13"},
    WritableFormat{".hdr", encodeHdrFrame, "f32", "13", false, 1 << 24},
    WritableFormat{rawMaskExtensions, encodeRawFrame, "u8", "1"},
};

const WritableFormat& formatToWrite(const std::string& path, const ImageFormat& format,
                                    std::size_t frames) {
    const auto* named =
        std::find_if(writableFormats.begin(), writableFormats.end(),
                     [&](const auto& known) { return hasExtensionAmong(path, known.extensions); });
    if (named != writableFormats.end() && named->holds(format, frames)) {
        return *named;
    }
    const std::string advice = fmt::format("use {}.tif or .npy, in the name or with --ext",
                                           hasVideoExtension(path)           ? ".mkv, .mp4, "
                                           : pngFormat.holds(format, frames) ? ".png, "
                                                                             : "");
    if (named == writableFormats.end()) {
        throw FileError(path, "this extension is not one that can be written; " + advice);
    }
    throw FileError(path, fmt::format("{} cannot hold {}{}; {}", named->name(),
                                      frames > 1 ? fmt::format("{} frames of ", frames) : "",
                                      describe(format), advice));
}

class FileWriter final : public ImageWriter {
public:
    FileWriter(const std::string& path, const ImageFormat& format, std::size_t frames,
               Metadata metadata)
        : path_(path), format_(format), metadata_(std::move(metadata)),
          encode_(formatToWrite(path, format, frames).encode), next_{0, frames, &metadata_},
          file_(path),
          sink_([this](std::string_view bytes) { file_.write(std::as_bytes(std::span(bytes))); }) {}

    void append(ImageView frame) override try {
        if (frame.format != format_ || next_.index == next_.count) {
            throw BadImage(fmt::format("frame {} is {}, in a file of {} frames of {}; write it to "
                                       "a file of its own",
                                       next_.index, describe(frame.format), next_.count,
                                       describe(format_)));
        }
        encode_(frame, next_, sink_);
        ++next_.index;
    } catch (...) {
        rethrowNaming(path_);
    }

    void finish() override {
        if (next_.index != next_.count || next_.count == 0) {
            throw FileError(path_,
                            fmt::format("only {} of {} frames were made, so it is not written",
                                        next_.index, next_.count));
        }
        sink_.flush();
        file_.commit();
    }

private:
    std::string path_;
    ImageFormat format_;
    Metadata metadata_;
    EncodeFrame* encode_;
    FramePlace next_;
    AtomicFile file_;
    ByteSink sink_;
};

} // namespace

std::unique_ptr<ImageWriter> createImage(const std::string& path, const ImageFormat& format,
                                         std::size_t frames, const Metadata& metadata,
                                         const FrameSource& from) {
    if (writesVideo(path)) {
        return createVideo(path, format, frames, metadata, from);
    }
    return std::make_unique<FileWriter>(path, format, frames, metadata);
}

void writeImage(const std::string& path, ImageView image, const Metadata& metadata,
                const FrameSource& from) {
    const std::unique_ptr<ImageWriter> writer = createImage(path, image.format, 1, metadata, from);
    writer->append(image);
    writer->finish();
}

bool keepsMetadata(std::string_view path) {
    return hasExtensionAmong(path, tiffExtensions);
}

void checkMaskPath(const std::string& path) {
    if (hasExtensionAmong(path, jpegExtensions)) {
        throw FileError(path, "JPEG is lossy, and would change the mask's pixels; use .png");
    }
    if (hasExtensionAmong(path, ".mp4")) {
        throw FileError(path,
                        "H.264 is lossy, and would change the mask's pixels; use .mkv or .tif");
    }
}

std::string encodePng(ImageView image) {
    if (!pngFormat.holds(image.format, 1)) {
        throw Error(fmt::format("PNG cannot hold {}", describe(image.format)));
    }
    std::string bytes;
    ByteSink sink([&](std::string_view part) { bytes += part; });
    encodePngFrame(image, {}, sink);
    sink.flush();
    return bytes;
}

} // namespace txs::io
