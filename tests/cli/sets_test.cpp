// One answer for a set: summary and projection. And a mask for each of its images.

#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Sets : public Shell {
protected:
    /// Two 8x8 images. The first has two cats and a dog over one of them, and the second a dog.
    void saveCoco() const {
        save("set/a.jpg", filled({8, 8}, 10));
        save("set/more/b.png", filled({8, 8}, 40));
        folder.write("coco.json", R"({"images": [
            {"id": 1, "file_name": "a.jpg", "width": 8, "height": 8},
            {"id": 2, "file_name": "more/b.png", "width": 8, "height": 8}],
          "categories": [{"id": 18, "name": "dog"}, {"id": 3, "name": "cat"}, {"id": 90, "name": "hen"}],
          "annotations": [
            {"id": 1, "image_id": 1, "category_id": 3, "segmentation": [[0,0, 4,0, 4,4, 0,4]]},
            {"id": 2, "image_id": 1, "category_id": 3, "segmentation": [[6,6, 8,6, 8,8, 6,8]]},
            {"id": 3, "image_id": 1, "category_id": 18, "segmentation": [[2,2, 4,2, 4,4, 2,4]]},
            {"id": 4, "image_id": 2, "category_id": 18, "segmentation": [[0,0, 6,0, 6,2, 0,2]]}]})");
    }
    double at(const std::string& name, int x, int y) const {
        return sampleAt(load(name).view(), x, y, 0);
    }
};

TEST_F(Sets, ASummaryPoolsPixelsAndNotAverages) {
    folder.write("f/a.pgm", "P2 1 1 255 255\n");
    folder.write("f/b.pgm", "P2 3 1 255 0 51 102\n");
    folder.write("f/c.pgm", "P2 1 1 65535 1000\n");
    // numpy.std([255, 0, 51, 102])
    EXPECT_EQ(ok("texelscope summary f"),
              "region,type,channel,frames,count,sum,mean,min,max,stddev\n"
              ",u8,0,2,4,408,102,0,255,95.4122633627355\n,u16,0,1,1,1000,1000,1000,1000,0\n");
    EXPECT_THAT(ok("texelscope summary f --normalize --columns mean,max,nonzero"),
                HasSubstr("\n,u8,0,2,0.4,1,3\n"));
}

TEST_F(Sets, GreyCountsInEachColourWithANotice) {
    save("f/grey.png", filled({2, 2, 2}, 10));
    save("f/rgb.png", filled({2, 2, 3}, 30));
    const Outcome outcome = run("texelscope summary f");
    EXPECT_EQ(column(outcome.out, "mean"), (Row{"20", "20", "20", "10"}));
    EXPECT_EQ(column(outcome.out, "frames"), (Row{"2", "2", "2", "1"}));
    EXPECT_THAT(linesOf(outcome.err), testing::ElementsAre(HasSubstr("grey")));
}

TEST_F(Sets, RegionsPoolByClass) {
    saveCoco();
    EXPECT_EQ(ok("texelscope summary set --regions coco.json --columns count,mean"),
              "region,type,channel,frames,count,mean\ncat,u8,0,1,20,10\ndog,u8,0,2,16,32.5\n");
}

TEST_F(Sets, ShardsMergeToTheVerySameTable) {
    for (std::uint32_t index = 0; index < 11; ++index) {
        Image image = randomImage({17, 9, 3, index < 8 ? SampleType::F32 : SampleType::U16}, index);
        for (float& sample : index < 8 ? image.samples<float>() : std::span<float>()) {
            sample = std::ldexp(sample - 0.4F, static_cast<int>(7 * index));
        }
        save("f/" + std::to_string(index) + ".tif", image);
    }
    saveStack("f/stack.npy", {5, 6, 3, SampleType::F32}, 300);
    for (const std::string device : {" --device cpu", " --device gl"}) {
        const std::string whole = ok("texelscope summary f --threads 1" + device);
        EXPECT_EQ(ok("ls -r f/* | texelscope summary --list - --threads 5" + device), whole);
        ok("for i in 0 1 2; do texelscope summary f --shard $i/3 --save $i.state" + device +
           "; done");
        EXPECT_EQ(ok("texelscope summary --merge 2.state 0.state 1.state"), whole);
        EXPECT_THAT(run("texelscope summary --merge 0.state 2.state --save two.state").err,
                    HasSubstr("shards are missing"));
        EXPECT_EQ(ok("texelscope summary --merge 1.state two.state"), whole);
    }
}

TEST_F(Sets, StatesThatDoNotBelongTogetherAreRefused) {
    saveFrames("f", 6);
    saveFrames("g", 2);
    ok("texelscope summary f --shard 0/2 --save half; texelscope summary f --shard 2/4 --save "
       "quarter\n"
       "texelscope summary g --save g.state; texelscope summary ./g/2.png --save one\n"
       "texelscope summary f -f invert --save inverted; head -c 200 half > cut");
    const auto refusal = [&](const std::string& states) {
        const Outcome outcome = run("texelscope summary --merge " + states);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_EQ(outcome.out, "");
        return outcome.err;
    };
    EXPECT_THAT(refusal("half half"), HasSubstr("each shard once"));
    EXPECT_THAT(refusal("half quarter"), HasSubstr("2/4"));
    EXPECT_THAT(refusal("g.state g.state"), HasSubstr("2 of its frames"));
    EXPECT_THAT(refusal("g.state one"), HasSubstr("1 of its frames"));
    EXPECT_THAT(refusal("g.state inverted"),
                AllOf(HasSubstr("inverted: "), HasSubstr("--filter invert")));
    EXPECT_THAT(refusal("cut"), HasSubstr("damaged"));
    EXPECT_THAT(refusal("f/1.png"), HasSubstr("no summary state"));
    EXPECT_THAT(refusal("g.state --columns nonzero"), HasSubstr("not counted"));
    EXPECT_THAT(refusal("g.state --save g.state"), HasSubstr("g.state"));
    EXPECT_THAT(fails(1, "texelscope summary f --save g/1.png"), HasSubstr("g/1.png"));
}

TEST_F(Sets, AMergeTellsOfInputsThatFailedInAPart) {
    saveFrames("f", 2);
    folder.write("f/3.png", "no picture");
    EXPECT_EQ(run("texelscope summary f --save s").status, 1);
    EXPECT_THAT(fails(1, "texelscope summary --merge s"), HasSubstr("1 input failed"));
}

TEST_F(Sets, AProjectionTakesEveryFrameOfEveryInput) {
    saveFrames("f", 5);
    const std::vector<Image> stack = saveStack("f/stack.tif", {8, 8}, 3);
    std::vector<double> samples{1, 2, 3, 4, 5};
    for (const Image& frame : stack) {
        samples.push_back(sampleAt(frame.view(), 5, 2, 0));
    }
    double sum = 0;
    double squares = 0;
    for (const double sample : samples) {
        sum += sample;
        squares += sample * sample;
    }
    ok("for of in mean max min stddev; do texelscope projection f --of $of -o $of.tif; done");
    EXPECT_EQ(at("mean.tif", 5, 2), sum / 8);
    EXPECT_EQ(at("max.tif", 5, 2), std::ranges::max(samples));
    EXPECT_EQ(at("min.tif", 5, 2), std::ranges::min(samples));
    EXPECT_NEAR(at("stddev.tif", 5, 2), std::sqrt(squares / 8 - sum * sum / 64), 1e-4);
    EXPECT_EQ(load("max.tif").format().type, SampleType::U8);
    EXPECT_THAT(fails(1, "texelscope projection f --of mean -o mean.png"), HasSubstr(".tif"));

    save("f/other.png", filled({9, 8}, 255));
    const Outcome outcome = run("texelscope projection f --of max -o most.png");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("other.png: a 9x8"), HasSubstr("8 frames only")));
    EXPECT_TRUE(samePixels(load("most.png").view(), load("max.tif").view()));
}

TEST_F(Sets, TheExtremesOfLargeFramesHaveEveryFrameAndRow) {
    // Frame n is n + 100, but for its own two rows, which are n and n + 1000.
    constexpr int frames = 37;
    const ImageFormat format{500, 16 * frames + 5, 1, SampleType::U16};
    Image highest = filled(format, frames + 99);
    Image lowest = filled(format, 100);
    const auto setRow = [&](Image& image, int y, double value) {
        copyPixels(filled(format.resized({500, 1}), value).view(),
                   image.view().crop({0, y, 500, 1}));
    };
    const auto writer = io::createImage(folder / "deep.npy", format, frames);
    for (int n = 0; n < frames; ++n) {
        Image frame = filled(format, n + 100);
        setRow(frame, 16 * n + 19, n + 1000);
        setRow(highest, 16 * n + 19, n + 1000);
        setRow(frame, 16 * n + 20, n);
        setRow(lowest, 16 * n + 20, n);
        setRow(highest, 16 * n + 20, n + 1 < frames ? frames + 99 : frames + 98);
        setRow(lowest, 16 * n + 19, n > 0 ? 100 : 101);
        writer->append(frame.view());
    }
    writer->finish();
    ok("texelscope projection deep.npy --of max -o max.npy");
    EXPECT_TRUE(samePixels(load("max.npy").view(), highest.view()));
    ok("texelscope projection deep.npy --of min -o min.npy");
    EXPECT_TRUE(samePixels(load("min.npy").view(), lowest.view()));
}

TEST_F(Sets, AProjectionAlongOneAxisKeepsTheOtherAndCanBeMeasuredDirectly) {
    const ImageFormat format{4, 3, 2, SampleType::U16, true};
    const Metadata metadata{.depth = 3,
                            .timePoints = 2,
                            .pixelSize = PixelSize{0.5, 0.25, "µm", 2},
                            .interval = 7,
                            .channels = {{"DAPI", 0x0000FF}, {"GFP", 0x00FF00}}};
    const auto writer = io::createImage(folder / "h.tif", format, 6, metadata);
    for (const double value : {1, 5, 3, 20, 10, 60}) {
        writer->append(filled(format, value).view());
    }
    writer->finish();

    ok("texelscope projection h.tif --of max --along z -o z.tif; texelscope projection h.tif --of "
       "mean --along t -o t.tif");
    const io::ImageInfo alongZ = io::openImage(folder / "z.tif")->info();
    EXPECT_EQ(alongZ.format, format);
    EXPECT_EQ(alongZ.metadata.timePoints, 2U);
    EXPECT_EQ(alongZ.metadata.interval, 7);
    EXPECT_EQ(alongZ.metadata.channels, metadata.channels);
    EXPECT_EQ(alongZ.metadata.pixelSize.value().y, 0.25);
    EXPECT_EQ(io::openImage(folder / "t.tif")->info().metadata.pixelSize, metadata.pixelSize);
    EXPECT_EQ(ok("texelscope measure t.tif --wide --columns z,mean"),
              "file,frame,z,c0_mean,c1_mean\nt.tif,0,0,10.5,10.5\nt.tif,1,1,7.5,7.5\nt.tif,2,2,31."
              "5,31.5\n");
    EXPECT_EQ(ok("texelscope measure h.tif --projection max --along z -f scale:factor=2 --wide "
                 "--columns time,max"),
              "file,frame,time,c0_max,c1_max\nh.tif,0,0,10,10\nh.tif,1,7,120,120\n");
    EXPECT_EQ(column(ok("texelscope summary h.tif --projection min"), "sum"), (Row{"12", "12"}));
    EXPECT_THAT(run("texelscope sum z.tif --projection max --along z").err, HasSubstr("one slice"));
}

TEST_F(Sets, EachImageGetsAMaskALabelImageOrAClassImage) {
    saveCoco();
    for (const std::string device : {"cpu", "gl"}) {
        ok("rm -rf m l c; mask='texelscope mask set --regions coco.json --device " + device +
           "'; $mask -o m; $mask --labels -o l; $mask --classes -o c");
        EXPECT_EQ(totalOf(load("m/a.png"), 0, {0, 0, 8, 8}), 255 * 20);
        EXPECT_EQ(totalOf(load("l/a.png"), 0, {0, 0, 8, 8}), 1 * 12 + 2 * 4 + 3 * 4);
        EXPECT_EQ(totalOf(load("c/a.png"), 0, {0, 0, 8, 8}), 3 * 16 + 18 * 4);
        EXPECT_EQ(totalOf(load("c/more/b.png"), 0, {0, 0, 8, 8}), 18 * 12);
        EXPECT_EQ(load("c/a.png").format(), (ImageFormat{8, 8}));
        EXPECT_EQ(text("c/classes.csv"), "id,name\n3,cat\n18,dog\n90,hen\n");
    }
    ok("texelscope mask set --regions coco.json --classes --select cat -o cats");
    EXPECT_EQ(totalOf(load("cats/a.png"), 0, {0, 0, 8, 8}), 3 * 20);
    ok("texelscope mask --like set/a.jpg --regions coco.json --classes -o one.png");
    EXPECT_TRUE(samePixels(load("one.png").view(), load("c/a.png").view()));
    EXPECT_THAT(fails(1, "texelscope mask set --regions coco.json --ext jpg -o j"),
                HasSubstr("lossy"));
}

TEST_F(Sets, ClassesWithoutIdsAreNumberedAlikeInEveryShard) {
    saveFrames("f", 2);
    folder.write("named/1.json",
                 R"({"shapes": [{"label": "zebra", "points": [[0,0],[3,0],[3,3]]}]})");
    folder.write("named/2.json",
                 R"({"shapes": [{"label": "ant", "points": [[0,0],[3,0],[3,3]]}]})");
    ok("texelscope mask f --regions named --classes --shard 0/2 -o n");
    EXPECT_EQ(text("n/classes.csv"), "id,name\n1,ant\n2,zebra\n");
    EXPECT_EQ(at("n/1.png", 3, 0), 2);

    folder.write("yolo/labels/1.txt", "2 0.5 0.5 0.5 0.5\n");
    folder.write("yolo/labels/2.txt", "0 0.5 0.5 0.5 0.5\n");
    ok("texelscope mask f --regions yolo/labels --classes -o bare");
    EXPECT_EQ(text("bare/classes.csv"), "id,name\n1,0\n3,2\n");
    folder.write("yolo/classes.txt", "wolf\nbear\nelk\n");
    ok("texelscope mask f --regions yolo/labels --classes -o y");
    EXPECT_EQ(text("y/classes.csv"), "id,name\n1,wolf\n2,bear\n3,elk\n");
    EXPECT_EQ(at("y/1.png", 4, 4), 3);
}

} // namespace
} // namespace txs::test
