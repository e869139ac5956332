#include "engine/projection/projected_stack.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/calibrated.hpp"
#include "io/image/chosen_frames.hpp"

namespace txs::engine {
namespace {

class ProjectedStack final : public io::ImageFile {
public:
    ProjectedStack(std::unique_ptr<io::ImageFile> stack, const ProjectionSpec& spec,
                   device::Device& device)
        : stack_(std::move(stack)), spec_(spec), device_(device), info_(stack_->info()) {
        stack_->expect([](std::size_t) { return 1; });
        const io::ImageInfo& source = stack_->info();
        info_.format = queryFor(source.format).resultFormat();
        info_.metadata = metadataOfProjection(source.metadata);
        info_.series.clear();
        info_.cutShort = false;
        planRuns();
        info_.frames = runs_.size();
        info_.uniform = source.uniform || runs_.size() == 1;
    }

    /// The projections that have a frame in them. Throws Error if they are unevenly spaced.
    [[nodiscard]] io::FrameSlice filled() const {
        std::vector<std::int64_t> numbers;
        for (std::size_t number = 0; number < runs_.size(); ++number) {
            if (runs_[number].count > 0) {
                numbers.push_back(static_cast<std::int64_t>(number));
            }
        }
        const std::int64_t step = numbers.size() > 1 ? numbers[1] - numbers[0] : 1;
        const auto uneven = [step](std::int64_t one, std::int64_t next) {
            return next - one != step;
        };
        if (std::ranges::adjacent_find(numbers, uneven) != numbers.end()) {
            throw Error("--frames leaves its projections unevenly spaced; take whole time points, "
                        "or one slice of each");
        }
        return {numbers.front(), numbers.back() + 1, step};
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }

    void read(std::size_t frame, Image& into) override {
        into = project(frame, stack_->info().format, [&](std::size_t layer, Image& pixels) {
            stack_->read(layer, pixels);
            return stack_->findMissing(layer, pixels.view());
        });
    }

    MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into) override {
        const ImageFormat format = stack_->gridOf(runs_.at(frame).first).format;
        into = project(frame, format.resized(area.size()), [&](std::size_t layer, Image& pixels) {
            requireProjectable(stack_->gridOf(layer).format, format);
            return stack_->readWindow(layer, area, pixels);
        });
        return {};
    }

    [[nodiscard]] io::FrameGrid gridOf(std::size_t frame) const override {
        const io::FrameGrid grid = stack_->gridOf(runs_.at(frame).first);
        return {queryFor(grid.format).resultFormat(), grid.block};
    }

    /// Where samples may be missing, the projection is of floats, and has NaN.
    MissingSamples findMissing(std::size_t /*frame*/, ImageView /*pixels*/) override { return {}; }

private:
    /// The frames that make one projection.
    struct Run {
        std::size_t first = 0;
        std::size_t step = 1;
        std::size_t count = 0;
    };

    [[nodiscard]] device::ProjectionQuery queryFor(const ImageFormat& format) const {
        return {spec_.kind, spec_.ddof, format, stack_->info().marksMissing};
    }

    /// Each layer that is read has about the `usual` format.
    Image project(std::size_t frame, const ImageFormat& usual,
                  const std::function<MissingSamples(std::size_t layer, Image&)>& readLayer) {
        const Run& run = runs_.at(frame);
        std::vector<Image> buffers(std::min(run.count, framesAtOnce(usual.bytes())));
        std::unique_ptr<device::Projection> projection;
        ImageFormat format;
        for (std::size_t done = 0; done < run.count; done += buffers.size()) {
            std::vector<MissingSamples> missing(std::min(buffers.size(), run.count - done));
            device_.pool().forEach(missing.size(), [&](std::size_t at) {
                missing[at] = readLayer(run.first + (done + at) * run.step, buffers[at]);
            });
            if (!projection) {
                format = buffers.front().format();
                projection = device_.makeProjection(queryFor(format));
            }
            std::vector<device::Projection::Layer> layers;
            for (std::size_t at = 0; at < missing.size(); ++at) {
                requireProjectable(buffers[at].format(), format);
                layers.push_back({buffers[at].view(), info_.marksMissing ? &missing[at] : nullptr});
            }
            projection->add(layers);
        }
        return projection->result();
    }

    /// Enough to keep the threads busy, and few enough to be added from the cache.
    [[nodiscard]] std::size_t framesAtOnce(std::size_t bytes) const {
        constexpr std::size_t enoughBytes = std::size_t{4} << 20;
        constexpr std::size_t mostBytes = std::size_t{128} << 20;
        const auto threads = static_cast<std::size_t>(device_.pool().threads());
        const std::size_t each = std::clamp<std::size_t>(enoughBytes / bytes / threads, 1, 256);
        return std::clamp<std::size_t>(mostBytes / bytes, 1, each * threads);
    }

    [[nodiscard]] bool keepsAnAxis(const io::ImageInfo::SeriesPlace& series) const {
        return spec_.along && series.metadata.depth * series.metadata.timePoints == series.frames;
    }

    /// What the projections of one series say of themselves.
    [[nodiscard]] Metadata describe(const io::ImageInfo::SeriesPlace& series) const {
        const Metadata& of = series.metadata;
        Metadata kept = metadataOfProjection(of);
        if (keepsAnAxis(series) && spec_.along == StackAxis::Z) {
            kept.depth = 1;
            kept.timePoints = of.timePoints;
            kept.interval = of.interval;
            for (std::size_t start = 0; start < of.frameTimes.size(); start += of.depth) {
                kept.frameTimes.push_back(of.frameTimes[start]);
            }
        } else if (keepsAnAxis(series)) {
            kept.depth = of.depth;
            kept.timePoints = 1;
            kept.pixelSize = of.pixelSize;
        }
        return kept;
    }

    /// The projections are those of the whole stack, and each takes what a slice has left of it.
    void planRuns() {
        const io::ImageInfo& whole = stack_->originOf(0).file.info();
        // Each series is an acquisition of its own.
        std::map<std::size_t, std::size_t> firstRunByFirstFrame;
        for (std::size_t first = 0; first < whole.frames; first += whole.seriesOf(first).frames) {
            firstRunByFirstFrame[first] = runs_.size();
            info_.series.push_back({runs_.size(), describe(whole.seriesOf(first))});
            const Metadata& kept = info_.series.back().metadata;
            runs_.resize(runs_.size() + std::max<std::size_t>(kept.depth * kept.timePoints, 1));
        }
        if (info_.series.size() == 1) {
            info_.metadata = info_.series.front().metadata;
            info_.series.clear();
        }
        for (std::size_t frame = 0; frame < stack_->info().frames; ++frame) {
            const std::size_t stored = stack_->originOf(frame).frame;
            const io::ImageInfo::SeriesPlace series = whole.seriesOf(stored);
            const std::size_t depth = series.metadata.depth;
            const std::size_t within = !keepsAnAxis(series)          ? 0
                                       : spec_.along == StackAxis::Z ? series.frame / depth
                                                                     : series.frame % depth;
            Run& run = runs_[firstRunByFirstFrame[stored - series.frame] + within];
            run.first = run.count == 0 ? frame : run.first;
            run.step = run.count == 1 ? frame - run.first : run.step;
            ++run.count;
        }
    }

    std::unique_ptr<io::ImageFile> stack_;
    ProjectionSpec spec_;
    device::Device& device_;
    io::ImageInfo info_;
    std::vector<Run> runs_;
};

} // namespace

void requireProjectable(const ImageFormat& frame, const ImageFormat& others) {
    if (frame != others) {
        throw Error(fmt::format("a {} frame cannot be projected with {} ones; give frames of one "
                                "size and type",
                                describe(frame), describe(others)));
    }
}

std::unique_ptr<io::ImageFile> asProjected(std::unique_ptr<io::ImageFile> stack,
                                           const ProjectionSpec& spec) {
    const io::ImageInfo& info = stack->info();
    const device::ProjectionQuery query{spec.kind, spec.ddof, info.format, info.marksMissing};
    return query.resultFormat() == info.format ? std::move(stack)
                                               : io::withCalibratedValues(std::move(stack));
}

Metadata metadataOfProjection(const Metadata& frames) {
    Metadata kept{.pixelSize = frames.pixelSize,
                  .channels = frames.channels,
                  .inverted = frames.inverted,
                  .calibration = frames.calibration,
                  .georeference = frames.georeference,
                  .colorTags = frames.colorTags};
    if (kept.pixelSize) {
        kept.pixelSize->z.reset();
    }
    return kept;
}

Metadata sharedInProjection(const Metadata& before, const Metadata& own, const std::string& path,
                            const io::ReadOptions& options) {
    if (own == before) {
        return own;
    }
    if (before.pixelSize && own.pixelSize != before.pixelSize && options.warn) {
        options.warn(path + ": its pixel size is not that of the inputs before it, so the "
                            "projection has none");
    }
    return sharedMetadata(std::array{Series{0, before}, Series{0, own}});
}

std::unique_ptr<io::ImageFile> projectedStack(std::unique_ptr<io::ImageFile> stack,
                                              const ProjectionSpec& spec, device::Device& device,
                                              const std::string& name,
                                              const std::function<void(const std::string&)>& warn) {
    const io::ImageInfo& whole = stack->originOf(0).file.info();
    const std::size_t frames = whole.frames;
    // Frames that have times, as a video's do, run along T.
    const Metadata& first = whole.seriesOf(0).metadata;
    const bool named = first.depth > 0 || (spec.along == StackAxis::T && first.secondsAt(0));
    if (warn && spec.along && frames > 1 && !named) {
        warn(name + ": its frames have no named axes, so all of them are projected into one");
    }
    auto projected =
        std::make_unique<ProjectedStack>(asProjected(std::move(stack), spec), spec, device);
    if (warn && spec.along && frames > 1 && projected->info().frames == frames) {
        warn(fmt::format("{}: it has one {}, so each frame is its own projection; drop --along to "
                         "project all its frames",
                         name, spec.along == StackAxis::Z ? "slice" : "time point"));
    }
    const io::FrameSlice filled = projected->filled();
    const bool all = filled.start == 0 && filled.step == 1 &&
                     filled.stop == static_cast<std::int64_t>(projected->info().frames);
    return io::withChosenFrames(std::move(projected), name,
                                {.frames = all ? std::nullopt : std::optional(filled)});
}

} // namespace txs::engine
