#include "engine/passes/times.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

namespace txs::engine {
namespace {

/// How many of the least of `count` values lie below a 99% interval for their median.
std::size_t ranksLeftOut(std::size_t count) {
    constexpr double tail = 0.005;
    const auto n = static_cast<double>(count);
    // The binomial's terms, as logarithms so that a long series does not underflow.
    double term = -n * std::log(2.0);
    double below = std::exp(term);
    for (std::size_t rank = 0;; ++rank) {
        const auto k = static_cast<double>(rank);
        term += std::log((n - k) / (k + 1));
        below += std::exp(term);
        if (below > tail) {
            return rank;
        }
    }
}

} // namespace

std::string formatSeconds(double seconds) {
    const auto [value, unit] = seconds >= 0.9995      ? std::pair{seconds, "s"}
                               : seconds >= 0.9995e-3 ? std::pair{seconds * 1e3, "ms"}
                                                      : std::pair{seconds * 1e6, "µs"};
    const int decimals = value >= 99.95 || seconds < 0.9995e-3 ? 0 : value >= 9.995 ? 1 : 2;
    return fmt::format("{:.{}f} {}", value, decimals, unit);
}

double Times::quantile(double share) const {
    if (each.empty()) {
        return 0;
    }
    std::vector<double> sorted = each;
    std::ranges::sort(sorted);
    const double place = share * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                     place - std::floor(place));
}

double Times::spread() const {
    const double middle = median();
    return middle > 0 ? (quantile(0.75) - quantile(0.25)) / middle : 0;
}

double StageTimes::bytesPerSecond() const {
    const double taken = seconds();
    return taken > 0 ? static_cast<double>(bytes) / taken : 0;
}

void Runs::add(std::span<const StageEvent> run, std::size_t most) {
    const std::size_t kept = std::min(count, most);
    for (StageTimes& stage : stages) {
        stage.bytes = 0;
        stage.warm.each.push_back(0);
        stage.warm.each.erase(stage.warm.each.begin(),
                              stage.warm.each.end() - static_cast<std::ptrdiff_t>(kept));
    }
    for (const StageEvent& event : run) {
        const std::string name =
            event.kind == StageKind::Compile ? stageName(event.kind) : event.name;
        auto stage = std::ranges::find_if(stages, [&](const StageTimes& known) {
            return known.name == name || known.kind > event.kind;
        });
        if (stage == stages.end() || stage->name != name) {
            stage = stages.insert(
                stage, {.kind = event.kind, .name = name, .warm = {std::vector<double>(kept)}});
        }
        stage->clock = event.clock;
        stage->bytes += event.bytes;
        (count == 0 ? stage->first : stage->warm.each.back()) += event.seconds;
    }
    ++count;
}

double Runs::seconds(StageKind from, StageKind to) const {
    double total = 0;
    for (const StageTimes& stage : stages) {
        if (stage.kind >= from && stage.kind <= to && stage.kind != StageKind::Compile) {
            total += stage.seconds();
        }
    }
    return total;
}

Times Runs::totals() const {
    Times all;
    for (const StageTimes& stage : stages) {
        all.each.resize(stage.warm.each.size());
        std::ranges::transform(all.each, stage.warm.each, all.each.begin(), std::plus());
    }
    return all;
}

Budget Budget::exactly(std::size_t runs) {
    return {runs, runs, 1, std::numeric_limits<double>::infinity()};
}

double Budget::used(std::size_t warmRuns, double elapsed) const {
    const auto runs = static_cast<double>(warmRuns);
    return std::max({runs / static_cast<double>(most),
                     std::min(runs / static_cast<double>(fewest), elapsed / seconds),
                     std::min(runs, elapsed / longest)});
}

std::string SpeedChange::describe() const {
    if (verdict == Verdict::TooFewRuns) {
        return "too few runs to tell";
    }
    if (verdict == Verdict::WithinNoise) {
        return fmt::format("within the noise ({:+.0f}% to {:+.0f}%)", 100 * (low - 1),
                           100 * (high - 1));
    }
    const double factor = std::max(ratio, 1 / ratio);
    const char* way = verdict == Verdict::Faster ? "faster" : "slower";
    return factor < 1.5 ? fmt::format("{:.0f}% {}", 100 * (factor - 1), way)
                        : fmt::format("{:.1f}× {}", factor, way);
}

SpeedChange speedChange(const Times& before, const Times& after) {
    constexpr std::size_t fewestPairs = 6;
    // Two builds of the same work differ by about this, with where their memory lies.
    constexpr double smallestFactor = 1.02;
    Times ratios;
    for (std::size_t run = 0; run < std::min(before.each.size(), after.each.size()); ++run) {
        if (before.each[run] > 0 && after.each[run] > 0) {
            ratios.each.push_back(after.each[run] / before.each[run]);
        }
    }
    if (ratios.each.size() < fewestPairs) {
        return {};
    }
    std::ranges::sort(ratios.each);
    const std::size_t leftOut = ranksLeftOut(ratios.each.size());
    SpeedChange change{SpeedChange::Verdict::WithinNoise, ratios.median(), ratios.each[leftOut],
                       ratios.each[ratios.each.size() - 1 - leftOut]};
    if (change.high < 1 && change.ratio * smallestFactor <= 1) {
        change.verdict = SpeedChange::Verdict::Faster;
    } else if (change.low > 1 && change.ratio >= smallestFactor) {
        change.verdict = SpeedChange::Verdict::Slower;
    }
    return change;
}

} // namespace txs::engine
