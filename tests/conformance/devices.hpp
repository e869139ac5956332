#pragma once

#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "cpu/simd_target.hpp"
#include "device/device.hpp"

namespace txs::test {

/// A frame and some masks on one device, so that a test reads as the steps of a trip.
class Trip {
public:
    explicit Trip(std::shared_ptr<device::Device> on) : device(std::move(on)) {}

    void setRegions(std::span<const Region> regions, Size size) {
        masks = device->rasterize(regions, size);
    }
    void load(ImageView pixels) { frame = device->import(pixels); }
    void apply(const Recipe& recipe);
    Statistics measureFrame(Detail detail) const { return device->measure(frame, detail).get(); }
    std::vector<Statistics> measureRegions() const { return device->measure(frame, masks).get(); }
    std::vector<ChannelSum> sum(const SumOptions& how) const {
        return device->sum(frame, how).get();
    }
    // These two are valid until the next call.
    ImageView pixels() { return device->pixels(frame, scratch_); }
    ImageView mask(bool labels) {
        return device->pixels(drawn_ = device->draw(masks, labels), scratch_);
    }

    std::shared_ptr<device::Device> device;
    device::Frame frame;
    device::Masks masks;

private:
    device::Frame drawn_;
    Image scratch_;
};

/// On the host, the kernels' source runs under a stand-in for the driver.
enum class CudaPlace { None, OnHost, Card };

/// The CPU under one SIMD target, GL with the driver's texture limit or a lowered one, or CUDA.
struct TestDevice {
    std::optional<cpu::SimdTarget> simd{};
    int textureLimit = 0;
    CudaPlace cuda = CudaPlace::None;

    bool isGl() const { return !simd && cuda == CudaPlace::None; }
    /// "cpu_avx2", "gl_whole", "gl_tiled", "cuda_on_host" or "cuda_card".
    std::string name() const;
    std::vector<Stage> stages() const;
    std::vector<SumMethod> exactMethods(SampleType type) const;
    /// Each sample type with 1 to 4 channels, and with 6 of data. Tiles need programs of their own,
    /// which are slow to compile, so they take each type and channel count but not each pairing.
    std::vector<ImageFormat> formats(Size size) const;
    /// Those at sizes from 1x1 to just past the lowered texture limit.
    std::vector<ImageFormat> smallFormats() const;
    /// The GL tests of one limit share a device, so that each program compiles once.
    std::shared_ptr<device::Device> open() const;
};

std::ostream& operator<<(std::ostream& stream, const TestDevice& device);

std::vector<TestDevice> glDevices();
/// Every SIMD target that this machine can run, the GL devices, and CUDA on the host and on any
/// card.
std::vector<TestDevice> allDevices();
std::vector<TestDevice> devicesThatCan(const device::Abilities& needed);

/// Makes the suite's one context, unless it exists.
void requireGlContext();

class DeviceTest : public testing::TestWithParam<TestDevice> {
protected:
    Trip trip{GetParam().open()};
};

#define RUN_ON_DEVICES(Suite, devices)                                                             \
    INSTANTIATE_TEST_SUITE_P(Every, Suite, testing::ValuesIn(devices),                             \
                             testing::PrintToStringParamName())

/// 1021x769, once for each sample type.
std::vector<ImageFormat> largeFormats();

/// Overlapping, holed, off the image, empty and bitmap regions, under every rule.
std::vector<Region> assortedRegions(Size frame);

/// Seeded floats in [0, 1), with some NaN among them and, if asked, some infinities.
Image floatsWithHoles(Size size, int channels, bool infinities);

} // namespace txs::test
