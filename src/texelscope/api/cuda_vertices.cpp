// Masks whose vertices are in device memory.

#include <fmt/core.h>

#include "cuda_backend.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

/// Hands out the members of some groups in turn. With no sizes, each member is a group.
class Groups {
public:
    Groups(const std::vector<std::size_t>& sizes, std::size_t members, std::string_view name)
        : sizes_(sizes), count_(sizes.empty() ? members : sizes.size()) {
        std::size_t total = 0;
        for (const std::size_t size : sizes) {
            total += std::min(size, members + 1);
        }
        if (!sizes.empty() && total != members) {
            throw txs::Error(
                fmt::format("{} does not add up to the {} that there are", name, members));
        }
    }

    [[nodiscard]] std::size_t count() const { return count_; }
    std::size_t nextSize() { return sizes_.empty() ? 1 : sizes_[next_++]; }

private:
    const std::vector<std::size_t>& sizes_;
    std::size_t count_;
    std::size_t next_ = 0;
};

std::ptrdiff_t bytesOf(VertexType type) {
    return type == VertexType::F32 || type == VertexType::I32 ? 4 : 8;
}

void checkRing(CudaBackend& backend, const CudaRing& ring) {
    if (ring.vertices > 1U << 30) {
        throw txs::Error("a CUDA mask holds at most 2^30 vertices; split the regions");
    }
    const std::ptrdiff_t size = bytesOf(ring.type);
    if ((ring.vertexStride | ring.axisStride) % size != 0) {
        throw txs::Error("a ring's strides must be multiples of the size of a coordinate");
    }
    const View coordinates{{ring.vertices, 2, 1, 1, size == 4 ? SampleType::F32 : SampleType::F64},
                           ring.data,
                           {ring.vertexStride, ring.axisStride}};
    const std::span<std::byte> extent = Strided(coordinates).extent();
    backend.checkMemory(extent.data(), extent.size(), static_cast<std::size_t>(size),
                        "the array of vertices");
}

std::vector<CudaRing> checkedRings(CudaBackend& backend, const CudaPolygons& polygons) {
    const std::ptrdiff_t size = bytesOf(polygons.type);
    CudaRing packed{polygons.vertices, 0, polygons.type, 2 * size, size};
    for (const std::size_t vertices : polygons.verticesInRings) {
        packed.vertices += std::min<std::size_t>(vertices, UINT32_MAX);
    }
    checkRing(backend, packed);
    std::vector<CudaRing> rings;
    for (const std::size_t vertices : polygons.verticesInRings) {
        packed.vertices = vertices;
        rings.push_back(packed);
        packed.data = static_cast<const char*>(packed.data) +
                      static_cast<std::ptrdiff_t>(vertices) * packed.vertexStride;
    }
    for (const CudaRing& ring : polygons.rings) {
        checkRing(backend, rings.emplace_back(ring));
    }
    return rings;
}

} // namespace

Mask Cuda::rasterizeFromDevice(const CudaPolygons& polygons, int width, int height) {
    static_assert(static_cast<int>(VertexType::I64) ==
                  static_cast<int>(txs::cuda::VertexType::I64));
    CudaBackend& backend = CudaBackend::of(*this);
    return backend.call([&] {
        const std::vector<CudaRing> rings = checkedRings(backend, polygons);
        Groups parts(polygons.ringsInParts, rings.size(), "ringsInParts");
        Groups regions(polygons.partsInRegions, parts.count(), "partsInRegions");
        auto ring = rings.begin();
        txs::cuda::Outlines outlines;
        for (std::size_t region = 0; region < regions.count(); ++region) {
            outlines.beginRegion();
            for (std::size_t partsLeft = regions.nextSize(); partsLeft > 0; --partsLeft) {
                outlines.beginPart(toEngine(polygons.rule));
                for (std::size_t left = parts.nextSize(); left > 0; --left, ++ring) {
                    outlines.addRingOnDevice(ring->vertices,
                                             {ring->data, ring->vertexStride, ring->axisStride,
                                              static_cast<txs::cuda::VertexType>(ring->type)});
                }
            }
        }
        return keepMasks(backend,
                         backend.device().keep(std::move(outlines), frameSize(width, height)));
    });
}

void Cuda::check(const Mask& mask) {
    CudaBackend& backend = CudaBackend::of(*this);
    backend.call([&] {
        backend.device().check(
            PlacedMask(backend, mask, backend.device(), mask.state().size).on(0));
    });
}

} // namespace texelscope
