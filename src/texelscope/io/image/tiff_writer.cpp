// ImageJ takes the planes of a hyperstack to lie in one block, but libtiff puts a directory after
// each. So this writes ImageJ's layout: the first directory, all the pixels, then the rest.
#include <algorithm>
#include <vector>

#include <fmt/core.h>
#include <tiff.h>

#include "core/arithmetic.hpp"
#include "core/missing.hpp"
#include "io/bytes.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/samples.hpp"
#include "io/image/tiff.hpp"
#include "io/image/tiff_description.hpp"
#include "io/image/tiff_meaning.hpp"

namespace txs::io {
namespace {

/// ImageJ wants data channels as a page each, but GDAL as the samples of one.
bool hasChannelPages(const ImageFormat& format, const Metadata& metadata) {
    return format.dataChannels && !metadata.georeference;
}

class TiffPlan {
public:
    TiffPlan(const ImageFormat& format, std::size_t frames, const Metadata& metadata)
        : plane_(format), planes_(frames), inverted_(metadata.inverted),
          premultiplied_(!findColorTag(metadata, "tiff:premultiplied").empty()) {
        if (hasChannelPages(format, metadata)) {
            plane_ = {format.width, format.height, 1, format.type};
            planes_ *= static_cast<std::size_t>(format.channels);
        }
        ImageFormat seenByImageJ = format;
        seenByImageJ.dataChannels = hasChannelPages(format, metadata);
        described_ = imageJEntries(seenByImageJ, frames, metadata);
        addMeaningEntries(plane_, metadata, described_);
        // The missing samples of a frame of floats became NaN on reading.
        if (metadata.nodata && holdsValue(format.type, *metadata.nodata)) {
            nodata_ = isFloating(format.type) ? "nan" : toString(*metadata.nodata);
        }
        measure(4);
        if (directoryOffset(planes_) > UINT32_MAX) {
            measure(8);
        }
    }

    void putStart(ByteSink& out) const {
        std::string header = "II";
        add(header, wordBytes_ == 8 ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
        if (wordBytes_ == 8) {
            add(header, wordBytes_, 4);
        }
        add(header, directoryOffset(0), wordBytes_);
        out.put(header + directory(0));
    }

    void putEnd(ByteSink& out) const {
        out.put(std::string(directoryOffset(1) - planeOffset(planes_), '\0'));
        for (std::size_t plane = 1; plane < planes_; ++plane) {
            out.put(directory(plane));
        }
    }

private:
    static void add(std::string& to, std::uint64_t value, std::size_t size) {
        appendUnsigned(to, value, size, std::endian::little);
    }

    static TiffEntry repeated(std::uint16_t number, TIFFDataType type, std::uint64_t value,
                              std::size_t count = 1) {
        return TiffEntry::wholes(number, type, std::vector(count, value));
    }

    /// A directory's size does not depend on the offsets in it.
    void measure(std::size_t wordBytes) {
        wordBytes_ = wordBytes;
        firstDirectoryBytes_ = directory(0).size();
        laterDirectoryBytes_ = directory(1).size();
    }

    [[nodiscard]] std::uint64_t planeOffset(std::size_t plane) const {
        return 2 * wordBytes_ + firstDirectoryBytes_ + plane * plane_.bytes();
    }
    [[nodiscard]] std::uint64_t directoryOffset(std::size_t plane) const {
        const std::uint64_t afterPixels = divideRoundingUp(planeOffset(planes_), 2) * 2;
        return plane == 0 ? 2 * wordBytes_ : afterPixels + (plane - 1) * laterDirectoryBytes_;
    }

    [[nodiscard]] std::vector<TiffEntry> tags(std::size_t plane) const {
        const auto samples = static_cast<std::size_t>(plane_.channels);
        const auto height = static_cast<std::uint64_t>(plane_.height);
        const bool rgb = samples >= 3 && !plane_.dataChannels;
        const StoredType::Kind kind = StoredType::of(plane_.type).kind;
        const TIFFDataType word = wordBytes_ == 8 ? TIFF_LONG8 : TIFF_LONG;
        std::vector<TiffEntry> all{
            repeated(TIFFTAG_IMAGEWIDTH, TIFF_LONG, static_cast<std::uint64_t>(plane_.width)),
            repeated(TIFFTAG_IMAGELENGTH, TIFF_LONG, height),
            repeated(TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 8 * bytesPerSample(plane_.type), samples),
            repeated(TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE),
            repeated(TIFFTAG_PHOTOMETRIC, TIFF_SHORT,
                     rgb         ? PHOTOMETRIC_RGB
                     : inverted_ ? PHOTOMETRIC_MINISWHITE
                                 : PHOTOMETRIC_MINISBLACK),
            repeated(TIFFTAG_STRIPOFFSETS, word, planeOffset(plane)),
            repeated(TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, samples),
            repeated(TIFFTAG_ROWSPERSTRIP, TIFF_LONG, height),
            repeated(TIFFTAG_STRIPBYTECOUNTS, word, plane_.bytes()),
            repeated(TIFFTAG_PLANARCONFIG, TIFF_SHORT, PLANARCONFIG_CONTIG),
            repeated(TIFFTAG_EXTRASAMPLES, TIFF_SHORT,
                     plane_.dataChannels ? EXTRASAMPLE_UNSPECIFIED
                     : premultiplied_    ? EXTRASAMPLE_ASSOCALPHA
                                         : EXTRASAMPLE_UNASSALPHA,
                     samples - (rgb ? 3 : 1)),
            repeated(TIFFTAG_SAMPLEFORMAT, TIFF_SHORT,
                     kind == StoredType::Kind::Float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT,
                     kind == StoredType::Kind::Unsigned ? 0 : samples)};
        std::erase_if(all, [](const TiffEntry& tag) { return tag.count == 0; });
        if (!nodata_.empty()) {
            all.push_back(TiffEntry::text(TIFFTAG_GDAL_NODATA, nodata_));
        }
        if (plane == 0) {
            all.insert(all.end(), described_.begin(), described_.end());
            std::sort(all.begin(), all.end(),
                      [](const TiffEntry& a, const TiffEntry& b) { return a.number < b.number; });
        }
        return all;
    }

    /// Followed by the values that do not fit in their entries.
    [[nodiscard]] std::string directory(std::size_t plane) const {
        std::vector<TiffEntry> entries = tags(plane);
        std::string bytes;
        add(bytes, entries.size(), wordBytes_ == 8 ? 8 : 2);
        const std::uint64_t end = directoryOffset(plane) + bytes.size() +
                                  entries.size() * (4 + 2 * wordBytes_) + wordBytes_;
        std::string overflow;
        for (TiffEntry& tag : entries) {
            add(bytes, tag.number, 2);
            add(bytes, tag.type, 2);
            add(bytes, tag.count, wordBytes_);
            tag.values.resize(divideRoundingUp(tag.values.size(), wordBytes_) * wordBytes_);
            if (tag.values.size() == wordBytes_) {
                bytes += tag.values;
            } else {
                add(bytes, end + overflow.size(), wordBytes_);
                overflow += tag.values;
            }
        }
        add(bytes, plane + 1 < planes_ ? directoryOffset(plane + 1) : 0, wordBytes_);
        return bytes + overflow;
    }

    ImageFormat plane_;
    std::size_t planes_;
    bool inverted_;
    bool premultiplied_;
    std::vector<TiffEntry> described_;
    std::string nodata_;
    /// Of an offset: 4, or 8 in BigTIFF.
    std::size_t wordBytes_ = 4;
    std::size_t firstDirectoryBytes_ = 0;
    std::size_t laterDirectoryBytes_ = 0;
};

void putChannelPlanes(ImageView frame, ByteSink& out) {
    const std::size_t bytes = bytesPerSample(frame.format.type);
    const auto width = static_cast<std::size_t>(frame.format.width);
    std::string row(width * bytes, '\0');
    for (std::size_t offset = 0; offset < frame.format.pixelBytes(); offset += bytes) {
        for (int y = 0; y < frame.format.height; ++y) {
            copyStrided(frame.row(y) + offset, frame.format.pixelBytes(), row.data(), bytes, bytes,
                        width);
            out.put(row);
        }
    }
}

} // namespace

void encodeTiffFrame(ImageView frame, FramePlace place, ByteSink& out) {
    const auto plan = [&] { return TiffPlan(frame.format, place.count, place.described()); };
    if (place.index == 0) {
        plan().putStart(out);
    }
    if (hasChannelPages(frame.format, place.described())) {
        putChannelPlanes(frame, out);
    } else {
        out.putRows(frame);
    }
    if (place.index + 1 == place.count) {
        plan().putEnd(out);
    }
}

} // namespace txs::io
