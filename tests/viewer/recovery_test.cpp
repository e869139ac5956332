// Autosaves: those that releases have written, and when a new one is due.
#include <filesystem>

#include "offscreen.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using testing::ElementsAre;

class Autosaves : public Offscreen {
protected:
    /// With the scratch folder in place of /data.
    void leaveBehind(const std::string& fixture) {
        const std::string from = sourcePath("tests/fixtures/" + fixture);
        for (const auto& file : std::filesystem::recursive_directory_iterator(from)) {
            const std::string name = file.path().lexically_relative(from);
            if (file.is_regular_file()) {
                std::string text = slurp(file.path());
                for (std::size_t at = 0; (at = text.find("/data/", at)) != std::string::npos;
                     at += folder.path().size()) {
                    text.replace(at, 5, folder.path());
                }
                folder.write(file.path().parent_path() == from ? name : autosaves + name, text);
            }
        }
    }
    void saveAndAgree() {
        press("Save");
        key(GLFW_KEY_ENTER);
        settle();
    }
    std::vector<Ring> ringsIn(const std::string& labels) {
        const auto set = io::openRegions(folder / labels)->regionsFor({"a.png"});
        std::vector<Ring> rings;
        for (const Region& region : set->regions) {
            rings.push_back(region.parts.at(0).rings.at(0));
        }
        return rings;
    }

    const std::string autosaves = "state/texelscope/autosave/";
};

TEST_F(Autosaves, WorkThatTheFirstReleaseLeftIsRestored) {
    leaveBehind("autosave-v1");
    start({});
    press("Restore unsaved work");
    settle();
    ASSERT_EQ(session().work.document().items.size(), 1U);
    EXPECT_EQ(session().work.document().items[0].region->name, "door");
    EXPECT_EQ(app->title(), "*zones.json - texelscope");
}

TEST_F(Autosaves, OneThatCannotBeReadHidesNoOther) {
    leaveBehind("autosave-v1");
    folder.write(autosaves + "9-1/origin", "texelscope autosave 1\n");
    folder.write(autosaves + "9-1/work.json", "{");
    start({});
    run("Restore unsaved work");
    EXPECT_EQ(session().work.document().items.size(), 1U);
    EXPECT_EQ(slurp(folder / autosaves + "9-1/work.json"), "{");
}

TEST_F(Autosaves, EditsToTwoFilesGoBackToEach) {
    // The cat of truth.json was deleted, and the bird of second.json moved right.
    leaveBehind("autosave-v2-two-files");
    save("images/a.png", filled({64, 48}, 0));
    start({});
    run("Restore unsaved work");
    EXPECT_EQ(session().work.document().items.size(), 2U);
    saveAndAgree();
    EXPECT_THAT(ringsIn("truth.json"), ElementsAre(Ring{{20, 2}, {29, 2}, {25, 7}}));
    EXPECT_THAT(ringsIn("second.json"), ElementsAre(Ring{{31, 20}, {41, 20}, {36, 30}}));
}

TEST_F(Autosaves, EditsThatHaveBeenSavedLeaveIt) {
    leaveBehind("autosave-v2");
    save("images/a.png", filled({64, 48}, 0));
    start({});
    run("Restore unsaved work");
    const auto holds = [&](const char* file, const char* text) {
        return runUntil([&] {
            const std::string kept =
                slurp(folder / autosaves + "00001800000000000000-4242/" + file);
            return kept.find(text) != std::string::npos;
        });
    };
    session().work.editor.setRecipe({{{"invert"}}});
    ASSERT_TRUE(holds("work.json", "invert"));
    saveAndAgree();
    EXPECT_THAT(ringsIn("labels.json"), ElementsAre(Ring{{21, 2}, {30, 2}, {26, 7}}));
    EXPECT_TRUE(holds("origin", R"("changed_images": 0)"));
}

} // namespace
} // namespace txs::test
