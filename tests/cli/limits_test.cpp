#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Limits : public Shell {
protected:
    void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        GTEST_SKIP() << "a sanitizer maps more than any cap allows";
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
        GTEST_SKIP() << "a sanitizer maps more than any cap allows";
#endif
#endif
        save("a.png", filled({8, 8}, 1));
    }

    /// Under a 1 GB cap, and with two seconds of processor time, which load does not use up.
    std::string refusal(const std::string& words) const {
        return fails(1, "ulimit -v 1000000 -t 2; texelscope " + words);
    }

    /// Zeros that take no room on disk.
    void saveSparse(const std::string& name, const std::string& shape, long bytes) const {
        std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': " + shape + "}";
        header.resize(117, ' ');
        folder.write(name, std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\n");
        ok("truncate -s +" + std::to_string(bytes) + " " + name);
    }

    long peakKilobytes(const std::string& words) const {
        return std::stol(ok("python3 -c 'import resource, subprocess, sys\n"
                            "subprocess.run(sys.argv[1:], check=True)\n"
                            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' "
                            "texelscope " +
                            words));
    }
};

TEST_F(Limits, HugeClaimsAreRefusedByName) {
    folder.write("huge.pgm", "P5 60000 60000 255\nabc");
    EXPECT_THAT(refusal("sum huge.pgm"), AllOf(HasSubstr("huge.pgm"), HasSubstr("--max-pixels")));
    folder.write("short.pgm", "P5 32000 32000 65535\nabc");
    EXPECT_THAT(refusal("sum short.pgm"), testing::Not(HasSubstr("out of memory")));
    EXPECT_THAT(refusal("sum a.png --max-pixels 63"), HasSubstr("63"));
    folder.write("z.json", "[[0,0],[3,0],[3,3]]");
    EXPECT_THAT(refusal("mask --regions z.json --size 60000x60000 -o m.png"),
                HasSubstr("--max-pixels"));
}

TEST_F(Limits, HostileRegionFilesAreRefused) {
    folder.write("deep.json", std::string(100000, '[') + std::string(100000, ']'));
    EXPECT_THAT(refusal("measure a.png --regions deep.json"), HasSubstr("64"));
    folder.write("nan.csv", "x,y\n0,0\nnan,1\n3,3\n");
    EXPECT_THAT(refusal("measure a.png --regions nan.csv"), HasSubstr("nan.csv"));
    folder.write("far.json", "[[0,0],[262144,0],[3,3]]");
    EXPECT_THAT(refusal("measure a.png --regions far.json"), testing::ContainsRegex("262,?144"));
    ok("python3 -c 'import zipfile\n"
       "with zipfile.ZipFile(\"bomb.zip\", \"w\", zipfile.ZIP_DEFLATED, compresslevel=1) as z:\n"
       "    z.writestr(\"a.roi\", b\"Iout\" + bytes(70 << 20))'");
    EXPECT_THAT(refusal("measure a.png --regions bomb.zip"), HasSubstr("64 MiB"));
}

TEST_F(Limits, RunningOutOfMemoryFailsThatInputAlone) {
    saveSparse("big.npy", "(32000, 32000)", 32000L * 32000);
    EXPECT_EQ(column(ok("ulimit -v 1000000; texelscope sum big.npy --threads 2"), "count"),
              Row{"1024000000"})
        << "in tiles it fits";
    // A PGM file is read in one piece.
    ok("printf 'P5 32000 32000 255\\n' > big.pgm; truncate -s +1024000000 big.pgm");
    const Outcome outcome = run("ulimit -v 1000000; texelscope sum big.pgm a.png");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("big.pgm: "), HasSubstr("memory")));
    EXPECT_EQ(column(outcome.out, "file"), Row{"a.png"});
}

TEST_F(Limits, RunningOutOfMemoryOnGlIsAnErrorAndNeverAFigure) {
    ok("printf 'P5 16000 12000 255\\n' > big.pgm; truncate -s +192000000 big.pgm");
    // llvmpipe's textures count against the cap, and each of its threads takes some of it.
    const Outcome outcome =
        run("device=$(texelscope devices | grep -m 1 llvmpipe | cut -d ' ' -f 1)\n"
            "export LP_NUM_THREADS=2 MALLOC_ARENA_MAX=1; ulimit -v 900000\n"
            "texelscope sum big.pgm a.png -f gaussian -f flip:axis=x --threads 1 --device $device");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("big.pgm: "), HasSubstr("memory")));
    EXPECT_EQ(column(outcome.out, "sum"), Row{"64"});
}

TEST_F(Limits, HugeFramesTakeTurnsWhateverTheThreads) {
    saveSparse("big.npy", "(4, 16000, 20000)", 4L * 16000 * 20000);
    EXPECT_EQ(
        column(ok("ulimit -v 1000000; texelscope sum big.npy -f flip:axis=x --threads 4"), "count"),
        Row(4, "320000000"));
}

TEST_F(Limits, MemoryDoesNotFollowTheLengthOfAStack) {
    saveSparse("long.npy", "(2000000, 8, 8)", 2000000L * 64);
    EXPECT_LT(peakKilobytes("measure long.npy --threads 2 -o /dev/null"), 40'000);
    saveSparse("wide.npy", "(400, 512, 512)", 400L * 512 * 512);
    EXPECT_LT(peakKilobytes("filter wide.npy -f invert --threads 2 -o out.npy"), 50'000);
}

} // namespace
} // namespace txs::test
