// Inputs that are several files: channels that were saved apart, and patterns.

#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ChannelFiles : public Shell {
protected:
    void savePixel(const std::string& name, int value) const {
        folder.write(name, "P2 1 1 255 " + std::to_string(value) + "\n");
    }
    void savePlate() const {
        for (const int well : {1, 2, 10}) {
            const std::string start = "plate/A" + std::to_string(well);
            savePixel(start + "_DAPI.pgm", well);
            savePixel(start + "_GFP.pgm", 100 + well);
            savePixel(start + "_Cy5.pgm", 200 + well);
        }
    }
};

TEST_F(ChannelFiles, BecomeOneImageInTheOrderOfTheWords) {
    savePlate();
    const std::string table =
        ok("texelscope measure plate --channel-files GFP,DAPI --columns sum,channel_name");
    EXPECT_EQ(column(table, "sum"), (Row{"101", "1", "102", "2", "110", "10"}));
    EXPECT_EQ(column(table, "channel_name")[1], "DAPI");
    EXPECT_EQ(column(table, "file").back(), "plate/A10_GFP.pgm");
    EXPECT_EQ(column(ok("texelscope sum plate/* --channel-files 'gfp, dapi' --shard 1/3"), "sum"),
              (Row{"101", "1"}));
    EXPECT_EQ(column(ok("texelscope sum plate/A2_Cy5.pgm --channel-files dapi,cy5"), "sum"),
              (Row{"2", "202"}));
}

TEST_F(ChannelFiles, ServeTheObjectsThatRegionsListsOrConverts) {
    folder.write("plate/a_DAPI.pgm", "P2 3 1 255 9 0 0\n");
    folder.write("plate/a_GFP.pgm", "P2 3 1 255 0 9 9\n");
    const std::string how = " --channel-files DAPI,GFP --objects level:value=5,channel=GFP";
    EXPECT_EQ(column(ok("texelscope regions plate/a_DAPI.pgm" + how), "count"), Row{"2"});
    run("texelscope regions plate -o found --to geojson" + how);
    EXPECT_EQ(ok("ls found"), "a_DAPI.geojson\n");
    EXPECT_EQ(column(ok("texelscope regions found/a_DAPI.geojson"), "count"), Row{"2"});
}

TEST_F(ChannelFiles, MayLieInFoldersOfTheirOwn) {
    savePixel("run/ch1/a_ch1.pgm", 1);
    savePixel("run/ch10/a_ch10.pgm", 10);
    savePixel("run/ch2/a_ch2.pgm", 2);
    ok("texelscope filter run --channel-files ch10,ch1 -f invert -o out --ext .tif");
    EXPECT_EQ(column(ok("texelscope sum out"), "file"), Row(2, "out/ch10/a_ch10.tif"));
    EXPECT_EQ(column(ok("texelscope sum out"), "sum"), (Row{"245", "254"}));
}

TEST_F(ChannelFiles, ASetThatLacksAFileOrDiffersFailsAlone) {
    savePlate();
    ok("rm plate/A1_DAPI.pgm");
    folder.write("plate/A2_GFP.pgm", "P2 2 1 255 1 1\n");
    const Outcome outcome = run("texelscope sum plate --channel-files DAPI,GFP");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(column(outcome.out, "sum"), (Row{"10", "110"}));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("plate/A1_DAPI.pgm is missing"), HasSubstr("2x1")));
}

TEST_F(ChannelFiles, WordsThatFitTwiceOrNotAtAllAreRefused) {
    for (const char* name : {"s1_w1.pgm", "s1_w2.pgm", "s2_w1.pgm", "s2_w2.pgm"}) {
        savePixel(name, 1);
    }
    EXPECT_THAT(fails(1, "texelscope sum s1_w1.pgm --channel-files 1,2"), HasSubstr("two ways"));
    EXPECT_THAT(fails(1, "texelscope sum . --channel-files red,green"),
                HasSubstr("none of the words"));
    EXPECT_THAT(run("texelscope sum . typo.png --channel-files w1,w2").err, HasSubstr("typo.png"));
    EXPECT_THAT(fails(2, "texelscope sum . --channel-files w1,W1"), HasSubstr("different words"));
}

TEST_F(ChannelFiles, PatternsAreExpandedInNaturalOrder) {
    savePlate();
    EXPECT_EQ(column(ok("texelscope sum 'plate/*_DAPI.pgm'"), "sum"), (Row{"1", "2", "10"}));
    const Outcome range = run("texelscope sum 'plate/A{1..3}_GFP.pgm'");
    EXPECT_EQ(column(range.out, "sum"), (Row{"101", "102"}));
    EXPECT_THAT(range.err, HasSubstr("plate/A3_GFP.pgm"));
    EXPECT_THAT(fails(1, "texelscope sum 'plate/*.tif'"), HasSubstr("matches"));
    EXPECT_THAT(fails(1, "texelscope sum '{0..99999}{0..99999}'"), HasSubstr("at most"));
    savePixel("odd[1].pgm", 9);
    EXPECT_EQ(column(ok("texelscope sum 'odd[1].pgm'"), "sum"), Row{"9"});
}

} // namespace
} // namespace txs::test
