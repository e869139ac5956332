#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "io/file.hpp"

namespace txs::io {

/// Those that turn bytes into bytes.
enum class ZarrCodec : std::uint8_t { Blosc, Zstd, Gzip, Zlib, Crc32c };

/// Throws BadImage for one that is not read.
ZarrCodec zarrCodecNamed(std::string_view name);

/// Undoes the codecs, from the last, to just that many bytes. Throws BadImage.
Buffer decodeZarrBytes(Buffer coded, std::span<const ZarrCodec> codecs, std::size_t bytes);

/// The functions of the module "blosc".
struct BloscModule {
    /// The size that the data states, or 0 if it is no whole Blosc frame.
    std::size_t (*decodedSize)(std::string_view coded);
    /// False if the data is damaged.
    bool (*decode)(std::string_view coded, void* into, std::size_t bytes);
};

} // namespace txs::io
