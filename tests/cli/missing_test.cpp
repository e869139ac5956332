#include <cmath>
#include <filesystem>

#include <gmock/gmock.h>

#include "io/image/image_writer.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class MissingOn : public Shell, public testing::WithParamInterface<std::string> {
protected:
    /// 10x10 of 50, but for a top row that is marked as missing.
    void saveWithGap(const std::string& name, SampleType type, double nodata = 7) const {
        Image image = filled({10, 10, 1, type}, 50);
        copyPixels(filled({10, 1, 1, type}, type == SampleType::F32 ? NAN : nodata).view(),
                   image.view().crop({0, 0, 10, 1}));
        io::writeImage(folder / name, image.view(), {.nodata = nodata});
    }

    Outcome on(const std::string& arguments) const {
        Outcome outcome = run("texelscope " + arguments + " --device " + GetParam());
        EXPECT_EQ(outcome.status, 0) << arguments << outcome.err;
        return outcome;
    }

    void SetUp() override {
        folder.write("z.json", "[[0,0],[3,0],[3,3],[0,3]]");
        ok("cp '" + sourcePath("tests/unit/image_io/files") + "'/{nodata,mask_page}.tif .");
        saveWithGap("gap.tif", SampleType::U16);
    }
};

using MissingOnAny = MissingOn;
INSTANTIATE_TEST_SUITE_P(Device, MissingOn, testing::Values("cpu", "gl"));

TEST_P(MissingOn, TheyAreInNoFigure) {
    for (const std::string command : {"sum", "measure"}) {
        const Outcome outcome = on(command + " nodata.tif mask_page.tif gap.tif");
        EXPECT_THAT(column(outcome.out, "count"), ElementsAre("90", "90", "90"));
        EXPECT_THAT(column(outcome.out, "mean"), Each("50"));
        EXPECT_THAT(linesOf(outcome.err),
                    AllOf(testing::SizeIs(3), Each(HasSubstr("--nodata none"))));
    }
    EXPECT_THAT(csvRows(on("measure gap.tif --regions z.json").out).at(1),
                ElementsAre("gap.tif", "0", "1", "0", "12", "600", "50", "50", "50", "0"));
    EXPECT_THAT(column(on("sum gap.tif mask_page.tif --nodata none").out, "count"), Each("100"));
    EXPECT_THAT(column(on("sum gap.tif --nodata 50").out, "sum"), ElementsAre("70"));
}

TEST_P(MissingOn, EachChannelAndFrameHasItsOwn) {
    const std::vector<Image> frames = saveStack("s.npy", {40, 30, 3}, 6);
    Row counts;
    for (const Image& frame : frames) {
        for (std::size_t channel = 0; channel < 3; ++channel) {
            int count = 0;
            for (std::size_t at = channel; at < frame.samples().size(); at += 3) {
                count += frame.samples<std::uint8_t>()[at] != 9 ? 1 : 0;
            }
            counts.push_back(std::to_string(count));
        }
    }
    EXPECT_EQ(column(on("sum s.npy --nodata 9").out, "count"), counts);
    EXPECT_EQ(column(on("measure s.npy --nodata 9").out, "count"), counts);
}

TEST_P(MissingOn, AResultThatReadOneIsMissingToo) {
    saveWithGap("floats.tif", SampleType::F32);
    const Outcome blurred = on("measure gap.tif floats.tif -f median");
    EXPECT_THAT(column(blurred.out, "count"), ElementsAre("80", "80"));
    EXPECT_THAT(blurred.err, HasSubstr("widens"));
    // On its own, a threshold makes NaN into 0.
    EXPECT_THAT(column(on("sum floats.tif -f threshold:level=1").out, "count"), ElementsAre("90"));

    on("filter gap.tif floats.tif -f median --regions z.json -o inside");
    EXPECT_THAT(column(on("sum inside").out, "count"), ElementsAre("86", "86"));
    on("fill gap.tif --regions z.json --value 1 -o filled.tif");
    EXPECT_THAT(column(on("sum filled.tif").out, "sum"), ElementsAre("3916"));
    EXPECT_THAT(column(on("sum filled.tif").out, "count"), ElementsAre("94"));
}

TEST_P(MissingOn, AnOutputKeepsThemOrSaysThatItCannot) {
    on("filter gap.tif -f invert -o inverted.tif");
    EXPECT_THAT(column(on("sum inverted.tif").out, "mean"), ElementsAre("65485"));
    EXPECT_THAT(on("filter gap.tif -f invert -o inverted.png").err, HasSubstr("with --nodata 7"));
    EXPECT_THAT(on("filter mask_page.tif -f invert -o m.png").err, HasSubstr("does not mark"));
    on("filter mask_page.tif -f invert -o m.tif");
    // No u8 is 300, and a float's own value is lost once it is NaN.
    saveWithGap("high.tif", SampleType::U16, 300);
    saveWithGap("floats.tif", SampleType::F32);
    on("filter high.tif floats.tif -f convert:type=u8 -o bytes");
    EXPECT_THAT(column(on("sum m.tif bytes").out, "count"), ElementsAre("90", "90", "90"));
    EXPECT_THAT(on("fill gap.tif --regions z.json --value 7 -o clash.tif").err,
                HasSubstr("will be read as missing"));
}

TEST_P(MissingOn, AResultThatHasTheNodataValueIsNotMissing) {
    // 50 and then 200, under a top row that is missing.
    Image image = filled({1100, 10}, 200);
    copyPixels(filled({600, 10}, 50).view(), image.view().crop({0, 0, 600, 10}));
    copyPixels(filled({1100, 1}, 0).view(), image.view().crop({0, 0, 1100, 1}));
    const auto saveStack = [&](const std::string& name, const std::vector<ImageView>& frames) {
        const auto writer =
            io::createImage(folder / name, image.format(), frames.size(), {.nodata = 0});
        for (const ImageView frame : frames) {
            writer->append(frame);
        }
        writer->finish();
    };
    const Image bright = filled({1100, 10}, 200);
    saveStack("one.tif", {image.view()});
    saveStack("early.tif", {image.view(), bright.view()});
    saveStack("late.tif", {bright.view(), image.view()});

    const std::string threshold = " -f threshold:level=100 ";
    on("filter one.tif early.tif" + threshold + "-o whole");
    on("filter late.tif" + threshold + "--max-pixels 6000 -o tiled.tif");
    const std::string table = on("sum whole/one.tif whole/early.tif tiled.tif").out;
    EXPECT_THAT(column(table, "count"), ElementsAre("9900", "9900", "11000", "11000", "9900"));
    EXPECT_EQ(column(table, "sum").at(0), std::to_string(500 * 9 * 255));

    const Outcome late = run("texelscope filter late.tif" + threshold + "-o late-out.tif");
    EXPECT_EQ(late.status, 1);
    EXPECT_THAT(late.err, AllOf(HasSubstr("late.tif"), HasSubstr("convert:type=f32")));
    EXPECT_FALSE(std::filesystem::exists(folder / "late-out.tif"));
}

TEST_P(MissingOn, TheyAreInNoObjectOrLevel) {
    Image image = filled({10, 10}, 10);
    copyPixels(filled({3, 2}, 20).view(), image.view().crop({1, 1, 3, 2}));
    copyPixels(filled({10, 4}, 255).view(), image.view().crop({0, 6, 10, 4}));
    save("a.png", image);
    EXPECT_THAT(column(on("measure a.png --objects otsu --nodata 255").out, "sum"),
                ElementsAre("120"));
}

TEST_F(MissingOnAny, EveryMethodLeavesThemOut) {
    saveWithGap("gap.tif", SampleType::U16, 60000);
    for (const std::string method : {"reduce", "atomic", "pyramid", "mipmap", "sample"}) {
        const std::string table = run("texelscope sum gap.tif --method " + method).out;
        EXPECT_NEAR(std::stod(column(table, "mean").at(0)), 50, 1e-3) << method;
        EXPECT_NEAR(std::stod(column(table, "count").at(0)), 90, 1) << method;
    }
}

TEST_F(MissingOnAny, TheValueIsChecked) {
    EXPECT_THAT(fails(2, "texelscope sum gap.tif --nodata some"), HasSubstr("--nodata"));
    EXPECT_THAT(run("texelscope sum gap.tif --nodata -1").err,
                HasSubstr("no u16 sample can be -1"));
}

} // namespace
} // namespace txs::test
