#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "io/image/image_file.hpp"

namespace txs::fuzz {

inline void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

/// Reads a few frames, out of order. Anything but pixels of the promised format or a one-line
/// FileError is a finding.
inline void readImage(std::string_view bytes, const std::string& axes = "") {
    const auto requireOneLine = [](const std::string& message) {
        require(message.starts_with("input: ") && message.find('\n') == std::string::npos);
    };
    // Small frames keep the run fast, and far below the limit on one allocation.
    constexpr std::uint64_t maxPixels = 1 << 14;
    try {
        const auto file =
            io::openImageBytes(bytes, "input", {true, axes, maxPixels, requireOneLine});
        const io::ImageInfo& info = file->info();
        Image image;
        for (const std::size_t frame : {std::size_t{0}, info.frames - 1, info.frames / 2}) {
            file->read(frame, image);
            require(image.format() == info.format || (frame > 0 && !info.uniform));
        }
    } catch (const FileError& error) {
        requireOneLine(error.what());
    }
}

} // namespace txs::fuzz
