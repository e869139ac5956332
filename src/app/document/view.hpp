#pragma once

#include "core/geometry.hpp"

namespace txs::document {

/// Maps image pixels to the window's pixels.
class View {
public:
    /// While the image is fitted, it stays so.
    void setBounds(const Rect& canvas, Size image);
    [[nodiscard]] const Rect& canvas() const { return canvas_; }

    /// Window pixels for each image pixel.
    [[nodiscard]] double zoom() const { return zoom_; }
    [[nodiscard]] Point toWindow(Point image) const;
    [[nodiscard]] Point toImage(Point window) const;
    [[nodiscard]] Point canvasCentre() const;
    /// The image's pixels that the canvas shows.
    [[nodiscard]] Rect visiblePixels() const;

    /// It has been neither zoomed nor panned since `fit`.
    [[nodiscard]] bool fitted() const { return fitted_; }

    void fit();
    /// Fills most of the canvas with this part of the image.
    void frame(const Rect& area);
    /// The image point under `anchor`, a point of the window, stays there.
    void setZoom(double zoom, Point anchor);
    /// Brings a point of the image to that place in the window, at no less than this zoom.
    void closeIn(Point image, double zoom, Point place);
    void pan(Point windowPixels);

    bool operator==(const View&) const = default;

private:
    void show(const Rect& area, double share);
    [[nodiscard]] Point origin() const;

    Rect canvas_;
    Size image_;
    double zoom_ = 1;
    /// The image point at the centre of the canvas.
    Point centre_;
    bool fitted_ = true;
};

} // namespace txs::document
