// A MetaMorph stack (.stk) has one directory. Its private tags count the planes, whose pixels
// follow those of the first. MetaMorph's later files are plain pages with XML descriptions.
#include <algorithm>
#include <cmath>

#include <pugixml.hpp>
#include <tiff.h>

#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_dialects/dialect.hpp"

namespace txs::io {
namespace {

/// Pairs of a number and a value, or the value's offset.
constexpr unsigned stkSettingsTag = 33628;
/// Six longs for each plane: its Z step as a fraction, then the day and millisecond of its making,
/// and of its last change.
constexpr unsigned stkPlanesTag = 33629;

double stkFraction(std::string_view bytes, std::size_t at) {
    const auto below = static_cast<double>(headerField(bytes, at + 4, 4));
    return below == 0 ? 0 : static_cast<std::int32_t>(headerField(bytes, at, 4)) / below;
}

/// From the start of one plane to the next, or 0 unless its strips are bare and in one piece.
std::uint64_t stkPlaneStep(const TiffSource& source) {
    const std::vector<std::uint64_t> offsets = source.tags.wholes(TIFFTAG_STRIPOFFSETS);
    const std::vector<std::uint64_t> sizes = source.tags.wholes(TIFFTAG_STRIPBYTECOUNTS);
    const std::uint64_t bare = barePlaneBytes(source.first);
    std::uint64_t step = 0;
    for (std::size_t i = 0; i < std::min(offsets.size(), sizes.size()); step += sizes[i++]) {
        if (offsets[i] != offsets[0] + step) {
            return 0;
        }
    }
    return bare == 0 ? 0 : std::max(step, bare);
}

std::optional<PixelSize> stkPixelSize(const TiffTags& tags) {
    enum Setting : std::uint8_t { Calibrated = 3, X, Y, Unit };
    const TiffTag* tag = tags.find(stkSettingsTag);
    if (tag == nullptr || tag->type != TIFF_LONG || tag->within) {
        return std::nullopt;
    }
    const std::string pairs = tags.bytesAt(tag->offset, saturatingProduct(tag->count, 8));
    std::array<std::uint64_t, Unit + 1> values{};
    for (std::size_t at = 0; at < pairs.size(); at += 8) {
        if (const std::uint64_t setting = headerField(pairs, at, 4); setting < values.size()) {
            values[setting] = headerField(pairs, at + 4, 4);
        }
    }
    if (std::find(values.begin() + Calibrated, values.end(), 0) != values.end()) {
        return std::nullopt;
    }
    const std::string unit =
        tags.bytesAt(values[Unit] + 4, headerField(tags.bytesAt(values[Unit], 4), 0, 4));
    return checkedPixelSize(stkFraction(tags.bytesAt(values[X], 8), 0),
                            stkFraction(tags.bytesAt(values[Y], 8), 0),
                            unit.substr(0, unit.find('\0')));
}

/// Planes are slices if each has a Z step, and else time points if each has a new time.
void readStkAxis(const TiffTags& tags, const TiffTag& planes, TiffSeries& series) {
    constexpr std::size_t planeBytes = 24;
    constexpr double dayMilliseconds = 86'400'000;
    const std::string table =
        tags.bytesAt(planes.offset, saturatingProduct(planes.count, planeBytes));
    const auto sinceFirst = [&](std::size_t at, std::size_t field) {
        return static_cast<double>(headerField(table, at + field, 4)) -
               static_cast<double>(headerField(table, field, 4));
    };
    bool slices = true;
    std::vector<double> times;
    for (std::size_t at = 0; at < table.size(); at += planeBytes) {
        slices &= stkFraction(table, at) != 0;
        times.push_back((sinceFirst(at, 8) * dayMilliseconds + sinceFirst(at, 12)) / 1000);
    }
    const bool timed = std::adjacent_find(times.begin(), times.end()) == times.end();
    series.arrange({{slices ? 'Z' : timed ? 'T' : 'I', planes.count}});
    series.metadata.frameTimes = timesFromFirst(std::move(times));
    if (slices && series.metadata.pixelSize) {
        series.metadata.pixelSize->z = std::abs(stkFraction(table, 0));
    }
}

void readStk(TiffSource& source, const TiffTag& planes) {
    TiffSeries& series = source.layout.series.emplace_back(source.fullSizePages());
    series.storedPalette = true;
    if (planes.count > 1 && series.pages.size() == 1) {
        series.blockStep = stkPlaneStep(source);
        if (series.blockStep == 0) {
            failUnsupported("a compressed MetaMorph stack");
        }
        requireBytes(saturatingProduct(series.blockStep, planes.count),
                     source.file.size() - std::min(source.first.dataOffset, source.file.size()));
        series.arrange({{'I', planes.count}});
    }
    source.tolerate("MetaMorph calibration",
                    [&] { series.metadata.pixelSize = stkPixelSize(source.tags); });
    if (series.frames() == planes.count) {
        source.tolerate("MetaMorph list of planes",
                        [&] { readStkAxis(source.tags, planes, series); });
    }
}

bool looksLikeMetaSeries(std::string_view description) {
    return description.starts_with("<MetaData>");
}

void readMetaSeries(TiffSource& source, std::string_view description) {
    Metadata& metadata = source.layout.series.emplace_back(source.fullSizePages()).metadata;
    pugi::xml_document document;
    document.load_buffer(description.data(), description.size());
    const auto property = [&](std::string_view id) -> std::string_view {
        return document
            .find_node([&](pugi::xml_node node) { return node.attribute("id").as_string() == id; })
            .attribute("value")
            .as_string();
    };
    source.tolerate("MetaMorph calibration", [&] {
        if (property("spatial-calibration-state") == "on") {
            metadata.pixelSize =
                checkedPixelSize(statedSize(property("spatial-calibration-x")).value_or(0),
                                 statedSize(property("spatial-calibration-y")).value_or(0),
                                 property("spatial-calibration-units"));
        }
    });
}

} // namespace

bool readMetaMorphDialect(TiffSource& source) {
    const TiffTag* planes = source.tags.find(stkPlanesTag);
    // Prairie View adds these tags to its OME files, with values that mean nothing.
    if (planes != nullptr && planes->type == TIFF_RATIONAL &&
        source.description(looksLikeOme).empty()) {
        readStk(source, *planes);
    } else if (const std::string_view xml = source.description(looksLikeMetaSeries); !xml.empty()) {
        readMetaSeries(source, xml);
    }
    return !source.layout.series.empty();
}

} // namespace txs::io
