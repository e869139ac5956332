// Parameters that are data, and results in planes.

#include <gmock/gmock.h>

#include "scene.hpp"

namespace library_test {
namespace {

using testing::ElementsAre;

TEST(Filters, EachFrameOfASliceHasItsOwnNumbers) {
    const std::vector<std::uint8_t> frames{1, 2, 3, 4, 5, 6, 7, 8, 9};
    const ts::ArrayShape shape{3, 1, 3};
    const ts::View all(shape, frames.data(), ts::packedStrides(shape));
    const std::uint8_t offsets[] = {0, 0, 100};
    ts::Filters chain{"crop:width=3"};
    chain.withEach("x", {0, 1, -1}, 3).with("value", 50);
    chain.add("add").withImage("with", ts::View({1, 1, 3}, offsets, {0, 3, 1, 1}));

    std::vector<std::uint8_t> result(6);
    ts::Cpu().filter(all.slice(1, 2), chain, {{2, 1, 3}, result.data(), ts::packedStrides(shape)});
    EXPECT_THAT(result, ElementsAre(5, 6, 150, 50, 7, 108));
    EXPECT_THAT(ts::movementsOf(shape, chain).at(2).matrix, ElementsAre(1, 0, 1, 0, 1, 0, 0, 0, 1));

    EXPECT_THROW(ts::movementsOf({4, 1, 3}, chain), ts::Error);
    EXPECT_THROW(chain.with("with", 1), ts::Error);
    EXPECT_THROW(ts::Filters{"scale"}.withEach("factor", {1, 2, 3}, 2), ts::Error);
    EXPECT_THROW(ts::Filters().with("factor", 1), ts::Error);
}

TEST(Filters, BgrBecomesPlanesOfEitherOrder) {
    const std::uint8_t bgr[] = {10, 20, 30, 40, 50, 60};
    const ts::View source({2, 1, ts::Channels::Bgr}, bgr);
    std::vector<float> planes(6);
    const auto into = [&](ts::Channels channels) {
        ts::Cpu().filter(
            source, {"scale:r=2", "convert:type=f32,values=1"},
            {{2, 1, channels, ts::SampleType::F32}, planes.data(), 0, ts::Layout::Planar});
        return planes;
    };
    EXPECT_THAT(into(ts::Channels::Rgb), ElementsAre(60, 120, 20, 50, 10, 40));
    EXPECT_THAT(into(ts::Channels::Bgr), ElementsAre(10, 40, 20, 50, 60, 120));
}

} // namespace
} // namespace library_test
