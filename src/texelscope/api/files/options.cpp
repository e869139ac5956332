#include "options.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/thread_pool.hpp"
#include "engine/inputs/shared_sets.hpp"

namespace txs::api {
namespace {

std::function<void(const std::string&)> orIgnore(const texelscope::Notify& notice) {
    return notice ? notice : [](const std::string&) {};
}

} // namespace

io::ReadOptions toEngine(const texelscope::ReadOptions& options) {
    io::checkAxes(options.axes);
    io::ReadOptions read{.orient = options.orient,
                         .axes = options.axes,
                         .maxPixels = options.maxPixels,
                         .warn = orIgnore(options.notice),
                         .nodata = {!options.ignoreMissing, options.nodata},
                         .threads =
                             std::clamp(options.threads, 0, ThreadPool::availableCores() * 16),
                         .difference = options.difference};
    if (!options.pixelSize.empty()) {
        read.pixelSize = parsePixelSize(options.pixelSize);
    }
    if (const auto& slice = options.frames) {
        if (slice->step == 0) {
            throw UsageError("the step between frames is 0; give another");
        }
        const auto bounded = [](std::int64_t value) {
            constexpr std::int64_t pastAnyStack = std::int64_t{1} << 48;
            return std::clamp(value, -pastAnyStack, pastAnyStack);
        };
        read.frames = {slice->start ? std::optional(bounded(*slice->start)) : std::nullopt,
                       slice->stop ? std::optional(bounded(*slice->stop)) : std::nullopt,
                       bounded(slice->step)};
    }
    return read;
}

std::shared_ptr<engine::InputList> listAll(const texelscope::Inputs& inputs) {
    auto list =
        std::make_shared<engine::InputList>(engine::Selection{inputs.include, inputs.exclude});
    for (const std::string& path : inputs.paths) {
        // A library never reads its program's standard input.
        list->add(path == "-" ? "./-" : path);
    }
    return list;
}

void keepShard(const texelscope::Inputs& inputs, const std::shared_ptr<engine::InputList>& list,
               io::ReadOptions& read) {
    if (inputs.shard >= inputs.shards) {
        throw UsageError(fmt::format("there is no shard {} of {}; they count from 0", inputs.shard,
                                     inputs.shards));
    }
    const bool whole = inputs.shards == 1;
    read.isInput = [here =
                        engine::isAmong(whole ? list : std::make_shared<engine::InputList>(*list)),
                    elsewhere = inputs.takenElsewhere](const std::string& path) {
        return here(path) || (elsewhere && elsewhere(path));
    };
    if (!whole) {
        list->keepShard(inputs.shard, inputs.shards);
    }
}

std::unique_ptr<io::RegionSource> openRegionFile(const std::string& path,
                                                 const texelscope::RegionOptions& options) {
    const io::RegionOptions stored{.rule = options.rule ? std::optional(toEngine(*options.rule))
                                                        : std::nullopt,
                                   .rescale = options.rescale,
                                   .notice = orIgnore(options.notice),
                                   .fractions = options.fractions,
                                   .ignoreFolders = options.ignoreFolders,
                                   .positions = options.positions};
    return options.mask ? io::openMask(path, stored) : io::openRegions(path, stored);
}

io::RegionSet toStored(const texelscope::RegionSet& set) {
    io::RegionSet stored{.regions = toEngine(set),
                         .imageSize = statedSize(set.width, set.height),
                         .imagePath = set.image};
    for (std::size_t index = 0; index < stored.regions.size(); ++index) {
        if (stored.regions[index].name.empty()) {
            stored.regions[index].name = std::to_string(index + 1);
        }
    }
    return stored;
}

} // namespace txs::api
