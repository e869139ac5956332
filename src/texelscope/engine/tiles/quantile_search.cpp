#include "engine/tiles/quantile_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/tally.hpp"

namespace txs::engine {
namespace {

constexpr unsigned digitBits = 16;
constexpr std::size_t digitValues = std::size_t{1} << digitBits;

} // namespace

void QuantileSearch::Bracket::add(std::uint64_t key) {
    const std::uint64_t upper = key >> (unknownBits - digitBits);
    if (upper >> digitBits != prefix) {
        return;
    }
    if (keepsKeys) {
        cells.push_back(key);
    } else {
        cells.resize(digitValues);
        ++cells[upper % digitValues];
    }
}

QuantileSearch::QuantileSearch(SampleType type, std::uint64_t mostSamples,
                               std::span<const double> fractions)
    : type_(type),
      fractions_(fractions), brackets_{{0, static_cast<unsigned>(8 * bytesPerSample(type)),
                                        mostSamples <= digitValues}} {}

void QuantileSearch::add(ImageView pixels, std::size_t channel, const SpanMask& mask) {
    const auto step = static_cast<std::size_t>(pixels.format.channels);
    withAnySampleType(type_, [&]<typename Sample>(Sample) {
        for (Bracket& bracket : brackets_) {
            for (const Span& span : mask.spans) {
                const Sample* row = pixels.row<Sample>(span.y) + channel;
                for (int x = span.begin; x < span.end; ++x) {
                    const Sample sample = row[static_cast<std::size_t>(x) * step];
                    if (!std::isnan(static_cast<double>(sample))) {
                        bracket.add(sortKey(sample));
                    }
                }
            }
        }
    });
}

void QuantileSearch::narrow(Sought& sought, std::vector<Bracket>& next) {
    Bracket& bracket = brackets_[sought.bracket];
    std::vector<std::uint64_t>& cells = bracket.cells;
    std::size_t digit = 0;
    while (!bracket.keepsKeys && digit < cells.size() && sought.rank >= cells[digit]) {
        sought.rank -= cells[digit++];
    }
    if ((bracket.keepsKeys ? sought.rank : digit) >= cells.size()) {
        throw Error("its samples changed while it was read; try again");
    }
    if (bracket.keepsKeys) {
        const auto nth = cells.begin() + static_cast<std::ptrdiff_t>(sought.rank);
        std::nth_element(cells.begin(), nth, cells.end());
        sought.key = *nth;
        return;
    }
    const std::uint64_t prefix = bracket.prefix << digitBits | digit;
    if (bracket.unknownBits == digitBits) {
        sought.key = prefix;
        return;
    }
    sought.bracket =
        static_cast<std::size_t>(std::ranges::find(next, prefix, &Bracket::prefix) - next.begin());
    if (sought.bracket == next.size()) {
        next.push_back({prefix, bracket.unknownBits - digitBits, cells[digit] <= digitValues});
    }
}

std::optional<std::vector<Number>> QuantileSearch::endPass() {
    if (sought_.empty()) {
        const Bracket& all = brackets_.front();
        count_ = all.keepsKeys ? all.cells.size() : std::reduce(all.cells.begin(), all.cells.end());
        if (count_ == 0) {
            return std::vector<Number>(fractions_.size(), NAN);
        }
        for (const double fraction : fractions_) {
            const QuantilePlace place(count_, fraction);
            sought_.insert(sought_.end(), {{0, place.lower}, {0, place.upper}});
        }
    }
    std::vector<Bracket> next;
    for (Sought& sought : sought_) {
        if (!sought.key) {
            narrow(sought, next);
        }
    }
    brackets_ = std::move(next);
    if (!brackets_.empty()) {
        return std::nullopt;
    }
    const auto sampleOf = [&](const Sought& sought) {
        return withAnySampleType(type_, [&]<typename Sample>(Sample) {
            return valueOf(
                fromSortKey<Sample>(static_cast<SampleBits<Sample>>(sought.key.value_or(0))));
        });
    };
    std::vector<Number> quantiles;
    for (std::size_t at = 0; at < fractions_.size(); ++at) {
        quantiles.push_back(QuantilePlace(count_, fractions_[at])
                                .between(sampleOf(sought_[2 * at]), sampleOf(sought_[2 * at + 1])));
    }
    return quantiles;
}

} // namespace txs::engine
