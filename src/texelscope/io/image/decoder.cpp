#include "io/image/decoder.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <new>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/image/orientation.hpp"
#include "io/strings.hpp"

namespace txs::io {

void failTruncated() {
    throw BadImage("the file is truncated; copy or export it again");
}

void failDamaged(std::string_view detail) {
    throw BadImage(fmt::format("the file is damaged ({}); copy or export it again", detail));
}

void failUnsupported(std::string_view feature) {
    throw BadImage(fmt::format("{} is not supported; convert it to PNG, TIFF or .npy", feature));
}

void rethrowNaming(const std::string& file) {
    try {
        throw;
    } catch (const BadImage& bad) {
        throw FileError(file, bad.what());
    } catch (const std::bad_alloc&) {
        throw FileError(file, "there is not enough memory for this image; free some, or crop it");
    }
}

std::string printableExcerpt(std::string_view text) {
    std::string shown(text.substr(0, 120));
    std::replace_if(
        shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    return shown;
}

std::uint64_t headerField(std::string_view bytes, std::uint64_t offset, std::size_t size,
                          std::endian order) {
    if (offset > bytes.size() || size > bytes.size() - offset) {
        failTruncated();
    }
    return loadUnsigned(bytes.data() + offset, size, order);
}

ImageFormat checkedFormat(std::uint64_t width, std::uint64_t height, std::uint64_t channels,
                          SampleType type, std::uint64_t maxPixels) {
    if (width == 0 || height == 0 || channels == 0) {
        throw BadImage(fmt::format("the image has no pixels (it is {}x{} with {}); "
                                   "export it again",
                                   width, height, counted(channels, "channel")));
    }
    if (saturatingProduct(width, height) > maxPixels) {
        throw BadImage(fmt::format("{}x{} is over the limit of {} pixels in a frame; raise "
                                   "--max-pixels if the file is sound",
                                   width, height, maxPixels));
    }
    if (channels > mostChannels) {
        throw BadImage(fmt::format("{} channels are over the limit of {}; split the file", channels,
                                   mostChannels));
    }
    // Loops index a row's samples with an int, and a turned image's rows are these columns.
    if (saturatingProduct(std::max(width, height), channels) > INT_MAX ||
        width * height * channels > std::uint64_t{1} << 48) {
        throw BadImage(fmt::format("{}x{} is over the limit of {} samples along a side, or 2^48 in "
                                   "all; split the file",
                                   width, height, INT_MAX));
    }
    return {static_cast<int>(width), static_cast<int>(height), static_cast<int>(channels), type,
            channels > 4};
}

std::uint64_t frameLimit(const ReadOptions& options) {
    return std::max(options.maxPixels,
                    options.inWindows ? limits::longestSide * limits::longestSide : 0);
}

void scaleToLevel(Metadata& metadata, Size full, Size level) {
    const double x = static_cast<double>(full.width) / level.width;
    const double y = static_cast<double>(full.height) / level.height;
    if (metadata.pixelSize) {
        metadata.pixelSize->x *= x;
        metadata.pixelSize->y *= y;
    }
    if (metadata.georeference && full != level) {
        metadata.georeference = metadata.georeference->moved({x, 0, 0, 0, y, 0});
    }
}

void requireLevel(std::size_t level, std::size_t count) {
    if (level > 0 && level >= count) {
        throw BadImage(
            count > 1 ? fmt::format("it has no level {}; give --level 0 to {}", level, count - 1)
                      : "it has no reduced levels; drop --level");
    }
}

void requireBytes(std::uint64_t needed, std::uint64_t present) {
    if (needed > present) {
        throw BadImage(fmt::format("the file is truncated (its header promises at least {} bytes "
                                   "of pixel data, and it holds {}); copy or export it again",
                                   needed, present));
    }
}

void requirePlausible(std::uint64_t decodedBytes, std::uint64_t present, std::uint64_t bestRatio) {
    if (decodedBytes > std::uint64_t{16} << 20) {
        requireBytes(decodedBytes / bestRatio, present);
    }
}

Decoder::Decoder(InputFile&& file, const ReadOptions& options)
    : file_(std::move(file)), maxPixels_(options.maxPixels), level_(options.level),
      inWindows_(options.inWindows), orient_(options.orient), warn_(options.warn),
      nodata_(options.nodata), pixelSize_(options.pixelSize) {}

void Decoder::publish(const ImageInfo& stored, int orientation) {
    orientation_ = orient_ ? orientation : 1;
    stored_ = stored.format;
    info_ = stored;
    info_.format = uprightFormat(stored_, orientation_);
    turnMetadata(info_.metadata, stored_.size(), orientation_);
    if (nodata_.value || !nodata_.fromFile) {
        info_.marksMissing = nodata_.value.has_value();
        info_.metadata.nodata = nodata_.value;
    }
    if (nodata_.value && !holdsValue(stored_.type, *nodata_.value)) {
        warnOnce(fmt::format("no {} sample can be {}, so --nodata leaves none out",
                             toString(stored_.type), *nodata_.value));
    }
    requireLevel(level_, info_.levels.size());
    for (Size& level : info_.levels) {
        level = uprightFormat(stored_.resized(level), orientation_).size();
    }
    if (pixelSize_) {
        // The size that is given is that of full resolution.
        Metadata given{.pixelSize = pixelSize_};
        scaleToLevel(given, level_ > 0 ? info_.levels[0] : info_.format.size(),
                     info_.format.size());
        info_.metadata.correctPixelSize(*given.pixelSize);
        for (Series& series : info_.series) {
            series.metadata.correctPixelSize(*given.pixelSize);
        }
    }
}

void Decoder::requireInMemory(Size size) const {
    if (inWindows_) {
        checkedFormat(static_cast<std::uint64_t>(size.width),
                      static_cast<std::uint64_t>(size.height), 1, SampleType::U8, maxPixels_);
    }
}

FrameGrid Decoder::gridOf(std::size_t frame) const try {
    checkRange(frame, 1);
    const FrameGrid stored = storedGrid(frame);
    const Size size = stored.format.size();
    if (std::cmp_greater(size.area(), maxPixels_) &&
        std::cmp_greater(std::max(size.width, size.height), limits::longestSide)) {
        throw BadImage(
            fmt::format("{}x{} is over the limit of {} pixels along a side; split the file",
                        size.width, size.height, limits::longestSide));
    }
    requireInMemory(stored.block);
    const int orientation = orientationOf(frame);
    return {uprightFormat(stored.format, orientation),
            uprightFormat(stored.format.resized(stored.block), orientation).size()};
} catch (...) {
    rethrowNaming(file_.name());
}

MissingSamples Decoder::readWindow(std::size_t frame, const Rect& area, Image& into) try {
    const FrameGrid upright = gridOf(frame);
    requireInside(area, upright.format.size());
    requireInMemory(area.size());
    const int orientation = orientationOf(frame);
    const FrameGrid grid = orientation >= 5 ? storedGrid(frame) : upright;
    const Rect stored = storedArea(area, grid.format.size(), orientation);
    Image unturned;
    blocks_.read(
        frame, grid, stored,
        [&](const Rect& blocks, Image& part) { decodeBlocks(frame, blocks, part); },
        orientation == 1 ? into : unturned);
    if (orientation != 1) {
        turnUpright(unturned.view(), orientation, into);
    }
    MissingSamples missing =
        info_.marksMissing ? locateMissing(frame, into.view(), stored) : MissingSamples{};
    if (isFloating(into.format().type)) {
        std::exchange(missing, {}).paint(into.view(), NAN);
    }
    return missing;
} catch (...) {
    rethrowNaming(file_.name());
}

Rect Decoder::wholeStored(std::size_t frame, ImageView pixels) const {
    return Rect::of(uprightFormat(pixels.format, orientationOf(frame)).size());
}

void Decoder::warnOnce(std::string_view cause) {
    const std::scoped_lock lock(warnedMutex_);
    if (warn_ && warned_.emplace(cause).second) {
        warn_(fmt::format("{}: {}", file_.name(), cause));
    }
}

void Decoder::checkRange(std::size_t first, std::size_t count) const {
    if (first > info_.frames || count > info_.frames - first) {
        throw BadImage(fmt::format("there is no frame {}; the last is {}",
                                   std::max(first, info_.frames), info_.frames - 1));
    }
}

void Decoder::read(std::size_t frame, Image& into) try {
    checkRange(frame, 1);
    if (inWindows_) {
        requireInMemory(storedGrid(frame).format.size());
    }
    const int orientation = orientationOf(frame);
    if (orientation == 1) {
        decode(frame, into);
    } else {
        Image stored;
        decode(frame, stored);
        turnUpright(stored.view(), orientation, into);
    }
    if (info_.marksMissing && isFloating(into.format().type)) {
        locateMissing(frame, into.view(), wholeStored(frame, into.view())).paint(into.view(), NAN);
    }
} catch (...) {
    rethrowNaming(file_.name());
}

MissingSamples Decoder::findMissing(std::size_t frame, ImageView pixels) try {
    checkRange(frame, 1);
    const bool marked = info_.marksMissing && !isFloating(pixels.format.type);
    return marked ? locateMissing(frame, pixels, wholeStored(frame, pixels)) : MissingSamples{};
} catch (...) {
    rethrowNaming(file_.name());
}

MissingSamples Decoder::locateMissing(std::size_t frame, ImageView pixels, const Rect& area) {
    const MissingMarks marks = nodata_.fromFile ? missingMarks(frame, area) : MissingMarks{};
    const std::optional<Number> value = nodata_.value ? nodata_.value : marks.value;
    MissingSamples missing = value ? MissingSamples::equalTo(pixels, *value) : MissingSamples{};
    // Whoever names the value needs no telling.
    if (!missing.empty() && !nodata_.value) {
        warnOnce(fmt::format("samples of {} are marked as missing, and are left out{}", *value,
                             std::isnan(*value) ? "" : "; to count them, give --nodata none"));
    }
    Image upright;
    for (const MissingMarks::Plane& plane : marks.planes) {
        turnUpright(plane.image.view(), orientationOf(frame), upright);
        const MissingSamples more = MissingSamples::equalTo(upright.view(), plane.value);
        missing.add(more, static_cast<std::size_t>(pixels.format.channels));
        if (!more.empty()) {
            warnOnce("some pixels are marked as missing, and are left out; to count them, give "
                     "--nodata none");
        }
    }
    return missing;
}

void Decoder::readFrames(std::size_t first, std::size_t count, std::byte* into) try {
    checkRange(first, count);
    requireInMemory(stored_.size());
    if (info_.marksMissing) {
        ImageFile::readFrames(first, count, into);
    } else {
        decodeFrames(first, count, into);
    }
} catch (...) {
    rethrowNaming(file_.name());
}

void Decoder::decodeFrames(std::size_t first, std::size_t count, std::byte* into) {
    ImageFile::readFrames(first, count, into);
}

} // namespace txs::io
