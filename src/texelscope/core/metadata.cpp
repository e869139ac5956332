#include "core/metadata.hpp"

#include <algorithm>
#include <array>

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
    std::string word(text);
    // Case matters in a symbol: Mm is not mm.
    if (word.size() > 2) {
        std::transform(word.begin(), word.end(), word.begin(), [](char letter) {
            return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        });
    }
    const auto spells = [&](std::string_view spelling) {
        return !spelling.empty() &&
               (word == spelling || (spelling.size() > 1 && word == std::string(spelling) + 's'));
    };
    const auto found = std::find_if(units.begin(), units.end(), [&](const KnownUnit& unit) {
        return std::any_of(unit.spellings.begin(), unit.spellings.end(), spells);
    });
    return found == units.end() ? nullptr : &*found;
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
    return shared;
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
