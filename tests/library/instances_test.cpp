#include <array>

#include <gtest/gtest.h>

#include <texelscope/texelscope.hpp>

namespace library_test {

namespace ts = texelscope;

namespace {

/// Two frames of 6x4: a box of 3x2, and that box with one more column.
struct TwoMasks {
    TwoMasks() {
        for (const int at : {7, 8, 9, 13, 14, 15}) {
            samples[at] = samples[24 + at] = samples[24 + at + 1] = 1.5F;
        }
    }
    [[nodiscard]] ts::View view() const {
        const ts::ArrayShape shape{2, 4, 6, 1, ts::SampleType::F32};
        return {shape, samples.data(), ts::packedStrides(shape)};
    }
    std::array<float, 48> samples{};
};

TEST(Instances, MasksGiveExtentsRunLengthsAndOutlines) {
    const ts::RegionSet found = ts::Cpu().regionsFromMasks(TwoMasks().view());
    const ts::Extent extent = ts::extents(found).at(1);
    EXPECT_EQ((std::array{extent.area, extent.x, extent.y, extent.width, extent.height}),
              (std::array<std::int64_t, 5>{8, 1, 1, 4, 2}));
    // As pycocotools has it: runs of 5, 2, 2, 2, 2, 2 and 9.
    EXPECT_EQ(ts::encodeRle(found).at(0), "5220007");
    EXPECT_EQ(ts::decodeRle("5220007", 6, 4).at(1).end, 4);
    EXPECT_EQ(ts::outlines(found).at(0).parts.at(0).at(0).size(), 4U);
    EXPECT_EQ(ts::extents(ts::transform(found, {2, 0, 0, 0, 2, 0, 0, 0, 1}, 12, 8)).at(0).area, 24);
    EXPECT_EQ(ts::extents(
                  ts::combine(ts::merge(found), ts::Combination::Difference, {{found.regions[0]}}))
                  .at(0)
                  .area,
              2);
    EXPECT_THROW(ts::transform(found, {1, 0, 0, 2, 0, 0, 0, 0, 1}, 12, 8), ts::Error);
}

TEST(Instances, TheyAreScoredAndSuppressed) {
    ts::RegionSet found = ts::Cpu().regionsFromMasks(TwoMasks().view());
    ts::RegionSet truth = ts::regionsFromCoco({R"({"bbox": [1, 1, 4, 2], "iscrowd": 1})"}, 6, 4);
    EXPECT_EQ(ts::overlaps(found, truth).at(0).iou, 1);
    truth.regions[0].identity.crowd = false;
    EXPECT_EQ(ts::overlaps(found, truth).at(0).iou, 0.75);
    const ts::Matches matches = ts::match(found, truth);
    ASSERT_EQ(matches.pairs.size(), 1U);
    EXPECT_EQ(matches.pairs[0].found, 1U);
    EXPECT_EQ(matches.f1, 2.0 / 3);
    EXPECT_THROW(ts::suppress(found), ts::Error);
    found.regions[0].identity.score = 0.4;
    found.regions[1].identity.score = 0.6;
    EXPECT_EQ(ts::suppress(found), std::vector<std::size_t>{1});
}

} // namespace
} // namespace library_test
