#include "engine/tables/trace.hpp"

#include <algorithm>
#include <cmath>

namespace txs::engine {

void Baseline::add(double value) {
    if (!std::isnan(value)) {
        sum_ += value;
        ++count_;
    }
}

double Baseline::level() const {
    return count_ > 0 ? sum_ / static_cast<double>(count_) : NAN;
}

double Baseline::relative(double value) const {
    const double resting = level();
    return resting != 0 ? (value - resting) / resting : NAN;
}

std::vector<double> traceOf(std::span<const double> values, std::span<const double> background,
                            const std::optional<BaselineFrames>& baseline, std::size_t depth) {
    std::vector<double> trace(values.begin(), values.end());
    std::vector<Baseline> slices(std::max<std::size_t>(depth, 1));
    for (std::size_t frame = 0; frame < trace.size(); ++frame) {
        if (!background.empty()) {
            trace[frame] -= frame < background.size() ? background[frame] : NAN;
        }
        if (baseline && baseline->holds(frame)) {
            slices[frame % slices.size()].add(trace[frame]);
        }
    }
    for (std::size_t frame = 0; baseline && frame < trace.size(); ++frame) {
        trace[frame] = slices[frame % slices.size()].relative(trace[frame]);
    }
    return trace;
}

} // namespace txs::engine
