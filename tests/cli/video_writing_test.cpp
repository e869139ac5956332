#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <gmock/gmock.h>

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
        const std::vector<Image> written =
            ffmpegFrames(name, {stored.width, stored.height, 3, stored.type});
        ASSERT_EQ(written.size(), frames.size());
        for (std::size_t i = 0; i < frames.size(); ++i) {
            for (int sample = 0; sample < stored.width * stored.height * 3; ++sample) {
                const int x = sample / 3 % stored.width;
                const int y = sample / 3 / stored.width;
                ASSERT_EQ(sampleAt(written[i].view(), x, y, sample % 3),
                          fullScale(stored.type) -
                              sampleAt(frames[i].view(), x, y, sample % 3 % stored.channels))
                    << describe(stored) << ", frame " << i;
            }
        }
    }

    /// The seconds from the first frame at which the sound is first loud.
    double onsetOf(const std::string& name) const {
        const std::string samples =
            ok("ffmpeg -v error -copyts -i " + name +
               " -af aresample=8000:async=1:first_pts=0:min_hard_comp=0.001 -f u8 -");
        const auto loud = std::find_if(samples.begin(), samples.end(), [](unsigned char sample) {
            return std::abs(sample - 128) > 32;
        });
        return static_cast<double>(loud - samples.begin()) / 8000 -
               std::stod(probe(name, "v", "frame=pts_time"));
    }

    const std::string beepAtOneSecond =
        "-f lavfi -i 'aevalsrc=gte(t\\,1)*sin(2000*t):s=32000:d=2' -pix_fmt yuv420p ";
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
    }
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

TEST_F(VideoWriting, SoundIsCopiedWhereItFitsAndStaysInStep) {
    film("aac.mp4", beepAtOneSecond + "-c:a aac", 50);
    film("pcm.mov", beepAtOneSecond + "-c:a pcm_s16le", 50);
    const auto packets = [&](const std::string& name) {
        return ok("ffmpeg -v error -i " + name + " -map a -c copy -f md5 -");
    };
    for (const std::string input : {"aac.mp4", "pcm.mov"}) {
        for (const std::string output : {"out.mkv", "out.mp4"}) {
            SCOPED_TRACE(fmt::format("{} to {}", input, output));
            const std::string command =
                fmt::format("texelscope filter {} -f invert -o {}", input, output);
            const Outcome outcome = run(command);
            ASSERT_EQ(outcome.status, 0) << outcome.err;
            if (input == "pcm.mov" && output == "out.mp4") {
                EXPECT_THAT(outcome.err, HasSubstr("becomes AAC"));
            } else {
                EXPECT_EQ(packets(output), packets(input));
            }
            EXPECT_NEAR(onsetOf(output), 1, 0.03);
            ASSERT_EQ(run(command + " --frames 15:35").status, 0);
            EXPECT_NEAR(onsetOf(output), 0.4, 0.03);
            EXPECT_NEAR(std::stod(probe(output, "a", "format=duration")), 0.8, 0.06);
        }
    }
    EXPECT_THAT(fails(0, "texelscope filter aac.mp4 -f invert --frames ::-1 -o back.mkv"),
                HasSubstr("sound is left out"));
}

TEST_F(VideoWriting, AFolderOfVideosKeepsItsNames) {
    ok("mkdir in");
    film("in/a.avi", "-c:v mjpeg", 3);
    film("in/b.mkv", "-c:v ffv1", 1);
    const std::string command =
        "texelscope filter in --include '*.avi' --include '*.mkv' -f invert";
    EXPECT_THAT(run(command + " -o out").err, HasSubstr("use .mkv, .mp4"));
    ok(command + " -o out --ext mkv");
    expectInverted(ffmpegFrames("in/a.avi", {96, 64, 3}), "out/a.mkv");
    expectInverted(ffmpegFrames("in/b.mkv", {96, 64, 3}), "out/b.mkv");
}

TEST_F(VideoWriting, WhatFailsLeavesNoFile) {
    saveStack("deep.tif", {16, 16, 1, SampleType::U16}, 2);
    saveStack("floats.tif", {16, 16, 1, SampleType::F32}, 2);
    EXPECT_THAT(fails(1, "texelscope filter deep.tif -f invert -o out.mp4"),
                AllOf(HasSubstr("cannot hold"), HasSubstr("use .mkv")));
    EXPECT_THAT(fails(1, "texelscope filter floats.tif -f invert -o out.mkv"),
                HasSubstr("cannot hold"));
    film("a.mkv", "-c:v ffv1");
    EXPECT_THAT(fails(1, "texelscope filter a.mkv -f invert -o a.mkv"), HasSubstr("write over"));
    EXPECT_THAT(fails(1, "ulimit -f 8; texelscope filter a.mkv -f invert -o out.mkv"),
                HasSubstr("out.mkv: cannot write"));
    ok("truncate -s -5000 a.mkv");
    EXPECT_THAT(fails(1, "texelscope filter a.mkv -f invert -o out.mkv"), HasSubstr("cut short"));
    EXPECT_EQ(ok("ls -A"), "a.mkv\ndeep.tif\nfloats.tif\n");
}

} // namespace
} // namespace txs::test
