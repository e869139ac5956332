#include "engine/projected_stack.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::engine {
namespace {

class ProjectedStack final : public io::ImageFile {
public:
    ProjectedStack(std::unique_ptr<io::ImageFile> stack, const ProjectionSpec& spec,
                   ThreadPool& pool)
        : stack_(std::move(stack)), spec_(spec), pool_(pool), info_(stack_->info()) {
        stack_->expect([](std::size_t) { return 1; });
        const io::ImageInfo& source = stack_->info();
        Projection shape(spec.kind);
        shape.accept(source.format);
        if (source.marksMissing) {
            shape.widen();
        }
        info_.format = shape.resultFormat();
        info_.metadata = metadataOfProjection(source.metadata);
        info_.series.clear();
        info_.cutShort = false;
        // Each series is an acquisition of its own.
        for (std::size_t first = 0; first < source.frames;) {
            const io::ImageInfo::SeriesPlace series = source.seriesOf(first);
            const std::size_t start = runs_.size();
            info_.series.push_back({start, addRuns(series.metadata, first, series.frames)});
            first += series.frames;
        }
        if (info_.series.size() == 1) {
            info_.metadata = info_.series.front().metadata;
            info_.series.clear();
        }
        info_.frames = runs_.size();
        info_.uniform = source.uniform || runs_.size() == 1;
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }

    void read(std::size_t frame, Image& into) override {
        const Run& run = runs_.at(frame);
        Projector projector(spec_, pool_);
        projector.addFrames(*stack_, run.first, run.step, run.count);
        into = projector.projection().result();
    }

    void readFrames(std::size_t first, std::size_t count, std::byte* into) override {
        Image frame;
        for (std::size_t index = 0; index < count; ++index) {
            read(first + index, frame);
            std::memcpy(into + index * info_.format.bytes(), frame.view().data,
                        info_.format.bytes());
        }
    }

    /// Where samples may be missing, the projection is f32 and has NaN.
    MissingSamples findMissing(std::size_t /*frame*/, ImageView /*pixels*/) override { return {}; }

private:
    /// The frames that make one projection.
    struct Run {
        std::size_t first;
        std::size_t step;
        std::size_t count;
    };

    /// For one series. Returns what its projections say of themselves.
    Metadata addRuns(const Metadata& of, std::size_t first, std::size_t frames) {
        Metadata kept = metadataOfProjection(of);
        if (!spec_.along || of.depth == 0 || of.depth * of.timePoints != frames) {
            runs_.push_back({first, 1, frames});
        } else if (spec_.along == StackAxis::Z) {
            kept.depth = 1;
            kept.timePoints = of.timePoints;
            kept.interval = of.interval;
            for (std::size_t start = 0; start < frames; start += of.depth) {
                runs_.push_back({first + start, 1, of.depth});
                if (start < of.frameTimes.size()) {
                    kept.frameTimes.push_back(of.frameTimes[start]);
                }
            }
        } else {
            kept.depth = of.depth;
            kept.timePoints = 1;
            kept.pixelSize = of.pixelSize;
            for (std::size_t slice = 0; slice < of.depth; ++slice) {
                runs_.push_back({first + slice, of.depth, of.timePoints});
            }
        }
        return kept;
    }

    std::unique_ptr<io::ImageFile> stack_;
    ProjectionSpec spec_;
    ThreadPool& pool_;
    io::ImageInfo info_;
    std::vector<Run> runs_;
};

} // namespace

void Projector::Slot::read(io::ImageFile& file, std::size_t frame, Timeline* timeline) {
    const CpuStage stage(timeline, StageKind::Decode, file.info().format.bytes());
    file.read(frame, pixels);
    marksMissing = file.info().marksMissing;
    missing = marksMissing ? file.findMissing(frame, pixels.view()) : MissingSamples{};
}

std::size_t Projector::framesAtOnce(const ImageFormat& format) const {
    // Enough to keep the threads busy, and few enough to be added from the cache.
    constexpr std::size_t enoughBytes = std::size_t{4} << 20;
    constexpr std::size_t mostBytes = std::size_t{128} << 20;
    const auto threads = static_cast<std::size_t>(pool_.threads());
    const std::size_t each =
        std::clamp<std::size_t>(enoughBytes / format.bytes() / threads, 1, 256);
    return std::clamp<std::size_t>(mostBytes / format.bytes(), 1, each * threads);
}

void Projector::queue(Slot& slot) {
    projection_.accept(slot.pixels.format());
    if (slot.marksMissing && !projection_.widened()) {
        flush();
        projection_.widen();
    }
    if (projection_.widened()) {
        slot.pixels = slot.missing.asFloats(slot.pixels.view());
    }
    queued_.push_back(slot.pixels.view());
}

void Projector::flush() {
    const std::vector<ImageView> frames = std::exchange(queued_, {});
    const CpuStage stage(frames.empty() ? nullptr : timeline_, StageKind::Reduce,
                         frames.empty() ? 0 : frames.size() * frames.front().format.bytes(),
                         "projection");
    projection_.add(frames, pool_);
}

void Projector::addFrames(io::ImageFile& file, std::size_t first, std::size_t step,
                          std::size_t count, const std::function<bool(std::size_t)>& goOn) {
    slots_.resize(std::min(count, framesAtOnce(file.info().format)));
    for (std::size_t done = 0; done < count; done += slots_.size()) {
        if (goOn && !goOn(done)) {
            throw Cancelled();
        }
        std::vector<std::exception_ptr> failures(std::min(slots_.size(), count - done));
        pool_.forEach(failures.size(), [&](std::size_t slot) {
            try {
                slots_[slot].read(file, first + (done + slot) * step, timeline_);
            } catch (const std::exception&) {
                failures[slot] = std::current_exception();
            }
        });
        try {
            for (std::size_t slot = 0; slot < failures.size(); ++slot) {
                failures[slot] ? std::rethrow_exception(failures[slot]) : queue(slots_[slot]);
            }
        } catch (const std::exception&) {
            flush();
            throw;
        }
        flush();
    }
}

Metadata metadataOfProjection(const Metadata& frames) {
    Metadata kept{.pixelSize = frames.pixelSize, .channels = frames.channels};
    if (kept.pixelSize) {
        kept.pixelSize->z.reset();
    }
    return kept;
}

std::unique_ptr<io::ImageFile> projectedStack(std::unique_ptr<io::ImageFile> stack,
                                              const ProjectionSpec& spec, ThreadPool& pool,
                                              const std::string& name,
                                              const std::function<void(const std::string&)>& warn) {
    const std::size_t frames = stack->info().frames;
    // Frames that have times, as a video's do, run along T.
    const Metadata& first = stack->info().seriesOf(0).metadata;
    const bool named = first.depth > 0 || (spec.along == StackAxis::T && first.secondsAt(0));
    if (warn && spec.along && frames > 1 && !named) {
        warn(name + ": its frames have no named axes, so all of them are projected into one");
    }
    auto projected = std::make_unique<ProjectedStack>(std::move(stack), spec, pool);
    if (warn && spec.along && frames > 1 && projected->info().frames == frames) {
        warn(fmt::format("{}: it has one {}, so each frame is its own projection; drop --along to "
                         "project all its frames",
                         name, spec.along == StackAxis::Z ? "slice" : "time point"));
    }
    return projected;
}

} // namespace txs::engine
