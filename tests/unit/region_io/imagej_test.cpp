#include <bit>
#include <sstream>

#include "helpers.hpp"
#include "io/image/image_file.hpp"
#include "io/regions/imagej/zip_archive.hpp"

namespace txs::test {
namespace {

using io::region_io::zipped;

/// Lays out a .roi file by itself, so that the reader is not checked against our own writer.
struct Roi {
    std::string bytes = "Iout" + std::string(60, '\0');

    Roi(int type, Rect box) {
        set(4, 228).set(6, type << 8).set(8, box.y).set(10, box.x);
        set(12, box.bottom()).set(14, box.right());
    }
    Roi& set(std::size_t offset, int value) {
        bytes.resize(std::max(bytes.size(), offset + 2));
        bytes[offset] = static_cast<char>(value >> 8);
        bytes[offset + 1] = static_cast<char>(value);
        return *this;
    }
    Roi& shorts(std::initializer_list<int> values) {
        for (const int value : values) {
            set(bytes.size(), value);
        }
        return *this;
    }
    Roi& floats(std::size_t offset, std::initializer_list<float> values) {
        for (const float value : values) {
            set(offset, std::bit_cast<int>(value) >> 16).set(offset + 2, std::bit_cast<int>(value));
            offset += 4;
        }
        return *this;
    }
};

constexpr int polygonType = 0;
constexpr int rectangleType = 1;
constexpr int ovalType = 2;

/// The count of pixels, and the sum of x + 1000 y over them.
std::pair<std::int64_t, std::int64_t> momentsOf(const Roi& roi) {
    const SpanMask pixels = pixelsOf(readText(roi.bytes), 0);
    std::int64_t sum = 0;
    for (const Span& span : pixels.spans) {
        for (int x = span.begin; x < span.end; ++x) {
            sum += x + 1000 * span.y;
        }
    }
    return {pixels.count(), sum};
}

// Each expected pair is from ImageJ 1.53t's mask of the same ROI.
TEST(ImageJ, EachKindHasImageJsPixels) {
    using testing::Pair;
    EXPECT_THAT(momentsOf(Roi(ovalType, {-7, -3, 41, 18})), Pair(582, 3208566));
    EXPECT_THAT(momentsOf(Roi(ovalType, {40000, 5, 30, 77})), Pair(1810, 150256245));
    EXPECT_THAT(momentsOf(Roi(ovalType, {3, 3, 2, 90})), Pair(156, 7410546));
    EXPECT_THAT(momentsOf(Roi(ovalType, {}).set(50, 128).floats(18, {-2.5, 3.75, 20.25, 9.5})),
                Pair(170, 1276360));
    EXPECT_THAT(momentsOf(Roi(rectangleType, {}).set(50, 128).floats(18, {-2.5, 3.75, 20.25, 9.5})),
                Pair(210, 1576680));
    EXPECT_THAT(momentsOf(Roi(rectangleType, {5, 6, 60, 31}).set(54, 24)), Pair(1732, 36431754));

    Roi polygon(polygonType, {32760, -20, 80, 80});
    polygon.set(16, 4).shorts({0, 80, 40, 30, 0, 10, 80, 30});
    EXPECT_THAT(momentsOf(polygon), Pair(2380, 96753190));
    EXPECT_THAT(momentsOf(polygon.set(50, 1)), Pair(3779, 149013164));

    EXPECT_THAT(momentsOf(Roi(rectangleType, {}).set(38, 26).floats(64, {0,  0, 0,  2,  40, -10, 50,
                                                                         30, 3, 40, 60, 10, 20,  0,
                                                                         45, 4, 0,  10, 5,  1,   20,
                                                                         5,  1, 20, 15, 4})),
                Pair(1718, 34896078));
}

TEST(ImageJ, CloseCallsGoImageJsWay) {
    // Rounding this vertex to 1/4096 would move its edge across several centres.
    EXPECT_THAT(momentsOf(Roi(rectangleType, {})
                              .set(38, 10)
                              .floats(64, {0, 0, 0, 1, 10.33335F, 31, 1, 0, 31, 4})),
                testing::Pair(165, 3300495));
    // A spline of few knots is not quite periodic.
    EXPECT_THAT(
        momentsOf(Roi(polygonType, {}).set(16, 3).set(50, 1).shorts({0, 150, 20, 0, 10, 30})),
        testing::Pair(5173, 61729727));
}

// The points are SciPy's natural CubicSpline, over the square roots of the chords' lengths.
TEST(ImageJ, ALineFollowsItsSpline) {
    constexpr int segmentedLine = 5;
    const Ring line = readText(Roi(segmentedLine, {})
                                   .set(16, 4)
                                   .set(50, 1)
                                   .shorts({0, 40, 60, 120, 0, 30, 10, 50})
                                   .bytes)
                          .marks.at(0)
                          .points;
    ASSERT_EQ(line.size(), 100);
    for (const auto& [index, point] :
         std::vector<std::pair<std::size_t, Point>>{{0, {0.00000, 0.00000}},
                                                    {20, {25.91137, 25.68945}},
                                                    {50, {52.50296, 16.35506}},
                                                    {80, {87.97628, 20.94461}},
                                                    {99, {120.00000, 50.00000}}}) {
        EXPECT_NEAR(line[index].x, point.x, 1e-4);
        EXPECT_NEAR(line[index].y, point.y, 1e-4);
    }
}

TEST(ImageJ, AnOvalIsThePixelsWhoseCentresAreInside) {
    for (int width = 1; width <= 40; ++width) {
        for (int height = 1; height <= 40; height += 3) {
            std::vector<Span> inside;
            for (int y = 0; y < height; ++y) {
                for (int x = 0; x < width; ++x) {
                    const int across = (2 * x + 1 - width) * height;
                    const int down = (2 * y + 1 - height) * width;
                    if (across * across + down * down <= width * width * height * height) {
                        inside.push_back({y, x, x + 1});
                    }
                }
            }
            const auto source = io::openRegionBytes(Roi(ovalType, {0, 0, width, height}).bytes, "");
            ASSERT_EQ(pixelsOf(*source->regionsFor({}), 0), SpanMask::fromSpans(inside));
        }
    }
}

TEST(ImageJ, ASetKeepsItsOrderAndCountsItsLines) {
    const std::string square = Roi(rectangleType, {0, 0, 2, 2}).set(58, 999).bytes;
    std::vector<std::string> notices;
    const auto set = readText(zipped({{"z.roi", square},
                                      {"__MACOSX/._z.roi", "junk"},
                                      {"notes.txt", "junk"},
                                      {"line.roi", Roi(3, {}).bytes},
                                      {"set/a.ROI", square}}),
                              {}, collecting(notices));
    EXPECT_THAT(namesOf(set), ElementsAre("z", "a"));
    EXPECT_THAT(notices,
                ElementsAre(Says("1 shape"), Says("ties 2 ROIs to planes", "--positions")));
}

TEST(ImageJ, RefusesDamagedFiles) {
    EXPECT_THAT(refusalOf("Iout"), Says("truncated"));
    EXPECT_THAT(refusalOf(Roi(polygonType, {}).set(18, 0x7000).bytes), Says("truncated"));
    EXPECT_THAT(refusalOf(Roi(rectangleType, {}).set(36, 0x7000).bytes), Says("truncated"));
    EXPECT_THAT(refusalOf(Roi(rectangleType, {}).set(38, 3).floats(64, {0, NAN, 0}).bytes),
                Says("finite"));
    EXPECT_THAT(refusalOf(Roi(rectangleType, {}).set(38, 3).floats(64, {1, 0, 0}).bytes),
                Says("damaged"));
    EXPECT_THAT(refusalOf(Roi(77, {}).bytes), Says("type 77"));
    EXPECT_THAT(refusalOf(zipped({{"a.roi", "junk"}})), Says("ROI 1", "not an ImageJ ROI"));
    EXPECT_THAT(refusalOf(zipped({{"sheet.xml", "junk"}})), Says("no .roi"));
    EXPECT_THAT(refusalOf(zipped({{"a.roi", "junk"}}).substr(0, 40)), Says("damaged"));
}

/// Makes the archive's directory state another size for every entry.
std::string withStatedSize(std::string archive, std::uint32_t size) {
    for (std::size_t at = archive.find("PK\1\2"); at != std::string::npos;
         at = archive.find("PK\1\2", at + 1)) {
        for (std::size_t index = 0; index < 4; ++index) {
            archive[at + 24 + index] = static_cast<char>(size >> (8 * index));
        }
    }
    return archive;
}

TEST(Limits, AZipBombIsRefusedBeforeItIsUnpacked) {
    const std::string roi = Roi(rectangleType, {0, 0, 2, 2}).bytes + std::string(9000, '\0');
    const std::string archive = zipped({{"a.roi", roi}, {"b.roi", roi}});
    EXPECT_THAT(refusalOf(withStatedSize(archive, (64 << 20) + 1)), Says("a.roi", "64 MiB"));
    EXPECT_THAT(refusalOf(withStatedSize(archive, 60 << 20)), Says("zip bomb"));
    EXPECT_THAT(refusalOf(withStatedSize(archive, 100)), Says("damaged"));
}

TEST(Limits, ASplineOfFewDistantKnotsHasFewVertices) {
    Roi spline(polygonType, {});
    spline.set(16, 3).set(50, 1).shorts({0, 60000, 0, 0, 0, 60000});
    EXPECT_LT(firstRing(readText(spline.bytes)).size(), 1000);
}

TEST(Limits, SmallOvalsCannotAskForTooManyVertices) {
    std::vector<io::region_io::ZipEntry> entries;
    entries.reserve(500);
    for (int index = 0; index < 500; ++index) {
        entries.push_back({std::to_string(index) + ".roi", Roi(ovalType, {0, 0, 9, 60000}).bytes});
    }
    EXPECT_THAT(refusalOf(zipped(entries)), Says("50 million"));
}

/// Each row is regions_file,region,kind,count,sum,min,max.
void expectImageJsTable(const std::string& folder, const std::string& table,
                        const std::string& imageName, int rows) {
    const Image image = io::readImage(dataPath(imageName));
    std::istringstream lines(slurp(dataPath(folder + table)));
    std::string line;
    std::getline(lines, line);
    for (int row = 0; row < rows; ++row) {
        ASSERT_TRUE(std::getline(lines, line));
        const std::string file = line.substr(0, line.find(','));
        const auto set = readFileRegions(dataPath(folder + file), {.size = image.format().size()});
        if (line.find("no area") != std::string::npos) {
            EXPECT_THAT(set.regions, IsEmpty()) << line;
            continue;
        }
        const std::size_t index = file.ends_with(".zip") ? row : 0;
        const SpanMask pixels = pixelsOf(set, index);
        std::int64_t sum = 0;
        for (const Span& span : pixels.spans) {
            for (int x = span.begin; x < span.end; ++x) {
                sum += image.view().row<std::uint8_t>(span.y)[x];
            }
        }
        EXPECT_THAT(line, testing::MatchesRegex(file + "," + set.regions[index].name + ",[a-z]+," +
                                                std::to_string(pixels.count()) + "," +
                                                std::to_string(sum) + ",.*"));
    }
}

TEST(ImageJ, CountsAndSumsEqualBothPublicTables) {
    REQUIRE_TEST_DATA();
    expectImageJsTable("imagej/rois/", "imagej_on_camera.csv", "photos/camera.png", 23);
    expectImageJsTable("imagej/blobs/", "imagej_results.csv", "imagej/blobs/blobs.tif", 61);
}

} // namespace
} // namespace txs::test
