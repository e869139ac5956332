#pragma once

#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "cpu/simd_target.hpp"
#include "engine/processor.hpp"

namespace txs::test {

/// The CPU under one SIMD target, or GL with the driver's texture limit or a lowered one.
struct TestDevice {
    std::optional<cpu::SimdTarget> simd{};
    int textureLimit = 0;

    bool isGl() const { return !simd; }
    /// "cpu_avx2", "gl_whole" or "gl_tiled".
    std::string name() const;
    std::vector<Stage> stages() const;
    std::vector<SumMethod> exactMethods(SampleType type) const;
    /// Each sample type with 1 to 4 channels, and with 6 of data. Tiles need programs of their own,
    /// which are slow to compile, so they take each type and channel count but not each pairing.
    std::vector<ImageFormat> formats(Size size) const;
    /// Those at sizes from 1x1 to just past the lowered texture limit.
    std::vector<ImageFormat> smallFormats() const;
    /// The GL processors of one limit share a device, so that each program compiles once.
    std::unique_ptr<engine::Processor> open() const;
};

std::ostream& operator<<(std::ostream& stream, const TestDevice& device);

std::vector<TestDevice> glDevices();
/// Every SIMD target that this machine can run, and the GL devices.
std::vector<TestDevice> allDevices();

/// Makes the suite's one context, unless it exists.
void requireGlContext();

class DeviceTest : public testing::TestWithParam<TestDevice> {
protected:
    std::unique_ptr<engine::Processor> processor = GetParam().open();
};

#define RUN_ON_DEVICES(Suite, devices)                                                             \
    INSTANTIATE_TEST_SUITE_P(Every, Suite, testing::ValuesIn(devices),                             \
                             testing::PrintToStringParamName())

/// 1021x769, once for each sample type.
std::vector<ImageFormat> largeFormats();

/// Overlapping, holed, off the image, empty and bitmap regions, under both rules.
std::vector<Region> assortedRegions(Size frame);

/// Seeded floats in [0, 1), with some NaN among them and, if asked, some infinities.
Image floatsWithHoles(Size size, int channels, bool infinities);

} // namespace txs::test
