#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "io/bytes.hpp"
#include "io/paths.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/imagej/imagej.hpp"
#include "io/regions/imagej/layout.hpp"
#include "io/regions/imagej/shapes.hpp"
#include "io/regions/imagej/zip_archive.hpp"
#include "io/regions/reading.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace imagej {
namespace {

/// Checks them too.
std::size_t verticesOf(const Part& part) {
    std::size_t count = 0;
    for (const Ring& ring : part.rings) {
        std::for_each(ring.begin(), ring.end(), checkVertex);
        count += ring.size();
    }
    return count;
}

class RoiReader {
public:
    explicit RoiReader(std::string_view bytes) : bytes_(bytes) {
        if (!bytes.starts_with("Iout")) {
            throw Error("it is not an ImageJ ROI; save it from ImageJ again");
        }
        need(0, at::coordinates);
    }

    /// What can be told without building the ring, so that a set past the limit is refused at once.
    [[nodiscard]] std::size_t leastVertices() const {
        if (isComposite()) {
            return 0;
        }
        if (type() == Type::Oval) {
            return 2 * static_cast<std::size_t>(box().height);
        }
        return !isPolygon() ? 0 : isSpline() ? splineVertices(polygon()) : vertexCount();
    }

    void addTo(Draft& draft, std::string_view fileName, std::size_t number,
               std::size_t& rowsToPin) const {
        noteUnread(draft.from.unread);
        Part part;
        if (isComposite()) {
            part.rings = composite(draft);
        } else if (type() == Type::Oval ||
                   (type() == Type::Rectangle && position(at::cornerDiameter) <= 0)) {
            part = shapePart(
                Shape::over(type() == Type::Oval ? Shape::Kind::Ellipse : Shape::Kind::Rectangle,
                            box()),
                FillRule::Center);
            draft.charge(part.rings[0].size());
        } else if (Ring ring = plainShape(); !ring.empty()) {
            part.rings.push_back(draft.accept(std::move(ring)));
        }
        if (part.rings.empty()) {
            ++draft.withoutArea;
            addMark(draft, fileName, number);
            return;
        }
        if (isComposite() || (isPolygon() && !isSpline())) {
            const std::size_t before = verticesOf(part);
            pinEdges(part, rowsToPin);
            draft.charge(verticesOf(part) - before);
        }
        Region& region = draft.add(name(fileName), FillRule::Center);
        region.parts.push_back(std::move(part));
        region.position = stackPosition();
        region.origin = number;
        region.identity = identity();
        if (version() >= 218 && bits(at::strokeColor, 4) != 0) {
            region.color = bits(at::strokeColor, 4) & 0xFFFFFF;
        }
    }

private:
    void need(std::uint64_t offset, std::uint64_t count) const {
        if (offset + count > bytes_.size()) {
            throw Error("the ROI is truncated; copy or save it again");
        }
    }
    [[nodiscard]] std::uint32_t bits(std::size_t offset, std::size_t count) const {
        need(offset, count);
        return static_cast<std::uint32_t>(
            loadUnsigned(bytes_.data() + offset, count, std::endian::big));
    }
    /// ImageJ takes a 16-bit value below -5000 for one past 32767.
    [[nodiscard]] int position(std::size_t offset) const {
        const auto value = static_cast<int>(bits(offset, 2));
        return value >= 65536 - 5000 ? value - 65536 : value;
    }
    [[nodiscard]] double real(std::size_t offset) const {
        return std::bit_cast<float>(bits(offset, 4));
    }
    [[nodiscard]] Point checkedPoint(std::size_t x, std::size_t y) const {
        const Point point{real(x), real(y)};
        checkVertex(point);
        return point;
    }

    [[nodiscard]] std::uint32_t version() const { return bits(at::version, 2); }
    [[nodiscard]] Type type() const { return static_cast<Type>(bits(at::type, 1)); }
    [[nodiscard]] bool hasOption(unsigned option, std::uint32_t since) const {
        return version() >= since && (bits(at::options, 2) & option) != 0;
    }
    [[nodiscard]] bool isComposite() const {
        return static_cast<std::int32_t>(bits(at::pathFloats, 4)) > 0;
    }
    [[nodiscard]] bool isPolygon() const {
        return type() == Type::Polygon || type() == Type::Freehand || type() == Type::Traced;
    }
    [[nodiscard]] bool isSpline() const {
        return hasOption(splineOption, 218) && vertexCount() > 2;
    }
    [[nodiscard]] std::size_t vertexCount() const {
        const std::size_t count =
            bits(at::count, 2) != 0 ? bits(at::count, 2) : bits(at::longCount, 4);
        need(at::coordinates, 4 * count);
        return count;
    }

    /// The whole pixels that ImageJ measures a rectangle or an oval in. It is never empty.
    [[nodiscard]] Rect box() const {
        Rect box{position(at::left), position(at::top), position(at::right) - position(at::left),
                 position(at::bottom) - position(at::top)};
        if (hasOption(subpixelOption, 223)) {
            const Point corner = checkedPoint(at::subpixelBox, at::subpixelBox + 4);
            const Point size = checkedPoint(at::subpixelBox + 8, at::subpixelBox + 12);
            box = {static_cast<int>(corner.x), static_cast<int>(corner.y),
                   static_cast<int>(std::ceil(size.x)), static_cast<int>(std::ceil(size.y))};
        }
        return {box.x, box.y, std::max(box.width, 1), std::max(box.height, 1)};
    }

    [[nodiscard]] Ring polygon() const {
        Ring ring(vertexCount());
        const std::size_t count = ring.size();
        const bool subpixel = hasOption(subpixelOption, 222);
        const auto whole = [&](std::size_t origin, std::size_t index) -> double {
            return position(origin) + std::max(position(at::coordinates + 2 * index), 0);
        };
        for (std::size_t index = 0; index < count; ++index) {
            // The x values come before the y values, and the floats after the integers.
            const std::size_t x = at::coordinates + 4 * (count + index);
            ring[index] = subpixel ? checkedPoint(x, x + 4 * count)
                                   : Point{whole(at::left, index), whole(at::top, count + index)};
        }
        return ring;
    }

    /// Empty for a shape with no area.
    [[nodiscard]] Ring plainShape() const {
        if (isPolygon()) {
            return isSpline() ? splineRing(polygon()) : polygon();
        }
        if (type() == Type::Rectangle) {
            return roundedRing(box(), position(at::cornerDiameter));
        }
        if (type() > Type::Points) {
            throw Error(fmt::format("the ROI's type {} is unknown; save it as a polygon",
                                    bits(at::type, 1)));
        }
        return {};
    }

    [[nodiscard]] std::vector<Ring> composite(Draft& draft) const {
        const std::size_t end = at::coordinates + 4 * std::size_t{bits(at::pathFloats, 4)};
        need(0, end);
        std::vector<Ring> rings;
        for (std::size_t offset = at::coordinates; offset < end;) {
            const double code = real(offset);
            offset += 4;
            if (!(code >= 0 && code <= static_cast<int>(Step::Close)) ||
                (rings.empty() && code >= 1)) {
                throw Error("the composite ROI's path is damaged; save it again");
            }
            const auto step = static_cast<Step>(static_cast<int>(code));
            if (step == Step::Close) {
                continue;
            }
            Ring& ring = step == Step::Move ? rings.emplace_back() : rings.back();
            const std::size_t before = ring.size();
            if (step < Step::Quadratic) {
                ring.push_back(checkedPoint(offset, offset + 4));
                offset += 8;
            } else {
                Ring controls{ring.back()};
                for (int index = 0; index < static_cast<int>(step); ++index, offset += 8) {
                    controls.push_back(checkedPoint(offset, offset + 4));
                }
                appendCurve(ring, controls);
            }
            draft.charge(ring.size() - before);
        }
        return rings;
    }

    void addMark(Draft& draft, std::string_view fileName, std::size_t number) const {
        if (isComposite() || isPolygon() || type() == Type::None) {
            return;
        }
        Mark mark{.name = name(fileName),
                  .kind = type() == Type::Points ? Mark::Kind::Points : Mark::Kind::Line,
                  .width = strokeWidth(),
                  .position = stackPosition(),
                  .origin = number};
        try {
            mark.points = type() == Type::Line
                              ? Ring{checkedPoint(at::lineEnds, at::lineEnds + 4),
                                     checkedPoint(at::lineEnds + 8, at::lineEnds + 12)}
                              : polygon();
        } catch (const Error&) {
            // No figure depends on it, so the other ROIs are still read.
            draft.from.unread.insert("damaged lines or points");
            return;
        }
        if (isSpline() && mark.kind == Mark::Kind::Line) {
            checkVertexCount(draft.vertices + splineVertices(mark.points, false));
            mark.points = splineRing(mark.points, false);
            std::ranges::for_each(mark.points, checkVertex);
        }
        draft.charge(mark.points.size());
        if (!mark.points.empty()) {
            draft.marks.push_back(std::move(mark));
        }
    }

    /// 0 where the file is too old to have the field.
    [[nodiscard]] std::uint32_t secondBits(std::size_t offset, std::size_t count) const {
        const std::size_t header = bits(at::secondHeader, 4);
        return header > 0 && header + offset + count <= bytes_.size() ? bits(header + offset, count)
                                                                      : 0;
    }

    [[nodiscard]] StackPosition stackPosition() const {
        const auto place = [](std::uint32_t value) { return std::max(static_cast<int>(value), 0); };
        return {place(secondBits(channel, 4)), place(secondBits(slice, 4)),
                place(secondBits(frame, 4)), place(bits(at::plane, 4))};
    }

    [[nodiscard]] double strokeWidth() const {
        const double fine = std::bit_cast<float>(secondBits(fineStrokeWidth, 4));
        return fine > 0 && fine <= 0xFFFF ? fine : bits(at::strokeWidth, 2);
    }

    void noteUnread(std::set<std::string>& unread) const {
        const bool area = isComposite() || isPolygon() || type() <= Type::Oval;
        for (const auto& [what, there] :
             {std::pair{"stroke widths", area && strokeWidth() > 0},
              {"colours of lines and points", !area && bits(at::strokeColor, 4) != 0},
              {"fill colours", bits(at::fillColor, 4) != 0},
              {"groups", secondBits(group, 1) != 0},
              {"properties", hasOtherProperties()}}) {
            if (there) {
                unread.insert(what);
            }
        }
    }

    /// The second header gives a place at that offset, and then a length in UTF-16 units.
    [[nodiscard]] std::string textAt(std::size_t field) const {
        const std::size_t offset = secondBits(field, 4);
        const std::size_t size = 2 * std::size_t{secondBits(field + 4, 4)};
        return offset > 0 && offset + size <= bytes_.size()
                   ? fromUtf16(bytes_.substr(offset, size), true)
                   : std::string();
    }

    [[nodiscard]] std::string name(std::string_view fileName) const {
        const std::string own = textAt(nameOffset);
        return own.empty() ? std::string(stemOf(fileName)) : own;
    }

    [[nodiscard]] bool hasOtherProperties() const {
        const std::string properties = textAt(propertiesOffset);
        return !properties.empty() && (!properties.starts_with(identityProperty) ||
                                       properties.find('\n') + 1 < properties.size());
    }

    [[nodiscard]] Identity identity() const {
        const std::string properties = textAt(propertiesOffset);
        for (std::string_view rest = properties; !rest.empty();) {
            if (const std::string_view line = takeLine(rest); line.starts_with(identityProperty)) {
                const JsonDocument json(line.substr(identityProperty.size()));
                return identityFrom(JsonObject(json.root()));
            }
        }
        return {};
    }

    std::string_view bytes_;
};

template <typename Work> void forEachRoi(const std::vector<ZipEntry>& entries, Work&& work) {
    for (std::size_t index = 0; index < entries.size(); ++index) {
        within("ROI", index + 1,
               [&] { work(RoiReader(entries[index].bytes), entries[index].name); });
    }
}

Draft readImageJRoi(std::string_view bytes, std::string_view fileName) {
    const RoiReader roi(bytes);
    checkVertexCount(roi.leastVertices());
    Draft draft;
    std::size_t rowsToPin = mostPinnedRows;
    roi.addTo(draft, fileName, 1, rowsToPin);
    draft.doubtPositions("ImageJ", "ROI");
    return draft;
}

Draft readImageJZip(std::string_view bytes) {
    const std::vector<ZipEntry> entries = unzip(bytes, ".roi");
    std::size_t least = 0;
    forEachRoi(entries, [&](const RoiReader& roi, const std::string&) {
        checkVertexCount(least += roi.leastVertices());
    });
    Draft draft;
    std::size_t rowsToPin = mostPinnedRows;
    std::size_t number = 0;
    forEachRoi(entries, [&](const RoiReader& roi, const std::string& name) {
        roi.addTo(draft, name, ++number, rowsToPin);
    });
    draft.doubtPositions("ImageJ", "ROI");
    return draft;
}

bool isImageJ(RegionFile& file) {
    const std::string start = file.content.read({0, 4});
    return start == "Iout" || start == "PK\3\4" || start == "PK\5\6";
}

std::unique_ptr<RegionSource> openImageJ(RegionFile& file) {
    const std::string_view bytes = file.content.all();
    return file.sourceOf(bytes.starts_with("Iout") ? readImageJRoi(bytes, file.path)
                                                   : readImageJZip(bytes));
}

} // namespace
} // namespace imagej

const RegionFormat& imageJFormat() {
    static const RegionFormat format{
        .name = "imagej",
        .title = "ImageJ",
        .extensions = {".zip", ".roi"},
        .ownsExtensions = true,
        .rule = FillRule::Center,
        .syntax = RegionFormat::Syntax::Bytes,
        .recognises = imagej::isImageJ,
        .open = imagej::openImageJ,
        .rewrite = rewriteImageJ,
        .converts = true,
        .savesEdits = true,
        .holds = {.colours = true, .positions = true, .marks = true, .identity = true}};
    return format;
}

} // namespace txs::io::region_io
