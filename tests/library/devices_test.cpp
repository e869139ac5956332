// One program on every device, with its frames in ordinary memory and in the device's own.

#include <gmock/gmock.h>

#include "cuda_card.hpp"

namespace library_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class EachDevice : public OnCard, public testing::WithParamInterface<std::string> {
protected:
    ts::Device open() {
        const ts::Fallback fallback{ts::Cpu(),
                                    [this](const std::string& line) { lines.push_back(line); }};
        return GetParam() == "cpu"  ? ts::Device(ts::Cpu())
               : GetParam() == "gl" ? ts::Device(ts::Gpu::headless({.fallback = fallback}))
                                    : ts::Device(ts::Cuda::onDevice(0, {.fallback = fallback}));
    }

    std::vector<std::string> lines;
};

INSTANTIATE_TEST_SUITE_P(On, EachDevice, testing::Values("cpu", "gl", "cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(EachDevice, RunsTheSameProgramOnABatchInOrdinaryMemory) {
    ts::Device device = open();
    const ts::Mask mask = device.rasterize(zones(), width, height);
    for (const ts::RowOrder rows : {ts::RowOrder::TopFirst, ts::RowOrder::BottomFirst}) {
        const std::vector<cv::Mat> pictures{noise(CV_8UC3), ~noise(CV_8UC3)};
        cv::Mat both;
        cv::vconcat(inOrder(pictures[0], rows), inOrder(pictures[1], rows), both);
        ts::MutableImageView batch = viewOf(both.rowRange(0, height), ts::Channels::Bgr, rows);
        batch.frames = 2;

        const std::vector<ts::Statistics> found = device.measure(batch, mask).get();
        const ts::Sums sums = device.sum(batch).get();
        const ts::Figures areas = device.figures(batch, mask, {{"area"}}).get();
        device.filterInside(batch, {"scale:r=0"}, mask);
        device.filter(batch, {"invert"}, batch);
        device.fill(batch, mask, {1, 2, 3}, ts::Side::Outside);
        for (int frame = 0; frame < 2; ++frame) {
            expectStatistics(found.at(2 * frame + 1), pictures[frame], zoneMask(1));
            EXPECT_EQ(sums.at(3 * frame + 2).sum, cv::sum(pictures[frame])[2]);
            EXPECT_EQ(areas.at(2 * frame, 0, 0), cv::countNonZero(zoneMask(0)));
            cv::Mat expected = ~withoutRed(pictures[frame]);
            expected.setTo(cv::Scalar(1, 2, 3), ~bothZones());
            const cv::Mat stored = both.rowRange(frame * height, (frame + 1) * height);
            EXPECT_EQ(largestDifference(inOrder(stored, rows), expected), 0);
        }
    }
    EXPECT_EQ(lines.empty(), GetParam() != "cuda"); // For the areas.
}

TEST_P(EachDevice, RunsItInItsOwnMemoryToo) {
    ts::Device device = open();
    const cv::Mat picture = noise(CV_16UC3);
    const ts::Mask mask = device.rasterize(zones(), width, height);
    ts::Image own = device.upload(viewOf(picture, ts::Channels::Bgr));
    expectStatistics(device.measure(own.view(), mask).get().at(0), picture, zoneMask(0));
    device.fillPoly(own.view(), zones(), {5, 6, 7});
    const ts::Image result = device.filter(own.view(), {"scale:r=0"});
    EXPECT_EQ(result.view().memory, own.view().memory);
    cv::Mat back(picture.size(), picture.type());
    device.download(result.view(), viewOf(back, ts::Channels::Rgb));
    cv::Mat expected = picture.clone();
    cv::cvtColor(withoutRed(expected.setTo(cv::Scalar(5, 6, 7), bothZones())), expected,
                 cv::COLOR_BGR2RGB);
    EXPECT_EQ(largestDifference(back, expected), 0);

    device.upload(viewOf(inOrder(back, ts::RowOrder::BottomFirst), ts::Channels::Rgb,
                         ts::RowOrder::BottomFirst),
                  own.view());
    const ts::Statistics green = device.measure(own.view(), mask).get().at(0);
    EXPECT_EQ(std::tuple(green[0].max, green[1].min, green[2].max), std::tuple(5, 6, 0));

    cv::Mat labels(height, width, CV_8U, 99);
    ts::Image drawn = device.upload(viewOf(labels, ts::Channels::Grey));
    device.drawLabels(drawn.view(), mask);
    device.download(drawn.view(), viewOf(labels, ts::Channels::Grey));
    EXPECT_EQ(largestDifference(labels, cv::Mat(zoneMask(0) & 1).setTo(2, zoneMask(1))), 0);
    const ts::Figures marked =
        device.figures(own.view(), ts::Labels{drawn.view()}, {{"count"}}).get();
    EXPECT_THAT(marked.labels, ElementsAre(1, 2));
    EXPECT_EQ(marked.at(1, 0, 0), cv::countNonZero(zoneMask(1)));
    EXPECT_EQ(
        device.figures(own.view(), ts::Labels{drawn.view(), true}, {{"count"}}).get().at(0, 0, 0),
        cv::countNonZero(bothZones()));
}

TEST_P(EachDevice, KeepsEveryDigitOfWideSamples) {
    ts::Device device = open();
    constexpr std::int64_t large = INT64_MAX - 2;
    std::vector<std::int64_t> samples{-5, 1, 1, 1};
    const ts::MutableView view{{4, 1, ts::Channels::Grey, ts::SampleType::I64}, samples.data()};
    device.fillPoly(view, {ts::Region::polygon({{1, 0}, {3, 0}})}, std::vector{large});
    EXPECT_THAT(samples, ElementsAre(-5, large, large, large));
    const ts::Figures found = device.figures(view, {{"sum", "max"}}).get();
    EXPECT_TRUE(static_cast<__int128_t>(found.values[0]) + found.remainders[0] ==
                __int128_t{3} * large - 5);
    std::int64_t cell = 0;
    EXPECT_FALSE(found.copyColumn(0, &cell));
    EXPECT_TRUE(found.copyColumn(1, &cell));
    EXPECT_EQ(cell, large);
    EXPECT_EQ(lines.size(), GetParam() == "cpu" ? 0U : 2U);
}

TEST_P(EachDevice, FollowsRegionsThroughTheirFrames) {
    ts::Device device = open();
    ts::NamedRegion moving{.name = "car", .outline = {.rule = ts::FillRule::Center}};
    moving.tracks = {{{1, ts::Box{{0, 0}, {1, 1}}}, {3, ts::Box{{2, 0}, {3, 1}}}}};
    const ts::RegionSet set{{moving, {.name = "flash", .runs = {{0, 3, 4}}, .frame = 2}}};
    const ts::Mask mask = device.rasterize(set, 4, 1);
    std::vector<unsigned char> video(16);
    const ts::MutableView frames{{4, 1}, video.data(), 0, ts::Layout::Interleaved, 4};
    device.fill(frames.slice(0, 2), mask, {9});
    device.fill(frames.slice(2, 2), mask, {9});
    EXPECT_THAT(video, ElementsAre(0, 0, 0, 0, 9, 0, 0, 0, 0, 9, 0, 9, 0, 0, 9, 0));
    EXPECT_THAT(device.figures(frames, mask, {{"sum"}}).get().values,
                ElementsAre(0, 0, 9, 0, 9, 9, 9, 0));
    const std::vector<ts::SummaryRow> rows = device.summarize(frames, &set).rows();
    EXPECT_EQ(std::tuple(rows.at(0).frames, rows.at(1).frames), std::tuple(3U, 1U));
    EXPECT_EQ(ts::regionsOnFrame(set, 3).regions.size(), 1U);
}

using NoHost = OnCard;

TEST_F(NoHost, WhatACardLacksIsRefusedAndNeverDoneInSilence) {
    const ts::MutableCudaView view = put(noise(CV_8U), ts::Channels::Grey);
    EXPECT_THAT([&] { cuda().figures(view, {{"median"}}); },
                testing::ThrowsMessage<ts::DeviceError>(HasSubstr("no percentiles")));
    EXPECT_THAT([&] { ts::Cpu().sum(view); },
                testing::ThrowsMessage<ts::Error>(HasSubstr("a Cuda")));
    EXPECT_EQ(largestDifference(fetch(view, CV_8U), noise(CV_8U)), 0);
}

TEST(Cancelling, StopsAFilterWithItsOwnError) {
    ts::Cpu cpu({.cancelled = [] { return true; }});
    EXPECT_THROW(cpu.filter(ts::Image({8, 8}).view(), {"invert"}), ts::Cancelled);
}

} // namespace
} // namespace library_test
