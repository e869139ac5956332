// Every declaration of release 0.1, used as a program of that time would. It must keep passing as
// it stands: add a file for a later release, and do not edit this one.

#include <type_traits>

#include "caller.hpp"

namespace release_0_1 {
namespace {

using namespace texelscope;

static_assert(std::is_base_of_v<std::runtime_error, Error>);

const Format eightSquare{8, 8, Channels::Grey, SampleType::U8, RowOrder::TopFirst};
const Ring square{Point{1, 1}, Point{3, 1}, Point{3, 3}, Point{1, 3}};
// 9 pixels with the outline, and 4 by their centres.
const std::vector<Region> regions{Region::polygon(square), Region{{{square}}, FillRule::Center}};

void expectFigures(const std::vector<Statistics>& found, double value) {
    const ChannelStatistics& first = found.at(0).at(0);
    EXPECT_EQ(first.count, 9);
    EXPECT_EQ(first.integerSum, 9 * value);
    EXPECT_EQ((std::vector{first.sum / 9, first.mean, first.min, first.max, first.stddev + value}),
              std::vector(5, value));
    EXPECT_EQ(found.at(1).at(0).count, 4);
}

TEST(Release01, Values) {
    Image image(Format{2, 1, Channels::GreyAlpha, SampleType::U16, RowOrder::BottomFirst});
    const MutableImageView writable = image.view();
    const ImageView readable = std::as_const(image).view();
    EXPECT_EQ(readable.data, writable.data);
    EXPECT_EQ(readable.stride, writable.stride);
    const Format& format = readable.format;
    EXPECT_EQ(std::tuple(format.width, format.height, format.channels, format.type, format.rows),
              std::tuple(2, 1, Channels::GreyAlpha, SampleType::U16, RowOrder::BottomFirst));
    for (const Channels channels : {Channels::Rgb, Channels::Bgr, Channels::Rgba, Channels::Bgra}) {
        EXPECT_GE(Cpu().sum(Image({1, 1, channels, SampleType::F32}).view()).size(), 3);
    }
    const Region region = Region::polygon(square, FillRule::OpenCv);
    EXPECT_EQ(region.parts[0][0][1].x - region.parts[0][0][1].y, 2);
    EXPECT_EQ(region.rule, FillRule::OpenCv);
}

TEST(Release01, OnTheCpu) {
    Cpu cpu(CpuOptions{1, true});
    std::vector<unsigned char> bytes(64);
    const MutableImageView view{eightSquare, bytes.data(), 8};
    const CpuMask mask = cpu.rasterize(regions, 8, 8);
    cpu.fill(view, mask, {5}, Side::Inside);
    cpu.fill(view, cpu.maskFrom(view), {0}, Side::Outside);
    cpu.filterInside(view, FilterChain{"scale:factor=2"}, mask);
    cpu.filter(view, {"scale:factor=3"}, view);
    expectFigures(cpu.measure(cpu.filter(view, {"invert"}).view(), mask), 255 - 30);
    const Sums sums = cpu.sum(view);
    const ChannelSum& sum = sums.at(0);
    EXPECT_EQ(sum.integerSum, 9 * 30);
    EXPECT_EQ(cpu.measure(view).at(0).max, 30);
    const StageTiming stage = cpu.takeTimings().at(0);
    EXPECT_EQ(stage.name.substr(0, 4), "mask");
    EXPECT_EQ(stage.clock, Clock::Cpu);
    EXPECT_GE(std::min(stage.start, stage.seconds), 0);
}

TEST(Release01, OnTheGpu) {
    const Gpu owner = Gpu::headless(GpuOptions{false});
    Gpu::GlFunction (*const lookUp)(const char*) = library_test::lookUp;
    Gpu gpu = Gpu::inCurrentContext(lookUp, GpuOptions{true});
    std::vector<unsigned char> bytes(64);
    const OwnedTexture owned = gpu.upload(ImageView{eightSquare, bytes.data(), 0});
    const Texture texture{owned.texture().name, owned.texture().channels, owned.texture().rows};
    const GpuMask mask = gpu.rasterize(regions, owned.format().width, 8);
    gpu.fill(texture, mask, {5});
    gpu.fill(texture, gpu.maskFrom(gpu.maskTexture(mask).texture()), {0}, Side::Outside);
    gpu.filterInside(texture, {"scale:factor=2"}, mask);
    gpu.filter(texture, {"scale:factor=3"}, texture);
    expectFigures(gpu.measure(gpu.filter(texture, {"invert"}).texture(), mask).get(), 255 - 30);
    const Pending<Sums> sums = gpu.sum(texture);
    EXPECT_EQ(sums.get().at(0).integerSum, 9 * 30);
    EXPECT_TRUE(sums.ready());
    EXPECT_EQ(gpu.measure(texture).get().at(0).max, 30);
    gpu.download(gpu.maskTexture(mask, RowOrder::BottomFirst).texture(),
                 {eightSquare, bytes.data()});
    EXPECT_EQ(bytes[8 + 1], 255);
    const Clock clock = gpu.takeTimings().back().clock;
    EXPECT_TRUE(clock == Clock::Gpu || clock == Clock::Fence);
}

} // namespace
} // namespace release_0_1
