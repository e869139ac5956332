#include <cmath>

#include <fmt/core.h>

#include "dialects/description.hpp"
#include "filters/user_shader.hpp"
#include "shader_fixture.hpp"
#include "support/files.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string isf(const std::string& header, const std::string& body) {
    return fmt::format("/*{{{}}}*/\nvoid main() {{ {} }}", header, body);
}

const std::string isfFrame = R"("INPUTS": [{"NAME": "inputImage", "TYPE": "image"}])";

/// scripts/lint-shaders looks for the mark.
std::string example(const std::string& name) {
    return slurp(sourcePath("assets/shaders/" + name)) + "#pragma texelscope_example\n";
}

std::vector<double> firstPixel(const Image& image) {
    std::vector<double> samples(static_cast<std::size_t>(image.format().channels));
    for (std::size_t channel = 0; channel < samples.size(); ++channel) {
        samples[channel] = sampleAt(image.view(), 0, 0, static_cast<int>(channel));
    }
    return samples;
}

TEST_F(Shaders, EachDialectReadsThePixelAboveWithItsOwnDirectionOfY) {
    const std::vector<std::string> sources{
        R"(void mainImage(out vec4 c, vec2 p) {
            c = texture(iChannel0, (p + vec2(0, 1)) / iResolution.xy);
        })",
        R"(void mainImage(out vec4 c, vec2 p) {
            c = textureOffset(iChannel0, p / iChannelResolution[0].xy, ivec2(0, 1));
        })",
        isf(isfFrame, "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(0, 1));"),
        R"(precision mediump float; varying vec2 at; uniform sampler2D texture; uniform vec2 u_resolution;
           void main() { vec4 sample = texture2D(texture, at + vec2(0., 1. / u_resolution.y)); gl_FragColor = sample; })",
        R"(#version 300 es
           precision highp float; uniform sampler2D a; out vec4 c;
           void main() { c = texelFetch(a, min(ivec2(gl_FragCoord.xy) + ivec2(0, 1), textureSize(a, 0) - 1), 0); })",
        R"(#version 450
           layout(location = 3) in Data { vec3 color; vec2 uv; } from; layout(location = 0) out vec4 c;
           layout(set = 0, binding = 5) uniform sampler2D a;
           void main() { vec2 p = from.uv + 0.25 / textureSize(a, 0);
               c = vec4(textureGather(a, p).x, textureGather(a, p, 1).x, textureGather(a, p, 2).x, 1) * vec4(from.color, 1); })",
        R"(#version 430
           layout(local_size_x = 8, local_size_y = 4) in;
           layout(rgba8, binding = 3) uniform writeonly image2D to; layout(rgba8) uniform readonly image2D from;
           void main() { ivec2 p = ivec2(gl_GlobalInvocationID); vec4 c = imageLoad(from, max(p - ivec2(0, 1), 0));
               imageStore(to, p, c * c.a); })"};
    for (const SampleType type : {SampleType::U8, SampleType::U16}) {
        const Image input = randomImage({70, 67, 3, type}, 1);
        const Image expected = imageOf(input.format(), [&](int x, int y, int channel) {
            return sampleAt(input.view(), x, std::max(y - 1, 0), channel);
        });
        for (const std::string& source : sources) {
            // A filtered read is at a position of 24 bits.
            EXPECT_TRUE(samePixels(run(input, source).view(), expected.view(),
                                   type == SampleType::U8 ? 0 : 1))
                << source;
        }
    }
}

TEST_F(Shaders, PositionsAndDerivativesRunUp) {
    const Image output = run(
        Image::zeros({6, 4, 3, SampleType::F32}),
        "void mainImage(out vec4 c, in vec2 p) { c.xyz += vec3(p, dFdy(p.y) + 2. * dFdx(p.x)); }");
    EXPECT_THAT(firstPixel(output), ElementsAre(0.5, 3.5, 3));
    EXPECT_THAT(firstPixel(run(Image::zeros({6, 4, 1, SampleType::F32}),
                               "vec4 shade(ivec2 p) { return vec4(dFdy(float(3 * p.y))); }")),
                ElementsAre(3));
}

TEST_F(Shaders, ChannelsFollowWhatTheShaderWrites) {
    const std::string toy = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, vec2(.5)) "
                            "* vec4(1, .5, 0, 0); }";
    const std::string plainer = "uniform sampler2D a; void main() { gl_FragColor = texture2D(a, "
                                "vec2(.5)) * vec4(1, .5, 0, .25); }";
    const std::string grey =
        "uniform sampler2D a; out float c; void main() { c = texture(a, vec2(.5)).b / 2.; }";
    EXPECT_THAT(firstPixel(run(filled({2, 2, 1}, 80), toy)), ElementsAre(80, 40, 0));
    EXPECT_THAT(firstPixel(run(filled({2, 2, 2}, 80), toy)), ElementsAre(80, 40, 0, 80));
    EXPECT_THAT(firstPixel(run(filled({2, 2, 4}, 80), plainer)), ElementsAre(80, 40, 0, 20));
    EXPECT_THAT(firstPixel(run(filled({2, 2, 3}, 80), plainer, "addAlpha=true")),
                ElementsAre(80, 40, 0, 64));
    EXPECT_THAT(firstPixel(run(filled({2, 2, 4}, 80), grey)), ElementsAre(40, 80));
    EXPECT_THAT(firstPixel(run(filled({2, 2, 6, SampleType::U16, true}, 800), plainer)),
                ElementsAre(800, 400, 0, 200, 800, 400));
}

TEST_F(Shaders, ComputeImagesOfAnyFormatLoseNothing) {
    const Image input = randomImage({70, 9, 1, SampleType::U16}, 2);
    const Image expected = imageOf(
        input.format(), [&](int x, int y, int) { return 65535 - sampleAt(input.view(), x, y, 0); });
    for (const std::string images :
         {"layout(r8) uniform image2D a, b;\n#define F 1",
          "layout(r32f) uniform image2D a; layout(r16f) uniform image2D b;\n#define F 1",
          "layout(r16ui) uniform uimage2D a; layout(r32ui) uniform uimage2D b;\n#define F 65535u",
          "layout(r32f) uniform image2D a;\n#define b a\n#define F 1"}) {
        const std::string result = images.find("b a") != std::string::npos ? "a" : "b";
        const std::string source = fmt::format("layout(local_size_x = 32) in;\n{}\nvoid main() {{ "
                                               "ivec2 p = ivec2(gl_GlobalInvocationID); "
                                               "imageStore({}, p, F - imageLoad(a, p)); }}",
                                               images, result);
        EXPECT_TRUE(samePixels(run(input, source).view(), expected.view())) << images;
    }
}

TEST_F(Shaders, UniformBlocksAndListsAreInputs) {
    const std::string source =
        R"(layout(local_size_x = 4, local_size_y = 4) in; writeonly uniform image2D o;
        layout(std140, binding = 2) uniform A { vec2 pair; int mode; // {low, high}
        }; layout(push_constant) uniform B { float gain; } b;
        #if defined(OFF) && 2 > 1
        uniform sampler2D unused; vec4 f() { return texture(unused, vec2(0)); }
        #endif
        void main() { imageStore(o, ivec2(gl_GlobalInvocationID), vec4(pair, mode + b.gain, 1)); })";
    EXPECT_THAT(firstPixel(run(Image::zeros({4, 4, 3, SampleType::F32}), source,
                               "pair=2/-3,mode=High,gain=0.5")),
                ElementsAre(2, -3, 1.5));
    EXPECT_THAT(errorOf(source, "mode=loud"), HasSubstr("one of low, high"));
    EXPECT_THAT(errorOf(source, "pair=1/2/3"), HasSubstr("it has 2"));
}

TEST_F(Shaders, GroupsThatAreNotRunLeaveZerosAndAWatchSeesThem) {
    const std::string source =
        R"(layout(local_size_x = 8, local_size_y = 8) in; layout(rgba8) writeonly uniform image2D o;
        void main() { imageStore(o, ivec2(gl_GlobalInvocationID), vec4(gl_WorkGroupSize.x, 300, gl_NumWorkGroups.y, 0) / 255.); })";
    const Image input = randomImage({20, 100, 3}, 3);
    std::vector<FilterPlan> plans = planned(input.format(), source, "groups.x=2");
    const auto expected = [&](int side, int rows) {
        return imageOf(input.format(), [&](int x, int, int channel) {
            return x >= 2 * side ? 0 : channel == 0 ? side : channel == 1 ? 255 : rows;
        });
    };
    EXPECT_TRUE(samePixels(run(input, plans).view(), expected(8, 13).view()));
    auto watched = std::make_shared<UserShader>(*plans[0].shader);
    Image seen;
    watched->watch = {[&](std::size_t, Image image) { seen = std::move(image); }, -7, {4, 2}};
    plans[0].shader = watched;
    EXPECT_EQ(watched->code->freedom, GroupFreedom::Any);
    EXPECT_TRUE(samePixels(run(input, plans).view(), expected(4, 50).view()));
    EXPECT_NEAR(sampleAt(seen.view(), 7, 99, 1), 300.0 / 255, 1e-6);
    EXPECT_EQ(sampleAt(seen.view(), 8, 0, 1), -7);
    EXPECT_EQ(dialects::describe(example("blur.comp"))->code.freedom, GroupFreedom::Square);
}

TEST_F(Shaders, SamplersFilterWrapAndHaveMipmaps) {
    files["ramp"] =
        imageOf({2, 2, 1, SampleType::F32}, [](int x, int y, int) { return x + 10 * y; });
    const auto read = [&](const std::string& call, const std::string& settings = "") {
        const std::string source =
            fmt::format("void mainImage(out vec4 c, vec2 p) {{ c = {}; }}", call);
        return firstPixel(
            run(Image::zeros({2, 2, 3, SampleType::F32}), source, "iChannel1=ramp" + settings))[2];
    };
    EXPECT_EQ(read("texture(iChannel1, vec2(.375, .25))"), 10.25);
    EXPECT_EQ(read("texture(iChannel1, vec2(.375, .25))", ",iChannel1.filter=nearest"), 10);
    EXPECT_EQ(read("texture(iChannel1, vec2(1.25, .75))"), 0);
    EXPECT_EQ(read("texture(iChannel1, vec2(1.25, .75))", ",iChannel1.wrap=clamp"), 1);
    EXPECT_EQ(read("textureLod(iChannel1, vec2(.25), 1.)"), 5.5);
}

TEST_F(Shaders, OurDialectReachesTheChainsInputAndFurtherImages) {
    const Image input = randomImage({70, 66, 3}, 4);
    files["table"] = imageOf({3, 2}, [](int x, int y, int) { return x + 10 * y; });
    const std::string source = R"(#pragma reach 1
        uniform sampler2D table, first;
        vec4 shade(ivec2 p) { return vec4(inputPixel(p + ivec2(69, 0)).r, pixelAt(vec2(p) + vec2(1, .5)).g,
            texelFetch(table, ivec2(2, 1), 0).b + texelFetch(first, p, 0).b, 1); })";
    const auto at = [&](int x, int y, int channel) {
        return sampleAt(input.view(), x > 69 ? 138 - x : x, y, channel);
    };
    const Image expected = imageOf(input.format(), [&](int x, int y, int channel) {
        return channel == 0   ? at(x + 69, y, 0)
               : channel == 1 ? 255 - (at(x, y, 1) + at(x + 1, y, 1)) / 2
                              : 12 + at(x, y, 2);
    });
    const auto plans = planned(input.format(), source, "table=table,first=input", {{"invert"}});
    for (const Stage stage : {Stage::Fragment, Stage::Compute}) {
        EXPECT_TRUE(samePixels(run(input, plans, stage).view(), expected.view(), 1));
    }
    // These names were free before we gave them a meaning.
    EXPECT_THAT(
        firstPixel(run(filled({1, 1}, 0),
                       R"(uniform float frameTime = 0.2; float inputPixel(int i) { return 1.0; }
        vec4 shade(ivec2 p) { return vec4(frameTime * inputPixel(0)); })")),
        ElementsAre(51));
}

TEST_F(Shaders, WebShadersFindTheirVariablesZeroed) {
    EXPECT_THAT(firstPixel(run(Image::zeros({2, 2, 3, SampleType::F32}),
                               R"(struct S { float a, b; }; vec2 g;
        void mainImage(out vec4 O, vec2 U) { float s, t = max(1., 2.), u; for (float i; i++ < 3.;) s += t; O += vec4(s, u + g.x, iTime, 0); })",
                               "iTime=2.5")),
                ElementsAre(6, 0, 2.5));
}

TEST_F(Shaders, IsfOneKeepsItsBuffersAndStretchesALastTarget) {
    const std::string source = isf(R"J("INPUTS": [{"NAME": "side", "TYPE": "long", "DEFAULT": 3},],
        "PERSISTENT_BUFFERS": {"sum": {"WIDTH": "$side * 2", "HEIGHT": "max(1, floor($HEIGHT / 3))", "FLOAT": true
}
},
        "PASSES": [{"TARGET": "sum"}])J",
                                   "gl_FragColor = vec4(IMG_NORM_PIXEL(sum, vv_FragNormCoord).r + "
                                   "0.3 / 255., RENDERSIZE / 255., 1);");
    const Image input = Image::zeros({9, 8, 3});
    filters::ChainMemory memory;
    for (int frame = 1; frame <= 4; ++frame) {
        std::vector<FilterPlan> plans = planned(input.format(), source);
        memory = filters::carryMemory(plans, memory);
        // A second run starts from the same buffers.
        device.filter(device.import(input.view()), plans, Stage::Compute);
        EXPECT_THAT(firstPixel(downloaded(
                        device.filter(device.import(input.view()), plans, Stage::Compute))),
                    ElementsAre(std::round(0.3 * frame), 6, 2));
    }
}

TEST_F(Shaders, MistakesNameTheirLine) {
    EXPECT_THAT(errorOf("void mainImage(out vec4 c, vec2 p) {\r\n c = texture(iChannel2, p);\r\n}"),
                StartsWith("mine.glsl:2: iChannel2 has no image"));
    EXPECT_THAT(errorOf("uniform sampler2D a;\nuniform sampler2D lut;\nvoid main() { gl_FragColor "
                        "= texture2D(lut, texture2D(a, vec2(0)).xy); }"),
                StartsWith("mine.glsl:2: lut has no image"));
    EXPECT_THAT(
        errorOf(
            "void mainImage(out vec4 c, vec2 p) {\n/* \xc3\xa9\n*/ c = texture(iChannel0, 1);\n}"),
        AllOf(StartsWith("mine.glsl:3: "), HasSubstr("`texture(")));
    EXPECT_THAT(
        errorOf(
            "uniform sampler2D a, lut; void main() { gl_FragColor = texture2D(lut, vec2(0)); }"),
        HasSubstr("lut has no image"));
    EXPECT_THAT(errorOf("/*{\n\"INPUTS\": [\n oops]}*/"),
                StartsWith("mine.glsl:3: the ISF header"));
    EXPECT_THAT(errorOf(isf(R"("INPUTS": [{"NAME": "a; float b", "TYPE": "float"}])", "")),
                HasSubstr("identifier"));
    EXPECT_THAT(errorOf(isf("\n"
                            R"("PASSES": [{"TARGET": "big", "WIDTH": "$WIDTH * 1e9"}])",
                            "")),
                AllOf(StartsWith("mine.glsl:2: the target big"), HasSubstr("16384")));
    EXPECT_THAT(errorOf(isf(R"("PASSES": [{"TARGET": "a", "WIDTH": "$nothing"}])", "")),
                HasSubstr("not understood"));
    EXPECT_THAT(errorOf("in vec2 a;\nin vec3 normal; out vec3 c; void main() { c = normal; }"),
                StartsWith("mine.glsl:2: no vertex shader gives normal"));
    EXPECT_THAT(errorOf("layout(local_size_x = 1) in;\nbuffer B { int a; }; void main() {}"),
                StartsWith("mine.glsl:2: "));
}

TEST_F(Shaders, TheBlurInSharedMemoryIsTheWindowsMean) {
    const Image input = randomImage({70, 37, 3}, 5);
    const auto reflected = [](int at, int last) { return last - std::abs(last - std::abs(at)); };
    const Image expected = imageOf(input.format(), [&](int x, int y, int channel) {
        double sum = 0;
        for (int tap = 0; tap < 25; ++tap) {
            sum += sampleAt(input.view(), reflected(x + tap % 5 - 2, 69),
                            reflected(y + tap / 5 - 2, 36), channel);
        }
        return sum / 25;
    });
    EXPECT_TRUE(samePixels(run(input, example("blur.comp"), "radius=2").view(), expected.view()));
}

TEST_F(Shaders, TheLookupTableGrades) {
    // It swaps red and blue, and inverts green.
    files["table"] = imageOf({16, 4, 3, SampleType::F32}, [](int x, int y, int channel) {
        const int square = x / 4;
        return (channel == 0 ? square : channel == 1 ? 3 - y : x % 4) / 3.0;
    });
    const Image input = randomImage({33, 20, 3}, 6);
    const Image expected = imageOf(input.format(), [&](int x, int y, int channel) {
        const double value = sampleAt(input.view(), x, y, 2 - channel);
        return channel == 1 ? 255 - value : value;
    });
    EXPECT_TRUE(samePixels(run(input, example("lut.frag"), "lut=table").view(), expected.view()));
}

TEST_F(Shaders, BloomSpreadsWhatIsOverTheThresholdAndKeepsItsSum) {
    const Image input = imageOf({80, 72, 3, SampleType::F32},
                                [](int x, int y, int) { return x / 4 == 9 && y / 4 == 6 ? 5 : 0; });
    const Image glow =
        run(input, example("bloom.fs"), "threshold=1,strength=1,show=glow,tint=1/0.5/0");
    std::array<double, 4> sums{};
    for (int at = 0; at < 80 * 72; ++at) {
        const int y = at / 80;
        const double red = sampleAt(glow.view(), at % 80, y, 0);
        sums = {sums[0] + red, sums[1] + sampleAt(glow.view(), at % 80, y, 1),
                sums[2] + red * (at % 80), sums[3] + red * y};
    }
    EXPECT_THAT(sums,
                testing::Pointwise(testing::DoubleNear(0.05), {64.0, 32.0, 64 * 37.5, 64 * 25.5}));
    EXPECT_GT(sampleAt(glow.view(), 37 + 12, 25, 0), 0.01);
    const Image photo = randomImage({40, 30, 3}, 7);
    EXPECT_TRUE(samePixels(run(photo, example("bloom.fs"), "strength=0").view(), photo.view()));
    EXPECT_FALSE(samePixels(run(photo, example("ripple.glsl")).view(), photo.view()));
}

} // namespace
} // namespace txs::test
