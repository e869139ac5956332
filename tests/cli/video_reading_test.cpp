#include <algorithm>
#include <array>
#include <cmath>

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

class VideoReading : public Videos {
protected:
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
             {"slices.mp4", h264 + "-slices 3"},
             {"slices.hevc", "-pix_fmt yuv420p -x265-params log-level=none:slices=2:ctu=16"},
             {"refresh.h264", "-pix_fmt yuv420p -g 9 -x264-params intra-refresh=1"},
             {"served.mjpg", "-f mpjpeg"},
             {"hevc.mov", hevc + "-pix_fmt yuv420p"},
             {"vp8.webm", "-c:v libvpx -g 8 -pix_fmt yuv420p"},
             {"vp9.webm", "-c:v libvpx-vp9 -g 8 -pix_fmt yuv420p"},
             {"av1.mp4", "-c:v libaom-av1 -cpu-used 8 -g 8 -pix_fmt yuv420p"},
             {"mpeg4.avi", "-c:v mpeg4 -g 8 -bf 2"},
             {"mjpeg.avi", "-c:v mjpeg -pix_fmt yuvj422p"},
             {"ffv1.mkv", "-c:v ffv1"},
             {"raw.264", h264 + "-x264-params open-gop=1 -f h264"},
             {"raw.265", hevc + "-pix_fmt yuv420p -f hevc"},
             {"raw.m2v", "-g 8 -bf 2"},
             {"raw.mjpeg", ""},
             {"mpeg1.mpg", "-g 8"},
             {"open.mpg", "-g 6 -bf 2 -q:v 3 -vf noise=alls=20:allf=t"},
             {"mpeg2.vob", "-g 8 -bf 2"},
             {"h264.m2ts", h264}}) {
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
    film("sixteen.mkv", "-c:v ffv1 -pix_fmt yuv444p16le", 3);
    expectFramesOfFfmpeg("sixteen.mkv", deep);
    film("narrow.mp4", h264, 3, "70x50");
    expectFramesOfFfmpeg("narrow.mp4", {70, 50, 3});
    film("odd.mkv", "-c:v ffv1 -pix_fmt yuv420p -colorspace bt709 -color_range pc", 3, "33x21");
    expectFramesOfFfmpeg("odd.mkv", {33, 21, 3});
}

TEST_F(VideoReading, GreyIsOneChannelOfItsStoredValues) {
    struct Case {
        std::string name, pixels, options;
        int bits;
    };
    const std::string lossless265 = "-c:v libx265 -x265-params lossless=1:log-level=none ";
    for (const auto& [name, pixels, options, bits] :
         std::vector<Case>{{"a.mkv", "gray", "-c:v ffv1", 8},
                           {"b.mkv", "gray12le", "-c:v ffv1", 12},
                           {"c.mkv", "gray16le", "-c:v ffv1", 16},
                           {"d.mp4", "gray", "-qp 0", 8},
                           {"e.ts", "gray10le", "-c:v libx264 -qp 0", 10},
                           {"f.mp4", "gray12le", lossless265, 12},
                           {"narrow.mp4", "gray",
                            lossless265 + "-bsf:v hevc_metadata=video_full_range_flag=0", 8},
                           {"swapped.nut", "gray16le", "-c:v rawvideo -pix_fmt gray16be", 16},
                           {"palette.mov", "gray", "-c:v qtrle", 8},
                           {"g.y4m", "gray10le", "-strict -1", 10}}) {
        std::vector<Image> frames;
        std::string bytes;
        for (std::uint32_t seed = 1; seed <= 3; ++seed) {
            Image& frame = frames.emplace_back(
                randomImage({72, 40, 1, bits > 8 ? SampleType::U16 : SampleType::U8}, seed));
            for (std::size_t i = 0; bits > 8 && i < 72 * 40; ++i) {
                frame.samples<std::uint16_t>()[i] >>= 16 - bits;
            }
            bytes.append(reinterpret_cast<const char*>(frame.view().data), frame.format().bytes());
        }
        folder.write("in.raw", bytes);
        ffmpeg(
            fmt::format("-f rawvideo -s 72x40 -pix_fmt {} -i in.raw {} {}", pixels, options, name));
        expectFrames(name, frames);
    }
    // Colour that happens to be neutral is still colour.
    film("neutral.mp4", "-vf format=gray -pix_fmt yuv420p", 2);
    expectFramesOfFfmpeg("neutral.mp4", small);

    film("grey.ts", "-c:v libx264 -pix_fmt gray", 5);
    film("colour.ts", h264, 5);
    ok("cat grey.ts colour.ts > both.ts");
    const Outcome outcome = run("texelscope sum both.ts");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("goes on in colour"));
}

TEST_F(VideoReading, ATurnInTheStreamHoldsForEveryFrame) {
    film("a.mp4", h264);
    ffmpeg("-i a.mp4 -c copy -bsf:v h264_metadata=display_orientation=insert:rotate=90 turned.mp4");
    // The command turns only the frames that repeat the message.
    ffmpeg("-i a.mp4 -vf transpose=cclock -qp 0 expected.mp4");
    const std::vector<Image> expected = ffmpegFrames("expected.mp4", {64, 96, 3});
    EXPECT_TRUE(
        samePixels(ffmpegFrames("turned.mp4", {64, 96, 3}).at(0).view(), expected[0].view()));
    expectFrames("turned.mp4", expected);
    ffmpeg("-i turned.mp4 -c copy turned.ts");
    expectFrames("turned.ts", expected);
    EXPECT_EQ(io::openImage(folder / "turned.mp4", {.orient = false})->info().format, small);
}

TEST_F(VideoReading, AContainersCropIsAppliedWhereFfmpegAppliesIt) {
    film("a.mkv", h264 + "-vf setsar=2 -write_crc32 0", 3);
    // In place of the display's width and height: 4 pixels off the top, and 11 off the left.
    std::string bytes = text("a.mkv");
    const std::size_t at = bytes.find("\x54\xB0\x81");
    ASSERT_EQ(bytes.substr(at + 4, 3), "\x54\xBA\x81");
    folder.write("cropped.mkv", bytes.replace(at, 8, "\x54\xBB\x81\x04\x54\xCC\x81\x0B"));
    ffmpeg("-i cropped.mkv -frames:v 1 first.png");
    expectFramesOfFfmpeg("cropped.mkv", load("first.png").format());
}

TEST_F(VideoReading, AStreamsOwnCropIsExact) {
    film("a.mp4", h264, 3);
    ffmpeg("-i a.mp4 -c copy -bsf:v h264_metadata=crop_left=6:crop_top=4 cropped.mkv");
    ffmpeg("-i a.mp4 -vf crop=90:60:6:4 -qp 0 expected.mp4");
    expectFrames("cropped.mkv", ffmpegFrames("expected.mp4", {90, 60, 3}));
}

TEST_F(VideoReading, EachContainerIsKnownInAPipe) {
    for (const std::string name : {"a.ts", "a.m2ts", "a.mpg", "a.m2v", "a.flv", "a.wmv", "a.ogv",
                                   "a.mxf", "a.nut", "a.ivf", "a.y4m", "a.h264", "a.hevc"}) {
        film(name, name == "a.hevc" ? hevc + "-pix_fmt yuv420p" : "-pix_fmt yuv420p", 3);
        EXPECT_EQ(io::openImageBytes(text(name), "-")->info().frames, 3U) << name;
    }
}

TEST_F(VideoReading, PicturesInAPipeAreFrames) {
    ffmpeg("-f lavfi -i testsrc=s=96x64:d=0.12 %d.png -q:v 2 %d.jpg");
    ffmpeg("-f lavfi -i testsrc=s=32x32:d=0.04 -pix_fmt gray 4.png");
    for (const std::string files : {"?.png", "?.jpg", "1.jpg 2.png"}) {
        EXPECT_EQ(column(ok("cat " + files + " | texelscope sum -"), "sum"),
                  column(ok("texelscope sum " + files), "sum"));
        const Outcome cut = run("cat " + files + " | head -c -20 | texelscope sum -");
        EXPECT_EQ(cut.status, 1);
        EXPECT_THAT(cut.err, HasSubstr("cut short"));
    }
    // A phone's photograph lists the gain map that follows it.
    const std::string index("\xFF\xE2\0\x1CMPF\0MM\0*\0\0\0\x08\0\1\xB0\1\0\4\0\0\0\1\0\0\0\2", 30);
    folder.write("phone", text("1.jpg").insert(2, index) + text("2.jpg"));
    EXPECT_EQ(column(ok("cat phone 3.jpg | texelscope sum -"), "sum"),
              column(ok("texelscope sum 1.jpg 3.jpg"), "sum"));
}

TEST_F(VideoReading, AStepThroughAStreamWithNoIndexReadsItOnlyAFewTimes) {
    const auto bytesRead = [] {
        const std::string counts = slurp("/proc/self/io");
        return std::stoul(counts.substr(counts.find(' ')));
    };
    for (const std::string name : {"a.h264", "a.mpg", "a.m2v"}) {
        film(
            name,
            "-g 10 -bf 2 -q:v 1 -crf 8 -preset ultrafast -vf noise=alls=60:allf=t -pix_fmt yuv420p",
            1000);
        const auto file = io::openImage(folder / name);
        file->expect([](std::size_t) { return 0; });
        ASSERT_EQ(file->info().frames, 1000U);
        const std::vector<Image> expected = ffmpegFrames(name, small);
        const std::size_t before = bytesRead();
        Image frame;
        for (std::size_t step = 0; step < 80; ++step) {
            const std::size_t number = 25 * (step < 40 ? step : 79 - step);
            file->read(number, frame);
            ASSERT_TRUE(samePixels(frame.view(), expected.at(number).view())) << name << number;
        }
        // From the start each time would be forty times its size.
        EXPECT_LT(bytesRead() - before, 6 * text(name).size()) << name;
    }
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

TEST_F(VideoReading, RecordingsThatAreJoinedFollowOneAnother) {
    for (const std::string& codec : {h264, hevc + "-pix_fmt yuv420p ", std::string("-bf 2 ")}) {
        film("a.ts", codec + "-output_ts_offset 100", 21);
        std::vector<Image> expected = ffmpegFrames("a.ts", small);
        // The second's clock starts far back, a little back, straight on, or ahead.
        for (const std::string start : {"0", "100.5", "100.84", "200"}) {
            SCOPED_TRACE(codec + start);
            film("b.ts", fmt::format("{}-vf negate -output_ts_offset {}", codec, start), 10);
            ok("cat a.ts b.ts > both.ts");
            expected.resize(21);
            std::ranges::move(ffmpegFrames("b.ts", small), std::back_inserter(expected));
            expectFrames("both.ts", expected);
            EXPECT_NEAR(io::openImage(folder / "both.ts")->info().metadata.frameTimes.at(21),
                        start == "200" ? 100 : 0.84, 1e-6);
        }
    }
    film("other.ts", "-mpegts_start_pid 300", 10, "48x32");
    const Outcome outcome = run("cat a.ts other.ts > both.ts; texelscope sum both.ts");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("goes on in another stream"));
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
    const Outcome images = run("texelscope sum in");
    EXPECT_EQ(column(images.out, "sum"), Row{"4"});
    EXPECT_THAT(images.err, HasSubstr("in/a.mkv: it is passed over"));
    EXPECT_EQ(column(ok("texelscope sum in --include '*.mkv'"), "sum"), sums);
    ok("tar cf in.tar in/a.mkv in/b.png");
    EXPECT_THAT(fails(0, "texelscope sum in.tar"), HasSubstr("--include '*.mkv'"));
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
             {"a.mp4", h264}, {"a.avi", "-c:v ffv1 -level 3 -pix_fmt yuv420p"}}) {
        film(name, options + " -vf noise=alls=30:allf=t", 40);
        std::string bytes = text(name);
        bytes.replace(offsetsOf(name).at(25) + 60, 40, 40, '\xFF');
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
