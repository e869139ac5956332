#include "io/regions/writers.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/rasterize.hpp"
#include "core/shape.hpp"
#include "io/paths.hpp"
#include "io/regions/project_file.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

std::string newProject(const Revision& revision, Writing&) {
    const RegionSet& set = revision.set;
    return projectToText({.image = set.imagePath,
                          .imageSize = set.imageSize,
                          .regions = revision.added,
                          .marks = revision.addedMarks},
                         folderOf(set.from.file));
}

/// In the order of RegionFormat.
constexpr std::array<Format, 7> writtenFormats{{
    {"project", "a project", ".json", FillRule::OpenCv, newProject, true, true, true, true},
    {"labelme", "LabelMe", ".json", FillRule::OpenCv, rewriteLabelMe, false, false, true},
    {"coco", "COCO", ".json", FillRule::Coco, nullptr},
    {"yolo", "YOLO", ".txt", FillRule::OpenCv, rewriteYolo},
    {"geojson", "GeoJSON", ".geojson", FillRule::Center, rewriteGeoJson, true, true, true},
    {"imagej", "ImageJ", ".zip", FillRule::Center, rewriteImageJ, true, true, true, true},
    {"labels", "a label image", ".png", FillRule::OpenCv, rewriteLabelImage},
}};

} // namespace

const Format& formatOf(RegionFormat format) {
    return writtenFormats.at(static_cast<std::size_t>(format));
}

std::optional<RegionFormat> formatNamed(std::string_view name) {
    for (std::size_t index = 0; index < writtenFormats.size(); ++index) {
        if (sameWord(name, writtenFormats[index].name)) {
            return static_cast<RegionFormat>(index);
        }
    }
    return std::nullopt;
}

void Losses::add(std::string wording, std::size_t count, std::string_view noun) {
    const auto found = std::find_if(losses_.begin(), losses_.end(),
                                    [&](const Loss& loss) { return loss.wording == wording; });
    if (found != losses_.end()) {
        found->count += count;
    } else if (count > 0) {
        losses_.push_back({std::move(wording), noun, count});
    }
}

void Losses::addRedrawn(const Region& region, RegionFormat format, std::string_view storedAs) {
    if (std::all_of(region.parts.begin(), region.parts.end(),
                    [](const Part& part) { return part.rings.empty(); })) {
        return;
    }
    const Format& target = formatOf(format);
    const std::string cause =
        region.rule == target.rule
            ? fmt::format("{} polygons cannot hold such a shape", target.title)
            : fmt::format("{0} is read by the {1} rule; change to that rule (--rule {1}) to keep "
                          "the vertices instead",
                          target.title, toString(target.rule));
    add(fmt::format("kept the pixels of {{}} as {}, but not the vertices: {}", storedAs, cause));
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

void noteUnheld(const Revision& revision, RegionFormat format, Losses& losses) {
    const Format& target = formatOf(format);
    const auto lose = [&](bool lost, std::string_view what, std::string_view noun = "region") {
        if (lost) {
            losses.add(
                fmt::format("left out the {} of {{}}: {} has no place for it", what, target.title),
                1, noun);
        }
    };
    const auto note = [&](const Region& before, const Region& region) {
        lose(!target.colours && region.color != before.color, "colour");
        lose(!target.positions && region.position != before.position, "stack position");
    };
    for (const Region& region : revision.added) {
        note({}, region);
    }
    for (const Change& change : revision.changes) {
        if (change.after) {
            note(change.before, *change.after);
        }
    }
    if (!target.marks) {
        losses.add(
            fmt::format("left out {{}} with no area: {} holds no lines or points", target.title),
            revision.addedMarks.size(), "shape");
        return;
    }
    for (const Mark& mark : revision.addedMarks) {
        lose(!target.widths && mark.width > 0, "width", "line");
        lose(!target.positions && mark.position != StackPosition{}, "stack position");
    }
}

SpanMask pixelsOf(const Region& region, const RegionSet& set) {
    return rasterize(region, set.imageSize ? Rect::of(*set.imageSize) : pixelBounds(region));
}

std::optional<std::vector<Part>> partsFor(RegionFormat format, const Region& region,
                                          const RegionSet& set) {
    const FillRule rule = formatOf(format).rule;
    if (region.rule == rule) {
        return region.parts;
    }
    const SpanMask pixels = pixelsOf(region, set);
    if (pixels == pixelsOf({.rule = rule, .parts = region.parts}, set)) {
        return region.parts;
    }
    const std::optional<Shape> shape = shapeOf(region);
    if (!shape || shape->kind != Shape::Kind::Rectangle || pixels.spans.empty()) {
        return std::nullopt;
    }
    Rect box = pixels.bounds();
    // The `opencv` rule includes the far sides.
    box.width -= rule == FillRule::OpenCv ? 1 : 0;
    box.height -= rule == FillRule::OpenCv ? 1 : 0;
    return std::vector{shapePart(Shape::over(shape->kind, box), rule)};
}

bool isPlainPolygon(const Part& part) {
    return !part.bitmap && part.rings.size() == 1 && part.rings[0].size() >= 3;
}

bool arePlainPolygons(const std::vector<Part>& parts) {
    return !parts.empty() && std::all_of(parts.begin(), parts.end(), isPlainPolygon);
}

Size neededSize(const RegionSet& set, std::string_view format) {
    if (!set.imageSize) {
        throw Error(fmt::format("{} needs the image's size; name the image with --like", format));
    }
    return *set.imageSize;
}

} // namespace txs::io::region_io
