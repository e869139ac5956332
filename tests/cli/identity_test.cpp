// Equal settings are equal, however they were typed and by whichever release.
#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class Identity : public Shell {
protected:
    void SetUp() override {
        ok("mkdir in; for i in $(seq 60); do echo \"P2 2 2 255 $i 0 0 0\" > in/$i.pgm; done");
    }
};

TEST_F(Identity, StatesOfEqualSettingsMerge) {
    const std::string one =
        " --nodata 9999 --objects level:value=0,min=1 -f sharpen:sigma=1,amount=2";
    ok("texelscope summary in/1.pgm --save a.json" + one + " 2>/dev/null");
    ok("texelscope summary in/2.pgm --save b.json -f sharpen:amount=2.0 --objects "
       "level:min=1,value=0.0 "
       "--nodata 9999.0 2>/dev/null");
    EXPECT_EQ(ok("texelscope summary --merge a.json b.json"),
              ok("texelscope summary in/[12].pgm" + one + " 2>/dev/null"));
    ok("texelscope summary in/3.pgm --save c.json --nodata 7");
    EXPECT_THAT(fails(1, "texelscope summary --merge a.json c.json"), HasSubstr("--nodata 7"));
}

TEST_F(Identity, AStateOfRelease020MergesHoweverItWasTyped) {
    const std::string settings = " --nodata 9 --objects level:value=0,min=1 -f gaussian --axes HWC";
    ok("texelscope summary in/20.pgm --save b.json" + settings);
    EXPECT_EQ(ok("texelscope summary --merge b.json '" +
                 sourcePath("tests/fixtures/summary-v1-typed.json") + "'"),
              ok("texelscope summary in/1.pgm in/20.pgm" + settings));
}

TEST_F(Identity, ARecordOfRelease020ResumesUnderItsOwnCommandAlone) {
    const std::string command =
        "texelscope measure in gate.pgm --columns Mean,p50 -f scale:r=2.0,factor=1 "
        "--frames 0: --threads 1";
    ok("cp in/1.pgm gate.pgm; cp '" + sourcePath("tests/fixtures/resume-v2-typed") + "'/* .");
    EXPECT_THAT(fails(2, command + " --nodata 8 -o table.csv --resume"),
                HasSubstr("other options"));
    EXPECT_EQ(run(command + " --nodata 9.0 -o table.csv --resume").status, 0);
    EXPECT_EQ(text("table.csv"), run(command + " --nodata 9").out);
}

TEST_F(Identity, ARunResumesUnderAnotherSpelling) {
    const std::string start = "texelscope measure in gate.pgm --threads 1 -o table.csv ";
    run("mkfifo gate.pgm; " + start +
        "--nodata 99 --columns mean -f scale:g=1,r=2 & pid=$!\n"
        "until grep -qsE '^done [0-9]+ [0-9]+ [1-9]' table.csv.resume; do sleep 0.01; done\n"
        "kill -KILL $pid; rm gate.pgm; cp in/1.pgm gate.pgm; wait $pid");
    EXPECT_THAT(fails(2, start + "--nodata 98 --columns mean -f scale:g=1,r=2 --resume"),
                HasSubstr("other options"));
    ok(start + "-f scale:r=2.0,g=1 --columns MEAN --nodata 99.0 --resume");
    EXPECT_EQ(linesOf(text("table.csv")).size(), 62U);
}

TEST_F(Identity, AProjectsOptionsApplyUnlessOthersAreTyped) {
    const auto project = [&](const std::string& options) {
        folder.write(
            "p.json",
            R"({"format": "texelscope-project", "version": 3, "image": "in/8.pgm", "options": )" +
                options + "}");
    };
    project(R"({"nodata": 0, "columns": "count,mean", "positions": true, "no_orient": false})");
    EXPECT_THAT(run("texelscope run p.json").out, testing::EndsWith(",0,,0,1,8\n"));
    EXPECT_THAT(ok("texelscope run p.json --nodata none"), testing::EndsWith(",0,,0,4,2\n"));
    project(R"({"max_pixels": 99999999999})");
    EXPECT_THAT(fails(1, "texelscope run p.json"),
                HasSubstr("p.json: a project has no option 'max_pixels'"));
    project(R"({"projection": "median"})");
    EXPECT_THAT(fails(1, "texelscope run p.json"),
                HasSubstr("p.json: among its options, `projection` takes"));
}

} // namespace
} // namespace txs::test
