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

void View::follow(const std::optional<Transform>& movement, Size result) {
    if (movement != movement_) {
        *this = unmoved();
        movement_ = movement;
        if (movement) {
            centre_ = (*movement)(centre_);
            zoom_ = allowedZoom(zoom_ * zoom_ / imageZoom());
        }
    }
    result_ = movement ? result : Size{};
    if (fitted_ || !std::isfinite(centre_.x + centre_.y + zoom_)) {
        fit();
    }
}

View View::ofResult() const {
    View plain = *this;
    plain.image_ = shownSize();
    plain.movement_.reset();
    return plain;
}

View View::unmoved() const {
    View plain = *this;
    plain.zoom_ = allowedZoom(imageZoom());
    plain.centre_ = movement_ ? movement_->inverse()(centre_) : centre_;
    plain.movement_.reset();
    return plain;
}

View View::ofLevel(double scale) const {
    View level = *this;
    level.image_ = {static_cast<int>(std::ceil(image_.width / scale)),
                    static_cast<int>(std::ceil(image_.height / scale))};
    if (movement_) {
        level.movement_ = Transform{{scale, 0, 0, 0, scale, 0, 0, 0, 1}}.then(*movement_);
    } else {
        level.zoom_ *= scale;
        level.centre_ = {centre_.x / scale, centre_.y / scale};
    }
    return level;
}

double View::imageZoom() const {
    if (!movement_) {
        return zoom_;
    }
    const Transform back = movement_->inverse();
    const Point at = back(centre_);
    const Point right = back({centre_.x + 1, centre_.y});
    const Point below = back({centre_.x, centre_.y + 1});
    return zoom_ / std::sqrt(std::abs((right.x - at.x) * (below.y - at.y) -
                                      (right.y - at.y) * (below.x - at.x)));
}

Point View::canvasCentre() const {
    return {canvas_.x + canvas_.width / 2.0, canvas_.y + canvas_.height / 2.0};
}

Point View::origin() const {
    const Point middle = canvasCentre();
    // On a whole window pixel, so that at 1:1 no sample falls between two pixels.
    return {std::round(middle.x - centre_.x * zoom_), std::round(middle.y - centre_.y * zoom_)};
}

Transform View::windowTransform() const {
    const Point zero = origin();
    const Transform shown{{zoom_, 0, zero.x, 0, zoom_, zero.y, 0, 0, 1}};
    return movement_ ? movement_->then(shown) : shown;
}

Point View::toWindow(Point image) const {
    return windowTransform()(image);
}

Rect View::boxInWindow(const Rect& image) const {
    constexpr int far = 1 << 28;
    return windowTransform().boxAround(image, 0, Rect::between(-far, -far, far, far));
}

Point View::toImage(Point window) const {
    const Point zero = origin();
    const Point shown{(window.x - zero.x) / zoom_, (window.y - zero.y) / zoom_};
    return movement_ ? movement_->inverse()(shown) : shown;
}

Rect View::visiblePixels() const {
    if (movement_) {
        return movement_->inverse().boxAround(ofResult().visiblePixels(), 0, Rect::of(image_));
    }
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
    show(Rect::of(shownSize()), 0.96);
    fitted_ = true;
}

void View::frame(const Rect& area) {
    show(movement_ ? movement_->boxAround(area, 0, Rect::of(result_)) : area, 0.7);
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

void View::closeIn(Point result, double zoom, Point place) {
    setZoom(std::max(zoom_, zoom), place);
    const Point now = ofResult().toWindow(result);
    pan({place.x - now.x, place.y - now.y});
}

void View::pan(Point windowPixels) {
    centre_ = {centre_.x - windowPixels.x / zoom_, centre_.y - windowPixels.y / zoom_};
    fitted_ = false;
}

} // namespace txs::document
