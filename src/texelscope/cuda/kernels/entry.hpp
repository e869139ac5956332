#pragma once

// Declares a kernel of that name, whose body follows. It has `job`, and may use TXS_BLOCK.
// NOLINTBEGIN(bugprone-macro-parentheses,performance-unnecessary-value-param)
#define TXS_KERNEL(name, Job, resident)                                                            \
    extern "C" __attribute__((global, launch_bounds(txs::cuda::blockThreads, resident))) void      \
    name(const txs::cuda::Job job)

#define TXS_BLOCK static_cast<unsigned>(__nvvm_read_ptx_sreg_ctaid_x())

/// For a list such as TXS_CUDA_KERNELS.
#define TXS_LISTED_KERNEL(name, Job, Memory, resident)                                             \
    TXS_KERNEL(name, Job, resident) {                                                              \
        __attribute__((shared)) txs::cuda::Memory memory;                                          \
        txs::cuda::name(job, TXS_BLOCK, memory);                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses,performance-unnecessary-value-param)
