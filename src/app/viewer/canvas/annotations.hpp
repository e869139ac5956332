#pragma once

#include "viewer/canvas/pixel_probe.hpp"
#include "viewer/session/session.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {

// What is drawn over the picture with ImGui's lists. None of it takes a click.

/// Once the pixels are large enough to hold them.
void drawPixelValues(ImDrawList& list, const Session& session, PixelProbe& probe);
void drawRegionNames(ImDrawList& list, const Session& session, document::RegionId hovered);
void drawHandles(ImDrawList& list, const Session& session, double reach);
/// The shape in progress, and what a press would do.
void drawDraft(ImDrawList& list, const Session& session,
               const std::optional<document::Hover>& hover);
void drawDivider(ImDrawList& list, const Session& session);
void drawColorBar(ImDrawList& list, const Session& session);
void drawTimings(ImDrawList& list, const Session& session);

} // namespace txs::viewer
