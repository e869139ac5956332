// What every task gets from the one schedule, and runs whose outputs are at risk.

#include <cmath>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Tasks : public Shell {
protected:
    /// Stops the command with each size of a full disk in turn, and then lets it finish.
    void resumeOften(const std::string& command, const std::string& unbroken, int status) const {
        std::size_t stops = 0;
        for (std::size_t kilobytes = 1; kilobytes * 1024 < unbroken.size(); ++kilobytes, ++stops) {
            EXPECT_THAT(run(fmt::format("ulimit -f {}; {} --resume", kilobytes, command)).err,
                        HasSubstr("cannot write"));
        }
        EXPECT_GT(stops, 2U);
        EXPECT_EQ(run(command + " --resume").status, status);
        EXPECT_EQ(text("t.csv"), unbroken);
        EXPECT_FALSE(exists("t.csv.resume"));
    }

    void saveEmptyProject() const {
        folder.write("p.json", R"({"format": "texelscope-project", "version": 2})");
    }
};

TEST_F(Tasks, CompareTakesShardsAndResumesWithItsVerdict) {
    saveFrames("a", 60);
    saveStack("a/30s.npy", {12, 12}, 90);
    ok("cp -r a b; cp a/1.png b/only.png");
    // Its first frame alone differs, so a run that started inside it would pass.
    std::string stack = text("a/30s.npy");
    stack[128] ^= 1;
    folder.write("b/30s.npy", stack);
    const std::string compare = "texelscope compare a b --max-error 0";
    const Outcome whole = run(compare + " --threads 1");
    EXPECT_THAT(linesOf(whole.err), ElementsAre(HasSubstr("by 1 at x 0, y 0 of frame 0"),
                                                HasSubstr("only.png"), HasSubstr("2 of 62")));
    EXPECT_EQ(run(compare + " --threads 5").out, whole.out);

    const Outcome first = run(compare + " --shard 0/2");
    const Outcome second = run(compare + " --shard 1/2");
    Row files = column(first.out, "file");
    EXPECT_EQ(files.at(1), "a/3.png");
    EXPECT_EQ(files.size() + column(second.out, "file").size(), 150U);
    EXPECT_THAT(first.err, HasSubstr("2 of 32"));
    EXPECT_EQ(second.status, 0);

    ok("rm b/only.png");
    resumeOften(compare + " --table t.csv", whole.out, 1);
    fails(2, compare + " --resume");
    EXPECT_THAT(fails(1, compare + " --table b/1.png"), HasSubstr("over an input"));
    fails(1, "rm t.csv; ulimit -f 1; " + compare + " --table t.csv");
    EXPECT_THAT(fails(2, "texelscope compare a a --max-error 0 --table t.csv --resume"),
                HasSubstr("other inputs"));
}

TEST_F(Tasks, ProfileTakesThreadsAndResumesInsideAStack) {
    saveFrames("in", 10);
    saveStack("in/5s.tif", {8, 8}, 30);
    folder.write(
        "line.json",
        R"({"shapes": [{"label": "l", "shape_type": "line", "points": [[0, 0], [6, 3]]}]})");
    const std::string profile = "texelscope profile in --regions line.json";
    const std::string unbroken = ok(profile + " --threads 1");
    EXPECT_EQ(ok(profile + " --threads 5"), unbroken);
    resumeOften(profile + " -o t.csv", unbroken, 0);
    fails(1, "rm t.csv; ulimit -f 1; " + profile + " -o t.csv");
    EXPECT_THAT(run("texelscope measure in --regions line.json -o t.csv --resume").err,
                HasSubstr("other options"));
}

TEST_F(Tasks, AnyJobTakesTheProjectionOfAllInputs) {
    saveFrames("in", 4);
    const std::string all = " in --projection max --along inputs";
    EXPECT_EQ(ok("texelscope sum" + all),
              "file,frame,channel,count,sum,mean\nin/1.png,0,0,64,256,4\n");
    EXPECT_EQ(column(ok("texelscope profile --line 0,0,1,0" + all), "value"), (Row{"4", "4"}));
    ok("texelscope filter -f invert -o one.png" + all);
    EXPECT_TRUE(samePixels(load("one.png").view(), filled({8, 8}, 251).view()));
    fails(2, "texelscope sum --shard 0/2" + all);
    EXPECT_THAT(fails(1, "texelscope projection in --of max -o in/4.png"),
                HasSubstr("over an input"));
}

TEST_F(Tasks, AProjectionIsWrittenInAnyFormatThatHoldsIt) {
    save("in/1.exr", filled({8, 8, 3, SampleType::F32}, 0.5));
    save("in/2.exr", filled({8, 8, 3, SampleType::F32}, 4));
    ok("texelscope projection in --of mean -o mean.exr; texelscope projection in --of max -o "
       "max.exr");
    EXPECT_TRUE(
        samePixels(load("mean.exr").view(), filled({8, 8, 3, SampleType::F32}, 2.25).view()));
    EXPECT_EQ(sampleAt(load("max.exr").view(), 1, 1, 1), 4);
    EXPECT_THAT(fails(1, "texelscope projection in --of max -o max.png"), HasSubstr("8x8 RGB f32"));
}

TEST_F(Tasks, ARangeStandsForFullScaleAndFloatsPastThatNeedOne) {
    for (const unsigned side : {0U, 1U}) {
        const Image bytes = randomImage({24, 20}, side);
        save(fmt::format("{}.png", side), bytes);
        Image floats({24, 20, 1, SampleType::F32});
        std::ranges::copy(bytes.samples<std::uint8_t>(), floats.samples<float>().begin());
        save(fmt::format("{}.npy", side), floats);
        save(fmt::format("{}.exr", side), floats);
    }
    const std::string ofBytes = ok("texelscope compare 0.png 1.png");
    const double mse = std::stod(column(ofBytes, "mse").at(0));
    const auto psnrOf = [&](const std::string& words) {
        return std::stod(column(ok("texelscope compare " + words), "psnr").at(0));
    };
    EXPECT_NEAR(psnrOf("0.png 1.png --range 4095"), 10 * std::log10(4095 * 4095 / mse), 1e-12);
    EXPECT_NEAR(psnrOf("0.exr 1.exr"), 10 * std::log10(1 / mse), 1e-12);
    const std::string ranged = ok("texelscope compare 0.npy 1.npy --range 255");
    const Outcome unknown = run("texelscope compare 0.npy 1.npy");
    EXPECT_EQ(unknown.status, 0);
    EXPECT_THAT(unknown.err, HasSubstr("--range"));
    EXPECT_EQ(column(unknown.out, "mse"), column(ofBytes, "mse"));
    for (const std::string figure : {"psnr", "ssim"}) {
        EXPECT_EQ(column(ranged, figure), column(ofBytes, figure));
        EXPECT_EQ(column(unknown.out, figure), Row{""});
    }
    for (const std::string bad : {"0", "-1", "inf", "wide"}) {
        fails(2, "texelscope compare 0.png 1.png --range=" + bad);
    }
}

TEST_F(Tasks, WideIntegersAreComparedProjectedAndPooledAsTheyAreStored) {
    for (const std::int64_t step : {0, 1}) {
        Image image({4, 4, 1, SampleType::I64});
        std::ranges::fill(image.samples<std::int64_t>(), step - (std::int64_t{1} << 60));
        save(fmt::format("in/{}.npy", step), image);
    }
    EXPECT_THAT(fails(1, "texelscope compare in/0.npy in/1.npy --max-error 0"),
                HasSubstr(" by 1 at"));
    EXPECT_EQ(column(ok("texelscope measure in --projection max --along inputs"), "min"),
              Row{"-1152921504606846975"});
    ok("for i in 0 1; do texelscope summary in --shard $i/2 --save $i.state; done");
    EXPECT_EQ(ok("texelscope summary --merge 0.state 1.state --columns sum,max,stddev"),
              "region,type,channel,frames,sum,max,stddev\n"
              ",i64,0,2,-36893488147419103216,-1152921504606846975,0.5\n");
}

TEST_F(Tasks, TheDifferencesOfJpegsAreWrittenExactly) {
    save("a/1.jpg", randomImage({16, 16}, 1));
    save("b/1.jpg", randomImage({16, 16}, 2));
    ok("texelscope compare a b -o gaps");
    const Image a = load("a/1.jpg");
    const Image b = load("b/1.jpg");
    const Image gaps = load("gaps/1.png");
    for (int x = 0; x < 16; ++x) {
        EXPECT_EQ(sampleAt(gaps.view(), x, 3, 0),
                  std::abs(sampleAt(a.view(), x, 3, 0) - sampleAt(b.view(), x, 3, 0)));
    }
}

TEST_F(Tasks, ArchivesAreComparedInAnyOrder) {
    saveFrames("in", 150);
    ok("cd in; tar czf ../a.tgz $(ls); tar czf ../b.tgz $(ls -r); python3 -m zipfile -c ../b.zip "
       "$(ls -r)");
    for (const std::string b : {"b.tgz", "b.zip"}) {
        const std::string compare = "texelscope compare a.tgz " + b + " --max-error 0";
        const std::string table = ok(compare);
        EXPECT_EQ(column(table, "max_error"), Row(150, "0"));
        // With no room to put members aside, they are unpacked again.
        EXPECT_EQ(ok("TMPDIR=/no/such/folder " + compare), table);
    }
}

TEST_F(Tasks, ADifferenceRunsThroughSingleImagesWhereverTheyLie) {
    for (int number = 1; number <= 9; ++number) {
        save(fmt::format("in/{}.png", number), filled({8, 8}, number * number));
    }
    saveStack("s.tif", {8, 8}, 2);
    ok("tar czf a.tgz in/[345].png; python3 -m zipfile -c b.zip in/[67].png");
    const Row steps{"0", "3", "5", "7", "9", "11", "13", "15", "17"};
    for (const std::string inputs : {"in", "in/[12].png a.tgz b.zip in/[89].png"}) {
        const std::string sum = "texelscope sum --difference " + inputs;
        EXPECT_EQ(column(ok(sum), "mean"), steps);
        EXPECT_EQ(column(ok(sum + " --shard 1/2"), "mean"), (Row{"3", "7", "11", "15"}));
        EXPECT_EQ(column(ok(sum + " --shard 2/3"), "mean"), (Row{"5", "11", "17"}));
    }
    EXPECT_EQ(column(ok("texelscope sum --difference in/2.png s.tif in/[34].png | grep -v s.tif"),
                     "mean"),
              (Row{"0", "0", "7"}));
    EXPECT_EQ(column(run("texelscope sum --difference in/[123].png --nodata 1").out, "count"),
              (Row{"0", "0", "64"}));
    ok("texelscope filter in --difference -f scale:factor=1 -o out");
    EXPECT_TRUE(samePixels(load("out/9.png").view(), filled({8, 8}, 17).view()));
    ok("texelscope filter in -f invert -o other; cd other; tar czf ../other.tgz $(ls -r); cd ..\n"
       "texelscope compare in other.tgz --difference --max-error 0");

    save("wide.png", filled({9, 8}, 1));
    const Outcome broken = run("texelscope sum --difference gone.png in/[12].png wide.png");
    EXPECT_EQ(column(broken.out, "mean"), Row{"3"});
    EXPECT_THAT(linesOf(broken.err),
                ElementsAre(HasSubstr("gone.png: cannot read"), HasSubstr("1.png: gone.png, which"),
                            HasSubstr("wide.png: it is 9x8"), HasSubstr("3 of 4")));

    saveFrames("many", 150);
    ok("tar czf c.tgz many/{1..80}.png; tar cf d.tar many/{81..150}.png");
    const std::string archives = "texelscope measure c.tgz d.tar --difference";
    resumeOften(archives + " -o t.csv", ok(archives), 0);
}

TEST_F(Tasks, AClosedPipeEndsOnlyARunThatHasNothingElseToGive) {
    saveFrames("in", 200);
    saveEmptyProject();
    const std::string closed = "exec > >(true); wait $!; texelscope ";
    ok(closed + "run p.json in --images out");
    ok(closed + "compare in out -o gaps");
    EXPECT_EQ(ok("ls out | wc -l; ls gaps | wc -l"), "200\n200\n");
    ok(closed + "summary in --save part.json");
    ok(closed + "summary --merge part.json --save all.json");
    EXPECT_EQ(column(ok("texelscope summary --merge all.json"), "frames"), Row{"200"});
    EXPECT_THAT(fails(1, closed + "run p.json gone.png --images out"), HasSubstr("gone.png"));
    ok("mkfifo never.png; " + closed + "sum in/1.png never.png");
}

TEST_F(Tasks, ResumingWritesTheImagesThatAFullDiskLost) {
    saveFrames("in", 40);
    save("in/5.png", randomImage({120, 120}, 1));
    saveStack("in/6.tif", {60, 60}, 4);
    saveEmptyProject();
    // It is interrupted at the gate, after it has gone on from the failures.
    const Outcome stopped = run(
        "mkfifo gate.png; ulimit -f 8; texelscope filter in gate.png in/../end.png -f invert -o "
        "out --threads 1 & pid=$!\n"
        "until [[ -e out/40.png ]]; do sleep 0.01; done; sleep 0.1; kill -KILL $pid; wait $pid");
    EXPECT_EQ(stopped.status, 137);
    EXPECT_FALSE(exists("out/5.png"));
    ok("rm gate.png; cp in/1.png gate.png; cp in/1.png end.png\n"
       "texelscope filter in gate.png in/../end.png -f invert -o out --resume");
    EXPECT_EQ(ok("ls -A out | wc -l"), "43\n");

    // Those inputs have no rows either, and the run was not interrupted.
    const std::string both = "texelscope run p.json in --images more -o t.csv";
    EXPECT_THAT(run("ulimit -f 8; " + both).err, HasSubstr("--resume"));
    ok(both + " --resume");
    EXPECT_EQ(text("t.csv"), ok("texelscope run p.json in"));
    EXPECT_EQ(ok("ls -A more | wc -l"), "41\n");
}

TEST_F(Tasks, ResumingReadsAnInputThatHasTurnedUp) {
    saveFrames("in", 200);
    // More threads could read so far ahead that the record met the limit first.
    const std::string sum = "texelscope sum late.png in -o t.csv --threads 1";
    EXPECT_EQ(run("ulimit -f 4; " + sum).status, 1);
    EXPECT_THAT(fails(0, "cp in/1.png late.png; " + sum + " --resume"),
                HasSubstr("late.png: changed"));
    EXPECT_EQ(text("t.csv"), ok("texelscope sum late.png in"));
}

TEST_F(Tasks, TwoRunsCannotWriteTheSameImagesAtOnce) {
    saveFrames("in", 4);
    saveStack("s.tif", {16, 16}, 3);
    // The first run waits for its input, and so is under way, while the others start.
    const auto beside = [&](const std::string& first, const std::string& others) {
        return run("set +e; rm -f gate.tif; mkfifo gate.tif; texelscope filter -f invert " + first +
                   " & pid=$!\nexec 3> gate.tif\n"
                   "for words in " +
                   others +
                   "; do texelscope filter -f median $words; echo $?; done\n"
                   "cat s.tif >&3; exec 3>&-; wait $pid; echo $?");
    };
    const Outcome folders = beside(
        "gate.tif in --shard 0/2 -o out",
        "'in -o out' 'in/2.png -o ./out/2.png' 'gate.tif in --shard 1/2 -o out' 's.tif -o out/'");
    EXPECT_EQ(folders.out, "1\n1\n0\n0\n0\n");
    EXPECT_THAT(folders.err, HasSubstr("out: another run is writing"));
    EXPECT_EQ(ok("ls -A out | xargs"), "1.png 2.png 3.png 4.png gate.tif s.tif\n");
    EXPECT_EQ(sampleAt(load("out/2.png").view(), 0, 0, 0), 253);
    EXPECT_EQ(beside("gate.tif -o v.mkv", "'s.tif -o v.mkv' 's.tif -o w.mkv'").out, "1\n0\n0\n");
    EXPECT_FALSE(exists(".texelscope-runs"));
}

} // namespace
} // namespace txs::test
