#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "core/tiling.hpp"
#include "io/image/image_writer.hpp"
#include "io/image/pyramid/tile_store.hpp"

namespace txs::io {

bool isZarrPath(std::string_view path);

/// Half of each side, rounded up. A pixel is the mean of four, or else the first of them.
Image halved(ImageView from, bool picksPixels);

/// Writes tiled, compressed levels, as OME-TIFF or OME-Zarr. It holds no more than a few rows of
/// tiles, and its bytes do not depend on the number of threads.
class PyramidWriter final : public ImageWriter {
public:
    struct Scratch {
        Image source{};
        Image result{};
        Image marked{};
        /// It keeps whatever else the pixels lie in.
        std::shared_ptr<const void> owner{};
        /// Of the tile, in its own positions.
        MissingSamples missing{};
    };
    /// Gives the pixels of a Tiling's tile, on any thread.
    using MakeTile = std::function<ImageView(std::size_t tile, Scratch& scratch)>;

    PyramidWriter(const std::string& path, const ImageFormat& format, std::size_t frames,
                  const Metadata& metadata, const FrameSource& from = {});

    /// A frame that is never whole. The tiles' sides are multiples of `pyramidTileSide`.
    void appendTiles(const ImageFormat& format, const Tiling& tiling, const MakeTile& make,
                     ThreadPool& pool);

private:
    struct Packed {
        TilePlace place{};
        std::vector<std::string> planes{};
        /// Its part of the next level, if there is one.
        Image half{};
        std::vector<Span> halfGaps{};
    };
    struct Unfinished {
        Image pixels{};
        std::int64_t pixelsLacking = 0;
        std::vector<Span> gaps{};
    };

    void put(ImageView frame, const MissingSamples& missing) override;
    void commit() override { store_->finish(); }
    void putTiles(const Tiling& tiling, const MakeTile& make, ThreadPool& pool);
    [[nodiscard]] Packed pack(const TilePlace& place, ImageView pixels,
                              std::span<const Span> gaps) const;
    void store(std::vector<Packed> tiles, ThreadPool& pool);

    PyramidLayout layout_;
    bool picksPixels_;
    int threads_;
    std::unique_ptr<TileStore> store_;
    std::map<TilePlace, Unfinished> unfinished_;
};

/// Appends a frame that is made in tiles, to a writer of any kind. See PyramidWriter::appendTiles.
void appendTiles(ImageWriter& writer, const ImageFormat& format, const Tiling& tiling,
                 const PyramidWriter::MakeTile& make, ThreadPool& pool);

} // namespace txs::io
