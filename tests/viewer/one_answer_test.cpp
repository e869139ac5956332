// The viewer's cells, its exports, its copied command and its project, held to the command.
#include <numeric>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <imgui.h>

#include "engine/tables/table.hpp"
#include "filters/step_text.hpp"
#include "io/image/image_writer.hpp"
#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "process.hpp"
#include "support/csv.hpp"
#include "support/images.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/options.hpp"

namespace txs::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class OneAnswer : public Offscreen {
protected:
    static constexpr ImageFormat format{48, 40, 2, SampleType::U16, true};
    static constexpr std::uint16_t gap = 9999;

    /// Two slices at three times. Noise under 500, two bright boxes, and a stripe of no data that
    /// moves from frame to frame in the first channel.
    std::string saveStack(const std::string& name, std::uint32_t seed) {
        std::string path = folder.write(name, "");
        const auto writer = io::createImage(
            path, format, 6, {.depth = 2, .timePoints = 3, .interval = 0.5, .nodata = gap});
        std::mt19937 random(seed);
        for (int frame = 0; frame < 6; ++frame) {
            Image image(format);
            const std::span<std::uint16_t> samples = image.samples<std::uint16_t>();
            for (std::size_t at = 0; at < samples.size(); ++at) {
                const int x = static_cast<int>(at / 2) % format.width;
                const int y = static_cast<int>(at / 2) / format.width;
                const bool bright = y > 8 && y < 20 && x % 24 > 5 && x % 24 < 15;
                samples[at] =
                    at % 2 == 0 && y == 12 + frame && x < 30
                        ? gap
                        : static_cast<std::uint16_t>(random() % 500 + (bright ? 3000 : 1));
            }
            writer->append(image.view());
        }
        writer->finish();
        return path;
    }

    std::string copiedCommand() {
        ImGui::SetClipboardText("");
        run("Copy the command line");
        return ImGui::GetClipboardText();
    }
    void ready() {
        EXPECT_TRUE(runUntil([&] {
            return !session().look.contrastPending && !session().look.wanted &&
                   !session().restoring;
        }));
        settle();
    }

    /// Each figure of each region on screen is the table's, and the table has no other row for
    /// that frame.
    void expectCellsIn(const std::string& table) {
        const viewer::Results& results = *session().live.results;
        const std::vector<Row> all = csvRows(table);
        std::vector<Row> rows;
        std::ranges::copy_if(all, std::back_inserter(rows), [&](const Row& row) {
            return row[0] == results.frame->path && row[1] == std::to_string(results.frame->index);
        });
        auto next = rows.begin();
        const auto expectRow = [&](const measures::Columns& columns, const auto& cellOf) {
            ASSERT_NE(next, rows.end());
            for (const measures::Column& column : columns.each()) {
                const auto place = std::ranges::find(all[0], column.name) - all[0].begin();
                const double shown = measures::toNumber(cellOf(column));
                EXPECT_EQ(std::isnan(shown) ? "" : engine::formatNumber(shown), next->at(place))
                    << column.name << " of " << (*next)[2];
            }
            ++next;
        };
        for (const viewer::RegionResult& region : results.regions) {
            for (std::size_t channel = 0; channel < region.statistics->size(); ++channel) {
                if (region.further->onlyChannel.value_or(channel) == channel) {
                    expectRow(results.columns, [&](const measures::Column& column) {
                        return results.cell(region.item.id, column, channel);
                    });
                }
            }
        }
        for (std::size_t index = 0;
             results.objects && index < results.objects->findings.regionCount; ++index) {
            for (std::size_t channel = 0; channel < 2; ++channel) {
                expectRow(results.objects->columns, [&](const measures::Column& column) {
                    return column.cell(results.objects->findings.reading(index, channel));
                });
            }
        }
        EXPECT_EQ(next, rows.end());
    }

    static std::vector<Region> someRegions() {
        std::vector<Region> regions{
            Region::polygon({{2.5, 3.5}, {30.2, 6}, {20, 25.7}}, FillRule::OpenCv, "wide"),
            Region::polygon(rectangleRing({10, 10}, {40, 18}), FillRule::Center, "second channel"),
            Region::polygon({{5, 30}, {25, 8}, {44, 36}}, FillRule::Coco, "late"),
            Region::polygon(rectangleRing({0, 32}, {9, 40}), FillRule::Center, "dark")};
        regions[1].position = {.c = 2};
        regions[2].position = {.t = 2};
        regions[3].processed = false;
        return regions;
    }

    std::string project = folder / "project.json";
};

TEST_F(OneAnswer, MissingSamplesAreLeftOutMarkedAndKept) {
    Image image = filled({40, 40, 1, SampleType::U16}, 100);
    std::fill_n(image.view().row<std::uint16_t>(20), 40 * 20, gap);
    io::writeImage(folder / "half.tif", image.view(), {.nodata = gap});
    start({.inputs = {folder / "half.tif"}});
    ready();
    EXPECT_EQ(session().live.results->whole->front().mean(), 100);
    EXPECT_EQ(session().live.results->histogram->values.front().high, 100);
    const std::uint32_t marked = shownAt({35, 35});
    EXPECT_GT(marked >> 16U, (marked >> 8U & 0xFFU) + 100) << "magenta, and not white";
    session().work.editor.add(
        {Region::polygon(rectangleRing({0, 10}, {10, 30}), FillRule::Center)});
    EXPECT_EQ(meanOf(0), 100);
    EXPECT_EQ(session().live.results->regions[0].statistics->front().count, 100U);
    EXPECT_EQ(io::openImage(exported("Processed frame…", "out.tif"))->info().metadata.nodata, gap);

    press("Reading options…");
    EXPECT_THROW(viewer::changeReadingOptions(session(), {{{"--nodata", {"some"}}}}), UsageError);
    key(GLFW_KEY_ESCAPE);
    viewer::changeReadingOptions(session(), {{{"--nodata", {"none"}}}});
    settle();
    EXPECT_EQ(meanOf(0), 5049.5);
}

TEST_F(OneAnswer, AdviceIsInTheViewersWordsAndCanBeTaken) {
    const std::string image = save("grey.png", filled({20, 20}, 7));
    start({.inputs = {image},
           .regions = folder.write("boxes.json", "[[2, 2, 4, 5], [9, 9, 12, 14]]")});
    const std::string advice = session().notices.current().at(0).text;
    EXPECT_THAT(advice, testing::AllOf(
                            HasSubstr("“Shapes” xywh, xyxy or cxcywh (see File › Reading options)"),
                            Not(HasSubstr("--"))));
    viewer::changeReadingOptions(session(), {{{"--shapes", {"xywh"}}}});
    EXPECT_EQ(meanOf(0), 7);
    EXPECT_EQ(session().live.results->regions[0].statistics->front().count, 20U);
}

TEST_F(OneAnswer, TheCopiedCommandReadsADataSetAsTheViewerDid) {
    save("set/a.png", randomImage({30, 30}, 1));
    save("set/b.png", randomImage({30, 30}, 2));
    const std::string labels = folder.write("coco.json", R"({
        "images": [{"id": 1, "file_name": "a.png", "width": 60, "height": 60},
                   {"id": 2, "file_name": "b.png", "width": 60, "height": 60}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "segmentation": [[3, 3, 50, 9, 20, 55]]},
                        {"id": 2, "image_id": 2, "category_id": 1, "segmentation": [[9, 1, 57, 33, 2, 41]]}]})");
    start({.inputs = {folder / "set"},
           .regions = labels,
           .read = {.nodata = {.value = 17}},
           .regionOptions = {.rule = FillRule::OpenCv, .rescale = true}});
    const std::string command = copiedCommand();
    EXPECT_THAT(command, testing::AllOf(HasSubstr("--nodata 17"), HasSubstr("--rule opencv"),
                                        HasSubstr("--device gl")));
    const std::string table = printed(command);
    EXPECT_EQ(slurp(exported("Table…", "table.csv")), table);
    expectCellsIn(table);

    io::writeProject(project, session().work.toProject());
    EXPECT_EQ(printed("texelscope run project.json " + folder / "set"), table);
    start({.inputs = {project}});
    EXPECT_FALSE(session().work.unsaved());
    EXPECT_EQ(slurp(exported("Table…", "again.csv")), table);
}

TEST_F(OneAnswer, AMaskIsOneRegionWhateverItsValues) {
    Image mask = filled({20, 20}, 0);
    std::iota(mask.view().row<std::uint8_t>(3), mask.view().row<std::uint8_t>(5), 1);
    start({.inputs = {save("grey.png", filled({20, 20}, 7))}, .mask = save("mask.png", mask)});
    EXPECT_EQ(meanOf(0), 7);
    ASSERT_EQ(session().live.results->regions.size(), 1U);
    EXPECT_EQ(session().live.results->regions[0].statistics->front().count, 40U);
}

TEST_F(OneAnswer, RegionsAndThePictureFollowACropAfterASubtraction) {
    const std::string dark = save("dark, 1.png", filled({48, 40}, 3));
    start({.inputs = {saveStack("a.tif", 1)}, .project = project});
    ready();
    std::vector<Region> regions = someRegions();
    regions.pop_back();
    session().work.editor.add(regions);
    for (const std::string& text : {"subtract:with=" + dark, std::string("crop:x=12,y=6,width=40"),
                                    std::string("subtract:with=previous")}) {
        viewer::addStep(session().work.editor, filters::parse(text));
    }
    run("Next frame");
    ready();
    run("Save");
    const viewer::Results& results = *session().live.results;
    ASSERT_EQ(results.chainError + results.failure, "");
    const document::View& view = session().look.view;
    EXPECT_EQ(view.ofResult().visiblePixels(), (Rect{0, 0, 40, 34}));
    EXPECT_GT(results.whole->front().mean(), 0);
    EXPECT_EQ(view.boxInWindow({12, 6, 5, 5}), view.ofResult().boxInWindow({0, 0, 5, 5}));
    const std::string table = printed(copiedCommand());
    EXPECT_EQ(slurp(exported("Table…", "table.csv")), table);
    expectCellsIn(table);
    EXPECT_EQ(io::readImage(exported("Processed frame…", "out.tif")).format().size(),
              (Size{40, 34}));

    viewer::toggleLimit(session().work.editor);
    settle();
    EXPECT_THAT(session().live.results->chainError, HasSubstr("crop moves pixels"));
}

class Mixes : public OneAnswer, public testing::WithParamInterface<std::uint32_t> {
protected:
    /// From 0 to `count` - 1.
    std::size_t pick(std::size_t count) { return random_() % count; }
    template <typename Value> Value among(std::initializer_list<Value> values) {
        return values.begin()[pick(values.size())];
    }

    viewer::ViewerOptions someOptions() {
        viewer::ViewerOptions options{.inputs = {saveStack("plate/a.tif", GetParam())},
                                      .project = project};
        if (pick(3) == 0) {
            options.inputs.push_back(saveStack("plate/b.tif", GetParam() + 100));
            options.inputs = pick(2) == 0 ? options.inputs : std::vector{folder / "plate"};
        }
        options.read.nodata = among<io::Nodata>({{}, {}, {.fromFile = false}, {.value = 250}});
        options.read.pixelSize = among<std::optional<PixelSize>>({{}, PixelSize{0.5, 0.25, "µm"}});
        options.read.difference = pick(5) == 0;
        options.regionOptions.positions = pick(2) == 0;
        options.device = viewer::workDevices().at(pick(2));
        if (pick(3) == 0) {
            options.regionRecipe = {.objects = parseObjectSpec("otsu:channel=1,min=5"),
                                    .anywhere = true};
        }
        return options;
    }

    Recipe someRecipe() {
        Recipe recipe{.stage = among({Stage::Compute, Stage::Fragment}),
                      .limitToRegions = pick(3) == 0};
        for (std::size_t steps = pick(3); steps > 0; --steps) {
            recipe.chain.push_back(filters::parse(
                among({"invert", "gaussian:sigma=0.6", "median", "scale:factor=0.5"})));
        }
        recipe.fill = among<std::optional<Fill>>({{}, {}, Fill{{7}}, Fill{{7}, true}});
        return recipe;
    }

private:
    std::mt19937 random_{GetParam()};
};

TEST_P(Mixes, EveryWayOutOfTheViewerGivesTheCommandsTable) {
    const viewer::ViewerOptions options = someOptions();
    start(options);
    session().work.editor.add(someRegions());
    session().work.editor.setRecipe(someRecipe());
    session().settings.columns =
        among<std::vector<std::string>>({{"mean"},
                                         {"count", "sum", "stddev", "median"},
                                         {"area", "centroid_x", "max", "p10", "nonzero"}});
    const std::string_view view =
        among<std::string_view>({"Next frame", "Next frame", "Project along Z", "Project along T",
                                 "Mean projection", "Maximum projection"});
    run(view);
    ready();
    const bool traces = view == "Next frame" && pick(2) == 0 && !options.regionRecipe.objects;
    if (traces) {
        run("Measure all");
        session().measuring.choice = {"dark", engine::BaselineFrames{0, 4}, 0.25};
    }
    session().look.display.activeWindow() = {123, 4567};
    const document::Display display = session().look.display;
    run("Save");

    const std::string command = copiedCommand();
    SCOPED_TRACE(command + "\n" + slurp(project));
    const std::string table = printed(command);
    EXPECT_EQ(slurp(exported("Table…", "table.csv")), table);
    const std::string plain = "texelscope run project.json --device " + options.device.name();
    EXPECT_EQ(printed(fmt::format("{} '{}' --images out", plain, fmt::join(options.inputs, "' '"))),
              table);
    if (!traces) {
        expectCellsIn(table);
    }

    const auto written = io::openImage(folder / "out/a.tif");
    const auto shown = io::openImage(exported("Processed frame…", "frame.tif"));
    Image ours;
    Image theirs;
    shown->read(0, ours);
    written->read(session().work.frame()->index, theirs);
    EXPECT_TRUE(samePixels(ours.view(), theirs.view()));
    EXPECT_EQ(shown->info().marksMissing, written->info().marksMissing);

    start({.inputs = {project}, .device = options.device});
    ready();
    EXPECT_FALSE(session().work.unsaved());
    EXPECT_EQ(session().look.display.channels, display.channels);
    EXPECT_EQ(slurp(exported("Table…", "again.csv")), table);
}

INSTANTIATE_TEST_SUITE_P(Seeded, Mixes, testing::Range<std::uint32_t>(0, 24));

} // namespace
} // namespace txs::test
