// Many regions and frames at once.

#include <cstring>
#include <random>

#include "core/rasterize.hpp"
#include "devices.hpp"
#include "reference/masks.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

constexpr Size crowdFrame{2100, 1500};

/// Triangles, of which 600 are too wide to share a page of masks.
std::vector<Region> crowd() {
    std::mt19937 random(5);
    const auto below = [&](int limit) { return static_cast<double>(random() % (4 * limit)) / 4; };
    std::vector<Region> regions;
    for (int index = 0; index < 5600; ++index) {
        const bool large = index % 28 < 3;
        const Point corner{below(large ? 900 : 2100), below(1500)};
        const Point size = large ? Point{1100 + below(300), 20 + below(index % 56 == 0 ? 1400 : 90)}
                                 : Point{below(60), below(60)};
        regions.push_back(Region::polygon({corner,
                                           {corner.x + size.x, corner.y + size.y / 3},
                                           {corner.x + size.x / 4, corner.y + size.y}},
                                          everyFillRule[index % 3]));
    }
    return regions;
}

/// A plain loop over the spans of the CPU's rasterizer, which the other tests hold to the rules.
std::vector<std::pair<std::uint64_t, std::uint64_t>>
countsAndSums(const Image& image, std::span<const Region> regions) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> totals;
    for (const Region& region : regions) {
        auto& [count, sum] = totals.emplace_back();
        for (const Span& span : rasterize(region, Rect::of(crowdFrame)).spans) {
            const std::uint16_t* row = image.view().row<std::uint16_t>(span.y);
            count += span.end - span.begin;
            for (int x = span.begin; x < span.end; ++x) {
                sum += row[x];
            }
        }
    }
    return totals;
}

class Crowds : public DeviceTest {};

class Histograms : public DeviceTest {};

RUN_ON_DEVICES(Crowds, allDevices());
RUN_ON_DEVICES(Histograms, devicesThatCan({.filters = true}));

// Release 0.1.0 got 6% of such regions wrong on an H100, and others in each run.
TEST_P(Crowds, ThousandsOfMixedRegionsAreRightEveryTime) {
    static const Image image =
        randomImage({crowdFrame.width, crowdFrame.height, 1, SampleType::U16}, 1);
    static const std::vector<Region> regions = crowd();
    static const auto expected = countsAndSums(image, regions);
    for (int run = 0; run < 3; ++run) {
        trip.setRegions(regions, crowdFrame);
        trip.load(image.view());
        const std::vector<Statistics> found = trip.measureRegions();
        int wrong = 0;
        for (std::size_t index = 0; index < regions.size(); ++index) {
            const ChannelStatistics& grey = found.at(index).at(0);
            wrong +=
                grey.count != expected[index].first || grey.integerSum != expected[index].second;
        }
        EXPECT_EQ(wrong, 0) << "in run " << run;
    }
}

TEST_P(Histograms, CountEachSampleOfTheirMaskAndRows) {
    const Image image = randomImage({200, 170, 5, SampleType::U16, true}, 1);
    trip.load(image.view());
    trip.setRegions({{Region::polygon({{50, 10}, {189, 10}, {189, 168}, {50, 168}})}}, {200, 170});
    const auto expectCounts = [&](const device::HistogramQuery& query, const Rect& area) {
        device::Histogram expected(5, std::vector<std::uint32_t>(256));
        for (int pixel = 0; pixel < area.area(); ++pixel) {
            for (int channel = 0; channel < 5; ++channel) {
                const int value =
                    static_cast<int>(sampleAt(image.view(), area.x + pixel % area.width,
                                              area.y + pixel / area.width, channel));
                ++expected[channel][std::clamp((value - 1024) / 128, 0, 255)];
            }
        }
        EXPECT_EQ(trip.device->histogram(trip.frame, query).get(), expected);
    };
    constexpr double high = 1024 + 32768;
    expectCounts({1024, high}, {0, 0, 200, 170});
    expectCounts({1024, high, {}, 100, 140}, {0, 100, 200, 40});
    expectCounts({1024, high, trip.masks.each()[0]}, {50, 10, 140, 159});
    expectCounts({1024, high, trip.masks.each()[0], 30, 131}, {50, 30, 140, 101});
}

TEST_P(Crowds, ABatchMeasuresEachFrameOnItsOwn) {
    const std::unique_ptr<device::Batch> batch = trip.device->makeBatch();
    // Rows of whole 16-byte loads and of odd bytes, and frames that take several groups.
    for (const ImageFormat format :
         {ImageFormat{64, 64, 1}, ImageFormat{33, 31, 3}, ImageFormat{16, 5, 3, SampleType::U16},
          ImageFormat{7, 1, 1, SampleType::U16}, ImageFormat{50, 30, 2, SampleType::F32},
          ImageFormat{400, 300, 2, SampleType::F32}, ImageFormat{400, 301, 4}}) {
        SCOPED_TRACE(describe(format));
        const auto frames = static_cast<int>(
            std::min<std::size_t>(3, trip.device->info().batchBytes / format.bytes()));
        for (const Detail detail : {Detail::Full, Detail::SumOnly}) {
            if (frames == 0) {
                continue;
            }
            const Image all =
                randomImage(format.resized({format.width, frames * format.height}), 2);
            std::memcpy(batch->memory(), all.samples().data(), all.samples().size());
            const auto found = batch->measure(format, frames, detail);
            ASSERT_EQ(found.size(), frames * format.channels);
            for (int record = 0; record < frames * format.channels; ++record) {
                const Rect frame{0, record / format.channels * format.height, format.width,
                                 format.height};
                const ChannelStatistics expected =
                    reference::statistics(all.view().crop(frame))[record % format.channels];
                EXPECT_EQ(found[record].count, expected.count);
                EXPECT_NEAR(found[record].sum(), expected.sum(), 1e-10 * expected.sum());
                EXPECT_TRUE(detail == Detail::SumOnly || found[record].max == expected.max);
            }
        }
    }
}

TEST_P(Crowds, ABatchMayHoldMoreFramesThanOneDispatch) {
    const std::size_t frames = std::min<std::size_t>(300'000, trip.device->info().batchBytes);
    const std::unique_ptr<device::Batch> batch = trip.device->makeBatch();
    std::byte* memory = batch->memory();
    for (std::size_t frame = 0; frame < frames; ++frame) {
        memory[frame] = static_cast<std::byte>(frame % 251);
    }
    const auto sums = batch->measure({1, 1}, frames, Detail::SumOnly);
    ASSERT_EQ(sums.size(), frames);
    for (std::size_t frame = 0; frame < frames; ++frame) {
        ASSERT_EQ(sums[frame].integerSum, frame % 251) << frame;
    }
}

} // namespace
} // namespace txs::test
