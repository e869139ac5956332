#include "finders/nuclei/signal.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/span_algebra.hpp"
#include "finders/levels.hpp"

namespace txs::finders {
namespace {

/// `take(x, y)` for an even spread of the searched pixels, enough for their statistics.
template <typename Take> void eachSampled(const Plane& plane, const Take& take) {
    const auto step = static_cast<int>(
        std::clamp(std::sqrt(static_cast<double>(plane.size().area()) / 14'000), 1.0, 8.0));
    for (const Span& span : plane.searched(Rect::of(plane.size())).pixels.spans) {
        if (span.y % step == 0) {
            for (int x = span.begin + span.y / step % step; x < span.end; x += step) {
                take(x, span.y);
            }
        }
    }
}

std::vector<float> sampledValues(const Plane& plane) {
    std::vector<float> values;
    const ImageView pixels = plane.held()->pixels;
    eachSampled(plane, [&](int x, int y) { values.push_back(pixels.row<float>(y)[x]); });
    return values;
}

/// The deviation of noise that differs between pixels which are `apart`. Edges add little to it.
double noiseBetween(const Plane& samples, int apart) {
    const ImageView pixels = samples.held()->pixels;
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

/// The value at that share of their order, which it changes. There is at least one.
float quantileAmong(std::span<float> values, double share) {
    const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, at);
    return *at;
}

Plane blurred(const Plane& samples, double sigma) {
    return samples.filtered({"gaussian", {{"sigma", sigma}}}, Plane::Gaps::Stay);
}

} // namespace

Plane brightSamples(const Plane& plane, bool dark) {
    return plane.after({[dark](const Patch& window) {
        Patch floats = window.inFloats(dark ? -1 : 1);
        if (isFloating(window.pixels.format.type)) {
            // Sums and squares of these stay finite.
            constexpr double greatest = 1e30;
            const SpanMask finite =
                floats.threshold(floats.threshold(floats.present(), -greatest), greatest, true);
            floats.gaps = without(everyPixelOf(floats.area), finite);
        }
        return floats;
    }});
}

float groundValueOf(const Plane& samples) {
    std::vector<float> values = sampledValues(samples);
    return values.empty() ? 0 : quantileAmong(values, 0.1);
}

Plane withGapsAt(float value, const Plane& samples) {
    return samples.after({[value](const Patch& window) {
        if (window.gaps.spans.empty()) {
            return window;
        }
        Image filled = Image::copyOf(window.pixels);
        MissingSamples{{window.gaps.moved(-window.area.x, -window.area.y)}}.paint(filled.view(),
                                                                                  double{value});
        return Patch::of(window.area, std::move(filled), window.gaps);
    }});
}

Shades Shades::of(const Plane& signal, const SpanMask& pixels) {
    std::vector<float> values = sampledValues(signal.within(pixels));
    // Folds and ink are few, but far brighter than nuclei.
    const float most = values.empty() ? 0 : quantileAmong(values, 0.99);
    if (most <= 0) {
        return {};
    }
    std::array<std::uint64_t, 256> counts{};
    for (const float value : values) {
        ++counts[static_cast<std::size_t>(std::clamp(value / most, 0.0F, 1.0F) * 255)];
    }
    const double level = static_cast<double>(otsuBin(counts) + 1) / 255 * most;
    const auto bright =
        std::partition(values.begin(), values.end(), [&](float value) { return value < level; });
    if (bright == values.begin() || bright == values.end()) {
        return {};
    }
    return {level, quantileAmong({values.begin(), bright}, 0.5),
            quantileAmong({bright, values.end()}, 0.5)};
}

Signal Signal::inTissue(const Plane& samples, const SpanMask& tissue, double sigma,
                        const Levelling& levelling) {
    Signal signal = under({sigma, levelling}, samples);
    const Shades shades = Shades::of(signal.plane, tissue);
    signal.light.noise = noiseBetween(samples, 1) / (2 * std::sqrt(std::numbers::pi) * sigma);
    signal.light.floor = 0.8 * shades.level;
    signal.light.brightness = shades.bright;
    return signal;
}

Signal Signal::under(const Light& light, const Plane& samples) {
    return {lessBackground(blurred(samples, light.sigma), light.levelling, light.middle), light};
}

Signal Signal::of(const Plane& samples, double sigma, double leastFloor) {
    const Patch smooth = *blurred(samples, sigma).held();
    const double pixelNoise = noiseBetween(samples, 1);
    const double white = pixelNoise / (2 * std::sqrt(std::numbers::pi) * sigma);
    const Background ground = Background::of(samples.host(), smooth, white);
    Image flat = lessBackground(smooth, ground.grid);
    const MutableImageView pixels = flat.view();
    const auto [darkest, lightest] = std::ranges::minmax(ground.grid.values());
    Signal signal{{samples.host(), Patch::of(smooth.area, std::move(flat), smooth.gaps)},
                  {sigma, ground.levelling, 0, double{lightest} - darkest}};
    Light& light = signal.light;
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
    light.middle = level.middle;
    light.noise = std::max(white, level.deviation);
    light.floor = std::max({leastFloor, Light::leastOverNoise * light.noise,
                            levelInLogarithms(values, std::max(4 * light.noise, mean / 10))});
    std::erase_if(values, [&](float value) { return value <= light.floor; });
    light.brightness = values.empty() ? 0 : quantileAmong(values, 0.5);
    return signal;
}

} // namespace txs::finders
