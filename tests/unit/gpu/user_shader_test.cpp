#include "filters/catalogue.hpp"
#include "fixture.hpp"
#include "support/files.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

class OwnShader : public Gpu {
protected:
    Image run(const Image& input, const std::string& source,
              std::map<std::string, double> values = {}, Stage stage = Stage::Compute) {
        const FilterStep step{"shader", std::move(values), "mine.glsl", source};
        return downloaded(device.filter(device.import(input.view()),
                                        filters::plan({step}, input.format()), stage));
    }
};

TEST_F(OwnShader, ReadsAnyPixelOfATiledFrameAtBothStages) {
    for (const ImageFormat format :
         {ImageFormat{150, 70, 3}, ImageFormat{70, 9, 1, SampleType::U16},
          ImageFormat{5, 66, 6, SampleType::F32, true}}) {
        const Image input = randomImage(format, 1);
        Image mirrored(format);
        for (int x = 0; x < format.width; ++x) {
            copyPixels(input.view().crop({x, 0, 1, format.height}),
                       mirrored.view().crop({format.width - 1 - x, 0, 1, format.height}));
        }
        for (const Stage stage : {Stage::Fragment, Stage::Compute}) {
            // Past the right edge, so the border has to reflect it back.
            const Image output =
                run(input, "vec4 shade(ivec2 p) { return pixel(p + ivec2(frameSize().x - 1, 0)); }",
                    {}, stage);
            EXPECT_TRUE(samePixels(output.view(), mirrored.view())) << describe(format);
        }
    }
}

TEST_F(OwnShader, TakesUniformsOfEachKindAndKeepsAlpha) {
    const Image input = randomImage({3, 2, 4}, 2);
    const Image output = run(input, R"(#version 330
        uniform vec2 a = vec2(1, 2); uniform int b = 3, unused; uniform bool c; uniform uint d = 5u;
        vec4 shade(ivec2 p) { return vec4(a.x + a.y, b * 10, c ? d : 0u, 0) / FULL_SCALE; })",
                             {{"a.y", 40}, {"c", 1}});
    EXPECT_THAT(std::vector(output.samples<std::uint8_t>().begin(),
                            output.samples<std::uint8_t>().begin() + 4),
                testing::ElementsAre(41, 30, 5, input.samples<std::uint8_t>()[3]));
}

TEST_F(OwnShader, ErrorsNameTheUsersFileAndLine) {
    const Image input = randomImage({4, 4}, 3);
    EXPECT_THAT(
        [&] { run(input, "#version 450\n/* a\nb */\nvec4 shade(ivec2 p) {\n return oops;\n}"); },
        ThrowsMessage<ShaderError>(testing::AllOf(StartsWith("mine.glsl:5: "), HasSubstr("oops"))));
    EXPECT_THAT([&] { run(input, "void other() {}"); },
                ThrowsMessage<ShaderError>(HasSubstr("vec4 shade(ivec2 p)")));
    EXPECT_THAT([&] { run(input, "// shade\n#pragma reach far"); },
                ThrowsMessage<ShaderError>(StartsWith("mine.glsl:2: ")));
    EXPECT_THAT([&] { run(input, "float shades;"); },
                ThrowsMessage<ShaderError>(StartsWith("mine.glsl: ")));
}

TEST_F(OwnShader, ExamplesChangeNothingWhenTurnedDown) {
    const Image input = randomImage({90, 70, 3}, 4);
    const std::vector<std::pair<std::string, std::map<std::string, double>>> examples{
        {"tint", {{"strength", 0}}},
        {"vignette", {{"amount", 0}}},
        {"swirl", {{"turns", 0}}},
        {"bilateral", {{"tolerance", 0.0001}}}};
    for (const auto& [name, off] : examples) {
        const std::string source =
            slurp(sourcePath("assets/shaders/" + name + ".glsl")) + "#pragma texelscope_example\n";
        EXPECT_TRUE(samePixels(run(input, source, off).view(), input.view())) << name;
        EXPECT_FALSE(samePixels(run(input, source).view(), input.view())) << name;
    }
}

TEST(UserShaderParameters, ComeFromDeclarationsAndTheirComments) {
    const std::vector<filters::Parameter> found =
        filters::parametersOf({.name = "shader", .source = R"(
        // uniform float commented;
        uniform float gain = 1.5f; // -2..4 How much
        layout(location = 9) uniform highp ivec2 shift = ivec2(-3);
        uniform float computed = 1.0 / 3.0;
        uniform float table[3];
        uniform mat2 turn;
        float nonuniform = 2.0;
        vec4 shade(ivec2 p);)"});
    ASSERT_EQ(found.size(), 3);
    EXPECT_EQ(std::tie(found[0].name, found[0].defaultValue, found[0].sliderMin, found[0].sliderMax,
                       found[0].help),
              std::tuple("gain", 1.5, -2, 4, "How much"));
    EXPECT_EQ(std::tie(found[2].name, found[2].defaultValue, found[2].whole),
              std::tuple("shift.y", -3, true));
}

TEST_F(OwnShader, CanBeCancelledBetweenSlices) {
    int asked = 0;
    gl::Device impatient({.cancelled = [&] { return ++asked == 2; }});
    const Image input = randomImage({16, 900}, 5);
    const auto plans = filters::plan(
        {{"shader", {}, "mine.glsl", "vec4 shade(ivec2 p) { return pixel(p); }"}}, input.format());
    const device::Frame image = impatient.import(input.view());
    EXPECT_THROW(impatient.filter(image, plans, Stage::Fragment), Cancelled);
    Image scratch;
    EXPECT_TRUE(samePixels(
        impatient.pixels(impatient.filter(image, plans, Stage::Compute), scratch), input.view()));
}

} // namespace
} // namespace txs::test
