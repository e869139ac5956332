#pragma once

#include <optional>
#include <vector>

#include "io/image/image_file.hpp"
#include "io/image/tiff_description.hpp"
#include "io/image/tiff_series.hpp"

// The tags that say how a TIFF's samples are to be read, in any dialect. They are read here, and
// written back here. The readers throw BadImage or Error at nonsense.

namespace txs::io {

/// It is the pixel size if that is under 10 µm or is `asked` for, and else a screen's or a
/// printer's.
void readResolution(const TiffTags& tags, bool asked, Metadata& metadata);

/// Polarity, colour profile and the like.
void readColorTags(const TiffTags& tags, TiffSeries& series);

std::optional<Georeference> readGeoreference(const TiffTags& tags);
/// Whether GDAL's notes give a band a scale or an offset.
bool scalesValues(const Georeference& georeference);
std::optional<MapExtent> mapExtentOf(const std::optional<Georeference>& georeference, Size size);

/// For a first page of that format. It adds no tag that is there already.
void addMeaningEntries(const ImageFormat& page, const Metadata& metadata,
                       std::vector<TiffEntry>& entries);

} // namespace txs::io
