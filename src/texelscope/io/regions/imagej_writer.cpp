#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "io/file.hpp"
#include "io/paths.hpp"
#include "io/regions/imagej_layout.hpp"
#include "io/regions/imagej_shapes.hpp"
#include "io/regions/outline.hpp"
#include "io/regions/writers.hpp"
#include "io/regions/zip_archive.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace imagej {
namespace {

class RoiWriter {
public:
    /// One ring makes a polygon, and more make a composite.
    RoiWriter(const Region& region, const Part& part) : bytes_("Iout") {
        bytes_.resize(at::coordinates);
        const Rect pixels = pixelBounds(part);
        put(at::version, 2, 228);
        put(at::top, 2, pixels.y);
        put(at::left, 2, pixels.x);
        put(at::bottom, 2, pixels.bottom());
        put(at::right, 2, pixels.right());
        put(at::strokeColor, 4, region.color ? *region.color | 0xFF000000 : 0);
        part.rings.size() == 1 ? addPolygon(part.rings[0], pixels) : addComposite(part.rings);
        addName(toUtf16(region.name));
    }

    std::string take() { return std::move(bytes_); }

private:
    template <typename Integer> void put(std::size_t offset, std::size_t count, Integer value) {
        bytes_.resize(std::max(bytes_.size(), offset + count));
        for (std::size_t index = 0; index < count; ++index) {
            bytes_[offset + index] =
                static_cast<char>(static_cast<std::uint32_t>(value) >> (8 * (count - 1 - index)));
        }
    }
    void addFloat(double value) {
        put(bytes_.size(), 4, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }
    void addStep(Step step) { addFloat(static_cast<int>(step)); }

    void addPolygon(const Ring& ring, const Rect& box) {
        put(at::type, 1, Type::Polygon);
        put(at::options, 2, subpixelOption);
        ring.size() <= 0xFFFF ? put(at::count, 2, ring.size()) : put(at::longCount, 4, ring.size());
        for (const auto& [axis, origin] : {std::pair(&Point::x, box.x), {&Point::y, box.y}}) {
            for (const Point& vertex : ring) {
                put(bytes_.size(), 2, std::lround(vertex.*axis) - origin);
            }
        }
        for (const auto axis : {&Point::x, &Point::y}) {
            for (const Point& vertex : ring) {
                addFloat(vertex.*axis);
            }
        }
    }

    void addComposite(const std::vector<Ring>& rings) {
        put(at::type, 1, Type::Rectangle);
        for (const Ring& ring : rings) {
            for (const Point& vertex : ring) {
                addStep(&vertex == ring.data() ? Step::Move : Step::Line);
                addFloat(vertex.x);
                addFloat(vertex.y);
            }
            addStep(Step::Close);
        }
        put(at::pathFloats, 4, (bytes_.size() - at::coordinates) / 4);
    }

    void addName(const std::u16string& name) {
        const std::size_t header = bytes_.size();
        put(at::secondHeader, 4, header);
        put(header + nameOffset, 4, header + secondHeaderBytes);
        put(header + nameLength, 4, name.size());
        bytes_.resize(header + secondHeaderBytes);
        for (const char16_t unit : name) {
            put(bytes_.size(), 2, unit);
        }
    }

    std::string bytes_;
};

/// A ROI is one even-odd set of rings, in single precision.
Part mergedPart(const std::vector<Part>& parts) {
    Part merged;
    for (const Part& part : parts) {
        std::copy_if(part.rings.begin(), part.rings.end(), std::back_inserter(merged.rings),
                     [](const Ring& ring) { return ring.size() >= 3; });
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

Part roiPartOf(const Region& region, const RegionSet& set, Redrawn& redrawn) {
    Part part = mergedPart(region.parts);
    Region inImageJ{.rule = FillRule::Center, .parts = {part}};
    std::size_t rowsToPin = mostPinnedRows;
    pinEdges(inImageJ.parts[0], rowsToPin);
    const SpanMask pixels = pixelsOf(region, set);
    if (pixels == pixelsOf(inImageJ, set)) {
        return part;
    }
    redrawn.add(region);
    return mergedPart(traceForCenter(pixels));
}

/// The ROI Manager lists the entries' names, which must differ and be safe to unpack.
std::string entryName(const std::string& name, std::map<std::string, int>& uses) {
    std::string safe = repairUtf8(name);
    std::size_t length = 0;
    while (length < std::min<std::size_t>(safe.size(), 200)) {
        length += utf8Length(std::string_view(safe).substr(length));
    }
    safe.resize(length);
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

} // namespace
} // namespace imagej

Losses writeImageJ(const std::string& path, const RegionSet& set) {
    Redrawn redrawn("ImageJ", FillRule::Center);
    std::map<std::string, int> uses;
    std::vector<ZipEntry> entries;
    for (const Region& region : set.regions) {
        if (const Part part = imagej::roiPartOf(region, set, redrawn); !part.rings.empty()) {
            entries.push_back(
                {imagej::entryName(region.name, uses), imagej::RoiWriter(region, part).take()});
        }
    }
    const bool single = extensionOf(path) == ".roi";
    if (single && entries.size() != 1) {
        throw Error(
            fmt::format("a .roi file holds one region, not {}; use a .zip name", entries.size()));
    }
    writeFile(path, single ? entries[0].bytes : zipped(entries));
    Losses losses = redrawn.losses("traced outlines");
    addLoss(losses, set.regions.size() - entries.size(), "left out {} with no pixels");
    return losses;
}

} // namespace txs::io::region_io
