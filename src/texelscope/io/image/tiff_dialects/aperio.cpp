// Aperio's SVS: the first page is the slide. Its levels, thumbnail and label follow, unmarked.

#include <algorithm>

#include "io/image/tiff_dialects/dialect.hpp"

namespace txs::io {

bool readAperioDialect(TiffSource& source) {
    std::string fields = source.descriptions[0];
    if (!fields.starts_with("Aperio") || !source.first.tiled) {
        return false;
    }
    TiffSeries& series = source.layout.series.emplace_back(TiffPages{source.first});
    std::ranges::replace(fields, '|', '\n');
    // Some scanners write it in their own locale.
    std::ranges::replace(fields, ',', '.');
    source.tolerate("scale", [&] {
        if (const std::optional<double> microns = statedSize(valueOnLine(fields, "MPP"))) {
            series.metadata.pixelSize = checkedPixelSize(*microns, *microns, "um");
        }
    });
    return true;
}

} // namespace txs::io
