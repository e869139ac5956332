#pragma once

#include "viewer/session/session.hpp"

namespace txs::viewer {

bool autosaveIsDue(const Session& session);
void keepAutosave(Session& session);
/// At a clean exit.
void dropAutosave(Session& session);
/// Looks for work that a crash left.
void offerRecovery(Session& session);
void acceptRecovery(Session& session);
void declineRecovery(Session& session);

} // namespace txs::viewer
