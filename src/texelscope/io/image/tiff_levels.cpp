#include "io/image/tiff_levels.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <optional>

#include <tiff.h>

#include "io/image/decoder.hpp"
#include "io/image/tiff_dialects/dialect.hpp"

namespace txs::io {
namespace {

Size sizeOfPage(const TiffDirectory& page) {
    return {static_cast<int>(std::min<std::uint32_t>(page.width, INT_MAX)),
            static_cast<int>(std::min<std::uint32_t>(page.height, INT_MAX))};
}

/// A label or a photograph of the whole slide has another shape, or other samples.
bool isReductionOf(const TiffDirectory& full, const TiffDirectory& level) {
    const double scale = static_cast<double>(level.width) / std::max(full.width, 1U);
    // Each side may have been rounded at each halving.
    const double slack = 2 + 2.0 * full.height / std::max(full.width, 1U);
    return level.width > 0 && level.height > 0 &&
           std::abs(scale * full.height - level.height) <= slack && level.samples == full.samples &&
           level.bits == full.bits && level.sampleFormat == full.sampleFormat;
}

/// OME keeps a page's levels below it. GDAL, libvips and Aperio have them follow it, in tiles,
/// as the levels' masks always do.
TiffPages candidatesFor(const InputFile& file, const TiffDirectory& page) {
    TiffChain chain(file, page.offset);
    TiffPages found;
    if (page.hasSubDirectories) {
        for (const std::uint64_t offset : chain.tagsOf(page).wholes(TIFFTAG_SUBIFD)) {
            if (found.size() < 2 * mostLevels && offset != 0) {
                found.push_back(TiffChain(file, offset).read(1).front());
            }
        }
    }
    const bool followed = page.tiled && (!page.hasSubDirectories || page.mask);
    for (std::size_t next = 1; followed && next < 2 * mostLevels; ++next) {
        const TiffPages& chained = chain.read(next + 1);
        if (chained.size() <= next ||
            (!chained[next].isMask && chained[next].width >= page.width)) {
            break;
        }
        if (chained[next].tiled) {
            found.push_back(chained[next]);
        }
    }
    return found;
}

/// From the page itself down.
TiffPages levelsOf(const TiffSource& source, const TiffDirectory& page) {
    TiffPages levels{page};
    if (!page.hasSubDirectories && !page.tiled) {
        return levels;
    }
    std::optional<InputFile> other;
    if (page.file > 0) {
        other.emplace(source.layout.otherFiles[page.file - 1].path);
    }
    const TiffPages candidates = candidatesFor(other ? *other : source.file, page);
    for (TiffDirectory level : candidates) {
        if (level.isMask || level.width >= levels.back().width || !isReductionOf(page, level)) {
            continue;
        }
        for (const TiffDirectory& mask : candidates) {
            if (page.mask && mask.isMask && sizeOfPage(mask) == sizeOfPage(level)) {
                level.mask = std::make_shared<const TiffDirectory>(mask);
            }
        }
        level.file = page.file;
        level.orientation = page.orientation;
        level.nodata = page.nodata;
        levels.push_back(std::move(level));
    }
    return levels;
}

} // namespace

void chooseTiffLevel(TiffSource& source) {
    std::vector<TiffSeries>& all = source.layout.series;
    const auto hasPages = [](const TiffSeries& series) {
        return !series.scattered() && series.blockStep == 0;
    };
    source.tolerate("pyramid", [&] {
        for (const TiffDirectory& level :
             hasPages(all[0]) ? levelsOf(source, all[0].pages[0]) : TiffPages()) {
            source.layout.levels.push_back(sizeOfPage(level));
        }
    });
    if (source.layout.levels.size() < 2) {
        source.layout.levels.clear();
    }
    const std::size_t wanted = source.options.level;
    requireLevel(wanted, source.layout.levels.size());
    if (wanted == 0) {
        return;
    }
    // A slide's label and overview have no levels of their own, and stay as they are.
    for (TiffSeries& series : all) {
        const Size full = sizeOfPage(series.pages[0]);
        if (!hasPages(series) || levelsOf(source, series.pages[0]).size() <= wanted) {
            continue;
        }
        for (TiffDirectory& page : series.pages) {
            const TiffPages levels = levelsOf(source, page);
            requireLevel(wanted, levels.size());
            page = levels[wanted];
        }
        scaleToLevel(series.metadata, full, sizeOfPage(series.pages[0]));
    }
}

} // namespace txs::io
