#include "finders/nuclei/background.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "finders/nuclei/kept_cells.hpp"

namespace txs::finders {
namespace {

constexpr int backgroundCell = 8;

/// The patch starts at the corner of a cell.
Grid darkestOfCells(const Patch& patch) {
    const Size size = patch.area.size();
    Grid darkest(Grid::cellsOver(patch.area, backgroundCell), backgroundCell);
    std::vector<float> columns(static_cast<std::size_t>(size.width));
    for (int top = 0; top < size.height; top += backgroundCell) {
        std::ranges::fill(columns, std::numeric_limits<float>::max());
        for (int y = top; y < std::min(top + backgroundCell, size.height); ++y) {
            const float* row = patch.pixels.row<float>(y);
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

int domeSigma(int radius) {
    return std::min(radius, 60);
}

/// An opening also flattens the top of a dome of light. This takes off a blur of the opening, which
/// is sharpened until it keeps a parabola, and opens what is left. The higher result holds.
void restoreDomes(Grid& opened, const Grid& grid, int radius, device::Device& host) {
    const FilterStep blur{"gaussian", {{"sigma", domeSigma(radius)}}};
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

/// From the `darkest` of each cell, and its opening.
Grid backgroundFrom(const Grid& darkest, Grid opened, const Levelling& levelling,
                    device::Device& host) {
    for (int round = 0; round < levelling.domeRounds; ++round) {
        restoreDomes(opened, darkest, levelling.radius, host);
    }
    // On a slope, a cell's darkest pixel is at its corner, and lies under its centre.
    constexpr float toCorner = (backgroundCell - 1) / (2.0F * backgroundCell);
    Grid centres(opened.cells(), backgroundCell);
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

Grid backgroundFrom(const Grid& darkest, const Levelling& levelling, device::Device& host) {
    return backgroundFrom(darkest, openedToBorders(darkest, levelling.radius, host), levelling,
                          host);
}

/// In cells: the opening and the slope from it, each round's two blurs and opening, and the slopes.
int reachOf(const Levelling& levelling) {
    const int radius = levelling.radius;
    return 4 * radius + levelling.domeRounds * (6 * domeSigma(radius) + 2 * radius) + 1;
}

/// A background reaches too far to be found anew for each tile.
std::shared_ptr<KeptCells> backgroundInBlocks(const Plane& smooth, const Levelling& levelling) {
    constexpr std::size_t bytesOfDarkest = 48 << 20;
    constexpr std::size_t bytesOfBackground = 32 << 20;
    const Rect frame = Rect::of(smooth.size());
    const Size cells = Grid::cellsOver(frame, backgroundCell).size();
    const auto darkest = std::make_shared<KeptCells>(
        Tiling(cells, Grid::cellsOver(smooth.tiling().at(0), backgroundCell).size()),
        backgroundCell, bytesOfDarkest, KeptCells::Maker{[smooth, frame](const Rect& block) {
            return darkestOfCells(
                smooth.read(intersect({block.x * backgroundCell, block.y * backgroundCell,
                                       block.width * backgroundCell, block.height * backgroundCell},
                                      frame)));
        }});
    const int reach = reachOf(levelling);
    const auto around = [=](const Rect& block) { return darkest->gridOf(block.grown(reach)); };
    const auto side = static_cast<int>(std::bit_ceil(static_cast<unsigned>(reach + reach / 2)));
    return std::make_shared<KeptCells>(
        Tiling(cells, {std::max(side, 256), std::max(side, 256)}), backgroundCell,
        bytesOfBackground,
        KeptCells::Maker{[=, &host = smooth.host()](const Rect& block) {
                             return backgroundFrom(around(block), levelling, host);
                         },
                         around});
}

} // namespace

Background Background::of(device::Device& host, const Patch& smooth, double noise) {
    const Grid darkest = darkestOfCells(smooth);
    const int radius = radiusOverNuclei(darkest, noise, host);
    Grid opened = openedToBorders(darkest, radius, host);
    const auto [low, high] = std::ranges::minmax(opened.values());
    const Levelling levelling{radius, high - low > 50 * noise ? 3 : 0};
    return {levelling, backgroundFrom(darkest, std::move(opened), levelling, host)};
}

Image lessBackground(const Patch& smooth, const Grid& background, float middle) {
    Image flat(smooth.pixels.format);
    const Rect area = smooth.area;
    background.eachRowOf(area, [&](int y, const float* ground) {
        const float* from = smooth.at(area.x, y);
        float* into = flat.view().row<float>(y - area.y);
        for (int x = 0; x < area.width; ++x) {
            into[x] = from[x] - ground[x] - middle;
        }
    });
    return flat;
}

Plane lessBackground(const Plane& smooth, const Levelling& levelling, float middle) {
    const std::shared_ptr<KeptCells> kept =
        smooth.held() != nullptr ? nullptr : backgroundInBlocks(smooth, levelling);
    return smooth.after({[=, &host = smooth.host()](const Patch& window) {
        const Grid background =
            kept ? kept->gridOf(Grid::cellsOver(window.area, backgroundCell).grown(1))
                 : backgroundFrom(darkestOfCells(window), levelling, host);
        return Patch::of(window.area, lessBackground(window, background, middle), window.gaps);
    }});
}

} // namespace txs::finders
