#include "io/regions/image_drafts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/parse_number.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {

Draft& ImageDrafts::of(std::string_view image) {
    const auto [place, isNew] = places_.try_emplace(std::string(image), images.size());
    if (isNew) {
        images.push_back({.imagePath = withForwardSlashes(std::string(image))});
    }
    return images[place->second];
}

Part ImageDrafts::accepted(Part part) {
    charge(part.rings[0].size());
    std::for_each(part.rings[0].begin(), part.rings[0].end(), checkVertex);
    return part;
}

Part ImageDrafts::polygon(Ring ring) {
    return accepted(partOf(std::move(ring)));
}

Part ImageDrafts::box(Point corner, Point opposite, double degrees) {
    checkVertex(corner);
    checkVertex(opposite);
    return accepted(turnedPart(Shape::between(Shape::Kind::Rectangle, corner, opposite), degrees,
                               FillRule::Center));
}

Part ImageDrafts::ellipse(Point centre, Point u, Point v, FillRule rule) {
    const Point corner{centre.x + u.x + v.x, centre.y + u.y + v.y};
    checkVertex(corner);
    if ((u.y != 0 || v.x != 0) && (u.x != 0 || v.y != 0)) {
        return polygon(ellipseRing(centre, u, v));
    }
    return accepted(shapePart(
        Shape::between(Shape::Kind::Ellipse, {centre.x - u.x - v.x, centre.y - u.y - v.y}, corner),
        rule));
}

Part ImageDrafts::ellipse(Point centre, Point radii, double radians, FillRule rule) {
    const Point along{std::cos(radians), std::sin(radians)};
    return ellipse(centre, {radii.x * along.x, radii.x * along.y},
                   {-radii.y * along.y, radii.y * along.x}, rule);
}

Part ImageDrafts::shape(std::span<const double> numbers, std::optional<NumberLayout> layout) {
    if (!layout) {
        throw Error("its numbers could be a box in several ways; say which with --shapes xywh, "
                    "xyxy or cxcywh");
    }
    if (layout == NumberLayout::Polygon) {
        return polygon(pairsOf(numbers));
    }
    if (numbers.size() != 4) {
        throw Error(fmt::format("it has {}, but a box has four; correct it",
                                counted(numbers.size(), "number")));
    }
    const Point first{numbers[0], numbers[1]};
    const Point second{numbers[2], numbers[3]};
    if (layout == NumberLayout::CentreAndSize) {
        return box({first.x - second.x / 2, first.y - second.y / 2},
                   {first.x + second.x / 2, first.y + second.y / 2});
    }
    return box(first, layout == NumberLayout::Corners
                          ? second
                          : Point{first.x + second.x, first.y + second.y});
}

Part insetBox(const Part& box) {
    if (!box.shape || box.shape->kind != Shape::Kind::Rectangle) {
        return box;
    }
    const auto [kind, low, high] = *box.shape;
    return shapePart(Shape::between(kind, {low.x + 0.5, low.y + 0.5}, {high.x - 0.5, high.y - 0.5}),
                     FillRule::OpenCv);
}

Ring pairsOf(std::span<const double> numbers) {
    if (numbers.empty() || numbers.size() % 2 != 0) {
        throw Error(fmt::format("it has {}, but a polygon has a y for every x; correct it",
                                counted(numbers.size(), "number")));
    }
    Ring ring;
    for (std::size_t index = 0; index < numbers.size(); index += 2) {
        ring.push_back({numbers[index], numbers[index + 1]});
    }
    return ring;
}

std::vector<double> numbersIn(std::string_view text) {
    std::vector<double> numbers;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, text.find_first_of(",; \t\r\n[]()"));
        if (const std::optional<double> number = parseNumber(word)) {
            numbers.push_back(*number);
        } else if (!word.empty()) {
            throw Error(fmt::format("{} is not a number; correct it", excerpt(word)));
        }
        text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
    return numbers;
}

} // namespace txs::io::region_io
