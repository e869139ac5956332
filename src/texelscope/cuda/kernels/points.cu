// The entry points of the kernels that run Points.

#include <cstdint>
#include <type_traits>

#include "cuda/kernels/entry.hpp"

// A call would put its arguments, the job among them, in slow local memory.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#pragma clang force_cuda_host_device begin
#include "cuda/kernels/points.hpp"
#pragma clang force_cuda_host_device end
#pragma clang attribute pop

TXS_POINT_KERNELS(TXS_LISTED_KERNEL)
