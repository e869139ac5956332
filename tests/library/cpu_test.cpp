#include <cmath>
#include <future>

#include "scene.hpp"

namespace library_test {
namespace {

constexpr std::array rowOrders{ts::RowOrder::TopFirst, ts::RowOrder::BottomFirst};

TEST(Cpu, FillsAndMeasuresAWindowOfALargerMatInPlace) {
    ts::Cpu cpu;
    const ts::CpuMask mask = cpu.rasterize(zones(), width, height);
    for (const int type : {CV_8UC3, CV_16UC3, CV_32FC3}) {
        for (const ts::RowOrder rows : rowOrders) {
            const cv::Mat picture = noise(type);
            cv::Mat large(height + 4, width + 9, type, cv::Scalar::all(1));
            const cv::Rect window(5, 2, width, height);
            inOrder(picture, rows).copyTo(large(window));
            cv::Mat expected = large.clone();
            const ts::MutableImageView view = viewOf(large(window), ts::Channels::Bgr, rows);

            expectStatistics(cpu.measure(view), picture, cv::Mat::ones(height, width, CV_8U));
            const std::vector<ts::Statistics> inside = cpu.measure(view, mask);
            expectStatistics(inside.at(0), picture, zoneMask(0));
            expectStatistics(inside.at(1), picture, zoneMask(1));
            EXPECT_NEAR(cpu.sum(view).at(2).sum, cv::sum(picture)[2], 1e-3);

            cpu.fill(view, mask, {9, 8, 7});
            cpu.fill(view, mask, {3}, ts::Side::Outside);
            expected(window).setTo(cv::Scalar::all(3));
            expected(window).setTo(cv::Scalar(9, 8, 7), inOrder(bothZones(), rows));
            EXPECT_EQ(largestDifference(large, expected), 0);
        }
    }
}

TEST(Cpu, FiltersSeeTrueColours) {
    ts::Cpu cpu;
    cv::Mat picture = noise(CV_8UC3);
    const ts::Image grey = cpu.filter(viewOf(picture, ts::Channels::Bgr), {"gray"});
    ASSERT_EQ(grey.format().channels, ts::Channels::Grey);
    cv::Mat expected;
    cv::cvtColor(picture, expected, cv::COLOR_BGR2GRAY);
    EXPECT_LE(
        largestDifference({height, width, CV_8U, const_cast<void*>(grey.view().data)}, expected),
        1);

    cv::Mat rgb(height, width, CV_8UC3);
    cpu.filter(viewOf(picture, ts::Channels::Bgr), {"scale:r=0"},
               viewOf(rgb, ts::Channels::Rgb, ts::RowOrder::BottomFirst));
    cv::cvtColor(withoutRed(picture), expected, cv::COLOR_BGR2RGB);
    EXPECT_EQ(largestDifference(rgb, inOrder(expected, ts::RowOrder::BottomFirst)), 0);
}

TEST(Cpu, FiltersInPlaceAndInsideAMask) {
    ts::Cpu cpu;
    for (const ts::RowOrder rows : rowOrders) {
        const cv::Mat picture = noise(CV_8UC3);
        cv::Mat stored = inOrder(picture, rows);
        const ts::MutableImageView view = viewOf(stored, ts::Channels::Bgr, rows);
        cpu.filterInside(view, {"scale:r=0"}, cpu.rasterize(zones(), width, height));
        cpu.filter(view, {"invert"}, view);
        cv::Mat expected = picture.clone();
        withoutRed(picture).copyTo(expected, bothZones());
        EXPECT_EQ(largestDifference(inOrder(stored, rows), ~expected), 0);
    }
}

TEST(Cpu, FiltersIntoASeparateAnOverlappingOrAFlippedTarget) {
    ts::Cpu cpu;
    const cv::Mat picture = noise(CV_8UC3);
    const std::vector<std::pair<ts::FilterChain, cv::Mat>> cases{
        {{}, picture}, {{"invert"}, ~picture}, {{"scale:r=0", "invert"}, ~withoutRed(picture)}};
    for (const auto& [chain, expected] : cases) {
        for (const int top : {0, 1, height}) {
            for (const ts::RowOrder rows : rowOrders) {
                cv::Mat both(2 * height, width + 3, CV_8UC3, cv::Scalar::all(1));
                const cv::Mat source = both(cv::Rect(0, 0, width, height));
                const cv::Mat target = both(cv::Rect(0, top, width, height));
                picture.copyTo(source);
                cpu.filter(viewOf(source, ts::Channels::Bgr), chain,
                           viewOf(target, ts::Channels::Bgr, rows));
                EXPECT_EQ(largestDifference(inOrder(target, rows), expected), 0);
                EXPECT_EQ(cv::sum(both.colRange(width, width + 3))[0], 3 * 2 * height);
            }
        }
    }
}

TEST(Cpu, TakesAMaskImageInEitherRowOrder) {
    ts::Cpu cpu;
    const cv::Mat picture = noise(CV_16UC3);
    for (const ts::RowOrder rows : rowOrders) {
        const ts::CpuMask mask =
            cpu.maskFrom(viewOf(inOrder(bothZones() & 1, rows), ts::Channels::Grey, rows));
        expectStatistics(cpu.measure(viewOf(picture, ts::Channels::Bgr), mask).at(0), picture,
                         bothZones());
    }
}

TEST(Cpu, IsSharedByThreads) {
    ts::Cpu cpu;
    const ts::CpuMask mask = cpu.rasterize(zones(), width, height);
    const auto work = [&](int level) {
        constexpr ts::RowOrder rows = ts::RowOrder::BottomFirst;
        cv::Mat expected(height, width, CV_8UC3, cv::Scalar::all(level));
        expected.setTo(cv::Scalar(level, level, 0), inOrder(bothZones(), rows));
        for (int round = 0; round < 300; ++round) {
            const cv::Mat picture(height, width, CV_8UC3, cv::Scalar::all(level));
            cpu.filterInside(viewOf(picture, ts::Channels::Bgr, rows),
                             {"invert", "invert", "scale:r=0"}, mask);
            ASSERT_EQ(largestDifference(picture, expected), 0);
        }
    };
    std::future<void> other = std::async(std::launch::async, work, 20);
    work(200);
    other.get();
}

TEST(Cpu, RefusesBadArgumentsBeforeAnyPixelChanges) {
    ts::Cpu cpu;
    cv::Mat picture = noise(CV_16UC1);
    const ts::MutableImageView view = viewOf(picture, ts::Channels::Grey);
    const ts::CpuMask mask = cpu.rasterize(zones(), width, height);
    ts::Image colour({width, height, ts::Channels::Rgb});
    EXPECT_THROW(cpu.fill(view, cpu.rasterize(zones(), 10, 10), {0}), ts::Error);
    EXPECT_THROW(cpu.fill(view, mask, {70000}), ts::Error);
    EXPECT_THROW(cpu.fill(view, mask, {}), ts::Error);
    EXPECT_THROW(cpu.fill({view.format, view.data, 7}, mask, {0}), ts::Error);
    EXPECT_THROW(cpu.sum({view.format, nullptr}), ts::Error);
    EXPECT_THROW(cpu.filter(view, {"invert", "blur"}, view), ts::Error);
    EXPECT_THROW(cpu.filter(view, {"invert"}, colour.view()), ts::Error);
    EXPECT_THROW(cpu.rasterize({ts::Region::polygon({{NAN, 0}})}, 5, 5), ts::Error);
    EXPECT_THROW(ts::Image({0, 5}), ts::Error);
    EXPECT_EQ(largestDifference(picture, noise(CV_16UC1)), 0);
}

TEST(Cpu, TimesItsStagesAndReportsEmptyRegions) {
    ts::Cpu cpu({.timings = true});
    const ts::Image image({8, 8});
    const ts::ChannelStatistics empty =
        cpu.measure(image.view(), cpu.rasterize({ts::Region{}}, 8, 8)).at(0).at(0);
    EXPECT_EQ(empty.count, 0);
    EXPECT_TRUE(std::isnan(empty.mean) && std::isnan(empty.min));
    const std::vector<ts::StageTiming> stages = cpu.takeTimings();
    ASSERT_EQ(stages.size(), 2);
    EXPECT_EQ(stages[0].name, "mask");
    EXPECT_TRUE(cpu.takeTimings().empty());
}

} // namespace
} // namespace library_test
