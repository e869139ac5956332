#pragma once

#include <cstdint>

#include "core/edge_marks.hpp"

// What the host tells the kernels. Each kernel takes one job, by value. Nothing here has a
// constructor, which shared memory would forbid.

/// Each kernel's name, its job, its shared memory, and how many blocks a multiprocessor should
/// hold, which limits their registers.
#define TXS_CUDA_KERNELS(KERNEL)                                                                   \
    KERNEL(snapVertices, SnapJob, SnapMemory, 4)                                                   \
    KERNEL(packBits, PackJob, NoMemory, 4)                                                         \
    KERNEL(paintTiles, PaintJob, PaintMemory, 4)                                                   \
    KERNEL(labelTiles, PaintJob, PaintMemory, 3)                                                   \
    KERNEL(sumU8, FramesJob, IntegerMemory, 5)                                                     \
    KERNEL(sumU16, FramesJob, IntegerMemory, 5)                                                    \
    KERNEL(sumF32, FramesJob, FloatMemory, 5)                                                      \
    KERNEL(measureU8, FramesJob, IntegerMemory, 3)                                                 \
    KERNEL(measureU16, FramesJob, IntegerMemory, 3)                                                \
    KERNEL(measureF32, FramesJob, FloatMemory, 3)                                                  \
    KERNEL(regionsU8, RegionsJob, IntegerRegionMemory, 3)                                          \
    KERNEL(regionsU16, RegionsJob, IntegerRegionMemory, 3)                                         \
    KERNEL(regionsF32, RegionsJob, FloatRegionMemory, 3)                                           \
    KERNEL(mergeIntegers, MergeJob, IntegerMemory, 4)                                              \
    KERNEL(mergeFloats, MergeJob, FloatMemory, 4)                                                  \
    KERNEL(pickField, FieldJob, NoMemory, 4)

namespace txs::cuda {

using Byte = unsigned char;
using Word = std::uint32_t;

inline constexpr unsigned warpThreads = 32;
inline constexpr unsigned blockWarps = 8;
inline constexpr unsigned blockThreads = blockWarps * warpThreads;

template <typename Number> constexpr Number least(Number a, Number b) {
    return b < a ? b : a;
}
template <typename Number> constexpr Number most(Number a, Number b) {
    return a < b ? b : a;
}

/// Pixels. `right` and `bottom` are exclusive.
struct Box {
    int left, top, right, bottom;

    /// It adds nothing to `around`.
    static constexpr Box none() { return {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN}; }
    [[nodiscard]] constexpr bool empty() const { return right <= left || bottom <= top; }
    [[nodiscard]] constexpr Box within(Box other) const {
        return {most(left, other.left), most(top, other.top), least(right, other.right),
                least(bottom, other.bottom)};
    }
    [[nodiscard]] constexpr Box around(Box other) const {
        return {least(left, other.left), least(top, other.top), most(right, other.right),
                most(bottom, other.bottom)};
    }
};

/// Frames in device memory. A pixel's channels are either interleaved, up to four, or in planes.
struct View {
    /// The top row, so that `rowStride` is negative if the bottom one is stored first.
    Byte* data;
    std::int64_t rowStride, planeStride, frameStride;
    int width, height;
    unsigned interleaved, planes, frames;
    /// A sample has 2^sampleShift bytes: it is u8, u16 or f32.
    unsigned sampleShift;

    [[nodiscard]] constexpr std::int64_t pixelBytes() const { return interleaved << sampleShift; }
    [[nodiscard]] constexpr Box box() const { return {0, 0, width, height}; }
    [[nodiscard]] constexpr Byte* at(unsigned frame, unsigned plane, int x, int y) const {
        return data +
               (frame * frameStride + plane * planeStride + y * rowStride + x * pixelBytes());
    }
};

// A mask is kept as its edges, and each kernel that needs pixels makes them in shared memory, a
// tile at a time. So no mask crosses the memory bus, and its size need not be known to the host.

/// Between snapped vertices. A bitmap's span is a level edge under the `opencv` rule.
struct alignas(16) Edge {
    int x0, y0, x1, y1;

    /// It marks nothing outside.
    [[nodiscard]] constexpr Box box(FillRule rule) const {
        const auto pixel = [rule](int units) {
            // Each divisor is a constant.
            return static_cast<int>(
                rule == FillRule::OpenCv ? units
                : rule == FillRule::Center
                    ? divideRoundingDown(units, edges::unitsPerPixel(FillRule::Center))
                    : divideRoundingDown(units, edges::unitsPerPixel(FillRule::Coco)));
        };
        return {pixel(least(x0, x1)), pixel(least(y0, y1)), pixel(most(x0, x1)) + 1,
                pixel(most(y0, y1)) + 1};
    }
};

/// The rows of `warpThreads` edges in a row. An outline's neighbours lie close, so a tile passes
/// over most bins. Unlike lists for each row, their size does not depend on the coordinates.
struct alignas(8) EdgeBin {
    int top, bottom;
};

struct PartRecord {
    Box box;
    /// In place of edges, one bit for each pixel of the frame.
    const Word* bits;
    unsigned firstEdge, endEdge;
    unsigned region;
    /// A vertex in device memory was past the limit, so the part is left out.
    int faulty;
    FillRule rule;
};

struct RegionRecord {
    Box box;
    unsigned firstPart, endPart;
};

enum class VertexType : unsigned { F32, F64, I32, I64 };

/// Vertices in device memory. Strides are in bytes: to the next vertex, and from its x to its y.
struct DeviceRing {
    const void* data;
    std::int64_t vertexStride, axisStride;
    VertexType type;

    static constexpr DeviceRing packed(const void* data, VertexType type) {
        const std::int64_t size = type == VertexType::F32 || type == VertexType::I32 ? 4 : 8;
        return {data, 2 * size, size, type};
    }
};

/// What the host sends for each edge: the vertex that it starts at, or a bitmap's span.
union SentVertex {
    struct Span {
        int first, last, y;
    };
    double point[2];
    Span span;
};

/// `Snapped` is the edges of another scene, at `onDevice.data`.
enum class RingSource : std::uint8_t { SentPoints, SentSpans, OnDevice, Snapped };

/// It has an edge for each vertex, and at least one.
struct RingRecord {
    DeviceRing onDevice;
    unsigned firstSent;
    unsigned firstEdge, endEdge, part;
    RingSource source;
    FillRule rule;
};

/// Offsets into a scene's memory, where the regions come first. It has rings and sent vertices only
/// if the card snaps them.
struct SceneLayout {
    std::uint64_t parts, rings, sent, bins, edges;
};

struct SceneJob {
    /// Null for a scene that fits in `carried`, which then needs no memory and no copy.
    const Byte* memory;
    SceneLayout layout;
    /// The record after theirs is of their union.
    unsigned regions;
    /// The words of `carried` that each warp copies.
    unsigned carriedByWarp;
    std::uint64_t carried[blockThreads];
};

/// A row of bits is as long as a whole number of blocks.
constexpr unsigned wordsInBitRow(int width) {
    return divideRoundingUp(static_cast<unsigned>(width), blockThreads) * blockWarps;
}

inline constexpr unsigned tileWords = 2 * blockThreads;

/// Its left side is a multiple of 32.
struct Tile {
    int left, top, width, height;

    /// With a column past the last, where each row's parity closes.
    [[nodiscard]] constexpr unsigned wordsPerRow() const {
        return static_cast<unsigned>(width) / 32 + 1;
    }
    [[nodiscard]] constexpr bool meets(Box box) const {
        return !box.within({left, top, left + width, top + height}).empty();
    }
};

/// An area in tiles of up to `tileWords`. They are wide, so that few of them walk each edge.
struct Tiling {
    Box area;
    int width, height;
    unsigned across, count;

    /// No side is negative, unless it is empty.
    static constexpr Tiling of(Box area) {
        if (area.empty()) {
            return {area, 0, 0, 0, 0};
        }
        constexpr unsigned widest = 127 * 32;
        constexpr unsigned tallest = 32;
        area.left &= ~31;
        const auto columns = static_cast<unsigned>(area.right - area.left);
        const unsigned words = divideRoundingUp(columns, divideRoundingUp(columns, widest) * 32);
        const unsigned rows = least(tileWords / (words + 1), tallest);
        const unsigned across = divideRoundingUp(columns, words * 32);
        return {area, static_cast<int>(words * 32), static_cast<int>(rows), across,
                across * divideRoundingUp(static_cast<unsigned>(area.bottom - area.top), rows)};
    }

    [[nodiscard]] constexpr Tile at(unsigned index) const {
        const int left = area.left + static_cast<int>(index % across) * width;
        const int top = area.top + static_cast<int>(index / across) * height;
        return {left, top, least(width, area.right - left), least(height, area.bottom - top)};
    }
};

/// Makes a scene's edges and bins, and widens its boxes for the rings that are on the device.
struct SnapJob {
    Byte* scene;
    /// In the host's memory. It is set if a vertex is past the limit. Null if the host has seen
    /// them all, and so has found the boxes too.
    int* fault;
    SceneLayout layout;
    double limit;
    unsigned rings, edges;
};

/// A block packs this many pixels of a row.
inline constexpr unsigned packedPixels = 8 * blockThreads;

struct PackJob {
    View view;
    Word* bits;
    unsigned colors;
};

/// 16 bytes of a fill, from some channel on.
struct alignas(16) Ink {
    Word value[4];
};

enum class Painting : unsigned {
    Inside,
    Outside,
    /// These two write zeros outside, in one channel.
    Union,
    RegionInEachFrame
};

struct PaintJob {
    SceneJob scene;
    View view;
    Tiling tiling;
    Painting painting;
    /// For each channel or plane.
    Ink inks[4];
};

/// Of one channel. For floats, `squares` are of the distances from the mean.
template <typename Number> struct Totals {
    std::uint64_t count;
    Number sum, squares;
    float min, max;
};

/// The layouts of the installed ChannelSum and ChannelStatistics.
struct SumRecord {
    std::uint64_t count, integerSum;
    double sum, mean;
};
struct StatisticsRecord {
    SumRecord sum;
    double min, max, stddev;
};

enum class Form : unsigned { Totals, Sum, Statistics };

struct Output {
    void* records;
    Form form;
};

/// An item is one plane of one frame, or of a region in it. Each slice of an item has a team, which
/// is a warp or a block, and writes a record for each interleaved channel.
struct FramesJob {
    View view;
    Output output;
    unsigned items, slices, teamThreads;
};

struct RegionsJob {
    SceneJob scene;
    View view;
    Output output;
    unsigned slices;
};

/// Makes each record from the Totals of its slices.
struct MergeJob {
    const void* totals;
    Output output;
    unsigned records, slices, teamThreads;
};

/// Packs some words of each record. Within each group of records, their order is reversed.
struct FieldJob {
    const std::uint64_t* from;
    std::uint64_t* to;
    unsigned records, recordWords, fieldWords, group;
};

} // namespace txs::cuda
