#include "engine/labels/following.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <iterator>
#include <unordered_map>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/batch/task.hpp"
#include "engine/job/step_files.hpp"
#include "filters/catalogue.hpp"
#include "io/labels/label_files.hpp"
#include "io/labels/set_conversion.hpp"
#include "io/labels/staged_files.hpp"
#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/label_move.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/yolo/classes.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

struct MovedImage {
    io::RegionTarget input;
    std::string output;
    io::region_io::LabelMove move;
};

/// Learns from each input's header where the job's chain takes its pixels.
class MoveTask final : public BatchTask {
public:
    MoveTask(const Job& job, const Job& writing, device::Device& device,
             const BatchObserver& observer)
        : BatchTask(job, device, observer, {}), writing_(writing), chain_(writing.recipe.chain) {
        loadStepImages(chain_, job.read);
    }

    std::vector<MovedImage> images;

private:
    struct Moves : Harvest {
        std::vector<MovedImage> images;
    };

    class HeaderHand final : public Hand {
    public:
        explicit HeaderHand(const MoveTask& task) : task_(task) {}

        void work(Piece&, Source&, std::size_t, bool) override {}

        std::size_t workInBulk(Piece& piece, Source& source, std::size_t first,
                               std::size_t most) override {
            const io::ImageInfo& info = source.file->info();
            std::string output = outputPath(task_.writing_, source.input);
            if (first == 0 && io::fileStatus(output).kind == io::FileKind::File) {
                const std::vector<FilterPlan> plans = filters::plan(task_.chain_, info.format);
                const Size from = info.format.size();
                piece.harvest<Moves>().images.push_back(
                    // A single image may be one frame of a sequence.
                    {{source.input.path, from, 0,
                      source.file->originOf(0).file.info().frames == 1 ? 1U : 0U},
                     std::move(output),
                     {from, plans.empty() ? from : plans.back().output.size(),
                      movementOf(plans).value_or(Transform())}});
            }
            return most;
        }

    private:
        const MoveTask& task_;
    };

    std::unique_ptr<Hand> makeHand() override { return std::make_unique<HeaderHand>(*this); }

    void take(Piece& piece) override {
        std::ranges::move(piece.harvest<Moves>().images, std::back_inserter(images));
    }

    const Job& writing_;
    FilterChain chain_;
};

/// The regions of the inputs, asked for by the outputs' paths.
class MovedSource final : public io::RegionSource {
public:
    MovedSource(io::RegionSource& inputs, const std::vector<MovedImage>& images,
                const io::RegionFormat* format)
        : inputs_(inputs), format_(format) {
        for (const MovedImage& image : images) {
            byOutput_.emplace(image.output, &image);
        }
    }

    std::shared_ptr<const io::RegionSet> regionsFor(const io::RegionTarget& target) override {
        using namespace io::region_io;
        const MovedImage& image = *byOutput_.at(target.imagePath);
        const bool yolo = format_ == &yoloFormat();
        LabelMove move = image.move;
        move.before = inputs_.regionsFor(image.input);
        if (const io::Provenance& from = move.before->from; from.format == &yoloFormat()) {
            move.yolo = &yoloSets_.setFor(io::folderOf(from.file));
        }
        const auto set = std::make_shared<io::RegionSet>(
            movedSet(std::move(move), yolo || format_ == &cocoFormat()));
        set->imagePath = image.output;
        // Of the files of one image, only YOLO's are moved line by line. Others are written anew.
        set->from.readOnly = set->from.readOnly || !yolo;
        gone += set->from.move->gone.size();
        return set;
    }
    [[nodiscard]] bool isPerImage() const override { return true; }
    [[nodiscard]] bool followsFrames() const override { return inputs_.followsFrames(); }
    [[nodiscard]] std::vector<io::RegionTarget> images() const override { return inputs_.images(); }
    [[nodiscard]] std::vector<std::string> classes() const override { return inputs_.classes(); }
    [[nodiscard]] std::vector<std::string> classIds() const override { return inputs_.classIds(); }

    std::size_t gone = 0;

private:
    io::RegionSource& inputs_;
    const io::RegionFormat* format_;
    io::region_io::ClassFinder yoloSets_;
    std::unordered_map<std::string, const MovedImage*> byOutput_;
};

const io::RegionFormat* labelFormatOf(const FollowingLabels& labels,
                                      const io::RegionSource& source) {
    const io::RegionFormat* format = labels.format != nullptr ? labels.format : source.setFormat();
    const bool folder = io::region_io::isLabelFolder(labels.source);
    if (format == nullptr && folder) {
        format = io::region_io::LabelFolder(labels.source, {}).format();
    } else if (format == nullptr && !source.isPerImage()) {
        format = io::region_io::readAtAnySize(labels.source, {}).from.format;
    }
    if (format == nullptr || !format->converts) {
        throw UsageError(fmt::format("{}: its format is not written; name another with --to {}",
                                     labels.source, io::regionFormatChoices()));
    }
    return format;
}

bool namesOneFile(const std::string& path) {
    return !path.ends_with('/') && io::regionFormatForPath(path) != nullptr;
}

BatchProgress runWithLabels(io::SetConversion request,
                            const std::shared_ptr<io::RegionSource>& source, const Job& job,
                            device::Device& device, const BatchObserver& observer) {
    const bool ofOneImage = namesOneFile(request.output) && request.format->writeSet == nullptr;
    if (ofOneImage && job.images->folder) {
        throw UsageError(
            fmt::format("{}: {} has a file for each image; name a folder, or add --to coco",
                        request.output, request.format->title));
    }
    if (source->followsFrames() && job.read.frames) {
        throw UsageError(request.source +
                         ": its frames' numbers would not be those of the output; drop --frames");
    }
    BatchProgress progress = runBatch(job, device, observer);
    if (progress.cancelled) {
        return progress;
    }
    // The first run has said all that there is to say of the inputs.
    Job reading{.inputs = job.inputs, .read = job.read};
    reading.read.warn = [](const std::string&) {};
    const BatchObserver quiet{.cancelled = observer.cancelled};
    MoveTask task(reading, job, device.host(), quiet);
    progress.cancelled = task.run().cancelled;
    if (progress.cancelled || task.images.empty()) {
        return progress;
    }

    MovedSource moved(*source, task.images, request.format);
    request.failed = [&](const std::string& message) {
        ++progress.inputsFailed;
        if (observer.failed) {
            observer.failed(message);
        }
    };
    request.notAmongImages = "this run did not write";
    request.images.emplace();
    for (const MovedImage& image : task.images) {
        const std::size_t folder =
            job.images->path.size() + (job.images->path.ends_with('/') ? 0 : 1);
        request.images->push_back({job.images->folder ? image.output.substr(folder)
                                                      : std::string(io::nameOf(image.output)),
                                   {image.output, image.move.to, 0, image.input.frames}});
    }
    io::region_io::makeFoldersOf(request.output);
    if (ofOneImage) {
        io::convertOne(request, moved, request.images->front().target);
    } else {
        io::convertSet(request, moved);
    }
    if (moved.gone > 0 && request.options.notice) {
        request.options.notice(fmt::format("{}: left out {} that the chain took out of the frame",
                                           request.output, io::counted(moved.gone, "region")));
    }
    return progress;
}

} // namespace

BatchCall withFollowingLabels(const FollowingLabels& labels) {
    io::SetConversion request{labels.source, labels.options, labels.output};
    request.options.forWriting = request.options.usesMarks = true;
    const std::shared_ptr<io::RegionSource> source =
        io::openRegions(labels.source, request.options);
    request.format = labelFormatOf(labels, *source);
    if (request.format->writeSet != nullptr && !namesOneFile(labels.output)) {
        throw UsageError(labels.output + ": COCO is one file; end the name in .json");
    }
    if (std::error_code error; std::filesystem::equivalent(labels.source, labels.output, error)) {
        throw FileError(labels.output,
                        "this would write over the labels that are read; choose another");
    }
    refuseTextOverImage(labels.output);
    return std::bind_front(runWithLabels, request, source);
}

} // namespace txs::engine
