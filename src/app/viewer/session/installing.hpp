#pragma once

#include "viewer/session/loading.hpp"

namespace txs::viewer {

/// Puts what has been read on screen, and asks about whatever does not fit the open work.
void install(Session& session, Loaded& loaded);
/// After `install`, for the project of an autosave.
void finishRecovering(Session& session, const Project& recovered);

} // namespace txs::viewer
