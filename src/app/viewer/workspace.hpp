#pragma once

#include "viewer/canvas/canvas.hpp"
#include "viewer/session/session.hpp"
#include "viewer/sidebar.hpp"

namespace txs::viewer {

/// Places the panels round the canvas, and draws them.
class Workspace {
public:
    Workspace(Session& session, Canvas& canvas, Actions& actions);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    /// Within an ImGui frame.
    void draw(Size window);
    /// True once after a layout that the next one will mend.
    bool takeResize() { return sidebar_.takeResize(); }

private:
    void placeCanvas(const Rect& canvas, Size window);

    Session& session_;
    Canvas& canvas_;
    Actions& actions_;
    Sidebar sidebar_;
    Size window_;
    Panel palette_;
    Panel plot_;
    Panel status_;
    Panel classPicker_;
    Panel scaleDialog_;
    Panel optionsDialog_;
    Panel fileDialog_;
};

} // namespace txs::viewer
