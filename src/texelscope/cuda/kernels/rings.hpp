#pragma once

#include "cuda/kernels/jobs.hpp"

// Snaps vertices to edges: the host a few, and a kernel all others.

namespace txs::cuda {

/// Kept as the x0 of an edge with a vertex past the limit, so that a copy of its part is faulty
/// too.
inline constexpr int unsoundMark = INT32_MIN;

inline double coordinateAt(const DeviceRing& ring, unsigned vertex, unsigned axis) {
    const void* address =
        static_cast<const Byte*>(ring.data) + (vertex * ring.vertexStride + axis * ring.axisStride);
    if (ring.type == VertexType::F32) {
        return *static_cast<const float*>(address);
    }
    if (ring.type == VertexType::F64) {
        return *static_cast<const double*>(address);
    }
    return ring.type == VertexType::I32
               ? *static_cast<const std::int32_t*>(address)
               : static_cast<double>(*static_cast<const std::int64_t*>(address));
}

/// Of the scene's edges, the one with that index, which is the ring's. `sound` is cleared if a
/// vertex is past the limit.
inline Edge edgeOf(const RingRecord& ring, unsigned index, const SentVertex* sent, double limit,
                   bool& sound) {
    const unsigned from = index - ring.firstEdge;
    const unsigned to = index + 1 < ring.endEdge ? from + 1 : 0;
    if (ring.source == RingSource::SentSpans) {
        const SentVertex::Span span = sent[ring.firstSent + from].span;
        return {span.first, span.y, span.last, span.y};
    }
    if (ring.source == RingSource::Snapped) {
        const Edge edge = static_cast<const Edge*>(ring.onDevice.data)[from];
        sound = edge.x0 != unsoundMark;
        return sound ? edge : Edge{};
    }
    const DeviceRing vertices = ring.source == RingSource::OnDevice
                                    ? ring.onDevice
                                    : DeviceRing::packed(sent + ring.firstSent, VertexType::F64);
    const auto snapped = [&](unsigned vertex, unsigned axis) {
        const double coordinate = coordinateAt(vertices, vertex, axis);
        sound = sound && __builtin_fabs(coordinate) < limit;
        return static_cast<int>(edges::snap(sound ? coordinate : 0, ring.rule));
    };
    return {snapped(from, 0), snapped(from, 1), snapped(to, 0), snapped(to, 1)};
}

} // namespace txs::cuda
