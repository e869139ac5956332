// The entry points. Clang compiles this to PTX with none of the CUDA toolkit's headers.

#include <cstdint>
#include <type_traits>

// A call would put its arguments, the job among them, in slow local memory.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#pragma clang force_cuda_host_device begin
#include "cuda/kernels/measure.hpp"
#include "cuda/kernels/paint.hpp"
#include "cuda/kernels/scenes.hpp"
#pragma clang force_cuda_host_device end
#pragma clang attribute pop

// NOLINTBEGIN(bugprone-macro-parentheses,performance-unnecessary-value-param)
#define TXS_ENTRY(name, Job, Memory, resident)                                                     \
    extern "C" __attribute__((global, launch_bounds(txs::cuda::blockThreads, resident))) void      \
    name(const txs::cuda::Job job) {                                                               \
        __attribute__((shared)) txs::cuda::Memory memory;                                          \
        txs::cuda::name(job, static_cast<unsigned>(__nvvm_read_ptx_sreg_ctaid_x()), memory);       \
    }

TXS_CUDA_KERNELS(TXS_ENTRY)
// NOLINTEND(bugprone-macro-parentheses,performance-unnecessary-value-param)
