#pragma once

#include "document/profile.hpp"
#include "document/projection.hpp"
#include "viewer/background/measurement.hpp"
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
void projectFrames(Session& session, document::ProjectionKind kind);
void runProfile(Session& session);

} // namespace txs::viewer
