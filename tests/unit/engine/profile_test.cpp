#include "engine/profile/profile.hpp"

#include <cmath>

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace txs::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsNan;
using testing::Pointwise;

/// (x * x + 7 * y * x + 3 * y) % 101
Image bumpyImage() {
    Image image({16, 12, 1, SampleType::F32});
    for (int y = 0; y < 12; ++y) {
        for (int x = 0; x < 16; ++x) {
            image.view().row<float>(y)[x] = static_cast<float>((x * x + 7 * y * x + 3 * y) % 101);
        }
    }
    return image;
}

auto nearAll(const std::vector<double>& values) {
    return Pointwise(DoubleNear(1e-6), values);
}

TEST(Profile, IsScikitImagesAtAnyWidth) {
    const Image image = bumpyImage();
    const auto valuesAt = [&](double width) {
        return engine::profileAlong(image.view(),
                                    {.points = {{3.25, 2.5}, {7.25, 5.5}}, .width = width})
            .channels.at(0);
    };
    // skimage.measure.profile_line(image, (2.5, 3.25), (5.5, 7.25), linewidth=width, order=1)
    EXPECT_THAT(valuesAt(1), nearAll({62.5, 12.635, 59.365, 37.86, 34.88, 32.75}));
    EXPECT_THAT(valuesAt(3), nearAll({62.345, 20.8616667, 53.2166667, 31.7466667, 36.645, 42.695}));
    EXPECT_THAT(valuesAt(4), nearAll({62.63875, 20.72625, 53.115, 31.2825, 38.4025, 48.03875}));
}

TEST(Profile, GoesRoundCornersInStepsOfAPixelAndMeasuresInOblongOnes) {
    const engine::Profile profile = engine::profileAlong(
        bumpyImage().view(), {.points = {{1, 1}, {3.5, 1}, {3.5, 1}, {3.5, 3.75}}}, {2, 10});
    EXPECT_THAT(profile.distances, nearAll({0, 2, 4, 10, 20, 30}));
    // scipy.ndimage.map_coordinates(image, [[1, 1, 1, 1.5, 2.5, 3.5], [1, 2, 3, 3.5, 3.5, 3.5]],
    // order=1)
    EXPECT_THAT(profile.channels[0], nearAll({11, 21, 33, 53.75, 56, 33}));
    EXPECT_THAT(engine::profileAlong(bumpyImage().view(), {.points = {{0, 0}, {1.2, 1.6}}}, {5, 5})
                    .distances,
                nearAll({0, 5, 10}));
}

TEST(Profile, LeavesOutNanAndWhatIsOffTheImage) {
    Image image = bumpyImage();
    image.view().row<float>(0)[1] = NAN;
    const engine::Profile thin = engine::profileAlong(image.view(), {.points = {{-1, 0}, {2, 0}}});
    EXPECT_THAT(thin.channels[0], ElementsAre(IsNan(), 0, IsNan(), 4));
    EXPECT_EQ(thin.stepsOff, 1);
    EXPECT_THAT(
        engine::profileAlong(image.view(), {.points = {{0, 0}, {2, 0}}, .width = 3}).channels[0],
        ElementsAre((0 + 3) / 2.0, 11, (4 + 21) / 2.0));
}

TEST(Profile, RefusesAVastLineAtOnce) {
    EXPECT_THROW(engine::profileAlong(bumpyImage().view(),
                                      {.points = {{0, 0}, {200000, 0}}, .width = 60000}),
                 Error);
}

} // namespace
} // namespace txs::test
