#include <map>
#include <numeric>
#include <random>

#include "editing.hpp"
#include "io/bytes.hpp"
#include "io/image/image_writer.hpp"
#include "io/regions/label_image/stored_pixels.hpp"

namespace txs::test {
namespace {

const io::RegionTarget cells{"cells.png", Size{37, 20}};

std::string labelFile(const std::string& name) {
    return slurp(sourcePath("tests/unit/region_io/files/" + name));
}

io::region_io::StoredPixels storedIn(const std::string& bytes) {
    return io::region_io::storageOf(bytes)->load(bytes, 0);
}

TEST(LabelImageSave, KeepsValuesSampleTypeAndNotes) {
    for (const auto& [name, first, second] : {std::tuple{"palette.png", "#008000", "#800000"},
                                              {"deep.png", "7", "300"},
                                              {"tiled.tif", "672", "500000001"},
                                              {"nan.tif", "3", "9"},
                                              {"long.npy", "-4", "1152921504606846977"}}) {
        SCOPED_TRACE(name);
        const TempFolder folder;
        const std::string before = labelFile(name);
        const std::string path = folder.write(name, before);
        const io::SavedLabels saved = editAndSave(path, cells, [](std::vector<Region>& regions) {
            regions.at(1).parts = {rectangle(14, 15, 33, 17)};
        });
        EXPECT_THAT(saved.notices, IsEmpty());
        EXPECT_EQ(slurp(path + ".bak"), before);
        const io::RegionSet read = readFileRegions(path);
        EXPECT_THAT(namesOf(read), ElementsAre(first, second));
        EXPECT_THAT(countsOf(read), ElementsAre(16, 60));

        const std::string after = slurp(path);
        EXPECT_EQ(after.find("keep me") == std::string::npos,
                  before.find("keep me") == std::string::npos);
        io::region_io::StoredPixels wanted = storedIn(before);
        const std::size_t size = wanted.pixelBytes();
        const std::string label = wanted.bytes.substr(wanted.offsetOf(20, 10), size);
        for (int y = 10; y <= 17; ++y) {
            for (int x = 14; x <= 33; ++x) {
                wanted.bytes.replace(wanted.offsetOf(x, y), size,
                                     y >= 15 ? label : wanted.bytes.substr(0, size));
            }
        }
        const io::region_io::StoredPixels got = storedIn(after);
        EXPECT_TRUE(got.bytes == wanted.bytes);
        EXPECT_EQ(std::tie(got.kind, got.bits, got.palette),
                  std::tie(wanted.kind, wanted.bits, wanted.palette));
    }
}

TEST(LabelImageSave, ANewRegionTakesItsNumberOrAFreeOne) {
    const TempFolder folder;
    const std::string path = folder.write("l.png", labelFile("deep.png"));
    const io::SavedLabels saved = editAndSave(path, cells, [](std::vector<Region>& regions) {
        regions.push_back({.name = "nucleus", .parts = {rectangle(4, 4, 7, 7)}});
        regions.push_back({.name = "1", .parts = {rectangle(30, 0, 31, 0)}});
        regions.push_back({.name = "300", .parts = {rectangle(30, 5, 30, 5)}});
    });
    const io::RegionSet read = readFileRegions(path);
    EXPECT_THAT(namesOf(read), ElementsAre("1", "2", "7", "300"));
    EXPECT_THAT(countsOf(read), ElementsAre(2, 16, 12, 17));
    EXPECT_THAT(saved.notices, ElementsAre(Says("painted over part of 1 region"), Says("joined 1"),
                                           Says("nucleus", "label 2")));
}

TEST(LabelImageSave, APaletteGrowsByANewColour) {
    const TempFolder folder;
    const std::string path = folder.write("l.png", labelFile("palette.png"));
    editAndSave(path, cells, [](std::vector<Region>& regions) {
        regions.erase(regions.begin());
        regions.push_back({.name = "#0000ff", .parts = {rectangle(0, 0, 2, 0)}});
        regions.push_back({.name = "9", .parts = {rectangle(5, 0, 5, 0)}});
    });
    EXPECT_THAT(namesOf(readFileRegions(path)), ElementsAre("#0000ff", "#010101", "#800000"));
    EXPECT_EQ(storedIn(slurp(path)).bytes.substr(0, 6), std::string("\3\3\3\0\0\11", 6));
}

TEST(LabelImageSave, AFoldersNewImageHasThePaletteOfTheOthers) {
    const TempFolder folder;
    folder.write("masks/a.png", labelFile("palette.png"));
    editAndSave(folder / "masks", {folder / "images/b.png", Size{9, 5}},
                [](std::vector<Region>& regions) {
                    regions.push_back({.name = "#008000", .parts = {rectangle(1, 0, 1, 0)}});
                });
    EXPECT_EQ(storedIn(slurp(folder / "masks/b.png")).bytes,
              std::string("\0\2", 2) + std::string(43, '\0'));
}

TEST(LabelImageSave, AnUncompressedTiffChangesOnlyItsSamples) {
    // One big-endian strip, long enough for libtiff to want to cut it.
    constexpr std::uint64_t side = 128;
    constexpr std::uint64_t start = 8 + 2 + 8 * 12 + 4;
    std::string before("MM\0*\0\0\0\10\0\10", 10);
    for (const auto& [tag, value] :
         std::map<std::uint64_t, std::uint64_t>{{256, side},
                                                {257, side},
                                                {258, 16},
                                                {259, 1},
                                                {262, 1},
                                                {273, start},
                                                {278, side},
                                                {279, 2 * side * side}}) {
        io::appendUnsigned(before, tag << 48 | std::uint64_t{4} << 32 | 1, 8, std::endian::big);
        io::appendUnsigned(before, value, 4, std::endian::big);
    }
    before.resize(start + 2 * side * side);
    const TempFolder folder;
    editAndSave(folder.write("l.tif", before), {"a.png", Size{side, side}},
                [](std::vector<Region>& regions) {
                    regions.push_back({.name = "258", .parts = {rectangle(3, 100, 3, 100)}});
                });
    EXPECT_TRUE(slurp(folder / "l.tif") == before.replace(start + 2 * (100 * side + 3), 2, "\1\2"));
}

TEST(LabelImageSave, ARenamedLabelKeepsItsValue) {
    const TempFolder folder;
    const std::string path = folder.write("deep.png", labelFile("deep.png"));
    editAndSave(path, cells, [](std::vector<Region>& regions) { regions.at(1).name = "big"; });
    EXPECT_THAT(namesOf(readFileRegions(path)), ElementsAre("7", "300"));
}

TEST(LabelImageSave, OtherFormatsAreReadOnlyAndAFullRangeIsRefused) {
    const TempFolder folder;
    EXPECT_THAT(io::LabelSet(folder.write("l.bmp", labelFile("labels.bmp"))).whyReadOnly(),
                Says("l.bmp", "PNG, TIFF or .npy"));
    Image full({256, 1});
    std::iota(full.samples<std::uint8_t>().begin(), full.samples<std::uint8_t>().end(), 0);
    const std::string before = io::encodePng(full.view());
    const std::string path = folder.write("full.png", before);
    EXPECT_THAT(messageOf([&] {
                    editAndSave(path, {"a.png", Size{256, 1}}, [](std::vector<Region>& regions) {
                        regions.push_back({.name = "256", .parts = {rectangle(0, 0, 0, 0)}});
                    });
                }),
                Says("full.png", "no value left"));
    EXPECT_EQ(slurp(path), before);
}

TEST(LabelImageSave, RandomEditsAreWhatAPlainLoopPaints) {
    std::mt19937 random(5);
    const auto below = [&](int end) {
        return static_cast<int>(random() % static_cast<unsigned>(end));
    };
    for (const std::string name : {"deep.png", "tiled.tif", "nan.tif", "long.npy"}) {
        const TempFolder folder;
        keepAsSeed(labelFile(name));
        const std::string path = folder.write(name, labelFile(name));
        for (int round = 0; round < 12; ++round) {
            std::map<std::pair<int, int>, std::string> wanted;
            const auto paint = [](auto& pixels, const Region& region) {
                for (const Span& span : rasterize(region, Rect::of(*cells.size)).spans) {
                    for (int x = span.begin; x < span.end; ++x) {
                        pixels[{x, span.y}] = region.name;
                    }
                }
            };
            editAndSave(path, cells, [&](std::vector<Region>& regions) {
                std::erase_if(regions, [&](const Region&) { return below(4) == 0; });
                const int x = below(37);
                const int y = below(20);
                regions.push_back({.name = std::to_string(1 + below(9)),
                                   .parts = {rectangle(x, y, x + below(20), y + below(9))}});
                for (const Region& region : regions) {
                    paint(wanted, region);
                }
            });
            decltype(wanted) got;
            for (const Region& region : readFileRegions(path).regions) {
                paint(got, region);
            }
            ASSERT_EQ(got, wanted) << name << ", round " << round;
        }
    }
}

} // namespace
} // namespace txs::test
