// The two ways to sum that are not exact.

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "devices.hpp"
#include "reference/masks.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

class Estimates : public DeviceTest {
protected:
    void checkMipmap(ImageView image) {
        SCOPED_TRACE(describe(image.format));
        const Statistics expected = reference::statistics(image);
        trip.load(image);
        const std::vector<ChannelSum> sums = trip.sum({.method = SumMethod::Mipmap});
        ASSERT_EQ(sums.size(), expected.size());
        for (std::size_t channel = 0; channel < sums.size(); ++channel) {
            const double mean = expected[channel].mean();
            EXPECT_FALSE(sums[channel].total.integral);
            EXPECT_NEAR(sums[channel].total.mean(), mean, 1e-5 * mean);
            EXPECT_LE(sums[channel].low, mean);
            EXPECT_GE(sums[channel].high, mean);
            EXPECT_LE(sums[channel].high - sums[channel].low, 1e-4 * mean);
        }
    }

    std::vector<ChannelSum> sample(std::uint32_t samples, std::uint64_t seed) {
        return trip.sum({.method = SumMethod::Sample, .samples = samples, .seed = seed});
    }
};

RUN_ON_DEVICES(Estimates, glDevices());

TEST_P(Estimates, MipmapIsWithinItsBoundInEveryFormat) {
    for (const auto& formats : {GetParam().smallFormats(), largeFormats()}) {
        for (const ImageFormat& format : formats) {
            checkMipmap(randomImage(format, 1).view());
            ASSERT_FALSE(HasFailure());
        }
    }
}

TEST_P(Estimates, MipmapKeepsOneDimPixelAndLeavesNanOut) {
    Image sparse = Image::zeros({517, 300});
    sparse.samples<std::uint8_t>().back() = 1;
    checkMipmap(sparse.view());
    checkMipmap(floatsWithHoles({150, 131}, 3, false).view());
}

TEST_P(Estimates, SampleHasTheStandardErrorInEveryFormat) {
    constexpr std::uint32_t samples = 4096;
    for (const ImageFormat& format : GetParam().formats({500, 400})) {
        SCOPED_TRACE(describe(format));
        const Image image = randomImage(format, 2);
        const Statistics expected = reference::statistics(image.view());
        trip.load(image.view());
        const std::vector<ChannelSum> sums = sample(samples, 0);
        ASSERT_EQ(sums.size(), expected.size());
        for (std::size_t channel = 0; channel < sums.size(); ++channel) {
            const double error = expected[channel].stddev() / std::sqrt(samples);
            EXPECT_FALSE(sums[channel].total.integral);
            EXPECT_NEAR(sums[channel].total.mean(), expected[channel].mean(), 5 * error);
            EXPECT_NEAR(sums[channel].high - sums[channel].low, 2 * 1.96 * error, 0.4 * error);
        }
    }
}

// A ramp shows up a sample that favours any part of the frame.
TEST_P(Estimates, SampleHoldsTheMeanForAbout95SeedsIn100) {
    Image ramp({300, 200, 1, SampleType::U16});
    std::iota(ramp.samples<std::uint16_t>().begin(), ramp.samples<std::uint16_t>().end(), 0);
    constexpr double mean = (300 * 200 - 1) / 2.0;
    trip.load(ramp.view());
    int held = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        const ChannelSum estimate = sample(1024, seed).at(0);
        held += estimate.low <= mean && mean <= estimate.high ? 1 : 0;
    }
    EXPECT_GE(held, 180);
    EXPECT_LT(held, 200);
}

TEST_P(Estimates, SampleFollowsItsSeedAndLeavesNanOut) {
    const Image image = floatsWithHoles({300, 200}, 1, false);
    trip.load(image.view());
    const double first = sample(4096, 7).at(0).total.mean();
    EXPECT_NEAR(first, 0.5, 0.03);
    EXPECT_EQ(sample(4096, 7).at(0).total.mean(), first);
    EXPECT_NE(sample(4096, 8).at(0).total.mean(), first);
}

TEST_P(Estimates, AtomicRefusesFloats) {
    const Image image = randomImage({4, 4, 1, SampleType::F32}, 3);
    trip.load(image.view());
    EXPECT_THROW(trip.sum({.method = SumMethod::Atomic}), Error);
}

} // namespace
} // namespace txs::test
