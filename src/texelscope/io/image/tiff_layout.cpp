#include "io/image/tiff_layout.hpp"

#include <algorithm>
#include <bit>

#include <pugixml.hpp>
#include <tiff.h>

#include "io/image/tiff_dialects/dialect.hpp"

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
                                  readScanImageDialect, readShapedDialect, readPlainDialect};

/// As in ImageJ, 72 dots an inch is a default and no measurement.
std::optional<PixelSize> resolutionOf(const TiffTags& tags) {
    const double x = tags.real(TIFFTAG_XRESOLUTION).value_or(0);
    const double y = tags.real(TIFFTAG_YRESOLUTION).value_or(x);
    const double unit = tags.real(TIFFTAG_RESOLUTIONUNIT).value_or(RESUNIT_NONE);
    if (x != 0 && unit == RESUNIT_INCH && x != 72) {
        return checkedPixelSize(1 / x, 1 / y, "inch");
    }
    if (x != 0 && unit == RESUNIT_CENTIMETER) {
        return x >= 1e3 ? checkedPixelSize(1e4 / x, 1e4 / y, "um")
                        : checkedPixelSize(1 / x, 1 / y, "cm");
    }
    return std::nullopt;
}

bool hasGdalCalibration(const TiffTags& tags) {
    pugi::xml_document document;
    document.load_string(tags.text(tags.find(TIFFTAG_GDAL_METADATA)).c_str());
    const auto items = document.document_element().children("Item");
    return std::any_of(items.begin(), items.end(), [](pugi::xml_node item) {
        const std::string_view role = item.attribute("role").as_string();
        return (role == "scale" && item.text().as_double() != 1) ||
               (role == "offset" && item.text().as_double() != 0);
    });
}

std::vector<double> doublesOf(const TiffTags& tags, unsigned number, std::size_t count) {
    const TiffTag* tag = tags.find(number);
    std::vector<double> values;
    if (tag != nullptr && tag->type == TIFF_DOUBLE && tag->count >= count) {
        const std::string stored = tags.bytes(tag, 8 * count);
        for (std::size_t at = 0; at < 8 * count; at += 8) {
            values.push_back(std::bit_cast<double>(headerField(stored, at, 8, tags.order())));
        }
    }
    return values;
}

/// GeoTIFF gives a matrix, or else a pixel's size and where one pixel lies.
std::optional<MapExtent> mapExtentOf(const TiffTags& tags, const TiffDirectory& page) {
    constexpr unsigned pixelScaleTag = 33550;
    constexpr unsigned tiePointTag = 33922;
    constexpr unsigned transformationTag = 34264;
    std::vector<double> matrix = doublesOf(tags, transformationTag, 8);
    const std::vector<double> scale = doublesOf(tags, pixelScaleTag, 2);
    const std::vector<double> tie = doublesOf(tags, tiePointTag, 6);
    if (!scale.empty() && !tie.empty()) {
        matrix = {scale[0], 0,         0, tie[3] - tie[0] * scale[0],
                  0,        -scale[1], 0, tie[4] + tie[1] * scale[1]};
    }
    if (matrix.empty()) {
        return std::nullopt;
    }
    const auto range = [&](std::size_t row) {
        const double across = matrix[4 * row] * page.width;
        const double down = matrix[4 * row + 1] * page.height;
        const double origin = matrix[4 * row + 3];
        return std::minmax({origin, origin + across, origin + down, origin + across + down});
    };
    return MapExtent{range(0).first, range(1).first, range(0).second, range(1).second};
}

/// What any dialect leaves to the standard's tags and to GDAL's.
void readCommonTags(TiffSource& source) {
    for (TiffSeries& series : source.layout.series) {
        const TiffDirectory& page = series.pages[0];
        if (!series.metadata.pixelSize && !series.scattered()) {
            source.tolerate("resolution", [&] {
                series.metadata.pixelSize =
                    resolutionOf(page.file == 0 ? source.chain.tagsOf(page) : source.tags);
            });
        }
        // Not where it is an index, or a level that is scaled on reading.
        if (page.bits >= 8 && (page.photometric != PHOTOMETRIC_PALETTE || series.storedPalette)) {
            series.metadata.nodata = page.nodata;
        }
        if (page.mask && (series.channels() > 1 || series.scattered())) {
            source.notice("its mask pages are ignored, since its pages are not whole frames");
        }
    }
    source.tolerate("place on the map",
                    [&] { source.layout.mapExtent = mapExtentOf(source.tags, source.first); });
    source.tolerate("GDAL metadata", [&] {
        if (hasGdalCalibration(source.tags)) {
            source.notice("its scale and offset are not applied; figures are of the stored values");
        }
    });
    if (source.chain.sawBadNodata()) {
        source.notice("its nodata value is ignored, since it is no number; give one with --nodata");
    }
    if (source.layout.series[0].pages[0].reduced) {
        source.notice("its only image is marked as a thumbnail; if this is a camera's raw file, "
                      "export it as a plain TIFF");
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
    return std::move(source.layout);
}

} // namespace txs::io
