#pragma once

#include <cstddef>
#include <cstdint>

namespace txs::io {

/// `unfilterPngRow` may read this far past the end of a row, and write this far past `to`'s.
inline constexpr std::size_t pngRowSlack = 16;

/// Undoes the filter named by `from[0]` on the `size` bytes after it. `above` is the finished row
/// before, or null. `to` may overlap `from` if it starts at least pngRowSlack bytes earlier.
/// Returns false for an unknown filter.
bool unfilterPngRow(const std::uint8_t* from, const std::uint8_t* above, std::size_t size,
                    std::size_t pixelBytes, std::uint8_t* to);

/// Writes the number of the filter that suits `row` best, and then the `size` filtered bytes.
/// `row` and `above` each have `pixelBytes` zeros before them.
void filterPngRow(const std::uint8_t* row, const std::uint8_t* above, std::size_t size,
                  std::size_t pixelBytes, std::uint8_t* to);

} // namespace txs::io
