#include "viewer/session/recovery.hpp"

#include <utility>

#include "core/error.hpp"
#include "document/paths.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

constexpr double autosaveSeconds = 1;

std::string autosaveRoot() {
    return document::stateFolder() + "/autosave";
}

} // namespace

bool autosaveIsDue(const Session& session) {
    const Recovery& recovery = session.recovery;
    return session.options.screenshot.empty() && recovery.writing.expired() && !session.quitting &&
           !session.tools.dragging() && recovery.writtenRevision != session.editor.revision() &&
           hasUnsavedWork(session);
}

void keepAutosave(Session& session) {
    Recovery& recovery = session.recovery;
    if (recovery.own && recovery.writing.expired() && !hasUnsavedWork(session)) {
        dropAutosave(session);
    }
    if (!autosaveIsDue(session) || nowSeconds() < recovery.nextWrite) {
        return;
    }
    recovery.writtenRevision = session.editor.revision();
    recovery.nextWrite = nowSeconds() + autosaveSeconds;
    try {
        if (!recovery.own) {
            recovery.own = document::Autosave::create(autosaveRoot());
        }
    } catch (const Error& error) {
        session.notices.post(Severity::Warning, std::string("Autosave is off. ") + error.what());
        recovery.nextWrite += 600;
        return;
    }
    recovery.writing = session.tasks.start(
        {},
        [autosave = recovery.own,
         work = document::UnsavedWork{currentProject(session), session.project.path}](Task&) {
            autosave->write(work);
            return nullptr;
        },
        true);
}

void dropAutosave(Session& session) {
    if (const auto own = std::exchange(session.recovery.own, nullptr)) {
        own->discard();
    }
    session.recovery.writtenRevision = 0;
}

void offerRecovery(Session& session) {
    Recovery& recovery = session.recovery;
    try {
        std::shared_ptr orphan = document::Autosave::adoptOrphan(autosaveRoot());
        recovery.offered = orphan ? orphan->read() : document::UnsavedWork{};
        recovery.orphan = std::move(orphan);
    } catch (const Error& error) {
        session.notices.post(Severity::Warning, error.what());
    }
}

void acceptRecovery(Session& session) {
    open(session, {.recovered = session.recovery.offered});
}

void declineRecovery(Session& session) {
    std::exchange(session.recovery.orphan, nullptr)->discard();
    offerRecovery(session);
}

} // namespace txs::viewer
