// A job's regions and figures, on a caller's frames.

#include <fmt/core.h>

#include "../measuring.hpp"
#include "batch_job.hpp"
#include "engine/picture/frame_work.hpp"

namespace txs::api {
namespace {

constexpr const char* nameOfArray = "the array";

PlannedBatch planForFrames(const texelscope::BatchOptions& given, const engine::TableSpec& table) {
    PlannedBatch batch = planBatch({}, given, table);
    for (const engine::OptionField& field : engine::optionTable()) {
        using enum engine::OptionGroup;
        const bool reads =
            field.group == Frames || field.group == Reading || field.group == Projection;
        if (reads && field.flag != "--pixel-size" && !field.write(batch.options).empty()) {
            throw UsageError(fmt::format("{} is for files, not for frames in memory", field.flag));
        }
    }
    return batch;
}

/// `take(picture, host)` gets each frame in turn.
template <typename Take>
void eachPicture(Backend& backend, const Strided& view, const engine::Job& job, const Take& take) {
    device::Device& host = backend.worker({&view}, {.onlyOnHost = "objects"});
    const Frames frames(backend, host, view);
    Image scratch;
    Image upright;
    std::shared_ptr<const StepImage> before;
    std::shared_ptr<io::ImageInfo> info;
    for (std::size_t frame = 0; frame < view.count(); ++frame) {
        frames.inTrueColors({frame}, scratch, [&](const device::Frame& pixels) {
            engine::Picture picture =
                engine::Picture::of(host.pixels(pixels, upright), nameOfArray);
            if (!info) {
                info = std::make_shared<io::ImageInfo>(picture.info());
                info->frames = view.view().firstFrame + view.count();
            }
            picture.fileInfo = info;
            picture.index = view.view().firstFrame + frame;
            picture.previous = [before] { return before; };
            take(picture.withPixelSize(job.read.pixelSize), host);
            if (engine::readsPreviousFrame(job)) {
                const auto copy = std::make_shared<const Image>(Image::copyOf(picture.pixels));
                before = std::make_shared<StepImage>(StepImage{copy->view(), {}, copy});
            }
        });
    }
}

} // namespace
} // namespace txs::api

namespace texelscope {

using namespace txs::api;

RegionSet Device::findObjects(const View& frame, const std::string& spec, const Notify& notice) {
    BatchOptions options;
    options.read.notice = notice;
    options.named = {{"objects", spec}};
    return findRegions(frame, options);
}

RegionSet Device::findRegions(const View& frame, const BatchOptions& options) {
    const auto find = [&] {
        const Strided view = state_->check(frame);
        checkOneFrame(view, "objects are found");
        const txs::engine::Job job = planForFrames(options, {}).job;
        if (!job.regions) {
            throw txs::UsageError("there are no regions; give some, or --objects");
        }
        txs::engine::Notices notices(job.read.warn);
        RegionSet found;
        eachPicture(*state_, view, job,
                    [&](const txs::engine::Picture& picture, txs::device::Device& host) {
                        found = toInstalled(selectedRegions(job, picture, host, notices)->regions,
                                            view.format().size());
                    });
        return found;
    };
    return state_->call([&] { return callingFiles(find); });
}

FileFigures Device::measureRegions(const View& frames, const std::vector<std::string>& columns,
                                   const BatchOptions& options, int ddof) {
    const auto measure = [&] {
        checkDdof(ddof);
        const Strided view = state_->check(frames);
        PlannedBatch batch =
            planForFrames(options, {.ddof = ddof, .columns = txs::measures::Columns(columns)});
        return collectFigures(batch, options, [&](const txs::engine::BatchObserver& observer) {
            std::optional<txs::engine::FrameWork> work;
            txs::engine::FrameWork::Scratch scratch;
            eachPicture(
                *state_, view, batch.job,
                [&](const txs::engine::Picture& picture, txs::device::Device& host) {
                    if (options.cancelled && options.cancelled()) {
                        throw txs::Cancelled();
                    }
                    txs::engine::FrameOutput output =
                        (work ? *work : work.emplace(batch.job, host)).run(picture, {}, scratch);
                    observer.frame({std::move(output.findings),
                                    0,
                                    picture.index,
                                    output.regions,
                                    nameOfArray,
                                    {},
                                    true});
                });
        });
    };
    return state_->call([&] { return callingFiles(measure); });
}

} // namespace texelscope
