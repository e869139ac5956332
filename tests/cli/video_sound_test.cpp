#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "videos.hpp"

namespace txs::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class VideoSound : public Videos {
protected:
    /// The seconds from the first frame at which the sound turns loud. `reading` has options for
    /// the input, and `placing` is the filter that follows the times, which some players do not.
    std::vector<double> onsetsOf(const std::string& name, const std::string& reading = "",
                                 const std::string& placing = byTimes) const {
        const std::string samples = ok(fmt::format(
            "ffmpeg -v error -copyts {} -i {} -af {} -ac 1 -f u8 -", reading, name, placing));
        const double start = std::stod(probe(name, "v", "frame=pts_time"));
        std::vector<double> onsets;
        double lastLoud = -1;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const double time = static_cast<double>(i) / 8000;
            if (std::abs(static_cast<unsigned char>(samples[i]) - 128) > 16 &&
                time - std::exchange(lastLoud, time) > 0.1) {
                onsets.push_back(time - start);
            }
        }
        return onsets;
    }

    double onsetOf(const std::string& name) const { return onsetsOf(name).at(0); }

    /// More input for `film`: two seconds of sound, which is loud between these times.
    static std::string beep(double from, double until) {
        return fmt::format("-f lavfi -i 'aevalsrc=between(t\\,{}\\,{})*sin(2000*t):s=32000:d=2' "
                           "-pix_fmt yuv420p ",
                           from, until);
    }

    /// What it says on the way.
    std::string convert(const std::string& input, const std::string& output) const {
        const Outcome outcome =
            run(fmt::format("texelscope filter {} -f invert -o {}", input, output));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.err;
    }

    static constexpr const char* byTimes = "aresample=8000:async=1:first_pts=0:min_hard_comp=0.001";
};

TEST_F(VideoSound, SoundIsCopiedWhereItFitsAndStaysInStep) {
    film("aac.mp4", beep(1, 2) + "-c:a aac", 50);
    film("pcm.mov", beep(1, 2) + "-c:a pcm_s16le", 50);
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

TEST_F(VideoSound, WhatWasTrimmedAwayDoesNotComeBack) {
    for (const std::string codec : {"aac", "pcm_s16le", "ac3"}) {
        film("secret.mov", beep(0.1, 0.95) + "-c:a " + codec, 50);
        film("beep.mov", beep(1.5, 1.7) + "-c:a " + codec, 50);
        ffmpeg("-ss 1 -i secret.mov -c copy trimmed.mov");
        ffmpeg("-ss 1 -i beep.mov -c copy later.mov");
        ASSERT_THAT(onsetsOf("trimmed.mov", "-ignore_editlist 1"), testing::SizeIs(1));
        for (const std::string output : {"out.mkv", "out.mp4"}) {
            SCOPED_TRACE(fmt::format("{} to {}", codec, output));
            convert("trimmed.mov", output);
            EXPECT_THAT(onsetsOf(output, output == "out.mp4" ? "-ignore_editlist 1" : ""),
                        IsEmpty());
            convert("later.mov", output);
            EXPECT_THAT(onsetsOf(output), ElementsAre(DoubleNear(0.5, 0.03)));
        }
    }
}

TEST_F(VideoSound, ASliceHasNoneOfTheSoundAroundIt) {
    // Each packet holds a second.
    film("in.mkv", beep(0.81, 2) + "-af asetnsamples=32000 -c:a pcm_s16le", 50);
    for (const std::string output : {"out.mkv", "out.mp4"}) {
        convert("in.mkv --frames 5:20", output);
        EXPECT_THAT(onsetsOf(output), IsEmpty());
        convert("in.mkv --frames 10:30", output);
        EXPECT_THAT(onsetsOf(output), ElementsAre(DoubleNear(0.41, 0.005)));
    }
}

TEST_F(VideoSound, TheFramesBeforeAFaultHaveOnlyTheirOwn) {
    film("in.mkv", beep(1.7, 2) + "-c:v ffv1 -g 1 -c:a pcm_s16le", 50);
    folder.write("bad.mkv", text("in.mkv").replace(offsetsOf("in.mkv").at(25) + 20, 4, "????"));
    const std::size_t frames = linesOf(run("texelscope sum bad.mkv -f gray").out).size() - 1;
    convert(fmt::format("bad.mkv --frames :{}", frames), "out.mkv");
    EXPECT_THAT(onsetsOf("out.mkv"), IsEmpty());
}

TEST_F(VideoSound, AGapKeepsItsPlace) {
    for (const std::string codec : {"libopus", "pcm_s16le", "aac"}) {
        film("in.mkv", beep(1.6, 1.8) + "-af 'aselect=not(between(t\\,0.4\\,1.2))' -c:a " + codec,
             50);
        for (const std::string output : {"out.mkv", "out.mp4"}) {
            SCOPED_TRACE(fmt::format("{} to {}", codec, output));
            convert("in.mkv", output);
            EXPECT_THAT(onsetsOf(output), ElementsAre(DoubleNear(1.6, 0.03)));
        }
        if (codec != "aac") {
            EXPECT_THAT(onsetsOf("out.mp4", "", "aresample=8000"),
                        ElementsAre(DoubleNear(1.6, 0.03)));
        }
    }
}

TEST_F(VideoSound, JoinedRecordingsKeepAllOfItThroughAChangeToSixChannels) {
    for (const std::string codec : {"ac3", "aac"}) {
        film("a.ts", beep(1, 1.2) + "-ac 2 -c:a " + codec, 50);
        for (const std::string second : {"-ac 2", "-ac 6 -ar 48000"}) {
            film("b.ts", fmt::format("{}{} -c:a {}", beep(0.5, 0.7), second, codec), 50);
            ok("cat a.ts b.ts > both.ts");
            for (const std::string output : {"out.mkv", "out.mp4"}) {
                SCOPED_TRACE(fmt::format("{} {} to {}", codec, second, output));
                EXPECT_THAT(convert("both.ts", output), testing::Not(HasSubstr("left out")));
                // The command's filters start afresh where a copied track changes.
                if (codec == "ac3" && output == "out.mkv" && second != "-ac 2") {
                    const Row times = linesOf(probe(output, "a", "packet=pts_time"));
                    EXPECT_NEAR(std::stod(times.back()), 4, 0.06);
                    continue;
                }
                EXPECT_THAT(onsetsOf(output),
                            ElementsAre(DoubleNear(1, 0.03), DoubleNear(2.5, 0.05)));
                EXPECT_EQ(probe(output, "a", "stream=channels"), second == "-ac 2" ? "2\n" : "6\n");
            }
        }
    }
}

TEST_F(VideoSound, DamageIsToldAndWhatFollowsKeepsItsPlace) {
    film("in.mov", beep(1.5, 1.7) + "-c:a alac", 50);
    std::string bytes = text("in.mov");
    bytes.replace(std::stoul(linesOf(probe("in.mov", "a", "packet=pos")).at(4)), 4, 4, '\xAA');
    folder.write("bad.mov", bytes);
    EXPECT_THAT(convert("bad.mov", "out.mp4"), HasSubstr("some of the sound is damaged"));
    EXPECT_THAT(onsetsOf("out.mp4", "", "aresample=8000"), ElementsAre(DoubleNear(1.5, 0.01)));
}

TEST_F(VideoSound, WhatMatroskaCannotHoldKeepsItsSamples) {
    film("in.m2ts", beep(0, 2) + "-c:v libx264 -c:a pcm_bluray -ar 48000 -ac 2", 50);
    EXPECT_EQ(convert("in.m2ts", "out.mkv"), "");
    EXPECT_EQ(ok("ffmpeg -v error -i out.mkv -map a -c:a pcm_s32le -f md5 -"),
              ok("ffmpeg -v error -i in.m2ts -map a -c:a pcm_s32le -f md5 -"));
}

} // namespace
} // namespace txs::test
