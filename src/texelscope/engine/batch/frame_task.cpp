#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"
#include "engine/batch/small_frames.hpp"
#include "engine/batch/task.hpp"
#include "engine/batch/tiled_frames.hpp"
#include "engine/figure/figure_stack.hpp"
#include "engine/picture/frame_work.hpp"
#include "engine/picture/previous.hpp"
#include "engine/picture/saved_frame.hpp"
#include "engine/projection/projection_task.hpp"
#include "engine/tables/table_outlet.hpp"
#include "engine/tiles/tile_parts.hpp"

namespace txs::engine {
namespace {

/// Takes each frame through the job's recipe, to a table, to images, masks or figures, or to both.
class FrameTask final : public BatchTask {
public:
    FrameTask(const Job& job, device::Device& device, const BatchObserver& observer)
        // With a recipe or an output, there are a result and a scratch copy too.
        : BatchTask(job, device, observer,
                    {job.images || !job.recipe.chain.empty() || job.recipe.fill ? 4U : 2U}) {
        read_.inWindows = tiled_.suitsJob();
    }

private:
    class FrameHand final : public Hand {
    public:
        explicit FrameHand(FrameTask& task) : task_(task), job_(task.job_) {
            if (job_.table) {
                figures_.emplace(job_, task.observer_);
                small_.emplace(task.small_, task.device_, *figures_);
            }
        }

        std::size_t workInBulk(Piece& piece, Source& source, std::size_t first,
                               std::size_t most) override {
            if (task_.tiled_.takes(source)) {
                flush(piece); // The rows of any small frames before it come first.
                return task_.tiled_.run(source, first, previous_,
                                        [&](std::size_t index, FrameOutput output) {
                                            addFigures(piece, source.input, index, output);
                                        });
            }
            if (job_.tiles && job_.tiles->only) {
                return most; // They are left to the run that joins the parts.
            }
            return small_ ? small_->take(piece, source, first, most) : 0;
        }

        void work(Piece& piece, Source& source, std::size_t frame, bool alone) override {
            const Input& input = source.input;
            Picture picture =
                sizeIsEnough(source, frame)
                    ? unreadPicture(*source.file, frame, input.path, frame_)
                    : readPicture(*source.file, frame, input.path, frame_, task_.timeline_);
            // An image's own project may read that frame too.
            if (source.looksBack || (job_.regions && job_.regions->isPerImage())) {
                previous_.attach(picture, *source.file, frame, input, source.looksBack);
            }
            picture.earlier = [this, &input](std::size_t index) {
                return previous_.stored(input, index);
            };
            const ThreadPool::Alone keepingToItself(alone);
            FrameOutput output = task_.work_.run(
                picture, job_.images ? outputPath(job_, input) : std::string(), scratch_);
            if (job_.images) {
                task_.writeImage(piece, source, output.pixels, output.missing);
            }
            if (figures_) {
                addFigures(piece, input, picture.index, output);
            }
        }

        void flush(Piece& piece) override {
            if (figures_) {
                small_->flush(piece);
                figures_->flush(piece);
            }
        }

    private:
        void addFigures(Piece& piece, const Input& input, std::size_t frame, FrameOutput& output) {
            task_.noticePlace(input, output.findings.place);
            FrameResult result{std::move(output.findings)};
            result.frame = frame;
            result.regions = output.regions;
            if (figures_) {
                figures_->add(piece, input, std::move(result), output.sums);
                figures_->flush(piece);
            }
        }

        /// A mask needs only the size, which the header gives, unless it is of objects.
        [[nodiscard]] bool sizeIsEnough(const Source& source, std::size_t frame) const {
            const io::ImageInfo& info = source.file->info();
            return job_.masks && info.uniform && !info.cutShort && !job_.regions->isPerFrame() &&
                   std::cmp_less_equal(info.format.size().area(), job_.read.maxPixels) &&
                   job_.regions->regionsFor(regionTargetOf(*source.file, frame, source.input.path))
                       ->recipe.empty();
        }

        FrameTask& task_;
        const Job& job_;
        std::optional<FigureKeeper> figures_;
        std::optional<SmallFrames> small_;
        Image frame_;
        PreviousFrames previous_{job_.inputs, task_.read_, job_.projection.has_value()};
        FrameWork::Scratch scratch_;
    };

    std::unique_ptr<Hand> makeHand() override { return std::make_unique<FrameHand>(*this); }

    Source open(Input& input) override {
        Source source = BatchTask::open(input);
        source.looksBack = readsPreviousFrame(job_);
        const std::size_t frames = source.file->info().frames;
        if (source.file->info().cutShort && !job_.table) {
            // No image is written of part of a stack, so it may as well fail now.
            Image lost;
            source.file->read(frames - 1, lost);
        }
        if (job_.figure && frames > 0) {
            source.file =
                figureStack(std::move(source.file), input.path, job_, device_, work_.notices());
        }
        if (job_.images && frames > 1 && tiled_.takes(source)) {
            source.framesAtOnce = frames; // One hand writes them all, as they are never whole.
        } else if (const std::size_t capacity = small_.capacity(source.file->info())) {
            constexpr std::size_t readAtOnce = std::size_t{16} << 20;
            source.framesAtOnce = std::clamp<std::size_t>(
                readAtOnce / source.file->info().format.bytes(), capacity, SmallFrames::mostFrames);
        }
        return source;
    }

    [[nodiscard]] bool clashes(const Source& source, ImageView pixels,
                               const MissingSamples& missing) const override {
        const io::ImageInfo& info = source.file->info();
        return info.metadata.nodata &&
               work_.clashes(pixels, missing, info, outputPath(job_, source.input));
    }

    std::unique_ptr<io::ImageWriter> createImage(const Source& source, const std::string& path,
                                                 const ImageFormat& format, bool clash) override {
        io::FrameSource from = frameSourceOf(*source.file, job_.read);
        from.mostPixels = job_.read.maxPixels;
        return work_.createImage(source.input.path, source.file->info(), path, format,
                                 std::move(from), clash);
    }

    void take(Piece& piece) override {
        if (piece.harvested) {
            outlet_.add(piece.harvest<Measured>());
        }
    }

    void finish(BatchProgress& progress) override {
        outlet_.finish();
        progress.inputsFailed += outlet_.inputsFailed();
    }

    void noticePlace(const Input& input, const measures::Place& place) {
        const measures::Columns& columns = work_.columns();
        const auto notice = [&](const std::string& cause) {
            work_.notices().once(input.path, cause);
        };
        if (columns.needs(measures::Need::Place) && !job_.table->interval) {
            if (!place.seconds && columns.find("time") != nullptr) {
                notice(fmt::format(
                    "it has no frame times, so the column time is empty; {}--interval gives them",
                    job_.table->detail == Detail::SumOnly ? "measure " : ""));
            }
            if (!place.t && (columns.find("z") != nullptr || columns.find("t") != nullptr)) {
                notice("its frames have no named axes, so the columns z and t are empty");
            }
        }
        if ((columns.needs(measures::Need::Moments) || columns.needs(measures::Need::Contour)) &&
            columns.find("unit") == nullptr) {
            std::call_once(unitSeen_, [&] { unit_ = place.pixel.unit; });
            if (place.pixel.unit != unit_) {
                notice("its lengths and areas are not in the unit of the other inputs; add the "
                       "column unit, or give --pixel-size");
            }
        }
    }

    FrameWork work_{job_, device_};
    TiledFrames tiled_{job_,
                       work_,
                       device_,
                       [this] { return stopped(); },
                       std::bind_front(&FrameTask::startImage, this),
                       writtenShare_};
    SmallFrames::Limits small_{job_, device_, work_.columns()};
    TableOutlet outlet_{job_, observer_};
    std::once_flag unitSeen_;
    /// Of the first frame that was measured.
    std::string unit_;
};

} // namespace

BatchProgress runBatch(const Job& job, device::Device& device, const BatchObserver& observer) {
    return afterProjecting(job, device, observer,
                           [](const Job& own, device::Device& on, const BatchObserver& told) {
                               return FrameTask(own, on, told).run();
                           });
}

} // namespace txs::engine
