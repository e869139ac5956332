#pragma once

#include "viewer/session/session.hpp"

namespace txs::viewer {

// The actions behind the commands that change the document or the display.

void undo(Session& session);
void redo(Session& session);
/// Enter: closes the polygon, or takes the offer of recovered work.
void confirm(Session& session);
/// Esc: backs out of one thing at a time.
void escape(Session& session);
void deleteSelected(Session& session);
void duplicate(Session& session);
void rename(Session& session);
void toggleVisible(Session& session);
void switchRule(Session& session);
void toggleRole(Session& session, document::ShapeRole role);
/// True if the key was an arrow that nudged. In a stack, bare arrows step through the frames
/// unless a vertex is selected.
bool nudge(Session& session, const InputEvent& key);

void askForFilter(Session& session);
/// To the document's chain, or to side B's.
void addStep(Session& session, const FilterStep& step, bool toRival);
void switchStage(Session& session);
void toggleLimit(Session& session);
void toggleFill(Session& session, bool outside);
void toggleLayout(Session& session, Layout layout);
void pinRival(Session& session);

void zoomToSelection(Session& session);
void fullRange(Session& session);
void showChannel(Session& session, int channel);
void nextChannel(Session& session);
void nextColorMap(Session& session);

} // namespace txs::viewer
