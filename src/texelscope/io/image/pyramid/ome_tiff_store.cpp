// The tiles come first, as they are made. The directories follow, from the last to the first, so
// that each knows where those are that it points to.
#include <map>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "io/file.hpp"
#include "io/image/pyramid/tile_store.hpp"
#include "io/image/tiff_meaning.hpp"
#include "io/image/tiff_output.hpp"

namespace txs::io {
namespace {

constexpr std::size_t bigWord = 8;

std::string omeTypeOf(const PyramidLayout& layout) {
    const SampleType type = layout.format.type;
    if (type == SampleType::F32 || type == SampleType::F64) {
        return type == SampleType::F32 ? "float" : "double";
    }
    if (isFloating(type) || bytesPerSample(type) == 8) {
        throw FileError(layout.path,
                        fmt::format("OME-TIFF has no {} samples; write .zarr", toString(type)));
    }
    return fmt::format("{}int{}", isSignedInteger(type) ? "" : "u", 8 * bytesPerSample(type));
}

std::string omeDescription(const PyramidLayout& layout, const TiffPageForm& form) {
    const Metadata& metadata = layout.metadata;
    pugi::xml_document document;
    const auto set = [](pugi::xml_node node, const std::string& name, const auto& value) {
        node.append_attribute(name.c_str()) = fmt::format("{}", value).c_str();
    };
    pugi::xml_node ome = document.append_child("OME");
    set(ome, "xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06");
    pugi::xml_node image = ome.append_child("Image");
    set(image, "ID", "Image:0");
    pugi::xml_node pixels = image.append_child("Pixels");
    set(pixels, "ID", "Pixels:0");
    set(pixels, "DimensionOrder", "XYCZT");
    set(pixels, "Type", omeTypeOf(layout));
    set(pixels, "SizeX", layout.format.width);
    set(pixels, "SizeY", layout.format.height);
    set(pixels, "SizeC", layout.format.channels);
    set(pixels, "SizeZ", layout.depth());
    set(pixels, "SizeT", layout.frames / layout.depth());
    set(pixels, "Interleaved", form.page().channels > 1);
    if (const std::optional<PixelSize>& size = metadata.pixelSize) {
        for (const auto& [axis, length] :
             {std::pair("X", std::optional(size->x)), {"Y", size->y}, {"Z", size->z}}) {
            if (length && convertLength(1, size->unit, "m")) {
                set(pixels, fmt::format("PhysicalSize{}", axis), *length);
                set(pixels, fmt::format("PhysicalSize{}Unit", axis),
                    size->unit == "inch" ? "in" : size->unit);
            }
        }
    }
    if (const std::optional<double> interval = metadata.meanInterval()) {
        set(pixels, "TimeIncrement", *interval);
    }
    const auto pages = static_cast<std::size_t>(layout.format.channels / form.page().channels);
    for (std::size_t page = 0; page < pages; ++page) {
        const pugi::xml_node channel = pixels.append_child("Channel");
        set(channel, "ID", fmt::format("Channel:0:{}", page));
        set(channel, "SamplesPerPixel", form.page().channels);
        if (metadata.channels.size() == pages) {
            const ChannelLabel& label = metadata.channels[page];
            set(channel, "Name", label.name);
            if (label.color) {
                set(channel, "Color", static_cast<std::int32_t>(*label.color << 8 | 0xFF));
            }
        }
    }
    set(pixels.append_child("TiffData"), "PlaneCount", pages * layout.frames);
    std::ostringstream text;
    document.save(text, "", pugi::format_raw, pugi::encoding_utf8);
    return text.str();
}

class OmeTiffStore final : public TileStore {
public:
    explicit OmeTiffStore(const PyramidLayout& layout)
        : layout_(layout), form_(layout.format, layout.metadata),
          described_{TiffEntry::text(TIFFTAG_IMAGEDESCRIPTION, omeDescription(layout, form_))},
          file_(layout.path) {
        addMeaningEntries(form_.page(), layout.metadata, described_);
        write(tiffHeader(0, bigWord));
    }

    [[nodiscard]] bool storesChannelsApart() const override { return form_.hasChannelPages(); }
    [[nodiscard]] bool storesDifferences() const override {
        return !isFloating(layout_.format.type);
    }

    void put(const TilePlace& place, std::string_view bytes) override {
        const Size level = layout_.levels[place.level];
        const Size grid{divideRoundingUp(level.width, pyramidTileSide),
                        divideRoundingUp(level.height, pyramidTileSide)};
        Tiles& tiles = pages_[{place.frame, place.plane}][place.level];
        tiles.offsets.resize(static_cast<std::size_t>(grid.area()));
        tiles.bytes.resize(tiles.offsets.size());
        const auto at = static_cast<std::size_t>(Size{grid.width, place.row}.area() + place.column);
        tiles.offsets[at] = write(bytes);
        tiles.bytes[at] = bytes.size();
    }

    void finish() override {
        write(std::string(end_ % 2, '\0'));
        std::uint64_t next = 0;
        for (auto page = pages_.rbegin(); page != pages_.rend(); ++page) {
            std::vector<std::uint64_t> smaller;
            for (std::size_t level = 1; level < layout_.levels.size(); ++level) {
                smaller.push_back(
                    write(tiffDirectory(tagsOf(page->second.at(level), level), end_, 0, bigWord)));
            }
            std::vector<TiffEntry> tags = tagsOf(page->second.at(0), 0);
            if (!smaller.empty()) {
                tags.push_back(TiffEntry::wholes(TIFFTAG_SUBIFD, TIFF_LONG8, smaller));
                tags.back().type = TIFF_IFD8;
            }
            if (std::next(page) == pages_.rend()) {
                tags.insert(tags.end(), described_.begin(), described_.end());
            }
            next = write(tiffDirectory(std::move(tags), end_, next, bigWord));
        }
        const std::string header = tiffHeader(next, bigWord);
        file_.writeAt(0, std::as_bytes(std::span(header)));
        file_.commit();
    }

private:
    struct Tiles {
        std::vector<std::uint64_t> offsets;
        std::vector<std::uint64_t> bytes;
    };

    /// Returns where they start.
    std::uint64_t write(std::string_view bytes) {
        file_.write(std::as_bytes(std::span(bytes)));
        return std::exchange(end_, end_ + bytes.size());
    }

    [[nodiscard]] std::vector<TiffEntry> tagsOf(const Tiles& tiles, std::size_t level) const {
        const auto one = [](std::uint16_t number, TIFFDataType type, int value) {
            return TiffEntry::wholes(number, type, {static_cast<std::uint64_t>(value)});
        };
        std::vector<TiffEntry> tags = form_.tags(layout_.levels[level]);
        tags.insert(tags.end(),
                    {one(TIFFTAG_SUBFILETYPE, TIFF_LONG, level > 0 ? FILETYPE_REDUCEDIMAGE : 0),
                     one(TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_ADOBE_DEFLATE),
                     one(TIFFTAG_PREDICTOR, TIFF_SHORT,
                         storesDifferences() ? PREDICTOR_HORIZONTAL : PREDICTOR_NONE),
                     one(TIFFTAG_TILEWIDTH, TIFF_LONG, pyramidTileSide),
                     one(TIFFTAG_TILELENGTH, TIFF_LONG, pyramidTileSide),
                     TiffEntry::wholes(TIFFTAG_TILEOFFSETS, TIFF_LONG8, tiles.offsets),
                     TiffEntry::wholes(TIFFTAG_TILEBYTECOUNTS, TIFF_LONG8, tiles.bytes)});
        return tags;
    }

    const PyramidLayout& layout_;
    TiffPageForm form_;
    std::vector<TiffEntry> described_;
    AtomicFile file_;
    std::uint64_t end_ = 0;
    /// By frame and plane, and then by level.
    std::map<std::pair<std::size_t, int>, std::map<std::size_t, Tiles>> pages_;
};

} // namespace

std::unique_ptr<TileStore> createOmeTiff(const PyramidLayout& layout) {
    return std::make_unique<OmeTiffStore>(layout);
}

} // namespace txs::io
