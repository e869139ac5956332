#include "cuda_convert.hpp"

#include <fmt/core.h>

namespace txs::api {
namespace {

/// start + count * stride.
std::size_t reach(std::size_t start, std::size_t count, std::size_t stride) {
    std::int64_t end = 0;
    if (__builtin_mul_overflow(count, stride, &end) || __builtin_add_overflow(end, start, &end)) {
        throw Error("the view's strides reach past any memory; give them in bytes, and none "
                    "negative");
    }
    return static_cast<std::size_t>(end);
}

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
            throw Error(fmt::format("{} does not add up to the {} that there are", name, members));
        }
    }

    [[nodiscard]] std::size_t count() const { return count_; }
    std::size_t nextSize() { return sizes_.empty() ? 1 : sizes_[next_++]; }

private:
    const std::vector<std::size_t>& sizes_;
    std::size_t count_;
    std::size_t next_ = 0;
};

} // namespace

cuda::View toEngine(const texelscope::CudaView& view, const cuda::Context& context) {
    const ImageFormat format = toEngine(view.format);
    cuda::View result = cuda::packedView(static_cast<cuda::Byte*>(const_cast<void*>(view.data)),
                                         format, view.frames);
    if (view.layout == texelscope::Layout::Planar) {
        std::swap(result.planes, result.interleaved);
    }
    const auto rows = static_cast<std::size_t>(format.height);
    const std::size_t rowBytes = format.rowBytes() / result.planes;
    const std::size_t stride = view.stride != 0 ? view.stride : rowBytes;
    const std::size_t planeStride =
        view.planeStride != 0 && result.planes > 1 ? view.planeStride : reach(0, rows, stride);
    const std::size_t frameStride =
        view.frameStride != 0 ? view.frameStride : reach(0, result.planes, planeStride);
    if (stride < rowBytes) {
        throw Error(fmt::format("a stride of {} bytes is less than the {} in a row of {}", stride,
                                rowBytes, describe(format)));
    }
    if ((result.planes > 1 && planeStride < rowBytes) ||
        (view.frames > 1 && frameStride < rowBytes)) {
        throw Error(fmt::format("a plane or frame stride is less than the {} bytes in a row of {}",
                                rowBytes, describe(format)));
    }
    if ((stride | planeStride | frameStride | cuda::addressOf(view.data)) %
            bytesPerSample(format.type) !=
        0) {
        throw Error("the view's data and strides must be multiples of the size of a sample");
    }
    if (view.frames > 0) {
        const std::size_t frameBytes =
            reach(reach(rowBytes, rows - 1, stride), result.planes - 1, planeStride);
        context.requireDeviceMemory(view.data, reach(frameBytes, view.frames - 1, frameStride),
                                    "the view");
    }
    result.rowStride = static_cast<std::int64_t>(stride);
    result.planeStride = static_cast<std::int64_t>(planeStride);
    result.frameStride = static_cast<std::int64_t>(frameStride);
    if (orderOf(view.format).flipRows && view.frames > 0) {
        result.data = result.at(0, 0, 0, format.height - 1);
        result.rowStride = -result.rowStride;
    }
    return result;
}

cuda::Outlines toOutlines(const std::vector<texelscope::Region>& regions) {
    cuda::Outlines outlines;
    for (const texelscope::Region& region : regions) {
        outlines.beginRegion();
        for (const std::vector<texelscope::Ring>& rings : region.parts) {
            outlines.beginPart(toEngine(region.rule));
            for (const texelscope::Ring& ring : rings) {
                outlines.addRing(ring);
            }
        }
    }
    return outlines;
}

cuda::Outlines toOutlines(const texelscope::CudaPolygons& polygons) {
    Groups parts(polygons.ringsInParts, polygons.verticesInRings.size(), "ringsInParts");
    Groups regions(polygons.partsInRegions, parts.count(), "partsInRegions");
    auto ring = polygons.verticesInRings.begin();
    cuda::Outlines outlines;
    for (std::size_t region = 0; region < regions.count(); ++region) {
        outlines.beginRegion();
        for (std::size_t partsLeft = regions.nextSize(); partsLeft > 0; --partsLeft) {
            outlines.beginPart(toEngine(polygons.rule));
            for (std::size_t ringsLeft = parts.nextSize(); ringsLeft > 0; --ringsLeft) {
                outlines.addRingOnDevice(*ring++);
            }
        }
    }
    return outlines;
}

cuda::DeviceVertices verticesOf(const texelscope::CudaPolygons& polygons, std::size_t count,
                                const cuda::Context& context) {
    const bool doubles = polygons.type == texelscope::VertexType::F64;
    const std::size_t size = doubles ? 8 : 4;
    checkDeviceArray(polygons.vertices, 2 * count, size, size, "the array of vertices", context);
    return {polygons.vertices, doubles ? cuda::VertexType::F64
                               : polygons.type == texelscope::VertexType::I32
                                   ? cuda::VertexType::I32
                                   : cuda::VertexType::F32};
}

void checkDeviceArray(const void* memory, std::size_t count, std::size_t size,
                      std::size_t alignment, std::string_view what, const cuda::Context& context) {
    if (cuda::addressOf(memory) % alignment != 0) {
        throw Error(fmt::format("{} must start at a multiple of {} bytes", what, alignment));
    }
    context.requireDeviceMemory(memory, reach(0, count, size), what);
}

} // namespace txs::api
