#include <cmath>

#include "desktop.hpp"

namespace txs::test {
namespace {

constexpr ImageFormat grey{400, 300, 1, SampleType::U8};
constexpr Point clearOfOverlays{380, 280};

TEST_F(Desktop, ARegionIsFollowedThroughAStack) {
    constexpr ImageFormat format{64, 48, 1, SampleType::U16};
    constexpr int frames = 2000;
    constexpr int spike = 1000;
    const auto stack = io::createImage(folder / "stack.npy", format, frames);
    for (int frame = 0; frame < frames; ++frame) {
        Image image = filled(format, 100);
        std::fill_n(image.view().row<std::uint16_t>(24), 64 * 24, frame == spike ? 4000 : 900);
        stack->append(image.view());
    }
    stack->finish();
    start("stack.npy --project project.json");
    showActualPixels(format.size(), true);
    EXPECT_TRUE(showsAt({60, 44}, 0xffffff)) << "12-bit data is stretched";
    EXPECT_TRUE(showsAt({60, 4}, 0));
    keys("r");
    drag({{10, 30}, {39, 39}});
    keys("Right Right Right Left");
    EXPECT_TRUE(titleBecomes("stack.npy, frame 2 "));

    keys("m");
    answer("ctrl+t", "table.csv");
    const std::string table = slurp(written("table.csv"));
    EXPECT_EQ(saved().regions.size(), 1U);
    EXPECT_EQ(table, shell("texelscope run project.json"));
    // 29 by 9 pixels, as a region that is drawn has the rule center.
    EXPECT_THAT(csvRows(table).at(1 + spike),
                testing::ElementsAre("stack.npy", "1000", "1", "0", "261", "1044000", "4000",
                                     "4000", "4000", "0"));
    // Two columns off the spike, where each column holds several frames.
    shell("xdotool mousemove 485 566 click 1");
    EXPECT_TRUE(titleBecomes("frame 1000 "));

    keys("shift+j");
    EXPECT_TRUE(titleBecomes("maximum projection"));
    answer("ctrl+e", "maximum.npy");
    keys("j");
    EXPECT_TRUE(titleBecomes("mean projection"));
    answer("ctrl+e", "mean.npy");
    EXPECT_EQ(sampleAt(io::readImage(written("maximum.npy")).view(), 5, 40, 0), 4000);
    EXPECT_FLOAT_EQ(sampleAt(io::readImage(written("mean.npy")).view(), 5, 40, 0),
                    900 + 3100.0 / frames);
    keys("End space");
    EXPECT_TRUE(eventually([&] {
        return testing::Value(title(), testing::ContainsRegex("frame [0-9][0-9]? "));
    })) << "playback goes round the end";
    EXPECT_EQ(quit(), 0);
}

TEST_F(Desktop, AShaderIsWrittenReloadedAndCompared) {
    const auto shader = [](const std::string& value) {
        return "uniform float gain = 2.0; // 0..4\nvec4 shade(ivec2 p) {\n    return " + value +
               ";\n}\n";
    };
    save("grey.png", filled(grey, 70));
    io::writeProject(folder / "project.json",
                     {folder / "grey.png",
                      grey.size(),
                      {{{"shader", {}, folder.write("my.glsl", shader("pixel(p) * gain"))}}}});
    start("project.json --trace trace.json");
    keys("Escape");
    showActualPixels(grey.size(), false, true);
    EXPECT_TRUE(showsAt(clearOfOverlays, 0x464646));
    EXPECT_EQ(quit(), 0);
    EXPECT_THAT(slurp(folder / "trace.json"), testing::Not(HasSubstr("filter")))
        << "it was not agreed to";

    start("project.json");
    keys("Return 1");
    EXPECT_TRUE(showsAt(clearOfOverlays, 0x8c8c8c));
    folder.write("my.glsl", shader("pixel(p) * gain * 1.5"));
    EXPECT_TRUE(showsAt(clearOfOverlays, 0xd2d2d2));
    folder.write("my.glsl", shader("pixel(p) * gian"));
    EXPECT_TRUE(reports("my.glsl:3:"));
    EXPECT_EQ(shownAt(clearOfOverlays), 0xd2d2d2U);
    folder.write("next", shader("pixel(p) * 1.5"));
    shell("mv next my.glsl");
    EXPECT_TRUE(showsAt(clearOfOverlays, 0x696969));

    keys("ctrl+p");
    EXPECT_THAT(copied("ctrl+shift+d", "largest"), HasSubstr("largest error\t0\n"))
        << "compute against fragment";
    answer("ctrl+f", "invert");
    EXPECT_THAT(copied("ctrl+shift+d", "error\t45\n"),
                HasSubstr(fmt::format("PSNR dB\t{:.2f}\n", 20 * std::log10(255.0 / 45))));
    EXPECT_TRUE(showsAt({20, 280}, 0x969696));
    EXPECT_TRUE(showsAt(clearOfOverlays, 0x696969));
    answer("ctrl+e", "out.png");
    EXPECT_TRUE(samePixels(io::readImage(written("out.png")).view(), filled(grey, 150).view()));
}

TEST_F(Desktop, TheProfilerLaysOutTheTripAndGivesAVerdict) {
    save("photo.png", randomImage({320, 240, 3, SampleType::U8}, 3));
    start("photo.png");
    answer("ctrl+f", "median");
    keys("F9");
    const std::string report = copied("ctrl+shift+p", "dominates");
    for (const char* stage : {"gl\tdecode", "gl\tcompile", "gl\tupload", "gl\tfilter median",
                              "gl\treduce", "gl\tdownload", "gl\tencode", "cpu\tfilter median"}) {
        const std::size_t row = report.find(stage);
        ASSERT_NE(row, std::string::npos) << stage << " is not in\n" << report;
        EXPECT_GT(std::stod(report.substr(report.find_first_of("0123456789", row))), 0) << stage;
    }
    EXPECT_THAT(report, testing::ContainsRegex("The round trip (beats|loses to) the CPU"));
    answer("shift+F9", "trip.json");
    const std::string trace = slurp(written("trip.json"));
    EXPECT_THAT(trace, testing::AllOf(HasSubstr("traceEvents"), HasSubstr("filter median"),
                                      HasSubstr("encode")));
}

} // namespace
} // namespace txs::test
