#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/shape.hpp"
#include "io/paths.hpp"
#include "io/regions/outline.hpp"
#include "io/regions/text_patch.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

constexpr double stepsInSide = 1e8;

/// A fraction, in steps, that lands in the coordinate's pixel when it is multiplied out again.
double stepsTo(double coordinate, int side) {
    const double steps = std::round(coordinate / side * stepsInSide);
    return steps + std::floor(coordinate) - std::floor(steps / stepsInSide * side);
}

/// With a space before it. A box's centre may be half a step.
std::string fractionText(double steps) {
    std::string text = fmt::format(" {:.9f}", steps / stepsInSide);
    text.resize(std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1);
    return text;
}

/// The centre and the length of a box along one axis, whose ends read back in the same pixels.
std::array<std::string, 2> extentText(double low, double high, int side) {
    std::array<std::string, 2> text;
    double from = stepsTo(low, side);
    double to = stepsTo(high, side);
    for (int attempt = 0; attempt < 3; ++attempt) {
        text = {fractionText((from + to) / 2), fractionText(to - from)};
        const double centre = (from + to) / 2 / stepsInSide;
        const double length = (to - from) / stepsInSide;
        from += std::floor(low) - std::floor((centre - length / 2) * side);
        to += std::floor(high) - std::floor((centre + length / 2) * side);
    }
    return text;
}

std::string boxText(const Shape& box, Size size) {
    const auto across = extentText(std::clamp<double>(box.low.x, 0, size.width),
                                   std::clamp<double>(box.high.x, 0, size.width), size.width);
    const auto down = extentText(std::clamp<double>(box.low.y, 0, size.height),
                                 std::clamp<double>(box.high.y, 0, size.height), size.height);
    return across[0] + down[0] + across[1] + down[1];
}

std::string polygonText(const Ring& ring, Size size) {
    std::string text;
    for (const Point& vertex : ring) {
        text += fractionText(stepsTo(vertex.x, size.width)) +
                fractionText(stepsTo(vertex.y, size.height));
    }
    return text;
}

bool isBox(const Region& region) {
    const std::optional<Shape> shape = shapeOf(region);
    return shape && shape->kind == Shape::Kind::Rectangle;
}

/// Training tools refuse a label that leaves the image.
bool staysInside(const Region& region, Size size) {
    const Rect allowed{0, 0, size.width + 1, size.height + 1};
    return enclose(pixelBounds(region), allowed) == allowed;
}

/// The numbers of each of the region's lines.
std::vector<std::string> shapeTexts(const Region& region, bool asBox, const RegionSet& set,
                                    Losses& losses) {
    const Size size = *set.imageSize;
    std::vector<std::string> texts;
    const Region drawn{.parts =
                           partsFor(RegionFormat::Yolo, region, set).value_or(std::vector<Part>())};
    if (asBox && isBox(drawn) && !intersect(pixelBounds(drawn), Rect::of(size)).empty()) {
        return {boxText(shapeAround(drawn.parts[0], Shape::Kind::Rectangle), size)};
    }
    if (arePlainPolygons(drawn.parts) && staysInside(drawn, size)) {
        for (const Part& part : drawn.parts) {
            texts.push_back(polygonText(part.rings[0], size));
        }
        if (shapeOf(drawn)) {
            losses.add(isBox(drawn) ? "wrote {} as polygons: YOLO does not mix boxes with polygons"
                                    : "wrote {} as polygons: YOLO has none",
                       1, isBox(drawn) ? "rectangle" : "ellipse");
        }
    } else {
        losses.addRedrawn(region, RegionFormat::Yolo, "traced outlines");
        for (const Ring& ring : traceForOpenCv(pixelsOf(region, set))) {
            texts.push_back(polygonText(ring, size));
        }
    }
    if (texts.size() != 1) {
        losses.add(texts.empty()
                       ? "left out {} with no pixels in the image"
                       : "split {} into a line for each part: a YOLO line holds one polygon");
    }
    return texts;
}

/// Where a line's first `count` words end.
std::size_t afterWords(std::string_view line, std::size_t count) {
    std::size_t at = 0;
    for (; count > 0; --count) {
        at =
            std::min(line.find_first_of(" \t\r\n", line.find_first_not_of(" \t", at)), line.size());
    }
    return at;
}

/// The lines of one file, each with its ending.
class LabelLines {
public:
    LabelLines(std::string_view text, const Revision& revision, Writing& writing)
        : set_(revision.set), writing_(writing),
          classes_(
              writing.yoloClasses
                  .try_emplace(folderOf(set_.from.file), folderOf(set_.from.file), writing.editing)
                  .first->second),
          ending_(text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n") {
        while (!text.empty()) {
            const std::string_view before = text;
            takeLine(text);
            lines_.emplace_back(before.substr(0, before.size() - text.size()));
        }
        for (const std::string& name : writing.classes) {
            classes_.numberOf(YoloClassList::oneLine(name));
        }
        const std::vector<Region>& model = set_.regions.empty() ? revision.added : set_.regions;
        boxes_ = std::all_of(model.begin(), model.end(), isBox);
        if (boxes_ && !set_.regions.empty()) {
            const std::string_view first = lines_.at(set_.regions[0].origin - 1);
            // A confidence and a track id are two numbers at most.
            for (std::size_t words = 5; !trimmed(first.substr(afterWords(first, words))).empty();
                 ++words) {
                noKeypoints_ += " 0";
            }
            noKeypoints_ = noKeypoints_.size() > 4 ? noKeypoints_ : "";
        }
    }

    void apply(const Change& change) {
        std::string& line = lines_.at(change.index());
        if (!change.after) {
            line.clear();
            return;
        }
        const Region& before = change.before;
        const std::size_t classEnd = afterWords(line, 1);
        const std::string number =
            before.name == change.after->name ? line.substr(0, classEnd) : classText(*change.after);
        if (!isReshaped(before, *change.after)) {
            line = number + line.substr(classEnd);
            return;
        }
        const bool wasBox = before.parts.at(0).shape.has_value();
        // Keypoints, a confidence and a track id follow the shape.
        const std::string rest = line.substr(
            afterWords(line, 1 + (wasBox ? 4 : 2 * before.parts[0].rings.at(0).size())));
        line.clear();
        for (const std::string& shape : shapesOf(*change.after, wasBox)) {
            line += line.empty() || line.ends_with('\n') ? "" : ending_;
            line.append(number).append(shape).append(rest);
        }
    }

    void add(const Region& region) {
        const std::vector<std::string> shapes = shapesOf(region, boxes_);
        const std::string number = shapes.empty() ? "" : classText(region);
        for (const std::string& shape : shapes) {
            added_.append(number).append(shape).append(noKeypoints_).append(ending_);
        }
    }

    [[nodiscard]] std::string text() const {
        std::string all;
        for (const std::string& line : lines_) {
            all += line;
        }
        all += added_.empty() || all.empty() || all.ends_with('\n') ? "" : ending_;
        return all + added_;
    }

private:
    std::vector<std::string> shapesOf(const Region& region, bool asBox) {
        if (asBox && !isBox(region) && !noKeypoints_.empty()) {
            writing_.losses.add("wrote {} as boxes: a line with keypoints holds no polygon");
            return {
                boxText(Shape::over(Shape::Kind::Rectangle, pixelBounds(region)), *set_.imageSize)};
        }
        if (boxes_ && !isBox(region)) {
            writing_.losses.add(
                "wrote {} as polygons among boxes, which ultralytics does not train on");
        }
        return shapeTexts(region, asBox, set_, writing_.losses);
    }

    std::string classText(const Region& region) {
        const std::string name = YoloClassList::oneLine(region.name);
        writing_.losses.add("renamed {}: a class name is one line of text",
                            name != region.name ? 1 : 0);
        return std::to_string(classes_.numberOf(name));
    }

    const RegionSet& set_;
    Writing& writing_;
    YoloClassList& classes_;
    std::string_view ending_;
    std::vector<std::string> lines_;
    std::string added_;
    /// The file holds boxes alone.
    bool boxes_ = false;
    /// A zero for each of the numbers of a pose.
    std::string noKeypoints_;
};

} // namespace

std::string rewriteYolo(const Revision& revision, Writing& writing) {
    neededSize(revision.set, "YOLO");
    if (nameOf(revision.set.from.file) == "classes.txt") {
        throw Error("that name is for YOLO's list of classes; name the labels after their image");
    }
    noteUnheld(revision, RegionFormat::Yolo, writing.losses);
    return withText(revision.original, [&](std::string_view text) {
        LabelLines lines(text, revision, writing);
        for (const Change& change : revision.changes) {
            lines.apply(change);
        }
        for (const Region& region : revision.added) {
            lines.add(region);
        }
        return lines.text();
    });
}

} // namespace txs::io::region_io
