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

TEST(Catalogue, WrongUsageSaysWhatIsAllowed) {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"blur", "gaussian"},
        {"", "choose from"},
        {"gaussian:2", "gaussian:sigma=1"},
        {"gaussian:radius=2", "it takes sigma"},
        {"gaussian:sigma=0", "from 0.1 to 200"},
        {"gaussian:sigma=", "give a number"},
        {"gaussian:sigma=2px", "give a number"},
        {"gaussian:sigma=nan", "give a number"},
        {"gaussian:sigma=1,sigma=2", "twice"},
        {"median:radius=1.5", "whole number from 1 to 2"},
        {"invert:level=1", "it takes none"},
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
