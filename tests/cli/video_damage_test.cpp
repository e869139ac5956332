#include <algorithm>
#include <cstdarg>
#include <filesystem>
#include <random>

#include <dlfcn.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/error.hpp"
#include "io/image/image_file.hpp"
#include "videos.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class VideoDamage : public Videos {
protected:
    struct Reading {
        std::size_t frames = 0;
        std::string failure;
    };

    /// Reads on until it fails. Each frame until then must be the whole file's.
    static Reading readOn(std::string_view bytes, const std::string& name,
                          const std::vector<Image>& whole, int threads = 2) {
        Reading reading;
        try {
            const auto file = io::openImageBytes(bytes, name, {.threads = threads});
            for (Image frame; reading.frames < file->info().frames; ++reading.frames) {
                file->read(reading.frames, frame);
                EXPECT_TRUE(samePixels(frame.view(), whole.at(reading.frames).view()))
                    << "frame " << reading.frames;
            }
        } catch (const FileError& error) {
            reading.failure = error.what();
        }
        return reading;
    }

    /// Cuts it inside pictures, and where each starts.
    void expectCutsToFail(const std::string& name, bool statesItsEnd) const {
        const std::string bytes = text(name);
        const std::vector<Image> whole = ffmpegFrames(name, small);
        EXPECT_EQ(readOn(bytes, name, whole).frames, whole.size()) << name;
        const std::vector<std::size_t> starts = offsetsOf(name);
        const bool transport = name.ends_with("ts");
        std::mt19937 random(1);
        std::size_t rows = 0;
        for (std::size_t i = 1; i < starts.size(); ++i) {
            SCOPED_TRACE(fmt::format("{}, packet {}", name, i));
            const Reading between = readOn(bytes.substr(0, starts[i]), name, whole);
            EXPECT_TRUE(!statesItsEnd || !between.failure.empty());
            rows = std::max(rows, between.frames);
            // Its first bytes, at least, are the picture's own.
            const std::size_t inside = starts[i] + 6 + random() % 10;
            EXPECT_NE(readOn(bytes.substr(0, inside), name, whole, 1 + i % 2).failure, "");
            const std::size_t next = i + 1 < starts.size() ? starts[i + 1] : bytes.size();
            if (transport && next - starts[i] > 4 * 188) {
                const std::size_t stride = name.ends_with("m2ts") ? 192 : 188;
                EXPECT_NE(readOn(bytes.substr(0, starts[i] + stride), name, whole).failure, "");
            }
            if (next > starts[i] + 40) {
                readOn(bytes.substr(0, starts[i] + random() % (next - starts[i])), name, whole);
            }
        }
        EXPECT_GE(rows, whole.size() / 2) << name;
    }

    void expectFailureAt(const std::string& name, const std::vector<Image>& whole,
                         std::size_t first, std::size_t last) const {
        SCOPED_TRACE(name);
        const Reading alone = readOn(text(name), name, whole, 1);
        EXPECT_THAT(alone.failure, HasSubstr(fmt::format("damaged at frame {} ", alone.frames)));
        EXPECT_GE(alone.frames, first);
        EXPECT_LE(alone.frames, last);
        EXPECT_EQ(readOn(text(name), name, whole, 4).failure, alone.failure);
    }

    const std::string grain = " -vf noise=alls=30:allf=t ";
    const std::string hevc420 = hevc + "-pix_fmt yuv420p ";
};

TEST_F(VideoDamage, AContainerThatStatesItsEndFailsAtAnyCut) {
    const std::string sound = "-f lavfi -i sine=d=0.8 ";
    for (const auto& [name, options] : std::vector<std::pair<std::string, std::string>>{
             {"a.mp4", sound + h264 + "-movflags faststart"},
             {"hevc.mp4", hevc420 + "-movflags faststart"},
             {"a.mkv", sound + h264},
             {"a.webm", "-c:v libvpx-vp9 -g 8 -pix_fmt yuv420p"},
             {"a.avi", sound + "-c:v mpeg4 -bf 2 -g 8"},
             {"a.flv", h264},
             {"a.wmv", "-q:v 1" + grain},
             {"a.ogv", "-g 2 -pix_fmt yuv420p"},
             {"a.mxf", "-bf 2"},
             {"a.nut", "-c:v ffv1"},
             {"a.ivf", "-c:v libvpx -pix_fmt yuv420p"}}) {
        film(name, options, 20);
        expectCutsToFail(name, true);
    }
}

TEST_F(VideoDamage, AStreamFailsAtACutInsideAPictureAndNeverMisnumbersOne) {
    for (const auto& [name, options] : std::vector<std::pair<std::string, std::string>>{
             {"h264.ts", h264},
             {"hevc.ts", hevc420},
             {"mpeg2.ts", "-bf 2"},
             {"mpeg4.ts", "-c:v mpeg4 -bf 2"},
             {"a.m2ts", h264},
             {"a.mpg", "-bf 2 -q:v 1"},
             {"a.h264", h264},
             {"a.hevc", hevc420},
             {"a.m2v", "-bf 2"},
             {"a.mjpeg", ""},
             {"a.y4m", "-pix_fmt yuv420p"},
             {"fragments.mp4", h264 + "-movflags frag_keyframe+empty_moov"},
             {"live.mkv", h264 + "-live 1"},
             {"piped.avi", "-c:v mjpeg -seekable 0"}}) {
        film(name, options + grain, 20);
        expectCutsToFail(name, false);
    }
}

TEST_F(VideoDamage, ALostPictureFailsThoseThatAreDrawnFromIt) {
    for (const std::string& codec : {hevc420, h264}) {
        film("whole.mkv", codec + "-g 30 -bf 0", 30);
        ffmpeg("-i whole.mkv -c copy -bsf:v 'noise=drop=eq(n\\,12)' lost.mkv");
        expectFailureAt("lost.mkv", ffmpegFrames("whole.mkv", small), 12, 12);
    }
}

TEST_F(VideoDamage, AStreamMayAllowGapsInItsPictures) {
    for (const std::string options :
         {"-profile:v baseline", "-x264-params cqm4=6,9,9,9,9,9,9,9,9,9,9,9,9,9,9,40"}) {
        film("a.h264", "-pix_fmt yuv420p -bf 0 " + options, 10);
        const std::vector<std::size_t> starts = offsetsOf("a.h264");
        std::string bytes = text("a.h264").erase(starts.at(4), starts.at(5) - starts.at(4));
        EXPECT_THAT(readOn(bytes, "gap.h264", ffmpegFrames("a.h264", small)).failure,
                    HasSubstr("at frame 4"));

        const std::size_t flag =
            std::stoul(ok("ffmpeg -i a.h264 -c copy -bsf:v trace_headers -f null - 2>&1 | "
                          "awk '/gaps_in_frame_num/ && !seen++ {print $4}'"));
        // It counts from the first unit, which follows a start code.
        bytes[4 + flag / 8] ^= static_cast<char>(0x80 >> flag % 8);
        folder.write("gap.h264", bytes);
        expectFramesOfFfmpeg("gap.h264", small);
    }
}

TEST_F(VideoDamage, ALostSliceIsNotLeftToWhatTheMemoryHeld) {
    for (const auto& [name, options] : std::vector<std::pair<std::string, std::string>>{
             {"a.h264", h264 + "-bf 0 -slices 2"},
             {"a.hevc", "-pix_fmt yuv420p -bf 0 -x265-params log-level=none:slices=2:ctu=16"}}) {
        film(name, options, 12);
        std::string bytes = text(name);
        const std::size_t end = offsetsOf(name).at(6);
        const std::size_t lastSlice = bytes.rfind(std::string("\0\0\1", 3), end - 4);
        folder.write("bad" + name, bytes.erase(lastSlice, end - lastSlice));
        expectFailureAt("bad" + name, ffmpegFrames(name, small), 5, 5);
    }
}

TEST_F(VideoDamage, WipedBytesAreFoundByTheContainerOrTheCodec) {
    for (const auto& [name, options] : std::vector<std::pair<std::string, std::string>>{
             {"hevc.mp4", hevc420 + "-bf 0 -crf 10"},
             {"vp9.mkv", "-c:v libvpx-vp9 -g 4 -pix_fmt yuv420p -crf 10 -b:v 0"},
             {"theora.ogv", "-g 4 -q:v 10 -pix_fmt yuv420p"}}) {
        film(name, options + grain, 20);
        const std::size_t at = text(name).size() * 3 / 4;
        folder.write("bad" + name, text(name).replace(at, 16, 16, '\0'));
        expectFailureAt("bad" + name, ffmpegFrames(name, small), 8, 16);
    }
}

TEST_F(VideoDamage, APictureThatTheContainerLosesIsNotSkipped) {
    film("a.ts", h264 + "-bf 0", 20);
    const std::vector<std::size_t> starts = offsetsOf("a.ts");
    folder.write("bad.ts", text("a.ts").erase(starts.at(13), starts.at(16) - starts.at(13)));
    expectFailureAt("bad.ts", ffmpegFrames("a.ts", small), 10, 13);

    // The bytes that name the track.
    for (const auto& [name, before] : {std::pair<std::string, int>{"a.avi", 8}, {"a.mkv", 0}}) {
        film(name, name == "a.mkv" ? "-c:v mjpeg -write_crc32 0" : "-c:v mjpeg", 20);
        folder.write("bad" + name, text(name).replace(offsetsOf(name).at(13) - before, 1, "\xF0"));
        expectFailureAt("bad" + name, ffmpegFrames(name, small), 13, 13);
    }
}

TEST_F(VideoDamage, ItIsFoundWhenAnotherLibraryHasFfmpegsLog) {
    film("a.avi", "-c:v ffv1 -level 3", 10);
    const std::vector<Image> whole = ffmpegFrames("a.avi", small);
    expectFrames("a.avi", whole);

    using Log = void (*)(void*, int, const char*, va_list);
    void (*takeLog)(Log) = nullptr;
    for (const auto& entry : std::filesystem::directory_iterator(buildPath("modules"))) {
        if (void* module = dlopen(entry.path().c_str(), RTLD_LAZY | RTLD_NOLOAD);
            module != nullptr && takeLog == nullptr) {
            takeLog = reinterpret_cast<void (*)(Log)>(dlsym(module, "av_log_set_callback"));
        }
    }
    ASSERT_NE(takeLog, nullptr);
    takeLog([](void*, int, const char*, va_list) {});

    std::string bytes = text("a.avi");
    bytes[offsetsOf("a.avi").at(6) + 100] ^= 1;
    folder.write("bad.avi", bytes);
    expectFailureAt("bad.avi", whole, 6, 6);
}

} // namespace
} // namespace txs::test
