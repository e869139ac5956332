#include "batch_job.hpp"

#include <fmt/core.h>

#include "../chain.hpp"
#include "engine/batch/tiled_frames.hpp"
#include "engine/picture/frame_regions.hpp"
#include "engine/tiles/tile_parts.hpp"
#include "io/strings.hpp"

namespace txs::api {
namespace {

engine::JobOptions optionsOf(const texelscope::BatchOptions& given,
                             const engine::TableSpec& table) {
    texelscope::RegionOptions forFile = given.regionOptions;
    forFile.notice = forFile.notice ? forFile.notice : given.read.notice;
    engine::JobOptions options = with(with({}, given.read), forFile, given.regionFile);
    options.recipe.chain = parseChain(given.filters);
    options.select = given.select;
    options.table = table;
    texelscope::NamedOptions spelt{{"device", given.device}};
    if (!given.objects.empty()) {
        spelt.emplace_back("objects", given.objects);
    }
    constexpr auto any = texelscope::OptionScope::Batch;
    options = with(with(std::move(options), spelt, any), given.named, any);
    engine::checkRegionSource(options, given.regions.has_value());
    engine::deviceRequestOf(options);
    return options;
}

std::shared_ptr<engine::TileParts> tilePartsOf(const texelscope::TileSharing& given,
                                               const engine::InputList& inputs) {
    if (!given.made && given.known.empty()) {
        return nullptr;
    }
    if (inputs.size() != 1 || inputs.hasArchives() || given.part >= given.parts) {
        throw UsageError("tiles are shared for one image file, in parts that count from 0");
    }
    auto parts = std::make_shared<engine::TileParts>();
    if (given.made) {
        parts->only = {given.part, given.parts};
        return parts;
    }
    for (const std::string& bytes : given.known) {
        parts->addBytes(bytes);
    }
    return parts;
}

} // namespace

PlannedBatch planBatch(const texelscope::Inputs& inputs, const texelscope::BatchOptions& given,
                       const engine::TableSpec& table) {
    const engine::JobOptions options = optionsOf(given, table);
    engine::Job job = engine::startJob(options);
    job.table = engine::tableOf(options, given.regions.has_value());
    if (given.regions) {
        io::RegionSet set = toStored(*given.regions);
        set.byPosition = options.regions.positions;
        job.regions = engine::fixedRegions(std::move(set));
    }
    job.regions = engine::openRegionSource(options, job.regions);
    job.selection = engine::selectRegions(options, job.regions.get());
    const auto list = listAll(inputs);
    keepShard(inputs, list, job.read);
    job.inputs = list;
    job.tiles = tilePartsOf(given.tiles, *list);
    return {options, std::move(job)};
}

texelscope::Notify failureListener(const texelscope::BatchOptions& given) {
    return inOurWords(given.failed ? given.failed : [](const std::string& message) {
        throw texelscope::FileError(message);
    });
}

std::size_t runPlanned(const PlannedBatch& batch, const texelscope::BatchOptions& given,
                       engine::BatchObserver results) {
    const engine::Job& job = batch.job;
    results.cancelled = given.cancelled;
    results.failed = failureListener(given);
    if (given.progress) {
        const std::size_t inputs = job.inputs->hasArchives() ? 0 : job.inputs->size();
        results.progress = [&given, inputs](const engine::BatchProgress& now) {
            given.progress({now.inputsDone, now.inputsFailed, now.framesDone, inputs});
        };
    }
    const engine::ChosenDevice chosen =
        engine::openDevice(engine::deviceRequestOf(batch.options), job);
    const engine::BatchProgress end = engine::runBatch(job, *chosen.device, results);
    if (end.cancelled) {
        throw Cancelled();
    }
    if (given.tiles.made) {
        given.tiles.made(job.tiles->toBytes());
    }
    for (const std::string& name :
         job.selection ? job.selection->unseen() : std::set<std::string>()) {
        job.read.warn(fmt::format("no input had a region named {}", io::excerpt(name)));
    }
    return end.inputsFailed;
}

} // namespace txs::api

std::size_t texelscope::countTileParts(const Inputs& inputs, const BatchOptions& options) {
    using namespace txs;
    return api::callingFiles([&] {
        const engine::JobOptions all = api::optionsOf(options, {});
        engine::Job job = engine::startJob(all);
        const auto list = api::listAll(inputs);
        api::keepShard(inputs, list, job.read);
        job.inputs = list;
        return engine::countTileParts(job, all.regionRecipe);
    });
}
