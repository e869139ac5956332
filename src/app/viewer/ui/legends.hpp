#pragma once

#include "core/timeline.hpp"
#include "document/display.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {

// The names and colours that mean the same on the canvas and in every panel.

/// The display's colours, from left to right.
void drawColorRamp(ImDrawList& list, ImVec2 from, ImVec2 to, const document::Display& display);

/// Its label's name; "R", "G", "B" and "A"; or else the channel's number.
std::string channelName(const ImageFormat& format, int channel,
                        std::span<const ChannelLabel> labels);
/// Light enough to read on a panel or a tag.
std::uint32_t lightened(std::uint32_t color);
/// Likewise, of its colour in a composite.
std::uint32_t legibleColor(const document::Display& display, const ImageFormat& format,
                           int channel);
ImU32 channelColor(const ImageFormat& format, int channel);
ImU32 stageColor(StageKind stage);

} // namespace txs::viewer
