#include <cmath>

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/recipe.hpp"
#include "core/region.hpp"
#include "core/statistics.hpp"
#include "core/timeline.hpp"

namespace txs {
namespace {

TEST(Statistics, MergedHalvesGiveTheFiguresOfTheWhole) {
    // 1 and 3, then 5, 7 and 9.
    ChannelStatistics total{.integral = false, .count = 2, .floatSum = 4, .floatDeviations = 2};
    total.merge({.integral = false, .count = 3, .floatSum = 21, .floatDeviations = 8});
    EXPECT_EQ(total.mean(), 5);
    EXPECT_DOUBLE_EQ(total.stddev(), std::sqrt(8.0));
    EXPECT_DOUBLE_EQ(total.stddev(1), std::sqrt(10.0));
}

TEST(Statistics, IntegersDoNotCancel) {
    // 2^30 samples, half of them 65534 and half 65535.
    constexpr std::uint64_t half = 1U << 29;
    const ChannelStatistics total{.count = 2 * half,
                                  .integerSum = half * (65534 + 65535),
                                  .integerSquares = half * (65534ULL * 65534 + 65535ULL * 65535)};
    EXPECT_EQ(total.stddev(), 0.5);
}

TEST(Statistics, IntegersDoNotWrapInAWholeDataSet) {
    // 0 and 65535, merged with themselves until there are 2^61 samples.
    ChannelStatistics total{.count = 2, .integerSum = 65535, .integerSquares = 65535ULL * 65535};
    for (int doubling = 0; doubling < 60; ++doubling) {
        total.merge(ChannelStatistics(total));
        ASSERT_EQ(total.mean(), 32767.5) << doubling;
        ASSERT_DOUBLE_EQ(total.stddev(), 32767.5) << doubling;
    }
}

TEST(Statistics, TooFewSamplesHaveNoFigure) {
    EXPECT_TRUE(std::isnan(ChannelStatistics{}.mean()));
    EXPECT_TRUE(std::isnan(ChannelStatistics{.count = 1}.stddev(1)));
}

TEST(FillValues, OneValueMakesAlphaOpaqueAndRoundsToEven) {
    using Values = std::vector<Number>;
    EXPECT_EQ(fillValues({.values = {2.5}}, {1, 1, 4}), (Values{2, 2, 2, 255}));
    EXPECT_EQ(fillValues({.values = {0}}, {1, 1, 2, SampleType::F32}), (Values{0, 1}));
    EXPECT_EQ(fillValues({.values = {-9}}, {1, 1, 2, SampleType::I16}), (Values{-9, 32767}));
    EXPECT_EQ(fillValues({.values = {0}}, {1, 1, 2, SampleType::U8, true}), (Values{0, 0}));
    EXPECT_EQ(fillValues({.values = {-2.5, 7}}, {1, 1, 2, SampleType::F32}), (Values{-2.5, 7}));
    EXPECT_THROW(fillValues({.values = {-1}}, {1, 1, 1}), Error);
    EXPECT_THROW(fillValues({.values = {0x1p63}}, {1, 1, 1, SampleType::I64}), Error);
    EXPECT_THROW(fillValues({.values = {65520}}, {1, 1, 1, SampleType::F16}), Error);
}

TEST(Vertex, MustBeFiniteAndUnderTheLimit) {
    EXPECT_NO_THROW(checkVertex({-262143.9, 262143.9}));
    EXPECT_THROW(checkVertex({262144, 0}), Error);
    EXPECT_THROW(checkVertex({0, NAN}), Error);
}

TEST(Image, ACopyOfACropIsPacked) {
    Image image = Image::zeros({5, 4, 2, SampleType::U16});
    image.view().row<std::uint16_t>(2)[3 * 2 + 1] = 300;
    const Image copy = Image::copyOf(image.view().crop({2, 1, 2, 2}));
    EXPECT_EQ(describe(copy.format()), "2x2 grey+alpha u16");
    EXPECT_EQ(copy.samples<std::uint16_t>().back(), 300);
}

TEST(Timeline, CountsTheEventsThatItHasNoRoomFor) {
    Timeline timeline(2);
    for (int run = 0; run < 5; ++run) {
        timeline.record({.name = "decode", .seconds = 0.25, .bytes = 10});
    }
    EXPECT_EQ(timeline.takeEvents().size(), 2U);
    ASSERT_EQ(timeline.totals().size(), 1U);
    EXPECT_EQ(timeline.totals()[0].seconds, 1.25);
    EXPECT_EQ(timeline.totals()[0].bytes, 50U);
}

} // namespace
} // namespace txs
