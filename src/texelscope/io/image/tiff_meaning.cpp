#include "io/image/tiff_meaning.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "io/image/color_tags.hpp"
#include "io/image/decoder.hpp"
#include "io/image/samples.hpp"
#include "io/image/tiff_dialects/dialect.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

constexpr std::uint16_t geoKeysTag = 34735;
constexpr std::uint16_t geoKeyTextTag = 34737;
constexpr std::array<std::pair<std::uint16_t, std::vector<double> Georeference::*>, 5>
    geoNumberTags{{{33550, &Georeference::pixelScale},
                   {33922, &Georeference::tiePoints},
                   {34264, &Georeference::transformation},
                   {34736, &Georeference::keyNumbers},
                   {50844, &Georeference::camera}}};

/// Tags that are carried as they are, if they have the standard's type.
struct CarriedTag {
    std::uint16_t number;
    TIFFDataType type;
    /// It has a value for each of 256 levels, in each of three colours.
    bool ofLevels = false;

    [[nodiscard]] std::string name() const { return fmt::format("tiff:{}", number); }
    [[nodiscard]] std::size_t wordBytes() const { return type == TIFF_SHORT ? 2 : 4; }
    [[nodiscard]] std::size_t valueBytes() const { return type == TIFF_SHORT ? 2 : 8; }
};

constexpr std::array carriedTags{CarriedTag{TIFFTAG_WHITEPOINT, TIFF_RATIONAL},
                                 CarriedTag{TIFFTAG_PRIMARYCHROMATICITIES, TIFF_RATIONAL},
                                 CarriedTag{TIFFTAG_COLORMAP, TIFF_SHORT, true}};

std::string littleEndianValues(const TiffTags& tags, const TiffTag* tag, std::size_t wordBytes) {
    std::string bytes = tags.bytes(tag);
    if (tags.order() == std::endian::big) {
        swapSampleBytes(bytes.data(), wordBytes, bytes.size() / wordBytes, bytes.data());
    }
    return bytes;
}

std::vector<double> doublesOf(const TiffTags& tags, unsigned number) {
    const TiffTag* tag = tags.find(number);
    if (tag == nullptr || tag->type != TIFF_DOUBLE) {
        return {};
    }
    const std::string bytes = littleEndianValues(tags, tag, sizeof(double));
    std::vector<double> values(bytes.size() / sizeof(double));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
}

/// Without its comments, and the statistics of samples that may change.
std::string bandNotesOf(const std::string& xml) {
    pugi::xml_document document;
    document.load_string(xml.c_str());
    pugi::xml_document kept;
    pugi::xml_node root = kept.append_child("GDALMetadata");
    for (const pugi::xml_node item : document.document_element().children("Item")) {
        if (isAnyOf(item.attribute("role").as_string(),
                    {"scale", "offset", "unittype", "description", "colorinterp"})) {
            root.append_copy(item);
        }
    }
    std::ostringstream text;
    root.print(text, "", pugi::format_raw);
    return root.first_child().empty() ? "" : text.str();
}

void addGeoreference(const Georeference& map, std::vector<TiffEntry>& entries) {
    for (const auto& [number, member] : geoNumberTags) {
        entries.push_back(TiffEntry::doubles(number, map.*member));
    }
    entries.push_back(
        TiffEntry::wholes(geoKeysTag, TIFF_SHORT, {map.keys.begin(), map.keys.end()}));
    if (!map.keyText.empty()) {
        entries.push_back(TiffEntry::text(geoKeyTextTag, map.keyText));
    }
    if (!map.bands.empty()) {
        entries.push_back(TiffEntry::text(TIFFTAG_GDAL_METADATA, map.bands));
    }
}

} // namespace

void readResolution(const TiffTags& tags, bool asked, Metadata& metadata) {
    const double x = tags.real(TIFFTAG_XRESOLUTION).value_or(0);
    const double y = tags.real(TIFFTAG_YRESOLUTION).value_or(x);
    const double unit = tags.real(TIFFTAG_RESOLUTIONUNIT).value_or(RESUNIT_NONE);
    if (unit != RESUNIT_INCH && unit != RESUNIT_CENTIMETER) {
        return;
    }
    const double microns = unit == RESUNIT_INCH ? 25400 : 1e4;
    // From an atom to a metre. Tags that were never set hold 0, or all ones.
    const auto within = [&](double most) {
        return microns / x > 1e-5 && microns / y > 1e-5 && microns / x < most && microns / y < most;
    };
    if (!within(asked ? 1e6 : 10)) {
        setDotsPerInch(metadata, {x * (25400 / microns), y * (25400 / microns)});
    } else if (unit == RESUNIT_CENTIMETER && x >= 1e3) {
        metadata.pixelSize = checkedPixelSize(microns / x, microns / y, "um");
    } else {
        metadata.pixelSize = checkedPixelSize(1 / x, 1 / y, unit == RESUNIT_INCH ? "inch" : "cm");
    }
}

void readColorTags(const TiffTags& tags, TiffSeries& series) {
    const TiffDirectory& page = series.pages[0];
    std::vector<ColorTag>& kept = series.metadata.colorTags;
    series.metadata.inverted = page.photometric == PHOTOMETRIC_MINISWHITE;
    if (page.premultiplied) {
        kept.push_back({"tiff:premultiplied", "1"});
    }
    if (const TiffTag* profile = tags.find(TIFFTAG_ICCPROFILE)) {
        kept.push_back({"icc", tags.bytes(profile)});
    }
    // A table that rises to one colour is that channel's colour.
    const std::vector<ChannelLabel>& labels = series.metadata.channels;
    const bool ownTable = series.storedPalette && (labels.empty() || !labels[0].color);
    for (const CarriedTag& carried : carriedTags) {
        const TiffTag* tag = tags.find(carried.number);
        if (tag != nullptr && tag->type == carried.type &&
            (!carried.ofLevels || (ownTable && tag->count == 3 * 256))) {
            kept.push_back({carried.name(), littleEndianValues(tags, tag, carried.wordBytes())});
        }
    }
}

std::optional<Georeference> readGeoreference(const TiffTags& tags) {
    Georeference map{.keyText = tags.text(tags.find(geoKeyTextTag))};
    for (const auto& [number, member] : geoNumberTags) {
        map.*member = doublesOf(tags, number);
    }
    for (const std::uint64_t key : tags.wholes(geoKeysTag)) {
        map.keys.push_back(static_cast<std::uint16_t>(key));
    }
    if (const TiffTag* notes = tags.find(TIFFTAG_GDAL_METADATA)) {
        map.bands = bandNotesOf(tags.text(notes));
    }
    return map == Georeference{} ? std::nullopt : std::optional(std::move(map));
}

bool scalesValues(const Georeference& georeference) {
    pugi::xml_document document;
    document.load_string(georeference.bands.c_str());
    const auto items = document.document_element().children("Item");
    return std::any_of(items.begin(), items.end(), [](pugi::xml_node item) {
        const std::string_view role = item.attribute("role").as_string();
        return (role == "scale" && item.text().as_double() != 1) ||
               (role == "offset" && item.text().as_double() != 0);
    });
}

std::optional<MapExtent> mapExtentOf(const std::optional<Georeference>& georeference, Size size) {
    const auto toMap = georeference ? georeference->toMap() : std::nullopt;
    if (!toMap) {
        return std::nullopt;
    }
    const auto range = [&](std::size_t row) {
        const double across = toMap->at(3 * row) * size.width;
        const double down = toMap->at(3 * row + 1) * size.height;
        const double origin = toMap->at(3 * row + 2);
        return std::minmax({origin, origin + across, origin + down, origin + across + down});
    };
    return MapExtent{range(0).first, range(1).first, range(0).second, range(1).second};
}

void addMeaningEntries(const ImageFormat& page, const Metadata& metadata,
                       std::vector<TiffEntry>& entries) {
    std::vector<TiffEntry> more;
    if (const std::optional<Point> dots = dotsPerInch(metadata)) {
        more = {TiffEntry::reciprocal(TIFFTAG_XRESOLUTION, 1 / dots->x),
                TiffEntry::reciprocal(TIFFTAG_YRESOLUTION, 1 / dots->y),
                TiffEntry::wholes(TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, {RESUNIT_INCH})};
    }
    const std::string profile = colorProfileFor(page, metadata);
    more.push_back({TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, profile.size(), profile});
    for (const CarriedTag& carried : carriedTags) {
        const std::string values(findColorTag(metadata, carried.name()));
        if (!carried.ofLevels || page.channels == 1) {
            more.push_back(
                {carried.number, carried.type, values.size() / carried.valueBytes(), values});
        }
    }
    if (metadata.georeference) {
        addGeoreference(*metadata.georeference, more);
    }
    for (TiffEntry& entry : more) {
        if (entry.count > 0 && std::ranges::count(entries, entry.number, &TiffEntry::number) == 0) {
            entries.push_back(std::move(entry));
        }
    }
}

} // namespace txs::io
