#pragma once

#include <string>
#include <string_view>

#include "core/region.hpp"
#include "io/regions/imagej/layout.hpp"

namespace txs::io::region_io::imagej {

/// The bytes of a .roi file, changed one property at a time.
class RoiWriter {
public:
    /// From a ROI that has been read, or from nothing.
    explicit RoiWriter(std::string_view old = {});

    /// A rectangle or an oval.
    void setBox(Shape::Kind kind, const Rect& box);
    /// One ring makes a polygon, and more make a composite.
    void setRings(const Part& part);
    void setMark(const Mark& mark);
    void setName(const std::string& name);
    void setProperties(const std::string& lines);
    void setColor(std::optional<std::uint32_t> color);
    void setPosition(const StackPosition& position);

    /// Whether ImageJ holds it as a curve, which a new outline replaces by vertices.
    [[nodiscard]] bool isCurved() const;
    std::string take() { return std::move(bytes_); }

private:
    [[nodiscard]] std::size_t get(std::size_t offset, std::size_t count) const;
    template <typename Integer> void put(std::size_t offset, std::size_t count, Integer value);
    void putFloat(std::size_t offset, double value);
    /// Adds one if there is none.
    std::size_t secondHeader();
    /// Starts again with another outline, which `addOutline` appends, and all else as it was.
    template <typename Add> void rebuild(Type type, const Rect& box, Add&& addOutline);
    /// The second header has a place at that offset, and then a length.
    void putText(std::size_t field, const std::string& text);
    void putBox(const Rect& box);
    void addVertices(const Ring& ring, const Rect& box);

    std::string bytes_;
};

} // namespace txs::io::region_io::imagej
