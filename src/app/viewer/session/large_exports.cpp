#include "viewer/session/large_exports.hpp"

#include "core/error.hpp"
#include "core/region_motion.hpp"
namespace txs::viewer {

LargeSnapshot::LargeSnapshot(const Session& session, Recipe recipe)
    : regions_(session), openDevice_(session.deviceFor(recipe.chain)) {
    Request request = session.live.request;
    request.items = session.work.document().items;
    request.recipe = std::move(recipe);
    const FoundObjects* found = session.live.exact.objects().get();
    if (!request.setup.empty() && found == nullptr) {
        throw Error("the objects have not been found yet; wait for them, or switch them off");
    }
    subject_ = {request.frame, treatmentOf(request, found), false, request.setup.pixelSize};
}

double LargeSnapshot::processPart(const Rect& area, Task& task,
                                  const ViewSnapshot::Use& use) const {
    const std::unique_ptr<device::Device> device = openDevice_();
    Treatment treatment = subject_.treatment;
    treatment.recipe.chain = subject_.frame->withImages(treatment.recipe.chain);
    const io::RegionSet all = regions_.get(task);
    ReadingMeter meter;
    meter.start(task, area.area());
    TreatedLevels levels(subject_.frame, std::move(treatment), *device,
                         [&](const Rect& window) { meter.note(window); });
    const TreatedLevel& level =
        levels.finestWithin(area, static_cast<std::int64_t>(std::min<std::uint64_t>(
                                      subject_.frame->windows->mostPixels / 2, 1U << 24U)));
    if (level.source().rough) {
        throw FileError(subject_.frame->path,
                        "its pyramid is not finished; wait for that, or zoom in");
    }
    const double scale = level.scale();
    const Patch patch = level.run(document::areaAtScale(area, scale, level.size()));
    const Transform toPatch{
        {1 / scale, 0, -1.0 * patch.area.x, 0, 1 / scale, -1.0 * patch.area.y, 0, 0, 1}};
    const engine::Ground ground = levels.ground();
    io::RegionSet shown;
    for (const Region& region : all.regions) {
        if (!intersect(ground.follow(pixelBounds(region)), area).empty()) {
            shown.regions.push_back(
                movedShapes(document::regionAtScale(ground.follow(region), scale),
                            Transform::shift(-patch.area.x, -patch.area.y), patch.area.size()));
        }
    }
    for (const Mark& mark : all.marks) {
        shown.marks.push_back(moved(ground.follow(mark), toPatch));
    }
    const Metadata own = subject_.frame->withPixelSize(subject_.pixelSize).metadata();
    const io::ImageInfo info{.format = patch.pixels.format(),
                             .metadata =
                                 moved(own, ground.movement.value_or(Transform()).then(toPatch))};
    use({subject_.frame->path, share(info), 0, patch.pixels.view(), patch.missing}, shown, ground);
    return level.source().scale;
}

void LargeSnapshot::processInWindows(Task& task, const ViewSnapshot::Use& use) const {
    useExactResult(subject_, *openDevice_(), task,
                   [&](const engine::Picture& result, const engine::Ground& ground) {
                       use(result, {}, ground);
                   });
}

} // namespace txs::viewer
