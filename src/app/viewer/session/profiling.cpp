#include "viewer/session/profiling.hpp"

#include <algorithm>
#include <vector>

#include "gl/plumbing/errors.hpp"
#include "viewer/background/profiler.hpp"
#include "viewer/session/session.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {

PassQuestions passQuestions(const Session& session) {
    const Profiling& profiling = session.profiling;
    // Two sets of repeats would disturb each other.
    const bool free = profiling.task.expired();
    const bool shown = free && session.showsPanel("Profile");
    return {.timed = shown || (free && session.settings.timings),
            .detailed = shown,
            .sideBySide = shown && profiling.sideBySide,
            .sweep = shown && profiling.sweep,
            .picture = session.look.layout == Layout::Single ? profiling.picture : ""};
}

void runProfile(Session& session) {
    if (const Frame& frame = *session.work.frame(); frame.pyramid) {
        throw Error(frame.whyNot("a profile"));
    }
    session.showPanel("Profile");
    if (!session.profiling.task.expired()) {
        return;
    }
    const ProfileSubject subject{session.work.stack->inputs(), session.work.stack->frame(),
                                 session.work.wholeRecipe(),   session.work.document().regions(),
                                 session.live.request.columns, session.options.textureLimit,
                                 session.options.threads};
    session.work.stack->playing = false;
    session.profiling.latest.reset();
    session.profiling.task = session.tasks.start(
        "Profiling",
        [&session, subject, context = session.host.shareContext()](Task& task) -> Task::Finish {
            const std::shared_ptr<void> current = context();
            gl::enableDebugOutput();
            return [&session, profile = profileTrip(subject, task)] {
                session.profiling.latest = profile;
            };
        });
}

void stepThroughPasses(Session& session, int direction) {
    std::vector<std::string> names{""};
    for (const engine::PassRow& row : session.live.results->passes.rows) {
        if (row.hasPicture) {
            names.push_back(row.name);
        }
    }
    const auto count = std::ssize(names);
    const auto present =
        (std::ranges::find(names, session.profiling.picture) - names.begin()) % count;
    session.profiling.picture = *(names.begin() + (present + count + direction) % count);
    setLayout(session, Layout::Single);
}

void goToNextFault(Session& session) {
    Profiling& profiling = session.profiling;
    const Results& results = *session.live.results;
    const auto& faults = results.passes.faults;
    if (!faults || faults->empty()) {
        session.notices.post(Severity::Done, faults ? "No pass has a fault"
                                             : results.passes.checkable
                                                 ? "The passes have not been checked yet"
                                                 : "No step is a shader or gives floats");
        return;
    }
    const bool again = profiling.faults.lock() == faults && !profiling.picture.empty();
    profiling.fault = again ? (profiling.fault + 1) % faults->size() : 0;
    profiling.faults = faults;
    const engine::Fault& fault = faults->at(profiling.fault);
    profiling.picture = fault.pass;
    setLayout(session, Layout::Single);
    const Span first = fault.onFrame().spans.front();
    document::View& view = session.look.view;
    // Large enough for a float's digits.
    view.closeIn({first.begin + 0.5, first.y + 0.5}, ui::px(88), view.canvasCentre());
}

} // namespace txs::viewer
