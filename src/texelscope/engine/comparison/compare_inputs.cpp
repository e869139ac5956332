#include "engine/comparison/compare_inputs.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "core/rasterize.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/comparison/frame_pair.hpp"
#include "engine/comparison/partners.hpp"
#include "engine/inputs/posix_files.hpp"
#include "io/image/image_writer.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

TableWriter comparisonTable(const ComparisonJob& comparison) {
    std::vector<std::string_view> columns{"file",      "frame", "region", "channel",
                                          "max_error", "mse",   "psnr",   "ssim"};
    if (!comparison.job.regions) {
        std::erase(columns, "region");
    }
    return {comparison.format, columns};
}

struct ComparisonContext {
    const ComparisonJob& comparison;
    ThreadPool& pool;
    const std::function<bool()>& cancelled;
    Timeline* timeline;
    Notices notices;
};

/// One input and its partner, from opening them to the verdict.
class FileComparer {
public:
    using AfterFrame = std::function<void(std::string rows, std::size_t done, std::size_t frames)>;

    FileComparer(ComparisonContext& context, Input a, Input b)
        : context_(context), job_(context.comparison.job),
          table_(comparisonTable(context.comparison)), sides_{Side{std::move(a)},
                                                              Side{std::move(b)}} {}

    /// Throws Error if the pair fails.
    void run(const AfterFrame& afterFrame) {
        open();
        const std::size_t frames = sides_[0].file->info().frames;
        for (std::size_t frame = 0; frame < frames; ++frame) {
            compareFrame(frame);
            afterFrame(table_.take(), frame + 1, frames);
        }
        if (writer_) {
            writer_->finish();
        }
        conclude();
    }

private:
    struct Side {
        Input input;
        std::unique_ptr<io::ImageFile> file{};
        Image pixels{};
        Picture picture{};
    };
    /// Where something was first seen.
    struct Sighting {
        std::size_t frame = 0;
        std::size_t channel = 0;
        PixelPlace pixel{};

        [[nodiscard]] std::string text() const {
            return fmt::format("x {}, y {} of frame {}, channel {}", pixel.x, pixel.y, frame,
                               channel);
        }
    };

    [[nodiscard]] const std::string& path() const { return sides_[0].input.path; }
    [[nodiscard]] const std::string& partner() const { return sides_[1].input.path; }

    void requireComparable(const ImageFormat& a, const ImageFormat& b) const {
        const std::string why = whyIncomparable(a, b, partner(), context_.comparison.normalize);
        if (!why.empty()) {
            throw FileError(path(), why);
        }
    }

    void open() {
        for (Side& side : sides_) {
            side.file = side.input.open(job_.read);
            side.file->expect([](std::size_t) { return 1; });
        }
        const io::ImageInfo& a = sides_[0].file->info();
        const io::ImageInfo& b = sides_[1].file->info();
        if (a.frames != b.frames) {
            throw FileError(path(),
                            fmt::format("it has {}, but {} has {}; compare stacks of one "
                                        "length, or choose frames with --frames",
                                        io::counted(a.frames, "frame"), partner(), b.frames));
        }
        if (a.frames == 0) {
            throw FileError(path(), "--frames takes none of its frames; widen the slice");
        }
        requireComparable(a.format, b.format);
        for (const std::string& caveat : caveatsOf(a, b)) {
            notice(caveat);
        }
    }

    void notice(const std::string& cause) { context_.notices.once(path(), cause); }

    FramePair read(std::size_t frame) {
        constexpr std::size_t quickToDecode = 1 << 16;
        const ThreadPool::Alone alone(sides_[0].file->info().format.bytes() < quickToDecode);
        context_.pool.forEach(sides_.size(), [&](std::size_t index) {
            Side& side = sides_[index];
            side.picture = readPicture(*side.file, frame, path(), side.pixels, context_.timeline);
        });
        const auto& [a, b] = sides_;
        requireComparable(a.pixels.format(), b.pixels.format());
        if (a.pixels.format().channels != b.pixels.format().channels) {
            notice("its partner has other channels; grey stands for each colour, and an image "
                   "with no alpha is opaque");
        }
        return {{a.pixels.view(), &a.picture.missing},
                {b.pixels.view(), &b.picture.missing},
                context_.comparison.normalize};
    }

    void compareFrame(std::size_t frame) {
        const FramePair pair = read(frame);
        const Side& a = sides_[0];
        const io::ImageFile::Origin origin = a.file->originOf(frame);
        if (job_.regions) {
            const auto set = selectedRegions(job_, a.picture, context_.pool, context_.notices);
            for (std::size_t index = 0; index < set->regions.size(); ++index) {
                const Region& region = set->regions[index];
                const SpanMask inside = rasterize(region, Rect::of(pair.format().size()));
                addRows(pair, origin.frame, region.name, &inside, set->channelOf(index));
            }
        } else {
            addRows(pair, origin.frame, {}, nullptr);
        }
        if (job_.images) {
            writeDifference(pair);
        }
    }

    void addRows(const FramePair& pair, std::size_t frame, const std::string& region,
                 const SpanMask* inside, std::optional<std::size_t> onlyChannel = {}) {
        const CpuStage stage(context_.timeline, StageKind::Reduce, 2 * pair.format().bytes(),
                             "compare");
        const std::vector<ErrorFigures> figures =
            pair.measure(context_.pool, inside, context_.cancelled);
        for (std::size_t channel = 0; channel < figures.size(); ++channel) {
            if (onlyChannel.value_or(channel) != channel) {
                continue;
            }
            const ErrorFigures& of = figures[channel];
            table_.text(path()).integer(frame);
            if (inside != nullptr) {
                table_.text(region);
            }
            table_.integer(channel);
            for (const std::optional<double> cell :
                 {of.largest(), of.mse(), of.psnr(), of.ssim()}) {
                cell ? table_.number(*cell) : table_.blank();
            }
            if (of.totals.worst && of.totals.largest > all_.largest) {
                worst_ = {frame, channel, *of.totals.worst};
            }
            if (of.totals.firstLone && all_.lone == 0) {
                firstLone_ = {frame, channel, *of.totals.firstLone};
            }
            all_.add(of.totals);
        }
    }

    void writeDifference(const FramePair& pair) {
        const CpuStage stage(context_.timeline, StageKind::Encode, pair.format().bytes());
        if (!writer_) {
            const io::ImageInfo& info = sides_[0].file->info();
            const std::string output = outputPath(job_, sides_[0].input);
            if (job_.images->folder) {
                makeFoldersFor(output);
            }
            if (io::isLossyPath(output)) {
                notice("its difference is written in a lossy format; for an exact one, use .png "
                       "or .tif, in the name or with --ext");
            }
            Metadata metadata = info.metadata;
            metadata.nodata.reset();
            writer_ = io::createImage(output, pair.format(), info.frames, metadata);
        }
        writer_->append(pair.difference(context_.pool).view());
    }

    void conclude() {
        const std::optional<double> limit = context_.comparison.maxError;
        if (all_.lone > 0) {
            const std::string lone = fmt::format(
                "either it or {} has NaN or no value in {} that the other has, first at {}; the "
                "figures leave those out",
                partner(), io::counted(all_.lone, "sample"), firstLone_.text());
            if (limit) {
                throw FileError(path(), lone + ", and no --max-error passes them");
            }
            if (job_.read.warn) {
                job_.read.warn(path() + ": " + lone);
            }
        } else if (all_.spoiltWindows > 0) {
            notice("SSIM leaves out the windows that hold NaN, an infinity or a missing sample");
        }
        if (limit && all_.largest > *limit) {
            throw FileError(path(), fmt::format("it differs from {} by {} at {}, which is past "
                                                "--max-error {}",
                                                partner(), formatNumber(all_.largest),
                                                worst_.text(), formatNumber(*limit)));
        }
        if (limit && all_.count == 0) {
            throw FileError(path(), "there is no sample to compare, so --max-error cannot pass; "
                                    "check for NaN, missing samples or regions off the image");
        }
    }

    ComparisonContext& context_;
    const Job& job_;
    TableWriter table_;
    std::array<Side, 2> sides_;
    std::unique_ptr<io::ImageWriter> writer_;
    cpu::ErrorTotals all_;
    Sighting worst_;
    Sighting firstLone_;
};

std::string withoutPartner(const InputList& inputs, std::size_t entry, std::string_view side) {
    return inputs.problem(entry).empty()
               ? fmt::format("{}: {} has no file of this name to compare it with; add one, or drop "
                             "this with --exclude",
                             inputs.path(entry), side)
               : std::string(inputs.problem(entry));
}

} // namespace

BatchProgress compareInputs(const ComparisonJob& comparison, ThreadPool& pool,
                            const BatchObserver& observer, Timeline* timeline) {
    const InputList& a = *comparison.job.inputs;
    const InputList& b = *comparison.b;
    const std::vector<std::optional<std::size_t>> partners = findPartners(a, b);
    ComparisonContext context{comparison, pool, observer.cancelled, timeline,
                              Notices(comparison.job.read.warn)};
    BatchProgress progress;
    const auto finishInput = [&](const std::string& failure) {
        ++progress.inputsDone;
        if (!failure.empty()) {
            ++progress.inputsFailed;
            observer.failed(failure);
        }
    };
    struct Outcome {
        std::string rows{};
        std::size_t frames = 0;
        std::string failure{};
    };

    observer.table(comparisonTable(comparison).header());
    // Pairs go to the threads whole. A lone pair shares out its frames' tiles, and streams its
    // rows.
    const std::size_t atOnce = 32 * static_cast<std::size_t>(pool.threads());
    for (std::size_t first = 0; first < a.size(); first += atOnce) {
        std::vector<Outcome> outcomes(std::min(atOnce, a.size() - first));
        pool.forEach(outcomes.size(), [&](std::size_t at) {
            Outcome& outcome = outcomes[at];
            const std::optional<std::size_t> partner = partners[first + at];
            if (!partner) {
                outcome.failure = withoutPartner(a, first + at, "B");
                return;
            }
            const auto afterFrame = [&](const std::string& rows, std::size_t done,
                                        std::size_t frames) {
                outcome.frames = done;
                if (a.size() > 1) {
                    outcome.rows += rows;
                    return;
                }
                observer.table(rows);
                observer.progress({.next = {0, done}, .stackFrames = frames, .framesDone = done});
            };
            try {
                if (!observer.cancelled()) {
                    FileComparer(context, a.input(first + at), b.input(*partner)).run(afterFrame);
                }
            } catch (const Cancelled&) {
                return;
            } catch (const std::exception&) {
                outcome.failure = describeFailure(a.path(first + at));
            }
        });
        if (observer.cancelled()) {
            progress.cancelled = true;
            return progress;
        }
        for (const Outcome& outcome : outcomes) {
            observer.table(outcome.rows);
            progress.framesDone += outcome.frames;
            finishInput(outcome.failure);
        }
        progress.next.input = progress.inputsDone;
        observer.progress(progress);
    }

    std::vector<bool> taken(b.size());
    for (const std::optional<std::size_t> partner : partners) {
        if (partner) {
            taken[*partner] = true;
        }
    }
    // One file is only looked up in B, whose other files are then not in question.
    for (std::size_t entry = 0; entry < b.size(); ++entry) {
        if (!taken[entry] && (isSet(a) || !b.problem(entry).empty())) {
            finishInput(withoutPartner(b, entry, "A"));
        }
    }
    return progress;
}

} // namespace txs::engine
