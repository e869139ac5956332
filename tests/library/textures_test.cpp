#include <future>
#include <optional>
#include <utility>

#include <gmock/gmock.h>

#include "caller.hpp"
#include "support/files.hpp"

namespace library_test {
namespace {

using ts::Channels;

const std::vector<TextureKind> kinds{
    rgba8,
    {"rgb8", GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, CV_8UC3, CV_8UC3, Channels::Bgr},
    {"unsized", GL_RGB, GL_RGB, GL_UNSIGNED_BYTE, CV_8UC3, CV_8UC3, Channels::Rgb},
    {"srgb", GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, CV_8UC4, CV_8UC4, Channels::Rgba},
    {"r16", GL_R16, GL_RED, GL_UNSIGNED_SHORT, CV_16UC1, CV_16UC1, Channels::Grey},
    {"rg8ui", GL_RG8UI, GL_RG_INTEGER, GL_UNSIGNED_BYTE, CV_8UC2, CV_8UC2, Channels::GreyAlpha},
    {"r16i", GL_R16I, GL_RED_INTEGER, GL_SHORT, CV_16SC1, CV_32FC1, Channels::Grey},
    {"r32ui", GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, CV_32SC1, CV_32FC1, Channels::Grey},
    {"rgba16f", GL_RGBA16F, GL_RGBA, GL_FLOAT, CV_32FC4, CV_32FC4, Channels::Rgba},
    {"rgba32f", GL_RGBA32F, GL_RGBA, GL_FLOAT, CV_32FC4, CV_32FC4, Channels::Bgra}};

class EachTexture : public Caller, public testing::WithParamInterface<TextureKind> {};

TEST_P(EachTexture, IsMeasuredAndFilledWhereItLies) {
    const TextureKind& kind = GetParam();
    // Whole numbers under 256, which every kind holds exactly, or all 16 bits where it has them.
    cv::Mat sent = noise(kind.sentType == CV_16UC1 ? CV_16UC1 : CV_8UC(CV_MAT_CN(kind.sentType)));
    sent.convertTo(sent, kind.sentType);
    cv::Mat picture;
    sent.convertTo(picture, kind.seenType);
    const ts::GpuMask mask = gpu.rasterize(zones(), width, height);

    for (const ts::RowOrder rows : {ts::RowOrder::TopFirst, ts::RowOrder::BottomFirst}) {
        const bool immutable = rows == ts::RowOrder::TopFirst && kind.internalFormat != GL_RGB;
        const ts::Texture texture{makeTexture(kind, inOrder(sent, rows), immutable), kind.channels,
                                  rows};
        const auto whole = gpu.measure(texture);
        const auto inside = gpu.measure(texture, mask);
        const auto sums = gpu.sum(texture);
        gpu.fill(texture, mask, {200});
        cv::Mat expected = picture.clone();
        const int colours = picture.channels() < 3 ? 1 : 3;
        const double opaque = picture.depth() == CV_32F ? 1 : 255;
        for (int channel = 0; channel < picture.channels(); ++channel) {
            cv::Mat plane;
            cv::extractChannel(expected, plane, channel);
            cv::insertChannel(plane.setTo(channel < colours ? 200 : opaque, bothZones()), expected,
                              channel);
        }
        EXPECT_EQ(largestDifference(inOrder(readTexture(kind, texture.name), rows), expected), 0);

        // Collected late, they are still of the picture before the fill.
        glDeleteTextures(1, &texture.name);
        expectStatistics(whole.get(), picture, cv::Mat::ones(height, width, CV_8U));
        expectStatistics(inside.get().at(0), picture, zoneMask(0));
        expectStatistics(inside.get().at(1), picture, zoneMask(1));
        EXPECT_EQ(sums.get().at(0).sum, cv::sum(picture)[0]);
        EXPECT_TRUE(sums.ready());
    }
    for (const ts::StageTiming& stage : gpu.takeTimings()) {
        EXPECT_THAT(stage.name, testing::MatchesRegex("(compile|mask|fill|reduce).*"));
    }
}

TEST_P(EachTexture, BecomesAMask) {
    const TextureKind& kind = GetParam();
    // Alpha is set everywhere, and of the colours only the last.
    const int colours = CV_MAT_CN(kind.sentType) < 3 ? 1 : 3;
    cv::Scalar outside(0, 0, 0, 0);
    outside[colours] = 1;
    cv::Scalar inside = outside;
    inside[colours - 1] = 1;
    cv::Mat sent(height, width, kind.sentType, outside);
    sent.setTo(inside, bothZones());
    const cv::Mat picture = noise(CV_8UC4);
    const ts::Texture frame{makeTexture(rgba8, picture, true)};

    for (const ts::RowOrder rows : {ts::RowOrder::TopFirst, ts::RowOrder::BottomFirst}) {
        const GLuint name = makeTexture(kind, inOrder(sent, rows), kind.internalFormat != GL_RGB);
        const ts::GpuMask mask = gpu.maskFrom({name, kind.channels, rows});
        glClearTexImage(name, 0, kind.layout, kind.component, nullptr);
        expectStatistics(gpu.measure(frame, mask).get().at(0), picture, bothZones());
    }
}

INSTANTIATE_TEST_SUITE_P(Library, EachTexture, testing::ValuesIn(kinds),
                         [](const auto& test) { return test.param.name; });

TEST_F(Caller, FiltersSeeTrueColoursAndKeepTheTexturesOrder) {
    const cv::Mat picture = noise(CV_8UC4);
    constexpr ts::RowOrder rows = ts::RowOrder::BottomFirst;
    const ts::Texture texture{makeTexture(rgba8, inOrder(picture, rows), true), Channels::Bgra,
                              rows};

    const ts::OwnedTexture result = gpu.filter(texture, {"scale:r=0"});
    EXPECT_EQ(result.texture().channels, Channels::Bgra);
    EXPECT_EQ(largestDifference(inOrder(readTexture(rgba8, result.texture().name), rows),
                                withoutRed(picture)),
              0);

    gpu.filterInside(texture, {"scale:r=0"}, gpu.rasterize(zones(), width, height));
    cv::Mat expected = picture.clone();
    withoutRed(picture).copyTo(expected, bothZones());
    EXPECT_EQ(largestDifference(inOrder(readTexture(rgba8, texture.name), rows), expected), 0);

    gpu.filter(texture, {"scale:r=0"}, texture);
    EXPECT_EQ(
        largestDifference(inOrder(readTexture(rgba8, texture.name), rows), withoutRed(picture)), 0);
}

TEST_F(Caller, MeasuresAGreyTextureOfItsProfilesUsualFormat) {
    const GLenum grey = inCompatibilityProfile() ? GL_LUMINANCE : GL_RED;
    const TextureKind kind{"grey", grey, grey, GL_UNSIGNED_BYTE, CV_8U, CV_8U, Channels::Grey};
    const ts::Texture texture{makeTexture(kind, noise(CV_8U), false), Channels::Grey};
    EXPECT_EQ(gpu.sum(texture).get().at(0).integerSum, cv::sum(noise(CV_8U))[0]);
}

TEST_F(Caller, RunsAShaderAsAWindowsEditorSavesItAndIsToldOfAMistake) {
    const txs::test::TempFolder folder;
    const ts::Texture texture{makeTexture(rgba8, noise(CV_8UC4), true), Channels::Bgra};
    const std::string good =
        folder.write("good.glsl", "\xEF\xBB\xBFuniform float red = 1.0;\r\n"
                                  "vec4 shade(ivec2 p) { return pixel(p) * vec4(red, 1, 1, 1); }");
    gpu.filter(texture, {"shader:file=" + good + ",red=0"}, texture);
    EXPECT_EQ(largestDifference(readTexture(rgba8, texture.name), withoutRed(noise(CV_8UC4))), 0);

    const std::string bad = folder.write("bad.glsl", "vec4 shade(ivec2 p) {\nreturn nothing; }");
    EXPECT_THAT([&] { gpu.filter(texture, {"shader:file=" + bad}); },
                testing::ThrowsMessage<ts::Error>(testing::HasSubstr("bad.glsl:2: ")));
    EXPECT_THROW(gpu.filter(texture, {"shader:file=" + folder.path()}), ts::Error);
}

TEST_F(Caller, AnEmptyChainGivesACopy) {
    const ts::Texture texture{makeTexture(rgba8, noise(CV_8UC4), true)};
    const ts::OwnedTexture copy = gpu.filter(texture, {});
    glClearTexImage(texture.name, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    EXPECT_EQ(largestDifference(readTexture(rgba8, copy.texture().name), noise(CV_8UC4)), 0);
}

TEST_F(Caller, GetsTheMaskAsATexture) {
    const TextureKind r8{"r8", GL_R8, GL_RED, GL_UNSIGNED_BYTE, CV_8U, CV_8U, Channels::Grey};
    for (const ts::RowOrder rows : {ts::RowOrder::TopFirst, ts::RowOrder::BottomFirst}) {
        const ts::OwnedTexture mask = gpu.maskTexture(gpu.rasterize(zones(), width, height), rows);
        EXPECT_EQ(
            largestDifference(inOrder(readTexture(r8, mask.texture().name), rows), bothZones()), 0);
    }
}

TEST_F(Caller, IsToldWhatIsWrongWithATextureOrAMask) {
    const ts::GpuMask mask = gpu.rasterize(zones(), width, height);
    const ts::Texture texture{makeTexture(rgba8, noise(CV_8UC4), true)};
    GLuint cube = 0;
    glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &cube);
    glTextureStorage2D(cube, 1, GL_RGBA8, 4, 4);
    EXPECT_THROW(gpu.sum({cube}), ts::Error);
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    EXPECT_THROW(gpu.sum({12345}), ts::Error);
    EXPECT_THROW(gpu.sum({makeTexture(kinds[4], noise(CV_16U), true), Channels::Rgb}), ts::Error);
    EXPECT_THROW(gpu.fill(texture, gpu.rasterize(zones(), 9, 9), {0}), ts::Error);
    EXPECT_THROW(gpu.filter(texture, {"gray"}, texture), ts::Error);
    EXPECT_THROW(ts::Gpu::inCurrentContext(lookUp).fill(texture, mask, {0}), ts::Error);
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    EXPECT_EQ(largestDifference(readTexture(rgba8, texture.name), noise(CV_8UC4)), 0);
}

// Both contexts number their objects from 1, so a name deleted in the wrong one would be missed.
TEST_F(Caller, LosesNothingWhenAnotherContextIsCurrent) {
    const cv::Mat picture = noise(CV_8UC4);
    const ts::ImageView view = viewOf(picture, Channels::Bgra);
    std::optional texture = gpu.upload(view);
    std::optional sums = gpu.sum(texture->texture());

    ts::Gpu other = ts::Gpu::headless();
    const ts::OwnedTexture kept = other.upload(view);
    EXPECT_EQ(other.sum(kept.texture()).get().size(), 4);
    EXPECT_THAT([&] { gpu.sum(texture->texture()); },
                testing::ThrowsMessage<ts::Error>(testing::HasSubstr("not current")));
    EXPECT_THROW(static_cast<void>(sums->get()), ts::Error);
    texture.reset();
    sums.reset();
    gpu = other;
    EXPECT_EQ(other.sum(kept.texture()).get().at(0).integerSum, cv::sum(picture)[0]);
}

TEST_F(Caller, KeepsItsContextWhenAHeadlessGpuIsDropped) {
    const auto display = EGL(eglGetCurrentDisplay)();
    const auto own = EGL(eglGetCurrentContext)();
    std::optional other = ts::Gpu::headless();
    std::optional texture = other->upload(viewOf(noise(CV_8UC1), Channels::Grey));
    EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, own);
    other.reset();
    texture.reset();
    EXPECT_EQ(EGL(eglGetCurrentContext)(), own);
}

// A loader that hands out functions of its own, as a library does that may later be unloaded.
TEST_F(Caller, ALaterLoaderReplacesTheFunctionsOfAnEarlierOne) {
    static int calls = 0;
    const auto counting = [](const char* name) {
        static const auto real =
            reinterpret_cast<PFNGLCREATEBUFFERSPROC>(lookUp("glCreateBuffers"));
        const PFNGLCREATEBUFFERSPROC counted = [](GLsizei count, GLuint* names) {
            ++calls;
            real(count, names);
        };
        return name == std::string("glCreateBuffers")
                   ? reinterpret_cast<ts::Gpu::GlFunction>(counted)
                   : lookUp(name);
    };
    ts::Gpu::inCurrentContext(counting).rasterize(zones(), width, height);
    EXPECT_GT(std::exchange(calls, 0), 0);
    ts::Gpu::inCurrentContext(lookUp).rasterize(zones(), width, height);
    EXPECT_EQ(calls, 0);
}

TEST(Headless, EachThreadMayHaveItsOwn) {
    const cv::Mat picture = noise(CV_8UC1);
    const auto sum = [&] {
        ts::Gpu gpu = ts::Gpu::headless();
        return gpu.sum(gpu.upload(viewOf(picture, Channels::Grey)).texture()).get().at(0).sum;
    };
    std::future<double> other = std::async(std::launch::async, sum);
    EXPECT_EQ(sum(), cv::sum(picture)[0]);
    EXPECT_EQ(other.get(), cv::sum(picture)[0]);
}

TEST(Headless, TwoContextsShareAThreadAndResultsOutliveTheirGpu) {
    const cv::Mat picture = noise(CV_16UC3);
    ts::Gpu first = ts::Gpu::headless();
    const ts::OwnedTexture uploaded = first.upload(viewOf(picture, Channels::Bgr));
    const ts::Pending<ts::Sums> orphan = [&] {
        ts::Gpu second = ts::Gpu::headless();
        return second.sum(second.upload(viewOf(picture, Channels::Bgr)).texture());
    }();

    cv::Mat rgb(height, width, CV_16UC3);
    first.download(uploaded.texture(), viewOf(rgb, Channels::Rgb, ts::RowOrder::BottomFirst));
    cv::cvtColor(rgb, rgb, cv::COLOR_RGB2BGR);
    EXPECT_EQ(largestDifference(inOrder(rgb, ts::RowOrder::BottomFirst), picture), 0);
    EXPECT_EQ(orphan.get().at(1).integerSum, cv::sum(picture)[1]);
}

} // namespace
} // namespace library_test
