#include <algorithm>

#include "io/image/extension.hpp"
#include "io/image/format.hpp"
#include "io/video/video_file.hpp"

// Declares and calls the function that a format's file defines, so that listing it takes one line.
#define FILE_FORMAT(function)                                                                      \
    [] {                                                                                           \
        extern FileFormat function();                                                              \
        return function();                                                                         \
    }()

namespace txs::io {

std::span<const FileFormat> fileFormats() {
    // clang-format off
    static const std::vector<FileFormat> formats{
        FILE_FORMAT(pngFormat),
        FILE_FORMAT(jpegFormat),
        FILE_FORMAT(tiffFormat),
        FILE_FORMAT(npyFormat),
        FILE_FORMAT(exrFormat),
        FILE_FORMAT(webpFormat),
        FILE_FORMAT(gifFormat),
        FILE_FORMAT(bmpFormat),
        FILE_FORMAT(pnmFormat),
        FILE_FORMAT(hdrFormat),
        // With no extensions, because a video in a folder is an input only on request.
        {.name = "video", .recognises = looksLikeVideo, .open = openVideo},
        // Last, because it has no signature.
        FILE_FORMAT(tgaFormat),
    };
    // clang-format on
    return formats;
}

const Encoding* encodingFor(std::string_view path) {
    static const Encoding rawMask{
        .encode = [](ImageView frame, FramePlace, ByteSink& out) { out.putRows(frame); },
        .sampleTypes = "u8",
        .channels = "1"};
    for (const FileFormat& format : fileFormats()) {
        for (const Encoding& each : format.encodings) {
            if (hasExtensionAmong(path,
                                  each.extensions.empty() ? format.extensions : each.extensions)) {
                return &each;
            }
        }
    }
    return isRawMaskPath(path) ? &rawMask : nullptr;
}

bool holdsLinearLight(const ImageInfo& info) {
    return std::ranges::any_of(fileFormats(), [&](const FileFormat& format) {
        return format.linear && hasExtensionAmong(info.extension, format.extensions);
    });
}

bool Encoding::holds(const ImageFormat& format, std::size_t frames) const {
    // In a picture format, the second or fourth of some data channels would turn into alpha.
    const bool picture = format.channels <= 4 && (!format.dataChannels || format.channels % 2 == 1);
    const auto digit = static_cast<char>('0' + format.channels);
    return sampleTypes.find(toString(format.type)) != std::string_view::npos &&
           (channels.empty() || (picture && channels.find(digit) != std::string_view::npos)) &&
           (stacks || frames == 1) && std::max(format.width, format.height) <= longestSide;
}

} // namespace txs::io
