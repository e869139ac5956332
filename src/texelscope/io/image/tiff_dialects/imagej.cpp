// ImageJ's description has a "key=value" on each line. Bio-Formats, Micro-Manager and tifffile
// write it too.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include <fmt/core.h>
#include <tiff.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_dialects/dialect.hpp"
#include "io/image/tiff_dialects/imagej_extras.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io {
namespace {

/// A description is a Java properties file, in which "\u00B5" is a character.
std::string withoutJavaEscapes(std::string_view text) {
    std::string units;
    for (const char16_t unit : toUtf16(text)) {
        appendUnsigned(units, unit, 2, std::endian::little);
        constexpr std::size_t escapeBytes = 12;
        const std::size_t start = units.size() - escapeBytes;
        if (units.size() >= escapeBytes && units[start] == '\\' && units[start + 2] == 'u') {
            const std::string digits = fromUtf16(std::string_view(units).substr(start + 4), false);
            std::uint16_t code = 0;
            if (std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr ==
                digits.data() + digits.size()) {
                units.resize(start);
                appendUnsigned(units, code, 2, std::endian::little);
            }
        }
    }
    return fromUtf16(units, false);
}

/// The brightest colour of a table that rises from black. Any other table has no one colour.
template <typename Entries>
std::optional<std::uint32_t> rampColor(const Entries& table, int shift) {
    if (table.size() != imagej_extras::colorTableEntries) {
        return std::nullopt;
    }
    std::uint32_t color = 0;
    for (std::size_t start = 0; start < table.size(); start += 256) {
        const auto at = [&](std::size_t i) {
            return static_cast<std::uint8_t>(table[start + i] >> shift);
        };
        if (at(0) != 0 || std::abs(2 * at(128) - at(255)) > 4) {
            return std::nullopt;
        }
        color = color << 8 | at(255);
    }
    return color;
}

class ImageJReader {
public:
    ImageJReader(TiffSource& source, std::string_view description)
        : source_(source), description_(description), channels_(count("channels")),
          slices_(count("slices")), frames_(count("frames")),
          images_(field("images").empty() ? stated() : count("images")) {}

    void read() {
        if (countsSamplesAsChannels()) {
            const std::uint64_t samples = source_.first.samples;
            images_ /= images_ == stated() ? samples : 1;
            channels_ /= samples;
        }
        TiffSeries& series = source_.layout.series.emplace_back(planes());
        series.storedPalette = true;
        arrange(series, series.blockStep > 0 ? images_ : series.pages.size());
        readCalibration(series);
        source_.tolerate("ImageJ scale", [&] {
            readImageJScale([&](const char* name) { return withoutJavaEscapes(field(name)); },
                            source_.tags, series.metadata);
        });
        source_.tolerate("list of frame times", [&] { readTimes(series); });
        source_.tolerate("list of ImageJ labels and colours", [&] { readChannels(series); });
    }

private:
    [[nodiscard]] std::string_view field(std::string_view name) const {
        return valueOnLine(description_, name);
    }

    /// 1 where it is absent.
    [[nodiscard]] std::uint64_t count(std::string_view name) const {
        const std::string_view text = field(name);
        std::uint64_t value = text.empty() ? 1 : 0;
        std::from_chars(text.data(), text.data() + text.size(), value);
        if (value == 0) {
            source_.notice(fmt::format("its ImageJ count of {} is ignored, since it is '{}'", name,
                                       printableExcerpt(text)));
        }
        return std::max<std::uint64_t>(value, 1);
    }

    [[nodiscard]] std::uint64_t stated() const {
        return saturatingProduct(channels_, saturatingProduct(slices_, frames_));
    }

    [[nodiscard]] std::uint64_t bytesFromFirstPixel() const {
        return source_.file.size() - std::min(source_.first.dataOffset, source_.file.size());
    }

    /// Bio-Formats counts R, G and B as channels, and ImageJ does so for 48-bit colour. But a
    /// hyperstack may also have several channels of colour pages, so the pages decide.
    [[nodiscard]] bool countsSamplesAsChannels() const {
        const TiffDirectory& first = source_.first;
        if (first.samples < 2 || channels_ % first.samples != 0) {
            return false;
        }
        if (first.bits > 8 && channels_ == first.samples) {
            return true;
        }
        const std::size_t pages = source_.fullSizePages().size();
        const std::uint64_t planeBytes = barePlaneBytes(first);
        return pages == 1 && planeBytes > 0 ? bytesFromFirstPixel() / planeBytes < stated()
                                            : pages < stated();
    }

    /// ImageJ writes all the pixels in one block, after the first directory, and past 4 GB it
    /// writes no other. A program that saves the file again keeps the description but not that.
    [[nodiscard]] TiffSeries planes() const {
        const TiffDirectory& first = source_.first;
        const TiffPages& firstTwo = source_.chain.read(2);
        const std::uint64_t planeBytes = barePlaneBytes(first);
        const std::uint64_t blockBytes = saturatingProduct(planeBytes, images_);
        const auto inBlock = [&](const TiffDirectory& page) {
            return page.offset >= first.dataOffset && page.offset - first.dataOffset < blockBytes;
        };
        if (images_ == 1 || planeBytes == 0 ||
            std::any_of(firstTwo.begin(), firstTwo.end(), inBlock) ||
            (firstTwo.size() > 1 && firstTwo[1].dataOffset != first.dataOffset + planeBytes)) {
            return TiffSeries(source_.fullSizePages());
        }
        requireBytes(blockBytes, bytesFromFirstPixel());
        TiffSeries series({first});
        series.blockStep = planeBytes;
        return series;
    }

    void arrange(TiffSeries& series, std::uint64_t planes) const {
        if (planes == stated()) {
            std::string order = lowerCase(field("order"));
            if (!std::ranges::is_permutation(order, std::string_view("czt"))) {
                order = "czt";
            }
            std::vector<TiffAxis> axes(3);
            axes.at(2 - order.find('c')) = {'C', channels_};
            axes.at(2 - order.find('z')) = {'Z', slices_};
            axes.at(2 - order.find('t')) = {'T', frames_};
            series.arrange(axes);
            return;
        }
        const std::uint64_t channels = planes % channels_ == 0 ? channels_ : 1;
        series.arrange({{'I', planes / channels}, {'C', channels}});
        if ((images_ > 1 && planes != images_) || channels != channels_ || slices_ * frames_ > 1) {
            source_.notice(fmt::format(
                "its ImageJ description gives {} planes in {} channels, but it holds {}; they are "
                "read as {} frames",
                planes == images_ ? stated() : images_, channels_, planes, series.frames()));
        }
    }

    void readCalibration(TiffSeries& series) const {
        constexpr std::string_view straightLine = "0";
        constexpr std::string_view none = "20";
        const std::string_view function = field("cf");
        const auto isLine = [&](double offset) {
            return function == straightLine && parseNumber(field("c0")) == offset &&
                   parseNumber(field("c1")) == 1;
        };
        if (isLine(-32768) && source_.first.bits == 16) {
            series.offsetSigned = source_.first.sampleFormat == SAMPLEFORMAT_UINT;
        } else if (!function.empty() && function != none && !isLine(0)) {
            Calibration calibration{-1,
                                    {},
                                    withoutJavaEscapes(field("vunit")),
                                    field("zeroclip") == "true",
                                    source_.first.photometric == PHOTOMETRIC_MINISWHITE};
            std::from_chars(function.data(), function.data() + function.size(),
                            calibration.function);
            constexpr std::size_t mostCoefficients = 5;
            for (std::vector<double>& all = calibration.coefficients;
                 all.size() < mostCoefficients;) {
                const std::optional<double> next =
                    parseNumber(field(fmt::format("c{}", all.size())));
                if (!next) {
                    break;
                }
                all.push_back(*next);
            }
            keepCalibration(std::move(calibration), series);
        }
    }

    void keepCalibration(Calibration calibration, TiffSeries& series) const {
        const TiffDirectory& page = source_.first;
        // ImageJ applies none to colour, or to more than 16 bits.
        if (page.bits > 16 || (page.bits <= 8 && page.samples > 1)) {
            return;
        }
        if (page.sampleFormat == SAMPLEFORMAT_UINT &&
            calibration.suits(page.bits > 8 ? SampleType::U16 : SampleType::U8)) {
            series.metadata.calibration = std::move(calibration);
        } else {
            source_.notice(
                "its ImageJ intensity calibration is of no kind that ImageJ has for such "
                "samples; figures are of the stored values");
        }
    }

    /// ImageJ has only an interval, so this key is our own.
    void readTimes(TiffSeries& series) const {
        std::vector<double> times;
        for (std::string_view rest = field("times"); !rest.empty();) {
            const std::size_t comma = std::min(rest.find(','), rest.size());
            times.push_back(parseNumber(rest.substr(0, comma)).value_or(NAN));
            rest.remove_prefix(std::min(comma + 1, rest.size()));
        }
        series.metadata.frameTimes = timesFromFirst(std::move(times));
    }

    using Blocks = std::map<std::uint64_t, std::vector<std::string_view>>;

    [[nodiscard]] Blocks blocksByKind(std::string_view bytes) const {
        const std::vector<std::uint64_t> sizes = source_.tags.wholes(imagej_extras::sizesTag);
        const auto word = [&](std::uint64_t at) {
            return headerField(bytes, at, 4, source_.tags.order());
        };
        Blocks blocks;
        if (sizes.empty() || word(0) != imagej_extras::signature) {
            return blocks;
        }
        std::uint64_t start = sizes[0];
        for (std::size_t at = 4, next = 1; at + 8 <= sizes[0]; at += 8) {
            for (std::uint64_t left = word(at + 4); left > 0; --left, start += sizes[next++]) {
                if (next == sizes.size() || start > bytes.size()) {
                    failTruncated();
                }
                blocks[word(at)].push_back(bytes.substr(start, sizes[next]));
            }
        }
        return blocks;
    }

    /// A label is a channel's name if all the channel's planes have it.
    [[nodiscard]] std::string channelName(const TiffSeries& series, std::size_t channel,
                                          std::span<const std::string_view> labels) const {
        if (labels.size() != series.frames() * series.channels()) {
            return {};
        }
        const std::string_view label = labels[series.position(0, channel)];
        for (std::size_t frame = 1; frame < series.frames(); ++frame) {
            if (labels[series.position(frame, channel)] != label) {
                return {};
            }
        }
        const std::string text = fromUtf16(label, source_.tags.order() == std::endian::big);
        return text.substr(0, text.find('\n'));
    }

    void readChannels(TiffSeries& series) const {
        constexpr std::array<std::uint32_t, 7> defaults{0xFF0000, 0x00FF00, 0x0000FF, 0xFFFFFF,
                                                        0x00FFFF, 0xFF00FF, 0xFFFF00};
        if (series.channels() > mostChannels) {
            return;
        }
        const std::string bytes = source_.tags.bytes(source_.tags.find(imagej_extras::blocksTag));
        Blocks blocks = blocksByKind(bytes);
        const std::vector<std::string_view>& tables = blocks[imagej_extras::colorTables];
        for (std::size_t c = 0; c < series.channels(); ++c) {
            ChannelLabel& channel = series.metadata.channels.emplace_back();
            channel.name = channelName(series, c, blocks[imagej_extras::labels]);
            if (c < tables.size()) {
                channel.color = rampColor(tables[c], 0);
            } else if (series.channels() == 1) {
                channel.color = rampColor(source_.tags.wholes(TIFFTAG_COLORMAP), 8);
            } else if (isAnyOf(field("mode"), {"composite", "color"}) && c < defaults.size()) {
                channel.color = defaults[c];
            }
        }
    }

    TiffSource& source_;
    std::string_view description_;
    std::uint64_t channels_, slices_, frames_, images_;
};

} // namespace

bool looksLikeImageJ(std::string_view description) {
    return description.starts_with("ImageJ=") || description.starts_with("SCIFIO=");
}

void readImageJScale(const TiffFields& fields, const TiffTags& tags, Metadata& metadata) {
    const std::string unit = fields("unit");
    const double x = tags.reciprocal(TIFFTAG_XRESOLUTION).value_or(1);
    std::optional<PixelSize> size =
        checkedPixelSize(x, tags.reciprocal(TIFFTAG_YRESOLUTION).value_or(x), unit);
    const auto inUnit = [&](double length, const char* name) {
        const std::string own = fields(name);
        const std::optional<double> result = convertLength(length, own.empty() ? unit : own, unit);
        if (!result) {
            throw Error(fmt::format("{} cannot be turned into {}", excerpt(own), excerpt(unit)));
        }
        return *result;
    };
    if (size) {
        size->y = inUnit(size->y, "yunit");
        metadata.pixelSize = size;
        if (const std::optional<double> spacing = statedSize(fields("spacing"))) {
            metadata.pixelSize->z = inUnit(std::abs(*spacing), "zunit");
        }
    }
    if (const std::optional<double> interval = statedSize(fields("finterval"))) {
        const std::string timeUnit = fields("tunit");
        metadata.interval = checkedInterval(*interval, timeUnit.empty() ? "s" : timeUnit);
    }
}

bool readImageJDialect(TiffSource& source) {
    const std::string_view description = source.description(looksLikeImageJ);
    if (!description.empty()) {
        ImageJReader(source, description).read();
    }
    return !description.empty();
}

} // namespace txs::io
