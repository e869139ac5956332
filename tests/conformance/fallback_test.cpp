// What a device lacks is done on the host, unless the user chose the device.

#include <gmock/gmock.h>

#include "cpu/device.hpp"
#include "cuda/device.hpp"
#include "device/trip.hpp"
#include "devices.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

class Fallback : public testing::Test {
protected:
    const Image image = randomImage({70, 45, 3}, 1);
    const std::vector<Region> regions = assortedRegions(image.format().size());
    const std::shared_ptr<device::Device> host = std::make_shared<cpu::Device>();

    /// It has no tallies or moments.
    Trip onCuda(bool byName, std::function<void(std::string_view)> tell = {}) const {
        static const cuda::Driver driver(buildPath("tests/cuda_on_host/libcuda.so.1"));
        return loaded(std::make_shared<cuda::Device>(
            device::Options{.host = host, .byName = byName, .fellBack = std::move(tell)},
            cuda::Context::primary(driver, 0)));
    }

    Trip loaded(std::shared_ptr<device::Device> device) const {
        Trip trip(std::move(device));
        trip.load(image.view());
        trip.setRegions(regions, image.format().size());
        return trip;
    }
};

TEST_F(Fallback, GivesTheHostsAnswers) {
    Trip card = onCuda(false);
    Trip cpu = loaded(host);
    // Every device has filters, so these name the calls that a new one would start with.
    const auto steps =
        filters::plan({filters::parse("median"), filters::parse("gray")}, image.format());
    const auto filtered = card.device->Device::filter(card.frame, steps, Stage::Compute);
    card.frame = card.device->Device::replaceInside(card.frame, filtered, card.masks);
    cpu.frame = host->filterInside(cpu.frame, steps, Stage::Compute, cpu.masks);
    EXPECT_TRUE(samePixels(card.pixels(), cpu.pixels()));
    const auto tallies = [](Trip& on) {
        auto found = on.device->tally(on.frame, &on.masks, std::vector{0.5}).get();
        // The median of an empty region is NaN.
        std::erase_if(found, [](const Tallies& region) { return region[0].count == 0; });
        return found;
    };
    EXPECT_EQ(tallies(card), tallies(cpu));
    EXPECT_EQ(card.device->moments(card.masks).get(), cpu.device->moments(cpu.masks).get());
    EXPECT_EQ(card.device->Device::histogram(card.frame, {0, 256, card.masks.each()[0]}).get(),
              host->histogram(cpu.frame, {0, 256, cpu.masks.each()[0]}).get());
    EXPECT_EQ(&card.device->able({.tallies = true}), host.get());
    EXPECT_EQ(&card.device->able({}), card.device.get());
    EXPECT_THROW((void)card.device->able({.shaders = true}), UsageError);
}

TEST_F(Fallback, IsRefusedByADeviceThatWasChosenByName) {
    Trip card = onCuda(true);
    EXPECT_THAT([&] { card.device->moments(card.masks); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr("cuda device has no areas")));
    EXPECT_THROW((void)card.device->able({.tallies = true}), UsageError);
    EXPECT_EQ(&card.device->host(), host.get());

    std::string told;
    Trip candid = onCuda(true, [&](std::string_view what) { told += what; });
    candid.device->moments(candid.masks);
    EXPECT_EQ(told, "areas, centroids or axes");
}

} // namespace
} // namespace txs::test
