#include <gmock/gmock.h>

#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "shell.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class FigureCommand : public Shell {
protected:
    /// DAPI is 1000 in a square at (20, 20), and GFP is 400 in the right half. Both are 200
    /// outside.
    void SetUp() override {
        Image cells({200, 100, 2, SampleType::U16, true});
        for (int y = 0; y < 100; ++y) {
            for (int x = 0; x < 200; ++x) {
                auto* pixel = cells.view().row<std::uint16_t>(y) + 2 * x;
                pixel[0] = x >= 20 && x < 40 && y >= 20 && y < 40 ? 1000 : 200;
                pixel[1] = x >= 100 ? 400 : 200;
            }
        }
        for (const char* name : {"in/a.tif", "in/b.tif"}) {
            io::writeImage(folder.write(name, ""), cells.view(),
                           {.pixelSize = PixelSize{0.5, 0.5, "µm"},
                            .channels = {{"DAPI", 0x0000ff}, {"GFP", 0x00ff00}}});
        }
    }

    [[nodiscard]] static std::uint32_t colorAt(const Image& figure, int x, int y) {
        const std::uint8_t* part = figure.view().row<std::uint8_t>(y) + 3 * x;
        return static_cast<std::uint32_t>(part[0] << 16 | part[1] << 8 | part[2]);
    }

    /// The most pixels of that colour side by side.
    [[nodiscard]] static int longestRun(const Image& figure, std::uint32_t color) {
        int longest = 0;
        for (int y = 0; y < figure.format().height; ++y) {
            for (int x = 0, run = 0; x < figure.format().width; ++x) {
                run = colorAt(figure, x, y) == color ? run + 1 : 0;
                longest = std::max(longest, run);
            }
        }
        return longest;
    }
};

TEST_F(FigureCommand, ChannelsAddUpInTheirOwnColoursAndWindows) {
    ok("texelscope figure in -o out --ext png");
    const Image own = load("out/b.png");
    EXPECT_EQ(own.format(), (ImageFormat{200, 100, 3, SampleType::U8}));
    EXPECT_EQ(colorAt(own, 5, 5), 0);
    EXPECT_EQ(colorAt(own, 30, 30), 0x0000ff);
    EXPECT_EQ(colorAt(own, 150, 5), 0x00ff00);

    ok("texelscope figure in/a.tif --color dapi=magenta --window 0:1000 --window 1=0:500 -o f.png");
    // 200 is 51 of 255 in the first window, and 102 in the second.
    EXPECT_EQ(colorAt(load("f.png"), 5, 5), 0x336633);
    ok("texelscope figure in/a.tif --channels GFP --crop 90,10,20,30 --bar none -o f.png");
    const Image part = load("f.png");
    EXPECT_EQ(part.format().size(), (Size{20, 30}));
    EXPECT_EQ(colorAt(part, 9, 0), 0);
    EXPECT_EQ(colorAt(part, 10, 0), 0x00ff00);
}

TEST_F(FigureCommand, AnOutlineIsTheOutermostOfThePixelsThatAreMeasured) {
    ok("texelscope figure in/a.tif --objects otsu:channel=DAPI --outline red -o f.png");
    const Image figure = load("f.png");
    for (int y = 15; y < 45; ++y) {
        for (int x = 15; x < 45; ++x) {
            const int depth = std::min({x - 20, y - 20, 39 - x, 39 - y});
            ASSERT_EQ(colorAt(figure, x, y), depth < 0 ? 0 : depth == 0 ? 0xff0000 : 0x0000ff);
        }
    }
    folder.write("p.json", R"({"format": "texelscope-project", "version": 2,
                               "marks": [{"name": "a", "line": [[50, 60], [80, 60]]}]})");
    ok("texelscope figure in/a.tif --regions p.json --outline red -o f.png");
    EXPECT_EQ(longestRun(load("f.png"), 0xff0000), 31);
}

TEST_F(FigureCommand, TheBarIsAsLongAsItSays) {
    const auto barOf = [&](const std::string& options) {
        ok("texelscope figure in/a.tif -o f.tif " + options);
        return longestRun(load("f.tif"), 0xffffff);
    };
    EXPECT_EQ(barOf("--bar 0.03mm"), 60);
    EXPECT_EQ(barOf("--bar 30 --pixel-size 1x2um"), 30);
    EXPECT_EQ(barOf("--bar none"), 0);
    EXPECT_EQ(barOf(""), 40) << "20 µm is the round length within a quarter of 100 µm";
    EXPECT_EQ(io::openImage(folder / "f.tif")->info().metadata.pixelSize->x, 0.5);
    EXPECT_THAT(fails(0, "texelscope figure in/a.tif --pixel-size none -o f.png"),
                HasSubstr("no scale bar"));
}

TEST_F(FigureCommand, AStackKeepsTheWindowOfItsFirstFrame) {
    const ImageFormat format{8, 8, 1, SampleType::U16};
    const auto writer = io::createImage(folder / "t.tif", format, 2);
    for (const int brightest : {1000, 200}) {
        Image frame = Image::zeros(format);
        frame.samples<std::uint16_t>()[0] = static_cast<std::uint16_t>(brightest);
        writer->append(frame.view());
    }
    writer->finish();
    ok("texelscope figure t.tif --bar none -o f.tif");
    Image second;
    io::openImage(folder / "f.tif")->read(1, second);
    EXPECT_EQ(colorAt(second, 0, 0), 0x333333);
    ok("texelscope figure t.tif --projection mean --window 0:1000 --bar none -o f.png");
    EXPECT_EQ(colorAt(load("f.png"), 0, 0), 0x999999);
}

TEST_F(FigureCommand, ASmallImageGrowsUntilItsBarFits) {
    ok("texelscope figure in/a.tif --crop 16,16,16,8 --window 0:1000 --bar 2um -o f.tif");
    const Image figure = load("f.tif");
    ASSERT_EQ(figure.format().size(), (Size{512, 256}));
    // The bright square starts four pixels in, and 2 um are four pixels.
    EXPECT_EQ(colorAt(figure, 127, 128), 0x003333);
    EXPECT_EQ(colorAt(figure, 128, 128), 0x0033ff);
    EXPECT_EQ(longestRun(figure, 0xffffff), 128);
    EXPECT_EQ(io::openImage(folder / "f.tif")->info().metadata.pixelSize.value().x, 0.5 / 32);
    EXPECT_THAT(fails(1, "texelscope figure in/a.tif --zoom 256 -o g.png"), HasSubstr("limit"));
}

TEST_F(FigureCommand, PanelsShowEachChannelAndThenAll) {
    folder.write("box.json", "[[20,60],[30,60],[30,70],[20,70]]");
    ok("texelscope figure in/a.tif --panels --zoom 2 --window 0:1000 --regions box.json --rule "
       "center --outline red -o f.png");
    const Image figure = load("f.png");
    ASSERT_EQ(figure.format().size(), (Size{3 * 400 + 2 * 3, 200}));
    const std::array<std::uint32_t, 3> square{0x0000ff, 0x003300, 0x0033ff};
    for (int panel = 0; panel < 3; ++panel) {
        EXPECT_EQ(colorAt(figure, 403 * panel + 79, 79),
                  square.at(static_cast<std::size_t>(panel)));
        EXPECT_EQ(colorAt(figure, 403 * panel + 40, 130), 0xff0000);
        EXPECT_NE(colorAt(figure, 403 * panel + 41, 130), 0xff0000);
    }
    EXPECT_EQ(colorAt(figure, 401, 100), 0xffffff);
}

TEST_F(FigureCommand, MistakesAreNamedAndWriteNothing) {
    const std::string start = "texelscope figure in/a.tif -o f.png ";
    EXPECT_THAT(fails(1, start + "--channels RFP"), HasSubstr("DAPI"));
    EXPECT_THAT(fails(1, start + "--bar 1mm"), HasSubstr("does not suit"));
    EXPECT_THAT(fails(1, start + "--crop 300,0,10,10"), HasSubstr("outside"));
    for (const char* wrong : {"--color pink", "--window 5:5", "--window 5", "--crop 1,2,3",
                              "--bar 0", "--bar long", "--channels 0,,1"}) {
        fails(2, start + wrong);
    }
    EXPECT_FALSE(exists("f.png"));
}

} // namespace
} // namespace txs::test
