// Every built-in filter, with cases made from its declared parameters.

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "devices.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "reference/listed.hpp"
#include "reference/windows.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

std::vector<std::string> builtInNames() {
    std::vector<std::string> names;
    for (const filters::Definition& definition : filters::catalogue()) {
        if (reference::listedSettings(definition.name).empty()) {
            names.push_back(definition.name);
        }
    }
    std::erase(names, "shader");
    return names;
}

class Filter : public testing::TestWithParam<std::tuple<TestDevice, std::string>> {
protected:
    const TestDevice& device = std::get<0>(GetParam());
    const filters::Definition& definition = filters::find(std::get<1>(GetParam()));
    Trip trip{device.open()};

    /// `choose(parameter, its position)` is a share of full scale where the sliders' ends are.
    template <typename Choose> FilterStep stepWith(SampleType type, Choose choose) const {
        FilterStep step{.name = definition.name};
        for (const filters::Parameter& parameter : definition.parameters) {
            if (parameter.kind == filters::Parameter::Kind::Image) {
                step.images[parameter.name].path = "random";
                continue;
            }
            if (parameter.kind == filters::Parameter::Kind::Choice) {
                // It has no range, so its share picks one of its words.
                const double place = choose(parameter, step.values.size());
                step.choices[parameter.name] =
                    place < 0.5 ? parameter.choices.front() : parameter.choices.back();
                continue;
            }
            const double value = choose(parameter, step.values.size()) *
                                 (parameter.sampleUnits ? fullScale(type) : 1) *
                                 (parameter.pixelUnits ? 60 : 1);
            // A list holds samples, and a crop at the ends of its ranges would not fit in memory.
            const bool samples = parameter.kind == filters::Parameter::Kind::List &&
                                 parameter.sampleUnits && type != SampleType::F32;
            step.values[parameter.name] =
                samples ? std::clamp(std::ceil(value), 0.0, fullScale(type))
                        : std::clamp(parameter.whole ? std::ceil(value) : value, parameter.min,
                                     parameter.pixelUnits ? 300 : parameter.max);
        }
        return step;
    }

    /// Each slider a little way along, and no two at the same place.
    FilterStep typical(SampleType type) const {
        return stepWith(type, [](const filters::Parameter& parameter, std::size_t position) {
            return std::lerp(parameter.sliderMin, parameter.sliderMax, 0.11 + 0.17 * position);
        });
    }

    FilterStep at(SampleType type, double filters::Parameter::*field) const {
        return stepWith(type, [=](const auto& parameter, auto) { return parameter.*field; });
    }

    /// Under half a level either way, so that any two devices are within one level.
    double slack(SampleType type) const {
        if (type == SampleType::F32) {
            // A box adds up to 40,401 floats.
            return definition.tolerance > 0 ? 2e-5 : definition.name == "box" ? 2e-6 : 3e-7;
        }
        // On u8, the blur works in 16-bit fixed point, and bilateral with rough weights.
        const bool rough = definition.name == "gaussian" || definition.name == "bilateral";
        const double bytesSlack = rough ? 0.25 : 0.02;
        return definition.tolerance == 0 ? 0 : type == SampleType::U8 ? bytesSlack : 0.49;
    }

    static reference::Exact expectedOf(const FilterStep& step, ImageView input) {
        auto exact = reference::filter(step, input);
        return exact ? std::move(*exact)
                     : throw Error(step.name + " needs a loop in tests/conformance/reference");
    }

    /// With seeded noise for each further image.
    static FilterStep withImages(FilterStep step, const ImageFormat& format) {
        for (auto& [key, operand] : step.images) {
            const auto noise = std::make_shared<Image>(randomImage(format, 99));
            operand.image = std::make_shared<StepImage>(StepImage{noise->view(), {}, noise});
        }
        return reference::suitedTo(std::move(step), format);
    }

    void expectResult(const FilterStep& step, ImageView input, const reference::Exact& expected,
                      double allowed) {
        for (const Stage stage : device.stages()) {
            trip.load(input);
            trip.apply({.chain = {step}, .stage = stage});
            EXPECT_EQ(reference::firstMismatch(trip.pixels(), expected, allowed), "")
                << filters::toString(step) << " on " << describe(input.format) << ", "
                << toString(stage);
        }
    }

    void check(const FilterStep& settings, ImageView input) {
        const FilterStep step = withImages(settings, input.format);
        if (step.name == "gray" && input.format.dataChannels) {
            trip.load(input);
            EXPECT_THROW(trip.apply({.chain = {step}}), Error);
        } else {
            expectResult(step, input, expectedOf(step, input), slack(input.format.type));
        }
    }
};

INSTANTIATE_TEST_SUITE_P(Every, Filter,
                         testing::Combine(testing::ValuesIn(devicesThatCan({.filters = true})),
                                          testing::ValuesIn(builtInNames())),
                         [](const auto& test) {
                             return std::get<0>(test.param).name() + "_" + std::get<1>(test.param);
                         });

TEST_P(Filter, MatchesTheReferenceInEveryFormat) {
    for (const ImageFormat& format : device.smallFormats()) {
        const Image image = randomImage(format, 1);
        check(typical(format.type), image.view());
        if (!definition.parameters.empty()) {
            check(at(format.type, &filters::Parameter::defaultValue), image.view());
        }
        ASSERT_FALSE(HasFailure());
    }
}

TEST_P(Filter, MatchesTheReferenceOnLargeImages) {
    for (const ImageFormat& format : largeFormats()) {
        check(typical(format.type), randomImage(format, 2).view());
    }
}

TEST_P(Filter, MatchesTheReferenceAtTheEndsOfItsRanges) {
    using filters::Parameter;
    for (const ImageFormat& large : largeFormats()) {
        const Image image = randomImage(large.resized({19, 5}), 3);
        for (const auto end :
             {&Parameter::min, &Parameter::sliderMin, &Parameter::sliderMax, &Parameter::max}) {
            check(at(large.type, end), image.view());
        }
    }
}

// Halves are where rounding to even shows, and gray has one in every thousand pixels.
TEST_P(Filter, RoundsEverySampleValue) {
    for (const SampleType type : {SampleType::U8, SampleType::U16}) {
        Image image = randomImage({256, type == SampleType::U8 ? 64 : 256, 3, type}, 4);
        withSampleType(type, [&]<typename Sample>(Sample) {
            for (std::int64_t pixel = 0; pixel < image.format().size().area(); ++pixel) {
                image.samples<Sample>()[3 * pixel] = static_cast<Sample>(pixel);
            }
        });
        check(stepWith(type, [](const auto&, auto) { return 0.5; }), image.view());
    }
}

TEST_P(Filter, ReadsAViewWithGapsBetweenItsRows) {
    const Image image = randomImage({300, 20, 3, SampleType::U8}, 5);
    check(typical(SampleType::U8), image.view().crop({5, 2, 259, 15}));
}

TEST_P(Filter, CarriesNanInfinityAndFloatsOutsideFullScale) {
    Image image = floatsWithHoles({61, 47}, 3, true);
    for (float& sample : image.samples<float>()) {
        sample = 3 * sample - 1;
    }
    check(at(SampleType::F32, &filters::Parameter::defaultValue), image.view());
    check(typical(SampleType::F32), image.view());
}

TEST_P(Filter, AgreesWithOpenCv) {
    for (const SampleType type : {SampleType::U8, SampleType::U16, SampleType::F32}) {
        const Image image = randomImage({133, 31, 1, type}, 6);
        const FilterStep step = withImages(typical(type), image.format());
        const auto peer = reference::filterWithOpenCv(step, image.view());
        ASSERT_TRUE(peer) << step.name << " needs a case in tests/conformance/reference/opencv.cpp";
        // OpenCV's clahe has rounded, and may have broken a tie the other way.
        expectResult(step, image.view(), *peer,
                     step.name == "clahe" && type != SampleType::F32 ? 0.5 : slack(type));
    }
}

} // namespace
} // namespace txs::test
