#include "document/view.hpp"

#include <cmath>

namespace txs::document {
namespace {

double allowedZoom(double zoom) {
    return std::clamp(zoom, 1.0 / 1024, 512.0);
}

} // namespace

void View::setBounds(const Rect& canvas, Size image) {
    canvas_ = canvas;
    image_ = image;
    if (fitted_) {
        fit();
    }
}

Point View::canvasCentre() const {
    return {canvas_.x + canvas_.width / 2.0, canvas_.y + canvas_.height / 2.0};
}

Point View::origin() const {
    const Point middle = canvasCentre();
    // On a whole window pixel, so that at 1:1 no sample falls between two pixels.
    return {std::round(middle.x - centre_.x * zoom_), std::round(middle.y - centre_.y * zoom_)};
}

Point View::toWindow(Point image) const {
    const Point zero = origin();
    return {zero.x + image.x * zoom_, zero.y + image.y * zoom_};
}

Point View::toImage(Point window) const {
    const Point zero = origin();
    return {(window.x - zero.x) / zoom_, (window.y - zero.y) / zoom_};
}

Rect View::visiblePixels() const {
    const Point low = toImage({1.0 * canvas_.x, 1.0 * canvas_.y});
    const Point high = toImage({1.0 * canvas_.right(), 1.0 * canvas_.bottom()});
    const auto within = [](double value, int end) {
        return static_cast<int>(std::clamp(value, 0.0, 1.0 * end));
    };
    return Rect::between(within(low.x, image_.width), within(low.y, image_.height),
                         within(std::ceil(high.x), image_.width),
                         within(std::ceil(high.y), image_.height));
}

void View::show(const Rect& area, double share) {
    if (!area.empty() && !canvas_.empty()) {
        zoom_ = allowedZoom(
            share * std::min(1.0 * canvas_.width / area.width, 1.0 * canvas_.height / area.height));
        centre_ = {area.x + area.width / 2.0, area.y + area.height / 2.0};
    }
}

void View::fit() {
    // The margin leaves room to click on the image's edge.
    show(Rect::of(image_), 0.96);
    fitted_ = true;
}

void View::frame(const Rect& area) {
    show(area, 0.7);
    fitted_ = false;
}

void View::setZoom(double zoom, Point anchor) {
    const Point middle = canvasCentre();
    const double change = 1 / zoom_ - 1 / allowedZoom(zoom);
    centre_ = {centre_.x + (anchor.x - middle.x) * change,
               centre_.y + (anchor.y - middle.y) * change};
    zoom_ = allowedZoom(zoom);
    fitted_ = false;
}

void View::closeIn(Point image, double zoom, Point place) {
    setZoom(std::max(zoom_, zoom), place);
    const Point now = toWindow(image);
    pan({place.x - now.x, place.y - now.y});
}

void View::pan(Point windowPixels) {
    centre_ = {centre_.x - windowPixels.x / zoom_, centre_.y - windowPixels.y / zoom_};
    fitted_ = false;
}

} // namespace txs::document
