#include <cmath>
#include <filesystem>
#include <random>

#include "helpers.hpp"
#include "io/regions/project_file.hpp"

namespace txs::test {
namespace {

namespace fs = std::filesystem;

Project fixtureProject(const std::string& folder) {
    Region frame{.name = "frame", .rule = FillRule::Center, .color = 0xFF8800};
    frame.parts = {{.rings = {box(0, 0, 10, 10), box(2, 2, 8, 8)}},
                   {.rings = {box(20.25, 1, 30.25, 3)}}};
    Region cell = bitmapRegion({{{5, 40, 44}, {6, 39, 41}, {6, 43, 45}}}, "细胞 \"2\"");
    cell.visible = false;
    return {.image = folder + "/frames/first.png",
            .imageSize = Size{64, 48},
            .recipe = {.chain = {{.name = "gaussian", .values = {{"sigma", 1.5}}},
                                 {.name = "shader",
                                  .values = {{"gain", 0.1}},
                                  .file = folder + "/glsl/tint.glsl",
                                  .enabled = false}},
                       .stage = Stage::Fragment,
                       .limitToRegions = true,
                       .fill = Fill{{255, 0, 12.5}, true}},
            .regions = {frame, cell}};
}

TEST(ProjectFile, OpensEveryFieldOfVersion1) {
    EXPECT_EQ(io::readProject(sourcePath("tests/fixtures/project-v1.json")),
              fixtureProject(sourcePath("tests/fixtures")));
}

Project secondFixtureProject(const std::string& folder) {
    Region door = Region::polygon(box(2, 3, 12, 9), FillRule::OpenCv, "door");
    door.parts[0].shape = Shape{Shape::Kind::Rectangle, {2, 3}, {12, 9}};
    Region dot = Region::polygon({{21, 20}, {22, 21}, {21, 22}, {20, 21}}, FillRule::Center, "dot");
    dot.parts[0].shape = Shape{Shape::Kind::Ellipse, {20, 20}, {22, 22}};
    dot.color = 0x00FF00;
    dot.position = {1, 2, 3};
    return {
        .image = folder + "/frames/first.png",
        .imageSize = Size{64, 48},
        .regions = {door, dot},
        .marks = {{"axon", Mark::Kind::Line, {{1, 1}, {10.5, 1}, {10.5, 30}}, 2.5, {.plane = 4}},
                  {"spots", Mark::Kind::Points, {{5, 6}, {7, 8}}}},
        .sideB = SideB{folder + "/reference/first.exr"}};
}

TEST(ProjectFile, OpensEveryFieldOfVersion2) {
    const Project wanted = secondFixtureProject(sourcePath("tests/fixtures"));
    const Project read = io::readProject(sourcePath("tests/fixtures/project-v2.json"));
    ASSERT_EQ(read, wanted);
    EXPECT_EQ(read.regions[0].parts[0].shape, wanted.regions[0].parts[0].shape);
    EXPECT_EQ(read.regions[1].parts[0].shape, wanted.regions[1].parts[0].shape);
    EXPECT_EQ(read.regions[1].position, wanted.regions[1].position);
}

TEST(ProjectFile, KeepsAllOfVersion1WhenItIsSavedAgain) {
    const Project project = fixtureProject("/a/b");
    EXPECT_EQ(io::projectFromText(io::projectToText(project, "/a/b"), "/a/b"), project);
}

TEST(ProjectFile, KeepsAllOfVersion2WhenItIsSavedAgain) {
    const Project project = secondFixtureProject("/a/b");
    EXPECT_EQ(io::projectFromText(io::projectToText(project, "/a/b"), "/a/b"), project);
}

TEST(ProjectFile, OpensEveryFieldOfVersion3AndWritesItAsItIs) {
    const std::string folder = sourcePath("tests/fixtures");
    const Project read = io::readProject(folder + "/project-v3.json");
    EXPECT_EQ(read.moreImages, std::vector{folder + "/frames/second.png"});
    EXPECT_EQ(read.labels, std::vector{folder + "/labels.json"});
    EXPECT_EQ(read.options,
              (StoredOptions{{"nodata", "9999"}, {"positions", ""}, {"projection", "max"}}));
    EXPECT_EQ(read.view,
              (ProjectView{{0, 4095}, {{{10, 900.5}, 0x00ff00, false}}, 0, "Magma", 1.5, {"p99"}}));
    EXPECT_EQ(read.recipe.chain.at(0).images.at("with").path, folder + "/dark.tif");
    EXPECT_EQ(read.regions.at(0).identity, (Identity{"41", "3", "7", 0.5, 12, true}));
    EXPECT_EQ(read.regions.at(0).frames->only, 2U);
    const ShapeTrack& track = read.regions.at(1).frames->tracks.at(0);
    EXPECT_EQ(track.at(1), (TrackKey{9, {.rings = {{{5, 5}, {9, 5}, {9, 8}}}}, 0, true}));
    EXPECT_EQ(io::projectToText(read, folder), slurp(folder + "/project-v3.json"));
}

TEST(ProjectFile, KeepsListsChoicesAndFurtherImages) {
    const auto projectIn = [](const std::string& folder) {
        const FilterStep step{
            .name = "any",
            .values = {{"n", 2}},
            .lists = {{"list", {1, 2.5}}},
            .choices = {{"axis", "y"}},
            .images = {{"dark", {.path = folder + "/input"}}, {"with", {Operand::Kind::Previous}}}};
        return Project{.recipe = {.chain = {step}}};
    };
    EXPECT_EQ(io::projectFromText(io::projectToText(projectIn("/a/b"), "/a/b"), "/c"),
              projectIn("/c"));
}

TEST(ProjectFile, NeedsOnlyItsFormatAndVersion) {
    EXPECT_EQ(io::projectFromText(R"({"format": "texelscope-project", "version": 1})", "."),
              Project{});
    EXPECT_EQ(io::projectFromText(io::projectToText({}, "."), "."), Project{});
}

TEST(ProjectFile, OpensAfterItsFolderHasMoved) {
    const TempFolder folder;
    fs::create_directories(folder / "old/work");
    io::writeProject(folder / "old/work/p.json", fixtureProject(folder / "old"));
    fs::rename(folder / "old", folder / "new");
    EXPECT_EQ(io::readProject(folder / "new/work/p.json"), fixtureProject(folder / "new"));
}

TEST(ProjectFile, FindsItsImageWhenSavedThroughALink) {
    const TempFolder folder;
    const std::string image = folder.write("photo.png", "pixels");
    fs::create_directories(folder / "deep/down");
    fs::create_directory_symlink(folder / "deep/down", folder / "link");
    io::writeProject(folder / "link/p.json", {.image = image});
    EXPECT_EQ(slurp(io::readProject(folder / "link/p.json").image), "pixels");
    EXPECT_EQ(slurp(io::readProject(folder / "deep/down/p.json").image), "pixels");
}

TEST(ProjectFile, TextWithNoFolderHasAbsolutePaths) {
    const std::string text = io::projectToText({.image = "photo.png"}, "");
    EXPECT_EQ(io::projectFromText(text, "/elsewhere").image, fs::current_path() / "photo.png");
}

TEST(ProjectFile, KeepsEveryBitOfADouble) {
    std::mt19937_64 random(1);
    std::uniform_real_distribution<double> mantissa(-1, 1);
    Ring ring;
    for (int exponent = -1000; exponent <= 17; ++exponent) {
        ring.push_back({std::ldexp(mantissa(random), exponent), mantissa(random) * 262143});
    }
    const Project project{.recipe = {.fill = Fill{{INFINITY, -INFINITY, 1.7e308}}},
                          .regions = {Region::polygon(ring)}};
    EXPECT_EQ(io::projectFromText(io::projectToText(project, "."), "."), project);
}

TEST(ProjectFile, KeepsTextThatIsNotUtf8) {
    const std::string name("\xFF\xC3 a\0\n\"\\ \xED\xA0\x80 😀\xE9", 18);
    const Project project{.image = "/caf\xE9.png",
                          .regions = {Region::polygon(box(0, 0, 1, 1), FillRule::OpenCv, name)}};
    EXPECT_EQ(io::projectFromText(io::projectToText(project, "/"), "/"), project);
}

TEST(ProjectFile, RefusesANewerVersionAndOtherFiles) {
    const TempFolder folder;
    const auto failure = [&](const std::string& text) {
        return messageOf([&] { io::readProject(folder.write("p.json", text)); });
    };
    EXPECT_THAT(failure(R"({"format": "texelscope-project", "version": 4, "regions": 7})"),
                Says("p.json", "version 4", "newer"));
    EXPECT_THAT(failure("[[1, 2]]"), Says("not a texelscope project", "--regions"));
    EXPECT_THAT(failure(""), Says("empty"));
    EXPECT_THAT(failure(R"({"format": "texelscope-project", "version": 1, "regions": [)"),
                Says("incomplete"));
    EXPECT_THAT(failure(R"({"format": "texelscope-project", "version": 1,
                            "regions": [{"rule": "round", "parts": []}]})"),
                Says("region 1", "round", "center"));
}

TEST(ProjectFile, ServesAsARegionFile) {
    const auto set = readFileRegions(sourcePath("tests/fixtures/project-v1.json"));
    EXPECT_THAT(countsOf(set), ElementsAre(100 - 36 + 20, 8));
    EXPECT_EQ(set.imageSize, (Size{64, 48}));
}

} // namespace
} // namespace txs::test
