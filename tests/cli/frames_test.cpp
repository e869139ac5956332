#include <cmath>
#include <sstream>
#include <tuple>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "videos.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ChosenFrames : public Videos {
protected:
    /// The sums of the first channel of each frame's difference, by a plain loop.
    static std::vector<double> differenceSums(const std::vector<Image>& frames) {
        std::vector<double> sums(frames.size());
        for (std::size_t i = 1; i < frames.size(); ++i) {
            for (int y = 0; y < frames[i].format().height; ++y) {
                for (int x = 0; x < frames[i].format().width; ++x) {
                    sums[i] += std::abs(sampleAt(frames[i].view(), x, y, 0) -
                                        sampleAt(frames[i - 1].view(), x, y, 0));
                }
            }
        }
        return sums;
    }

    /// Returns how many frames the table has.
    std::size_t expectSums(const std::string& command, const std::vector<double>& sums) const {
        const std::string table = ok(command);
        const Row frames = column(table, "frame");
        const Row channels = column(table, "channel");
        const Row cells = column(table, "sum");
        std::size_t count = 0;
        for (std::size_t row = 0; row < frames.size(); ++row) {
            if (channels[row] == "0") {
                EXPECT_NEAR(std::stod(cells[row]), sums.at(std::stoul(frames[row])), 1e-4)
                    << command << ", frame " << frames[row];
                ++count;
            }
        }
        return count;
    }
};

TEST_F(ChosenFrames, ASliceIsPythonsAndKeepsItsNumbers) {
    saveStack("s.npy", {8, 8}, 12);
    folder.write("z.json", "[[0,0],[5,0],[5,5]]");
    const std::string slices = ": 2:9 2:9:3 :-9 -3: 5:99 -99:2 ::5 ::-1 9:2:-3 -1:-99:-4 7:8 1::";
    const Row taken = linesOf(ok("python3 -Sc 'for s in \"" + slices +
                                 "\".split(): print(s, *eval(f\"range(12)[{s}]\"))'"));
    ASSERT_EQ(taken.size(), 13U);
    for (const std::string command : {"sum s.npy", "measure s.npy --regions z.json"}) {
        const Row all = linesOf(ok("texelscope " + command));
        for (const std::string& line : taken) {
            std::istringstream words(line);
            std::string slice;
            words >> slice;
            Row expected{all[0]};
            for (std::size_t frame = 0; words >> frame;) {
                expected.push_back(all.at(1 + frame));
            }
            EXPECT_EQ(linesOf(ok(fmt::format("texelscope {} --frames {}", command, slice))),
                      expected)
                << slice;
        }
    }
    EXPECT_THAT(column(ok("texelscope sum s.npy s.npy --frames 7:8"), "frame"),
                ElementsAre("7", "7"));
    EXPECT_THAT(fails(0, "texelscope sum s.npy --frames 20:30"),
                HasSubstr("none of its 12 frames"));
    for (const std::string slice : {"3", "a:b", "1:2:0", "1:2:3:4", "1.5:3", "1-5"}) {
        EXPECT_THAT(fails(2, "texelscope sum s.npy --frames " + slice), HasSubstr("A:B"));
    }
}

TEST_F(ChosenFrames, ADifferenceIsFromTheFrameBeforeInTheWholeStack) {
    for (const SampleType type : {SampleType::U8, SampleType::U16, SampleType::F32}) {
        const std::vector<double> sums = differenceSums(saveStack("s.tif", {9, 7, 1, type}, 8));
        EXPECT_EQ(expectSums("texelscope sum s.tif s.tif --difference", sums), 16U);
        EXPECT_EQ(expectSums("texelscope measure s.tif --difference --frames 3::2", sums), 3U);
        ok("texelscope filter s.tif --difference -f scale:factor=1 -o d.npy");
        EXPECT_EQ(expectSums("texelscope sum d.npy", sums), 8U);
    }
    save("one.png", filled({4, 4}, 9));
    EXPECT_THAT(column(ok("texelscope sum one.png --difference"), "sum"), ElementsAre("0"));
}

TEST_F(ChosenFrames, ASampleThatIsMissingInEitherFrameHasNoDifference) {
    const auto writer = io::createImage(folder / "s.tif", {2, 1}, 3);
    for (const auto& [left, right] : {std::pair{10, 20}, {7, 25}, {13, 21}}) {
        Image frame({2, 1});
        frame.samples<std::uint8_t>()[0] = static_cast<std::uint8_t>(left);
        frame.samples<std::uint8_t>()[1] = static_cast<std::uint8_t>(right);
        writer->append(frame.view());
    }
    writer->finish();
    const std::string table = ok("texelscope sum s.tif --difference --nodata 7");
    EXPECT_THAT(column(table, "count"), ElementsAre("2", "1", "1"));
    EXPECT_THAT(column(table, "sum"), ElementsAre("0", "5", "4"));
}

TEST_F(ChosenFrames, AVideoIsSlicedWithItsOwnTimes) {
    film("a.mp4", "-pix_fmt yuv420p -g 8 -bf 3", 40);
    const std::vector<double> sums = differenceSums(ffmpegFrames("a.mp4", {96, 64, 3}));
    const std::string command = "texelscope sum a.mp4 --threads 5 --difference";
    EXPECT_EQ(expectSums(command, sums), 40U);
    EXPECT_EQ(expectSums(command + " --frames 8::11", sums), 3U);
    EXPECT_EQ(expectSums(command + " --frames ::-1", sums), 40U);
    EXPECT_THAT(
        column(ok("texelscope measure a.mp4 -f gray --frames 5:30:10 --columns time"), "time"),
        ElementsAre("0.2", "0.6", "1"));
    ok("texelscope filter a.mp4 --frames 17:18 -f scale:factor=1 -o still.png");
    EXPECT_TRUE(
        samePixels(load("still.png").view(), ffmpegFrames("a.mp4", {96, 64, 3})[17].view()));
}

TEST_F(ChosenFrames, ASliceOfACutVideoFailsIfItReachesTheCut) {
    film("a.mkv", "-c:v ffv1", 40);
    ok("truncate -s $(($(stat -c %s a.mkv) / 2)) a.mkv");
    EXPECT_EQ(linesOf(ok("texelscope sum a.mkv --frames :10")).size(), 31U);
    const Outcome stepped = run("texelscope sum a.mkv -f gray --frames ::13");
    EXPECT_EQ(stepped.status, 1);
    EXPECT_THAT(column(stepped.out, "frame"), ElementsAre("0", "13"));
    EXPECT_THAT(fails(1, "texelscope sum a.mkv --frames -3:-2"), HasSubstr("cut short"));
}

TEST_F(ChosenFrames, AnOutputKeepsTheAxesThatStillHold) {
    const auto writer = io::createImage(folder / "s.tif", {4, 4}, 12,
                                        {.depth = 3, .timePoints = 4, .interval = 2.0});
    for (int frame = 0; frame < 12; ++frame) {
        writer->append(filled({4, 4}, frame).view());
    }
    writer->finish();
    const auto axesOf = [&](const std::string& slice) {
        ok("texelscope filter s.tif -f invert -o out.tif --frames " + slice);
        const Metadata axes = io::openImage(folder / "out.tif")->info().metadata;
        return std::tuple(axes.depth, axes.timePoints, axes.interval.value_or(0));
    };
    EXPECT_EQ(axesOf("3:9"), std::tuple(3, 2, 2));
    EXPECT_EQ(axesOf("1::6"), std::tuple(1, 2, 4));
    const std::string table = ok("texelscope measure s.tif --frames 5:7 --columns z,t,time");
    EXPECT_THAT(linesOf(table), ElementsAre(testing::_, "s.tif,5,,0,2,1,2", "s.tif,6,,0,0,2,4"));
}

TEST_F(ChosenFrames, SummariesAndProjectionsTakeThemToo) {
    const std::vector<Image> frames = saveStack("s.npy", {8, 8}, 6);
    const std::vector<double> sums = differenceSums(frames);
    const std::string table = ok("texelscope summary s.npy --frames 2:4 --difference");
    EXPECT_THAT(column(table, "frames"), ElementsAre("2"));
    EXPECT_EQ(std::stod(column(table, "sum").at(0)), sums[2] + sums[3]);
    ok("texelscope projection s.npy --frames 4:5 --of max -o max.png");
    EXPECT_TRUE(samePixels(load("max.png").view(), frames[4].view()));
}

TEST_F(ChosenFrames, AShardIsResumedWithinASlice) {
    film("a.mp4", "-pix_fmt yuv420p -g 16", 120);
    saveStack("s.npy", {8, 8}, 200);
    const std::string options = " --difference --frames 7::2";
    const std::string command = "texelscope measure a.mp4 a.mp4 s.npy --shard 0/2" + options;
    const std::string unbroken = ok("texelscope measure a.mp4 s.npy" + options);
    std::size_t stops = 0;
    for (std::size_t kilobytes = 2; kilobytes * 1024 < unbroken.size(); kilobytes += 2, ++stops) {
        fails(1, "ulimit -f " + std::to_string(kilobytes) + "; " + command + " -o t.csv --resume");
    }
    EXPECT_GT(stops, 4U);
    EXPECT_THAT(
        fails(2,
              "texelscope measure a.mp4 a.mp4 s.npy --shard 0/2 --frames 7::2 -o t.csv --resume"),
        HasSubstr("other options"));
    ok(command + " -o t.csv --resume");
    EXPECT_EQ(text("t.csv"), unbroken);
}

} // namespace
} // namespace txs::test
