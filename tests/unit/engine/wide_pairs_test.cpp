// Comparisons and projections of every sample type, against arithmetic.

#include <cmath>

#include <gmock/gmock.h>

#include "cpu/device.hpp"
#include "engine/comparison/frame_pair.hpp"
#include "engine/projection/projection.hpp"

namespace txs::engine {
namespace {

class EachType : public testing::TestWithParam<int> {
protected:
    /// Where an integer is furthest from what a float could hold, and a float is exact.
    [[nodiscard]] Number base() const {
        return isFloating(type)        ? Number(type == SampleType::F64 ? 0x1p40 : 64)
               : isSignedInteger(type) ? lowestSample(type)
                                       : Number::ofWhole(highestSample(type).whole() - 100);
    }

    /// One row, of the base plus each step.
    [[nodiscard]] Image rowOf(const std::vector<int>& steps) const {
        Image image({static_cast<int>(steps.size()), 1, 1, type});
        withAnySampleType(type, [&]<typename Sample>(Sample) {
            std::ranges::transform(steps, image.samples<Sample>().begin(),
                                   [&](int step) { return toSample<Sample>(above(step)); });
        });
        return image;
    }

    [[nodiscard]] Number above(int step) const { return Number::ofWhole(base().whole() + step); }

    const SampleType type = static_cast<SampleType>(GetParam());
    cpu::Device host;
};

INSTANTIATE_TEST_SUITE_P(Of, EachType, testing::Range(0, sampleTypeCount), [](const auto& test) {
    return std::string(toString(static_cast<SampleType>(test.param)));
});

TEST_P(EachType, ErrorsAreOfTheStoredValues) {
    const Image a = rowOf({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 50});
    const Image b = rowOf({1, 0, 2, 3, 4, 5, 6, 10, 8, 9, 10});
    const FramePair pair({a.view()}, {b.view()}, false);
    const ErrorFigures figures = pair.measure(host).at(0);
    EXPECT_EQ(figures.totals.differing, 4U);
    EXPECT_EQ(figures.largest(), 40);
    EXPECT_EQ(figures.totals.squares, 1 + 1 + 9 + 1600);
    EXPECT_EQ(figures.peak, isFloating(type) ? std::nullopt : std::optional(fullScale(type)));
    EXPECT_EQ(sampleAt(pair.difference(host.pool()).view(), 7, 0, 0), 3);
    EXPECT_EQ(sampleAt(pair.errorMap(host.pool(), 0).image.view(), 1, 0, 0), 1);
    if (isFloating(type)) {
        return;
    }

    const MissingSamples missing = MissingSamples::equalTo(a.view(), above(50));
    const FramePair gappy({a.view(), &missing}, {b.view()}, false);
    const ErrorFigures rest = gappy.measure(host).at(0);
    EXPECT_EQ(rest.totals.lone, 1U);
    EXPECT_EQ(rest.largest(), 3);
    EXPECT_EQ(rest.mse(), 1.1);
    const Image difference = gappy.difference(host.pool());
    EXPECT_EQ(sampleAt(difference.view(), 0, 0, 0), 1);
    EXPECT_EQ(sampleAt(difference.view(), 10, 0, 0), fullScale(type));

    // The whole span of a signed type fits its difference.
    Image far = rowOf({0});
    Image near = rowOf({0});
    withAnySampleType(type, [&]<typename Sample>(Sample) {
        far.samples<Sample>()[0] = toSample<Sample>(highestSample(type));
        near.samples<Sample>()[0] = toSample<Sample>(lowestSample(type));
    });
    const FramePair ends({near.view()}, {far.view()}, false);
    EXPECT_EQ(ends.measure(host).at(0).psnr(), 0);
    EXPECT_EQ(exactSampleAt(ends.difference(host.pool()).view(), 0, 0, 0).whole(),
              highestSample(type).whole() - lowestSample(type).whole());
}

TEST(FramePair, MatchesChannelsByNameAndValuesByCalibration) {
    cpu::Device host;
    const auto pixelOf = [](const std::vector<std::uint8_t>& samples) {
        Image image({1, 1, static_cast<int>(samples.size()), SampleType::U8, true});
        std::ranges::copy(samples, image.samples<std::uint8_t>().begin());
        return image;
    };
    const auto errors = [&](const FramePair& pair) {
        std::vector<std::optional<double>> largest;
        for (const ErrorFigures& channel : pair.measure(host)) {
            largest.push_back(channel.largest());
        }
        return largest;
    };
    const Image a = pixelOf({10, 20, 30});
    const Image b = pixelOf({33, 11, 22});
    const Metadata named{.channels = {{"DAPI"}, {"GFP"}, {"Cy5"}}};
    const Metadata turned{.channels = {{"Cy5"}, {"DAPI"}, {"GFP"}}};
    const MissingSamples missing = MissingSamples::equalTo(b.view(), 33.0);
    EXPECT_THAT(
        errors({{a.view(), nullptr, false, &named}, {b.view(), &missing, false, &turned}, false}),
        testing::ElementsAre(1, 2, std::nullopt));

    // The straight line 5 + 2x.
    const Metadata calibrated{.calibration = Calibration{0, {5, 2}}};
    const Metadata plain;
    EXPECT_THAT(
        errors(
            {{a.view(), nullptr, false, &calibrated}, {a.view(), nullptr, false, &plain}, false}),
        testing::ElementsAre(15, 25, 35));
}

TEST_P(EachType, ProjectionsAreOfTheStoredValues) {
    const std::array frames{rowOf({1, 7}), rowOf({5, 7}), rowOf({3, 7})};
    const auto project = [&](ProjectionKind kind, const MissingSamples* lackedByLast = nullptr) {
        const auto projection = host.makeProjection({kind, 1, frames[0].format()});
        projection->add(std::vector<device::Projection::Layer>{
            {frames[0].view()}, {frames[1].view()}, {frames[2].view(), lackedByLast}});
        return projection->result();
    };
    const auto first = [](const Image& image) { return exactSampleAt(image.view(), 0, 0, 0); };
    EXPECT_EQ(first(project(ProjectionKind::Maximum)), above(5));
    EXPECT_EQ(first(project(ProjectionKind::Minimum)), above(1));
    EXPECT_EQ(project(ProjectionKind::Minimum).format().type, type);
    EXPECT_EQ(double{first(project(ProjectionKind::Mean))}, double{above(3)});
    EXPECT_EQ(first(project(ProjectionKind::Deviation)), 2);
    EXPECT_EQ(sampleAt(project(ProjectionKind::Deviation).view(), 1, 0, 0), 0);
    if (!isFloating(type)) {
        const MissingSamples missing = MissingSamples::equalTo(frames[2].view(), above(3));
        EXPECT_NEAR(first(project(ProjectionKind::Deviation, &missing)), std::sqrt(8), 1e-6);
    }
}

} // namespace
} // namespace txs::engine
