#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "cuda/kernels/rings.hpp"
#include "cuda/operations.hpp"

namespace txs::cuda {
namespace {

/// Where the next table starts, after one of that many records.
template <typename Record> std::uint64_t offsetAfter(std::uint64_t start, std::size_t records) {
    return divideRoundingUp(start + records * sizeof(Record), alignof(Edge)) * alignof(Edge);
}

/// Past this many edges, one more launch costs the host less than snapping them.
constexpr unsigned mostSnappedOnHost = 256;

SceneLayout layoutOf(const Outlines& outlines, bool cardSnaps) {
    SceneLayout layout{};
    layout.parts = offsetAfter<RegionRecord>(0, outlines.regions.size() + 1);
    layout.rings = offsetAfter<PartRecord>(layout.parts, outlines.parts.size());
    layout.sent = offsetAfter<RingRecord>(layout.rings, cardSnaps ? outlines.rings.size() : 0);
    layout.bins = offsetAfter<SentVertex>(layout.sent, cardSnaps ? outlines.sent.size() : 0);
    layout.edges =
        offsetAfter<EdgeBin>(layout.bins, divideRoundingUp(outlines.edgeCount, warpThreads));
    return layout;
}

template <typename Record> void putTable(Byte* memory, std::span<const Record> table) {
    std::ranges::copy(std::as_bytes(table), reinterpret_cast<std::byte*>(memory));
}

void writeRegions(Byte* memory, const Scene& scene, const Outlines& outlines) {
    const RegionRecord all[]{{scene.bounds, 0, static_cast<unsigned>(outlines.parts.size())}};
    putTable<RegionRecord>(memory, outlines.regions);
    putTable<RegionRecord>(memory + outlines.regions.size() * sizeof(RegionRecord), all);
    putTable<PartRecord>(memory + scene.job.layout.parts, outlines.parts);
}

void writeVertices(Byte* memory, const SceneLayout& layout, const Outlines& outlines) {
    putTable<RingRecord>(memory + layout.rings, outlines.rings);
    putTable<SentVertex>(memory + layout.sent, outlines.sent);
}

void writeEdges(Byte* memory, const SceneLayout& layout, const Outlines& outlines) {
    std::array<EdgeBin, mostSnappedOnHost / warpThreads> bins;
    bins.fill({Box::none().top, Box::none().bottom});
    for (const RingRecord& ring : outlines.rings) {
        for (unsigned index = ring.firstEdge; index < ring.endEdge; ++index) {
            bool sound = true;
            const Edge edge = edgeOf(ring, index, outlines.sent.data(), limits::coordinate, sound);
            std::memcpy(memory + layout.edges + index * sizeof(edge), &edge, sizeof(edge));
            const Box box = edge.box(ring.rule);
            EdgeBin& bin = bins[index / warpThreads];
            bin = {least(bin.top, box.top), most(bin.bottom, box.bottom)};
        }
    }
    putTable<EdgeBin>(memory + layout.bins,
                      std::span(bins).first(divideRoundingUp(outlines.edgeCount, warpThreads)));
}

void findBounds(Scene& scene, const Outlines& outlines, bool onDevice) {
    const Box frame{0, 0, scene.frame.width, scene.frame.height};
    scene.bounds = Box::none();
    for (const RegionRecord& region : outlines.regions) {
        if (const Box box = onDevice ? frame : region.box.within(frame); !box.empty()) {
            scene.bounds = scene.bounds.around(box);
            scene.mostTiles = std::max(scene.mostTiles, Tiling::of(box).count);
        }
    }
}

} // namespace

View packedView(Byte* data, const ImageFormat& format, std::size_t frames) {
    if (static_cast<std::uint64_t>(format.size().area()) > limits::defaultMaxPixels) {
        throw DeviceError(fmt::format("a frame of {} is past CUDA's limit of 2^30 pixels; use the "
                                      "CPU",
                                      describe(format)));
    }
    if (frames > INT32_MAX) {
        throw Error("a batch holds under 2^31 frames; split it");
    }
    const auto channels = static_cast<unsigned>(format.channels);
    const unsigned planes = channels > 4 ? channels : 1;
    const auto rowBytes = static_cast<std::int64_t>(format.rowBytes() / planes);
    return {.data = data,
            .rowStride = rowBytes,
            .planeStride = rowBytes * format.height,
            .frameStride = static_cast<std::int64_t>(format.bytes()),
            .width = format.width,
            .height = format.height,
            .interleaved = channels / planes,
            .planes = planes,
            .frames = static_cast<unsigned>(frames),
            .sampleShift = static_cast<unsigned>(std::countr_zero(bytesPerSample(format.type)))};
}

void VertexCheck::require() const {
    snapped.wait();
    if (fault && *reinterpret_cast<const volatile int*>(fault.get()) != 0) {
        throw Error(fmt::format("a vertex in device memory is past the limit, so its part was left "
                                "out: a coordinate must be finite and under {} in magnitude",
                                limits::coordinate));
    }
}

Scene makeScene(Queue& queue, const Outlines& outlines, Size frame) {
    const bool onDevice = outlines.edgeCount > outlines.sent.size();
    const bool cardSnaps = onDevice || outlines.edgeCount > mostSnappedOnHost;
    Scene scene{.frame = frame, .memory = outlines.owners};
    findBounds(scene, outlines, onDevice);
    SceneJob& job = scene.job;
    job.layout = layoutOf(outlines, cardSnaps);
    job.regions = static_cast<unsigned>(outlines.regions.size());
    const auto writeTables = [&](Byte* tables) {
        writeRegions(tables, scene, outlines);
        cardSnaps ? writeVertices(tables, job.layout, outlines)
                  : writeEdges(tables, job.layout, outlines);
    };
    const std::size_t bytes = offsetAfter<Edge>(job.layout.edges, outlines.edgeCount);
    if (!cardSnaps && bytes <= sizeof(job.carried)) {
        job.carriedByWarp =
            static_cast<unsigned>(divideRoundingUp(bytes, blockWarps * sizeof(job.carried[0])));
        writeTables(reinterpret_cast<Byte*>(job.carried));
        return scene;
    }

    const std::size_t sent = cardSnaps ? job.layout.bins : bytes;
    Byte* memory = scene.memory.emplace_back(queue.borrow(bytes)).get();
    job.memory = memory;
    const Loan staging = queue.borrowPinned(sent);
    writeTables(staging.get());
    if (onDevice) {
        scene.vertices.fault = queue.borrowPinned(sizeof(int));
        std::memset(scene.vertices.fault.get(), 0, sizeof(int));
    }
    Fence fence = queue.run({StageKind::Mask, "edges"}, [&](Queue::Turn& turn) {
        turn.hold(staging, sent);
        turn.copy(memory, staging.get(), sent);
        if (onDevice) {
            turn.hold(scene.vertices.fault, sizeof(int));
        }
        if (cardSnaps) {
            turn.launch(Kernel::snapVertices, divideRoundingUp(outlines.edgeCount, blockThreads),
                        SnapJob{memory, reinterpret_cast<int*>(scene.vertices.fault.get()),
                                job.layout, limits::coordinate,
                                static_cast<unsigned>(outlines.rings.size()), outlines.edgeCount});
        }
    });
    if (onDevice) {
        scene.vertices.snapped = std::move(fence);
    }
    return scene;
}

void addRegionOf(Outlines& into, const Outlines& from, const Scene& scene, std::size_t region) {
    const bool onDevice = from.edgeCount > from.sent.size();
    into.add(from, region,
             onDevice ? reinterpret_cast<const Edge*>(scene.job.memory + scene.job.layout.edges)
                      : nullptr);
    if (onDevice) {
        into.owners.push_back(scene.memory.back());
    }
}

Outlines outlinesFromImage(Queue& queue, const View& view, int colors) {
    const auto rows = static_cast<std::uint64_t>(view.height);
    const std::uint64_t frameWords = rows * wordsInBitRow(view.width);
    const Loan memory = queue.borrow(view.frames * frameWords * sizeof(Word));
    auto* bits = reinterpret_cast<Word*>(memory.get());
    queue.run({StageKind::Mask, "from an image"}, [&](Queue::Turn& turn) {
        turn.launch(Kernel::packBits,
                    view.frames * rows *
                        divideRoundingUp(static_cast<unsigned>(view.width), packedPixels),
                    PackJob{view, bits, static_cast<unsigned>(colors)});
    });
    Outlines outlines;
    for (unsigned frame = 0; frame < view.frames; ++frame) {
        outlines.beginRegion();
        outlines.beginPart(FillRule::OpenCv);
        outlines.setBits(bits + frame * frameWords, {view.width, view.height}, memory);
    }
    return outlines;
}

} // namespace txs::cuda
