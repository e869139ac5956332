#include "viewer/background/profiler.hpp"

#include <utility>

#include "engine/devices.hpp"
#include "engine/job/step_files.hpp"
#include "engine/picture/stages.hpp"
#include "gl/device.hpp"
#include "io/image/format.hpp"
#include "io/image/image_writer.hpp"

namespace txs::viewer {
namespace {

using Runs = std::vector<std::vector<StageEvent>>;

constexpr std::size_t fewestRuns = 4;
constexpr std::size_t mostRuns = 21;
constexpr double secondsForEachDevice = 2;

void makeTrip(const ProfileSubject& subject, device::Device& device, const RecipePlan& plan,
              const engine::PlacedRegions& regions, Image& scratch) {
    Timeline* timeline = device.options().timeline;
    const Frame& frame = *subject.frame;
    Image decoded;
    std::unique_ptr<io::ImageFile> file;
    engine::Picture picture = frame;
    // A projection is not what one trip decodes.
    if (frame.derived.empty() && !frame.projection) {
        const CpuStage stage(timeline, StageKind::Decode, frame.image.format().bytes());
        file = subject.inputs->input(frame.position.input).open(subject.read);
        picture = engine::readPicture(*file, frame.position.frame, frame.path, decoded);
    }
    const engine::Processed processed = engine::process(device, picture, regions, plan);
    engine::figuresOf(device, processed, regions.each.empty() ? nullptr : &regions,
                      measures::Columns::defaults(Detail::Full))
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
Runs repeatTrip(const ProfileSubject& subject, device::Device& device, Task& task,
                double progress) {
    Runs runs;
    const double start = nowSeconds();
    double done = 0;
    Recipe recipe = subject.recipe;
    engine::loadStepImages(recipe.chain, subject.read);
    const RecipePlan plan = engine::planFor(recipe, *subject.frame);
    // Masks are kept while their regions are, so only the first run makes them.
    const engine::PlacedRegions regions =
        engine::place(device, subject.regions, nullptr, {*subject.frame, plan});
    Image scratch;
    while (done < 1 && !task.cancelled) {
        makeTrip(subject, device, plan, regions, scratch);
        device.finish();
        runs.push_back(device.options().timeline->takeEvents());
        const auto count = static_cast<double>(runs.size());
        done = std::min(count / fewestRuns,
                        std::max(count / mostRuns, (nowSeconds() - start) / secondsForEachDevice));
        task.progress = progress + std::min(done, 1.0) / 2;
    }
    return runs;
}

} // namespace

document::Profile profileTrip(const ProfileSubject& subject, Task& task) {
    Timeline timeline;
    document::Profile profile;
    const auto keep = [&](const Runs& runs) {
        for (const std::vector<StageEvent>& run : runs) {
            profile.events.insert(profile.events.end(), run.begin(), run.end());
        }
        return document::summarize(runs);
    };
    gl::Device device(
        {subject.threads, &timeline, subject.textureLimit, [&] { return task.cancelled.load(); }});
    profile.renderer = device.driver().renderer;
    profile.software = device.driver().software;
    const Runs runs = repeatTrip(subject, device, task, 0);
    profile.runs = runs.size();
    profile.gl = keep(runs);
    profile.copyBytesPerSecond = device.copyBandwidth();
    device.finish();
    timeline.takeEvents();

    if (const device::Kind& host = engine::deviceKinds().front();
        host.can.covers(engine::abilitiesFor(subject.recipe.chain))) {
        profile.cpu =
            keep(repeatTrip(subject, *host.open(std::nullopt, device.options()), task, 0.5));
    }
    return profile;
}

} // namespace txs::viewer
