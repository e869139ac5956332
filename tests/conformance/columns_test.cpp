// Quantiles, counts of non-zero samples and moments, against sorting and plain loops.

#include <algorithm>
#include <array>
#include <cmath>

#include "devices.hpp"
#include "reference/masks.hpp"
#include "reference/tallies.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

constexpr std::array someFractions{0.5, 0.0, 0.995, 1.0, 0.25};

class Tallying : public DeviceTest {
protected:
    static void expectTallies(const Tallies& actual, const Tallies& expected) {
        ASSERT_EQ(actual.size(), expected.size());
        for (std::size_t channel = 0; channel < expected.size(); ++channel) {
            EXPECT_EQ(actual[channel].count, expected[channel].count);
            EXPECT_EQ(actual[channel].nonzero, expected[channel].nonzero);
            ASSERT_EQ(actual[channel].quantiles.size(), expected[channel].quantiles.size());
            for (std::size_t index = 0; index < expected[channel].quantiles.size(); ++index) {
                const double found = actual[channel].quantiles[index];
                const double wanted = expected[channel].quantiles[index];
                EXPECT_TRUE(found == wanted || (std::isnan(found) && std::isnan(wanted)) ||
                            std::abs(found - wanted) <= 1e-14 * std::abs(wanted))
                    << found << " is not " << wanted << ", for quantile " << index;
            }
        }
    }

    void check(ImageView image, const std::vector<Region>& regions,
               std::span<const double> fractions = someFractions) {
        SCOPED_TRACE(describe(image.format));
        trip.setRegions(regions, image.format.size());
        trip.load(image);
        expectTallies(trip.device->tally(trip.frame, nullptr, fractions).get().at(0),
                      reference::tallies(image, nullptr, fractions));
        const auto inside = trip.device->tally(trip.frame, &trip.masks, fractions).get();
        ASSERT_EQ(inside.size(), regions.size());
        for (std::size_t index = 0; index < regions.size() && !HasFailure(); ++index) {
            const Image mask = reference::mask(regions[index], image.format.size());
            expectTallies(inside[index], reference::tallies(image, &mask, fractions));
        }
    }

    void check(ImageView image) { check(image, assortedRegions(image.format.size())); }
};

RUN_ON_DEVICES(Tallying, devicesThatCan({.tallies = true, .moments = true}));

TEST_P(Tallying, MatchesSortingForEachTypeAndNumberOfChannels) {
    for (const ImageFormat& format :
         {ImageFormat{1, 1}, ImageFormat{140, 70}, ImageFormat{67, 45, 3, SampleType::U8},
          ImageFormat{190, 131, 2, SampleType::U16}, ImageFormat{9, 7, 6, SampleType::U16, true},
          ImageFormat{210, 131, 4, SampleType::F32}}) {
        check(randomImage(format, 1).view());
    }
}

TEST_P(Tallying, MatchesSortingWhereThreadsShareAFrame) {
    for (const SampleType type : {SampleType::U8, SampleType::U16, SampleType::F32}) {
        check(randomImage({1030, 520, 1, type}, 2).view().crop({2, 1, 1025, 515}), {},
              std::array{0.99});
    }
}

TEST_P(Tallying, OrdersNegativeTinyAndInfiniteFloatsAndLeavesNanOut) {
    Image image = floatsWithHoles({190, 131}, 4, true);
    const std::span<float> samples = image.samples<float>();
    for (std::size_t i = 0; i < samples.size(); i += 4) {
        samples[i] = std::ldexp(samples[i] - 0.5F, static_cast<int>(i % 251) - 150);
        samples[i + 1] = i % 3 == 0 ? -0.0F : i % 3 == 1 ? 0.0F : -samples[i + 1];
        samples[i + 2] = NAN;
    }
    check(image.view());
    check(image.view(), assortedRegions(image.format().size()), {});
}

TEST_P(Tallying, KeepsMoreRegionsApartThanOnePassHolds) {
    std::vector<Region> regions;
    for (const Part& part : reference::seededPolygons(2100, {24, 20})) {
        regions.push_back({.rule = FillRule::Center, .parts = {part}});
    }
    check(randomImage({24, 20, 2, SampleType::U16}, 3).view(), regions, std::array{0.5});
}

TEST_P(Tallying, MomentsMatchAPlainLoop) {
    // The wide frame takes the sums of squares past 32 bits.
    for (const Size size : {Size{1, 1}, Size{150, 131}, Size{5000, 9}}) {
        const std::vector<Region> regions = assortedRegions(size);
        trip.setRegions(regions, size);
        const std::vector<Moments> actual = trip.device->moments(trip.masks).get();
        ASSERT_EQ(actual.size(), regions.size());
        for (std::size_t index = 0; index < regions.size(); ++index) {
            EXPECT_EQ(actual[index], reference::moments(reference::mask(regions[index], size)));
        }
        EXPECT_EQ(Moments::of(size), reference::moments(filled({size.width, size.height}, 255)));
    }
}

} // namespace
} // namespace txs::test
