// Where vertices are snapped, and what that asks of the host.

#include <cmath>

#include "cuda/operations.hpp"
#include "on_queue.hpp"

namespace txs::test {
namespace {

using cuda::DeviceRing;
using cuda::VertexType;

class CudaScene : public OnQueue {
protected:
    static constexpr Size frame{40, 30};

    /// A rectangle, whose first corner is repeated.
    static Ring rectangle(double left, double top, double right, double bottom,
                          std::size_t vertices = 4) {
        Ring ring(vertices - 3, {left, top});
        ring.insert(ring.end(), {{right, top}, {right, bottom}, {left, bottom}});
        return ring;
    }

    static void beginRegion(cuda::Outlines& outlines) {
        outlines.beginRegion();
        outlines.beginPart(FillRule::Center);
    }

    /// The pixels of each region, by the sum of a frame of ones.
    device::Pending<std::vector<std::uint64_t>> areas(const cuda::Scene& scene) {
        const ImageFormat format{frame.width, frame.height};
        const cuda::Loan ones = queue->borrow(format.bytes());
        queue->run({StageKind::Fill},
                   [&](cuda::Queue::Turn& turn) { turn.set(ones.get(), 1, format.bytes()); });
        return cuda::measure(*queue, {cuda::packedView(ones.get(), format), &scene})
            .then([](const Statistics& regions) {
                std::vector<std::uint64_t> sums;
                for (const ChannelStatistics& region : regions) {
                    sums.push_back(region.integerSum);
                }
                return sums;
            });
    }

    /// Its copy is still in the queue.
    template <typename Number> const Number* onCard(const std::vector<Number>& numbers) {
        const std::size_t bytes = numbers.size() * sizeof(Number);
        unsigned char* pinned = newBytes(bytes);
        std::memcpy(pinned, numbers.data(), bytes);
        cuda::Byte* memory = loans.emplace_back(queue->borrow(bytes)).get();
        queue->run({StageKind::Upload},
                   [&](cuda::Queue::Turn& turn) { turn.copy(memory, pinned, bytes); });
        return reinterpret_cast<const Number*>(memory);
    }

    void TearDown() override {
        loans.clear();
        OnQueue::TearDown();
    }

    std::vector<cuda::Loan> loans;
};

TEST_F(CudaScene, HasTheSamePixelsAndBoundsWhereverItIsSnapped) {
    for (const std::size_t vertices : {4U, 100U, 200U, 254U, 255U, 256U, 5001U}) {
        const auto spans = std::make_shared<SpanMask>(SpanMask{{{20, 2, 9}, {21, 30, 50}}});
        const std::vector regions{
            Region::polygon(rectangle(3.2, 4.2, 13.4, 9.4, vertices), FillRule::Center),
            Region{.parts = {{.bitmap = spans}}}};
        cuda::Outlines outlines;
        outlines.add(regions, frame);
        const cuda::Scene scene = makeScene(*queue, outlines, frame);
        EXPECT_THAT(areas(scene).get(), testing::ElementsAre(50, 17)) << vertices;
        EXPECT_THAT(scene.bounds, testing::FieldsAre(2, 3, 40, 22)) << vertices;
        EXPECT_EQ(scene.job.layout.bins > scene.job.layout.sent, vertices + 2 > 256);
    }
}

TEST_F(CudaScene, RefusesAnyOfManyVerticesAtOnce) {
    for (const double wrong : {std::nan(""), HUGE_VAL, -HUGE_VAL, 262144.0, -262144.0}) {
        for (const std::size_t place : {0U, 1U, 500U, 999U, 1000U}) {
            Ring ring = rectangle(-262143.9, 0, 262143.9, 9, 1001);
            cuda::Outlines outlines;
            beginRegion(outlines);
            outlines.addRing(ring);
            (place == 500 ? ring[place].x : ring[place].y) = wrong;
            EXPECT_THAT([&] { outlines.addRing(ring); }, isRefusedWith("past the limit"));
        }
    }
}

TEST_F(CudaScene, ReadsRingsWhereTheyLieWithoutBlocking) {
    cuda::Outlines outlines;
    beginRegion(outlines);
    outlines.addRingOnDevice(
        4, DeviceRing::packed(onCard<float>({0, 0, 5, 0, 5, 2, 0, 2}), VertexType::F32));
    beginRegion(outlines);
    outlines.addRing(rectangle(0, 0, 20, 20));
    // A hole: every x, and then every y.
    outlines.addRingOnDevice(
        4, {onCard<std::int64_t>({1, 4, 4, 1, 2, 2, 9, 9}), 8, 32, VertexType::I64});
    beginRegion(outlines);
    outlines.addRingOnDevice(0, {});
    // Backwards, with y first.
    outlines.addRingOnDevice(
        4, {onCard<std::int32_t>({0, 0, 0, 35, 3, 35, 3, 0}) + 7, -8, -4, VertexType::I32});

    unsigned char* reached = newBytes();
    must(set(reached, 1, queue->useOwnStream()));
    const cuda::Scene scene = makeScene(*queue, outlines, frame);
    const auto found = areas(scene);
    for (const cuda::Loan& vertices : loans) {
        queue->run({StageKind::Fill},
                   [&](cuda::Queue::Turn& turn) { turn.set(vertices.get(), 0, 32); });
    }
    cuda::Outlines picked;
    addRegionOf(picked, outlines, scene, 2);
    addRegionOf(picked, outlines, scene, 1);
    const auto foundInPicked = areas(makeScene(*queue, picked, frame));
    EXPECT_EQ(*reached, 0);
    EXPECT_THAT(found.get(), testing::ElementsAre(10, 400 - 21, 105));
    EXPECT_THAT(foundInPicked.get(), testing::ElementsAre(105, 400 - 21));
}

TEST_F(CudaScene, ReportsAWideIntegerThatIsPastTheLimit) {
    cuda::Outlines outlines;
    beginRegion(outlines);
    outlines.addRingOnDevice(
        3, DeviceRing::packed(onCard<std::int64_t>({0, 0, 9, 0, 0, 1LL << 32}), VertexType::I64));
    const cuda::Scene scene = makeScene(*queue, outlines, frame);
    EXPECT_THAT([&] { areas(scene).get(); }, isRefusedWith("past the limit"));
    cuda::Outlines picked;
    addRegionOf(picked, outlines, scene, 0);
    EXPECT_THAT([&] { areas(makeScene(*queue, picked, frame)).get(); },
                isRefusedWith("past the limit"));
}

} // namespace
} // namespace txs::test
