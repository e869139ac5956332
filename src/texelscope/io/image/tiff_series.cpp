#include "io/image/tiff_series.hpp"

#include <algorithm>

#include <tiff.h>

#include "io/bytes.hpp"

namespace txs::io {
namespace {

std::uint64_t lengthAlong(std::span<const TiffAxis> axes) {
    std::uint64_t length = 1;
    for (const TiffAxis& axis : axes) {
        length *= axis.length;
    }
    return length;
}

std::uint64_t positionAlong(std::span<const TiffAxis> axes, std::uint64_t index) {
    std::uint64_t position = 0;
    for (const TiffAxis& axis : axes) {
        position += index % axis.length * axis.stride;
        index /= axis.length;
    }
    return position;
}

} // namespace

TiffSeries::TiffSeries(TiffPages planes)
    : pages(std::move(planes)), frameAxes{{'I', pages.size(), 1}} {}

void TiffSeries::arrange(std::vector<TiffAxis> axes) {
    frameAxes.clear();
    std::uint64_t stride = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        axis->stride = stride;
        stride *= axis->length;
        if (axis->letter == 'X' || axis->letter == 'Y') {
            (axis->letter == 'X' ? columns : rows) = *axis;
        } else if (axis->length > 1) {
            (axis->letter == 'C' || axis->letter == 'S' ? channelAxes : frameAxes).push_back(*axis);
        }
    }
    const auto rank = [](const TiffAxis& axis) { return std::string_view("ZT").find(axis.letter); };
    std::stable_sort(frameAxes.begin(), frameAxes.end(),
                     [&](const TiffAxis& a, const TiffAxis& b) { return rank(a) < rank(b); });
    std::string letters;
    for (const TiffAxis& axis : frameAxes) {
        letters += axis.letter;
    }
    if (letters == "Z" || letters == "T" || letters == "ZT") {
        metadata.depth = letters[0] == 'Z' ? frameAxes[0].length : 1;
        metadata.timePoints = frames() / metadata.depth;
    }
    // The tags of an array are often on its first page alone.
    for (TiffDirectory& page : pages) {
        page.nodata = page.nodata ? page.nodata : pages[0].nodata;
    }
}

bool TiffSeries::nodataIsSample() const {
    return pages[0].bits >= 8 && (pages[0].photometric != PHOTOMETRIC_PALETTE || storedPalette);
}

std::size_t TiffSeries::frames() const {
    return lengthAlong(frameAxes);
}

std::size_t TiffSeries::channels() const {
    return lengthAlong(channelAxes);
}

std::uint64_t TiffSeries::position(std::size_t frame, std::size_t channel) const {
    return positionAlong(frameAxes, frame) + positionAlong(channelAxes, channel);
}

std::uint64_t barePlaneBytes(const TiffDirectory& page) {
    if (page.compression != COMPRESSION_NONE || page.tiled || page.bits % 8 != 0 ||
        page.bits == 24 || page.photometric > PHOTOMETRIC_PALETTE) {
        return 0;
    }
    return saturatingProduct(std::uint64_t{page.width} * page.height,
                             std::uint64_t{page.samples} * page.bits / 8);
}

} // namespace txs::io
