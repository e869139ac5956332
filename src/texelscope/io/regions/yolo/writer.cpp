#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "core/convex.hpp"
#include "core/outline.hpp"
#include "core/shape.hpp"
#include "core/span_algebra.hpp"
#include "io/paths.hpp"
#include "io/regions/delimited.hpp"
#include "io/regions/joined_rings.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/label_move.hpp"
#include "io/regions/text_patch.hpp"
#include "io/regions/writers.hpp"
#include "io/regions/yolo/classes.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

constexpr double stepsInSide = 1e8;

/// A fraction, in steps, that lands in the coordinate's pixel when it is multiplied out again.
double stepsTo(double coordinate, int side) {
    const double steps = std::round(coordinate / side * stepsInSide);
    return steps + std::floor(coordinate) - std::floor(steps / stepsInSide * side);
}

/// With a space before it.
std::string fractionText(double steps) {
    std::string text = fmt::format(" {:.9f}", steps / stepsInSide);
    text.resize(std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1);
    return text;
}

/// The centre and the length of a box along one axis.
std::array<std::string, 2> extentText(double low, double high, int side) {
    return {fractionText((low + high) / 2 / side * stepsInSide),
            fractionText((high - low) / side * stepsInSide)};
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

/// Training tools refuse a label that leaves the image.
bool staysInside(const Region& region, Size size) {
    const Rect allowed{0, 0, size.width + 1, size.height + 1};
    return enclose(pixelBounds(region), allowed) == allowed;
}

/// The region's own vertices as one ring within the image. Nothing if that would lose pixels, as
/// where parts overlap, or if its pixels are to be kept and would change.
std::optional<Ring> drawnRing(const Region& region, const RegionSet& set, const Writing& writing) {
    const Region drawn{
        .parts = partsFor(yoloFormat(), region, set, writing).value_or(std::vector<Part>())};
    std::vector<Ring> rings;
    for (const Part& part : drawn.parts) {
        if (part.bitmap) {
            return std::nullopt;
        }
        rings.insert(rings.end(), part.rings.begin(), part.rings.end());
    }
    if (rings.size() > 1 &&
        !without(pixelsOf(drawn, set), pixelsOf(Region::polygon(joinedRings(rings)), set))
             .spans.empty()) {
        return std::nullopt;
    }
    for (Ring& ring : rings) {
        ring = staysInside(Region::polygon(ring), *set.imageSize) && writing.keepPixels
                   ? ring
                   : clippedRing(ring, cornersOf(Rect::of(*set.imageSize)));
    }
    Ring ring = joinedRings(std::move(rings));
    if (ring.size() < 3 ||
        (writing.keepPixels && pixelsOf(Region::polygon(ring), set) != pixelsOf(region, set))) {
        return std::nullopt;
    }
    return ring;
}

/// The numbers of each of the region's lines. It has several only if its pixels are to be kept.
std::vector<std::string> shapeTexts(const Region& region, bool asBox, const RegionSet& set,
                                    Writing& writing) {
    const Size size = *set.imageSize;
    Losses& losses = writing.losses;
    if (asBox && isBox(region) && !intersect(pixelBounds(region), Rect::of(size)).empty()) {
        return {boxText(boxUnder(FillRule::Center, region, writing), size)};
    }
    std::vector<Ring> rings;
    if (std::optional<Ring> ring = drawnRing(region, set, writing)) {
        noteChangedPixels(yoloFormat(), region, set, losses);
        if (shapeOf(region)) {
            losses.add(isBox(region) ? "wrote {} as polygons: YOLO does not mix boxes with polygons"
                                     : "wrote {} as polygons: YOLO has none",
                       1, isBox(region) ? "rectangle" : "ellipse");
        }
        rings.push_back(std::move(*ring));
    } else {
        rings = traceForOpenCv(pixelsOf(region, set));
        if (!rings.empty()) {
            losses.addRedrawn(region, yoloFormat(), "traced outlines");
        }
    }
    if (rings.empty()) {
        losses.add("left out {} with no pixels in the image");
    } else if (writing.keepPixels && rings.size() > 1) {
        losses.add("split {} into a line for each piece: one YOLO polygon would have other pixels");
    } else if (!writing.keepPixels && (rings.size() > 1 || region.parts.size() > 1)) {
        losses.add("joined the parts of {} by a thin line: a YOLO line holds one polygon");
        rings = {joinedRings(std::move(rings))};
    }
    std::vector<std::string> texts;
    std::ranges::transform(rings, std::back_inserter(texts),
                           [&](const Ring& ring) { return polygonText(ring, size); });
    return texts;
}

/// A name that is a number is one that no list has named.
std::optional<std::size_t> numberWantedBy(const RegionClass& each) {
    const std::optional<std::uint64_t> named = wholeId(each.name);
    return each.byPlace || each.id.empty() ? named : wholeId(each.id);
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

/// `rest` is what follows a line's box. A keypoint that is not seen, or leaves the frame, is zeros.
std::string withKeypointsMoved(std::string_view rest, const LabelMove& move, Losses& losses) {
    const YoloSet& pose = *move.yolo;
    const std::size_t size = std::max<std::size_t>(pose.keypointSize, 2);
    std::vector<std::string_view> points;
    while ((pose.keypointNumbers == 0 || points.size() * size < pose.keypointNumbers) &&
           !trimmed(rest.substr(afterWords(rest, size - 1))).empty()) {
        points.push_back(rest.substr(0, afterWords(rest, size)));
        rest.remove_prefix(points.back().size());
    }
    const bool swaps = move.mirrors() && pose.partners.size() == points.size() &&
                       std::ranges::all_of(
                           pose.partners, [&](std::size_t other) { return other < points.size(); });
    losses.add(
        "mirrored the keypoints of {} with no swap of sides: data.yaml has no flip_idx for them",
        move.mirrors() && !swaps ? 1 : 0);
    std::string text;
    for (std::size_t index = 0; index < points.size(); ++index) {
        const std::string_view point = points[swaps ? pose.partners[index] : index];
        const auto fraction = [&](std::size_t word) {
            const std::string_view upToIt = point.substr(0, afterWords(point, word + 1));
            return smallNumberIn(trimmed(upToIt.substr(afterWords(point, word)))).value_or(0);
        };
        const Point before{fraction(0) * move.from.width, fraction(1) * move.from.height};
        if (const std::optional<Point> there =
                before == Point{} ? std::nullopt : move.keypoint(before)) {
            text.append(polygonText({*there}, move.to)).append(point.substr(afterWords(point, 2)));
        } else {
            text += size == 2 ? " 0 0" : " 0 0 0";
        }
    }
    return text.append(rest);
}

/// The lines of one file, each with its ending.
class LabelLines {
public:
    LabelLines(std::string_view text, const Revision& revision, Writing& writing)
        : set_(revision.set), writing_(writing), classes_(yoloClassesFor(set_.from.file, writing)),
          ending_(text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n") {
        while (!text.empty()) {
            const std::string_view before = text;
            takeLine(text);
            lines_.emplace_back(before.substr(0, before.size() - text.size()));
        }
        const RegionSet* read = set_.from.move ? set_.from.move->before.get() : revision.read.get();
        const bool blank = lines_.empty() || read == nullptr || read->regions.empty();
        boxes_ = std::ranges::all_of(blank ? revision.added : read->regions, isBox);
        if (boxes_ && !blank) {
            const std::string_view first = lines_.at(read->regions[0].origin - 1);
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
        if (!isReshaped(before, *change.after) && !set_.from.move) {
            line = number + line.substr(classEnd);
            return;
        }
        const bool wasBox = before.parts.at(0).shape.has_value();
        // Keypoints, a confidence and a track id follow the shape.
        std::string rest = line.substr(
            afterWords(line, 1 + (wasBox ? 4 : 2 * before.parts[0].rings.at(0).size())));
        if (set_.from.move && set_.from.unread.contains("keypoints")) {
            rest = withKeypointsMoved(rest, *set_.from.move, writing_.losses);
        }
        line.clear();
        for (const std::string& shape : shapesOf(*change.after, wasBox)) {
            line += line.empty() || line.ends_with('\n') ? "" : ending_;
            line.append(number).append(shape).append(rest);
        }
    }

    void add(const Region& region) {
        const std::vector<std::string> shapes = shapesOf(region, boxes_);
        const std::string number = shapes.empty() ? "" : classText(region);
        const std::string tail = writing_.editing ? "" : tailText(region.identity);
        for (const std::string& shape : shapes) {
            added_.append(number).append(shape).append(noKeypoints_).append(tail).append(ending_);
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
        return shapeTexts(region, asBox, set_, writing_);
    }

    std::string classText(const Region& region) {
        const std::string name = YoloClassList::oneLine(region.name);
        writing_.losses.add("renamed {}: a class name is one line of text",
                            name != region.name ? 1 : 0);
        const std::string& id = region.identity.classId;
        const bool nameless = writing_.yoloNumbers && name == id && classes_.isListed(idNumber(id));
        std::string number = nameless ? id : std::to_string(classes_.numberOf(name));
        writing_.losses.add("gave the class of {} another number: its line in classes.txt, from 0",
                            !writing_.editing && !id.empty() && id != number ? 1 : 0);
        return number;
    }

    /// A prediction ends in its confidence, and a tracker's in its id too.
    std::string tailText(const Identity& identity) {
        const bool tracked = identity.score && writing_.tracked && wholeId(identity.id) > 0U;
        writing_.losses.add("left out the id of {}: YOLO has no place for it",
                            !tracked && !identity.id.empty() ? 1 : 0);
        return identity.score
                   ? fmt::format(" {}{}", *identity.score, tracked ? " " + identity.id : "")
                   : "";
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

YoloClassList& yoloClassesFor(const std::string& file, Writing& writing) {
    YoloClassList& list =
        writing.yoloClasses.try_emplace(folderOf(file), folderOf(file), writing.editing)
            .first->second;
    // Those that have a number take it before the others are given theirs.
    for (const bool numbered : {true, false}) {
        for (const RegionClass& each : writing.classes) {
            const std::optional<std::size_t> wanted = numberWantedBy(each);
            const bool nameless =
                writing.yoloNumbers && each.name == each.id && wanted && list.isListed(*wanted);
            if (wanted.has_value() == numbered && !nameless) {
                list.numberOf(YoloClassList::oneLine(each.name), wanted);
            }
        }
    }
    return list;
}

std::string rewriteYolo(const Revision& revision, Writing& writing) {
    neededSize(revision.set, "YOLO");
    if (nameOf(revision.set.from.file) == "classes.txt") {
        throw Error("that name is for YOLO's list of classes; name the labels after their image");
    }
    noteUnheld(revision, yoloFormat(), writing.losses);
    return withText(revision.original, [&](std::string_view text) {
        LabelLines lines(text, revision, writing);
        for (const Change& change : revision.changes) {
            lines.apply(change);
        }
        // Fractions of a frame that is only scaled stay as they are.
        if (const auto& move = revision.set.from.move; move && !move->onlyScales()) {
            auto after = revision.read->regions.begin();
            for (const Region& before : move->before->regions) {
                lines.apply({before, move->gone.contains(before.origin) ? std::nullopt
                                                                        : std::optional(*after++)});
            }
        }
        for (const Region& region : revision.added) {
            lines.add(region);
        }
        return lines.text();
    });
}

} // namespace txs::io::region_io
