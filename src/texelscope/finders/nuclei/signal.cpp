#include "finders/nuclei/signal.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/span_algebra.hpp"
#include "finders/levels.hpp"
#include "finders/nuclei/background.hpp"

namespace txs::finders {
namespace {

/// `take(x, y)` for an even spread of the searched pixels, enough for their statistics.
template <typename Take> void eachSampled(const Plane& plane, const Take& take) {
    const auto step = static_cast<int>(
        std::clamp(std::sqrt(static_cast<double>(plane.size().area()) / 14'000), 1.0, 8.0));
    for (const Span& span : plane.searched().spans) {
        if (span.y % step == 0) {
            for (int x = span.begin + span.y / step % step; x < span.end; x += step) {
                take(x, span.y);
            }
        }
    }
}

std::vector<float> sampledValues(const Plane& plane) {
    std::vector<float> values;
    const ImageView pixels = plane.pixels();
    eachSampled(plane, [&](int x, int y) { values.push_back(pixels.row<float>(y)[x]); });
    return values;
}

/// The deviation of noise that differs between pixels which are `apart`. Edges add little to it.
double noiseBetween(const Plane& samples, int apart) {
    const ImageView pixels = samples.pixels();
    double sum = 0;
    double count = 0;
    eachSampled(samples, [&](int x, int y) {
        if (x >= apart && y >= apart) {
            const float* own = pixels.row<float>(y) + x;
            const float* above = pixels.row<float>(y - apart) + x;
            sum += std::abs(double{own[0]} - own[-apart] - above[0] + above[-apart]);
            ++count;
        }
    });
    return sum / std::max(count, 1.0) * std::sqrt(std::numbers::pi / 8);
}

/// The middle of the densest part of some values, by halving it again and again.
float modeAmong(std::vector<float> values) {
    std::ranges::sort(values);
    std::span<const float> rest = values;
    while (rest.size() > std::max<std::size_t>(values.size() / 4, 2)) {
        const std::size_t half = (rest.size() + 1) / 2;
        std::size_t best = 0;
        for (std::size_t first = 1; first + half <= rest.size(); ++first) {
            const bool denser =
                rest[first + half - 1] - rest[first] < rest[best + half - 1] - rest[best];
            best = denser ? first : best;
        }
        rest = rest.subspan(best, half);
    }
    return rest[rest.size() / 2];
}

struct Ground {
    float middle = 0;
    double deviation = 0;
};

/// The background, among values from which only its darkest pixels were taken. It is under `limit`.
Ground groundAmong(std::span<const float> values, double limit) {
    std::vector<float> lower;
    for (std::size_t at = 0; at < values.size(); at += values.size() / 1000 + 1) {
        if (values[at] <= limit) {
            lower.push_back(values[at]);
        }
    }
    const float middle = lower.empty() ? 0 : modeAmong(std::move(lower));
    // Nuclei and their haze only add to the side above it.
    double squares = 0;
    double below = 0;
    for (const float value : values) {
        const double under = std::max(middle - value, 0.0F);
        squares += under * under;
        below += under > 0 ? 1 : 0;
    }
    return {middle, std::sqrt(squares / std::max(below, 1.0))};
}

/// Otsu's level between the logarithms, in which a few very bright pixels weigh little.
double levelInLogarithms(std::span<const float> values, double offset) {
    // A float's leading bits are its logarithm, here in eighths of an octave.
    constexpr int droppedBits = 20;
    constexpr auto one = std::bit_cast<std::uint32_t>(1.0F);
    std::array<std::uint64_t, 256> counts{};
    const auto scale = static_cast<float>(1 / offset);
    for (const float value : values) {
        const auto bits = std::bit_cast<std::uint32_t>(1 + std::max(0.0F, value * scale));
        ++counts[std::min((bits - one) >> droppedBits, 255U)];
    }
    const auto above = static_cast<std::uint32_t>(otsuBin(counts) + 1);
    return offset * (std::bit_cast<float>(one + (above << droppedBits)) - 1);
}

double meanAboveZero(std::span<const float> values) {
    const auto add = [](double sum, float value) { return sum + std::max(value, 0.0F); };
    return std::accumulate(values.begin(), values.end(), 0.0, add) /
           static_cast<double>(values.size());
}

} // namespace

float quantileAmong(std::span<float> values, double share) {
    const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, at);
    return *at;
}

Plane finiteSamples(const Plane& plane, bool dark) {
    const Plane floats = plane.inFloats(dark ? -1 : 1);
    Plane whole(plane.host(), floats.frame(), plane.gaps());
    if (!isFloating(plane.pixels().format.type) && plane.gaps().spans.empty()) {
        return whole;
    }
    // Sums and squares of these stay finite.
    constexpr double greatest = 1e30;
    const SpanMask finite = without(whole.threshold(-greatest), whole.threshold(greatest));
    const SpanMask gaps = finite.complement(plane.size());
    if (gaps.spans.empty()) {
        return whole;
    }
    whole = Plane(plane.host(), floats.frame(), gaps);
    std::vector<float> values = sampledValues(whole);
    Image filled = Image::copyOf(whole.pixels());
    MissingSamples{{gaps}}.paint(filled.view(),
                                 values.empty() ? 0.0 : double{quantileAmong(values, 0.1)});
    return whole.holding(std::move(filled));
}

Signal Signal::of(const Plane& samples, double sigma, double leastFloor) {
    const Plane smooth = samples.filtered({{"gaussian", {{"sigma", sigma}}}});
    const double pixelNoise = noiseBetween(samples, 1);
    const double white = pixelNoise / (2 * std::sqrt(std::numbers::pi) * sigma);
    Image flat(smooth.pixels().format);
    const int width = flat.format().width;
    const Grid ground = backgroundOf(smooth, white);
    ground.eachFrameRow([&](int y, const float* background) {
        const float* from = smooth.pixels().row<float>(y);
        float* into = flat.view().row<float>(y);
        for (int x = 0; x < width; ++x) {
            into[x] = from[x] - background[x];
        }
    });
    const MutableImageView pixels = flat.view();
    const auto [darkest, lightest] = std::ranges::minmax(ground.values());
    Signal signal{samples.holding(std::move(flat)), sigma, double{lightest} - darkest};
    std::vector<float> values = sampledValues(signal.plane);
    const double mean = values.empty() ? 0 : meanAboveZero(values);
    if (mean == 0) {
        return signal;
    }

    Ground level = groundAmong(
        values, std::max(levelInLogarithms(values, std::max(4 * white, mean / 10)), mean));
    // Where nuclei leave little background, they pass for it, and their pattern for its noise. But
    // noise that is no coarser than a pixel tells its own size.
    if (level.middle > 10 * white && noiseBetween(samples, 2) < 1.3 * pixelNoise) {
        level = {static_cast<float>(4 * white), std::min(level.deviation, 1.5 * white)};
    }
    for (const std::span<float> some :
         {std::span(values),
          std::span(pixels.row<float>(0), static_cast<std::size_t>(pixels.format.size().area()))}) {
        for (float& value : some) {
            value -= level.middle;
        }
    }
    signal.noise = std::max(white, level.deviation);
    signal.floor = std::max({leastFloor, leastOverNoise * signal.noise,
                             levelInLogarithms(values, std::max(4 * signal.noise, mean / 10))});
    std::erase_if(values, [&](float value) { return value <= signal.floor; });
    signal.brightness = values.empty() ? 0 : quantileAmong(values, 0.5);
    return signal;
}

} // namespace txs::finders
