#include "io/image/pyramid/pyramid_writer.hpp"

#include <algorithm>
#include <iterator>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "io/image/deflated.hpp"
#include "io/image/extension.hpp"
#include "io/image/samples.hpp"

namespace txs::io {
namespace {

constexpr Size pyramidTile{pyramidTileSide, pyramidTileSide};

Size halfOf(Size size) {
    return {divideRoundingUp(size.width, 2), divideRoundingUp(size.height, 2)};
}

std::vector<Size> levelsDownToOneTile(Size full) {
    std::vector<Size> levels{full};
    while (std::max(levels.back().width, levels.back().height) > pyramidTileSide) {
        levels.push_back(halfOf(levels.back()));
    }
    return levels;
}

template <typename Sample> Sample meanOfFour(Sample a, Sample b, Sample c, Sample d) {
    if constexpr (isFloatSample<Sample>) {
        return static_cast<Sample>((double{a} + double{b} + double{c} + double{d}) / 4);
    } else {
        using Wide = std::conditional_t<sizeof(Sample) <= 2, int, __int128_t>;
        return static_cast<Sample>((Wide{a} + b + c + d + 2) >> 2);
    }
}

template <typename Sample> void takeMeansOfSquares(ImageView from, MutableImageView to) {
    const auto pairs = static_cast<std::size_t>(from.format.width / 2);
    withConstantSize(static_cast<std::size_t>(from.format.channels), [&](auto channels) {
        for (int y = 0; y < to.format.height; ++y) {
            const Sample* upper = from.row<Sample>(2 * y);
            const Sample* lower = from.row<Sample>(std::min(2 * y + 1, from.format.height - 1));
            Sample* out = to.row<Sample>(y);
            for (std::size_t x = 0; x < pairs; ++x) {
                for (std::size_t c = 0; c < channels; ++c) {
                    const std::size_t at = 2 * x * channels + c;
                    out[x * channels + c] = meanOfFour(upper[at], upper[at + channels], lower[at],
                                                       lower[at + channels]);
                }
            }
            for (std::size_t c = 0; from.format.width % 2 == 1 && c < channels; ++c) {
                const std::size_t at = 2 * pairs * channels + c;
                out[pairs * channels + c] = meanOfFour(upper[at], upper[at], lower[at], lower[at]);
            }
        }
    });
}

/// `row` is apart from `out`.
void storeDifferences(const std::byte* row, std::byte* out, const ImageFormat& format) {
    withSampleBits(format.type, [&]<typename Bits>(Bits) {
        const auto* samples = reinterpret_cast<const Bits*>(row);
        auto* differences = reinterpret_cast<Bits*>(out);
        const auto step = static_cast<std::size_t>(format.channels);
        const std::size_t count = format.rowBytes() / sizeof(Bits);
        std::copy_n(samples, step, differences);
        for (std::size_t at = step; at < count; ++at) {
            differences[at] = static_cast<Bits>(samples[at] - samples[at - step]);
        }
    });
}

/// Some channels of the pixels, as a whole tile.
std::string packedPlane(ImageView pixels, int firstChannel, int channels, bool differences) {
    const ImageFormat used{pixels.format.width, pixels.format.height, channels, pixels.format.type};
    Image tile = used.size() == pyramidTile ? Image(used) : Image::zeros(used.resized(pyramidTile));
    std::vector<std::byte> gathered(used.rowBytes());
    for (int y = 0; y < used.height; ++y) {
        const std::byte* row = pixels.row(y);
        if (channels < pixels.format.channels) {
            copyStrided(row + static_cast<std::size_t>(firstChannel) * bytesPerSample(used.type),
                        pixels.format.pixelBytes(), gathered.data(), used.pixelBytes(),
                        used.pixelBytes(), static_cast<std::size_t>(used.width));
            row = gathered.data();
        }
        if (differences) {
            storeDifferences(row, tile.view().row(y), used);
        } else {
            std::copy_n(row, used.rowBytes(), tile.view().row(y));
        }
    }
    Buffer packed;
    return std::string(deflated({tile.samples<char>().data(), tile.format().bytes()}, packed));
}

/// A bit for each pixel of a whole tile, which is set but in the gaps.
std::string packedMask(std::span<const Span> gaps) {
    std::string bits(static_cast<std::size_t>(pyramidTile.area()) / 8, '\xFF');
    for (const Span& gap : gaps) {
        for (int x = gap.begin; x < gap.end; ++x) {
            const int pixel = gap.y * pyramidTileSide + x;
            char& byte = bits[static_cast<std::size_t>(pixel / 8)];
            byte = static_cast<char>(byte & ~(0x80 >> pixel % 8));
        }
    }
    Buffer packed;
    return std::string(deflated(bits, packed));
}

} // namespace

Image halved(ImageView from, bool picksPixels) {
    Image half(from.format.resized(halfOf(from.format.size())));
    const MutableImageView to = half.view();
    if (picksPixels) {
        const std::size_t bytes = from.format.pixelBytes();
        for (int y = 0; y < to.format.height; ++y) {
            copyStrided(from.row(2 * y), 2 * bytes, to.row(y), bytes, bytes,
                        static_cast<std::size_t>(to.format.width));
        }
    } else {
        withAnySampleType(from.format.type,
                          [&]<typename Sample>(Sample) { takeMeansOfSquares<Sample>(from, to); });
    }
    return half;
}

bool isZarrPath(std::string_view path) {
    return hasExtensionAmong(path, ".zarr");
}

PyramidWriter::PyramidWriter(const std::string& path, const ImageFormat& format, std::size_t frames,
                             const Metadata& metadata, const FrameSource& from)
    : ImageWriter(path, format, frames), layout_{path,
                                                 format,
                                                 frames,
                                                 metadata.fittedTo(
                                                     static_cast<std::size_t>(format.channels),
                                                     frames),
                                                 levelsDownToOneTile(format.size()),
                                                 from.masked},
      // A mean with a missing sample would be taken for a measurement.
      picksPixels_(from.labels || from.masked || (metadata.nodata && !isFloating(format.type))),
      threads_(from.threads) {
    if (format.type == SampleType::BF16) {
        throw FileError(path, "a pyramid cannot hold bf16 samples; convert them to f32");
    }
    store_ = isZarrPath(path) ? createOmeZarr(layout_) : createOmeTiff(layout_);
}

void PyramidWriter::put(ImageView frame, const MissingSamples& missing) {
    const Tiling tiling(frame.format.size(), pyramidTile);
    const auto make = [&](std::size_t tile, Scratch& scratch) {
        scratch.missing = missing.cropped(tiling.at(tile));
        return frame.crop(tiling.at(tile));
    };
    ThreadPool pool(threads_);
    putTiles(tiling, make, pool);
}

void PyramidWriter::appendTiles(const ImageFormat& format, const Tiling& tiling,
                                const MakeTile& make, ThreadPool& pool) {
    writeNext(format, [&] { putTiles(tiling, make, pool); });
}

void PyramidWriter::putTiles(const Tiling& tiling, const MakeTile& make, ThreadPool& pool) {
    makeInWaves<Scratch>(
        pool, tiling.count(),
        [&](std::size_t index, Scratch& scratch) {
            const Rect area = tiling.at(index);
            const ImageView pixels = make(index, scratch);
            if (pixels.format != layout_.format.resized(area.size())) {
                throw FileError(path(), "a tile does not have the format of its frame");
            }
            const SpanMask gaps = layout_.masked ? unite(scratch.missing.channels) : SpanMask();
            const Tiling parts(area.size(), pyramidTile);
            std::vector<Packed> packed;
            for (std::size_t part = 0; part < parts.count(); ++part) {
                const Rect own = parts.at(part);
                packed.push_back(pack({written(), 0, (area.y + own.y) / pyramidTileSide,
                                       (area.x + own.x) / pyramidTileSide},
                                      pixels.crop(own),
                                      gaps.clipped(own).moved(-own.x, -own.y).spans));
            }
            return packed;
        },
        [&](std::span<std::vector<Packed>> wave) {
            std::vector<Packed> all;
            for (std::vector<Packed>& some : wave) {
                std::ranges::move(some, std::back_inserter(all));
            }
            store(std::move(all), pool);
        });
}

PyramidWriter::Packed PyramidWriter::pack(const TilePlace& place, ImageView pixels,
                                          std::span<const Span> gaps) const {
    Packed packed{place};
    const int together = store_->storesChannelsApart() ? 1 : pixels.format.channels;
    for (int first = 0; first < pixels.format.channels; first += together) {
        packed.planes.push_back(packedPlane(pixels, first, together, store_->storesDifferences()));
    }
    if (layout_.masked) {
        packed.planes.push_back(packedMask(gaps));
    }
    if (place.level + 1 < layout_.levels.size()) {
        packed.half = halved(pixels, picksPixels_);
        for (const Span& gap : gaps) {
            if (gap.y % 2 == 0) {
                packed.halfGaps.push_back({gap.y / 2, (gap.begin + 1) / 2, (gap.end + 1) / 2});
            }
        }
    }
    return packed;
}

/// And then those of the smaller levels that they complete.
void PyramidWriter::store(std::vector<Packed> tiles, ThreadPool& pool) {
    while (!tiles.empty()) {
        std::vector<std::pair<TilePlace, Unfinished>> complete;
        for (const Packed& tile : tiles) {
            TilePlace place = tile.place;
            for (const std::string& plane : tile.planes) {
                store_->put(place, plane);
                ++place.plane;
            }
            if (tile.half.empty()) {
                continue;
            }
            const TilePlace above{place.frame, place.level + 1, place.row / 2, place.column / 2};
            Unfinished& parent = unfinished_[above];
            if (parent.pixels.empty()) {
                const Rect area = intersect(
                    Rect::of(pyramidTile)
                        .moved(above.column * pyramidTileSide, above.row * pyramidTileSide),
                    Rect::of(layout_.levels[above.level]));
                parent = {Image(layout_.format.resized(area.size())), area.area()};
            }
            const Rect quarter = Rect::of(tile.half.format().size())
                                     .moved(place.column % 2 * pyramidTileSide / 2,
                                            place.row % 2 * pyramidTileSide / 2);
            copyPixels(tile.half.view(), parent.pixels.view().crop(quarter));
            for (const Span& gap : tile.halfGaps) {
                parent.gaps.push_back(
                    {gap.y + quarter.y, gap.begin + quarter.x, gap.end + quarter.x});
            }
            parent.pixelsLacking -= quarter.area();
            if (parent.pixelsLacking == 0) {
                complete.emplace_back(above, std::move(parent));
                unfinished_.erase(above);
            }
        }
        tiles = std::vector<Packed>(complete.size());
        pool.forEach(tiles.size(), [&](std::size_t index) {
            const Unfinished& own = complete[index].second;
            tiles[index] = pack(complete[index].first, own.pixels.view(), own.gaps);
        });
    }
}

void appendTiles(ImageWriter& writer, const ImageFormat& format, const Tiling& tiling,
                 const PyramidWriter::MakeTile& make, ThreadPool& pool) {
    if (auto* pyramid = dynamic_cast<PyramidWriter*>(&writer)) {
        pyramid->appendTiles(format, tiling, make, pool);
        return;
    }
    Image whole(format);
    makeInWaves<PyramidWriter::Scratch>(
        pool, tiling.count(),
        [&](std::size_t tile, PyramidWriter::Scratch& scratch) {
            copyPixels(make(tile, scratch), whole.view().crop(tiling.at(tile)));
            return tile;
        },
        [](std::span<std::size_t>) {});
    writer.append(whole.view());
}

} // namespace txs::io
