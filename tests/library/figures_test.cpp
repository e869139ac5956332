#include <algorithm>
#include <cmath>

#include "scene.hpp"

namespace library_test {
namespace {

const ts::FigureRequest someFigures{{"median", "nonzero", "area", "centroid_y", "p100"}, 0, 0.5, 2};

/// The picture is BGR u8, and the figures are of its zones.
void expectZoneFigures(const ts::Figures& actual, const cv::Mat& picture) {
    ASSERT_EQ(actual.regions, 2U);
    ASSERT_EQ(actual.channels, 3U);
    for (std::size_t zone = 0; zone < 2; ++zone) {
        std::vector<cv::Point> inside;
        cv::findNonZero(zoneMask(zone), inside);
        const cv::Moments moments = cv::moments(zoneMask(zone), true);
        for (int channel = 0; channel < 3; ++channel) {
            std::vector<int> samples(inside.size());
            std::transform(inside.begin(), inside.end(), samples.begin(),
                           [&](cv::Point at) { return picture.at<cv::Vec3b>(at)[channel]; });
            std::sort(samples.begin(), samples.end());
            const std::size_t count = samples.size();
            EXPECT_EQ(actual.at(zone, channel, 0),
                      (samples[(count - 1) / 2] + samples[count / 2]) / 2.0);
            EXPECT_EQ(actual.at(zone, channel, 1), cv::countNonZero(samples));
            EXPECT_EQ(actual.at(zone, channel, 2), moments.m00);
            EXPECT_NEAR(actual.at(zone, channel, 3), 2 * (moments.m01 / moments.m00 + 0.5), 1e-12);
            EXPECT_EQ(actual.at(zone, channel, 4), samples.back());
        }
    }
}

TEST(Figures, ComeByNameFromTheCpuAndTheGpu) {
    const cv::Mat picture = noise(CV_8UC3);
    ts::Cpu cpu;
    ts::Gpu gpu = ts::Gpu::headless();
    for (const ts::RowOrder rows : {ts::RowOrder::TopFirst, ts::RowOrder::BottomFirst}) {
        const cv::Mat stored = inOrder(picture, rows);
        const ts::ImageView view = viewOf(stored, ts::Channels::Bgr, rows);
        expectZoneFigures(cpu.figures(view, cpu.rasterize(zones(), width, height), someFigures),
                          picture);
        const ts::OwnedTexture texture = gpu.upload(view);
        expectZoneFigures(
            gpu.figures(texture.texture(), gpu.rasterize(zones(), width, height), someFigures)
                .get(),
            picture);
        EXPECT_EQ(gpu.figures(texture.texture(), someFigures).get().values,
                  cpu.figures(view, someFigures).values);
    }
}

TEST(Figures, EveryListedColumnCanBeAskedForAndNoOther) {
    const cv::Mat picture = noise(CV_16UC1);
    const ts::ImageView view = viewOf(picture, ts::Channels::Grey);
    ts::Cpu cpu;
    ASSERT_GE(ts::columns().size(), 14U);
    for (const ts::ColumnInfo& column : ts::columns()) {
        EXPECT_TRUE(std::isfinite(
            cpu.figures(view, {{column.name == "pN" ? "p5" : column.name}}).at(0, 0, 0)));
    }
    for (const char* name : {"mode", "p101", "time"}) {
        EXPECT_THROW(cpu.figures(view, {{name}}), ts::Error);
    }
}

} // namespace
} // namespace library_test
