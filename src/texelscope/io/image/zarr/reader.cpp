#include <algorithm>
#include <cstring>
#include <filesystem>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/decoder.hpp"
#include "io/image/npy_header.hpp"
#include "io/image/zarr/array.hpp"
#include "io/image/zarr/multiscale.hpp"
#include "io/image/zarr/zarr.hpp"

namespace txs::io {
namespace {

/// A file behind a closed folder or a broken link is not absent, and opening it tells of the fault.
bool isOutOfReach(const std::string& path) {
    using std::filesystem::file_type;
    std::error_code error;
    const file_type type = std::filesystem::symlink_status(path, error).type();
    return type == file_type::none || type == file_type::symlink;
}

ZarrStore storeInFolder(const std::string& folder) {
    return [start = folder + (folder.ends_with('/') ? "" : "/")](const std::string& key) {
        const std::string path = start + key;
        const FileKind kind = lookFor(path).kind;
        return kind == FileKind::File || (kind == FileKind::Missing && isOutOfReach(path))
                   ? std::optional<InputFile>(path)
                   : std::nullopt;
    };
}

ZarrNode arrayNode(const ZarrStore& store, const std::string& path) {
    ZarrNode node(store, path);
    if (!node.isArray()) {
        throw Error(fmt::format("its level '{}' is no array", printableExcerpt(path)));
    }
    return node;
}

class ZarrFile final : public Decoder {
public:
    ZarrFile(const std::string& name, const ZarrStore& store, const ZarrImage& image,
             const ReadOptions& options)
        : Decoder(InputFile(name, {}), options),
          array_(store, arrayNode(store, image.paths.at(options.level)), options.maxPixels) {
        const std::string named = image.axesFor(array_.shape.size());
        layout_ = arrayLayout(
            array_.shape, false, array_.type,
            options.axes.empty() || (image.isOme && !named.empty()) ? named : options.axes,
            options);
        layout_.format.dataChannels |= image.isOme && layout_.format.channels > 1;
        ImageInfo info{.format = layout_.format,
                       .frames = layout_.frames,
                       .extension = ".zarr",
                       .boolean = layout_.type.kind == StoredType::Kind::Boolean,
                       .metadata = layout_.metadata};
        try {
            image.describe(options.level, info.metadata);
        } catch (const Error& nonsense) {
            warnOnce(fmt::format("its scale is ignored: {}", printableExcerpt(nonsense.what())));
        }
        info.metadata = info.metadata.fittedTo(layout_.channels.length, info.frames);
        for (std::size_t level = 0; image.paths.size() > 1 && level < image.paths.size(); ++level) {
            const ZarrIndex shape =
                zarrIndexOf(arrayNode(store, image.paths[level]).description().required("shape"));
            if (shape.size() != array_.shape.size()) {
                throw Error("its levels differ in their axes");
            }
            info.levels.push_back(checkedFormat(shape[*layout_.columns.index],
                                                shape[*layout_.rows.index], 1, SampleType::U8,
                                                UINT64_MAX)
                                      .size());
        }
        publish(info);
    }

private:
    [[nodiscard]] std::uint64_t chunkAlong(const NpyAxis& axis) const {
        return axis.index ? array_.chunk[*axis.index] : 1;
    }
    [[nodiscard]] std::uint64_t strideAlong(const NpyAxis& axis) const {
        return axis.index ? array_.strides[*axis.index] : 0;
    }

    [[nodiscard]] FrameGrid storedGrid(std::size_t /*frame*/) const override {
        return {layout_.format,
                {static_cast<int>(std::min(chunkAlong(layout_.columns), layout_.columns.length)),
                 static_cast<int>(std::min(chunkAlong(layout_.rows), layout_.rows.length))}};
    }

    void decode(std::size_t frame, Image& into) override {
        decodeBlocks(frame, Rect::of(layout_.format.size()), into);
    }

    /// The fastest frame axis that has a length, along which a chunk may hold several frames.
    [[nodiscard]] NpyAxis depthAxis() const {
        const auto found = std::find_if(layout_.frameAxes.rbegin(), layout_.frameAxes.rend(),
                                        [](const NpyAxis& axis) { return axis.length > 1; });
        return found != layout_.frameAxes.rend() ? *found : NpyAxis{};
    }

    /// Of the frames that share chunks with this one, as many as the cache can keep: the first, and
    /// how many. The others would each decode those chunks again.
    [[nodiscard]] std::pair<std::size_t, std::size_t> slabOf(std::size_t frame) const {
        const NpyAxis axis = depthAxis();
        const std::uint64_t depth = chunkAlong(axis);
        const std::uint64_t place = frame % axis.length;
        const std::uint64_t most =
            std::clamp<std::uint64_t>(usualBlockCacheBytes / 5 / layout_.format.bytes(), 1, depth);
        const std::uint64_t first = place - place % depth % most;
        return {frame - (place - first),
                std::min({most, depth - first % depth, axis.length - first})};
    }

    void decodeBlocks(std::size_t frame, const Rect& area, Image& into) override {
        into.reset(layout_.format.resized(area.size()));
        const Size block = storedGrid(frame).block;
        const std::pair<std::size_t, std::size_t> slab = slabOf(frame);
        for (int y = area.y; y < area.bottom(); y += block.height) {
            for (int x = area.x; x < area.right(); x += block.width) {
                const Rect part = intersect({x, y, block.width, block.height}, area);
                const MutableImageView target = into.view().crop(part.moved(-area.x, -area.y));
                if (slab.second == 1) {
                    gather(frame, part, target);
                    continue;
                }
                const ImageFormat stacked = layout_.format.resized(
                    {part.width, part.height * static_cast<int>(slab.second)});
                const auto planes =
                    slabs_.kept(slab.first, y, x, stacked.bytes(), [&](Image& pixels) {
                        pixels.reset(stacked);
                        gather(slab.first, part, pixels.view());
                    });
                copyPixels(
                    planes->view().crop({0, static_cast<int>(frame - slab.first) * part.height,
                                         part.width, part.height}),
                    target);
            }
        }
    }

    /// One block of that frame and, if `into` is taller, of the next ones below it.
    void gather(std::size_t frame, const Rect& block, MutableImageView into) {
        ZarrIndex place(array_.shape.size());
        std::uint64_t start = 0;
        std::uint64_t rest = frame;
        for (auto axis = layout_.frameAxes.rbegin(); axis != layout_.frameAxes.rend(); ++axis) {
            place[*axis->index] = rest % axis->length / chunkAlong(*axis);
            start += rest % axis->length % chunkAlong(*axis) * strideAlong(*axis);
            rest /= axis->length;
        }
        place[*layout_.rows.index] = static_cast<std::uint64_t>(block.y) / chunkAlong(layout_.rows);
        place[*layout_.columns.index] =
            static_cast<std::uint64_t>(block.x) / chunkAlong(layout_.columns);
        const std::uint64_t together = chunkAlong(layout_.channels);
        for (std::uint64_t first = 0; first < layout_.channels.length; first += together) {
            if (layout_.channels.index) {
                place[*layout_.channels.index] = first / together;
            }
            const std::uint64_t channels = std::min(together, layout_.channels.length - first);
            if (const std::optional<Buffer> chunk = samplesOf(place)) {
                placeChunk(chunk->data() + start * bytesPerSample(into.format.type), block.height,
                           first, channels, into);
            } else {
                fillChannels(first, channels, into);
            }
        }
    }

    /// In the frame's own sample type.
    std::optional<Buffer> samplesOf(const ZarrIndex& place) {
        std::optional<Buffer> stored = array_.readChunk(place);
        if (!stored || array_.type.native()) {
            return stored;
        }
        const std::size_t count = stored->size() / array_.type.bytes;
        Buffer samples(count * bytesPerSample(layout_.format.type));
        if (!decodeSamples(stored->data(), array_.type, count,
                           reinterpret_cast<std::byte*>(samples.data()))) {
            warnOnce(array_.type.lossWarning());
        }
        return samples;
    }

    void placeChunk(const std::uint8_t* chunk, int height, std::size_t first, std::size_t channels,
                    MutableImageView into) const {
        const std::size_t size = bytesPerSample(into.format.type);
        const auto width = static_cast<std::size_t>(into.format.width);
        const std::size_t column = strideAlong(layout_.columns) * size;
        const std::size_t channel = strideAlong(layout_.channels) * size;
        const std::size_t plane = strideAlong(depthAxis()) * size;
        const bool packed = column == into.format.pixelBytes() && channels * size == column &&
                            (channels == 1 || channel == size);
        for (int y = 0; y < into.format.height; ++y) {
            const std::uint8_t* row =
                chunk + static_cast<std::size_t>(y / height) * plane +
                static_cast<std::size_t>(y % height) * strideAlong(layout_.rows) * size;
            if (packed) {
                std::memcpy(into.row(y), row, width * column);
            }
            for (std::size_t c = 0; !packed && c < channels; ++c) {
                copyStrided(row + c * channel, column, into.row(y) + (first + c) * size,
                            into.format.pixelBytes(), size, width);
            }
        }
    }

    void fillChannels(std::size_t first, std::size_t channels, MutableImageView into) const {
        withAnySampleType(into.format.type, [&]<typename Sample>(Sample) {
            const auto ink = toSample<Sample>(array_.fill);
            for (int y = 0; y < into.format.height; ++y) {
                Sample* pixel = into.row<Sample>(y) + first;
                for (int x = 0; x < into.format.width; ++x, pixel += into.format.channels) {
                    std::fill_n(pixel, channels, ink);
                }
            }
        });
    }

    ZarrArray array_;
    NpyLayout layout_;
    BlockReader slabs_;
};

} // namespace

bool isZarrImage(const std::string& folder) try {
    return ZarrNode(storeInFolder(folder), "").isImage();
} catch (const Error&) {
    // Opening it tells of the fault, unless the folder itself is closed.
    return fileStatus(folder + "/.").kind == FileKind::Folder;
}

std::unique_ptr<ImageFile> openZarr(const std::string& folder, const ReadOptions& options) {
    return openZarr(folder, storeInFolder(folder), options);
}

std::unique_ptr<ImageFile> openZarr(const std::string& name, const ZarrStore& store,
                                    const ReadOptions& options) try {
    for (const char* path : {"", "0/"}) {
        if (const ZarrNode node(store, path); node.isImage()) {
            const ZarrImage image(node);
            requireLevel(options.level, image.paths.size());
            return std::make_unique<ZarrFile>(name, store, image, options);
        }
    }
    return nullptr;
} catch (const FileError&) {
    throw;
} catch (const Error& error) {
    throw BadImage(fmt::format("its Zarr metadata is damaged ({}); save it again",
                               printableExcerpt(error.what())));
}

} // namespace txs::io
