#include "engine/projection/projection_task.hpp"

#include <atomic>
#include <mutex>

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"
#include "engine/batch/task.hpp"
#include "engine/inputs/held_picture.hpp"
#include "engine/picture/picture.hpp"
#include "engine/projection/banded_extremes.hpp"
#include "engine/projection/large_set.hpp"
#include "engine/projection/projected_stack.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

/// Frames that wait to be added. Floats are added in order, so that no thread count shows.
struct Decoded : Harvest {
    struct Frames {
        const Input* input;
        /// Several small ones lie end to end.
        Image pixels{};
        ImageFormat format{};
        std::optional<MissingSamples> missing{};
        Metadata metadata{};
        /// How many frames each of them is the projection of.
        std::size_t standsFor = 1;
    };
    std::vector<Frames> each;
};

class ProjectionTask final : public BatchTask {
public:
    ProjectionTask(const Job& job, const ProjectionSpec& spec, device::Device& device,
                   const BatchObserver& observer, std::function<void(const ImageFormat&)> check)
        : BatchTask(job, device, observer, {.wholeStacks = true}), spec_(spec),
          check_(std::move(check)) {}

    ProjectedSet project() {
        set_.progress = run();
        if (projection_ && !set_.progress.cancelled) {
            set_.image = projection_->result();
        }
        return std::move(set_);
    }

private:
    class ReadingHand final : public Hand {
    public:
        explicit ReadingHand(ProjectionTask& task) : task_(task) {}

        void work(Piece& piece, Source& source, std::size_t frame, bool /*alone*/) override {
            const io::ImageInfo& info = source.file->info();
            if (task_.settled_ && frame == 0) {
                // Refused before it is decoded, since it may be far larger.
                requireProjectable(info.format, task_.format_);
            }
            Decoded::Frames read{&source.input, task_.borrow()};
            Picture picture = readPicture(*source.file, frame, {}, read.pixels, task_.timeline_);
            read.format = picture.pixels.format;
            if (info.marksMissing) {
                read.missing = std::move(picture.missing);
            }
            keep(piece, info, std::move(read));
        }

        std::size_t workInBulk(Piece& piece, Source& source, std::size_t first,
                               std::size_t most) override {
            const io::ImageInfo& info = source.file->info();
            const bool banded = suitsBands(task_.spec_.kind, *source.file);
            const std::size_t count =
                banded ? most : std::min(most, (std::size_t{1} << 20) / info.format.bytes());
            if (count < 2 || !info.uniform || info.marksMissing || &source == spoiled_) {
                return 0;
            }
            Decoded::Frames read{&source.input, task_.borrow(), info.format};
            try {
                const CpuStage stage(task_.timeline_, StageKind::Decode,
                                     count * info.format.bytes());
                if (banded) {
                    projectInBands(task_.spec_.kind, *source.file, first, count, task_.device_,
                                   read.pixels);
                    read.standsFor = count;
                } else {
                    read.pixels.reset(info.format.resized(
                        {info.format.width, info.format.height * static_cast<int>(count)}));
                    source.file->readFrames(first, count, read.pixels.view().data);
                }
            } catch (const Error&) {
                // One at a time finds the frame at fault.
                spoiled_ = &source;
                return 0;
            }
            keep(piece, info, std::move(read));
            return count;
        }

        void flush(Piece& /*piece*/) override { spoiled_ = nullptr; }

    private:
        static void keep(Piece& piece, const io::ImageInfo& info, Decoded::Frames read) {
            read.metadata = metadataOfProjection(info.metadata);
            piece.pixelBytes += read.pixels.format().bytes();
            piece.harvest<Decoded>().each.push_back(std::move(read));
        }

        ProjectionTask& task_;
        const Source* spoiled_ = nullptr;
    };

    Source open(Input& input) override {
        Source source = BatchTask::open(input);
        source.file = asProjected(std::move(source.file), spec_);
        if (suitsBands(spec_.kind, *source.file)) {
            source.framesAtOnce = framesInBandedRun;
        }
        return source;
    }

    std::unique_ptr<Hand> makeHand() override { return std::make_unique<ReadingHand>(*this); }

    /// Fresh memory would cost a page fault for every few thousand samples.
    Image borrow() {
        const std::lock_guard lock(mutex_);
        Image image;
        if (!spare_.empty()) {
            image = std::move(spare_.back());
            spare_.pop_back();
        }
        return image;
    }

    void take(Piece& piece) override {
        std::vector<Decoded::Frames>& decoded = piece.harvest<Decoded>().each;
        std::vector<device::Projection::Layer> layers;
        piece.framesDone = 0;
        for (const Decoded::Frames& frames : decoded) {
            if (!settled_) {
                begin(frames);
            }
            try {
                requireProjectable(frames.format, format_);
            } catch (const Error&) {
                if (piece.stack) {
                    piece.failures.clear();
                    piece.fail(*frames.input);
                    break;
                }
                piece.fail(*frames.input);
                continue;
            }
            set_.metadata =
                sharedInProjection(set_.metadata, frames.metadata, frames.input->path, read_);
            for (int y = 0; y < frames.pixels.format().height; y += format_.height) {
                layers.push_back({frames.pixels.view().crop({0, y, format_.width, format_.height}),
                                  frames.missing ? &*frames.missing : nullptr});
                piece.framesDone += frames.standsFor;
            }
        }
        if (!layers.empty()) {
            projection_->add(layers);
        }
        // Only a large frame is worth keeping. There are never more than were in use at once.
        const std::lock_guard lock(mutex_);
        if (decoded.size() == 1) {
            spare_.push_back(std::move(decoded.front().pixels));
        }
    }

    void begin(const Decoded::Frames& first) {
        const device::ProjectionQuery query{spec_.kind, spec_.ddof, first.format,
                                            first.missing.has_value()};
        if (check_) {
            check_(query.resultFormat());
        }
        projection_ = device_.makeProjection(query);
        set_.path = first.input->path;
        set_.metadata = first.metadata;
        format_ = first.format;
        settled_ = true;
    }

    ProjectionSpec spec_;
    std::function<void(const ImageFormat&)> check_;
    std::unique_ptr<device::Projection> projection_;
    ProjectedSet set_;
    /// The first frame settles it, and then hands may read it.
    ImageFormat format_;
    std::atomic<bool> settled_{false};
    std::mutex mutex_;
    std::vector<Image> spare_;
};

} // namespace

ProjectedSet projectInputs(const ProjectionSpec& spec, const Job& job, device::Device& device,
                           const BatchObserver& observer,
                           const std::function<void(const ImageFormat&)>& check) {
    const Job reading{.inputs = job.inputs, .read = job.read};
    return ProjectionTask(reading, spec, device, observer, check).project();
}

BatchProgress afterProjecting(const Job& job, device::Device& device, const BatchObserver& observer,
                              const BatchCall& run) {
    if (!makesOnePicture(job)) {
        return run(job, device, observer);
    }
    if (job.images && !job.images->checked) {
        checkOutputs(job);
    }
    BatchObserver onward = observer;
    onward.progress = [&](BatchProgress now) {
        now.resumable = false;
        if (observer.progress) {
            observer.progress(now);
        }
    };
    // So that a long run does not end in a refusal.
    const auto tryOutput = [&](const ImageFormat& format) {
        if (job.images && !job.images->folder && job.recipe.chain.empty() && !job.masks &&
            !job.figure) {
            io::createImage(job.images->path, format);
        }
    };
    std::optional<SetProjection> set = projectionInTiles(job, device.host(), observer);
    if (!set) {
        ProjectedSet made = projectInputs(*job.projection, job, device.host(), onward, tryOutput);
        if (made.image.empty()) {
            if (!made.progress.cancelled && made.progress.inputsFailed == 0) {
                throw Error("the inputs have no frame to project; name others");
            }
            return made.progress;
        }
        set = {made.path, std::make_shared<HeldPicture>(std::move(made.image), made.metadata),
               made.progress};
    }
    BatchProgress progress = set->progress;
    if (progress.inputsFailed > 0 && job.read.warn) {
        job.read.warn(fmt::format("the projection is of {} only, as it leaves out what failed",
                                  io::counted(progress.framesDone, "frame")));
    }
    auto picture = std::make_shared<InputList>();
    picture->addPicture(set->path, set->projection);
    Job rest = job;
    rest.inputs = picture;
    rest.projection.reset();
    rest.start = {};
    onward.progress = nullptr;
    const BatchProgress last = run(rest, device, onward);
    progress.inputsFailed =
        std::min(progress.inputsFailed + last.inputsFailed, progress.inputsDone);
    progress.cancelled = last.cancelled;
    return progress;
}

} // namespace txs::engine
