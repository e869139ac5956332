// Chains, chains limited to regions, and fills.

#include <algorithm>

#include "core/error.hpp"
#include "device/trip.hpp"
#include "devices.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "reference/filters.hpp"
#include "reference/masks.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using reference::Exact;

constexpr Size recipeFrame{150, 135};

FilterChain chainOf(std::initializer_list<const char*> steps) {
    FilterChain chain;
    for (const char* step : steps) {
        chain.push_back(filters::parse(step));
    }
    return chain;
}

Exact afterChain(const FilterChain& chain, ImageView input) {
    Image image = Image::copyOf(input);
    for (const FilterStep& step : chain) {
        image = reference::filter(step, image.view())->rounded();
    }
    return Exact::of(image.view());
}

class Recipes : public DeviceTest {
protected:
    const std::vector<Region> regions = assortedRegions(recipeFrame);
    const Image labels = reference::labels(regions, recipeFrame);

    void SetUp() override { trip.setRegions(regions, recipeFrame); }

    /// Calls `change(sample, pixel, channel)` for the pixels inside the regions, or outside them.
    template <typename Change> Exact changed(Exact image, bool inside, Change change) const {
        const std::size_t channels = image.format.channels;
        const std::span<const std::uint16_t> label = labels.samples<std::uint16_t>();
        for (std::size_t i = 0; i < image.samples.size(); ++i) {
            if ((label[i / channels] != 0) == inside) {
                change(image.samples[i], i / channels, static_cast<int>(i % channels));
            }
        }
        return image;
    }

    void expectRecipe(const Image& input, const Recipe& recipe, const Exact& expected) {
        const Image untouched = Image::copyOf(input.view());
        trip.load(input.view());
        trip.apply(recipe);
        const double slack = input.format().type == SampleType::F32 ? 1e-6 : 0;
        EXPECT_EQ(reference::firstMismatch(trip.pixels(), expected, slack), "")
            << describe(input.format()) << ", " << toString(recipe.stage);
        EXPECT_TRUE(std::ranges::equal(input.samples(), untouched.samples()));
    }
};

class Fills : public Recipes {};

RUN_ON_DEVICES(Recipes, devicesThatCan({.filters = true}));
RUN_ON_DEVICES(Fills, allDevices());

TEST_P(Fills, AnEmptyRecipeGivesTheInputBack) {
    for (const ImageFormat& format : GetParam().formats(recipeFrame)) {
        const Image image = randomImage(format, 1);
        expectRecipe(image, {}, Exact::of(image.view()));
    }
}

TEST_P(Recipes, EachStepOfAChainIsRoundedBeforeTheNext) {
    const FilterChain chain =
        chainOf({"scale:factor=1,r=0.25,g=0.25,b=0.5", "median:radius=2", "gray", "median:radius=1",
                 "scale:factor=5,r=1,g=1,b=1", "invert"});
    for (const SampleType type : {SampleType::U8, SampleType::U16}) {
        const Image image = randomImage({recipeFrame.width, recipeFrame.height, 4, type}, 2);
        for (const Stage stage : GetParam().stages()) {
            expectRecipe(image, {.chain = chain, .stage = stage}, afterChain(chain, image.view()));
        }
    }
}

TEST_P(Recipes, AStepThatIsSwitchedOffIsPassedOver) {
    FilterChain chain = chainOf({"gray", "invert"});
    chain[0].enabled = false;
    const Image image = randomImage({recipeFrame.width, recipeFrame.height, 3}, 3);
    expectRecipe(image, {.chain = chain}, afterChain({chain[1]}, image.view()));
}

TEST_P(Recipes, ALimitedChainSeesTheWholeFrameAndReplacesTheInsideOnce) {
    const FilterChain chain = chainOf({"invert", "median:radius=1"});
    for (const ImageFormat& format : GetParam().formats(recipeFrame)) {
        const Image image = randomImage(format, 4);
        const Exact whole = afterChain(chain, image.view());
        const Exact expected =
            changed(Exact::of(image.view()), true, [&](double& sample, auto pixel, int channel) {
                sample = whole.samples[pixel * format.channels + channel];
            });
        for (const Stage stage : GetParam().stages()) {
            expectRecipe(image, {.chain = chain, .stage = stage, .limitToRegions = true}, expected);
        }
    }
}

TEST_P(Recipes, LimitedGreyIsRepeatedAcrossTheColourChannels) {
    for (const ImageFormat& format : GetParam().formats(recipeFrame)) {
        if (format.dataChannels) {
            continue;
        }
        const Image image = randomImage(format, 5);
        const Exact grey = afterChain(chainOf({"gray"}), image.view());
        expectRecipe(
            image, {.chain = chainOf({"gray"}), .limitToRegions = true},
            changed(Exact::of(image.view()), true, [&](double& sample, auto pixel, int channel) {
                if (channel < format.colorChannels()) {
                    sample = grey.samples[pixel * grey.format.channels];
                }
            }));
    }
}

TEST_P(Recipes, ASparedRegionKeepsItsPixelsExceptUnderAProcessedOne) {
    // One row: a background pixel, a spared one, one in both regions, and a processed one.
    const auto columns = [](double from, double to) {
        return Region::polygon(rectangleRing({from, 0}, {to, 1}), FillRule::Center);
    };
    std::vector both{columns(1, 3), columns(2, 4)};
    both[0].processed = false;
    Image image({4, 1, 3});
    for (std::size_t i = 0; i < 12; ++i) {
        image.samples<std::uint8_t>()[i] = i % 3 == 0 ? 100 : 0;
    }
    const auto reds = [&](const Recipe& recipe) {
        device::Device& on = *trip.device;
        const device::Frame result =
            device::apply(on, on.import(image.view()), device::zonesOf(on, both, {4, 1}),
                          filters::planRecipe(recipe, image.format()));
        Image scratch;
        const ImageView pixels = on.pixels(result, scratch);
        std::vector<double> values(4);
        for (int x = 0; x < 4; ++x) {
            values[x] = sampleAt(pixels, x, 0, 0);
        }
        return values;
    };
    using Values = std::vector<double>;
    EXPECT_EQ(reds({.chain = chainOf({"invert"})}), (Values{155, 100, 155, 155}));
    EXPECT_EQ(reds({.chain = chainOf({"gray"})}), (Values{30, 100, 30, 30}));
    EXPECT_EQ(reds({.chain = chainOf({"invert"}), .limitToRegions = true}),
              (Values{100, 100, 155, 155}));
    EXPECT_EQ(reds({.fill = Fill{{7}}}), (Values{100, 100, 7, 7}));
    EXPECT_EQ(reds({.fill = Fill{{7}, true}}), (Values{7, 100, 100, 100}));
    both[1].processed = false;
    EXPECT_EQ(reds({.chain = chainOf({"invert"}), .fill = Fill{{7}}}),
              (Values{155, 100, 100, 100}));
}

TEST_P(Fills, AFillSetsTheChannelsThatItHasValuesForAndMakesAlphaOpaque) {
    for (const ImageFormat& format : GetParam().formats(recipeFrame)) {
        const Image image = randomImage(format, 6);
        for (const int given : {1, format.colorChannels(), format.channels}) {
            Fill fill{.values = {}, .outside = given % 2 == 0};
            for (int channel = 0; channel < given; ++channel) {
                fill.values.push_back(fullScale(format.type) - 41 * channel);
            }
            const auto set = [&](double& sample, auto, int channel) {
                const bool hasValue = channel < std::max(given, format.colorChannels());
                sample = hasValue ? double{fill.values[channel % given]} : fullScale(format.type);
            };
            expectRecipe(image, {.fill = fill},
                         changed(Exact::of(image.view()), !fill.outside, set));
        }
    }
}

TEST_P(Fills, TakeMasksFromSeveralCallsAndFromAnImage) {
    const Image image = randomImage({recipeFrame.width, recipeFrame.height, 3}, 11);
    const std::span<const Region> all = regions;
    device::Device& device = *trip.device;
    const Image first = reference::mask(all[0], recipeFrame);
    const device::Masks drawn = device.maskFrom(device.import(first.view()));
    const device::Masks backwards =
        device.rasterize(std::vector(all.rbegin(), all.rend()), recipeFrame);
    std::vector<device::Mask> mixed(backwards.each().rbegin(), backwards.each().rend());
    mixed[0] = drawn.each()[0];
    mixed[2] = trip.masks.each()[2];
    trip.masks = {recipeFrame, mixed};
    EXPECT_TRUE(samePixels(trip.mask(true), labels.view()));
    expectRecipe(
        image, {.fill = Fill{.values = {9}}},
        changed(Exact::of(image.view()), true, [](double& sample, auto, int) { sample = 9; }));
}

TEST_P(Recipes, TheFillFollowsTheChainAndTheFiguresFollowBoth) {
    const Image image = randomImage({recipeFrame.width, recipeFrame.height, 3}, 7);
    const FilterChain chain = chainOf({"gray", "invert"});
    const Exact expected = changed(afterChain(chain, image.view()), false,
                                   [](double& sample, auto, int) { sample = 9; });
    expectRecipe(image, {.chain = chain, .fill = Fill{.values = {9}, .outside = true}}, expected);
    EXPECT_EQ(trip.measureFrame(Detail::Full), reference::statistics(expected.rounded().view()));
}

// On GL they share one pass. The first two steps lose the low bits only if each rounds.
TEST_P(Recipes, EachOfARowOfPointwiseStepsRounds) {
    for (const ImageFormat& format : GetParam().formats(recipeFrame)) {
        const Image image = randomImage(format, 9);
        FilterChain chain = chainOf({"scale:factor=0.125,r=1,g=1,b=1", "scale:factor=1,r=7,g=8,b=9",
                                     "invert", "gray", "scale:factor=0.5,r=1,g=1,b=1"});
        chain[3].enabled = !format.dataChannels;
        FilterChain enabled = chain;
        std::erase_if(enabled, [](const FilterStep& step) { return !step.enabled; });
        for (const Stage stage : GetParam().stages()) {
            expectRecipe(image, {.chain = chain, .stage = stage},
                         afterChain(enabled, image.view()));
        }
    }
}

TEST_P(Fills, AChangeNeverReachesAnotherCopyOfTheFrame) {
    const Image image = randomImage({recipeFrame.width, recipeFrame.height, 3}, 10);
    trip.load(image.view());
    if (trip.device->info().can.filters) {
        trip.apply({.chain = chainOf({"scale"})});
    }
    const device::Frame before = trip.frame;
    trip.apply({.fill = Fill{.outside = true}});
    EXPECT_FALSE(samePixels(trip.pixels(), image.view()));
    trip.frame = before;
    EXPECT_TRUE(samePixels(trip.pixels(), image.view()));
}

TEST_P(Fills, AFillThatTheSamplesCannotHoldIsRefused) {
    const Image image = randomImage({recipeFrame.width, recipeFrame.height, 3}, 8);
    trip.load(image.view());
    EXPECT_THROW(trip.apply({.fill = Fill{.values = {256}}}), Error);
    EXPECT_THROW(trip.apply({.fill = Fill{.values = {1, 2}}}), Error);
}

} // namespace
} // namespace txs::test
