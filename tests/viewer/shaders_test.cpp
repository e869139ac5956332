#include <fmt/core.h>

#include "io/image/image_writer.hpp"
#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"
#include "viewer/session/shaders.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class ShaderViewer : public Offscreen {
protected:
    double mean(std::size_t channel = 0) {
        settle();
        return session().live.results->whole->at(channel).mean();
    }
    const FilterStep& step() const { return session().work.document().recipe.chain.at(0); }
    const std::string& error() const { return session().live.results->chainError; }
};

TEST_F(ShaderViewer, OneThatReadsNoFrameOpensAloneAndPlays) {
    start(
        {.inputs = {folder.write("a.fs", "void mainImage(out vec4 c, vec2 p) { c.xy = "
                                         "vec2(iResolution.x, min(iTime, 1e-3) * 1e5) / 255.; }")},
         .screenshot = "not taken",
         .shaderSize = {40, 30}});
    EXPECT_EQ(std::pair(mean(0), mean(1)), std::pair(40.0, 0.0));
    session().work.stack->go({0, 5});
    EXPECT_EQ(mean(1), 100);
    const Project project = session().work.toProject();
    EXPECT_EQ(std::tie(project.image, project.imageSize), std::tuple("", Size{40, 30}));
}

TEST_F(ShaderViewer, AProjectAsksBeforeAnyOfItIsReadAndAnIncludeReloads) {
    const std::string shader =
        folder.write("a.frag", "#include \"level.glsl\"\nuniform float gain = 1.0;\n"
                               "void main() { gl_FragColor = vec4(gain * LEVEL / 255.); }");
    folder.write("level.glsl", "#define LEVEL 20.");
    io::writeProject(folder / "p.json", {"", Size{40, 30}, {{{"shader", {{"gain", 2}}, shader}}}});
    start({.inputs = {folder / "p.json"}});
    ASSERT_EQ(session().dialogs.prompts.size(), 1);
    EXPECT_EQ(session().work.recipe().chain[0].source, "");
    EXPECT_EQ(mean(), 0);
    key(GLFW_KEY_ENTER);
    EXPECT_EQ(mean(), 40);
    folder.write("level.glsl", "\n#include \"level.glsl\"");
    ASSERT_TRUE(runUntil([&] { return !error().empty(); }));
    EXPECT_THAT(error(), HasSubstr("level.glsl:2: "));
    EXPECT_EQ(mean(), 40) << "the last good result stays";
    EXPECT_EQ(session().work.toProject().recipe.chain[0].values.at("gain"), 2);
    folder.write("level.glsl", "#define LEVEL 30.");
    ASSERT_TRUE(runUntil([&] { return error().empty(); }));
    EXPECT_EQ(mean(), 60);
}

TEST_F(ShaderViewer, PersistentBuffersGiveAFrameOneResultHoweverItIsReached) {
    constexpr ImageFormat format{8, 8, 3};
    const auto stack = io::createImage(folder / "stack.tif", format, 12);
    for (int frame = 0; frame < 12; ++frame) {
        stack->append(filled(format, frame + 1).view());
    }
    stack->finish();
    start({.inputs = {
               folder / "stack.tif",
               folder.write("sum.fs", R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}],
        "PASSES": [{"TARGET": "sum", "PERSISTENT": true}]}*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(sum) + IMG_THIS_PIXEL(inputImage); })")}});
    for (const std::size_t frame : {0U, 1U, 2U, 9U, 4U, 5U, 11U, 0U}) {
        session().work.stack->go({0, frame});
        const std::size_t total = (frame + 1) * (frame + 2) / 2;
        EXPECT_EQ(mean(), total) << frame;
    }
}

TEST_F(ShaderViewer, APointIsDraggedAndTimeRunsOnAStill) {
    start({.inputs = {save("a.png", filled({200, 100, 3}, 9)),
                      folder.write("a.frag", "uniform vec2 centre = vec2(0.5, 0.25);\n"
                                             "void mainImage(out vec4 c, vec2 p) { c.xyz = "
                                             "vec3(centre, step(.01, iTime)); }")}});
    drag({100, 75}, {40, 20});
    EXPECT_NEAR(step().values.at("centre.x"), 0.2, 0.01);
    EXPECT_NEAR(mean(1), 0.8 * 255, 3);
    EXPECT_EQ(mean(2), 0);
    viewer::toggleShaderTime(session().work);
    EXPECT_TRUE(runUntil([&] { return session().work.shaders.clock->seconds > 0.01; }));
    viewer::toggleShaderTime(session().work);
    EXPECT_GT(step().values.at("iTime"), 0.01);
    EXPECT_EQ(mean(2), 255);
}

} // namespace
} // namespace txs::test
