#include "io/image/image_file.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/block_cache.hpp"
#include "io/image/chosen_frames.hpp"
#include "io/image/extension.hpp"
#include "io/image/format.hpp"
#include "io/image/slide.hpp"
#include "io/image/zarr/zarr.hpp"
#include "io/video/picture_run.hpp"
#include "io/video/video_file.hpp"

namespace txs::io {
namespace {

const FileFormat* formatOfContent(std::string_view head) {
    for (const FileFormat& format : fileFormats()) {
        if (head.starts_with(format.signature) &&
            (format.recognises == nullptr || format.recognises(head))) {
            return &format;
        }
    }
    return nullptr;
}

std::unique_ptr<ImageFile> openByContent(InputFile&& file, const ReadOptions& options) {
    if (file.size() == 0) {
        throw BadImage("the file is empty; copy or export it again");
    }
    if (hasExtensionAmong(file.name(), slideExtensions)) {
        return openSlide(std::move(file), options);
    }
    if (const FileFormat* format = formatOfContent(file.head())) {
        if (format->name == "JPEG" && isMotionJpegPath(file.name())) {
            return openVideo(std::move(file), options);
        }
        return hasImageExtension(file.name()) ? format->open(std::move(file), options)
                                              : openPictureRun(*format, std::move(file), options);
    }
    // Some containers have no signature that is worth the name.
    if (hasVideoExtension(file.name())) {
        return openVideo(std::move(file), options);
    }
    std::string known;
    for (const FileFormat& format : fileFormats()) {
        const bool last = &format == &fileFormats().back();
        known.append(known.empty() ? "" : last ? " or " : ", ").append(format.name);
    }
    throw BadImage("not an image in a known format; use " + known);
}

std::unique_ptr<ImageFile> openFileOrStore(const std::string& path, const ReadOptions& options) {
    // Asking what the path is first would cost every small file a system call.
    std::optional<InputFile> file;
    try {
        file.emplace(path);
    } catch (const FileError&) {
        if (auto store =
                fileStatus(path).kind == FileKind::Folder ? openZarr(path, options) : nullptr) {
            return store;
        }
        throw;
    }
    return openByContent(std::move(*file), options);
}

Image firstFrame(ImageFile& file) {
    Image image;
    file.read(0, image);
    return image;
}

} // namespace

void ImageFile::readFrames(std::size_t first, std::size_t count, std::byte* into) {
    const std::size_t bytes = info().format.bytes();
    Image frame;
    for (std::size_t index = 0; index < count; ++index) {
        read(first + index, frame);
        if (frame.format() != info().format) {
            throw BadImage("its frames differ in size or type; save them as separate files");
        }
        std::memcpy(into + index * bytes, frame.view().data, bytes);
    }
}

MissingSamples ImageFile::readWindow(std::size_t frame, const Rect& area, Image& into) {
    read(frame, into);
    const MissingSamples missing = findMissing(frame, into.view());
    requireInside(area, into.format().size());
    if (area.size() != into.format().size()) {
        into = Image::copyOf(into.view().crop(area));
    }
    return missing.cropped(area);
}

FrameGrid ImageFile::gridOf(std::size_t /*frame*/) const {
    return {info().format, info().format.size()};
}

ImageInfo::SeriesPlace ImageInfo::seriesOf(std::size_t frame) const {
    if (series.empty()) {
        return {metadata, frame, frames};
    }
    const auto next = std::partition_point(
        series.begin(), series.end(), [&](const Series& each) { return each.firstFrame <= frame; });
    const Series& own = *(next - 1);
    return {own.metadata, frame - own.firstFrame,
            (next == series.end() ? frames : next->firstFrame) - own.firstFrame};
}

std::unique_ptr<ImageFile> openImage(const std::string& path, const ReadOptions& options) try {
    return withChosenFrames(openFileOrStore(path, options), path, options);
} catch (...) {
    rethrowNaming(path);
}

std::unique_ptr<ImageFile> openImage(InputFile&& file, const ReadOptions& options) {
    const std::string name = file.name();
    try {
        return withChosenFrames(openByContent(std::move(file), options), name, options);
    } catch (...) {
        rethrowNaming(name);
    }
}

std::unique_ptr<ImageFile> openImageBytes(std::string_view bytes, const std::string& name,
                                          const ReadOptions& options) try {
    ReadOptions alone = options;
    alone.onDisk = false;
    return openImage(InputFile(name, Buffer::copyOf(bytes)), alone);
} catch (...) {
    rethrowNaming(name);
}

Image readImage(const std::string& path, const ReadOptions& options) {
    return firstFrame(*openImage(path, options));
}

Image decodeImage(std::string_view bytes, const std::string& name, const ReadOptions& options) {
    return firstFrame(*openImageBytes(bytes, name, options));
}

bool looksLikeImage(std::string_view head) {
    return formatOfContent(head) != nullptr;
}

bool hasImageExtension(std::string_view path) {
    return std::ranges::any_of(fileFormats(),
                               [&](const FileFormat& format) {
                                   return hasExtensionAmong(path, format.extensions);
                               }) ||
           hasExtensionAmong(path, slideExtensions);
}

bool isRawMaskPath(std::string_view path) {
    return hasExtensionAmong(path, ".dat .raw");
}

Image readRawMask(const std::string& path, Size size) try {
    const InputFile file(path);
    const ImageFormat format{size.width, size.height};
    if (file.size() != format.bytes()) {
        throw BadImage(fmt::format("it holds {} bytes, but a raw mask for {}x{} has {}; make the "
                                   "mask at the image's size",
                                   file.size(), size.width, size.height, format.bytes()));
    }
    Image mask(format);
    file.read(0, format.bytes(), mask.view().data);
    return mask;
} catch (...) {
    rethrowNaming(path);
}

} // namespace txs::io
