#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "engine/tiles/tile_parts.hpp"

/// The input flips the bits of a part that has one of everything, and may run on past its end.
/// What is accepted is written back at the same length.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    txs::engine::PartTotals whole{.parts = 1};
    txs::engine::PartTotals::OfRegion& region = whole.regions.emplace_back();
    region.pieces.emplace_back(1);
    txs::Tally& tally = region.tallies.emplace_back();
    tally.quantiles.resize(1);
    tally.values.entries.resize(1);
    txs::engine::TileParts sound;
    sound.keep(0, whole);

    std::string bytes = sound.toBytes();
    bytes.resize(std::max(bytes.size(), size));
    for (std::size_t at = 0; at < size; ++at) {
        bytes[at] = static_cast<char>(bytes[at] ^ data[at]);
    }
    txs::engine::TileParts parts;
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
