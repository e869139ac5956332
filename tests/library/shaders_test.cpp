#include <gmock/gmock.h>

#include "caller.hpp"
#include "support/files.hpp"

namespace library_test {
namespace {

TEST_F(Caller, AShaderSeesTheTextureUprightAndLeavesOtherUnitsAlone) {
    const txs::test::TempFolder folder;
    folder.write("half.glsl", "bool upper(vec2 p) { return p.y > 20.; }");
    const std::string shader = folder.write("a.frag", R"(#include "half.glsl"
        void mainImage(out vec4 c, vec2 p) { c = upper(p) ? texelFetch(iChannel0, ivec2(p), 0) : texelFetch(iChannel1, ivec2(p), 0).bgra; })");
    const cv::Mat picture = noise(CV_8UC4);
    cv::Mat expected = picture.clone();
    const cv::Range lower(height - 20, height);
    cv::cvtColor(picture.rowRange(lower), expected.rowRange(lower), cv::COLOR_BGRA2RGBA);
    for (const ts::RowOrder rows : {ts::RowOrder::TopFirst, ts::RowOrder::BottomFirst}) {
        const auto stored = [&](const cv::Mat& image) {
            cv::Mat turned;
            cv::flip(image, turned, 0);
            return rows == ts::RowOrder::TopFirst ? image : turned;
        };
        const ts::Texture texture{makeTexture(rgba8, stored(picture), true), ts::Channels::Rgba,
                                  rows};
        glBindTextureUnit(2, texture.name);
        const ts::OwnedTexture result =
            gpu.filter(texture, {"shader:file=" + shader + ",iChannel1=input"});
        EXPECT_EQ(
            cv::norm(readTexture(rgba8, result.texture().name), stored(expected), cv::NORM_INF), 0);
        GLint bound = 0;
        glGetIntegeri_v(GL_TEXTURE_BINDING_2D, 2, &bound);
        EXPECT_EQ(bound, texture.name);
    }
}

TEST_F(Caller, AShadersBuffersFollowTheFramesOfAView) {
    const txs::test::TempFolder folder;
    const std::string shader =
        folder.write("sum.fs", R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}],
        "PASSES": [{"TARGET": "sum", "PERSISTENT": true}]}*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(sum) + IMG_THIS_PIXEL(inputImage) + float(FRAMEINDEX) / 255.; })");
    const ts::ArrayShape shape{.frames = 4, .height = 1, .width = 1, .channels = 3};
    const std::vector<std::uint8_t> frames(12, 10);
    std::vector<std::uint8_t> results(12);
    gpu.filter(ts::View(shape, frames.data(), ts::packedStrides(shape)), {"shader:file=" + shader},
               ts::MutableView(shape, results.data(), ts::packedStrides(shape)));
    EXPECT_THAT(results, testing::ElementsAre(10, 10, 10, 21, 21, 21, 33, 33, 33, 46, 46, 46));
}

} // namespace
} // namespace library_test
