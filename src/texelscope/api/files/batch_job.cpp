#include "batch_job.hpp"

#include <charconv>

#include <fmt/core.h>

#include "engine/devices.hpp"
#include "engine/picture/frame_regions.hpp"
#include "filters/catalogue.hpp"
#include "io/strings.hpp"

namespace txs::api {
namespace {

std::shared_ptr<io::RegionSource> sourceOf(const texelscope::BatchOptions& options) {
    if (int{options.regions.has_value()} + int{!options.regionFile.empty()} +
            int{!options.objects.empty()} >
        1) {
        throw UsageError("regions, a region file and objects exclude each other; give one");
    }
    if (options.regions) {
        return engine::fixedRegions(toStored(*options.regions));
    }
    if (!options.objects.empty()) {
        return engine::objectSource(parseObjectSpec(options.objects));
    }
    if (options.regionFile.empty()) {
        return nullptr;
    }
    texelscope::RegionOptions forFile = options.regionOptions;
    forFile.notice = forFile.notice ? forFile.notice : options.read.notice;
    return openRegionFile(options.regionFile, forFile);
}

engine::DeviceRequest requestFor(const std::string& name, int threads) {
    engine::DeviceRequest request{.options = {.threads = threads}};
    if (name == "auto") {
        return request;
    }
    const std::size_t colon = name.find(':');
    request.kind = engine::findDeviceKind(name.substr(0, colon));
    bool known = request.kind != nullptr;
    if (known && colon != std::string::npos) {
        const char* end = name.data() + name.size();
        const auto read = std::from_chars(name.data() + colon + 1, end, request.number.emplace());
        known = request.kind->numbered && read.ec == std::errc{} && read.ptr == end &&
                *request.number >= 0;
    }
    if (!known) {
        throw UsageError(fmt::format("there is no device {}; name auto, {}", io::excerpt(name),
                                     engine::listDeviceNames()));
    }
    return request;
}

} // namespace

engine::Job planBatch(const texelscope::Inputs& inputs, const texelscope::BatchOptions& options,
                      const engine::TableSpec& table) {
    engine::Job job{.read = toEngine(options.read),
                    .recipe = {.chain = toEngine(options.filters)},
                    .table = table};
    for (const FilterStep& step : job.recipe.chain) {
        filters::validate(step);
    }
    requestFor(options.device, 0);
    job.regions = sourceOf(options);
    for (const std::string& name : options.select) {
        if (!job.regions) {
            throw UsageError(fmt::format("there are no regions, so none is named {}; give some",
                                         io::excerpt(name)));
        }
        engine::checkRegionName(*job.regions, name);
    }
    if (!options.select.empty()) {
        job.selection = std::make_shared<engine::RegionSelection>(options.select);
    }
    const auto list = listAll(inputs);
    keepShard(inputs, list, job.read);
    job.inputs = list;
    return job;
}

std::size_t runPlanned(const engine::Job& job, const texelscope::BatchOptions& options,
                       engine::BatchObserver results) {
    results.cancelled = options.cancelled;
    results.failed = options.failed ? options.failed : [](const std::string& message) {
        throw texelscope::FileError(message);
    };
    if (options.progress) {
        const std::size_t inputs = job.inputs->hasArchives() ? 0 : job.inputs->size();
        results.progress = [&options, inputs](const engine::BatchProgress& now) {
            options.progress({now.inputsDone, now.inputsFailed, now.framesDone, inputs});
        };
    }
    const engine::ChosenDevice chosen =
        engine::openDevice(requestFor(options.device, job.read.threads), job);
    const engine::BatchProgress end = engine::runBatch(job, *chosen.device, results);
    if (end.cancelled) {
        throw Cancelled();
    }
    for (const std::string& name :
         job.selection ? job.selection->unseen() : std::set<std::string>()) {
        job.read.warn(fmt::format("no input had a region named {}", io::excerpt(name)));
    }
    return end.inputsFailed;
}

} // namespace txs::api
