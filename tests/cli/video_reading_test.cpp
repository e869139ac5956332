#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "videos.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

class VideoReading : public Videos {
protected:
    /// In order, and then in a seeded order with nothing kept, so that every read has to seek.
    void expectFramesOfFfmpeg(const std::string& name, const ImageFormat& format) const {
        SCOPED_TRACE(name);
        const std::vector<Image> expected = ffmpegFrames(name, format);
        const auto file = io::openImage(folder / name, {.threads = 2});
        ASSERT_EQ(file->info().frames, expected.size());
        file->expect([](std::size_t) { return 0; });
        std::vector<std::size_t> order(expected.size());
        std::iota(order.begin(), order.end(), 0);
        Image frame;
        for (int pass = 0; pass < 2; ++pass) {
            for (const std::size_t number : order) {
                file->read(number, frame);
                ASSERT_TRUE(samePixels(frame.view(), expected[number].view()))
                    << "frame " << number << ", pass " << pass;
            }
            std::shuffle(order.begin(), order.end(), std::mt19937(1));
        }
    }

    /// Writes the display matrix of an MP4's track.
    void setMatrix(const std::string& name, std::array<int, 4> matrix) const {
        std::string bytes = text(name);
        const std::size_t start = bytes.rfind("tkhd") + 44;
        for (std::size_t i = 0; i < matrix.size(); ++i) {
            bytes.replace(start + 4 * (i + i / 2), 2,
                          {static_cast<char>(matrix[i] >> 8), static_cast<char>(matrix[i])});
        }
        folder.write(name, bytes);
    }

    /// It fails with one line, after some of the rows of the whole file, and not all.
    void expectEarlyRowsOnly(const std::string& whole, const std::string& spoilt,
                             const std::string& cause) const {
        SCOPED_TRACE(spoilt);
        const Row all = column(ok("texelscope sum " + whole), "sum");
        const Outcome outcome = run("texelscope sum " + spoilt);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(linesOf(outcome.err),
                    testing::ElementsAre(AllOf(HasSubstr(spoilt + ": "), HasSubstr(cause))));
        const Row early = column(outcome.out, "sum");
        ASSERT_GT(early.size(), all.size() / 5);
        ASSERT_LT(early.size(), all.size());
        EXPECT_TRUE(std::equal(early.begin(), early.end(), all.begin()));
        EXPECT_EQ(run("texelscope sum --threads 1 " + spoilt).out, outcome.out);
    }

    const std::string h264 = "-c:v libx264 -pix_fmt yuv420p -g 8 -bf 3 -b_strategy 0 ";
    const std::string hevc = "-c:v libx265 -g 8 -x265-params log-level=none ";
    const ImageFormat small{96, 64, 3};
    const ImageFormat deep{96, 64, 3, SampleType::U16};
};

TEST_F(VideoReading, EachCodecAndContainerGivesTheSamplesOfFfmpegInAnyOrder) {
    for (const auto& [name, options] : std::vector<std::pair<std::string, std::string>>{
             {"h264.mp4", h264},
             {"h264.mkv", h264},
             {"h264.avi", h264},
             {"h264.ts", h264},
             {"raw.h264", h264},
             {"fragments.mp4", h264 + "-movflags frag_keyframe+empty_moov"},
             {"open.mp4", h264 + "-x264-params open-gop=1"},
             {"refresh.mkv", "-pix_fmt yuv420p -g 8 -x264-params intra-refresh=1"},
             {"interlaced.mov", h264 + "-flags +ildct+ilme"},
             {"hevc.mov", hevc + "-pix_fmt yuv420p"},
             {"vp8.webm", "-c:v libvpx -g 8 -pix_fmt yuv420p"},
             {"vp9.webm", "-c:v libvpx-vp9 -g 8 -pix_fmt yuv420p"},
             {"av1.mp4", "-c:v libaom-av1 -cpu-used 8 -g 8 -pix_fmt yuv420p"},
             {"mpeg4.avi", "-c:v mpeg4 -g 8 -bf 2"},
             {"mjpeg.avi", "-c:v mjpeg -pix_fmt yuvj422p"},
             {"ffv1.mkv", "-c:v ffv1"},
             {"grey.avi", "-c:v ffv1 -pix_fmt gray"}}) {
        film(name, options);
        expectFramesOfFfmpeg(name, small);
    }
}

TEST_F(VideoReading, DepthsMatricesRangesAndOddSizes) {
    for (const char* tags : {"-colorspace bt709", "-colorspace bt2020nc", "-colorspace smpte240m",
                             "-colorspace bt709 -color_range pc"}) {
        SCOPED_TRACE(tags);
        film("a.mp4", h264 + tags, 3);
        expectFramesOfFfmpeg("a.mp4", small);
    }
    film("ten.mp4", hevc + "-pix_fmt yuv420p10le -colorspace bt2020nc", 3);
    expectFramesOfFfmpeg("ten.mp4", deep);
    film("sixteen.mkv", "-c:v ffv1 -pix_fmt gray16le", 3);
    expectFramesOfFfmpeg("sixteen.mkv", deep);
    film("narrow.mp4", h264, 3, "70x50");
    expectFramesOfFfmpeg("narrow.mp4", {70, 50, 3});
    film("odd.mkv", "-c:v ffv1 -pix_fmt yuv420p -colorspace bt709 -color_range pc", 3, "33x21");
    expectFramesOfFfmpeg("odd.mkv", {33, 21, 3});
}

TEST_F(VideoReading, EveryTurnAndFlipIsUpright) {
    for (const std::string pixels : {"yuv420p", "yuv420p10le", "yuv422p"}) {
        film("a.mp4", "-pix_fmt " + pixels, 2, "70x50");
        for (const std::array<int, 4> matrix : {std::array{0, 1, -1, 0},
                                                {0, -1, 1, 0},
                                                {-1, 0, 0, -1},
                                                {-1, 0, 0, 1},
                                                {1, 0, 0, -1},
                                                {0, 1, 1, 0},
                                                {0, -1, -1, 0}}) {
            SCOPED_TRACE(pixels + testing::PrintToString(matrix));
            setMatrix("a.mp4", matrix);
            const ImageFormat stored = (pixels == "yuv420p10le" ? deep : small).resized({70, 50});
            expectFramesOfFfmpeg("a.mp4", matrix[0] == 0 ? stored.resized({50, 70}) : stored);
        }
    }
    EXPECT_EQ(io::openImage(folder / "a.mp4", {.orient = false})->info().format.width, 70);
}

TEST_F(VideoReading, AClipCutFromAnotherStartsWhereFfmpegStartsIt) {
    film("a.mp4", h264);
    ffmpeg("-ss 0.45 -i a.mp4 -c copy edited.mp4");
    expectFramesOfFfmpeg("edited.mp4", small);
    ffmpeg("-i a.mp4 -ss 0.1 -c copy -copyinkf late.mkv");
    expectFramesOfFfmpeg("late.mkv", small);
    film("open.mkv", hevc + "-pix_fmt yuv420p");
    ffmpeg("-ss 0.7 -i open.mkv -c copy leading.mkv");
    expectFramesOfFfmpeg("leading.mkv", small);
    film("open.mp4", h264 + "-x264-params open-gop=1");
    ffmpeg("-ss 0.7 -i open.mp4 -c copy unmarked.mkv");
    expectFramesOfFfmpeg("unmarked.mkv", small);
}

TEST_F(VideoReading, JoinedClipsOfTwoSizesAreScaledToTheFirst) {
    film("a.ts", h264, 10);
    film("b.ts", h264 + "-mpegts_flags initial_discontinuity", 10, "48x32");
    ok("cat a.ts b.ts > both.ts");
    expectFramesOfFfmpeg("both.ts", small);
    EXPECT_THAT(run("texelscope sum both.ts").err,
                AllOf(HasSubstr("change size"), HasSubstr("clock jumps back")));
}

TEST_F(VideoReading, TimesFollowAVaryingRate) {
    for (const std::string name : {"a.mp4", "a.mkv"}) {
        // FFmpeg 7 would write an edit list that hides the last frame.
        film(name, h264 + "-vf 'setpts=N*N+50' -fps_mode passthrough -use_editlist 0", 12);
        std::vector<double> expected(12);
        for (int frame = 0; frame < 12; ++frame) {
            expected[frame] = frame * frame / 25.0;
        }
        EXPECT_EQ(io::openImage(folder / name)->info().metadata.frameTimes, expected);
        expectFramesOfFfmpeg(name, small);
    }
    film("a.avi", h264, 5);
    EXPECT_THAT(io::openImage(folder / "a.avi")->info().metadata.frameTimes,
                Pointwise(DoubleNear(1e-12), {0.0, 0.04, 0.08, 0.12, 0.16}));
}

TEST_F(VideoReading, ThreadsShareOneVideoInAFolderAnArchiveOrAPipe) {
    ok("mkdir in");
    film("in/a.mkv", h264, 60, "320x240");
    save("in/b.png", filled({2, 2}, 1));
    Row sums;
    for (const Image& frame : ffmpegFrames("in/a.mkv", {320, 240, 3})) {
        for (int channel = 0; channel < 3; ++channel) {
            sums.push_back(std::to_string(std::lround(totalOf(frame, channel, {0, 0, 320, 240}))));
        }
    }
    folder.write("all.json", "[[0,0],[320,0],[320,240],[0,240]]");
    EXPECT_EQ(column(ok("texelscope measure in/a.mkv --regions all.json --threads 7"), "sum"),
              sums);
    EXPECT_EQ(column(ok("cat in/a.mkv | texelscope sum -"), "sum"), sums);
    EXPECT_EQ(column(ok("texelscope sum in"), "sum"), Row{"4"});
    sums.emplace_back("4");
    EXPECT_EQ(column(ok("texelscope sum in --include '*.mkv'"), "sum"), sums);
    ok("tar cf in.tar in/a.mkv in/b.png");
    EXPECT_EQ(column(ok("texelscope sum in.tar --include '*.mkv'"), "sum"), sums);
}

TEST_F(VideoReading, ACutVideoKeepsItsEarlyRowsAndFails) {
    for (const std::string name : {"a.mp4", "a.mkv", "a.avi"}) {
        film(name, h264 + (name == "a.mp4" ? "-movflags faststart" : ""), 60);
        folder.write("cut" + name, text(name).substr(0, text(name).size() * 7 / 10));
        expectEarlyRowsOnly(name, "cut" + name, "cut short");
    }
    const std::string avi = text("a.avi");
    folder.write("between.avi", avi.substr(0, avi.find("00dc", avi.size() * 7 / 10)));
    expectEarlyRowsOnly("a.avi", "between.avi", "cut short");

    film("late.mp4", h264);
    ok("truncate -s -1500 late.mp4");
    EXPECT_THAT(fails(1, "texelscope sum late.mp4"), HasSubstr("late.mp4: the video is cut short"));
}

TEST_F(VideoReading, ADamagedPictureIsNotPaintedOver) {
    for (const auto& [name, options] : std::vector<std::pair<std::string, std::string>>{
             {"a.mp4", h264}, {"a.mkv", "-c:v ffv1 -level 3 -pix_fmt yuv420p"}}) {
        film(name, options + " -vf noise=alls=30:allf=t", 40);
        const Row offsets = linesOf(probe(name, "v", "packet=pos"));
        std::string bytes = text(name);
        bytes.replace(std::stoul(offsets.at(25)) + 60, 40, 40, '\xFF');
        folder.write("bad" + name, bytes);
        expectEarlyRowsOnly(name, "bad" + name, "damaged at frame 2");
    }
}

TEST_F(VideoReading, WhatIsNoVideoOrPastTheLimitIsRefused) {
    film("a.ts", h264, 3);
    folder.write("list.mp4", "ffconcat version 1.0\nfile a.ts\n");
    folder.write("stream.mp4", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n"
                               "#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n");
    for (const std::string name : {"list.mp4", "stream.mp4"}) {
        EXPECT_THAT(fails(1, "texelscope sum " + name), HasSubstr("playlist is never followed"));
    }
    ffmpeg("-f lavfi -i sine=d=0.1 sound.mp4");
    EXPECT_THAT(fails(1, "texelscope sum sound.mp4"), HasSubstr("no video stream"));
    EXPECT_THAT(fails(1, "texelscope sum a.ts --max-pixels 6000"), HasSubstr("over the limit"));
}

TEST_F(VideoReading, FfmpegIsLoadedOnFirstUse) {
    film("a.mp4", h264, 2);
    saveFrames("in", 1);
    ok("mkdir -p alone/bin; cp \"$(command -v texelscope)\" alone/bin");
    const std::string loads = "LD_DEBUG=files texelscope sum 2>&1 ";
    EXPECT_THAT(ok(loads + "in"), testing::Not(HasSubstr("libavcodec")));
    EXPECT_THAT(ok(loads + "a.mp4"), HasSubstr("libavcodec"));
    EXPECT_THAT(fails(1, "alone/bin/texelscope sum a.mp4"),
                AllOf(HasSubstr("a.mp4: "), HasSubstr("install FFmpeg")));
}

} // namespace
} // namespace txs::test
