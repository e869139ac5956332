#include "core/georeference.hpp"

namespace txs {
namespace {

using MapAffine = std::array<double, 6>;

/// `inner` is applied first.
MapAffine composed(const MapAffine& outer, const MapAffine& inner) {
    MapAffine both{0, 0, outer[2], 0, 0, outer[5]};
    for (std::size_t row = 0; row < 6; row += 3) {
        for (std::size_t column = 0; column < 3; ++column) {
            both.at(row + column) +=
                outer.at(row) * inner.at(column) + outer.at(row + 1) * inner.at(3 + column);
        }
    }
    return both;
}

/// The same move, for places that are counted from `origin` along both axes.
MapAffine countedFrom(double origin, const MapAffine& move) {
    return composed({1, 0, -origin, 0, 1, -origin}, composed(move, {1, 0, origin, 0, 1, origin}));
}

/// The position that the tags call 0: a corner of the first pixel, or its centre.
double rasterOrigin(const std::vector<std::uint16_t>& keys) {
    constexpr std::uint16_t rasterType = 1025;
    constexpr std::uint16_t pixelIsPoint = 2;
    for (std::size_t at = 4; at + 3 < keys.size(); at += 4) {
        if (keys[at] == rasterType && keys[at + 3] == pixelIsPoint) {
            return 0.5;
        }
    }
    return 0;
}

void moveTiePoints(std::vector<double>& points, const MapAffine& toSource) {
    const auto [a, b, left, c, d, top] = toSource;
    for (std::size_t at = 0; at + 5 < points.size(); at += 6) {
        const double x = points[at] - left;
        const double y = points[at + 1] - top;
        points[at] = (d * x - b * y) / (a * d - b * c);
        points[at + 1] = (a * y - c * x) / (a * d - b * c);
    }
}

/// The polynomials give a row and a column, each with an offset and a scale. They cannot turn.
void moveCamera(std::vector<double>& camera, const MapAffine& toSource) {
    if (camera.size() < 9 || toSource[1] != 0 || toSource[3] != 0) {
        camera.clear();
        return;
    }
    camera[2] = (camera[2] - toSource[5]) / toSource[4];
    camera[3] = (camera[3] - toSource[2]) / toSource[0];
    camera[7] /= toSource[4];
    camera[8] /= toSource[0];
}

} // namespace

std::optional<std::array<double, 6>> Georeference::toMap() const {
    const double origin = rasterOrigin(keys);
    const MapAffine toRaster{1, 0, -origin, 0, 1, -origin};
    if (pixelScale.size() >= 2 && tiePoints.size() >= 6) {
        return composed({pixelScale[0], 0, tiePoints[3] - tiePoints[0] * pixelScale[0], 0,
                         -pixelScale[1], tiePoints[4] + tiePoints[1] * pixelScale[1]},
                        toRaster);
    }
    if (const std::vector<double>& m = transformation; m.size() >= 8) {
        return composed({m[0], m[1], m[3], m[4], m[5], m[7]}, toRaster);
    }
    return std::nullopt;
}

Georeference Georeference::moved(const std::array<double, 6>& toSource) const {
    Georeference result = *this;
    if (toSource == MapAffine{1, 0, 0, 0, 1, 0}) {
        return result;
    }
    moveCamera(result.camera, countedFrom(0.5, toSource));
    const double origin = rasterOrigin(keys);
    const std::optional<MapAffine> before = toMap();
    if (!before) {
        moveTiePoints(result.tiePoints, countedFrom(origin, toSource));
        return result;
    }
    const MapAffine m = composed(composed(*before, toSource), {1, 0, origin, 0, 1, origin});
    result.pixelScale = result.tiePoints = result.transformation = {};
    if (m[1] == 0 && m[3] == 0 && m[0] > 0 && m[4] < 0) {
        result.pixelScale = {m[0], -m[4], pixelScale.size() > 2 ? pixelScale[2] : 0};
        result.tiePoints = {0, 0, 0, m[2], m[5], tiePoints.size() > 5 ? tiePoints[5] : 0};
    } else {
        result.transformation = {m[0], m[1], 0, m[2], m[3], m[4], 0, m[5], 0, 0, 0, 0, 0, 0, 0, 1};
    }
    return result;
}

} // namespace txs
