// Checks the clock, not the speed: some drivers' timer queries read near zero for a long pass.

#include <functional>

#include "devices.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "gl/device.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

class TracedTime : public testing::TestWithParam<TestDevice> {
protected:
    void SetUp() override {
        requireGlContext();
        trip.device = device_ =
            std::make_shared<gl::Device>(device::Options{.timeline = &timeline_});
        trip.load(image_.view());
    }

    /// The first run compiles, and a busy machine can stretch any run, so the best of a few counts.
    void expectPlausible(StageKind stage, const std::function<void()>& work) {
        // A pass on a real GPU is about as short as the call that starts it.
        const double least = device_->driver().software ? 0.5 : 0.05;
        double best = 0;
        for (int attempt = 0; attempt < 8 && best < least; ++attempt) {
            const double share = tracedShare(stage, work);
            EXPECT_LE(share, 1.05) << stageName(stage);
            best = std::max(best, share);
        }
        EXPECT_GE(best, least) << stageName(stage);
    }

private:
    double tracedShare(StageKind stage, const std::function<void()>& work) {
        device_->finish();
        timeline_.takeEvents();
        const double start = nowSeconds();
        work();
        device_->finish();
        const double wall = nowSeconds() - start;
        double traced = 0;
        for (const StageEvent& event : timeline_.takeEvents()) {
            if (event.kind == stage) {
                EXPECT_EQ(event.clock, device_->clock());
                traced += event.seconds;
            }
        }
        return traced / wall;
    }

    const Image image_ = randomImage({3840, 3160, 3}, 1);
    Timeline timeline_;
    std::shared_ptr<gl::Device> device_;

protected:
    Trip trip{nullptr};
};

RUN_ON_DEVICES(TracedTime, std::vector{glDevices().front()});

TEST_P(TracedTime, IsAPlausibleShareOfFencedWallTime) {
    for (const Stage stage : GetParam().stages()) {
        expectPlausible(StageKind::Filter, [&] {
            trip.apply({.chain = {filters::parse("scale:r=0.25,g=0.25,b=0.5")}, .stage = stage});
        });
    }
    expectPlausible(StageKind::Reduce, [&] { trip.measureFrame(Detail::Full); });
}

} // namespace
} // namespace txs::test
