#include <gmock/gmock.h>

#include "core/error.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"

namespace txs::filters {
namespace {

using Values = std::map<std::string, double>;

TEST(Catalogue, ParsesAStepAndPrintsItBack) {
    const FilterStep step = parse("scale:r=0.25,g=+2.5e-1,b=-1");
    EXPECT_EQ(step.values, (Values{{"r", 0.25}, {"g", 0.25}, {"b", -1}}));
    EXPECT_EQ(parse(toString(step)), step);
    EXPECT_EQ(toString(parse("sobel")), "sobel");
}

TEST(Catalogue, AShadersPathMayHoldCommasAndColons) {
    const FilterStep step = parse("shader:file=a,b/c:d, e.glsl,tint.x=2");
    EXPECT_EQ(step.file, "a,b/c:d, e.glsl");
    EXPECT_EQ(step.values, (Values{{"tint.x", 2}}));
    EXPECT_EQ(parse(toString(step)), step);
}

TEST(Catalogue, ListsAndImagesAreReadAndPrintedBack) {
    const FilterStep crop = parse("crop:y=2,value=1/2.5/3,x=1");
    EXPECT_THAT(crop.lists.at("value"), testing::ElementsAre(1, 2.5, 3));
    EXPECT_EQ(toString(crop), "crop:value=1/2.5/3,x=1,y=2");
    EXPECT_EQ(parse("subtract:with=dark,t=3.tif").images.at("with").path, "dark,t=3.tif");
    EXPECT_EQ(parse("subtract:with=previous").images.at("with").kind, Operand::Kind::Previous);
    EXPECT_EQ(toString({.name = "subtract", .images = {{"with", {.path = "input"}}}}),
              "subtract:with=./input");
}

TEST(Catalogue, AChoiceIsOneOfItsWords) {
    const Definition flip{
        .name = "flip",
        .parameters = {{.name = "axis", .kind = Parameter::Kind::Choice, .choices = {"x", "y"}}}};
    EXPECT_EQ(toString(parse(flip, "axis=y")), "flip:axis=y");
    EXPECT_THAT([&] { parse(flip, "axis=z"); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr("give one of x, y")));
}

TEST(Catalogue, EqualStepsHaveOneText) {
    EXPECT_EQ(canonical(parse("sharpen:sigma=1.0,amount=+2e0")), "sharpen:amount=2");
    EXPECT_EQ(canonical(parse("crop:y=-0,value=0,width=1,x=3")), "crop:width=1,x=3");
    EXPECT_EQ(canonical(parse("threshold:level=0.5")), "threshold:level=0.5");
    EXPECT_EQ(canonical(parse("threshold:level=-0")), "threshold:level=0");
}

TEST(Catalogue, WhatCannotBePlannedSaysWhy) {
    const auto refusal = [](const char* words) {
        return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
    };
    const auto planning = [](const FilterChain& chain, bool limited = false) {
        return [=] { planRecipe({.chain = chain, .limitToRegions = limited}, {8, 8, 3}); };
    };
    EXPECT_THAT(planning({parse("crop:x=1")}, true), refusal("cannot be limited to regions"));
    EXPECT_THAT(planning({parse("crop:x=8")}), refusal("past the 8x8 frame"));
    EXPECT_THAT(planning({parse("crop:width=200000,height=200000")}), refusal("past the limit"));
    EXPECT_THAT(planning({parse("crop:value=1/2")}), refusal("one for each channel"));
    EXPECT_THAT(planning({parse("crop:value=256")}), refusal("does not fit u8"));
    EXPECT_THAT(planning({parse("gray"), parse("subtract:with=input")}),
                refusal("is 8x8 RGB u8, and the frame at that step is 8x8 grey u8"));
    EXPECT_THAT(planning(FilterChain(2, parse("subtract:with=previous"))),
                refusal("only one step"));
}

TEST(Catalogue, APointFollowsEveryStepThatMovesPixels) {
    const auto plans =
        plan({parse("crop:x=3,y=1"), parse("sobel"), parse("crop:x=-1,y=2")}, {9, 9});
    EXPECT_EQ((*movementOf(plans))({4.5, 4}), (Point{2.5, 1}));
    EXPECT_EQ(plans[2].needs(0, {0, 0, 3, 99}), (Rect{0, 2, 2, 6}));
    EXPECT_FALSE(movementOf(plan({parse("sobel")}, {9, 9})));
    // A quarter turn of a frame 4 high, and then twice the size.
    const Transform turned =
        Transform{{0, -1, 4, 1, 0, 0, 0, 0, 1}}.then({{2, 0, 0, 0, 2, 0, 0, 0, 1}});
    EXPECT_EQ(turned({1, 0}), (Point{8, 2}));
    EXPECT_EQ(turned.inverse().boxAround({5, 2, 3, 2}, 0, {0, 0, 9, 4}), (Rect{1, 0, 1, 2}));
}

TEST(Catalogue, WrongUsageSaysWhatIsAllowed) {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"blur", "gaussian"},
        {"", "choose from"},
        {"gaussian:2", "gaussian:sigma=2"},
        {"gaussian:radius=2", "it takes sigma"},
        {"gaussian:sigma=0", "from 0.1 to 200"},
        {"gaussian:sigma=", "give a number"},
        {"gaussian:sigma=2px", "give a number"},
        {"gaussian:sigma=nan", "give a number"},
        {"gaussian:sigma=1,sigma=2", "twice"},
        {"median:radius=1.5", "whole number from 1 to 100"},
        {"invert:level=1", "it takes none"},
        {"subtract", "subtract:with=input"},
        {"subtract:with=", "an image file"},
        {"crop:x=1/2", "give a whole number"},
        {"resize:640", "resize:long=640"},
        {"flip:y", "write flip:axis=y"},
        {"add:10", "add:with=input"},
        {"normalize:mean=0.4,0.5,0.6", "slashes between the numbers of mean"},
        {"tophat:dark=true", "give 0 or 1"},
        {"scale:factor=1e30", "to 1e+18"},
        {"grey", "try gray"},
        {"gaussian sigma=3", "gaussian:sigma="},
        {"gray,invert", "each filter on its own"},
        {"wave.frag", "shader:file=wave.frag"},
        {"crop:value=1//2", "give a number"},
        {"crop:width=0", "from 1 to 262143"},
        {"crop:size=big", "it takes x, y"},
        {"shader", "shader:file=PATH"}};
    for (const auto& wrong : cases) {
        EXPECT_THAT([&] { parse(wrong.first); },
                    testing::ThrowsMessage<UsageError>(testing::HasSubstr(wrong.second)));
    }
}

TEST(Catalogue, PlansEachStepForTheFormatBeforeIt) {
    const auto plans = plan({parse("gray"), parse("gaussian:sigma=2.1"), parse("threshold")},
                            {8, 8, 4, SampleType::U16});
    ASSERT_EQ(plans.size(), 3U);
    EXPECT_EQ(plans[1].output, (ImageFormat{8, 8, 2, SampleType::U16}));
    EXPECT_EQ(plans[1].reach, 7);
    EXPECT_THAT(plans[2].passes.at(0).parameters, testing::ElementsAre(32767));
}

TEST(Catalogue, DefaultsAndSlidersLieWithinTheLimits) {
    for (const Definition& definition : catalogue()) {
        for (const Parameter& p : definition.parameters) {
            EXPECT_TRUE(p.min <= p.sliderMin && p.sliderMin <= p.defaultValue &&
                        p.defaultValue <= p.sliderMax && p.sliderMax <= p.max)
                << definition.name << ":" << p.name;
        }
    }
}

} // namespace
} // namespace txs::filters
