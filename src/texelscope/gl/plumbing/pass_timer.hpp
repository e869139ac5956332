#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/timeline.hpp"
#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// Times GL work by timestamp queries that are read later, or by fences where the driver's
/// queries are false (false-timer-queries). With no timeline it does nothing.
class PassTimer {
public:
    PassTimer(Timeline* timeline, bool software) : timeline_(timeline), software_(software) {}

    /// The first call tests the driver's queries, which takes a moment.
    Clock clock();

    /// Runs `work`, which issues GL commands, as one stage.
    template <typename Work>
    void time(StageKind kind, std::string_view detail, std::uint64_t bytes, Work&& work) {
        if (timeline_ == nullptr) {
            work();
            return;
        }
        Running running = begin({kind, stageName(kind, detail), clock(), 0, 0, bytes});
        work();
        end(std::move(running));
    }

    /// Likewise for a transfer, much of whose time is the driver's, on the CPU.
    template <typename Work> void timeFenced(StageKind kind, std::uint64_t bytes, Work&& work) {
        if (timeline_ == nullptr) {
            work();
            return;
        }
        glFinish();
        const double start = nowSeconds();
        work();
        glFinish();
        timeline_->record(
            {kind, stageName(kind), Clock::Fence, start, nowSeconds() - start, bytes});
    }

    /// Records the stages whose queries are ready. True if some are still out.
    bool poll();

private:
    struct Running {
        StageEvent event;
        Query first;
        Query last;
    };

    Running begin(StageEvent event);
    void end(Running running);
    Query stamp();
    bool queriesAgreeWithFences(bool draw);

    Timeline* timeline_;
    bool software_;
    std::optional<Clock> clock_;
    /// Added to a GPU timestamp, in seconds, it gives the time on the CPU's clock.
    double gpuToCpu_ = 0;
    std::deque<Running> inFlight_;
    std::vector<Query> spareQueries_;
};

} // namespace txs::gl
