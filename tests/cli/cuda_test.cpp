// The commands on CUDA, under the stand-in for the driver that runs the kernels on the host.

#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class OnCuda : public Shell {
protected:
    const std::string standIn =
        "export LD_LIBRARY_PATH='" + buildPath("tests/cuda_on_host") + "'\n";

    void SetUp() override {
        save("a.png", randomImage({90, 70, 3}, 1));
        folder.write("z.json", "[[[3,4],[80,9.5],[30,66]],[[50,-5],[120,30],[60,60]]]");
    }
};

TEST_F(OnCuda, TablesAndImagesAreThoseOfTheCpu) {
    saveFrames("frames", 40);
    for (const char* command :
         {"sum frames", "measure a.png --regions z.json --rule coco",
          "fill a.png --regions z.json --value 1,2,3 --outside -o b.tif && cksum b.tif",
          "mask --regions z.json --like a.png --labels -o b.tif && cksum b.tif"}) {
        const auto on = [&](const std::string& device) {
            std::string line = command;
            return ok(standIn + "texelscope " + line.insert(line.find(' '), " --device " + device));
        };
        EXPECT_EQ(on("cuda:1"), on("cpu")) << command;
    }
}

TEST_F(OnCuda, IsListedCheckedAndHasARowForEachQueuedCall) {
    EXPECT_THAT(ok(standIn + "texelscope devices"), HasSubstr("\ncuda:0 "));
    EXPECT_THAT(ok(standIn + "texelscope check --device cuda"), HasSubstr("cases agree"));
    EXPECT_THAT(
        column(ok(standIn + "texelscope bench --device cuda --size 64x48 --runs 1 --format csv"),
               "case"),
        testing::IsSupersetOf({"fill star", "queued byte mask of star",
                               "queued byte mask of outline on card", "queued 1 polygons to planes",
                               "queued runs of 1 masks", "filter invert",
                               "queued statistics in star", "queued sums of 254 frames of 64x64"}));
}

TEST_F(OnCuda, IsNeverChosenUnasked) {
    EXPECT_THAT(run(standIn + "texelscope sum a.png --timings").err, HasSubstr("device: cpu"));
}

TEST_F(OnCuda, WhatItCannotDoIsWrongUsageEvenWithNoDriver) {
    EXPECT_THAT(fails(2, "texelscope sum a.png --columns median --device cuda"),
                HasSubstr("has no percentiles or nonzero; use --device cpu"));
    EXPECT_THAT(fails(2, "texelscope sum a.png --method mipmap --device cuda"), HasSubstr("GL"));
}

TEST_F(OnCuda, ADriverThatIsMissingOldOrWithoutTheCardSaysWhatToDo) {
    const std::string sum = " texelscope sum a.png --device cuda";
    EXPECT_THAT(fails(1, "CUDA_VISIBLE_DEVICES=" + sum),
                testing::AnyOf(HasSubstr("install NVIDIA's driver"), HasSubstr("nvidia-smi")));
    EXPECT_THAT(fails(1, standIn + "CUDA_VISIBLE_DEVICES=" + sum), HasSubstr("nvidia-smi"));
    EXPECT_THAT(fails(1, standIn + "CUDA_ON_HOST_VERSION=10020" + sum),
                HasSubstr("for CUDA 10.2, and 11.0 is needed"));
    EXPECT_THAT(fails(1, standIn + sum + ":2"), HasSubstr("no CUDA device 2"));
}

} // namespace
} // namespace txs::test
