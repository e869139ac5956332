#include "fixture.hpp"
#include "gl/measure.hpp"
#include "gl/paint.hpp"
#include "gl/plumbing/errors.hpp"
#include "gl/pool.hpp"
#include "gl/rasterize.hpp"

namespace txs::test {
namespace {

TEST_F(Gpu, AMaskIsKeptUntilItsRegionChanges) {
    std::vector regions{rectangle(0, 0, 10, 10), rectangle(5, 5, 90, 20), rectangle(0, 0, 10, 30)};
    const gl::GpuMasks first = gl::rasterize(device, regions, {100, 40});
    regions.erase(regions.begin());
    regions[0].name = "renamed";
    regions[1].parts[0].rings[0][2].x = regions[1].parts[0].rings[0][1].x = 11;
    const gl::GpuMasks second = gl::rasterize(device, regions, {100, 40}, first);
    EXPECT_EQ(second[0], first[1]);

    const gl::GpuImage image = gl::upload(device, Image::zeros({100, 40}).view());
    EXPECT_EQ(gl::measure(device, image, second).get()[1][0].count, 11 * 30);
    EXPECT_EQ(gl::measure(device, image, first).get()[2][0].count, 10 * 30);
}

TEST_F(Gpu, AFillLeavesOtherCopiesOfTheImageAlone) {
    const Image pixels = randomImage({70, 20, 3}, 1);
    const gl::GpuImage original = gl::upload(device, pixels.view());
    gl::GpuImage filled = original;
    gl::fill(device, filled, {}, {.outside = true});
    EXPECT_TRUE(samePixels(downloaded(original).view(), pixels.view()));
    EXPECT_TRUE(samePixels(downloaded(filled).view(), Image::zeros(pixels.format()).view()));
}

TEST_F(Gpu, ProgramsAreCompiledOnceAndTexturesReused) {
    Timeline timeline;
    gl::Device timed({.timeline = &timeline});
    const Image pixels = randomImage({40, 30}, 1);
    const auto trip = [&] {
        const gl::GpuImage image = gl::upload(timed, pixels.view());
        gl::measure(timed, image, Detail::Full).get();
        timed.finish();
        return image.tiles[0].texture.get();
    };
    const gl::Texture* texture = trip();
    timeline.takeEvents();
    EXPECT_EQ(trip(), texture);
    EXPECT_THAT(timeline.takeEvents(),
                testing::ElementsAre(testing::Field(&StageEvent::name, "upload"),
                                     testing::Field(&StageEvent::name, "reduce")));
}

TEST_F(Gpu, AnAllocationThatFailsIsAnErrorAndTheDeviceGoesOn) {
    EXPECT_THROW(gl::createBuffer(std::size_t{1} << 46U, nullptr, 0), Error);
    const Image pixels = randomImage({9, 9}, 1);
    EXPECT_TRUE(samePixels(downloaded(gl::upload(device, pixels.view())).view(), pixels.view()));
}

TEST(Pool, GivesUpIdleObjectsWhenMemoryRunsOut) {
    const auto memory = std::make_shared<int>();
    const auto make = [&] {
        if (memory.use_count() > 2) {
            throw gl::OutOfMemory("full");
        }
        return std::shared_ptr<int>(memory);
    };
    gl::Pool<int, std::shared_ptr<int>> pool;
    const auto held = pool.borrow(1, make);
    pool.borrow(2, make);
    const auto third = pool.borrow(3, make);
    EXPECT_EQ(*held, memory);
    EXPECT_THROW(pool.borrow(4, make), gl::OutOfMemory);
}

} // namespace
} // namespace txs::test
