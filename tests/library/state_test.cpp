#include <map>

#include "caller.hpp"

namespace library_test {
namespace {

using Snapshot = std::map<std::string, std::array<GLint64, 4>>;

/// Whatever GL answers for every state name that there is, so that nothing is forgotten.
Snapshot snapshot(GLuint texture) {
    Snapshot state;
    glDisable(GL_DEBUG_OUTPUT);
    const auto keep = [&](const std::string& name, const auto& values) {
        if (glGetError() == GL_NO_ERROR) {
            state[name] = {values[0], values[1], values[2], values[3]};
        }
    };
    std::vector<GLint64> wide(4096);
    for (GLenum name = 0x0B00; name < 0x9400; name = name == 0x4000 ? 0x8000 : name + 1) {
        // Clocks, and counts of free memory or of evictions, change by themselves.
        if (name == GL_TIMESTAMP || (name >= 0x9047 && name <= 0x904B) ||
            (name >= 0x87FB && name <= 0x87FD)) {
            continue;
        }
        std::fill_n(wide.begin(), 4, 0);
        glGetInteger64v(name, wide.data());
        keep(cv::format("%04X", name), wide);
        for (GLuint index = 0; index < 4; ++index) {
            std::fill_n(wide.begin(), 4, 0);
            glGetInteger64i_v(name, index, wide.data());
            keep(cv::format("%04X[%u]", name, index), wide);
        }
        std::array<GLint, 16> narrow{};
        glGetTextureParameteriv(texture, name, narrow.data());
        keep(cv::format("texture %04X", name), narrow);
    }
    return state;
}

void makeStateHostile(GLuint texture) {
    for (const GLenum name :
         {GL_BLEND, GL_SCISSOR_TEST, GL_STENCIL_TEST, GL_DEPTH_TEST, GL_CULL_FACE,
          GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP, GL_FRAMEBUFFER_SRGB, GL_CLIP_DISTANCE1,
          GL_POLYGON_SMOOTH, GL_PRIMITIVE_RESTART}) {
        glEnable(name);
    }
    glBlendFunc(GL_ZERO, GL_ZERO);
    glLogicOp(GL_CLEAR);
    glScissor(1, 1, 2, 2);
    glViewport(3, 4, 5, 6);
    glCullFace(GL_FRONT_AND_BACK);
    glColorMask(GL_FALSE, GL_FALSE, GL_TRUE, GL_FALSE);
    glStencilMask(0);
    glStencilFuncSeparate(GL_BACK, GL_NEVER, 3, 7);
    glStencilOp(GL_INCR, GL_DECR, GL_REPLACE);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    for (const GLenum name :
         {GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
          GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES}) {
        glPixelStorei(name, 8);
    }

    const GLuint buffer = txs::gl::createBuffer(4096, nullptr, 0).release();
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, buffer, 256, 512);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, 0);
    for (const GLenum target :
         {GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER, GL_QUERY_BUFFER, GL_ARRAY_BUFFER}) {
        glBindBuffer(target, buffer);
    }
    GLuint sampler = 0;
    glCreateSamplers(1, &sampler);
    const GLuint other = txs::gl::createTexture({4, 4}, GL_RGBA8).handle.release();
    for (GLuint unit = 0; unit < 3; ++unit) {
        glBindSampler(unit, sampler);
        glBindTextureUnit(unit, other);
    }
    glActiveTexture(GL_TEXTURE1);
    glBindImageTexture(0, other, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32F);
    glBindVertexArray(txs::gl::createVertexArray().release());
    const GLuint framebuffer = txs::gl::createFramebuffer().release();
    glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, other, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glTextureParameteri(texture, GL_TEXTURE_SWIZZLE_G, GL_ZERO);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    if (inCompatibilityProfile()) {
        glEnable(GL_ALPHA_TEST);
        glAlphaFunc(GL_NEVER, 0);
        glClampColor(GL_CLAMP_FRAGMENT_COLOR, GL_TRUE);
        glPixelTransferf(GL_RED_SCALE, 3);
        glPixelTransferf(GL_RED_BIAS, 2);
    }
    ASSERT_EQ(glGetError(), GL_NO_ERROR);
}

TEST_F(Caller, KeepsItsStateAndGetsRightResultsWhateverThatIs) {
    const cv::Mat picture = noise(CV_8UC4);
    const ts::Texture texture{makeTexture(rgba8, picture, false), ts::Channels::Bgra};
    makeStateHostile(texture.name);
    const Snapshot before = snapshot(texture.name);
    ASSERT_GT(before.size(), 300);

    const ts::GpuMask mask = gpu.rasterize(zones(), width, height);
    expectStatistics(gpu.measure(texture, mask).get().at(0), picture, zoneMask(0));
    const ts::GpuMask united = gpu.maskFrom(gpu.maskTexture(mask).texture());
    expectStatistics(gpu.measure(texture, united).get().at(0), picture, bothZones());
    gpu.filterInside(texture, {"scale:r=0"}, mask);
    gpu.fill(texture, mask, {1, 2, 3, 4}, ts::Side::Outside);
    cv::Mat result(height, width, CV_8UC4);
    gpu.download(texture, viewOf(result, ts::Channels::Bgra));
    EXPECT_EQ(
        largestDifference(result, withoutRed(picture).setTo(cv::Scalar(1, 2, 3, 4), ~bothZones())),
        0);

    const cv::Mat deep = noise(CV_16UC1);
    const ts::OwnedTexture uploaded = gpu.upload(viewOf(deep, ts::Channels::Grey));
    EXPECT_EQ(gpu.sum(uploaded.texture()).get().at(0).sum, cv::sum(deep)[0]);
    cv::Mat floats = 9 * noise(CV_32FC1);
    cv::Mat filled(height, width, CV_32FC1);
    const ts::OwnedTexture unclamped = gpu.upload(viewOf(floats, ts::Channels::Grey));
    gpu.fill(unclamped.texture(), mask, {-7});
    gpu.download(unclamped.texture(), viewOf(filled, ts::Channels::Grey));
    EXPECT_EQ(largestDifference(filled, floats.setTo(-7, bothZones())), 0);
    EXPECT_EQ(gpu.sum(uploaded.texture()).get().at(0).count, deep.total());
    EXPECT_THROW(gpu.filter(texture, {"no such filter"}), ts::Error);
    glFinish();
    const std::vector<ts::StageTiming> stages = gpu.takeTimings();
    ASSERT_FALSE(stages.empty());
    EXPECT_TRUE(stages.back().name.starts_with("reduce"));

    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    Snapshot after = snapshot(texture.name);
    for (const auto& [name, value] : before) {
        EXPECT_EQ(after[name], value) << "state " << name;
    }
}

} // namespace
} // namespace library_test
