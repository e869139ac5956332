// Percentiles and histograms of a set, and the sum of its frames.

#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class PooledValues : public Shell {
protected:
    void SetUp() override {
        folder.write("f/a.pgm", "P2 2 1 255 200 7\n");
        folder.write("f/b.pgm", "P2 3 1 255 0 7 100\n");
        folder.write("f/c.pgm", "P2 1 1 255 50\n");
    }
};

TEST_F(PooledValues, PercentilesAreOfAllPixelsTogether) {
    // numpy.percentile([0, 7, 7, 50, 100, 200], [50, 90])
    const std::string expected = "region,type,channel,frames,median,p90\n,u8,0,3,28.5,150\n";
    EXPECT_EQ(ok("texelscope summary f --columns median,p90 --histogram h.csv"), expected);
    EXPECT_EQ(text("h.csv"), "region,type,channel,value,count\n,u8,0,0,1\n,u8,0,7,2\n,u8,0,50,1\n"
                             ",u8,0,100,1\n,u8,0,200,1\n");
    EXPECT_EQ(ok("texelscope summary f --columns median,p90 --device gl"), expected);
}

TEST_F(PooledValues, ShardsMergeToTheSameCounts) {
    const std::string whole = ok("texelscope summary f --columns p10,median --histogram all.csv");
    ok("for i in 0 1; do texelscope summary f --shard $i/2 --columns median --save $i.state; done");
    EXPECT_EQ(ok("texelscope summary --merge 1.state 0.state --columns p10,median --histogram "
                 "merged.csv"),
              whole);
    EXPECT_EQ(text("merged.csv"), text("all.csv"));

    ok("texelscope summary f --shard 1/2 --save 1.state");
    for (const std::string order : {"0.state 1.state", "1.state 0.state"}) {
        EXPECT_THAT(fails(1, "texelscope summary --columns median --merge " + order),
                    HasSubstr("which a part lacks"));
    }
}

TEST_F(PooledValues, MissingSamplesAndOtherRegionsAreLeftOut) {
    folder.write("left.json", "[[0,0],[1,0],[1,1],[0,1]]");
    const Outcome outcome = run("texelscope summary f --regions left.json --rule center --nodata 0 "
                                "--columns count,median");
    EXPECT_EQ(column(outcome.out, "count"), Row{"2"});
    EXPECT_EQ(column(outcome.out, "median"), Row{"125"});
}

TEST_F(PooledValues, FloatsHaveNoPercentileAndSaySo) {
    saveStack("f/d.tif", {2, 2, 1, SampleType::F32}, 1);
    const Outcome outcome = run("texelscope summary f --columns median");
    EXPECT_EQ(column(outcome.out, "median"), (Row{"28.5", ""}));
    EXPECT_THAT(outcome.err, HasSubstr("the f32 frames have too many values"));
}

TEST_F(PooledValues, AHistogramNeverReplacesAnInputOrTheTable) {
    EXPECT_THAT(fails(1, "texelscope summary f --histogram f/a.pgm"), HasSubstr("f/a.pgm"));
    EXPECT_EQ(text("f/a.pgm"), "P2 2 1 255 200 7\n");
    EXPECT_THAT(fails(1, "texelscope summary f --histogram t.csv -o t.csv"),
                HasSubstr("two outputs"));
}

TEST_F(PooledValues, ASumOfFramesIsExactPastAFloat) {
    folder.write("white.pgm", "P2 1 1 65535 65535\n");
    ok("texelscope projection $(seq 257 | sed s/.*/white.pgm/) --of sum -o sum.tif");
    EXPECT_EQ(sampleAt(load("sum.tif").view(), 0, 0, 0), 257.0 * 65535);
}

} // namespace
} // namespace txs::test
