// The tiles come first, as they are made. The directories follow, from the last to the first, so
// that each knows where those are that it points to.
#include <map>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "core/arithmetic.hpp"
#include "io/file.hpp"
#include "io/image/pyramid/tile_store.hpp"
#include "io/image/tiff_meaning.hpp"
#include "io/image/tiff_output.hpp"

namespace txs::io {
namespace {

constexpr std::size_t bigWord = 8;

template <typename Value>
void setOme(pugi::xml_node node, const std::string& name, const Value& value) {
    node.append_attribute(name.c_str()) = fmt::format("{}", value).c_str();
}

/// Which page holds each plane, and when it was taken.
void describePlanes(const PyramidLayout& layout, std::size_t pagesInFrame, pugi::xml_node pixels) {
    if (!layout.masked) {
        setOme(pixels.append_child("TiffData"), "PlaneCount", pagesInFrame * layout.frames);
    }
    for (std::size_t frame = 0; layout.masked && frame < layout.frames; ++frame) {
        const pugi::xml_node data = pixels.append_child("TiffData");
        setOme(data, "IFD", frame * (1 + layout.levels.size()));
        setOme(data, "FirstZ", frame % layout.depth());
        setOme(data, "FirstT", frame / layout.depth());
        setOme(data, "PlaneCount", 1);
    }
    const std::vector<double>& times = layout.metadata.frameTimes;
    for (std::size_t page = 0; page < times.size() * pagesInFrame; ++page) {
        const std::size_t frame = page / pagesInFrame;
        const pugi::xml_node plane = pixels.append_child("Plane");
        setOme(plane, "TheC", page % pagesInFrame);
        setOme(plane, "TheZ", frame % layout.depth());
        setOme(plane, "TheT", frame / layout.depth());
        setOme(plane, "DeltaT", times[frame]);
    }
}

std::string omeDescription(const PyramidLayout& layout, const TiffPageForm& form) {
    const Metadata& metadata = layout.metadata;
    pugi::xml_document document;
    pugi::xml_node ome = document.append_child("OME");
    setOme(ome, "xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06");
    pugi::xml_node image = ome.append_child("Image");
    setOme(image, "ID", "Image:0");
    pugi::xml_node pixels = image.append_child("Pixels");
    setOme(pixels, "ID", "Pixels:0");
    setOme(pixels, "DimensionOrder", "XYCZT");
    setOme(pixels, "Type", omeTypeOf(layout.format.type));
    setOme(pixels, "SizeX", layout.format.width);
    setOme(pixels, "SizeY", layout.format.height);
    setOme(pixels, "SizeC", layout.format.channels);
    setOme(pixels, "SizeZ", layout.depth());
    setOme(pixels, "SizeT", layout.frames / layout.depth());
    setOme(pixels, "Interleaved", form.page().channels > 1);
    if (const std::optional<PixelSize>& size = metadata.pixelSize) {
        for (const auto& [axis, length] :
             {std::pair("X", std::optional(size->x)), {"Y", size->y}, {"Z", size->z}}) {
            if (length && convertLength(1, size->unit, "m")) {
                setOme(pixels, fmt::format("PhysicalSize{}", axis), *length);
                setOme(pixels, fmt::format("PhysicalSize{}Unit", axis),
                       size->unit == "inch" ? "in" : size->unit);
            }
        }
    }
    if (const std::optional<double> interval = metadata.meanInterval()) {
        setOme(pixels, "TimeIncrement", *interval);
    }
    const auto pages = static_cast<std::size_t>(layout.format.channels / form.page().channels);
    for (std::size_t page = 0; page < pages; ++page) {
        const pugi::xml_node channel = pixels.append_child("Channel");
        setOme(channel, "ID", fmt::format("Channel:0:{}", page));
        setOme(channel, "SamplesPerPixel", form.page().channels);
        if (metadata.channels.size() == pages) {
            const ChannelLabel& label = metadata.channels[page];
            setOme(channel, "Name", label.name);
            if (label.color) {
                setOme(channel, "Color", static_cast<std::int32_t>(*label.color << 8 | 0xFF));
            }
        }
    }
    describePlanes(layout, pages, pixels);
    std::ostringstream text;
    document.save(text, "", pugi::format_raw, pugi::encoding_utf8);
    return text.str();
}

class OmeTiffStore final : public TileStore {
public:
    explicit OmeTiffStore(const PyramidLayout& layout)
        : layout_(layout), form_(layout.format, layout.metadata, layout.masked),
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
            if (layout_.masked && page->first.second == 1) {
                // GDAL looks for the masks of all levels after the page, and not below it.
                for (std::size_t level = layout_.levels.size(); level-- > 0;) {
                    next = write(tiffDirectory(tagsOf(page->second.at(level), level, true), end_,
                                               next, bigWord));
                }
                continue;
            }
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

    [[nodiscard]] std::vector<TiffEntry> tagsOf(const Tiles& tiles, std::size_t level,
                                                bool mask = false) const {
        const auto one = [](std::uint16_t number, TIFFDataType type, int value) {
            return TiffEntry::wholes(number, type, {static_cast<std::uint64_t>(value)});
        };
        const Size size = layout_.levels[level];
        std::vector<TiffEntry> tags =
            mask ? std::vector{one(TIFFTAG_IMAGEWIDTH, TIFF_LONG, size.width),
                               one(TIFFTAG_IMAGELENGTH, TIFF_LONG, size.height),
                               one(TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 1),
                               one(TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_MASK)}
                 : form_.tags(size);
        const int kind = (level > 0 ? FILETYPE_REDUCEDIMAGE : 0) | (mask ? FILETYPE_MASK : 0);
        tags.insert(tags.end(),
                    {one(TIFFTAG_SUBFILETYPE, TIFF_LONG, kind),
                     one(TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_ADOBE_DEFLATE),
                     one(TIFFTAG_PREDICTOR, TIFF_SHORT,
                         storesDifferences() && !mask ? PREDICTOR_HORIZONTAL : PREDICTOR_NONE),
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

std::string omeTypeOf(SampleType type) {
    if (isFloating(type)) {
        return type == SampleType::F32 ? "float" : type == SampleType::F64 ? "double" : "";
    }
    const std::size_t bits = 8 * bytesPerSample(type);
    return bits == 64 ? "" : fmt::format("{}int{}", isSignedInteger(type) ? "" : "u", bits);
}

std::unique_ptr<TileStore> createOmeTiff(const PyramidLayout& layout) {
    return std::make_unique<OmeTiffStore>(layout);
}

} // namespace txs::io
