#include "document/plot.hpp"

#include <cmath>

#include "document/shapes.hpp"

namespace txs::document {
namespace {

/// On the straight line between the two frames around it. Empty past either end, or beside a gap.
Extent valueBetweenFrames(const std::vector<float>& values, double frame) {
    if (frame < 0 || frame + 1 >= static_cast<double>(values.size())) {
        return {};
    }
    const auto before = static_cast<std::size_t>(frame);
    const float value = values[before] + (values[before + 1] - values[before]) *
                                             static_cast<float>(frame - std::floor(frame));
    return std::isfinite(value) ? Extent{value, value} : Extent{};
}

double rowOf(double value, const PlotAxes& axes) {
    return (axes.values.high - value) / axes.values.width() * axes.size.height;
}

double frameAt(double column, const PlotAxes& axes) {
    return axes.frames.low + axes.frames.width() * column / axes.size.width;
}

/// For each column: a value that has a gap on both sides makes no line, so it gets a dash.
std::vector<Extent> loneValues(const Series& series, const PlotAxes& axes, double reach) {
    std::vector<Extent> dashes(static_cast<std::size_t>(axes.size.width));
    const std::vector<float>& values = series.values();
    const auto known = [&](std::size_t at) {
        return at < values.size() && std::isfinite(values[at]);
    };
    for (std::size_t x = 0; x < dashes.size() && axes.frames.width() < axes.size.width; ++x) {
        const double frame = frameAt(static_cast<double>(x) + 0.5, axes);
        const double nearest = std::max(std::round(frame), 0.0);
        const auto at = static_cast<std::size_t>(nearest);
        if (std::abs(frame - nearest) * axes.size.width <= reach * axes.frames.width() &&
            known(at) && !known(at + 1) && (at == 0 || !known(at - 1))) {
            dashes[x] = {values[at], values[at]};
        }
    }
    return dashes;
}

void blend(std::uint32_t& pixel, std::uint32_t color, double share) {
    const auto weight = static_cast<std::uint32_t>(share * 256);
    const auto mixed = [&](std::uint32_t lanes) {
        return (((color & lanes) * weight + (pixel & lanes) * (256 - weight)) >> 8U) & lanes;
    };
    pixel = 0xff000000U | mixed(0xff00ffU) | mixed(0xff00U);
}

} // namespace

std::vector<std::uint32_t> paintPlot(std::span<const PlotLine> lines, const PlotAxes& axes,
                                     float thickness, std::uint32_t background) {
    const auto width = static_cast<std::size_t>(axes.size.width);
    std::vector<std::uint32_t> pixels(static_cast<std::size_t>(axes.size.area()),
                                      0xff000000U | background);
    for (const PlotLine& line : lines) {
        const std::vector<Extent> columns = line.series->decimate(axes.frames, axes.size.width);
        const std::vector<Extent> dashes = loneValues(*line.series, axes, 3 * thickness);
        for (std::size_t x = 0; x < width; ++x) {
            // The line's height at both sides joins this column to its neighbours.
            Extent run = columns[x];
            for (const double side : {-thickness / 2.0 + 0.5, thickness / 2.0 + 0.5}) {
                run.include(valueBetweenFrames(line.series->values(),
                                               frameAt(static_cast<double>(x) + side, axes)));
            }
            run.include(dashes[x]);
            if (run.empty()) {
                continue;
            }
            const double top =
                std::clamp(rowOf(run.high, axes) - thickness / 2, 0.0, 1.0 * axes.size.height);
            const double bottom =
                std::clamp(rowOf(run.low, axes) + thickness / 2, 0.0, 1.0 * axes.size.height);
            for (auto y = static_cast<std::size_t>(top); static_cast<double>(y) < bottom; ++y) {
                const auto row = static_cast<double>(y);
                blend(pixels[y * width + x], line.color,
                      line.opacity * (std::min(bottom, row + 1) - std::max(top, row)));
            }
        }
    }
    return pixels;
}

std::size_t frameNear(std::span<const PlotLine> lines, const PlotAxes& axes, Point at,
                      double reach) {
    const auto frameOf = [&](double column) {
        return static_cast<std::size_t>(std::max(0.0, std::round(frameAt(column, axes))));
    };
    std::size_t best = frameOf(at.x);
    // Where frames are a few pixels apart, the column alone says which is meant.
    if (axes.frames.width() < axes.size.width / 2.0) {
        return best;
    }
    double nearest = INFINITY;
    for (const PlotLine& line : lines) {
        const std::vector<float>& values = line.series->values();
        for (std::size_t frame = frameOf(at.x - reach);
             frame <= frameOf(at.x + reach) && frame < values.size(); ++frame) {
            const double column = (static_cast<double>(frame) - axes.frames.low) /
                                  axes.frames.width() * axes.size.width;
            const double away = distance(at, {column, rowOf(values[frame], axes)});
            if (away < nearest) {
                nearest = away;
                best = frame;
            }
        }
    }
    return best;
}

} // namespace txs::document
