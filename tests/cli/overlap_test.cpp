#include <fmt/core.h>
#include <gmock/gmock.h>

#include "shell.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Two 40x20 images, whose ids are not their names. Every region is a box 10 high.
class Scoring : public Shell {
protected:
    void SetUp() override {
        save("images/1.png", Image::zeros({40, 20}));
        save("images/2.png", Image::zeros({40, 20}));
        folder.write("truth.json",
                     R"({"images": [{"id": 2, "file_name": "1.png", "width": 40, "height": 20},
                                    {"id": 1, "file_name": "2.png", "width": 40, "height": 20}],
                         "categories": [{"id": 5, "name": "cat"}, {"id": 9, "name": "dog"}],
                         "annotations": [)" +
                         note(2, 5, 0, 10) + "," + note(2, 9, 20, 10) + "," + note(1, 5, 0, 10) +
                         "]}");
        // A good cat, a dog that is called a cat, and nothing in the other image.
        folder.write("found.json",
                     "[" + note(2, 5, 2, 8, 0.9) + "," + note(2, 5, 20, 10, 0.3) + "]");
    }

    static std::string note(int image, int kind, int x, int width, double score = 1) {
        return fmt::format(
            R"({{"image_id": {}, "category_id": {}, "bbox": [{}, 0, {}, 10], "score": {}}})", image,
            kind, x, width, score);
    }

    Row rows(const std::string& options) const {
        const Row lines =
            linesOf(ok("texelscope overlap --regions truth.json --found found.json " + options));
        return {lines.begin() + 1, lines.end()};
    }

    /// Each pair is a box's left side and its value.
    void saveLabels(const std::string& name, const std::vector<std::pair<int, int>>& boxes) const {
        Image labels = Image::zeros({40, 20});
        for (const auto& [left, value] : boxes) {
            for (int y = 0; y < 10; ++y) {
                std::fill_n(labels.view().row<std::uint8_t>(y) + left, 10, value);
            }
        }
        save(name, labels);
    }
};

TEST_F(Scoring, ResultsAreFoundByTheTrueFilesIds) {
    EXPECT_EQ(ok("texelscope overlap images --regions truth.json --found found.json"),
              "file,frame,truth,found,matched,f1,pixel_iou\n"
              "images/1.png,0,2,2,1,0.5,0.9\nimages/2.png,0,1,0,0,0,0\n");
    EXPECT_THAT(rows(""), ElementsAre("1.png,0,2,2,1,0.5,0.9", "2.png,0,1,0,0,0,0"));
}

TEST_F(Scoring, CountsPoolAndSplitByClass) {
    EXPECT_THAT(rows("images --total"), ElementsAre(",,3,2,1,0.4,0.6"));
    EXPECT_THAT(rows("images --total --ignore-classes"), ElementsAre(",,3,2,2,0.8,0.6"));
    EXPECT_THAT(rows("images --total --min-score 0.5"),
                ElementsAre(testing::StartsWith(",,3,1,1,0.5,0.2666")));
    EXPECT_THAT(rows("images --total --by-class"),
                ElementsAre(testing::StartsWith(",,cat,2,2,1,0.5,0.2666"), ",,dog,1,0,0,0,0"));
    EXPECT_THAT(rows("images --worst 1"), ElementsAre("images/2.png,0,1,0,0,0,0"));
    EXPECT_THAT(rows("images/1.png --select cat --min-score 0.5"),
                ElementsAre("images/1.png,0,1,1,1,1,0.8"));
    // The cat's IoU is 0.8, which is not over it.
    EXPECT_THAT(rows("images/1.png --iou 0.8 --ignore-classes"),
                ElementsAre("images/1.png,0,2,2,1,0.5,0.9"));
}

TEST_F(Scoring, ClassesAreComparedByNameAcrossFormats) {
    folder.write("yolo/classes.txt", "Dog\nCat\n");
    folder.write("yolo/1.txt", "1 0.125 0.25 0.25 0.5\n0 0.625 0.25 0.25 0.5\n");
    const std::string command =
        "texelscope overlap images --regions truth.json --found yolo --total";
    Outcome outcome = run(command);
    EXPECT_THAT(outcome.out, HasSubstr(",,3,2,2,0.8,"));
    EXPECT_THAT(outcome.err, HasSubstr("nothing counts as found in 1 frame"));
    EXPECT_EQ(outcome.status, 0);
    outcome = run("rm yolo/classes.txt; " + command);
    EXPECT_THAT(outcome.out, HasSubstr(",,3,2,0,0,"));
    EXPECT_THAT(outcome.err, HasSubstr("differ in class (2 of 2 pairs)"));
}

TEST_F(Scoring, LabelsAndObjectsHaveNoClasses) {
    saveLabels("labels/1.png", {{0, 7}, {21, 3}});
    saveLabels("bright/1.png", {{0, 200}, {20, 200}});
    EXPECT_THAT(ok("texelscope overlap images/1.png --regions truth.json --found labels"),
                HasSubstr(",0,2,2,2,1,0.9047"));
    EXPECT_THAT(ok("texelscope overlap bright --regions labels --objects otsu"),
                HasSubstr("bright/1.png,0,2,2,2,1,0.9047"));
    saveLabels("none.png", {});
    EXPECT_THAT(run("texelscope overlap images/1.png --regions none.png --found none.png").out,
                HasSubstr(",0,0,0,0,,\n"));
}

TEST_F(Scoring, WrongUsageAndMissingTruthAreTold) {
    EXPECT_THAT(fails(2, "texelscope overlap images --regions truth.json"), HasSubstr("--found"));
    EXPECT_THAT(fails(2, "texelscope overlap images --found found.json"), HasSubstr("--regions"));
    EXPECT_THAT(fails(2, "texelscope overlap --regions truth.json --found found.json --iou 50"),
                HasSubstr("--iou"));
    EXPECT_THAT(fails(2, "texelscope overlap --regions truth.json --objects otsu"),
                HasSubstr("no input"));
    save("other.png", Image::zeros({40, 20}));
    EXPECT_THAT(fails(1, "texelscope overlap other.png --regions truth.json --found found.json"),
                HasSubstr("no entry for other.png"));
    const std::string before = text("truth.json");
    fails(1, "texelscope overlap images --regions truth.json --found found.json -o truth.json");
    EXPECT_EQ(text("truth.json"), before);
}

TEST_F(Scoring, AFolderOfMasksBecomesInstances) {
    saveLabels("masks/1.png", {{0, 7}, {12, 3}, {24, 3}});
    const auto listed = [&](const std::string& options) {
        const Outcome outcome = run("texelscope regions masks -o made.json --to coco " + options);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return ok("texelscope regions made.json --like images/1.png | cut -d, -f1,4,5 | tail -n+2");
    };
    EXPECT_THAT(run("texelscope regions masks -o made.json --to coco").err, HasSubstr("--class"));
    EXPECT_EQ(listed("--class cell"), "cell,200,12\ncell,100,0\n");
    folder.write("masks/classes.csv", "id,name\n3,cat\n7,dog\n");
    EXPECT_EQ(listed("--separate"), "cat,100,12\ncat,100,24\ndog,100,0\n");
    EXPECT_EQ(run("texelscope regions masks -o yolo --to yolo --separate").status, 0);
    EXPECT_THAT(ok("texelscope overlap images/1.png --regions made.json --found yolo"),
                HasSubstr(",3,3,3,1,1\n"));
}

TEST_F(Scoring, ConvertedResultsScoreAsTheirSource) {
    EXPECT_EQ(run("texelscope regions truth.json -o same.json --to results").status, 0);
    EXPECT_THAT(text("same.json"), testing::StartsWith("[\n  {\"image_id\":2,\"category_id\":5,"));
    EXPECT_THAT(ok("texelscope overlap --regions truth.json --found same.json --total"),
                HasSubstr(",,3,3,3,1,1\n"));
}

TEST_F(Scoring, ObjectsAreInstancesOfOneClass) {
    ok("texelscope mask images --regions truth.json -o blobs\n"
       "texelscope regions blobs --objects level:value=1 -o yolo --to yolo\n"
       "texelscope regions blobs --objects level:value=1 -o set.json --to coco\n"
       "texelscope regions blobs --objects level:value=1 -o list.json --to results 2>log");
    EXPECT_EQ(text("yolo/classes.txt"), "object\n");
    EXPECT_THAT(ok("texelscope overlap --regions set.json --found list.json --total"),
                HasSubstr(",,3,3,3,1,1\n"));
}

TEST_F(Scoring, YoloGivesTheSameClassImagesByWayOfCoco) {
    for (const std::string lines :
         {"0 0.125 0.25 0.25 0.5\n2 0.625 0.25 0.25 0.5\n", "2 0.625 0.25 0.25 0.5\n"}) {
        folder.write("yolo/1.txt", lines);
        folder.write("yolo/2.txt", "");
        ok("texelscope regions yolo --like images -o from.json --to coco\n"
           "texelscope mask images --regions from.json --classes -o indirect\n"
           "texelscope mask images --regions yolo --classes -o direct\n"
           "cmp direct/1.png indirect/1.png");
        EXPECT_EQ(sampleAt(load("indirect/1.png").view(), 25, 5, 0), 3);
        ok("rm -r direct indirect");
    }
}

} // namespace
} // namespace txs::test
