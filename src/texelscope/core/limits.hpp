#pragma once

#include <cstddef>
#include <cstdint>

namespace txs::limits {

inline constexpr std::uint64_t defaultMaxPixels = std::uint64_t{1} << 30;
/// Exclusive. It keeps a coordinate in 1/4096 of a pixel within 31 bits.
inline constexpr double coordinate = 262144.0;
/// Of a frame that is read in windows.
inline constexpr std::uint64_t longestSide = 262143;
inline constexpr std::size_t verticesInFile = 50'000'000;
inline constexpr std::size_t objectsInFrame = 1'000'000;
inline constexpr int jsonNesting = 64;
inline constexpr std::size_t zipEntryBytes = std::size_t{64} << 20;

} // namespace txs::limits
