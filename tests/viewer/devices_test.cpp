// The choice of a device, and what each of them is asked to do.

#include <numeric>

#include "engine/devices.hpp"
#include "io/image/image_file.hpp"
#include "io/regions/project_file.hpp"
#include "offscreen.hpp"
#include "support/images.hpp"
#include "viewer/background/pipeline.hpp"

namespace txs::test {
namespace {

constexpr ImageFormat plain{200, 100, 1, SampleType::U8};

Region zoneBetween(double left, double right) {
    return Region::polygon(rectangleRing({left, 20}, {right, 80}), FillRule::Center);
}

TEST_F(Offscreen, EachDeviceSparesARegionThatIsOnlyMeasured) {
    io::writeProject(folder / "p.json", {.image = save("a.png", filled(plain, 55)),
                                         .recipe = {{{.name = "invert"}}},
                                         .regions = {zoneBetween(20, 60), zoneBetween(120, 160)}});
    start({.inputs = {folder / "p.json"}});
    for (const viewer::WorkDevice& device : {viewer::workDevices()[0], viewer::workDevices()[1]}) {
        EXPECT_EQ(meanOf(0), 200);
        EXPECT_EQ(session().live.results->worker.kind, device.name());
        press("Next region");
        press("Only measure it");
        EXPECT_EQ(meanOf(0), 55);
        EXPECT_EQ(meanOf(1), 200);
        EXPECT_EQ(shownAt({90, 90}), 0xc8c8c8U);
        EXPECT_NE(shownAt({140, 70}), 0xc8c8c8U) << "the mask tints it";

        // Half of the spared one comes under the other.
        drag({140, 50}, {60, 50});
        EXPECT_EQ(meanOf(0), (55 + 200) / 2.0);
        press("Undo");
        press("Processed frame…");
        type(device.name() + ".png");
        key(GLFW_KEY_ENTER);
        settle();
        const Image exported = io::readImage(folder / (device.name() + ".png"));
        EXPECT_EQ(sampleAt(exported.view(), 40, 50, 0), 55);
        EXPECT_EQ(sampleAt(exported.view(), 90, 50, 0), 200);
        press("Undo");
        key(GLFW_KEY_ESCAPE);
        press("Next device");
    }
}

TEST_F(Offscreen, ADeviceThatCannotRunTheChainSaysWhereToTurn) {
    // The CPU, with no more abilities than a device that only measures.
    device::Kind meter = engine::deviceKinds().front();
    meter.name = "meter";
    meter.can = {};
    start({.inputs = {save("a.png", filled(plain, 55))}, .device = {&meter}});
    press("Rectangle");
    drag({10, 10}, {50, 50});
    press("Add filter…");
    type("invert");
    key(GLFW_KEY_ENTER);
    EXPECT_EQ(meanOf(0), 55);
    EXPECT_EQ(session().live.results->chainError,
              "the meter device has no filters; choose gl as the device under Filters");
    EXPECT_EQ(session().live.results->histogram->values.at(0).high, 55);
    press("Processed frame…");
    EXPECT_FALSE(session().dialogs.fileRequest);
    EXPECT_TRUE(session().notices.anyFailed());
    app.reset();
}

TEST_F(Offscreen, ASlowStageOnASoftwareDriverOffersTheCpuOnce) {
    start({.inputs = {save("a.png", filled(plain, 55))}});
    viewer::Evaluation& live = session().live;
    const auto pretend = [&](bool software, double seconds) {
        viewer::Results results = *live.results;
        results.worker.software = software;
        results.passes.rows = {{"gaussian", {.kind = StageKind::Filter, .warm = {{seconds}}}}};
        live.results = std::make_shared<viewer::Results>(results);
        live.noticeSlowness(0);
        return live.offer();
    };
    EXPECT_EQ(pretend(true, 0.01), nullptr);
    EXPECT_EQ(pretend(false, 0.5), nullptr);
    ASSERT_NE(pretend(true, 0.5), nullptr);
    EXPECT_EQ(live.offer()->name(), "cpu");
    press("Next device");
    settle();
    EXPECT_EQ(live.results->worker.kind, "cpu");
    EXPECT_EQ(live.offer(), nullptr);
}

TEST_F(Offscreen, AnEditsFiguresComeBeforeItsHistogramWhichGivesWay) {
    std::vector<viewer::Results> published;
    bool editWaits = false;
    bool editOnceMeasured = false;
    viewer::Pipeline pipeline({.publish =
                                   [&](const viewer::Results& results) {
                                       published.push_back(results);
                                       editWaits = editOnceMeasured;
                                   },
                               .superseded = [&] { return editWaits; },
                               .edited = [&] { return editWaits; },
                               .cancelled = [] { return false; }},
                              0, 1, nullptr);
    const auto frame = std::make_shared<const viewer::Frame>(
        viewer::Frame{filled({1024, 1024, 1, SampleType::U8}, 9), {}});
    const auto request = [&](double side) {
        document::Editor editor;
        editor.add({Region::polygon(rectangleRing({0, 0}, {side, side}), FillRule::Center)});
        published.clear();
        editWaits = false;
        return viewer::Request{
            .frame = frame, .items = editor.document().items, .histogramRegion = 1};
    };
    const auto counted = [](const viewer::Results& results) {
        const std::vector<std::uint32_t>& bins = results.histogram->counts.at(0);
        return std::accumulate(bins.begin(), bins.end(), 0U);
    };
    pipeline.evaluate(request(500), 1);
    pipeline.evaluate(request(1000), 2);
    EXPECT_EQ(published.front().regions.at(0).statistics->front().count, 1'000'000U);
    EXPECT_EQ(counted(published.front()), 250'000U);
    EXPECT_EQ(counted(published.back()), 1'000'000U);

    editOnceMeasured = true;
    pipeline.evaluate(request(900), 3);
    EXPECT_EQ(published.back().regions.at(0).statistics->front().count, 810'000U);
    EXPECT_EQ(counted(published.back()), 1'000'000U) << "it was dropped for the waiting edit";
}

} // namespace
} // namespace txs::test
