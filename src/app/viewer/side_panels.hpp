#pragma once

#include <span>

#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// One of the panels beside the canvas. Its command, its button and its place follow from this.
struct SidePanel {
    /// Of its command: its name, then " panel".
    std::string_view label{};
    std::string_view keys{};
    ui::Icon icon{};
    Panel (*make)(Session&, Actions&) = nullptr;
    /// Whether it has something to show. If null, it opens only when it is asked for.
    bool (*filled)(const Session&) = nullptr;
    /// Its side, when there are panels on both.
    bool left = false;
    /// It holds a list, which takes the height that the others leave.
    bool list = false;
    /// The height that it takes before older panels get any, if its controls are many.
    float ample = 0;
    /// All the height that a short list needs, or else 0.
    float (*most)(const Session&) = nullptr;

    [[nodiscard]] std::string_view name() const { return label.substr(0, label.rfind(' ')); }
};

/// From the top down.
std::span<const SidePanel> sidePanels();

} // namespace txs::viewer
