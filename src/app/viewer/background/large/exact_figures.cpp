#include "viewer/background/large/exact_figures.hpp"

#include <algorithm>

#include "core/rasterize.hpp"
#include "engine/tiles/tiled_figures.hpp"
#include "viewer/background/mistake.hpp"

namespace txs::viewer {
namespace {

/// Of the boxes around what lies in each tile, which is how they are read.
std::int64_t pixelsReadFor(const Frame& frame, const std::vector<Rect>& boxes) {
    const Tiling tiling =
        Tiling::suiting(frame.format().size(), frame.windows->block, 0, frame.windows->mostPixels);
    std::vector<Rect> parts(tiling.count());
    for (const Rect& box : boxes) {
        for (const std::size_t tile : tiling.over(box)) {
            parts[tile] = enclose(parts[tile], intersect(box, tiling.at(tile)));
        }
    }
    std::int64_t pixels = 0;
    for (const Rect& part : parts) {
        pixels += part.area();
    }
    return pixels;
}

/// One subject, for one task.
class ExactRun {
public:
    ExactRun(const ExactSubject& subject, device::Device& device, Task& task,
             std::int64_t expectedPixels)
        : levels_(subject.frame, withImages(subject), device,
                  [this](const Rect& window) { meter_.note(window); }),
          picture_(watched(subject.frame->withPixelSize(subject.pixelSize),
                           [this](const Rect& window) { meter_.note(window); })) {
        meter_.start(task, expectedPixels);
    }

    /// As a command makes it. The regions outlive it.
    [[nodiscard]] engine::TiledRecipe with(std::span<const Region> regions) const {
        const Treatment& treatment = levels_.treatment();
        if (!engine::TiledRecipe::saves(picture_, treatment.recipe)) {
            TreatedLevels::refuse();
        }
        return {picture_, treatment.recipe, regions, treatment.byPosition, levels_.device()};
    }

    /// The treatment's result, as a picture in its own right.
    [[nodiscard]] engine::Picture result() {
        const TreatedLevel& level = levels_.exact();
        const measures::Place place = engine::placeAfter(picture_, levels_.plan());
        engine::Picture made = picture_.withPixelSize(
            levels_.ground().movement ? std::optional(place.pixel) : std::nullopt);
        if (!place.calibration) {
            io::ImageInfo info = made.info();
            info.metadata.calibration.reset();
            made.fileInfo = share(std::move(info));
        }
        made.pixels = {level.recipe().output()};
        auto windows = *picture_.windows;
        windows.block = level.inParts() ? windows.block : level.size();
        windows.read = [&level](const Rect& area, Image& into) {
            Patch patch = level.run(area);
            into = std::move(patch.pixels);
            return std::move(patch.missing);
        };
        made.windows = share(std::move(windows));
        return made;
    }

    [[nodiscard]] engine::Ground ground() const { return levels_.ground(); }

private:
    static Treatment withImages(const ExactSubject& subject) {
        Treatment treatment = subject.treatment;
        treatment.recipe.chain = subject.frame->withImages(treatment.recipe.chain);
        return treatment;
    }

    ReadingMeter meter_;
    TreatedLevels levels_;
    engine::Picture picture_;
};

} // namespace

Treatment treatmentOf(const Request& request, const FoundObjects* objects) {
    Treatment treatment{request.recipe, {}, request.byPosition};
    const Recipe& recipe = request.recipe;
    const bool drawn = leavesRegionsAlone(request.setup);
    const bool all = recipe.fill || recipe.limitToRegions;
    if (treatment.idle()) {
        return {.byPosition = request.byPosition};
    }
    for (const document::Item& item : request.items) {
        if (drawn && (all || !item.region->processed)) {
            treatment.zones.push_back(item.region);
        }
    }
    if (all && objects != nullptr && objects->all && !request.setup.empty()) {
        treatment.zones.push_back(objects->all);
    }
    return treatment;
}

bool measureAlike(const Region& a, const Region& b) {
    return &a == &b || (a.rule == b.rule && a.processed == b.processed &&
                        a.position == b.position && a.parts == b.parts);
}

measures::Findings measureExactly(const ExactSubject& subject, std::span<const Region> regions,
                                  const measures::Columns& columns, device::Device& device,
                                  Task& task) {
    std::vector<Rect> boxes;
    for (const Region& region : regions) {
        boxes.push_back(pixelBounds(region));
    }
    ExactRun run(subject, device, task, pixelsReadFor(*subject.frame, boxes));
    if (subject.ownZones) {
        return engine::figuresInTiles(run.with(regions), true, columns);
    }
    const engine::Picture result = run.result();
    std::vector<Region> followed;
    for (const Region& region : regions) {
        followed.push_back(run.ground().follow(region));
    }
    return engine::figuresInTiles({result, {}, followed, subject.treatment.byPosition, device},
                                  true, columns);
}

Statistics measureWholeExactly(const ExactSubject& subject, device::Device& device, Task& task) {
    ExactRun run(subject, device, task, subject.frame->format().size().area());
    std::vector<Region> zones;
    for (const std::shared_ptr<const Region>& zone : subject.treatment.zones) {
        zones.push_back(*zone);
    }
    return engine::figuresInTiles(run.with(zones), false, measures::Columns::defaults(Detail::Full))
        .statistics.front();
}

void useExactResult(const ExactSubject& subject, device::Device& device, Task& task,
                    const std::function<void(const engine::Picture&, const engine::Ground&)>& use) {
    ExactRun run(subject, device, task, subject.frame->format().size().area());
    use(run.result(), run.ground());
}

LineProfile profileExactly(const ExactSubject& subject, const Mark& line, device::Device& device,
                           Task& task) {
    LineProfile made;
    made.error = mistakeIn([&] {
        useExactResult(subject, device, task, [&](const auto& result, const auto& ground) {
            const PixelSize pixel = result.place().pixel;
            made = {engine::profileInWindows(result, ground.follow(line), pixel), pixel.unit};
        });
    });
    return made;
}

void ReadingMeter::start(Task& task, std::int64_t expectedPixels) {
    task_ = &task;
    expected_ = static_cast<double>(std::max<std::int64_t>(expectedPixels, 1));
    read_ = 0;
    task.progress = 0;
}

void ReadingMeter::note(const Rect& window) {
    if (task_->cancelled) {
        throw Cancelled();
    }
    // Margins and further passes cannot all be foreseen, so it slows down near the end.
    constexpr double steady = 0.9;
    const double share = static_cast<double>(read_.fetch_add(window.area())) / expected_;
    task_->progress = share <= steady ? share : 1 - (1 - steady) * steady / share;
}

std::int64_t pixelsToSearch(const Frame& frame, const std::vector<Rect>& boxes) {
    constexpr int usualPasses = 3;
    return usualPasses *
           (boxes.empty() ? frame.format().size().area() : pixelsReadFor(frame, boxes));
}

ObjectSearch::ObjectSearch(const std::shared_ptr<const Frame>& frame, int threads)
    : host_({.threads = threads}), frame_(std::make_shared<Frame>()) {
    static_cast<engine::Picture&>(*frame_) =
        watched(*frame, [this](const Rect& window) { meter_.note(window); });
    frame_->pyramid = frame->pyramid;
    frame_->options = frame->options;
}

std::shared_ptr<const FoundObjects> ObjectSearch::find(Request request, device::Device& device,
                                                       Task& task) {
    std::vector<Rect> boxes;
    for (const document::Item& item : request.items) {
        if (!request.setup.anywhere) {
            boxes.push_back(item.bounds);
        }
    }
    meter_.start(task, pixelsToSearch(*frame_, boxes));
    request.frame = frame_;
    return stages_.update(request, request.recipe.chain, {host_, device, nullptr});
}

} // namespace txs::viewer
