#pragma once

#include "engine/projection/projection.hpp"
#include "viewer/background/measurement.hpp"
#include "viewer/background/work_device.hpp"
#include "viewer/session/plotted.hpp"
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
    document::TraceChoice tableChoice;
    bool byPosition = false;
    /// Of a projection of all frames, and not of each.
    bool derived = false;
    /// Of the labels that it measured, where each image has its own.
    std::uint64_t labelsRevision = 0;

    /// What the plot makes of it. These stay when it is measured again.
    document::TraceChoice choice;
    bool inSeconds = true;
    Plotted plotted;

    [[nodiscard]] bool plotsSeconds() const { return inSeconds && !plotted.seconds().empty(); }
    /// The choice while the plot shows it. The table follows it then.
    [[nodiscard]] document::TraceChoice shownChoice() const {
        return showPlot && latest ? choice : document::TraceChoice{};
    }
    /// 0 unless it is running.
    [[nodiscard]] double secondsRunning() const {
        return task.expired() ? 0 : nowSeconds() - startedAt;
    }

    /// Whether it was of the present regions and filters.
    [[nodiscard]] bool isCurrent(const Work& work) const;
    /// Forgets it. It stops, unless an export waits for it.
    void drop();
};

// These need an open image, and may throw.

/// Reads the frames that the viewer moves through, and does nothing with them.
engine::Job readingJob(const Session& session);
/// What is on screen, with the recipe, the regions and the objects.
engine::Job jobOf(const Session& session);
/// Those of an exported table.
measures::Columns tableColumns(const Session& session);

/// `then` runs if it reaches its end, whatever is measured or opened meanwhile.
void measureAll(Session& session,
                const std::function<void(std::shared_ptr<const Measurement>)>& then = {});
/// Shows one picture of all frames of all inputs, and then calls `then`.
void projectFrames(Session& session, engine::ProjectionKind kind,
                   const std::function<void()>& then = {});
/// A "Measure all" that is running starts again on it, unless an export waits for that.
void useDevice(Session& session, const WorkDevice& device);

} // namespace txs::viewer
