// Times the viewer's frames at 1920x1080 on a 3840x3160 image: panning with no regions, against
// dragging one of 1,000. A frame runs from the pointer's move until the window has shown all that
// follows from it, which for the drag includes the region's new mask and statistics.
// A brush stroke among those regions is set against dragging a vertex of one.
// Panning over a million cells, at three zooms, is set against panning over none.
// Then it times duplicating many regions, which must follow their number, and sorting a long list.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <numbers>

#include "../process.hpp"
#include "document/sculpting.hpp"
#include "document/shapes.hpp"
#include "io/image/image_writer.hpp"
#include "support/images.hpp"
#include "viewer/app.hpp"

namespace txs::viewer {
namespace {

constexpr Size windowSize{1920, 1080};
constexpr ImageFormat imageFormat{3840, 3160, 3, SampleType::U8};
constexpr int rounds = 5;
constexpr int movesInRound = 30;

/// By the nearest rank.
double percentile(std::vector<double> times, double share) {
    std::ranges::sort(times);
    return times.at(
        static_cast<std::size_t>(std::lround(share * static_cast<double>(times.size() - 1))));
}

/// Discs of radius 40, in 40 columns and 25 rows.
std::vector<Region> thousandRegions() {
    std::vector<Region> regions;
    for (int row = 0; row < 25; ++row) {
        for (int column = 0; column < 40; ++column) {
            const Point corner{8.0 + 96 * column, 20.0 + 126 * row};
            regions.push_back(
                Region::polygon(ellipseRing({corner.x + 40, corner.y + 40}, {40, 0}, {0, 40})));
        }
    }
    return regions;
}

double frameAfter(Window& window, App& app, const InputEvent& event) {
    const double start = nowSeconds();
    window.events().push_back(event);
    app.advance(window.events(), true);
    while (!app.session().settled()) {
        window.wait(0.1);
        app.advance(window.events());
    }
    app.render(0);
    glfwSwapBuffers(window.handle());
    glFinish();
    return nowSeconds() - start;
}

void timeDrag(Window& window, App& app, Point from, int button, std::vector<double>& times) {
    using Kind = InputEvent::Kind;
    frameAfter(window, app, {Kind::Move, from});
    frameAfter(window, app, {Kind::Press, from, button});
    Point at;
    for (int move = 0; move < movesInRound; ++move) {
        at = {from.x + 6 + 3 * move, from.y + 2 * move};
        times.push_back(frameAfter(window, app, {Kind::Move, at}));
    }
    frameAfter(window, app, {Kind::Release, at, button});
}

/// Vertex drags and brush strokes take turns, on polygons or on labels. Returns their ratio.
double compareBrushing(Window& window, App& app, bool labels) {
    Work& work = app.session().work;
    const document::View& view = app.session().look.view;
    std::vector<double> vertex;
    std::vector<double> brush;
    for (int round = 0; round < 2 * rounds; ++round) {
        const bool brushing = round % 2 == 1;
        std::vector<Region> regions = thousandRegions();
        for (Region& region : regions) {
            if (labels && brushing) {
                region.parts = {
                    {.bitmap = std::make_shared<SpanMask>(document::allPixelsOf(region))}};
            }
        }
        // Large enough for its handles.
        regions[500] =
            brushing ? regions[500] : Region::polygon(rectangleRing({1900, 1500}, {2100, 1700}));
        work.editor.reset({}, std::move(regions));
        const document::Item held = work.document().items[500];
        work.editor.select({held.id});
        work.tools.pick(brushing ? document::Tool::Brush : document::Tool::Select);
        work.tools.brush.size = 40;
        frameAfter(window, app, {});
        const double inset = brushing ? 40 : 0;
        timeDrag(window, app, view.toWindow({held.bounds.x + inset, held.bounds.y + inset}),
                 GLFW_MOUSE_BUTTON_LEFT, brushing ? brush : vertex);
        if (work.document().find(held.id)->bounds.size() == held.bounds.size()) {
            throw Error("the drag reshaped no region");
        }
    }
    work.tools.pick(document::Tool::Select);
    const auto median = [](const auto& times) { return percentile(times, 0.5); };
    fmt::print(
        "among 1,000 {}: a brush stroke median {:.1f} ms, p95 {:.1f} ms; a vertex {:.1f} ms, "
        "p95 {:.1f} ms\nratio {:.2f} (target: at most 1.25)\n",
        labels ? "labels" : "polygons", 1e3 * median(brush), 1e3 * percentile(brush, 0.95),
        1e3 * median(vertex), 1e3 * percentile(vertex, 0.95), median(brush) / median(vertex));
    return median(brush) / median(vertex);
}

/// From Ctrl+D, with that many small regions selected, until the copies' figures are shown.
double timeDuplicating(Window& window, App& app, int count) {
    std::vector<Region> regions;
    for (int i = 0; i < count; ++i) {
        const int row = i / 200;
        const Point corner{16.0 * (i % 200), 16.0 * row};
        regions.push_back(Region::polygon(rectangleRing(corner, {corner.x + 9, corner.y + 9})));
    }
    document::Editor& editor = app.session().work.editor;
    editor.reset({}, std::move(regions));
    editor.selectAll();
    frameAfter(window, app, {});
    const double seconds =
        frameAfter(window, app, {InputEvent::Kind::Key, {}, GLFW_KEY_D, GLFW_MOD_CONTROL});
    if (std::ssize(app.session().live.results->regions) != 2 * count) {
        throw Error("the regions were not duplicated");
    }
    return seconds;
}

/// The median frame, at the zoom where that is slowest.
double timePanningOverCells(Window& window, App& app) {
    constexpr int side = 1000;
    std::vector<Region> regions;
    regions.reserve(side * side);
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            Ring ring;
            for (int vertex = 0; vertex < 16; ++vertex) {
                const double angle = vertex * std::numbers::pi / 8;
                ring.push_back(
                    {40.0 * column + 10 * std::cos(angle), 40.0 * row + 10 * std::sin(angle)});
            }
            regions.push_back(Region::polygon(std::move(ring)));
        }
    }
    app.session().work.editor.reset({}, std::move(regions));
    document::View& view = app.session().look.view;
    double slowest = 0;
    for (const int across : {side, side / 5, side / 25}) {
        frameAfter(window, app, {});
        view.frame({0, 0, 40 * across, 40 * across});
        std::vector<double> times;
        timeDrag(window, app, view.canvasCentre(), GLFW_MOUSE_BUTTON_MIDDLE, times);
        slowest = std::max(slowest, percentile(times, 0.5));
    }
    return slowest;
}

/// The slowest frame that changes the order of a long list, once its figures have been read.
double timeSorting(Window& window, App& app, const test::TempFolder& folder) {
    constexpr int shades = 250;
    constexpr int images = 100'000;
    std::filesystem::create_directory(folder / "set");
    for (int i = 0; i < images; ++i) {
        const std::string path = folder / fmt::format("set/{}.png", i);
        if (i < shades) {
            io::writeImage(path, test::filled({8, 8, 3}, i * 7 % shades).view());
        } else {
            std::filesystem::create_hard_link(folder / fmt::format("set/{}.png", i % shades), path);
        }
    }
    Session& session = app.session();
    session.work.editor.reset({}, {});
    frameAfter(window, app, {.kind = InputEvent::Kind::Drop, .paths = {folder / "set"}});
    session.browsing.query = {.figure = "mean"};
    for (frameAfter(window, app, {}); session.browsing.reading(); app.advance(window.events())) {
        window.wait(0.1);
    }
    double slowest = 0;
    for (const FrameQuery& query : {FrameQuery{.figure = "max", .order = {.descending = true}},
                                    FrameQuery{.text = "9", .figure = "min"},
                                    FrameQuery{.figure = "mean", .order = {.most = 0}}}) {
        session.browsing.query = query;
        slowest = std::max(slowest, frameAfter(window, app, {}));
    }
    if (session.browsing.list().rows().size() != images / shades) {
        throw Error("the list does not hold the black images alone");
    }
    return slowest;
}

int compareFrames() {
    const test::TempFolder folder;
    const test::Screen screen(windowSize);
    setenv("DISPLAY", screen.name().c_str(), 1);
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    setenv("XDG_STATE_HOME", folder.path().c_str(), 1);
    io::writeImage(folder / "image.npy", test::randomImage(imageFormat, 1).view());
    Window window(windowSize, {});
    App app({.inputs = {folder / "image.npy"}}, {}, window.host());
    app.resize(windowSize, 1);
    Session& session = app.session();
    frameAfter(window, app, {});

    std::vector<double> panning;
    std::vector<double> dragging;
    for (int round = 0; round < rounds; ++round) {
        session.work.editor.reset({}, {});
        timeDrag(window, app, session.look.view.canvasCentre(), GLFW_MOUSE_BUTTON_MIDDLE, panning);
        session.work.editor.reset({}, thousandRegions());
        session.look.view.fit();
        // The Regions panel opens, and the picture is then fitted to what is left.
        frameAfter(window, app, {});
        frameAfter(window, app, {});
        const document::Item held = session.work.document().items[500];
        timeDrag(window, app,
                 session.look.view.toWindow({held.bounds.x + 40.0, held.bounds.y + 40.0}),
                 GLFW_MOUSE_BUTTON_LEFT, dragging);
        if (session.live.results->find(held.id)->item.bounds == held.bounds) {
            fmt::print(stderr, "viewer_bench: the drag moved no region\n");
            return 1;
        }
    }
    fmt::print("{}\n", session.live.driver.renderer);
    for (const auto* times : {&panning, &dragging}) {
        fmt::print("{:<32} median {:6.1f} ms   p95 {:6.1f} ms\n",
                   times == &panning ? "panning, no regions" : "dragging one of 1,000 regions",
                   1e3 * percentile(*times, 0.5), 1e3 * percentile(*times, 0.95));
    }
    const double ratio = percentile(dragging, 0.5) / percentile(panning, 0.5);
    fmt::print("ratio {:.2f} (target: at most 2)\n", ratio);

    const double onPolygons = compareBrushing(window, app, false);
    const double brushing = std::max(onPolygons, compareBrushing(window, app, true));

    const double few = timeDuplicating(window, app, 2000);
    const double many = timeDuplicating(window, app, 16000);
    fmt::print("duplicating 2,000 regions {:.0f} ms, and 16,000 {:.0f} ms\n", 1e3 * few,
               1e3 * many);
    fmt::print("ratio {:.1f} (target: at most 12, as 8 is linear)\n", many / few);
    const double crowded = timePanningOverCells(window, app);
    fmt::print("panning over a million cells, at the slowest zoom {:.0f} ms (target: at most 50 "
               "more than over none)\n",
               1e3 * crowded);
    const double sorting = timeSorting(window, app, folder);
    fmt::print("sorting and narrowing 100,000 images, slowest frame {:.0f} ms (target: at most 100 "
               "more than panning)\n",
               1e3 * sorting);
    const bool smooth =
        sorting <= percentile(panning, 0.5) + 0.1 && crowded <= percentile(panning, 0.5) + 0.05;
    return ratio <= 2 && brushing <= 1.25 && many / few <= 12 && smooth ? 0 : 1;
}

} // namespace
} // namespace txs::viewer

int main() {
    try {
        return txs::viewer::compareFrames();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "viewer_bench: %s\n", error.what());
        return 1;
    }
}
