#pragma once

#include "document/projection.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {

// These need an open image, and are called through Session::attempt, as they may throw.

/// The recipe with its shaders' sources. Throws Error if one has not been agreed to.
Recipe runnableRecipe(const Session& session);

/// Whether the last "Measure all" was of the present regions and filters.
bool measurementIsCurrent(const Session& session);
/// `then` runs if it reaches its end.
void measureAll(Session& session, const std::function<void()>& then = {});
void projectFrames(Session& session, document::ProjectionKind kind);
void runProfile(Session& session);

} // namespace txs::viewer
