#include "finders/nuclei/background.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace txs::finders {
namespace {

constexpr int backgroundCell = 8;

Grid darkestOfCells(const Plane& plane) {
    const Size size = plane.size();
    Grid darkest(size, backgroundCell, 0);
    std::vector<float> columns(static_cast<std::size_t>(size.width));
    for (int top = 0; top < size.height; top += backgroundCell) {
        std::ranges::fill(columns, std::numeric_limits<float>::max());
        for (int y = top; y < std::min(top + backgroundCell, size.height); ++y) {
            const float* row = plane.pixels().row<float>(y);
            for (std::size_t x = 0; x < columns.size(); ++x) {
                columns[x] = row[x] < columns[x] ? row[x] : columns[x];
            }
        }
        float* cells = darkest.row(top / backgroundCell);
        for (int x = 0; x < size.width; x += backgroundCell) {
            *cells++ = *std::min_element(
                columns.begin() + x, columns.begin() + std::min(x + backgroundCell, size.width));
        }
    }
    return darkest;
}

/// Edges have much of this. Slopes of light, and noise, bend by less than `slight`.
double roughness(const Grid& grid, double slight) {
    double sum = 0;
    for (int y = 1; y + 1 < grid.size().height; ++y) {
        const float* above = grid.row(y - 1);
        const float* own = grid.row(y);
        const float* below = grid.row(y + 1);
        for (int x = 1; x + 1 < grid.size().width; ++x) {
            const double bend = above[x] + below[x] + own[x - 1] + own[x + 1] - 4.0 * own[x];
            sum += std::abs(bend) > slight ? bend * bend : 0;
        }
    }
    return sum;
}

Grid openedBy(const Grid& grid, int radius, device::Device& host) {
    return grid.filtered(
        host, {.name = "open", .values = {{"radius", radius}}, .choices = {{"shape", "square"}}});
}

/// An opening levels the light that rises towards a border. This carries the slope on, along one
/// line of `count` cells that are `step` apart, as far as `ceiling` lets it.
void continueSlope(float* line, const float* ceiling, std::ptrdiff_t step, int count, int radius) {
    const int inner = std::min(2 * radius, count - 1 - radius);
    if (inner <= radius) {
        return;
    }
    const float start = line[radius * step];
    const float slope = (start - line[inner * step]) / static_cast<float>(inner - radius);
    for (int at = 0; at < radius; ++at) {
        const float carried = start + slope * static_cast<float>(radius - at);
        line[at * step] = std::max(line[at * step], std::min(carried, ceiling[at * step]));
    }
}

Grid openedToBorders(const Grid& grid, int radius, device::Device& host) {
    const auto [width, height] = grid.size();
    Grid opened = openedBy(grid, radius, host);
    for (int y = 0; y < height; ++y) {
        continueSlope(opened.row(y), grid.row(y), 1, width, radius);
        continueSlope(opened.row(y) + width - 1, grid.row(y) + width - 1, -1, width, radius);
    }
    for (int x = 0; x < width; ++x) {
        continueSlope(opened.row(0) + x, grid.row(0) + x, width, height, radius);
        continueSlope(opened.row(height - 1) + x, grid.row(height - 1) + x, -width, height, radius);
    }
    return opened;
}

/// In cells: twice that of the first square which takes off nearly all that has edges.
int radiusOverNuclei(const Grid& darkest, double noise, device::Device& host) {
    const auto [low, high] = std::ranges::minmax(darkest.values());
    const double slight = std::max(14 * noise, (double{high} - low) / 10);
    const double allowed = roughness(darkest, slight) / 20 + 10 * slight * slight;
    const int most = std::min(std::max(darkest.size().width, darkest.size().height) / 4, 64);
    int radius = 2;
    while (radius < most && roughness(openedBy(darkest, radius, host), slight) > allowed) {
        radius += radius / 2;
    }
    return 2 * radius;
}

/// An opening also flattens the top of a dome of light. This takes off a blur of the opening, which
/// is sharpened until it keeps a parabola, and opens what is left. The higher result holds.
void restoreDomes(Grid& opened, const Grid& grid, int radius, device::Device& host) {
    const FilterStep blur{"gaussian", {{"sigma", std::min(radius, 60)}}};
    Grid dome = opened.filtered(host, blur);
    Grid rest = dome.filtered(host, blur);
    for (std::size_t at = 0; at < dome.values().size(); ++at) {
        dome.values()[at] += dome.values()[at] - rest.values()[at];
        rest.values()[at] = grid.values()[at] - dome.values()[at];
    }
    rest = openedBy(rest, radius, host);
    for (std::size_t at = 0; at < dome.values().size(); ++at) {
        opened.values()[at] = std::max(opened.values()[at], dome.values()[at] + rest.values()[at]);
    }
}

} // namespace

Grid backgroundOf(const Plane& smooth, double noise) {
    device::Device& host = smooth.host();
    const Grid darkest = darkestOfCells(smooth);
    const int radius = radiusOverNuclei(darkest, noise, host);
    Grid opened = openedToBorders(darkest, radius, host);
    const auto [low, high] = std::ranges::minmax(opened.values());
    for (int round = 0; round < 3 && high - low > 50 * noise; ++round) {
        restoreDomes(opened, darkest, radius, host);
    }
    // On a slope, a cell's darkest pixel is at its corner, and lies under its centre.
    constexpr float toCorner = (backgroundCell - 1) / (2.0F * backgroundCell);
    Grid centres(smooth.size(), backgroundCell, 0);
    const int width = opened.size().width;
    const int height = opened.size().height;
    for (int y = 0; y < height; ++y) {
        const int up = std::max(y - 1, 0);
        const int down = std::min(y + 1, height - 1);
        for (int x = 0; x < width; ++x) {
            const int left = std::max(x - 1, 0);
            const int right = std::min(x + 1, width - 1);
            const float slopes = std::abs(opened.row(y)[right] - opened.row(y)[left]) /
                                     static_cast<float>(std::max(right - left, 1)) +
                                 std::abs(opened.row(down)[x] - opened.row(up)[x]) /
                                     static_cast<float>(std::max(down - up, 1));
            centres.row(y)[x] = opened.row(y)[x] + toCorner * slopes;
        }
    }
    return centres;
}

} // namespace txs::finders
