// The entry points of the kernels that read masks.

#include <cstdint>
#include <type_traits>

#include "cuda/kernels/entry.hpp"

// A call would put its arguments, the job among them, in slow local memory.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#pragma clang force_cuda_host_device begin
#include "cuda/kernels/masks.hpp"
#pragma clang force_cuda_host_device end
#pragma clang attribute pop

TXS_MASK_KERNELS(TXS_LISTED_KERNEL)
