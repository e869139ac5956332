#pragma once

#include <tiffio.h>

#include "helpers.hpp"

namespace txs::test {

struct TiffPageSpec {
    int width = 5, height = 3, samples = 1, bits = 8;
    int photometric = PHOTOMETRIC_MINISBLACK;
    int sampleFormat = SAMPLEFORMAT_UINT;
    int compression = COMPRESSION_NONE;
    bool planar = false, tiled = false;
    std::string description{};
    /// The bits of the sample at x, y and channel.
    std::function<std::uint64_t(int, int, int)> sample = [](int x, int, int) { return x; };
    std::function<void(TIFF*)> moreTags{};
};

/// One pixel a page, holding the page's number.
std::vector<TiffPageSpec> numberedPages(int count, const std::string& description = "");

/// Written by libtiff. `mode` adds "b" for big-endian and "8" for BigTIFF to its "w".
std::string tiffFile(const std::vector<TiffPageSpec>& pages, const std::string& mode = "");

/// A header and one directory of whole-number tags, with `data` at offset 512.
std::string bareTiff(std::vector<std::pair<int, std::uint32_t>> tags, const std::string& data = "",
                     const std::string& description = "", bool big = false);

} // namespace txs::test
