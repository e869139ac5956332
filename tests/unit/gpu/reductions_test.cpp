#include <cstring>

#include "fixture.hpp"
#include "gl/frame_batch.hpp"
#include "gl/histogram.hpp"
#include "gl/rasterize.hpp"

namespace txs::test {
namespace {

TEST_F(Gpu, HistogramsCountEachSampleUnderTheMask) {
    const Image image = randomImage({100, 70, 5, SampleType::U16, true}, 1);
    const gl::GpuMasks masks = gl::rasterize(device, {{rectangle(50, 10, 90, 69)}}, {100, 70});
    gl::Histogram expected(5, std::vector<std::uint32_t>(256));
    for (int y = 10; y < 69; ++y) {
        for (int x = 50; x < 90; ++x) {
            for (int channel = 0; channel < 5; ++channel) {
                const int value = static_cast<int>(sampleAt(image.view(), x, y, channel));
                ++expected[channel][std::clamp((value - 1024) / 128, 0, 255)];
            }
        }
    }
    EXPECT_EQ(
        gl::histogram(device, gl::upload(device, image.view()), masks[0].get(), 1024, 1024 + 32768)
            .get(),
        expected);
}

TEST_F(Gpu, ABatchMeasuresEachFrameOnItsOwn) {
    constexpr int frames = 3;
    gl::FrameBatch batch(device, 4 << 20);
    // Rows of whole 16-byte loads and of odd bytes, and a frame that takes several groups.
    for (const ImageFormat format :
         {ImageFormat{64, 64, 1}, ImageFormat{33, 31, 3}, ImageFormat{16, 5, 3, SampleType::U16},
          ImageFormat{7, 1, 1, SampleType::U16}, ImageFormat{400, 300, 2, SampleType::F32},
          ImageFormat{400, 301, 4}}) {
        const Image all = randomImage(format.resized({format.width, frames * format.height}), 2);
        std::memcpy(batch.memory().data(), all.samples().data(), all.samples().size());
        const auto full = batch.measure(format, frames, Detail::Full).get();
        const auto sums = batch.measure(format, frames, Detail::SumOnly).get();
        ASSERT_EQ(full.size(), frames * format.channels);
        for (int record = 0; record < frames * format.channels; ++record) {
            double sum = 0;
            double max = 0;
            for (int pixel = 0; pixel < format.size().area(); ++pixel) {
                const double value =
                    sampleAt(all.view(), pixel % format.width,
                             record / format.channels * format.height + pixel / format.width,
                             record % format.channels);
                sum += value;
                max = std::max(max, value);
            }
            SCOPED_TRACE(describe(format));
            EXPECT_EQ(sums[record].count, format.size().area());
            EXPECT_NEAR(sums[record].sum(), sum, 1e-10 * sum);
            EXPECT_NEAR(full[record].sum(), sum, 1e-10 * sum);
            EXPECT_EQ(full[record].max, max);
        }
    }
}

TEST_F(Gpu, ABatchMayHoldMoreFramesThanOneDispatch) {
    constexpr std::size_t frames = 300'000;
    gl::FrameBatch batch(device, frames);
    for (std::size_t frame = 0; frame < frames; ++frame) {
        batch.memory()[frame] = static_cast<std::byte>(frame % 251);
    }
    const auto sums = batch.measure({1, 1}, frames, Detail::SumOnly).get();
    ASSERT_EQ(sums.size(), frames);
    for (std::size_t frame = 0; frame < frames; ++frame) {
        ASSERT_EQ(sums[frame].integerSum, frame % 251) << frame;
    }
}

} // namespace
} // namespace txs::test
