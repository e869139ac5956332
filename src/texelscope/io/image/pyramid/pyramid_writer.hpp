#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "core/tiling.hpp"
#include "io/image/image_writer.hpp"
#include "io/image/pyramid/tile_store.hpp"

namespace txs::io {

/// A TIFF of larger frames is a pyramid.
inline constexpr std::int64_t mostPixelsInPlainTiff = std::int64_t{1} << 26;

bool isZarrPath(std::string_view path);
/// A Zarr store can, and so can a TIFF, unless it has a calibration, which only ImageJ's holds.
bool canBePyramid(std::string_view path, const Metadata& metadata);
/// Whether createImage makes it one.
bool writesPyramid(std::string_view path, Size frame, const Metadata& metadata);

/// Half of each side, rounded up. A pixel is the mean of four, or else the first of them.
Image halved(ImageView from, bool picksPixels);

/// Writes tiled, compressed levels, as OME-TIFF or OME-Zarr. It holds no more than a few rows of
/// tiles, and its bytes do not depend on the number of threads.
class PyramidWriter final : public ImageWriter {
public:
    struct Scratch {
        Image source{};
        Image result{};
        /// It keeps whatever else the pixels lie in.
        std::shared_ptr<const void> owner{};
    };
    /// Gives the pixels of a Tiling's tile, on any thread.
    using MakeTile = std::function<ImageView(std::size_t tile, Scratch& scratch)>;

    /// The smaller levels of `labels` pick pixels, where others take means.
    PyramidWriter(const std::string& path, const ImageFormat& format, std::size_t frames,
                  const Metadata& metadata, bool labels, int threads = 0);

    void append(ImageView frame) override;
    /// A frame that is never whole. The tiles' sides are multiples of `pyramidTileSide`.
    void append(const Tiling& tiling, const MakeTile& make, ThreadPool& pool);
    void finish() override;

private:
    struct Packed {
        TilePlace place{};
        std::vector<std::string> planes{};
        /// Its part of the next level, if there is one.
        Image half{};
    };
    struct Unfinished {
        Image pixels{};
        std::int64_t pixelsLacking = 0;
    };

    [[nodiscard]] Packed pack(const TilePlace& place, ImageView pixels) const;
    void store(std::vector<Packed> tiles, ThreadPool& pool);
    void requireFormat(const ImageFormat& given, Size expected) const;

    PyramidLayout layout_;
    bool picksPixels_;
    int threads_;
    std::unique_ptr<TileStore> store_;
    std::size_t frame_ = 0;
    std::map<TilePlace, Unfinished> unfinished_;
};

/// Appends a frame that is made in tiles, to a writer of any kind. See PyramidWriter::append.
void appendTiles(ImageWriter& writer, const ImageFormat& format, const Tiling& tiling,
                 const PyramidWriter::MakeTile& make, ThreadPool& pool);

} // namespace txs::io
