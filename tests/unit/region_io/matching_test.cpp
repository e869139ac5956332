#include <atomic>
#include <thread>

#include "helpers.hpp"
#include "io/image/image_writer.hpp"

namespace txs::test {
namespace {

const std::string savedFor40x20 =
    R"({"imageWidth": 40, "imageHeight": 20, "shapes": [{"points": [[4, 2], [20, 2], [20, 10]]}]})";

std::string zoneNamed(const std::string& name) {
    return R"({")" + name + R"(": [[0, 0], [4, 0], [4, 4]]})";
}

template <typename Sample> Image imageOf(ImageFormat format, std::vector<Sample> samples) {
    Image image(format);
    std::copy(samples.begin(), samples.end(), image.samples<Sample>().begin());
    return image;
}

TEST(ImageSize, AnotherSizeIsAnErrorThatNamesBoth) {
    EXPECT_THAT(refusalOf(savedFor40x20, {"a.png", Size{80, 60}}),
                testing::AllOf(Says("40x20", "a.png is 80x60", "--rescale"),
                               testing::Not(Says("--no-orient"))));
    EXPECT_THAT(refusalOf(savedFor40x20, {"a.png", Size{20, 40}}), Says("--no-orient"));
}

TEST(ImageSize, RescaleFitsEachAxis) {
    const auto set = readText(savedFor40x20, {"a.png", Size{80, 60}}, {.rescale = true});
    EXPECT_EQ(firstRing(set), (Ring{{8, 6}, {40, 6}, {40, 30}}));
    EXPECT_EQ(set.imageSize, (Size{80, 60}));
}

TEST(RegionSource, OneFileGivesOnePointerForImagesOfOneSize) {
    const auto source = io::openRegionBytes(zoneNamed("a"), "memory");
    const auto first = source->regionsFor({"1.png", Size{8, 8}});
    EXPECT_EQ(source->regionsFor({"2.png", Size{9, 9}})->imageSize, (Size{9, 9}));
    EXPECT_EQ(source->regionsFor({"3.png", Size{8, 8}}), first);
}

TEST(RegionFolder, MatchesFilesToImagesByName) {
    const TempFolder folder;
    for (const std::string name : {"a.json", "day/a.json", "b.jpg.json", "b.json", "C, 细.JSON",
                                   "train/labels/d.json", "val/labels/d.json"}) {
        folder.write("zones/" + name, zoneNamed(name));
    }
    folder.write("zones/._e.json", "junk");
    folder.write("zones/.cache/e.json", "junk");
    folder.write("zones/empty.txt", "");
    std::filesystem::create_symlink("nowhere", folder / "zones/e.json");
    std::filesystem::create_directory_symlink(".", folder / "zones/loop");
    const auto source = io::openRegions(folder / "zones");
    const auto nameFor = [&](const std::string& image) {
        return source->regionsFor({image})->regions.at(0).name;
    };
    EXPECT_EQ(nameFor("/photos/a.jpg"), "a.json");
    EXPECT_EQ(nameFor("/photos/day/a.jpg"), "day/a.json");
    EXPECT_EQ(nameFor("/b.jpg"), "b.jpg.json");
    EXPECT_EQ(nameFor("/b.png"), "b.json");
    EXPECT_EQ(nameFor("/c, 细.png"), "C, 细.JSON");
    EXPECT_EQ(nameFor("/set/val/images/d.png"), "val/labels/d.json");
    EXPECT_THAT(source->regionsFor({"/empty.png"})->regions, IsEmpty());
    EXPECT_THAT(messageOf([&] { nameFor("/d.png"); }), Says("train/labels/d", "val/labels/d"));
    EXPECT_THAT(messageOf([&] { nameFor("/e.png"); }), Says("zones: no file", "/e.png"));
    EXPECT_THAT(messageOf([&] { nameFor(""); }), Says("--like"));
}

TEST(RegionFolder, AnImageIsNotItsOwnLabels) {
    const TempFolder folder;
    const std::string png = io::encodePng(imageOf<std::uint8_t>({2, 1}, {0, 9}).view());
    const std::string image = folder.write("images/a.png", png);
    folder.write("masks/a.png", png);
    EXPECT_THAT(messageOf([&] { readFileRegions(folder / "images", {image}); }), Says("no file"));
    EXPECT_THAT(namesOf(readFileRegions(folder / "masks", {image})), ElementsAre("9"));
}

TEST(RegionFolder, ThreadsShareItAndItKeepsFewSetsAndNotices) {
    const TempFolder folder;
    for (int index = 0; index < 100; ++index) {
        const std::string name = std::to_string(index);
        folder.write(name + ".json", R"({"shapes": [{"shape_type": "point", "points": [[1, 1]]},
                                         {"points": [[1, 1]], "label": ")" +
                                         name + "\"}]}");
    }
    std::vector<std::string> notices;
    const auto source = io::openRegions(folder.path(), collecting(notices));
    const std::weak_ptr first = source->regionsFor({"0.png"});
    EXPECT_EQ(source->regionsFor({"0.png"}), first.lock());
    std::atomic<int> right = 0;
    const auto readAll = [&] {
        for (int index = 0; index < 100; ++index) {
            const std::string name = std::to_string(index);
            right += source->regionsFor({name + ".png"})->regions.at(0).name == name ? 1 : 0;
        }
    };
    std::thread other(readAll);
    readAll();
    other.join();
    EXPECT_EQ(right, 200);
    EXPECT_TRUE(first.expired());
    EXPECT_EQ(notices.size(), 11);
}

TEST(LabelImage, EachValueOrColourIsARegion) {
    const auto grey = readText(io::encodePng(
        imageOf<std::uint16_t>({3, 2, 1, SampleType::U16}, {300, 300, 7, 0, 7, 300}).view()));
    EXPECT_THAT(namesOf(grey), ElementsAre("7", "300"));
    EXPECT_EQ(pixelsOf(grey, 1), (SpanMask{{{0, 0, 2}, {1, 2, 3}}}));
    const auto colour = readText(
        io::encodePng(imageOf<std::uint8_t>({3, 1, 3}, {128, 0, 0, 0, 0, 0, 0, 128, 0}).view()));
    EXPECT_THAT(namesOf(colour), ElementsAre("#008000", "#800000"));
    EXPECT_THAT(refusalOf(slurp(sourcePath("tests/unit/image_io/files/lossy.jpg"))), Says("JPEG"));
}

TEST(Mask, IsOneRegionNamedByItsFileAndCanBeRescaled) {
    const TempFolder folder;
    io::writeImage(folder / "lens.png", imageOf<std::uint8_t>({3, 2}, {0, 1, 255, 0, 0, 9}).view());
    const auto set = *io::openMask(folder / "lens.png")->regionsFor({});
    EXPECT_THAT(namesOf(set), ElementsAre("lens"));
    EXPECT_EQ(pixelsOf(set, 0), (SpanMask{{{0, 1, 3}, {1, 2, 3}}}));

    const io::RegionTarget larger{.size = Size{6, 4}};
    EXPECT_THAT(messageOf([&] { io::openMask(folder / "lens.png")->regionsFor(larger); }),
                Says("lens.png", "3x2", "6x4"));
    EXPECT_EQ(
        pixelsOf(*io::openMask(folder / "lens.png", {.rescale = true})->regionsFor(larger), 0),
        (SpanMask{{{0, 2, 6}, {1, 2, 6}, {2, 4, 6}, {3, 4, 6}}}));
}

TEST(Mask, ARawFileTakesTheImagesSizeAndAStackNeedsAsManyFrames) {
    const TempFolder folder;
    const auto raw = io::openMask(folder.write("m.dat", std::string("\0\1\1\0\0\0", 6)));
    EXPECT_EQ(pixelsOf(*raw->regionsFor({.size = Size{2, 3}}), 0),
              (SpanMask{{{0, 1, 2}, {1, 0, 1}}}));
    EXPECT_THAT(messageOf([&] { raw->regionsFor({}); }), Says("m.dat", "--like"));

    const Image frame = Image::zeros({8, 8});
    const auto stack = io::createImage(folder / "stack.npy", frame.format(), 2);
    stack->append(frame.view());
    stack->append(frame.view());
    stack->finish();
    EXPECT_THAT(messageOf([&] { io::openMask(folder / "stack.npy")->regionsFor({}); }),
                Says("2 frames"));
}

} // namespace
} // namespace txs::test
