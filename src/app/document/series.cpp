#include "document/series.hpp"

#include <cmath>

namespace txs::document {
namespace {

constexpr std::size_t blockLength = 16;

Extent extentOf(float value) {
    return std::isfinite(value) ? Extent{value, value} : Extent{};
}

} // namespace

void Series::append(float value) {
    values_.push_back(value);
    // A level gains an entry when a block below it is complete.
    std::size_t level = 0;
    for (std::size_t length = blockLength; values_.size() % length == 0; length *= blockLength) {
        const Extent block = extent(values_.size() - length, values_.size());
        levels_.resize(std::max(levels_.size(), level + 1));
        levels_[level++].push_back(block);
    }
}

Extent Series::extent(std::size_t first, std::size_t last) const {
    last = std::min(last, values_.size());
    Extent result;
    while (first < last) {
        Extent next = extentOf(values_[first]);
        std::size_t length = 1;
        for (const std::vector<Extent>& level : levels_) {
            const std::size_t longer = length * blockLength;
            if (first % longer != 0 || first + longer > last || first / longer >= level.size()) {
                break;
            }
            next = level[first / longer];
            length = longer;
        }
        result.include(next);
        first += length;
    }
    return result;
}

std::vector<Extent> Series::decimate(Interval frames, int columns) const {
    const auto boundary = [&](int column) {
        return static_cast<std::size_t>(
            std::max(0.0, std::ceil(frames.low + frames.width() * column / columns)));
    };
    std::vector<Extent> result;
    result.reserve(static_cast<std::size_t>(columns));
    for (int column = 0; column < columns; ++column) {
        result.push_back(extent(boundary(column), boundary(column + 1)));
    }
    return result;
}

std::vector<double> axisTicks(Interval axis, int wanted, double leastStep) {
    const double rough = std::max(axis.width() / std::max(wanted, 1), leastStep);
    std::vector<double> ticks;
    if (!(rough > 0) || !std::isfinite(rough)) {
        return ticks;
    }
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double lead = rough / decade;
    const double step = decade * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
    const double first = std::ceil(axis.low / step);
    for (int i = 0; i <= wanted + 1 && (first + i) * step <= axis.high; ++i) {
        ticks.push_back((first + i) * step + 0.0);
    }
    return ticks;
}

} // namespace txs::document
