#include <gtest/gtest.h>

#include "core/rasterize.hpp"

namespace txs {
namespace {

using Spans = std::vector<Span>;

TEST(SpanMask, SortsMergesAndDropsEmptySpans) {
    const SpanMask mask =
        SpanMask::fromSpans({{2, 5, 9}, {0, 4, 4}, {2, 0, 5}, {1, 3, 20}, {1, 6, 8}, {2, 10, 11}});
    EXPECT_EQ(mask.spans, (Spans{{1, 3, 20}, {2, 0, 9}, {2, 10, 11}}));
    EXPECT_EQ(mask.count(), 27U);
    EXPECT_EQ(mask.bounds(), (Rect{0, 1, 20, 2}));
    EXPECT_TRUE(SpanMask{}.bounds().empty());
}

TEST(SpanMask, ReadsColourAndIgnoresAlpha) {
    Image image = Image::zeros({4, 2, 4});
    const auto samples = image.samples<std::uint8_t>();
    samples[3] = samples[4 + 2] = samples[8] = samples[28 + 1] = 1;
    EXPECT_EQ(SpanMask::fromImage(image.view()).spans, (Spans{{0, 1, 3}, {1, 3, 4}}));
}

TEST(SpanMask, ClipsMovesAndComplements) {
    const SpanMask mask{{{-1, 0, 9}, {0, -3, 2}, {0, 4, 12}, {2, 0, 6}, {3, 0, 1}}};
    EXPECT_EQ(mask.clipped({1, 0, 4, 3}).spans, (Spans{{0, 1, 2}, {0, 4, 5}, {2, 1, 5}}));
    EXPECT_EQ(mask.moved(3, 1).spans[1], (Span{1, 0, 5}));
    EXPECT_EQ(mask.complement({6, 3}).spans, (Spans{{0, 2, 4}, {1, 0, 6}}));
}

TEST(SpanMask, UnitesWithoutCancelling) {
    const std::vector<SpanMask> masks{{{{0, 0, 4}, {1, 0, 2}}}, {{{0, 2, 6}}}, {}};
    EXPECT_EQ(unite(masks).spans, (Spans{{0, 0, 6}, {1, 0, 2}}));
}

TEST(Rasterize, GivesTheSamePixelsInAnyArea) {
    for (const FillRule rule : everyFillRule) {
        const Region region =
            Region::polygon({{-900.3, -700}, {2500, 13.7}, {-40, 1800}, {1300.5, -650}}, rule);
        const SpanMask whole = rasterize(region, {-1000, -1000, 4000, 3000});
        EXPECT_EQ(whole, SpanMask::fromSpans(whole.spans));
        for (const Rect area : {Rect{700, 0, 640, 480}, {-333, -700, 64, 900}, {1500, 3, 1, 1}}) {
            EXPECT_FALSE(whole.clipped(area).spans.empty());
            EXPECT_EQ(rasterize(region, area), whole.clipped(area));
        }
    }
}

} // namespace
} // namespace txs
