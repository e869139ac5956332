// The entry points of one filter's file, TXS_FILE. Each of TXS_ENTRIES is two kernels.

#include <cstdint>
#include <type_traits>

#include "cuda/kernels/entry.hpp"

// A call would put its arguments, the job among them, in slow local memory.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#pragma clang force_cuda_host_device begin
#include "cuda/kernels/filters.hpp"
#include TXS_FILE

namespace txs::cuda {
TXS_ENTRIES(TXS_ENTRY_FUNCTION)
}
#pragma clang force_cuda_host_device end
#pragma clang attribute pop

#define TXS_ONE_KERNEL(name, function, Kind, grey)                                                 \
    TXS_KERNEL(name, FilterJob, 2) {                                                               \
        __attribute__((shared)) txs::cuda::glsl::Kind##Memory memory;                              \
        txs::cuda::function(job, TXS_BLOCK, memory, grey);                                         \
    }
#define TXS_BOTH_KERNELS(file, entry, Kind)                                                        \
    TXS_ONE_KERNEL(file##_##entry##OfGrey, file##_##entry, Kind, true)                             \
    TXS_ONE_KERNEL(file##_##entry##OfColor, file##_##entry, Kind, false)

TXS_ENTRIES(TXS_BOTH_KERNELS)
