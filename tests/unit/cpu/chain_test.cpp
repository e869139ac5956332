// A chain that runs by tiles, by tables, in place or under a mask gives the bits of one that runs a
// whole frame through each step in turn.

#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/rasterize.hpp"
#include "cpu/device.hpp"
#include "cpu/paint.hpp"
#include "cpu/step.hpp"
#include "device/trip.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

/// Each kernel is called once, on all of its inputs.
Image stepByStep(std::span<const FilterPlan> steps, ImageView input) {
    std::vector<Image> results;
    results.push_back(Image::copyOf(input));
    for (const FilterPlan& step : steps) {
        std::vector<cpu::Patch> inputs;
        for (const StepInput& read : step.inputs) {
            inputs.push_back(cpu::Patch::of(
                read.image ? read.image->pixels : std::as_const(results[read.result]).view()));
        }
        Image output(step.output);
        if (step.cpu->area) {
            step.cpu->area(inputs, Rect::of(step.output.size()), output.view());
        } else {
            step.cpu->point(
                {.input = inputs[0].pixels.data,
                 .output = output.view().data,
                 .pixels = static_cast<std::size_t>(step.output.size().area()),
                 .format = inputs[0].pixels.format,
                 .parameters = step.cpu->parameters,
                 .table = step.cpu->table.get(),
                 .others = {{{inputs.back().pixels.data, &inputs.back().pixels.format}}}});
        }
        results.push_back(std::move(output));
    }
    return std::move(results.back());
}

Image inOrder(ImageView image, Reorder order) {
    Image stored(image.format);
    copyReordered(image, stored.view(), order);
    return stored;
}

class RandomChains : public testing::TestWithParam<unsigned> {
protected:
    std::mt19937 random{GetParam()};
    cpu::Device device{{.threads = 3}};
    const ImageFormat format = someFormat();
    const Image image = randomImage(format, GetParam());
    FilterChain chain;

    int between(int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); }
    Reorder someOrder() { return {!format.dataChannels && between(0, 2) == 0, between(0, 2) == 0}; }

    /// One in four has several tiles each way.
    ImageFormat someFormat() {
        const bool large = GetParam() % 4 == 0;
        const auto type = static_cast<SampleType>(between(0, 2));
        const int channels = between(1, 5);
        const int side = static_cast<int>(900 / std::sqrt(channels * bytesPerSample(type)));
        return {large ? 2 * side + between(0, 99) : between(1, 150),
                large ? side + between(0, 99) : between(1, 90), channels, type, channels > 4};
    }

    std::string someText(const ImageFormat& now, bool mayMove) {
        const bool asRead = now.size() == format.size() && now.channels == format.channels;
        switch (between(0, 13)) {
        case 0:
            return fmt::format("scale:r=0.{},g=1.{}", between(3, 9), between(0, 5));
        case 1:
            return fmt::format("scale:factor=0.{}", between(5, 9));
        case 2:
            return now.dataChannels ? "invert" : "gray";
        case 3:
            return fmt::format("gamma:value=1.{}", between(1, 9));
        case 4:
            return fmt::format("median:radius={}", between(1, 2));
        case 5:
            return fmt::format("gaussian:sigma={}", now.size().area() < 99999 ? between(1, 16) : 1);
        case 6:
            return between(0, 1) == 0 ? "sobel" : "sharpen:sigma=0.6";
        case 7:
            return asRead ? "subtract:with=input" : "invert";
        case 8:
            return readsPrevious(chain) ? "invert" : "subtract:with=previous";
        case 9:
            return "subtract:with=grey";
        case 10:
        case 11:
            return !mayMove
                       ? "median"
                       : fmt::format("crop:x={},y={},width={},height={},value=1", between(-9, 30),
                                     between(-9, 30), std::max(1, now.width + between(-30, 9)),
                                     std::max(1, now.height + between(-30, 9)));
        default:
            return chain.size() > 2 ? "threshold" : "invert";
        }
    }

    std::vector<FilterPlan> somePlans(bool mayMove) {
        std::vector<FilterPlan> plans;
        for (int count = between(1, 5); count > 0; --count) {
            const ImageFormat now = plans.empty() ? format : plans.back().output;
            FilterStep step = filters::parse(someText(now, mayMove));
            for (auto& [key, operand] : step.images) {
                const ImageFormat grey{now.width, now.height, 1, SampleType(between(0, 2))};
                const auto pixels = std::make_shared<Image>(
                    randomImage(operand.kind == Operand::Kind::File ? grey : format, random()));
                operand.image = std::make_shared<StepImage>(StepImage{pixels->view(), {}, pixels});
            }
            chain.push_back(step);
            plans = filters::plan(chain, format);
        }
        return plans;
    }

    std::string story() const {
        std::string text = describe(format);
        for (const FilterStep& step : chain) {
            text += " -f " + filters::toString(step);
        }
        return text;
    }
};

INSTANTIATE_TEST_SUITE_P(Seeds, RandomChains, testing::Range(0U, 120U));

TEST_P(RandomChains, GiveTheWholeFramesResultInAnyOrderAndInPlace) {
    const std::vector<FilterPlan> plans = somePlans(true);
    const Image expected = stepByStep(plans, image.view());
    const Reorder from = someOrder();
    const Reorder to = someOrder();
    Image stored = inOrder(image.view(), from);
    Image apart(expected.format());
    const bool inPlace = expected.format() == format && between(0, 1) == 0;
    const MutableImageView target = inPlace ? stored.view() : apart.view();
    device.filter(cpu::Device::wrap(std::as_const(stored).view(), from), plans, Stage::Compute,
                  cpu::Device::wrap(target, to));
    EXPECT_TRUE(samePixels(inOrder(target, to).view(), expected.view())) << story();
}

TEST_P(RandomChains, UnderAMaskGiveTheWholeFramesResultThere) {
    const std::vector<FilterPlan> plans = somePlans(false);
    std::vector<Region> regions;
    std::vector<SpanMask> masks;
    for (int count = between(1, 4); count > 0; --count) {
        Ring ring(3);
        for (Point& point : ring) {
            point = {1.0 * between(-9, format.width + 9), 1.0 * between(-9, format.height + 9)};
        }
        masks.push_back(
            rasterize(regions.emplace_back(Region::polygon(ring)), Rect::of(format.size())));
    }
    Image expected = Image::copyOf(image.view());
    cpu::replaceInside(expected.view(), stepByStep(plans, image.view()).view(), unite(masks),
                       device.pool());
    const Reorder order = someOrder();
    Image stored = inOrder(image.view(), order);
    const device::Frame result = device.filterInside(
        between(0, 1) == 0 ? cpu::Device::wrap(stored.view(), order)
                           : cpu::Device::wrap(std::as_const(stored).view(), order),
        plans, Stage::Compute, device.rasterize(regions, format.size()));
    Image scratch;
    EXPECT_TRUE(samePixels(device.pixels(result, scratch), expected.view())) << story();
}

TEST(Chain, ARowOfStepsThatBecomesATableGivesTheirResult) {
    cpu::Device device;
    for (const ImageFormat& format : std::vector<ImageFormat>{{333, 77, 1},
                                                              {333, 77, 2},
                                                              {333, 77, 3},
                                                              {333, 77, 4},
                                                              {1500, 1400, 3, SampleType::U16}}) {
        const Image image = randomImage(format, 1);
        const auto plans =
            filters::plan({filters::parse("scale:r=0.7,g=1.2"), filters::parse("invert"),
                           filters::parse("gamma:value=2")},
                          format);
        Image scratch;
        const device::Frame result = device.filter(device.import(image.view()), plans, {});
        EXPECT_TRUE(
            samePixels(device.pixels(result, scratch), stepByStep(plans, image.view()).view()))
            << describe(format);
    }
}

/// Copies its input, and counts the pixels that it is asked for.
FilterPlan countingPlan(const ImageFormat& format, std::atomic<std::int64_t>& pixels) {
    const auto copy = [&](std::span<const cpu::Patch> inputs, const Rect& area,
                          MutableImageView to) {
        pixels += area.area();
        copyPixels(inputs[0].at(area), to);
    };
    return {.output = format,
            .cpu = std::make_shared<cpu::Step>(cpu::Step{.area = copy}),
            .inputs = {{format}}};
}

TEST(Chain, ComputesOnlyWhatZonesAndCropsNeed) {
    cpu::Device device;
    const Image image = Image::zeros({3000, 2000});
    std::atomic<std::int64_t> pixels = 0;
    const auto after = [&](const char* text) {
        auto plans =
            filters::plan({filters::parse("invert"), filters::parse(text)}, image.format());
        plans[0] = countingPlan(image.format(), pixels);
        return plans;
    };
    const std::vector zones{
        Region::polygon(rectangleRing({10, 10}, {60, 40}), FillRule::Center),
        Region::polygon(rectangleRing({2900, 20}, {2950, 50}), FillRule::Center)};
    device.filterInside(device.import(image.view()), after("gaussian:sigma=2"), {},
                        device.rasterize(zones, {3000, 2000}));
    EXPECT_EQ(pixels.exchange(0), 2 * (50 + 12) * (30 + 12));
    device.filter(device.import(image.view()), after("crop:x=2990,y=5,width=20,height=7"), {});
    EXPECT_EQ(pixels, 10 * 7);
}

TEST(Chain, StopsBetweenTilesWhenItIsCancelled) {
    const Image image = Image::zeros({3000, 2000});
    std::atomic<std::int64_t> pixels = 0;
    cpu::Device device({.threads = 1, .cancelled = [&] { return pixels > 0; }});
    EXPECT_THROW(device.filter(device.import(image.view()),
                               std::array{countingPlan(image.format(), pixels)}, {}),
                 Cancelled);
    EXPECT_LT(pixels, 3000 * 2000 / 4);
}

} // namespace
} // namespace txs::test
