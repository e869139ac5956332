#include <gmock/gmock.h>

#include "io/resume_record.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

/// Sixty images and then gate.pgm, at which a run can be stopped.
class Interrupted : public Shell {
protected:
    void SetUp() override {
        ok("mkdir -p in set/labels; for i in $(seq 60); do\n"
           "    echo \"P2 2 2 255 $i 0 0 0\" > in/$i.pgm\n"
           "    echo '0 0.5 0.5 1 1' > set/labels/$i.txt\n"
           "done; cp set/labels/{1,gate}.txt\n"
           "echo '[[0,0],[1,0],[1,1],[0,1]]' > zones.json");
    }

    /// Kills the run once its record shows that it has done some of the images before the gate.
    void killAtGate(const std::string& words, const std::string& record) const {
        EXPECT_EQ(run("rm -f gate.pgm; mkfifo gate.pgm; texelscope " + words +
                      " --threads 1 & pid=$!\n"
                      "until grep -qsE '^done [0-9]+ [0-9]+ ([5-9]|[1-6][0-9]) ' " +
                      record +
                      "; do sleep 0.01; done\n"
                      "kill -KILL $pid; rm gate.pgm; cp in/1.pgm gate.pgm; wait $pid")
                      .status,
                  137);
    }

    /// Returns the notices.
    std::string resumeTable(const std::string& words) const {
        const Outcome outcome = run("texelscope " + words + " -o table.csv --resume");
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(text("table.csv"), run("texelscope " + words).out);
        EXPECT_FALSE(exists("table.csv.resume"));
        return outcome.err;
    }

    void copyFixture(const std::string& name) const {
        ok("cp '" + sourcePath("tests/fixtures/" + name) + "'/* .");
    }

    const std::string labelled = "measure in gate.pgm --regions set/labels";
    const std::string ofFixtures = "measure in --regions zones.json -f invert";
    const std::string filter = "filter in gate.pgm -f invert -o out";
    const std::string firstImages = "stat -c '%n %i %y' out/[1-4].pgm";
};

TEST_F(Interrupted, AnImageThatHasChangedIsDoneAgain) {
    killAtGate("sum in gate.pgm -o table.csv", "table.csv.resume");
    ok("touch -r in/3.pgm time; echo 'P2 2 2 255 9 0 0 0' > in/3.pgm; touch -r time in/3.pgm");
    EXPECT_THAT(resumeTable("sum in gate.pgm"), HasSubstr("in/3.pgm: changed"));
}

TEST_F(Interrupted, AClassListThatHasChangedOrAppearedIsNoticed) {
    for (const std::string name : {"cell", "nucleus"}) {
        killAtGate(labelled + " -o table.csv", "table.csv.resume");
        folder.write("set/data.yaml", "names: [" + name + "]\n");
        EXPECT_THAT(resumeTable(labelled), HasSubstr("data.yaml: changed"));
        EXPECT_EQ(column(text("table.csv"), "region"), Row(61, name));
        ok("rm table.csv");
    }
    killAtGate(labelled + " -o table.csv", "table.csv.resume");
    folder.write("set/labels/classes.txt", "wall\n");
    EXPECT_THAT(fails(2, "texelscope " + labelled + " -o table.csv --resume"),
                HasSubstr("classes.txt has changed"));
}

TEST_F(Interrupted, ALabelFileOfAnyFormatThatAppearsIsNoticed) {
    killAtGate(labelled + " -o table.csv", "table.csv.resume");
    folder.write("set/labels/1.xml", "<annotation/>\n");
    EXPECT_THAT(fails(2, "texelscope " + labelled + " -o table.csv --resume"),
                HasSubstr("other regions"));
}

TEST_F(Interrupted, ATableThatReplacesAnotherFileIsResumedBesideIt) {
    folder.write("table.csv", "notes\n");
    killAtGate("sum in gate.pgm -o table.csv", "table.csv.resume");
    EXPECT_EQ(text("table.csv"), "notes\n");
    EXPECT_EQ(resumeTable("sum in gate.pgm"), "");
    EXPECT_FALSE(exists(".table.csv.unfinished"));
}

TEST_F(Interrupted, WholeImagesAreSkipped) {
    killAtGate(filter, "out/.*.resume");
    const std::string before = ok(firstImages);
    EXPECT_THAT(fails(2, "texelscope " + filter + " -f gray --resume"), HasSubstr("other options"));
    ok("texelscope " + filter + " --resume --trace trace.json");
    EXPECT_EQ(ok(firstImages), before);
    EXPECT_LE(std::stoi(ok("grep -o '\"encode' trace.json | wc -l")), 61 - 5);
    ok("texelscope filter in gate.pgm -f invert -o whole; diff -r -x '*.tmp' out whole");
}

TEST_F(Interrupted, AnImageThatIsLostOrCutOrStaleIsMadeAgain) {
    for (const std::string damage :
         {"rm out/2.pgm", "truncate -s 3 out/2.pgm", "echo 'P2 1 1 255 7' > in/2.pgm"}) {
        killAtGate("fill in gate.pgm --regions zones.json --value 5 --outside -o out",
                   "out/.*.resume");
        const Outcome outcome =
            run(damage + "\nfor o in 'out --resume' whole; do texelscope fill in gate.pgm "
                         "--regions zones.json --value 5 --outside -o $o; done\n"
                         "diff -r -x '*.tmp' out whole; rm -r out whole");
        EXPECT_EQ(outcome.status, 0) << damage << outcome.out;
        EXPECT_THAT(outcome.err, HasSubstr("2.pgm: changed")) << damage;
    }
}

TEST_F(Interrupted, WithNoRecordOnlyImagesThatDifferAreWritten) {
    ok("cp in/1.pgm gate.pgm; texelscope " + filter + "; cp -r out whole");
    const std::string before = ok(firstImages);
    ok("rm out/7.pgm; cp in/8.pgm out; texelscope " + filter + " --resume; diff -r out whole");
    EXPECT_EQ(ok(firstImages), before);
}

TEST_F(Interrupted, ARecordOfRelease010StillResumes) {
    ok("touch -d yesterday in/*");
    copyFixture("resume-v1");
    // Its 16 rows are kept, so this goes unseen.
    ok("echo spoilt > in/2.pgm; touch -d yesterday in/2.pgm");
    const Outcome outcome = run("texelscope " + ofFixtures + " -o table.csv --resume");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(text("table.csv"),
              ok("echo 'P2 2 2 255 2 0 0 0' > in/2.pgm; texelscope " + ofFixtures));

    copyFixture("resume-v1");
    ok("touch -d '1 hour ago' table.csv.resume; echo 'P2 2 2 255 9 0 0 0' > in/2.pgm");
    EXPECT_THAT(resumeTable(ofFixtures), HasSubstr("in/2.pgm: changed"));
}

TEST_F(Interrupted, ARecordOfVersion2StillResumes) {
    copyFixture("resume-v2");
    // Its files were others, but it is whole as far as they are taken to be the same.
    const std::string log = text("table.csv.resume");
    const auto record =
        io::readResumeRecord(io::InputFile(folder / "table.csv.resume"), [&](const auto& path) {
            const std::size_t end = log.find(" " + path + "\n");
            return std::stoull(log.substr(log.rfind(' ', end - 1)));
        });
    ASSERT_TRUE(record);
    EXPECT_EQ(record->checkpoint.input, linesOf(text("table.csv")).size() - 1);
    EXPECT_EQ(record->checkpoint.tableBytes, text("table.csv").size());
    EXPECT_THAT(resumeTable(ofFixtures), HasSubstr("in/1.pgm: changed"));
}

} // namespace
} // namespace txs::test
