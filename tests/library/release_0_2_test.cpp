// What the manual of release 0.2 shows, as a program of that time would use it. Edit it only where
// the changelog gives an upgrade step.

#include <gmock/gmock.h>

#include "caller.hpp"
#include "cuda_card.hpp"

namespace library_test {
namespace {

using testing::ElementsAre;

// With its outline it has 16 pixels.
const std::vector<ts::Region> square{ts::Region::polygon({{1, 1}, {4, 1}, {4, 4}, {1, 4}})};

static_assert(std::is_base_of_v<ts::Error, ts::FileError> &&
              std::is_base_of_v<ts::Error, ts::DeviceError> &&
              std::is_base_of_v<ts::Error, ts::Cancelled>);

TEST(Release02, OnAMat) {
    cv::Mat mat(8, 9, CV_8UC3, cv::Scalar(7, 8, 9));
    ts::Cpu cpu;
    ts::MutableImageView view{{mat.cols, mat.rows, ts::Channels::Bgr}, mat.data, mat.step};
    ts::CpuMask mask =
        cpu.rasterize({ts::Region::polygon({{1, 1}, {4, 1}, {4, 4}, {1, 4}})}, mat.cols, mat.rows);

    EXPECT_EQ(cpu.measure(view, mask)[0][0].mean, 7);
    EXPECT_EQ(cpu.figures(view, mask, {{"median", "area"}}).at(0, 0, 1), 16);
    cpu.fill(view, mask, {255, 0, 0});
    EXPECT_EQ(mat.at<cv::Vec3b>(1, 1), cv::Vec3b(255, 0, 0));
    cpu.filterInside(view, {"invert"}, mask);
    cpu.fill(view, mask, {0}, ts::Side::Outside);
    cpu.filter(view, {"scale:r=0"}, view);
    const ts::Statistics inside = cpu.measure(view, cpu.maskFrom(view)).front();
    EXPECT_EQ(std::tuple(inside[1].count, inside[1].max, inside[2].max), std::tuple(16U, 255, 0));
    EXPECT_EQ(cpu.sum(cpu.filter(view, {"invert"}).view())[0].integerSum, 255U * 72);
    EXPECT_TRUE(cpu.takeTimings().empty());
    EXPECT_FALSE(ts::columns().empty() || ts::fileColumns().empty());
}

TEST(Release02, OnArraysOfFrames) {
    std::vector<unsigned char> bytes(8 * 9 * 3, 1);
    bytes.resize(2 * bytes.size(), 5);
    const void* data = bytes.data();
    ts::Cpu cpu;
    const ts::CpuMask mask = cpu.rasterize(square, 9, 8);

    ts::ArrayShape shape{2, 8, 9, 3, ts::SampleType::U8};
    ts::ArrayView batch{shape, data, ts::packedStrides(shape)};
    ts::Figures means = cpu.figures(batch, mask, {{"mean"}});
    EXPECT_THAT(means.values, ElementsAre(1, 1, 1, 5, 5, 5));
    EXPECT_EQ(cpu.summarize(batch).rows()[0].mean, 3);
}

TEST(Release02, FilesObjectsAndSummaries) {
    const txs::test::TempFolder folder;
    const std::string well = folder.write("train/well.pgm", "P2 3 2 255 0 0 90 0 0 90");
    ts::Cpu cpu;
    ts::DecodedFrame frame = ts::Stack::open(well).read(0);
    ts::RegionSet cells = cpu.findObjects(frame.view, "otsu:min=2");
    ts::writeRegions(folder / "cells.zip", cells);
    const ts::RegionSet again = ts::RegionFile::open(folder / "cells.zip").regionsFor();
    EXPECT_EQ(cpu.measure(frame.view, cpu.rasterize(again, 3, 2))[0][0].sum, 180);

    ts::Summary all = ts::summarize({{folder / "train"}}) + ts::summarize({{well}});
    EXPECT_EQ(all.rows()[0].mean, 30);
    EXPECT_THAT(ts::listInputs({{folder / "train"}}), ElementsAre(well));
    EXPECT_TRUE(ts::InputReader({{well}}).next());
    EXPECT_THAT(ts::measureFiles({{well}}, {"max"}).values, ElementsAre(90));
}

TEST(Release02, OnTextures) {
    ts::Gpu owner = ts::Gpu::headless();
    ts::Gpu gpu = ts::Gpu::inCurrentContext(lookUp, {/*timings=*/true});
    std::vector<unsigned char> bytes(8 * 9 * 4, 3);
    const ts::OwnedTexture uploaded = gpu.upload({{9, 8, ts::Channels::Rgba}, bytes.data()});
    ts::GpuMask zones = gpu.rasterize(square, 9, 8);

    ts::Texture frame{uploaded.texture().name, ts::Channels::Rgba, ts::RowOrder::BottomFirst};
    auto pending = gpu.measure(frame, zones);
    gpu.fill(frame, zones, {0});
    EXPECT_EQ(pending.get()[0][0].sum, 48);
    EXPECT_TRUE(pending.ready());
    const ts::Pending<ts::Sums> sums = gpu.sum(gpu.maskTexture(zones).texture());
    EXPECT_EQ(sums.get().front().integerSum, 16U * 255);
    gpu.download(uploaded.texture(), {{9, 8, ts::Channels::Rgba}, bytes.data()});
    EXPECT_EQ(std::tuple(bytes[(1 * 9 + 1) * 4], bytes[(6 * 9 + 1) * 4]), std::tuple(3, 0));
    EXPECT_FALSE(gpu.takeTimings().empty());
}

using Release02Card = OnCard;

TEST_F(Release02Card, OnDeviceMemory) {
    ts::Cuda cuda = ts::Cuda::onDevice(0, {nullptr});
    const ts::CudaBuffer memory = cuda.allocate(2 * 8 * 32);
    const ts::Format format{9, 8, ts::Channels::Bgr};
    void* data = memory.data();
    cv::Mat mat(8, 9, CV_8UC3, cv::Scalar(7, 8, 9));
    ts::MutableCudaView frame{{mat.cols, mat.rows, ts::Channels::Bgr}, data, 32};
    cuda.upload({format, mat.data, mat.step}, frame);

    cuda.fillPoly(frame, {ts::Region::polygon({{1, 1}, {4, 1}, {4, 4}, {1, 4}})}, {255, 0, 0});
    ts::CudaMask zones = cuda.rasterize(square, mat.cols, mat.rows);
    auto pending = cuda.measure(frame, zones);
    EXPECT_EQ(pending.get()[0][0].mean, 255);
    cuda.download(frame, {format, mat.data, mat.step});
    EXPECT_EQ(cv::sum(mat)[0], 16 * 255 + 56 * 7);

    // Views by their members alone.
    cuda.fill({format, data, 0, ts::Layout::Interleaved, 2}, zones, {2}, ts::Side::Outside);
    cuda.fill({format, data, 0, ts::Layout::Interleaved, 2}, zones, {2});
    EXPECT_EQ(cuda.sum({format, data, 0, ts::Layout::Planar}).get()[2].sum, 2 * 72);
    EXPECT_EQ(cuda.sum({format, data, 9, ts::Layout::Planar, 2, 216, 72}).get().size(), 6U);
    cuda.drawUnion({{9, 8}, data}, zones);
    cuda.drawLabels({{9, 8}, data}, cuda.maskFrom({{9, 8}, data}));
    EXPECT_EQ(cuda.sum({{9, 8}, data}).get()[0].sum, 16);
    cuda.drawInstances({{9, 8}, data}, zones);
    cuda.check(zones);
    cuda.setStream(nullptr);
    cuda.wait();
}

} // namespace
} // namespace library_test
