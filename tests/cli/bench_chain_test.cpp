#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// A compute shader, with a body that has `p` and may store to `result`.
std::string kernelWith(const std::string& body) {
    return "#version 450\nlayout(local_size_x = 16, local_size_y = 16) in;\n"
           "uniform sampler2D frame;\nlayout(rgba8) writeonly uniform image2D result;\n"
           "void main() {\n    ivec2 p = ivec2(gl_GlobalInvocationID.xy);\n" +
           body + "\n}\n";
}

const std::string copiesPixel = "imageStore(result, p, texelFetch(frame, p, 0));";

class BenchChain : public Shell {
protected:
    BenchChain() { save("a.png", filled({40, 36, 3, SampleType::U8}, 100)); }

    /// The name, the route and the note of each row of that kind, with a bar between them.
    std::vector<std::string> rowsOf(const std::string& kind, const std::string& options) const {
        const std::vector<Row> rows =
            csvRows(ok("texelscope bench a.png --runs 2 --format csv " + options));
        EXPECT_THAT(rows.at(0), ElementsAre("kind", "name", "on", "device", "software", "runs",
                                            "median_ms", "spread", "gb_per_s", "share", "note"));
        std::vector<std::string> found;
        for (const Row& row : rows) {
            if (row.at(0) == kind) {
                EXPECT_EQ(row.at(5), "2") << row[1];
                EXPECT_GT(std::stod(row.at(6)), 0) << row[1];
                EXPECT_EQ(row.at(8).empty(), kind != "pass" || row[1] == "all passes") << row[1];
                found.push_back(row[1] + "|" + row[2] + (row.size() > 10 ? "|" + row[10] : "|"));
            }
        }
        return found;
    }

    std::string faultsOf(const std::string& options) const {
        const Outcome outcome = run("texelscope bench a.png --runs 1 --device gl " + options);
        EXPECT_EQ(outcome.status, outcome.err.empty() ? 0 : 1) << outcome.err;
        return outcome.err;
    }
};

TEST_F(BenchChain, GivesEachPassARowAndSaysWhichStepsWereJoined) {
    EXPECT_THAT(rowsOf("pass", "-f gaussian -f gaussian:sigma=2 -f invert --stage fragment"),
                ElementsAre("gaussian (1) 1/2|fragment|", "gaussian (1) 2/2|fragment|",
                            "gaussian (2) 1/2|fragment|",
                            "gaussian (2) 2/2+invert|fragment|joined into one pass",
                            "all passes|fragment|"));
}

TEST_F(BenchChain, SetsEachStepOnEachRouteThatTakesIt) {
    folder.write("copy.comp", kernelWith(copiesPixel));
    EXPECT_THAT(rowsOf("step", "-f shader:file=copy.comp -f sobel -f subtract:with=input"),
                ElementsAre("copy.comp|compute|", "sobel|fragment|", "sobel|compute|", "sobel|cpu|",
                            "subtract|fragment|", "subtract|compute|", "subtract|cpu|",
                            "all steps|fragment|", "all steps|compute|"));
    EXPECT_THAT(rowsOf("step", "-f sobel -f gray --device cpu"),
                ElementsAre("sobel|cpu|", "gray|cpu|"));
}

TEST_F(BenchChain, NeverCallsASoftwareDriverAGpu) {
    const std::string report = ok("texelscope bench -f invert --size 32x32 --runs 1 --device gl");
    EXPECT_EQ(
        report.find("not a GPU's") != std::string::npos,
        ok("texelscope bench --only upload --size 8x8 --runs 1 --device gl").find("software") !=
            std::string::npos);
    EXPECT_THAT(report, HasSubstr("noise, 32x32 RGB u8"));
}

TEST_F(BenchChain, SaysWhetherAnEditChangedThePixels) {
    EXPECT_THAT(rowsOf("version", "-f scale:factor=1.5 --against scale:factor=2").at(1),
                HasSubstr("too few runs to tell; 1440 pixels changed, by up to 50"));
    EXPECT_THAT(rowsOf("version", "-f scale --against invert --against invert").at(1),
                HasSubstr("the same pixels"));
}

TEST_F(BenchChain, SweepsWorkGroupsAndNoticesOneThatChangesThePixels) {
    // Right only while a group is at most 16 wide.
    folder.write("narrow.comp",
                 kernelWith("imageStore(result, p, vec4(uint(p.x) % gl_WorkGroupSize.x / 16u));"));
    const std::vector<std::string> rows = rowsOf("group", "-f shader:file=narrow.comp --sweep");
    EXPECT_EQ(rows.at(0), "narrow.comp as written|compute|");
    EXPECT_THAT(rows, testing::Contains(AllOf(HasSubstr(" 8x8|"), HasSubstr("the same pixels"))));
    EXPECT_THAT(rows,
                testing::Contains(AllOf(HasSubstr(" 32x8|"), HasSubstr("576 pixels changed"))));
}

TEST_F(BenchChain, CountsPixelsThatWereNeverWritten) {
    folder.write("copy.comp", kernelWith(copiesPixel));
    EXPECT_EQ(faultsOf("-f shader:file=copy.comp"), "");
    // Two groups of 16 each way leave 40 * 36 - 32 * 32.
    const std::string cut = "-f shader:file=copy.comp,groups.x=2,groups.y=2";
    const std::string fault = "texelscope: a.png: copy.comp: 416 pixels never written, and left at "
                              "0; the first is at x 32, y 0\n";
    EXPECT_EQ(faultsOf(cut), fault);

    // The steps before it leave other pixels in the textures that it is given.
    EXPECT_EQ(
        run("texelscope filter a.png -f median -f invert -f sobel -f invert " + cut + " -o b.png")
            .err,
        fault);
    EXPECT_EQ(totalOf(load("b.png"), 0, {0, 0, 40, 36}), 32 * 32 * 255);
}

TEST_F(BenchChain, FindsUnwrittenPixelsInAnImageOfAnyKind) {
    for (const auto& [image, zero] :
         {std::pair{"layout(rgba8ui) writeonly uniform uimage2D", "uvec4(0)"},
          {"layout(r32f) writeonly uniform image2D", "vec4(0)"}}) {
        folder.write("gap.comp", std::string("#version 450\nlayout(local_size_x = 8) in;\n") +
                                     image +
                                     " result;\nvoid main() {\n"
                                     "    ivec2 p = ivec2(gl_GlobalInvocationID.xy);\n"
                                     "    if (p.y != 3) imageStore(result, p, " +
                                     zero + ");\n}\n");
        EXPECT_THAT(faultsOf("-f shader:file=gap.comp"),
                    HasSubstr("40 pixels never written, and left at 0; the first is at x 0, y 3"));
    }
}

TEST_F(BenchChain, NamesThePassThatMadeANanThoughTheNextHidesIt) {
    folder.write("two.fs", R"(/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}],
        "PASSES": [{"TARGET": "half", "WIDTH": "$WIDTH/2", "HEIGHT": "$HEIGHT/2"}, {}]}*/
        void main() {
            float top = gl_FragCoord.y > 17.0 ? -gl_FragCoord.x : 1.0;
            gl_FragColor = vec4(PASSINDEX == 0 ? sqrt(top) : 0.5);
        })");
    EXPECT_THAT(faultsOf("-f shader:file=two.fs"),
                testing::EndsWith("half: NaN in 20 pixels; the first is at x 0, y 0 of 20x18\n"));
}

TEST_F(BenchChain, NoticesAResultThatDependsOnTheStage) {
    folder.write("stage.glsl",
                 "vec4 shade(ivec2 p) { return vec4(p.x < 2 ? 0.2 * TxsCompute : 0.0); }");
    EXPECT_THAT(faultsOf("-f shader:file=stage.glsl"),
                HasSubstr("between the fragment and compute stages in 72 pixels, of up to 51"));
}

TEST_F(BenchChain, BlamesAStepOnlyForWhatItsInputLacks) {
    folder.write("nan.glsl", "vec4 shade(ivec2 p) { return vec4(sqrt(float(p.x - 1))); }");
    folder.write("copy.comp", kernelWith(copiesPixel));
    EXPECT_THAT(
        linesOf(faultsOf(
            "-f convert:type=f32 -f shader:file=nan.glsl -f gaussian -f shader:file=copy.comp")),
        ElementsAre(HasSubstr("nan.glsl: NaN in 36 pixels")));
}

TEST_F(BenchChain, CountsNanAndInfinityThatRoundingHides) {
    folder.write("bad.glsl",
                 "vec4 shade(ivec2 p) {\n"
                 "    float zero = float(p.x - 7);\n"
                 "    return vec4(p.y == 5 ? 1.0 / zero : p.y > 29 ? zero / zero : 0.5);\n"
                 "}\n");
    EXPECT_THAT(
        linesOf(faultsOf("-f shader:file=bad.glsl")),
        ElementsAre("texelscope: a.png: bad.glsl: NaN in 6 pixels; the first is at x 7, y 30",
                    "texelscope: a.png: bad.glsl: infinity in 1 pixel; the first is at x 7, y 5"));
}

TEST_F(BenchChain, RefusesOptionsThatDoNotGoTogether) {
    EXPECT_THAT(fails(2, "texelscope bench a.png"), HasSubstr("-f is missing"));
    EXPECT_THAT(fails(2, "texelscope bench a.png -f invert --size 8x8"), HasSubstr("--size"));
    EXPECT_THAT(fails(2, "texelscope bench a.png -f invert --sweep"), HasSubstr("compute pass"));
    EXPECT_THAT(fails(1, "texelscope bench gone.png -f invert"), HasSubstr("gone.png"));
}

} // namespace
} // namespace txs::test
