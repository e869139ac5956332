// Figures and fills of every sample type, on every SIMD target, beside plain loops.

#include <algorithm>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "core/missing.hpp"
#include "cpu/measure.hpp"
#include "cpu/paint.hpp"
#include "cpu/simd_target.hpp"
#include "cpu/tally.hpp"

namespace txs::cpu {
namespace {

/// A long double holds any sample exactly.
using Plain = std::vector<long double>;

template <typename Sample> long double plain(Sample sample) {
    return static_cast<long double>(+sample);
}

long double plain(Number number) {
    return number.fitsDouble() ? double{number} : static_cast<long double>(number.whole());
}

enum class Spread { Anything, NearTheTop, MostlyZero };

template <typename Sample> Sample drawSample(std::mt19937_64& random, Spread spread) {
    if (spread == Spread::MostlyZero && random() % 3 != 0) {
        return Sample{};
    }
    if constexpr (isFloatSample<Sample>) {
        const double offset = spread == Spread::NearTheTop && sizeof(Sample) == 8 ? 1e9 : 0;
        return static_cast<Sample>(
            random() % 50 == 0 ? NAN : offset + std::normal_distribution(0.0, 30.0)(random));
    } else {
        return static_cast<Sample>(spread == Spread::NearTheTop
                                       ? std::numeric_limits<Sample>::max() - random() % 4
                                       : random());
    }
}

Image drawImage(const ImageFormat& format, Spread spread) {
    Image image(format);
    std::mt19937_64 random(format.bytes());
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        std::ranges::generate(image.samples<Sample>(),
                              [&] { return drawSample<Sample>(random, spread); });
    });
    return image;
}

Plain sortedSamples(ImageView image, const SpanMask& mask, int channel) {
    Plain all;
    withAnySampleType(image.format.type, [&]<typename Sample>(Sample) {
        for (const Span& span : mask.spans) {
            for (int x = span.begin; x < span.end; ++x) {
                all.push_back(
                    plain(image.row<Sample>(span.y)[x * image.format.channels + channel]));
            }
        }
    });
    std::erase_if(all, [](long double sample) { return std::isnan(sample); });
    std::ranges::sort(all);
    return all;
}

void expectTotals(const ChannelStatistics& found, const Plain& samples, Detail detail) {
    ASSERT_EQ(found.count, samples.size());
    __int128_t whole = 0;
    long double sum = 0;
    long double magnitude = 0;
    for (const long double sample : samples) {
        whole += static_cast<__int128_t>(sample);
        sum += sample - samples[0];
        magnitude += std::abs(sample);
    }
    if (found.integral) {
        EXPECT_EQ(found.integerSum, whole);
    } else {
        EXPECT_NEAR(found.floatSum, sum + samples[0] * samples.size(), 1e-12 * magnitude);
    }
    if (detail == Detail::Full) {
        long double squares = 0;
        for (const long double sample : samples) {
            squares += std::pow(sample - samples[0] - sum / samples.size(), 2);
        }
        const double deviation = std::sqrt(squares / samples.size());
        EXPECT_NEAR(found.stddev(), deviation, (found.integral ? 1e-14 : 1e-8) * deviation);
        EXPECT_EQ(plain(found.min), samples.front());
        EXPECT_EQ(plain(found.max), samples.back());
    }
}

SpanMask slantedBand(Size size) {
    SpanMask band;
    for (int y = 0; y < size.height; ++y) {
        band.spans.push_back({y, y % 7, std::min(size.width, 8 + 5 * y)});
    }
    return band;
}

class EveryType : public testing::TestWithParam<int> {
protected:
    const SampleType type = static_cast<SampleType>(GetParam());
    ThreadPool pool{2};

    void onEachTarget(const std::function<void()>& check) {
        for (const SimdTarget target : supportedSimdTargets()) {
            SCOPED_TRACE(toString(target));
            useSimdTarget(target);
            check();
        }
    }
};

TEST_P(EveryType, TotalsAreThoseOfTheStoredValues) {
    for (const int channels : {1, 2, 3, 4, 5}) {
        const Image image = drawImage({channels == 1 ? 1301 : 173, 41, channels, type, true},
                                      channels % 2 == 0 ? Spread::NearTheTop : Spread::Anything);
        const SpanMask band = slantedBand(image.format().size());
        const SpanMask whole = SpanMask{}.complement(image.format().size());
        for (int channel = 0; channel < channels; ++channel) {
            const Plain all = sortedSamples(image.view(), whole, channel);
            const Plain inBand = sortedSamples(image.view(), band, channel);
            onEachTarget([&] {
                for (const Detail detail : {Detail::SumOnly, Detail::Full}) {
                    expectTotals(measure(image.view(), detail, pool)[channel], all, detail);
                }
                expectTotals(measure(image.view(), std::array{&band}, pool)[0][channel], inBand,
                             Detail::Full);
                EXPECT_EQ(tally(image.view(), std::array{&band}, {}, pool)[0][channel],
                          (Tally{inBand.size(), inBand.size() - std::ranges::count(inBand, 0)}));
            });
        }
    }
}

TEST_P(EveryType, OneLongRowOfTheGreatestValueDoesNotOverflow) {
    const int width = 9'000'000 / static_cast<int>(bytesPerSample(type));
    Image image({width, 1, 1, type});
    const Number value = isFloating(type) ? Number(65280) : highestSample(type);
    fill(image.view(), {{{0, 0, width}}}, {{value}}, pool);
    for (const Detail detail : {Detail::SumOnly, Detail::Full}) {
        const ChannelStatistics found = measure(image.view(), detail, pool)[0];
        EXPECT_EQ(found.integral ? found.integerSum : static_cast<__int128_t>(found.floatSum),
                  value.whole() * width);
        EXPECT_TRUE(detail == Detail::SumOnly || found.stddev() == 0);
    }
    const auto counted = [&] {
        return tally(image.view(), std::array<const SpanMask*, 1>{}, {}, pool)[0][0];
    };
    EXPECT_EQ(counted().nonzero, width);
    if (isFloating(type)) {
        fill(image.view(), {{{0, 1, width}}}, {{NAN}}, pool);
        EXPECT_EQ(counted(), (Tally{1, 1}));
    }
}

TEST_P(EveryType, NoStrideOrDetailChangesADigit) {
    Image image = drawImage({700, 200, 3, type}, Spread::Anything);
    if (isFloating(type)) {
        MissingSamples::equalTo(image.view(), NAN).paint(image.view(), 0.1);
    }
    const ImageView part = image.view().crop({3, 2, 601, 190});
    for (const ImageView view : {part, ImageView(image.view().crop({0, 1, 700, 199}))}) {
        const ChannelStatistics sum = measure(view, Detail::SumOnly, pool)[2];
        const ChannelStatistics full = measure(Image::copyOf(view).view(), Detail::Full, pool)[2];
        EXPECT_EQ(std::tuple(sum.count, sum.integerSum, sum.floatSum),
                  std::tuple(full.count, full.integerSum, full.floatSum));
    }
    EXPECT_EQ(measure(part, Detail::Full, pool),
              measure(Image::copyOf(part).view(), Detail::Full, pool));
}

TEST_P(EveryType, QuantilesAreStoredValues) {
    const std::array fractions{0.5, 0.0, 1.0, 0.125, 0.9375, 0.25};
    for (const Spread spread : {Spread::Anything, Spread::NearTheTop, Spread::MostlyZero}) {
        for (const int side : {5, 33, 161, bytesPerSample(type) == 2 ? 449 : 15}) {
            const Image image = drawImage({side, side, 2, type, true}, spread);
            const SpanMask whole = SpanMask{}.complement({side, side});
            const Plain sorted = sortedSamples(image.view(), whole, 1);
            const Tally found = tally(image.view(), std::array{side == 33 ? &whole : nullptr},
                                      fractions, pool)[0][1];
            EXPECT_EQ(found.count, sorted.size());
            EXPECT_EQ(found.nonzero, sorted.size() - std::ranges::count(sorted, 0));
            for (std::size_t index = 0; index < fractions.size(); ++index) {
                const double place = fractions[index] * (sorted.size() - 1);
                const long double lower = sorted[place];
                const long double gap = sorted[std::ceil(place)] - lower;
                const long double wanted = lower + gap * (place - std::floor(place));
                EXPECT_LE(std::abs(plain(found.quantiles[index]) - wanted),
                          gap == 0 ? 0 : 1e-15 * (std::abs(wanted) + gap));
            }
        }
    }
}

TEST_P(EveryType, AFillStoresItsValueAndNothingElse) {
    const Number value =
        isFloating(type) ? Number(-2.5) : Number::ofWhole(highestSample(type).whole() - 2);
    for (const int channels : {1, 3, 4, 9}) {
        const Image before = drawImage({90, 20, channels, type, channels > 4}, Spread::Anything);
        const SpanMask band = slantedBand({90, 20});
        Image expected = Image::copyOf(before.view());
        withAnySampleType(type, [&]<typename Sample>(Sample) {
            for (const Span& span : band.spans) {
                for (int at = span.begin * channels; at < span.end * channels; ++at) {
                    const bool alpha = channels == 4 && at % 4 == 3;
                    expected.view().row<Sample>(span.y)[at] =
                        !alpha                  ? static_cast<Sample>(plain(value))
                        : isFloatSample<Sample> ? static_cast<Sample>(1)
                                                : std::numeric_limits<Sample>::max();
                }
            }
        });
        onEachTarget([&] {
            Image image = Image::copyOf(before.view());
            fill(image.view(), band, {{value}}, pool);
            EXPECT_TRUE(std::ranges::equal(image.samples(), expected.samples())) << channels;
        });
    }
}

INSTANTIATE_TEST_SUITE_P(Samples, EveryType, testing::Range(0, sampleTypeCount),
                         [](const auto& info) {
                             return std::string(toString(static_cast<SampleType>(info.param)));
                         });

} // namespace
} // namespace txs::cpu
