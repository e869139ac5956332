#include <gmock/gmock.h>

#include "core/user_shader.hpp"
#include "engine/devices.hpp"
#include "engine/passes/faults.hpp"
#include "engine/passes/passes.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "support/images.hpp"

namespace txs::engine {
namespace {

using testing::ElementsAre;

class Inspecting : public testing::Test {
protected:
    ReadyPlans ready(const FilterChain& chain) const {
        return Specimen::of(*device_, Picture::of(image.view(), "a"), {chain}).chain();
    }

    Image image = test::randomImage({24, 16, 3, SampleType::U8}, 1);

private:
    std::unique_ptr<device::Device> device_ = openDevice({findDeviceKind("gl")}).device;
};

TEST_F(Inspecting, AResultThatChangesBetweenRunsIsAFault) {
    ReadyPlans chain =
        ready({{.name = "shader",
                .file = "drift.glsl",
                .source = "vec4 shade(ivec2 p) { return vec4(p.y == 2 ? pixel(p).r : 0.0); }"}});
    EXPECT_THAT(findFaults(chain), testing::IsEmpty());
    // A real race may not show, so the shader's code is swapped between runs.
    FilterPlan& plan = chain.plans.front();
    const auto shader = std::make_shared<UserShader>(*plan.shader);
    const auto other = ready({{.name = "shader",
                               .file = "drift.glsl",
                               .source = "vec4 shade(ivec2 p) { return vec4(0.0); }"}});
    const auto original = shader->code;
    int runs = 0;
    shader->watch.look = [&, own = shader.get()](std::size_t, const Image&) {
        own->code = ++runs == 3 ? other.plans.front().shader->code : original;
    };
    plan.shader = shader;
    const std::vector<Fault> faults = findFaults(chain);
    ASSERT_EQ(faults.size(), 1U);
    EXPECT_EQ(faults[0].kind, Fault::Kind::Unsteady);
    EXPECT_EQ(faults[0].where->bounds(), (Rect{0, 2, 24, 1}));
}

TEST_F(Inspecting, EachStepOnItsOwnGivesWhatItDoesInTheChain) {
    const FilterChain chain{filters::parse("invert"), filters::parse("tophat:radius=2"),
                            filters::parse("add:with=input"), filters::parse("invert")};
    std::vector<std::string> names;
    ready(chain).forEachStep([&](const ReadyPlans& step) {
        const auto through = chain.begin() + static_cast<std::ptrdiff_t>(step.plans.front().step);
        EXPECT_TRUE(test::samePixels(step.result().view(),
                                     ready({chain.begin(), through + 1}).result().view()));
        names.push_back(step.plans.front().name);
    });
    EXPECT_THAT(names, ElementsAre("invert (1)", "tophat part 1", "add", "invert (2)"));
}

TEST_F(Inspecting, ABlursFirstPassIsItsRowsAlone) {
    image = Image::zeros({9, 9, 1, SampleType::U8});
    image.samples<std::uint8_t>()[4 * 9 + 4] = 255;
    const ReadyPlans chain = ready({filters::parse("gaussian:sigma=1")});
    const Image rows = pictureOfPass(chain, findPass("gaussian 1/2", chain.plans).value());
    // cv::getGaussianKernel(7, 1)
    EXPECT_NEAR(sampleAt(rows.view(), 4, 4, 0), 0.39905, 1e-4);
    EXPECT_NEAR(sampleAt(rows.view(), 5, 4, 0), 0.24204, 1e-4);
    EXPECT_EQ(sampleAt(rows.view(), 4, 5, 0), 0);
}

TEST(Fault, IsMarkedWhereItsPassesPictureShowsIt) {
    Image small = Image::zeros({3, 2, 1, SampleType::U8});
    small.samples<std::uint8_t>()[4] = 1;
    for (const Size frame : {Size{7, 5}, {6, 4}, {3, 2}, {10, 3}}) {
        const Fault fault{.where = std::make_shared<SpanMask>(SpanMask::fromImage(small.view())),
                          .target = {3, 2},
                          .frame = frame};
        EXPECT_EQ(fault.onFrame(),
                  SpanMask::fromImage(stretched(Image::copyOf(small.view()), frame).view()));
    }
}

} // namespace
} // namespace txs::engine
