#pragma once

#include "viewer/canvas/canvas.hpp"
#include "viewer/panels/chain_editor.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {

/// Places the panels round the canvas, and draws them. Until the user resizes one, the bars and
/// the side panels are symmetric, which puts the fitted image at the window's centre.
class Workspace {
public:
    Workspace(Session& session, Canvas& canvas, Actions& actions);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    /// Within an ImGui frame.
    void draw(Size window);

private:
    Session& session_;
    Canvas& canvas_;
    Actions& actions_;
    ChainEditor steps_;
    std::vector<ui::Tab> left_;
    std::vector<ui::Tab> right_;
    Panel display_;
    Panel plot_;
    Panel status_;
    Panel classPicker_;
    Panel fileDialog_;
};

} // namespace txs::viewer
