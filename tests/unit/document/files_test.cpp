#include <cstdio>
#include <filesystem>

#include <gmock/gmock.h>

#include "document/autosave.hpp"
#include "document/settings.hpp"
#include "document/shader_files.hpp"
#include "document/snippets.hpp"
#include "io/labels/label_set.hpp"
#include "support/files.hpp"

namespace txs::document {
namespace {

std::string fixture(const std::string& name) {
    return test::sourcePath("tests/fixtures/" + name);
}

TEST(Settings, EachVersionIsReadAndWrittenBack) {
    const Settings expected{{1600, 1000},
                            1.5F,
                            280,
                            420,
                            240,
                            {"Sums", "Frames"},
                            true,
                            false,
                            false,
                            true,
                            {false, true},
                            {"/data/cells.tif", "/data/zones.json"},
                            {"count", "mean"},
                            true};
    EXPECT_EQ(readSettings(fixture("settings-v1.json")), expected);
    const test::TempFolder folder;
    Settings changed = expected;
    changed.columns = {"p99.5"};
    changed.keptPanels = {"Display", "Sums"};
    changed.bothSides = false;
    EXPECT_EQ(readSettings(fixture("settings-v2.json")), changed);
    const std::string untouched = R"({"version":1,"left_tab":"Filters","right_tab":"Regions"})";
    EXPECT_EQ(readSettings(folder.write("untouched", untouched)), Settings{});
    writeSettings(folder / "new/settings.json", changed);
    EXPECT_EQ(readSettings(folder / "new/settings.json"), changed);
}

TEST(Settings, ABrokenFileGivesTheDefaultsAndALaterOneIsKept) {
    const test::TempFolder folder;
    for (const char* text : {"", "[1]", "{\"version\":1,\"scale\":\"big\"}"}) {
        EXPECT_EQ(readSettings(folder.write("broken", text)), Settings{});
    }
    const std::string later = R"({"version":3,"panels":false})";
    EXPECT_EQ(readSettings(folder.write("later", later)), Settings{});
    writeSettings(folder / "later", {});
    EXPECT_EQ(test::slurp(folder / "later"), later);
}

TEST(Settings, RecentFilesAreFewAndDistinct) {
    Settings settings;
    for (int i = 0; i < 30; ++i) {
        settings.addRecent("/data/./" + std::to_string(i % 15));
    }
    settings.addRecent("/data/12/");
    EXPECT_EQ(settings.recent.size(), 10U);
    EXPECT_EQ(settings.recent[0], "/data/12");
    EXPECT_EQ(settings.recent[3], "/data/11");
}

TEST(Autosave, IsOfferedOnlyOnceItsOwnerHasGone) {
    const test::TempFolder root;
    const Project project{.regions = {Region::polygon({{1, 2}, {9, 2}, {5, 7}}, {}, "door")}};
    auto owner = Autosave::create(root.path());
    owner->write({project, "/data/zones.json"});
    EXPECT_EQ(Autosave::adoptOrphan(root.path()), nullptr);
    owner.reset();
    auto orphan = Autosave::adoptOrphan(root.path());
    ASSERT_NE(orphan, nullptr);
    EXPECT_EQ(orphan->read().project, project);
    EXPECT_EQ(orphan->read().projectPath, "/data/zones.json");
    orphan->discard();
    EXPECT_TRUE(std::filesystem::is_empty(root.path()));
}

TEST(Autosave, VersionOneIsRead) {
    const auto orphan = Autosave::adoptOrphan(fixture("autosave-v1"));
    ASSERT_NE(orphan, nullptr);
    const UnsavedWork work = orphan->read();
    EXPECT_EQ(work.projectPath, "/data/zones.json");
    EXPECT_EQ(work.project.regions.at(0).parts.at(0).rings.at(0), (Ring{{1, 2}, {9, 2}, {5, 7}}));
}

/// With that folder in place of /data.
std::string movedTo(std::string text, const std::string& folder) {
    for (std::size_t at = 0; (at = text.find("/data/", at)) != std::string::npos;
         at += folder.size()) {
        text.replace(at, 5, folder);
    }
    return text;
}

TEST(Autosave, VersionTwoIsReadAndWrittenBack) {
    const test::TempFolder root;
    Autosave::create(root.path())->write(Autosave::adoptOrphan(fixture("autosave-v2"))->read());
    for (const std::string& folder : {fixture("autosave-v2"), root.path()}) {
        const UnsavedWork work = Autosave::adoptOrphan(folder)->read();
        EXPECT_EQ(work.project.image, "/data/images");
        EXPECT_EQ(work.changedImages, 1U);

        // In a.png, the cat of this set was deleted and its dog moved right.
        const test::TempFolder data;
        std::filesystem::copy_file(fixture("autosave-v2/labels.json"), data / "labels.json");
        const auto set = io::LabelSet::recover(movedTo(work.labels.at(0), data.path()));
        set->save();
        const auto saved = io::openRegions(data / "labels.json")->regionsFor({"a.png"});
        ASSERT_EQ(saved->regions.size(), 1U);
        EXPECT_EQ(saved->regions[0].name, "dog");
        EXPECT_EQ(saved->regions[0].parts.at(0).rings.at(0), (Ring{{21, 2}, {30, 2}, {26, 7}}));
    }
}

TEST(ShaderFiles, FollowsTheFileThatALinkAndTwoDotsLeadTo) {
    const test::TempFolder folder;
    folder.write("a.glsl", "uniform float wrong;");
    folder.write("deep/a.glsl", "uniform float right;");
    std::filesystem::create_directory(folder / "deep/down");
    std::filesystem::create_directory_symlink("deep/down", folder / "link");
    const FilterChain chain{{"shader", {}, folder / "link/../a.glsl"}};
    ShaderFiles files;
    files.trust(chain[0].file);
    EXPECT_FALSE(files.reload(chain));
    EXPECT_EQ(files.resolve(chain)[0].source, "uniform float right;");
}

TEST(ShaderFiles, RunsOnlyWhatWasAgreedToAndFollowsARename) {
    const test::TempFolder folder;
    const FilterChain chain{
        {"shader", {{"gain", 0.5}}, folder.write("a.glsl", "uniform float gain; void main() {}")}};
    ShaderFiles files;
    EXPECT_FALSE(files.reload(chain));
    EXPECT_FALSE(files.resolve(chain)[0].enabled);
    EXPECT_EQ(files.resolve(chain)[0].source, "");
    files.trust(chain[0].file);
    EXPECT_TRUE(files.untrusted(chain).empty());
    EXPECT_EQ(files.resolve(chain)[0].values, chain[0].values);

    std::filesystem::remove(chain[0].file);
    EXPECT_FALSE(files.reload(chain));
    std::filesystem::rename(folder.write("b", "uniform float bias; void main() {}"), chain[0].file);
    EXPECT_TRUE(files.reload(chain));
    EXPECT_EQ(files.resolve(chain)[0].source, "uniform float bias; void main() {}");
    EXPECT_TRUE(files.resolve(chain)[0].values.empty());
}

TEST(Snippets, FloorAsFillPolyDoes) {
    const Region one = Region::polygon({{-0.5, 2}, {9.75, 2}, {5, 7}});
    EXPECT_EQ(toJson({one}), "[[-0.5, 2], [9.75, 2], [5, 7]]");
    EXPECT_EQ(toNumpy({one}), "np.array([[-1, 2], [9, 2], [5, 7]], dtype=np.int32)");
    EXPECT_EQ(toCpp({one}), "std::vector<cv::Point> polygon{{-1, 2}, {9, 2}, {5, 7}};");
    EXPECT_EQ(toCpp({one, one}),
              "std::vector<std::vector<cv::Point>> polygons{\n"
              "    {{-1, 2}, {9, 2}, {5, 7}},\n    {{-1, 2}, {9, 2}, {5, 7}}\n};");
}

TEST(Snippets, AShellReadsAQuotedWordBack) {
    for (const std::string word : {"a b", "it's", "$HOME", "", "*", "~", "写真\n.png", "a;b"}) {
        FILE* shell = popen(("printf '<%s>' " + shellQuote(word)).c_str(), "r");
        std::string echoed(64, 0);
        echoed.resize(fread(echoed.data(), 1, echoed.size(), shell));
        pclose(shell);
        EXPECT_EQ(echoed, "<" + word + ">");
    }
    EXPECT_EQ(commandLine({"run", "my zones.json"}), "texelscope run 'my zones.json'");
}

} // namespace
} // namespace txs::document
