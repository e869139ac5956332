#include "io/paths.hpp"
#include "io/regions/conversion.hpp"
#include "io/regions/draft.hpp"

namespace txs::io {

std::optional<RegionFormat> parseRegionFormat(std::string_view name) {
    const std::optional<RegionFormat> format = region_io::formatNamed(name);
    return format == RegionFormat::LabelImage ? std::nullopt : format;
}

std::optional<RegionFormat> regionFormatForPath(std::string_view path) {
    const std::string extension = extensionOf(path);
    if (extension == ".json") {
        return RegionFormat::Project;
    }
    if (extension == ".geojson") {
        return RegionFormat::GeoJson;
    }
    if (extension == ".zip" || extension == ".roi") {
        return RegionFormat::ImageJ;
    }
    return extension == ".txt" ? std::optional(RegionFormat::Yolo) : std::nullopt;
}

std::vector<std::string> writeRegions(const std::string& path, RegionFormat format,
                                      const RegionSet& regions) {
    region_io::Conversion conversion(path, format, {});
    conversion.add(path, std::string(nameOf(regions.imagePath)), regions, false);
    return conversion.finish();
}

} // namespace txs::io
