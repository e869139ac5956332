#pragma once

#include "document/editor.hpp"

/// Edits that join regions or part them. Each throws Error, and changes nothing, if it cannot be
/// done. A region keeps its identity, and a piece that is cut off gets a new one.
namespace txs::document {

// The one that was selected first changes. Only a merge removes the others.
void mergeSelected(Editor& editor);
void subtractSelected(Editor& editor);
void intersectSelected(Editor& editor);

// The largest piece stays the region. The others are new ones, and are selected.
/// It parts the selected regions that the path runs across or, if there are none, all such.
void cutRegions(Editor& editor, const Ring& path);
void separateSelected(Editor& editor);

} // namespace txs::document
