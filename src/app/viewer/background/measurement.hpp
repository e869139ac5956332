#pragma once

#include <cstdio>
#include <map>
#include <mutex>

#include "document/document.hpp"
#include "document/series.hpp"
#include "document/traces.hpp"
#include "engine/batch/batch.hpp"
#include "engine/summary/summary.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

struct Trace {
    /// 0 for the whole frame, or for a class.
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
        std::vector<document::TracePlace> places{};
        std::vector<Trace> traces{};
        /// A guess, until the run has ended.
        std::size_t expectedFrames = 0;
        /// The places that are no gaps.
        std::size_t measuredFrames = 0;
    };

    /// `classes` is for images that have regions of their own: those of one name make one trace.
    /// Throws Error if there is no room for the table.
    Measurement(document::Document subject, std::shared_ptr<document::ClassShades> classes);

    [[nodiscard]] bool byClass() const { return byClass_; }
    /// The traces are numbers of objects: in each region that counts them, or else in all.
    [[nodiscard]] bool countsObjects() const {
        return subject_.setup.objects && (subject_.setup.perRegion || subject_.items.empty());
    }
    /// Each trace is the mean of one region of the table.
    [[nodiscard]] bool followsRegions() const { return !byClass_ && !subject_.setup.objects; }

    /// What was measured, with the sources of its shaders.
    [[nodiscard]] const document::Document& subject() const { return subject_; }

    /// The `origin` of each of the job's regions is its place in the subject, from 1.
    /// On the task's thread. Returns a line about the inputs that failed, or nothing.
    std::string run(const engine::Job& job, device::Device& device, Task& task);

    /// Calls `read` with the traces so far, from any thread.
    template <typename Read> void withTraces(const Read& read) const {
        const std::lock_guard lock(mutex_);
        read(traces_);
    }

    /// So far, with the regions pooled by name.
    [[nodiscard]] engine::Summary summary() const;

    /// Once `run` has returned. Throws FileError.
    void writeTable(const std::string& path) const;

private:
    void add(const engine::FrameResult& frame);
    /// One for each trace, of which it may start new ones.
    std::size_t traceOfClass(const std::string& name);
    std::vector<std::vector<float>> objectsIn(const engine::FrameResult& frame);
    std::vector<Statistics> poolByClass(const engine::FrameResult& frame);

    /// Of each trace in one frame, with NaN where it has none.
    [[nodiscard]] std::vector<std::vector<float>> valuesIn(const engine::FrameResult& frame);

    document::Document subject_;
    std::shared_ptr<document::ClassShades> classes_;
    bool byClass_;
    std::map<std::string, std::size_t> classTraces_;
    /// The place of the first frame of the stack that is being measured.
    std::size_t stackStart_ = 0;
    bool sliced_ = false;
    /// On disk, as a million frames' rows would not fit in memory.
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> table_;
    mutable std::mutex tableMutex_;
    mutable std::mutex mutex_;
    Traces traces_;
    engine::Summary summary_;
};

} // namespace txs::viewer
