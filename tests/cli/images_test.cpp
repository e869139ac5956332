#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "shell.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Images : public Shell {
protected:
    void SetUp() override { folder.write("z.json", "[[2,2],[5,2],[5,5],[2,5]]"); }

    static Image inverted(const Image& image) {
        Image result = Image::copyOf(image.view());
        for (std::byte& byte : result.samples()) {
            byte = ~byte;
        }
        return result;
    }
};

TEST_F(Images, FoldersKeepTheirLayoutAndFormats) {
    const Image image = randomImage({9, 7, 3}, 1);
    save("in/a.png", image);
    save("in/deep/er/b.BMP", image);
    for (const std::string device : {"cpu", "gl"}) {
        ok("device=" + device + "; texelscope filter in -f invert -o $device --device $device");
        EXPECT_TRUE(samePixels(load(device + "/a.png").view(), inverted(image).view()));
        EXPECT_TRUE(samePixels(load(device + "/deep/er/b.BMP").view(), inverted(image).view()));
    }
    EXPECT_EQ(ok("texelscope filter in -f invert -o t --ext tif; find t -type f | sort"),
              "t/a.tif\nt/deep/er/b.tif\n");
}

TEST_F(Images, AStackIsWrittenInOrder) {
    const auto frames = saveStack("s.tif", {40, 30, 1, SampleType::U16}, 120);
    for (const std::string device : {"cpu", "gl"}) {
        ok("texelscope filter s.tif -f invert --threads 4 -o out.npy --device " + device);
        const auto written = io::openImage(folder / "out.npy");
        ASSERT_EQ(written->info().frames, frames.size());
        Image frame;
        for (std::size_t index = 0; index < frames.size(); ++index) {
            written->read(index, frame);
            ASSERT_TRUE(samePixels(frame.view(), inverted(frames[index]).view())) << index;
        }
    }
}

TEST_F(Images, FillMakesAlphaOpaqueAndFilterKeepsToTheRegions) {
    save("a.png", filled({8, 8, 4}, 10));
    const auto sums = [&](const std::string& words) {
        return column(ok("texelscope " + words + " -o b.png; texelscope sum b.png"), "sum");
    };
    EXPECT_EQ(sums("fill a.png --regions z.json --value 0"), (Row{"480", "480", "480", "4560"}));
    EXPECT_EQ(sums("fill a.png --regions z.json --value 0,1,2,3 --outside"),
              (Row{"160", "208", "256", "304"}));
    EXPECT_EQ(sums("filter a.png --regions z.json -f scale:r=2 --stage fragment"),
              (Row{"800", "640", "640", "640"}));
    EXPECT_THAT(fails(1, "texelscope fill a.png --regions z.json --value 300 -o c.png"),
                HasSubstr("255"));

    save("f.npy", filled({8, 8, 1, SampleType::F32}, 0));
    ok("texelscope fill f.npy --regions z.json --value -1.5 -o g.npy");
    EXPECT_EQ(totalOf(load("g.npy"), 0, {0, 0, 8, 8}), -24);
}

TEST_F(Images, AUsersShaderRunsAndItsErrorNamesTheLine) {
    save("a.png", filled({8, 8}, 10));
    folder.write("s.glsl", "uniform float gain = 2.0;\n"
                           "vec4 shade(ivec2 p) { return pixel(p) * gain; }\n");
    EXPECT_EQ(column(ok("texelscope sum a.png -f shader:file=s.glsl,gain=3"), "mean"), Row{"30"});
    EXPECT_THAT(fails(2, "texelscope sum a.png -f shader:file=s.glsl,loss=3"), HasSubstr("loss"));
    folder.write("s.glsl", "vec4 shade(ivec2 p) {\n    return nothing;\n}\n");
    EXPECT_THAT(fails(1, "texelscope sum a.png a.png -f shader:file=s.glsl"),
                HasSubstr("s.glsl:2"));
}

TEST_F(Images, NoCommandWritesOverAnInput) {
    // As a mask it covers neither all nor nothing, which would get a notice too.
    Image partly = filled({8, 8}, 1);
    partly.samples<std::uint8_t>()[0] = 0;
    save("in/a.png", partly);
    save("in/b.png", filled({8, 8}, 2));
    ok("ln -s in/a.png soft.png; ln in/a.png hard.png; ln -s in alias; echo in/a.png > list.txt\n"
       "texelscope regions z.json -o p.json");
    const std::string fingerprint = "cksum in/* z.json p.json list.txt";
    const std::string before = ok(fingerprint);
    for (const std::string words :
         {"filter in/a.png -f invert -o in/a.png", "filter in/a.png -f invert -o soft.png",
          "filter soft.png -f invert -o ./in/../in/a.png", "filter in/a.png -f invert -o hard.png",
          "filter in -f invert -o alias", "filter in -f invert -o in --shard 1/2",
          "fill in/b.png --mask in/a.png --value 0 -o in/a.png", "sum in -o in/b.png",
          "sum in --trace in/b.png", "sum --list list.txt -o list.txt",
          "measure in --regions z.json -o z.json", "run p.json in -o p.json",
          "run p.json in --images in", "mask --regions z.json --like in/a.png -o in/a.png",
          "regions z.json -o z.json", "view in/a.png --screenshot in/a.png"}) {
        EXPECT_THAT(fails(1, "texelscope " + words), HasSubstr("write over")) << words;
    }
    fails(1, "texelscope filter in/a.png -f invert -o new/../in/");
    fails(1, "texelscope mask --regions . --size 8x8 -o in/a.png");
    EXPECT_EQ(ok(fingerprint), before);
}

TEST_F(Images, TwoOutputsWithOneNameAreRefusedBeforeAnyIsWritten) {
    save("x/a.png", filled({8, 8}, 1));
    save("x/a.bmp", filled({8, 8}, 2));
    save("y/a.png", filled({8, 8}, 3));
    EXPECT_THAT(fails(1, "texelscope filter x/a.png y/a.png -f invert -o out"),
                AllOf(HasSubstr("x/a.png"), HasSubstr("y/a.png")));
    EXPECT_THAT(fails(1, "texelscope filter x -f invert -o out --ext png"), HasSubstr("a.bmp"));
    EXPECT_FALSE(exists("out"));
}

TEST_F(Images, ATraceDoesNotReplaceTheTableUnderAnotherSpelling) {
    save("a.png", filled({8, 8}, 1));
    EXPECT_THAT(fails(1, "texelscope sum a.png -o t.csv --trace ./t.csv"),
                HasSubstr("two outputs"));
}

TEST_F(Images, AMaskIsNeverWrittenAsJpeg) {
    EXPECT_THAT(fails(1, "texelscope mask --regions z.json --size 8x8 -o m.jpg"),
                HasSubstr("lossy"));
    EXPECT_FALSE(exists("m.jpg"));
}

TEST_F(Images, AnOutputsExtensionMayBeInAnyLetterCase) {
    save("a.png", filled({8, 8}, 1));
    ok("texelscope filter a.png -f invert --ext png -o B.PNG; texelscope sum B.PNG -o T.JSONL");
    EXPECT_THAT(text("T.JSONL"), HasSubstr("\"mean\":254"));
}

TEST_F(Images, ANumberHasOneSignAndMustFitTheSamples) {
    save("f.npy", filled({8, 8, 1, SampleType::F32}, 0));
    const std::string fill = "texelscope fill f.npy --regions z.json -o g.npy --value ";
    fails(2, fill + "+-2");
    fails(2, "texelscope sum f.npy -f scale:factor=+-2");
    EXPECT_THAT(fails(1, fill + "1e39"), HasSubstr("does not fit f32"));
    ok(fill + "inf");
    ok(fill + "' +2'");
    EXPECT_EQ(totalOf(load("g.npy"), 0, {0, 0, 8, 8}), 32);
}

TEST_F(Images, AnEmptyListOfPolygonsHoldsNoRegions) {
    save("a.png", filled({8, 8}, 1));
    folder.write("none.json", "[]");
    EXPECT_EQ(linesOf(ok("texelscope measure a.png --regions none.json")).size(), 1U);
    EXPECT_THAT(fails(0, "texelscope fill a.png --regions none.json --value 3 --outside -o b.png"),
                testing::HasSubstr("no region touches"));
    EXPECT_EQ(totalOf(load("b.png"), 0, {0, 0, 8, 8}), 192);
}

TEST_F(Images, AFailedWriteLeavesTheOldFileAndNothingElse) {
    save("big.png", randomImage({200, 200, 3}, 1));
    save("deep.png", filled({8, 8, 1, SampleType::U16}, 1));
    saveStack("s.npy", {64, 64}, 30);
    for (const std::string name : {"old.png", "old.jpg", "old.npy"}) {
        folder.write("out/" + name, "old");
    }
    fails(1, "texelscope filter deep.png -f invert -o out/old.jpg");
    fails(1, "texelscope filter s.npy -f invert -o out/old.png");
    fails(1, "ulimit -f 16; texelscope filter big.png -f invert -o out/old.png");
    fails(1, "ulimit -f 16; texelscope filter s.npy -f invert -o out/old.npy");
    EXPECT_EQ(ok("ls -A out; cat out/*"), "old.jpg\nold.npy\nold.png\noldoldold");
}

} // namespace
} // namespace txs::test
