#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace txs {

/// Where a raster lies on a map, as GeoTIFF's tags have it. Any part may be empty.
struct Georeference {
    std::vector<double> pixelScale{};
    /// Six numbers each: a place in the raster, then on the map.
    std::vector<double> tiePoints{};
    /// 4 by 4, by rows.
    std::vector<double> transformation{};
    std::vector<std::uint16_t> keys{};
    std::vector<double> keyNumbers{};
    std::string keyText{};
    /// The rational polynomials of a satellite's camera.
    std::vector<double> camera{};
    /// GDAL's XML for the bands' scale, offset, unit and name.
    std::string bands{};

    /// From a position in the raster to the map, 2 by 3, by rows. Tie points alone give none.
    [[nodiscard]] std::optional<std::array<double, 6>> toMap() const;
    /// For the raster whose position p was at `toSource` p in this one. That is 2 by 3, by rows.
    [[nodiscard]] Georeference moved(const std::array<double, 6>& toSource) const;
    bool operator==(const Georeference&) const = default;
};

} // namespace txs
