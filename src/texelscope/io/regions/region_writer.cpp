#include <array>

#include "core/error.hpp"
#include "io/regions/paths.hpp"
#include "io/regions/project_file.hpp"
#include "io/regions/region_file.hpp"
#include "io/regions/strings.hpp"

namespace txs::io {

std::optional<RegionFormat> parseRegionFormat(std::string_view name) {
    constexpr std::array<std::string_view, 6> names{"project", "labelme", "coco",
                                                    "yolo",    "geojson", "imagej"};
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (region_io::sameWord(name, names[index])) {
            return static_cast<RegionFormat>(index);
        }
    }
    return std::nullopt;
}

std::optional<RegionFormat> regionFormatForPath(std::string_view path) {
    const std::string extension = region_io::extensionOf(path);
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
    if (format != RegionFormat::Project) {
        throw FileError(path, "regions can be written only as a project; use a .json name");
    }
    writeProject(
        path,
        {.image = regions.imagePath, .imageSize = regions.imageSize, .regions = regions.regions});
    return {};
}

} // namespace txs::io
