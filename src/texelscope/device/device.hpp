#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/filter_plan.hpp"
#include "core/moments.hpp"
#include "core/region.hpp"
#include "core/statistics.hpp"
#include "core/tally.hpp"
#include "core/thread_pool.hpp"
#include "core/timeline.hpp"
#include "device/comparison.hpp"
#include "device/drawing.hpp"
#include "device/label_totals.hpp"
#include "device/projection.hpp"
#include "device/values.hpp"

namespace txs::device {

class Device;
/// See runs.hpp.
struct RunQuery;

struct Options {
    /// The most CPU threads to use. 0 means every core.
    int threads = 0;
    /// Where stages are recorded. With none, nothing is timed and nothing waits for a fence.
    Timeline* timeline = nullptr;
    /// Lowers the driver's texture size, past which frames are tiled. 0 keeps the driver's.
    int textureLimit = 0;
    /// Asked between the slices of a long filter. Returning true throws Cancelled.
    std::function<bool()> cancelled{};
    /// Takes a card's code paths on a software driver too, so that they can be tested there.
    bool tuneForCard = false;
    /// Does what the device lacks. engine::withHost supplies it.
    std::shared_ptr<Device> host{};
    /// The user chose this device, so what it lacks is refused, unless `fellBack` can say so.
    bool byName = false;
    /// Told what the device lacks, before that work goes to the host. It may throw.
    std::function<void(std::string_view what)> leaving{};
    /// Told what the device lacks, each time that work passes to the host.
    std::function<void(std::string_view what)> fellBack{};
};

/// What a device can do beyond rasterizing, filling and measuring, or what a job needs of one.
struct Abilities {
    /// The built-in filters.
    bool filters = false;
    /// A user's GLSL, and the choice of a Stage.
    bool shaders = false;
    /// Every SumMethod, and not only Reduce.
    bool sumMethods = false;
    /// Quantiles, and counts of non-zero samples.
    bool tallies = false;
    /// The area, centroid and axes of masks.
    bool moments = false;
    bool comparisons = false;

    /// The first that is needed and not among these, in a user's words. Empty if there is none.
    [[nodiscard]] std::string_view lacking(const Abilities& needed) const;
    [[nodiscard]] bool covers(const Abilities& needed) const { return lacking(needed).empty(); }
};

struct Info {
    /// As --device names it, with no number.
    std::string kind{};
    /// Such as "8 threads", or a card's name.
    std::string model{};
    Abilities can{};
    /// It imitates a GPU, so its times say nothing about one.
    bool software = false;
    /// Its frames are in ordinary memory, and its work is done on the calling thread.
    bool onHost = false;
    /// The memory of one Batch.
    std::size_t batchBytes = 0;

    [[nodiscard]] std::string name() const { return kind + ", " + model; }
};

/// Measures many small frames of one format at once. One thread uses it, while its device lives.
/// Several on their own threads keep a GPU busy.
class Batch {
public:
    virtual ~Batch() = default;
    /// Where the next frames go, packed. Unless the device is `onHost`, reading it is slow.
    virtual std::byte* memory() = 0;
    /// Frames of up to four channels. The result holds each frame's channels in turn, and is valid
    /// until the next call.
    virtual std::span<const ChannelStatistics> measure(const ImageFormat& format, std::size_t count,
                                                       Detail detail) = 0;
};

inline constexpr int histogramBins = 256;
/// For each channel, the counts of `histogramBins` equal bins.
using Histogram = std::vector<std::vector<std::uint32_t>>;

/// Over [low, high). Values beyond the range count in the end bins, and NaN in none.
struct HistogramQuery {
    double low = 0;
    double high = 0;
    /// With none, the whole frame.
    Mask mask{};
    /// Only these rows count, so that a long histogram can be made in parts.
    int top = 0;
    int bottom = std::numeric_limits<int>::max();
};

/// Somewhere to work on frames. Every device gives the same answers, and any thread may call one.
/// Masks have the size of the frames that they are used with.
///
/// A call that takes a Frame by value gives it back changed. Other copies never see the change,
/// so move it in to save a copy. But a library caller's own memory, which a device's `wrap` makes
/// a Frame, is changed where it lies.
///
/// A call that is not pure has a default, which does the work on the host: see `fallBack`.
class Device {
public:
    virtual ~Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] virtual Info info() const = 0;
    [[nodiscard]] const Options& options() const { return options_; }
    /// The CPU threads that it shares with its caller.
    [[nodiscard]] ThreadPool& pool() { return pool_; }
    /// For work that is the host's whichever device was chosen. A device `onHost` is its own.
    [[nodiscard]] Device& host();
    /// This device if it has the abilities, or else as `fallBack`. Asking before a frame is
    /// imported saves its trips to and fro.
    [[nodiscard]] Device& able(const Abilities& needed);
    /// The one way in which work leaves a device: the host, for `what` this one lacks. Throws
    /// UsageError if there is none, or if a device that was chosen `byName` would do so in silence.
    Device& fallBack(std::string_view what);

    /// The pixels are never changed. They must stay as they are while the Frame, or any made from
    /// it, is in use. `owner` may see to that.
    virtual Frame import(ImageView pixels, std::shared_ptr<const void> owner = {}) = 0;
    /// Waits for the pixels. The view has the frame's format.
    virtual void download(const Frame& frame, MutableImageView into, Reorder order = {}) = 0;
    /// Likewise, with no copy if they are in ordinary memory. Valid while both arguments are.
    virtual ImageView pixels(const Frame& frame, Image& scratch);

    virtual Masks rasterize(std::span<const Region> regions, Size frame) = 0;
    /// One region: the pixels of which any colour channel is not zero.
    virtual Masks maskFrom(const Frame& frame) = 0;
    /// The runs of each mask, or of each frame of logits, with one wait for all. The frames have
    /// one format, of one channel. Throws Error past `mostRuns`.
    virtual Pending<std::vector<SpanMask>> runs(std::span<const Frame> masks,
                                                const RunQuery& query);
    /// u8 with 255 in any mask or, with `labels`, u16 with the mask's number from 1. Later ones
    /// win.
    virtual Frame draw(const Masks& masks, bool labels) = 0;
    /// Likewise into a frame of one channel, whose samples hold the values.
    virtual Frame drawInto(Frame target, const Masks& masks, const Drawing& drawing);

    /// Runs the steps in turn. With none, the result is a copy. It is written over `into`, if that
    /// is a wrapped frame, which may be the input. Needs `filters`.
    virtual Frame filter(const Frame& frame, std::span<const FilterPlan> steps, Stage stage,
                         const Frame& into = {});
    /// Takes `filtered` inside the masks. Grey is repeated across the colours. Needs `filters`.
    virtual Frame replaceInside(Frame frame, const Frame& filtered, const Masks& masks);
    /// Those two in one, which computes only what the masks' pixels need. No step moves pixels.
    virtual Frame filterInside(Frame frame, std::span<const FilterPlan> steps, Stage stage,
                               const Masks& masks);
    virtual Frame fill(Frame frame, const Masks& masks, const Fill& fill) = 0;

    virtual Pending<Statistics> measure(const Frame& frame, Detail detail) = 0;
    /// One result for each mask.
    virtual Pending<std::vector<Statistics>> measure(const Frame& frame, const Masks& masks) = 0;
    // These two take a frame of one channel that marks the regions, and are faster than making
    // masks that are used once.
    /// Where it is not zero.
    virtual Pending<Statistics> measureUnder(const Frame& frame, const Frame& mask, Detail detail);
    /// The labels are integers.
    virtual LabelTotals measureByLabels(const Frame& frame, const Frame& labels, Detail detail);
    /// One result for each mask or, with null, one for the whole frame. The fractions are from 0 to
    /// 1, and their quantiles are exact. Needs `tallies`.
    virtual Pending<std::vector<Tallies>> tally(const Frame& frame, const Masks* masks,
                                                std::span<const double> fractions);
    /// Likewise, with the count of each value if the type suits that. There may be as many counts
    /// as pixels, so this is the host's work.
    virtual std::vector<Tallies> countValues(const Frame& frame, const Masks* masks,
                                             std::span<const double> fractions);
    /// One result for each mask. Needs `moments`.
    virtual Pending<std::vector<Moments>> moments(const Masks& masks);
    /// Any method but Reduce needs `sumMethods`. Throws Error for Atomic on f32.
    virtual Pending<std::vector<ChannelSum>> sum(const Frame& frame, const SumOptions& options);
    /// Needs `filters`.
    virtual Pending<Histogram> histogram(const Frame& frame, const HistogramQuery& query);
    /// One result for each channel, with the same bits on any device. The frames have one format.
    /// Needs `comparisons`.
    virtual std::vector<ErrorTotals> compare(const Frame& a, const Frame& b,
                                             const ComparisonQuery& query);
    virtual std::unique_ptr<Projection> makeProjection(const ProjectionQuery& query);
    virtual std::unique_ptr<Batch> makeBatch() = 0;

    /// Runs several calls as one turn. A GPU serves one thread's turn at a time, and so holds one
    /// thread's frames. Wait for results after the turn, to let another begin.
    virtual void inOneTurn(const std::function<void()>& calls) { calls(); }
    /// Waits for all work, and records its stages.
    virtual void finish() {}
    /// The one that times its passes.
    virtual Clock clock() { return Clock::Cpu; }

    // The limits that its passes are set against. Each takes a moment to measure.
    /// Bytes read plus written a second, by its fastest plain copy.
    virtual double copyBandwidth() = 0;
    /// Bytes a second into its own memory. 0 if it has none.
    virtual double uploadBandwidth() { return 0; }

protected:
    explicit Device(Options options) : options_(std::move(options)), pool_(options_.threads) {}

private:
    Options options_;
    ThreadPool pool_;
};

/// A batch of frames, as far as the choice of a device goes.
struct Workload {
    ImageFormat format{};
    double frames = 1;
    std::vector<FilterPlan> steps{};
    bool downloads = false;
    int threads = 1;
};

/// One line of `texelscope devices`.
struct Listing {
    std::string description{};
    bool usable = true;
};

/// A family of devices. engine/devices.cpp lists them.
struct Kind {
    std::string name{};
    Abilities can{};
    /// There may be several, which --device names as NAME:N.
    bool numbered = false;
    /// With no number, the best. Throws Error, saying what was found and what to install.
    std::unique_ptr<Device> (*open)(std::optional<int> number, const Options& options) = nullptr;
    /// In the order of their numbers. Throws likewise if there is none.
    std::vector<Listing> (*list)() = nullptr;
    /// Whether the machine may have the hardware. It loads no driver, so it takes microseconds.
    bool (*mayExist)() = nullptr;
    /// Rough seconds for the filters on such hardware, with its start-up and transfers. Nothing is
    /// timed, so one job always gets one device, and one result. Null if `auto` never takes it.
    double (*estimate)(const Workload& workload) = nullptr;
};

/// Throws the UsageError for a kind of device that lacks `what`. `better` names one that has it.
[[noreturn]] void refuse(std::string_view kind, std::string_view what, std::string_view better);

/// The time that one core takes to filter one frame of the workload, roughly.
double coreSeconds(const Workload& workload);

} // namespace txs::device
