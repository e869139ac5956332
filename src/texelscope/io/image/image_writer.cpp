#include "io/image/image_writer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/extension.hpp"
#include "io/image/format.hpp"
#include "io/image/png.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"
#include "io/paths.hpp"
#include "io/video/video_file.hpp"
#include "io/video/video_writer.hpp"

namespace txs::io {
namespace {

const Encoding& formatToWrite(const std::string& path, const ImageFormat& format,
                              std::size_t frames) {
    const Encoding* named = encodingFor(path);
    if (named != nullptr && named->holds(format, frames)) {
        return *named;
    }
    const bool fitsPng = encodingFor(".png")->holds(format, frames);
    const bool fitsExr = encodingFor(".exr")->holds(format, frames);
    const std::string advice = fmt::format("use {}.tif or .npy, in the name or with --ext",
                                           hasVideoExtension(path) ? ".mkv, .mp4, "
                                           : fitsPng               ? ".png, "
                                           : fitsExr               ? ".exr, "
                                                                   : "");
    if (named == nullptr) {
        throw FileError(path, "this extension is not one that can be written; " + advice);
    }
    throw FileError(path, fmt::format("{} cannot hold {}{}; {}", extensionOf(path),
                                      frames > 1 ? fmt::format("{} frames of ", frames) : "",
                                      describe(format), advice));
}

class FileWriter final : public ImageWriter {
public:
    FileWriter(const std::string& path, const ImageFormat& format, std::size_t frames,
               Metadata metadata)
        : ImageWriter(path, format, frames), metadata_(std::move(metadata)),
          encode_(formatToWrite(path, format, frames).encode), file_(path),
          sink_([this](std::string_view bytes) { file_.write(std::as_bytes(std::span(bytes))); }) {}

private:
    void put(ImageView frame, const MissingSamples& /*missing*/) override try {
        encode_(frame, {written(), frames(), &metadata_}, sink_);
    } catch (...) {
        rethrowNaming(path());
    }

    void commit() override {
        sink_.flush();
        file_.commit();
    }

    Metadata metadata_;
    EncodeFrame* encode_;
    AtomicFile file_;
    ByteSink sink_;
};

bool writesPyramid(std::string_view path, const ImageFormat& format, const Metadata& metadata,
                   const FrameSource& from) {
    constexpr std::uint64_t mostInPlainTiff = std::uint64_t{1} << 26;
    const bool large =
        std::cmp_greater(format.size().area(), std::min(from.mostPixels, mostInPlainTiff));
    return isZarrPath(path) ||
           ((large || from.masked) && canBeOmeTiff(path, format.type, metadata));
}

} // namespace

void ImageWriter::append(ImageView frame, const MissingSamples& missing) {
    writeNext(frame.format, [&] { put(frame, missing); });
}

void ImageWriter::writeNext(const ImageFormat& format, const std::function<void()>& write) {
    if (format != format_ || written_ == frames_) {
        throw FileError(path_, fmt::format("frame {} is {}, in a file of {} frames of {}; write it "
                                           "to a file of its own",
                                           written_, describe(format), frames_, describe(format_)));
    }
    write();
    ++written_;
}

void ImageWriter::finish() {
    if (written_ != frames_ || frames_ == 0) {
        throw FileError(path_, fmt::format("only {} of {} frames were made, so it is not written",
                                           written_, frames_));
    }
    commit();
}

std::unique_ptr<ImageWriter> createImage(const std::string& path, const ImageFormat& format,
                                         std::size_t frames, const Metadata& metadata,
                                         const FrameSource& from) {
    if (writesPyramid(path, format, metadata, from)) {
        return std::make_unique<PyramidWriter>(path, format, frames, metadata, from);
    }
    if (std::cmp_greater(format.size().area(), from.mostPixels)) {
        throw FileError(path,
                        fmt::format("{}x{} is over the limit of {} pixels in one piece; write "
                                    "{}.zarr, or raise --max-pixels",
                                    format.width, format.height, from.mostPixels,
                                    canBeOmeTiff(".tif", format.type, metadata) ? ".tif or " : ""));
    }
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
    const Encoding* encoding = encodingFor(path);
    return encoding != nullptr && encoding->keepsMetadata;
}

bool canBeOmeTiff(std::string_view path, SampleType type, const Metadata& metadata) {
    return keepsMetadata(path) && !omeTypeOf(type).empty() && !metadata.calibration;
}

bool isLossyPath(std::string_view path) {
    const Encoding* encoding = encodingFor(path);
    return encoding != nullptr ? encoding->lossy : hasExtensionAmong(path, ".mp4");
}

void checkMaskPath(const std::string& path) {
    if (hasExtensionAmong(path, ".mp4")) {
        throw FileError(path,
                        "H.264 is lossy, and would change the mask's pixels; use .mkv or .tif");
    }
    if (isLossyPath(path)) {
        throw FileError(path, "JPEG is lossy, and would change the mask's pixels; use .png");
    }
}

std::string encodePng(ImageView image) {
    if (!encodingFor(".png")->holds(image.format, 1)) {
        throw Error(fmt::format("PNG cannot hold {}", describe(image.format)));
    }
    std::string bytes;
    ByteSink sink([&](std::string_view part) { bytes += part; });
    encodePngFrame(image, {}, sink);
    sink.flush();
    return bytes;
}

} // namespace txs::io
