// Users' shaders, with all that depends on files and on frames.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "videos.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class ShaderFiles : public Videos {
protected:
    void SetUp() override { save("a.png", filled({8, 6, 3}, 10)); }

    std::vector<std::string> means(const std::string& arguments) const {
        return column(ok("texelscope sum " + arguments), "mean");
    }
    std::string refusal(const std::string& shader) const {
        return fails(1, "texelscope filter a.png -o out.png -f shader:file=" + shader);
    }
    std::vector<Image> framesOf(const std::string& name) const {
        const auto file = io::openImage(folder / name);
        std::vector<Image> frames(file->info().frames);
        for (std::size_t frame = 0; frame < frames.size(); ++frame) {
            file->read(frame, frames[frame]);
        }
        return frames;
    }
};

TEST_F(ShaderFiles, IncludesComeFromTheFolderAndErrorsNameThem) {
    folder.write("s/main.frag", "#include \"lib/a.glsl\"\n// #include \"none\"\n#include "
                                "\"lib/b.glsl\"\n#if 0\n#include \"none\"\n#endif\n"
                                "void main() { gl_FragColor = vec4(a()); }");
    folder.write("s/lib/a.glsl", "#include <b.glsl>\nfloat a() { return b; }");
    folder.write("s/lib/b.glsl", "#pragma once\nuniform float b = 0.2;");
    EXPECT_THAT(means("a.png -f shader:file=s/main.frag,b=0.4"), Each("102"));
    folder.write("s/lib/a.glsl", "#include <b.glsl>\n\nfloat a() { return oops; }");
    EXPECT_THAT(refusal("s/main.frag"), AllOf(HasSubstr("s/lib/a.glsl:3: "), HasSubstr("oops")));
    folder.write("s/lib/a.glsl", "#line 70\n");
    EXPECT_THAT(refusal("s/main.frag"), HasSubstr("s/main.frag:7: "));
    folder.write("s/lib/a.glsl", "\n#include \"../main.frag\"");
    EXPECT_THAT(refusal("s/main.frag"), HasSubstr("s/lib/a.glsl:2: main.frag includes itself"));
}

TEST_F(ShaderFiles, NothingIsReadFromOutsideTheFolder) {
    folder.write("secret.glsl", "hidden words");
    folder.write("s/keep", "");
    ok("ln -s ../secret.glsl s/link.glsl && ln -s .. s/up && ln -s ../a.png s/link.png && mkfifo "
       "s/pipe");
    for (const std::string& name : std::vector<std::string>{
             "../secret.glsl", "link.glsl", "up/secret.glsl", folder / "secret.glsl"}) {
        folder.write("s/main.frag", fmt::format("\n#include \"{}\"\nvoid main() {{}}", name));
        EXPECT_THAT(refusal("s/main.frag"),
                    AllOf(HasSubstr("s/main.frag:2: "), HasSubstr("outside the shader's folder")));
    }
    folder.write("s/main.frag", "#include \"pipe\"\nvoid main() {}");
    EXPECT_THAT(refusal("s/main.frag"), HasSubstr("there is no file pipe"));
    const auto importing = [&](const std::string& path) {
        folder.write("s/i.fs",
                     R"(/*{"IMPORTED": {"picture": {"PATH": ")" + path +
                         R"("}}}*/ void main() { gl_FragColor = IMG_THIS_PIXEL(picture); })");
    };
    for (const std::string name : {"../a.png", "link.png"}) {
        importing(name);
        EXPECT_THAT(refusal("s/i.fs"), HasSubstr("outside the shader's folder"));
    }
    save("s/own.png", filled({2, 2}, 77));
    importing("own.png");
    EXPECT_THAT(means("a.png -f shader:file=s/i.fs"), Each("77"));
    ok("ln -s ../secret.glsl s/i.vs");
    EXPECT_THAT(refusal("s/i.fs"), HasSubstr("outside the shader's folder"));
    EXPECT_FALSE(exists("out.png"));
}

TEST_F(ShaderFiles, AnIsfVertexShaderMovesTheQuadAndFeedsTheFragments) {
    folder.write("v.fs", R"(/*{"INPUTS": [{"NAME": "level", "TYPE": "float", "DEFAULT": 0.4}]}*/
        varying float twice; void main() { gl_FragColor = vec4(twice); })");
    const std::string vertex =
        "varying float twice;\nvoid main() { isf_vertShaderInit(); twice = 2. * level;\n";
    folder.write("v.vs", vertex + "gl_Position.y += 1.; }");
    ok("texelscope filter a.png -f shader:file=v.fs -o out.png");
    EXPECT_EQ(totalOf(load("out.png"), 1, {0, 0, 8, 3}), 24 * 204);
    EXPECT_EQ(totalOf(load("out.png"), 1, {0, 3, 8, 3}), 0);
    folder.write("v.vs", vertex + "oops; }");
    EXPECT_THAT(refusal("v.fs"), HasSubstr("v.vs:3: "));
}

TEST_F(ShaderFiles, TimeAndFrameNumberAreTheVideosOwn) {
    film("v.mp4", h264, 6);
    folder.write("t.glsl", "void mainImage(out vec4 c, vec2 p) { c.xyz = vec3(iTime * 100., "
                           "iFrame, iFrameRate) / 255.; }");
    folder.write(
        "own.glsl",
        "vec4 shade(ivec2 p) { return vec4(frameTime() * 100., frameNumber(), 0, 0) / 255.; }");
    EXPECT_THAT(means("v.mp4 --frames 3:6:2 -f shader:file=t.glsl"),
                ElementsAre("12", "3", "25", "20", "5", "25"));
    EXPECT_THAT(means("v.mp4 --frames 4:5 -f shader:file=own.glsl,frameTime=1"),
                ElementsAre("116", "4", "0"));
    EXPECT_THAT(means("v.mp4 --frames 4:5 -f shader:file=t.glsl -f subtract:with=previous"),
                ElementsAre("4", "1", "0"));
}

TEST_F(ShaderFiles, TemporalDenoisingFollowsTheFramesWhateverTheThreadsOrTheSlice) {
    const std::vector<Image> frames = saveStack("in.tif", {16, 8, 3, SampleType::F32}, 40);
    std::vector<Image> expected;
    for (const Image& frame : frames) {
        Image mean = Image::copyOf(frame.view());
        const float count = std::min(static_cast<float>(expected.size() + 1), 8.0F);
        for (std::size_t at = 0; !expected.empty() && at < mean.samples<float>().size(); ++at) {
            const float past = expected.back().samples<float>()[at];
            mean.samples<float>()[at] = past + (frame.samples<float>()[at] - past) / count;
        }
        expected.push_back(std::move(mean));
    }
    const std::string step =
        " -f shader:file=" + sourcePath("assets/shaders/denoise.fs") + ",motion=9 ";
    ok("cp in.tif again.tif && texelscope filter in.tif again.tif --threads 4 -o all" + step);
    ok("texelscope filter in.tif --frames 17:40:9 -o some.tif" + step);
    for (const auto& [name, first, stride, count] : {std::tuple("all/in.tif", 0U, 1U, 40U),
                                                     {"all/again.tif", 0U, 1U, 40U},
                                                     {"some.tif", 17U, 9U, 3U}}) {
        const std::vector<Image> written = framesOf(name);
        ASSERT_EQ(written.size(), count);
        for (std::size_t index = 0; index < count; ++index) {
            EXPECT_TRUE(
                samePixels(written[index].view(), expected[first + index * stride].view(), 1e-5))
                << name << index;
        }
    }
}

TEST_F(ShaderFiles, AFurtherImageIsNamedByItsSampler) {
    folder.write(
        "g.frag",
        "uniform sampler2D a, lut; uniform float gain = 1.0;\n"
        "void main() { gl_FragColor = gain * (texture2D(a, vec2(0)) + texture2D(lut, vec2(0))); }");
    save("film, old.png", filled({3, 3}, 50));
    EXPECT_THAT(means("a.png -f 'shader:file=g.frag,lut=film, old.png,gain=2'"), Each("120"));
    EXPECT_THAT(refusal("g.frag"), HasSubstr("g.frag:1: lut has no image"));
    EXPECT_THAT(fails(2, "texelscope sum a.png -f shader:file=g.frag,lut=a.png,gain=much"),
                HasSubstr("give a number"));
    EXPECT_THAT(fails(2, "texelscope sum a.png -f shader:file=g.frag,lot=a.png"),
                HasSubstr("no parameter \"lot\""));
}

TEST_F(ShaderFiles, OneThatReadsNoFrameRunsAtASize) {
    folder.write("t.frag", "void mainImage(out vec4 c, vec2 p) { c.xyz = vec3(iResolution.x, "
                           "iFrame, iTime * 120.) / 255.; }");
    ok("texelscope filter --size 30x20 -f shader:file=t.frag,iTime=1 -o one.png");
    EXPECT_EQ(load("one.png").format(), (ImageFormat{30, 20, 3}));
    EXPECT_THAT(means("one.png"), ElementsAre("30", "0", "120"));
    EXPECT_THAT(means("--size 9x4 --frames 5:7 -f shader:file=t.frag"),
                ElementsAre("9", "5", "10", "9", "6", "12"));
    folder.write(
        "p.json",
        R"({"format": "texelscope-project", "version": 3, "imageSize": {"width": 7, "height": 5},
        "chain": [{"filter": "shader", "file": "t.frag", "values": {"iTime": 0.5}}]})");
    ok("texelscope run p.json --images out --ext png");
    EXPECT_THAT(means("out/7x5.png"), ElementsAre("7", "0", "60"));
    folder.write("count.fs", R"(/*{"PASSES": [{"TARGET": "n", "PERSISTENT": true}]}*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(n) + 1. / 255.; })");
    EXPECT_THAT(means("--size 9x4 --frames 6:7 -f shader:file=count.fs"), Each("7"));
    EXPECT_THAT(fails(2, "texelscope sum --size 9x4 -f shader:file=" +
                             sourcePath("assets/shaders/ripple.glsl")),
                HasSubstr("reads no frame"));
    EXPECT_THAT(fails(2, "texelscope sum a.png --size 9x4 -f shader:file=t.frag"),
                HasSubstr("drop --size"));
    EXPECT_THAT(fails(2, "texelscope sum --size 20000x4 -f shader:file=t.frag"),
                HasSubstr("16384"));
}

TEST_F(ShaderFiles, OnlyGreyCanReplaceGreyInRegions) {
    save("grey.png", filled({8, 6}, 10));
    folder.write("z.json", "[[0,0],[4,0],[4,6],[0,6]]");
    folder.write("t.frag",
                 "void mainImage(out vec4 c, vec2 p) { c = 1. - texture(iChannel0, vec2(.5)); }");
    const std::string command = "texelscope filter grey.png --regions z.json --rule center -o "
                                "out.png -f shader:file=t.frag";
    EXPECT_THAT(fails(1, command), HasSubstr("end it with gray"));
    ok(command + " -f gray");
    EXPECT_EQ(totalOf(load("out.png"), 0, {0, 0, 4, 6}), 24 * 245);
    EXPECT_EQ(totalOf(load("out.png"), 0, {4, 0, 4, 6}), 24 * 10);
}

} // namespace
} // namespace txs::test
