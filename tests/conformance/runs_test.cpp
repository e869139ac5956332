// Masks and logits become the same runs on every device.

#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "core/enlarging.hpp"
#include "device/runs.hpp"
#include "devices.hpp"

namespace txs::test {
namespace {

class Runs : public DeviceTest {
protected:
    std::vector<SpanMask> runsOf(std::span<const Image> images, const device::RunQuery& query) {
        std::vector<device::Frame> frames;
        for (const Image& image : images) {
            frames.push_back(trip.device->import(image.view()));
        }
        return trip.device->runs(frames, query).get();
    }
};

SpanMask runsWhere(Size size, const std::function<bool(int, int)>& inside) {
    std::vector<Span> spans;
    for (int at = 0; at < size.area(); ++at) {
        const int x = at % size.width;
        spans.push_back({at / size.width, x, x + (inside(x, at / size.width) ? 1 : 0)});
    }
    return SpanMask::fromSpans(spans);
}

/// Stretches of one value, some of which are NaN or infinite where the type has those.
Image patchyLogits(Size size, SampleType type, std::mt19937& random) {
    constexpr std::array values{0.0,  -0.0, 1.0,    -1.0, 2.0,      0.25,      -3.0,
                                200., 1e30, -1e-30, -1e9, HUGE_VAL, -HUGE_VAL, double{NAN}};
    Image doubles({size.width, size.height, 1, SampleType::F64});
    const unsigned stretch = random() % 2 == 0 ? 2 : 90;
    double value = 1;
    for (double& sample : doubles.samples<double>()) {
        sample = value = random() % stretch == 0 ? values[random() % values.size()] : value;
    }
    return Image::copyOf(doubles.view(), type);
}

TEST_P(Runs, AreThePixelsAboveTheLevel) {
    std::mt19937 random(1);
    for (int index = 0; index < sampleTypeCount; ++index) {
        const auto type = static_cast<SampleType>(index);
        for (const Size size : {Size{1, 1}, Size{63, 3}, Size{128, 2}, Size{203, 5}}) {
            const std::array images{patchyLogits(size, type, random),
                                    patchyLogits(size, type, random)};
            for (const double level : {0.0, 0.25, -1.0, 255.0, -HUGE_VAL, HUGE_VAL}) {
                const std::vector<SpanMask> found = runsOf(images, {level, size});
                ASSERT_EQ(found.size(), 2);
                for (std::size_t at = 0; at < 2; ++at) {
                    ASSERT_EQ(found[at], runsWhere(size,
                                                   [&](int x, int y) {
                                                       return sampleAt(images[at].view(), x, y, 0) >
                                                              level;
                                                   }))
                        << toString(type) << " above " << level;
                }
            }
        }
    }
    EXPECT_THAT(runsOf({}, {}), testing::IsEmpty());
}

TEST_P(Runs, OfLogitsAreThoseOfTheirEnlargement) {
    std::mt19937 random(2);
    const Size before{23, 11};
    for (const Size size : {Size{92, 44}, Size{131, 37}, Size{9, 30}, Size{23, 5}}) {
        const std::array images{patchyLogits(before, SampleType::F32, random),
                                patchyLogits(before, SampleType::F32, random)};
        const std::vector<SpanMask> found = runsOf(images, {0.25, size});
        for (std::size_t at = 0; at < 2; ++at) {
            const auto inside = [&](int x, int y) {
                using namespace enlarging;
                const Tap across = tapFor(x, scaleOf(before.width, size.width), before.width);
                const Tap down = tapFor(y, scaleOf(before.height, size.height), before.height);
                const float* upper = images[at].view().row<float>(down.low);
                const float* lower = images[at].view().row<float>(down.high);
                return blend(blend(upper[across.low], lower[across.low], down.share),
                             blend(upper[across.high], lower[across.high], down.share),
                             across.share) > 0.25F;
            };
            ASSERT_EQ(found.at(at), runsWhere(size, inside)) << size.width;
        }
    }
}

TEST_P(Runs, EndWhereALineBetweenTwoLogitsMeetsTheLevel) {
    // From 3 at x = 4 to -1 at x = 12, which is 0 at x = 10.
    std::array images{Image({2, 1, 1, SampleType::F32})};
    std::ranges::copy(std::array{3.0F, -1.0F}, images[0].samples<float>().begin());
    EXPECT_THAT(runsOf(images, {0.0, {16, 2}}).at(0).spans,
                testing::ElementsAre(Span{0, 0, 10}, Span{1, 0, 10}));
}

TEST_P(Runs, OfEveryTypeAreEnlargedAsItsFloatsAre) {
    std::mt19937 random(3);
    for (int index = 0; index < sampleTypeCount; ++index) {
        const std::array logits{patchyLogits({41, 7}, static_cast<SampleType>(index), random)};
        const std::array floats{Image::copyOf(logits[0].view(), SampleType::F32)};
        EXPECT_EQ(runsOf(logits, {0.5, {150, 20}}), runsOf(floats, {0.5, {150, 20}})) << index;
    }
}

// A card's tile holds 65,536 pixels, and its first list has room for half a million runs.
TEST_P(Runs, CrossTilesAndOutgrowTheUsualRoom) {
    for (const Size size : {Size{70001, 2}, Size{1501, 730}}) {
        const auto inside = [&](int x, int y) {
            return size.height > 2 ? (x + y) % 2 == 0 : x % 9000 > 5 * y;
        };
        std::array images{Image({size.width, size.height})};
        for (int at = 0; at < size.area(); ++at) {
            images[0].samples<std::uint8_t>()[at] =
                inside(at % size.width, at / size.width) ? 7 : 0;
        }
        EXPECT_TRUE(runsOf(images, {0.0, size}).at(0) == runsWhere(size, inside)) << size.width;
    }
}

std::vector<TestDevice> devicesWithRuns() {
    std::vector<TestDevice> devices = allDevices();
    std::erase_if(devices, [](const TestDevice& device) { return device.isGl(); });
    return devices;
}

RUN_ON_DEVICES(Runs, devicesWithRuns());

} // namespace
} // namespace txs::test
