// What follows a step that moves or picks samples.

#include <cmath>

#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;

class Moves : public Shell {
protected:
    /// Of 50, with one sample of its second channel missing, at (5, 2).
    void saveWithGap() {
        Image image = filled({12, 8, 3, SampleType::U16}, 50);
        image.view().row<std::uint16_t>(2)[3 * 5 + 1] = 7;
        io::writeImage(folder / "gap.tif", image.view(), {.nodata = 7});
    }

    Row countsAfter(const std::string& step) {
        const Outcome outcome = run("texelscope sum gap.tif -f " + step);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return column(outcome.out, "count");
    }
};

TEST_F(Moves, OnlyWhatReadsAMissingSampleIsMissing) {
    saveWithGap();
    EXPECT_THAT(countsAfter("rotate"), ElementsAre("96", "95", "96"));
    EXPECT_THAT(countsAfter("channels:order=1/0/1"), ElementsAre("95", "96", "95"));
    EXPECT_THAT(countsAfter("stains"), ElementsAre("95", "95", "95"));
    EXPECT_THAT(countsAfter("resize:factor=0.5,method=area"), ElementsAre("24", "23", "24"));
    EXPECT_THAT(countsAfter("resize:factor=0.5,method=nearest"), ElementsAre("24", "24", "24"));
    EXPECT_THAT(countsAfter("resize:factor=0.5"), ElementsAre("24", "20", "24"));
    EXPECT_THAT(countsAfter("warp:matrix=1/0/1/0/1/0"), ElementsAre("96", "95", "96"));
    EXPECT_THAT(countsAfter("warp:matrix=1/0/0.5/0/1/0"), ElementsAre("96", "94", "96"));
}

TEST_F(Moves, AFlatFieldsMeanLeavesOutItsMissingSamples) {
    saveWithGap();
    save("field.tif", filled({12, 8, 3, SampleType::U16}, 9000));
    const std::string table = run("texelscope sum field.tif -f flatfield:with=gap.tif").out;
    EXPECT_THAT(column(table, "count"), ElementsAre("96", "95", "96"));
    EXPECT_THAT(column(table, "mean"), ElementsAre("9000", "9000", "9000"));
}

TEST_F(Moves, NanIsLeftOutOnceItIsAnInteger) {
    Image image = filled({4, 4, 1, SampleType::F32}, 1);
    image.samples<float>()[3] = NAN;
    save("nan.npy", image);
    EXPECT_THAT(column(run("texelscope sum nan.npy -f convert:type=u8").out, "mean"),
                ElementsAre("255"));
}

TEST_F(Moves, ThePixelSizeAndRegionsFollow) {
    io::writeImage(folder / "a.tif", filled({40, 20}, 9).view(),
                   {.pixelSize = PixelSize{0.5, 0.25, "um"}});
    const std::string steps = " -f resize:width=20,height=80 -f rotate";
    ok("texelscope filter a.tif -o b.tif" + steps);
    const PixelSize size = *io::openImage(folder / "b.tif")->info().metadata.pixelSize;
    EXPECT_NEAR(size.x, 0.0625, 1e-9);
    EXPECT_NEAR(size.y, 1, 1e-9);
    const std::string table =
        ok("echo '[[4,2],[12,2],[12,8],[4,8]]' >r.json; texelscope measure a.tif "
           "--regions r.json --rule center --columns count,area" +
           steps);
    EXPECT_THAT(column(table, "count"), ElementsAre("96"));
    EXPECT_THAT(column(table, "area"), ElementsAre("6"));
}

} // namespace
} // namespace txs::test
