#include <algorithm>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "videos.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

class VideoWriting : public Videos {
protected:
    void expectInverted(const std::vector<Image>& frames, const std::string& name) const {
        const ImageFormat stored = frames.at(0).format();
        const std::vector<Image> written = ffmpegFrames(name, stored);
        ASSERT_EQ(written.size(), frames.size());
        for (std::size_t i = 0; i < frames.size(); ++i) {
            for (int sample = 0; sample < stored.width * stored.height * stored.channels;
                 ++sample) {
                const int x = sample / stored.channels % stored.width;
                const int y = sample / stored.channels / stored.width;
                const int channel = sample % stored.channels;
                ASSERT_EQ(sampleAt(written[i].view(), x, y, channel),
                          fullScale(stored.type) - sampleAt(frames[i].view(), x, y, channel))
                    << describe(stored) << ", frame " << i;
            }
        }
    }
};

TEST_F(VideoWriting, MatroskaKeepsEverySample) {
    for (const ImageFormat format : {ImageFormat{33, 21, 3},
                                     {33, 21, 1},
                                     {33, 21, 3, SampleType::U16},
                                     {33, 21, 1, SampleType::U16},
                                     {3, 2, 3}}) {
        const std::vector<Image> frames = saveStack("in.tif", format, 4);
        EXPECT_THAT(fails(0, "texelscope filter in.tif -f invert -o out.mkv"),
                    HasSubstr("25 are shown a second"));
        expectInverted(frames, "out.mkv");
        expectFramesOfFfmpeg("out.mkv", format);
    }
}

TEST_F(VideoWriting, MatroskaOfAnySizeHasChecksums) {
    for (const Size size :
         {Size{64, 12}, {12, 64}, {3, 3}, {5000, 3}, {3, 5000}, {1, 1}, {400, 2}, {1, 300}}) {
        SCOPED_TRACE(fmt::format("{}x{}", size.width, size.height));
        const std::vector<Image> frames = saveStack("out.mkv", {size.width, size.height, 3}, 3);
        expectFrames("out.mkv", frames);
        std::string bytes = text("out.mkv");
        bytes[offsetsOf("out.mkv").at(1) + 8] ^= 4;
        folder.write("bad.mkv", bytes);
        EXPECT_THAT(run("texelscope sum bad.mkv").err, HasSubstr("a checksum fails"));
        if (std::min(size.width, size.height) > 2) {
            EXPECT_THAT(run("ffmpeg -i bad.mkv -f null -").err, HasSubstr("CRC mismatch"));
        }
    }
}

TEST_F(VideoWriting, GreyKeepsItsValuesInMatroskaAndItsLookInMp4) {
    folder.write("in.raw", std::string(2 * 32 * 32 * 3, '\x08')); // 2056, of 4095.
    ffmpeg("-f rawvideo -s 32x32 -pix_fmt gray12le -i in.raw -c:v ffv1 in.mkv");
    ok("texelscope filter in.mkv -f scale:factor=1 -o out.mkv");
    const ImageFormat grey{32, 32, 1, SampleType::U16};
    EXPECT_TRUE(samePixels(ffmpegFrames("out.mkv", grey).at(2).view(), filled(grey, 2056).view()));
    fails(0, "texelscope filter in.mkv -f scale:factor=1 -o out.mp4");
    EXPECT_TRUE(samePixels(ffmpegFrames("out.mp4", {32, 32, 3}).at(2).view(),
                           filled({32, 32, 3}, 128).view(), 2));
    EXPECT_THAT(run("texelscope filter in.mkv -f scale:factor=2 -o bright.mp4").err,
                HasSubstr("past the 12 bits"));
    EXPECT_FALSE(exists("bright.mp4"));
}

TEST_F(VideoWriting, TimesAreKept) {
    film("in.mp4", "-pix_fmt yuv420p -vf 'setpts=N*N' -fps_mode passthrough", 12);
    ok("texelscope filter in.mp4 -f invert -o out.mkv");
    expectInverted(ffmpegFrames("in.mp4", {96, 64, 3}), "out.mkv");
    fails(0, "texelscope filter in.mp4 -f invert -o out.mp4");
    const std::vector<double> times = ffmpegTimes("in.mp4");
    EXPECT_THAT(ffmpegTimes("out.mkv"), Pointwise(DoubleNear(1e-6), times));
    EXPECT_THAT(ffmpegTimes("out.mp4"), Pointwise(DoubleNear(1e-6), times));

    ok("texelscope filter in.mp4 -f invert --frames 3:8:2 -o part.mkv");
    EXPECT_THAT(ffmpegTimes("part.mkv"), Pointwise(DoubleNear(1e-6), {0.0, 0.64, 1.6}));
    ok("texelscope filter in.mp4 -f invert -o out.tif");
    EXPECT_EQ(column(ok("texelscope measure out.tif --columns time"), "time"),
              column(ok("texelscope measure in.mp4 --columns time"), "time"));
}

TEST_F(VideoWriting, Mp4IsForAnyPlayerAndSaysThatItIsLossy) {
    film("in.mkv", "-c:v ffv1 -pix_fmt gbrp10le", 5, "63x47");
    folder.write("z.json", "[[8,8],[40,8],[40,40],[8,40]]");
    const Outcome outcome =
        run("texelscope fill in.mkv --regions z.json --value 51400,12850,25700 -o out.mp4");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("out.mp4: H.264 is lossy"), HasSubstr("64x48")));
    EXPECT_EQ(probe("out.mp4", "v", "stream=codec_name,pix_fmt,color_space"),
              "h264\nyuv420p\nbt709\n");
    const std::vector<Image> frames = ffmpegFrames("out.mp4", {64, 48, 3});
    ASSERT_EQ(frames.size(), 5U);
    const std::vector<double> filledWith{200, 50, 100};
    for (int channel = 0; channel < 3; ++channel) {
        EXPECT_NEAR(sampleAt(frames[4].view(), 24, 24, channel), filledWith[channel], 4);
    }
}

TEST_F(VideoWriting, AFolderOfVideosKeepsItsNames) {
    ok("mkdir in");
    film("in/a.avi", "-c:v mjpeg", 3);
    film("in/b.mkv", "-c:v ffv1", 1);
    const std::string command =
        "texelscope filter in --include '*.avi' --include '*.mkv' -f invert";
    EXPECT_THAT(fails(1, "texelscope filter in/a.avi -f invert -o a.avi"),
                HasSubstr("use .mkv, .mp4"));
    EXPECT_THAT(fails(1, "texelscope filter in/a.avi -f invert -o a.png"),
                HasSubstr("cannot hold"));
    ok(command + " -o out --ext mkv");
    expectInverted(ffmpegFrames("in/a.avi", {96, 64, 3}), "out/a.mkv");
    expectInverted(ffmpegFrames("in/b.mkv", {96, 64, 3}), "out/b.mkv");
}

TEST_F(VideoWriting, WhatFailsLeavesNoFile) {
    saveStack("deep.tif", {16, 16, 1, SampleType::U16}, 2);
    EXPECT_THAT(fails(1, "texelscope filter deep.tif -f invert -o out.mp4"),
                AllOf(HasSubstr("cannot hold"), HasSubstr("use .mkv")));
    for (const SampleType type :
         {SampleType::F32, SampleType::I8, SampleType::I16, SampleType::U32, SampleType::F64}) {
        save("other.tif", Image::zeros({16, 16, 1, type}));
        EXPECT_THAT(fails(1, "texelscope filter other.tif -f flip -o out.mkv"),
                    HasSubstr("cannot hold"));
    }
    film("a.mkv", "-c:v ffv1");
    EXPECT_THAT(fails(1, "texelscope filter a.mkv -f invert -o a.mkv"), HasSubstr("write over"));
    EXPECT_THAT(fails(1, "ulimit -f 8; texelscope filter a.mkv -f invert -o out.mkv"),
                HasSubstr("out.mkv: cannot write"));
    ok("truncate -s -5000 a.mkv");
    EXPECT_THAT(fails(1, "texelscope filter a.mkv -f invert -o out.mkv"), HasSubstr("cut short"));
    EXPECT_EQ(ok("ls -A"), "a.mkv\ndeep.tif\nother.tif\n");
}

} // namespace
} // namespace txs::test
