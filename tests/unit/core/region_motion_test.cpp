#include <gmock/gmock.h>

#include "core/rasterize.hpp"
#include "core/region_motion.hpp"

namespace txs {
namespace {

/// A quarter turn, clockwise, of a frame 10 high, and then twice the width.
const Transform turnedAndWidened{{0, -2, 20, 1, 0, 0, 0, 0, 1}};

TEST(RegionMotion, RingsAndBitmapsGoToTheSamePixels) {
    const Region box = Region::polygon(rectangleRing({1, 2}, {4, 3}), FillRule::Center);
    const Region bitmap{
        .parts = {{.bitmap = std::make_shared<SpanMask>(rasterize(box, {0, 0, 10, 10}))}}};
    for (const Region& region : {box, bitmap}) {
        EXPECT_THAT(rasterize(moved(region, turnedAndWidened, {20, 10}), {0, 0, 20, 10}).spans,
                    testing::ElementsAre(Span{1, 14, 16}, Span{2, 14, 16}, Span{3, 14, 16}));
    }
    EXPECT_EQ(moved(Mark{.points = {{1, 2}}}, turnedAndWidened).points.at(0), (Point{16, 1}));
}

TEST(RegionMotion, ThePixelSizeFollowsTheAxes) {
    EXPECT_EQ(moved(PixelSize{3, 5, "µm"}, turnedAndWidened), (PixelSize{2.5, 3, "µm"}));
    EXPECT_EQ(moved(PixelSize{3, 5, "µm"}, Transform::shift(4, 9)), (PixelSize{3, 5, "µm"}));
    EXPECT_EQ(moved(PixelSize(), turnedAndWidened), PixelSize());
    EXPECT_EQ(moved(PixelSize{3, 5, "µm"}, {{1, 0, 0, 0, 1, 0, 0.1, 0, 1}}), PixelSize());
}

} // namespace
} // namespace txs
