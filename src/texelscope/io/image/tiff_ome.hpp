#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace txs::io {

struct OmePlanes {
    /// Numbers of pages, by channel, then Z, then T, then series. Empty if none is described.
    std::vector<std::size_t> pages;
    std::size_t channels = 1;
    bool incomplete = false;
};

bool looksLikeOme(std::string_view description);

/// The planes that OME-XML places in the file `fileName`, which has `pageCount` pages.
OmePlanes readOmePlanes(std::string_view xml, std::string_view fileName, std::size_t pageCount);

} // namespace txs::io
