#include <cstdlib>

#include "core/error.hpp"
#include "engine/tiles/tile_parts.hpp"

/// What is accepted is written back at the same length.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    txs::engine::TileParts parts;
    const std::string bytes = parts.toBytes().append(reinterpret_cast<const char*>(data), size);
    try {
        parts.addBytes(bytes);
    } catch (const txs::Error&) {
        return 0;
    }
    if (parts.toBytes().size() != bytes.size()) {
        std::abort();
    }
    return 0;
}
