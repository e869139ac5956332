#include <gmock/gmock.h>

#include "io/regions/project_file.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;
using Batches = Shell;

TEST_F(Batches, RowsKeepNaturalOrderOnAnyNumberOfThreads) {
    saveFrames("in", 1500);
    Row means;
    for (int number = 1; number <= 1500; ++number) {
        means.push_back(std::to_string(number % 256));
    }
    for (const std::string how : {"--threads 1", "--threads 7", "--device gl", "-f median"}) {
        EXPECT_EQ(column(ok("texelscope sum in " + how), "mean"), means) << how;
    }
}

TEST_F(Batches, ABadFileGetsOneLineAndTheLastLineCountsThem) {
    saveFrames("in", 4);
    ok("echo words > in/2.png; ln -s nowhere in/5.png; mkdir none");
    const Outcome outcome = run("texelscope sum in none");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(column(outcome.out, "file"), (Row{"in/1.png", "in/3.png", "in/4.png"}));
    EXPECT_THAT(linesOf(outcome.err),
                testing::ElementsAre(HasSubstr("in/2.png"), HasSubstr("in/5.png"),
                                     HasSubstr("none"), HasSubstr("3 of 6 inputs failed")));
}

TEST_F(Batches, ShardsCountPositionsAfterFoldersAreExpanded) {
    saveFrames("in", 5);
    EXPECT_EQ(column(ok("texelscope sum in/5.png in --shard 0/2"), "mean"), (Row{"5", "2", "4"}));
    EXPECT_EQ(column(ok("ls in/* | texelscope sum --list - --shard 2/3"), "mean"), Row{"3"});
    EXPECT_EQ(ok("texelscope sum in --shard 7/8"), "file,frame,channel,count,sum,mean\n");
    EXPECT_EQ(ok("texelscope filter in -f invert -o out --shard 4/5; ls out"), "5.png\n");
}

TEST_F(Batches, AClosedPipeEndsTheRunQuietly) {
    saveStack("s.npy", {8, 8}, 20000);
    EXPECT_EQ(ok("texelscope sum s.npy | head -n 1"), "file,frame,channel,count,sum,mean\n");
    EXPECT_THAT(fails(1, "texelscope sum s.npy > /dev/full"), HasSubstr("standard output"));
}

TEST_F(Batches, ProgressShowsOnATerminalOnly) {
    saveFrames("in", 3);
    // The pipe holds the run back for longer than the progress line waits.
    const std::string slowRun = "rm -f slow.png; mkfifo slow.png\n"
                                "{ sleep 0.3; cat in/1.png; } > slow.png &\n";
    const std::string command = "texelscope sum slow.png in -o t.csv";
    EXPECT_THAT(ok(slowRun + "script -qec '" + command + "' /dev/null"),
                testing::ContainsRegex("1 of 4 files, [0-9.]+ frames/s, [0-9:]+ left"));
    EXPECT_EQ(ok(slowRun + command), "");
}

class Resume : public Shell {
protected:
    /// Files, a bad file and a stack, under a region whose name holds a line break.
    void SetUp() override {
        saveFrames("in", 60);
        folder.write("in/3.png", "bad");
        saveStack("in/30.npy", {8, 8}, 400);
        save("gate.png", filled({8, 8}, 9));
        saveRegions("a\n\"b\",0\n");
        ok("ln gate.png kept.png");
        unbroken = run("texelscope measure in gate.png in --regions p.json").out;
        ASSERT_EQ(csvRows(unbroken).size(), 1 + 2 * 459 + 1);
    }

    void saveRegions(const std::string& name) const {
        io::writeProject(folder / "p.json", {.regions = {Region::polygon({{1, 1}, {6, 2}, {3, 6}},
                                                                         FillRule::OpenCv, name)}});
    }

    /// Signals the run while it waits to read gate.png, which is then a pipe.
    int interrupt(const std::string& signal) const {
        return run("rm gate.png; mkfifo gate.png\n"
                   "env --default-signal=INT " +
                   command +
                   " --threads 1 & pid=$!\n"
                   "exec 3> gate.png\n"
                   "until grep -q 30.npy t.csv; do sleep 0.01; done\n"
                   "kill -" +
                   signal +
                   " $pid; cat kept.png >&3 || true; exec 3>&-\n"
                   "ln -f kept.png gate.png; wait $pid")
            .status;
    }

    void expectResumeFinishes() const {
        const Outcome outcome = run(command + " --resume");
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(linesOf(outcome.err).back(), HasSubstr("2 of 123 inputs failed"));
        EXPECT_EQ(text("t.csv"), unbroken);
        EXPECT_FALSE(exists("t.csv.resume"));
    }

    const std::string command = "texelscope measure in gate.png in --regions p.json -o t.csv";
    std::string unbroken;
};

TEST_F(Resume, AfterCtrlC) {
    EXPECT_EQ(interrupt("INT"), 130);
    EXPECT_LT(text("t.csv").size(), unbroken.size());
    expectResumeFinishes();
}

TEST_F(Resume, AfterAKillThatLeftHalfARow) {
    EXPECT_EQ(interrupt("KILL"), 137);
    ok(R"(printf 'in/9.png,0,"a\n' >> t.csv)");
    expectResumeFinishes();
}

TEST_F(Resume, AfterTheDiskFillsTimeAndAgain) {
    for (int kilobytes = 1; kilobytes < 60; kilobytes += 6) {
        const Outcome outcome =
            run("ulimit -f " + std::to_string(kilobytes) + "; " + command + " --resume");
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr("--resume"));
        EXPECT_TRUE(unbroken.starts_with(text("t.csv")));
    }
    expectResumeFinishes();
}

TEST_F(Resume, DoesNotReadFinishedInputsAgain) {
    interrupt("KILL");
    const std::vector<std::string> lines = linesOf(run(command + " --resume").err);
    EXPECT_THAT(lines, testing::ElementsAre(HasSubstr("in/3.png"), HasSubstr("2 of 123")));
    EXPECT_EQ(text("t.csv"), unbroken);
}

TEST_F(Resume, ATableThatLostRowsIsMadeAfresh) {
    interrupt("KILL");
    ok("truncate -s 100 t.csv");
    expectResumeFinishes();
}

TEST_F(Resume, RefusesAnotherRunsTable) {
    interrupt("KILL");
    const std::string partial = text("t.csv");
    const std::string resumed = command + " --resume ";
    for (const std::string other : {"--ddof 1", "-f invert", "--format jsonl", "--rule center"}) {
        EXPECT_THAT(fails(2, resumed + other), HasSubstr("other options")) << other;
    }
    EXPECT_THAT(fails(2, resumed + "--shard 0/2"), HasSubstr("other inputs"));
    EXPECT_THAT(fails(2, resumed + "--device gl"), HasSubstr("another device"));
    EXPECT_THAT(fails(2, "cp kept.png in/0.png; " + resumed), HasSubstr("other inputs"));
    saveRegions("renamed");
    EXPECT_THAT(fails(2, "rm in/0.png; " + resumed), HasSubstr("other regions"));
    EXPECT_EQ(text("t.csv"), partial);
}

TEST_F(Resume, WithoutItsRecordATableIsCheckedRowByRow) {
    for (const std::size_t bytes :
         {std::size_t{0}, std::size_t{7}, std::size_t{9001}, unbroken.size()}) {
        folder.write("t.csv", unbroken.substr(0, bytes));
        expectResumeFinishes();
    }
    EXPECT_EQ(run(command + " --resume -f invert").status, 2);
    EXPECT_EQ(run("texelscope measure in --regions p.json -o t.csv --resume").status, 2);
    EXPECT_EQ(text("t.csv"), unbroken);
}

TEST_F(Resume, WritesAnInterruptedStacksImagesWhole) {
    ok("texelscope run p.json in/30.npy in/1.png -o whole.csv --images whole");
    const std::string limited = "texelscope run p.json in/30.npy in/1.png -o t.csv --images part";
    fails(1, "ulimit -f 28; " + limited);
    ok(limited + " --resume; cmp whole.csv t.csv; diff -r whole part");
}

TEST_F(Batches, ANoticeThatEveryInputWouldGetNamesTheFirstFew) {
    saveFrames("many", 30);
    const Outcome outcome = run("texelscope sum many --nodata 0.5");
    EXPECT_EQ(linesOf(outcome.out).size(), 31U);
    ASSERT_EQ(linesOf(outcome.err).size(), 11U);
    EXPECT_THAT(linesOf(outcome.err).back(), testing::HasSubstr("further inputs"));
}

TEST_F(Batches, AFailureNamesItsInputOnce) {
    EXPECT_THAT(fails(1, "mkdir bare; texelscope sum bare"),
                testing::StartsWith("texelscope: bare: the folder"));
}

TEST_F(Batches, AVideosNameIsNotMadeAFolder) {
    saveFrames("many", 2);
    EXPECT_THAT(fails(2, "texelscope filter many -f invert -o film.mkv"),
                testing::HasSubstr("folder"));
    EXPECT_FALSE(exists("film.mkv"));
}

} // namespace
} // namespace txs::test
