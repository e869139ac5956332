#include "io/image/tiff_output.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "io/bytes.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/samples.hpp"

namespace txs::io {
namespace {

void addLittle(std::string& to, std::uint64_t value, std::size_t size) {
    appendUnsigned(to, value, size, std::endian::little);
}

} // namespace

TiffPageForm::TiffPageForm(const ImageFormat& frame, const Metadata& metadata, bool masked)
    : hasChannelPages_(frame.dataChannels && !metadata.georeference && !masked),
      page_(hasChannelPages_ ? ImageFormat{frame.width, frame.height, 1, frame.type} : frame),
      inverted_(metadata.inverted),
      premultiplied_(!findColorTag(metadata, "tiff:premultiplied").empty()) {
    // The missing samples of a frame of floats became NaN on reading.
    if (metadata.nodata && holdsValue(frame.type, *metadata.nodata)) {
        nodata_ = isFloating(frame.type) ? "nan" : toString(*metadata.nodata);
    }
}

std::vector<TiffEntry> TiffPageForm::tags(Size size) const {
    const auto shorts = [](std::uint16_t number, std::uint64_t value, std::size_t count = 1) {
        return TiffEntry::wholes(number, TIFF_SHORT, std::vector(count, value));
    };
    const auto samples = static_cast<std::size_t>(page_.channels);
    const bool rgb = samples >= 3 && !page_.dataChannels;
    const StoredType::Kind kind = StoredType::of(page_.type).kind;
    std::vector<TiffEntry> all{
        TiffEntry::wholes(TIFFTAG_IMAGEWIDTH, TIFF_LONG, {static_cast<std::uint64_t>(size.width)}),
        TiffEntry::wholes(TIFFTAG_IMAGELENGTH, TIFF_LONG,
                          {static_cast<std::uint64_t>(size.height)}),
        shorts(TIFFTAG_BITSPERSAMPLE, 8 * bytesPerSample(page_.type), samples),
        shorts(TIFFTAG_PHOTOMETRIC, rgb         ? PHOTOMETRIC_RGB
                                    : inverted_ ? PHOTOMETRIC_MINISWHITE
                                                : PHOTOMETRIC_MINISBLACK),
        shorts(TIFFTAG_SAMPLESPERPIXEL, samples),
        shorts(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG),
        shorts(TIFFTAG_EXTRASAMPLES,
               page_.dataChannels ? EXTRASAMPLE_UNSPECIFIED
               : premultiplied_   ? EXTRASAMPLE_ASSOCALPHA
                                  : EXTRASAMPLE_UNASSALPHA,
               samples - (rgb ? 3 : 1)),
        shorts(TIFFTAG_SAMPLEFORMAT,
               kind == StoredType::Kind::Float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT,
               kind == StoredType::Kind::Unsigned ? 0 : samples)};
    std::erase_if(all, [](const TiffEntry& tag) { return tag.count == 0; });
    if (!nodata_.empty()) {
        all.push_back(TiffEntry::text(TIFFTAG_GDAL_NODATA, nodata_));
    }
    return all;
}

std::string tiffHeader(std::uint64_t firstDirectory, std::size_t wordBytes) {
    std::string header = "II";
    addLittle(header, wordBytes == 8 ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    if (wordBytes == 8) {
        addLittle(header, wordBytes, 4);
    }
    addLittle(header, firstDirectory, wordBytes);
    return header;
}

std::string tiffDirectory(std::vector<TiffEntry> entries, std::uint64_t offset, std::uint64_t next,
                          std::size_t wordBytes) {
    std::ranges::sort(entries, {}, &TiffEntry::number);
    std::string bytes;
    addLittle(bytes, entries.size(), wordBytes == 8 ? 8 : 2);
    const std::uint64_t end =
        offset + bytes.size() + entries.size() * (4 + 2 * wordBytes) + wordBytes;
    std::string overflow;
    for (TiffEntry& tag : entries) {
        addLittle(bytes, tag.number, 2);
        addLittle(bytes, tag.type, 2);
        addLittle(bytes, tag.count, wordBytes);
        tag.values.resize(divideRoundingUp(tag.values.size(), wordBytes) * wordBytes);
        if (tag.values.size() == wordBytes) {
            bytes += tag.values;
        } else {
            addLittle(bytes, end + overflow.size(), wordBytes);
            overflow += tag.values;
        }
    }
    addLittle(bytes, next, wordBytes);
    return bytes + overflow;
}

} // namespace txs::io
