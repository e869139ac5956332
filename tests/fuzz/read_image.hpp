#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "io/image/mask_image.hpp"
#include "io/image/tiff.hpp"

namespace txs::fuzz {

inline void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

inline void readAsRegions(io::ImageFile& file) {
    const SpanMask mask = io::readMaskFrame(file, 0);
    try {
        for (const io::Label& label : io::readLabelFrame(file, 0, [] {})) {
            require(!label.pixels.spans.empty() && label.pixels.count() <= mask.count());
        }
    } catch (const Error& refusal) {
        require(std::string_view(refusal.what()).find('\n') == std::string_view::npos);
    }
}

/// A window of the last frame holds what the whole frame has there.
inline void readWindows(io::ImageFile& file) {
    const std::size_t last = file.info().frames - 1;
    Image whole;
    Image part;
    file.read(last, whole);
    const Size size = whole.format().size();
    const Rect area = Rect::between(size.width / 3, size.height / 2, size.width, size.height);
    file.readWindow(last, area, part);
    const Image expected = Image::copyOf(whole.view().crop(area));
    require(part.format() == expected.format() &&
            std::memcmp(part.view().data, expected.view().data, part.format().bytes()) == 0);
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
        const io::ReadOptions options{true, axes, maxPixels, requireOneLine};
        const auto file = io::openImageBytes(bytes, "input", options);
        const io::ImageInfo& info = file->info();
        Image image;
        for (const std::size_t frame : {std::size_t{0}, info.frames - 1, info.frames / 2}) {
            file->read(frame, image);
            require(image.format() == info.format || (frame > 0 && !info.uniform));
            file->findMissing(frame, image.view()).paint(image.view(), 0);
        }
        // Whatever was read of its axes and scale can be written.
        io::ByteSink nowhere([](std::string_view) {});
        if (info.frames <= 64) {
            io::encodeTiffFrame(image.view(), {0, info.frames, &info.metadata}, nowhere);
        }
        readAsRegions(*file);
        readWindows(*file);
    } catch (const FileError& error) {
        requireOneLine(error.what());
    }
}

} // namespace txs::fuzz
