#include "options.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/thread_pool.hpp"
#include "engine/inputs/shared_sets.hpp"
#include "io/strings.hpp"

namespace txs::api {
namespace {

texelscope::OptionScope scopeOf(const engine::OptionField& field) {
    using engine::OptionGroup;
    return field.group == OptionGroup::Frames || field.group == OptionGroup::Reading
               ? texelscope::OptionScope::Read
           : field.group == OptionGroup::RegionFile ? texelscope::OptionScope::RegionFile
                                                    : texelscope::OptionScope::Batch;
}

} // namespace

void rethrowInOurWords(const Error& error) {
    const std::string text = engine::inWordsOf(engine::Face::Library, error.what());
    if (text == error.what()) {
        throw;
    }
    if (const auto* fault = dynamic_cast<const FileError*>(&error)) {
        throw FileError(
            std::string(fault->file()),
            engine::inWordsOf(engine::Face::Library, error.what() + fault->file().size() + 2));
    }
    if (dynamic_cast<const DeviceError*>(&error) != nullptr) {
        throw DeviceError(text);
    }
    throw Error(text);
}

texelscope::Notify inOurWords(const texelscope::Notify& notice) {
    return [notice](const std::string& line) {
        if (notice) {
            notice(engine::inWordsOf(engine::Face::Library, line));
        }
    };
}

engine::JobOptions with(engine::JobOptions options, const texelscope::NamedOptions& named,
                        texelscope::OptionScope scope) {
    engine::OptionTexts texts;
    for (const auto& [keyword, value] : named) {
        const engine::OptionField* field = engine::findOption(keyword);
        if (field == nullptr ||
            (scope != texelscope::OptionScope::Batch && scope != scopeOf(*field))) {
            throw UsageError(fmt::format("this call has no option {}", io::excerpt(keyword)));
        }
        if (value.empty() != field->value.empty()) {
            throw UsageError(
                fmt::format("{} {}", field->flag,
                            value.empty() ? "needs a value" : "is a switch, and takes no value"));
        }
        if (texts.has(field->flag) && !field->repeats) {
            throw UsageError(fmt::format("{} is given more than once", field->flag));
        }
        texts.options[std::string(field->flag)].push_back(value);
    }
    return named.empty() ? std::move(options) : engine::parseOptions(texts, std::move(options));
}

io::ReadOptions toEngine(const texelscope::ReadOptions& options) {
    return with({}, options).read;
}

engine::JobOptions with(engine::JobOptions options, const texelscope::ReadOptions& given) {
    io::checkAxes(given.axes);
    io::ReadOptions& read = options.read;
    read = {.orient = given.orient,
            .axes = given.axes,
            .maxPixels = given.maxPixels,
            .warn = inOurWords(given.notice),
            .nodata = {!given.ignoreMissing, given.nodata},
            .threads = std::clamp(given.threads, 0, ThreadPool::availableCores() * 16),
            .difference = given.difference};
    options.device.options.threads = read.threads;
    if (!given.pixelSize.empty()) {
        read.pixelSize = parsePixelSize(given.pixelSize);
    }
    if (const auto& slice = given.frames) {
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
    return with(std::move(options), given.named, texelscope::OptionScope::Read);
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
    list->keepOneOfEachSet(read.channelFiles);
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

engine::JobOptions with(engine::JobOptions options, const texelscope::RegionOptions& regions,
                        const std::string& path) {
    (regions.mask ? options.maskFile : options.regionFile) = path;
    options.regions = {.rule = regions.rule ? std::optional(toEngine(*regions.rule)) : std::nullopt,
                       .rescale = regions.rescale,
                       .notice = inOurWords(regions.notice),
                       .fractions = regions.fractions,
                       .ignoreFolders = regions.ignoreFolders,
                       .positions = regions.positions};
    return with(std::move(options), regions.named, texelscope::OptionScope::RegionFile);
}

io::RegionSet toStored(const texelscope::RegionSet& set) {
    io::RegionSet stored{.regions = toEngine(set),
                         .imageSize = statedSize(set.width, set.height),
                         .imagePath = set.image};
    stored.from.entry = set.regions.empty() ? set.imageId : "";
    for (std::size_t index = 0; index < stored.regions.size(); ++index) {
        if (stored.regions[index].name.empty()) {
            stored.regions[index].name = std::to_string(index + 1);
        }
        if (std::string& imageId = stored.regions[index].identity.imageId; imageId.empty()) {
            imageId = set.imageId;
        }
    }
    return stored;
}

} // namespace txs::api

std::vector<texelscope::OptionInfo> texelscope::namedOptions() {
    std::vector<OptionInfo> all;
    for (const txs::engine::OptionField& field : txs::engine::optionTable()) {
        all.push_back({field.keyword(), field.help, txs::api::scopeOf(field), !field.value.empty(),
                       field.repeats});
    }
    return all;
}
