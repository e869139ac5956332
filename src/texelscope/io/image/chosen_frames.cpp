#include "io/image/chosen_frames.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/calibrated.hpp"
#include "io/image/decoder.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

/// The frames that a slice takes of a stack.
struct FrameRun {
    std::int64_t first = 0;
    std::int64_t step = 1;
    std::size_t count = 0;

    [[nodiscard]] std::size_t at(std::size_t index) const {
        return static_cast<std::size_t>(first + static_cast<std::int64_t>(index) * step);
    }
    [[nodiscard]] std::optional<std::size_t> indexOf(std::size_t frame) const {
        const std::int64_t distance = static_cast<std::int64_t>(frame) - first;
        const auto index = static_cast<std::size_t>(distance / step);
        return distance % step == 0 && index < count ? std::optional(index) : std::nullopt;
    }
};

FrameRun runOf(const FrameSlice& slice, std::size_t frames) {
    const auto length = static_cast<std::int64_t>(frames);
    const bool forwards = slice.step > 0;
    const std::int64_t lowest = forwards ? 0 : -1;
    const std::int64_t highest = forwards ? length : length - 1;
    const auto place = [&](std::optional<std::int64_t> end, std::int64_t usual) {
        return end ? std::clamp(*end < 0 ? *end + length : *end, lowest, highest) : usual;
    };
    const std::int64_t first = place(slice.start, forwards ? lowest : highest);
    const std::int64_t stop = place(slice.stop, forwards ? highest : lowest);
    const std::int64_t span = forwards ? stop - first : first - stop;
    return {first, slice.step,
            span > 0 ? static_cast<std::size_t>((span - 1) / std::abs(slice.step) + 1) : 0};
}

/// Of a series, whose frames the run counts.
Metadata slicedMetadata(const Metadata& whole, const FrameRun& run) {
    Metadata part = whole;
    part.frameTimes.clear();
    for (std::size_t i = 0; !whole.frameTimes.empty() && i < run.count; ++i) {
        part.frameTimes.push_back(std::abs(whole.secondsAt(run.at(i)).value_or(0) -
                                           whole.secondsAt(run.at(0)).value_or(0)));
    }
    const std::size_t depth = std::max<std::size_t>(whole.depth, 1);
    const auto stride = static_cast<std::size_t>(std::abs(run.step));
    if (stride % depth == 0) { // One slice, through time.
        part.depth = std::min<std::size_t>(whole.depth, 1);
        part.timePoints = whole.depth > 0 ? run.count : 0;
        if (const std::size_t timePointsApart = stride / depth; part.interval) {
            *part.interval *= static_cast<double>(timePointsApart);
        }
    } else if (run.at(0) / depth == run.at(run.count - 1) / depth) { // Slices of one time point.
        part.depth = run.count;
        part.timePoints = 1;
        if (part.pixelSize && part.pixelSize->z) {
            *part.pixelSize->z *= static_cast<double>(stride);
        }
    } else if (run.step == 1 && run.at(0) % depth == 0 && run.count % depth == 0) {
        part.timePoints = run.count / depth;
    } else {
        part.depth = part.timePoints = 0;
        part.interval.reset();
    }
    return part;
}

/// One that holds every difference of two samples: a signed integer's needs the unsigned range.
SampleType differenceType(SampleType type) {
    using enum SampleType;
    if (type == F16 || type == BF16) {
        return F32;
    }
    return type == I8 ? U8 : type == I16 ? U16 : type == I32 ? U32 : type == I64 ? U64 : type;
}

template <typename Sample> void subtractAbsolutely(std::span<Sample> now, const Sample* before) {
    // Unsigned, so that what passes a signed type's range wraps into the result's.
    using Gap = std::conditional_t<std::is_integral_v<Sample>, SampleBits<Sample>, Sample>;
    for (std::size_t i = 0; i < now.size(); ++i) {
        const auto one = static_cast<Gap>(now[i]);
        const auto other = static_cast<Gap>(before[i]);
        // Equal infinities differ by nothing, and a missing sample stays missing.
        now[i] = one == other ? Sample{}
                              : static_cast<Sample>(now[i] > before[i] ? one - other : other - one);
    }
}

class ChosenFrames final : public ImageFile {
public:
    ChosenFrames(std::unique_ptr<ImageFile> file, std::string name, const ReadOptions& options)
        : file_(std::move(file)), name_(std::move(name)), difference_(options.difference),
          info_(file_->info()) {
        choose(options.frames.value_or(FrameSlice{}));
        if (options.frames && run_.count > 0) {
            describeRun();
        }
        if (difference_) {
            info_.format.type = differenceType(info_.format.type);
        }
        if (info_.frames == 0 && options.warn) {
            options.warn(fmt::format("{}: --frames takes none of its {}, so it is passed over",
                                     name_, counted(file_->info().frames, "frame")));
        }
    }

    [[nodiscard]] const ImageInfo& info() const override { return info_; }

    [[nodiscard]] Origin originOf(std::size_t frame) const override {
        if (frame >= info_.frames) {
            throw FileError(name_, fmt::format("there is no frame {} among those chosen", frame));
        }
        return {*file_, frame < run_.count ? run_.at(frame) : file_->info().frames - 1};
    }

    void read(std::size_t frame, Image& into) override {
        const std::size_t number = originOf(frame).frame;
        if (!difference_) {
            file_->read(number, into);
            return;
        }
        Image before = borrow();
        file_->read(previous(number), before);
        file_->read(number, into);
        takeDifference(number, before, into);
        giveBack(std::move(before));
    }

    MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into) override {
        const std::size_t number = originOf(frame).frame;
        MissingSamples missing = file_->readWindow(number, area, into);
        if (difference_) {
            Image before = borrow();
            missing.add(file_->readWindow(previous(number), area, before),
                        static_cast<std::size_t>(into.format().channels));
            takeDifference(number, before, into);
            giveBack(std::move(before));
        }
        return missing;
    }

    [[nodiscard]] FrameGrid gridOf(std::size_t frame) const override {
        FrameGrid grid = file_->gridOf(originOf(frame).frame);
        grid.format.type = difference_ ? differenceType(grid.format.type) : grid.format.type;
        return grid;
    }

    void readFrames(std::size_t first, std::size_t count, std::byte* into) override try {
        if (!difference_ && run_.step == 1 && first + count <= run_.count) {
            file_->readFrames(run_.at(first), count, into);
        } else {
            ImageFile::readFrames(first, count, into);
        }
    } catch (...) {
        rethrowNaming(name_);
    }

    MissingSamples findMissing(std::size_t frame, ImageView pixels) override {
        const std::size_t number = originOf(frame).frame;
        if (!difference_ || !info_.marksMissing) {
            return file_->findMissing(number, pixels);
        }
        MissingSamples missing;
        Image stored = borrow();
        for (const std::size_t each : {previous(number), number}) {
            file_->read(each, stored);
            missing.add(file_->findMissing(each, stored.view()),
                        static_cast<std::size_t>(pixels.format.channels));
        }
        giveBack(std::move(stored));
        return missing;
    }

    void expect(const ExpectedReads& reads) override {
        const int times = difference_ && info_.marksMissing ? 2 : 1;
        file_->expect([reads, times, run = run_, difference = difference_](std::size_t number) {
            const auto readsOf = [&](std::size_t frame) {
                const std::optional<std::size_t> index = run.indexOf(frame);
                return index ? reads(*index) * times : 0;
            };
            const int asPrevious = readsOf(number + 1) + (number == 0 ? readsOf(0) : 0);
            return readsOf(number) + (difference ? asPrevious : 0);
        });
    }

private:
    void takeDifference(std::size_t number, Image& before, Image& into) const {
        if (before.format() != into.format()) {
            throw FileError(name_, fmt::format("frame {} is {} and the one before it is {}, so "
                                               "they have no difference; drop --difference",
                                               number, describe(into.format()),
                                               describe(before.format())));
        }
        const SampleType type = differenceType(into.format().type);
        if (type == SampleType::F32 && into.format().type != type) {
            into = Image::copyOf(into.view(), type);
            before = Image::copyOf(before.view(), type);
        }
        withAnySampleType(into.format().type, [&]<typename Sample>(Sample) {
            subtractAbsolutely(into.samples<Sample>(), before.samples<Sample>().data());
        });
        into.reset(into.format().retyped(type));
    }

    void choose(const FrameSlice& slice) {
        const std::size_t sound = info_.frames - (info_.cutShort ? 1 : 0);
        run_ = runOf(slice, sound);
        if (info_.cutShort) {
            // Its true length is unknown, so what reaches the break or counts from the end fails.
            const auto reaches = [&](std::optional<std::int64_t> end, std::size_t most) {
                return !end || *end < 0 || static_cast<std::size_t>(*end) > most;
            };
            const bool startsLost = slice.step > 0 ? slice.start.value_or(0) < 0
                                                   : sound == 0 || reaches(slice.start, sound - 1);
            run_.count = startsLost ? 0 : run_.count;
            info_.cutShort = startsLost || (slice.step > 0 ? reaches(slice.stop, sound)
                                                           : slice.stop.value_or(0) < 0);
        }
        info_.frames = run_.count + (info_.cutShort ? 1 : 0);
    }

    void describeRun() {
        const ImageInfo& whole = file_->info();
        const ImageInfo::SeriesPlace series = whole.seriesOf(run_.at(0));
        if (&series.metadata == &whole.seriesOf(run_.at(run_.count - 1)).metadata) {
            info_.metadata = slicedMetadata(
                series.metadata, {static_cast<std::int64_t>(series.frame), run_.step, run_.count});
        }
        info_.series.clear();
        if (!whole.uniform) {
            info_.format = file_->gridOf(run_.at(0)).format;
        }
    }

    /// The first of a series has none, and stands in for it.
    [[nodiscard]] std::size_t previous(std::size_t number) const {
        return file_->info().seriesOf(number).frame == 0 ? number : number - 1;
    }

    Image borrow() {
        const std::lock_guard lock(mutex_);
        if (spare_.empty()) {
            return {};
        }
        Image image = std::move(spare_.back());
        spare_.pop_back();
        return image;
    }

    void giveBack(Image image) {
        const std::lock_guard lock(mutex_);
        spare_.push_back(std::move(image));
    }

    std::unique_ptr<ImageFile> file_;
    std::string name_;
    bool difference_;
    ImageInfo info_;
    FrameRun run_;
    std::mutex mutex_;
    std::vector<Image> spare_;
};

} // namespace

std::unique_ptr<ImageFile> withChosenFrames(std::unique_ptr<ImageFile> file,
                                            const std::string& name, const ReadOptions& options) {
    if ((!options.frames && !options.difference) || file->info().frames == 0) {
        return file;
    }
    if (options.difference) {
        file = withCalibratedValues(std::move(file));
    }
    return std::make_unique<ChosenFrames>(std::move(file), name, options);
}

} // namespace txs::io
