#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/outline.hpp"
#include "core/rasterize.hpp"
#include "core/shape.hpp"
#include "io/paths.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/imagej/imagej.hpp"
#include "io/regions/imagej/roi_writer.hpp"
#include "io/regions/imagej/shapes.hpp"
#include "io/regions/imagej/zip_archive.hpp"
#include "io/regions/writers.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace imagej {
namespace {

/// A ROI is one even-odd set of rings, in single precision.
Part mergedPart(const std::vector<Part>& parts, bool rounded = true) {
    Part merged;
    for (const Part& part : parts) {
        std::copy_if(part.rings.begin(), part.rings.end(), std::back_inserter(merged.rings),
                     [](const Ring& ring) { return ring.size() >= 3; });
    }
    if (!rounded) {
        return merged;
    }
    // Just under the limit, a coordinate would round up to it.
    const float largest = std::nextafter(static_cast<float>(limits::coordinate), 0.0F);
    for (Ring& ring : merged.rings) {
        for (Point& vertex : ring) {
            vertex = {std::clamp(static_cast<float>(vertex.x), -largest, largest),
                      std::clamp(static_cast<float>(vertex.y), -largest, largest)};
        }
    }
    return merged;
}

/// False if the region has no pixels, and so nothing that a ROI could hold.
bool setOutline(RoiWriter& roi, const Region& region, const RegionSet& set, Writing& writing) {
    Losses& losses = writing.losses;
    const SpanMask pixels = pixelsOf(region, set);
    if (const std::optional<Shape> shape = shapeOf(region)) {
        const Rect box = region.rule == FillRule::OpenCv ? pixelBounds(region)
                         : isBox(region) ? extentOf(region, pixelBounds(region).grown(1)).bounds
                                         : shape->nearestPixels();
        // ImageJ measures either shape in a box of whole pixels.
        const bool same =
            !box.empty() &&
            pixels ==
                pixelsOf({.rule = FillRule::Center,
                          .parts = {shapePart(Shape::over(shape->kind, box), FillRule::Center)}},
                         set);
        if (same || (writing.editing && !box.empty())) {
            losses.add("moved the sides of {} to whole pixels, as ImageJ measures them",
                       same ? 0 : 1, "oval");
            roi.setBox(shape->kind, box);
            return true;
        }
    }
    Part part = mergedPart(region.parts);
    Region inImageJ{.rule = FillRule::Center, .parts = {part}};
    std::size_t rowsToPin = mostPinnedRows;
    pinEdges(inImageJ.parts[0], rowsToPin);
    // Rounding or another rule may move a pixel, which is no reason to turn a polygon into steps.
    // Parts that overlap would cancel each other.
    const bool asDrawn =
        !writing.keepPixels &&
        std::ranges::none_of(region.parts, [](const Part& each) { return bool(each.bitmap); }) &&
        (region.parts.size() == 1 ||
         pixelsOf({.rule = FillRule::Center, .parts = {mergedPart(region.parts, false)}}, set) ==
             pixelsOf({.rule = FillRule::Center, .parts = region.parts}, set));
    if (asDrawn) {
        noteChangedPixels(imageJFormat(), region, set, losses);
    } else if (pixels != pixelsOf(inImageJ, set)) {
        losses.addRedrawn(region, imageJFormat(), "traced outlines");
        part = mergedPart(traceForCenter(pixels));
    }
    if (part.rings.empty()) {
        losses.add("left out {} with no pixels");
        return false;
    }
    losses.add(
        "wrote {} as polygons: a spline, or a rounded or turned shape, is edited by its vertices",
        roi.isCurved() ? 1 : 0);
    roi.setRings(part);
    return true;
}

/// The ROI Manager lists the entries' names, which must differ and be safe to unpack.
std::string entryName(const std::string& name, std::map<std::string, int>& uses) {
    std::string safe;
    for (std::string_view rest = name; !rest.empty() && safe.size() < 200;) {
        const std::size_t length = utf8Length(rest);
        safe += length > 0 ? rest.substr(0, length) : "_";
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    std::replace_if(
        safe.begin(), safe.end(),
        [](char c) { return (c & 0xE0) == 0 || c == '/' || c == '\\' || c == ':'; }, '_');
    if (safe.empty() || safe[0] == '.') {
        safe.insert(safe.begin(), '_');
    }
    std::string unique = safe;
    while (!uses.try_emplace(unique, 0).second) {
        unique = fmt::format("{}-{}", safe, ++uses[safe]);
    }
    return unique + ".roi";
}

/// Empty if it is gone.
std::string changedRoi(std::string_view old, const Change& change, const RegionSet& set,
                       Writing& writing) {
    const Region& before = change.before;
    RoiWriter roi(old);
    if (!change.after ||
        (isReshaped(before, *change.after) && !setOutline(roi, *change.after, set, writing))) {
        return {};
    }
    const Region& after = *change.after;
    if (after.name != before.name) {
        roi.setName(after.name);
    }
    if (after.color != before.color) {
        roi.setColor(after.color);
    }
    if (after.position != before.position) {
        roi.setPosition(after.position);
    }
    return roi.take();
}

std::string changedRoi(std::string_view old, const MarkChange& change) {
    if (change.after.empty()) {
        return {};
    }
    RoiWriter roi(old);
    roi.setMark(change.after.front());
    if (change.after.front().name != change.before.front().name) {
        roi.setName(change.after.front().name);
    }
    return roi.take();
}

/// Only those that are new or changed. One with no bytes is gone.
std::vector<ZipEntry> revisedEntries(const std::vector<ZipEntry>& old, const Revision& revision,
                                     Writing& writing) {
    std::map<std::string, int> uses;
    for (const ZipEntry& entry : old) {
        uses.try_emplace(std::string(stemOf(entry.name)), 0);
    }
    std::vector<ZipEntry> entries;
    for (const Change& change : revision.changes) {
        const ZipEntry& entry = old.at(change.index());
        const bool renamed = change.after && change.after->name != change.before.name;
        entries.push_back({renamed ? entryName(change.after->name, uses) : entry.name,
                           changedRoi(entry.bytes, change, revision.set, writing), entry.index});
    }
    for (const MarkChange& change : revision.markChanges) {
        const ZipEntry& entry = old.at(change.index());
        const bool renamed =
            !change.after.empty() && change.after.front().name != change.before.front().name;
        entries.push_back({renamed ? entryName(change.after.front().name, uses) : entry.name,
                           changedRoi(entry.bytes, change), entry.index});
    }
    const auto add = [&](RoiWriter& roi, const auto& named) {
        roi.setName(named.name);
        roi.setPosition(named.position);
        entries.push_back({entryName(named.name, uses), roi.take()});
    };
    for (const Region& region : revision.added) {
        if (RoiWriter roi; setOutline(roi, region, revision.set, writing)) {
            roi.setColor(region.color);
            if (const Json::Members members = identityMembers(region.identity); !members.empty()) {
                roi.setProperties(std::string(identityProperty) + Json::object(members).text() +
                                  '\n');
            }
            add(roi, region);
        }
    }
    for (const Mark& mark : revision.addedMarks) {
        RoiWriter roi;
        roi.setMark(mark);
        add(roi, mark);
    }
    return entries;
}

} // namespace
} // namespace imagej

std::string rewriteImageJ(const Revision& revision, Writing& writing) {
    const std::string& original = revision.original;
    const std::string& path = revision.set.from.file;
    const bool wasOne = original.starts_with("Iout");
    const bool isOne = extensionOf(path) == ".roi" || (wasOne && extensionOf(path) != ".zip");
    std::vector<ZipEntry> all;
    if (wasOne) {
        all.push_back({std::string(stemOf(path)) + ".roi", original});
    } else if (!original.empty()) {
        all = unzip(original, ".roi");
    }
    const std::vector<ZipEntry> entries = imagej::revisedEntries(all, revision, writing);
    if (!wasOne && !isOne) {
        return zipped(entries, original);
    }
    if (!revision.changes.empty() || !revision.markChanges.empty()) {
        all.clear();
    }
    std::copy_if(entries.begin(), entries.end(), std::back_inserter(all),
                 [](const ZipEntry& entry) { return !entry.bytes.empty(); });
    if (isOne && all.size() != 1) {
        throw Error(fmt::format("a .roi file holds one region, not {}; export them to a .zip name",
                                all.size()));
    }
    return isOne ? all[0].bytes : zipped(all);
}

} // namespace txs::io::region_io
