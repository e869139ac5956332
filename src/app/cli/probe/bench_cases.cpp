#include "cli/probe/bench_cases.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "cli/probe/samples.hpp"
#include "device/trials.hpp"
#include "device/trip.hpp"
#include "engine/job/job.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"

namespace txs::cli {
namespace {

using BenchCases = std::vector<BenchCase>;

FilterStep typicalStep(const std::string& name) {
    return filters::exampleOf(filters::find(name));
}

void addFilterTimings(BenchCases& cases, device::Device& device, const device::Frame& frame) {
    const device::Abilities can = device.info().can;
    const auto add = [&](const std::string& name, const FilterChain& chain) {
        for (const Stage stage : {Stage::Fragment, Stage::Compute}) {
            if (can.shaders || (can.filters && stage == Stage::Compute)) {
                cases.push_back({can.shaders ? fmt::format("filter {} {}", name, toString(stage))
                                             : "filter " + name,
                                 StageKind::Filter,
                                 [&device, frame,
                                  recipe = filters::planRecipe({chain, stage}, frame.format())] {
                                     device::apply(device, frame, {}, recipe);
                                 }});
            }
        }
    };
    for (const filters::Definition& filter : filters::catalogue()) {
        const bool lacksColor = filter.name == "stains" && frame.format().colorChannels() != 3;
        if (!engine::hasShader({{.name = filter.name}}) && !lacksColor) {
            add(filters::toString(typicalStep(filter.name)), {typicalStep(filter.name)});
        }
    }
    FilterChain row{typicalStep("scale"), typicalStep("invert"), typicalStep("gamma")};
    add("3 pointwise steps", row);
    row.push_back(typicalStep("threshold"));
    add("4 pointwise steps", row);
}

void addSumTimings(BenchCases& cases, device::Device& device, const device::Frame& frame) {
    for (int index = 0; index < (device.info().can.sumMethods ? sumMethodCount : 1); ++index) {
        const auto method = static_cast<SumMethod>(index);
        if (method != SumMethod::Atomic || frame.format().type != SampleType::F32) {
            cases.push_back({fmt::format("sum {}", toString(method)), StageKind::Reduce,
                             [=, &device] { device.sum(frame, {.method = method}).get(); }});
        }
    }
    cases.push_back({"statistics", StageKind::Reduce,
                     [=, &device] { device.measure(frame, Detail::Full).get(); }});
}

void addRegionTimings(BenchCases& cases, device::Device& device, const device::Frame& frame) {
    const Size size = frame.format().size();
    const auto maskOf = [&device, size](const Region& region) {
        return device.rasterize({&region, 1}, size);
    };
    cases.push_back({"mask star", StageKind::Mask, [=, star = starRegion(size)] { maskOf(star); }});
    cases.push_back({"mask star, as bytes", StageKind::Mask,
                     [=, &device, star = starRegion(size)] { device.draw(maskOf(star), false); }});
    cases.push_back(
        {"mask outline", StageKind::Mask, [=, ring = outlineRegion(size)] { maskOf(ring); }});
    const device::Masks star = maskOf(starRegion(size));
    cases.push_back({"statistics in star", StageKind::Reduce,
                     [=, &device] { device.measure(frame, star).get(); }});
    // The first fill, which is not timed, gives it pixels of its own.
    const auto canvas = std::make_shared<device::Frame>(frame);
    const auto addFill = [&](std::string name, const device::Masks& masks) {
        cases.push_back({std::move(name), StageKind::Fill, [=, &device] {
                             *canvas =
                                 device::apply(device, std::move(*canvas), masks, {.fill = Fill{}});
                         }});
    };
    const Rect square =
        intersect({size.width / 2 - 250, size.height / 2 - 250, 500, 500}, Rect::of(size));
    addFill("fill star", star);
    addFill("fill whole frame", maskOf(boxRegion(Rect::of(size))));
    addFill(fmt::format("fill {}x{}", square.width, square.height), maskOf(boxRegion(square)));
}

/// Sums the image's own bytes as small frames, as a command's threads do.
void addBatchTiming(BenchCases& cases, device::Device& device, ImageView image) {
    static constexpr ImageFormat small{64, 64};
    const device::Info info = device.info();
    const std::size_t frames = std::min(image.format.bytes(), info.batchBytes) / small.bytes();
    if (frames == 0) {
        return;
    }
    const std::size_t bytes = frames * small.bytes();
    const std::size_t places = image.format.bytes() / bytes;
    const auto threads =
        std::make_shared<ThreadPool>(device.pool().threads() + (info.onHost ? 0 : 1));
    const auto batches = std::make_shared<std::vector<std::unique_ptr<device::Batch>>>();
    while (batches->size() < static_cast<std::size_t>(threads->threads())) {
        batches->push_back(device.makeBatch());
    }
    const std::size_t rounds = 4 * places;
    cases.push_back({"batch of 64x64 frames", std::nullopt,
                     [=] {
                         threads->forEach(batches->size(), [&](std::size_t thread) {
                             device::Batch& batch = *batches->at(thread);
                             for (std::size_t round = 0; round < rounds; ++round) {
                                 const std::size_t place =
                                     (thread * places / batches->size() + round) % places;
                                 std::memcpy(batch.memory(), image.data + place * bytes, bytes);
                                 batch.measure(small, frames, Detail::SumOnly);
                             }
                         });
                     },
                     batches->size() * rounds * bytes});
}

/// On 3840x3160 there are 1,000 instances and a million frames, and fewer on a smaller image.
void addTrials(BenchCases& cases, device::HasTrials& device, ImageView image) {
    const Size size = image.format.size();
    const double share = std::min(static_cast<double>(size.area()) / (3840 * 3160), 1.0);
    constexpr Size plane{640, 640};
    const device::TrialShapes shapes{
        starRegion(size), outlineRegion(size),
        instanceRegions(plane, static_cast<int>(std::ceil(1000 * share))), plane,
        static_cast<std::size_t>(std::ceil(1e6 * share))};
    for (const device::Trial& trial : device.trials(image, shapes)) {
        cases.push_back({trial.name, std::nullopt, trial.run, trial.bytes, trial.calls});
    }
}

} // namespace

std::vector<BenchCase> benchCases(device::Device& device, ImageView image) {
    const device::Frame frame = device.import(image);
    BenchCases cases;
    if (!device.info().onHost) {
        cases.push_back({"upload", StageKind::Upload, [=, &device] { device.import(image); }});
        cases.push_back(
            {"download", StageKind::Download,
             [=, &device, into = std::make_shared<Image>()] { device.pixels(frame, *into); }});
    }
    addFilterTimings(cases, device, frame);
    addSumTimings(cases, device, frame);
    addRegionTimings(cases, device, frame);
    addBatchTiming(cases, device, image);
    if (auto* tried = dynamic_cast<device::HasTrials*>(&device)) {
        addTrials(cases, *tried, image);
    }
    return cases;
}

} // namespace txs::cli
