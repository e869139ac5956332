#pragma once

#include "core/geometry.hpp"

namespace txs::viewer {

struct Session;

// These need an open image, and may throw.

/// Starts finding objects, as they were last found, or stops.
void toggleObjects(Session& session);
/// Puts editable outlines in their place, as one step of undo.
void makeRegionsOfObjects(Session& session);
/// The wand: the object at that place becomes a region.
void pickObject(Session& session, Point at);

} // namespace txs::viewer
