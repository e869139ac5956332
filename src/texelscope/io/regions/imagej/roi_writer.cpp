#include "io/regions/imagej/roi_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "io/bytes.hpp"
#include "io/text.hpp"

namespace txs::io::region_io::imagej {
namespace {

constexpr unsigned writtenVersion = 228;
/// The subtypes of a freehand ROI that is a turned ellipse, and a turned rectangle.
constexpr std::size_t turnedEllipse = 3;
constexpr std::size_t turnedRectangle = 5;

} // namespace

RoiWriter::RoiWriter(std::string_view old) : bytes_(old.empty() ? "Iout" : old) {
    if (old.empty()) {
        bytes_.resize(at::coordinates);
        put(at::version, 2, writtenVersion);
    }
}

std::size_t RoiWriter::get(std::size_t offset, std::size_t count) const {
    return offset + count <= bytes_.size()
               ? loadUnsigned(bytes_.data() + offset, count, std::endian::big)
               : 0;
}

template <typename Integer>
void RoiWriter::put(std::size_t offset, std::size_t count, Integer value) {
    bytes_.resize(std::max(bytes_.size(), offset + count));
    for (std::size_t index = 0; index < count; ++index) {
        bytes_[offset + index] =
            static_cast<char>(static_cast<std::uint32_t>(value) >> (8 * (count - 1 - index)));
    }
}

void RoiWriter::putFloat(std::size_t offset, double value) {
    put(offset, 4, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

std::size_t RoiWriter::secondHeader() {
    const std::size_t header = get(at::secondHeader, 4);
    if (header >= at::coordinates && header + nameLength + 4 <= bytes_.size()) {
        return header;
    }
    put(at::secondHeader, 4, bytes_.size());
    put(at::version, 2, std::max<std::size_t>(get(at::version, 2), 218));
    bytes_.append(secondHeaderBytes, '\0');
    return bytes_.size() - secondHeaderBytes;
}

void RoiWriter::putBox(const Rect& box) {
    put(at::top, 2, box.y);
    put(at::left, 2, box.x);
    put(at::bottom, 2, box.bottom());
    put(at::right, 2, box.right());
}

template <typename Add> void RoiWriter::rebuild(Type type, const Rect& box, Add&& addOutline) {
    const std::size_t oldHeader = secondHeader();
    const RoiWriter old = std::exchange(*this, RoiWriter());
    for (const auto& [offset, count] : {std::pair<std::size_t, std::size_t>{at::strokeWidth, 2},
                                        {at::strokeColor, 4},
                                        {at::fillColor, 4},
                                        {at::plane, 4}}) {
        put(offset, count, old.get(offset, count));
    }
    put(at::options, 2, old.get(at::options, 2) & ~std::size_t{splineOption | subpixelOption});
    put(at::type, 1, type);
    putBox(box);
    addOutline();
    const std::size_t header = secondHeader();
    old.bytes_.copy(&bytes_[header], secondHeaderBytes, oldHeader);
    put(header + countersOffset, 4, 0);
    for (const std::size_t field : {nameOffset, propertiesOffset}) {
        // Each is a place, and then a length in UTF-16 units.
        const std::size_t from = old.get(oldHeader + field, 4);
        const std::size_t size = 2 * old.get(oldHeader + field + 4, 4);
        const bool there = from > 0 && size > 0 && from + size <= old.bytes_.size();
        put(header + field, 4, there ? bytes_.size() : 0);
        bytes_ += there ? old.bytes_.substr(from, size) : "";
    }
}

void RoiWriter::addVertices(const Ring& ring, const Rect& box) {
    put(at::options, 2, get(at::options, 2) | subpixelOption);
    ring.size() <= 0xFFFF ? put(at::count, 2, ring.size()) : put(at::longCount, 4, ring.size());
    for (const auto& [axis, origin] : {std::pair(&Point::x, box.x), {&Point::y, box.y}}) {
        for (const Point& vertex : ring) {
            put(bytes_.size(), 2, std::lround(vertex.*axis) - origin);
        }
    }
    for (const auto axis : {&Point::x, &Point::y}) {
        for (const Point& vertex : ring) {
            putFloat(bytes_.size(), vertex.*axis);
        }
    }
}

void RoiWriter::setBox(Shape::Kind kind, const Rect& box) {
    const Type type = kind == Shape::Kind::Ellipse ? Type::Oval : Type::Rectangle;
    // A text or an image is a rectangle too, and keeps its content.
    if (static_cast<Type>(get(at::type, 1)) == type && get(at::pathFloats, 4) == 0 && !isCurved()) {
        putBox(box);
    } else {
        rebuild(type, box, [] {});
    }
    // The 16-bit sides reach from -5000 to 60535. Floats go further.
    const bool far = std::min(box.x, box.y) < -5000 || std::max(box.right(), box.bottom()) > 60535;
    if (far || (get(at::options, 2) & subpixelOption) != 0) {
        put(at::version, 2, std::max<std::size_t>(get(at::version, 2), 223));
        put(at::options, 2, get(at::options, 2) | subpixelOption);
        std::size_t offset = at::subpixelBox;
        for (const int value : {box.x, box.y, box.width, box.height}) {
            putFloat(std::exchange(offset, offset + 4), value);
        }
    }
}

void RoiWriter::setRings(const Part& part) {
    const Rect box = pixelBounds(part);
    if (part.rings.size() == 1) {
        const bool freehand = static_cast<Type>(get(at::type, 1)) == Type::Freehand;
        rebuild(freehand ? Type::Freehand : Type::Polygon, box,
                [&] { addVertices(part.rings[0], box); });
        return;
    }
    rebuild(Type::Rectangle, box, [&] {
        const auto add = [&](double value) { putFloat(bytes_.size(), value); };
        for (const Ring& ring : part.rings) {
            for (const Point& vertex : ring) {
                add(static_cast<int>(&vertex == ring.data() ? Step::Move : Step::Line));
                add(vertex.x);
                add(vertex.y);
            }
            add(static_cast<int>(Step::Close));
        }
        put(at::pathFloats, 4, (bytes_.size() - at::coordinates) / 4);
    });
}

void RoiWriter::setMark(const Mark& mark) {
    const Rect box = pixelBounds(Part{.rings = {mark.points}});
    if (mark.kind == Mark::Kind::Line && mark.points.size() == 2) {
        rebuild(Type::Line, box, [&] {
            for (std::size_t end = 0; end < 2; ++end) {
                putFloat(at::lineEnds + 8 * end, mark.points[end].x);
                putFloat(at::lineEnds + 8 * end + 4, mark.points[end].y);
            }
        });
    } else {
        rebuild(mark.kind == Mark::Kind::Line ? Type::PolyLine : Type::Points, box,
                [&] { addVertices(mark.points, box); });
    }
    put(at::strokeWidth, 2, std::lround(mark.width));
    putFloat(secondHeader() + fineStrokeWidth, mark.width);
}

void RoiWriter::setName(const std::string& name) {
    putText(nameOffset, name);
}

void RoiWriter::setProperties(const std::string& lines) {
    putText(propertiesOffset, lines);
}

void RoiWriter::putText(std::size_t field, const std::string& text) {
    const std::u16string units = toUtf16(text);
    const std::size_t header = secondHeader();
    put(header + field, 4, bytes_.size());
    put(header + field + 4, 4, units.size());
    for (const char16_t unit : units) {
        put(bytes_.size(), 2, unit);
    }
}

void RoiWriter::setColor(std::optional<std::uint32_t> color) {
    secondHeader();
    put(at::strokeColor, 4, color ? *color | 0xFF000000 : 0);
}

void RoiWriter::setPosition(const StackPosition& position) {
    const std::size_t header = secondHeader();
    put(at::plane, 4, position.plane);
    put(header + channel, 4, position.c);
    put(header + slice, 4, position.z);
    put(header + frame, 4, position.t);
}

bool RoiWriter::isCurved() const {
    const std::size_t subtype = get(at::subtype, 2);
    return (get(at::options, 2) & splineOption) != 0 || subtype == turnedEllipse ||
           subtype == turnedRectangle ||
           (static_cast<Type>(get(at::type, 1)) == Type::Rectangle &&
            get(at::cornerDiameter, 2) > 0);
}

} // namespace txs::io::region_io::imagej
