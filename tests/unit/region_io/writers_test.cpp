#include <random>
#include <set>

#include "core/outline.hpp"
#include "core/shape.hpp"
#include "core/span_algebra.hpp"
#include "helpers.hpp"

namespace txs::test {
namespace {

using io::RegionFormat;

constexpr Size canvas{37, 29};

SpanMask noiseMask(std::mt19937& random) {
    std::vector<Span> spans;
    const unsigned density = random() % 101;
    const int width = 1 + static_cast<int>(random() % canvas.width);
    for (int y = 0; y < canvas.height; ++y) {
        const bool blank = random() % 12 == 0;
        for (int x = 0; x < width && !blank; ++x) {
            if (random() % 100 < density) {
                spans.push_back({y, x, x + 1});
            }
        }
    }
    return SpanMask::fromSpans(spans);
}

/// Of any rule, with holes, overlaps, bitmaps, degenerate rings and vertices off the image.
Region randomRegion(std::mt19937& random, std::string name) {
    Region region{.name = std::move(name), .rule = everyFillRule[random() % 3]};
    const double margin = random() % 3 == 0 ? 10 : 0;
    const double grid = std::array{1.0, 2.0, 1e9}[random() % 3];
    const auto coordinate = [&](int side) {
        return std::round(std::uniform_real_distribution(-margin, side + margin)(random) * grid) /
               grid;
    };
    region.parts.resize(1 + random() % 5 / 3);
    for (Part& part : region.parts) {
        if (random() % 6 == 0) {
            part = bitmapRegion(noiseMask(random)).parts[0];
            continue;
        }
        part.rings.resize(1 + random() % 4 / 3);
        for (Ring& ring : part.rings) {
            ring.resize(1 + random() % 8);
            for (Point& vertex : ring) {
                vertex = {coordinate(canvas.width), coordinate(canvas.height)};
            }
        }
    }
    return region;
}

struct Written {
    io::RegionSet set;
    std::vector<std::string> losses;
};

Written throughFile(const RegionFormat& format, const std::vector<Region>& regions,
                    bool keepPixels = false) {
    const TempFolder folder;
    const io::RegionTarget target{folder / "1.png", canvas};
    // Read as a folder's file, since only there may YOLO's be empty.
    const std::string path = folder / (format.name == "yolo" ? "1.txt" : "1.json");
    auto losses = io::writeRegions(path, format, {regions, canvas, target.imagePath}, keepPixels);
    keepAsSeed(slurp(path));
    return {readFileRegions(folder.path(), target), losses};
}

SpanMask pixelsNamed(const io::RegionSet& set, const std::string& name) {
    std::vector<SpanMask> masks;
    for (std::size_t index = 0; index < set.regions.size(); ++index) {
        if (set.regions[index].name == name) {
            masks.push_back(pixelsOf(set, index));
        }
    }
    return unite(masks);
}

class EveryFormat : public testing::TestWithParam<const char*> {
protected:
    static const RegionFormat& format() { return formatNamed(GetParam()); }
};

TEST_P(EveryFormat, KeepsThePixelsOfRandomRegionsOnRequest) {
    std::mt19937 random(5);
    for (int round = 0; round < 300; ++round) {
        const std::vector<Region> regions{randomRegion(random, "a"), randomRegion(random, "细 b")};
        const io::RegionSet set = throughFile(format(), regions, true).set;
        for (const Region& region : regions) {
            ASSERT_EQ(pixelsNamed(set, region.name), rasterize(region, Rect::of(canvas))) << round;
        }
        if (format().name != "yolo" && format().name != "imagej") {
            ASSERT_EQ(set.regions.size(), regions.size());
        }
    }
}

TEST_P(EveryFormat, KeepsTheVerticesAndSaysWhereItsRuleChangesPixels) {
    const FillRule rule = format().name == "coco" ? FillRule::Coco
                          : format().name == "geojson" || format().name == "imagej"
                              ? FillRule::Center
                              : FillRule::OpenCv;
    const Ring ring{{1.25, 2}, {30, 4.5}, {12, 20}};
    const Region own = Region::polygon(ring, rule, "a/b");
    const Written kept = throughFile(format(), {own, own});
    EXPECT_THAT(kept.losses, IsEmpty());
    EXPECT_THAT(namesOf(kept.set), ElementsAre("a/b", "a/b"));
    ASSERT_EQ(firstRing(kept.set).size(), ring.size());
    for (std::size_t index = 0; index < ring.size(); ++index) {
        EXPECT_NEAR(firstRing(kept.set)[index].x, ring[index].x, 1e-6);
        EXPECT_NEAR(firstRing(kept.set)[index].y, ring[index].y, 1e-6);
    }
    if (format().name != "project") {
        const Region other = Region::polygon(
            ring, rule == FillRule::OpenCv ? FillRule::Center : FillRule::OpenCv, "a");
        const Written moved = throughFile(format(), {other});
        EXPECT_EQ(firstRing(moved.set), firstRing(kept.set));
        EXPECT_THAT(moved.losses, ElementsAre(Says("vertices of 1 region", "--keep-pixels")));
        EXPECT_THAT(throughFile(format(), {other}, true).losses,
                    ElementsAre(Says("1 region", "not the vertices")));
    }
}

TEST_P(EveryFormat, KeepsEachRandomInstanceWhole) {
    std::mt19937 random(6);
    for (int round = 0; round < 300; ++round) {
        Region region = randomRegion(random, "a");
        region.rule = format().rule;
        const SpanMask pixels = rasterize(region, Rect::of(canvas));
        const io::RegionSet set = throughFile(format(), {region}).set;
        ASSERT_LE(set.regions.size(), 1U) << round;
        // YOLO joins parts by a line, and cuts slanted edges at the image's sides.
        if (format().name != "yolo" && format().name != "imagej") {
            ASSERT_EQ(pixelsNamed(set, "a"), pixels) << round;
        } else if (pixels.count() > 50) {
            ASSERT_GT(overlap(pixelsNamed(set, "a"), pixels).count(), pixels.count() * 7 / 10)
                << round;
        }
    }
}

TEST_P(EveryFormat, KeepsWhatItCanOfAnIdentity) {
    Region region = Region::polygon({{1, 2}, {30, 4}, {12, 20}}, format().rule, "cat");
    region.identity = {"51", "7", "100", 0.625, 83, true};
    const Written written = throughFile(format(), {region});
    if (format().name == "yolo") {
        EXPECT_EQ(written.set.regions.at(0).identity, (Identity{.classId = "7", .score = 0.625}));
        EXPECT_THAT(written.losses, ElementsAre(Says("crowd flag"), Says("the id of 1")));
    } else {
        EXPECT_EQ(written.set.regions.at(0).identity, region.identity);
        EXPECT_THAT(written.losses, IsEmpty());
    }
    EXPECT_EQ(written.set.regions.at(0).name, "cat");
}

TEST_P(EveryFormat, KeepsThePixelsOfABoxUnderEachRule) {
    for (const FillRule rule : everyFillRule) {
        const Region box{"a", rule, {shapePart({Shape::Kind::Rectangle, {3, 4}, {13, 9}}, rule)}};
        const Written written = throughFile(format(), {box});
        EXPECT_EQ(pixelsOf(written.set, 0).bounds(),
                  (rule == FillRule::OpenCv ? Rect{3, 4, 11, 6} : Rect{3, 4, 10, 5}));
        EXPECT_TRUE(shapeOf(written.set.regions[0]));
        EXPECT_THAT(written.losses, IsEmpty());
    }
}

TEST_P(EveryFormat, RefusesWhatItCouldNotReadBack) {
    const Region far = bitmapRegion({{{0, 270'000, 270'005}}}, "far");
    EXPECT_THAT(messageOf([&] { throughFile(format(), {far}); }),
                Says("'far'", "262144", "--labels"));
}

TEST_P(EveryFormat, HoldsNoRegions) {
    EXPECT_THAT(throughFile(format(), {}).set.regions, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Writers, EveryFormat,
                         testing::Values("project", "labelme", "coco", "yolo", "geojson",
                                         "imagej"));

TEST(Writers, HolesAndColoursSurviveWhereTheFormatHasThem) {
    const Region ring{.name = "ring",
                      .rule = FillRule::Center,
                      .parts = {{.rings = {box(0, 0, 10, 10), box(2, 2, 8, 8)}}},
                      .color = 0x0080FF};
    for (const char* name : {"project", "geojson", "imagej"}) {
        EXPECT_THAT(throughFile(formatNamed(name), {ring}).set.regions, ElementsAre(ring));
    }
    // One polygon goes in to the hole and comes back.
    const Written coco = throughFile(formatNamed("coco"), {ring});
    EXPECT_THAT(coco.losses, ElementsAre(Says("colour")));
    EXPECT_THAT(countsOf(coco.set), ElementsAre(100 - 36));
    EXPECT_EQ(firstRing(coco.set).size(), 4 + 4 + 2);
}

TEST(Writers, GeoJsonNeverTakesAnIslandForAHole) {
    const Region islands{.rule = FillRule::Center,
                         .parts = {{.rings = {box(0, 0, 4, 4), box(6, 0, 9, 4)}}}};
    EXPECT_EQ(throughFile(formatNamed("geojson"), {islands}).set.regions.at(0).parts.size(), 2);
}

TEST(Writers, YoloSaysWhatItJoinsDropsAndRenames) {
    const Region two{.name = "a\nb",
                     .parts = {{.rings = {box(0, 0, 2, 2)}}, {.rings = {box(5, 5, 7, 7)}}}};
    const Written written = throughFile(formatNamed("yolo"), {two, bitmapRegion({}, "none")});
    EXPECT_THAT(namesOf(written.set), ElementsAre("a b"));
    // Two squares of 9 pixels, and the 2 on the diagonal between them.
    EXPECT_THAT(countsOf(written.set), ElementsAre(9 + 9 + 2));
    EXPECT_THAT(countsOf(throughFile(formatNamed("yolo"), {two}, true).set), ElementsAre(9, 9));
    EXPECT_THAT(written.losses,
                ElementsAre(Says("joined the parts of 1"), Says("renamed 1"), Says("left out 1")));
}

TEST(Writers, YoloKeepsTheClassNumbersOfItsFolder) {
    const TempFolder folder;
    folder.write("classes.txt", "cat\ndog\n");
    const auto named = [](const char* name) {
        return Region::polygon({{0, 0}, {5, 0}, {5, 5}}, {}, name);
    };
    io::writeRegions(folder / "a.txt", formatNamed("yolo"),
                     {{named("bird"), named("dog")}, Size{10, 10}});
    EXPECT_EQ(slurp(folder / "classes.txt"), "cat\ndog\nbird\n");
    EXPECT_THAT(slurp(folder / "a.txt"), testing::MatchesRegex("2 [0-9. ]*\n1 [0-9. ]*\n"));
}

TEST(Writers, YoloCutsAPolygonAtTheImagesSides) {
    const Region region = Region::polygon({{-10, 0}, {10, 10}, {-10, 20}}, {}, "a");
    const Ring ring = firstRing(throughFile(formatNamed("yolo"), {region}).set);
    const Ring expected{{0, 5}, {10, 10}, {0, 15}};
    ASSERT_EQ(ring.size(), expected.size());
    for (std::size_t index = 0; index < ring.size(); ++index) {
        EXPECT_NEAR(ring[index].x, expected[index].x, 1e-6);
        EXPECT_NEAR(ring[index].y, expected[index].y, 1e-6);
    }
}

TEST(Writers, ARefusalLeavesTheOldFile) {
    const TempFolder folder;
    const std::string path = folder.write("old.roi", "old");
    const Region region = Region::polygon(box(0, 0, 5, 5));
    const auto failure = [&](const RegionFormat& format) {
        return messageOf([&] { io::writeRegions(path, format, {{region, region}}); });
    };
    EXPECT_THAT(failure(formatNamed("coco")), Says("old.roi", "--like"));
    EXPECT_THAT(failure(formatNamed("yolo")), Says("--like"));
    EXPECT_THAT(failure(formatNamed("imagej")), Says(".zip"));
    EXPECT_EQ(slurp(path), "old");
}

TEST(Writers, PickTheFormatByName) {
    EXPECT_EQ(io::regionFormatForPath("a.b/c.JSON"), &formatNamed("project"));
    EXPECT_EQ(io::regionFormatForPath("RoiSet.zip"), &formatNamed("imagej"));
    EXPECT_EQ(io::regionFormatForPath("a.geojson"), &formatNamed("geojson"));
    EXPECT_EQ(io::regionFormatForPath("a.json/c"), nullptr);
    EXPECT_EQ(io::parseRegionFormat("voc"), nullptr);
}

TEST(Outline, CoversExactlyThePixelsOfNoiseWithRingsThatDoNotTouchThemselves) {
    std::mt19937 random(9);
    for (int round = 0; round < 300; ++round) {
        const SpanMask pixels = noiseMask(random);
        const Region edges{.rule = FillRule::Center, .parts = traceForCenter(pixels)};
        ASSERT_EQ(rasterize(edges, Rect::of(canvas).grown(2)), pixels);
        for (const Part& part : edges.parts) {
            for (const Ring& ring : part.rings) {
                std::set<std::pair<double, double>> distinct;
                for (const Point& vertex : ring) {
                    ASSERT_TRUE(distinct.emplace(vertex.x, vertex.y).second) << round;
                }
            }
            ASSERT_EQ(pixelBounds(part), pixelBounds(Part{.rings = {part.rings[0]}}));
        }
        Region centres;
        for (const Ring& ring : traceForOpenCv(pixels)) {
            centres.parts.push_back({.rings = {ring}});
        }
        ASSERT_EQ(rasterize(centres, Rect::of(canvas).grown(2)), pixels);
        ASSERT_EQ(centres.parts.size(), edges.parts.size());
    }
}

} // namespace
} // namespace txs::test
