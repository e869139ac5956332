#include "core/timeline.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <utility>

namespace txs {

std::string_view toString(Clock clock) {
    return clock == Clock::Gpu ? "gpu" : clock == Clock::Fence ? "fence" : "cpu";
}

std::string stageName(StageKind kind, std::string_view detail) {
    constexpr std::array words{"decode", "compile", "upload",   "mask",  "filter",
                               "fill",   "reduce",  "download", "encode"};
    std::string name = words.at(static_cast<std::size_t>(kind));
    return detail.empty() ? name : name.append(" ").append(detail);
}

double nowSeconds() {
    static const auto origin = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count();
}

void Timeline::record(StageEvent event) {
    static std::atomic<int> threadsSeen{0};
    thread_local const int thread = ++threadsSeen;
    event.thread = thread;

    const std::lock_guard lock(mutex_);
    auto total = std::find_if(totals_.begin(), totals_.end(), [&](const StageTotal& known) {
        return known.clock == event.clock && known.name == event.name;
    });
    if (total == totals_.end()) {
        total = totals_.insert(total, {.name = event.name, .clock = event.clock});
    }
    ++total->runs;
    total->seconds += event.seconds;
    total->bytes += event.bytes;
    total->falseQueries = event.querySeconds.has_value();
    if (events_.size() < capacity_) {
        events_.push_back(std::move(event));
    }
}

std::vector<StageEvent> Timeline::takeEvents() {
    const std::lock_guard lock(mutex_);
    return std::exchange(events_, {});
}

std::vector<StageTotal> Timeline::totals() const {
    const std::lock_guard lock(mutex_);
    return totals_;
}

CpuStage::CpuStage(Timeline* timeline, StageKind kind, std::uint64_t bytes, std::string_view detail)
    : timeline_(timeline) {
    if (timeline_ != nullptr) {
        event_ = {kind, stageName(kind, detail), Clock::Cpu, nowSeconds(), 0, bytes};
    }
}

CpuStage::~CpuStage() {
    if (timeline_ != nullptr) {
        event_.seconds = nowSeconds() - event_.start;
        timeline_->record(std::move(event_));
    }
}

} // namespace txs
