#include "engine/overlap/overlap_task.hpp"

#include <algorithm>
#include <utility>

#include "engine/batch/task.hpp"
#include "engine/inputs/natural_order.hpp"
#include "engine/overlap/overlap_table.hpp"
#include "engine/picture/frame_regions.hpp"
#include "engine/picture/previous.hpp"
#include "engine/projection/projection_task.hpp"
#include "engine/tiles/windows.hpp"

namespace txs::engine {
namespace {

/// `frame` has its path and number.
FrameOverlap countsOfFrame(FrameOverlap frame, MatchedFrame matched, bool byClass) {
    frame.rows = byClass ? matched.matching.byClass()
                         : std::vector{std::pair{std::string(), matched.matching.counts}};
    std::sort(frame.rows.begin(), frame.rows.end(),
              [](const auto& a, const auto& b) { return naturalLess(a.first, b.first); });
    frame.names = std::move(matched.names);
    frame.partedByClass = matched.matching.partedByClass;
    frame.lacking = std::move(matched.lacking);
    return frame;
}

void giveOverlapRows(const BatchObserver& observer, const std::string& rows) {
    if (observer.table && !rows.empty()) {
        observer.table(rows);
    }
}

void finishOverlap(OverlapTable& table, const Job& job, const BatchObserver& observer) {
    giveOverlapRows(observer, table.finish());
    for (const std::string& line : job.read.warn ? table.notices() : std::vector<std::string>()) {
        job.read.warn(line);
    }
}

class OverlapTask final : public BatchTask {
public:
    OverlapTask(const Job& job, const OverlapSpec& spec, device::Device& device,
                const BatchObserver& observer)
        : BatchTask(job, device, observer, {}), scorer_(spec, *job.regions), spec_(spec),
          table_(spec, job.table->format) {
        read_.inWindows = true;
        giveHeader(table_.header());
    }

private:
    struct Scored : Harvest {
        std::vector<FrameOverlap> frames;
    };

    class ScoringHand final : public Hand {
    public:
        explicit ScoringHand(OverlapTask& task)
            : task_(task),
              previous_(task.job_.inputs, task.read_, task.job_.projection.has_value()) {}

        void work(Piece& piece, Source& source, std::size_t frame, bool alone) override {
            const ThreadPool::Alone ownCore(alone);
            score(piece, source, frame, false);
        }

        std::size_t workInBulk(Piece& piece, Source& source, std::size_t first,
                               std::size_t /*most*/) override {
            if (!suitsWindows(*source.file, task_.read_.maxPixels)) {
                return 0;
            }
            score(piece, source, first, true);
            return 1;
        }

    private:
        Picture pictureAt(const Source& source, std::size_t frame, bool inWindows, bool read) {
            io::ImageFile& file = *source.file;
            const std::string& path = source.input.path;
            const std::uint64_t mostPixels = task_.read_.maxPixels;
            Picture picture = inWindows
                                  ? windowedPicture(
                                        file, frame, path, mostPixels,
                                        [&task = task_] { return task.stopped(); }, task_.timeline_)
                              : read ? readPicture(file, frame, path, frame_, task_.timeline_)
                                     : unreadPicture(file, frame, path, frame_);
            previous_.attach(picture, file, frame, source.input, source.looksBack);
            return picture;
        }

        void score(Piece& piece, const Source& source, std::size_t frame, bool inWindows) {
            const std::string& path = source.input.path;
            const io::ImageInfo& info = source.file->info();
            // Reading refuses a frame that is past the limit.
            bool read = inWindows || task_.scorer_.needsPixels() || !info.uniform ||
                        info.cutShort ||
                        std::cmp_greater(info.format.size().area(), task_.read_.maxPixels);
            Picture picture = pictureAt(source, frame, inWindows, read);
            const auto ask = [&](io::RegionSource& side) {
                // An image's own project may have a recipe.
                if (!read && side.isPerImage() && !regionsAsRead(picture, side)->recipe.empty()) {
                    read = true;
                    picture = pictureAt(source, frame, false, true);
                }
                return regionsOn(picture, side, task_.device_, task_.notices_);
            };
            MatchedFrame matched = task_.scorer_.match(picture.pixels.format.size(), ask);
            if (task_.spec_.scored) {
                task_.spec_.scored({source.input.place.input, frame}, matched.matching.counts);
            }
            piece.harvest<Scored>().frames.push_back(
                countsOfFrame({path, picture.index}, std::move(matched), task_.spec_.byClass));
        }

        OverlapTask& task_;
        PreviousFrames previous_;
        Image frame_;
    };

    Source open(Input& input) override {
        Source source = BatchTask::open(input);
        source.looksBack = readsPreviousFrame(job_);
        return source;
    }

    std::unique_ptr<Hand> makeHand() override { return std::make_unique<ScoringHand>(*this); }

    void take(Piece& piece) override {
        std::string rows;
        for (const FrameOverlap& frame : piece.harvest<Scored>().frames) {
            rows += table_.add(frame);
        }
        giveOverlapRows(observer_, rows);
    }

    void finish(BatchProgress& /*progress*/) override { finishOverlap(table_, job_, observer_); }

    FrameScorer scorer_;
    const OverlapSpec& spec_;
    OverlapTable table_;
    Notices notices_{job_.read.warn};
};

} // namespace

BatchProgress overlapInputs(const OverlapSpec& spec, const Job& job, device::Device& device,
                            const BatchObserver& observer) {
    return afterProjecting(job, device, observer,
                           [&](const Job& own, device::Device& on, const BatchObserver& told) {
                               return OverlapTask(own, spec, on, told).run();
                           });
}

BatchProgress overlapListed(const OverlapSpec& spec, const Job& job, device::Device& device,
                            const BatchObserver& observer) {
    const FrameScorer scorer(spec, *job.regions);
    const std::vector<io::RegionTarget> images = spec.truth->images();
    if (scorer.needsPixels() || images.empty() ||
        !std::ranges::all_of(images, [](const auto& image) { return image.size.has_value(); })) {
        throw UsageError("no input is given; name the images, or their folder");
    }
    OverlapTable table(spec, job.table->format);
    giveOverlapRows(observer, table.header());
    BatchProgress progress;
    constexpr std::size_t atOnce = 256;
    for (std::size_t first = 0; first < images.size(); first += atOnce) {
        progress.cancelled = observer.cancelled && observer.cancelled();
        if (progress.cancelled) {
            return progress;
        }
        std::vector<FrameOverlap> frames(std::min(atOnce, images.size() - first));
        std::vector<std::string> failures(frames.size());
        device.pool().forEach(frames.size(), [&](std::size_t index) {
            const io::RegionTarget& image = images[first + index];
            try {
                const auto ask = [&](io::RegionSource& side) { return side.regionsFor(image); };
                frames[index] = countsOfFrame(
                    {image.imagePath}, scorer.match(*image.size, ask, image.imageId), spec.byClass);
            } catch (const std::exception&) {
                failures[index] = describeFailure(image.imagePath);
            }
        });
        for (std::size_t index = 0; index < frames.size(); ++index) {
            giveOverlapRows(observer, table.add(frames[index]));
            progress.inputsFailed += failures[index].empty() ? 0U : 1U;
            if (observer.failed && !failures[index].empty()) {
                observer.failed(failures[index]);
            }
        }
        progress.inputsDone += frames.size();
    }
    finishOverlap(table, job, observer);
    return progress;
}

} // namespace txs::engine
