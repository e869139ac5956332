#include "core/metadata.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/words.hpp"

namespace txs {
namespace {

struct KnownUnit {
    /// In ångströms or in nanoseconds, so that the usual ratios are exact.
    double size;
    /// Ours is first. The others are in lower case and singular.
    std::array<std::string_view, 6> spellings;
};

// The micro sign, and then the Greek letter that looks the same.
constexpr std::array lengthUnits{
    KnownUnit{1, {"Å", "angstrom"}},
    KnownUnit{0.01, {"pm", "picometer", "picometre"}},
    KnownUnit{1e1, {"nm", "nanometer", "nanometre"}},
    KnownUnit{1e4, {"\u00B5m", "\u03BCm", "um", "micron", "micrometer", "micrometre"}},
    KnownUnit{1e7, {"mm", "millimeter", "millimetre"}},
    KnownUnit{1e8, {"cm", "centimeter", "centimetre"}},
    KnownUnit{1e10, {"m", "meter", "metre"}},
    KnownUnit{1e13, {"km", "kilometer", "kilometre"}},
    KnownUnit{2.54e8, {"inch", "in", "inches"}},
    KnownUnit{0, {"", "pixel", "px"}}};

constexpr std::array timeUnits{KnownUnit{1, {"ns", "nsec", "nanosecond"}},
                               KnownUnit{1e3, {"\u00B5s", "\u03BCs", "us", "usec", "microsecond"}},
                               KnownUnit{1e6, {"ms", "msec", "millisecond"}},
                               KnownUnit{1e9, {"s", "sec", "second"}},
                               KnownUnit{60e9, {"min", "minute"}},
                               KnownUnit{3600e9, {"h", "hr", "hour"}},
                               KnownUnit{86400e9, {"d", "day"}}};

const KnownUnit* findUnit(std::span<const KnownUnit> units, std::string_view text) {
    // Case matters in a symbol: Mm is not mm.
    const std::string word = text.size() > 2 ? inLowerCase(std::string(text)) : std::string(text);
    const auto spells = [&](std::string_view spelling) {
        return !spelling.empty() &&
               (word == spelling || (spelling.size() > 1 && word == std::string(spelling) + 's'));
    };
    const auto found = std::find_if(units.begin(), units.end(), [&](const KnownUnit& unit) {
        return std::any_of(unit.spellings.begin(), unit.spellings.end(), spells);
    });
    return found == units.end() ? nullptr : &*found;
}

[[noreturn]] void rejectPixelSize(std::string_view text, std::string_view advice) {
    throw UsageError(fmt::format("the pixel size cannot be \"{}\"; {}", text, advice));
}

struct TypedLength {
    double value = 0;
    std::string unit{};
};

/// The lengths between the separators, each with any unit that follows it.
std::vector<TypedLength> lengthsIn(std::string_view whole) {
    std::vector<TypedLength> lengths;
    for (std::string_view rest = whole; lengths.empty() || !rest.empty();) {
        rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
        TypedLength& length = lengths.emplace_back();
        const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), length.value).ptr;
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        std::string_view unit = rest.substr(0, rest.find_first_of("0123456789."));
        rest.remove_prefix(unit.size());
        unit = unit.substr(0, unit.find_last_not_of(' ') + 1);
        bool parted = rest.empty();
        for (const std::string_view separator : {"x", "X", ",", "\u00D7"}) {
            if (!parted && unit.ends_with(separator)) {
                unit.remove_suffix(separator.size());
                parted = true;
            }
        }
        length.unit = withoutSpaces(unit);
        // The bounds keep an area finite, and above zero.
        if (!parted || !(length.value >= 1e-30 && length.value <= 1e30) || lengths.size() > 3) {
            rejectPixelSize(whole,
                            "give a size above 0, such as 0.65um or 0.5x0.25um, or none or file");
        }
    }
    return lengths;
}

} // namespace

std::optional<double> Metadata::secondsAt(std::size_t frame) const {
    if (frame < frameTimes.size()) {
        return frameTimes[frame];
    }
    if (!interval) {
        return std::nullopt;
    }
    const std::size_t timePoint = frame / std::max<std::size_t>(depth, 1);
    return static_cast<double>(timePoint) * *interval;
}

std::optional<double> Metadata::meanInterval() const {
    if (interval || timePoints < 2 || frameTimes.size() != depth * timePoints) {
        return interval;
    }
    const double last = frameTimes[frameTimes.size() - depth];
    return last > 0 ? std::optional(last / static_cast<double>(timePoints - 1)) : std::nullopt;
}

Metadata Metadata::fittedTo(std::size_t channelCount, std::size_t frames) const {
    Metadata fitted = *this;
    if (depth > 0 && depth * timePoints != frames) {
        fitted.interval.reset();
    }
    if (depth * timePoints != frames || frames == 1) {
        fitted.depth = fitted.timePoints = 0;
    }
    if (frameTimes.size() != frames || frames == 1) {
        fitted.frameTimes.clear();
    }
    const auto blank = [](const ChannelLabel& channel) { return channel == ChannelLabel{}; };
    if (channels.size() != channelCount || std::all_of(channels.begin(), channels.end(), blank)) {
        fitted.channels.clear();
    }
    return fitted;
}

void Metadata::correctPixelSize(const PixelSize& given) {
    if (given.defersToFile()) {
        return;
    }
    const std::optional<double> step =
        pixelSize && pixelSize->z ? convertLength(*pixelSize->z, pixelSize->unit, given.unit)
                                  : std::nullopt;
    pixelSize = PixelSize{given.x, given.y, given.unit, given.z ? given.z : step};
    if (given.unit.empty()) {
        pixelSize.reset();
    }
}

Metadata sharedMetadata(std::span<const Series> series) {
    Metadata shared;
    const auto keepIfShared = [&](auto member) {
        const auto& first = series[0].metadata.*member;
        if (std::all_of(series.begin(), series.end(),
                        [&](const Series& one) { return one.metadata.*member == first; })) {
            shared.*member = first;
        }
    };
    keepIfShared(&Metadata::pixelSize);
    keepIfShared(&Metadata::channels);
    keepIfShared(&Metadata::nodata);
    keepIfShared(&Metadata::inverted);
    keepIfShared(&Metadata::calibration);
    keepIfShared(&Metadata::georeference);
    keepIfShared(&Metadata::colorTags);
    return shared;
}

PixelSize parsePixelSize(std::string_view text) {
    if (text == "none") {
        return {};
    }
    if (text == "file") {
        return {.unit = "file"};
    }
    const std::size_t comma = text.find(',');
    if (comma != std::string_view::npos && comma == text.rfind(',') && comma > 0 &&
        text.find('.') == std::string_view::npos &&
        text.substr(0, comma).find_first_not_of("0123456789") == std::string_view::npos) {
        rejectPixelSize(text, "write a fraction with a point, as 1.5, or two sides as 1x5");
    }
    std::vector<TypedLength> lengths = lengthsIn(text);
    const std::string unit = lengths.back().unit.empty() ? "um" : lengths.back().unit;
    for (TypedLength& length : lengths) {
        const std::string& own = length.unit.empty() ? unit : length.unit;
        if (!convertLength(1, own, "m") || (lengths.back().unit.empty() && !length.unit.empty())) {
            rejectPixelSize(text, "end it with a unit of length, such as nm, um, mm, m or inch");
        }
        length.value = convertLength(length.value, own, unit).value_or(length.value);
    }
    return {lengths[0].value, lengths[std::min<std::size_t>(1, lengths.size() - 1)].value,
            tidyUnit(unit), lengths.size() > 2 ? std::optional(lengths[2].value) : std::nullopt};
}

std::string toString(const PixelSize& size) {
    if (size.unit.empty() || size.defersToFile()) {
        return size.unit.empty() ? "none" : "file";
    }
    return size.z             ? fmt::format("{}x{}x{}{}", size.x, size.y, *size.z, size.unit)
           : size.x != size.y ? fmt::format("{}x{}{}", size.x, size.y, size.unit)
                              : fmt::format("{}{}", size.x, size.unit);
}

std::string tidyUnit(std::string_view unit) {
    const KnownUnit* known = findUnit(lengthUnits, unit);
    return std::string(known != nullptr ? known->spellings[0] : unit);
}

std::optional<double> convertLength(double length, std::string_view from, std::string_view to) {
    if (tidyUnit(from) == tidyUnit(to)) {
        return length;
    }
    const KnownUnit* source = findUnit(lengthUnits, from);
    const KnownUnit* target = findUnit(lengthUnits, to);
    if (source == nullptr || target == nullptr || source->size == 0 || target->size == 0) {
        return std::nullopt;
    }
    return length * source->size / target->size;
}

std::optional<double> toSeconds(double time, std::string_view unit) {
    const KnownUnit* known = findUnit(timeUnits, unit);
    if (known == nullptr) {
        return std::nullopt;
    }
    return known->size < 1e9 ? time / (1e9 / known->size) : time * (known->size / 1e9);
}

} // namespace txs
