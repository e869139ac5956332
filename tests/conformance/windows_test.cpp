// The filters that read a window or need figures of their input, where their methods change.

#include <numeric>

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "devices.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "reference/windows.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

constexpr std::array windowTypes{SampleType::U8, SampleType::U16, SampleType::F32};

/// Noise on slopes and a step, so that the result of a wide window varies from place to place.
Image landscape(const ImageFormat& format) {
    reference::Exact image = reference::Exact::of(randomImage(format, 7).view());
    for (std::size_t i = 0; i < image.samples.size(); ++i) {
        const std::div_t place = std::div(static_cast<int>(i) / format.channels, format.width);
        const double ground = 0.3 * place.rem / format.width + 0.25 * place.quot / format.height +
                              (3 * place.rem > 2 * format.width ? 0.25 : 0);
        image.samples[i] = 0.2 * image.samples[i] + ground * fullScale(format.type);
    }
    return image.rounded();
}

FilterStep convolveWith(const reference::Exact& weights) {
    const auto kernel = std::make_shared<Image>(weights.rounded());
    FilterStep step = filters::parse("convolve:with=kernel.npy");
    step.images.at("with").image =
        std::make_shared<StepImage>(StepImage{kernel->view(), {}, kernel});
    return step;
}

class Windows : public DeviceTest {
protected:
    void expectReference(const FilterStep& step, const Image& image, double slack = 0) {
        const reference::Exact expected = *reference::filter(step, image.view());
        for (const Stage stage : GetParam().stages()) {
            trip.load(image.view());
            trip.apply({.chain = {step}, .stage = stage});
            EXPECT_EQ(reference::firstMismatch(trip.pixels(), expected, slack), "")
                << filters::toString(step) << " on " << describe(image.format()) << ", "
                << toString(stage);
        }
    }

    Image filtered(const char* text, const Image& image) {
        trip.load(image.view());
        trip.apply({.chain = {filters::parse(text)}});
        return Image::copyOf(trip.pixels());
    }
};

RUN_ON_DEVICES(Windows, devicesThatCan({.filters = true}));

TEST_P(Windows, OnePixelDilatesToExactlyTheWindow) {
    for (const int radius : {1, 2, 3, 4, 5, 8, 13, 21, 30}) {
        const int side = 2 * radius + 5;
        Image dot = Image::zeros({side, side});
        dot.samples<std::uint8_t>()[static_cast<std::size_t>(side * side / 2)] = 200;
        for (const char* shape : {"disk", "square"}) {
            expectReference(
                {.name = "dilate", .values = {{"radius", radius}}, .choices = {{"shape", shape}}},
                dot);
        }
    }
}

TEST_P(Windows, WideWindowsMatchTheReference) {
    int channels = 0;
    for (const SampleType type : windowTypes) {
        const Image image = landscape({141, 45, ++channels, type});
        for (const char* text :
             {"erode:radius=1,shape=square", "dilate:radius=2", "erode:radius=9,shape=square",
              "close:radius=7,shape=disk", "tophat:radius=4,shape=square,dark=1", "median:radius=3",
              "median:radius=9", "pixelate:size=50"}) {
            expectReference(filters::parse(text), image, type == SampleType::F32 ? 3e-7 : 0);
        }
        for (const int radius : {2, 3, 7, 8, 30}) {
            expectReference({"box", {{"radius", radius}}}, image,
                            type == SampleType::F32 ? 1e-6 : 0);
        }
    }
}

TEST_P(Windows, TheSumOfTheWidestBoxOfWhiteDoesNotOverflow) {
    const Image white = filled({9, 9, 1, SampleType::U16}, 65535);
    EXPECT_TRUE(samePixels(filtered("box:radius=100", white).view(), white.view()));
}

TEST_P(Windows, AGreyBlurOfBytesIsRightAtEachRadiusThatHasItsOwnCode) {
    for (const double sigma : {1.0, 1.5, 2.0}) {
        expectReference({"gaussian", {{"sigma", sigma}}}, randomImage({333, 20}, 3), 0.25);
        expectReference({"gaussian", {{"sigma", sigma}}}, filled({70, 3}, 255));
    }
}

TEST_P(Windows, NanOrAVastFloatChangesOnlyTheWindowsThatHoldIt) {
    Image image = landscape({70, 60, 1, SampleType::F32});
    image.samples<float>()[70 * 12 + 15] = NAN;
    image.samples<float>()[70 * 20 + 50] = 1e30F;
    for (const char* text : {"box:radius=6", "erode:radius=6,shape=square", "dilate:radius=6",
                             "median:radius=4", "bilateral:sigma=2,range=0.1"}) {
        expectReference(filters::parse(text), image, 2e-6);
    }
}

TEST_P(Windows, LaplaceIsPreciseOnABrightBackground) {
    Image image = filled({60, 50, 1, SampleType::U16}, 60000);
    image.samples<std::uint16_t>()[60 * 25 + 30] = 60100;
    expectReference(filters::parse("laplace:sigma=6"), image, 0.01);
}

TEST_P(Windows, AKernelMayHaveAnyShapeAndOnlyABlurChangesAlpha) {
    const Image image = randomImage({67, 30, 4}, 1);
    for (const Size size : {Size{1, 1}, {6, 1}, {1, 7}, {9, 8}}) {
        reference::Exact weights = reference::Exact::of(
            randomImage({size.width, size.height, 1, SampleType::F32}, 2).view());
        const double total = std::accumulate(weights.samples.begin(), weights.samples.end(), 0.0);
        for (const double wanted : {1.0, 0.7}) {
            reference::Exact scaled = weights;
            std::ranges::for_each(scaled.samples, [&](double& v) { v *= wanted / total; });
            expectReference(convolveWith(scaled), image, 0.02);
        }
    }
}

// On the CPU each of these takes a Fourier transform of another size.
TEST_P(Windows, ALargeKernelIsPreciseAndKeepsNanToItsWindow) {
    const auto check = [&](Size size, const Image& image, double slack) {
        reference::Exact weights = reference::Exact::of(
            randomImage({size.width, size.height, 1, SampleType::F32}, 2).view());
        std::ranges::for_each(weights.samples, [&](double& v) {
            v = (4 * v - 1) / static_cast<double>(size.area());
        });
        expectReference(convolveWith(weights), image, slack);
    };
    check({21, 22}, landscape({130, 90, 2}), 0.02);
    check({30, 29}, landscape({99, 60, 1, SampleType::U16}), 0.2);
    Image floats = landscape({110, 100, 1, SampleType::F32});
    check({40, 41}, floats, 5e-6);
    floats.samples<float>()[110 * 20 + 15] = NAN;
    check({21, 22}, floats, 5e-6);
}

TEST_P(Windows, EachChannelOfAHyperstackIsItsOwn) {
    const Image image = landscape({40, 30, 6, SampleType::U8, true});
    for (const char* text : {"bilateral:sigma=1,range=30", "stretch:low=5,high=90",
                             "clahe:clip=2,tiles=3", "median:radius=3", "open:radius=3"}) {
        expectReference(filters::parse(text), image, 0.25);
    }
}

TEST_P(Windows, ClaheSpreadsFloatsOfAnyRange) {
    Image image = landscape({64, 48, 1, SampleType::F32});
    for (float& sample : image.samples<float>()) {
        sample = 3000 * sample - 700;
    }
    expectReference(filters::parse("clahe:clip=40,tiles=2"), image, 2e-5);
}

TEST_P(Windows, StretchLeavesAFlatChannelAsItIs) {
    const Image flat = filled({9, 9, 1, SampleType::U16}, 777);
    EXPECT_TRUE(samePixels(filtered("stretch", flat).view(), flat.view()));
}

TEST_P(Windows, LimitedToRegionsAChainGivesTheWholeFramesResult) {
    const Image image = landscape({150, 135, 1, SampleType::U16});
    const Rect zone{61, 53, 37, 29};
    for (const char* text :
         {"tophat:radius=9", "erode:radius=5,shape=square", "box:radius=11", "median:radius=4",
          "pixelate:size=16", "bilateral:sigma=2", "convolve:kernel=1/0/-1/2/1/-2/1/0/-1",
          "stretch", "clahe:tiles=2,clip=50"}) {
        const FilterChain chain{filters::parse("invert"), filters::parse(text)};
        trip.load(image.view());
        trip.apply({.chain = chain});
        Image expected = Image::copyOf(image.view());
        copyPixels(trip.pixels().crop(zone), expected.view().crop(zone));
        for (const Stage stage : GetParam().stages()) {
            trip.load(image.view());
            trip.setRegions(
                std::vector{Region::polygon(rectangleRing({61, 53}, {98, 82}), FillRule::Center)},
                image.format().size());
            trip.apply({.chain = chain, .stage = stage, .limitToRegions = true});
            EXPECT_TRUE(samePixels(trip.pixels(), expected.view())) << text;
        }
    }
}

TEST_P(Windows, AFittedStepLeavesOutMissingSamples) {
    Image image = landscape({64, 48});
    for (int y = 5; y < 40; ++y) {
        std::fill_n(image.view().row<std::uint8_t>(y), 30, 255);
    }
    const auto missing =
        std::make_shared<MissingSamples>(MissingSamples::equalTo(image.view(), 255));
    reference::Exact holed = reference::Exact::of(image.view());
    std::ranges::replace(holed.samples, 255, NAN);
    for (const char* text : {"stretch:low=1,high=99", "clahe:clip=4,tiles=2"}) {
        const FilterStep step = filters::parse(text);
        std::vector<FilterPlan> plans = filters::plan({step}, image.format());
        plans[0].leaveOut(missing);
        trip.frame = trip.device->filter(trip.device->import(image.view()), plans, Stage::Compute);
        reference::Exact expected = *reference::windowFilter(step, holed);
        const reference::Exact actual = reference::Exact::of(trip.pixels());
        for (std::size_t i = 0; i < holed.samples.size(); ++i) {
            expected.samples[i] =
                std::isnan(holed.samples[i]) ? actual.samples[i] : expected.samples[i];
        }
        EXPECT_EQ(reference::firstMismatch(trip.pixels(), expected, 0.02), "") << text;
    }
}

TEST(WindowsOnTheCpu, WhatCannotBePlannedSaysWhy) {
    const auto expectRefusal = [](const FilterStep& step, const char* words) {
        EXPECT_THAT(
            [&] {
                filters::plan({step}, {8, 8, 3, SampleType::U16});
            },
            testing::ThrowsMessage<Error>(testing::HasSubstr(words)));
    };
    const auto zeros = [](const ImageFormat& format) {
        return reference::Exact::of(Image::zeros(format).view());
    };
    expectRefusal(filters::parse("convolve"), "needs one kernel");
    expectRefusal(filters::parse("convolve:kernel=1/2/1"), "has 3 numbers");
    expectRefusal(filters::parse("convolve:with=input"), "with cannot be input");
    expectRefusal(convolveWith(zeros({3, 3, 3})), "kernel.npy is 3x3 RGB u8; give one channel");
    expectRefusal(convolveWith(zeros({128, 3})), "up to 127x127");
    expectRefusal(convolveWith({{1, 1, 1, SampleType::F32}, {NAN}}), "a weight that is NaN");
    expectRefusal(filters::parse("stretch:low=60,high=40"), "under the high one");
    expectRefusal(filters::parse("clahe:tiles=64"), "give fewer tiles");
}

} // namespace
} // namespace txs::test
