// Filters on samples that are not u8, u16 or f32.

#include <gmock/gmock.h>

#include "cpu/chain.hpp"
#include "cpu/device.hpp"
#include "device/trip.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;

template <typename Result, typename Sample>
std::vector<Result> rowAfter(const char* text, SampleType type, const std::vector<Sample>& row,
                             const std::vector<double>& other = {}) {
    const auto viewOf = [](const auto& samples, SampleType of) {
        return ImageView{{static_cast<int>(samples.size()), 1, 1, of},
                         reinterpret_cast<const std::byte*>(samples.data()),
                         samples.size() * sizeof samples[0]};
    };
    FilterStep step = filters::parse(text);
    for (auto& [key, operand] : step.images) {
        operand.image = std::make_shared<StepImage>(StepImage{viewOf(other, SampleType::F64)});
    }
    const auto plans = filters::plan({step}, viewOf(row, type).format);
    Image output(plans.back().output);
    EXPECT_EQ(bytesPerSample(output.format().type), sizeof(Result));
    ThreadPool pool(1);
    cpu::runChain(plans, viewOf(row, type), output.view(), pool);
    return {output.samples<Result>().begin(), output.samples<Result>().end()};
}

TEST(WideSteps, ACropKeepsEveryDigit) {
    const std::vector<std::int64_t> row{1, INT64_MAX - 1};
    EXPECT_THAT(rowAfter<std::int64_t>("crop:x=1,width=2,value=-3", SampleType::I64, row),
                ElementsAre(INT64_MAX - 1, -3));
}

TEST(WideSteps, OthersGiveFloatsOfTheStoredValues) {
    const std::vector<std::int16_t> row{-32768, -5, 9};
    EXPECT_THAT(rowAfter<float>("invert", SampleType::I16, row), ElementsAre(32767, 4, -10));
    EXPECT_THAT(rowAfter<float>("threshold", SampleType::I16, row), ElementsAre(0, 0, 65535));
    EXPECT_THAT(rowAfter<float>("scale:factor=0.5", SampleType::I16, row),
                ElementsAre(-16384, -2.5, 4.5));
    EXPECT_THAT(rowAfter<float>("median", SampleType::I16, row), ElementsAre(-5, -5, -5));
}

TEST(WideSteps, LevelsAndDifferencesAreTakenBeforeTheRounding) {
    const std::vector<std::int32_t> row{16777216, 16777217};
    EXPECT_THAT(rowAfter<float>("threshold:level=16777216", SampleType::I32, row),
                ElementsAre(0, 0x1p32F));
    EXPECT_THAT(rowAfter<float>("subtract:with=f", SampleType::I32, row, {16777216, 16777216}),
                ElementsAre(0, 1));
    EXPECT_THAT(rowAfter<std::uint8_t>("subtract:with=f", SampleType::U8,
                                       std::vector<std::uint8_t>{10, 10, 10}, {1.5, 11, -300}),
                ElementsAre(8, 0, 255));
}

TEST(WideSteps, InRegionsTheResultTakesTheFramesType) {
    std::vector<std::int32_t> row{7, -7, 16777217};
    const ImageFormat format{3, 1, 1, SampleType::I32};
    const MutableImageView view{format, reinterpret_cast<std::byte*>(row.data()), 12};
    cpu::Device device;
    const Region zone = Region::polygon({{0, 0}, {1, 0}});
    device::apply(
        device, cpu::Device::wrap(view, {}), device.rasterize({&zone, 1}, {3, 1}),
        filters::planRecipe({.chain = {filters::parse("scale:factor=0.5")}, .limitToRegions = true},
                            format));
    EXPECT_THAT(row, ElementsAre(4, -4, 16777217));
}

} // namespace
} // namespace txs::test
