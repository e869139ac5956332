#pragma once

#include "cuda/kernels/filter_jobs.hpp"

// What the host tells the kernels that read a model's masks, as in jobs.hpp.

/// As TXS_CUDA_KERNELS, but each is compiled when it is first used.
#define TXS_MASK_KERNELS(KERNEL)                                                                   \
    KERNEL(findEdges, MaskJob, MaskMemory, 5)                                                      \
    KERNEL(deliverEdges, DeliveryJob, NoMemory, 4)                                                 \
    KERNEL(packMasks, MaskJob, MaskMemory, 5)                                                      \
    KERNEL(writeExtents, PairsJob, NoMemory, 4)                                                    \
    KERNEL(pairMasks, PairsJob, NoMemory, 4)

namespace txs::cuda {

/// A block turns a tile into this many words of bits, so 16 bits name any place in it.
inline constexpr unsigned maskTileWords = 2048;

/// Where a tile's edges are in the list. They come in pairs, each the start and the end of a run.
struct TileEdges {
    Word first, count;
};

/// Zeros stand for an empty mask, so the left and the top are kept as their complements.
struct MaskTotals {
    Word area, notLeft, notTop, right, bottom;

    [[nodiscard]] constexpr Box box() const {
        return area == 0 ? Box{}
                         : Box{static_cast<int>(~notLeft), static_cast<int>(~notTop),
                               static_cast<int>(right), static_cast<int>(bottom)};
    }
};

/// How a sample becomes a float.
enum class Encoding : unsigned { Unsigned, Signed, Float, BrainFloat };

struct MaskJob {
    /// Of one channel, with samples of up to 8 bytes.
    View view;
    /// As device::bitsAbove gives them, for masks of their own size.
    std::uint64_t first[2], more[2];
    /// Of the results. These next are for those of another size.
    int width, height;
    unsigned resizes;
    Encoding encoding;
    float level, scaleAcross, scaleDown;

    /// A tile is whole rows, or part of one. A row of it has a spare bit at its end.
    int tileWidth, tileHeight;
    unsigned wordsPerRow;
    Divisor across, tiles;

    // For findEdges, which counts them all, and lists the tiles' that fit.
    std::uint64_t* edgeCount;
    TileEdges* tileEdges;
    std::uint16_t* edges;
    std::uint64_t capacity;

    // For packMasks. With no `bits`, it only measures.
    MaskTotals* totals;
    Word* bits;
};

/// Copies the count, the tiles, and only as much of the list as was used, to the host's memory.
struct DeliveryJob {
    Byte* from;
    Byte* to;
    std::uint64_t headerBytes, capacity;
    unsigned blocks;
};

/// The layout of the installed Extent.
struct ExtentRecord {
    std::int64_t area, x, y, width, height;
};

struct PackedMasks {
    const MaskTotals* totals;
    /// In rows of `(width + 31) / 32` words.
    const Word* bits;
    unsigned count;
};

struct PairsJob {
    PackedMasks first, second;
    int width, height;
    /// An ExtentRecord for each of the first, or a double for each pair.
    void* results;
};

} // namespace txs::cuda
