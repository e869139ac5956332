#pragma once

#include <cstddef>
#include <cstdint>

/// ImageJ's .roi format. Every number is big-endian.
namespace txs::io::region_io::imagej {

/// Offsets from the start of the file.
namespace at {
inline constexpr std::size_t version = 4;
inline constexpr std::size_t type = 6;
inline constexpr std::size_t top = 8;
inline constexpr std::size_t left = 10;
inline constexpr std::size_t bottom = 12;
inline constexpr std::size_t right = 14;
inline constexpr std::size_t count = 16;
/// In place of `count`, when that is 0.
inline constexpr std::size_t longCount = 18;
/// x, y, width and height as floats.
inline constexpr std::size_t subpixelBox = 18;
/// A straight line's two ends, as floats.
inline constexpr std::size_t lineEnds = 18;
inline constexpr std::size_t strokeWidth = 34;
inline constexpr std::size_t pathFloats = 36;
inline constexpr std::size_t strokeColor = 40;
inline constexpr std::size_t fillColor = 44;
inline constexpr std::size_t subtype = 48;
inline constexpr std::size_t options = 50;
inline constexpr std::size_t cornerDiameter = 54;
inline constexpr std::size_t plane = 56;
inline constexpr std::size_t secondHeader = 60;
inline constexpr std::size_t coordinates = 64;
} // namespace at

/// Offsets from the start of the second header.
inline constexpr std::size_t channel = 4;
inline constexpr std::size_t slice = 8;
inline constexpr std::size_t frame = 12;
inline constexpr std::size_t nameOffset = 16;
inline constexpr std::size_t nameLength = 20;
inline constexpr std::size_t group = 30;
inline constexpr std::size_t fineStrokeWidth = 36;
inline constexpr std::size_t propertiesOffset = 40;
inline constexpr std::size_t countersOffset = 48;
inline constexpr std::size_t secondHeaderBytes = 64;

enum class Type : std::uint8_t {
    Polygon,
    Rectangle,
    Oval,
    Line,
    FreeLine,
    PolyLine,
    None,
    Freehand,
    Traced,
    Angle,
    Points
};

inline constexpr unsigned splineOption = 1;
inline constexpr unsigned subpixelOption = 128;

/// The steps of a composite's path, each a float before its points.
enum class Step : std::uint8_t { Move, Line, Quadratic, Cubic, Close };

} // namespace txs::io::region_io::imagej
