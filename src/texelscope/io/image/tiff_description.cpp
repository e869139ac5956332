#include "io/image/tiff_description.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "io/bytes.hpp"
#include "io/image/color_tags.hpp"
#include "io/image/tiff_dialects/imagej_extras.hpp"
#include "io/text.hpp"

namespace txs::io {
namespace {

/// A description is ASCII, with Java's escapes.
std::string withJavaEscapes(std::string_view text) {
    std::string escaped;
    for (const char16_t unit : toUtf16(text)) {
        escaped += unit >= ' ' && unit <= '~' && unit != '\\'
                       ? std::string(1, static_cast<char>(unit))
                       : fmt::format("\\u{:04X}", static_cast<unsigned>(unit));
    }
    return escaped;
}

std::string colorRamp(std::uint32_t color) {
    std::string table;
    for (const unsigned shift : {16U, 8U, 0U}) {
        for (unsigned level = 0; level < 256; ++level) {
            table += static_cast<char>((level * (color >> shift & 255) + 127) / 255);
        }
    }
    return table;
}

bool anyColor(std::span<const ChannelLabel> channels) {
    return std::any_of(channels.begin(), channels.end(),
                       [](const ChannelLabel& channel) { return channel.color.has_value(); });
}

std::string imageJDescription(const ImageFormat& format, std::size_t channels, std::size_t frames,
                              const Metadata& metadata) {
    std::string text = "ImageJ=1.53t\n";
    // The count tells ImageJ to read one block, which it fails to do with deep colour pages.
    if (format.type == SampleType::U8 || format.channels == static_cast<int>(channels)) {
        text += fmt::format("images={}\n", channels * frames);
    }
    if (channels > 1) {
        text += fmt::format("channels={}\n", channels);
    }
    if (metadata.depth > 0) {
        text += fmt::format("slices={}\nframes={}\n", metadata.depth, metadata.timePoints);
    } else if (channels > 1) {
        // ImageJ drops the channels unless the counts multiply to that of the images.
        text += fmt::format("{}={}\n", metadata.interval ? "frames" : "slices", frames);
    }
    if (channels > 1 || std::min(metadata.depth, metadata.timePoints) > 1) {
        text += "hyperstack=true\n";
    }
    if (channels > 1) {
        text += anyColor(metadata.channels) ? "mode=composite\n" : "mode=grayscale\n";
    }
    if (const std::optional<Calibration>& curve = metadata.calibration) {
        text += fmt::format("cf={}\n", curve->function);
        for (std::size_t index = 0; index < curve->coefficients.size(); ++index) {
            text += fmt::format("c{}={}\n", index, curve->coefficients[index]);
        }
        text += fmt::format("vunit={}\n{}", withJavaEscapes(curve->unit),
                            curve->zeroClip ? "zeroclip=true\n" : "");
    }
    if (metadata.pixelSize) {
        text += fmt::format("unit={}\n", withJavaEscapes(metadata.pixelSize->unit));
        if (metadata.pixelSize->z) {
            text += fmt::format("spacing={}\n", *metadata.pixelSize->z);
        }
    }
    if (const std::optional<double> interval = metadata.meanInterval()) {
        text += fmt::format("finterval={}\n", *interval);
    }
    if (!metadata.frameTimes.empty()) {
        text += fmt::format("times={}\n", fmt::join(metadata.frameTimes, ","));
    }
    return text;
}

/// A channel's name is the label of each of its planes.
void addChannelEntries(std::span<const ChannelLabel> channels, std::size_t frames,
                       std::vector<TiffEntry>& entries) {
    std::vector<std::uint64_t> header{imagej_extras::signature};
    std::vector<std::uint64_t> sizes{0};
    std::string blocks;
    if (std::any_of(channels.begin(), channels.end(),
                    [](const ChannelLabel& channel) { return !channel.name.empty(); })) {
        header.insert(header.end(), {imagej_extras::labels, frames * channels.size()});
        for (std::size_t plane = 0; plane < frames * channels.size(); ++plane) {
            const std::u16string name = toUtf16(channels[plane % channels.size()].name);
            blocks.append(reinterpret_cast<const char*>(name.data()), 2 * name.size());
            sizes.push_back(2 * name.size());
        }
    }
    if (channels.size() == 1 && channels[0].color) {
        std::vector<std::uint64_t> map;
        for (const char level : colorRamp(*channels[0].color)) {
            map.push_back(static_cast<std::uint8_t>(level) * 257U);
        }
        entries.push_back(TiffEntry::wholes(TIFFTAG_COLORMAP, TIFF_SHORT, map));
    } else if (anyColor(channels)) {
        header.insert(header.end(), {imagej_extras::colorTables, channels.size()});
        for (const ChannelLabel& channel : channels) {
            blocks += colorRamp(channel.color.value_or(0xFFFFFF));
            sizes.push_back(imagej_extras::colorTableEntries);
        }
    }
    if (sizes.size() > 1) {
        sizes[0] = 4 * header.size();
        blocks.insert(0, TiffEntry::wholes(0, TIFF_LONG, header).values);
        entries.push_back(TiffEntry::wholes(imagej_extras::sizesTag, TIFF_LONG, sizes));
        entries.push_back({imagej_extras::blocksTag, TIFF_BYTE, blocks.size(), blocks});
    }
}

} // namespace

TiffEntry TiffEntry::wholes(std::uint16_t number, TIFFDataType type,
                            const std::vector<std::uint64_t>& values) {
    TiffEntry entry{number, type, values.size(), {}};
    for (const std::uint64_t value : values) {
        appendUnsigned(entry.values, value,
                       type == TIFF_SHORT  ? 2
                       : type == TIFF_LONG ? 4
                                           : 8,
                       std::endian::little);
    }
    return entry;
}

// The closest convergent of the continued fraction that fits 31 bits.
TiffEntry TiffEntry::reciprocal(std::uint16_t number, double value) {
    constexpr double most = INT32_MAX;
    double rest = std::clamp(value, 1 / (most - 1), most - 1);
    std::array<double, 2> earlier{0, 1};
    std::array<double, 2> fraction{1, 0};
    do {
        const double whole = std::floor(rest);
        const std::array next{whole * fraction[0] + earlier[0], whole * fraction[1] + earlier[1]};
        if (std::max(next[0], next[1]) > most) {
            break;
        }
        earlier = std::exchange(fraction, next);
        rest = rest > whole ? 1 / (rest - whole) : 0;
    } while (rest > 0 && fraction[0] / fraction[1] != value);
    TiffEntry entry = TiffEntry::wholes(
        number, TIFF_LONG,
        {static_cast<std::uint64_t>(fraction[1]), static_cast<std::uint64_t>(fraction[0])});
    return {number, TIFF_RATIONAL, 1, entry.values};
}

TiffEntry TiffEntry::doubles(std::uint16_t number, const std::vector<double>& values) {
    return {number, TIFF_DOUBLE, values.size(),
            std::string(reinterpret_cast<const char*>(values.data()), 8 * values.size())};
}

TiffEntry TiffEntry::text(std::uint16_t number, const std::string& text) {
    return {number, TIFF_ASCII, text.size() + 1, text + '\0'};
}

std::vector<TiffEntry> imageJEntries(const ImageFormat& format, std::size_t frames,
                                     const Metadata& metadata) {
    const auto channels = static_cast<std::size_t>(format.dataChannels ? format.channels : 1);
    Metadata fitted =
        metadata.fittedTo(format.channels == 1 || channels > 1 ? channels : 0, frames);
    if (fitted.calibration && !fitted.calibration->suits(format.type)) {
        fitted.calibration.reset();
    }
    if (channels == 1 && fitted.depth == 0 && !fitted.pixelSize && !fitted.interval &&
        fitted.frameTimes.empty() && fitted.channels.empty() && !fitted.calibration &&
        findColorTag(fitted, "tiff:320").empty()) {
        return {};
    }
    std::vector entries{TiffEntry::text(TIFFTAG_IMAGEDESCRIPTION,
                                        imageJDescription(format, channels, frames, fitted))};
    if (const std::optional<PixelSize>& size = fitted.pixelSize) {
        entries.push_back(TiffEntry::reciprocal(TIFFTAG_XRESOLUTION, size->x));
        entries.push_back(TiffEntry::reciprocal(TIFFTAG_YRESOLUTION, size->y));
        entries.push_back(TiffEntry::wholes(TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT,
                                            {size->unit == "inch" ? unsigned{RESUNIT_INCH}
                                             : size->unit == "cm" ? unsigned{RESUNIT_CENTIMETER}
                                                                  : unsigned{RESUNIT_NONE}}));
    }
    addChannelEntries(fitted.channels, frames, entries);
    return entries;
}

} // namespace txs::io
