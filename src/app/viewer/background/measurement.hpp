#pragma once

#include <cstdio>
#include <mutex>

#include "document/document.hpp"
#include "document/series.hpp"
#include "engine/batch.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

struct Trace {
    /// 0 for the whole frame.
    document::RegionId region = 0;
    std::string name{};
    std::uint32_t color = 0;
    /// The mean of each channel in each frame.
    std::vector<document::Series> channels{};
};

/// One run of "Measure all": the traces for the plot, and the table.
class Measurement {
public:
    struct Traces {
        std::vector<engine::Position> positions{};
        std::vector<Trace> traces{};
        /// A guess, until the run has ended.
        std::size_t expectedFrames = 0;
    };

    /// Throws Error if there is no room for the table.
    explicit Measurement(document::Document subject);

    /// What was measured, with the sources of its shaders.
    [[nodiscard]] const document::Document& subject() const { return subject_; }

    /// On the task's thread. Returns a line about the inputs that failed, or nothing.
    std::string run(const engine::Job& job, int threads, Task& task);

    /// Calls `read` with the traces so far, from any thread.
    template <typename Read> void withTraces(const Read& read) const {
        const std::lock_guard lock(mutex_);
        read(traces_);
    }

    /// Once `run` has returned. Throws FileError.
    void writeTable(const std::string& path) const;

private:
    void add(const engine::FrameResult& frame);

    document::Document subject_;
    /// On disk, as a million frames' rows would not fit in memory.
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> table_;
    mutable std::mutex tableMutex_;
    mutable std::mutex mutex_;
    Traces traces_;
};

} // namespace txs::viewer
