// The filters whose cases are listed in reference/points.cpp.

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "devices.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "reference/listed.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

std::vector<std::string> listedNames() {
    std::vector<std::string> names;
    for (const filters::Definition& definition : filters::catalogue()) {
        if (!reference::listedSettings(definition.name).empty()) {
            names.push_back(definition.name);
        }
    }
    return names;
}

bool suitsChannels(const FilterStep& step, const ImageFormat& format) {
    const auto lacks = [&](const char* key, int count) {
        return step.lists.contains(key) && std::ssize(step.lists.at(key)) != count;
    };
    if (step.name == "channels") {
        return (step.lists.empty() ? step.values.at("order")
                                   : std::ranges::max(step.lists.at("order"))) < format.channels;
    }
    return !lacks("mean", format.colorChannels()) && !lacks("value", format.channels) &&
           (step.name != "stains" || format.colorChannels() == 3);
}

/// Noise between two shares of full scale.
std::shared_ptr<const StepImage> noiseBetween(const ImageFormat& format, double low, double high) {
    reference::Exact noise = reference::Exact::of(randomImage(format, 77).view());
    for (double& sample : noise.samples) {
        sample = low * fullScale(format.type) + (high - low) * sample;
    }
    const auto image = std::make_shared<Image>(noise.rounded());
    return std::make_shared<StepImage>(StepImage{image->view(), {}, image});
}

class Listed : public testing::TestWithParam<std::tuple<TestDevice, std::string>> {
protected:
    const TestDevice& device = std::get<0>(GetParam());
    const filters::Definition& definition = filters::find(std::get<1>(GetParam()));
    Trip trip{device.open()};

    [[nodiscard]] double slack(const FilterStep& step, SampleType type) const {
        if (definition.tolerance == 0 || reference::choiceOr(step, "method", "") == "nearest") {
            return type == SampleType::F32 ? 1.3e-7 : 0;
        }
        // A resize of u8 may work in 16-bit fixed point.
        const double bytesSlack = definition.name == "resize" ? 0.2 : 0.02;
        return type == SampleType::F32 ? 5e-6 : type == SampleType::U8 ? bytesSlack : 0.1;
    }

    void check(const std::string& settings, ImageView input, Stage stage) {
        FilterStep step = filters::parse(definition, settings);
        for (auto& [key, operand] : step.images) {
            if (operand.kind == Operand::Kind::File) {
                const ImageFormat grey{input.format.width, input.format.height, 1, SampleType::F32};
                operand.image =
                    operand.path == "dark"
                        ? noiseBetween(input.format, 0, 0.1)
                        : noiseBetween(operand.path == "grey" ? grey : input.format, 0.4, 1);
            }
        }
        trip.load(input);
        if (!suitsChannels(step, input.format)) {
            EXPECT_THROW(trip.apply({.chain = {step}, .stage = stage}), Error) << settings;
            return;
        }
        trip.apply({.chain = {step}, .stage = stage});
        const reference::Exact expected = *reference::filter(step, input);
        EXPECT_EQ(
            reference::firstMismatch(trip.pixels(), expected, slack(step, expected.format.type)),
            "")
            << filters::toString(step) << " on " << describe(input.format) << ", "
            << toString(stage);
    }

    void checkEach(ImageView input, Stage stage = Stage::Compute) {
        for (const std::string& settings : reference::listedSettings(definition.name)) {
            check(settings, input, stage);
        }
    }
};

INSTANTIATE_TEST_SUITE_P(Every, Listed,
                         testing::Combine(testing::ValuesIn(devicesThatCan({.filters = true})),
                                          testing::ValuesIn(listedNames())),
                         [](const auto& test) {
                             return std::get<0>(test.param).name() + "_" + std::get<1>(test.param);
                         });

TEST_P(Listed, MatchesTheReferenceInEveryFormat) {
    // On GL each format is another program, so it takes each type and channel count, not each pair.
    const std::vector<ImageFormat> few{{0, 0, 1, SampleType::U16},
                                       {0, 0, 2, SampleType::F32},
                                       {0, 0, 3, SampleType::U8},
                                       {0, 0, 4, SampleType::U16},
                                       {0, 0, 6, SampleType::U8, true}};
    for (const ImageFormat& format : device.simd ? device.formats({}) : few) {
        for (const Size size : {Size{1, 1}, {1, 35}, {3, 2}, {133, 31}}) {
            checkEach(randomImage(format.resized(size), 1).view());
        }
        ASSERT_FALSE(HasFailure());
    }
}

TEST_P(Listed, ReadsAViewWithGapsBetweenItsRowsAtEachStage) {
    const Image image = randomImage({190, 150, 3}, 2);
    for (const Stage stage : device.stages()) {
        checkEach(image.view().crop({5, 2, 145, 139}), stage);
    }
}

TEST_P(Listed, CarriesNanAndFloatsOutsideFullScale) {
    Image image = floatsWithHoles({61, 47}, 3, definition.name != "flatfield");
    for (float& sample : image.samples<float>()) {
        sample = 3 * sample - 1;
    }
    checkEach(image.view());
}

} // namespace
} // namespace txs::test
