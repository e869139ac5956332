#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "cpu/device.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/background/large/treated_levels.hpp"
#include "viewer/background/tasks.hpp"

// A large frame's figures, which are always of full resolution. Each is the work of a Task, whose
// progress follows the pixels that are read. All throw Cancelled if the task is.

namespace txs::viewer {

struct ExactRegion {
    /// The shape that they are of.
    std::shared_ptr<const Region> region{};
    /// Null if it was cancelled, or failed.
    std::shared_ptr<const Statistics> statistics{};
    std::shared_ptr<const FurtherFigures> further{};
};
using ExactRegions = std::map<document::RegionId, ExactRegion>;

/// Those that are known so far.
struct ExactFigures {
    std::shared_ptr<const ExactRegions> regions = std::make_shared<ExactRegions>();
    std::shared_ptr<const Statistics> whole{};
    /// They have no findings until those have been measured.
    std::shared_ptr<const ObjectFigures> objects{};
    std::shared_ptr<const LineProfile> line{};
    bool operator==(const ExactFigures&) const = default;
};

/// With the request's objects, if they have been found.
Treatment treatmentOf(const Request& request, const FoundObjects* objects);
/// Whether two regions have the same figures.
bool measureAlike(const Region& a, const Region& b);

/// All that figures depend on, but for what they are of.
struct ExactSubject {
    std::shared_ptr<const Frame> frame{};
    Treatment treatment{};
    /// The regions that are measured stand in for the zones, as no other changes their pixels.
    bool ownZones = true;
    std::optional<PixelSize> pixelSize{};
    bool operator==(const ExactSubject&) const = default;
};

measures::Findings measureExactly(const ExactSubject& subject, std::span<const Region> regions,
                                  const measures::Columns& columns, device::Device& device,
                                  Task& task);
Statistics measureWholeExactly(const ExactSubject& subject, device::Device& device, Task& task);
/// The picture has `windows`, and is valid during the call.
void useExactResult(const ExactSubject& subject, device::Device& device, Task& task,
                    const std::function<void(const engine::Picture&, const engine::Ground&)>& use);
LineProfile profileExactly(const ExactSubject& subject, const Mark& line, device::Device& device,
                           Task& task);

/// Tells a task of the windows that are read for it. Threads may share it.
class ReadingMeter {
public:
    void start(Task& task, std::int64_t expectedPixels);
    void note(const Rect& window);

private:
    Task* task_ = nullptr;
    double expected_ = 1;
    std::atomic<std::int64_t> read_ = 0;
};

/// About how many pixels are read to find objects in that many.
std::int64_t pixelsToSearch(const Frame& frame, const std::vector<Rect>& boxes);

/// Keeps the stages of finding one frame's objects from one task to the next, which never overlap.
class ObjectSearch {
public:
    ObjectSearch(const std::shared_ptr<const Frame>& frame, int threads);

    /// `device` runs the request's chain.
    std::shared_ptr<const FoundObjects> find(Request request, device::Device& device, Task& task);

private:
    ReadingMeter meter_;
    cpu::Device host_;
    std::shared_ptr<Frame> frame_;
    ObjectStages stages_;
};

} // namespace txs::viewer
