// Steps that move pixels, read further images, or depend on the whole frame.

#include <gmock/gmock.h>

#include "device/trip.hpp"
#include "devices.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "reference/filters.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

constexpr Size stepsFrame{150, 135};

FilterStep stepReading(const char* text, const Image& other) {
    FilterStep step = filters::parse(text);
    step.images.at("with").image = std::make_shared<StepImage>(StepImage{other.view()});
    return step;
}

class Steps : public DeviceTest {
protected:
    void expectChain(const FilterChain& chain, const Image& input, const Image& expected) {
        for (const Stage stage : GetParam().stages()) {
            trip.load(input.view());
            trip.apply({.chain = chain, .stage = stage});
            EXPECT_TRUE(samePixels(trip.pixels(), expected.view()))
                << filters::toString(chain.back()) << " on " << describe(input.format()) << ", "
                << toString(stage);
        }
    }

    static Image after(const FilterStep& step, const Image& input) {
        return reference::filter(step, input.view())->rounded();
    }
};

RUN_ON_DEVICES(Steps, devicesThatCan({.filters = true}));

TEST_P(Steps, CropTakesAnyWindowInOrPastTheFrame) {
    const Image image = randomImage({stepsFrame.width, stepsFrame.height, 4}, 1);
    for (const char* text : {"crop:x=120,y=100,width=20,height=33,value=0",
                             "crop:x=-7,y=-140,width=300,height=290,value=1/2/3/4",
                             "crop:x=500,y=0,width=3,height=2,value=9"}) {
        const FilterStep step = filters::parse(text);
        expectChain({step}, image, after(step, image));
    }
}

TEST_P(Steps, WindowsOnEitherSideOfACropReflectAtTheirOwnFrames) {
    const Image image = randomImage({stepsFrame.width, stepsFrame.height, 1, SampleType::U16}, 2);
    const FilterStep median = filters::parse("median:radius=2");
    const FilterStep crop = filters::parse("crop:x=9,y=4,width=135,height=129,value=0");
    expectChain({median, crop, median}, image, after(median, after(crop, after(median, image))));
}

TEST_P(Steps, SubtractTakesAnImageOfAnyTypeInColourOrGrey) {
    for (const SampleType type : {SampleType::U8, SampleType::U16, SampleType::F32}) {
        const Image image = randomImage({stepsFrame.width, stepsFrame.height, 4, type}, 3);
        Image floats = floatsWithHoles(stepsFrame, 3, true);
        for (float& sample : floats.samples<float>()) {
            sample = (sample - 0.25F) * static_cast<float>(fullScale(type));
        }
        const Image grey = randomImage({stepsFrame.width, stepsFrame.height, 2}, 4);
        for (const Image* other : {&std::as_const(floats), &grey}) {
            const FilterStep step = stepReading("subtract:with=other", *other);
            expectChain({step}, image, after(step, image));
        }
    }
}

TEST_P(Steps, InputIsTheChainsOwnAndPreviousHasBeenThroughTheEarlierSteps) {
    const Image image = randomImage({stepsFrame.width, stepsFrame.height, 3}, 5);
    const Image before = randomImage(image.format(), 6);
    const FilterStep invert = filters::parse("invert");
    const FilterStep gray = filters::parse("gray");
    expectChain({invert, filters::parse("subtract:with=input")}, image,
                after(stepReading("subtract:with=other", image), after(invert, image)));
    const Image greyBefore = after(invert, after(gray, before));
    expectChain(
        {gray, invert, stepReading("subtract:with=previous", before)}, image,
        after(stepReading("subtract:with=other", greyBefore), after(invert, after(gray, image))));
    expectChain({gray, filters::parse("subtract:with=previous")}, image,
                Image::zeros(greyBefore.format()));
}

TEST_P(Steps, AFittedStepSeesAllOfItsInputEvenUnderAMask) {
    Image image = filled({stepsFrame.width, stepsFrame.height}, 200);
    image.samples<std::uint8_t>().back() = 35;
    const auto scaled = [&](double factor) {
        return filters::plan({filters::parse("invert"), {"scale", {{"factor", factor}}}},
                             image.format());
    };
    std::vector<FilterPlan> plans = scaled(1);
    plans[1].fit = [&](device::Device& device, const device::Frame& input) {
        return scaled(44 /
                      static_cast<double>(device.measure(input, Detail::Full).get()[0].max))[1];
    };
    trip.load(image.view());
    trip.setRegions(std::vector{Region::polygon({{0, 0}})}, stepsFrame);
    trip.frame = trip.device->filterInside(trip.frame, plans, Stage::Compute, trip.masks);
    // 255 - 200 is a quarter of 255 - 35.
    EXPECT_EQ(sampleAt(trip.pixels(), 0, 0, 0), 11);
    EXPECT_EQ(sampleAt(trip.pixels(), 1, 0, 0), 200);
}

TEST_P(Steps, ABlurInARegionLeavesNoDrawingInAlpha) {
    Image image = Image::zeros({40, 40, 2});
    for (std::size_t pixel = 0; pixel < 1600; pixel += 2) {
        image.samples<std::uint8_t>()[2 * pixel + 1] = 200;
    }
    trip.load(image.view());
    trip.setRegions(std::vector{Region::polygon(rectangleRing({10, 10}, {30, 30}))}, {40, 40});
    trip.apply({.chain = {filters::parse("gaussian:sigma=3")}, .limitToRegions = true});
    EXPECT_TRUE(samePixels(trip.pixels().crop({10, 10, 20, 20}),
                           reference::Exact{{20, 20, 2},
                                            [] {
                                                std::vector<double> flat(800);
                                                for (std::size_t i = 1; i < flat.size(); i += 2) {
                                                    flat[i] = 100;
                                                }
                                                return flat;
                                            }()}
                               .rounded()
                               .view()));
    EXPECT_EQ(sampleAt(trip.pixels(), 0, 0, 1), 200);
}

class GlSteps : public DeviceTest {};
RUN_ON_DEVICES(GlSteps, glDevices());

TEST_P(GlSteps, APassMayWriteAnotherSampleType) {
    const Image image = filled({3, 2, 2}, 51);
    std::vector<FilterPlan> plans = filters::plan({filters::parse("invert")}, image.format());
    plans[0].output.type = SampleType::F32;
    for (const Stage stage : GetParam().stages()) {
        trip.frame = trip.device->filter(trip.device->import(image.view()), plans, stage);
        EXPECT_EQ(sampleAt(trip.pixels(), 2, 1, 0), 204);
        EXPECT_NEAR(sampleAt(trip.pixels(), 2, 1, 1), 0.2, 1e-6);
    }
}

} // namespace
} // namespace txs::test
