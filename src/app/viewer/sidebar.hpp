#pragma once

#include "document/panel_states.hpp"
#include "viewer/side_panels.hpp"

namespace txs::viewer {

/// The open side panels, in a column or two, each under a heading that folds it.
class Sidebar {
public:
    Sidebar(Session& session, Actions& actions);

    /// Opens the panels that have gained something to show, and closes those that have lost it.
    void follow();
    [[nodiscard]] bool occupies(bool left) const { return !openOn(left).empty(); }
    /// One side's column, in the current window.
    void draw(bool left);
    /// True once after a panel's content has changed its height, which the next layout mends.
    bool takeResize();

private:
    struct Section {
        const SidePanel* kind = nullptr;
        Panel panel{};
        /// Of its content, when that was last drawn.
        int height = 0;
    };

    [[nodiscard]] std::vector<std::size_t> openOn(bool left) const;
    void drawHeading(std::string_view name, bool first);
    void drawContent(Section& section, int height);

    Session& session_;
    std::vector<Section> sections_;
    bool resized_ = false;
};

} // namespace txs::viewer
