#include <fmt/core.h>

#include "editing.hpp"
#include "io/regions/spool.hpp"
#include "support/files.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

/// Its name has all that could mislead a search for braces.
std::string cellFeature(int number) {
    return fmt::format(
        R"({{"type":"Feature","id":"c{0}","geometry":{{"type":"Polygon","coordinates":)"
        R"([[[{0},0],[{0}.5,4],[{0},9],[{0},0]]]}},"properties":{{"name":"}}\"]/{0}\\","area":7}}}})",
        number);
}

std::string cellList(int count) {
    std::string text = "[";
    for (int number = 0; number < count; ++number) {
        text += (number > 0 ? ",\n" : "") + cellFeature(number);
    }
    return text + "]";
}

std::string cellCollection(int count) {
    return R"({"type":"FeatureCollection","features":)" + cellList(count) + "}";
}

std::string failureOfReading(const std::string& text) {
    try {
        readText(text);
    } catch (const FileError& error) {
        return error.what();
    }
    return {};
}

TEST(ManyFeatures, AreReadInTheirOrderHoweverTheyAreListed) {
    // Enough for several threads. A comment has the file read as one tree.
    const std::pair<std::string, int> files[] = {
        {cellCollection(60'000), 60'000},
        {cellList(2000), 2000},
        {replaced(cellCollection(2000), cellFeature(1500), "/* } */" + cellFeature(1500)), 2000}};
    for (const auto& [text, count] : files) {
        const io::RegionSet set = readText(text, {}, {.threads = 3});
        ASSERT_EQ(std::ssize(set.regions), count);
        EXPECT_THAT(set.from.unread, ElementsAre("'area'"));
        for (std::size_t place = 0; place < set.regions.size(); ++place) {
            const auto x = static_cast<double>(place);
            Region expected = Region::polygon({{x, 0}, {x + 0.5, 4}, {x, 9}}, FillRule::Center,
                                              fmt::format("}}\"]/{}\\", place));
            expected.identity.id = fmt::format("c{}", place);
            ASSERT_EQ(set.regions[place], expected);
            ASSERT_EQ(set.regions[place].origin, place + 1);
        }
    }
}

TEST(ManyFeatures, AFaultIsNamedByItsPlaceInTheWholeFile) {
    const std::string text = cellCollection(2000);
    EXPECT_THAT(failureOfReading(replaced(text, "[1700.5,4]", "[1700.5 4]")),
                HasSubstr("line 1701, column"));
    EXPECT_THAT(failureOfReading(replaced(text, "[1700.5,4]", "[1700.5]")),
                HasSubstr("feature 1701: expected a vertex"));
    EXPECT_THAT(failureOfReading(replaced(text, cellFeature(9) + ",", cellFeature(9))),
                HasSubstr("not valid JSON"));
    EXPECT_THAT(failureOfReading(text.substr(0, text.size() / 2)), HasSubstr("ends too early"));
    EXPECT_THAT(failureOfReading(text.substr(0, text.size() - 1) +
                                 R"(,"crs":{"properties":{"name":"EPSG:4326"}}})"),
                HasSubstr("on a map"));
}

TEST(ManyFeatures, AnAnswerStaysAsItIsWhileAnotherSizeIsAskedFor) {
    const auto source = io::openRegionBytes(cellList(6000), "memory");
    EXPECT_EQ(source->regionsFor({"a.png", Size{5, 5}})->imageSize, (Size{5, 5}));
    const auto first = source->regionsFor({"b.png", Size{7, 7}});
    const auto second = source->regionsFor({"c.png", Size{9, 9}});
    EXPECT_EQ(first, source->regionsFor({"d.png", Size{7, 7}}));
    EXPECT_EQ(second, source->regionsFor({"e.png", Size{9, 9}}));
    EXPECT_EQ(std::tuple(first->imagePath, first->imageSize, first->regions.size()),
              std::tuple("b.png", Size{7, 7}, 6000U));
    EXPECT_EQ(second->imageSize, (Size{9, 9}));
    EXPECT_EQ(first->regions, second->regions);
}

class ManyEdited : public testing::Test {
protected:
    ManyEdited() { io::writeFile(path, text); }

    /// Renames the one in that place, and deletes the next.
    static void correct(io::LabelSet& set, std::ptrdiff_t place) {
        const auto image = set.read({});
        SharedRegions regions = set.regionsOf(*image);
        const auto at = regions.begin() + place;
        Region renamed = **at;
        renamed.name = "checked";
        *at = std::make_shared<const Region>(std::move(renamed));
        regions.erase(at + 1);
        set.edit(image, std::move(regions));
    }

    /// The text as that leaves it.
    static std::string corrected(const std::string& from, int number) {
        return replaced(replaced(from, fmt::format(R"("}}\"]/{}\\")", number), R"("checked")"),
                        ",\n" + cellFeature(number + 1), "");
    }

    TempFolder folder;
    std::string path = folder / "cells.geojson";
    std::string text = cellCollection(6000);
};

TEST_F(ManyEdited, AreRecoveredFromWhatDiffersSinceTheLastSave) {
    io::LabelSet set(path);
    correct(set, 10);
    set.save();
    ASSERT_TRUE(io::readFile(path) == corrected(text, 10));
    correct(set, 4999);
    const std::string unsaved = set.unsavedText();
    EXPECT_LT(unsaved.size(), 2000U);
    io::LabelSet::recover(unsaved)->save();
    EXPECT_TRUE(io::readFile(path) == corrected(corrected(text, 10), 5000));
}

TEST_F(ManyEdited, AreRecoveredFromVersionTwo) {
    const std::string stored = io::readFile(sourcePath("tests/fixtures/edits-v2.json"));
    io::LabelSet::recover(replaced(replaced(stored, "4242", std::to_string(io::fileStamp(path))),
                                   "/data/cells.geojson", path))
        ->save();
    EXPECT_TRUE(io::readFile(path) == replaced(replaced(text, ",\n" + cellFeature(10), ""),
                                               R"("}\"]/5998\\")", R"("checked")"));
}

TEST_F(ManyEdited, JoinAFileThatHasChangedSince) {
    io::LabelSet set(path);
    correct(set, 10);
    const std::string unsaved = set.unsavedText();
    io::writeFile(path, cellCollection(20));
    std::vector<std::string> notices;
    const auto recovered = io::LabelSet::recover(unsaved, collecting(notices));
    EXPECT_THAT(notices, ElementsAre(HasSubstr("has changed since")));
    recovered->save();
    const io::RegionSet saved = readFileRegions(path);
    ASSERT_EQ(saved.regions.size(), 21U);
    EXPECT_EQ(saved.regions.back().name, "checked");
}

TEST(ManyFeatures, ACopyThatHasGoneToDiskReadsAsItsFileDoes) {
    std::string bytes;
    for (int number = 0; bytes.size() < 35 << 20; ++number) {
        bytes.append(1009, static_cast<char>(number));
    }
    const io::region_io::Content copy(io::region_io::spooled(io::region_io::Content(bytes)));
    EXPECT_TRUE(copy.read({5, bytes.size()}) == bytes.substr(5));
    EXPECT_EQ(copy.read({bytes.size() - 3, 10}), bytes.substr(bytes.size() - 3));
}

} // namespace
} // namespace txs::test
