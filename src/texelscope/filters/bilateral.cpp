#include <cmath>
#include <numbers>

#include "cpu/row_samples.hpp"
#include "filters/windows.hpp"
#define HWY_TARGET_INCLUDE "filters/bilateral.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// 2 to a power of up to 0, within 4e-6 of itself. It is 0 for NaN, and well before it would be a
/// subnormal, which is slow. For bytes, `Rough` is within 2e-3, which is a quarter of a level.
template <bool Rough> HWY_INLINE Floats powerOfTwo(Floats power) {
    const Floats least = all(-60.0F);
    power = Rough ? hn::Max(power, least) : power;
    const Floats shifted = power + all(roundingBias);
    const Floats part = power - (shifted - all(roundingBias));
    Floats value;
    if constexpr (Rough) {
        value = hn::MulAdd(all(0.23842894F), part, all(0.70344801F));
        value = hn::MulAdd(value, part, all(1.00044314F));
    } else {
        value = hn::MulAdd(all(0.00957010F), part, all(0.05591786F));
        value = hn::MulAdd(value, part, all(0.24024745F));
        value = hn::MulAdd(value, part, all(0.69312181F));
        value = hn::MulAdd(value, part, all(0.99999926F));
    }
    value = as<float>(as<std::int32_t>(value) + hn::ShiftLeft<23>(as<std::int32_t>(shifted)));
    return Rough ? value : hn::IfThenElseZero(power > least, value);
}

template <std::size_t Channels>
void splitChannels(const float* row, std::size_t pixels, std::size_t plane, float* planes) {
    for (std::size_t x = 0; x < pixels; x += lanes<float>) {
        Floats v[4];
        const float* from = row + x * Channels;
        if constexpr (Channels == 2) {
            hn::LoadInterleaved2(Tag<float>(), from, v[0], v[1]);
        } else if constexpr (Channels == 3) {
            hn::LoadInterleaved3(Tag<float>(), from, v[0], v[1], v[2]);
        } else {
            hn::LoadInterleaved4(Tag<float>(), from, v[0], v[1], v[2], v[3]);
        }
        HWY_UNROLL(4)
        for (std::size_t c = 0; c < Channels; ++c) {
            store(v[c], planes + c * plane + x);
        }
    }
}

/// The first tap is the pixel itself. `powers` has the logarithm of each one's weight in space, and
/// `steepness` is what a squared difference takes from it. The means are of differences from the
/// pixel, so their error follows the contrast and not the level.
template <std::size_t Channels, bool Rough>
void weighByLikeness(std::span<const float* const> taps, const float* powers, float steepness,
                     std::size_t pixels, std::size_t plane, float* output) {
    for (std::size_t x = 0; x < pixels; x += lanes<float>) {
        Floats own[Channels];
        Floats sums[Channels];
        Floats total = all(1.0F);
        HWY_UNROLL(4)
        for (std::size_t c = 0; c < Channels; ++c) {
            own[c] = load(taps[0] + c * plane + x);
            sums[c] = all(0.0F);
        }
        // The taps come in opposite pairs, whose long chains of arithmetic overlap.
        for (std::size_t tap = 1, other = taps.size() - 1; tap < other; ++tap, --other) {
            Floats apart[2][Channels];
            Floats weights[2];
            HWY_UNROLL(2)
            for (std::size_t side = 0; side < 2; ++side) {
                const float* from = taps[side == 0 ? tap : other] + x;
                apart[side][0] = load(from) - own[0];
                Floats distance = Channels > 1 ? hn::Abs(apart[side][0]) : apart[side][0];
                HWY_UNROLL(4)
                for (std::size_t c = 1; c < Channels; ++c) {
                    apart[side][c] = load(from + c * plane) - own[c];
                    distance = distance + hn::Abs(apart[side][c]);
                }
                weights[side] =
                    hn::NegMulAdd(distance * all(steepness), distance, all(powers[tap]));
            }
            weights[0] = powerOfTwo<Rough>(weights[0]);
            weights[1] = powerOfTwo<Rough>(weights[1]);
            total = total + (weights[0] + weights[1]);
            HWY_UNROLL(4)
            for (std::size_t c = 0; c < Channels; ++c) {
                sums[c] = sums[c] + hn::MulAdd(weights[0], apart[0][c], weights[1] * apart[1][c]);
            }
        }
        const Floats share = all(1.0F) / total;
        const auto mean = [&](std::size_t c)
                              HWY_ATTR { return hn::MulAdd(sums[c], share, own[c]); };
        float* to = output + x * Channels;
        if constexpr (Channels == 1) {
            store(mean(0), to);
        } else if constexpr (Channels == 2) {
            hn::StoreInterleaved2(mean(0), mean(1), Tag<float>(), to);
        } else if constexpr (Channels == 3) {
            hn::StoreInterleaved3(mean(0), mean(1), mean(2), Tag<float>(), to);
        } else {
            hn::StoreInterleaved4(mean(0), mean(1), mean(2), mean(3), Tag<float>(), to);
        }
    }
}

auto likenessKernel(int channels, bool bytes) {
    return channels == 1   ? (bytes ? weighByLikeness<1, true> : weighByLikeness<1, false>)
           : channels == 3 ? (bytes ? weighByLikeness<3, true> : weighByLikeness<3, false>)
           : channels == 2 ? weighByLikeness<2, false>
                           : weighByLikeness<4, false>;
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {
namespace {

/// Past this many, the channels are no colours, and each is filtered alone.
constexpr int mostJointChannels = 4;

/// What a squared distance takes from the logarithm of a Gaussian, to base 2.
float steepnessOf(double sigma) {
    return static_cast<float>(std::numbers::log2e / (2 * sigma * sigma));
}

class Bilateral {
public:
    Bilateral(int radius, double sigma, double range)
        : radius_(radius), steepness_(steepnessOf(range)) {
        for (int y = -radius; y <= radius; ++y) {
            for (int x = -radius; x <= radius; ++x) {
                if (const int square = x * x + y * y; square > 0 && square <= radius * radius) {
                    places_.push_back({radius + x, radius + y});
                    powers_.push_back(-steepnessOf(sigma) * static_cast<float>(square));
                }
            }
        }
    }

    void operator()(std::span<const cpu::Patch> inputs, const Rect& area,
                    MutableImageView output) const {
        const int width =
            cpu::widthInCache(side(), output.format.retyped(SampleType::F32).pixelBytes(), radius_);
        cpu::forEachStrip(area, output, width, [&](const Rect& strip, MutableImageView part) {
            run(inputs.front(), strip, part);
        });
    }

private:
    struct Place {
        int x;
        int y;
    };

    [[nodiscard]] std::size_t side() const { return 2 * static_cast<std::size_t>(radius_) + 1; }

    void run(const cpu::Patch& input, const Rect& strip, MutableImageView output) const {
        const ImageFormat& format = output.format;
        const int joint = format.channels > mostJointChannels ? 1 : format.channels;
        const auto planes = static_cast<std::size_t>(joint);
        const auto split = joint == 2   ? TXS_DISPATCH(splitChannels<2>)
                           : joint == 3 ? TXS_DISPATCH(splitChannels<3>)
                                        : TXS_DISPATCH(splitChannels<4>);
        const auto weigh = TXS_DISPATCH(likenessKernel)(joint, format.type == SampleType::U8);
        const std::size_t samples = format.rowBytes() / bytesPerSample(format.type);
        const cpu::PaddedRows rows(input, strip, radius_);
        const cpu::Lines lines(side() * planes, rows.samples() / planes * sizeof(float));
        const cpu::Lines mixed(1, rows.samples() * sizeof(float));
        const std::size_t plane = lines.stride() / sizeof(float);
        cpu::RowRing ring(side());
        std::vector<const float*> taps(places_.size());
        for (int y = -radius_; y < strip.height + radius_; ++y) {
            auto* line = lines.at<float>(ring.slot() * planes);
            cpu::rowToFloats(format.type, rows.row(strip.y + y),
                             joint == 1 ? line : mixed.at<float>(), rows.samples());
            if (joint > 1) {
                split(mixed.at<float>(), rows.samples() / planes, plane, line);
            }
            ring.push(reinterpret_cast<std::byte*>(line));
            if (y >= radius_) {
                std::ranges::transform(places_, taps.begin(), [&](Place place) {
                    return reinterpret_cast<const float*>(ring.rows()[place.y]) +
                           place.x * (format.channels / joint);
                });
                weigh(taps, powers_.data(), steepness_, samples / planes, plane, mixed.at<float>());
                cpu::rowFromFloats(format.type, mixed.at<float>(), output.row(y - radius_),
                                   samples);
            }
        }
    }

    int radius_;
    float steepness_;
    std::vector<Place> places_{{radius_, radius_}};
    std::vector<float> powers_{0};
};

void planBilateral(Planning& step) {
    const double sigma = step.number("sigma");
    const double range = step.number("range");
    const int radius = std::max(static_cast<int>(std::nearbyint(1.5 * sigma)), 1);
    ShaderPass pass{.file = "filter/bilateral.glsl",
                    .entry = "filterPixel",
                    .parameters = {steepnessOf(sigma), steepnessOf(range)},
                    .constants = {step.input().channels > mostJointChannels ? 0 : 1}};
    pass.taps = (2 * radius + 1) * (2 * radius + 1);
    step.add(planOverWindow(step, radius, Bilateral(radius, sigma, range), {std::move(pass)}));
}

} // namespace

Definition bilateralFilter() {
    return {.name = "bilateral",
            .summary =
                "Blurs among like samples out to 1.5 sigma, and so keeps edges, as in OpenCV",
            .group = Group::Smooth,
            .words = "blur denoise smooth surface edge preserving",
            .parameters = {{.name = "sigma",
                            .help = "the standard deviation in space, in pixels",
                            .min = 0.1,
                            .max = 50,
                            .sliderMin = 0.5,
                            .sliderMax = 10},
                           {.name = "range",
                            .help = "that of the differences which count, in sample units",
                            .defaultValue = 0.1,
                            .min = 1e-12,
                            .max = 1e12,
                            .sliderMin = 0.005,
                            .sliderMax = 0.5,
                            .sampleUnits = true}},
            .example = "sigma=2",
            .tolerance = 1,
            .symmetric = true,
            .plan = planBilateral};
}

} // namespace txs::filters
#endif
