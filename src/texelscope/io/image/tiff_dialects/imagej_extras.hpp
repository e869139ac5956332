#pragma once

#include <cstddef>
#include <cstdint>

/// ImageJ keeps slice labels and colour tables in two private tags. One holds blocks of bytes, and
/// the other their sizes. The first block lists the kinds of the rest, and how many each has.
namespace txs::io::imagej_extras {

inline constexpr std::uint16_t sizesTag = 50838;
inline constexpr std::uint16_t blocksTag = 50839;

/// "IJIJ", "labl" and "luts", as numbers in the file's byte order.
inline constexpr std::uint32_t signature = 0x494A494A;
/// UTF-16 text, for each plane.
inline constexpr std::uint32_t labels = 0x6C61626C;
/// 256 reds, greens and blues, for each channel.
inline constexpr std::uint32_t colorTables = 0x6C757473;
inline constexpr std::size_t colorTableEntries = 3 * 256;

} // namespace txs::io::imagej_extras
