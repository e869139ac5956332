#include "engine/comparison/comparison_task.hpp"

#include <array>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "engine/batch/task.hpp"
#include "engine/comparison/comparability.hpp"
#include "engine/comparison/partners.hpp"
#include "engine/comparison/tiled_pair.hpp"
#include "engine/tiles/windows.hpp"
#include "io/image/format.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

/// What decides whether a pair passes, over a run of its frames.
struct Verdict : Harvest {
    device::ErrorTotals all;
    /// Where those of `all` lie, in words.
    std::string worst;
    std::string firstLone;

    void add(const Verdict& later) {
        worst = later.all.largest > all.largest ? later.worst : worst;
        firstLone = all.lone == 0 ? later.firstLone : firstLone;
        all.add(later.all);
    }

    void add(const device::ErrorTotals& totals, std::size_t frame, std::size_t channel) {
        const auto inWords = [&](const PixelPlace& pixel) {
            return fmt::format("x {}, y {} of frame {}, channel {}", pixel.x, pixel.y, frame,
                               channel);
        };
        if (totals.worst && totals.largest > all.largest) {
            worst = inWords(*totals.worst);
        }
        if (totals.firstLone && all.lone == 0) {
            firstLone = inWords(*totals.firstLone);
        }
        all.add(totals);
    }
};

std::string withoutPartner(const InputList& inputs, std::size_t entry, std::string_view side) {
    return inputs.problem(entry).empty()
               ? fmt::format("{}: {} has no file of this name to compare it with; add one, or drop "
                             "this with --exclude",
                             inputs.path(entry), side)
               : std::string(inputs.problem(entry));
}

class ComparisonTask final : public BatchTask {
public:
    ComparisonTask(const Job& job, const ComparisonSpec& spec, device::Device& device,
                   const BatchObserver& observer)
        : BatchTask(job, device, observer, {.copies = job.images ? 6U : 4U, .wholeStacks = true}),
          spec_(spec), a_(*job.inputs), b_(*spec.b), partners_(findPartners(a_, b_)) {
        // Each file stands for its whole set, on both sides alike.
        read_.isInput = nullptr;
        read_.inWindows = true;
        for (std::size_t entry = job.start.input; entry < a_.size(); ++entry) {
            if (partners_[entry] && a_.shard().takes(entry)) {
                b_.expect(*partners_[entry]);
                if (const std::optional<std::size_t> earlier = partnerBefore(entry)) {
                    b_.expect(*earlier);
                }
            }
        }
        giveHeader(makeTable().header());
    }

private:
    class PairHand final : public Hand {
    public:
        explicit PairHand(ComparisonTask& task) : task_(task), table_(task.makeTable()) {}

        void work(Piece& piece, Source& source, std::size_t frame, bool alone) override {
            const ThreadPool::Alone keepingToItself(alone && !worthSharing(source));
            pool().forEach(sides_.size(), [&](std::size_t side) {
                sides_[side] = readPicture(side == 0 ? *source.file : *source.partner, frame,
                                           source.input.path, buffers_[side], task_.timeline_);
            });
            checkSides(source);
            const FramePair pair(comparedSide(sides_[0]), comparedSide(sides_[1]),
                                 task_.spec_.normalize, task_.spec_.range);
            noticePeak(pair.peak());
            const std::shared_ptr<const io::RegionSet> set = regions();
            Verdict single;
            addRows(piece, single, set.get(), [&](std::size_t index) {
                return pair.measure(task_.device_, set ? &set->regions[index] : nullptr,
                                    [&] { return task_.stopped(); });
            });
            if (task_.job_.images) {
                task_.writeImage(piece, source, pair.difference(pool()).view());
            }
            if (!piece.stack) {
                task_.conclude(source.input, single);
            }
        }

        /// Large frames: all of a stack, if their difference is written, or else one.
        std::size_t workInBulk(Piece& piece, Source& source, std::size_t first,
                               std::size_t /*most*/) override {
            if (!task_.takesTiles(source)) {
                return 0;
            }
            const std::size_t count = task_.job_.images ? source.file->info().frames : 1;
            std::unique_ptr<io::ImageWriter> writer;
            Verdict single;
            for (std::size_t frame = first; frame < first + count; ++frame) {
                sides_ = {windowed(*source.file, frame, source),
                          windowed(*source.partner, frame, source)};
                checkSides(source);
                const TiledPair pair(sides_[0], sides_[1], task_.spec_.normalize,
                                     task_.spec_.range);
                const std::shared_ptr<const io::RegionSet> set = regions();
                if (task_.job_.images && !writer) {
                    writer = task_.startImage(source, pair.format());
                }
                TiledPair::Findings found =
                    pair.measure(task_.device_, set ? &set->regions : nullptr, writer.get());
                noticePeak(found.peak);
                addRows(piece, single, set.get(),
                        [&](std::size_t index) { return std::move(found.figures[index]); });
            }
            if (writer) {
                writer->finish();
            }
            if (!piece.stack) {
                task_.conclude(source.input, single);
            }
            return count;
        }

    private:
        [[nodiscard]] ThreadPool& pool() const { return task_.device_.pool(); }

        /// SSIM is dear, so a lone pair gains from threads at a size where other work does not.
        [[nodiscard]] bool worthSharing(const Source& source) const {
            constexpr std::size_t quickBytes = 1 << 16;
            const io::ImageInfo& info = source.file->info();
            return !task_.a_.several() && info.frames == 1 && info.format.bytes() >= quickBytes;
        }

        [[nodiscard]] Picture windowed(io::ImageFile& file, std::size_t frame,
                                       const Source& source) const {
            return windowedPicture(
                file, frame, source.input.path, task_.read_.maxPixels,
                [&task = task_] { return task.stopped(); }, task_.timeline_);
        }

        void checkSides(const Source& source) const {
            const auto& [a, b] = sides_;
            task_.requireComparable(source.input, a.pixels.format, b.pixels.format);
            if (a.pixels.format.channels != b.pixels.format.channels) {
                task_.notices_.once(a.path, "its partner has other channels; grey stands for each "
                                            "colour, and an image with no alpha is opaque");
            }
        }

        void noticePeak(std::optional<double> peak) const {
            if (!peak) {
                task_.notices_.once(sides_[0].path,
                                    "it or its partner has floats past full scale, so "
                                    "psnr and ssim are empty; give their span with --range");
            }
        }

        [[nodiscard]] std::shared_ptr<const io::RegionSet> regions() const {
            return selectedRegions(task_.job_, sides_[0], task_.device_, task_.notices_);
        }

        /// `figuresOf` is asked about each region or, with none, about 0. The verdict is the
        /// piece's own for a stack, or else `single`.
        void addRows(Piece& piece, Verdict& single, const io::RegionSet* set,
                     const std::function<std::vector<ErrorFigures>(std::size_t)>& figuresOf) {
            Verdict& verdict = piece.stack ? piece.harvest<Verdict>() : single;
            // A frame that failed may have left some rows.
            table_.take();
            if (set == nullptr) {
                addChannels(figuresOf(0), verdict, nullptr, {});
            }
            for (std::size_t index = 0; set != nullptr && index < set->regions.size(); ++index) {
                addChannels(figuresOf(index), verdict, &set->regions[index], set->channelOf(index));
            }
            piece.addRows(table_.take());
        }

        void addChannels(const std::vector<ErrorFigures>& figures, Verdict& verdict,
                         const Region* region, std::optional<std::size_t> onlyChannel) {
            const Picture& a = sides_[0];
            for (std::size_t channel = 0; channel < figures.size(); ++channel) {
                if (onlyChannel.value_or(channel) != channel) {
                    continue;
                }
                const ErrorFigures& of = figures[channel];
                table_.text(a.path).integer(a.index);
                if (region != nullptr) {
                    table_.text(region->name);
                }
                table_.integer(channel);
                for (const std::optional<double> cell :
                     {of.largest(), of.mse(), of.psnr(), of.ssim()}) {
                    cell ? table_.number(*cell) : table_.blank();
                }
                verdict.add(of.totals, a.index, channel);
            }
        }

        ComparisonTask& task_;
        TableWriter table_;
        std::array<Image, 2> buffers_;
        std::array<Picture, 2> sides_;
    };

    std::unique_ptr<Hand> makeHand() override { return std::make_unique<PairHand>(*this); }

    [[nodiscard]] TableWriter makeTable() const {
        std::vector<std::string_view> columns{"file",      "frame", "region", "channel",
                                              "max_error", "mse",   "psnr",   "ssim"};
        if (!job_.regions) {
            std::erase(columns, "region");
        }
        return {job_.table->format, columns};
    }

    [[nodiscard]] std::string partnerOf(const Input& input) const {
        return b_.path(*partners_[input.place.input]);
    }

    /// For a difference, B's images run in the order of A's.
    [[nodiscard]] std::optional<std::size_t> partnerBefore(std::size_t entry) const {
        return read_.difference && entry > 0 ? partners_[entry - 1] : std::nullopt;
    }

    void requireComparable(const Input& input, const ImageFormat& a, const ImageFormat& b) const {
        const std::string why = whyIncomparable(a, b, partnerOf(input), spec_.normalize);
        if (!why.empty()) {
            throw FileError(input.path, why);
        }
    }

    [[nodiscard]] bool takesTiles(const Source& source) const {
        return suitsWindows(*source.file, read_.maxPixels) &&
               suitsWindows(*source.partner, read_.maxPixels);
    }

    Source open(Input& input) override {
        const std::optional<std::size_t> partner = partners_[input.place.input];
        if (!partner) {
            throw Error(withoutPartner(a_, input.place.input, "B"));
        }
        const std::optional<std::size_t> earlier = partnerBefore(input.place.input);
        std::unique_ptr<Input> before =
            earlier ? std::make_unique<Input>(b_.input(*earlier)) : nullptr;
        Input other = b_.input(*partner);
        other.before = std::move(before);
        if (!earlier) {
            input.before.reset();
        }
        Source source = BatchTask::open(input);
        source.partner = other.open(read_);
        const io::ImageInfo& a = source.file->info();
        const io::ImageInfo& b = source.partner->info();
        if (a.frames != b.frames) {
            throw FileError(input.path,
                            fmt::format("it has {}, but {} has {}; compare stacks of one "
                                        "length, or choose frames with --frames",
                                        io::counted(a.frames, "frame"), other.path, b.frames));
        }
        if (a.frames == 0) {
            throw FileError(input.path, "--frames takes none of its frames; widen the slice");
        }
        requireComparable(input, a.format, b.format);
        for (const std::string& caveat : caveatsOf(a, b)) {
            notices_.once(input.path, caveat);
        }
        if (job_.images && a.frames > 1 && takesTiles(source)) {
            source.framesAtOnce = a.frames; // One hand writes them all, as they are never whole.
        }
        return source;
    }

    std::unique_ptr<io::ImageWriter> createImage(const Source& source, const std::string& path,
                                                 const ImageFormat& format, bool clash) override {
        if (io::isLossyPath(path)) {
            notices_.once(source.input.path,
                          "its difference is written in a lossy format; for an "
                          "exact one, use .png or .tif, in the name or with --ext");
        }
        return BatchTask::createImage(source, path, format, clash);
    }

    void take(Piece& piece) override {
        if (!piece.stack || !piece.failures.empty()) {
            return;
        }
        if (piece.first == 0) {
            ofStack_ = {};
        }
        ofStack_.add(piece.harvest<Verdict>());
        try {
            if (piece.endsStack()) {
                conclude(piece.stack->input, ofStack_);
            }
        } catch (const FileError&) {
            piece.fail(piece.stack->input);
        }
    }

    /// Throws FileError if the pair fails.
    void conclude(const Input& input, const Verdict& verdict) {
        const device::ErrorTotals& all = verdict.all;
        const std::optional<double> limit = spec_.maxError;
        if (all.lone > 0) {
            const std::string lone = fmt::format(
                "either it or {} has NaN or no value in {} that the other has, first at {}; the "
                "figures leave those out",
                partnerOf(input), io::counted(all.lone, "sample"), verdict.firstLone);
            if (limit) {
                throw FileError(input.path, lone + ", and no --max-error passes them");
            }
            if (read_.warn) {
                read_.warn(input.path + ": " + lone);
            }
        } else if (all.spoiltWindows > 0) {
            notices_.once(
                input.path,
                "SSIM leaves out the windows that hold NaN, an infinity or a missing sample");
        }
        if (limit && all.largest > *limit) {
            throw FileError(
                input.path,
                fmt::format("it differs from {} by {} at {}, which is past --max-error {}",
                            partnerOf(input), formatNumber(all.largest), verdict.worst,
                            formatNumber(*limit)));
        }
        if (limit && all.count == 0) {
            throw FileError(input.path,
                            "there is no sample to compare, so --max-error cannot pass; "
                            "check for NaN, missing samples or regions off the image");
        }
    }

    /// The first shard answers for the files that only B has.
    void finish(BatchProgress& progress) override {
        std::vector<bool> taken(b_.size());
        for (const std::optional<std::size_t> partner : partners_) {
            if (partner) {
                taken[*partner] = true;
            }
        }
        for (std::size_t entry = 0; a_.shard().index == 0 && entry < b_.size(); ++entry) {
            // One file is only looked up in B, whose other files are then not in question.
            if (!taken[entry] && (isSet(a_) || !b_.problem(entry).empty())) {
                ++progress.inputsDone;
                ++progress.inputsFailed;
                if (observer_.failed) {
                    observer_.failed(withoutPartner(b_, entry, "A"));
                }
            }
        }
    }

    const ComparisonSpec& spec_;
    const InputList& a_;
    const InputList& b_;
    std::vector<std::optional<std::size_t>> partners_;
    Notices notices_{job_.read.warn};
    /// Of the stack that is being published.
    Verdict ofStack_;
};

} // namespace

BatchProgress compareInputs(const ComparisonSpec& spec, const Job& job, device::Device& device,
                            const BatchObserver& observer) {
    return ComparisonTask(job, spec, device, observer).run();
}

} // namespace txs::engine
