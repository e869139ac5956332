#include "io/image/tiff_frames.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"

namespace txs::io {
namespace {

/// Of the last sample of a scattered frame.
std::uint64_t lastPosition(const TiffSeries& series, std::size_t frame) {
    return series.position(frame, series.channels() - 1) +
           (series.rows.length - 1) * series.rows.stride +
           (series.columns.length - 1) * series.columns.stride;
}

std::uint64_t samplesIn(const ImageFormat& format) {
    return format.bytes() / bytesPerSample(format.type);
}

} // namespace

TiffPage TiffFrames::pageOf(const TiffSeries& series, std::uint64_t plane) const {
    return {series.directoryOf(plane), series.storedPalette, maxPixels_};
}

ImageFormat TiffFrames::formatOf(const TiffSeries& series, const TiffPage& page) const {
    if (series.offsetSigned && page.format.type != SampleType::U16) {
        failDamaged("a page of a signed 16-bit stack has another type");
    }
    const SampleType type = series.offsetSigned ? SampleType::I16 : page.format.type;
    if (series.scattered()) {
        ImageFormat format = checkedFormat(series.columns.length, series.rows.length,
                                           series.channels(), type, maxPixels_);
        format.dataChannels = format.channels > 1;
        return format;
    }
    const auto samples = static_cast<std::size_t>(page.format.channels);
    ImageFormat format =
        checkedFormat(page.directory.width, page.directory.height,
                      saturatingProduct(samples, series.channels()), type, maxPixels_);
    format.dataChannels = page.format.dataChannels || series.channels() > 1 ||
                          (series.neverAlpha && format.hasAlpha());
    return format;
}

ImageFormat TiffFrames::format(const TiffSeries& series, std::size_t frame) const {
    const TiffPage page = pageOf(series, series.scattered() ? 0 : series.position(frame));
    const ImageFormat format = formatOf(series, page);
    std::size_t here = series.scattered() ? series.pages.size() : 0;
    for (std::size_t channel = 0; !series.scattered() && channel < series.channels(); ++channel) {
        here += series.directoryOf(series.position(frame, channel)).file == 0 ? 1U : 0U;
    }
    if (page.directory.file == 0) {
        page.requireRoom(here, file_);
    }
    return format;
}

FrameGrid TiffFrames::grid(const TiffSeries& series, std::size_t frame) const {
    const TiffPage page = pageOf(series, series.scattered() ? 0 : series.position(frame));
    const ImageFormat format = formatOf(series, page);
    if (series.scattered() || series.blockStep > 0) {
        return {format, series.scattered() ? format.size() : Size{1, 1}};
    }
    const Size block = page.block(file_);
    for (std::size_t channel = 1; channel < series.channels(); ++channel) {
        if (pageOf(series, series.position(frame, channel)).block(file_) != block) {
            return {format, format.size()};
        }
    }
    return {format, block};
}

void TiffFrames::decode(const TiffSeries& series, std::size_t frame, std::optional<Rect> area,
                        Image& into) {
    const ImageFormat whole = area && !series.scattered()
                                  ? formatOf(series, pageOf(series, series.position(frame)))
                                  : format(series, frame);
    const Rect wanted = area.value_or(Rect::of(whole.size()));
    const ImageFormat part = whole.resized(wanted.size());
    if (series.scattered()) {
        into.reset(whole);
        gather(series, frame, into.view());
    } else if (series.channels() == 1) {
        decodePlane(series, series.position(frame), wanted, into);
        into.reset(part);
    } else {
        interleave(series, frame, part, wanted, into);
    }
    if (series.offsetSigned) {
        for (std::uint16_t& sample : into.samples<std::uint16_t>()) {
            sample ^= 0x8000U;
        }
    }
}

void TiffFrames::interleave(const TiffSeries& series, std::size_t frame, const ImageFormat& format,
                            const Rect& area, Image& into) {
    const ImageFormat planeFormat = pageOf(series, series.position(frame)).format;
    const std::size_t bytes = format.pixelBytes() / series.channels();
    Image plane;
    for (std::size_t channel = 0; channel < series.channels(); ++channel) {
        const std::uint64_t position = series.position(frame, channel);
        if (pageOf(series, position).format != planeFormat) {
            failDamaged("the channels of a frame differ in size or type");
        }
        decodePlane(series, position, area, plane);
        // Not before a plane has shown that its file can hold it.
        into.reset(format);
        copyStrided(plane.view().data, bytes, into.view().data + channel * bytes,
                    format.pixelBytes(), bytes, format.bytes() / format.pixelBytes());
    }
}

void TiffFrames::gather(const TiffSeries& series, std::size_t frame, MutableImageView into) {
    const std::uint64_t pageSamples = samplesIn(pageOf(series, 0).sampleFormat);
    const std::uint64_t first = series.position(frame) / pageSamples;
    const std::uint64_t last = lastPosition(series, frame) / pageSamples;
    const std::size_t size = bytesPerSample(into.format.type);
    const std::scoped_lock lock(keptMutex_);
    if (kept_.series != &series || first < kept_.first || last > kept_.last) {
        kept_ = {};
        kept_ = {&series, first, last, storedOrder(series, first, last)};
    }
    for (std::size_t channel = 0; channel < series.channels(); ++channel) {
        std::uint64_t start = series.position(frame, channel) - kept_.first * pageSamples;
        for (int y = 0; y < into.format.height; ++y, start += series.rows.stride) {
            copyStrided(kept_.samples.data() + start * size, series.columns.stride * size,
                        into.row(y) + channel * size, into.format.pixelBytes(), size,
                        series.columns.length);
        }
    }
}

/// The samples of those planes in a row, as the array had them.
Buffer TiffFrames::storedOrder(const TiffSeries& series, std::uint64_t first, std::uint64_t last) {
    const ImageFormat format = pageOf(series, 0).sampleFormat;
    const std::size_t size = bytesPerSample(format.type);
    const std::size_t pixels = format.bytes() / format.pixelBytes();
    Buffer samples((last - first + 1) * format.bytes());
    Image plane;
    for (std::uint64_t at = first; at <= last; ++at) {
        decodePlane(series, at, Rect::of(pageOf(series, at).format.size()), plane);
        if (plane.format().bytes() != format.bytes() || plane.format().type != format.type) {
            failDamaged("the pages of an array differ in size or type");
        }
        std::uint8_t* to = samples.data() + (at - first) * format.bytes();
        if (!series.pages[0].planar) {
            std::memcpy(to, plane.view().data, format.bytes());
            continue;
        }
        for (std::size_t offset = 0; offset < format.pixelBytes(); offset += size) {
            copyStrided(plane.view().data + offset, format.pixelBytes(), to + offset * pixels, size,
                        size, pixels);
        }
    }
    return samples;
}

void TiffFrames::decodePlane(const TiffSeries& series, std::uint64_t plane, const Rect& area,
                             Image& into) {
    const TiffPage page = pageOf(series, plane);
    if (series.blockStep == 0) {
        decodePage(page, area, into);
    } else if (!page.decodeBare(file_, page.directory.dataOffset + plane * series.blockStep, area,
                                into)) {
        warn_(page.type.lossWarning());
    }
}

void TiffFrames::decodePage(const TiffPage& page, const Rect& area, Image& into) {
    // A set may have more files than can be open at once.
    std::optional<InputFile> other;
    if (page.directory.file > 0) {
        const auto& [path, size] = layout_.otherFiles[page.directory.file - 1];
        if (other.emplace(path).size() != size) {
            throw FileError(path, "the file changed while it was being read; try again");
        }
    }
    try {
        if (other && area.size() == page.format.size()) {
            page.requireRoom(1, *other);
        }
        if (!page.decode(other ? *other : file_, area, into, other ? nullptr : &idle_)) {
            warn_(page.type.lossWarning());
        }
    } catch (...) {
        rethrowNaming(other ? other->name() : file_.name());
    }
}

Image TiffFrames::decodeStored(const TiffDirectory& directory, const Rect& area) {
    const TiffPage page(directory, true, maxPixels_);
    Image image;
    // Pages of other files may share an offset.
    lonePages_.read(
        directory.offset + (directory.file << 48U), {page.format, page.block(file_)}, area,
        [&](const Rect& blocks, Image& into) { decodePage(page, blocks, into); }, image);
    return image;
}

} // namespace txs::io
