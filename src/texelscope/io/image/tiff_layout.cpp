#include "io/image/tiff_layout.hpp"

#include <algorithm>

#include <tiff.h>

#include "io/image/tiff_dialects/dialect.hpp"
#include "io/image/tiff_levels.hpp"
#include "io/image/tiff_meaning.hpp"
#include "io/text.hpp"

namespace txs::io {
namespace {

bool readPlainDialect(TiffSource& source) {
    source.layout.series.emplace_back(source.fullSizePages()).storedPalette =
        !source.description(looksLikeOme).empty();
    return true;
}

/// The first that knows the file decides. OME says more than the ImageJ description that may stand
/// beside it, and tifffile adds its own to any that it is given.
constexpr std::array tiffDialects{readOmeDialect,       readImageJDialect, readMetaMorphDialect,
                                  readScanImageDialect, readAperioDialect, readShapedDialect,
                                  readPlainDialect};

/// What any dialect leaves to the standard's tags and to GDAL's.
void readCommonTags(TiffSource& source) {
    for (TiffSeries& series : source.layout.series) {
        const TiffDirectory& page = series.pages[0];
        const TiffTags tags = page.file == 0 ? source.chain.tagsOf(page) : source.tags;
        if (!series.metadata.pixelSize && !series.scattered()) {
            const bool asked = source.options.pixelSize && source.options.pixelSize->defersToFile();
            source.tolerate("resolution", [&] { readResolution(tags, asked, series.metadata); });
        }
        source.tolerate("colour profile", [&] { readColorTags(tags, series); });
        source.tolerate("place on the map",
                        [&] { series.metadata.georeference = readGeoreference(tags); });
        if (series.nodataIsSample()) {
            series.metadata.nodata = page.nodata;
        }
        if (page.mask && (series.channels() > 1 || series.scattered())) {
            source.notice("its mask pages are ignored, since its pages are not whole frames");
        }
    }
    const std::optional<Georeference>& map = source.layout.series[0].metadata.georeference;
    if (map && scalesValues(*map)) {
        source.notice("its scale and offset are not applied; figures are of the stored values");
    }
    if (source.chain.sawBadMask()) {
        source.notice("a mask page is ignored, since it has not the size of the page before it");
    }
    if (source.chain.sawBadNodata()) {
        source.notice("its nodata value is ignored, since it is no number; give one with --nodata");
    }
    if (source.layout.series[0].pages[0].reduced) {
        source.notice("its only image is marked as a thumbnail; if this is a camera's raw file, "
                      "export it as a plain TIFF");
    }
}

/// A tag's text has no stated encoding.
void decodeNames(TiffSource& source) {
    std::string doubt;
    const auto tell = [&](const std::string& line) { doubt = doubt.empty() ? line : doubt; };
    for (TiffSeries& series : source.layout.series) {
        for (ChannelLabel& channel : series.metadata.channels) {
            channel.name = asUnicode(std::move(channel.name), tell);
        }
        if (std::optional<PixelSize>& size = series.metadata.pixelSize) {
            // Every Western, Central European, Greek and Cyrillic code page has the micro sign
            // there.
            size->unit = tidyUnit(size->unit == "\xB5m" ? "um" : asUnicode(size->unit, tell));
        }
    }
    if (!doubt.empty()) {
        source.notice(doubt);
    }
}

} // namespace

TiffLayout readTiffLayout(const InputFile& file, const ReadOptions& options) {
    TiffSource source(file, options);
    for (TiffDialect* read : tiffDialects) {
        if (read(source)) {
            break;
        }
    }
    readCommonTags(source);
    decodeNames(source);
    chooseTiffLevel(source);
    return std::move(source.layout);
}

} // namespace txs::io
