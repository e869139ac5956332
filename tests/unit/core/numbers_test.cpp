#include <cmath>

#include <gtest/gtest.h>

#include "core/georeference.hpp"
#include "core/image.hpp"
#include "core/tally.hpp"
#include "core/wide256.hpp"

namespace txs {
namespace {

TEST(Number, KeepsEveryDigitOf64Bits) {
    for (const char* text : {"9007199254740993", "-9223372036854775807", "18446744073709551615",
                             "9223372036854775808", "0.1", "-7", "1e+300"}) {
        EXPECT_EQ(toString(*Number::parse(text)), text);
    }
    EXPECT_LT(Number(INT64_MAX - 1), Number(INT64_MAX));
    EXPECT_LT(Number(INT64_MAX), 0x1p63);
    EXPECT_EQ(toSample<std::int64_t>(INT64_MAX - 1), INT64_MAX - 1);
    EXPECT_EQ(toSample<std::int64_t>(1e300), INT64_MAX);
    EXPECT_EQ(toSample<std::int8_t>(-2.5), -2);
    EXPECT_EQ(toSample<std::int8_t>(NAN), 0);
    EXPECT_FALSE(Number::parse("12 "));
}

// The digits are Python's.
TEST(Wide256, MultipliesAndPrints) {
    const Wide256 square = Wide256::square(-(__int128_t{1} << 126) - 12345);
    const std::string digits =
        "7237005577332262213973186563042996341222283861095200980145863373084008213681";
    EXPECT_EQ(toString(square), digits);
    EXPECT_EQ(Wide256::parse(digits), square);
    EXPECT_EQ(static_cast<double>(square), 0x1p252);
    EXPECT_EQ(square - square, 0U);
}

TEST(ShortFloats, EveryValueComesBackAndTiesGoToEven) {
    for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
        const auto half = std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
        const auto brain = std::bit_cast<BFloat16>(static_cast<std::uint16_t>(bits));
        ASSERT_TRUE(std::isnan(half) || Half(double{half}).bits == bits) << bits;
        ASSERT_TRUE(std::isnan(brain) || BFloat16(double{brain}).bits == bits) << bits;
    }
    EXPECT_EQ(Half(0.1).bits, 0x2E66);
    EXPECT_EQ(Half(0x1p-24).bits, 1);
    EXPECT_EQ(Half(2049), 2048);
    EXPECT_EQ(Half(2051), 2052);
    EXPECT_EQ(Half(65520), INFINITY);
    EXPECT_TRUE(std::isnan(Half(NAN)));
    EXPECT_EQ(BFloat16(257), 256);
    EXPECT_EQ(BFloat16(257.0000001), 258);
}

TEST(ConvertSamples, KeepsValuesOrClamps) {
    Image wide({3, 1, 1, SampleType::I64});
    std::ranges::copy(std::array<std::int64_t, 3>{-5, 300, INT64_MAX - 1},
                      wide.samples<std::int64_t>().begin());
    const Image bytes = Image::copyOf(wide.view(), SampleType::U8);
    EXPECT_TRUE(std::ranges::equal(bytes.samples<std::uint8_t>(), std::array{0, 255, 255}));
    EXPECT_EQ(exactSampleAt(Image::copyOf(wide.view(), SampleType::U64).view(), 2, 0, 0),
              INT64_MAX - 1);
    EXPECT_EQ(sampleAt(Image::copyOf(wide.view(), SampleType::F32).view(), 0, 0, 0), -5);
}

TEST(QuantilePlace, StaysWholeBetweenLargeIntegers) {
    EXPECT_EQ(QuantilePlace(2, 0.5).between(INT64_MAX - 4, INT64_MAX), INT64_MAX - 2);
}

TEST(Georeference, FollowsACropAndAMirror) {
    const Georeference map{.pixelScale = {30, 30, 0}, .tiePoints = {0, 0, 0, 5000, 9000, 0}};
    const Georeference halved = map.moved({2, 0, 10, 0, 2, 4});
    EXPECT_EQ(halved.pixelScale, (std::vector<double>{60, 60, 0}));
    EXPECT_EQ(halved.tiePoints, (std::vector<double>{0, 0, 0, 5300, 8880, 0}));
    EXPECT_EQ(map.moved({-1, 0, 100, 0, 1, 0}).toMap(),
              (std::array<double, 6>{-30, 0, 8000, 0, -30, 9000}));
    Georeference ofCentres = map;
    ofCentres.keys = {1, 1, 0, 1, 1025, 0, 1, 2};
    EXPECT_EQ(ofCentres.moved({2, 0, 0, 0, 2, 0}).tiePoints,
              (std::vector<double>{0, 0, 0, 5015, 8985, 0}));
}

} // namespace
} // namespace txs
