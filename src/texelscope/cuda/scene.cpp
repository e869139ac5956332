#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "cuda/operations.hpp"

namespace txs::cuda {
namespace {

/// Where the next table starts, after one of that many records.
template <typename Record> std::uint64_t offsetAfter(std::uint64_t start, std::size_t records) {
    return divideRoundingUp(start + records * sizeof(Record), alignof(Edge)) * alignof(Edge);
}

SceneLayout layoutOf(const Outlines& outlines) {
    SceneLayout layout{};
    layout.parts = offsetAfter<RegionRecord>(0, outlines.regions.size() + 1);
    layout.rings = offsetAfter<PartRecord>(layout.parts, outlines.parts.size());
    layout.bins = offsetAfter<RingRecord>(layout.rings, outlines.ringsOnDevice.size());
    layout.edges =
        offsetAfter<EdgeBin>(layout.bins, divideRoundingUp(outlines.edgeCount, warpThreads));
    return layout;
}

void writeTables(Byte* memory, const Scene& scene, const Outlines& outlines) {
    const auto put = [memory](std::uint64_t offset, const auto& table) {
        std::ranges::copy(std::as_bytes(std::span(table)),
                          reinterpret_cast<std::byte*>(memory + offset));
    };
    const SceneLayout& layout = scene.job.layout;
    const RegionRecord all[]{{scene.bounds, 0, static_cast<unsigned>(outlines.parts.size())}};
    put(0, outlines.regions);
    put(outlines.regions.size() * sizeof(RegionRecord), all);
    put(layout.parts, outlines.parts);
    put(layout.rings, outlines.ringsOnDevice);
    put(layout.bins, outlines.bins);
    put(layout.edges, outlines.edges);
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
            .sampleShift = static_cast<unsigned>(format.type)};
}

void VertexCheck::require() const {
    snapped.wait();
    if (fault && *reinterpret_cast<const volatile int*>(fault.get()) != 0) {
        throw Error(fmt::format("a vertex in device memory is past the limit, so its part was left "
                                "out: a coordinate must be finite and under {} in magnitude",
                                limits::coordinate));
    }
}

Scene makeScene(Queue& queue, const Outlines& outlines, Size frame, DeviceVertices vertices) {
    const bool onDevice = outlines.edgeCount > outlines.edges.size();
    Scene scene{.frame = frame, .memory = outlines.owners};
    findBounds(scene, outlines, onDevice);
    SceneJob& job = scene.job;
    job.layout = layoutOf(outlines);
    job.regions = static_cast<unsigned>(outlines.regions.size());
    const std::size_t bytes = offsetAfter<Edge>(job.layout.edges, outlines.edgeCount);
    if (!onDevice && bytes <= sizeof(job.carried)) {
        job.carriedWords = static_cast<unsigned>(bytes / sizeof(job.carried[0]));
        writeTables(reinterpret_cast<Byte*>(job.carried), scene, outlines);
        return scene;
    }

    const std::size_t sent = onDevice ? job.layout.bins : bytes;
    Byte* memory = scene.memory.emplace_back(queue.borrow(bytes)).get();
    job.memory = memory;
    const Loan staging = queue.borrowPinned(sent);
    writeTables(staging.get(), scene, outlines);
    if (onDevice) {
        scene.vertices.fault = queue.borrowPinned(sizeof(int));
        std::memset(scene.vertices.fault.get(), 0, sizeof(int));
    }
    Fence fence = queue.run({StageKind::Mask, "edges"}, [&](Queue::Turn& turn) {
        turn.hold(staging, sent);
        turn.copy(memory, staging.get(), sent);
        if (onDevice) {
            turn.hold(scene.vertices.fault, sizeof(int));
            turn.launch(Kernel::snapVertices, divideRoundingUp(outlines.edgeCount, blockThreads),
                        SnapJob{vertices.data, memory,
                                reinterpret_cast<int*>(scene.vertices.fault.get()), job.layout,
                                limits::coordinate,
                                static_cast<unsigned>(outlines.ringsOnDevice.size()),
                                outlines.edgeCount, vertices.type, outlines.parts.front().rule});
        }
    });
    if (onDevice) {
        scene.vertices.snapped = std::move(fence);
    }
    return scene;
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
