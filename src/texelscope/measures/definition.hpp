#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "core/contour.hpp"
#include "core/image.hpp"
#include "core/metadata.hpp"
#include "core/moments.hpp"
#include "core/statistics.hpp"
#include "core/tally.hpp"

namespace txs::measures {

/// The work that a figure comes from. Only what some column needs is done.
enum class Need : std::uint8_t {
    /// No work: it is in the Place.
    Place,
    /// The count and sum of the totals.
    Sums,
    /// All of the totals.
    Spread,
    /// The counts of the tally.
    Counts,
    /// Its own quantile of the tally.
    Quantile,
    /// The tally's count of each value, from which a summary has its quantiles.
    Values,
    Moments,
    /// The region's border and hull, which the host finds.
    Contour,
    /// No work: it is in the region's Kinship.
    Kin,
    /// No work: it is in the Place, for each channel.
    Channel
};

/// What a figure differs by. A long table repeats it on the rows that share it.
enum class Scope : std::uint8_t { Frame, Region, Channel };

/// Where a frame lies on its file's axes, how large its pixels are, and what its samples are of.
struct Place {
    std::optional<std::size_t> z{};
    std::optional<std::size_t> t{};
    std::optional<double> seconds{};
    /// With no unit, lengths are in pixels.
    PixelSize pixel{};
    /// One for each channel, or none.
    std::vector<ChannelLabel> channels{};
    /// It applies to the figures of a type that it suits.
    std::optional<Calibration> calibration{};

    /// Of one of the `frames` that the metadata describes.
    static Place of(const Metadata& metadata, std::size_t frame, std::size_t frames);
};

struct Findings;

/// One channel of one region. Only what the columns need is set.
struct Reading {
    const ChannelStatistics* totals = nullptr;
    const Tally* tally = nullptr;
    const Moments* moments = nullptr;
    const Place* place = nullptr;
    int ddof = 0;
    /// Which of the tally's quantiles is this column's.
    std::size_t quantile = 0;
    std::size_t channel = 0;
    const ImageFormat* format = nullptr;
    const Contour* contour = nullptr;
    /// For a figure that reaches beyond this channel, or these pixels.
    const Findings* found = nullptr;
    std::size_t region = 0;
};

/// Empty, a whole number, any other number, or text that lives as long as the Findings.
using Cell = std::variant<std::monostate, __int128_t, double, std::string_view>;

/// NaN for an empty cell, and for text.
double toNumber(const Cell& cell);

/// One kind of column. The help, `--columns`, the viewer's table and the library follow from it.
struct Definition {
    std::string_view name{};
    std::string_view help{};
    Need need = Need::Place;
    /// It is in sample units, so `--normalize` divides it by full scale.
    bool sampleUnits = false;
    /// Its cells are names.
    bool text = false;
    /// It needs the same work on the pixels that the region had before it grew.
    bool readsInner = false;
    Cell (*cell)(const Reading&) = nullptr;
    /// For a quantile: its fraction, if a column of that name is of this kind.
    std::optional<double> (*fraction)(std::string_view name) = nullptr;
    /// A name that is of this kind, if its own is only a pattern.
    std::string_view example{};

    [[nodiscard]] Scope scope() const {
        const bool ofRegion = need == Need::Moments || need == Need::Contour || need == Need::Kin;
        return need == Need::Place ? Scope::Frame : ofRegion ? Scope::Region : Scope::Channel;
    }
    [[nodiscard]] std::string_view usableName() const { return example.empty() ? name : example; }
};

inline Cell cellIf(bool known, double value) {
    return known ? Cell(value) : Cell();
}

/// A sample of that type. An integer's is whole, so that it prints in full.
inline Cell sampleCellIf(bool known, Number value, bool integral) {
    const bool large = integral && std::abs(value) >= 0x1p53;
    return known && large ? Cell(value.whole()) : cellIf(known, value);
}

} // namespace txs::measures
