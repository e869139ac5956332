#include <csignal>

#include "desktop.hpp"

namespace txs::test {
namespace {

constexpr ImageFormat small{200, 100, 1, SampleType::U8};

Region triangle() {
    return Region::polygon({{10, 10}, {90, 10}, {50, 80}}, FillRule::OpenCv, "1");
}

TEST_F(Desktop, WorkComesBackAfterACrash) {
    save("a.png", filled(small, 90));
    start("a.png --project project.json");
    showActualPixels(small.size());
    keys("p");
    click(triangle().parts[0].rings[0]);
    keys("Return");
    ASSERT_TRUE(eventually([&] { return !shell("find . -name work.json").empty(); }));
    viewer->signal(SIGKILL);
    viewer->wait();

    start("");
    keys("ctrl+r");
    EXPECT_TRUE(titleBecomes("*a.png"));
    EXPECT_EQ(saved().regions.at(0).parts, triangle().parts);
    EXPECT_EQ(quit(), 0);
    EXPECT_EQ(shell("ls state/texelscope/autosave"), "");
}

TEST_F(Desktop, AMovedProjectOpensAndAMissingImageIsAskedFor) {
    save("old/写真.png", filled(small, 90));
    io::writeProject(folder / "old/p.json",
                     {folder / "old/写真.png", small.size(), {}, {triangle()}});
    shell("mv old new");
    start("new/p.json");
    EXPECT_TRUE(titleBecomes("写真.png - texelscope"));
    keys("alt+5");
    EXPECT_EQ(quit(), 0);
    EXPECT_THAT(slurp(folder / "config/texelscope/settings.json"),
                testing::AllOf(HasSubstr("new/p.json"), HasSubstr("Sums")));

    shell("mv new/写真.png new/found.png");
    start("new/p.json");
    answer("Return", "found.png");
    EXPECT_TRUE(titleBecomes("*found.png"));
    keys("ctrl+s");
    EXPECT_EQ(quit(), 0);
    const Project project = io::readProject(folder / "new/p.json");
    EXPECT_EQ(project.image, folder / "new/found.png");
    EXPECT_EQ(project.regions, std::vector{triangle()});
}

TEST_F(Desktop, ABadFileIsANoticeAndTheWorkStays) {
    save("a.png", randomImage(small, 4));
    const std::string original = slurp(folder / "a.png");
    folder.write("empty.png", "");
    folder.write("cut.png", original.substr(0, 300));
    folder.write("notes.json", "{\"regions\": ");
    io::writeProject(folder / "odd.json", {.recipe = {{{"swirl"}}}});
    folder.write("zones.json", "[[10,10],[90,10],[50,80]]");
    start("a.png --regions zones.json --project project.json");
    for (const std::string name : {"empty.png", "cut.png", "notes.json", "odd.json"}) {
        answer("ctrl+o", name);
        EXPECT_TRUE(reports(name + ": "));
    }
    answer("ctrl+m", "a.png");
    EXPECT_TRUE(reports("never written over"));
    const Project project = saved();
    EXPECT_EQ(project.image, folder / "a.png");
    EXPECT_EQ(project.regions.at(0).parts, triangle().parts);
    EXPECT_EQ(slurp(folder / "a.png"), original);
    EXPECT_EQ(quit(), 0);
    EXPECT_EQ(screenshot("missing.png"), 1);
}

TEST_F(Desktop, AnExportNeverReplacesAFileThatWasReadAlongTheWay) {
    save("a.png", filled(small, 90));
    folder.write("labels/a.txt", "0 0.5 0.5 0.5 0.5\n");
    folder.write("classes.txt", "cell\n");
    start("a.png --regions labels");
    answer("ctrl+m", "classes.txt");
    EXPECT_TRUE(reports("never written over"));
    EXPECT_EQ(quit(), 0);
    EXPECT_EQ(slurp(folder / "classes.txt"), "cell\n");
}

TEST_F(Desktop, RegionsOfAnotherSizeAreAskedAbout) {
    save("large.png", filled(small.resized({400, 200}), 90));
    io::writeProject(folder / "project.json", {"", small.size(), {}, {triangle()}});
    start("large.png --project project.json");
    keys("Return");
    ASSERT_TRUE(titleBecomes("*large.png"));
    EXPECT_EQ(saved().regions.at(0).parts.at(0).rings.at(0),
              (Ring{{20, 20}, {180, 20}, {100, 160}}));
}

} // namespace
} // namespace txs::test
