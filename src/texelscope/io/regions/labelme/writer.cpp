#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/outline.hpp"
#include "core/shape.hpp"
#include "io/image/image_writer.hpp"
#include "io/paths.hpp"
#include "io/regions/base64.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/labelme/labelme.hpp"
#include "io/regions/text_patch.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

/// In pixels. A larger region is written as traced polygons, which need no image of that size.
constexpr std::int64_t largestMaskShape = std::int64_t{1} << 26;

/// The geometry of one of LabelMe's shapes.
struct Outline {
    std::string type;
    Ring points;
    Json mask{};
    /// The part that it is, if it is written as drawn.
    std::optional<Part> part{};
};

Outline maskOutline(const SpanMask& pixels) {
    const Rect box = pixels.spans.empty() ? Rect{0, 0, 1, 1} : pixels.bounds();
    Image image = Image::zeros({box.width, box.height});
    for (const Span& span : pixels.spans) {
        std::uint8_t* row = image.view().row<std::uint8_t>(span.y - box.y);
        std::fill(row + (span.begin - box.x), row + (span.end - box.x), 1);
    }
    return {"mask",
            {{1.0 * box.x, 1.0 * box.y}, {box.right() - 1.0, box.bottom() - 1.0}},
            toBase64(encodePng(image.view()))};
}

Outline drawnOutline(const Part& part, Losses& losses) {
    const std::optional<Shape> shape = shapeOf(part);
    if (shape && shape->kind == Shape::Kind::Rectangle) {
        return {"rectangle", {shape->low, shape->high}, {}, part};
    }
    if (shape && std::abs(shape->width() - shape->height()) < 1e-6 &&
        part.rings[0].size() == shapePart(*shape, FillRule::OpenCv).rings[0].size()) {
        return {"circle", {shape->centre(), {shape->high.x, shape->centre().y}}, {}, part};
    }
    if (shape) {
        losses.add("wrote {} as polygons: LabelMe has circles only", 1, "ellipse");
    }
    return {"polygon", part.rings[0], {}, part};
}

std::vector<Outline> outlinesOf(const Region& region, const RegionSet& set, Writing& writing) {
    Losses& losses = writing.losses;
    std::vector<Outline> outlines;
    Region rest{.rule = region.rule, .parts = region.parts};
    if (const auto parts = partsFor(labelMeFormat(), region, set, writing)) {
        rest.parts.clear();
        for (const Part& part : *parts) {
            const std::optional<Part> plain = withoutHoles(part, FillRule::OpenCv, set);
            plain ? outlines.push_back(drawnOutline(*plain, losses)) : rest.parts.push_back(part);
        }
        // A mask is of the region's own pixels, unless the vertices beside it have the same.
        rest.rule = writing.keepPixels ? FillRule::OpenCv : region.rule;
    }
    if (!outlines.empty()) {
        noteChangedPixels(labelMeFormat(), region, set, losses);
    }
    if (rest.parts.empty() && !outlines.empty()) {
        return outlines;
    }
    losses.addRedrawn(rest, labelMeFormat(), "masks");
    const SpanMask pixels = pixelsOf(rest, set);
    if (pixels.bounds().area() <= largestMaskShape) {
        outlines.push_back(maskOutline(pixels));
        outlines.back().part = rest.parts.size() == 1 && rest.parts[0].bitmap
                                   ? std::optional(rest.parts[0])
                                   : std::nullopt;
    } else {
        for (Ring& ring : traceForOpenCv(pixels)) {
            outlines.push_back({"polygon", std::move(ring)});
        }
    }
    return outlines;
}

Json newShape(const std::string& label, const Outline& outline, const Json& group,
              const Identity& identity = {}) {
    Json::Members members{{"label", label},
                          {"points", ringJson(outline.points)},
                          {"group_id", group},
                          {"shape_type", outline.type},
                          {"flags", Json::object({})},
                          {"mask", outline.mask}};
    // labelme keeps the members that it does not know.
    std::ranges::move(identityMembers(identity), std::back_inserter(members));
    return Json::object(members);
}

/// Its diagonals are equal and halve each other.
bool isTurnedRectangle(const Ring& ring) {
    constexpr double tolerance = 1e-3;
    const auto apart = [](Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); };
    return ring.size() == 4 &&
           std::abs(apart(ring[0], ring[2]) - apart(ring[1], ring[3])) < tolerance &&
           apart({ring[0].x + ring[2].x, ring[0].y + ring[2].y},
                 {ring[1].x + ring[3].x, ring[1].y + ring[3].y}) < tolerance;
}

/// The "shapes" of a file.
class ShapeList {
public:
    ShapeList(const std::string& text, const Revision& revision, Writing& writing)
        : list_(text), json_(text), set_(revision.set), writing_(writing) {
        for (const Region& region : revision.added) {
            highestGroup_ = std::max(highestGroup_, groupFor(region.identity).value_or(0));
        }
        for (std::size_t index = 0; index < list_.size(); ++index) {
            const JsonObject shape = shapeAt(index);
            const std::string group = shape["group_id"].identifier();
            highestGroup_ = std::max(highestGroup_, idNumber(group));
            if (!group.empty() && !shape["points"].isEmpty() &&
                !isAnyOf(trimmed(shape["shape_type"].text()),
                         {"point", "points", "line", "linestrip"})) {
                groups_[{shape["label"].text(), group}].push_back(index);
            }
        }
    }

    void add(const Region& region) {
        const std::vector<Outline> outlines = outlinesOf(region, set_, writing_);
        Identity identity = region.identity;
        Json group;
        if (groupFor(identity) && groups_.try_emplace({region.name, identity.id}).second) {
            group = idJson(std::exchange(identity.id, {}));
        } else if (outlines.size() > 1) {
            group = ++highestGroup_;
        }
        for (const Outline& outline : outlines) {
            list_.append(newShape(region.name, outline, group, identity));
        }
    }

    void add(const Mark& mark) {
        if (mark.kind == Mark::Kind::Line) {
            JsonEdit shape(newShape(mark.name,
                                    {mark.points.size() == 2 ? "line" : "linestrip", mark.points},
                                    {})
                               .text());
            setLineWidth(shape, {}, mark);
            list_.append(shape.result());
            return;
        }
        for (const Point& point : mark.points) {
            list_.append(newShape(mark.name, {"point", {point}}, {}));
        }
    }

    void apply(const MarkChange& change) {
        if (change.after.empty()) {
            list_.remove(change.index());
            return;
        }
        const Mark& before = change.before.front();
        const Mark& after = change.after.front();
        JsonEdit shape(list_[change.index()]);
        if (after.name != before.name) {
            shape.set("label", after.name);
        }
        if (after.points != before.points) {
            shape.set("points", ringJson(after.points));
        }
        setLineWidth(shape, before, after);
        list_.set(change.index(), shape.result());
    }

    void apply(const Change& change) {
        const JsonObject first = shapeAt(change.index());
        const auto grouped = groups_.find({first["label"].text(), first["group_id"].identifier()});
        const std::vector<std::size_t> indices =
            grouped != groups_.end() ? grouped->second : std::vector{change.index()};
        if (!change.after) {
            for (const std::size_t index : indices) {
                list_.remove(index);
            }
            return;
        }
        const Region& after = *change.after;
        std::vector<Outline> outlines;
        // The shapes whose outlines are as they were.
        std::vector<bool> kept(indices.size(), !isReshaped(change.before, after));
        if (isReshaped(change.before, after)) {
            outlines = outlinesOf(after, set_, writing_);
            for (std::size_t at = 0; at < std::min(indices.size(), change.before.parts.size());
                 ++at) {
                const auto same =
                    std::find_if(outlines.begin(), outlines.end(), [&](const Outline& outline) {
                        return outline.part == change.before.parts[at];
                    });
                kept[at] = same != outlines.end();
                if (kept[at]) {
                    outlines.erase(same);
                }
            }
        }
        const bool needsGroup =
            grouped == groups_.end() && outlines.size() + (kept[0] ? 1U : 0U) > 1;
        highestGroup_ += needsGroup ? 1U : 0U;
        const auto revised = [&](std::size_t index, const Outline* outline) {
            JsonEdit shape(list_[index]);
            if (after.name != change.before.name) {
                shape.set("label", after.name);
            }
            if (needsGroup) {
                shape.set("group_id", highestGroup_);
            }
            if (outline != nullptr) {
                setOutline(shape, shapeAt(index), *outline);
            }
            return shape.result();
        };
        auto next = outlines.begin();
        for (std::size_t at = 0; at < indices.size(); ++at) {
            if (kept[at] || next != outlines.end()) {
                list_.set(indices[at], revised(indices[at], kept[at] ? nullptr : &*next++));
            } else {
                list_.remove(indices[at]);
            }
        }
        for (; next != outlines.end(); ++next) {
            list_.append(revised(indices[0], &*next));
        }
    }

    [[nodiscard]] Json result() const { return list_.result(); }

private:
    /// An instance's id is its group, if labelme can hold it as one.
    static std::optional<std::uint64_t> groupFor(const Identity& identity) {
        const std::optional<std::uint64_t> number = wholeId(identity.id);
        return number < std::uint64_t{1} << 53 ? number : std::nullopt;
    }

    [[nodiscard]] JsonObject shapeAt(std::size_t index) const {
        return JsonObject(json_.root()[index]);
    }

    static void setOutline(JsonEdit& shape, const JsonObject& old, const Outline& outline) {
        const std::string type = lowerCase(trimmed(old["shape_type"].text()));
        const bool fourCorners =
            outline.type == "rectangle" && type == "rectangle" && old["points"].size() == 4;
        shape.set("points",
                  ringJson(fourCorners ? rectangleRing(outline.points[0], outline.points[1])
                                       : outline.points));
        const bool stillTurned =
            isAnyOf(type, {"oriented_rectangle", "rotation"}) && isTurnedRectangle(outline.points);
        if (!stillTurned && outline.type != (type.empty() ? "polygon" : type)) {
            shape.set("shape_type", outline.type);
        }
        if (outline.type == "mask" || type == "mask") {
            shape.set("mask", outline.mask);
        }
    }

    JsonEdit list_;
    JsonDocument json_;
    const RegionSet& set_;
    Writing& writing_;
    /// The shapes with an area, by their label and group.
    std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> groups_;
    std::uint64_t highestGroup_ = 0;
};

std::string blankLabelMe(const RegionSet& set) {
    return jsonFile({{"version", "5.4.1"},
                     {"flags", Json::object({})},
                     {"shapes", Json::list({})},
                     {"imagePath", storedPath(set.imagePath, folderOf(set.from.file))},
                     {"imageData", nullptr},
                     {"imageHeight", set.imageSize ? Json(set.imageSize->height) : Json()},
                     {"imageWidth", set.imageSize ? Json(set.imageSize->width) : Json()}});
}

} // namespace

std::string rewriteLabelMe(const Revision& revision, Writing& writing) {
    noteUnheld(revision, labelMeFormat(), writing.losses);
    return withText(revision.original.empty() ? blankLabelMe(revision.set) : revision.original,
                    [&](std::string_view text) {
                        JsonEdit root(text);
                        ShapeList shapes(root["shapes"], revision, writing);
                        for (const Change& change : revision.changes) {
                            shapes.apply(change);
                        }
                        for (const MarkChange& change : revision.markChanges) {
                            shapes.apply(change);
                        }
                        for (const Region& region : revision.added) {
                            shapes.add(region);
                        }
                        for (const Mark& mark : revision.addedMarks) {
                            shapes.add(mark);
                        }
                        root.set("shapes", shapes.result());
                        return root.result().text();
                    });
}

} // namespace txs::io::region_io
