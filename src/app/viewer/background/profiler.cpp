#include "viewer/background/profiler.hpp"

#include <optional>

#include "engine/devices.hpp"
#include "engine/passes/repeat.hpp"
#include "engine/picture/stages.hpp"
#include "gl/device.hpp"
#include "io/image/format.hpp"
#include "io/image/image_writer.hpp"

namespace txs::viewer {
namespace {

constexpr engine::Budget tripBudget{.fewest = 3, .most = 20, .seconds = 2};

void makeTrip(const ProfileSubject& subject, device::Device& device, const RecipePlan& plan,
              const engine::PlacedRegions& regions, Image& scratch) {
    Timeline* timeline = device.options().timeline;
    const Frame& frame = *subject.frame;
    Image decoded;
    std::unique_ptr<io::ImageFile> file;
    engine::Picture picture = frame;
    // A projection is not what one trip decodes.
    if (frame.derived.empty() && !frame.projection) {
        const CpuStage stage(timeline, StageKind::Decode, frame.format().bytes());
        file = subject.inputs->input(frame.position.input).open(*frame.options);
        picture = engine::readPicture(*file, frame.position.frame, frame.path, decoded);
    }
    const engine::Processed processed = engine::process(device, picture, regions, plan);
    const bool whole = regions.each.empty();
    engine::figuresOf(device, processed, whole ? nullptr : &regions,
                      whole ? measures::Columns::defaults(Detail::Full) : subject.columns)
        .get();
    const ImageView result = device.pixels(processed.frame, scratch);
    // PNG is the usual output. What it cannot hold goes to .npy, which is the samples as they are.
    const bool png = io::encodingFor(".png")->holds(result.format, 1);
    const CpuStage stage(timeline, StageKind::Encode, result.format.bytes(), png ? "png" : "npy");
    if (png) {
        io::encodePng(result);
    } else {
        Image::copyOf(result);
    }
}

/// `progress` is the share of the task that was done before.
engine::Runs repeatTrip(const ProfileSubject& subject, device::Device& device, Task& task,
                        double progress, std::vector<StageEvent>& events) {
    Recipe recipe = subject.recipe;
    recipe.chain = subject.frame->withImages(recipe.chain);
    const RecipePlan plan = engine::planFor(recipe, *subject.frame);
    std::optional<engine::PlacedRegions> regions;
    Image scratch;
    const auto trip = [&] {
        // Masks are kept while their regions are, so only the first run makes them.
        if (!regions) {
            regions = engine::place(device, subject.regions, nullptr, {*subject.frame, plan});
        }
        makeTrip(subject, device, plan, *regions, scratch);
    };
    return engine::repeat({&device, trip}, tripBudget,
                          [&](std::span<const StageEvent> stages, double used) {
                              events.insert(events.end(), stages.begin(), stages.end());
                              task.progress = progress + used / 2;
                          });
}

} // namespace

document::Profile profileTrip(const ProfileSubject& subject, Task& task) {
    Timeline timeline;
    document::Profile profile;
    gl::Device device(engine::withHost(
        *engine::findDeviceKind("gl"),
        {subject.threads, &timeline, subject.textureLimit, [&] { return task.cancelled.load(); }}));
    profile.renderer = device.driver().renderer;
    profile.software = device.driver().software;
    profile.gl = repeatTrip(subject, device, task, 0, profile.events);
    profile.copyBytesPerSecond = device.copyBandwidth();
    if (device.host().info().can.covers(engine::abilitiesFor(subject.recipe.chain))) {
        profile.cpu = repeatTrip(subject, device.host(), task, 0.5, profile.events);
    }
    return profile;
}

} // namespace txs::viewer
