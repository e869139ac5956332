#pragma once

#include <optional>

#include "core/transform.hpp"

namespace txs::document {

/// Maps an image's positions to the window's pixels. Where filters move the image's pixels, the
/// canvas shows their result, and positions pass through that movement on their way.
class View {
public:
    /// While the picture is fitted, it stays so.
    void setBounds(const Rect& canvas, Size image);
    /// With no movement, the image itself is shown. What has been zoomed to stays in sight.
    void follow(const std::optional<Transform>& movement, Size result);
    [[nodiscard]] bool moves() const { return movement_.has_value(); }
    [[nodiscard]] Size shownSize() const { return movement_ ? result_ : image_; }
    /// The same view, for positions in the result.
    [[nodiscard]] View ofResult() const;
    /// One that shows the image unmoved, as nearly as it can where this one shows the result.
    [[nodiscard]] View unmoved() const;
    /// The same view, for positions in a level whose pixels are so many of the image's.
    [[nodiscard]] View ofLevel(double scale) const;
    [[nodiscard]] const Rect& canvas() const { return canvas_; }

    /// Window pixels for each pixel that is shown.
    [[nodiscard]] double zoom() const { return zoom_; }
    /// Likewise for the image's own, at the centre of the canvas.
    [[nodiscard]] double imageZoom() const;
    [[nodiscard]] Transform windowTransform() const;
    [[nodiscard]] Point toWindow(Point image) const;
    [[nodiscard]] Rect boxInWindow(const Rect& image) const;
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
    /// Brings a point of the result to that place in the window, at no less than this zoom.
    void closeIn(Point result, double zoom, Point place);
    void pan(Point windowPixels);

    bool operator==(const View&) const = default;

private:
    void show(const Rect& area, double share);
    [[nodiscard]] Point origin() const;

    Rect canvas_;
    Size image_;
    std::optional<Transform> movement_;
    Size result_;
    double zoom_ = 1;
    /// The shown point at the centre of the canvas.
    Point centre_;
    bool fitted_ = true;
};

} // namespace txs::document
