// Lines, label stacks, and saves that take back earlier ones.

#include <random>

#include <fmt/core.h>

#include "editing.hpp"
#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "io/regions/format.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

TEST(SavedLines, AreMovedDeletedAndAddedInEachFormatThatHoldsThem) {
    const Mark moved{.name = "moved", .points = {{1, 2}, {30, 4}}};
    const Mark gone{.name = "gone", .points = {{5, 5}, {9, 9}, {20, 9}}};
    const Mark dots{.name = "dot", .kind = Mark::Kind::Points, .points = {{7, 7}}};
    for (const auto& [name, format] :
         {std::pair{"a.json", "labelme"}, {"a.geojson", "geojson"}, {"a.zip", "imagej"}}) {
        const TempFolder folder;
        const std::string path = folder / name;
        const Region cell =
            Region::polygon({{0, 0}, {9, 0}, {0, 9}}, io::parseRegionFormat(format)->rule, "cell");
        io::writeRegions(path, *io::parseRegionFormat(format),
                         {{cell}, Size{40, 40}, "a.png", {moved, gone, dots}});
        io::LabelSet set(path);
        const auto image = set.read({});
        std::vector<Mark> marks = set.marksOf(*image);
        marks.at(0).points[1] = {33, 12};
        marks.at(0).width = 5;
        marks.at(0).name = "axon";
        marks.erase(marks.begin() + 1);
        marks.push_back({.name = "new", .points = {{3, 3}, {4, 20}}, .width = 2});
        set.edit(image, set.regionsOf(*image), marks);

        EXPECT_THAT(io::LabelSet::recover(set.unsavedText())->save().notices, testing::IsEmpty());
        const auto saved = io::openRegions(path)->regionsFor({});
        EXPECT_EQ(saved->marks, marks) << format;
        EXPECT_EQ(saved->regions, image->set->regions) << format;
    }
}

TEST(SavedLines, OneOfAMultiLineStringLeavesTheOthers) {
    const TempFolder folder;
    const std::string text = R"({"type": "Feature", "properties": {"kind": "road"}, "geometry":
 {"type": "MultiLineString", "coordinates": [[[1, 1], [9, 1]], [[1, 5], [9, 5]]]}}
)";
    io::LabelSet set(folder.write("a.geojson", text));
    const auto image = set.read({});
    set.edit(image, {}, std::vector{set.marksOf(*image).at(1)});
    set.save();
    EXPECT_EQ(slurp(folder / "a.geojson"),
              replaced(text, "[[1, 1], [9, 1]], [[1, 5], [9, 5]]", "[[1,5],[9,5]]"));
}

TEST(SavedLines, AreNeverDroppedByAFormatThatHoldsNone) {
    const TempFolder folder;
    io::LabelSet set(folder.write("a.txt", "0 0.5 0.5 0.2 0.2\n"));
    const auto image = set.read({"a.png", Size{40, 40}});
    set.edit(image, set.regionsOf(*image), std::vector{Mark{.points = {{1, 1}, {9, 9}}}});
    EXPECT_THROW(set.save(), FileError);
    EXPECT_EQ(set.unsavedImages().size(), 1U);
}

TEST(SavedLabelStack, ChangesOnlyTheEditedFrames) {
    constexpr ImageFormat format{30, 20, 1, SampleType::U16};
    const auto frameWith = [&](int label, int length) {
        Image image = Image::zeros(format);
        std::fill_n(image.view().row<std::uint16_t>(3), length, label);
        return image;
    };
    for (const char* name : {"a.tif", "a.npy"}) {
        const TempFolder folder;
        const auto writer = io::createImage(folder / name, format, 6);
        for (int frame = 0; frame < 6; ++frame) {
            writer->append(frameWith(300 + frame, 5).view());
        }
        writer->finish();
        io::LabelSet set(folder / name);
        for (const std::size_t frame : {0U, 4U}) {
            edit(set, {"stack.tif", format.size(), frame, 6}, [](std::vector<Region>& regions) {
                regions.at(0).parts = {rectangle(0, 3, 8, 3)};
            });
        }
        io::LabelSet::recover(set.unsavedText())->save();
        const auto saved = io::openImage(folder / name);
        ASSERT_EQ(saved->info().frames, 6U);
        for (int frame = 0; frame < 6; ++frame) {
            Image pixels;
            saved->read(static_cast<std::size_t>(frame), pixels);
            EXPECT_TRUE(
                samePixels(pixels.view(), frameWith(300 + frame, frame % 4 == 0 ? 9 : 5).view()))
                << name << frame;
        }
    }
}

TEST(SavingAfterUndo, GivesACocoFileItsBytesBack) {
    constexpr int images = 3;
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        const bool results = seed % 4 == 0;
        std::string list;
        for (int id = 1; id <= 9; ++id) {
            list +=
                fmt::format(R"({}{{{}"image_id": {}, "category_id": 1, "bbox": [{}, 1, 5, 5]}})",
                            id > 1 ? ",\n " : "\n ",
                            results ? R"("score": 0.5, )" : fmt::format(R"("id": {}, )", id),
                            1 + id % images, id);
        }
        const std::string text = results ? "[" + list + "\n]"
                                         : R"({"images": [
 {"id": 1, "file_name": "1.png"}, {"id": 2, "file_name": "2.png"}, {"id": 3, "file_name": "3.png"}],
"categories": [{"id": 1, "name": "cat"}], "annotations": [)" +
                                               list + "\n]}";
        const TempFolder folder;
        io::LabelSet set(folder.write("set.json", text));
        std::vector<std::pair<io::RegionTarget, std::vector<Region>>> history;
        for (int step = 0; step < 6; ++step) {
            // The fourth image is not listed.
            const io::RegionTarget image{
                fmt::format("{}.png", 1 + random() % (results ? images : images + 1)),
                Size{40, 40}};
            edit(set, image, [&](std::vector<Region>& regions) {
                history.emplace_back(image, regions);
                const std::string name = results ? "2" : fmt::format("new{}", random() % 2);
                if (regions.empty() || random() % 4 == 0) {
                    regions.push_back({name, FillRule::Center, {rectangle(20, step, 30, 30)}});
                } else if (random() % 3 == 0) {
                    regions[random() % regions.size()].name = name;
                } else {
                    regions.erase(regions.begin() + static_cast<int>(random() % regions.size()));
                }
            });
            if (random() % 3 > 0) {
                set.save();
            }
        }
        for (; !history.empty(); history.pop_back()) {
            edit(set, history.back().first,
                 [&](auto& regions) { regions = history.back().second; });
            if (random() % 2 == 0 || history.size() == 1) {
                set.save();
            }
        }
        EXPECT_EQ(slurp(folder / "set.json"), text) << seed;
    }
}

TEST(SavingAfterUndo, TakesANewClassOffYolosList) {
    const TempFolder folder;
    folder.write("labels/classes.txt", "cat\n");
    folder.write("labels/a.txt", "0 0.5 0.5 0.2 0.2\n");
    io::LabelSet set(folder / "labels");
    for (const std::string name : {"newt", "cat"}) {
        edit(set, {"a.png", Size{40, 40}}, [&](auto& regions) { regions.at(0).name = name; });
        set.save();
        EXPECT_EQ(slurp(folder / "labels/classes.txt"), name == "cat" ? "cat\n" : "cat\nnewt\n");
    }
    EXPECT_EQ(slurp(folder / "labels/a.txt"), "0 0.5 0.5 0.2 0.2\n");
}

} // namespace
} // namespace txs::test
