#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "core/timeline.hpp"

namespace txs::document {

/// Such as "1.25 ms".
std::string formatSeconds(double seconds);

/// By nearest rank. 0 if there are no values.
double percentile(std::vector<double> values, double share);

/// The recent times of one stage, for the overlay.
struct StageHistory {
    StageKind kind{};
    std::string name{};
    std::deque<double> seconds{};
    /// What the timer query claimed the last time, if a fence had to be used.
    std::optional<double> querySeconds{};

    [[nodiscard]] double median() const;
};

/// Adds one run's events, keeping the stages in the order of the trip.
void recordRun(std::vector<StageHistory>& history, std::span<const StageEvent> run);

struct StageSummary {
    StageKind kind{};
    std::string name{};
    Clock clock = Clock::Cpu;
    double first = 0;
    /// Of the warm runs. A stage that only the first run needed has 0.
    double median = 0;
    double p95 = 0;
    std::uint64_t bytes = 0;

    [[nodiscard]] double bytesPerSecond() const;
};

/// The stages of one trip, made several times. The first run is the cold one.
std::vector<StageSummary> summarize(std::span<const std::vector<StageEvent>> runs);

struct Profile {
    std::string renderer{};
    bool software = false;
    std::size_t runs = 0;
    double copyBytesPerSecond = 0;
    std::vector<StageSummary> gl{};
    /// Empty if the chain cannot run on the CPU.
    std::vector<StageSummary> cpu{};
    std::vector<StageEvent> events{};
};

/// A few plain sentences: what dominates, and whether and when the GPU beats the CPU.
std::vector<std::string> verdict(const Profile& profile);

/// The stages and the verdict, as text to paste.
std::string report(const Profile& profile);

} // namespace txs::document
