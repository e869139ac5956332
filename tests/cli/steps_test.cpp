// crop and subtract, with all that has to follow them.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class StepsOn : public Shell, public testing::WithParamInterface<std::string> {
protected:
    std::string on(const std::string& arguments) const {
        const Outcome outcome = run("texelscope " + arguments + " --device " + GetParam());
        EXPECT_EQ(outcome.status, 0) << arguments << outcome.err;
        return outcome.out;
    }
};

INSTANTIATE_TEST_SUITE_P(Device, StepsOn, testing::Values("cpu", "gl"));

TEST_P(StepsOn, RegionsAreInTheInputsPositionsAndFollowACrop) {
    const Image image = randomImage({40, 30}, 1);
    save("a.png", image);
    folder.write("z.json", "[[10,8],[20,8],[20,18],[10,18]]");
    for (const std::string rule : {"center", "coco"}) {
        const std::string table = on("measure a.png --regions z.json -f crop:x=14,y=5,height=11 "
                                     "--columns sum,centroid_x,centroid_y --rule " +
                                     rule);
        EXPECT_EQ(std::stod(column(table, "sum").at(0)), totalOf(image, 0, {14, 8, 6, 8}));
        EXPECT_THAT(column(table, "centroid_x"), ElementsAre("3"));
        EXPECT_THAT(column(table, "centroid_y"), ElementsAre("7"));
    }
    on("filter a.png -f crop:x=14,y=5,height=11 -o cut.png");
    EXPECT_TRUE(samePixels(load("cut.png").view(), image.view().crop({14, 5, 26, 11})));
    EXPECT_THAT(fails(2, "texelscope filter a.png -f crop:x=1 --regions z.json -o o.png"),
                HasSubstr("cannot be limited to regions"));
}

TEST_P(StepsOn, MissingSamplesFollowACropAndComeFromAFurtherImage) {
    Image image = filled({10, 10, 1, SampleType::U16}, 50);
    copyPixels(filled({10, 2, 1, SampleType::U16}, 7).view(), image.view().crop({0, 3, 10, 2}));
    io::writeImage(folder / "gap.tif", image.view(), {.nodata = 7});
    save("whole.tif", filled(image.format(), 80));
    const std::string cut = on("sum gap.tif -f crop:x=6,y=4,height=3");
    EXPECT_THAT(column(cut, "count"), ElementsAre("8"));
    EXPECT_THAT(column(cut, "sum"), ElementsAre("400"));
    const std::string less = on("sum whole.tif -f subtract:with=gap.tif");
    EXPECT_THAT(column(less, "count"), ElementsAre("80"));
    EXPECT_THAT(column(less, "mean"), ElementsAre("30"));
}

TEST_P(StepsOn, PreviousIsTheFrameBeforeWhateverTheSliceOrTheShard) {
    const std::vector<Image> frames = saveStack("s.npy", {20, 9}, 7);
    Row expected{"0"};
    for (std::size_t frame = 1; frame < frames.size(); ++frame) {
        int total = 0;
        for (std::size_t i = 0; i < 180; ++i) {
            total += std::max(0, frames[frame].samples<std::uint8_t>()[i] -
                                     frames[frame - 1].samples<std::uint8_t>()[i]);
        }
        expected.push_back(std::to_string(total));
    }
    const std::string step = " -f subtract:with=previous";
    EXPECT_EQ(column(on("sum s.npy" + step), "sum"), expected);
    EXPECT_THAT(column(on("sum s.npy --frames 2::3" + step), "sum"),
                ElementsAre(expected[2], expected[5]));
    saveFrames("f", 4);
    EXPECT_THAT(column(on("sum f" + step), "mean"), ElementsAre("0", "1", "1", "1"));
    EXPECT_THAT(column(on("sum f --shard 1/2" + step), "mean"), ElementsAre("1", "1"));
}

using Steps = Shell;

TEST_F(Steps, PreviousIsReachedInASlicedStackInAnArchive) {
    saveStack("a.npy", {20, 9}, 7);
    saveStack("b.npy", {9, 20}, 6);
    const std::string steps = " -f gaussian -f difference:with=previous -f threshold:level=9";
    const Row a = column(ok("texelscope sum a.npy" + steps), "sum");
    const Row b = column(ok("texelscope sum b.npy" + steps), "sum");
    ok("tar cf plain.tar a.npy b.npy && tar czf packed.tgz a.npy b.npy");
    const std::string sliced = "texelscope sum --frames 2::3" + steps + " ";
    for (const char* archive : {"plain.tar", "packed.tgz"}) {
        EXPECT_THAT(column(ok(sliced + archive), "sum"), ElementsAre(a[2], a[5], b[2], b[5]));
    }
}

TEST_F(Steps, AFurtherImageIsCheckedAndNeverWrittenOver) {
    save("a.png", filled({8, 8}, 9));
    save("dark.png", filled({8, 8}, 2));
    save("small.png", filled({4, 8}, 2));
    saveStack("s.npy", {8, 8}, 2);
    const std::string command = "texelscope filter a.png -f subtract:with=";
    EXPECT_THAT(fails(1, command + "dark.png -o dark.png"), HasSubstr("write over an input"));
    EXPECT_THAT(fails(1, command + "lost.png -o o.png"), HasSubstr("lost.png"));
    EXPECT_THAT(fails(1, command + "s.npy -o o.png"), HasSubstr("s.npy: it has 2 frames"));
    EXPECT_THAT(fails(1, command + "small.png -o o.png"), HasSubstr("small.png is 4x8"));
    EXPECT_TRUE(samePixels(load("dark.png").view(), filled({8, 8}, 2).view()));
}

TEST_F(Steps, SummariesMergeByTheFurtherImagesContent) {
    save("a.png", filled({8, 8}, 9));
    save("dark.png", filled({8, 8}, 2));
    save("same.png", filled({8, 8}, 2));
    save("other.png", filled({8, 8}, 3));
    for (const std::string name : {"dark", "same", "other"}) {
        ok(fmt::format("cp a.png {0}_a.png; texelscope summary {0}_a.png --save {0}.json -f "
                       "subtract:with={0}.png",
                       name));
    }
    EXPECT_THAT(column(ok("texelscope summary --merge dark.json same.json"), "mean"),
                ElementsAre("7"));
    EXPECT_THAT(fails(1, "texelscope summary --merge dark.json other.json"), HasSubstr("subtract"));
}

TEST_F(Steps, ACropKeepsItsPlaceOnTheMap) {
    ok("cp " + sourcePath("tests/cli/files/geo.tif") + " .");
    ok("texelscope filter geo.tif -f crop:x=2,y=3 -o cut.tif");
    const auto toMap = [&](const char* name) {
        return io::openImage(folder / name)->info().metadata.georeference.value().toMap().value();
    };
    const auto [a, b, c, d, e, f] = toMap("geo.tif");
    EXPECT_THAT(toMap("cut.tif"),
                testing::Pointwise(testing::DoubleEq(),
                                   std::array{a, b, c + 2 * a + 3 * b, d, e, f + 2 * d + 3 * e}));
}

TEST_F(Steps, BooleansAreThresholdedBetweenFalseAndTrue) {
    std::string header = "{'descr': '|b1', 'fortran_order': False, 'shape': (1, 3)}";
    header.resize(117, ' ');
    folder.write("b.npy",
                 std::string("\x93NUMPY\1\0v\0", 10) + header + '\n' + std::string("\1\0\1", 3));
    EXPECT_THAT(column(ok("texelscope sum b.npy -f threshold"), "sum"), ElementsAre("510"));
    EXPECT_THAT(column(ok("texelscope sum b.npy -f scale:factor=100 -f threshold"), "sum"),
                ElementsAre("0"));
}

} // namespace
} // namespace txs::test
