#pragma once

#include "document/profile.hpp"
#include "engine/projection.hpp"
#include "viewer/background/measurement.hpp"
#include "viewer/background/work_device.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

struct Session;

/// The latest "Measure all".
struct Measuring {
    std::shared_ptr<Measurement> latest;
    std::weak_ptr<Task> task;
    /// It reached its end.
    bool whole = false;
    bool showPlot = false;
    double startedAt = 0;
    /// Of its table.
    measures::Columns columns;
    /// Of the labels that it measured, where each image has its own.
    std::uint64_t labelsRevision = 0;

    /// 0 unless it is running.
    [[nodiscard]] double secondsRunning() const {
        return task.expired() ? 0 : nowSeconds() - startedAt;
    }

    /// Whether it was of the present regions and filters.
    [[nodiscard]] bool isCurrent(const Work& work) const;
    /// Forgets it. It stops, unless an export waits for it.
    void drop();
};

struct Profiling {
    std::optional<document::Profile> latest;
    std::weak_ptr<Task> task;
};

// These need an open image, and may throw.

/// `then` runs if it reaches its end, whatever is measured or opened meanwhile.
void measureAll(Session& session,
                const std::function<void(std::shared_ptr<const Measurement>)>& then = {});
void projectFrames(Session& session, engine::ProjectionKind kind);
/// A "Measure all" that is running starts again on it, unless an export waits for that.
void useDevice(Session& session, const WorkDevice& device);
void runProfile(Session& session);

} // namespace txs::viewer
