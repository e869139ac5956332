#include <cstdlib>
#include <sstream>

#include "io/file.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"
#include "viewer/side_panels.hpp"

namespace txs::test {
namespace {

using viewer::Command;

class Interface : public Offscreen {
protected:
    void SetUp() override { start({.inputs = {save("a.png", filled({400, 300, 3}, 90))}}); }

    [[nodiscard]] const Rect& canvas() const { return session().look.view.canvas(); }

    double canvasShare(Size window) {
        app->resize(window, 1);
        std::deque<viewer::InputEvent> none;
        app->advance(none, true);
        return 1.0 * canvas().width * canvas().height / (window.width * window.height);
    }

    void find(std::string_view words) {
        press("Find a command…");
        type(words);
        key(GLFW_KEY_ENTER);
    }
};

TEST_F(Interface, ThePictureHasSevenTenthsOfTheWindow) {
    const auto sizes = {Size{1280, 720}, {1366, 768}, {1920, 1080}, {2560, 1440}, {3840, 2160}};
    for (const Size window : sizes) {
        EXPECT_GT(canvasShare(window), 0.9) << window.width;
    }
    press("Rectangle");
    drag({20, 20}, {90, 70});
    find("invert");
    for (const viewer::SidePanel& panel : viewer::sidePanels()) {
        session().panels.show(panel.name());
        for (const Size window : sizes) {
            EXPECT_THAT(canvasShare(window), testing::AllOf(testing::Ge(0.7), testing::Lt(0.8)))
                << panel.name() << ' ' << window.width;
            EXPECT_TRUE(session().showsPanel(panel.name()));
        }
    }
}

TEST_F(Interface, APanelComesWithItsContentAndNeverMovesWhatWasZoomedTo) {
    type("+");
    const Point before = session().look.view.toWindow({200, 150});
    press("Rectangle");
    drag({180, 130}, {220, 170});
    EXPECT_TRUE(session().showsPanel("Regions"));
    EXPECT_EQ(canvas().width, 980);
    EXPECT_EQ(session().look.view.toWindow({200, 150}), before);

    click({1100, 45});
    EXPECT_FALSE(session().showsPanel("Regions")) << "its heading folds it";
    press("Regions panel");
    EXPECT_TRUE(session().showsPanel("Regions"));
    click({1257, 45});
    EXPECT_EQ(canvas().width, 1280) << "its cross closes it";
    press("Fill inside");
    EXPECT_TRUE(session().showsPanel("Filters"));
    press("Undo");
    EXPECT_EQ(canvas().width, 1280);
}

// A worker may delete any texture that is off the screen. Ending it deletes them all at once.
TEST_F(Interface, DrawingGoesOnAfterAWorkerHasDeletedWhatWasDrawnLast) {
    EXPECT_EQ(shownAt({5, 5}), 0x5a5a5a);
    start({.inputs = {save("b.png", filled({400, 300, 3}, 200))}});
    EXPECT_EQ(shownAt({5, 5}), 0xc8c8c8);
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
}

TEST_F(Interface, ThePaletteFindsActionsByWordsInAnyOrder) {
    find("ELLIP");
    EXPECT_EQ(session().work.tools.tool(), document::Tool::Ellipse);
    find("outside fill");
    EXPECT_TRUE(session().work.document().recipe.fill.value().outside);
    find("gauss");
    EXPECT_EQ(session().work.document().recipe.chain.at(0).name, "gaussian");
    find("add filter");
    type("invert");
    key(GLFW_KEY_ENTER);
    EXPECT_EQ(session().work.document().recipe.chain.at(1).name, "invert");
    find("no such thing");
    press("Find a command…");
    type("interface size: 1");
    key(GLFW_KEY_DOWN);
    key(GLFW_KEY_ENTER);
    EXPECT_EQ(session().settings.scale, 1.25F);
}

TEST_F(Interface, TheRuleSwitchAndItsFiguresCoverThreeRules) {
    press("Rectangle");
    drag({10.5, 10.5}, {20.5, 20.5});
    press("Mark where the rules differ");
    for (const FillRule next : {FillRule::Coco, FillRule::OpenCv, FillRule::Center}) {
        press("Switch fill rule");
        settle();
        const viewer::RegionResult& result = session().live.results->regions.at(0);
        EXPECT_EQ(result.item.region->rule, next);
        EXPECT_EQ(result.disagreement->count, 21U);
        std::vector<std::uint64_t> counts;
        for (const Statistics& under : result.disagreement->byRule) {
            counts.push_back(under.front().count);
        }
        EXPECT_THAT(counts, testing::ElementsAre(121, 100, 100));
    }
}

TEST(Figures, ShareTheirDecimalsButAreNeverRoundedAway) {
    viewer::ui::Decimals means(4);
    means.note(56773);
    EXPECT_EQ(means.text(56773), "56773");
    means = viewer::ui::Decimals(4);
    for (const double value : {67.853, 199.0, 0.00123, 1.0 * NAN}) {
        means.note(value);
    }
    EXPECT_EQ(means.text(67.853), "67.9");
    EXPECT_EQ(means.text(199), "199.0");
    EXPECT_EQ(means.text(0), "0.0");
    EXPECT_EQ(means.text(0.00123), "0.0012");
    EXPECT_EQ(means.text(NAN), "–");
}

TEST(Figures, AnyNumberOfChannelsGoesIntoEvenBlocksThatFit) {
    using viewer::ui::columnsPerBlock;
    EXPECT_EQ(columnsPerBlock(std::vector<float>{100, 50, 50}, 200), 3U);
    EXPECT_EQ(columnsPerBlock(std::vector<float>(4, 60), 200), 2U);
    EXPECT_EQ(columnsPerBlock(std::vector<float>(64, 60), 200), 3U);
    EXPECT_EQ(columnsPerBlock(std::vector<float>(2, 300), 200), 1U);
}

TEST(Commands, EachHasALabelAndKeysOfItsOwn) {
    std::set<std::string> seen;
    for (const Command& action : viewer::commands()) {
        EXPECT_TRUE(action.isSeparator() || seen.emplace(action.label).second) << action.label;
        std::istringstream keys{std::string(action.keys)};
        for (std::string chord; keys >> chord;) {
            EXPECT_TRUE(seen.insert("key " + chord).second) << chord;
        }
    }
}

TEST(Commands, TheManualListsThemAll) {
    std::string tables;
    for (const std::string_view menu : viewer::menuNames()) {
        tables += fmt::format("\n## {}\n\n| action | keys |\n| --- | --- |\n", menu);
        for (const Command& action : viewer::commands()) {
            if (action.group() == menu && !action.isSeparator()) {
                std::string chords;
                std::istringstream keys{std::string(action.keys)};
                for (std::string chord; keys >> chord;) {
                    chords += (chords.empty() ? "`" : "or `") + chord + "` ";
                }
                tables += fmt::format("| {} | {}|\n", action.label, chords);
            }
        }
    }
    const std::string path = sourcePath("docs/keys.md");
    const std::string page = slurp(path);
    const std::string wanted = page.substr(0, page.find("\n## ")) + tables;
    if (std::getenv("TEXELSCOPE_UPDATE_DOCS") != nullptr) {
        io::writeFile(path, wanted);
    }
    EXPECT_EQ(slurp(path), wanted) << "run this test with TEXELSCOPE_UPDATE_DOCS=1 to rewrite it";
}

} // namespace
} // namespace txs::test
