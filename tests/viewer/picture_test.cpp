#include <cmath>

#include "desktop.hpp"

namespace txs::test {
namespace {

TEST_F(Desktop, ATiledFrameLooksTheSameAsAWholeOne) {
    // Enlarged over four times, so that each pixel of the window is one texel.
    save("noise.png", randomImage({140, 150, 3, SampleType::U8}, 5));
    folder.write("zones.json", "[[5,70],[130,60],[100,145]]");
    const auto canvasWith = [&](const std::string& options) {
        EXPECT_EQ(screenshot("noise.png --regions zones.json " + options), 0)
            << slurp(folder / ".errors");
        return Image::copyOf(io::readImage(folder / "shot.png").view().crop({330, 280, 620, 400}));
    };
    const Image whole = canvasWith("");
    const Image tiled = canvasWith("--texture-limit 64");
    EXPECT_FALSE(
        samePixels(whole.view().crop({100, 300, 40, 40}), whole.view().crop({400, 300, 40, 40})));
    EXPECT_TRUE(samePixels(tiled.view(), whole.view()));
}

TEST_F(Desktop, NanIsMarkedAndAlphaShowsTheCheckerboard) {
    Image floats = filled({64, 64, 1, SampleType::F32}, 5);
    std::fill_n(floats.view().row<float>(32), 64 * 16, NAN);
    std::fill_n(floats.view().row<float>(48), 64 * 8, 7.0F);
    std::fill_n(floats.view().row<float>(56), 64 * 8, INFINITY);
    save("floats.npy", std::move(floats));
    save("clear.png", filled({64, 64, 4, SampleType::U8}, 0));
    save("labels.png", filled({64, 64, 1, SampleType::U8}, 1));
    start("floats.npy");
    showActualPixels({64, 64});
    EXPECT_TRUE(showsAt({10, 10}, 0));
    EXPECT_TRUE(showsAt({10, 50}, 0xffffff));
    EXPECT_THAT(shownAt({10, 40}), testing::AnyOf(0xff00ffU, 0x990099U));
    keys("shift+k");
    EXPECT_TRUE(showsAt({10, 50}, 0xfde725)) << "the top of viridis";
    answer("ctrl+o", "clear.png");
    keys("1");
    EXPECT_TRUE(eventually([&] {
        return shownAt({20, 20}) + shownAt({28, 20}) == 0x666666 + 0x949494;
    }));
    answer("ctrl+i", "labels.png");
    keys("1");
    EXPECT_TRUE(showsAt({0, 20}, 0x4cc9f0)) << "a bitmap region's border";
}

TEST_F(Desktop, MinIsWhiteIsShownInverted) {
    REQUIRE_TEST_DATA();
    const std::string path = dataPath("imagej/blobs/blobs.tif");
    const Image blobs = io::readImage(path);
    start("'" + path + "'");
    showActualPixels(blobs.format().size());
    const auto stored = static_cast<std::uint32_t>(sampleAt(blobs.view(), 200, 240, 0));
    EXPECT_TRUE(showsAt({200, 240}, 0x010101 * (255 - stored)));
}

TEST_F(Desktop, TheSampleAndTheExampleZonesOpen) {
    EXPECT_EQ(screenshot("--sample --regions '" + sourcePath("assets/zones/doorway.json") + "'"),
              0);
    EXPECT_EQ(slurp(folder / ".errors"), "");
    EXPECT_EQ(io::readImage(folder / "shot.png").format().size(), (Size{1280, 720}));
}

} // namespace
} // namespace txs::test
