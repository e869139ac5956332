#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace txs {

/// Where a duration came from: a timer query, wall time between fences, or plain wall time.
enum class Clock : std::uint8_t { Gpu, Fence, Cpu };

/// "gpu", "fence" or "cpu".
std::string_view toString(Clock clock);

/// Seconds on the steady clock, from the first call in the process.
double nowSeconds();

/// In the order of a frame's trip.
enum class StageKind : std::uint8_t {
    Decode,
    Compile,
    Upload,
    Mask,
    Filter,
    Fill,
    Reduce,
    Download,
    Encode
};

/// The kind's word, such as "filter", and then any detail.
std::string stageName(StageKind kind, std::string_view detail = {});

struct StageEvent {
    StageKind kind = StageKind::Decode;
    /// From `stageName`. It is for people: code goes by the kind.
    std::string name{};
    Clock clock = Clock::Cpu;
    double start = 0;
    double seconds = 0;
    /// Read plus written.
    std::uint64_t bytes = 0;
    /// What the driver's timer query claimed, where a fence had to be used in its place.
    std::optional<double> querySeconds{};
    /// A small number for the recording thread. Timeline::record sets it.
    int thread = 0;
};

struct StageTotal {
    std::string name{};
    Clock clock = Clock::Cpu;
    std::uint64_t runs = 0;
    double seconds = 0;
    std::uint64_t bytes = 0;
    /// The driver's timer queries could not be used for it.
    bool falseQueries = false;
};

/// Collects the time of each stage, from any thread. Its memory is bounded: events past the
/// capacity count in the totals only.
class Timeline {
public:
    explicit Timeline(std::size_t capacity = 200'000) : capacity_(capacity) {}

    void record(StageEvent event);
    /// Hands over the events kept so far, which makes room for more.
    std::vector<StageEvent> takeEvents();
    /// In order of first appearance.
    [[nodiscard]] std::vector<StageTotal> totals() const;

private:
    mutable std::mutex mutex_;
    std::size_t capacity_;
    std::vector<StageEvent> events_;
    std::vector<StageTotal> totals_;
};

/// Records its own lifetime on the CPU clock. With no timeline it costs nothing.
class CpuStage {
public:
    CpuStage(Timeline* timeline, StageKind kind, std::uint64_t bytes = 0,
             std::string_view detail = {});
    ~CpuStage();
    CpuStage(const CpuStage&) = delete;
    CpuStage& operator=(const CpuStage&) = delete;

private:
    Timeline* timeline_;
    StageEvent event_;
};

} // namespace txs
