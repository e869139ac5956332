#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "document/frame_list.hpp"
#include "document/plot.hpp"
#include "document/profile.hpp"
#include "document/series.hpp"
#include "document/view.hpp"

namespace txs::document {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <typename Sample> Image rowOf(SampleType type, int channels, std::vector<Sample> samples) {
    Image image({static_cast<int>(samples.size()) / channels, 1, channels, type});
    std::copy(samples.begin(), samples.end(), image.samples<Sample>().begin());
    return image;
}

TEST(View, FitCentresAndZoomKeepsThePointUnderTheCursor) {
    View view;
    view.setBounds({300, 40, 1000, 600}, {400, 100});
    EXPECT_EQ(view.toWindow({200, 50}), (Point{800, 340}));
    EXPECT_EQ(view.visiblePixels(), (Rect{0, 0, 400, 100}));
    const Point under = view.toImage({500, 300});
    view.setZoom(40, {500, 300});
    EXPECT_NEAR(view.toWindow(under).x, 500, 9);
    EXPECT_NEAR(view.toWindow(under).y, 300, 9);
    view.setBounds({300, 40, 900, 600}, {400, 100});
    EXPECT_EQ(view.zoom(), 40);
    const double before = view.toWindow({0, 0}).x;
    view.pan({25, 0});
    EXPECT_EQ(view.toWindow({0, 0}).x, before + 25);
}

TEST(Display, AutoContrastShowsTwelveBitDataAndIgnoresAHotPixel) {
    const Interval range = histogramRange({100, 4095}, SampleType::U16, 256);
    EXPECT_EQ(range, (Interval{100, 100 + 16 * 256}));
    std::vector<std::uint64_t> counts(256);
    std::fill_n(counts.begin(), 50, 1000);
    counts[249] = 1;
    EXPECT_EQ(autoWindow(counts, range, {100, 4095}), (Interval{100, 900}));
    EXPECT_GT(autoWindow(counts, range, {100, 100}).width(), 0);
    EXPECT_GT(histogramRange({0, INFINITY}, SampleType::F32, 256).width(), 0);
}

TEST(Series, AOneFrameSpikeAmongAMillionStaysVisible) {
    Series series;
    for (int i = 0; i < 1'000'000; ++i) {
        series.append(i == 777'777 ? 9.0F : i == 5 ? NAN : 1.0F);
    }
    const std::vector<Extent> columns = series.decimate({0, 1e6}, 1000);
    for (std::size_t column = 0; column < columns.size(); ++column) {
        ASSERT_EQ(columns[column].high, column == 777 ? 9 : 1);
        ASSERT_EQ(columns[column].low, 1);
    }
    const PlotLine line{&series, 0xff0000};
    const PlotAxes axes{{0, 1e6}, {0, 10}, {1000, 100}};
    const std::vector<std::uint32_t> pixels = paintPlot({&line, 1}, axes, 1, 0);
    EXPECT_EQ(pixels[20 * 1000 + 777], 0xffff0000);
    EXPECT_EQ(pixels[20 * 1000 + 775], 0xff000000);
    EXPECT_EQ(frameNear({&line, 1}, axes, {775, 20}, 4), 777'777U);
}

TEST(Series, AnyExtentIsThatOfAPlainLoop) {
    std::mt19937 random(1);
    Series series;
    for (int i = 0; i < 9000; ++i) {
        series.append(static_cast<float>(random() % 100000));
    }
    for (int i = 0; i < 300; ++i) {
        const std::size_t first = random() % 9000;
        const std::size_t last = first + 1 + random() % (9000 - first);
        const auto [low, high] =
            std::minmax_element(&series.values()[first], series.values().data() + last);
        ASSERT_EQ(series.extent(first, last).low, *low);
        ASSERT_EQ(series.extent(first, last).high, *high);
    }
    EXPECT_THAT(axisTicks({-3, 47}, 3), ElementsAre(0, 20, 40));
    EXPECT_THAT(axisTicks({0, 2}, 10, 1), ElementsAre(0, 1, 2));
}

TEST(FrameList, SortsAndNarrowsWithUnknownFiguresLast) {
    const std::vector<double> figures{5, NAN, 1, 5, 3};
    const auto rows = [&](const RowOrder& order) {
        return FrameList({0, 1, 2, 3, 5}, figures, order).rows();
    };
    EXPECT_THAT(rows({}), ElementsAre(2, 0, 3, 1, 5));
    EXPECT_THAT(rows({.descending = true}), ElementsAre(0, 3, 2, 1, 5));
    EXPECT_THAT(rows({.most = 4}), ElementsAre(2));
    EXPECT_THAT(rows({.least = 5}), ElementsAre(0, 3));

    const FrameList reversed({1, 4, 6}, std::nullopt, {.descending = true});
    EXPECT_EQ(reversed.neighbour(4, 1), 1U);
    EXPECT_EQ(reversed.neighbour(1, 1), 1U);
    EXPECT_EQ(reversed.neighbour(6, -1), 6U);
    EXPECT_EQ(reversed.neighbour(5, -1), 6U);
}

TEST(Profile, TheVerdictFollowsTheMeasurements) {
    const auto against = [](double cpuSeconds) {
        const auto stage = [](StageKind kind, double seconds) {
            return engine::StageTimes{.kind = kind, .name = stageName(kind), .warm = {{seconds}}};
        };
        return verdict({.gl = {{stage(StageKind::Upload, 0.012), stage(StageKind::Filter, 0.001),
                                stage(StageKind::Download, 0.007)}},
                        .cpu = {{stage(StageKind::Filter, cpuSeconds)}}});
    };
    EXPECT_THAT(against(0.005),
                ElementsAre("\"upload\" dominates: 12.0 ms of a warm trip of 20.0 ms (60%).",
                            HasSubstr("loses to the CPU"), HasSubstr("after 5 such passes")));
    EXPECT_THAT(against(0.030)[1], HasSubstr("beats the CPU"));
    EXPECT_THAT(against(0.0005)[2], HasSubstr("No number of resident passes"));
}

} // namespace
} // namespace txs::document
