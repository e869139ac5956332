// Every fill rule, to the pixel.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <set>

#include "devices.hpp"
#include "io/regions/region_file.hpp"
#include "reference/masks.hpp"
#include "support/csv.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

constexpr Size maskFrame{157, 139};

struct PolygonCase {
    Region region;
    Image expected;
};

const std::vector<Part>& polygons() {
    static const std::vector<Part> parts = reference::seededPolygons(2000, maskFrame);
    return parts;
}

std::vector<PolygonCase> polygonCases(FillRule rule) {
    std::vector<PolygonCase> cases;
    for (const Part& part : polygons()) {
        const Region region{.rule = rule, .parts = {part}};
        cases.push_back({region, reference::mask(region, maskFrame)});
    }
    return cases;
}

/// Without the few whose canvas would be too large for fillPoly.
std::vector<PolygonCase> fillPolyCases() {
    std::vector<PolygonCase> cases;
    for (const Part& part : polygons()) {
        if (auto peer = reference::maskWithOpenCv(part, maskFrame)) {
            cases.push_back({{.parts = {part}}, std::move(*peer)});
        }
    }
    return cases;
}

testing::AssertionResult sameMask(ImageView actual, const Image& expected) {
    const bool sameBytes =
        actual.format == expected.format() && actual.contiguous() &&
        std::memcmp(actual.data, expected.view().data, actual.format.bytes()) == 0;
    return sameBytes ? testing::AssertionSuccess() : samePixels(actual, expected.view());
}

class Masks : public DeviceTest {
protected:
    ImageView maskOf(const Region& region, Size frame = maskFrame) {
        trip.setRegions({&region, 1}, frame);
        return trip.mask(false);
    }
    std::uint64_t countOf(const Region& region) {
        return static_cast<std::uint64_t>(reference::statistics(maskOf(region))[0].integerSum /
                                          255);
    }
    void checkAll(const std::vector<PolygonCase>& cases) {
        for (std::size_t index = 0; index < cases.size(); ++index) {
            ASSERT_TRUE(sameMask(maskOf(cases[index].region), cases[index].expected))
                << "polygon " << index;
        }
    }
};

RUN_ON_DEVICES(Masks, allDevices());

TEST(MaskReference, IsWhatFillPolyDraws) {
    if (!reference::openCvFollowsTheRule()) {
        GTEST_SKIP() << "this OpenCV's fillPoly is not that of 4.6 and 5.0";
    }
    int compared = 0;
    for (const Part& part : polygons()) {
        if (const auto peer = reference::maskWithOpenCv(part, maskFrame)) {
            ASSERT_TRUE(sameMask(reference::mask({.parts = {part}}, maskFrame).view(), *peer));
            ++compared;
        }
    }
    EXPECT_GT(compared, 1950);
}

TEST_P(Masks, TwoThousandPolygonsEqualFillPoly) {
    if (!reference::openCvFollowsTheRule()) {
        GTEST_SKIP() << "this OpenCV's fillPoly is not that of 4.6 and 5.0";
    }
    static const auto cases = fillPolyCases();
    EXPECT_GT(cases.size(), 1950U);
    checkAll(cases);
}

TEST_P(Masks, TwoThousandPolygonsFollowOurLoopForOpenCvsRule) {
    static const auto cases = polygonCases(FillRule::OpenCv);
    checkAll(cases);
}

TEST_P(Masks, TwoThousandPolygonsHoldTheCentresInsideThem) {
    static const auto cases = polygonCases(FillRule::Center);
    checkAll(cases);
}

TEST_P(Masks, TwoThousandPolygonsFollowTheWalkOfPycocotools) {
    static const auto cases = polygonCases(FillRule::Coco);
    checkAll(cases);
}

TEST_P(Masks, PublicAnnotationsHaveThePixelsThatPycocotoolsGave) {
    REQUIRE_TEST_DATA();
    std::multiset<Row> expected;
    for (const Row& row : csvRows(slurp(dataPath("coco/pycocotools_masks.csv")))) {
        expected.emplace(row.begin() + 1, row.end());
    }
    ASSERT_EQ(expected.erase({"file", "count", "sum_x", "sum_y"}), 1U);
    ASSERT_EQ(expected.size(), 377U);

    // Each pixel holds its own x and y.
    Image places({640, 640, 2, SampleType::U16, true});
    std::uint16_t* sample = places.samples<std::uint16_t>().data();
    for (int pixel = 0; pixel < 640 * 640; ++pixel) {
        *sample++ = pixel % 640;
        *sample++ = pixel / 640;
    }
    std::multiset<Row> actual;
    const auto source = io::openRegions(dataPath("coco/instances_val2017.json"));
    for (const io::RegionTarget& image : source->images()) {
        const auto set = source->regionsFor(image);
        std::vector<Region> regions = set->regions;
        std::erase_if(regions, [](const Region& crowd) { return crowd.parts[0].rings.empty(); });
        trip.setRegions(regions, *set->imageSize);
        trip.load(places.view().crop(Rect::of(*set->imageSize)));
        for (const Statistics& found : trip.measureRegions()) {
            actual.insert({image.imagePath, std::to_string(found[0].count),
                           std::to_string(std::uint64_t(found[0].integerSum)),
                           std::to_string(std::uint64_t(found[1].integerSum))});
        }
    }
    EXPECT_EQ(actual, expected);
}

TEST_P(Masks, ASquareHas121PixelsOr100) {
    const Ring square{{10, 10}, {20, 10}, {20, 20}, {10, 20}};
    EXPECT_EQ(countOf(Region::polygon(square, FillRule::OpenCv)), 121U);
    EXPECT_EQ(countOf(Region::polygon(square, FillRule::Center)), 100U);
    EXPECT_EQ(countOf(Region::polygon(square, FillRule::Coco)), 100U);
}

TEST_P(Masks, AShapeWithNoAreaIsALineOrNothing) {
    const std::vector<std::pair<Ring, std::uint64_t>> shapes{
        {{}, 0},
        {{{5, 5}}, 1},
        {{{-0.5, 5}}, 0},
        {{{5, 5}, {5, 5}, {5, 5}}, 1},
        {{{5, 5}, {14, 8}}, 10},
        {{{5.5, 5.5}, {9.5, 9.5}, {14.5, 14.5}}, 10}};
    for (const auto& [ring, pixels] : shapes) {
        EXPECT_EQ(countOf(Region::polygon(ring, FillRule::OpenCv)), pixels);
        EXPECT_EQ(countOf(Region::polygon(ring, FillRule::Center)), 0U);
    }
    EXPECT_EQ(countOf(Region{}), 0U);
}

TEST_P(Masks, VerticesAtTheLimitDoNotOverflow) {
    constexpr double far = 262143.99;
    for (const FillRule rule : everyFillRule) {
        for (const Ring& ring : {Ring{{-far, -far}, {far, far - 9}, {-far, far}},
                                 Ring{{far, -far}, {40 - far, far}, {far, far}},
                                 Ring{{-far, 3}, {far, 4}, {far, 90}, {-far, 100}},
                                 Ring{{-far, -far}, {far, -far}, {far, far}, {-far, far}}}) {
            const Region region = Region::polygon(ring, rule);
            EXPECT_TRUE(sameMask(maskOf(region), reference::mask(region, maskFrame)));
        }
    }
}

// A stencil buffer counts only to 255.
TEST_P(Masks, ManyCrossingsAndManyPartsStayExact) {
    Region tangle{.parts = {{}}};
    Region heap;
    for (std::size_t index = 0; index < 600; ++index) {
        tangle.parts[0].rings.push_back(polygons()[index].rings[0]);
        heap.parts.push_back({.rings = {{{3, 3}, {9.0 + index / 5.0, 7}, {5, 20}}}});
    }
    for (Region region : {tangle, heap}) {
        for (const FillRule rule : everyFillRule) {
            region.rule = rule;
            EXPECT_TRUE(sameMask(maskOf(region), reference::mask(region, maskFrame)));
        }
    }
}

TEST_P(Masks, ALongOutlineCrossesAWideFrame) {
    constexpr Size frame{8300, 24};
    Ring ring;
    for (int vertex = 0; vertex < 9000; ++vertex) {
        const double angle = vertex * 2 * std::numbers::pi / 9000;
        ring.push_back(
            {4150 + 4170 * std::cos(angle), 12 + (11 + vertex * 7 % 5 * 0.4) * std::sin(angle)});
    }
    for (const FillRule rule : everyFillRule) {
        const Region region = Region::polygon(ring, rule);
        EXPECT_TRUE(sameMask(maskOf(region, frame), reference::mask(region, frame)));
    }
}

TEST_P(Masks, RegionsUniteAndALaterLabelWins) {
    for (const Size frame : {Size{1, 1}, {1, 140}, {140, 1}, {33, 31}, {1021, 769}}) {
        const std::vector<Region> regions = assortedRegions(frame);
        const Image labels = reference::labels(regions, frame);
        Image united({frame.width, frame.height});
        std::ranges::transform(labels.samples<std::uint16_t>(),
                               united.samples<std::uint8_t>().begin(),
                               [](std::uint16_t label) { return label == 0 ? 0 : 255; });
        trip.setRegions(regions, frame);
        EXPECT_TRUE(sameMask(trip.mask(true), labels));
        EXPECT_TRUE(sameMask(trip.mask(false), united));
    }
}

TEST_P(Masks, ATriangulatedPlaneHasNoGapAndNoOverlap) {
    const Image image = Image::zeros({maskFrame.width, maskFrame.height});
    for (unsigned seed = 0; seed < 4; ++seed) {
        trip.setRegions(reference::triangulatedPlane(maskFrame, seed), maskFrame);
        EXPECT_EQ(reference::statistics(trip.mask(false))[0].min, 255);
        trip.load(image.view());
        std::int64_t covered = 0;
        for (const Statistics& triangle : trip.measureRegions()) {
            covered += static_cast<std::int64_t>(triangle[0].count);
        }
        EXPECT_EQ(covered, maskFrame.area());
    }
}

} // namespace
} // namespace txs::test
