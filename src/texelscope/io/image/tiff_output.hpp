#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/image/tiff_description.hpp"

// What the writers of plain and of tiled TIFFs share. `wordBytes` is the size of an offset: 4, or 8
// in BigTIFF.

namespace txs::io {

/// How frames become pages.
class TiffPageForm {
public:
    TiffPageForm(const ImageFormat& frame, const Metadata& metadata, bool masked = false);

    /// ImageJ and OME want data channels as a page each, but GDAL, whose masks and
    /// georeferences they are, as the samples of one.
    [[nodiscard]] bool hasChannelPages() const { return hasChannelPages_; }
    [[nodiscard]] const ImageFormat& page() const { return page_; }
    /// The tags that say what a page of that size holds, and not where or how it is packed.
    [[nodiscard]] std::vector<TiffEntry> tags(Size size) const;

private:
    bool hasChannelPages_;
    ImageFormat page_;
    bool inverted_;
    bool premultiplied_;
    std::string nodata_;
};

std::string tiffHeader(std::uint64_t firstDirectory, std::size_t wordBytes);

/// For that place in the file, followed by the values that do not fit in their entries. Its size
/// does not depend on any offset.
std::string tiffDirectory(std::vector<TiffEntry> entries, std::uint64_t offset, std::uint64_t next,
                          std::size_t wordBytes);

} // namespace txs::io
