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

/// The display's colours, from left to right.
void drawColorRamp(ImDrawList& list, ImVec2 from, ImVec2 to, const document::Display& display);

/// "R", "G", "B" and "A", or else the channel's number.
std::string channelName(const ImageFormat& format, int channel);
ImU32 channelColor(const ImageFormat& format, int channel);
ImU32 stageColor(std::string_view stage);

} // namespace txs::viewer
