#include "finders/nuclei/fields.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/exact_sum.hpp"
#include "core/span_algebra.hpp"

namespace txs::finders {
namespace {

Tiling fieldsOf(Size frame) {
    constexpr int longestSide = 1024;
    const auto side = [](int length) {
        return divideRoundingUp(length, divideRoundingUp(length, longestSide));
    };
    return {frame, {side(frame.width), side(frame.height)}};
}

/// Contrast is taken between the ends of the top row of each square with this side.
constexpr int contrastStep = 8;

/// For each field that a tile touches, the sum over the squares that start in the tile.
std::vector<std::pair<std::size_t, ExactSum>> contrastsIn(const Rect& tile, const Plane& samples,
                                                          const Tiling& fields) {
    const int right =
        std::min(divideRoundingUp(tile.right(), contrastStep) * contrastStep, samples.size().width);
    const Plane::Searched searched =
        samples.searched(Rect::between(tile.x, tile.y, right, tile.bottom()));
    std::vector<std::pair<std::size_t, ExactSum>> sums;
    for (const std::size_t field : fields.over(tile)) {
        const Rect part = intersect(fields.at(field), tile);
        ExactSum sum;
        for (const Span& span : searched.pixels.spans) {
            if (span.y % contrastStep != 0 || span.y < part.y || span.y >= part.bottom()) {
                continue;
            }
            for (int x =
                     divideRoundingUp(std::max(span.begin, part.x), contrastStep) * contrastStep;
                 x < part.right() && x + contrastStep <= span.end; x += contrastStep) {
                const float* row = searched.samples.at(x, span.y);
                sum.add(std::abs(row[0] - row[contrastStep - 1]));
            }
        }
        sums.emplace_back(field, std::move(sum));
    }
    return sums;
}

} // namespace

std::vector<Field> fieldsToStudy(const Plane& samples) {
    const Tiling fields = fieldsOf(samples.size());
    const std::vector<Rect> tiles = samples.tiles();
    std::vector<ExactSum> sums(fields.count());
    makeInWaves<int>(
        samples.host().pool(), tiles.size(),
        [&](std::size_t index, int&) { return contrastsIn(tiles[index], samples, fields); },
        [&](const auto wave) {
            for (const auto& some : wave) {
                for (const auto& [field, sum] : some) {
                    sums[field].add(sum);
                }
            }
        });
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t field = 0; field < sums.size(); ++field) {
        if (const double contrast = sums[field].value(); contrast > 0) {
            ranked.emplace_back(contrast, field);
        }
    }
    std::ranges::sort(ranked, std::greater());
    std::vector<Field> chosen;
    for (std::size_t first = 0; first < ranked.size(); first = 3 * first + 1) {
        const std::size_t count = std::min(3 * first + 1, ranked.size()) - first;
        chosen.push_back({fields.at(ranked[first + count / 2].second), static_cast<double>(count)});
    }
    return chosen;
}

SpanMask surroundingsOf(const SpanMask& mask, Size frame) {
    constexpr int side = 256;
    const Size grid{divideRoundingUp(frame.width, side), divideRoundingUp(frame.height, side)};
    Image marks = Image::zeros({grid.width, grid.height});
    for (const Span& span : mask.spans) {
        std::uint8_t* row = marks.view().row<std::uint8_t>(span.y / side);
        std::fill(row + span.begin / side, row + divideRoundingUp(span.end, side), std::uint8_t{1});
    }
    std::vector<Span> spans;
    for (const Span& blocks : widened(SpanMask::fromImage(marks.view()), 1, grid).spans) {
        for (int y = blocks.y * side; y < std::min((blocks.y + 1) * side, frame.height); ++y) {
            spans.push_back({y, blocks.begin * side, std::min(blocks.end * side, frame.width)});
        }
    }
    return SpanMask::fromSpans(std::move(spans));
}

} // namespace txs::finders
