#include <cstring>
#include <future>
#include <set>
#include <thread>

#include "fixture.hpp"
#include "gl/plumbing/buffers.hpp"
#include "gl/plumbing/pool.hpp"

namespace txs::test {
namespace {

using Place = gl::Buffers::Place;

TEST_F(Gpu, ProgramsAreCompiledOnceAndTexturesReused) {
    Timeline timeline;
    gl::Device timed({.timeline = &timeline});
    const Image pixels = randomImage({40, 30}, 1);
    const auto trip = [&] {
        const device::Frame frame = timed.import(pixels.view());
        timed.measure(frame, Detail::Full).get();
        timed.finish();
        return gl::Device::texturesOf(frame)->tiles[0].texture.get();
    };
    // Two take turns.
    const gl::Texture* texture = trip();
    trip();
    timeline.takeEvents();
    EXPECT_EQ(trip(), texture);
    EXPECT_THAT(timeline.takeEvents(),
                testing::ElementsAre(testing::Field(&StageEvent::name, "upload"),
                                     testing::Field(&StageEvent::name, "reduce")));
}

// llvmpipe would order such an update, and NVIDIA's driver does not.
TEST_F(Gpu, NoBufferCanBeUpdated) {
    gl::Buffers buffers;
    const std::vector<int> words{1, 2, 3, 4};
    const gl::Buffer made = gl::Buffers::holding(words);
    const gl::Buffer zeros = gl::Buffers::zeros(16);
    for (const GLuint name : {made.name(), zeros.name(), buffers.borrow(Place::Upload, 16)->name(),
                              buffers.borrow(Place::Readback, 16)->name(),
                              buffers.borrow(Place::Resident, 16)->name()}) {
        glNamedBufferSubData(name, 0, 16, words.data());
        EXPECT_EQ(glGetError(), GL_INVALID_OPERATION);
    }
}

TEST_F(Gpu, ABufferIsLentAgainOnlyPastAFenceThatFollowsItsLoan) {
    for (const Place place : {Place::Upload, Place::Readback, Place::Resident}) {
        gl::Buffers buffers;
        gl::BufferLoan first = buffers.borrow(place, 100);
        const GLuint name = first->name();
        // Work that is queued after this fence may still use it.
        buffers.fence()->wait();
        EXPECT_NE(buffers.borrow(place, 100)->name(), name);
        first.reset();
        std::set<GLuint> names{name};
        for (int loan = 0; loan < 5; ++loan) {
            EXPECT_TRUE(names.insert(buffers.borrow(place, 100)->name()).second);
        }
        buffers.fence()->wait();
        EXPECT_EQ(buffers.borrow(place, 100)->name(), name);
    }
}

// llvmpipe would order such a write too, so this asks which texture is written.
TEST_F(Gpu, ATextureIsUploadedClearedOrCopiedToOnlyPastAFenceThatFollowsItsLoan) {
    const Image pixels = randomImage({40, 30}, 1);
    const device::Frame kept = device.import(pixels.view());
    const device::Masks none = device.rasterize({}, {40, 30});
    const auto textureOf = [](const device::Frame& frame) {
        return gl::Device::texturesOf(frame)->tiles[0].texture->name();
    };
    const std::function<device::Frame()> updates[]{[&] { return device.import(pixels.view()); },
                                                   [&] { return device.draw(none, false); },
                                                   [&] { return device.fill(kept, none, {{1}}); }};
    for (const auto& update : updates) {
        std::set<GLuint> names;
        GLuint last = 0;
        for (int turn = 0; turn < 20; ++turn) {
            const device::Frame frame = update();
            EXPECT_NE(textureOf(frame), last);
            last = textureOf(frame);
            names.insert(last);
            device.finish();
            // It is queued, and the frame is dropped with no fence after that.
            device.measure(frame, Detail::SumOnly);
        }
        EXPECT_LE(names.size(), 3U);
    }
}

TEST_F(Gpu, ALargeTextureIsWaitedForAndNotDoubled) {
    const Image pixels = Image::zeros({4096, 4096, 4});
    gl::Device whole(device::Options{});
    const auto uploaded = [&] {
        return gl::Device::texturesOf(whole.import(pixels.view()))->tiles[0].texture->name();
    };
    const GLuint first = uploaded();
    EXPECT_EQ(uploaded(), first);
}

// Zink fails this some times in a hundred without its workaround.
TEST_F(Gpu, AFenceIsReachedOnlyWhenTheWorkBeforeItIsDone) {
    const gl::MappedBuffer seen = gl::createMappedBuffer(sizeof(int), GL_MAP_READ_BIT);
    const gl::Buffer busy = gl::Buffers::zeros(2 << 20);
    int stale = 0;
    for (int turn = 1; turn <= 2000; ++turn) {
        for (int copy = 0; copy < turn % 5; ++copy) {
            glCopyNamedBufferSubData(busy.name(), busy.name(), 0, 1 << 20, 1024 << turn % 11);
            glFlush();
        }
        const gl::Buffer value = gl::Buffers::holding(&turn, sizeof(turn));
        glCopyNamedBufferSubData(value.name(), seen.name(), 0, 0, sizeof(turn));
        const gl::Fence fence;
        if (turn % 2 == 0) {
            fence.wait();
        }
        while (turn % 2 != 0 && !fence.reached()) {
            std::this_thread::yield();
        }
        stale += std::memcmp(seen.memory, &turn, sizeof(turn)) != 0 ? 1 : 0;
    }
    EXPECT_EQ(stale, 0);
}

// A sum reads the texture through a view. A recent Zink crashes on this without its workaround.
TEST_F(Gpu, ATextureIsStoredToAgainAfterASum) {
    const device::Masks none = device.rasterize({}, {40, 30});
    device::Frame frame = device.import(Image::zeros({40, 30, 3}).view());
    for (unsigned value = 1; value < 20; ++value) {
        frame = device.fill(std::move(frame), none, {{static_cast<double>(value)}, true});
        EXPECT_EQ(device.measure(frame, Detail::SumOnly).get().at(2).integerSum, value * 1200);
    }
}

TEST_F(Gpu, ADriverWithNoStorageBuffersForVerticesIsNamed) {
    gl::DriverInfo driver = device.driver();
    EXPECT_NO_THROW(gl::requireVertexStorage(driver));
    driver.vertexStorageBuffers = 0;
    EXPECT_THAT([&] { gl::requireVertexStorage(driver); },
                testing::ThrowsMessage<DeviceError>(testing::AllOf(
                    testing::StartsWith(driver.renderer), testing::HasSubstr("--device cpu"))));
}

TEST_F(Gpu, AnAllocationThatFailsIsAnErrorAndTheDeviceGoesOn) {
    EXPECT_THROW(gl::createBuffer(std::size_t{1} << 46U, nullptr, 0), OutOfMemory);
    const Image pixels = randomImage({9, 9}, 1);
    EXPECT_TRUE(samePixels(downloaded(device.import(pixels.view())).view(), pixels.view()));
}

// More bands than are in flight at once, and rows that are no whole number of words.
TEST_F(Gpu, ALargeFrameCrossesInBandsOnSeveralThreads) {
    gl::Device card({.threads = 3, .tuneForCard = true});
    for (const ImageFormat format :
         {ImageFormat{3001, 3000, 3}, ImageFormat{2999, 1500, 1, SampleType::U16}}) {
        const Image pixels = randomImage(format, 1);
        Image scratch;
        EXPECT_TRUE(std::ranges::equal(
            std::span(card.pixels(card.import(pixels.view()), scratch).data, format.bytes()),
            pixels.samples()));
    }
}

TEST(HeadlessDevice, ServesAnyThreadAndItsValuesOutliveIt) {
    auto device = gl::kind().open(std::nullopt, {});
    const Image pixels = Image::zeros({50, 40});
    const auto measure = [&](double value) {
        const device::Frame frame = device->fill(device->import(pixels.view()),
                                                 device->rasterize({}, {50, 40}), {{value}, true});
        return std::pair(frame, device->measure(frame, Detail::SumOnly));
    };
    auto other = std::async(std::launch::async, measure, 7);
    const auto own = measure(3);
    EXPECT_EQ(other.get().second.get().at(0).integerSum, 7 * 2000);
    EXPECT_EQ(own.second.get().at(0).integerSum, 3 * 2000);
    device.reset();
}

TEST(Pool, GivesUpIdleObjectsWhenMemoryRunsOut) {
    const auto memory = std::make_shared<int>();
    const auto make = [&] {
        if (memory.use_count() > 2) {
            throw OutOfMemory("full");
        }
        return std::shared_ptr<int>(memory);
    };
    gl::Pool<int, std::shared_ptr<int>> pool;
    const auto held = pool.borrow(1, make);
    pool.borrow(2, make);
    const auto third = pool.borrow(3, make);
    EXPECT_EQ(*held, memory);
    EXPECT_THROW(pool.borrow(4, make), OutOfMemory);
}

} // namespace
} // namespace txs::test
