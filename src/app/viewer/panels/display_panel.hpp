#pragma once

#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// The histogram, the window, the channel and the colour map.
class DisplayPanel {
public:
    void draw(Session& session);

private:
    void dragWindow(document::Interval& window, document::Interval axis);

    /// The end of the window that a drag leaves where it is.
    double fixedEnd_ = 0;
};

} // namespace txs::viewer
