// Statistics of frames and regions, and the exact ways to sum.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "devices.hpp"
#include "reference/masks.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

void expectClose(double actual, double expected, double bound) {
    if (std::isfinite(expected)) {
        EXPECT_NEAR(actual, expected, std::isfinite(bound) ? bound : 1e-10 * std::abs(expected));
    } else {
        EXPECT_TRUE(std::isnan(expected) ? std::isnan(actual) : actual == expected)
            << actual << " is not " << expected;
    }
}

void expectSum(const ChannelStatistics& actual, const ChannelStatistics& expected, double size) {
    EXPECT_EQ(actual.integral, expected.integral);
    EXPECT_EQ(actual.count, expected.count);
    EXPECT_EQ(actual.integerSum, expected.integerSum);
    expectClose(actual.floatSum, expected.floatSum, 1e-10 * size);
}

void expectAll(const ChannelStatistics& actual, const ChannelStatistics& expected, double size) {
    expectSum(actual, expected, size);
    EXPECT_EQ(actual.integerSquares, expected.integerSquares);
    EXPECT_EQ(actual.min, expected.min);
    EXPECT_EQ(actual.max, expected.max);
    expectClose(actual.stddev(), expected.stddev(), 1e-7 * expected.stddev());
}

class Figures : public DeviceTest {
protected:
    void checkFrame(ImageView image) {
        SCOPED_TRACE(describe(image.format));
        const Statistics expected = reference::statistics(image);
        trip.load(image);
        const Statistics full = trip.measureFrame(Detail::Full);
        const Statistics sums = trip.measureFrame(Detail::SumOnly);
        ASSERT_EQ(full.size(), expected.size());
        ASSERT_EQ(sums.size(), expected.size());
        const std::vector<double> sizes = magnitudes(image);
        for (std::size_t channel = 0; channel < expected.size(); ++channel) {
            expectAll(full[channel], expected[channel], sizes[channel]);
            expectSum(sums[channel], expected[channel], sizes[channel]);
        }
        checkMethods(image.format.type, expected, sizes);
    }

    void checkMethods(SampleType type, const Statistics& expected, std::span<const double> sizes) {
        for (const SumMethod method : GetParam().exactMethods(type)) {
            SCOPED_TRACE(toString(method));
            const std::vector<ChannelSum> sums = trip.sum({.method = method});
            ASSERT_EQ(sums.size(), expected.size());
            for (std::size_t channel = 0; channel < expected.size(); ++channel) {
                expectSum(sums[channel].total, expected[channel], sizes[channel]);
                expectClose(sums[channel].low, sums[channel].total.mean(), 0);
                expectClose(sums[channel].high, sums[channel].total.mean(), 0);
            }
        }
    }

    void checkRegions(ImageView image, const std::vector<Region>& regions) {
        trip.setRegions(regions, image.format.size());
        trip.load(image);
        const std::vector<Statistics> actual = trip.measureRegions();
        ASSERT_EQ(actual.size(), regions.size());
        const std::vector<double> sizes = magnitudes(image);
        for (std::size_t index = 0; index < regions.size() && !HasFailure(); ++index) {
            SCOPED_TRACE(describe(image.format) + ", region " + std::to_string(index));
            const Image mask = reference::mask(regions[index], image.format.size());
            const Statistics expected = reference::statistics(image, &mask);
            ASSERT_EQ(actual[index].size(), expected.size());
            for (std::size_t channel = 0; channel < expected.size(); ++channel) {
                expectAll(actual[index][channel], expected[channel], sizes[channel]);
            }
        }
    }

    void checkBoth(ImageView image) {
        checkFrame(image);
        checkRegions(image, assortedRegions(image.format.size()));
    }

    void checkWhite(const ImageFormat& format) {
        Image image(format);
        std::memset(image.view().data, 0xFF, format.bytes());
        const auto count = static_cast<std::uint64_t>(format.size().area());
        const auto white = static_cast<std::uint64_t>(fullScale(format.type));
        const Statistics expected(format.channels, {.count = count,
                                                    .integerSum = count * white,
                                                    .integerSquares = count * white * white,
                                                    .min = fullScale(format.type),
                                                    .max = fullScale(format.type)});
        const auto everything = std::make_shared<SpanMask>(SpanMask{}.complement(format.size()));
        const Region region{.parts = {{.bitmap = everything}}};
        trip.setRegions({&region, 1}, format.size());
        trip.load(image.view());
        EXPECT_EQ(trip.measureFrame(Detail::Full), expected);
        EXPECT_EQ(trip.measureRegions().at(0), expected);
        checkMethods(format.type, expected, std::vector<double>(format.channels));
    }

private:
    static std::vector<double> magnitudes(ImageView image) {
        std::vector<double> sizes;
        sizes.reserve(image.format.channels);
        for (int channel = 0; channel < image.format.channels; ++channel) {
            sizes.push_back(reference::magnitude(image, channel));
        }
        return sizes;
    }
};

RUN_ON_DEVICES(Figures, allDevices());

TEST_P(Figures, MatchTheReferenceInEveryFormat) {
    for (const ImageFormat& format : GetParam().smallFormats()) {
        checkBoth(randomImage(format, 1).view());
        ASSERT_FALSE(HasFailure());
    }
}

// A card's RGB is widened by a pass. On a busy machine Zink got about one in a hundred wrong.
TEST_P(Figures, AreRightStraightAfterAnUploadToANewTexture) {
    for (int round = 0; round < 400; ++round) {
        const Image image = randomImage({20 + round % 37, 9, 3}, static_cast<std::uint32_t>(round));
        trip.load(image.view());
        const Statistics actual = trip.measureFrame(Detail::Full);
        ASSERT_EQ(actual, reference::statistics(image.view())) << round;
    }
}

TEST_P(Figures, MatchTheReferenceOnLargeImages) {
    for (const ImageFormat& format : largeFormats()) {
        checkBoth(randomImage(format, 2).view());
    }
}

TEST_P(Figures, MatchTheReferenceWithAnOddNumberOfDataChannels) {
    for (const int channels : {5, 7, 12}) {
        checkBoth(randomImage({140, 70, channels, SampleType::U16, true}, 3).view());
    }
}

TEST_P(Figures, ReadAViewWithGapsBetweenItsRows) {
    for (const ImageFormat& format : GetParam().formats({170, 40})) {
        checkBoth(randomImage(format, 4).view().crop({3, 2, 161, 35}));
    }
}

TEST_P(Figures, AreKeptApartForManyRegions) {
    const Image image = randomImage({160, 140, 3, SampleType::U16}, 5);
    std::vector<Region> regions;
    for (const Part& part : reference::seededPolygons(300, image.format().size())) {
        regions.push_back({.rule = FillRule(regions.size() % 3), .parts = {part}});
    }
    checkRegions(image.view(), regions);
}

TEST_P(Figures, WhiteU8SumsPast32Bits) {
    // 16,843,010 pixels come only in this shape, which is too many tiles under the lowered limit.
    checkWhite(GetParam().textureLimit == 0 ? ImageFormat{1684301, 10} : ImageFormat{4105, 4104});
    checkWhite({1021, 769, 3, SampleType::U8});
}

TEST_P(Figures, WhiteU16SumsPast32Bits) {
    checkWhite({331, 198, 1, SampleType::U16});
    checkWhite({65538, 1, 1, SampleType::U16});
}

TEST_P(Figures, White8192SquareU16IsExact) {
    checkWhite({8192, 8192, 1, SampleType::U16});
}

TEST_P(Figures, LeaveNanOut) {
    Image image = floatsWithHoles({150, 131}, 3, false);
    checkBoth(image.view());
    std::ranges::fill(image.samples<float>(), NAN);
    checkBoth(image.view());
}

TEST_P(Figures, CarryInfinity) {
    Image image = floatsWithHoles({150, 131}, 4, false);
    float* first = image.view().row<float>(30) + 4 * 30;
    float* second = image.view().row<float>(130) + 4 * 149;
    first[0] = first[2] = INFINITY;
    second[1] = second[2] = -INFINITY;
    checkBoth(image.view());
}

TEST_P(Figures, OfFloatsSurviveALargeMeanAndCancellation) {
    Image image = randomImage({300, 200, 3, SampleType::F32}, 6);
    const std::span<float> samples = image.samples<float>();
    for (std::size_t i = 0; i < samples.size(); i += 3) {
        samples[i] += 1e6F;
        samples[i + 1] = std::ldexp(samples[i + 1] - 0.5F, static_cast<int>(i % 61) - 30);
        samples[i + 2] *= 3e38F;
    }
    checkBoth(image.view());
}

} // namespace
} // namespace txs::test
