#pragma once

#include "viewer/canvas/pixel_probe.hpp"
#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// The pixel under the pointer, what the tool does, work in progress, and the zoom.
class StatusBar {
public:
    void draw(Session& session, const std::optional<Rect>& pixel);

private:
    void drawPixel(const Session& session, const Rect& pixel);

    PixelProbe probe_;
};

} // namespace txs::viewer
