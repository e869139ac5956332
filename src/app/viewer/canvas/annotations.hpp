#pragma once

#include "document/tools.hpp"
#include "viewer/canvas/pixel_probe.hpp"
#include "viewer/session/evaluation.hpp"
#include "viewer/session/look.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {

// What is drawn over the picture with ImGui's lists. None of it takes a click.

/// Once the pixels are large enough to hold them.
void drawPixelValues(ImDrawList& list, const Look& look, const Results& results, PixelProbe& probe);
void drawRegionNames(ImDrawList& list, const document::View& view, const document::Editor& editor,
                     bool all, document::RegionId hovered);
void drawHandles(ImDrawList& list, const document::View& view, const document::Editor& editor,
                 double reach);
/// The shape in progress, and what a press would do.
void drawDraft(ImDrawList& list, const document::View& view, const document::Tools& tools,
               const std::optional<document::Hover>& hover);
void drawDivider(ImDrawList& list, const Look& look);
/// The name of the side on screen, and a box round the worst pixel.
void drawComparisonMarks(ImDrawList& list, const Look& look, const Results& results);
void drawColorBar(ImDrawList& list, const Look& look, const Results& results);

} // namespace txs::viewer
