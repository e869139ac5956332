#include "engine/projection/project_inputs.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/batch/feed.hpp"
#include "engine/projection/projected_stack.hpp"

namespace txs::engine {
namespace {

/// An input on its way. A single frame is read on one of the pool's threads, and a stack later.
struct OpenedInput {
    Projector::Slot slot{};
    std::unique_ptr<io::ImageFile> stack{};
    Metadata metadata{};
    std::string failure{};
};

class SetProjector {
public:
    SetProjector(const Job& job, const ProjectionSpec& spec, ThreadPool& pool,
                 const BatchObserver& observer, Timeline* timeline)
        : job_(job), pool_(pool), observer_(observer), timeline_(timeline),
          projector_(spec, pool, timeline) {}

    ProjectedSet run() {
        Feed feed(job_);
        std::vector<OpenedInput> opened;
        while (feed.left() > 0 && goOn()) {
            std::vector<Input> inputs = feed.take(format_ ? projector_.framesAtOnce(*format_) : 1);
            opened.resize(std::max(opened.size(), inputs.size()));
            pool_.forEach(inputs.size(), [&](std::size_t at) { open(inputs[at], opened[at]); });
            for (std::size_t at = 0; at < inputs.size() && !progress_.cancelled; ++at) {
                add(inputs[at], opened[at]);
            }
            projector_.flush();
        }
        progress_.framesDone = projector_.projection().frames();
        const bool whole = progress_.framesDone > 0 && !progress_.cancelled;
        return {whole ? projector_.projection().result() : Image(), metadata_, progress_};
    }

private:
    bool goOn() {
        progress_.framesDone = projector_.projection().frames();
        if (observer_.progress) {
            observer_.progress(progress_);
        }
        progress_.cancelled = progress_.cancelled || (observer_.cancelled && observer_.cancelled());
        return !progress_.cancelled;
    }

    void open(Input& input, OpenedInput& into) {
        into.failure.clear();
        try {
            std::unique_ptr<io::ImageFile> file = input.open(job_.read);
            into.metadata = metadataOfProjection(file->info().metadata);
            if (file->info().frames != 1) {
                into.stack = std::move(file);
                return;
            }
            if (format_) {
                // Refused before it is decoded, since it may be far larger.
                projector_.projection().accept(file->info().format);
            }
            into.slot.read(*file, 0, timeline_);
        } catch (const std::exception&) {
            into.failure = describeFailure(input.path);
        }
    }

    void add(const Input& input, OpenedInput& opened) {
        try {
            if (const std::unique_ptr<io::ImageFile> stack = std::move(opened.stack)) {
                projector_.flush();
                stack->expect([](std::size_t) { return 1; });
                progress_.stackFrames = stack->info().frames;
                projector_.addFrames(*stack, 0, 1, stack->info().frames, [&](std::size_t done) {
                    progress_.next = input.place;
                    progress_.next.frame = done;
                    return goOn();
                });
                if (stack->info().frames > 0) {
                    note(input, stack->info().format, opened.metadata);
                }
            } else if (opened.failure.empty()) {
                const ImageFormat format = opened.slot.pixels.format();
                projector_.queue(opened.slot);
                note(input, format, opened.metadata);
            }
        } catch (const Cancelled&) {
            return;
        } catch (const std::exception&) {
            opened.failure = describeFailure(input.path);
        }
        if (!opened.failure.empty()) {
            ++progress_.inputsFailed;
            if (observer_.failed) {
                observer_.failed(opened.failure);
            }
        }
        ++progress_.inputsDone;
        progress_.stackFrames = 0;
        progress_.next = input.after;
        progress_.archiveShare = input.share;
    }

    /// Of an input that has been added.
    void note(const Input& input, const ImageFormat& format, const Metadata& metadata) {
        if (!std::exchange(format_, format)) {
            metadata_ = metadata;
        } else if (metadata != metadata_) {
            if (metadata_.pixelSize && metadata.pixelSize != metadata_.pixelSize &&
                job_.read.warn) {
                job_.read.warn(input.path + ": its pixel size is not that of the inputs before it, "
                                            "so the projection has none");
            }
            metadata_ = sharedMetadata(std::array{Series{0, metadata_}, Series{0, metadata}});
        }
    }

    const Job& job_;
    ThreadPool& pool_;
    const BatchObserver& observer_;
    Timeline* timeline_;
    Projector projector_;
    std::optional<ImageFormat> format_;
    Metadata metadata_;
    BatchProgress progress_;
};

} // namespace

ProjectedSet projectInputs(const Job& job, const ProjectionSpec& spec, ThreadPool& pool,
                           const BatchObserver& observer, Timeline* timeline) {
    return SetProjector(job, spec, pool, observer, timeline).run();
}

} // namespace txs::engine
