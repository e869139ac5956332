#include "document/crowd.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"

namespace txs::document {
namespace {

constexpr std::size_t mostOutlines = 4000;
// In the window's pixels.
constexpr double leastOutlinedSide = 16;
constexpr float leastRingSide = 3;
constexpr double grainSide = 5;
/// Outlines and names reach a little past their regions.
constexpr int viewMargin = 24;

/// Blends into the canvas's pixels. Positions are on the canvas.
class CrowdBrush {
public:
    CrowdBrush(Size size, std::vector<std::uint32_t>& pixels) : size_(size), pixels_(pixels) {}

    /// Spreads that many pixels' worth of regions over a box of at least one.
    void shade(float x, float y, float width, float height, float area, std::uint32_t color) {
        // Sparse cells must still show, and the picture must show through dense ones.
        constexpr float densest = 0.7F;
        const float halfWidth = std::max(width, 1.0F) / 2;
        const float halfHeight = std::max(height, 1.0F) / 2;
        const float alpha = std::clamp(area / (2 * halfWidth * halfHeight), 0.2F, densest);
        const auto covered = [](float from, float half) {
            return std::min(from + 0.5F, half) - std::max(from - 0.5F, -half);
        };
        paint(x, y, halfWidth, halfHeight, color, [&](float dx, float dy) {
            return alpha * covered(dx, halfWidth) * covered(dy, halfHeight);
        });
    }

    /// The ellipse in a box.
    void ring(float x, float y, float width, float height, std::uint32_t color) {
        const float radius = std::min(width, height) / 2;
        const float across = 2 * radius / width;
        const float down = 2 * radius / height;
        paint(x, y, width / 2 + 0.5F, height / 2 + 0.5F, color, [&](float dx, float dy) {
            const float u = dx * across;
            const float v = dy * down;
            const float outside = std::sqrt(u * u + v * v) - (radius - 0.5F);
            return std::max(1 - std::abs(outside), outside < 0 ? 0.18F : 0.0F);
        });
    }

private:
    template <typename Alpha>
    void paint(float x, float y, float halfWidth, float halfHeight, std::uint32_t color,
               const Alpha& alphaAt) {
        const auto edge = [](float at, int side) {
            return static_cast<int>(std::clamp(at, 0.0F, static_cast<float>(side)));
        };
        const int left = edge(x - halfWidth, size_.width);
        const int right = edge(x + halfWidth + 1, size_.width);
        const int bottom = edge(y + halfHeight + 1, size_.height);
        color |= 0xFF000000U;
        for (int row = edge(y - halfHeight, size_.height); row < bottom; ++row) {
            std::uint32_t* line = pixels_.data() + std::ptrdiff_t{row} * size_.width;
            for (int column = left; column < right; ++column) {
                const float alpha = alphaAt(static_cast<float>(column) + 0.5F - x,
                                            static_cast<float>(row) + 0.5F - y);
                const auto share = static_cast<std::uint32_t>(std::max(alpha, 0.0F) * 256);
                // Two channels at a time.
                const auto mixed = [&](unsigned shift) {
                    return ((color >> shift & 0xFF00FFU) * share +
                            (line[column] >> shift & 0xFF00FFU) * (256 - share)) &
                           0xFF00FF00U;
                };
                line[column] = mixed(0) >> 8U | mixed(8);
            }
        }
    }

    Size size_;
    std::vector<std::uint32_t>& pixels_;
};

int inImagePixels(double windowPixels, const View& view) {
    return static_cast<int>(std::min(windowPixels / view.imageZoom(), 4 * limits::coordinate));
}

} // namespace

Rect areaInView(const View& view) {
    constexpr double far = 2 * limits::coordinate;
    const Rect canvas = view.canvas().grown(viewMargin);
    const Point centre = view.toImage(view.canvasCentre());
    const Point top = view.toImage({view.canvasCentre().x, 1.0 * canvas.y});
    Point low = centre;
    Point high = centre;
    std::vector<Point> corners;
    for (const auto& [x, y] : {std::pair{canvas.x, canvas.y},
                               {canvas.right(), canvas.y},
                               {canvas.right(), canvas.bottom()},
                               {canvas.x, canvas.bottom()}}) {
        corners.push_back(view.toImage({1.0 * x, 1.0 * y}));
    }
    const auto turn = [&](Point a, Point b) {
        return (a.x - centre.x) * (b.y - centre.y) - (a.y - centre.y) * (b.x - centre.x);
    };
    for (std::size_t i = 0; i < corners.size(); ++i) {
        // With a perspective's horizon on the canvas, its corners no longer go round its centre.
        if (!(turn(corners[i], corners[(i + 1) % 4]) * turn(corners[0], top) > 0)) {
            low = {-far, -far};
            high = {far, far};
            break;
        }
        low = {std::min(low.x, corners[i].x), std::min(low.y, corners[i].y)};
        high = {std::max(high.x, corners[i].x), std::max(high.y, corners[i].y)};
    }
    const auto pixel = [](double at) {
        return static_cast<int>(
            std::floor(std::clamp(at, -2 * limits::coordinate, 2 * limits::coordinate)));
    };
    return Rect::between(pixel(low.x), pixel(low.y), pixel(high.x) + 1, pixel(high.y) + 1);
}

RegionsInView regionsInView(const Editor& editor, const View& view) {
    const std::shared_ptr<const ItemIndex>& index = editor.index();
    const Rect area = areaInView(view);
    RegionsInView seen{index->shownIn(area, 0, mostOutlines)};
    if (seen.outlined.size() <= mostOutlines) {
        return seen;
    }
    const int leastSide = inImagePixels(leastOutlinedSide, view);
    seen = {index->shownIn(area, leastSide), Crowd{index, leastSide}};
    if (editor.selection().size() <= mostOutlines) {
        for (const RegionId id : editor.selection()) {
            if (const Item* item = index->items().find(id); item != nullptr && item->shown()) {
                seen.outlined.push_back(item);
            }
        }
        std::ranges::sort(seen.outlined, {}, &Item::id);
        seen.outlined.erase(
            std::unique(seen.outlined.begin(), seen.outlined.end(),
                        [](const Item* a, const Item* b) { return a->id == b->id; }),
            seen.outlined.end());
    }
    return seen;
}

void paintCrowd(const Crowd& crowd, const View& view, std::vector<std::uint32_t>& pixels) {
    const Rect& canvas = view.canvas();
    pixels.assign(static_cast<std::size_t>(canvas.area()), 0);
    CrowdBrush brush(canvas.size(), pixels);
    const Transform toCanvas = view.windowTransform().then(Transform::shift(-canvas.x, -canvas.y));
    const auto zoom = static_cast<float>(view.imageZoom());
    const auto draw = [&](const Clump& clump) {
        const Rect& box = clump.box;
        const Point centre = toCanvas({box.x + box.width / 2.0, box.y + box.height / 2.0});
        if (!std::isfinite(centre.x + centre.y)) {
            return;
        }
        const auto x = static_cast<float>(centre.x);
        const auto y = static_cast<float>(centre.y);
        const float width = static_cast<float>(box.width) * zoom;
        const float height = static_cast<float>(box.height) * zoom;
        const std::uint32_t color = crowd.color.value_or(clump.color);
        if (std::min(width, height) >= leastRingSide &&
            clump.area == static_cast<float>(box.area())) {
            brush.ring(x, y, width, height, color);
        } else {
            brush.shade(x, y, width, height, clump.area * zoom * zoom, color);
        }
    };
    crowd.index->forEachClump(areaInView(view), crowd.leastSide, inImagePixels(grainSide, view),
                              draw);
}

} // namespace txs::document
