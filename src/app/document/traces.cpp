#include "document/traces.hpp"

#include <algorithm>
#include <cmath>

namespace txs::document {

std::vector<TraceRun> runsOf(std::span<const TracePlace> places) {
    std::vector<TraceRun> runs;
    for (std::size_t at = 0; at < places.size(); ++at) {
        const auto isLater = [&](std::size_t index) {
            return index < places.size() && places[index].position.frame > 0;
        };
        // A stack starts here, or one has just ended.
        if (at == 0 || (!isLater(at) && (isLater(at + 1) || isLater(at - 1)))) {
            runs.push_back({at});
        }
        ++runs.back().count;
    }
    return runs;
}

std::vector<double> derivedTrace(std::span<const TracePlace> places, std::span<const float> means,
                                 std::span<const float> background,
                                 const std::optional<engine::BaselineFrames>& baseline) {
    std::vector<double> trace;
    for (const TraceRun& run : runsOf(places)) {
        // A region that turns up late or ends early has no value there.
        const auto partOf = [&](std::span<const float> all) {
            std::vector<double> part(run.count, NAN);
            for (std::size_t at = run.first; at < std::min(run.first + run.count, all.size());
                 ++at) {
                part[at - run.first] = all[at];
            }
            return part;
        };
        const std::vector<double> own = engine::traceOf(
            partOf(means), background.empty() ? std::vector<double>() : partOf(background),
            baseline, places[run.first].depth);
        trace.insert(trace.end(), own.begin(), own.end());
    }
    return trace;
}

std::vector<double> secondsOf(std::span<const TracePlace> places, std::optional<double> interval) {
    std::vector<double> seconds;
    if (runsOf(places).size() != 1) {
        return seconds;
    }
    for (const TracePlace& place : places) {
        const std::size_t timePoint = seconds.size() / places.front().depth;
        if (!interval && (!place.seconds || (!seconds.empty() && place.seconds < seconds.back()))) {
            return {};
        }
        seconds.push_back(interval ? *interval * static_cast<double>(timePoint) : *place.seconds);
    }
    return seconds.back() > seconds.front() ? seconds : std::vector<double>();
}

double frameAtTime(std::span<const double> seconds, double time) {
    const auto next = std::lower_bound(seconds.begin(), seconds.end() - 1, time);
    const auto frame = static_cast<double>(next - seconds.begin());
    return next == seconds.begin() || *next <= time
               ? frame
               : frame - (*next - time) / (*next - *(next - 1));
}

} // namespace txs::document
