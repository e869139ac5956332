#include "io/image/tiff_layout.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>
#include <tiff.h>

#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_ome.hpp"
#include "io/paths.hpp"

namespace txs::io {
namespace {

using TiffPages = std::vector<TiffDirectory>;

/// A count in ImageJ's description, which has a "key=value" on each line. 1 where it is absent.
std::size_t imageJCount(std::string_view description, std::string_view key) {
    const std::string start = fmt::format("\n{}=", key);
    const std::size_t at = description.find(start);
    std::size_t count = 1;
    if (at != std::string_view::npos) {
        std::from_chars(description.data() + at + start.size(),
                        description.data() + description.size(), count);
    }
    return std::max<std::size_t>(count, 1);
}

/// Whole-slide scanners and some libraries leave the levels of a tiled pyramid unmarked.
bool isUnmarkedPyramid(const TiffPages& pages, std::string_view description) {
    const auto breaksPyramid = [](const TiffDirectory& above, const TiffDirectory& level) {
        const double scale = static_cast<double>(level.width) / std::max(above.width, 1U);
        return !level.tiled || scale > 0.75 || std::abs(scale * above.height - level.height) > 2;
    };
    return pages[0].tiled &&
           (description.starts_with("Aperio") ||
            std::adjacent_find(pages.begin(), pages.end(), breaksPyramid) == pages.end());
}

TiffPages fullSizePages(const TiffPages& all, std::string_view description) {
    TiffPages pages;
    std::copy_if(all.begin(), all.end(), std::back_inserter(pages),
                 [](const TiffDirectory& page) { return !page.auxiliary; });
    if (pages.empty() || isUnmarkedPyramid(pages, description)) {
        return {pages.empty() ? all[0] : pages[0]};
    }
    return pages;
}

/// ImageJ writes all the pixels in one block, after the first directory, and past 4 GB it writes
/// no other. A program that saves the file again keeps the description but not that layout.
bool isImageJBlock(const TiffPages& firstTwo, std::size_t images, std::uint64_t fileSize) {
    const TiffDirectory& first = firstTwo[0];
    if (images == 1 || first.compression != COMPRESSION_NONE || first.tiled ||
        first.bits % 8 != 0 || first.bits == 24 || (first.planar && first.samples > 1) ||
        first.photometric > PHOTOMETRIC_PALETTE) {
        return false;
    }
    const std::uint64_t planeBytes = saturatingProduct(
        std::uint64_t{first.width} * first.height, std::uint64_t{first.samples} * first.bits / 8);
    const std::uint64_t blockBytes = saturatingProduct(planeBytes, images);
    const std::uint64_t present = fileSize - std::min(first.dataOffset, fileSize);
    const auto inBlock = [&](const TiffDirectory& page) {
        return page.offset >= first.dataOffset && page.offset - first.dataOffset < blockBytes;
    };
    if (std::any_of(firstTwo.begin(), firstTwo.end(), inBlock) ||
        (firstTwo.size() > 1 && firstTwo[1].dataOffset != first.dataOffset + planeBytes)) {
        return false;
    }
    requireBytes(blockBytes, present);
    return true;
}

void arrangeImageJ(TiffChain& chain, std::uint64_t fileSize, TiffLayout& layout) {
    const std::string& description = chain.description();
    const std::size_t images = imageJCount(description, "images");
    layout.consecutive = isImageJBlock(chain.read(2), images, fileSize);
    layout.planes =
        layout.consecutive ? TiffPages{chain.read(1)[0]} : fullSizePages(chain.read(), description);
    const std::size_t planes = layout.consecutive ? images : layout.planes.size();
    const std::size_t channels = imageJCount(description, "channels");
    // ImageJ counts the samples of a 48-bit colour page as channels.
    const bool channelsAreSamples =
        channels == layout.planes[0].samples && layout.planes[0].bits > 8;
    layout.channels = planes % channels == 0 && !channelsAreSamples ? channels : 1;
    layout.frames = planes / layout.channels;
    if (!channelsAreSamples && ((images > 1 && planes != images) || layout.channels != channels)) {
        layout.warning =
            fmt::format("its ImageJ description gives {} planes in {} channels, but it "
                        "holds {}; they are read as {} frames",
                        images, channels, planes, layout.frames);
    }
}

bool arrangeOme(TiffChain& chain, std::string_view path, TiffLayout& layout) {
    const TiffPages& all = chain.read();
    const OmePlanes found = readOmePlanes(chain.description(), nameOf(path), all.size());
    if (found.pages.empty()) {
        return false;
    }
    for (const std::size_t page : found.pages) {
        layout.planes.push_back(all[page]);
    }
    layout.channels = found.channels;
    layout.frames = found.pages.size() / found.channels;
    if (found.incomplete) {
        layout.warning = fmt::format("some planes that its OME description lists are missing or in "
                                     "other files; {} frames of {} channels are read",
                                     layout.frames, layout.channels);
    }
    return true;
}

} // namespace

TiffLayout readTiffLayout(const InputFile& file) {
    TiffChain chain(file);
    chain.read(1);
    const std::string& description = chain.description();
    TiffLayout layout;
    layout.bigEndian = chain.bigEndian();
    layout.ome = looksLikeOme(description);
    const bool imageJ = description.starts_with("ImageJ=");
    layout.scientific = imageJ || layout.ome;
    if (imageJ) {
        arrangeImageJ(chain, file.size(), layout);
    } else if (!layout.ome || !arrangeOme(chain, file.name(), layout)) {
        layout.planes = fullSizePages(chain.read(), description);
        layout.frames = layout.planes.size();
    }
    if (layout.planes[0].auxiliary) {
        layout.warning = "its only image is marked as a thumbnail; if this is a camera's raw file, "
                         "export it as a plain TIFF";
    }
    return layout;
}

} // namespace txs::io
