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

std::string writeRunningSum(const txs::test::TempFolder& folder) {
    return folder.write("sum.fs", R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}],
        "PASSES": [{"TARGET": "sum", "PERSISTENT": true}]}*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(sum) + IMG_THIS_PIXEL(inputImage) + float(FRAMEINDEX) / 255.; })");
}

TEST_F(Caller, AShadersBuffersFollowTheFramesOfAView) {
    const txs::test::TempFolder folder;
    const std::string shader = writeRunningSum(folder);
    const ts::ArrayShape shape{.frames = 4, .height = 1, .width = 1, .channels = 3};
    const std::vector<std::uint8_t> frames(12, 10);
    std::vector<std::uint8_t> results(12);
    gpu.filter(ts::View(shape, frames.data(), ts::packedStrides(shape)), {"shader:file=" + shader},
               ts::MutableView(shape, results.data(), ts::packedStrides(shape)));
    EXPECT_THAT(results, testing::ElementsAre(10, 10, 10, 21, 21, 21, 33, 33, 33, 46, 46, 46));
}

TEST_F(Caller, AShadersBuffersFollowATexturesFramesFromCallToCall) {
    const txs::test::TempFolder folder;
    const std::string shader = writeRunningSum(folder);
    const cv::Mat picture(height, width, CV_8UC4, cv::Scalar::all(10));
    ts::View frame = ts::Texture{makeTexture(rgba8, picture, true)};
    std::vector<int> results;
    for (const std::size_t number : {0U, 1U, 2U, 0U, 5U, 6U}) {
        frame.firstFrame = number;
        const ts::Image result = gpu.filter(frame, {"shader:file=" + shader});
        results.push_back(*readTexture(rgba8, result.texture().name).data);
    }
    EXPECT_THAT(results, testing::ElementsAre(10, 21, 33, 10, 15, 31));
}

TEST_F(Caller, PixelsThatAShaderNeverWroteGetOneNotice) {
    const txs::test::TempFolder folder;
    const std::string shader =
        folder.write("top.comp", R"(layout(local_size_x = 8, local_size_y = 8) in;
        layout(rgba8) readonly uniform image2D frame;
        layout(rgba8) writeonly uniform image2D result;
        void main() { ivec2 p = ivec2(gl_GlobalInvocationID); if (p.y < 8) imageStore(result, p, imageLoad(frame, p)); })");
    std::vector<std::string> lines;
    ts::Gpu watched = ts::Gpu::inCurrentContext(
        lookUp, {.notice = [&](const std::string& line) { lines.push_back(line); }});
    cv::Mat expected = noise(CV_8UC4);
    const ts::Texture texture{makeTexture(rgba8, expected, true)};
    watched.filter(texture, {"shader:file=" + shader}, texture);
    expected.rowRange(8, height) = cv::Scalar::all(0);
    EXPECT_EQ(cv::norm(readTexture(rgba8, texture.name), expected, cv::NORM_INF), 0);
    watched.filter(texture, {"shader:file=" + shader});
    EXPECT_THAT(lines, testing::ElementsAre(testing::EndsWith(
                           "top.comp: " + std::to_string(width * (height - 8)) +
                           " pixels never written, and left at 0; the first is at x 0, y 8")));
}

} // namespace
} // namespace library_test
