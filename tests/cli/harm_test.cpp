#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Harm : public Shell {
protected:
    void SetUp() override { saveFrames("in", 3); }

    /// YOLO labels for the frames: a box over the middle 4x4 pixels.
    void saveLabels() const {
        for (const std::string name : {"1", "2", "3"}) {
            folder.write("set/labels/" + name + ".txt", "0 0.5 0.5 0.5 0.5\n");
        }
    }
};

TEST_F(Harm, NoTableOrTraceReplacesAnImage) {
    ok("cp in/1.png bare; echo 'P2 1 1 255 7' > plain; tar cf in.tar in");
    const std::string fingerprint = "cksum in/* bare plain in.tar";
    const std::string before = ok(fingerprint);
    for (const std::string words :
         {"sum -o in/*.png", "measure --resume -o in/*.png", "sum --trace in/*.png",
          "sum in/2.png -o bare", "sum in/2.png -o plain", "sum in/2.png -o in.tar"}) {
        EXPECT_THAT(fails(1, "texelscope " + words), HasSubstr("write over an image")) << words;
    }
    EXPECT_EQ(ok(fingerprint), before);
}

TEST_F(Harm, AFileThatIsReadAlongTheWayIsNotWrittenOver) {
    saveLabels();
    for (const auto& [name, content] : {std::pair{"set/data.yaml", "names: [cell]\n"},
                                        {"set/labels/classes.txt", "cell\n"},
                                        {"set/labels/2.txt", "0 0.5 0.5 0.25 0.25\n"},
                                        {"set/labels/3.txt", ""}}) {
        folder.write(name, content);
        const std::string before = ok("find set -type f | sort | xargs cksum");
        for (const std::string words : {"measure in --regions set/labels --threads 1 -o ",
                                        "measure in --regions set/labels --trace "}) {
            const Outcome outcome = run("texelscope " + words + name);
            EXPECT_EQ(outcome.status, 1) << words << name;
            EXPECT_THAT(outcome.err, HasSubstr(std::string(name) + ": this would write over"));
            EXPECT_EQ(ok("find set -type f | sort | xargs cksum"), before) << words << name;
        }
    }
    EXPECT_THAT(fails(1, "texelscope regions set/labels/1.txt --like in/1.png --to coco "
                         "-o set/labels/classes.txt"),
                HasSubstr("write over"));
}

TEST_F(Harm, ALabelImageIsNotReplacedByAnOutput) {
    saveFrames("labels", 3);
    const std::string before = ok("cksum labels/*");
    const Outcome outcome = run("texelscope fill in --regions labels --value 9 -o labels");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("labels/3.png: this would write over"));
    EXPECT_EQ(ok("cksum labels/*"), before);
}

TEST_F(Harm, ATextFileThatIsNotReadIsReplacedAndKeepsItsMode) {
    ok("echo notes > real.txt; chmod 640 real.txt; ln -s real.txt t.txt\n"
       "texelscope sum in -o t.txt");
    EXPECT_EQ(text("real.txt"), ok("texelscope sum in"));
    EXPECT_EQ(ok("ls -A; stat -c %a real.txt"), "in\nreal.txt\nt.txt\n640\n");
}

TEST_F(Harm, ARunWithNoRowLeavesTheOldFileAlone) {
    ok("texelscope sum in -o old.csv; texelscope sum in -o old.jsonl; echo notes > old.txt");
    const std::string before = ok("ls -A; cksum old.*");
    for (const std::string name : {"old.csv", "old.jsonl", "old.txt"}) {
        EXPECT_THAT(fails(1, "texelscope sum typo.png -o " + name), HasSubstr("typo.png"));
    }
    EXPECT_EQ(ok("ls -A; cksum old.*"), before);
    EXPECT_EQ(run("texelscope sum typo.png in/2.png -o old.csv").status, 1);
    EXPECT_EQ(column(text("old.csv"), "mean"), Row{"2"});
    ok("texelscope sum in --shard 7/8 -o old.csv");
    EXPECT_EQ(text("old.csv"), "file,frame,channel,count,sum,mean\n");
}

TEST_F(Harm, AStackThatIsRewrittenWhileItIsReadFails) {
    // A full pipe holds the run back, with most frames unread.
    const Outcome outcome =
        run("python3 -c 'h = b\"{\\\"descr\\\": \\\"|u1\\\", \\\"fortran_order\\\": False, "
            "\\\"shape\\\": (200000, 8, 8)}\".ljust(117) + b\"\\n\"\n"
            "for name, value in (\"s.npy\", b\"\\1\"), (\"new.npy\", b\"\\2\"):\n"
            "    open(name, \"wb\").write(b\"\\x93NUMPY\\1\\0v\\0\" + h + value * 64 * 200000)'\n"
            "touch -d yesterday s.npy\n"
            "texelscope sum s.npy --threads 1 |\n"
            "    { head -c 100; dd if=new.npy of=s.npy conv=notrunc bs=1M status=none; cat; }");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("s.npy: the file was changed while being read"));
    EXPECT_THAT(outcome.out, AllOf(HasSubstr(",64,64,1\n"), Not(HasSubstr(",64,128,2\n"))));
}

TEST_F(Harm, ATerminalIsShownEscapesAsText) {
    save("odd/a\x1b]0;title\a\xC2\x9B\x9Bé.png", filled({8, 8}, 1));
    folder.write("z.geojson", R"({"type":"Feature","properties":{"name":"z\u001b[2J\r"},
        "geometry":{"type":"Polygon","coordinates":[[[0,0],[4,0],[4,4],[0,0]]]}})");
    const auto onTerminal = [&](const std::string& words) {
        return ok("script -qec 'texelscope " + words + "' /dev/null");
    };
    for (const std::string words : {"", "-o /dev/stdout", "-o /dev/tty"}) {
        EXPECT_THAT(onTerminal("measure odd --regions z.geojson " + words),
                    AllOf(HasSubstr(R"(a\x1b]0;title\x07\u009b\x9bé.png)"),
                          HasSubstr(R"(z\x1b[2J)"), Not(HasSubstr("\x1b]"))));
    }
    EXPECT_THAT(onTerminal("regions z.geojson"), HasSubstr(R"(z\x1b[2J)"));
    EXPECT_THAT(ok("texelscope sum odd"), HasSubstr("a\x1b]0;title\a"));
}

TEST_F(Harm, ADashIsStandardInput) {
    EXPECT_EQ(ok("cat in/2.png | texelscope sum -"),
              "file,frame,channel,count,sum,mean\n'-,0,0,64,128,2\n");
    EXPECT_EQ(column(ok("texelscope measure in/1.png - in/3.png < in/2.png"), "mean"),
              (Row{"1", "2", "3"}));
    saveStack("s.tif", {100, 100}, 9);
    const Row sums = column(ok("texelscope sum s.tif"), "sum");
    EXPECT_EQ(column(ok("cat s.tif | texelscope sum -"), "sum"), sums);
    EXPECT_EQ(column(ok("{ echo title; cat s.tif; } > both; { read -r; texelscope sum -; } < both"),
                     "sum"),
              sums);
    ok("cat in/2.png | texelscope filter - -f invert -o out.png");
    EXPECT_EQ(totalOf(load("out.png"), 0, {0, 0, 8, 8}), 64 * 253);
    ok("echo '[[0,0],[3,0],[3,3]]' > z.json\n"
       "texelscope mask --regions z.json --like - -o m.png < s.tif");
    EXPECT_EQ(load("m.png").format().width, 100);

    EXPECT_THAT(fails(1, "texelscope sum -"), HasSubstr("empty"));
    EXPECT_THAT(fails(1, "texelscope filter - -f invert -o out.png < out.png"),
                HasSubstr("write over"));
    for (const std::string words :
         {"sum - -", "sum - --list -", "sum - -o t.csv --resume", "filter - in -f invert -o d"}) {
        EXPECT_THAT(fails(2, "texelscope " + words), HasSubstr("standard input")) << words;
    }
    EXPECT_EQ(column(ok("cp in/3.png ./-; texelscope sum -- -"), "mean"), Row{"3"});
}

TEST_F(Harm, RegionsAndStatesSpareWhatIsThere) {
    save("kept.png", filled({4, 4}, 1));
    folder.write("zone.json", "[[0,0],[3,0],[3,3]]");
    ok("texelscope summary kept.png --save old.state");
    const std::string before = text("kept.png") + text("old.state");
    for (const std::string format : {"geojson", "imagej"}) {
        EXPECT_THAT(fails(1, "texelscope regions zone.json -o kept.png --to " + format),
                    HasSubstr("write over"));
    }
    fails(1, "texelscope summary typo.png --save old.state");
    EXPECT_EQ(text("kept.png") + text("old.state"), before);
}

} // namespace
} // namespace txs::test
