// The brush, the eraser and the knife, from the pointer to the files that they change.

#include <map>

#include "io/file.hpp"
#include "io/image/image_file.hpp"
#include "io/json.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Corrections : public Offscreen {
protected:
    /// 100 by 80, and 0 outside the boxes.
    static Image boxes(std::initializer_list<std::pair<Rect, int>> all) {
        Image image = filled({100, 80, 1}, 0);
        for (const auto& [box, value] : all) {
            for (int at = 0; at < box.area(); ++at) {
                const int place = (box.y + at / box.width) * 100 + box.x + at % box.width;
                image.samples<std::uint8_t>()[static_cast<std::size_t>(place)] =
                    static_cast<std::uint8_t>(value);
            }
        }
        return image;
    }
    /// The number of pixels of each label.
    std::map<int, int> labelsIn(const std::string& name) {
        const Image image = io::readImage(folder / name);
        std::map<int, int> counts;
        for (int at = 0; at < 8000; ++at) {
            ++counts[static_cast<int>(sampleAt(image.view(), at % 100, at / 100, 0))];
        }
        counts.erase(0);
        return counts;
    }
    /// The same, from the table on screen.
    std::map<int, int> rowsShown() {
        settle();
        std::map<int, int> counts;
        for (const viewer::RegionResult& row : session().live.results->regions) {
            counts[std::stoi(row.item.region->name)] =
                static_cast<int>(row.statistics->front().count);
        }
        return counts;
    }
    void choose(std::initializer_list<std::size_t> places) {
        session().work.editor.select({});
        for (const std::size_t place : places) {
            session().work.editor.toggleSelected(session().work.document().items.at(place).id);
        }
    }
    void saveBack() {
        press("Save");
        key(GLFW_KEY_ENTER);
        settle();
    }
    void wheel(double steps, int modifiers = 0) {
        std::deque<viewer::InputEvent> events{{.kind = viewer::InputEvent::Kind::Scroll,
                                               .at = session().look.view.canvasCentre(),
                                               .modifiers = modifiers,
                                               .scroll = {0, steps}}};
        app->advance(events);
    }
};

TEST_F(Corrections, ALabelImageIsSavedAsItWasCorrected) {
    const std::string labels = save(
        "labels.png", boxes({{{10, 10, 30, 20}, 3}, {{40, 10, 10, 20}, 7}, {{10, 50, 10, 10}, 9}}));
    start({.inputs = {save("a.png", boxes({}))}, .regions = labels});
    press("Knife");
    drag({20, 5}, {20, 35});
    EXPECT_THAT(rowsShown(), ElementsAre(Pair(3, 400), Pair(7, 200), Pair(9, 100), Pair(10, 200)));

    press("Brush");
    const double zoom = session().look.view.zoom();
    wheel(-30);
    EXPECT_EQ(session().work.tools.brush.size, 1);
    EXPECT_EQ(session().look.view.zoom(), zoom);
    wheel(-1, GLFW_MOD_CONTROL);
    EXPECT_LT(session().look.view.zoom(), zoom);
    drag({35.5, 15.5}, {54.5, 15.5});
    EXPECT_THAT(rowsShown(), ElementsAre(Pair(3, 405), Pair(7, 200), Pair(9, 100), Pair(10, 200)));
    press("Keep out of other regions");
    drag({35.5, 20.5}, {43.5, 20.5});
    press("Eraser");
    drag({5.5, 55.5}, {12.5, 55.5});
    EXPECT_THAT(rowsShown(), ElementsAre(Pair(3, 409), Pair(7, 196), Pair(9, 97), Pair(10, 200)));
    saveBack();
    EXPECT_EQ(labelsIn("labels.png"), rowsShown());
    EXPECT_THAT(labelsIn("labels.png"), testing::Contains(Pair(7, 196)));
}

TEST_F(Corrections, CorrectedObjectsAreSavedUnderTheNumbersOfTheTable) {
    start({.inputs = {save("a.png", boxes({{{10, 10, 30, 10}, 200},
                                           {{60, 12, 10, 10}, 200},
                                           {{10, 40, 10, 10}, 200},
                                           {{60, 42, 10, 10}, 200}}))}});
    press("Find objects");
    settle();
    press("Make regions of the objects");
    ASSERT_THAT(rowsShown(), ElementsAre(Pair(1, 300), Pair(2, 100), Pair(3, 100), Pair(4, 100)));
    choose({2, 1});
    press("Merge");
    press("Knife");
    drag({20, 5}, {20, 25});
    press("Brush");
    session().work.tools.brush.size = 1;
    drag({10.5, 70.5}, {19.5, 70.5});
    press("Keep out of other regions");
    drag({15.5, 15.5}, {24.5, 15.5});
    ASSERT_THAT(rowsShown(),
                ElementsAre(Pair(1, 195), Pair(3, 200), Pair(4, 100), Pair(5, 105), Pair(6, 10)));
    press("Labels…");
    type(folder / "saved.png");
    key(GLFW_KEY_ENTER);
    settle();
    EXPECT_EQ(labelsIn("saved.png"), rowsShown());
}

TEST_F(Corrections, ACocoFileChangesOnlyWhereItWasEdited) {
    const std::string kept =
        R"({"id": 5,  "image_id": 1, "category_id": 2, "segmentation": [[60.25,10,90,10,90,30.5]], "note": "x"})";
    const std::string file = folder.write(
        "coco.json", R"({"images": [{"id": 1, "file_name": "a.png", "width": 100, "height": 80}],
"categories": [{"id": 2, "name": "cell"}], "annotations": [)" +
                         kept + R"(,
{"id": 8, "image_id": 1, "category_id": 2, "segmentation": [[10,10,40,10,40,30,10,30]]},
{"id": 9, "image_id": 1, "category_id": 2, "segmentation": [[10,50,30,50,30,70,10,70]]},
{"id": 11, "image_id": 1, "category_id": 2, "segmentation": [[25,55,45,55,45,65,25,65]]}]})");
    start({.inputs = {save("a.png", boxes({}))}, .regions = file});
    choose({2, 3});
    press("Merge");
    press("Knife");
    drag({20, 5}, {20, 35});
    saveBack();
    const std::string text = io::readFile(file);
    EXPECT_THAT(text, HasSubstr(kept));
    const io::JsonDocument json(text);
    std::map<int, double> areas;
    for (const io::JsonValue record : io::JsonObject(json.root())["annotations"]) {
        const io::JsonObject annotation(record);
        EXPECT_EQ(annotation["category_id"].integer(), 2);
        areas[annotation["id"].integer()] =
            annotation.has("area") ? annotation["area"].number() : 0;
    }
    EXPECT_THAT(areas, ElementsAre(Pair(5, 0), Pair(8, 400), Pair(9, 550), Pair(12, 200)));
}

} // namespace
} // namespace txs::test
