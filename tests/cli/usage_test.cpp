#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Usage = Shell;

/// Makes glvnd find no EGL driver, as on a machine without one.
const std::string withoutGl = "export __EGL_VENDOR_LIBRARY_FILENAMES=/dev/null; ";

TEST_F(Usage, PrintsItsVersion) {
    EXPECT_THAT(ok("texelscope --version"), testing::MatchesRegex("texelscope [0-9.]+\n"));
}

TEST_F(Usage, WrongUsageIsOneLineAndStatusTwo) {
    save("a.png", filled({4, 4}, 1));
    folder.write("z.json", "[[0,0],[3,0],[3,3]]");
    folder.write("s.glsl", "vec4 shade(ivec2 p) { return pixel(p); }");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"mesure a.png", "mesure"},
        {"--threads 2 sum a.png", "goes first"},
        {"sum", "no input"},
        {"sum a.png --bogus", "--bogus"},
        {"sum a.png -o", "needs a value"},
        {"sum a.png -o x.csv -o y.csv", "more than once"},
        {"sum a.png --method best", "pyramid"},
        {"sum a.png --method atomic --device cpu", "--method"},
        {"sum a.png --stage compute --device cpu", "--stage"},
        {"sum a.png -f shader:file=s.glsl --device cpu", "shader"},
        {"sum a.png --device tpu", "gl:N"},
        {"sum a.png --threads 0", "--threads"},
        {"sum a.png --shard 2/2", "--shard"},
        {"sum a.png --shard 1", "--shard"},
        {"sum a.png --format xml", "jsonl"},
        {"sum a.png --resume", "-o"},
        {"sum a.png --axes QQ", "QQ"},
        {"sum a.png -f blur", "gaussian"},
        {"sum a.png -f median:radius=101", "radius"},
        {"measure a.png --regions z.json --mask a.png", "not both"},
        {"measure a.png --regions z.json --rule odd", "center"},
        {"measure a.png --ddof -1", "--ddof"},
        {"filter a.png -o b.png", "-f"},
        {"filter a.png -f invert", "-o"},
        {"filter a.png -f invert -o b.png --ext tif", "--ext"},
        {"fill a.png --value 0 -o b.png", "--regions"},
        {"fill a.png --regions z.json -o b.png", "--value"},
        {"fill a.png --regions z.json --value 1,,2 -o b.png", "--value"},
        {"mask --regions z.json -o b.png", "--size"},
        {"mask --regions z.json --size 0x4 -o b.png", "--size"},
        {"mask --regions z.json --size 4x4 --like a.png -o b.png", "not both"},
        {"regions z.json -o z.xyz", "--to"},
        {"regions z.json z.json", "too many"},
        {"run", "project"},
        {"view a.png --device gl:1", "--device"},
        {"check --only nothing", "--only"}};
    for (const auto& [words, named] : cases) {
        EXPECT_THAT(fails(2, "texelscope " + words), HasSubstr(named)) << words;
    }
    EXPECT_EQ(ok("ls"), "a.png\ns.glsl\nz.json\n");
}

TEST_F(Usage, ABadFileIsOneLineWithItsName) {
    save("whole.png", filled({64, 64}, 9));
    ok("touch empty.png; echo words > words.png; head -c 60 whole.png > cut.png");
    for (const std::string name : {"missing.png", "empty.png", "words.png", "cut.png"}) {
        EXPECT_THAT(fails(1, "texelscope sum " + name), HasSubstr(name));
    }
}

TEST_F(Usage, ControlCharactersInANameStayOnOneLine) {
    EXPECT_THAT(fails(1, R"(texelscope sum $'a\nb\e[31m.png')"), HasSubstr(R"(a\nb\x1b[31m.png)"));
}

TEST_F(Usage, OddNamesAreOperands) {
    save("-a.png", filled({2, 2}, 1));
    save("[b,c]/d.png", filled({2, 2}, 2));
    EXPECT_EQ(column(ok("texelscope sum '[b,c]' -- -a.png"), "file"),
              (Row{"[b,c]/d.png", "'-a.png"}));
}

TEST_F(Usage, WithoutGlTheCpuStillWorksAndGlSaysWhatToInstall) {
    save("a.png", filled({4, 4}, 3));
    folder.write("old.csv", "kept");
    EXPECT_THAT(fails(1, withoutGl + "texelscope sum a.png --device gl -o old.csv"),
                testing::ContainsRegex("[Ii]nstall.*--device cpu"));
    EXPECT_EQ(text("old.csv"), "kept");
    EXPECT_EQ(column(ok(withoutGl + "texelscope sum a.png -f invert"), "sum"), Row{"4032"});
    EXPECT_THAT(run(withoutGl + "texelscope devices").out, HasSubstr("cpu"));
}

TEST_F(Usage, AGlDeviceThatIsNotThereNeverFallsBack) {
    save("a.png", filled({4, 4}, 3));
    fails(1, "texelscope sum a.png --device gl:99");
}

TEST_F(Usage, TimingsNameTheDeviceTheReasonAndTheStageThatDominates) {
    save("a.png", filled({64, 64}, 3));
    const std::string automatic = run("texelscope sum a.png -f sobel --timings").err;
    EXPECT_THAT(automatic, AllOf(HasSubstr("device: cpu"), HasSubstr("(auto: "),
                                 HasSubstr("filter sobel"), Not(HasSubstr("GL start-up"))));
    EXPECT_THAT(linesOf(automatic).back(), HasSubstr("dominates"));
    EXPECT_THAT(run("texelscope sum a.png --method reduce --timings").err,
                AllOf(HasSubstr("device: gl"), HasSubstr("--method"), HasSubstr("upload")));
}

TEST_F(Usage, TheTraceHoldsEveryStageOfTheTrip) {
    save("a.png", filled({64, 64, 3}, 3));
    folder.write("z.json", "[[0,0],[30,0],[30,30]]");
    ok("texelscope filter a.png -f invert --regions z.json --device gl -o b.png --trace t.json");
    folder.write("stages.py", R"(import json
events = json.load(open('t.json'))['traceEvents']
assert all(e['ph'] == 'X' and e['dur'] >= 0 for e in events)
assert all(e['args']['clock'] in ('gpu', 'fence', 'cpu') for e in events)
print(*sorted({e['name'].split()[0] for e in events}))
)");
    EXPECT_EQ(ok("python3 stages.py"), "compile decode download encode fill filter mask upload\n");
}

TEST_F(Usage, ListsDevicesAndFilters) {
    EXPECT_THAT(ok("texelscope devices"), AllOf(HasSubstr("cpu "), HasSubstr("\ngl:0 ")));
    EXPECT_THAT(ok("texelscope filters"),
                AllOf(HasSubstr("gaussian"), HasSubstr("sigma"), HasSubstr("shader")));
}

TEST_F(Usage, CheckPassesOnThisDriver) {
    EXPECT_THAT(ok("texelscope check"), testing::ContainsRegex("^gl, .*all [1-9][0-9][0-9] cases"));
}

TEST_F(Usage, CheckNamesTheCaseThatABrokenDriverGetsWrong) {
    // LP_NO_RAST makes llvmpipe draw nothing.
    const Outcome outcome =
        run("device=$(texelscope devices | grep -m 1 llvmpipe | cut -d ' ' -f 1)\n"
            "LP_NO_RAST=1 texelscope check --device $device --only 'mask center'");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("mask center, "), HasSubstr("is 0, not 255")));
}

TEST_F(Usage, BenchTimesEveryCaseOnBothDevices) {
    const std::string table = ok("texelscope bench --size 128x96 --runs 1 --format csv");
    EXPECT_THAT(
        column(table, "case"),
        testing::IsSupersetOf({"upload", "download", "filter sobel", "filter sobel fragment",
                               "filter sobel compute", "sum pyramid", "statistics", "mask outline",
                               "statistics in star", "fill whole frame", "batch of 64x64 frames"}));
    EXPECT_THAT(column(table, "median_ms"), testing::Each(Not("0")));
    EXPECT_THAT(ok("texelscope bench --size 64x64 --device cpu --only sobel --format jsonl"),
                testing::MatchesRegex(R"(\{"device":"cpu[^{]*"case":"filter sobel"[^{]*)"));
}

} // namespace
} // namespace txs::test
