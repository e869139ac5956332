#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "listed.hpp"

namespace txs::reference {
namespace {

using Weights = std::vector<std::pair<int, double>>;

/// Of every pixel of the input that has any.
Weights resizeWeights(const FilterStep& step, int pixel, int from, int to) {
    const std::string method = choiceOr(step, "method", "linear");
    const double scale = double(from) / to;
    const double centre = (pixel + 0.5) * from / to;
    const double width = numberOr(step, "antialias", 1) != 0 ? std::max(scale, 1.0) : 1;
    Weights weights;
    double total = 0;
    for (int x = 0; x < from; ++x) {
        const double d = std::abs(x + 0.5 - centre) / width;
        const double weight = method == "nearest" ? x == int(centre)
                              : method == "area"
                                  ? std::max(0.0, std::min(x + 1.0, centre + scale / 2) -
                                                      std::max(1.0 * x, centre - scale / 2))
                              : method == "linear" ? std::max(0.0, 1 - d)
                              : d < 1              ? 1.5 * d * d * d - 2.5 * d * d + 1
                              : d < 2              ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2
                                                   : 0;
        if (std::abs(weight) > 1e-11) {
            total += weights.emplace_back(x, weight).second;
        }
    }
    for (auto& tap : weights) {
        tap.second /= total;
    }
    return weights;
}

Exact resize(const FilterStep& step, const Exact& input) {
    const Size from = input.format.size();
    const auto side = [&](const char* key, int own) {
        const int longer = std::max(from.width, from.height);
        const double scaled =
            own * numberOr(step, "factor", 1) * numberOr(step, "long", longer) / longer;
        return std::max(1, int(std::nearbyint(numberOr(step, key, scaled))));
    };
    const Size to{side("width", from.width), side("height", from.height)};
    std::vector<Weights> columns(to.width);
    std::vector<Weights> rows(to.height);
    for (int x = 0; x < to.width; ++x) {
        columns[x] = resizeWeights(step, x, from.width, to.width);
    }
    for (int y = 0; y < to.height; ++y) {
        rows[y] = resizeWeights(step, y, from.height, to.height);
    }
    return imageOf(input.format.resized(to), [&](int x, int y, int channel) {
        double sum = 0;
        for (const auto& [row, down] : rows[y]) {
            for (const auto& [column, along] : columns[x]) {
                sum += down * along * sampleOf(input, column, row, channel);
            }
        }
        return sum;
    });
}

/// The point that the matrix takes to (u, v), by Cramer's rule.
Point placeBefore(const std::array<double, 9>& m, double u, double v) {
    const std::array first{m[0] - u * m[6], m[1] - u * m[7], u * m[8] - m[2]};
    const std::array second{m[3] - v * m[6], m[4] - v * m[7], v * m[8] - m[5]};
    const double determinant = first[0] * second[1] - first[1] * second[0];
    const auto settled = [](double place) {
        const double half = std::round(2 * place) / 2;
        return std::abs(place - half) < 0x1p-21 ? half : std::clamp(place, -1e7, 1e7);
    };
    return {settled((first[2] * second[1] - first[1] * second[2]) / determinant),
            settled((first[0] * second[2] - first[2] * second[0]) / determinant)};
}

Exact warp(const FilterStep& step, const Exact& input) {
    std::array<double, 9> matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};
    if (step.lists.contains("matrix")) {
        std::ranges::copy(step.lists.at("matrix"), matrix.begin());
    }
    const Size from = input.format.size();
    const Size to{int(numberOr(step, "width", from.width)),
                  int(numberOr(step, "height", from.height))};
    const bool nearest = choiceOr(step, "method", "linear") == "nearest";
    return imageOf(input.format.resized(to), [&](int x, int y, int channel) {
        const auto at = [&](double column, double row) {
            return column >= 0 && row >= 0 && column < from.width && row < from.height
                       ? sampleOf(input, int(column), int(row), channel)
                       : entryOr(step, "value", channel, 0);
        };
        const Point place = placeBefore(matrix, x + 0.5, y + 0.5);
        if (nearest) {
            return at(place.x, place.y);
        }
        double sum = 0;
        for (const double row : {std::floor(place.y - 0.5), std::floor(place.y + 0.5)}) {
            for (const double column : {std::floor(place.x - 0.5), std::floor(place.x + 0.5)}) {
                const double weight =
                    (1 - std::abs(column + 0.5 - place.x)) * (1 - std::abs(row + 0.5 - place.y));
                sum += weight > 0 ? weight * at(column, row) : 0;
            }
        }
        return sum;
    });
}

Exact turnedOnce(const Exact& input) {
    const Size size = input.format.size();
    return imageOf(input.format.resized({size.height, size.width}), [&](int x, int y, int channel) {
        return sampleOf(input, y, size.height - 1 - x, channel);
    });
}

} // namespace

std::optional<Exact> movedPixels(const FilterStep& step, const Exact& input) {
    if (step.name == "flip") {
        const bool mirror = choiceOr(step, "axis", "x") == "x";
        return imageOf(input.format, [&](int x, int y, int channel) {
            return sampleOf(input, mirror ? input.format.width - 1 - x : x,
                            mirror ? y : input.format.height - 1 - y, channel);
        });
    }
    if (step.name == "rotate") {
        Exact turned = input;
        for (int turns = int(numberOr(step, "turns", 1) + 4) % 4; turns > 0; --turns) {
            turned = turnedOnce(turned);
        }
        return turned;
    }
    return step.name == "resize" ? resize(step, input)
           : step.name == "warp" ? warp(step, input)
                                 : std::optional<Exact>();
}

} // namespace txs::reference
