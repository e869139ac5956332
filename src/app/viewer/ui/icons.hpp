#pragma once

#include <cstdint>

#include <imgui.h>

namespace txs::viewer::ui {

/// Drawn as lines, so they are sharp at any scale and need no font.
enum class Icon : std::uint8_t {
    Pointer,
    Polygon,
    Rectangle,
    Ellipse,
    Freehand,
    Line,
    Wand,
    Brush,
    Eraser,
    Knife,
    Objects,
    Curve,
    AddPart,
    Hole,
    Undo,
    Redo,
    Fit,
    Split,
    Eye,
    EyeShut,
    Close,
    Up,
    Down,
    Play,
    Pause,
    Previous,
    Next,
    Keyframe,
    Folder,
    File,
    Help,
    Search,
    Sliders,
    Compare,
    Frames,
    Table,
    Sum,
    Stopwatch,
    Contrast
};

void drawIcon(ImDrawList& list, Icon icon, ImVec2 centre, float size, ImU32 color);

} // namespace txs::viewer::ui
