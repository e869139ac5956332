#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <texelscope/files.hpp>

// Many files at once, on every core, as `texelscope summary` and `texelscope measure` work.
// In a library that was built with TEXELSCOPE_WITH_FILES off, every call throws Error.

namespace texelscope {

struct BatchProgress {
    /// Those that failed count as done.
    std::size_t inputsDone = 0;
    std::size_t inputsFailed = 0;
    std::size_t framesDone = 0;
    /// 0 where archives hide how many there are.
    std::size_t inputs = 0;
};

/// Shares the tiles of one large input among processes. Each runs the batch for its own `part`. The
/// batch that is then given all that they `made` reads no tile again, but for a percentile of
/// samples of over 16 bits, and has the very figures of a single run.
struct TileSharing {
    std::size_t part = 0;
    std::size_t parts = 1;
    /// With it, the batch does only that part, and its own result is empty. The bytes are for the
    /// same release, and are not to be stored.
    std::function<void(std::string bytes)> made{};
    /// In the parts' order.
    std::vector<std::string> known{};
};

struct BatchOptions {
    /// Its `threads` and `notice` hold for the whole batch.
    ReadOptions read{};
    FilterChain filters{};

    // At most one of these two. With none, whole frames are measured.
    std::optional<RegionSet> regions{};
    /// As for RegionFile::open, with `regionOptions`. It is matched to each input.
    std::string regionFile{};
    /// As for Cpu::findObjects, in each frame, and inside any of those regions.
    std::string objects{};
    RegionOptions regionOptions{};
    /// Only the regions with these names, if there are any.
    std::vector<std::string> select{};

    /// "cpu", "auto", "gl", "gl:N", "cuda" or "cuda:N".
    std::string device = "cpu";

    // These are called on the caller's thread. An exception from one ends the batch.
    /// Gets a line for each input that fails, and the rest are still done. A stack keeps the frames
    /// before the bad one. If this is empty, the first failure throws FileError.
    Notify failed{};
    /// Up to thousands of times a second.
    std::function<void(const BatchProgress&)> progress{};
    /// Asked at least every 50 ms. True throws Cancelled, once the frames in hand are done.
    std::function<bool()> cancelled{};

    /// Such as "prepare", "ring", "where" and "projection", or for `measureFiles` "background" and
    /// "baseline".
    NamedOptions named{};
    /// A Summary keeps the count of each value, for its histograms and percentiles.
    bool histogram = false;
    TileSharing tiles{};
};

/// One channel of all the regions of one name, in frames of one sample type.
struct SummaryRow : ChannelStatistics {
    /// Empty for whole frames.
    std::string region{};
    SampleType type = SampleType::U8;
    std::size_t channel = 0;
    std::uint64_t frames = 0;
    /// The exact sum is this, cast to int64, times 2^64, plus `integerSum`.
    std::uint64_t integerSumHigh = 0;
};

struct ValueCount {
    double value = 0;
    std::uint64_t count = 0;
};

class TEXELSCOPE_API Summary;
TEXELSCOPE_API Summary summarize(const Inputs& inputs, const BatchOptions& options = {});

/// The pooled figures of many frames. No total is rounded, so however the frames are ordered, split
/// and added up, the result is the same. It never changes, and any thread may use it.
class TEXELSCOPE_API Summary {
public:
    /// Of no frames. It may be added to any other.
    Summary();
    /// The text is that of `texelscope summary --save`.
    static Summary fromText(const std::string& text);
    static Summary load(const std::string& path);

    /// Throws Error if the two were made with other filters, regions or ways of reading. A frame
    /// that is in both counts twice, unless the command saved both, which throws Error.
    [[nodiscard]] Summary operator+(const Summary& other) const;
    /// Whether the totals are equal.
    [[nodiscard]] bool operator==(const Summary& other) const;
    [[nodiscard]] bool operator!=(const Summary& other) const { return !(*this == other); }

    /// By name in natural order, then type and channel. `stddev` divides by count - ddof.
    [[nodiscard]] std::vector<SummaryRow> rows(int ddof = 0) const;
    // These two have an entry for each row. They throw Error unless every part was made with
    // `histogram`. Samples of over 16 bits give no counts, and NaN.
    /// The values that occur, in rising order.
    [[nodiscard]] std::vector<std::vector<ValueCount>> histograms() const;
    /// From 0 to 100, as numpy.percentile gives it.
    [[nodiscard]] std::vector<double> percentiles(double percent) const;
    [[nodiscard]] std::uint64_t inputsFailed() const;
    /// A line for each way in which it pools frames that differ, or lacks shards.
    [[nodiscard]] std::vector<std::string> notices() const;

    [[nodiscard]] std::string toText() const;
    void save(const std::string& path) const;

private:
    friend class Device;
    friend Summary summarize(const Inputs& inputs, const BatchOptions& options);
    struct State;
    explicit Summary(std::shared_ptr<const State> state) : state_(std::move(state)) {}
    std::shared_ptr<const State> state_;
};

/// A row for each channel of each region of each frame, in input order.
struct FileFigures {
    /// `file`, `region`, `unit` and `parent` are places in `texts`.
    struct Row {
        std::size_t file = 0;
        std::size_t frame = 0;
        std::size_t region = 0;
        std::size_t channel = 0;
        std::size_t unit = 0;
        std::size_t parent = 0;
    };

    std::vector<std::string> columns{};
    std::vector<std::string> texts{};
    std::vector<Row> rows{};
    /// By row, then column. NaN where there is no figure, and for "unit" and "parent".
    std::vector<double> values{};
    /// Whether no frame had floats, so that every sum is a whole number.
    bool integers = true;
    /// A whole number past 2^53 is its value plus its remainder. Empty if none has one.
    std::vector<std::int64_t> remainders{};
};

/// Any of `columns()` and `fileColumns()`. Sizes are in each file's own unit. A background or
/// a baseline adds the column "net" or "dff".
TEXELSCOPE_API FileFigures measureFiles(const Inputs& inputs,
                                        const std::vector<std::string>& columns,
                                        const BatchOptions& options = {}, int ddof = 0);

/// The most `parts` of TileSharing that pay for this batch, or 1. It reads no tile and no region.
TEXELSCOPE_API std::size_t countTileParts(const Inputs& inputs, const BatchOptions& options = {});

} // namespace texelscope
