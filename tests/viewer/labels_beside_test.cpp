// A folder that is opened by itself brings its own labels.

#include "offscreen.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

class LabelsBeside : public Offscreen {
protected:
    void addImages(const std::string& path) {
        for (const char* name : {"/a.png", "/b.png"}) {
            save(path + name, filled({100, 80, 1}, 100));
        }
    }
    /// Of the second image.
    std::vector<std::string> namesOnOpening(const std::string& path) {
        start({.inputs = {folder / path}});
        press("Next frame");
        settle();
        std::vector<std::string> names;
        for (const document::Item& item : session().work.document().items) {
            names.push_back(item.region->name);
        }
        return names;
    }
};

TEST_F(LabelsBeside, LabelMeFilesOpenAndOthersOfTheirNamesDoNot) {
    addImages("set");
    folder.write("set/a.txt", "a photo of 2 cats\n");
    folder.write("set/b.json", R"({"title": "b.png", "views": 3})");
    EXPECT_THAT(namesOnOpening("set"), testing::IsEmpty());
    EXPECT_FALSE(session().work.labels);
    EXPECT_THAT(session().notices.current(), testing::IsEmpty());

    addImages("drawn");
    folder.write("drawn/b.json", R"({"version": "5", "imageWidth": 100, "imageHeight": 80, "shapes":
        [{"label": "cat", "shape_type": "polygon", "points": [[1, 1], [30, 1], [9, 20]]}]})");
    EXPECT_THAT(namesOnOpening("drawn"), testing::ElementsAre("cat"));
    EXPECT_TRUE(session().work.writesBack());
}

TEST_F(LabelsBeside, YoloFilesOpenFromItsTwinFolderWithAColourForEachClass) {
    addImages("set/images/val");
    std::string classes;
    std::string boxes;
    for (int index = 0; index < 12; ++index) {
        classes += fmt::format("class {}\n", index);
        boxes += fmt::format("{} 0.5 0.5 0.2 0.2\n", index);
    }
    folder.write("set/labels/classes.txt", classes);
    folder.write("set/labels/val/b.txt", boxes);
    folder.write("set/labels/train/b.txt", "0 0.5 0.5 0.2 0.2\n");
    for (const char* path : {"set", "set/images", "set/images/val/"}) {
        EXPECT_THAT(namesOnOpening(path), testing::Contains("class 11")) << path;
        std::set<std::uint32_t> colors;
        for (const document::Item& item : session().work.document().items) {
            colors.insert(item.color());
        }
        EXPECT_EQ(colors.size(), 12U);
    }
}

} // namespace
} // namespace txs::test
