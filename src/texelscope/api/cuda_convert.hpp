#pragma once

#include <texelscope/cuda.hpp>

#include "convert.hpp"
#include "cuda/operations.hpp"

// As convert.hpp, for what lies in device memory.

namespace txs::api {

/// Throws Error unless every sample lies in memory that the context's kernels can reach.
cuda::View toEngine(const texelscope::CudaView& view, const cuda::Context& context);

cuda::Outlines toOutlines(const std::vector<texelscope::Region>& regions);
cuda::Outlines toOutlines(const texelscope::CudaPolygons& polygons);
cuda::DeviceVertices verticesOf(const texelscope::CudaPolygons& polygons, std::size_t count,
                                const cuda::Context& context);

/// For an array of `count` values of `size` bytes, each aligned to `alignment`.
void checkDeviceArray(const void* memory, std::size_t count, std::size_t size,
                      std::size_t alignment, std::string_view what, const cuda::Context& context);

} // namespace txs::api
