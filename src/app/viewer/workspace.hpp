#pragma once

#include "viewer/canvas/canvas.hpp"
#include "viewer/panels/display_panel.hpp"
#include "viewer/panels/file_dialog.hpp"
#include "viewer/panels/frames_panel.hpp"
#include "viewer/panels/plot_panel.hpp"
#include "viewer/panels/region_table.hpp"
#include "viewer/panels/status_bar.hpp"

namespace txs::viewer {

/// Places the panels round the canvas, and draws them. Until the user resizes one, the bars and
/// the side panels are symmetric, which puts the fitted image at the window's centre.
class Workspace {
public:
    /// Within an ImGui frame.
    void draw(Session& session, Canvas& canvas, Size window);

private:
    void drawLeft(Session& session, Rect area);
    void drawRight(Session& session, const Rect& area);

    DisplayPanel display_;
    FramesPanel frames_;
    RegionTable regions_;
    PlotPanel plot_;
    StatusBar status_;
    FileDialog fileDialog_;
};

} // namespace txs::viewer
