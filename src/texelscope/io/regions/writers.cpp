#include "io/regions/writers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "core/parse_number.hpp"
#include "core/rasterize.hpp"
#include "core/shape.hpp"
#include "io/regions/joined_rings.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

bool hasRings(const Region& region) {
    return std::ranges::any_of(region.parts, [](const Part& part) { return !part.rings.empty(); });
}

bool keepsPixelsUnder(FillRule rule, const Region& region, const RegionSet& set) {
    return region.rule == rule || !hasRings(region) ||
           pixelsOf(region, set) == pixelsOf({.rule = rule, .parts = region.parts}, set);
}

bool isPlainPolygon(const Part& part) {
    return !part.bitmap && part.rings.size() == 1 && part.rings[0].size() >= 3;
}

void noteLoss(bool lost, std::string_view what, const RegionFormat& format, Losses& losses) {
    if (lost) {
        losses.add(
            fmt::format("left out the {} of {{}}: {} has no place for it", what, format.title));
    }
}

void noteUnheldChange(const Region& before, const Region& after, const RegionFormat& format,
                      Losses& losses) {
    noteLoss(!format.holds.colours && after.color != before.color, "colour", format, losses);
    noteLoss(!format.holds.positions && after.position != before.position, "stack position", format,
             losses);
}

void noteUnheldNew(std::span<const Region> regions, std::span<const Mark> marks,
                   const RegionFormat& format, Losses& losses) {
    for (const Region& region : regions) {
        noteUnheldChange({}, region, format, losses);
        noteLoss(!format.holds.identity && region.identity.crowd, "crowd flag", format, losses);
    }
    if (!format.holds.marks) {
        losses.add(
            fmt::format("left out {{}} with no area: {} holds no lines or points", format.title),
            marks.size(), "shape");
        return;
    }
    for (const Mark& mark : marks) {
        noteLoss(!format.holds.positions && mark.position != StackPosition{}, "stack position",
                 format, losses);
    }
}

} // namespace

void Losses::add(std::string wording, std::size_t count, std::string_view noun) {
    const auto found = std::find_if(losses_.begin(), losses_.end(),
                                    [&](const Loss& loss) { return loss.wording == wording; });
    if (found != losses_.end()) {
        found->count += count;
    } else if (count > 0) {
        losses_.push_back({std::move(wording), noun, count});
    }
}

void Losses::addRedrawn(const Region& region, const RegionFormat& format,
                        std::string_view storedAs) {
    add(fmt::format("kept the pixels of {{}} as {}, but not the vertices: {}'s polygons would give "
                    "other pixels, or cannot hold such a shape",
                    storedAs, format.title),
        hasRings(region) ? 1 : 0);
}

std::vector<std::string> Losses::lines(const std::string& path) const {
    std::vector<std::string> lines;
    lines.reserve(losses_.size());
    for (const Loss& loss : losses_) {
        std::string wording = loss.wording;
        wording.replace(wording.find("{}"), 2, counted(loss.count, loss.noun));
        lines.push_back(fmt::format("{}: {}", path, wording));
    }
    return lines;
}

std::map<std::string, std::string> Writing::classFiles() const {
    std::map<std::string, std::string> files;
    for (const auto& [key, list] : yoloClasses) {
        if (list.hasGrown()) {
            files[list.path()] = list.bytes();
        }
    }
    return files;
}

bool hasForeignNumbers(const RegionFormat* format, const RegionOptions& options) {
    return format == &yoloFormat() ? options.numbers == NumberLayout::Corners ||
                                         options.numbers == NumberLayout::CornerAndSize
                                   : options.fractions;
}

double lineWidthIn(const JsonObject& object) {
    const JsonValue value = object[lineWidthKey];
    const double width =
        value.isArray() || value.isObject() ? 0 : parseNumber(value.text()).value_or(0);
    return width > 0 && width < limits::coordinate ? width : 0;
}

void setLineWidth(JsonEdit& object, const Mark& before, const Mark& after) {
    if (after.width != before.width) {
        after.width > 1 ? object.set(lineWidthKey, after.width) : object.remove(lineWidthKey);
    }
}

void putWithList(std::string_view file, std::string_view key, std::size_t count,
                 const std::function<Json(std::size_t)>& item, const Put& put) {
    constexpr std::size_t block = 1 << 20;
    const std::string opener = fmt::format("\n  \"{}\": [", key);
    const std::size_t inside = file.find(opener) + opener.size();
    std::string text(file.substr(0, inside));
    for (std::size_t index = 0; index < count; ++index) {
        text.append(index == 0 ? "\n    " : ",\n    ").append(item(index).text());
        if (text.size() > block) {
            put(text);
            text.clear();
        }
    }
    put(text.append(count > 0 ? "\n  " : "").append(file.substr(inside)));
}

void noteUnheld(const Revision& revision, const RegionFormat& format, Losses& losses) {
    noteUnheldNew(revision.added, revision.addedMarks, format, losses);
    for (const Change& change : revision.changes) {
        if (change.after) {
            noteUnheldChange(change.before, *change.after, format, losses);
        }
    }
}

void noteUnheld(const RegionSet& added, const RegionFormat& format, Losses& losses) {
    noteUnheldNew(added.regions, added.marks, format, losses);
}

SpanMask pixelsOf(const Region& region, const RegionSet& set) {
    return rasterize(region, set.imageSize ? Rect::of(*set.imageSize) : pixelBounds(region));
}

bool isBox(const Region& region) {
    const std::optional<Shape> shape = shapeOf(region);
    return shape && shape->kind == Shape::Kind::Rectangle;
}

Shape boxUnder(FillRule rule, const Region& box, const Writing& writing) {
    const Shape shape = *shapeOf(box);
    const bool byArea = rule != FillRule::OpenCv && box.rule != FillRule::OpenCv;
    if (rule == box.rule || (byArea && (!writing.keepPixels || keepsPixelsUnder(rule, box, {})))) {
        return shape;
    }
    Rect pixels = extentOf(box, pixelBounds(box).grown(1)).bounds;
    if (pixels.empty()) {
        return shape;
    }
    // The `opencv` rule includes the far sides.
    pixels.width -= rule == FillRule::OpenCv ? 1 : 0;
    pixels.height -= rule == FillRule::OpenCv ? 1 : 0;
    return Shape::over(shape.kind, pixels);
}

std::optional<std::vector<Part>> partsFor(const RegionFormat& format, const Region& region,
                                          const RegionSet& set, const Writing& writing) {
    if (isBox(region) && region.rule != format.rule) {
        return std::vector{shapePart(boxUnder(format.rule, region, writing), format.rule)};
    }
    return !writing.keepPixels || keepsPixelsUnder(format.rule, region, set)
               ? std::optional(region.parts)
               : std::nullopt;
}

void noteChangedPixels(const RegionFormat& format, const Region& region, const RegionSet& set,
                       Losses& losses) {
    if (!isBox(region) && !keepsPixelsUnder(format.rule, region, set)) {
        losses.add(
            fmt::format("kept the vertices of {{}}, whose edges have other pixels under {}'s "
                        "{} rule; --keep-pixels traces the pixels instead",
                        format.title, toString(format.rule)));
    }
}

std::optional<Part> withoutHoles(const Part& part, FillRule rule, const RegionSet& set) {
    if (part.bitmap || part.rings.size() < 2) {
        return isPlainPolygon(part) ? std::optional(part) : std::nullopt;
    }
    const Region joined = Region::polygon(joinedRings(part.rings), rule);
    return isPlainPolygon(joined.parts[0]) &&
                   pixelsOf(joined, set) == pixelsOf({.rule = rule, .parts = {part}}, set)
               ? std::optional(joined.parts[0])
               : std::nullopt;
}

Size neededSize(const RegionSet& set, std::string_view format) {
    if (!set.imageSize) {
        throw Error(fmt::format("{} needs the image's size; name the image with --like", format));
    }
    return *set.imageSize;
}

} // namespace txs::io::region_io
