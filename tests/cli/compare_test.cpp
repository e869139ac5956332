#include <cmath>

#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Compare : public Shell {
protected:
    /// 16x12, flat but for one sample at x 7, y 2.
    void saveSpotted(const std::string& name, int channels, SampleType type, double flat,
                     double spot) const {
        Image image = filled({16, 12, channels, type}, flat);
        withSampleType(type, [&]<typename Sample>(Sample) {
            image.view().row<Sample>(2)[7 * channels] = static_cast<Sample>(spot);
        });
        save(name, image);
    }
};

TEST_F(Compare, GivesScikitImagesFigures) {
    const std::string files = sourcePath("tests/cli/files/compared");
    const std::vector<Row> expected = csvRows(slurp(files + ".csv"));
    ASSERT_EQ(expected.size(), 7U);
    for (std::size_t at = 1; at < expected.size(); ++at) {
        const Row& theirs = expected[at];
        const std::vector<Row> table =
            csvRows(ok("texelscope compare '" + files + "_" + theirs[0] + "'_{a,b}.npy" +
                       (theirs[0] == "bright" ? " --range 1" : "")));
        EXPECT_THAT(table[0],
                    ElementsAre("file", "frame", "channel", "max_error", "mse", "psnr", "ssim"));
        for (std::size_t figure = 2; figure < 6; ++figure) {
            const double value = std::stod(theirs[figure]);
            EXPECT_NEAR(std::stod(table.at(1 + std::stoul(theirs[1]))[figure + 1]), value,
                        1e-10 * std::abs(value))
                << theirs[0] << " " << expected[0][figure];
        }
    }
}

TEST_F(Compare, TakesSelectedRegionsObjectsAndPositions) {
    saveSpotted("a.png", 1, SampleType::U8, 10, 200);
    saveSpotted("b.png", 1, SampleType::U8, 11, 150);
    folder.write("zones.json", R"({"spot": [[5,1],[9,1],[9,4]], "calm": [[0,6],[9,6],[9,9]]})");
    const std::string compare = "texelscope compare a.png b.png ";
    EXPECT_THAT(column(ok(compare + "--regions zones.json --select calm --max-error 1"), "region"),
                ElementsAre("calm"));
    EXPECT_THAT(column(ok(compare + "--objects otsu"), "mse"), ElementsAre("2500"));

    save("a.tif", filled({16, 12, 2, SampleType::U8, true}, 5));
    save("b.tif", filled({16, 12, 2, SampleType::U8, true}, 8));
    folder.write("tied.json", R"({"format": "texelscope-project", "version": 2, "regions": [
        {"position": {"c": 2}, "parts": [{"rings": [[[0,0],[9,0],[9,9]]]}]}]})");
    EXPECT_THAT(
        column(ok("texelscope compare a.tif b.tif --regions tied.json --positions"), "channel"),
        ElementsAre("1"));
}

TEST_F(Compare, MaxErrorPassesUpToItsValueAndNamesTheWorstPixel) {
    saveSpotted("a.png", 1, SampleType::U8, 100, 100);
    saveSpotted("b.png", 1, SampleType::U8, 100, 97);
    EXPECT_THAT(ok("texelscope compare a.png a.png --max-error 0"),
                HasSubstr("\na.png,0,0,0,0,inf,1\n"));
    EXPECT_THAT(column(ok("texelscope compare a.png b.png --max-error 3"), "mse"),
                ElementsAre("0.046875"));
    const Outcome past = run("texelscope compare a.png b.png --max-error 2.5 -o d.png");
    EXPECT_EQ(past.status, 1);
    EXPECT_THAT(past.err, HasSubstr("a.png: it differs from b.png by 3 at x 7, y 2 of frame 0"));
    EXPECT_THAT(column(past.out, "max_error"), ElementsAre("3"));
    saveSpotted("expected.png", 1, SampleType::U8, 0, 3);
    EXPECT_TRUE(samePixels(load("d.png").view(), load("expected.png").view()));
    EXPECT_EQ(run("exec > >(true); wait $!; texelscope compare a.png b.png --max-error 0").status,
              1);
    for (const std::string bad : {"nan", "-1", "1,5", "inf"}) {
        fails(2, "texelscope compare a.png b.png --max-error=" + bad);
    }
    fails(2, "texelscope compare a.png");
    EXPECT_THAT(fails(1, "texelscope compare a.png b.png -o b.png"), HasSubstr("over an input"));
}

TEST_F(Compare, SidesThatDoNotMatchAreNamed) {
    save("a.png", filled({16, 12}, 51));
    save("turned.png", filled({12, 16}, 51));
    save("deep.png", filled({16, 12, 1, SampleType::U16}, 51 * 257));
    save("data.tif", filled({16, 12, 5, SampleType::U8, true}, 51));
    saveStack("stack.tif", {16, 12}, 3);
    EXPECT_THAT(fails(1, "texelscope compare a.png turned.png"),
                HasSubstr("a.png: it is 16x12 grey u8, but turned.png is 12x16 grey u8"));
    EXPECT_THAT(fails(1, "texelscope compare a.png deep.png"), HasSubstr("--normalize"));
    ok("texelscope compare a.png deep.png --normalize --max-error 0");
    EXPECT_THAT(fails(1, "texelscope compare a.png data.tif"), HasSubstr("5-channel"));
    EXPECT_THAT(fails(1, "texelscope compare a.png stack.tif"),
                HasSubstr("it has 1 frame, but stack.tif has 3"));
    EXPECT_EQ(run("texelscope compare stack.tif stack.tif --frames 5: --max-error 0").status, 1);
    EXPECT_THAT(fails(1, "texelscope compare a.png gone.png"), HasSubstr("gone.png"));
}

TEST_F(Compare, ARenderAgainstAnEncodedPictureGetsANoticeAndAFigureEncodesIt) {
    save("render.exr", filled({16, 12, 3, SampleType::F32}, 0.25));
    // IEC 61966-2-1 encodes 0.25 as 0.537.
    save("encoded.png", filled({16, 12, 3}, 137));
    EXPECT_THAT(run("texelscope compare render.exr encoded.png --normalize").err,
                HasSubstr("linear light"));
    ok("texelscope figure render.exr --bar none -o figure.png");
    ok("texelscope compare figure.png encoded.png --max-error 0");
}

TEST_F(Compare, GreyStandsForEachColourAndNoAlphaIsOpaque) {
    save("grey.png", filled({16, 12}, 200));
    saveSpotted("rgba.png", 4, SampleType::U8, 200, 210);
    const Outcome outcome = run("texelscope compare grey.png rgba.png -o d.png");
    EXPECT_THAT(column(outcome.out, "max_error"), ElementsAre("10", "0", "0", "55"));
    EXPECT_THAT(outcome.err, HasSubstr("opaque"));
    EXPECT_EQ(sampleAt(load("d.png").view(), 7, 2, 0), 10);
    EXPECT_EQ(sampleAt(load("d.png").view(), 7, 2, 3), 255 - 55);
}

TEST_F(Compare, NanAndMissingSamplesNeverPassForANumber) {
    saveSpotted("flat.exr", 1, SampleType::F32, 0.5, 0.5);
    saveSpotted("nan.exr", 1, SampleType::F32, 0.5, NAN);
    saveSpotted("inf.exr", 1, SampleType::F32, 0.5, INFINITY);
    saveSpotted("void.exr", 1, SampleType::F32, NAN, NAN);
    const Outcome told = run("texelscope compare flat.exr nan.exr -o d.exr");
    EXPECT_EQ(told.status, 0);
    EXPECT_THAT(told.err, AllOf(HasSubstr("1 sample"), HasSubstr("x 7, y 2")));
    EXPECT_TRUE(std::isnan(sampleAt(load("d.exr").view(), 7, 2, 0)));
    for (const std::string sides :
         {"flat.exr nan.exr", "nan.exr flat.exr", "flat.exr inf.exr", "void.exr void.exr"}) {
        EXPECT_EQ(run("texelscope compare " + sides + " --max-error 1e30").status, 1) << sides;
    }
    for (const std::string name : {"nan", "inf"}) {
        const Outcome same = run("texelscope compare " + name + ".exr{,} --max-error 0");
        EXPECT_EQ(same.status, 0);
        EXPECT_THAT(same.err, HasSubstr("SSIM leaves out"));
    }

    saveSpotted("a.png", 1, SampleType::U8, 100, 0);
    saveSpotted("b.png", 1, SampleType::U8, 102, 50);
    const Outcome marked = run("texelscope compare a.png b.png --nodata 0 --max-error 99 -o d.png");
    EXPECT_EQ(marked.status, 1);
    EXPECT_THAT(column(marked.out, "mse"), ElementsAre("4"));
    EXPECT_NEAR(std::stod(column(marked.out, "psnr")[0]), 20 * std::log10(255 / 2.0), 1e-12);
    EXPECT_EQ(sampleAt(load("d.png").view(), 7, 2, 0), 255);
}

TEST_F(Compare, StacksGoFrameByFrame) {
    const std::vector<Image> frames = saveStack("a.tif", {9, 8}, 4);
    save("first.png", frames[0]);
    ok("texelscope filter a.tif -f invert -o b.npy");
    const std::string table = ok("texelscope compare a.tif b.npy --frames 1::2 -o d.tif");
    EXPECT_THAT(column(table, "frame"), ElementsAre("1", "3"));
    EXPECT_THAT(column(table, "ssim"), ElementsAre("", ""));
    Image last;
    io::openImage(folder / "d.tif")->read(1, last);
    EXPECT_EQ(sampleAt(last.view(), 4, 5, 0),
              std::abs(255 - 2 * sampleAt(frames[3].view(), 4, 5, 0)));
    ok("texelscope compare a.tif first.png --frames :1 --max-error 0");
}

TEST_F(Compare, FoldersAreMatchedByNameAndAFileWithNoPartnerFails) {
    for (const auto& [name, value] : {std::pair{"new/1.png", 1},
                                      {"new/sub/1.png", 20},
                                      {"new/2.tif", 30},
                                      {"old/1.png", 1},
                                      {"old/sub/1.png", 22},
                                      {"old/2.png", 33}}) {
        save(name, filled({4, 4}, value));
    }
    const std::string table = ok("texelscope compare new old -o gaps");
    EXPECT_THAT(column(table, "file"), ElementsAre("new/1.png", "new/2.tif", "new/sub/1.png"));
    EXPECT_THAT(column(table, "max_error"), ElementsAre("0", "3", "2"));
    EXPECT_TRUE(samePixels(load("gaps/sub/1.png").view(), filled({4, 4}, 2).view()));
    EXPECT_EQ(ok("tar cf old.tar -C old .; texelscope compare new old.tar --threads 1"), table);
    ok("texelscope compare new/1.png old --max-error 0");
    EXPECT_THAT(fails(1, "texelscope compare new old -o old"), HasSubstr("over an input"));
    fails(2, "texelscope compare new old/1.png");

    ok("cp new/1.png new/added.png; cp old/1.png old/lost.png; : > new/sub/1.png");
    const Outcome outcome = run("texelscope compare new old --max-error 255");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(column(outcome.out, "file"), ElementsAre("new/1.png", "new/2.tif"));
    EXPECT_THAT(linesOf(outcome.err),
                ElementsAre(HasSubstr("new/added.png: B has no file"), HasSubstr("is empty"),
                            HasSubstr("old/lost.png: A has no file"), HasSubstr("3 of 5")));
    EXPECT_EQ(run("mkdir none; texelscope compare none none --max-error 0").status, 1);
}

TEST_F(Compare, RegionsHaveRowsOfTheirOwn) {
    saveSpotted("a.png", 1, SampleType::U8, 100, 100);
    saveSpotted("b.png", 1, SampleType::U8, 100, 96);
    folder.write("zones.json", "[[[6,1],[9,1],[9,4],[6,4]], [[0,8],[3,8],[3,11],[0,11]]]");
    const std::string table = ok("texelscope compare a.png b.png --regions zones.json");
    EXPECT_THAT(column(table, "region"), ElementsAre("1", "2"));
    EXPECT_THAT(column(table, "mse"), ElementsAre("1", "0"));
}

TEST_F(Compare, FfmpegReadsTheExrFilesThatAreWritten) {
    const Image image = randomImage({37, 41, 3, SampleType::F32}, 9);
    save("a.exr", image);
    // Its planes are green, blue and red.
    const std::string planes = ok("ffmpeg -v error -i a.exr -f rawvideo -pix_fmt gbrpf32le -");
    ASSERT_EQ(planes.size(), image.format().bytes());
    std::vector<float> green(37 * 41);
    planes.copy(reinterpret_cast<char*>(green.data()), green.size() * sizeof(float));
    for (std::size_t pixel = 0; pixel < green.size(); ++pixel) {
        ASSERT_EQ(green[pixel], image.samples<float>()[3 * pixel + 1]);
    }
}

} // namespace
} // namespace txs::test
