#pragma once

#include "viewer/background/scores.hpp"
#include "viewer/canvas/scene.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {

// What the canvas shows while side B is regions.

void colorErrors(Scene& scene, const FrameScore& score);
/// True regions have theirs above them, and found ones below, with their scores. Those that hold
/// the pixel `under` the pointer come first, with their IoU, and without `all` alone.
void drawScoredNames(ImDrawList& list, const document::View& view, const FrameScore& score,
                     bool all, const Rect& under);
void drawScoreLegend(ImDrawList& list, const document::View& view, const FrameScore& score);

} // namespace txs::viewer
