#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/image/image_file.hpp"
#include "io/image/samples.hpp"

namespace txs::io {

inline constexpr std::string_view npySignature = "\x93NUMPY";

struct NpyAxis {
    std::uint64_t length = 1;
    /// In samples.
    std::uint64_t stride = 0;
    /// Its place in the array's shape, unless the array lacks it.
    std::optional<std::size_t> index{};
};

/// Where each sample of each frame lies in a `.npy` file.
struct NpyLayout {
    ImageFormat format;
    StoredType type;
    std::uint64_t dataOffset = 0;
    std::size_t frames = 1;
    /// The last one runs fastest.
    std::vector<NpyAxis> frameAxes;
    NpyAxis rows, columns, channels;
    /// The Z and T axes, where they are named and Z runs fastest.
    Metadata metadata;
};

/// From NumPy's text for it, such as '<u2', with its quotes.
StoredType npyType(std::string_view value);

/// Of any array. `named` has letters as for --axes, or empty for a guess.
NpyLayout arrayLayout(const std::vector<std::uint64_t>& shape, bool fortran, StoredType type,
                      std::string_view named, const ReadOptions& options);

/// Checks that a file of `fileSize` bytes holds the whole array.
NpyLayout readNpyLayout(std::string_view head, std::uint64_t fileSize, const ReadOptions& options);

} // namespace txs::io
