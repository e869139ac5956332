#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/image.hpp"
#include "core/metadata.hpp"

namespace txs::io {

inline constexpr int pyramidTileSide = 512;

/// What a pyramid is to hold.
struct PyramidLayout {
    std::string path{};
    ImageFormat format{};
    std::size_t frames = 1;
    /// It fits the channels and frames.
    Metadata metadata{};
    /// From full resolution down. Each has half the sides of the one before, rounded up.
    std::vector<Size> levels{};
    /// The channels are stored together, and plane 1 has a bit for each pixel that is not missing.
    bool masked = false;

    /// Frames with no named axes run along Z, unless they have times.
    [[nodiscard]] std::size_t depth() const {
        return metadata.depth > 0 ? metadata.depth : metadata.meanInterval() ? 1 : frames;
    }
};

struct TilePlace {
    std::size_t frame = 0;
    std::size_t level = 0;
    int row = 0;
    int column = 0;
    /// Its channel, where those are stored apart.
    int plane = 0;

    bool operator<(const TilePlace& other) const {
        return std::tie(frame, level, row, column, plane) <
               std::tie(other.frame, other.level, other.row, other.column, other.plane);
    }
};

/// Where a pyramid's tiles go, each as a zlib stream of its full size. The output takes its name
/// only in `finish`. Every failure is a FileError.
class TileStore {
public:
    virtual ~TileStore() = default;
    [[nodiscard]] virtual bool storesChannelsApart() const = 0;
    /// Each sample is stored less that of the pixel to its left.
    [[nodiscard]] virtual bool storesDifferences() const { return false; }
    virtual void put(const TilePlace& place, std::string_view bytes) = 0;
    virtual void finish() = 0;
};

/// Such as "uint8". Empty for a type that OME-TIFF lacks.
std::string omeTypeOf(SampleType type);

/// The layout outlives each.
std::unique_ptr<TileStore> createOmeTiff(const PyramidLayout& layout);
std::unique_ptr<TileStore> createOmeZarr(const PyramidLayout& layout);

} // namespace txs::io
