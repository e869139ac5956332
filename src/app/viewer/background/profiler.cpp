#include "viewer/background/profiler.hpp"

#include <utility>

#include "engine/processor.hpp"
#include "gl/bandwidth.hpp"
#include "gl/transfer.hpp"
#include "io/image/image_writer.hpp"

namespace txs::viewer {
namespace {

using Runs = std::vector<std::vector<StageEvent>>;

constexpr std::size_t fewestRuns = 4;
constexpr std::size_t mostRuns = 21;
constexpr double secondsForEachDevice = 2;

void makeTrip(const ProfileSubject& subject, engine::Processor& processor, Timeline& timeline) {
    const Frame& frame = *subject.frame;
    Image decoded;
    if (frame.derived.empty()) {
        const CpuStage stage(&timeline, "decode", frame.image.format().bytes());
        io::openImage(frame.path, subject.read)->read(frame.position.frame, decoded);
    }
    processor.load(decoded.empty() ? frame.image.view() : std::as_const(decoded).view());
    processor.apply(subject.recipe);
    if (subject.regions.empty()) {
        processor.measureFrame(Detail::Full);
    } else {
        processor.measureRegions();
    }
    const ImageView result = processor.pixels();
    // PNG is the usual output. What it cannot hold goes to .npy, which is the samples as they are.
    const bool png = result.format.type != SampleType::F32 && !result.format.dataChannels;
    const CpuStage stage(&timeline, png ? "encode png" : "encode npy", result.format.bytes());
    if (png) {
        io::encodePng(result);
    } else {
        Image::copyOf(result);
    }
}

/// `device` is null for the CPU.
Runs repeatTrip(const ProfileSubject& subject, engine::Processor& processor, gl::Device* device,
                Timeline& timeline, Task& task) {
    Runs runs;
    const double start = nowSeconds();
    double done = 0;
    // Masks are kept while their regions are, so only the first run makes them.
    processor.setRegions(subject.regions, subject.frame->image.format().size());
    while (done < 1 && !task.cancelled) {
        makeTrip(subject, processor, timeline);
        if (device != nullptr) {
            device->finish();
        }
        runs.push_back(timeline.takeEvents());
        const auto count = static_cast<double>(runs.size());
        done = std::min(count / fewestRuns,
                        std::max(count / mostRuns, (nowSeconds() - start) / secondsForEachDevice));
        task.progress = (std::min(done, 1.0) + (device != nullptr ? 0 : 1)) / 2;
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
    gl::Device device({&timeline, subject.textureLimit, [&] { return task.cancelled.load(); }});
    profile.renderer = device.driver().renderer;
    profile.software = device.driver().software;
    const Runs runs =
        repeatTrip(subject, *engine::makeGlProcessor(device), &device, timeline, task);
    profile.runs = runs.size();
    profile.gl = keep(runs);
    profile.copyBytesPerSecond = gl::measureCopyBandwidth(device);
    device.finish();
    timeline.takeEvents();

    const FilterChain& chain = subject.recipe.chain;
    if (std::none_of(chain.begin(), chain.end(),
                     [](const FilterStep& step) { return step.enabled && !step.file.empty(); })) {
        ThreadPool pool(subject.threads);
        profile.cpu = keep(repeatTrip(subject, *engine::makeCpuProcessor(pool, &timeline), nullptr,
                                      timeline, task));
    }
    return profile;
}

} // namespace txs::viewer
