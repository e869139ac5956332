// What Cuda makes of each way in which frames and vertices may lie in device memory.

#include <array>
#include <cmath>
#include <cstring>
#include <random>

#include <gmock/gmock.h>

#include "cuda_card.hpp"

namespace library_test {
namespace {

constexpr ts::Channels channelsByCount[]{ts::Channels::Grey, ts::Channels::GreyAlpha,
                                         ts::Channels::Bgr, ts::Channels::Bgra};

/// Three frames in one noisy block of memory, with gaps wherever there can be one.
struct Spread {
    Spread(int sampleDepth, int count, ts::Layout layout, ts::RowOrder rows, int gap)
        : depth(sampleDepth), channels(count), size(CV_ELEM_SIZE1(depth)), start(gap * size) {
        const bool planar = layout == ts::Layout::Planar;
        view = {viewOf(noise(depth), channelsByCount[count - 1], rows).format};
        view.layout = layout;
        view.frames = 3;
        view.stride = (width * (planar ? 1 : count) + gap) * size;
        view.planeStride = height * view.stride + gap * size;
        view.frameStride = view.planeStride * (planar ? count : 1) + gap * size;
        memory.create(1, int((start + 3 * view.frameStride) / size), depth);
        cv::RNG(gap).fill(memory, cv::RNG::UNIFORM, 0, depth == CV_16U ? 65536 : 256);
    }

    unsigned char* sample(int frame, int x, int y, int channel) const {
        const int row = view.format.rows == ts::RowOrder::TopFirst ? y : height - 1 - y;
        return memory.data + start + frame * view.frameStride + row * view.stride +
               (view.layout == ts::Layout::Planar ? channel * view.planeStride + x * size
                                                  : (x * channels + channel) * size);
    }

    /// Copies a frame, top first and interleaved, out of the memory or into it.
    void exchange(int frame, cv::Mat& picture, bool store) const {
        picture.create(height, width, CV_MAKETYPE(depth, channels));
        for (int index = 0; index < width * height * channels; ++index) {
            const int pixel = index / channels;
            unsigned char* stored = sample(frame, pixel % width, pixel / width, index % channels);
            unsigned char* packed = picture.data + index * size;
            std::memcpy(store ? stored : packed, store ? packed : stored, size);
        }
    }

    int depth, channels;
    std::size_t size, start;
    ts::MutableCudaView view;
    cv::Mat memory;
};

class CudaFrames : public OnCard {
protected:
    void checkFiguresAndFill(Spread spread, ts::Side side) {
        unsigned char* onCard = put(spread.memory);
        spread.view.data = onCard + spread.start;
        const ts::CudaMask mask = cuda().rasterize(zones(), width, height);
        const auto pendingSums = cuda().sum(spread.view);
        const auto pendingWhole = cuda().measure(spread.view);
        const auto pendingZones = cuda().measure(spread.view, mask);
        // With an even number of channels the last is alpha, which these make opaque.
        const int colours = spread.channels - (spread.channels + 1) % 2;
        cuda().fill(spread.view, mask,
                    colours == 3 ? std::vector{11.0, 22.0, 33.0} : std::vector{11.0}, side);

        const ts::Sums sums = pendingSums.get();
        const ts::Statistics whole = pendingWhole.get();
        const std::vector<ts::Statistics> inZones = pendingZones.get();
        ASSERT_EQ(sums.size(), 3U * spread.channels);
        ASSERT_EQ(whole.size(), sums.size());
        ASSERT_EQ(inZones.size(), 3U * 2);
        for (int frame = 0; frame < 3; ++frame) {
            cv::Mat picture;
            spread.exchange(frame, picture, false);
            const auto first = whole.begin() + frame * spread.channels;
            expectStatistics({first, first + spread.channels}, picture,
                             cv::Mat::ones(height, width, CV_8U));
            expectStatistics(inZones[2 * frame], picture, zoneMask(0));
            expectStatistics(inZones[2 * frame + 1], picture, zoneMask(1));
            std::vector<cv::Mat> planes;
            cv::split(picture, planes);
            for (int channel = 0; channel < spread.channels; ++channel) {
                const double sum = cv::sum(planes[channel])[0];
                EXPECT_NEAR(sums[frame * spread.channels + channel].sum, sum, 1e-6 * sum);
                const double opaque = spread.depth == CV_32F ? 1 : 65535;
                planes[channel].setTo(channel < colours ? 11 * (channel + 1) : opaque,
                                      side == ts::Side::Inside ? bothZones() : ~bothZones());
            }
            cv::merge(planes, picture);
            spread.exchange(frame, picture, true);
        }
        EXPECT_EQ(
            largestDifference(fetch(onCard, spread.memory.size(), spread.depth), spread.memory), 0);
    }

    /// The CPU's, which the conformance suite holds to the rules.
    static cv::Mat labelsOnCpu(const std::vector<ts::Region>& regions, cv::Size size) {
        ts::Cpu cpu;
        cv::Mat labels = cv::Mat::zeros(size, CV_16U);
        for (std::size_t index = 0; index < regions.size(); ++index) {
            cpu.fill(viewOf(labels, ts::Channels::Grey),
                     cpu.rasterize({regions[index]}, size.width, size.height), {index + 1.0});
        }
        return labels;
    }
};

TEST_F(CudaFrames, AreMeasuredAndFilledInEveryLayoutAndTheGapsAreLeftAlone) {
    int turn = 0;
    for (const int depth : {CV_8U, CV_16U, CV_32F}) {
        for (int channels = 1; channels <= 4; ++channels) {
            for (const ts::Layout layout : {ts::Layout::Interleaved, ts::Layout::Planar}) {
                for (const int gap : {0, 2, 5}) {
                    SCOPED_TRACE(testing::Message() << "depth " << depth << ", " << channels
                                                    << " channels, gap " << gap);
                    ++turn;
                    checkFiguresAndFill({depth, channels, layout, ts::RowOrder(turn % 2), gap},
                                        turn % 5 < 2 ? ts::Side::Outside : ts::Side::Inside);
                    ASSERT_FALSE(HasFailure());
                }
            }
        }
    }
}

TEST_F(CudaFrames, TakeAMaskAsAUnionAsLabelsOrAsInstances) {
    // Rows of whole vectors, with empty tiles below the zones, and then ragged rows.
    for (const cv::Size size : {cv::Size(64, 150), cv::Size(width, height)}) {
        const ts::CudaMask mask = cuda().rasterize(zones(), size.width, size.height);
        for (const int depth : {CV_8U, CV_16U, CV_32F}) {
            const auto painted = [&](double first, double second) {
                cv::Mat picture = cv::Mat::zeros(size, depth);
                picture({0, 0, width, height}).setTo(first, zoneMask(0));
                if (second != 0) {
                    picture({0, 0, width, height}).setTo(second, zoneMask(1));
                }
                return picture;
            };
            ts::MutableCudaView target =
                put(cv::Mat(size.height * 2, size.width, depth, 99), ts::Channels::Grey);
            target.format.height = size.height;
            cuda().drawUnion(target, mask);
            EXPECT_EQ(largestDifference(fetch(target, depth), painted(255, 255)), 0);
            cuda().drawLabels(target, mask);
            EXPECT_EQ(largestDifference(fetch(target, depth), painted(1, 2)), 0);
            target.frames = 2;
            cuda().drawInstances(target, mask, 1);
            cv::Mat both;
            cv::vconcat(painted(1, 0), painted(0, 1), both);
            EXPECT_EQ(largestDifference(fetch(target, depth), both), 0);
        }
    }
}

TEST_F(CudaFrames, GiveAMaskThatOutlivesChangesToThem) {
    cv::Mat stack;
    cv::vconcat(zoneMask(0), zoneMask(1), stack);
    stack.convertTo(stack, CV_32F);
    stack.setTo(-0.0, stack == 0);
    ts::MutableCudaView own = put(stack, ts::Channels::Grey);
    own.format.height = height;
    own.frames = 2;
    const ts::CudaMask mask = cuda().maskFrom(own);
    cuda().fillPoly(own, {}, {1}, ts::Side::Outside);
    EXPECT_EQ(cv::countNonZero(fetch(own, CV_32F) != 1), 0);

    const cv::Mat picture = noise(CV_8UC3);
    const auto found = cuda().measure(put(picture, ts::Channels::Bgr), mask).get();
    ASSERT_EQ(found.size(), 2U);
    expectStatistics(found[0], picture, zoneMask(0));
    expectStatistics(found[1], picture, zoneMask(1));
}

TEST_F(CudaFrames, GiveAMaskByTheirColoursAndNotTheirAlpha) {
    const cv::Size size(4500, 5);
    cv::Mat inside(size, CV_8U);
    cv::RNG(3).fill(inside, cv::RNG::UNIFORM, 0, 2);
    cv::Mat picture(size, CV_16UC4, cv::Scalar(0, 0, 0, 9));
    picture.setTo(cv::Scalar(0, 0, 256, 0), inside);
    const ts::MutableCudaView drawn = put(cv::Mat(size, CV_8U, 99), ts::Channels::Grey);
    cuda().drawUnion(drawn, cuda().maskFrom(put(picture, ts::Channels::Rgba)), 1);
    EXPECT_EQ(largestDifference(fetch(drawn, CV_8U), inside), 0);
}

TEST_F(CudaFrames, TakeVerticesFromDeviceMemoryInEachTypeAndUnderEachRule) {
    const cv::Size size(300, 200);
    const ts::MutableCudaView target = put(cv::Mat(size, CV_16U, 99), ts::Channels::Grey);
    const cv::Mat picture = cv::Mat::ones(size, CV_8U);
    for (int turn = 0; turn < 9; ++turn) {
        ts::CudaPolygons polygons{.type = ts::VertexType(turn % 3), .rule = ts::FillRule(turn / 3)};
        const int depth = std::array{CV_32F, CV_64F, CV_32S}[turn % 3];
        std::mt19937 random(turn);
        const auto between = [&](int low, int high) {
            const double eighths = low * 8 + double(random() % ((high - low) * 8));
            return depth == CV_32S ? std::floor(eighths / 8) : eighths / 8;
        };
        std::vector<double> coordinates;
        std::vector<ts::Region> regions(30, {{}, polygons.rule});
        for (ts::Region& region : regions) {
            region.parts.resize(polygons.partsInRegions.emplace_back(random() % 3));
            const ts::Point centre{between(-20, 320), between(-20, 220)};
            for (auto& part : region.parts) {
                part.resize(polygons.ringsInParts.emplace_back(random() % 3));
                for (ts::Ring& ring : part) {
                    const std::size_t most = random() % 4 == 0 ? 700 : 6;
                    ring.resize(polygons.verticesInRings.emplace_back(random() % most));
                    for (ts::Point& vertex : ring) {
                        vertex = {centre.x + between(-40, 40), centre.y + between(-40, 40)};
                        coordinates.insert(coordinates.end(), {vertex.x, vertex.y});
                    }
                }
            }
        }
        cv::Mat vertices;
        cv::Mat(coordinates).convertTo(vertices, depth);
        polygons.vertices = put(vertices);
        const ts::CudaMask mask = cuda().rasterizeFromDevice(polygons, size.width, size.height);
        cuda().check(mask);
        cuda().drawLabels(target, mask);
        EXPECT_EQ(largestDifference(fetch(target, CV_16U), labelsOnCpu(regions, size)), 0) << turn;
        const auto found = cuda().measure(put(picture, ts::Channels::Grey), mask).get();
        ASSERT_EQ(found.size(), regions.size());
        for (std::size_t index = 0; index < regions.size(); ++index) {
            EXPECT_EQ(found[index][0].count, cv::countNonZero(labelsOnCpu({regions[index]}, size)));
        }
    }
}

TEST_F(CudaFrames, LoseOnlyThePartWhoseVertexOnTheDeviceIsBadAndSaySo) {
    for (const float bad : {NAN, INFINITY, 262144.0F}) {
        const std::vector<float> vertices{3, 2, 33, 2, 3, 32, 10, 8, bad, 8, 55, 20};
        const ts::CudaMask mask = cuda().rasterizeFromDevice(
            {put(cv::Mat(vertices)), ts::VertexType::F32, {3, 3}}, width, height);
        const ts::MutableCudaView target = put(noise(CV_8U), ts::Channels::Grey);
        cuda().drawUnion(target, mask);
        EXPECT_EQ(largestDifference(fetch(target, CV_8U), zoneMask(0)), 0);
        const auto isRefused = testing::ThrowsMessage<ts::Error>(testing::HasSubstr("262144"));
        EXPECT_THAT([&] { cuda().check(mask); }, isRefused);
        EXPECT_THAT([&] { (void)cuda().measure(target, mask).get(); }, isRefused);
    }
}

TEST_F(CudaFrames, LeaveFiguresOnTheCardThatAreTheCpusToTheBit) {
    // The larger takes the variance past 64 bits.
    for (const int side : {64, 900}) {
        cv::Mat picture(side, side, CV_16UC3);
        cv::RNG(side).fill(picture, cv::RNG::UNIFORM, 0, 65536);
        const ts::CudaView view = put(picture, ts::Channels::Rgb);
        std::vector<ts::Region> regions = zones();
        regions.push_back({});
        const cv::Mat room(1, 12 * sizeof(ts::ChannelStatistics), CV_8U, 99);
        auto* figures = reinterpret_cast<ts::ChannelStatistics*>(put(room));
        auto* sums = reinterpret_cast<ts::ChannelSum*>(put(room));
        cuda().measure(view, cuda().rasterize(regions, side, side), figures, 9);
        cuda().measure(view, figures + 9, 3);
        cuda().sum(view, sums, 3);
        const cv::Mat figureBytes = fetch(figures, room.size(), CV_8U);
        const cv::Mat sumBytes = fetch(sums, room.size(), CV_8U);

        ts::Cpu cpu;
        const ts::ImageView onHost = viewOf(picture, ts::Channels::Rgb);
        std::vector<ts::Statistics> expected =
            cpu.measure(onHost, cpu.rasterize(regions, side, side));
        expected.push_back(cpu.measure(onHost));
        const auto bits = [](const ts::ChannelStatistics& it) {
            return cv::format("%lu %lu %a %a %a %a %a", it.count, it.integerSum, it.sum, it.mean,
                              it.min, it.max, it.stddev);
        };
        for (int index = 0; index < 12; ++index) {
            EXPECT_EQ(bits(figureBytes.ptr<ts::ChannelStatistics>()[index]),
                      bits(expected[index / 3][index % 3]));
        }
        for (int channel = 0; channel < 3; ++channel) {
            EXPECT_EQ(bits({sumBytes.ptr<ts::ChannelSum>()[channel]}),
                      bits({ts::ChannelSum(expected[3][channel])}));
        }
    }
}

TEST_F(CudaFrames, OfFloatsLeaveTheirFiguresOnTheCardToo) {
    const cv::Mat picture = noise(CV_32FC2);
    const cv::Mat room(1, 2 * sizeof(ts::ChannelStatistics), CV_8U, 99);
    auto* figures = reinterpret_cast<ts::ChannelStatistics*>(put(room));
    cuda().measure(put(picture, ts::Channels::GreyAlpha), figures, 2);
    const cv::Mat bytes = fetch(figures, room.size(), CV_8U);
    const auto* first = bytes.ptr<ts::ChannelStatistics>();
    expectStatistics({first, first + 2}, picture, cv::Mat::ones(height, width, CV_8U));
}

TEST_F(CudaFrames, CrossTheBusBetweenOrdersAndLayouts) {
    const cv::Mat bgr = noise(CV_16UC3);
    Spread spread(CV_16U, 3, ts::Layout::Planar, ts::RowOrder::TopFirst, 3);
    spread.view.frames = 1;
    spread.view.format.channels = ts::Channels::Rgb;
    unsigned char* onCard = put(spread.memory);
    spread.view.data = onCard + spread.start;
    const cv::Mat upsideDown = inOrder(bgr, ts::RowOrder::BottomFirst);
    cuda().upload(viewOf(upsideDown, ts::Channels::Bgr, ts::RowOrder::BottomFirst), spread.view);
    cv::Mat rgb;
    cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
    spread.exchange(0, rgb, true);
    EXPECT_EQ(largestDifference(fetch(onCard, spread.memory.size(), CV_16U), spread.memory), 0);
    cv::Mat back = cv::Mat::zeros(bgr.size(), bgr.type());
    cuda().download(spread.view, viewOf(back, ts::Channels::Bgr));
    EXPECT_EQ(largestDifference(back, bgr), 0);
}

} // namespace
} // namespace library_test
