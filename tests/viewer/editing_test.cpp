// No edit is lost, and what is shown is what is there, in whole frames with no window.

#include <filesystem>

#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;

class Edits : public Offscreen {
protected:
    static constexpr ImageFormat small{100, 80, 1};

    const document::Document& shown() { return session().work.document(); }
    const Region& region(std::size_t index) { return *shown().items.at(index).region; }
    std::uint64_t countOf(std::size_t index) {
        settle();
        return session().live.results->regions.at(index).statistics->front().count;
    }
    void drawBox(Point from, Point to) {
        press("Rectangle");
        drag(from, to);
    }
    std::string question() {
        return session().dialogs.prompts.empty() ? "" : session().dialogs.prompts.front().title;
    }
};

TEST_F(Edits, ADrawnRegionHasTheRuleOfItsFileAndAnXmlFileOpensByItself) {
    save("a.png", filled(small, 100));
    start({.inputs = {folder.write("a.xml", R"(<annotations><version>1.1</version>
<image id="0" name="a.png" width="100" height="80">
<polygon label="car" points="10,10;20,10;20,20;10,20"/></image></annotations>)")}});
    ASSERT_EQ(countOf(0), 121U);
    press("Ellipse");
    drag({40, 40}, {60, 60});
    EXPECT_EQ(region(1).rule, FillRule::OpenCv);

    start({.inputs = {folder / "a.png"}});
    drawBox({40, 40}, {60, 60});
    EXPECT_EQ(countOf(0), 400U);
}

class Darkened : public Edits {
protected:
    /// A photo at 80% of full scale, but for a black band, with a filter that takes a quarter.
    std::uint32_t shownAs(SampleType type) {
        Image photo = filled({100, 80, 3, type}, 0.8 * fullScale(type));
        const std::span bytes = photo.samples<std::uint8_t>();
        std::fill_n(bytes.begin(), bytes.size() / 4, 0);
        io::writeProject(folder / "p.json", {.image = save("a.png", photo),
                                             .recipe = {{{"scale", {{"factor", 0.25}}}}}});
        start({.inputs = {folder / "p.json"}});
        return shownAt({50, 50});
    }
};

TEST_F(Darkened, APhotoIsNotStretched) {
    EXPECT_EQ(shownAs(SampleType::U8), 0x333333U);
}

TEST_F(Darkened, ADeepPhotoShowsAQuarterOfItsOwnWhite) {
    EXPECT_EQ(shownAs(SampleType::U16), 0x404040U);
}

TEST_F(Darkened, AFrameThatIsStoredDarkIsStillStretched) {
    start({.inputs = {save("dim.png", filled(small, 10))}});
    EXPECT_GT(shownAt({50, 50}), 0x707070U);
}

TEST_F(Edits, APinnedShaderStaysAsItWasPinned) {
    const auto write = [&](const std::string& factor) {
        return folder.write("s.glsl", "vec4 shade(ivec2 p) { return pixel(p) * " + factor + "; }");
    };
    const auto largestBecomes = [&](double wanted) {
        return runUntil([&] {
            const auto errors = session().live.results->comparison.errors;
            return session().settled() && errors && errors->of(-1).largest() == wanted;
        });
    };
    start({.inputs = {save("a.png", filled(small, 100)), write("2.0")},
           .project = folder / "p.json"});
    press("Pin the chain as B");
    ASSERT_TRUE(largestBecomes(0));
    write("1.5");
    ASSERT_TRUE(largestBecomes(50));

    press("Save");
    start({.inputs = {folder / "p.json"}});
    EXPECT_THAT(session().dialogs.prompts.at(0).text, HasSubstr("a copy that the project holds"));
    EXPECT_FALSE(session().live.request.rival->side.chain.at(0).enabled);
    key(GLFW_KEY_ENTER);
    EXPECT_TRUE(largestBecomes(50));
}

TEST_F(Edits, OnlyItsOwnerCanReadAnAutosave) {
    namespace fs = std::filesystem;
    const std::string root = folder / "state/texelscope/autosave";
    fs::create_directories(root);
    fs::permissions(root, fs::perms::all);
    start({.inputs = {save("a.png", filled(small, 100))}});
    drawBox({40, 40}, {60, 60});
    const auto all = [&] { return fs::recursive_directory_iterator(root); };
    ASSERT_TRUE(runUntil(
        [&] { return session().tasks.running().empty() && std::distance(all(), {}) == 3; }));
    EXPECT_EQ(fs::status(root).permissions(), fs::perms::owner_all);
    for (const fs::directory_entry& entry : all()) {
        EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
    }
}

} // namespace
} // namespace txs::test
